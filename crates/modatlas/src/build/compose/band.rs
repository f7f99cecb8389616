//! Pages as horizontal bands: the unit of composing, and of the cache.

use crate::atlas::page::{AlphaMask, Page};
use crate::format::settings::Output;
use crate::platform::memory::prefer_huge_pages;
use crate::platform::simd::vectorized;

/// About a huge page, and about a core's cache.
const BAND_BYTES: usize = 1 << 20;

pub(crate) struct Band<'a> {
    pub page: u32,
    pub slice: u32,
    pub level: u32,
    /// Its first row within the level.
    pub top: u32,
    pub width: u32,
    pub pixels: &'a mut [u8],
    /// Its rows of the page's mask, and the alpha above which a bit is set.
    mask: Option<(&'a mut [u8], u8)>,
}

/// Gives each page its memory, still untouched, and cuts that into bands in the order of the bytes.
pub(crate) fn allocate(pages: &mut [Page], mask_threshold: Option<u8>) -> Vec<Band<'_>> {
    let mut bands = Vec::new();
    for (number, page) in (0..).zip(pages) {
        let levels: Vec<_> = (0..page.mip_levels).map(|level| page.level_size(level)).collect();
        page.pixels = vec![0; page.bytes() as usize];
        prefer_huge_pages(&mut page.pixels);
        let mask_row = page.width.div_ceil(8) as usize;
        let threshold = mask_threshold.filter(|_| page.output != Output::Array);
        page.alpha_mask =
            threshold.map(|_| AlphaMask { width: page.width, bits: vec![0; mask_row * page.height as usize] });

        let mut pixels = &mut page.pixels[..];
        let mut bits = page.alpha_mask.as_mut().map_or(&mut [][..], |mask| &mut mask.bits);
        for (slice, (level, &[width, height])) in
            (0..page.layers).flat_map(|slice| (0..).zip(&levels).map(move |level| (slice, level)))
        {
            let row_bytes = width as usize * 4;
            let band_rows = BAND_BYTES.div_ceil(row_bytes);
            for top in (0..height).step_by(band_rows) {
                let rows = band_rows.min((height - top) as usize);
                let pixels = pixels.split_off_mut(..rows * row_bytes).unwrap_or_default();
                bands.push(Band {
                    page: number,
                    slice,
                    level,
                    top,
                    width,
                    pixels,
                    mask: bits.split_off_mut(..rows * mask_row).zip(threshold),
                });
            }
        }
    }
    bands
}

impl Band<'_> {
    pub fn bottom(&self) -> u32 {
        self.top + (self.pixels.len() / 4 / self.width as usize) as u32
    }

    /// Sets the mask's bits from the finished pixels, while those are still in the core's cache.
    pub fn fill_mask(&mut self) {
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
