//! Keeping the player's files, which a disk does by itself.

use modatlas::Game;

/// Runs `change`, which may read and write the files in the game's home.
pub(crate) async fn keeping<T>(_: &Game, change: impl AsyncFnOnce() -> T) -> T {
    change().await
}

pub(crate) fn failure() -> Option<String> {
    None
}

pub(crate) fn has_arrived_late() -> bool {
    false
}
