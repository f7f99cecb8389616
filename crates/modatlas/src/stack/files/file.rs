//! One listed file.

use std::path::Path;
use std::sync::Arc;

use crate::common::name::normalize;

#[derive(Clone)]
pub(crate) struct File {
    /// The normalized path, by which it is found.
    pub key: Box<str>,
    /// The path as its author spelled it, where that differs.
    spelling: Option<Box<str>>,
    pub(super) location: Location,
    /// Whether a link lists it under another path too.
    pub is_linked: bool,
}

#[derive(Clone)]
pub(super) enum Location {
    /// In the folder, under its own path.
    Folder,
    /// Behind a link, or under a name that isn't Unicode.
    Elsewhere(Box<Path>),
    ZipEntry(usize),
    Memory(Arc<[u8]>),
}

impl File {
    pub(super) fn new(path: &str, location: Location) -> Self {
        let key = normalize(path);
        Self { spelling: (key != path).then(|| path.into()), key: key.into(), location, is_linked: false }
    }

    pub(super) fn known_as(&self, key: &str) -> Self {
        Self { key: key.into(), spelling: (key != self.path()).then(|| self.path().into()), ..self.clone() }
    }

    pub fn path(&self) -> &str {
        self.spelling.as_deref().unwrap_or(&self.key)
    }
}
