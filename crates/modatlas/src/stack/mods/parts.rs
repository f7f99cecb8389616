//! Cutting a mod's files into its own and those of its parts.

use std::sync::Arc;

use crate::common::name::key_of;
use crate::common::path::join;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::MANIFEST_FILE;
use crate::format::manifest::part::Part;
use crate::stack::files::Files;

/// Each is a layer, and a row in the game's menu.
const MOST_PARTS: usize = 64;

/// A folder of a mod that loads only beside other mods, or if the player switches it on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartInfo {
    /// Normalized. [`LoadOrder::set_option`](crate::LoadOrder::set_option) knows it by this.
    pub folder: String,
    /// The ids of the mods that must all be loaded.
    pub with: Vec<String>,
    /// What to call its switch, if the player has one.
    pub option: Option<String>,
    /// Whether that switch is on. Without one, it is.
    pub is_on: bool,
    /// Whether it is a layer of the stack.
    pub is_loaded: bool,
}

/// A mod's own files, and then each part's.
pub(crate) type FilesByLayer = Vec<Arc<Files>>;

/// Normalizes the folders of `parts`, and drops those that can't be used.
pub(super) fn split(
    files: &Arc<Files>,
    parts: &mut Vec<Part>,
    warnings: &mut Vec<Problem>,
) -> Result<FilesByLayer, Box<Problem>> {
    if parts.len() > MOST_PARTS {
        let problem = Problem::new(ProblemCode::LimitExceeded, format!("it has more than {MOST_PARTS} parts"));
        return Err(problem.in_file(MANIFEST_FILE).into());
    }
    let mut folders = Vec::new();
    parts.retain_mut(|part| {
        let folder = key_of(&part.folder).filter(|folder| !folder.is_empty() && !files.below(folder).is_empty());
        let Some(folder) = folder.filter(|folder| !folders.contains(folder)) else {
            let message = format!("the part `{}` is no folder of the mod, or is listed twice", part.folder);
            let warning =
                Problem::new(ProblemCode::ValueDoubtful, message).with_hint("give its path from the mod's root");
            warnings.push(warning.in_file(MANIFEST_FILE));
            return false;
        };
        warnings.extend(files.get(&join(&folder, MANIFEST_FILE)).map(|file| {
            let warning = Problem::new(ProblemCode::FileUnused, "a part has no manifest of its own");
            warning.with_hint("move what it says to the mod's `mod.ron`").in_file(file.path())
        }));
        part.folder.clone_from(&folder);
        folders.push(folder);
        true
    });
    if folders.is_empty() {
        return Ok(vec![files.clone()]);
    }
    let folders = folders.iter().map(String::as_str);
    Ok([""].into_iter().chain(folders.clone()).map(|folder| files.within(folder, folders.clone()).into()).collect())
}
