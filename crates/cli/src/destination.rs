//! Keeping what a subcommand writes out of the folders that the game reads.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use modatlas::internal::real_path;

use crate::error::Error;

/// What is written there would be sprites or a mod in the next build.
pub fn refuse_folder_in_game(game: &Path, out: &Path) -> Result<(), Error> {
    let (assets, mods) = (game.join("assets"), game.join("mods"));
    // The base's links may lead anywhere. A mod may be a link, but those within it can't lead out.
    let mut folders = vec![assets.clone(), mods.clone()];
    folders.extend(entries(&mods).map(|entry| entry.path()));
    folders.extend(links_below(&assets));

    let out = real_path(out);
    let Some(holder) = folders.iter().find(|folder| out.starts_with(real_path(folder))) else { return Ok(()) };
    let name = holder.strip_prefix(game).unwrap_or(holder).display();
    Err(Error::Usage(format!("DIR lies in the game's `{name}`, where the game would load it: give a folder elsewhere")))
}

/// As [`refuse_folder_in_game`], unless a cache is there already: searching the game for links slows a cached start.
pub fn refuse_cache_in_game(game: &Path, cache: &Path) -> Result<(), Error> {
    let is_in_use = entries(cache).any(|entry| entry.path().extension().is_some_and(|it| it == "modatlas"));
    if is_in_use { Ok(()) } else { refuse_folder_in_game(game, cache) }
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// At any depth, and below those links too.
fn links_below(root: &Path) -> Vec<PathBuf> {
    let (mut links, mut followed) = (Vec::new(), HashSet::new());
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in entries(&folder) {
            let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
            if kind.is_dir() {
                folders.push(path);
            } else if kind.is_symlink() {
                let target = real_path(&path);
                // The game doesn't follow a link back to a folder that it came through.
                let loops = folder.ancestors().take_while(|it| it.starts_with(root)).any(|it| real_path(it) == target);
                if !loops && followed.insert(target) {
                    links.push(path.clone());
                    folders.push(path);
                }
            }
        }
    }
    links
}
