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

pub fn map_file_name(stem: &str, number: usize, map: &str) -> String {
    format!("{stem}-{number}.{map}.png")
}

/// Writes each page at full size, and each of its twins.
pub fn write(folder: &Path, stem: &str, first_number: usize, pages: &[Page]) -> Result<(), Error> {
    let mut files = Vec::new();
    for (number, page) in (first_number..).zip(pages) {
        files.push((file_name(stem, number), page));
        files.extend(page.maps.iter().map(|(name, map)| (map_file_name(stem, number, name), map)));
    }
    files.par_iter().try_for_each(|(name, page)| {
        write_png(&folder.join(name), &full_size_pixels(page), [page.width, page.height * page.layers])
    })
}

/// As RGBA, and without mip levels. An array's layers lie one below the other.
pub fn full_size_pixels(page: &Page) -> Cow<'_, [u8]> {
    match page.mip_levels {
        _ if page.compression.is_some() => Cow::Owned(page.image(0, 0).as_bytes().to_vec()),
        1 => Cow::Borrowed(&page.pixels[..]),
        _ => Cow::Owned((0..page.layers).map(|layer| page.level(layer, 0)).collect::<Vec<_>>().concat()),
    }
}

pub fn write_png(path: &Path, pixels: &[u8], [width, height]: [u32; 2]) -> Result<(), Error> {
    write_file(path, |out| {
        PngEncoder::new_with_quality(out, CompressionType::Fast, FilterType::Up)
            .write_image(pixels, width, height, ExtendedColorType::Rgba8)
            .map_err(io::Error::other)
    })
}
