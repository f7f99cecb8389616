//! Telling whether a sprite, or a whole build, is the same as an earlier one.

use crate::build::inputs::Inputs;
use crate::build::load::frames::Frames;
use crate::build::plan::Plan;
use crate::build::plan::entry::{Entry, Outcome};
use crate::build::plan::recipes::Recipes;
use crate::build::survey::{Headers, Survey};
use crate::cache;
use crate::common::digest::{Digest, Digester, Raw};
use crate::platform::workers;

/// Stands for all that shapes the entry, but the game's code.
pub(crate) fn fingerprint(entry: &Entry, recipes: &Recipes, inputs: &Inputs, digester: &mut Digester) -> Digest {
    let sprite = entry.sprite().map(|sprite| {
        let frames: Vec<_> = sprite
            .frames
            .iter()
            .map(|frame| {
                (Raw(recipes[frame.recipe].digest), frame.size, frame.mask.map(|mask| Raw(recipes[mask].digest)))
            })
            .collect();
        (frames, &sprite.properties, &sprite.ramp, inputs.mod_id(sprite.layer), entry.form, entry.is_clip, &entry.clips)
    });
    let unreadable = if let Outcome::Unreadable(layer) = entry.outcome { Some(inputs.mod_id(layer)) } else { None };
    digester.of(&(&entry.name, entry.is_packed, &inputs.groups[entry.form.group], sprite, unreadable))
}

/// What both the cache's key and a later patch need to know of a plan.
pub(crate) struct Snapshot {
    /// One for each entry.
    pub fingerprints: Vec<Digest>,
    pub headers: Headers,
}

impl Snapshot {
    pub fn of(plan: &Plan, survey: &Survey, inputs: &Inputs) -> Self {
        let fingerprint = |digester: &mut Digester, entry: &Entry| fingerprint(entry, &plan.recipes, inputs, digester);
        let (fingerprints, headers) = workers::join(
            || workers::map_with_scratch(&plan.entries.raw, fingerprint),
            || survey.headers(inputs.catalog()),
        );
        Self { fingerprints, headers }
    }
}

/// The first half of the cache's key. It covers the images that lost too, since one of them is used
/// if the winner doesn't decode.
pub(crate) fn inputs_digest(snapshot: &Snapshot, plan: &Plan, inputs: &Inputs) -> Digest {
    let (catalog, options) = (inputs.catalog(), &inputs.options);
    let sprites: Vec<_> = snapshot.fingerprints.iter().copied().map(Raw).collect();
    let layers: Vec<_> = catalog
        .layers()
        .iter()
        .map(|layer| {
            (
                &layer.id,
                layer.manifest.scale,
                Vec::from_iter(layer.manifest.requires.keys()),
                &layer.manifest.after,
                &layer.manifest.before,
            )
        })
        .collect();
    let settings = (
        format!("{:?} {:?}", catalog.stack.settings(), catalog.limits()),
        inputs.groups.all(),
        options.max_array_layers,
        options.trust_from_code,
    );
    let code: Vec<_> =
        inputs.reservations.explicit.iter().map(|(name, reservation)| format!("{name} {reservation:?}")).collect();
    let files = (&snapshot.headers, &catalog.text_hashes);
    Digester::default().of(&(
        cache::VERSION,
        sprites,
        layers,
        settings,
        code,
        files,
        &catalog.listed_problems,
        plan.problems.to_vec(),
    ))
}

/// The second half: what mutations and promises came to.
pub(crate) fn code_digest(plan: &Plan, frames: &Frames, inputs: &Inputs) -> Digest {
    let drawn = plan.entries.iter().filter(|entry| entry.is_mutated || entry.promise().is_some());
    let outputs: Vec<_> =
        drawn.map(|entry| (&entry.name, frames.cells(entry, &plan.recipes), frames.failure(entry))).collect();
    Digester::default().of(&(outputs, &inputs.extra, &frames.gave_way))
}
