//! What earlier builds have worked out, each thing under a hash of all that went into it.
//!
//! A build writes one file, with only the records that the cache lacked. A file is renamed into place and never
//! changed. Each part is checked against a hash when it is read, and anything amiss is worked out again.

mod cache_file;
pub(crate) mod chunk;
pub(crate) mod notes;
pub(crate) mod shelf;
mod spool;
pub(crate) mod write;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::platform::clock;

const EXTENSION: &str = "modatlas";
const UNFINISHED: &str = "modatlas-unfinished";
/// Every build reads each file's index.
const MOST_FILES: usize = 256;

/// A folder of what builds have decoded, which is safe to delete at any time.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cache {
    /// Made when it is first written to.
    pub directory: PathBuf,
    /// The files that were used longest ago go when there is more than this. Default: 2 GiB.
    pub max_bytes: u64,
}

impl Cache {
    /// A cache in `directory`.
    pub fn new(directory: impl Into<PathBuf>) -> Self {
        Self { directory: directory.into(), max_bytes: 2 << 30 }
    }

    fn files(&self, extension: &str) -> impl Iterator<Item = PathBuf> {
        let paths = fs::read_dir(&self.directory).into_iter().flatten().flatten().map(|file| file.path());
        paths.filter(move |path| path.extension().is_some_and(|own| own == extension))
    }

    /// Deletes the files used longest ago until `incoming` more bytes fit beside the `needed` ones, and what
    /// killed writers have left. It touches no other file.
    fn make_room(&self, incoming: u64, needed: &[PathBuf]) {
        const ABANDONED_AFTER: Duration = Duration::from_secs(600);
        let described = |path: PathBuf| -> Option<(bool, SystemTime, u64, PathBuf)> {
            let file = path.metadata().ok()?;
            Some((needed.contains(&path), file.modified().ok()?, file.len(), path))
        };
        for (_, written, _, path) in self.files(UNFINISHED).filter_map(described) {
            if clock::now().duration_since(written).is_ok_and(|age| age > ABANDONED_AFTER) {
                _ = fs::remove_file(path);
            }
        }
        let mut cache_files: Vec<_> = self.files(EXTENSION).filter_map(described).collect();
        cache_files.sort();
        let (mut total, mut count) = (incoming, 1);
        for (_, _, bytes, path) in cache_files.into_iter().rev() {
            (total, count) = (total + bytes, count + 1);
            if total > self.max_bytes || count > MOST_FILES {
                // Another game may have been quicker.
                _ = fs::remove_file(path);
            }
        }
    }
}
