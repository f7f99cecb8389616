//! The modatlas demo: a small strategy game, a gallery of any game's sprites, and two measurements.

mod action;
mod arguments;
mod camera;
mod gallery;
mod game;
mod headless;
mod interface;
mod loading;
mod loose;
mod offscreen;
mod page_viewer;
mod summary;
mod widgets;
mod window;

use std::process::ExitCode;

use bevy_modatlas::modatlas::printable;
use clap::Parser;

use crate::arguments::Arguments;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = if arguments.offscreen {
        offscreen::run(&arguments)
    } else if arguments.headless {
        headless::run(&arguments)
    } else if window::has_display() {
        window::run(&arguments)
    } else {
        eprintln!("There is no display, so the demo runs as with --headless.");
        headless::run(&arguments)
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(reason) => {
            eprintln!("error: {}", printable(&reason));
            ExitCode::from(2)
        }
    }
}
