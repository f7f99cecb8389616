//! What users have stored must open whole in every later release. The files in `tests/released` were written for the
//! first, so they are never edited.

mod files;
mod scene;

use std::fs;
use std::path::Path;

use crate::headless::harness::GameFolder;

/// A copy of the stored game, which a test may write to.
fn stored_game() -> GameFolder {
    fn copy(from: &Path, to: &Path) {
        if from.is_dir() {
            fs::create_dir_all(to).unwrap();
            fs::read_dir(from).unwrap().flatten().for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
        } else {
            fs::copy(from, to).unwrap();
        }
    }
    let game = GameFolder::new();
    game.remove("assets");
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("released/game"), &game.path(""));
    game
}
