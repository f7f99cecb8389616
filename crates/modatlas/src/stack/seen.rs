//! What the catalogs and builds of one listing have read, so that a record describes that, and not the disk as it is later.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::files::file::File;
use super::layer::Layer;
use crate::common::problem::Problem;
use crate::common::size::Size;
use crate::pixels::decode::Coding;
use crate::platform::workers::lock;

/// Names a file however the layers are arranged.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FileKey([u8; 16]);

impl FileKey {
    pub fn of(layer: &Layer, file: &File) -> Self {
        Self::at(layer, file.path())
    }

    /// `path` is as its mod spells it.
    pub fn at(layer: &Layer, path: &str) -> Self {
        Self(xxh3_128_with_seed(path.as_bytes(), layer.identity).to_le_bytes())
    }
}

/// A file's content, or why it can't be read.
pub(crate) type FileBytes = Result<Arc<Vec<u8>>, Box<Problem>>;

pub(crate) type ImageHeader = Result<(Size, Coding), Box<Problem>>;

#[derive(Clone)]
pub(crate) enum SeenFile {
    /// The text is small beside what a catalog makes of it.
    Definitions(FileBytes),
    /// It may be large, so only its hash is kept. `None` if it couldn't be read.
    Sheet(Option<[u8; 16]>),
}

/// Shared by all the stacks that are arranged from one listing.
#[derive(Default)]
pub(crate) struct Seen {
    files: Mutex<HashMap<FileKey, SeenFile>>,
    headers: Mutex<HashMap<FileKey, ImageHeader>>,
    /// The images that the last build couldn't use, whatever their headers say.
    unreadable: Mutex<HashMap<FileKey, Problem>>,
}

impl Seen {
    pub fn file(&self, key: FileKey) -> Option<SeenFile> {
        lock(&self.files).get(&key).cloned()
    }

    /// The first reading of each stands.
    pub fn add_files(&self, files: impl Iterator<Item = (FileKey, SeenFile)>) {
        let mut known = lock(&self.files);
        files.for_each(|(key, file)| _ = known.entry(key).or_insert(file));
    }

    pub fn header(&self, key: FileKey) -> Option<ImageHeader> {
        lock(&self.headers).get(&key).cloned()
    }

    /// Each build reads the images anew, so the last reading stands.
    pub fn set_headers(&self, headers: impl Iterator<Item = (FileKey, ImageHeader)>) {
        lock(&self.headers).extend(headers);
    }

    pub fn why_unreadable(&self, key: FileKey) -> Option<Problem> {
        lock(&self.unreadable).get(&key).cloned()
    }

    pub fn set_unreadable(&self, images: impl Iterator<Item = (FileKey, Problem)>) {
        *lock(&self.unreadable) = images.collect();
    }
}
