//! Where a game's files are for a browser: in a bundle beside its assets, and in the browser's storage.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bevy::asset::io::{AssetReaderError, AssetSourceId, Reader};
use bevy::prelude::*;
use modatlas::{Cache, Game};

/// The browser keeps the downloads, and decoded pixels would take far more of its storage.
pub(crate) fn default_cache() -> Option<Cache> {
    None
}

pub(crate) fn name_cache(_: &mut Option<Cache>, _: &Game) {}

/// The game that was `given`, or else the usual one, after the game's `changes`.
pub(crate) fn locate(given: Option<Game>, _: &str, assets: &AssetServer, changes: impl FnOnce(&mut Game)) -> Game {
    let (mut game, assets) = (given.unwrap_or_else(|| Game::at("")), assets.clone());
    changes(&mut game);
    game.served(Box::new(move |path| Box::pin(fetch(assets.clone(), path.into()))), default_home())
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

async fn fetch(assets: AssetServer, path: PathBuf) -> io::Result<Vec<u8>> {
    let source = assets.get_source(AssetSourceId::Default).map_err(io::Error::other)?;
    let mut reader = source.reader().read(&path).await.map_err(|error| match error {
        AssetReaderError::NotFound(_) => io::Error::other("the server doesn't have it"),
        AssetReaderError::HttpError(status) => io::Error::other(format!("the server answers with status {status}")),
        // Bevy's words for it hold no more than this.
        AssetReaderError::Io(_) => io::Error::other("the connection failed or broke off"),
    })?;
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).await?;
    Ok(bytes)
}
