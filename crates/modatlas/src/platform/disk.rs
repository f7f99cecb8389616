//! Opening and replacing files on disk.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

/// Opens a file for reading. If a link or a pipe has taken its place since it was listed, it
/// neither follows the one nor waits for the other.
pub(crate) fn open(path: &Path) -> io::Result<fs::File> {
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
    pub fn open(&mut self, path: &Path) -> io::Result<fs::File> {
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
pub(crate) fn read_ahead(file: &fs::File, start: u64, length: u64) {
    _ = rustix::fs::fadvise(file, start, std::num::NonZeroU64::new(length), rustix::fs::Advice::WillNeed);
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn read_ahead(_: &fs::File, _: u64, _: u64) {}

/// Fills `bytes` from `start` on. Any number of threads may share the file.
#[cfg(unix)]
pub(crate) fn read_at(file: &fs::File, start: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, start)
}

#[cfg(windows)]
pub(crate) fn read_at(file: &fs::File, start: u64, bytes: &mut [u8]) -> io::Result<()> {
    let length = std::os::windows::fs::FileExt::seek_read(file, bytes, start)?;
    if length == bytes.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

#[cfg(not(any(unix, windows)))]
pub(crate) fn read_at(_: &fs::File, _: u64, _: &mut [u8]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Gives `path` this content. After a crash it has the old content or the new, whole.
pub(crate) fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Made as any file is, because a temporary file's own permissions are private.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    sync_folder(folder);
    Ok(())
}

/// Makes a folder's entries last through a power cut, on the systems that need and allow that.
pub(crate) fn sync_folder(folder: &Path) {
    _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
}
