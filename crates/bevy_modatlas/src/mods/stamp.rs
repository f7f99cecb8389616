//! Telling that files on disk have changed, without reading or watching them.

use std::hash::{BuildHasher, Hash, Hasher};
use std::path::Path;

use bevy::platform::hash::FixedHasher;
use modatlas::Stack;

/// Differs once a file has been written to, replaced or deleted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Stamp(u64);

impl Stamp {
    pub fn of_file(path: &Path) -> Self {
        let facts = path.metadata().ok().map(|file| (file.len(), file.modified().ok(), file.created().ok()));
        Self(FixedHasher.hash_one(facts))
    }

    /// Of every file that the layers list. It belongs off the main thread.
    pub fn of_stack(stack: &Stack) -> Self {
        let (mut hasher, mut last) = (FixedHasher.build_hasher(), None);
        for path in stack.every_file_below("").filter_map(|file| file.disk_path()) {
            // A zip's entries are all one file.
            if last.as_ref() != Some(&path) {
                Self::of_file(last.insert(path).as_path()).hash(&mut hasher);
            }
        }
        Self(hasher.finish())
    }
}
