//! Opening whatever lies in the mods folders.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::find_root::ModLayout;
use super::icon::Icon;
use super::image_folders::ImageFolders;
use super::parts::{self, Pieces};
use super::store::{Revision, Store};
use super::{ModInfo, ModState};
use crate::common::name::{BASE, key_of, normalize};
use crate::common::path::{is_archive, is_art_file, stem};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::file_name::Naming;
use crate::format::manifest::{MANIFEST_FILE, Manifest};
use crate::platform::pace::pause_before_pass;
use crate::platform::{disk, workers};
use crate::stack::files::Files;
use crate::stack::files::error::read_problem;
use crate::stack::files::listing::{Trust, is_litter};
use crate::stack::files::source::Source;
use crate::stack::game::Game;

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
    /// Those files, as its layers have them.
    pub pieces: Pieces,
    /// The number of its mods folder, where 0 is the package's. `None` for one that the game handed over singly.
    pub directory: Option<usize>,
    /// What to report if it loads.
    pub problems: Vec<Problem>,
}

/// Also returns what keeps the installed zips on disk while they are in use.
pub(crate) async fn discover(
    game: &Game,
    layout: &ModLayout<'_>,
    problems: &mut Vec<Problem>,
) -> (Vec<Found>, Vec<Revision>) {
    let (mut sources, mut revisions, mut managed) = (Vec::new(), Vec::new(), HashMap::default());
    sources.extend(list_package(game).await.into_iter().map(|source| (source, Some(0))));
    for (number, directory) in (1..).zip(&game.mod_directories) {
        let store = Store::in_directory(directory);
        match store.newest() {
            Ok(revision) => {
                for entry in &revision.entries {
                    sources.push((Source::Path(store.path(&entry.current)), Some(number)));
                    managed.insert(store.path(&entry.current), entry.previous.is_some());
                }
                revisions.push(revision);
            }
            Err(error) => {
                let message = format!("can't read the list of installed mods: {error}");
                problems.push(
                    Problem::new(ProblemCode::FileUnreadable, message)
                        .with_hint("delete the `.ron` file with the highest number there, and install the mods again")
                        .in_file(&store.folder.to_string_lossy()),
                );
            }
        }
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
    let mut found =
        workers::map_async(sources, async |(source, directory)| open(source, directory, game, layout).await).await;
    for Found { info, .. } in &mut found {
        let has_previous = info.source.path().and_then(|path| managed.get(path));
        (info.is_managed, info.can_roll_back) = (has_previous.is_some(), has_previous == Some(&true));
    }
    tell_apart(&mut found);
    (found, revisions)
}

/// Gives an id of its own to each of several mods that only share a name.
fn tell_apart(found: &mut [Found]) {
    let mut namesakes: HashMap<String, Vec<&mut Found>> = HashMap::default();
    for found in found.iter_mut().filter(|found| found.naming.is_some()) {
        namesakes.entry(found.info.id.clone()).or_default().push(found);
    }
    for copies in namesakes.into_values().filter(|copies| copies.len() > 1) {
        let namings = || copies.iter().filter_map(|copy| copy.naming.as_ref());
        let numbers: HashSet<_> = namings().filter_map(|naming| naming.site_number.as_ref()).collect();
        let mut holders: HashMap<_, usize> = HashMap::default();
        copies.iter().flat_map(|copy| copy.art()).for_each(|path| *holders.entry(path).or_default() += 1);
        // An update has another version, or at least some of the same files.
        let release = |copy: &Found| [copy.info.version.major, copy.info.version.minor, copy.info.version.patch];
        let is_one_release =
            copies.iter().all(|copy| release(copy) == release(copies[0]) && copy.art().next().is_some());
        let own_id = |(copy, naming): (&&mut Found, &Naming)| {
            let is_unlike = is_one_release && copy.art().all(|path| holders[path] == 1);
            naming.numbered_id().filter(|_| numbers.len() > 1).or_else(|| is_unlike.then(|| naming.whole.clone()))
        };
        let ids: Vec<_> = copies.iter().zip(namings()).map(own_id).collect();
        copies.into_iter().zip(ids).filter_map(|(copy, id)| Some((copy, id?))).for_each(|(copy, id)| copy.rename(id));
    }
}

async fn list_package(game: &Game) -> Vec<Source> {
    let Some(package) = &game.package else { return Vec::new() };
    let (folder, Ok(contents)) = (package.mods_folder(), package.contents().await) else { return Vec::new() };
    let mods =
        contents.list(folder).into_iter().filter(|(name, is_folder)| *is_folder || normalize(name).ends_with(".zip"));
    mods.map(|(name, _)| Source::Packaged { path: format!("{folder}/{name}"), package: package.clone() }).collect()
}

fn list_directory(directory: &Path, game: &Game, problems: &mut Vec<Problem>) -> io::Result<Vec<Source>> {
    let mut paths = disk::list(directory)?;
    paths.sort();
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_broken_link = || !disk::exists(path) && path.is_symlink();
        if is_litter(&name) {
            return false;
        }
        if disk::is_folder(path) || normalize(&name).ends_with(".zip") || is_broken_link() {
            return true;
        }
        let is_load_order = game.load_order_path.as_ref().is_some_and(|order| order.file_name() == path.file_name());
        problems.extend(
            warn_of_stray(&normalize(&name), path).filter(|_| !is_load_order).map(|warning| warning.in_file(&name)),
        );
        false
    });
    Ok(paths.into_iter().map(Source::Path).collect())
}

