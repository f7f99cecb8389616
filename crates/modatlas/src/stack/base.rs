//! Opening the base game, and reading its settings.

use super::files::Files;
use super::files::error::read_problem;
use super::files::listing::Trust;
use super::game::Game;
use super::mods::image_folders::ImageFolders;
use crate::common::name::{BASE, key_of};
use crate::common::path::{folder_of, is_art_file};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::ron::{fields_of, parse_file, warn_of_slips};
use crate::format::settings::{Group, Settings};

const SETTINGS_FILE: &str = "atlas.ron";

/// The base game can't be opened.
#[derive(Clone, Debug, thiserror::Error)]
#[error("no base game at {base}: {cause}")]
pub struct MissingBase {
    base: String,
    cause: String,
}

impl MissingBase {
    pub(super) fn new(game: &Game, cause: String) -> Self {
        Self { base: format!("{:?}", game.base), cause }
    }
}

/// Whether a build may read the base's file at this normalized path.
pub(crate) fn is_for_the_atlas(key: &str, image_folders: &ImageFolders, settings: &Settings) -> bool {
    let folder = settings.definition_folder.trim_matches('/');
    let is_among_definitions = folder.is_empty() || key.strip_prefix(folder).is_some_and(|it| it.starts_with('/'));
    key == SETTINGS_FILE
        || is_among_definitions && key.ends_with(".ron")
        || is_art_file(key) && image_folders.names_in(folder_of(key)).is_some()
}

pub(super) async fn open_base(game: &Game, problems: &mut Vec<Problem>) -> Result<(Files, Settings), MissingBase> {
    let mut found = Vec::new();
    let base = Files::open(&game.base, Trust::Game, &game.limits, &mut found)
        .await
        .map_err(|problem| MissingBase::new(game, problem.message))?;
    let mut in_settings = Vec::new();
    let read = base.get(SETTINGS_FILE).map(|file| {
        let bytes = base
            .read(file, game.limits.text_bytes)
            .map_err(|error| read_problem(&error, ProblemCode::SettingsInvalid))?;
        in_settings.extend(warn_of_slips(&bytes));
        parse_file(&bytes, ProblemCode::SettingsInvalid, &[fields_of::<Settings>, fields_of::<Group>], &mut in_settings)
    });
    let mut settings: Settings =
        read.and_then(|read| read.map_err(|problem| in_settings.push(*problem)).ok()).unwrap_or_default();
    settings.repair(&mut in_settings);
    game.apply_configuration(&mut settings);
    settings.repair(&mut found);
    settings.definition_folder = key_of(&settings.definition_folder).unwrap_or(settings.definition_folder);
    found.extend(in_settings.into_iter().map(|problem| problem.in_file(SETTINGS_FILE)));
    problems.extend(found.into_iter().map(|problem| problem.in_mod(BASE)));
    Ok((base, settings))
}
