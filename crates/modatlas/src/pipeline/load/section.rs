//! The sections in which a cell is stored.

use crate::common::size::Size;
use crate::pipeline::groups::{GroupRules, Plane};
use crate::pipeline::store::Class;
use crate::pixels::mipmap;

/// Rows of a cell that are stored together, in `spans`.
pub(crate) struct Section {
    /// Among its cell's sections.
    pub number: u32,
    pub class: Class,
    pub content: SectionContent,
    /// 0 for the colour, and then one for each map.
    pub plane: u32,
    pub level: u32,
    pub top: u32,
    /// In words and rows.
    pub size: Size,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SectionContent {
    /// The full size has no border, and each smaller level has its own.
    Texels,
    /// With the border. A block is 4 words, so a row of them is as many words as it is texels wide. Each is stored
    /// XOR the blank block, which makes blank ones zero, as blank texels are.
    Blocks,
    /// For each block of the full size, a word with a bit for each of its texels that counts as visible.
    Mask,
    /// One `f32`: what compression has left of the full size.
    Decibels,
}

impl Section {
    /// The sections in which a cell is stored.
    pub fn all_of(size: Size, rules: &GroupRules) -> impl Iterator<Item = Self> {
        let of_plane = move |(plane, own)| Self::of_plane(size, own, rules).map(move |it| Self { plane, ..it });
        (0..).zip((0..).zip(rules.planes()).flat_map(of_plane)).map(|(number, it)| Self { number, ..it })
    }

    /// Strips of the full size, then each smaller level, then what else blocks
    /// need. Uncut, the page's first row of tall cells would be in memory twice before any was freed.
    fn of_plane(size: Size, Plane { blocks, .. }: Plane, rules: &GroupRules) -> impl Iterator<Item = Self> + use<> {
        const TALL: u32 = 384;
        const STRIP: u32 = 128;
        let (padded, is_tall) = (rules.padded(size), size[1] > TALL);
        let (content, rows_in_one) =
            if blocks.is_some() { (SectionContent::Blocks, 4) } else { (SectionContent::Texels, 1) };
        let in_rows = move |[width, height]: Size| [width, height / rows_in_one];
        let [width, height] = if blocks.is_some() { in_rows(padded) } else { size };
        let strip_rows = if is_tall { STRIP } else { height };
        let class = move |strip| if is_tall { Class::of_strip(strip as usize) } else { Class::of_height(size[1]) };
        let whole =
            move |content, level, size| Self { number: 0, class: class(0), content, plane: 0, level, top: 0, size };

        let full_size = (0..height.div_ceil(strip_rows)).map(move |strip| {
            let top = strip * strip_rows;
            Self { class: class(strip), top, ..whole(content, 0, [width, strip_rows.min(height - top)]) }
        });
        let smaller =
            (1..rules.mip_levels).map(move |level| whole(content, level, in_rows(mipmap::level_size(padded, level))));
        let mask =
            blocks.and_then(|it| it.alpha_mask).map(|_| whole(SectionContent::Mask, 0, padded.map(|side| side / 4)));
        let decibels = blocks.and_then(|it| it.min_psnr).map(|_| whole(SectionContent::Decibels, 0, [1, 1]));
        full_size.chain(smaller).chain(mask).chain(decibels)
    }
}
