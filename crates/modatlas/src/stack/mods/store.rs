//! The zips that an installer has put into a mods folder.
//!
//! Nothing here is ever changed. `7/Winter-1.1.zip` came with the list `7.ron`, and the list with the highest number is
//! in force. So one rename commits a change, and whoever holds an older list can go on reading its zips.

use std::io::{self, Read};
use std::iter;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::format::text::decode_text;
use crate::platform::disk::{self, File};

/// One installed mod.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub current: Zip,
    #[serde(default)]
    pub previous: Option<Zip>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Zip {
    pub folder: u64,
    pub name: String,
}

#[derive(Default, Serialize, Deserialize)]
struct List {
    mods: Vec<Entry>,
}

/// One list. While it lives, no process deletes its zips.
#[derive(Default)]
pub(crate) struct Revision {
    /// 0 if nothing was ever installed.
    pub number: u64,
    pub entries: Vec<Entry>,
    _lock: Option<Lock>,
}

pub(crate) struct Lock(File);

impl Drop for Lock {
    /// Closing is not enough while a child process that is being started has a copy of the handle.
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

pub(crate) struct Store {
    pub folder: PathBuf,
}

impl Store {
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

    fn list_path(&self, number: u64) -> PathBuf {
        self.folder_of(number).with_extension("ron")
    }

    fn names(&self) -> io::Result<Vec<String>> {
        match disk::list(&self.folder) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Ok(Vec::new())
            }
            paths => {
                Ok(paths?.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned())).collect())
            }
        }
    }

    /// Of the lists, sorted.
    fn numbers(&self) -> io::Result<Vec<u64>> {
        let number =
            |name: &String| name.strip_suffix(".ron")?.parse().ok().filter(|it: &u64| *name == format!("{it}.ron"));
        let mut numbers: Vec<_> = self.names()?.iter().filter_map(number).collect();
        numbers.sort_unstable();
        Ok(numbers)
    }

    pub fn newest(&self) -> io::Result<Revision> {
        loop {
            let Some(number) = self.numbers()?.pop() else { return Ok(Revision::default()) };
            let opened = File::open(self.list_path(number));
            // Where the system has no locks, nothing is deleted either.
            _ = opened.as_ref().map(File::lock_shared);
            // It may have been replaced and deleted before it was locked.
            if self.numbers()?.last() == Some(&number) {
                let mut lock = Lock(opened?);
                return Ok(Revision { number, entries: read_list(&mut lock.0)?, _lock: Some(lock) });
            }
        }
    }

    /// Waits until no other process or thread is changing the store.
    pub fn lock_for_writing(&self) -> io::Result<Lock> {
        disk::create_dir_all(&self.folder)?;
        let file = disk::open_lock(&self.folder.join("lock"))?;
        match file.lock() {
            Err(error) if error.kind() != io::ErrorKind::Unsupported => Err(error),
            _ => Ok(Lock(file)),
        }
    }

    /// For a first list. It is past all folders, in case someone has deleted the lists and kept the zips.
    pub fn first_number(&self) -> io::Result<u64> {
        Ok(self.names()?.iter().filter_map(|name| name.parse::<u32>().ok()).max().map_or(1, |last| u64::from(last) + 1))
    }

    pub fn commit(&self, number: u64, mods: Vec<Entry>, _: &Lock) -> io::Result<()> {
        let text = ron::ser::to_string_pretty(&List { mods }, Default::default()).map_err(io::Error::other)?;
        disk::replace(&self.list_path(number), text.as_bytes())
    }

    /// Deletes the lists that nobody holds, the zips that only those name, and what an interrupted change has left.
    pub fn tidy(&self, _: &Lock) -> io::Result<()> {
        let numbers = self.numbers()?;
        // Without any list, nothing is known to be left over.
        let Some(&newest) = numbers.last() else { return Ok(()) };
        let is_unfinished = |name: &String| name.starts_with(".tmp") || *name == newest.saturating_add(1).to_string();
        self.names()?.into_iter().filter(is_unfinished).try_for_each(|name| remove(&self.folder.join(name)))?;
        let (mut needed, mut unheld) = (HashSet::default(), Vec::new());
        for number in numbers {
            let mut file = File::open(self.list_path(number))?;
            let zips =
                read_list(&mut file)?.into_iter().flat_map(|entry| iter::once(entry.current).chain(entry.previous));
            match number < newest && file.try_lock().is_ok() {
                true => unheld.push((number, zips.collect::<Vec<_>>(), Lock(file))),
                false => needed.extend(zips),
            }
        }
        for (number, zips, _lock) in unheld {
            for zip in zips.iter().filter(|zip| !needed.contains(*zip)) {
                unless_gone(disk::remove_file(self.path(zip)))?;
                // It stays if the player has put something into it.
                _ = disk::remove_dir(self.folder_of(zip.folder));
            }
            disk::remove_file(self.list_path(number))?;
        }
        Ok(())
    }
}

fn read_list(file: &mut File) -> io::Result<Vec<Entry>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(ron::from_str::<List>(&decode_text(&bytes).0).map_err(io::Error::other)?.mods)
}

/// Deletes a file, a link, or a folder with all that it holds.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    unless_gone(if disk::is_plain_file(path) { disk::remove_file(path) } else { disk::remove_dir_all(path) })
}

fn unless_gone(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
