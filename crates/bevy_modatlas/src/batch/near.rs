//! The sprites of one list that are in or near one view.
//!
//! They are chosen with a margin, so a camera that moves within that costs nothing.

use bevy::prelude::*;

use super::depth::depth;
use super::heap::Heap;
use super::lists::{IS_LISTED, KeptList};
use super::sorted::{Key, Sorted};
use crate::draw::list::settled::{BLOCK, Revision, touches};

const EVERYWHERE: Rect = Rect { min: Vec2::MIN, max: Vec2::MAX };
/// The depth of a sprite that isn't near. No number has it.
const ABSENT: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Near {
    pub sorted: Sorted,
    /// Sprites whose anchors lie here are near.
    area: Rect,
    /// From a place in the list to a depth in the world.
    to_depth: Vec4,
    revision: Revision,
    /// By index.
    depths: Vec<u32>,
    /// How many of each block are near.
    counts: Vec<u8>,
}

impl Near {
    pub fn update(&mut self, list: &KeptList, clip_from_world: Mat4, heap: &Heap) {
        let world_from_list = Mat4::from(list.affine);
        let seen = seen_area(clip_from_world * world_from_list, list.depths).map(|seen| seen.inflate(list.reach));
        let with_margin = |share: f32| {
            seen.map_or(EVERYWHERE, |it| Rect { min: it.min - it.size() * share, max: it.max + it.size() * share })
        };
        let holds = |outer: Rect, inner: Rect| outer.contains(inner.min) && outer.contains(inner.max);
        let has_same_area = holds(self.area, with_margin(0.0)) && holds(with_margin(0.75), self.area);
        let has_same_depths = std::mem::replace(&mut self.to_depth, world_from_list.row(2)) == self.to_depth;
        if !has_same_area {
            self.area = with_margin(0.25);
        }
        let revision = std::mem::replace(&mut self.revision, list.revision);
        let changed = match &list.changed {
            _ if !has_same_area || !has_same_depths => None,
            _ if revision == list.revision => return,
            Some((before, changed)) if *before == revision => Some(changed),
            _ => None,
        };

        (list.len..self.depths.len()).for_each(|gone| self.look_at(gone, list, heap));
        self.depths.resize(list.len, ABSENT);
        self.counts.resize(list.len.div_ceil(BLOCK), 0);
        if let Some(changed) = changed {
            let indices = changed.iter().map(|&index| index as usize).filter(|&index| index < list.len);
            indices.for_each(|index| self.look_at(index, list, heap));
        } else {
            for (block, &anchors) in list.boxes.iter().enumerate().take(self.counts.len()) {
                if self.counts[block] > 0 || touches(anchors, self.area) {
                    (block * BLOCK..list.len).take(BLOCK).for_each(|index| self.look_at(index, list, heap));
                }
            }
        }
        self.sorted.commit();
    }

    #[inline]
    fn look_at(&mut self, index: usize, list: &KeptList, heap: &Heap) {
        let near = list.sprite(index, heap).filter(|(place, _)| self.area.contains(place.xy()));
        let now = near.map_or(ABSENT, |(place, _)| depth(self.to_depth.dot(place.extend(1.0))));
        let (before, rank) = (self.depths[index], index as u64);
        if now != before {
            self.depths[index] = now;
            if before != ABSENT {
                self.sorted.remove(Key { depth: before, rank });
                self.counts[index / BLOCK] -= 1;
            }
            if let Some((_, address)) = near {
                self.sorted.add(Key { depth: now, rank }, [address | IS_LISTED]);
                self.counts[index / BLOCK] += 1;
            }
        }
    }
}

/// What the view shows of the slab between two depths. `None` if that has no bounds, as when it shows a horizon.
fn seen_area(clip_from_list: Mat4, depths: [f32; 2]) -> Option<Rect> {
    let mut area = Rect::EMPTY;
    for z in depths {
        // Within one depth, this takes a place to the screen.
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = clip_from_list;
        let from_screen = Mat3::from_cols(x_axis.xyw(), y_axis.xyw(), (z_axis * z + w_axis).xyw()).inverse();
        for corner in [vec2(-1.0, -1.0), vec2(-1.0, 1.0), vec2(1.0, -1.0), vec2(1.0, 1.0)] {
            let place = from_screen * corner.extend(1.0);
            area = area.union_point(Some(place.xy() / place.z).filter(|it| place.z > 0.0 && it.is_finite())?);
        }
    }
    Some(area)
}
