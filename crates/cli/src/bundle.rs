//! `modatlas bundle`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use indicatif::HumanBytes;
use modatlas::internal::{BUNDLE_FOLDER, Bundled, write_bundle};
use modatlas::{BASE, Catalog, Globs, Problem, Stack, normalize, printable};

use crate::destination::refuse_folder_in_game;
use crate::error::Error;
use crate::game::GameArgument;
use crate::words::counted;
use crate::{output, terminal};

/// From here on, sounds and data make a player wait noticeably for the first sprite.
const MUCH: u64 = 8 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArgument,
    /// The folder that is served, beside the game's page. The files go into its `assets`
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Base files, such as `music/**`, to write only as they are, for Bevy to fetch when the game asks
    #[arg(long, value_name = "GLOB")]
    loose: Vec<String>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let loose = Globs::new(&arguments.loose).map_err(|problem| Error::Usage(problem.message))?;
    let catalog = Catalog::open(&arguments.game.game())?;
    arguments.loose.iter().try_for_each(|glob| refuse_idle_glob(glob, catalog.stack()))?;
    refuse_folder_in_game(&arguments.game.root, &arguments.out)?;
    let assets = arguments.out.join("assets");
    output::create_folder(&assets.join(BUNDLE_FOLDER))?;

    let (mut written, mut last) = (BTreeSet::new(), assets.clone());
    let bundled = write_bundle(catalog.stack(), &loose, &mut |path, content| {
        last = assets.join(path);
        written.insert(last.clone());
        write_if_changed(&last, content)
    });
    let Bundled { layers, problems } = bundled.map_err(Error::writing(&last))?;
    remove_old_pieces(&assets.join(BUNDLE_FOLDER), &written).map_err(Error::writing(&assets))?;

    let errors: Vec<_> = catalog.problems().iter().chain(&problems).filter(|problem| problem.is_error()).collect();
    errors.iter().for_each(|error| terminal::remark(error));
    terminal::print(|out| {
        let width = terminal::column_width(BASE, layers.iter().map(|layer| &*layer.id));
        for layer in &layers {
            writeln!(out, "{:width$}  {}", printable(&layer.id), HumanBytes(layer.bytes))?;
        }
        let other_bytes = layers[0].other_bytes;
        if other_bytes >= MUCH {
            writeln!(
                out,
                "The base has {} that is no art. `--loose` keeps it out of the wait.",
                HumanBytes(other_bytes)
            )?;
        }
        writeln!(out, "{} in {}", counted(written.len(), "file"), printable(&assets.to_string_lossy()))
    })?;
    let is_the_games_own = |error: &&Problem| error.mod_id.as_deref().is_none_or(|id| id == BASE);
    Ok(if errors.iter().any(is_the_games_own) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn refuse_idle_glob(glob: &str, stack: &Stack) -> Result<(), Error> {
    let globs = Globs::new([glob]).unwrap_or_default();
    let mut of_base = stack.every_file_below("").take_while(|file| file.mod_id() == BASE);
    if of_base.any(|file| globs.matches(&normalize(file.path()))) {
        return Ok(());
    }
    Err(Error::Usage(format!("`--loose {glob}` matches no file: it starts within `assets`, as in `music/**`")))
}

/// DIR may be the game itself, whose files are then left alone. An upload by date skips the unchanged ones too.
fn write_if_changed(path: &Path, content: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, content)
}

fn remove_old_pieces(folder: &Path, written: &BTreeSet<PathBuf>) -> io::Result<()> {
    let is_hash = |stem: &str| stem.len() == 16 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        let is_piece = name.to_str().and_then(|name| name.strip_suffix(".bin")).is_some_and(is_hash);
        if is_piece && !written.contains(&folder.join(&name)) {
            fs::remove_file(folder.join(name))?;
        }
    }
    Ok(())
}
