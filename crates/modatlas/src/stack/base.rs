//! Opening the base game, and reading its settings.

use std::sync::Arc;

use super::files::Files;
use super::files::error::read_problem;
use super::files::listing::Trust;
use super::game::Game;
use super::image_paths::{PATHS_FILE, globs_of};
use super::mods::image_folders::ImageFolders;
use super::mods::parts::{self, FilesByLayer, PartInfo, part_at};
use crate::common::name::{BASE, key_of, normalize};
use crate::common::path::{folder_of, is_art_file};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::Manifest;
use crate::format::manifest::part::Part;
use crate::format::ron::{fields_of, parse_file, warn_of_slips};
use crate::format::settings::{Group, Settings};

pub(super) const SETTINGS_FILE: &str = "atlas.ron";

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

/// Whether a build may read the base's file at this normalized path, with any of its `parts` loaded.
pub(crate) fn is_for_the_atlas(
    key: &str,
    parts: &[PartInfo],
    image_folders: &ImageFolders,
    settings: &Settings,
) -> bool {
    let (_, key) = part_at(parts, key);
    [SETTINGS_FILE, PATHS_FILE].contains(&key)
        || settings.is_among_definitions(key) && key.ends_with(".ron")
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
        let fields = [fields_of::<Settings>, fields_of::<Group>, fields_of::<Part>];
        parse_file(&bytes, ProblemCode::SettingsInvalid, &fields, &mut in_settings)
    });
    let mut settings: Settings =
        read.and_then(|read| read.map_err(|problem| in_settings.push(*problem)).ok()).unwrap_or_default();
    settings.repair(&mut in_settings);
    settings.by_path =
        globs_of(game, &base).map_err(|problem| found.push(problem.in_file(PATHS_FILE))).unwrap_or_default();
    game.apply_configuration(&mut settings);
    settings.repair(&mut found);
    settings.definition_folder = key_of(&settings.definition_folder).unwrap_or(settings.definition_folder);
    found.extend(in_settings.into_iter().map(|problem| problem.in_file(SETTINGS_FILE)));
    problems.extend(found.into_iter().map(|problem| problem.in_mod(BASE)));
    Ok((base, settings))
}

/// The base's manifest, which lists the parts that can be used, and its files by layer.
pub(super) fn split_base(
    base: &Arc<Files>,
    settings: &Settings,
    problems: &mut Vec<Problem>,
) -> (Manifest, FilesByLayer) {
    let (mut parts, mut found) = (settings.parts.clone(), Vec::new());
    let files = parts::split(base, &mut parts, SETTINGS_FILE, &mut found).unwrap_or_else(|problem| {
        found.push(*problem);
        parts.clear();
        vec![base.clone()]
    });
    let doubts = parts.iter().flat_map(|part| [settings.declared().doubt_part(part), doubt_switch(part)]).flatten();
    found.extend(doubts.map(|problem| problem.in_file(SETTINGS_FILE)));
    problems.extend(found.into_iter().map(|problem| problem.in_mod(BASE)));
    let mut manifest = Manifest::of_base(parts);
    manifest.respell_others(|id| normalize(id.trim()).into_owned());
    (manifest, files)
}

fn doubt_switch(part: &Part) -> Option<Problem> {
    if part.option.is_none() && part.default != Some(false) {
        return None;
    }
    let message = format!("the part `{}` is the game's own, so the player has no switch for it", part.folder);
    Some(
        Problem::new(ProblemCode::ValueDoubtful, message)
            .with_hint("give it a `when`, and set that variable from code"),
    )
}

/// A warning for each of the game's `variables` that isn't declared so.
pub(super) fn doubt_variables(game: &Game, settings: &Settings) -> impl Iterator<Item = Problem> {
    let doubt =
        |(name, value): (&String, &String)| settings.declared().doubt("what the game has set is ignored", name, value);
    game.variables.iter().filter_map(doubt).map(|problem| problem.in_mod(BASE).in_file(SETTINGS_FILE))
}
