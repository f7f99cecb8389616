//! `modatlas new`

mod fit;
mod starter;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use modatlas::internal::normalize;
use modatlas::{BASE, Game, Stack, printable};

use self::fit::fit;
use self::starter::Starter;
use crate::error::Error;
use crate::game::is_game;
use crate::output::{create_folder, write_file};
use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// The mod's id, and its folder's name: letters, digits, `_` and `-`
    id: String,
    /// The game whose folders it follows [default: the one that it goes into, or the current folder]
    game: Option<PathBuf>,
    /// Where its folder goes [default: the game's `mods`, or without a game the current folder]
    #[arg(long = "in", value_name = "DIR")]
    parent: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let id = normalize(&arguments.id);
    check_id(&id).map_err(|rule| Error::Usage(format!("`{}` can't be a mod's id: {rule}", arguments.id)))?;
    let here = is_game(Path::new("")).then(PathBuf::new);
    let mods_of_game = arguments.game.as_ref().or(here.as_ref()).map(|root| root.join("mods"));
    let parent = arguments.parent.or(mods_of_game).unwrap_or_default();
    let host = game_of_mods_folder(&parent);
    let root = arguments.game.or(host.clone()).or(here);
    let starter = root.as_ref().map_or(Ok(Starter::usual(&id)), |root| fit(&id, root))?;

    let folder = parent.join(&*id);
    if let Some(root) = host.as_ref().filter(|_| !folder.exists()) {
        check_id_is_free(&id, root)?;
    }
    create_folder(&parent)?;
    fs::create_dir(&folder).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Error::Usage(format!("{} exists already", folder.display())),
        _ => Error::writing(&folder)(error),
    })?;
    for (path, content) in starter.files() {
        let path = folder.join(path);
        create_folder(path.parent().unwrap_or(&folder))?;
        write_file(&path, |out| out.write_all(&content))?;
    }

    let shown = folder.display();
    let game = match &root {
        None => " GAME".to_owned(),
        Some(root) if root.as_os_str().is_empty() => String::new(),
        Some(root) => format!(" {}", root.display()),
    };
    let added = if host.is_some() && host == root { String::new() } else { format!(" --mod {shown}") };
    let advice = format!("Made {shown}. After each change, run `modatlas check{game}{added} --only {id}`.");
    terminal::print(|out| writeln!(out, "{}", printable(&advice)))?;
    Ok(ExitCode::SUCCESS)
}

/// The new mod would lose to an installed one of its id.
fn check_id_is_free(id: &str, root: &Path) -> Result<(), Error> {
    match Stack::open(&Game::at(root))?.mods().iter().find(|info| info.id == id).and_then(|info| info.source.path()) {
        Some(other) => Err(Error::Usage(format!("{} has the id `{id}` already", other.display()))),
        None => Ok(()),
    }
}

/// The game whose `mods` is `folder`, which need not exist yet.
fn game_of_mods_folder(folder: &Path) -> Option<PathBuf> {
    let owner =
        |folder: &Path| folder.parent().filter(|root| folder.ends_with("mods") && is_game(root)).map(Into::into);
    // A path such as `.` doesn't show the folder's name.
    owner(folder).or_else(|| owner(&modatlas::internal::resolve(&Path::new(".").join(folder)).ok()?))
}

/// The id becomes a folder's name on every system, and a string in RON.
fn check_id(id: &str) -> Result<(), &'static str> {
    let is_device = ["con", "prn", "aux", "nul"].contains(&id)
        || matches!(id.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
    if !id.starts_with(char::is_alphanumeric) || !id.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
        Err("start with a letter or digit, and use only those, `_` and `-`")
    } else if id.len() > 100 {
        Err("it is longer than 100 bytes")
    } else if id == BASE {
        Err("that is the game's own")
    } else if is_device {
        Err("Windows allows no folder of that name")
    } else {
        Ok(())
    }
}
