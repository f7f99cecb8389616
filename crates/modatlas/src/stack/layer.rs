//! The base, one loaded mod, or a part of either.

use std::sync::Arc;

use super::files::Files;
use super::files::file::File;
use super::mods::image_folders::ImageFolders;
use crate::common::glob::Globs;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::format::manifest::Manifest;

pub(crate) struct Layer {
    pub id: Arc<str>,
    pub place: LayerId,
    /// Tells this copy of the layer from others, from one build to the next.
    pub identity: u64,
    pub files: Arc<Files>,
    pub manifest: Manifest,
    pub image_folders: ImageFolders,
    /// If it is a part: the own layer of its mod or of the base, whose id it shares.
    pub part_of: Option<LayerId>,
    /// Whether it is a part with a `when`.
    pub has_when: bool,
    /// For an own layer: the files of its parts that have one, and that load at some values of the variables.
    pub files_with_when: Vec<Arc<Files>>,
    /// Whether it is the game's `forced_part`.
    pub is_forced: bool,
    /// The only names that the player takes from it.
    pub only: Option<Globs>,
}

impl Layer {
    pub fn blame(&self, problem: Problem, file: &File) -> Problem {
        problem.in_mod(&self.id).in_file(file.path())
    }
}
