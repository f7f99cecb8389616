//! Setting the plugin up.

mod states;
pub(crate) mod waiting;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::image::{ImageFilterMode, TextureAtlasPlugin};
use bevy::prelude::*;
use bevy::state::state::FreelyMutableState;
use modatlas::{Filter, Game};

use self::states::{AwaitsTransition, LoadEnd, Setup, load_during, transition};
use crate::atlas::ModAtlas;
use crate::bake::{BakeCamera, BakeEntity};
use crate::demand::SpriteGroups;
use crate::draw;
use crate::loading::{self, Driver};
use crate::mods::asset_source::ModSourcePlugin;
use crate::mods::icons::{self, ModIcons};
use crate::mods::installs::InstallFinished;
use crate::mods::saves::LoadOrderNotSaved;
use crate::mods::{self, Mods};
use crate::platform::{background, places};
use crate::reserve::{LateSprites, Reserve, list_awaited};
use crate::settings::{ModAtlasSettings, ModAtlasSystems};
use crate::status::{AtlasFailed, AtlasReady, AtlasStatus};

/// Builds the atlas, off the main thread. Add it after `DefaultPlugins`.
///
/// By default it reads `assets/` where Bevy does and `mods/` beside it, and starts at once. Where `mods/` can't
/// be written to, installed mods and the player's choices go to `<game's id>/mods` in the user's data folder.
/// A browser reads what `modatlas bundle` has made of the two folders, and Android reads them from the APK.
///
/// All is set in one chain of calls, in any order:
///
/// ```
/// # use bevy_modatlas::prelude::*;
/// ModAtlasPlugin::default()
///     .with_home("saves/mods")
///     .configure_game(|game| game.enable_new_mods = false)
///     .configure(|settings| settings.quality = Quality::Half);
/// ```
///
/// The art is described in `assets/atlas.ron`, where the `modatlas` command sees it too.
#[derive(Clone, Default)]
pub struct ModAtlasPlugin {
    settings: ModAtlasSettings,
    game: Option<Game>,
    game_changes: Vec<Arc<dyn Fn(&mut Game) + Send + Sync>>,
    loading_state: Option<Setup>,
    when_ready: Option<Setup>,
    when_failed: Option<Setup>,
}

impl ModAtlasPlugin {
    /// Builds whenever `state` is entered. Leaving it early lets the build finish.
    pub fn during(state: impl States) -> Self {
        Self { loading_state: Some(load_during(state)), ..default() }
    }

    /// Moves on to `state` when the atlas is ready, if the game is still in the loading state.
    /// Beside another loader, leave this out and use [`atlas_ready`](crate::atlas_ready).
    pub fn then(self, state: impl FreelyMutableState) -> Self {
        Self { when_ready: Some(transition(state, LoadEnd::Ready)), ..self }
    }

    /// Moves on to `state` if the load fails: when there is no base, or on any error with
    /// [`fail_on_error`](Self::fail_on_error).
    pub fn on_failure(self, state: impl FreelyMutableState) -> Self {
        Self { when_failed: Some(transition(state, LoadEnd::Failed)), ..self }
    }

    /// Reads `assets/` and `mods/` in `root`.
    pub fn with_root(self, root: impl AsRef<Path>) -> Self {
        self.with_game(Game::at(root))
    }

    /// Reads the layers that `game` names.
    pub fn with_game(self, game: Game) -> Self {
        Self { game: Some(game), ..self }
    }

    /// Keeps the mods that the player installs, and the player's choices, in `directory`. In a browser, this names
    /// the database.
    pub fn with_home(self, directory: impl Into<PathBuf>) -> Self {
        let directory = directory.into();
        self.configure_game(move |game| *game = game.clone().with_home(&directory))
    }

    /// Changes where mods are found, which of them load, and what they may ask of the machine. In the running game,
    /// [`Mods::game_mut`] changes the same fields.
    pub fn configure_game(mut self, change: impl Fn(&mut Game) + Send + Sync + 'static) -> Self {
        self.game_changes.push(Arc::new(change));
        self
    }

    /// Changes how the atlas is built and drawn. In the running game, [`ModAtlasSettings`] is a resource.
    pub fn configure(mut self, change: impl FnOnce(&mut ModAtlasSettings)) -> Self {
        change(&mut self.settings);
        self
    }

    /// Keeps the cache in `directory`. Default: a folder named after the game, in the platform's cache directory.
    ///
    /// It holds frames, each under a hash of all that went into it, so it doesn't matter where the game lies. A start
    /// opens no image that is known to be unchanged, except for Aseprite files and a mutation's sources.
    ///
    /// | an image in | is known to be unchanged by |
    /// |---|---|
    /// | a zip | its CRC, size and time in the zip's directory, and the zip's own marks as below |
    /// | a folder on ext4, XFS, Btrfs, F2FS, ZFS, bcachefs, tmpfs, overlayfs or APFS | its inode and change time |
    /// | any other folder, and all on Windows | nothing: it is read and hashed |
    ///
    /// The system doesn't mark a file anew while a program goes on writing to it through a memory map, so such a change
    /// may show only at the file's next save.
    pub fn with_cache_in(self, directory: impl Into<PathBuf>) -> Self {
        self.configure(|settings| settings.cache_directory = Some(directory.into()))
    }

