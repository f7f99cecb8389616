//! Where a game's files are for a browser: in a bundle beside its assets, and in the browser's storage.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bevy::prelude::*;
use modatlas::Game;

use super::download;

/// The browser keeps the downloads, and decoded pixels would take far more of its storage.
pub(crate) fn default_cache() -> Option<PathBuf> {
    None
}

pub(crate) fn name_cache(_: &mut Option<PathBuf>, _: &Game) {}

/// The game that was `given`, or else the usual one, after the game's `changes`.
pub(crate) fn locate(
    given: Option<Game>,
    file_path: &str,
    assets: &AssetServer,
    changes: impl FnOnce(&mut Game),
) -> Game {
    let mut game = given.unwrap_or_else(|| Game::at(""));
    changes(&mut game);
    game.served(download::through_bevy(assets), default_home()).fetching_at_once(download::at_once(file_path))
}

/// In the page's folder, which names the database of a game that has no id.
pub(super) fn default_home() -> &'static Path {
    // A script may change the address later.
    static HOME: LazyLock<PathBuf> = LazyLock::new(|| {
        let page = web_sys::window().and_then(|window| window.location().pathname().ok()).unwrap_or_default();
        Path::new(&page[..page.rfind('/').map_or(0, |at| at + 1)]).join("mods")
    });
    &HOME
}
