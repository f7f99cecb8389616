//! Sheets that other tools exported, in one form.

mod json;
mod libgdx;

use super::definition::{NineSlice, Play};
use super::ron::decode_text;
use crate::common::name::{normalize, strip_image_extension};
use crate::common::problem::{Problem, ProblemCode};

/// What one `.json` or `.atlas` file describes.
#[derive(Default)]
pub(crate) struct Sheet {
    pub pages: Vec<SheetPage>,
    pub sprites: Vec<SheetSprite>,
}

pub(crate) struct SheetPage {
    /// Normalized, without its extension, and relative to the sheet's folder.
    pub image: String,
    /// The size that the regions were measured on.
    pub size: Option<[u32; 2]>,
    pub is_premultiplied: bool,
}

#[derive(Default)]
pub(crate) struct SheetSprite {
    /// Normalized, and relative to the sheet's folder.
    pub name: String,
    pub regions: Vec<Region>,
    pub scale: Option<f32>,
    pub durations_ms: Option<Vec<f32>>,
    pub play: Option<Play>,
    pub anchor: Option<[f32; 2]>,
    /// In the sheet's pixels.
    pub nine_slice: Option<NineSlice>,
}

#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub page: usize,
    /// The corner and size as it lies on the page.
    pub at: [u32; 2],
    pub size: [u32; 2],
    /// The clockwise quarter turns that set it upright.
    pub turns: u8,
    /// Where the upright pixels go in the untrimmed frame, from its top left.
    pub offset: [i64; 2],
    pub source_size: [u32; 2],
}

pub(crate) fn is_sheet_file(path: &str) -> bool {
    path.ends_with(".json") || path.ends_with(".atlas")
}

/// Reads a sheet with the normalized `file_name`. JSON of another kind gives an empty one.
pub(crate) fn parse(file_name: &str, bytes: &[u8], most_regions: usize) -> Result<Sheet, Box<Problem>> {
    let text = decode_text(bytes);
    match file_name.strip_suffix(".json") {
        Some(stem) => json::parse(stem, &text, most_regions),
        None => libgdx::parse(&text, most_regions),
    }
}

fn invalid(message: impl AsRef<str>) -> Problem {
    Problem::new(ProblemCode::SheetInvalid, message)
}

fn image_name(written: &str) -> String {
    let name = normalize(written.trim());
    strip_image_extension(&name).unwrap_or(&name).to_owned()
}
