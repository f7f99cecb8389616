//! Where the player's files are in the user's data folder, and bringing them there from where they were.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use bevy::log::warn;

/// The home in `data` of the game with this `id`, or else of the `executable`. It need not exist.
pub(super) fn home_in(data: &Path, id: Option<&str>, executable: &Path) -> Option<PathBuf> {
    let by_executable = data.join(executable.file_stem()?).join("mods");
    let home = id.map_or(by_executable.clone(), |id| data.join(id).join("mods"));
    if home.is_dir() {
        return Some(home);
    }
    let earlier = if by_executable.is_dir() { Some(by_executable) } else { home_of_other_version(data, executable) };
    let Some(earlier) = earlier else { return Some(home) };
    match adopt(&earlier, &home) {
        // Another process of the game may have been quicker.
        Err(error) if !home.is_dir() => {
            warn!("the player's mods stay in {earlier:?} for now: {error}");
            Some(earlier)
        }
        _ => Some(home),
    }
}

/// Moves all but the player's choices `from` a folder `to` a new one, and returns where the mods are then.
#[cfg(any(target_os = "android", test))]
pub(super) fn move_mods(from: &Path, to: &Path) -> PathBuf {
    const CHOICES: &str = "load_order.ron";
    if !to.exists() && from.is_dir() && fs::rename(from, to).is_err() {
        return from.to_owned();
    }
    // On every start, since the last one may have ended between the two steps.
    if to.join(CHOICES).exists() && !from.join(CHOICES).exists() {
        _ = fs::create_dir_all(from).and_then(|()| fs::rename(to.join(CHOICES), from.join(CHOICES)));
    }
    to.to_owned()
}

/// For `tanks-1.1.exe`, the home of `tanks-1.0.exe`: of several, the one that was changed last.
fn home_of_other_version(data: &Path, executable: &Path) -> Option<PathBuf> {
    let (title, version) = split_at_number(executable.file_name()?)?;
    // `doom2` is no version of `doom3`.
    if title.is_empty() || !matches!(version.trim_start_matches(char::is_numeric).as_bytes(), [b'.', b'0'..=b'9', ..]) {
        return None;
    }
    let has_title = |folder: &fs::DirEntry| split_at_number(&folder.file_name()).is_some_and(|(it, _)| it == title);
    let homes = fs::read_dir(data).ok()?.flatten().filter(has_title).map(|folder| folder.path().join("mods"));
    let dated = homes.filter_map(|home| Some((home.join("load_order.ron").metadata().ok()?.modified().ok()?, home)));
    dated.max().map(|(_, home)| home)
}

/// Before its first number with a dot, or else its last: `quake2-` and `1.10.exe`.
fn split_at_number(name: &OsStr) -> Option<(&str, &str)> {
    let name = name.to_str()?;
    let numbers = name.match_indices(|letter: char| letter.is_ascii_digit()).map(|(at, _)| at);
    let mut starts =
        numbers.filter(|&at| !name[..at].ends_with(|letter: char| letter.is_ascii_digit() || letter == '.'));
    let is_dotted = |at: &usize| name[*at..].trim_start_matches(char::is_numeric).starts_with('.');
    let start = starts.clone().find(is_dotted).or_else(|| starts.next_back())?;
    Some(name.split_at(start))
}

/// The earlier home stays, since another game whose executable has that name may still use it.
fn adopt(earlier: &Path, home: &Path) -> io::Result<()> {
    let unfinished = home.with_file_name(format!(".mods-{}", std::process::id()));
    let adopted = duplicate(earlier, &unfinished).and_then(|()| fs::rename(&unfinished, home));
    _ = fs::remove_dir_all(unfinished);
    adopted
}

/// By hard links where there are any, which take no time and no room.
fn duplicate(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (original, copy, kind) = (entry.path(), to.join(entry.file_name()), entry.file_type()?);
        if kind.is_dir() {
            duplicate(&original, &copy)?;
        } else if kind.is_symlink() {
            link(&fs::read_link(&original)?, &copy)?;
        } else if original.extension() == Some("ron".as_ref()) || fs::hard_link(&original, &copy).is_err() {
            // Choices may be edited in place and lists are locked, so each game needs its own.
            fs::copy(&original, &copy)?;
        }
    }
    Ok(())
}

#[cfg(unix)]
use std::os::unix::fs::symlink as link;

#[cfg(windows)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if path.with_file_name(target).is_dir() { symlink_dir(target, path) } else { symlink_file(target, path) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(files: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, file).unwrap();
        }
        folder
    }

    #[test]
    fn two_games_of_one_executables_name_each_adopt_all_that_it_stored() {
        let stored = ["game/mods/load_order.ron", "game/mods/.installed/1/a.zip", "game/mods/own/images/a.png"];
        let data = folder_with(&stored);
        let [tanks, farm] =
            ["tanks-1f", "farm-2e"].map(|id| home_in(data.path(), Some(id), "game.exe".as_ref()).unwrap());
        fs::remove_dir_all(tanks.join(".installed")).unwrap();
        fs::write(tanks.join("load_order.ron"), "changed").unwrap();
        for file in stored {
            assert_eq!(fs::read_to_string(farm.join(&file["game/mods/".len()..])).unwrap(), file);
        }
        assert_eq!(home_in(data.path(), Some("tanks-1f"), "game.exe".as_ref()).as_ref(), Some(&tanks));
        assert!(!tanks.join(".installed").exists(), "it was adopted twice");
    }

    #[test]
    fn the_home_of_another_version_is_adopted_and_that_of_another_game_is_not() {
        let homes = ["tanks-1.9", "quake2-0", "doom2"].map(|name| format!("{name}/mods/load_order.ron"));
        let data = folder_with(&homes.each_ref().map(String::as_str));
        for (id, executable, adopted) in [
            ("a", "tanks-1.10.exe", Some(&homes[0])),
            ("b", "tanks-2.0.1", Some(&homes[0])),
            ("c", "quake2-1.0", Some(&homes[1])),
            ("d", "quake3-1.0", None),
            ("e", "doom3.exe", None),
        ] {
            let home = home_in(data.path(), Some(id), executable.as_ref()).unwrap();
            assert_eq!(fs::read_to_string(home.join("load_order.ron")).ok().as_ref(), adopted, "{executable}");
        }
    }

    #[test]
    fn mods_move_out_of_the_backup_and_the_choices_stay() {
        let app = folder_with(&["files/mods/load_order.ron", "files/mods/.installed/1/a.zip", "no_backup/other"]);
        let (from, to) = (app.path().join("files/mods"), app.path().join("no_backup/mods"));
        for _ in 0..2 {
            assert_eq!(move_mods(&from, &to), to);
            assert!(from.join("load_order.ron").exists() && to.join(".installed/1/a.zip").exists());
            assert!(!to.join("load_order.ron").exists() && !from.join(".installed").exists());
        }
    }
}
