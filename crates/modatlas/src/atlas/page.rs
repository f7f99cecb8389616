//! One texture of an atlas.

use std::ops::Range;
use std::sync::Arc;

use crate::common::size::area;
use crate::format::settings::Output;
use crate::pixels::blocks::{self, Compression};
use crate::pixels::edit::geometry;
use crate::pixels::{Filter, Pixmap, TexelKind, mipmap};

/// A page's id, and then 0 for its own texture or the number of one of its twins.
pub type PlaneId = (u32, usize);

/// One texture.
#[derive(Clone)]
#[non_exhaustive]
pub struct Page {
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
    /// 1 unless `output` is an array.
    pub layers: u32,
    /// Counts the full size.
    pub mip_levels: u32,
    /// Its group's name.
    pub group: String,
    /// Whether it is sRGB.
    pub kind: TexelKind,
    /// How it is to be sampled.
    pub filter: Filter,
    /// Whether texture coordinates past its edge wrap round.
    pub repeat: bool,
    /// What kind of texture it is.
    pub output: Output,
    /// `None` unless the game has asked for it.
    pub compression: Option<Compression>,
    /// For each layer, each level from the largest, in unpadded rows. Those are of RGBA
    /// texels, or with `compression`, of blocks.
    pub pixels: Vec<u8>,
    /// Its twins, by their names and sorted. Each has the same size, and holds a map of each frame at that frame's rect.
    pub maps: Vec<(Arc<str>, Page)>,
    /// If the build asked for one, and it is no array.
    #[doc(hidden)]
    pub alpha_mask: Option<AlphaMask>,
}

impl Page {
    /// Its texture memory, with every layer, level and map.
    pub fn bytes(&self) -> u64 {
        self.planes().map(Self::own_bytes).sum()
    }

    /// One of its [`maps`](Self::maps).
    pub fn map(&self, name: &str) -> Option<&Self> {
        self.maps.iter().find(|(own, _)| **own == *name).map(|(_, map)| map)
    }

    /// Itself, and then its twins.
    #[doc(hidden)]
    pub fn planes(&self) -> impl Iterator<Item = &Self> + Clone {
        [self].into_iter().chain(self.maps.iter().map(|(_, map)| map))
    }

    /// The same, each with no twin.
    #[doc(hidden)]
    pub fn into_planes(mut self) -> impl Iterator<Item = Self> {
        let maps = std::mem::take(&mut self.maps);
        [self].into_iter().chain(maps.into_iter().map(|(_, map)| map))
    }

    pub(crate) fn own_bytes(&self) -> u64 {
        u64::from(self.layers) * self.level_start(self.mip_levels) as u64
    }

    /// The width and height of a mip level.
    pub fn level_size(&self, level: u32) -> [u32; 2] {
        mipmap::level_size([self.width, self.height], level)
    }

    /// The bytes of one mip level of one layer.
    pub fn level(&self, layer: u32, level: u32) -> &[u8] {
        &self.pixels[self.level_range(layer, level)]
    }

    pub(crate) fn level_range(&self, layer: u32, level: u32) -> Range<usize> {
        let start = layer as usize * self.level_start(self.mip_levels);
        start + self.level_start(level)..start + self.level_start(level + 1)
    }

    /// The same page without its pixels and its mask.
    #[doc(hidden)]
    pub fn shape(&self) -> Self {
        let maps = self.maps.iter().map(|(name, map)| (name.clone(), map.shape())).collect();
        Self { group: self.group.clone(), maps, pixels: Vec::new(), alpha_mask: None, ..*self }
    }

    /// A row of blocks has as many bytes as one of texels, and is 4 high.
    pub(crate) fn row_height(&self) -> u32 {
        if self.compression.is_some() { 4 } else { 1 }
    }

    /// A copy of one mip level of one layer as RGBA, decoded if it is compressed.
    pub fn image(&self, layer: u32, level: u32) -> Pixmap {
        let [width, height] = self.level_size(level);
        self.window(layer, level, [0, 0, width, height])
    }

    /// The same of a rectangle.
    pub(crate) fn window(&self, layer: u32, level: u32, [x, y, width, height]: [u32; 4]) -> Pixmap {
        let (bytes, row_words) = (self.level(layer, level), self.level_size(level)[0] as usize);
        let words = |rows: Range<u32>, columns: Range<u32>| -> Vec<u32> {
            let row = |y| &bytes.as_chunks().0[y as usize * row_words..][columns.start as usize..columns.end as usize];
            rows.flat_map(row).map(|word| u32::from_le_bytes(*word)).collect()
        };
        let Some(format) = self.compression else {
            return Pixmap::from_texels([width, height], words(y..y + height, x..x + width));
        };
        let (rows, columns) = (y / 4..(y + height).div_ceil(4), x / 4 * 4..(x + width).next_multiple_of(4));
        let size = [columns.len() as u32, 4 * rows.len() as u32];
        let decoded = blocks::decode(format, &words(rows, columns), size);
        if size == [width, height] {
            decoded
        } else {
            geometry::window(&decoded, [x % 4, y % 4].map(i64::from), [width, height])
        }
    }

    /// Of its own texture.
    #[doc(hidden)]
    pub fn texel_bytes(&self) -> u64 {
        if self.compression.is_some() { 1 } else { 4 }
    }

    fn level_start(&self, level: u32) -> usize {
        (0..level).map(|level| (area(self.level_size(level)) * self.texel_bytes()) as usize).sum()
    }
}

impl std::fmt::Debug for Page {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Page({}×{}, {:?})", self.width, self.height, self.group)
    }
}

/// One bit for each texel of a page: whether it counts as visible.
#[derive(Clone, PartialEq, Eq)]
pub struct AlphaMask {
    pub(crate) width: u32,
    /// Each row starts on a new byte.
    pub(crate) bits: Vec<u8>,
}

impl AlphaMask {
    pub(crate) fn blank([width, height]: [u32; 2]) -> Self {
        Self { width, bits: vec![0; width.div_ceil(8) as usize * height as usize] }
    }

    /// Copies a rectangle of `size`, up to a byte at a time.
    pub(crate) fn copy_from(&mut self, source: &Self, from: [u32; 2], to: [u32; 2], [width, height]: [u32; 2]) {
        let first_bit = |mask: &Self, [x, y]: [u32; 2], row: u32| {
            (y + row) as usize * mask.width.next_multiple_of(8) as usize + x as usize
        };
        for row in 0..height {
            let (mut read, mut written) = (first_bit(source, from, row), first_bit(self, to, row));
            let end = written + width as usize;
            while written < end {
                let count = (8 - written % 8).min(end - written);
                let next = source.bits.get(read / 8 + 1).copied().unwrap_or(0);
                let bits = (u16::from_le_bytes([source.bits[read / 8], next]) >> (read % 8)) as u8;
                let (byte, chosen) = (&mut self.bits[written / 8], (u8::MAX >> (8 - count)) << (written % 8));
                *byte = *byte & !chosen | (bits << (written % 8)) & chosen;
                (read, written) = (read + count, written + count);
            }
        }
    }

    /// Whether the texel at `x`, `y` counts as visible. None outside the page does.
    pub fn is_visible(&self, x: u32, y: u32) -> bool {
        let byte = self.bits.get(y as usize * self.width.div_ceil(8) as usize + x as usize / 8);
        x < self.width && byte.is_some_and(|byte| byte >> (x % 8) & 1 == 1)
    }
}

impl std::fmt::Debug for AlphaMask {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "AlphaMask({} bytes)", self.bits.len())
    }
}
