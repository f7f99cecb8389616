//! What has been done to a load order since it was read, so that a save can do that to the file as it is by then.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use crate::platform::workers::lock;

/// Its ids and folders are normalized.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    Enable(String),
    Disable(String),
    SetOption {
        id: String,
        folder: String,
        is_on: Option<bool>,
    },
    SetOnly {
        id: String,
        globs: Option<Vec<String>>,
    },
    Move {
        id: String,
        other: String,
        is_after: bool,
    },
    Include(Vec<Included>),
    /// A stretch of the order gives way to another.
    Splice {
        old: Vec<String>,
        new: Vec<String>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Included {
    pub id: String,
    /// Otherwise it only shows where the others go.
    pub needs_place: bool,
    /// Whether a place would switch it on.
    pub needs_disabling: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Unsaved {
    /// The file that was read.
    pub file: Option<PathBuf>,
    pub changes: Vec<Change>,
    /// Tells a load order that has been changed from one that has been put in its place.
    pub mark: u64,
}

/// Saving empties it, through a shared reference.
#[derive(Debug, Default)]
pub(crate) struct Journal(Mutex<Unsaved>);

impl Journal {
    pub fn open(&self) -> MutexGuard<'_, Unsaved> {
        lock(&self.0)
    }
}

impl Clone for Journal {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.open().clone()))
    }
}
