//! Opening whatever lies in the mods folders.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use foldhash::{HashMap, HashSet};

use super::find_root::ModLayout;
use super::image_folders::ImageFolders;
use super::{ModInfo, ModState};
use crate::common::name::{BASE, normalize};
use crate::common::path::{is_art_file, stem};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::file_name::Naming;
use crate::format::manifest::{MANIFEST_FILE, Manifest};
use crate::platform::workers;
use crate::stack::files::Files;
use crate::stack::files::error::read_problem;
use crate::stack::files::listing::{Trust, is_litter};
use crate::stack::files::source::Source;
use crate::stack::game::Game;

const OTHER_ARCHIVES: [&str; 12] = ["rar", "7z", "tar", "gz", "tgz", "xz", "bz2", "zst", "zipx", "z01", "001", "cab"];
/// What a browser or an editor leaves after `.zip`.
const AFTER_ZIP: [&str; 4] = ["crdownload", "part", "download", "txt"];

/// A mod as found, before anything is decided about it.
#[derive(Clone)]
pub(crate) struct Found {
    pub info: ModInfo,
    pub manifest: Manifest,
    /// What its file's name says. `None` if its manifest states its id.
    pub naming: Option<Naming>,
    /// The id and version that format version 1 gave it, which saves remember.
    pub stored_as: String,
    /// Whether it is used because the player has switched a newer download off.
    pub is_fallback: bool,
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
        match list_directory(directory, game, problems) {
            Ok(listed) => sources.extend(listed.into_iter().map(|source| (source, Some(number)))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => {
                let problem = Problem::new(ProblemCode::FileUnreadable, format!("can't list the mods folder: {error}"));
                problems.push(problem.in_file(&directory.to_string_lossy()));
            }
        }
    }
    sources.extend(game.extra_mods.iter().map(|source| (source.clone(), None)));
    let mut found = workers::map(sources, |(source, directory)| open(source, directory, game, layout));
    tell_apart(&mut found);
    found
}

/// Gives each of several mods that share a name, but not a site's number, an id of its own.
fn tell_apart(found: &mut [Found]) {
    let mut numbers: HashMap<String, HashSet<String>> = HashMap::default();
    for naming in found.iter().filter_map(|found| found.naming.as_ref()) {
        numbers.entry(naming.id.clone()).or_default().extend(naming.site_number.clone());
    }
    for found in found {
        let shared = found.naming.as_ref().filter(|naming| numbers[&naming.id].len() > 1);
        if let Some(id) = shared.and_then(Naming::numbered_id) {
            found.rename(id);
        }
    }
}

fn list_directory(directory: &Path, game: &Game, problems: &mut Vec<Problem>) -> io::Result<Vec<Source>> {
    let mut paths = fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_broken_link = || !path.exists() && path.is_symlink();
        if is_litter(&name) {
            return false;
        }
        if path.is_dir() || normalize(&name).ends_with(".zip") || is_broken_link() {
            return true;
        }
        let is_load_order = game.load_order_path.as_ref().is_some_and(|order| order.file_name() == path.file_name());
        problems
            .extend(warn_of_stray(&normalize(&name)).filter(|_| !is_load_order).map(|warning| warning.in_file(&name)));
        false
    });
    Ok(paths.into_iter().map(Source::Path).collect())
}

/// For a file in a mods folder that is no zip, but looks as if it was meant to do something.
fn warn_of_stray(name: &str) -> Option<Problem> {
    let (rest, extension) = name.rsplit_once('.')?;
    let unsupported = |message: String| {
        let id = Naming::of(if rest.ends_with(".tar") || rest.ends_with(".7z") { stem(rest) } else { rest }).id;
        Problem::new(ProblemCode::ArchiveUnsupported, message).in_mod(&id)
    };
    if OTHER_ARCHIVES.contains(&extension) {
        Some(unsupported(format!("only folders and .zip files are read, not .{extension}")))
    } else if rest.ends_with(".zip") && AFTER_ZIP.contains(&extension) {
        let warning = unsupported(format!("its name ends in `.{extension}`, so it is not read"));
        Some(warning.with_hint("let its download finish, or remove that extension, which Windows may hide"))
    } else if rest == "load_order.ron" && ["txt", "ron", "rtf"].contains(&extension) {
        let warning =
            Problem::new(ProblemCode::FileUnused, format!("its name ends in `.ron.{extension}`, so it is not read"));
        Some(warning.with_hint("remove the last extension, which Windows hides"))
    } else if name == MANIFEST_FILE || is_art_file(name) && !["ron", "json", "xml", "pack"].contains(&extension) {
        let warning =
            Problem::new(ProblemCode::FileUnused, "it lies in the mods folder itself, and so belongs to no mod");
        Some(warning.with_hint("each mod has a folder of its own, with its art in `images`"))
    } else {
        None
    }
}

fn open(source: Source, directory: Option<usize>, game: &Game, layout: &ModLayout) -> Found {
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
    };
    let image_folders = layout.image_folders.clone();
    let (manifest, problems, stored_as, is_fallback) = Default::default();
    let mut found =
        Found { info, manifest, naming: None, stored_as, is_fallback, image_folders, files: None, directory, problems };
    let read = found.read(&naming, game, layout);
    found.settle_id(naming);
    if let Err(mut problem) = read.and_then(|()| check_id(&found.info.id)) {
        problem.file.get_or_insert(file_name);
        found.info.state = ModState::LeftOut(problem);
    }
    found.rename(found.info.id.clone());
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
    fn read(&mut self, naming: &Naming, game: &Game, layout: &ModLayout) -> Result<(), Box<Problem>> {
        let mut files = Files::open(&self.info.source, Trust::Mod, &game.limits, &mut self.problems)?;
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
            if let Some(folders) = &self.manifest.image_folders {
                self.image_folders = own_image_folders(folders).map_err(|problem| in_manifest(*problem))?;
            }
        }
        Ok(())
    }

    fn settle_id(&mut self, mut naming: Naming) {
        let (id, version) = (self.manifest.id.as_ref(), self.manifest.version());
        self.stored_as =
            format!("{}:{}", id.unwrap_or(&naming.long_id), version.as_ref().unwrap_or(&naming.long_version));
        if id.is_none() {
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

    /// The id that format version 1 gave this copy, where that is another.
    pub fn long_id(&self) -> Option<&str> {
        Some(self.naming.as_ref()?.long_id.as_str()).filter(|long| *long != self.info.id)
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
