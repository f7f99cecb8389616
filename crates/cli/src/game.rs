//! Building a game's atlas without the game's code.

use std::path::PathBuf;

use modatlas::{Atlas, BuildError, BuildOptions, Catalog, Explanation, Game, Reservations};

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

/// A finished build.
pub struct Built {
    pub catalog: Catalog,
    pub atlas: Atlas,
    /// Each after those of its sources. Empty unless asked for.
    pub explanations: Vec<Explanation>,
}

pub fn build(game: &Game, options: &BuildOptions, reservations: &Reservations) -> Result<Built, Error> {
    run(game, options, reservations, false)
}

pub fn build_and_explain(game: &Game, reservations: &Reservations) -> Result<Built, Error> {
    run(game, &options(), reservations, true)
}

fn run(game: &Game, options: &BuildOptions, reservations: &Reservations, explain: bool) -> Result<Built, Error> {
    let attempt = |catalog: Catalog| {
        let mut loaded = catalog.load(reservations.clone(), options)?;
        let explanations = if explain { loaded.explain()? } else { Vec::new() };
        Ok(Built { catalog, atlas: loaded.resolve()?, explanations })
    };
    with_progress_bar(&options.progress, || {
        let mut catalog = Catalog::open(game)?;
        loop {
            match attempt(catalog) {
                Err(BuildError::StartAgain(smaller)) => catalog = smaller,
                result => return Ok(result?),
            }
        }
    })
}
