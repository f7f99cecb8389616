//! Where a game's files, its home and its cache are.

use std::fs;
use std::path::{Path, PathBuf};

use bevy::asset::io::file::FileAssetReader;
use bevy::prelude::*;
use modatlas::Game;
use modatlas::internal::{GAME_ID_FILE, PATHS_FILE, block_on, create_game_id, game_id, note_paths};

use super::homes::home_in;

pub(crate) fn default_cache() -> Option<PathBuf> {
    #[cfg(target_os = "android")]
    if let Some(app) = super::android::folders() {
        return Some(app.cache.join("modatlas"));
    }
    let directory = directories::BaseDirs::new()?.cache_dir().join("modatlas");
    Some(directory.join(std::env::current_exe().ok()?.file_stem()?))
}

/// The game that was `given`, or else the usual one, after the game's `changes`.
pub(crate) fn locate(given: Option<Game>, file_path: &str, _: &AssetServer, changes: impl FnOnce(&mut Game)) -> Game {
    #[cfg(target_os = "android")]
    let given = given.or_else(super::android::game);
    let Some(mut game) = given else { return game_around(file_path, changes) };
    changes(&mut game);
    game
}

/// Names the usual `cache` after the game's id, if it has one, so that an executable's new name leaves none behind.
pub(crate) fn name_cache(cache: &mut Option<PathBuf>, game: &Game) {
    if *cache == default_cache()
        && let Some(cache) = cache
        && game.base.path().is_some()
        && let Some(id) = id_of(game)
    {
        let named = cache.with_file_name(id);
        _ = fs::rename(&*cache, &named);
        *cache = named;
    }
}

/// The game whose base is `AssetPlugin`'s `file_path`, with `mods/` beside that, after the game's `changes`.
fn game_around(file_path: &str, changes: impl FnOnce(&mut Game)) -> Game {
    let assets = FileAssetReader::get_base_path().join(file_path);
    let mut game = Game::at(if assets.file_name().is_some() { assets.with_file_name("") } else { assets.join("..") });
    game.base = assets.into();
    let usual = game.clone();
    changes(&mut game);
    // Under Cargo these are the developer's own files, which every release is made from.
    if let Ok(package) = std::env::var("CARGO_PKG_NAME") {
        match create_game_id(&game, &package) {
            Ok(true) => info!("the game has been given an id: commit `{GAME_ID_FILE}`, and ship it with its assets"),
            Ok(false) => {}
            Err(error) => warn!("`{GAME_ID_FILE}` can't be written among the game's assets: {error}"),
        }
        match note_paths(&game) {
            Ok(true) => {
                info!("`{PATHS_FILE}` tells modders' tools what the game loads by path: ship it with the assets")
            }
            Ok(false) => {}
            Err(error) => warn!("`{PATHS_FILE}` can't be written among the game's assets: {error}"),
        }
    }
    // A game that has said where things are written is taken at its word.
    if game.home() != usual.home() || game.load_order_path != usual.load_order_path {
        return game;
    }
    match usual.home().zip(users_home(&game)) {
        // One that exists stays in use, or a single run with more rights would hide the player's mods.
        Some((mods, home)) if home != mods && (home.is_dir() || is_in_bundle(mods) || !is_writable(mods)) => {
            game.with_home(home)
        }
        _ => game,
    }
}

fn users_home(game: &Game) -> Option<PathBuf> {
    home_in(directories::BaseDirs::new()?.data_dir(), id_of(game).as_deref(), &std::env::current_exe().ok()?)
}

fn id_of(game: &Game) -> Option<String> {
    block_on(game_id(game)).inspect_err(|error| warn!("`{GAME_ID_FILE}` can't be read: {error}")).ok()?
}

/// Writing into a macOS bundle breaks its signature, and an update replaces all of it.
fn is_in_bundle(path: &Path) -> bool {
    let is_bundle = |folder: &Path| folder.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("app"));
    path.ancestors().any(|folder| folder.ends_with("Contents") && folder.parent().is_some_and(is_bundle))
}

/// Only trying tells, given access lists and read-only mounts. The folder need not exist yet.
fn is_writable(folder: &Path) -> bool {
    let Some(nearest) = folder.ancestors().find(|path| path.exists()) else { return false };
    let probe = nearest.join(format!(".modatlas-{}", std::process::id()));
    let is_created = fs::File::create(&probe).is_ok();
    _ = fs::remove_file(probe);
    is_created
}
