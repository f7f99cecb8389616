//! Pages as PNG files.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use modatlas::Page;
use rayon::prelude::*;

use crate::error::Error;
use crate::output::write_file;

pub fn file_name(stem: &str, number: usize) -> String {
    format!("{stem}-{number}.png")
}

/// Writes each page at full size. An array's layers lie one below the other.
pub fn write(folder: &Path, stem: &str, first_number: usize, pages: &[Page]) -> Result<(), Error> {
    pages.par_iter().enumerate().try_for_each(|(number, page)| {
        let pixels = match page.mip_levels {
            1 => Cow::Borrowed(&page.pixels[..]),
            _ => Cow::Owned((0..page.layers).map(|layer| page.level(layer, 0)).collect::<Vec<_>>().concat()),
        };
        write_file(&folder.join(file_name(stem, first_number + number)), |out| {
            PngEncoder::new_with_quality(out, CompressionType::Fast, FilterType::Up)
                .write_image(&pixels, page.width, page.height * page.layers, ExtendedColorType::Rgba8)
                .map_err(io::Error::other)
        })
    })
}
