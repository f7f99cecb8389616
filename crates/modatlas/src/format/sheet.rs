//! Sheets that other tools exported, in one form.
//!
//! A new format is a file here, an arm in [`parse`], and its extension in `common/path.rs`.

pub(crate) mod contents;
mod json;
mod libgdx;

use self::contents::{Sheet, invalid};
use super::ron::decode_text;
use crate::common::name::normalize;
use crate::common::path::strip_image_extension;
use crate::common::problem::Problem;

/// What a file that may be a sheet turns out to be.
pub(crate) enum Reading {
    /// It has at least one region.
    Sheet(Sheet),
    /// A sheet that can't be used, with the images that its text still names.
    Broken(Box<Problem>, Vec<String>),
    /// Data of another kind. If it is damaged, it may once have been a sheet.
    Other { is_damaged: bool },
}

/// Reads a file with the normalized `file_name`.
pub(crate) fn parse(file_name: &str, bytes: &[u8], most_regions: usize) -> Reading {
    let text = decode_text(bytes);
    let parsed = match file_name.strip_suffix(".json") {
        Some(_) if !json::is_sheet(&text) => return Reading::Other { is_damaged: json::is_damaged(&text) },
        Some(stem) => json::parse(stem, &text, most_regions),
        None => libgdx::parse(&text, most_regions),
    };
    match parsed {
        Ok(sheet) if !sheet.sprites.is_empty() => Reading::Sheet(sheet),
        Ok(_) => Reading::Broken(invalid("it holds no regions").into(), images_named_in(&text)),
        Err(problem) => Reading::Broken(problem, images_named_in(&text)),
    }
}

/// Every format writes an image's file name on a line of its own, or in quotes.
fn images_named_in(text: &str) -> Vec<String> {
    /// Regions may be named like files too, and no sheet has this many images.
    const MOST: usize = 4096;
    let words = text.split(['"', '\n', '\r']).map(|word| normalize(word.trim()));
    words.filter_map(|word| strip_image_extension(&word).map(str::to_owned)).take(MOST).collect()
}
