//! All that depends on the machine: threads, the clock, and where a game's files are.

use std::num::NonZeroUsize;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use bevy::asset::io::file::FileAssetReader;
use modatlas::{Cache, Game};

/// Work on a thread of our own, since each of Bevy's pools has a job that a build would hold up.
/// Dropping it lets the thread run on, and drop its result there.
pub(crate) struct Background<T>(JoinHandle<T>);

/// The panic has been printed already.
pub(crate) struct Panicked;

impl<T: Send + 'static> Background<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(
            thread::Builder::new()
                .name("modatlas".to_owned())
                .spawn(work)
                .expect("the system should be able to start a thread"),
        )
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    /// Waits for the result.
    pub fn join(self) -> Result<T, Panicked> {
        self.0.join().map_err(|_| Panicked)
    }
}

/// Ignores poisoning: the panic behind it has been printed already.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Frees something large without spending the frame on it.
pub(crate) fn discard(garbage: impl Send + 'static) {
    Background::start(move || drop(garbage));
}

/// The threads for a build that leaves a running game a core to itself.
pub(crate) fn all_cores_but_one() -> Option<NonZeroUsize> {
    thread::available_parallelism().ok().map(|cores| NonZeroUsize::new(cores.get() - 1).unwrap_or(cores))
}

/// A moment, as the time since this was first called.
pub(crate) fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

pub(crate) fn default_cache() -> Option<Cache> {
    let directory = directories::BaseDirs::new()?.cache_dir().join("modatlas");
    Some(Cache::new(directory.join(std::env::current_exe().ok()?.file_stem()?)))
}

/// The game whose base is `AssetPlugin`'s `file_path`, with `mods/` beside that.
pub(crate) fn game_around(file_path: &str) -> Game {
    let assets = FileAssetReader::get_base_path().join(file_path);
    let mut game = Game::at(if assets.file_name().is_some() { assets.with_file_name("") } else { assets.join("..") });
    game.base = assets.into();
    game
}
