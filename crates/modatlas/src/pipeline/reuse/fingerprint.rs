//! Telling whether a sprite is the same as an earlier one.

use crate::common::digest::{Digest, Digester, Raw};
use crate::pipeline::inputs::Inputs;
use crate::pipeline::plan::entry::{Entry, Outcome};
use crate::pipeline::plan::recipes::Recipes;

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
