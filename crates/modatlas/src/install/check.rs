//! Whether a copy is a sound mod for this game, and what to tell the player if it is not.

use foldhash::HashSet;

use super::outcome::InstallError;
use super::zips::safe_name;
use crate::common::path::{folder_of, is_archive, split_at_last, strip_image_extension};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::printable;
use crate::stack::files::Files;
use crate::stack::files::error::REPACK;
use crate::stack::files::source::Source;
use crate::stack::game::Game;
use crate::stack::installed::Installed;
use crate::stack::mods::ModState;
use crate::stack::mods::arrange::check_game_version;
use crate::stack::mods::find_root::ModLayout;
use crate::stack::mods::found::{Found, open};
use crate::stack::mods::likeness::is_paperwork;

/// Besides images and archives, what people zip that is no mod: from cameras, from offices, and programs.
const EVERYDAY: [&str; 32] = [
    "heic", "heif", "avif", "tif", "tiff", "dng", "cr2", "cr3", "nef", "arw", "aae", "xmp", "mov", "mp4", "m4v", "avi",
    "mkv", "3gp", "pdf", "doc", "docx", "xls", "xlsx", "ppt", "pptx", "odt", "ods", "rtf", "exe", "msi", "dmg", "apk",
];
/// Beside those they are notes. By themselves they may be a game's rules.
const TEXT: [&str; 3] = ["txt", "md", "html"];
const NO_MOD: &str = "check that it is a mod for this game";

pub(super) async fn check(source: Source, installed: &Installed, game: &Game) -> Result<Found, InstallError> {
    let layout = installed.layout();
    let mut found = open(source, Some(game.mod_directories.len()), game, &layout).await;
    if found.is_loaded() {
        check_game_version(&mut found, installed.version().as_ref());
    }
    let no_mod = |message| Problem::new(ProblemCode::ModUnreadable, message).with_hint(NO_MOD).into();
    let checked = match (&found.info.state, &found.files) {
        (ModState::LeftOut(problem), _) => Err(problem.clone()),
        (_, Some(files)) if is_of_use(files, &layout) => files.verify(game.limits.zip_bytes).await,
        (_, Some(files)) if !files.all().is_empty() => Err(no_mod("it holds nothing that the game can use")),
        _ => Err(no_mod("it is empty")),
    };
    match checked {
        Ok(()) => Ok(found),
        Err(problem) => Err(InstallError::Refused(problem.in_mod(&found.info.id).into())),
    }
}

/// A game may read any file, so only everyday files in places that the game doesn't have are known to be of no use.
fn is_of_use(files: &Files, layout: &ModLayout) -> bool {
    let has_extension =
        |path: &str, among: &[&str]| split_at_last(path, b'.').is_some_and(|(_, it)| among.contains(&it));
    let is_everyday = |path: &str| {
        // A photo service describes `a.jpg` in `a.jpg.json`.
        let path = path.strip_suffix(".json").unwrap_or(path);
        strip_image_extension(path).is_some() || is_archive(path) || has_extension(path, &EVERYDAY)
    };
    let paths = || files.all().iter().map(|file| &*file.key).filter(|path| !is_paperwork(path));
    let everyday_folders: HashSet<_> = paths().filter(|path| is_everyday(path)).map(folder_of).collect();
    let is_note = |path: &str| {
        let folder = folder_of(path);
        has_extension(path, &TEXT)
            && (everyday_folders.contains(folder) || folder.is_empty() && !everyday_folders.is_empty())
    };
    let is_in_base = |path: &str| match path.split_once('/') {
        Some((folder, _)) => !layout.base.below(folder).is_empty(),
        None => layout.base.get(path).is_some(),
    };
    layout.is_mod_root(files, "") || paths().any(|path| is_in_base(path) || !is_everyday(path) && !is_note(path))
}

/// The player knows a zip by its own name and not by its copy's, and may have no folders to act on.
pub(super) fn naming_the_zip(error: InstallError, zip: &Source) -> InstallError {
    let name = zip.file_name();
    let mut problem = match error {
        InstallError::Refused(problem) => problem,
        InstallError::Io { source, .. } => {
            return InstallError::Io { path: zip.path().map_or(name.into(), Into::into), source };
        }
        other => return other,
    };
    let is_itself = |file: &String| *file == name || *file == safe_name(&name);
    if let Some(inner) = problem.file.take().filter(|file| !is_itself(file)) {
        let place: String = problem.line.iter().chain(&problem.column).map(|number| format!(":{number}")).collect();
        problem.message = format!("{}{place}: {}", printable(&inner), problem.message);
    }
    (problem.file, problem.line, problem.column) = (Some(name), None, None);
    let hint = match problem.code {
        _ if problem.hint == NO_MOD => NO_MOD,
        _ if problem.hint == REPACK => "ask its author for a plain zip with no password",
        ProblemCode::ModUnreadable | ProblemCode::FileUnreadable => "download it again",
        ProblemCode::SeveralMods => "unpack it, and install each mod as a zip of its own",
        ProblemCode::ArchiveUnsupported => "zip it first",
        ProblemCode::LimitExceeded => "look for a smaller version of the mod",
        ProblemCode::RequirementUnmet | ProblemCode::ModConflict => &problem.hint,
        _ => "ask its author to correct it",
    };
    problem.hint = hint.to_owned();
    InstallError::Refused(problem)
}
