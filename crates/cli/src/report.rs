//! `modatlas report`

mod data;
mod previews;
mod tiles;

use std::path::PathBuf;
use std::process::ExitCode;

use modatlas::printable;

use self::data::Data;
use self::previews::Previews;
use crate::culprit::Culprits;
use crate::error::Error;
use crate::game::{self, GameArgument};
use crate::output::{create_folder, write_file};
use crate::textures::TextureArguments;
use crate::{json, names, terminal};

/// The same for every game. All that comes from mods is in `data.js`, and never parsed as HTML.
const STATIC_FILES: [(&str, &str); 12] = [
    ("index.html", include_str!("report/site/index.html")),
    ("report.css", include_str!("report/site/report.css")),
    ("elements.js", include_str!("report/site/elements.js")),
    ("address.js", include_str!("report/site/address.js")),
    ("pictures.js", include_str!("report/site/pictures.js")),
    ("model.js", include_str!("report/site/model.js")),
    ("cards.js", include_str!("report/site/cards.js")),
    ("detail.js", include_str!("report/site/detail.js")),
    ("mods.js", include_str!("report/site/mods.js")),
    ("pages.js", include_str!("report/site/pages.js")),
    ("problems.js", include_str!("report/site/problems.js")),
    ("report.js", include_str!("report/site/report.js")),
];

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArgument,
    /// The folder to write the page into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    textures: TextureArguments,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let (game, folder) = (arguments.game.game(), &arguments.out);
    let mut built = game::build_and_explain_every_name(&game, &arguments.textures.options())?;
    create_folder(folder)?;
    tiles::write(folder, &built.atlas.pages)?;
    // The previews need as much memory again.
    built.atlas.pages.iter_mut().for_each(|page| page.pixels = Vec::new());
    let names = names::all(&built);
    let previews = Previews::write(folder, &game, &built.atlas.mods, &names)?;

    let root = modatlas::internal::resolve(&arguments.game.root).unwrap_or_default();
    let title = root.file_name().unwrap_or_default().to_string_lossy();
    let culprits = Culprits::new(&game, built.catalog.stack(), &root);
    // A script, because a page opened from disk may not fetch JSON.
    write_file(&folder.join("data.js"), |out| {
        out.write_all(b"const REPORT = ")?;
        json::write(out, &Data::new(&title, &built, &names, &previews, &culprits))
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
