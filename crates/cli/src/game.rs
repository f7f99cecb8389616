//! Building a game's atlas without the game's code.

use std::path::{Path, PathBuf};

use modatlas::internal::{Explanation, Loaded, normalize};
use modatlas::{Atlas, BuildError, BuildOptions, Catalog, Game, Reservations, Stack};

use crate::error::Error;
use crate::terminal::with_progress_bar;

#[derive(clap::Args)]
pub struct GameArgument {
    /// The folder that holds `assets` and `mods`
    #[arg(value_name = "GAME", default_value = ".")]
    pub root: PathBuf,
    #[command(flatten)]
    variables: VariableArguments,
}

impl GameArgument {
    pub fn game(&self) -> Result<Game, Error> {
        self.variables.game_at(&self.root)
    }
}

#[derive(clap::Args)]
pub struct VariableArguments {
    /// Give one of the game's variables a value, as in season=winter
    #[arg(long, value_name = "NAME=VALUE", value_parser = name_and_value)]
    set: Vec<(String, String)>,
}

impl VariableArguments {
    pub fn game_at(&self, root: &Path) -> Result<Game, Error> {
        let mut game = Game::at(root);
        if self.set.is_empty() {
            return Ok(game);
        }
        let stack = Stack::open(&game)?;
        for (name, value) in &self.set {
            if let Some(doubt) = stack.settings().declared().doubt(&format!("`--set {name}={value}`"), name, value) {
                return Err(Error::Usage(format!("{}; {}", doubt.message, doubt.hint)));
            }
            game.variables.insert(normalize(name).into_owned(), value.clone());
        }
        Ok(game)
    }
}

fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as in season=winter")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

pub fn is_game(folder: &Path) -> bool {
    folder.join("assets").is_dir()
}

/// The options of every subcommand's build. One that writes pictures must ask for the pixels.
pub fn options() -> BuildOptions {
    let mut options = BuildOptions::default();
    (options.trust_from_code, options.keeps_no_pixels) = (true, true);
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
    run(game, options, reservations, |_| Ok(Vec::new()))
}

/// Explains what is reserved, and what that is made from.
pub fn build_and_explain(game: &Game, reservations: &Reservations) -> Result<Built, Error> {
    run(game, &options(), reservations, Loaded::explain)
}

/// Builds what the game would, and explains even the names that it doesn't use.
pub fn build_and_explain_every_name(game: &Game, options: &BuildOptions) -> Result<Built, Error> {
    run(game, options, &Reservations::new(), Loaded::explain_every_name)
}

fn run(
    game: &Game,
    options: &BuildOptions,
    reservations: &Reservations,
    explain: fn(&mut Loaded) -> Result<Vec<Explanation>, BuildError>,
) -> Result<Built, Error> {
    let attempt = |catalog: Catalog| {
        let mut loaded = catalog.load(reservations.clone(), options)?;
        let explanations = explain(&mut loaded)?;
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
