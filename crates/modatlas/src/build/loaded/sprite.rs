//! A sprite as the game reads it before packing.

use crate::atlas::sprite::Sprite;
use crate::build::inputs::Inputs;
use crate::build::load::frames::Frames;
use crate::build::pack::Unplaced;
use crate::build::plan::Plan;
use crate::build::resolve::built_in::{still, white};
use crate::build::resolve::describe::describe;
use crate::common::name::WHITE;
use crate::pixels::{Filter, Pixmap};

/// A sprite's untrimmed frames, between loading and packing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedSprite {
    /// As it will be in the atlas, but each frame's `page` is its place in `images`.
    pub sprite: Sprite,
    /// One for each frame, and then for each of its team area's. Hidden texels have their visible neighbours' colour.
    pub images: Vec<Pixmap>,
    /// How its group samples it.
    pub filter: Filter,
}

impl LoadedSprite {
    /// `None` for a name that is unknown, broken, promised or not loaded.
    pub(super) fn read(name: &str, plan: &Plan, frames: &Frames, inputs: &Inputs) -> Option<Self> {
        if name == WHITE {
            return Some(Self { sprite: still([1, 1]), images: vec![white()], filter: Filter::Nearest });
        }
        let entry = Some(&plan.entries[plan.find(name)?]).filter(|entry| entry.promise().is_none())?;
        let Unplaced { mut sprite, cells, group, .. } = describe(entry, &plan.recipes, frames, inputs)?;
        for (page, frame) in (0..).zip(sprite.all_frames_mut()) {
            (frame.page, frame.offset, frame.rect) = (page, [0, 0], [0, 0, frame.source_size[0], frame.source_size[1]]);
        }
        let rules = &inputs.groups[group];
        let images = cells.iter().map(|stored| stored.restore(rules, &frames.store)).collect::<Option<_>>()?;
        Some(Self { sprite, images, filter: rules.filter })
    }
}
