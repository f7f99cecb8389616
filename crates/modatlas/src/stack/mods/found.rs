//! One copy of a mod, opened.

use std::sync::Arc;

use super::find_root::ModLayout;
use super::icon::Icon;
use super::image_folders::ImageFolders;
use super::parts::{self, FilesByLayer};
use super::{ModInfo, ModState, Origin};
use crate::common::name::{BASE, key_of};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::file_name::Naming;
use crate::format::manifest::{MANIFEST_FILE, Manifest};
use crate::platform::pace::pause_before_pass;
use crate::stack::files::Files;
use crate::stack::files::error::read_problem;
use crate::stack::files::listing::Trust;
use crate::stack::files::source::Source;
use crate::stack::game::Game;

/// A mod as found, before anything is decided about it.
#[derive(Clone)]
pub(crate) struct Found {
    pub info: ModInfo,
    pub manifest: Manifest,
    /// What its file's name says. `None` if its manifest states its id.
    pub naming: Option<Naming>,
    /// What its manifest or its file's name calls it. Another mod may go by that too.
    pub plain_id: String,
    /// The id that an installer has given it for that reason.
    pub given_id: Option<String>,
    /// Whether the player has rolled back from it.
    pub is_undone: bool,
    /// Whether it is used because the player has switched a newer download off.
    pub is_fallback: bool,
    pub image_folders: ImageFolders,
    /// `None` if it can't be opened.
    pub files: Option<Arc<Files>>,
    /// Those files, as its layers have them.
    pub files_by_layer: FilesByLayer,
    /// The number of its mods folder, where 0 is the package's. `None` for one that the game handed over singly.
    pub directory: Option<usize>,
    /// What to report if it loads.
    pub problems: Vec<Problem>,
}

pub(crate) async fn open(source: Source, directory: Option<usize>, game: &Game, layout: &ModLayout<'_>) -> Found {
    let file_name = source.file_name();
    let naming = Naming::of(&file_name);
    let info = ModInfo {
        name: naming.id.clone(),
        id: naming.id.clone(),
        version: naming.version.clone(),
        authors: Vec::new(),
        description: String::new(),
        icon: None,
        source,
        state: ModState::Loaded,
        requires: Default::default(),
        conflicts: Vec::new(),
        parts: Vec::new(),
        origin: Origin::Unknown,
        can_roll_back: false,
        rolled_back_from: None,
        icon_file: None,
        ids: <_>::default(),
    };
    let image_folders = layout.image_folders.clone();
    let (manifest, problems, is_fallback, files_by_layer) = Default::default();
    let mut found = Found {
        info,
        manifest,
        naming: None,
        plain_id: String::new(),
        given_id: None,
        is_undone: false,
        is_fallback,
        image_folders,
        files: None,
        files_by_layer,
        directory,
        problems,
    };
    let read = found.read(&naming, game, layout).await;
    found.settle_id(naming);
    if let Err(mut problem) = read.and_then(|()| check_id(&found.info.id)) {
        problem.file.get_or_insert(file_name);
        found.info.state = ModState::LeftOut(problem);
    }
    found.rename(found.info.id.clone());
    found.plain_id.clone_from(&found.info.id);
    found
}

fn check_id(id: &str) -> Result<(), Box<Problem>> {
    if id.is_empty() || id == BASE || id.contains(':') {
        let message = format!("`{id}` can't be a mod's id: an id is not empty, is not `base`, and holds no `:`");
        return Err(Problem::new(ProblemCode::IdInvalid, message).into());
    }
    Ok(())
}

