//! The command line.

use std::path::PathBuf;

use bevy_modatlas::ModAtlasPlugin;
use bevy_modatlas::modatlas::Game;

use crate::loose::Loose;

/// The modatlas demo game
#[derive(clap::Parser, Default)]
#[command(name = "demo", version)]
pub struct Arguments {
    /// Show the sprites of another game: the folder that holds its `assets` and `mods`
    #[arg(long, value_name = "DIR")]
    pub game: Option<PathBuf>,
    /// Build the atlas with no window and no renderer, and print its summary
    #[arg(long, conflicts_with = "offscreen")]
    pub headless: bool,
    /// Draw randomly chosen sprites with no window, and print the draw calls and the frame time
    #[arg(long)]
    pub offscreen: bool,
    /// How many sprites `--offscreen` draws
    #[arg(long, value_name = "N", default_value_t = 10_000, requires = "offscreen",
          value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub sprites: u32,
    /// Give each frame a texture of its own, for comparison
    #[arg(long)]
    pub loose: bool,
    /// Let Bevy draw the sprites, for comparison. Teams then have no colors
    #[arg(long)]
    pub no_batching: bool,
    /// The most that the pages may take
    #[arg(long, value_name = "MIB")]
    pub budget: Option<u32>,
    /// Compress the pages, in a format that the device has. With no renderer, that is BC7
    #[arg(long)]
    pub compress: bool,
    /// Keep the cache here. With no window, there is otherwise none
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
}

impl Arguments {
    /// The folder that holds `assets/` and `mods/`.
    #[cfg(not(target_family = "wasm"))]
    pub fn root(&self) -> PathBuf {
        self.game.clone().unwrap_or_else(|| {
            // The executable's folder, or under `cargo run` this crate's, which is below the game's.
            let start = bevy::asset::io::file::FileAssetReader::get_base_path();
            start.ancestors().find(|folder| folder.join("assets").is_dir()).map_or(start.clone(), Into::into)
        })
    }

    /// A page has only the game that was bundled beside it.
    #[cfg(target_family = "wasm")]
    pub fn root(&self) -> PathBuf {
        PathBuf::new()
    }

    /// `plugin`, with the game, the cache, the drawing and the kind of textures that were asked for.
    pub fn apply_to(&self, plugin: ModAtlasPlugin) -> (ModAtlasPlugin, Loose) {
        let (mut game, loose) = (Game::at(self.root()), Loose::new(self.loose));
        loose.attach(&mut game);
        let plugin = match &self.cache {
            Some(directory) => plugin.with_cache_in(directory),
            None => plugin,
        };
        let plugin = plugin.with_game(game).configure(|settings| {
            (settings.batching, settings.compress) = (!self.no_batching, self.compress);
            settings.texture_budget = self.budget.map(|mebibytes| u64::from(mebibytes) << 20);
        });
        (plugin, loose)
    }
}
