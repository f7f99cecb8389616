//! `modatlas pack`

mod index;

use std::collections::BTreeMap;
use std::fs;
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use modatlas::{Cache, Reservations, Severity};
use serde::de::IgnoredAny;

use self::index::Index;
use crate::destination::{refuse_cache_in_game, refuse_folder_in_game};
use crate::error::Error;
use crate::game::{self, GameArgument};
use crate::textures::TextureArguments;
use crate::{json, output, pages, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArgument,
    /// Write the pages as PNG, and atlas.json, into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The longest side of a page, up to 16384 [default: 8192]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=16_384))]
    page_size: Option<u32>,
    /// Keep transparent edges
    #[arg(long)]
    no_trim: bool,
    #[command(flatten)]
    textures: TextureArguments,
    /// How many threads load [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Keep what was decoded in this folder, and use it again
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    if let Some(out) = &arguments.out {
        refuse_folder_in_game(&arguments.game.root, out)?;
    }
    if let Some(cache) = &arguments.cache {
        refuse_cache_in_game(&arguments.game.root, cache)?;
    }
    let mut game = arguments.game.game()?;
    game.threads = arguments.threads.and_then(|threads| NonZeroUsize::new(threads.into()));
    let mut options = arguments.textures.options();
    options.page_size = arguments.page_size;
    (options.trim, options.keeps_no_pixels) = (!arguments.no_trim, false);
    options.cache = arguments.cache.map(Cache::new);
    // The process's end frees it faster.
    let mut built = ManuallyDrop::new(game::build(&game, &options, &Reservations::new())?);
    let atlas = &mut built.atlas;

    if let Some((entry, cache)) = atlas.cache_write.take().zip(options.cache)
        && let Err(error) = entry.write()
    {
        terminal::complain("warning", &format_args!("can't write the cache in {}: {error}", cache.directory.display()));
    }
    if let Some(folder) = &arguments.out {
        output::create_folder(folder)?;
        remove_earlier_pages(folder)?;
        pages::write(folder, index::PAGE_STEM, 0, &atlas.pages)?;
        output::write_file(&folder.join(index::FILE), |out| json::write(out, &Index::new(atlas)))?;
    }
    if arguments.json {
        terminal::print_json(&atlas.summary())?;
    } else {
        let serious = atlas.problems.iter().filter(|problem| problem.severity != Severity::Note);
        serious.for_each(|problem| terminal::remark(problem));
        terminal::print(|out| writeln!(out, "{}", atlas.summary()))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Those that the folder's index lists. There may be more of them than the new atlas has.
fn remove_earlier_pages(folder: &Path) -> Result<(), Error> {
    #[derive(serde::Deserialize)]
    struct Earlier {
        pages: Vec<EarlierPage>,
    }
    #[derive(serde::Deserialize)]
    struct EarlierPage {
        #[serde(default)]
        maps: BTreeMap<String, IgnoredAny>,
    }
    let text = fs::read(folder.join(index::FILE)).unwrap_or_default();
    let Ok(Earlier { pages: earlier }) = serde_json::from_slice(&text) else { return Ok(()) };
    let mut names = Vec::new();
    for (number, page) in earlier.iter().enumerate() {
        names.push(pages::file_name(index::PAGE_STEM, number));
        let maps = page.maps.keys().filter(|map| !map.contains(std::path::is_separator));
        names.extend(maps.map(|map| pages::map_file_name(index::PAGE_STEM, number, map)));
    }
    names
        .iter()
        .map(|name| folder.join(name))
        .filter(|path| path.exists())
        .try_for_each(|path| output::remove_file(&path))
}
