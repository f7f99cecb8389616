//! The `modatlas` command: packs, checks and explains a game's mods.

mod error;
mod game;
mod json;
mod output;
mod pages;
mod terminal;

mod pack;

use std::process::ExitCode;

use clap::Parser;

/// Packs, checks and explains a game's images and its mods'.
#[derive(Parser)]
#[command(name = "modatlas", version)]
enum Command {
    /// Build the atlas, and say what is in it
    Pack(pack::Arguments),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Pack(arguments) => pack::run(arguments),
    };
    result.unwrap_or_else(|error| {
        terminal::complain("error", &error);
        error.exit_code()
    })
}
