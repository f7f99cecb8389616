//! Telling whether a sprite is the same as an earlier one.

use crate::common::digest::{Digest, Digester, Raw};
use crate::pipeline::loader::Loader;
use crate::pipeline::plan::entry::Entry;

/// Stands for all that the entry shows. `None` for a mutation that this build hasn't run.
pub(crate) fn fingerprint(entry: &Entry, loader: &Loader, digester: &mut Digester) -> Option<Digest> {
    let Loader { plan, frames, inputs, .. } = loader;
    let mutated = if entry.is_mutated { frames.cells(entry, entry.form, &plan.recipes)? } else { Vec::new() };
    let sprite = entry.sprite().map(|sprite| {
        let sizes: Vec<_> = sprite.frames.iter().map(|frame| frame.size).collect();
        let maps: Vec<_> = sprite.frames[0].maps.keys().collect();
        let recipes: Vec<_> = sprite.outputs().map(|recipe| Raw(plan.recipes[recipe].digest)).collect();
        (sizes, maps, recipes, &sprite.properties, &sprite.ramp, entry.is_clip, &entry.clips)
    });
    Some(digester.of(&(&entry.name, inputs.groups[entry.form.group].filter, sprite, mutated)))
}
