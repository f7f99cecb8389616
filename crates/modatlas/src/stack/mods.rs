//! Finding mods, and deciding which of them load in what order.

pub(crate) mod arrange;
pub(crate) mod choices;
mod copies;
pub(crate) mod depot;
pub(crate) mod discover;
pub(crate) mod draft;
pub(crate) mod find_root;
pub(crate) mod found;
mod icon;
pub(crate) mod ids;
pub(crate) mod image_folders;
pub(crate) mod likeness;
pub(crate) mod load_order;
pub(crate) mod namesakes;
mod order;
pub(crate) mod parts;
mod set_aside;

use std::collections::BTreeMap;
use std::sync::Arc;

use semver::Version;

use self::icon::Icon;
use self::ids::Ids;
use self::parts::PartInfo;
use super::files::source::Source;
use crate::common::problem::Problem;
use crate::format::manifest::Manifest;
use crate::format::version::Requirement;
use crate::pixels::Pixmap;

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
    /// The ids that must load, `base` among them, each with the versions that will do.
    pub requires: BTreeMap<String, Requirement>,
    /// The ids that it can't load together with.
    pub conflicts: Vec<String>,
    /// In the manifest's order.
    pub parts: Vec<PartInfo>,
    /// How it came there.
    pub origin: Origin,
    /// Whether it was installed, and has replaced a copy that the installer keeps.
    pub can_roll_back: bool,
    /// The newer zip that the player has rolled back from. [Installing](crate::Installer::install) it undoes that.
    pub rolled_back_from: Option<Source>,
    icon_file: Option<Arc<Icon>>,
    /// Of all the mods that it was listed with.
    ids: Option<Arc<Ids>>,
}

impl ModInfo {
    /// Decodes its [`icon`](Self::icon), or else an `icon.png` or `preview.png` at its root, whatever its state.
    /// A larger one is scaled down to `longest_side` pixels.
    pub fn read_icon(&self, longest_side: u32) -> Option<Result<Pixmap, Box<Problem>>> {
        Some(self.icon_file.as_ref()?.read(longest_side).map_err(|problem| problem.in_mod(&self.id).into()))
    }

    pub(crate) fn icon_key(&self) -> Option<&str> {
        self.icon_file.as_deref().map(Icon::key)
    }

    pub(crate) fn is_installed(&self) -> bool {
        self.origin == Origin::Installed
    }

    /// Once the manifest names other mods by their ids.
    pub(super) fn adopt_rules(&mut self, manifest: &Manifest, ids: &Arc<Ids>) {
        self.ids = Some(ids.clone());
        self.requires.clone_from(&manifest.requires);
        self.conflicts.clone_from(&manifest.conflicts);
        self.parts = PartInfo::list(&manifest.parts);
    }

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

/// How a copy of a mod came to be where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// An [`Installer`](crate::Installer) put it there.
    Installed,
    /// It is in the game's APK or bundle.
    Shipped,
    /// It lies in the [home](crate::Game::with_home), where no game ships any.
    PlacedByHand,
    /// It lies in another mods folder, or was handed over singly. Nothing tells who put it there.
    Unknown,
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
