//! Telling that files on disk have changed, without reading or watching them.

use std::hash::BuildHasher;
use std::path::Path;
use std::time::SystemTime;

use bevy::platform::hash::FixedHasher;
use modatlas::Stack;

use crate::platform;

/// Differs once a file has been written to, replaced or deleted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp(u64);

impl Stamp {
    pub fn of_file(path: &Path) -> Self {
        let facts = path.metadata().ok().map(|file| (file.len(), file.modified().ok(), file.created().ok()));
        Self(FixedHasher.hash_one(facts))
    }
}

/// Whether a file that the layers list has been written to, replaced or deleted. It belongs off the main thread.
pub(crate) fn has_changed_since(stack: &Stack, start: SystemTime) -> bool {
    // A time in the future comes from another machine's clock.
    let (since, mut last) = (start..=platform::wall_time().unwrap_or(start), None);
    let has_changed =
        |path: &Path| !path.metadata().is_ok_and(|file| platform::times_of(&file).all(|it| !since.contains(&it)));
    // A zip's entries are all one file.
    let paths = stack.every_file_below("").filter_map(|file| file.disk_path());
    paths.filter(|path| last.replace(path.clone()).as_ref() != Some(path)).any(|path| has_changed(&path))
}
