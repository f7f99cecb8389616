//! Opening files on disk.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::Path;

/// Opens a file for reading. If a link or a pipe has taken its place since it was listed, it
/// neither follows the one nor waits for the other.
pub(crate) fn open(path: &Path) -> io::Result<fs::File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
    options.read(true).open(path)
}
