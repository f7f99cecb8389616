//! Where a game's layers come from.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::source::Source;
use crate::common::limits::Limits;
use crate::format::settings::Settings;

/// A base game, its mods, and which of them to load.
#[derive(Clone)]
#[non_exhaustive]
pub struct Game {
    /// The lowest layer.
    pub base: Source,
    /// Folders of mods. One that doesn't exist is empty. Of equal copies of a mod, the one in
    /// the later folder loads.
    pub mod_directories: Vec<PathBuf>,
    /// Single mods. Each is enabled unless the player disabled it, and replaces any installed
    /// copy of itself.
    pub extra_mods: Vec<Source>,
    /// The player's `load_order.ron`.
    pub load_order_path: Option<PathBuf>,
    /// The ids to load, in this order, instead of the player's choice: for one match or save.
    pub chosen_mods: Option<Vec<String>>,
    /// Whether a mod that `load_order.ron` doesn't name is loaded. Default: `true`.
    pub enable_new_mods: bool,
    /// What a mod may ask of the machine.
    pub limits: Limits,
    /// Default: one for each core.
    pub threads: Option<NonZeroUsize>,
    configurers: Vec<Arc<dyn Fn(&mut Settings) + Send + Sync>>,
}

impl Game {
    /// The usual layout: `assets/`, `mods/` and `mods/load_order.ron` in `root`.
    pub fn at(root: impl AsRef<Path>) -> Self {
        let mods = root.as_ref().join("mods");
        Self { load_order_path: Some(mods.join("load_order.ron")), ..Self::new(root.as_ref().join("assets")) }
            .with_mod_directory(mods)
    }

    /// A game with no mods yet.
    pub fn new(base: impl Into<Source>) -> Self {
        Self {
            base: base.into(),
            mod_directories: Vec::new(),
            extra_mods: Vec::new(),
            load_order_path: None,
            chosen_mods: None,
            enable_new_mods: true,
            limits: Limits::default(),
            threads: None,
            configurers: Vec::new(),
        }
    }

    /// Adds to [`mod_directories`](Self::mod_directories).
    pub fn with_mod_directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.mod_directories.push(directory.into());
        self
    }

    /// Adds to [`extra_mods`](Self::extra_mods).
    pub fn with_mod(mut self, source: impl Into<Source>) -> Self {
        self.extra_mods.push(source.into());
        self
    }

    /// Changes the settings after `atlas.ron` has been read.
    ///
    /// ```
    /// let mut game = modatlas::Game::at(".");
    /// game.configure(|settings| settings.exclude.push("screenshots/**".into()));
    /// ```
    pub fn configure(&mut self, change: impl Fn(&mut Settings) + Send + Sync + 'static) -> &mut Self {
        self.configurers.push(Arc::new(change));
        self
    }

    pub(crate) fn apply_configuration(&self, settings: &mut Settings) {
        self.configurers.iter().for_each(|change| change(settings));
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Game")
            .field("base", &self.base)
            .field("mod_directories", &self.mod_directories)
            .field("extra_mods", &self.extra_mods)
            .finish_non_exhaustive()
    }
}
