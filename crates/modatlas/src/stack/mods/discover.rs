//! Opening whatever lies in the mods folders.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use super::find_root::ModLayout;
use super::image_folders::ImageFolders;
use super::{ModInfo, ModState};
use crate::common::name::{BASE, normalize};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::{MANIFEST_FILE, Manifest, identity_from_name};
use crate::platform::workers;
use crate::stack::files::Files;
use crate::stack::files::error::read_problem;
use crate::stack::files::listing::{Trust, is_litter};
use crate::stack::files::source::Source;
use crate::stack::game::Game;

const OTHER_ARCHIVES: [&str; 8] = ["rar", "7z", "tar", "gz", "tgz", "xz", "bz2", "zst"];

/// A mod as found, before anything is decided about it.
#[derive(Clone)]
pub(crate) struct Found {
    pub info: ModInfo,
    pub manifest: Manifest,
    pub image_folders: ImageFolders,
    /// `None` if it can't be opened.
    pub files: Option<Arc<Files>>,
    /// The number of its mods folder. `None` for one that the game handed over singly.
    pub directory: Option<usize>,
    /// What to report if it loads.
    pub problems: Vec<Problem>,
}

pub(crate) fn discover(game: &Game, layout: &ModLayout, problems: &mut Vec<Problem>) -> Vec<Found> {
    let mut sources = Vec::new();
    for (number, directory) in game.mod_directories.iter().enumerate() {
        match list_directory(directory, problems) {
            Ok(listed) => sources.extend(listed.into_iter().map(|source| (source, Some(number)))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => {
                let problem = Problem::new(ProblemCode::FileUnreadable, format!("can't list the mods folder: {error}"));
                problems.push(problem.in_file(&directory.to_string_lossy()));
            }
        }
    }
    sources.extend(game.extra_mods.iter().map(|source| (source.clone(), None)));
    workers::map(sources, |(source, directory)| open(source, directory, game, layout))
}

fn list_directory(directory: &Path, problems: &mut Vec<Problem>) -> io::Result<Vec<Source>> {
    let mut paths = fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let extension = normalize(extension);
        let is_broken_link = || !path.exists() && path.is_symlink();
        if is_litter(&name) {
            return false;
        }
        if path.is_dir() || extension == "zip" || is_broken_link() {
            return true;
        }
        if OTHER_ARCHIVES.contains(&&*extension) {
            let message = format!("only folders and .zip files are read, not .{extension}");
            let id = identity_from_name(normalize(stem).trim_end_matches(".tar")).0;
            problems.push(Problem::new(ProblemCode::ArchiveUnsupported, message).in_mod(&id).in_file(&name));
        }
        false
    });
    Ok(paths.into_iter().map(Source::Path).collect())
}

fn open(source: Source, directory: Option<usize>, game: &Game, layout: &ModLayout) -> Found {
    let file_name = source.file_name();
    let (id, version) = identity_from_name(&file_name);
    let info = ModInfo {
        name: id.clone(),
        id,
        version,
        authors: Vec::new(),
        description: String::new(),
        icon: None,
        source,
        state: ModState::Loaded,
    };
    let image_folders = layout.image_folders.clone();
    let mut found =
        Found { info, manifest: Manifest::default(), image_folders, files: None, directory, problems: Vec::new() };
    if let Err(mut problem) = found.read(game, layout) {
        problem.file.get_or_insert(file_name);
        found.info.state = ModState::LeftOut(Box::new(problem.in_mod(&found.info.id)));
    }
    for problem in &mut found.problems {
        problem.mod_id = Some(found.info.id.clone());
    }
    found
}

impl Found {
    fn read(&mut self, game: &Game, layout: &ModLayout) -> Result<(), Box<Problem>> {
        let mut files = Files::open(&self.info.source, Trust::Mod, &game.limits, &mut self.problems)?;
        let unwrapped = layout.unwrap(&mut files, &self.info.id);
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
            if let Some(folders) = &self.manifest.image_folders {
                self.image_folders = own_image_folders(folders).map_err(|problem| in_manifest(*problem))?;
            }
        }
        let id = &self.info.id;
        if id.is_empty() || id == BASE || id.contains(':') {
            let message = format!("`{id}` can't be a mod's id: an id is not empty, is not `base`, and holds no `:`");
            return Err(Problem::new(ProblemCode::IdInvalid, message).into());
        }
        Ok(())
    }

    pub fn is_loaded(&self) -> bool {
        self.info.state == ModState::Loaded
    }

    pub fn leave_out(&mut self, problem: Problem) {
        self.info.state = ModState::LeftOut(problem.in_mod(&self.info.id).in_file(MANIFEST_FILE).into());
    }
}

fn own_image_folders(folders: &std::collections::BTreeMap<String, String>) -> Result<ImageFolders, Box<Problem>> {
    /// Each is tried on every folder of the mod.
    const MOST: usize = 256;
    if folders.len() > MOST {
        return Err(
            Problem::new(ProblemCode::LimitExceeded, format!("`image_folders` has more than {MOST} entries")).into()
        );
    }
    ImageFolders::new(folders).map_err(|problem| Problem::new(ProblemCode::ManifestInvalid, problem.message).into())
}
