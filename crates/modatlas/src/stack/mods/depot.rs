//! A mods folder's `.installed/`, the *depot*: the zips that an installer has put there.
//!
//! Nothing here is ever changed. `7/Winter-1.1.zip` came with the list `7.ron`, and the list with the highest number is
//! in force. So one rename commits a change, and whoever holds an older list can go on reading its zips.
//!
//! The zips have the last word: one that is gone is not installed, and a finished one that is newer than every
//! sound list is. What must outlast a list, or be written on a full disk, is a note beside its zip.

use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::format::text::decode_text;
use crate::platform::disk::{self, File, Lock};

/// What the names of files start with that outlast only an interrupted change.
const TEMPORARY: &str = ".tmp";
/// An empty note: the player has rolled back from this zip.
const UNDONE: &str = ".undone";
/// A note that repeats the entry's `id`.
const GIVEN_ID: &str = ".id";

/// One installed mod.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct InstalledMod {
    pub current: Zip,
    #[serde(default)]
    pub previous: Option<Zip>,
    /// Those before `previous` that may have been another mod, the oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub older: Vec<Zip>,
    /// The id that it was given, because another mod goes by its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

impl InstalledMod {
    /// The zip to roll back to. A stored list may also name a later one, which was rolled back from.
    pub fn earlier(&self) -> Option<&Zip> {
        self.previous.as_ref().filter(|previous| previous.folder < self.current.folder)
    }

    /// The one in use is last.
    pub fn zips(self) -> impl Iterator<Item = Zip> {
        self.older.into_iter().chain(self.previous).chain([self.current])
    }

    fn of(current: Zip, id: Option<String>) -> Self {
        Self { current, previous: None, older: Vec::new(), id }
    }

