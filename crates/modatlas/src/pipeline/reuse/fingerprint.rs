//! Telling whether a sprite is the same as an earlier one.

use crate::common::digest::{Digest, Digester, Raw};
use crate::pipeline::inputs::Inputs;
use crate::pipeline::plan::entry::Entry;
use crate::pipeline::plan::recipes::Recipes;
use crate::pipeline::plan::sprite::Outcome;

/// Stands for all that shapes the entry, but the game's code.
pub(crate) fn fingerprint(entry: &Entry, recipes: &Recipes, inputs: &Inputs, digester: &mut Digester) -> Digest {
    let sprite = entry.sprite().map(|sprite| {
        let sizes: Vec<_> = sprite.frames.iter().map(|frame| frame.size).collect();
        let maps: Vec<_> = sprite.frames[0].maps.keys().collect();
        let frames = (sizes, maps, sprite.outputs().map(|recipe| Raw(recipes[recipe].digest)).collect::<Vec<_>>());
        (frames, &sprite.properties, &sprite.ramp, inputs.mod_id(sprite.layer), entry.form, entry.is_clip, &entry.clips)
    });
    let unreadable = if let Outcome::Unreadable(layer) = entry.outcome { Some(inputs.mod_id(layer)) } else { None };
    digester.of(&(&entry.name, entry.is_packed, &inputs.groups[entry.form.group], sprite, unreadable))
}