/// For a file in a mods folder that is no zip, but looks as if it was meant to do something.
fn warn_of_stray(name: &str, path: &Path) -> Option<Problem> {
    let (rest, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let unsupported = |message: String| {
        let id = Naming::of(if rest.ends_with(".tar") || rest.ends_with(".7z") { stem(rest) } else { rest }).id;
        Problem::new(ProblemCode::ArchiveUnsupported, message).in_mod(&id)
    };
    let starts_as_zip = || {
        let mut start = [0; 4];
        // A document is a zip too, and `winter.zip.off` was renamed on purpose.
        let has_extension = extension.starts_with(char::is_alphabetic) && extension != "jar";
        !has_extension
            && disk::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *b"PK\x03\x04"
    };
    if is_archive(name) {
        Some(unsupported(format!("only folders and .zip files are read, not .{extension}")))
    } else if rest.ends_with(".zip") && AFTER_ZIP.contains(&extension) {
        let warning = unsupported(format!("its name ends in `.{extension}`, so it is not read"));
        Some(warning.with_hint("let its download finish, or remove that extension, which Windows may hide"))
    } else if starts_as_zip() {
        Some(unsupported("it is a zip, but its name doesn't end in `.zip`".to_owned()).with_hint("add that extension"))
    } else if name != "load_order.ron"
        && name.replace([' ', '-', '_'], "").starts_with("loadorder.")
        && ["txt", "ron", "rtf"].contains(&extension)
    {
        let warning = Problem::new(ProblemCode::FileUnused, "it is not read as `load_order.ron`");
        Some(warning.with_hint("call it that; Windows hides the last extension"))
    } else if name == MANIFEST_FILE || is_art_file(name) && !["ron", "json", "xml", "pack"].contains(&extension) {
        let warning =
            Problem::new(ProblemCode::FileUnused, "it lies in the mods folder itself, and so belongs to no mod");
        Some(warning.with_hint("each mod has a folder of its own, with its art in `images`"))
    } else {
        None
    }
}

async fn open(source: Source, directory: Option<usize>, game: &Game, layout: &ModLayout<'_>) -> Found {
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
        is_managed: false,
        can_roll_back: false,
        icon_file: None,
        requirements: <_>::default(),
    };
    let image_folders = layout.image_folders.clone();
    let (manifest, problems, stored_as, is_fallback, pieces) = Default::default();
    let mut found = Found {
        info,
        manifest,
        naming: None,
        stored_as,
        is_fallback,
        image_folders,
        files: None,
        pieces,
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
                self.image_folders = own_image_folders(folders).map_err(|problem| in_manifest(*problem))?;
            }
        }
        self.info.icon_file = Icon::find(files, self.manifest.icon.as_deref()).map(Arc::new);
        self.pieces = parts::split(files, &mut self.manifest.parts, &mut self.problems)?;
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

    /// The paths of its images, sheets and definitions.
    fn art(&self) -> impl Iterator<Item = &str> {
        let paths = self.files.iter().flat_map(|files| files.all()).map(|file| &*file.key);
        paths.filter(|path| path.contains('/') && is_art_file(path))
    }

    /// Whether two copies that only their names make one mod are plainly two.
    pub fn is_unlike(&self, other: &Self) -> bool {
        let has_art = |it: &Self| it.naming.is_some() && it.art().next().is_some();
        let is_shared = |path| other.files.as_ref().is_some_and(|files| files.get(path).is_some());
        has_art(self) && has_art(other) && self.info.version == other.info.version && !self.art().any(is_shared)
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
