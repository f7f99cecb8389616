//! Slices: where an artist marks a pivot, a nine-slice's centre, or the parts of a still.

use crate::common::size::as_floats;
use crate::common::text::list_some;
use crate::format::definition::NineSlice;
use crate::format::sheet::contents::{Sheet, SheetSprite, anchor_at, edges_around};

/// A pivot in a slice of one of these names is the anchor, whatever other slices have.
const ANCHOR_NAMES: [&str; 3] = ["pivot", "origin", "anchor"];

pub(super) struct AsepriteSlice {
    /// Normalized.
    pub name: String,
    /// Sorted by frame.
    pub keys: Vec<Key>,
}

/// What a slice is from one frame on. Rectangles are x, y, width and height, and all numbers are finite.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub frame: usize,
    pub bounds: [f32; 4],
    /// These two are measured from the corner of `bounds`.
    pub center: Option<[f32; 4]>,
    pub pivot: Option<[f32; 2]>,
}

impl Key {
    /// Measured from a `corner` of the canvas.
    fn pivot_from(&self, corner: [f32; 2]) -> Option<[f32; 2]> {
        self.pivot.map(|[x, y]| [x + self.bounds[0] - corner[0], y + self.bounds[1] - corner[1]])
    }

    /// For a frame of `size` that starts at that `corner`.
    fn edges_from(&self, corner: [f32; 2], size: [f32; 2]) -> Option<NineSlice> {
        let [x, y, width, height] = self.center?;
        let edges = edges_around([x + self.bounds[0] - corner[0], y + self.bounds[1] - corner[1], width, height], size);
        let [left, right, top, bottom] = [edges.left, edges.right, edges.top, edges.bottom].map(|edge| edge.max(0.0));
        Some(NineSlice { left, right, top, bottom })
    }
}

impl AsepriteSlice {
    /// `None` before its first key, and where a key of no size hides it.
    fn at(&self, frame: usize) -> Option<&Key> {
        let key = &self.keys[self.keys.partition_point(|key| key.frame <= frame).checked_sub(1)?];
        (key.bounds[2] >= 1.0 && key.bounds[3] >= 1.0).then_some(key)
    }

    /// The part of a `still` that it marks.
    pub fn cut_from(&self, still: &SheetSprite) -> Option<SheetSprite> {
        let key = self.at(0).filter(|_| !self.name.is_empty() && !self.name.contains(':'))?;
        let [x, y, width, height] = key.bounds;
        let (corner, size) = ([x, y], [width, height]);
        let mut regions = Some(&still.regions).filter(|_| !ANCHOR_NAMES.contains(&&*self.name))?.clone();
        for region in &mut regions {
            region.offset = [0, 1].map(|axis| region.offset[axis] - corner[axis] as i64);
            region.source_size = size.map(|side| side as u32);
        }
        Some(SheetSprite {
            name: format!("{}/{}", still.name, self.name),
            regions,
            anchor: key.pivot.map(|pivot| anchor_at(pivot, size)),
            nine_slice: key.edges_from(corner, size),
            is_detail: true,
            ..SheetSprite::default()
        })
    }
}

/// The slices that give a whole sprite its anchor and its nine-slice.
pub(super) struct Marks<'a> {
    pivot: Option<&'a AsepriteSlice>,
    center: Option<&'a AsepriteSlice>,
}

impl<'a> Marks<'a> {
    pub fn choose(slices: &'a [AsepriteSlice], frames: usize, sheet: &mut Sheet) -> Self {
        let mut only = |has: fn(&Key) -> bool, names: &[&str], what: &str, remedy: &str| {
            let found: Vec<_> = slices.iter().filter(|slice| slice.keys.iter().any(has)).collect();
            let named = found.iter().copied().find(|slice| names.contains(&&*slice.name));
            // In a still, each is a sprite of its own.
            if named.is_none() && found.len() > 1 && frames > 1 {
                let names = list_some(found.iter().map(|slice| &slice.name));
                sheet.doubt(format!("the slices {names} each have {what}, so none is used"), remedy);
            }
            named.or(found.first().copied().filter(|_| found.len() == 1))
        };
        Self {
            pivot: only(|key| key.pivot.is_some(), &ANCHOR_NAMES, "a pivot", "call the one for the anchor `pivot`"),
            center: only(|key| key.center.is_some(), &[], "9 slices", "leave `9-Slices` on in only one of them"),
        }
    }

    /// `sources` are the numbers of the sprite's frames in the artist's file.
    pub fn apply(&self, sprite: &mut SheetSprite, sources: impl Iterator<Item = usize> + Clone, sheet: &mut Sheet) {
        let size = as_floats(sprite.regions[0].source_size).into();
        let keys = |slice: Option<&'a AsepriteSlice>| sources.clone().filter_map(move |frame| slice?.at(frame));
        sprite.nine_slice = keys(self.center).find_map(|key| key.edges_from([0.0; 2], size));
        let mut pivots = keys(self.pivot).filter_map(|key| key.pivot_from([0.0; 2]));
        let first = pivots.next();
        sprite.anchor = first.map(|pivot| anchor_at(pivot, size));
        if pivots.any(|other| Some(other) != first) {
            sheet.doubt(
                format!("the pivot moves within `{}`, which has one anchor: that of its first frame", sprite.name),
                "keep the slice's pivot in one place, and move the art",
            );
        }
    }
}
