//! How a frame is to be stored. One frame can be wanted in several forms.

use serde::Serialize;

use super::groups::{GroupId, Groups};
use crate::common::size::{Size, as_floats, as_pixels};

/// Art within this many pixels a side is the last to be reduced: it costs little, and each of its pixels counts.
pub(crate) const SMALL_SIDE: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct Form {
    pub group: GroupId,
    pub trim: bool,
    /// Trims from the top left only by whole texels of the smallest level, so that the levels of a frame
    /// and of its mask average the same texels.
    pub on_grid: bool,
    /// The size of every slice of an array.
    pub forced_size: Option<Size>,
    pub resolution: Resolution,
}

impl Form {
    /// The whole frame, as it is.
    pub fn plain(group: GroupId) -> Self {
        Self { group, trim: false, on_grid: false, forced_size: None, resolution: Resolution::FULL }
    }

    pub fn uncompressed(self, groups: &Groups) -> Self {
        Self { group: groups.uncompressed(self.group), ..self }
    }

    /// The form from which a frame can be had again as it was.
    pub fn lossless(self, groups: &Groups) -> Self {
        Self { resolution: Resolution::FULL, ..self.uncompressed(groups) }
    }
}

/// The share of a frame's pixels that it keeps along each side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct Resolution {
    parts: u32,
    /// Picks texels and mixes none, for a team's ramp, whose colours must match exactly.
    pub keeps_colors: bool,
}

impl Resolution {
    const WHOLE: u32 = 1 << 18;
    pub const FULL: Self = Self { parts: Self::WHOLE, keeps_colors: false };

    pub fn new(share: f32, keeps_colors: bool) -> Self {
        let parts = ((share * Self::WHOLE as f32).round() as u32).max(1);
        if parts < Self::WHOLE { Self { parts, keeps_colors } } else { Self::FULL }
    }

    pub fn share(self) -> f32 {
        self.parts as f32 / Self::WHOLE as f32
    }

    pub fn of(self, size: Size) -> Size {
        as_pixels(as_floats(size).map(|side| side * self.share()))
    }
}
