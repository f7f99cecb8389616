//! Telling a file, or the running program, from its next edition without reading it.

use std::path::Path;
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_64;

/// Its length, and when it was last written to. A browser knows neither.
pub(crate) fn of_file(path: &Path) -> Option<(u64, u128)> {
    let file = path.metadata().ok()?;
    let written = file.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    Some((file.len(), written.as_nanos()))
}

/// A number that changes when the game is updated or compiled again.
pub fn program_edition() -> u64 {
    let edition = std::env::current_exe().ok().and_then(|program| of_file(&program));
    xxh3_64(format!("{edition:?}").as_bytes())
}
