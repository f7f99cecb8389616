//! The two sprites that every atlas has.

use super::Loaded;
use super::load::cell::{Form, Workbench};
use super::pack::Unplaced;
use crate::atlas::sprite::{Frame, Sprite};
use crate::common::name::BASE;
use crate::common::size::{Size, as_floats};
use crate::format::settings::Output;
use crate::pixels::Pixmap;

// No name holds a `:`, so these can't be taken.
pub(crate) const PLACEHOLDER: &str = ":placeholder";
/// The white texel's name.
pub const WHITE: &str = ":white";

pub(crate) fn white() -> Pixmap {
    Pixmap::from_fn(1, 1, |_, _| [255; 4])
}

fn checkers() -> Pixmap {
    Pixmap::from_fn(16, 16, |x, y| if (x / 8 + y / 8) % 2 == 0 { [255, 0, 255, 255] } else { [32, 32, 32, 255] })
}

/// A sprite of the base that is all of an image of this size.
pub(crate) fn still(source_size: Size) -> Sprite {
    let (size, rect) = (as_floats(source_size), [0, 0, source_size[0], source_size[1]]);
    let frame = Frame { page: 0, layer: 0, rect, offset: [0; 2], source_size, size, duration_ms: None };
    Sprite { mod_id: BASE.into(), size, anchor: [0.0; 2], nine_slice: None, play: <_>::default(), frames: vec![frame] }
}

impl Loaded {
    /// The placeholder and the white texel, in the default group unless that would give them a
    /// page of their own.
    pub(crate) fn built_in(&self, others: &[Unplaced]) -> [Unplaced; 2] {
        let rank = |&group: &usize| {
            (
                self.groups.0[group].output == Output::Atlas,
                others.iter().any(|other| other.group == group),
                group == self.groups.default(),
            )
        };
        let group = (0..self.groups.0.len()).max_by_key(rank).unwrap_or(0);
        let form = Form { group: group as u32, trim: false, forced_size: None };
        [(PLACEHOLDER, checkers()), (WHITE, white())].map(|(name, image)| {
            let stored = Workbench::default().store(&image, form, &self.groups.0[group], &self.store);
            let mut sprite = still(image.size());
            // It is smaller on a device that is.
            sprite.frames[0].source_size = stored.source_size;
            Unplaced { name: name.into(), group, sprite, cells: vec![stored] }
        })
    }
}
