//! Files in memory, in place of a disk. The plugin fills them from the browser's storage, and saves what has changed.
//!
//! There are no links, and a folder exists while it holds a file.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// All the files together. They come out of the same 4 GiB as the atlas.
const CAPACITY: usize = 512 << 20;

struct Disk {
    files: BTreeMap<PathBuf, Arc<[u8]>>,
    unsaved: BTreeSet<PathBuf>,
    is_restored: bool,
}

impl Disk {
    /// The file at `path`, or those below it.
    fn below(&self, path: &Path) -> impl Iterator<Item = &PathBuf> {
        let from_there = self.files.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_there.map(|(file, _)| file).take_while(move |file| file.starts_with(path))
    }
}

fn disk() -> MutexGuard<'static, Disk> {
    static DISK: Mutex<Disk> =
        Mutex::new(Disk { files: BTreeMap::new(), unsaved: BTreeSet::new(), is_restored: false });
    DISK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A path, and its content unless it has been deleted.
pub type StoredFile = (String, Option<Arc<[u8]>>);

/// Takes in the storage's files, which are then all that there are. Nothing may be unsaved.
pub fn restore_files(stored: impl IntoIterator<Item = (String, Vec<u8>)>) {
    let Disk { files, is_restored, .. } = &mut *disk();
    let mut before = std::mem::take(files);
    for (path, bytes) in stored.into_iter().map(|(path, bytes)| (PathBuf::from(path), bytes)) {
        // The same copy, since its holders are its locks.
        let content = before.remove(&path).filter(|old| **old == *bytes).unwrap_or_else(|| bytes.into());
        files.insert(path, content);
    }
    *is_restored = true;
}

/// What the storage lacks.
pub fn unsaved_files() -> Vec<StoredFile> {
    let disk = disk();
    disk.unsaved.iter().map(|path| (path.to_string_lossy().into_owned(), disk.files.get(path).cloned())).collect()
}

/// The storage has these now. One that has changed again meanwhile is still to be saved.
pub fn mark_saved(saved: &[StoredFile]) {
    let Disk { files, unsaved, .. } = &mut *disk();
    for (path, content) in saved {
        if files.get(Path::new(path)).map(Arc::as_ptr) == content.as_ref().map(Arc::as_ptr) {
            unsaved.remove(Path::new(path));
        }
    }
}

pub(crate) struct File(Cursor<Arc<[u8]>>);

impl File {
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Ok(Self(Cursor::new(disk().files.get(path.as_ref()).ok_or(ErrorKind::NotFound)?.clone())))
    }
}

/// Being open counts as a shared lock. With one thread, no other lock has anyone to keep out.
pub(crate) struct Lock {
    _file: Option<File>,
}

impl Lock {
    pub fn shared(file: File) -> Self {
        Self { _file: Some(file) }
    }

    pub fn if_free(file: File) -> Option<Self> {
        // The disk's, and this one's.
        (Arc::strong_count(file.0.get_ref()) <= 2).then(|| Self::shared(file))
    }

    pub fn on_file(_: &Path) -> io::Result<Self> {
        Ok(Self { _file: None })
    }

    pub fn on_folder(_: &Path) -> io::Result<Self> {
        Ok(Self { _file: None })
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for File {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

pub(crate) fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub(crate) fn length(file: &File) -> io::Result<u64> {
    Ok(file.0.get_ref().len() as u64)
}

#[derive(Default)]
pub(crate) struct LastFolder {}

impl LastFolder {
    pub fn open(&mut self, path: &Path) -> io::Result<File> {
        open(path)
    }
}

/// It fails if nothing is there.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    // Taking the player's choices for absent would lose them at the next save.
    if !disk().is_restored {
        return Err(io::Error::new(ErrorKind::WouldBlock, "the browser's storage has not been read yet"));
    }
    if exists(path) { Ok(path.to_owned()) } else { Err(ErrorKind::NotFound.into()) }
}

/// There are no links.
pub fn real_path(path: &Path) -> PathBuf {
    path.to_owned()
}

pub(crate) fn exists(path: &Path) -> bool {
    disk().below(path).next().is_some()
}

pub(crate) fn is_folder(path: &Path) -> bool {
    exists(path) && !is_plain_file(path)
}

pub(crate) fn is_plain_file(path: &Path) -> bool {
    disk().files.contains_key(path)
}

pub(crate) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entry = |file: &PathBuf| Some(folder.join(file.strip_prefix(folder).ok()?.iter().next()?));
    let mut entries: Vec<_> = disk().below(folder).filter_map(entry).collect();
    entries.dedup();
    Ok(entries)
}

pub(crate) fn create_dir_all(_: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn create_with_folder(path: &Path, content: impl Read) -> io::Result<()> {
    let mut bytes = Vec::new();
    content.take(CAPACITY as u64 + 1).read_to_end(&mut bytes)?;
    replace(path, &bytes)
}

pub(crate) fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut disk = disk();
    // Lists and choices are small, and removing a mod needs to write one.
    let is_large = content.len() > 1 << 20;
    if is_large && disk.files.values().map(|file| file.len()).sum::<usize>() + content.len() > CAPACITY {
        return Err(io::Error::new(ErrorKind::StorageFull, "a browser holds at most 512 MiB of installed mods"));
    }
    disk.files.insert(path.to_owned(), content.into());
    disk.unsaved.insert(path.to_owned());
    Ok(())
}

pub(crate) fn remove_dir_all(path: impl AsRef<Path>) -> io::Result<()> {
    let mut disk = disk();
    for file in Vec::from_iter(disk.below(path.as_ref()).cloned()) {
        disk.files.remove(&file);
        disk.unsaved.insert(file);
    }
    Ok(())
}

pub(crate) use remove_dir_all as remove_file;

pub(crate) fn remove_dir(_: impl AsRef<Path>) -> io::Result<()> {
    Ok(())
}

/// Only what was placed by hand is ever moved.
pub(crate) fn rename(_: &Path, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

/// The cache never has a file to read here.
pub(crate) fn read_at(_: &std::fs::File, _: u64, _: &mut [u8]) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(crate) fn read_ahead(_: &std::fs::File, _: u64, _: u64) {}
