//! The one size that all slices of an array texture have.

use index_vec::IndexVec;

use super::entry::Entry;
use super::recipes::Recipes;
use crate::build::groups::{GroupId, Groups};
use crate::common::layer_id::LayerId;
use crate::common::size::{Size, area};
use crate::format::settings::Output;

/// For each group that is an array: its slices' size, and the layer whose frame set that.
pub(crate) type SliceSizes = IndexVec<GroupId, Option<(Size, LayerId)>>;

/// Each array takes the size of its largest frame.
pub(crate) fn slice_sizes(entries: &[Entry], recipes: &Recipes, groups: &Groups) -> SliceSizes {
    let mut largest = groups.each(None);
    for entry in entries.iter().filter(|entry| entry.is_packed) {
        let (group, rules) = (entry.form.group, &groups[entry.form.group]);
        let Some(sprite) = entry.sprite().filter(|_| rules.output == Output::Array) else { continue };
        let sizes =
            sprite.frames.iter().map(|frame| recipes[frame.recipe].size.map(|side| side.min(rules.largest_frame)));
        let sizes = sizes.map(|size| (size, sprite.layer)).chain(largest[group]);
        largest[group] = sizes.max_by_key(|&(size, _)| (area(size), size));
    }
    largest
}
