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
