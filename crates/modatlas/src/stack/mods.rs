//! Finding mods, and deciding which of them load in what order.

pub(crate) mod arrange;
mod copies;
pub(crate) mod discover;
pub(crate) mod find_root;
pub(crate) mod ids;
pub(crate) mod image_folders;
pub(crate) mod load_order;
mod order;

use semver::Version;

use super::files::source::Source;
use crate::common::problem::Problem;
use crate::format::manifest::Manifest;

/// An installed mod.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModInfo {
    /// Normalized. Two copies of a mod share it.
    pub id: String,
    /// What to call it. Default: the id.
    pub name: String,
    /// From its manifest, else from its file name, else 0.0.0.
    pub version: Version,
    /// From its manifest.
    pub authors: Vec<String>,
    /// From its manifest.
    pub description: String,
    /// The path of its icon, for [`Stack::file_in`](crate::Stack::file_in).
    pub icon: Option<String>,
    /// Where it is.
    pub source: Source,
    /// Whether it loads.
    pub state: ModState,
}

impl ModInfo {
    fn adopt(&mut self, manifest: &Manifest) {
        if let Some(id) = &manifest.id {
            self.id.clone_from(id);
        }
        if let Some(version) = manifest.version() {
            self.version = version;
        }
        self.name = manifest.name.clone().unwrap_or_else(|| self.id.clone());
        self.authors.clone_from(&manifest.authors);
        self.description.clone_from(&manifest.description);
        self.icon.clone_from(&manifest.icon);
    }
}

/// Whether a mod loads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModState {
    /// It is a layer of the stack.
    Loaded,
    /// The player or the game switched it off.
    Disabled,
    /// Another copy of it is used.
    Superseded,
    /// It is enabled, but can't load.
    LeftOut(Box<Problem>),
}
