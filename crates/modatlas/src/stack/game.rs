//! Where a game's layers come from.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;

use super::file_check::FileCheck;
use super::files::download::Fetch;
use super::files::package::{BASE_FOLDER, Package};
use super::files::source::Source;
use crate::common::glob::Globs;
use crate::common::limits::Limits;
use crate::common::name::Name;
use crate::format::definition::Definition;
use crate::format::settings::Settings;
use crate::platform::disk;
use crate::platform::workers::lock;

pub(crate) const LOAD_ORDER_FILE: &str = "load_order.ron";

/// For each mod's id, the folders of its parts that have been switched on or off.
pub(crate) type Options = BTreeMap<String, BTreeMap<String, bool>>;

/// The sprites that the game defines in code.
pub(crate) type CodeDefinitions = BTreeMap<Name, Definition>;

/// When a part's `when` is taken to hold. A record must be the same whatever the variables are.
#[derive(Clone, Copy)]
pub(crate) enum WhenHolds {
    ByVariables,
    Never,
    IfItCan,
}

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
    /// The values that the game has given the [variables](Settings::variables) of its `atlas.ron`, which decide the parts
    /// that load. The rest are at their defaults, and so is one with an unknown value, which brings a warning.
    pub variables: BTreeMap<String, String>,
    pub(crate) when_holds: WhenHolds,
    /// With `chosen_mods`, these count before the player's.
    pub(crate) chosen_options: Options,
    /// Likewise for `only`, by id. `None` takes all of a mod.
    pub(crate) chosen_only: BTreeMap<String, Option<Vec<String>>>,
    /// Leaves out what an installer has put there, which is one player's and not the game's.
    #[doc(hidden)]
    pub skips_installed: bool,
    /// Loads the part of this number of the base and of each loaded mod, whatever its switch and the other mods are, so that
    /// it can be checked. One whose `when` can hold still waits for that. A build then keeps to what those parts could break.
    #[doc(hidden)]
    pub forced_part: Option<usize>,
    /// Globs of the paths that the game loads through the stack. `None` leaves it to the base's `modatlas-paths.txt`.
    #[doc(hidden)]
    pub by_path: Option<Vec<String>>,
    /// Its mods come before those of the folders, and its `load_order.ron` counts until the player has one.
    pub(crate) package: Option<Package>,
    pub(super) checks: Vec<FileCheck>,
    home: Option<PathBuf>,
    /// Those of the last build, for records. Clones share them.
    code_definitions: Arc<Mutex<Arc<CodeDefinitions>>>,
    configurers: Vec<Arc<dyn Fn(&mut Settings) + Send + Sync>>,
}

impl Game {
    /// The usual layout: `assets/`, `mods/` and `mods/load_order.ron` in `root`.
    pub fn at(root: impl AsRef<Path>) -> Self {
        let mods = root.as_ref().join("mods");
        Self { load_order_path: Some(mods.join(LOAD_ORDER_FILE)), ..Self::new(root.as_ref().join("assets")) }
            .with_mod_directory(mods)
    }

    /// An Android app, whose base is `assets/` in the APK, and whose mods and `load_order.ron` are in `assets/mods/`.
    /// The player's choices and installed mods need a [home](Self::with_home).
    pub fn in_apk(apk: impl Into<PathBuf>) -> Self {
        Self::in_apks([apk])
    }

    /// As [`in_apk`](Self::in_apk), for an app that is split into several, as its install-time asset packs are. Their
    /// `assets` are read as one folder.
    pub fn in_apks(apks: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self::new("").packaged(Package::apks(apks.into_iter().map(Into::into).collect()))
    }

    /// The same game as a browser has it: what would be on disk is in a bundle, and the player's files are in
    /// `home`, unless it has one of its own.
    #[doc(hidden)]
    pub fn served(mut self, fetch: Box<Fetch>, home: &Path) -> Self {
        let home = self.own_home().map_or(home, PathBuf::as_path).to_owned();
        (self.mod_directories, self.load_order_path) = (Vec::new(), None);
        let game = self.with_home(home);
        if game.base.path().is_some() { game.packaged(Package::bundle(fetch)) } else { game }
    }

    fn packaged(self, package: Package) -> Self {
        let base = Source::Packaged { path: BASE_FOLDER.to_owned(), package: package.clone() };
        Self { base, package: Some(package), ..self }
    }

