//! One listed file.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::error::check_size;
use super::span::Span;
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
    /// The archive's number among the layer's, which is 0 but in an app of several APKs, and the entry's in that.
    ZipEntry(u32, usize),
    Memory(Arc<[u8]>),
    Bundled(Arc<Span>),
}

impl Location {
    /// `None` for a file on disk or in a zip.
    pub fn in_memory(&self) -> Option<io::Result<&[u8]>> {
        match self {
            Self::Memory(bytes) => Some(Ok(bytes)),
            Self::Bundled(span) => Some(span.content()),
            _ => None,
        }
    }

    /// Appends that to `buffer`, if it is at most `limit` bytes.
    pub fn read_from_memory(&self, limit: u64, buffer: &mut Vec<u8>) -> Option<io::Result<()>> {
        if let Self::Bundled(span) = self
            && let Err(error) = check_size(span.bytes.len() as u64, limit)
        {
            return Some(Err(error));
        }
        let append = |bytes: &[u8]| check_size(bytes.len() as u64, limit).map(|()| buffer.extend_from_slice(bytes));
        Some(self.in_memory()?.and_then(append))
    }
}

impl File {
    pub(super) fn new(path: &str, location: Location) -> Self {
        let key = normalize(path);
        Self { spelling: (key != path).then(|| path.into()), key: key.into(), location, is_linked: false }
    }

    pub(super) fn known_as(&self, key: &str) -> Self {
        Self { key: key.into(), spelling: (key != self.path()).then(|| self.path().into()), ..self.clone() }
    }

    /// Whether reading it is only a copy.
    pub fn is_in_memory(&self) -> bool {
        self.location.in_memory().is_some()
    }

    pub fn span(&self) -> Option<&Span> {
        if let Location::Bundled(span) = &self.location { Some(span) } else { None }
    }

    pub fn path(&self) -> &str {
        self.spelling.as_deref().unwrap_or(&self.key)
    }
}
