//! The base, one loaded mod, or one of its parts.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::files::Files;
use super::files::file::File;
use super::files::source::Source;
use super::mods::image_folders::ImageFolders;
use crate::common::glob::Globs;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::format::manifest::Manifest;

pub(crate) struct Layer {
    pub id: Arc<str>,
    /// Tells this copy of the layer from others, from one build to the next.
    pub identity: u64,
    pub files: Arc<Files>,
    pub manifest: Manifest,
    pub image_folders: ImageFolders,
    /// If it is a part: its mod's own layer, whose id it shares.
    pub part_of: Option<LayerId>,
    /// Whether it is the game's `forced_part`.
    pub is_forced: bool,
    /// The only names that the player takes from it.
    pub only: Option<Globs>,
}

impl Layer {
    pub fn new(id: &str, source: &Source, files: Arc<Files>, manifest: Manifest, image_folders: ImageFolders) -> Self {
        let identity = xxh3_64(format!("{id} {source:?}").as_bytes());
        Self { id: id.into(), identity, files, manifest, image_folders, part_of: None, is_forced: false, only: None }
    }

    pub fn blame(&self, problem: Problem, file: &File) -> Problem {
        problem.in_mod(&self.id).in_file(file.path())
    }
}