    /// Reads and writes no cache.
    pub fn without_cache(self) -> Self {
        self.configure(|settings| settings.cache_directory = None)
    }

    /// Follows changes to images, definitions, manifests, zips and whole mods.
    ///
    /// A change that comes during a build goes into the next.
    ///
    /// While a saved file doesn't decode or parse, its last good art stays, until a mod switch reads every file anew. New
    /// files wait while a RON file, a sheet or a zip is broken. Installed zips, and links that lead out of the base, are
    /// not watched.
    #[cfg(feature = "watch")]
    pub fn with_hot_reload(self) -> Self {
        self.configure(|settings| settings.hot_reload = true)
    }

    /// Loads every sprite's name, size, clips, points and data, and no pixels: for a server or a test.
    ///
    /// It reads only the images' headers, so it doesn't notice one that is damaged further on. It runs no mutation and no
    /// bake.
    pub fn without_pixels(self) -> Self {
        self.configure(|settings| settings.skips_pixels = true)
    }

    /// Has any error fail the build, as a missing base does.
    pub fn fail_on_error(self) -> Self {
        self.configure(|settings| settings.fail_on_error = true)
    }
}

impl Plugin for ModAtlasPlugin {
    fn build(&self, app: &mut App) {
        let assets = app.get_added_plugins::<AssetPlugin>();
        let assets = assets.first().expect("ModAtlasPlugin was added before AssetPlugin: add it after DefaultPlugins");
        let by_path = app.get_added_plugins::<ModSourcePlugin>().first().and_then(|source| source.globs());
        let changes = |game: &mut Game| {
            self.game_changes.iter().for_each(|change| change(game));
            game.by_path = by_path;
        };
        let game = places::locate(self.game.clone(), &assets.file_path, app.world().resource(), changes);
        let mut settings = self.settings.clone();
        places::name_cache(&mut settings.cache_directory, &game);
        let status = AtlasStatus::default();
        let is_nearest = app
            .get_added_plugins::<ImagePlugin>()
            .iter()
            .any(|images| images.default_sampler.mag_filter == ImageFilterMode::Nearest);

        if !app.world().contains_resource::<Assets<Image>>() {
            app.init_asset::<Image>();
        }
        if !app.is_plugin_added::<TextureAtlasPlugin>() {
            app.add_plugins(TextureAtlasPlugin);
        }
        app.insert_resource(settings)
            .insert_resource(Mods::new(game, status.wants_rebuild.clone()))
            .insert_resource(status)
            .insert_resource(Driver::new(if is_nearest { Filter::Nearest } else { Filter::Linear }))
            .insert_resource(AwaitsTransition(self.loading_state.is_none()))
            .init_resource::<ModAtlas>()
            .init_resource::<ModIcons>()
            .init_resource::<SpriteGroups>()
            .init_resource::<LateSprites>()
            .init_resource::<Time<Virtual>>()
            .init_resource::<Time<Real>>()
            .register_type::<ModAtlasSettings>()
            .register_type::<AtlasStatus>()
            .register_type::<BakeCamera>()
            .register_type::<BakeEntity>()
            .init_schedule(Reserve)
            .add_message::<AtlasReady>()
            .add_message::<AtlasFailed>()
            .add_message::<InstallFinished>()
            .add_message::<LoadOrderNotSaved>()
            .configure_sets(PreUpdate, (LoadEnd::Ready, LoadEnd::Failed).chain().after(loading::drive))
            .add_systems(
                PreUpdate,
                (give_background_a_turn.pipe(mods::report).pipe(icons::decode), loading::drive)
                    .chain()
                    .in_set(ModAtlasSystems::Build),
            )
            .add_systems(PostUpdate, list_awaited.before(ModAtlasSystems::Draw));
        draw::plugin(app);
        mods::browser_zips::plugin(app);
        #[cfg(feature = "menu")]
        draw::readable::plugin(app);
        #[cfg(feature = "render")]
        app.add_plugins((
            crate::render::plugin,
            crate::culling::plugin,
            crate::batch::plugin,
            crate::bake::look::plugin,
            crate::bake::readiness::plugin,
            crate::bake::isolation::plugin,
        ));
        #[cfg(feature = "render")]
        crate::by_path::plugin(app);

        match &self.loading_state {
            Some(setup) => setup(app),
            None => loading::start_loading(app.world_mut()),
        }
        self.when_ready.iter().chain(&self.when_failed).for_each(|setup| setup(app));
    }
}

fn give_background_a_turn(settings: Res<ModAtlasSettings>) {
    background::give_a_turn(settings.time_per_frame);
}

impl std::fmt::Debug for ModAtlasPlugin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ModAtlasPlugin")
            .field("settings", &self.settings)
            .field("game", &self.game)
            .finish_non_exhaustive()
    }
}
