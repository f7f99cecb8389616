//! The two sprites that every atlas has.

use crate::atlas::sprite::{Frame, Sprite};
use crate::common::layer_id::LayerId;
use crate::common::name::{BASE, PLACEHOLDER, WHITE};
use crate::common::size::{Size, as_floats};
use crate::pipeline::form::Form;
use crate::pipeline::groups::GroupId;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::load::cell::CellStore;
use crate::pipeline::load::workbench::Workbench;
use crate::pipeline::pack::Unplaced;
use crate::pixels::Pixmap;
use crate::platform::pace::block_on;

pub(crate) fn white() -> Pixmap {
    Pixmap::from_fn(1, 1, |_, _| [255; 4])
}

fn checkers() -> Pixmap {
    Pixmap::from_fn(16, 16, |x, y| if (x / 8 + y / 8) % 2 == 0 { [255, 0, 255, 255] } else { [32, 32, 32, 255] })
}

/// A sprite of the base that is all of an image of this size.
pub(crate) fn still(source_size: Size) -> Sprite {
    let (size, rect) = (as_floats(source_size).into(), [0, 0, source_size[0], source_size[1]]);
    let frame = Frame { page: 0, layer: 0, rect, offset: [0; 2], source_size, size, duration_ms: None };
    Sprite {
        mod_id: BASE.into(),
        size,
        anchor: [0.0; 2],
        nine_slice: None,
        play: <_>::default(),
        frames: vec![frame],
        team: None,
        facings: 1,
        first_facing: 0.0,
        clips: Vec::new(),
        events: Vec::new(),
        points: <_>::default(),
        behind: <_>::default(),
        data: None,
        resolution: 1.0,
    }
}

/// The placeholder and the white texel, in the default group unless that would give them a page of
/// their own.
pub(super) fn built_in(others: &[Unplaced], store: &CellStore, inputs: &Inputs) -> [Unplaced; 2] {
    let (groups, mut bench) = (&inputs.groups, Workbench::default());
    let mut is_used = groups.each(false);
    others.iter().for_each(|other| is_used[other.group] = true);
    let default = groups.default_group();
    let rank = |&group: &GroupId| {
        let rules = &groups[group];
        (rules.is_shared_color(), !rules.is_on_demand, is_used[group], rules.maps.is_empty(), group == default)
    };
    let group = groups.ids().max_by_key(rank).unwrap_or(default);
    [(PLACEHOLDER, checkers()), (WHITE, white())].map(|(name, image)| {
        let stored = block_on(bench.cut(&image, &[], Form::plain(group), &groups[group]));
        block_on(bench.store(stored.cell, store, inputs));
        let mut sprite = still(image.size());
        // On a device whose textures are smaller, it has been scaled down.
        sprite.frames[0].source_size = stored.source_size;
        Unplaced { name: name.into(), group, supplier: LayerId::BASE, sprite, cells: vec![stored] }
    })
}
