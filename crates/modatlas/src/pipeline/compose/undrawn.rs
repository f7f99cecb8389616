//! Drawing a page's rows only when they are uploaded.
//!
//! WebAssembly gives no memory back, so a page that was once whole in it would stay there for good, beside its cells.

use std::ops::Range;
use std::sync::Mutex;

use super::band::{self, Band, Surface};
use super::blit::Blit;
use crate::atlas::page::{Page, PlaneId};
use crate::platform::pace::{pause, pause_before_pass};

/// One texture, as the cells that lie on it.
pub struct Undrawn {
    /// It has no twin.
    pub(crate) shape: Page,
    pub(crate) id: PlaneId,
    /// By surface, and then from the top. All of their chunks are in memory.
    blits: Vec<Blit>,
    /// The most rows that one of those has.
    tallest: i64,
}

/// One for each texture of the `pages`, which get only their masks.
pub(super) async fn leave_undrawn(pages: &mut [Page], mut blits: Vec<Blit>, threshold: Option<u8>) -> Vec<Undrawn> {
    pause_before_pass(blits.len()).await;
    blits.sort_unstable_by_key(|blit| (blit.surface, blit.from[1]));
    let (mut blits, mut textures, mut buffer) = (blits.into_iter().peekable(), Vec::new(), Vec::new());
    for (number, page) in (0..).zip(pages) {
        let colour = textures.len();
        for (plane, shape) in (0..).zip(page.shape().into_planes()) {
            let is_own = |blit: &Blit| (blit.surface.page, blit.surface.plane) == (number, plane);
            let blits: Vec<_> = std::iter::from_fn(|| blits.next_if(is_own)).collect();
            let tallest = blits.iter().map(|blit| blit.to[1] - blit.from[1]).max().unwrap_or(0);
            textures.push(Undrawn { shape, id: (number, plane as usize), blits, tallest });
        }
        page.alpha_mask = band::blank_mask(page, threshold).await;
        let Some((mask, threshold)) = page.alpha_mask.as_mut().zip(threshold) else { continue };
        let (row_bytes, texture) = (mask.width.div_ceil(8) as usize, &textures[colour]);
        let height = band::rows_in_band(mask.width) * texture.shape.row_height();
        for (top, bits) in (0..).step_by(height as usize).zip(mask.bits.chunks_mut(height as usize * row_bytes)) {
            pause().await;
            let rows = top..top + (bits.len() / row_bytes) as u32;
            buffer.clear();
            texture.append([0, 0], rows, Some((bits, threshold)), &mut buffer);
        }
    }
    textures
}

impl Undrawn {
    /// The texture that it stands for.
    pub fn id(&self) -> PlaneId {
        self.id
    }

    /// All of its bytes, as a page has them.
    pub fn draw(&self) -> Vec<u8> {
        let mut pixels = Vec::with_capacity(self.shape.bytes() as usize);
        for slice in 0..self.shape.layers {
            for level in 0..self.shape.mip_levels {
                self.draw_rows(slice, level, 0..self.shape.level_size(level)[1], &mut pixels);
            }
        }
        pixels
    }

    /// Appends whole `rows` of texels to `pixels`. On a compressed page, they must be whole rows of blocks.
    pub fn draw_rows(&self, slice: u32, level: u32, rows: Range<u32>, pixels: &mut Vec<u8>) {
        self.append([slice, level], rows, None, pixels);
    }

    fn append(&self, [slice, level]: [u32; 2], rows: Range<u32>, mask: Option<(&mut [u8], u8)>, pixels: &mut Vec<u8>) {
        let surface = Surface { page: self.id.0, plane: self.id.1 as u32, slice, level };
        let [top, bottom] = [rows.start, rows.end].map(|y| y / self.shape.row_height());
        let starting_at = |y: i64| self.blits.partition_point(|blit| (blit.surface, blit.from[1]) < (surface, y));
        let near = &self.blits[starting_at(i64::from(top) - self.tallest)..starting_at(bottom.into())];
        let blits = near.iter().filter(|blit| blit.to[1] > top.into());

        let (start, width) = (pixels.len(), self.shape.level_size(level)[0]);
        pixels.resize(start + (bottom - top) as usize * width as usize * 4, 0);
        let (pixels, compression) = (&mut pixels[start..], self.shape.compression);
        let mut band = Band { surface, top, width, pixels, blits_left: blits.clone().count(), compression, mask };
        if band.blits_left == 0 {
            band.finish();
        }
        let band = [Mutex::new(band)];
        // Only a chunk of the cache can be lost.
        blits.for_each(|blit| _ = blit.draw(&band, &mut Vec::new()));
    }
}

impl std::fmt::Debug for Undrawn {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Undrawn").field(&self.shape).finish()
    }
}
