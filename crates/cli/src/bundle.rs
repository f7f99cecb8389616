//! `modatlas bundle`

mod site;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::HumanBytes;
use modatlas::internal::{BUNDLE_FOLDER, Bundled, GAME_ID_FILE, Globs, create_game_id, resolve, write_bundle};
use modatlas::{BASE, Catalog, Game, Origin, Problem, Stack, printable};

use self::site::Site;
use crate::destination::refuse_folder_in_game;
use crate::error::Error;
use crate::game::GameArgument;
use crate::words::counted;
use crate::{output, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArgument,
    /// The folder that is served, beside the game's page. The files go into its `assets`
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Base files, such as `images/logo.png`, that Bevy loads by a plain path. Those that are no sprites are left out of the bundle
    #[arg(long, value_name = "GLOB")]
    loose: Vec<String>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let loose = Globs::new(&arguments.loose).map_err(|problem| Error::Usage(problem.message))?;
    let mut game = arguments.game.game()?;
    let with_installed = Stack::open(&game)?;
    arguments.loose.iter().try_for_each(|glob| refuse_idle_glob(glob, &with_installed))?;
    refuse_folder_in_game(&arguments.game.root, &arguments.out)?;
    refuse_other_game(&arguments.game.root, &arguments.out)?;
    give_id(&game, &arguments.game.root);
    game.skips_installed = true;
    let catalog = Catalog::open(&game)?;
    let assets = arguments.out.join("assets");
    output::create_folder(&assets.join(BUNDLE_FOLDER))?;

    let (mut site, mut last) = (Site::open(&assets, &arguments.game.root.join("assets")), assets.clone());
    let bundled = write_bundle(catalog.stack(), &loose, &mut |path, content| {
        last = assets.join(path);
        site.write(path, content)
    });
    let Bundled { layers, problems } = bundled.map_err(Error::writing(&last))?;
    let written = site.finish()?;

    let errors: Vec<_> = catalog.problems().iter().chain(&problems).filter(|problem| problem.is_error()).collect();
    errors.iter().for_each(|error| terminal::remark(error));
    terminal::print(|out| {
        let width = terminal::column_width(BASE, layers.iter().map(|layer| &*layer.id));
        for layer in &layers {
            write!(out, "{:width$}  {}", printable(&layer.id), HumanBytes(layer.bytes))?;
            if layer.later_bytes > 0 {
                write!(out, ", and {} when it is read", HumanBytes(layer.later_bytes))?;
            }
            writeln!(out)?;
        }
        for info in with_installed.mods().iter().filter(|info| info.origin == Origin::Installed) {
            let zip = info.source.path().unwrap_or(Path::new(&info.id)).to_string_lossy();
            writeln!(
                out,
                "Left out, since it was installed from a menu: {}. Copy it into `mods` to ship it.",
                printable(&zip)
            )?;
        }
        writeln!(out, "{} in {}", counted(written, "file"), printable(&assets.to_string_lossy()))
    })?;
    let is_the_games_own = |error: &&Problem| error.mod_id.as_deref().is_none_or(|id| id == BASE);
    Ok(if errors.iter().any(is_the_games_own) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Its files would be overwritten. A bundle has its id only in its index.
fn refuse_other_game(root: &Path, out: &Path) -> Result<(), Error> {
    let id_in = |game: &Path| std::fs::read(game.join("assets").join(GAME_ID_FILE)).ok();
    if id_in(out).is_some() && id_in(out) != id_in(root) {
        return Err(Error::Usage("DIR holds another game's assets: give the folder of this game's page".to_owned()));
    }
    Ok(())
}

/// Without one, players would lose their mods whenever a host gives the page another folder.
fn give_id(game: &Game, root: &Path) {
    let folder = resolve(root).unwrap_or_default();
    let created = create_game_id(game, &folder.file_name().unwrap_or_default().to_string_lossy());
    if created.is_ok_and(|is_new| is_new) {
        terminal::complain("note", &format!("the game has been given an id: commit `assets/{GAME_ID_FILE}`"));
    } else if !root.join("assets").join(GAME_ID_FILE).exists() {
        let remedy = "bundle it once on your own machine, and commit that file";
        let fault = format!("without `assets/{GAME_ID_FILE}`, players' mods go by the page's folder");
        terminal::complain("warning", &format!("{fault}: {remedy}"));
    }
}

fn refuse_idle_glob(glob: &str, stack: &Stack) -> Result<(), Error> {
    let globs = Globs::new([glob]).unwrap_or_default();
    if stack.base_paths().any(|path| globs.matches(path)) {
        return Ok(());
    }
    Err(Error::Usage(format!("`--loose {glob}` matches no file: it starts within `assets`, as in `music/**`")))
}
