//! The modatlas demo: a small strategy game, a gallery of any game's sprites, and two measurements.

mod arguments;
mod headless;
mod loose;
mod offscreen;
mod summary;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::Arguments;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = if arguments.offscreen { offscreen::run(&arguments) } else { headless::run(&arguments) };
    outcome.map_or_else(
        |reason| {
            eprintln!("error: {reason}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}