    /// Gives a bundle a way to fetch a file for a call that blocks. Its futures must be ready at once.
    #[doc(hidden)]
    pub fn fetching_at_once(self, fetch: Box<Fetch>) -> Self {
        if let Some(downloader) = self.package.as_ref().and_then(Package::downloader) {
            downloader.fetch_at_once_with(fetch);
        }
        self
    }

    /// How far the download of its bundle is, while there is one under way.
    #[doc(hidden)]
    pub fn download_fraction(&self) -> Option<f32> {
        self.package.as_ref()?.downloader()?.fraction()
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
            variables: BTreeMap::new(),
            when_holds: WhenHolds::ByVariables,
            chosen_options: Options::new(),
            chosen_only: BTreeMap::new(),
            skips_installed: false,
            forced_part: None,
            by_path: None,
            package: None,
            checks: Vec::new(),
            home: None,
            code_definitions: Arc::default(),
            configurers: Vec::new(),
        }
    }

    /// Adds to [`mod_directories`](Self::mod_directories).
    pub fn with_mod_directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.mod_directories.push(directory.into());
        self
    }

    /// Adds a mods folder that can be written to, where the game's own can't. Installed mods and the player's choices
    /// go there. [`load_order_path`](Self::load_order_path) is then read only until the first choice is saved.
    pub fn with_home(self, directory: impl Into<PathBuf>) -> Self {
        let directory = directory.into();
        Self { home: Some(directory.clone()), ..self }.with_mod_directory(directory)
    }

    /// Where mods are installed: the folder given to [`with_home`](Self::with_home), or else the first mods folder.
    pub fn home(&self) -> Option<&Path> {
        self.own_home().or(self.mod_directories.first()).map(PathBuf::as_path)
    }

    /// The game may have replaced its mods folders since.
    pub(crate) fn own_home(&self) -> Option<&PathBuf> {
        self.home.as_ref().filter(|home| self.mod_directories.contains(home))
    }

    fn load_order_at_home(&self) -> Option<PathBuf> {
        self.own_home().map(|home| home.join(LOAD_ORDER_FILE))
    }

    /// The file that the player's choices are read from.
    pub fn load_order_file(&self) -> Option<PathBuf> {
        let at_home = self.load_order_at_home().filter(|path| self.load_order_path.is_none() || disk::exists(path));
        at_home.or_else(|| self.load_order_path.clone())
    }

    /// Whether `path` is one of the files that they are read from or saved to. It looks at no disk.
    pub(crate) fn keeps_load_order_at(&self, path: &Path) -> bool {
        self.load_order_path.as_deref() == Some(path) || self.load_order_at_home().as_deref() == Some(path)
    }

    /// The file that they are saved to.
    pub(crate) fn load_order_destination(&self) -> Option<PathBuf> {
        self.load_order_at_home().or_else(|| self.load_order_path.clone())
    }

    /// Loads exactly these mods, with the player's options. `None` goes back to the player's choice of mods.
    #[doc(hidden)]
    pub fn choose(&mut self, ids: Option<Vec<String>>) {
        (self.chosen_mods, self.chosen_options) = (ids, Options::new());
        self.chosen_only.clear();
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

    /// Says that the game reads the RON or JSON files which match `glob` as a `T`. A mod's copy that is no `T` then gives way
    /// to the one below, if there is one, a patch's step that spoils it is skipped, and each is a [problem](crate::ProblemCode::DataMismatch).
    ///
    /// ```
    /// #[derive(serde::Deserialize)]
    /// struct Unit {
    ///     cost: u8,
    /// }
    ///
    /// modatlas::Game::at(".").check_file::<Vec<Unit>>("rules/units/*.ron");
    /// ```
    ///
    /// Rules of the game's own, such as that each army's unit exists, go in `#[serde(try_from = "..")]`. RON may leave
    /// out `Some` only if the game's own copy does.
    ///
    /// # Panics
    ///
    /// If the glob is malformed.
    pub fn check_file<T: DeserializeOwned>(&mut self, glob: &str) -> &mut Self {
        let paths = Globs::new([glob]).unwrap_or_else(|problem| panic!("Game::check_file: {}", problem.message));
        self.checks.push(FileCheck::new::<T>(paths));
        self
    }

    pub(crate) fn code_definitions(&self) -> Arc<CodeDefinitions> {
        lock(&self.code_definitions).clone()
    }

    pub(crate) fn note_code_definitions(&self, definitions: CodeDefinitions) {
        *lock(&self.code_definitions) = Arc::new(definitions);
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
            .field("variables", &self.variables)
            .finish_non_exhaustive()
    }
}
