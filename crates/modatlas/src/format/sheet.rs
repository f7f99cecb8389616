//! Sheets that other tools exported, in one form.
//!
//! A new format is a file here, an arm in [`parse`], and its extension in `common/path.rs`.

pub(crate) mod contents;
mod json;
mod libgdx;

use self::contents::Sheet;
use super::ron::decode_text;
use crate::common::problem::Problem;

/// Reads a sheet with the normalized `file_name`. JSON of another kind gives an empty one.
pub(crate) fn parse(file_name: &str, bytes: &[u8], most_regions: usize) -> Result<Sheet, Box<Problem>> {
    let text = decode_text(bytes);
    match file_name.strip_suffix(".json") {
        Some(stem) => json::parse(stem, &text, most_regions),
        None => libgdx::parse(&text, most_regions),
    }
}
