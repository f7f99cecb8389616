//! The report's folder, and the files that are the same for every game.

use std::fs;
use std::path::Path;

use super::{previews, tiles};
use crate::error::Error;
use crate::output::{create_folder, remove_file, write_file};

pub const PAGE: &str = "index.html";
/// All that comes from mods is in here, and never parsed as HTML.
pub const DATA: &str = "data.js";
/// Every release's page has it.
const TITLE: &str = "<title>modatlas report</title>";

const STATIC_FILES: [(&str, &str); 14] = [
    (PAGE, include_str!("site/index.html")),
    ("report.css", include_str!("site/report.css")),
    ("elements.js", include_str!("site/elements.js")),
    ("address.js", include_str!("site/address.js")),
    ("scrolling.js", include_str!("site/scrolling.js")),
    ("pictures.js", include_str!("site/pictures.js")),
    ("model.js", include_str!("site/model.js")),
    ("cards.js", include_str!("site/cards.js")),
    ("detail.js", include_str!("site/detail.js")),
    ("mods.js", include_str!("site/mods.js")),
    ("pages.js", include_str!("site/pages.js")),
    ("problems.js", include_str!("site/problems.js")),
    ("files.js", include_str!("site/files.js")),
    ("report.js", include_str!("site/report.js")),
];

/// Takes away an earlier report, and writes the static files. Files of other names stay, and those of a report's
/// names are replaced only if they are a report's.
pub fn start(folder: &Path) -> Result<(), Error> {
    create_folder(folder)?;
    let mut old = Vec::new();
    for entry in fs::read_dir(folder).map_err(Error::writing(folder))? {
        let entry = entry.map_err(Error::writing(folder))?;
        if entry.file_name().to_str().is_some_and(is_name_of_a_report) {
            old.push(entry.path());
        }
    }
    let page = folder.join(PAGE);
    let is_report = fs::read_to_string(&page).is_ok_and(|text| text.contains(TITLE));
    if !is_report && let Some(other) = old.iter().min() {
        let message = format!("{} is no report's, and would be lost: give a folder of its own", other.display());
        return Err(Error::Usage(message));
    }
    // The page goes last and comes first, so that a report which was cut short is still known as one.
    old.sort_by_key(|path| *path == page);
    old.iter().try_for_each(|path| remove_file(path))?;
    STATIC_FILES
        .iter()
        .try_for_each(|(name, text)| write_file(&folder.join(name), |out| out.write_all(text.as_bytes())))
}

fn is_name_of_a_report(name: &str) -> bool {
    let is_number = |word: &str| word.parse::<u32>().is_ok_and(|number| number.to_string() == word);
    let words: Vec<_> = name.strip_suffix(".png").unwrap_or_default().split('-').collect();
    match words[..] {
        [previews::STEM | tiles::OVERVIEW_STEM, number] => is_number(number),
        [tiles::TILE_STEM, page, column, row] => [page, column, row].into_iter().all(is_number),
        _ => name == DATA || STATIC_FILES.iter().any(|(known, _)| *known == name),
    }
}
