//! The one size that all slices of an array texture have.

use std::cmp::Reverse;

use index_vec::IndexVec;

use super::entry::Entry;
use super::recipes::Recipes;
use crate::common::layer_id::LayerId;
use crate::common::size::{Size, area};
use crate::format::settings::Output;
use crate::pipeline::groups::{GroupId, Groups};

/// For each group that is an array.
pub(crate) type SliceSizes = IndexVec<GroupId, Option<Slices>>;

#[derive(Clone, Copy)]
pub(crate) struct Slices {
    pub size: Size,
    /// The one that made them so large.
    pub layer: LayerId,
}

/// An array is as wide as its widest frame and as tall as its tallest, so that none is squashed.
pub(crate) fn slice_sizes(entries: &[Entry], recipes: &Recipes, groups: &Groups) -> SliceSizes {
    // On each axis: the longest side, and the lowest layer that has one as long.
    let mut longest = groups.each([(0, Reverse(LayerId::BASE)); 2]);
    let mut in_base = groups.each([1; 2]);
    for entry in entries.iter().filter(|entry| entry.is_packed) {
        let (group, rules) = (entry.form.group, &groups[entry.form.group]);
        let Some(sprite) = entry.sprite().filter(|_| rules.output == Output::Array) else { continue };
        for (frame, axis) in sprite.frames.iter().flat_map(|frame| [(frame, 0), (frame, 1)]) {
            let (side, layer) = (recipes[frame.recipe].size[axis].min(rules.largest_frame), sprite.supplier.layer);
            longest[group][axis] = longest[group][axis].max((side, Reverse(layer)));
            in_base[group][axis] = in_base[group][axis].max(if layer.is_mod() { 1 } else { side });
        }
    }
    let size = |(sides, in_base): ([(u32, Reverse<LayerId>); 2], Size)| {
        let [(width, Reverse(widest)), (height, Reverse(tallest))] = sides;
        let has_grown_wider = area([width, in_base[1]]) >= area([in_base[0], height]);
        let layer = if has_grown_wider { widest } else { tallest };
        (width > 0).then_some(Slices { size: [width, height], layer })
    };
    longest.into_iter().zip(in_base).map(size).collect()
}
