//! The files in a mod that are there for people, and not for the game.

use super::path::{file_name, folder_of, split_at_last};

/// Words in the names of such folders.
const FOR_PEOPLE: [&str; 18] = [
    "backup",
    "doc",
    "draft",
    "example",
    "extra",
    "media",
    "old",
    "optional",
    "original",
    "preview",
    "promo",
    "raw",
    "reference",
    "screenshot",
    "source",
    "src",
    "unused",
    "wip",
];

/// By its folder.
pub(crate) fn is_for_people(path: &str) -> bool {
    let is_one = |word: &str| FOR_PEOPLE.contains(&word.trim_end_matches('s')) || word == "documentation";
    folder_of(path).split(|c: char| !c.is_alphabetic()).any(is_one)
}

/// How the names of such files start.
const PAPERS: [&str; 8] = ["authors", "changelog", "changes", "copying", "credits", "licen", "notice", "readme"];
/// Extensions that mark them at a mod's root.
const PAPER_FORMATS: [&str; 12] = ["", "gif", "htm", "html", "jpeg", "jpg", "md", "pdf", "png", "rtf", "txt", "url"];

/// By its folder or its name.
pub(crate) fn is_paper(key: &str) -> bool {
    let extension = split_at_last(key, b'.').map_or("", |(_, extension)| extension);
    is_for_people(key)
        || PAPERS.iter().any(|start| file_name(key).starts_with(start))
        || !key.contains('/') && PAPER_FORMATS.contains(&extension)
}
