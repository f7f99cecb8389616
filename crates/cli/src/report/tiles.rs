//! The game's pages, in pieces. A browser stalls for seconds on one picture of 8192×8192.

use std::path::Path;

use image::{ImageBuffer, Rgba, imageops};
use modatlas::Page;
use rayon::prelude::*;

use crate::error::Error;
use crate::pages::{full_size_pixels, write_png};

pub const OVERVIEW_STEM: &str = "overview";
pub const TILE_STEM: &str = "tile";
pub const TILE_SIZE: u32 = 1024;
const MOST_OVERVIEW_PIXELS: f64 = 1_500_000.0;

/// Writes `overview-N.png` of each whole page, and `tile-N-COLUMN-ROW.png` at full size.
pub fn write(folder: &Path, pages: &[Page]) -> Result<(), Error> {
    pages.par_iter().enumerate().try_for_each(|(number, page)| {
        let (width, height, pixels) = (page.width, page.height * page.layers, full_size_pixels(page));
        let whole = ImageBuffer::<Rgba<u8>, _>::from_raw(width, height, &*pixels).expect("a page holds its texels");
        let write_overview = || {
            let scale = (MOST_OVERVIEW_PIXELS / f64::from(width) / f64::from(height)).sqrt().min(1.0);
            let size = [width, height].map(|side| (f64::from(side) * scale).ceil() as u32);
            let small = imageops::thumbnail(&whole, size[0], size[1]);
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
