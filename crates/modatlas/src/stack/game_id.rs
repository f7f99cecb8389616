//! The name under which a game keeps the player's files. It lies among the base's files, and so outlasts any update.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;

use super::files::read_path;
use super::files::source::Source;
use super::game::Game;
use crate::platform::disk;

/// It is not hidden, since packaging tools leave hidden files out.
pub const GAME_ID_FILE: &str = "modatlas-id.txt";
const LONGEST_FILE: u64 = 4096;
const LONGEST_ID: usize = 100;

/// `None` if the base has none.
pub async fn game_id(game: &Game) -> io::Result<Option<String>> {
    let read = match &game.base {
        Source::Path(base) if disk::is_folder(base) => read_path(&base.join(GAME_ID_FILE), LONGEST_FILE),
        Source::Packaged { path, package } => {
            let contents = package.contents().await.map_err(|problem| io::Error::other(problem.message))?;
            contents.read(&format!("{path}/{GAME_ID_FILE}"), LONGEST_FILE).unwrap_or(Ok(Vec::new()))
        }
        _ => return Ok(None),
    };
    let id = match read {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => as_folder_name(&read?),
    };
    Ok((!id.is_empty()).then_some(id))
}

/// Gives the game an id that starts with `name`, unless it has one. Returns whether it has written the file.
///
/// A CI server gets none: it throws its files away, so each release would have another.
pub fn create_game_id(game: &Game, name: &str) -> io::Result<bool> {
    let Some(base) = game.base.path() else { return Ok(false) };
    let path = base.join(GAME_ID_FILE);
    if !disk::is_folder(base) || disk::exists(&path) || std::env::var_os("CI").is_some() {
        return Ok(false);
    }
    disk::replace(&path, format!("{}\n", fresh_id(name, base)).as_bytes())?;
    Ok(true)
}

fn fresh_id(name: &str, base: &Path) -> String {
    let random = format!("{:016x}", RandomState::new().hash_one(base));
    let mut name = as_folder_name(name.as_bytes());
    name.truncate(LONGEST_ID / 2);
    if name.is_empty() { random } else { format!("{name}-{random}") }
}

/// Only what is safe in a path on every system counts, so neither does the encoding or the line's ending.
fn as_folder_name(text: &[u8]) -> String {
    let safe = text.iter().filter(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    safe.take(LONGEST_ID).map(|&byte| char::from(byte)).collect()
}
