//! `modatlas report`

mod data;
mod previews;
mod site;
mod tiles;

use std::path::PathBuf;
use std::process::ExitCode;

use modatlas::printable;

use self::data::Data;
use self::previews::Previews;
use crate::culprit::Culprits;
use crate::destination::refuse_folder_in_game;
use crate::error::Error;
use crate::game::{self, GameArgument};
use crate::output::write_file;
use crate::textures::TextureArguments;
use crate::{json, names, parts, terminal};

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
    let (game, folder) = (arguments.game.game()?, &arguments.out);
    refuse_folder_in_game(&arguments.game.root, folder)?;
    let mut options = arguments.textures.options();
    options.keeps_no_pixels = false;
    let mut built = game::build_and_explain_every_name(&game, &options)?;
    site::start(folder)?;
    tiles::write(folder, &built.atlas.pages)?;
    // The previews need as much memory again.
    built.atlas.pages.iter_mut().for_each(|page| *page = page.shape());
    parts::add_problems(&mut built.atlas.problems, &game, built.catalog.stack())?;
    let names = names::all(&built);
    let previews = Previews::write(folder, &game, &built.atlas.mods, &names)?;

    let root = modatlas::internal::resolve(&arguments.game.root).unwrap_or_default();
    let title = root.file_name().unwrap_or_default().to_string_lossy();
    let culprits = Culprits::new(&game, built.catalog.stack(), &root);
    // A script, because a page opened from disk may not fetch JSON.
    write_file(&folder.join(site::DATA), |out| {
        out.write_all(b"const REPORT = ")?;
        json::write(out, &Data::new(&title, &built, &names, &previews, &culprits))
    })?;

    let summary = built.atlas.summary();
    if arguments.json {
        terminal::print_json(&summary)?;
    } else {
        let page = printable(&folder.join(site::PAGE).to_string_lossy());
        terminal::print(|out| writeln!(out, "{summary}\nOpen {page} in a browser."))?;
    }
    Ok(ExitCode::SUCCESS)
}
