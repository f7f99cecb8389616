//! `modatlas report`

mod data;
mod previews;

use std::path::PathBuf;
use std::process::ExitCode;

use modatlas::{Reservations, printable};

use self::data::{Data, PAGE_STEM};
use self::previews::Previews;
use crate::error::Error;
use crate::game::{self, GameArgument};
use crate::output::{create_folder, write_file};
use crate::{json, pages, terminal};

/// The same for every game. All that comes from mods is in `data.js`, and never parsed as HTML.
const STATIC_FILES: [(&str, &str); 4] = [
    ("index.html", include_str!("report/index.html")),
    ("report.css", include_str!("report/report.css")),
    ("pictures.js", include_str!("report/pictures.js")),
    ("report.js", include_str!("report/report.js")),
];

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArgument,
    /// The folder to write the page into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let (game, folder) = (arguments.game.game(), &arguments.out);
    let mut built = game::build_and_explain(&game, &Reservations::new())?;
    create_folder(folder)?;
    pages::write(folder, PAGE_STEM, 0, &built.atlas.pages)?;
    // The previews need as much memory again.
    built.atlas.pages.iter_mut().for_each(|page| page.pixels = Vec::new());
    let previews = Previews::write(folder, &game, &built)?;

    let root = arguments.game.root.canonicalize().unwrap_or_default();
    let title = root.file_name().unwrap_or_default().to_string_lossy();
    // A script, because a page opened from disk may not fetch JSON.
    write_file(&folder.join("data.js"), |out| {
        out.write_all(b"const REPORT = ")?;
        json::write(out, &Data::new(&title, &built, &previews))
    })?;
    for (name, text) in STATIC_FILES {
        write_file(&folder.join(name), |out| out.write_all(text.as_bytes()))?;
    }

    let summary = built.atlas.summary();
    if arguments.json {
        terminal::print_json(&summary)?;
    } else {
        let page = printable(&folder.join("index.html").to_string_lossy());
        terminal::print(|out| writeln!(out, "{summary}\nOpen {page} in a browser."))?;
    }
    Ok(ExitCode::SUCCESS)
}
