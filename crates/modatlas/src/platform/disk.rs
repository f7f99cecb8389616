//! Files on disk.

mod lock;
mod patience;

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

pub(crate) use std::fs::{File, create_dir_all, remove_dir, remove_dir_all, remove_file};

pub(crate) use self::lock::Lock;
use self::patience::patiently;
use super::links;

/// An absolute path with no links in it. It fails if nothing is there.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    // Windows can't name the files of some drives, such as RAM disks.
    path.canonicalize().or_else(|_| path.metadata().and_then(|_| links::follow(path)))
}

/// As [`resolve`], but also for a path whose end is still to be made.
pub fn real_path(path: &Path) -> PathBuf {
    let Ok(followed) = links::follow(path) else { return path.to_owned() };
    // Only the system knows the letter case of what exists.
    let with_real = |start: &Path| Some(start.canonicalize().ok()?.join(followed.strip_prefix(start).ok()?));
    followed.ancestors().find_map(with_real).unwrap_or(followed)
}

pub(crate) fn exists(path: &Path) -> bool {
    path.exists()
}

pub(crate) fn is_folder(path: &Path) -> bool {
    path.is_dir()
}

/// Unlike the two above, it follows no link.
pub(crate) fn is_plain_file(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
}

pub(crate) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

pub(crate) fn length(file: &File) -> io::Result<u64> {
    Ok(file.metadata()?.len())
}

/// Writes a new file in a new folder, so that both last through a power cut.
pub(crate) fn create_with_folder(path: &Path, mut content: impl Read) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir(folder)?;
    let mut file = File::create_new(path)?;
    io::copy(&mut content, &mut file)?;
    sync(&file)?;
    folder.ancestors().take(2).for_each(sync_folder);
    Ok(())
}

/// Opens a file for reading. If a link or a pipe has taken its place since it was listed, it
/// neither follows the one nor waits for the other.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
    options.read(true).open(path)
}

/// Keeps a folder open, so that the system need not walk the whole path to each of its files.
#[derive(Default)]
pub(crate) struct LastFolder {
    #[cfg(unix)]
    opened: Option<(Vec<u8>, std::os::fd::OwnedFd)>,
}

impl LastFolder {
    /// The folder that `path` is in, and its name there.
    #[cfg(unix)]
    pub(super) fn enter<'a>(&mut self, path: &'a Path) -> Option<(&std::os::fd::OwnedFd, &'a [u8])> {
        use rustix::fs::{Mode, OFlags};
        let bytes = path.as_os_str().as_encoded_bytes();
        let (folder, name) = bytes.split_at(bytes.iter().rposition(|&byte| byte == b'/')? + 1);
        if self.opened.as_ref().is_none_or(|(last, _)| last != folder) {
            let opened = rustix::fs::open(folder, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty());
            self.opened = opened.ok().map(|opened| (folder.to_vec(), opened));
        }
        Some((&self.opened.as_ref()?.1, name))
    }

    /// As [`open`].
    pub fn open(&mut self, path: &Path) -> io::Result<File> {
        #[cfg(unix)]
        if let Some((folder, name)) = self.enter(path) {
            use rustix::fs::{Mode, OFlags};
            let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
            return Ok(rustix::fs::openat(folder, name, flags, Mode::empty())?.into());
        }
        open(path)
    }
}

/// Has the system start reading a part of the file that will soon be needed.
#[cfg(target_os = "linux")]
pub(crate) fn read_ahead(file: &File, start: u64, length: u64) {
    _ = rustix::fs::fadvise(file, start, std::num::NonZeroU64::new(length), rustix::fs::Advice::WillNeed);
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn read_ahead(_: &File, _: u64, _: u64) {}

/// Fills `bytes` from `start` on. Any number of threads may share the file.
#[cfg(unix)]
pub(crate) fn read_at(file: &File, start: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, start)
}

#[cfg(windows)]
pub(crate) fn read_at(file: &File, start: u64, bytes: &mut [u8]) -> io::Result<()> {
    let length = std::os::windows::fs::FileExt::seek_read(file, bytes, start)?;
    if length == bytes.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

/// Gives `path` this content. After a crash it has the old content or the new, whole.
pub(crate) fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Made as any file is, because a temporary file's own permissions are private.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(content)?;
    sync(file.as_file())?;
    rename(&file.into_temp_path(), path)?;
    sync_folder(folder);
    Ok(())
}

pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| fs::rename(from, to))
}

/// Makes a folder's entries last through a power cut, on the systems that need and allow that.
fn sync_folder(folder: &Path) {
    _ = File::open(folder).and_then(|folder| sync(&folder));
}

/// Makes a file last through a power cut, as far as its file system can.
fn sync(file: &File) -> io::Result<()> {
    let synced = file.sync_all();
    // On a Mac that asks for more than network drives offer, and some file systems can't sync at all.
    #[cfg(unix)]
    if let Some(code) = synced.as_ref().err().and_then(io::Error::raw_os_error) {
        use rustix::io::Errno;
        let is_unsupported = |error| [Errno::NOTSUP, Errno::INVAL, Errno::NOTTY, Errno::NOSYS].contains(&error);
        if is_unsupported(Errno::from_raw_os_error(code)) {
            return match rustix::fs::fsync(file) {
                Err(error) if !is_unsupported(error) => Err(error.into()),
                _ => Ok(()),
            };
        }
    }
    synced
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// A device refuses a sync as a network drive does.
    #[cfg(target_os = "linux")]
    #[test]
    fn a_file_that_can_not_be_synced_counts_as_written() {
        let file = File::open("/dev/null").unwrap();
        assert!(file.sync_all().is_err() && sync(&file).is_ok());
    }

    #[test]
    fn a_file_is_replaced_though_it_is_being_read() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("load_order.ron");
        replace(&path, b"old").unwrap();
        let reader = open(&path).unwrap();
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(50));
            drop(reader);
        });
        replace(&path, b"new").unwrap();
        assert_eq!((fs::read(&path).unwrap(), list(folder.path()).unwrap()), (b"new".to_vec(), vec![path]));
    }
}
