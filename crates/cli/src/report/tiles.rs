//! The game's pages, in pieces. A browser stalls for seconds on one picture of 8192×8192.

use std::ops::Range;
use std::path::Path;

use modatlas::Page;
use rayon::prelude::*;

use crate::error::Error;
use crate::pages::{full_size_pixels, write_png};

pub const OVERVIEW_STEM: &str = "overview";
pub const TILE_STEM: &str = "tile";
pub const TILE_SIZE: u32 = 1024;
const MOST_OVERVIEW_PIXELS: f64 = 1_500_000.0;

/// Each new pixel is the plain mean of whole old ones. The `image` crate's thumbnail takes four times as long.
fn averaged(pixels: &[u8], from: [u32; 2], to: [u32; 2]) -> Vec<u8> {
    let under = |at: u32, axis: usize| {
        let edge = |at: u32| (u64::from(at) * u64::from(from[axis]) / u64::from(to[axis])) as usize;
        edge(at)..edge(at + 1)
    };
    let (row_bytes, spans) = (4 * from[0] as usize, Vec::from_iter((0..to[0]).map(|x| under(x, 0))));
    let row = |y| {
        let (rows, mut sums) = (under(y, 1), vec![0_u32; row_bytes]);
        for row in pixels[rows.start * row_bytes..rows.end * row_bytes].chunks_exact(row_bytes) {
            sums.iter_mut().zip(row).for_each(|(sum, &byte)| *sum += u32::from(byte));
        }
        let mean = |span: &Range<usize>| {
            let add = |total: [u32; 4], sum: &[u32; 4]| std::array::from_fn(|channel| total[channel] + sum[channel]);
            let share = 1.0 / (span.len() * rows.len()) as f32;
            sums.as_chunks().0[span.clone()].iter().fold([0; 4], add).map(|total| (total as f32 * share + 0.5) as u8)
        };
        Vec::from_iter(spans.iter().map(mean)).into_flattened()
    };
    (0..to[1]).into_par_iter().map(row).collect::<Vec<_>>().concat()
}

/// Writes `overview-N.png` of each whole page, and `tile-N-COLUMN-ROW.png` at full size.
pub fn write(folder: &Path, pages: &[Page]) -> Result<(), Error> {
    pages.par_iter().enumerate().try_for_each(|(number, page)| {
        let (width, height, pixels) = (page.width, page.height * page.layers, full_size_pixels(page));
        let write_overview = || {
            let scale = (MOST_OVERVIEW_PIXELS / f64::from(width) / f64::from(height)).sqrt().min(1.0);
            let size = [width, height].map(|side| (f64::from(side) * scale).ceil() as u32);
            let small = averaged(&pixels, [width, height], size);
            write_png(&folder.join(format!("{OVERVIEW_STEM}-{number}.png")), &small, size)
        };
        let write_tile = |(column, row): (u32, u32)| {
            let (left, top) = (column * TILE_SIZE, row * TILE_SIZE);
            let size = [width - left, height - top].map(|rest| rest.min(TILE_SIZE));
            let rows = pixels.chunks(width as usize * 4).skip(top as usize).take(size[1] as usize);
            let tile: Vec<_> = rows.map(|row| &row[left as usize * 4..][..size[0] as usize * 4]).collect();
            write_png(&folder.join(format!("{TILE_STEM}-{number}-{column}-{row}.png")), &tile.concat(), size)
        };
        let [columns, rows] = [width, height].map(|side| side.div_ceil(TILE_SIZE));
        let tiles = (0..columns * rows).into_par_iter().map(|at| (at % columns, at / columns));
        let (overview, tiles) = rayon::join(write_overview, || tiles.try_for_each(write_tile));
        overview.and(tiles)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overview_is_the_mean_of_what_it_covers() {
        let pixels = [[0, 9, 0, 255], [10, 9, 0, 255], [7, 7, 7, 7], [20, 9, 0, 255], [30, 9, 4, 255], [9, 9, 9, 9]];
        assert_eq!(averaged(pixels.as_flattened(), [3, 2], [3, 2]), pixels.as_flattened());
        assert_eq!(averaged(pixels.as_flattened(), [3, 2], [2, 1]), [10, 9, 0, 255, 14, 9, 5, 132]);
    }
}
