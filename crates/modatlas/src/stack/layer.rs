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
    /// Itself, unless it is a part.
    pub fn owner(&self) -> LayerId {
        self.part_of.unwrap_or(self.place)
    }

    /// Whether `other` is the base, or a mod that this one names.
    pub fn knows(&self, other: &Self) -> bool {
        !other.place.is_mod() || self.manifest.mentions(&other.id)
    }

    /// Whether they are two mods, neither of which names the other.
    pub fn is_stranger_to(&self, other: &Self) -> bool {
        self.id != other.id && !self.knows(other) && !other.knows(self)
    }

    /// Whether it is a conflict if this one undoes what the `lower` does. It is none where a `when` decides, since no
    /// load order would change that.
    pub fn is_rival_of(&self, lower: &Self) -> bool {
        self.is_stranger_to(lower) && (!self.has_when || lower.has_when)
    }

    /// How a note on a conflict with a lower layer ends.
    pub fn outcome_with(&self, winner: &Self) -> String {
        match winner.place >= self.place {
            true => format!("but `{}` loads later and wins", winner.id),
            false => format!("and `{}` wins, since this mod's can't be used", winner.id),
        }
    }

    pub fn blame(&self, problem: Problem, file: &File) -> Problem {
        problem.in_mod(&self.id).in_file(file.path())
    }
}
