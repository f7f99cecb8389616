//! The base, or one loaded mod.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::files::Files;
use super::files::file::File;
use super::files::source::Source;
use super::mods::image_folders::ImageFolders;
use crate::common::problem::Problem;
use crate::format::manifest::Manifest;

pub(crate) struct Layer {
    pub id: Arc<str>,
    /// Tells this copy of the layer from others, from one build to the next.
    pub identity: u64,
    pub files: Arc<Files>,
    pub manifest: Manifest,
    pub image_folders: ImageFolders,
}

impl Layer {
    pub fn new(id: &str, source: &Source, files: Arc<Files>, manifest: Manifest, image_folders: ImageFolders) -> Self {
        Self { id: id.into(), identity: xxh3_64(format!("{id} {source:?}").as_bytes()), files, manifest, image_folders }
    }

    pub fn blame(&self, problem: Problem, file: &File) -> Problem {
        problem.in_mod(&self.id).in_file(file.path())
    }
}