impl Found {
    async fn read(&mut self, naming: &Naming, game: &Game, layout: &ModLayout<'_>) -> Result<(), Box<Problem>> {
        let mut files = Files::open(&self.info.source, Trust::Mod, &game.limits, &mut self.problems).await?;
        pause_before_pass(files.all().len()).await;
        let unwrapped = layout.unwrap(&mut files, &naming.id);
        let files = self.files.insert(Arc::new(files));
        unwrapped?;
        if let Some(file) = files.get(MANIFEST_FILE) {
            let in_manifest = |problem: Problem| problem.in_file(file.path());
            let bytes = files
                .read(file, game.limits.text_bytes)
                .map_err(|error| in_manifest(read_problem(&error, ProblemCode::ManifestInvalid)))?;
            let mut warnings = Vec::new();
            self.manifest = Manifest::parse(&bytes, &mut warnings).map_err(|problem| in_manifest(*problem))?;
            self.problems.extend(warnings.into_iter().map(in_manifest));
            self.info.adopt(&self.manifest);
            if let Some(icon) =
                self.manifest.icon.as_ref().filter(|icon| key_of(icon).is_none_or(|key| files.get(&key).is_none()))
            {
                let warning = Problem::new(ProblemCode::ValueDoubtful, format!("its icon `{icon}` is not in the mod"));
                self.problems
                    .push(in_manifest(warning.with_hint("give the path from the mod's root, with its extension")));
            }
            if let Some(folders) = &self.manifest.image_folders {
                self.image_folders =
                    own_image_folders(folders, &layout.image_folders).map_err(|problem| in_manifest(*problem))?;
            }
        }
        self.info.icon_file = Icon::find(files, self.manifest.icon.as_deref()).map(Arc::new);
        self.files_by_layer = parts::split(files, &mut self.manifest.parts, MANIFEST_FILE, &mut self.problems)?;
        Ok(())
    }

    fn settle_id(&mut self, mut naming: Naming) {
        if self.manifest.id.is_none() {
            // `winter_v2` is no copy of `winter` if it names that mod.
            let names_it = self.manifest.mentions(&naming.id) || self.manifest.conflicts.contains(&naming.id);
            if names_it || naming.id == BASE {
                naming.id.clone_from(&naming.long_id);
            }
            self.rename(naming.id.clone());
            self.naming = Some(naming);
        }
    }

    /// Also in all that has been said of it.
    pub fn rename(&mut self, id: String) {
        let refusal = if let ModState::LeftOut(problem) = &mut self.info.state { Some(&mut **problem) } else { None };
        self.problems.iter_mut().chain(refusal).for_each(|problem| problem.mod_id = Some(id.clone()));
        self.info.name = self.manifest.name.clone().unwrap_or_else(|| id.clone());
        self.info.id = id;
    }

    /// The id that names this download and no other of its mod, if there is one.
    pub fn long_id(&self) -> Option<&str> {
        Some(self.naming.as_ref()?.long_id.as_str()).filter(|long| *long != self.info.id)
    }

    /// The id that no other mod can take from it.
    pub fn fixed_id(&self) -> Option<&str> {
        if self.naming.is_none() { Some(&self.plain_id) } else { self.given_id.as_deref() }
    }

    /// If it `gives_name_up`, what the player and the manifests say of its plain id is said of another mod.
    pub(super) fn go_by(&mut self, id: String, gives_name_up: bool) {
        if let Some(naming) = &mut self.naming
            && gives_name_up
            && naming.numbered_id().as_ref() != Some(&id)
        {
            for spelling in [&mut naming.id, &mut naming.long_id, &mut naming.whole] {
                if *spelling == self.plain_id {
                    spelling.clone_from(&id);
                }
            }
        }
        self.rename(id);
    }

    pub fn is_loaded(&self) -> bool {
        self.info.state == ModState::Loaded
    }

    pub fn leave_out(&mut self, problem: Problem) {
        self.info.state = ModState::LeftOut(problem.in_mod(&self.info.id).in_file(MANIFEST_FILE).into());
    }
}

fn own_image_folders(
    folders: &std::collections::BTreeMap<String, String>,
    usual: &ImageFolders,
) -> Result<ImageFolders, Box<Problem>> {
    /// Each is tried on every folder of the mod.
    const MOST: usize = 256;
    if folders.len() > MOST {
        return Err(
            Problem::new(ProblemCode::LimitExceeded, format!("`image_folders` has more than {MOST} entries")).into()
        );
    }
    ImageFolders::new(folders, usual.paths.clone())
        .map_err(|problem| Problem::new(ProblemCode::ManifestInvalid, problem.message).into())
}
