//! What is in the game's folders, before anything is decided about it.

use std::sync::Arc;

use semver::Version;

use super::base::{MissingBase, SETTINGS_FILE, open_base, split_base};
use super::files::Files;
use super::files::error::read_problem;
use super::game::Game;
use super::image_paths::ImagePaths;
use super::mods::depot::Revision;
use super::mods::discover::{discover, take_undone};
use super::mods::find_root::ModLayout;
use super::mods::found::Found;
use super::mods::ids::Ids;
use super::mods::image_folders::ImageFolders;
use super::mods::load_order::{LoadOrder, LoadOrderError};
use super::mods::parts::FilesByLayer;
use crate::common::name::normalize;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::{MANIFEST_FILE, Manifest};
use crate::format::renames::Renames;
use crate::format::settings::Settings;
use crate::format::version;
use crate::patch::step::is_patch_file;

/// It is kept, so that leaving a mod out later finds no new mod.
pub(crate) struct Installed {
    /// With the files of all its parts.
    pub base: Arc<Files>,
    pub base_by_layer: FilesByLayer,
    pub base_manifest: Manifest,
    pub base_folders: ImageFolders,
    mod_folders: ImageFolders,
    pub settings: Settings,
    pub mods: Vec<Found>,
    /// The copies that the player has rolled back from.
    pub undone: Vec<Found>,
    pub ids: Arc<Ids>,
    /// The choices that the ids were settled by.
    pub player: Player,
    pub renames: Renames,
    pub problems: Vec<Problem>,
    _revisions: Vec<Revision>,
}

impl Installed {
    /// Whether the file at a normalized path tells this crate what to do, as a manifest, definitions and a patch do.
    pub fn is_in_own_format(&self, key: &str) -> bool {
        [MANIFEST_FILE, SETTINGS_FILE].contains(&key)
            || is_patch_file(key)
            || key.ends_with(".ron") && self.settings.is_among_definitions(key)
    }

    pub async fn find(game: &Game) -> Result<Self, MissingBase> {
        let mut problems = Vec::new();
        let (base, settings) = open_base(game, &mut problems).await?;
        let base = Arc::new(base);
        let (mut base_manifest, base_by_layer) = split_base(&base, &settings, &mut problems);
        let folders = |folders, paths| ImageFolders::new(folders, paths).expect("the settings' globs were checked");
        let mut base_folders = folders(&settings.image_folders, Arc::default());
        let paths = ImagePaths::new(&settings.by_path, &base_by_layer[0], |key| base_folders.name_in_folder(key));
        base_folders.paths = Arc::new(paths);
        let mut mod_folders = settings.image_folders.clone();
        if !mod_folders.keys().any(|folder| normalize(folder) == "images") {
            mod_folders.insert("images".to_owned(), String::new());
        }
        let mod_folders = folders(&mod_folders, base_folders.paths.clone());
        let layout = ModLayout {
            base: &base_by_layer[0],
            image_folders: mod_folders.clone(),
            definition_folder: &settings.definition_folder,
        };
        let player = Player::read(game);
        let (mut mods, revisions) = discover(game, &layout, &player.order, &mut problems).await;
        let undone = take_undone(&mut mods);
        let mut ids = Ids::of(mods.iter().map(|found| (&found.info.id, found.naming.as_ref())));
        for Found { info, .. } in mods.iter().filter(|found| found.fixed_id().is_none() && found.directory.is_some()) {
            ids.files.insert(info.id.clone(), info.source.file_name());
        }
        let ids = Arc::new(ids);
        base_manifest.respell_others(|id| ids.resolve(id).to_owned());
        for found in &mut mods {
            let doubts = found.manifest.parts.iter().filter_map(|part| settings.declared().doubt_part(part));
            found.problems.extend(doubts.map(|problem| problem.in_mod(&found.info.id).in_file(MANIFEST_FILE)));
            found.manifest.respell_others(|id| ids.resolve(id).to_owned());
            found.info.adopt_rules(&found.manifest, &ids);
        }
        let renames = Renames::new(&settings.renamed);
        Ok(Self {
            base,
            base_by_layer,
            base_manifest,
            base_folders,
            mod_folders,
            settings,
            mods,
            undone,
            ids,
            player,
            renames,
            problems,
            _revisions: revisions,
        })
    }

    pub fn layout(&self) -> ModLayout<'_> {
        let definition_folder = &self.settings.definition_folder;
        ModLayout { base: &self.base_by_layer[0], image_folders: self.mod_folders.clone(), definition_folder }
    }

    /// The game's own.
    pub fn version(&self) -> Option<Version> {
        version::find(self.settings.version.as_ref()?)
    }
}

/// The player's choices, and what was wrong with their file.
#[derive(Clone, Default)]
pub(crate) struct Player {
    pub order: LoadOrder,
    pub problems: Vec<Problem>,
}

impl Player {
    fn read(game: &Game) -> Self {
        let mut problems = Vec::new();
        Self { order: read_load_order(game, &mut problems), problems }
    }
}

fn read_load_order(game: &Game, problems: &mut Vec<Problem>) -> LoadOrder {
    LoadOrder::in_force(game, problems).unwrap_or_else(|error| {
        problems.push(match error {
            LoadOrderError::Invalid(problem) => *problem,
            LoadOrderError::NoPath => unreachable!("reading needs none"),
            LoadOrderError::Io { path, source } => {
                read_problem(&source, ProblemCode::LoadOrderInvalid).in_file(&path.to_string_lossy())
            }
        });
        LoadOrder::default()
    })
}
