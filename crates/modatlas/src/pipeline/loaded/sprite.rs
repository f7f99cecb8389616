//! A sprite as the game reads it before packing.

use std::sync::Arc;

use crate::atlas::sprite::Sprite;
use crate::common::name::WHITE;
use crate::pipeline::groups::NamedMap;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::load::cell::{Lost, Stored};
use crate::pipeline::load::frames::Frames;
use crate::pipeline::pack::Unplaced;
use crate::pipeline::plan::Plan;
use crate::pipeline::resolve::built_in::{still, white};
use crate::pipeline::resolve::describe::describe;
use crate::pixels::{Filter, Pixmap, TexelKind};

/// A sprite's untrimmed frames, between loading and packing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedSprite {
    /// As it will be in the atlas, but neither reduced nor compressed, and each frame's `page` is its place in `images`.
    pub sprite: Sprite,
    /// One for each frame, and then for each of its team area's. Hidden texels have their visible neighbours' colour.
    pub images: Vec<Pixmap>,
    /// Each of its maps, with its name, its kind and an image for each frame.
    pub maps: Vec<(Arc<str>, TexelKind, Vec<Pixmap>)>,
    /// How its group samples it.
    pub filter: Filter,
}

impl LoadedSprite {
    /// `None` for a name that is unknown, broken, promised or not loaded.
    pub(super) fn read(name: &str, plan: &Plan, frames: &mut Frames, inputs: &Inputs) -> Result<Option<Self>, Lost> {
        if name == WHITE {
            return Ok(Some(Self {
                sprite: still([1, 1]),
                images: vec![white()],
                maps: Vec::new(),
                filter: Filter::Nearest,
            }));
        }
        let entry = plan.find(name).map(|id| &plan.entries[id]).filter(|entry| entry.promise().is_none());
        let described =
            entry.and_then(|it| describe(it, it.form.lossless(&inputs.groups), &plan.recipes, frames, inputs));
        let Some(Unplaced { mut sprite, cells, group, .. }) = described else { return Ok(None) };
        frames.read.extend(cells.iter().map(|stored| stored.cell.content));
        for (page, frame) in (0..).zip(sprite.all_frames_mut()) {
            (frame.page, frame.offset, frame.rect) = (page, [0, 0], [0, 0, frame.source_size[0], frame.source_size[1]]);
        }
        let restore = |cells: &[Stored], plane| -> Result<Vec<_>, Lost> {
            cells.iter().map(|stored| frames.store.restore(stored, plane, inputs).ok_or(Lost)).collect()
        };
        let of_map = |(plane, map): (u32, &NamedMap)| {
            Ok((map.name.clone(), map.kind, restore(&cells[..sprite.frames.len()], plane)?))
        };
        let maps = (1..).zip(&inputs.groups[group].maps).map(of_map).collect::<Result<_, _>>()?;
        Ok(Some(Self { images: restore(&cells, 0)?, maps, sprite, filter: inputs.groups[group].filter }))
    }
}
