//! The images that a game loads by path, and the names that they have as sprites.

use std::io;

use foldhash::{HashMap, HashSet};

use super::files::Files;
use super::files::error::read_problem;
use super::game::Game;
use crate::common::glob::Globs;
use crate::common::path::{file_name, is_aseprite_file, split_at_last, strip_image_extension};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::text::decode_verbatim;
use crate::platform::disk;

/// Among the base's files. It tells the `modatlas` command what the game's code has said.
pub const PATHS_FILE: &str = "modatlas-paths.txt";

#[derive(Default)]
pub(crate) struct ImagePaths {
    globs: Globs,
    /// The names of the base's images, by their paths without the extension.
    by_stem: HashMap<String, String>,
    /// Where another of the base's images has the name, the whole path is this one's.
    with_extension: HashSet<String>,
}

impl ImagePaths {
    /// `name_in_folder` gives an image's name if it lies in one of the game's `image_folders`.
    pub fn new(globs: &[String], base: &Files, name_in_folder: impl Fn(&str) -> Option<String>) -> Self {
        let mut paths = Self { globs: Globs::new(globs).unwrap_or_default(), ..Self::default() };
        if globs.is_empty() {
            return paths;
        }
        let keys = base.all().iter().map(|file| &*file.key);
        let mut images: Vec<_> =
            keys.filter_map(|key| Some((key, strip_image_extension(key)?, name_in_folder(key)))).collect();
        // As in an image folder, a PNG comes first, and then the later path.
        images.sort_by_key(|(key, _, name)| std::cmp::Reverse((name.is_some(), key.ends_with(".png"), *key)));
        let mut taken = HashSet::default();
        for (key, stem, name) in images {
            let is_by_path = paths.holds(key);
            let Some(name) = name.or_else(|| is_by_path.then(|| stem.to_owned())) else { continue };
            let is_first = taken.insert(name.clone());
            if is_by_path && is_first {
                paths.by_stem.insert(stem.to_owned(), name);
            } else if is_by_path {
                paths.with_extension.insert(key.to_owned());
            }
        }
        paths
    }

    /// Whether the game may load an image by this normalized path.
    pub fn holds(&self, key: &str) -> bool {
        self.globs.matches(key) && strip_image_extension(key).is_some() && !key.contains(':')
    }

    /// The name of the base's image that a file at this normalized path is, or replaces in any format.
    pub fn name_replaced_by<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        if self.with_extension.contains(key) {
            return Some(key);
        }
        let is_art = strip_image_extension(key).is_some() || is_aseprite_file(key);
        let (stem, _) = split_at_last(key, b'.').filter(|_| is_art && !file_name(key).starts_with('.'))?;
        self.by_stem.get(stem).map(String::as_str)
    }
}

/// Those that the game's code has given, or else those in [`PATHS_FILE`].
pub(super) fn globs_of(game: &Game, base: &Files) -> Result<Vec<String>, Box<Problem>> {
    let (None, Some(file)) = (&game.by_path, base.get(PATHS_FILE)) else {
        return Ok(game.by_path.clone().unwrap_or_default());
    };
    let bytes =
        base.read(file, game.limits.text_bytes).map_err(|error| read_problem(&error, ProblemCode::SettingsInvalid))?;
    let (text, _) = decode_verbatim(&bytes);
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let globs: Vec<_> = lines.map(str::to_owned).collect();
    Globs::new(&globs).map(|_| globs)
}

/// Brings [`PATHS_FILE`] in line with the game's code. Returns whether it has written the file.
pub fn note_paths(game: &Game) -> io::Result<bool> {
    const HEAD: &str =
        "# The paths that mods may replace. The game writes this file, and the `modatlas` command reads it.";
    let (Some(base), Some(globs)) = (game.base.path().filter(|base| disk::is_folder(base)), &game.by_path) else {
        return Ok(false);
    };
    let (path, lines) = (base.join(PATHS_FILE), [HEAD].into_iter().chain(globs.iter().map(String::as_str)));
    let written = super::files::read_path(&path, game.limits.text_bytes).unwrap_or_default();
    if decode_verbatim(&written).0.lines().eq(lines.clone()) {
        return Ok(false);
    }
    disk::replace(&path, String::from_iter(lines.flat_map(|line| [line, "\n"])).as_bytes())?;
    Ok(true)
}
