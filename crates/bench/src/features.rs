//! Each feature through each interface, with the default settings, on a small game and a large one.

mod command;
mod in_game;
mod modded;

use std::path::Path;

use self::modded::Modded;
use crate::Result;
use crate::measure::{median, table};

/// A feature's name, and its milliseconds.
type Row = (&'static str, f64);

/// The games lie beside `game`.
pub fn run(game: &Path, runs: usize) -> Result {
    let [small, large] = [("pingus", 10), ("widelands", 300)].map(|(name, mods)| -> Result<_> {
        let game = Modded::new(&game.with_file_name(name), mods)?;
        let run = |_| Ok([command::rows(&game)?, in_game::rows(&game)?].concat());
        let runs = (0..runs).map(run).collect::<Result<Vec<_>>>()?;
        let row = |(at, &(name, _)): (usize, &Row)| (name, median(runs.iter().map(|rows| rows[at].1)));
        Ok(runs[0].iter().enumerate().map(row).collect::<Vec<_>>())
    });
    table("Each feature", &["", "small game, ms", "large game, ms"]);
    for ((name, small), (_, large)) in small?.into_iter().zip(large?) {
        println!("| {name} | {small:.0} | {large:.0} |");
    }
    Ok(())
}
