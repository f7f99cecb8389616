//! The modatlas demo: a small strategy game, a gallery of any game's sprites, and two measurements.

mod action;
mod arguments;
mod camera;
mod gallery;
mod game;
#[cfg(not(target_family = "wasm"))]
mod headless;
mod interface;
mod loading;
mod loose;
#[cfg(not(target_family = "wasm"))]
mod offscreen;
#[cfg(target_family = "wasm")]
mod page;
mod page_viewer;
#[cfg(not(target_family = "wasm"))]
mod summary;
mod widgets;
mod window;

use clap::Parser;

use crate::arguments::Arguments;

#[cfg(target_family = "wasm")]
fn main() {
    let mut app = window::app(&Arguments::try_parse_from(page::arguments()).unwrap_or_default());
    app.add_plugins(page::plugin).run();
}

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    use std::process::ExitCode;

    use bevy_modatlas::modatlas::printable;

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
