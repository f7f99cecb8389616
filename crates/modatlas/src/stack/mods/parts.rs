//! Cutting the files of a mod, or of the base, into its own and those of its parts.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::common::name::key_of;
use crate::common::path::join;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::part::Part;
use crate::format::variables::check_count;
use crate::stack::files::Files;

/// Each is a layer, and a row in the game's menu.
const MOST_PARTS: usize = 64;

/// A folder of a mod that loads only beside other mods, while the game's variables have certain values, or if the
/// player switches it on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartInfo {
    /// Normalized. [`LoadOrder::set_option`](crate::LoadOrder::set_option) knows it by this.
    pub folder: String,
    /// The ids of the mods that must all be loaded.
    pub with: Vec<String>,
    /// For each of these [variables](crate::Game::variables), the values of which it must have one.
    pub when: BTreeMap<String, Vec<String>>,
    /// What to call its switch, if the player has one.
    pub option: Option<String>,
    /// What to call it, if it is one of several parts with that `option`, of which exactly one is on.
    pub choice: Option<String>,
    /// Whether that switch is on. Without one, it is.
    pub is_on: bool,
    /// Whether it is a layer of the stack.
    pub is_loaded: bool,
    /// Whether it would be, if its `when` held.
    pub(crate) is_wanted: bool,
}

impl PartInfo {
    /// With each switch at its default.
    pub(crate) fn list(parts: &[Part]) -> Vec<Self> {
        let info = |part: &Part| Self {
            folder: part.folder.clone(),
            with: part.with.clone(),
            when: part.when.clone(),
            option: part.option.clone(),
            choice: part.choice_of().and(part.choice.clone()),
            is_on: match part.choice_of() {
                Some(_) => part.is_default_choice(parts),
                None => part.default == Some(true) || part.option.is_none(),
            },
            is_loaded: false,
            is_wanted: false,
        };
        parts.iter().map(info).collect()
    }

    /// Whether the two are choices of one option.
    pub(crate) fn is_rival_of(&self, other: &Self) -> bool {
        self.choice.is_some() && other.choice.is_some() && self.option == other.option
    }
}

/// The part that a normalized path lies in, with the rest of the path.
pub(crate) fn part_at<'a, 'p>(parts: &'p [PartInfo], key: &'a str) -> (Option<&'p PartInfo>, &'a str) {
    let within = |part: &'p PartInfo| Some((Some(part), key.strip_prefix(&part.folder)?.strip_prefix('/')?));
    parts.iter().filter_map(within).min_by_key(|(_, rest)| rest.len()).unwrap_or((None, key))
}

/// An owner's own files, and then each part's.
pub(crate) type FilesByLayer = Vec<Arc<Files>>;

/// Normalizes the folders of `parts`, and drops those that can't be used. `manifest` is the file that lists them.
pub(crate) fn split(
    files: &Arc<Files>,
    parts: &mut Vec<Part>,
    manifest: &str,
    warnings: &mut Vec<Problem>,
) -> Result<FilesByLayer, Box<Problem>> {
    if parts.len() > MOST_PARTS {
        let problem = Problem::new(ProblemCode::LimitExceeded, format!("it has more than {MOST_PARTS} parts"));
        return Err(problem.in_file(manifest).into());
    }
    for part in &*parts {
        let whose = format!("the `when` of the part `{}`", part.folder);
        check_count(&part.when, &whose).map_err(|problem| problem.in_file(manifest))?;
    }
    // The default choice may stand for the mod as it is.
    let needs_files: Vec<_> = parts.iter().map(|part| !part.is_default_choice(parts)).collect();
    let (mut needs_files, mut folders) = (needs_files.into_iter(), Vec::new());
    parts.retain_mut(|part| {
        let needs_files = needs_files.next() == Some(true);
        let is_usable = |folder: &String| {
            let lacks_files = needs_files && files.below(folder).is_empty();
            !(folder.is_empty() || lacks_files || folders.contains(folder))
        };
        let Some(folder) = key_of(&part.folder).filter(is_usable) else {
            let message = format!("the part `{}` is no folder beside this file, or is listed twice", part.folder);
            let warning = Problem::new(ProblemCode::ValueDoubtful, message);
            warnings.push(warning.with_hint(format!("give its path from where `{manifest}` is")).in_file(manifest));
            return false;
        };
        warnings.extend(files.get(&join(&folder, manifest)).map(|file| {
            let warning = Problem::new(ProblemCode::FileUnused, "a part has no manifest of its own");
            warning.with_hint(format!("move what it says to the `{manifest}` at the root")).in_file(file.path())
        }));
        part.folder.clone_from(&folder);
        folders.push(folder);
        true
    });
    warnings.extend(parts.iter().filter_map(|part| part.doubt_choice(parts)).map(|it| it.in_file(manifest)));
    if folders.is_empty() {
        return Ok(vec![files.clone()]);
    }
    let folders = folders.iter().map(String::as_str);
    Ok([""].into_iter().chain(folders.clone()).map(|folder| files.within(folder, folders.clone()).into()).collect())
}
