//! Building a game's atlas without the game's code.

use std::path::PathBuf;

use modatlas::{Atlas, BuildError, BuildOptions, Catalog, Game, Loaded, Reservations};

use crate::error::Error;
use crate::terminal::with_progress_bar;

#[derive(clap::Args)]
pub struct GameArgument {
    /// The folder that holds `assets` and `mods`
    #[arg(value_name = "GAME", default_value = ".")]
    pub root: PathBuf,
}

impl GameArgument {
    pub fn game(&self) -> Game {
        Game::at(&self.root)
    }
}

/// The options of every subcommand's build.
pub fn options() -> BuildOptions {
    let mut options = BuildOptions::default();
    options.trust_from_code = true;
    options
}

/// The whole atlas, and the catalog that it came from.
pub fn build(game: &Game, options: &BuildOptions) -> Result<(Catalog, Atlas), Error> {
    load_and(game, options, Loaded::resolve)
}

/// Loads the whole catalog for `finish`, again if a mod has to be left out.
pub fn load_and<T>(
    game: &Game,
    options: &BuildOptions,
    finish: impl Fn(Loaded) -> Result<T, BuildError>,
) -> Result<(Catalog, T), Error> {
    with_progress_bar(&options.progress, || {
        let mut catalog = Catalog::open(game)?;
        loop {
            match catalog.load(Reservations::new(), options).and_then(&finish) {
                Err(BuildError::StartAgain(smaller)) => catalog = smaller,
                result => return Ok((catalog, result?)),
            }
        }
    })
}
