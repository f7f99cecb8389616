//! Sheets that other tools exported, in one form.
//!
//! A new format is a file here, an arm in [`parse`], and its extension in `common/path.rs`.

mod aseprite;
pub(crate) mod contents;
mod json;
mod json_frame;
mod libgdx;
pub(crate) mod region;
mod sparrow;

use self::contents::{Sheet, invalid};
use super::text::decode_text;
use crate::common::name::normalize;
use crate::common::path::{SheetKind, strip_image_extension};
use crate::common::problem::Problem;
use crate::common::problem::code::Severity;

/// What a file that may be a sheet turns out to be.
pub(crate) enum Reading {
    /// It has at least one region.
    Sheet(Sheet),
    /// A sheet that can't be used, with the images that its text still names.
    Broken(Vec<Problem>, Vec<String>),
    /// Data of another kind. If it is damaged, it may once have been a sheet.
    Other { is_damaged: bool },
}

/// Whether a file is worth reading whole, by its `start`. Its extension may be another tool's too.
pub(crate) fn may_be_sheet(kind: SheetKind, start: &[u8]) -> bool {
    match kind {
        SheetKind::Json | SheetKind::Atlas => true,
        SheetKind::Pack => libgdx::starts_with_page(&decode_text(start).0),
        SheetKind::Xml => sparrow::is_sheet(&decode_text(start).0),
        // A palette of Adobe's, and a scene of 3ds Max.
        SheetKind::Aseprite => !start.starts_with(b"ASEF") && !start.starts_with(b"*3DSMAX"),
    }
}

/// Reads a file whose name, normalized and without its extension, is `stem`.
pub(crate) fn parse(kind: SheetKind, stem: &str, bytes: &[u8], most_regions: usize) -> Reading {
    let (text, warning) = if kind == SheetKind::Aseprite { Default::default() } else { decode_text(bytes) };
    let mut sheet = Sheet::new(kind, most_regions);
    sheet.problems.extend(warning);
    let parsed = match kind {
        SheetKind::Json if !json::is_sheet(&text) => return Reading::Other { is_damaged: json::is_damaged(&text) },
        SheetKind::Json => json::parse(stem, &text, &mut sheet),
        SheetKind::Atlas | SheetKind::Pack => libgdx::parse(&text, &mut sheet),
        SheetKind::Xml => sparrow::parse(stem, &text, &mut sheet),
        SheetKind::Aseprite => aseprite::file::parse(stem, bytes, &mut sheet),
    };
    match parsed {
        Ok(()) if !sheet.sprites.is_empty() => return Reading::Sheet(sheet),
        Ok(()) if sheet.problems.to_vec().iter().all(|problem| problem.severity != Severity::Error) => {
            sheet.problems.push(invalid("it holds no regions"))
        }
        Ok(()) => {}
        Err(problem) => sheet.problems.push(*problem),
    }
    Reading::Broken(sheet.problems.to_vec(), images_named_in(&text))
}

/// Every format writes an image's file name on a line of its own, or in quotes.
fn images_named_in(text: &str) -> Vec<String> {
    /// Regions may be named like files too, and no sheet has this many images.
    const MOST: usize = 4096;
    let words = text.split(['"', '\n', '\r']).map(|word| normalize(word.trim()));
    words.filter_map(|word| strip_image_extension(&word).map(str::to_owned)).take(MOST).collect()
}
