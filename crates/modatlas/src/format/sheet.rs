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
use crate::common::lfs::refuse_pointer;
use crate::common::name::normalize;
use crate::common::path::{SheetKind, strip_image_extension};
use crate::common::problem::Problem;
use crate::common::problem::code::{ProblemCode, Severity};

/// What a file that may be a sheet turns out to be.
pub(crate) enum Reading {
    /// It has at least one region.
    Sheet(Sheet),
    /// A sheet that can't be used, with the images that its text still names.
    Broken(Vec<Problem>, Vec<String>),
    /// A file that no tool could read, and that may once have been a sheet.
    Damaged { is_empty: bool },
    /// Data of another kind.
    Other,
}

/// Whether other tools use the extension too, for files that [`may_be_sheet`] can tell apart.
pub(crate) fn is_told_by_its_start(kind: SheetKind) -> bool {
    matches!(kind, SheetKind::Pack | SheetKind::Xml | SheetKind::Aseprite)
}

/// Whether a file is worth reading whole, by its `start`.
pub(crate) fn may_be_sheet(kind: SheetKind, start: &[u8]) -> bool {
    let text = || decode_text(start).0;
    match kind {
        _ if refuse_pointer(start, ProblemCode::SheetInvalid).is_err() => true,
        SheetKind::Json | SheetKind::Atlas => true,
        SheetKind::Pack => libgdx::starts_with_page(&text()) || start.is_empty(),
        SheetKind::Xml => sparrow::is_sheet(&text()) || sparrow::has_no_element(&text()),
        // A palette of Adobe's, and a scene of 3ds Max.
        SheetKind::Aseprite => !start.starts_with(b"ASEF") && !start.starts_with(b"*3DSMAX"),
    }
}

/// Reads a file whose name, normalized and without its extension, is `stem`.
pub(crate) fn parse(kind: SheetKind, stem: &str, bytes: &[u8], most_regions: usize) -> Reading {
    if let Err(problem) = refuse_pointer(bytes, ProblemCode::SheetInvalid) {
        return Reading::Broken(vec![*problem], Vec::new());
    }
    let (text, warning) = if kind == SheetKind::Aseprite { Default::default() } else { decode_text(bytes) };
    let mut sheet = Sheet::new(kind, most_regions);
    sheet.problems.extend(warning);
    // A crash can leave a file its length, and nothing but zeros.
    let is_empty = text.chars().all(|c| c.is_whitespace() || c == '\0');
    let no_sheet = |is_damaged| if is_damaged { Reading::Damaged { is_empty } } else { Reading::Other };
    let parsed = match kind {
        SheetKind::Json if !json::is_sheet(&text) => return no_sheet(json::is_damaged(&text)),
        SheetKind::Xml if !sparrow::is_sheet(&text) => return no_sheet(sparrow::has_no_element(&text)),
        SheetKind::Pack if is_empty => return no_sheet(true),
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
