//! The pieces in which a cell is stored.

use crate::build::groups::GroupRules;
use crate::build::store::Class;
use crate::common::size::Size;
use crate::pixels::mipmap;

/// Rows of a cell that are stored as one piece, in `spans`. The full size has no border, and each
/// smaller level has its own.
pub(crate) struct Section {
    /// Among its cell's sections.
    pub number: u32,
    pub class: Class,
    pub level: u32,
    pub top: u32,
    pub size: Size,
}

impl Section {
    /// The sections in which a cell is stored: strips of the full size, and then each smaller level.
    /// Uncut, the page's first row of tall cells would be in memory twice before any was freed.
    pub fn all_of(size: Size, rules: &GroupRules) -> impl Iterator<Item = Self> + use<> {
        const TALL: u32 = 384;
        const STRIP: u32 = 128;
        let ([width, height], padded) = (size, rules.padded(size));
        let strip_rows = if height > TALL { STRIP } else { height };
        let strips = height.div_ceil(strip_rows);
        let class = move |strip| if height > TALL { Class::of_strip(strip as usize) } else { Class::of_height(height) };
        let full_size = (0..strips).map(move |number| {
            let top = number * strip_rows;
            Self { number, class: class(number), level: 0, top, size: [width, strip_rows.min(height - top)] }
        });
        full_size.chain((1..rules.mip_levels).map(move |level| Self {
            number: strips + level - 1,
            class: class(0),
            level,
            top: 0,
            size: mipmap::level_size(padded, level),
        }))
    }
}
