//! The `modatlas` command: packs, checks and explains a game's mods.

mod culprit;
mod destination;
mod diagnostic;
mod error;
mod files;
mod game;
mod json;
mod names;
mod output;
mod pages;
mod parts;
mod roster;
mod terminal;
mod textures;
mod words;

// The subcommands.
mod bundle;
mod cat;
mod check;
mod list;
mod mods;
mod new;
mod pack;
mod report;
mod why;

use std::process::ExitCode;

use clap::Parser;

/// Packs, checks and explains a game's images and its mods'.
#[derive(Parser)]
#[command(name = "modatlas", version)]
enum Command {
    /// Build the atlas, and say what is in it
    Pack(pack::Arguments),
    /// List every problem, and fail if any is an error
    Check(check::Arguments),
    /// Show who provides a sprite or a file, whom it beat, and what it is made from
    Why(why::Arguments),
    /// Print a file as the game gets it, with the mods' patches
    Cat(cat::Arguments),
    /// List the names that a mod can replace or use, and who provides them
    List(list::Arguments),
    /// List the mods in load order, with their states and what they cost
    Mods(mods::Arguments),
    /// Start a mod
    New(new::Arguments),
    /// Write a web page of the sprites, overrides, pages and problems
    Report(report::Arguments),
    /// Write the game and its mods as a web server needs them
    Bundle(bundle::Arguments),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Pack(arguments) => pack::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Why(arguments) => why::run(arguments),
        Command::Cat(arguments) => cat::run(arguments),
        Command::List(arguments) => list::run(arguments),
        Command::Mods(arguments) => mods::run(arguments),
        Command::New(arguments) => new::run(arguments),
        Command::Report(arguments) => report::run(arguments),
        Command::Bundle(arguments) => bundle::run(arguments),
    };
    result.unwrap_or_else(|error| {
        terminal::complain("error", &error);
        error.exit_code()
    })
}