    /// Puts the zip before the current one in its place.
    fn step_back(&mut self) -> bool {
        let Some(previous) = self.previous.take() else { return false };
        (self.current, self.previous) = (previous, self.older.pop());
        true
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Zip {
    pub folder: u64,
    pub name: String,
}

#[derive(Default, Serialize, Deserialize)]
struct List {
    mods: Vec<InstalledMod>,
}

/// What is installed. While it lives, no process tidies the zips of its list away.
#[derive(Default)]
pub(crate) struct Revision {
    /// The highest of any list or folder. 0 if nothing was ever installed.
    pub number: u64,
    pub entries: Vec<InstalledMod>,
    /// Why the newest list was passed over.
    pub damage: Option<String>,
    /// Whether the entries are not what the newest list says.
    is_mended: bool,
    _lock: Option<Lock>,
}

/// What lies in the depot, with the numbers sorted.
#[derive(Default)]
struct DepotListing {
    lists: Vec<u64>,
    folders: Vec<u64>,
    temporary: Vec<PathBuf>,
    /// The number of the first folder that an installer has not finished.
    unfinished: Option<u64>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Depot {
    pub folder: PathBuf,
}

impl Depot {
    /// The dot keeps it from being taken for a mod.
    pub fn in_directory(mods: &Path) -> Self {
        Self { folder: mods.join(".installed") }
    }

    pub fn path(&self, zip: &Zip) -> PathBuf {
        self.folder_of(zip.folder).join(Path::new(&zip.name).file_name().unwrap_or_default())
    }

    pub fn folder_of(&self, number: u64) -> PathBuf {
        self.folder.join(number.to_string())
    }

    /// Until the next [`tidy`](Self::tidy), the folders from this number on count only once a list names them.
    pub fn mark_unfinished(&self, number: u64, _: &Lock) -> io::Result<()> {
        disk::replace(&self.folder.join(format!("{TEMPORARY}-{number}")), &[])
    }

    pub fn mark_undone(&self, zip: &Zip, _: &Lock) -> io::Result<()> {
        disk::replace(&self.folder_of(zip.folder).join(UNDONE), &[])
    }

    pub fn is_undone(&self, zip: &Zip) -> bool {
        disk::exists(&self.folder_of(zip.folder).join(UNDONE))
    }

    pub fn note_id(&self, zip: &Zip, id: &str, _: &Lock) -> io::Result<()> {
        disk::replace(&self.folder_of(zip.folder).join(GIVEN_ID), id.as_bytes())
    }

    fn noted_id(&self, zip: &Zip) -> Option<String> {
        let mut file = disk::open(&self.folder_of(zip.folder).join(GIVEN_ID)).ok()?;
        String::from_utf8(read_all(&mut file).ok()?).ok().filter(|id| !id.is_empty())
    }

    fn list_path(&self, number: u64) -> PathBuf {
        self.folder_of(number).with_extension("ron")
    }

    /// One that only can't be read just now is not.
    pub fn is_lost(&self, zip: &Zip) -> bool {
        disk::open(&self.path(zip)).is_err_and(|error| is_absence(&error))
    }

    fn contents(&self) -> io::Result<DepotListing> {
        let number = |name: &str| name.parse().ok().filter(|number: &u64| name == number.to_string());
        let mut contents = DepotListing::default();
        for path in list(&self.folder)? {
            let name = name_of(&path);
            contents.lists.extend(name.strip_suffix(".ron").and_then(number));
            contents.folders.extend(number(&name));
            if let Some(rest) = name.strip_prefix(TEMPORARY) {
                contents.unfinished =
                    contents.unfinished.into_iter().chain(rest.strip_prefix('-').and_then(number)).min();
                contents.temporary.push(path);
            }
        }
        contents.lists.sort_unstable();
        contents.folders.sort_unstable();
        Ok(contents)
    }

    fn zips_in(&self, folder: u64) -> io::Result<Vec<Zip>> {
        let mut names: Vec<_> = list(&self.folder_of(folder))?.iter().map(|path| name_of(path)).collect();
        names.retain(|name| name.ends_with(".zip") && !name.starts_with('.'));
        names.sort();
        Ok(names.into_iter().map(|name| Zip { folder, name }).collect())
    }

    pub fn newest(&self) -> io::Result<Revision> {
        loop {
            let contents = self.contents()?;
            let revision = self.read(&contents);
            // Its list may have been replaced and deleted before it was locked.
            let now = self.contents()?;
            if (now.lists.last(), now.unfinished) == (contents.lists.last(), contents.unfinished) {
                return revision;
            }
        }
    }

    fn read(&self, contents: &DepotListing) -> io::Result<Revision> {
        let highest = contents.lists.last().max(contents.folders.last());
        let mut revision = Revision { number: highest.copied().unwrap_or(0), ..Revision::default() };
        let mut sound = None;
        for &number in contents.lists.iter().rev() {
            let mut file = File::open(self.list_path(number))?;
            match parse_list(&read_all(&mut file)?) {
                Ok(entries) => {
                    (sound, revision.entries, revision._lock) = (Some(number), entries, Some(Lock::shared(file)));
                    break;
                }
                Err(error) => _ = revision.damage.get_or_insert(error.to_string()),
            }
        }
        revision.is_mended = revision.damage.is_some();
        let mut undone = Vec::new();
        revision.entries.retain_mut(|entry| {
            loop {
                if !self.is_lost(&entry.current) {
                    let can_go_back = entry.previous.as_ref().is_some_and(|previous| !self.is_lost(previous));
                    if !can_go_back || !self.is_undone(&entry.current) {
                        return true;
                    }
                    undone.push(InstalledMod::of(entry.current.clone(), entry.id.clone()));
                }
                revision.is_mended = true;
                if !entry.step_back() {
                    return false;
                }
            }
        });
        revision.entries.append(&mut undone);
        let is_finished = |folder: u64| contents.unfinished.is_none_or(|first| folder < first);
        for &folder in contents.folders.iter().filter(|&&folder| Some(folder) > sound && is_finished(folder)) {
            for current in self.zips_in(folder)? {
                if !self.is_cut_short(&current)? {
                    let id = self.noted_id(&current);
                    revision.entries.push(InstalledMod::of(current, id));
                    revision.is_mended = true;
                }
            }
        }
        Ok(revision)
    }

    fn is_cut_short(&self, zip: &Zip) -> io::Result<bool> {
        match disk::open(&self.path(zip)) {
            Err(error) if is_absence(&error) => Ok(true),
            opened => Ok(zip::ZipArchive::new(BufReader::new(opened?)).is_err()),
        }
    }

    /// Waits until no other process or thread is changing the depot.
    pub fn lock_for_writing(&self) -> io::Result<Lock> {
        disk::create_dir_all(&self.folder)?;
        Lock::on_file(&self.folder.join("lock"))
    }

    pub fn commit(&self, number: u64, mods: Vec<InstalledMod>, _: &Lock) -> io::Result<()> {
        let text = ron::ser::to_string_pretty(&List { mods }, Default::default()).map_err(io::Error::other)?;
        disk::replace(&self.list_path(number), text.as_bytes())
    }

    /// Deletes what is unfinished, the lists that nobody holds, and the zips that no other list names.
    pub fn tidy(&self, lock: &Lock) -> io::Result<()> {
        let Revision { number, entries, is_mended, .. } = self.newest()?;
        let is_listed = !is_mended || self.commit(number.saturating_add(1), entries.clone(), lock).is_ok();
        let mut needed: HashSet<_> = entries.into_iter().flat_map(InstalledMod::zips).collect();
        let DepotListing { mut lists, folders, temporary, .. } = self.contents()?;
        lists.pop();
        for number in lists {
            let path = self.list_path(number);
            // While the newest list is damaged, an older one is in force.
            let unheld = if is_listed { Lock::if_free(File::open(&path)?) } else { None };
            if unheld.is_some() {
                disk::remove_file(&path)?;
            } else {
                let entries = parse_list(&read_all(&mut File::open(&path)?)?).unwrap_or_default();
                needed.extend(entries.into_iter().flat_map(InstalledMod::zips));
            }
        }
        let in_use: HashSet<_> = needed.iter().filter(|zip| !self.is_lost(zip)).map(|zip| zip.folder).collect();
        for folder in folders.into_iter().filter(|folder| !in_use.contains(folder)) {
            self.zips_in(folder)?.iter().try_for_each(|zip| remove(&self.path(zip)))?;
            let is_note = |name: String| name == UNDONE || name == GIVEN_ID || name.starts_with(TEMPORARY);
            let mut notes = list(&self.folder_of(folder))?.into_iter().filter(|path| is_note(name_of(path)));
            notes.try_for_each(|note| remove(&note))?;
            // It stays if the player has put something else into it.
            _ = disk::remove_dir(self.folder_of(folder));
        }
        temporary.iter().try_for_each(|path| remove(path))
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    disk::list(folder).or_else(|error| if is_absence(&error) { Ok(Vec::new()) } else { Err(error) })
}

fn read_all(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn parse_list(bytes: &[u8]) -> ron::error::SpannedResult<Vec<InstalledMod>> {
    Ok(ron::from_str::<List>(&decode_text(bytes).0)?.mods)
}

/// Deletes a file, a link, or a folder with all that it holds.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    let removed = if disk::is_plain_file(path) { disk::remove_file(path) } else { disk::remove_dir_all(path) };
    removed.or_else(|error| if is_absence(&error) { Ok(()) } else { Err(error) })
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
