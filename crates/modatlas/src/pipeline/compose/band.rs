//! Pages as horizontal bands, on each of which one thread draws at a time.

use crate::atlas::page::{AlphaMask, Page};
use crate::format::settings::Output;
use crate::pixels::blocks::{self, Compression};
use crate::platform::mapping::zeroed;
use crate::platform::simd::vectorized;

/// About a huge page, and about a core's cache.
const BAND_BYTES: usize = 1 << 20;

/// One picture of a page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Surface {
    pub page: u32,
    pub plane: u32,
    pub slice: u32,
    pub level: u32,
}

pub(crate) struct Band<'a> {
    pub surface: Surface,
    /// Its first row within the level. On a compressed page, a row is one of blocks.
    pub top: u32,
    pub width: u32,
    pub pixels: &'a mut [u8],
    /// It is finished after the last.
    pub blits_left: usize,
    pub compression: Option<Compression>,
    /// Its rows of the page's mask, and the alpha above which a bit is set.
    pub mask: Option<(&'a mut [u8], u8)>,
}

/// On a compressed page, a row is one of blocks.
pub(crate) fn rows_in_band(width: u32) -> u32 {
    BAND_BYTES.div_ceil(width as usize * 4) as u32
}

/// If the page is to have one.
pub(crate) async fn blank_mask(page: &Page, threshold: Option<u8>) -> Option<AlphaMask> {
    threshold.filter(|_| page.output != Output::Array)?;
    Some(AlphaMask { width: page.width, bits: zeroed(page.width.div_ceil(8) as usize * page.height as usize).await })
}

/// Gives each page its memory, still untouched, and cuts that into bands in the order of the bytes.
pub(crate) async fn allocate(pages: &mut [Page], threshold: Option<u8>) -> Vec<Band<'_>> {
    let mut bands = Vec::new();
    for (number, page) in (0..).zip(pages) {
        let shapes: Vec<_> = page.shape().into_planes().collect();
        page.alpha_mask = blank_mask(page, threshold).await;
        let Page { pixels, maps, alpha_mask, width, .. } = page;
        let mask_row = width.div_ceil(8) as usize;
        // The colour's full size takes all of them.
        let mut bits = alpha_mask.as_mut().map_or(&mut [][..], |mask| &mut mask.bits);
        let memories = [pixels].into_iter().chain(maps.iter_mut().map(|(_, map)| &mut map.pixels));
        for (plane, (memory, shape)) in (0..).zip(memories.zip(shapes)) {
            *memory = zeroed(shape.bytes() as usize).await;
            let (mut pixels, rows_in_one) = (&mut memory[..], shape.row_height());
            for (slice, level) in
                (0..shape.layers).flat_map(|slice| (0..shape.mip_levels).map(move |level| (slice, level)))
            {
                let [width, height] = shape.level_size(level);
                let (row_bytes, height) = (width as usize * 4, height / rows_in_one);
                let band_rows = rows_in_band(width) as usize;
                for top in (0..height).step_by(band_rows) {
                    let rows = band_rows.min((height - top) as usize);
                    bands.push(Band {
                        surface: Surface { page: number, plane, slice, level },
                        top,
                        width,
                        pixels: pixels.split_off_mut(..rows * row_bytes).unwrap_or_default(),
                        blits_left: 0,
                        compression: shape.compression,
                        mask: bits.split_off_mut(..rows * rows_in_one as usize * mask_row).zip(threshold),
                    });
                }
            }
        }
    }
    bands
}

impl Band<'_> {
    pub fn bottom(&self) -> u32 {
        self.top + (self.pixels.len() / 4 / self.width as usize) as u32
    }

    /// Sets the mask's bits for a row of blocks that starts at the texel `left`, from a word for each.
    pub fn mask_blocks(&mut self, left: usize, row: u32, words: &[u32]) {
        let Some((bits, _)) = &mut self.mask else { return };
        let row_bytes = self.width.div_ceil(8) as usize;
        for (y, bits) in
            bits[(row - self.top) as usize * 4 * row_bytes..].chunks_exact_mut(row_bytes).take(4).enumerate()
        {
            for (x, word) in (left..).step_by(4).zip(words) {
                bits[x / 8] |= ((word >> (4 * y) & 15) as u8) << (x % 8);
            }
        }
    }

    /// The last step, while its pixels are still in the core's cache.
    pub fn finish(&mut self) {
        let Some(format) = self.compression else { return self.fill_mask() };
        // Blocks were drawn XOR the blank one, so the space between cells becomes valid blocks too.
        let blank: u128 = bytemuck::cast(blocks::blank(format));
        for block in self.pixels.as_chunks_mut().0 {
            *block = (u128::from_le_bytes(*block) ^ blank).to_le_bytes();
        }
    }

    fn fill_mask(&mut self) {
        let Some((bits, threshold)) = &mut self.mask else { return };
        let least = u32::from(*threshold) << 24 | 0x00ff_ffff;
        let rows = self
            .pixels
            .as_chunks::<4>()
            .0
            .chunks_exact(self.width as usize)
            .zip(bits.chunks_exact_mut(self.width.div_ceil(8) as usize));
        let to_bits = |texels: &[[u8; 4]]| {
            texels
                .iter()
                .enumerate()
                .fold(0, |bits, (at, texel)| bits | u32::from(u32::from_le_bytes(*texel) > least) << at)
        };
        vectorized(
            #[inline(always)]
            || {
                for (row, bits) in rows {
                    let (whole, rest) = row.as_chunks::<32>();
                    let (whole_bits, rest_bits) = bits.split_at_mut(whole.len() * 4);
                    for (texels, word) in whole.iter().zip(whole_bits.as_chunks_mut().0) {
                        *word = to_bits(texels).to_le_bytes();
                    }
                    rest_bits.copy_from_slice(&to_bits(rest).to_le_bytes()[..rest_bits.len()]);
                }
            },
        );
    }
}
