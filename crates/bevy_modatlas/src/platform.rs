//! All that depends on the machine: threads, the clock, and where a game's files are. The browser's forms are in `web/`.

#[cfg(target_os = "android")]
mod android;
#[cfg_attr(target_family = "wasm", path = "platform/web/background.rs")]
pub(crate) mod background;
#[cfg(target_family = "wasm")]
#[path = "platform/web/database.rs"]
mod database;
#[cfg_attr(target_family = "wasm", path = "platform/web/download.rs")]
pub(crate) mod download;
#[cfg_attr(target_family = "wasm", path = "platform/web/file_input.rs")]
pub(crate) mod file_input;
#[cfg(not(target_family = "wasm"))]
mod homes;
#[cfg_attr(target_family = "wasm", path = "platform/web/places.rs")]
pub(crate) mod places;
pub(crate) mod prefetch;
pub(crate) mod queue;
#[cfg_attr(target_family = "wasm", path = "platform/web/storage.rs")]
pub(crate) mod storage;
#[cfg(feature = "menu")]
#[cfg_attr(target_family = "wasm", path = "platform/web/system_fonts.rs")]
pub(crate) mod system_fonts;
#[cfg_attr(target_family = "wasm", path = "platform/web/unfinished_loads.rs")]
pub(crate) mod unfinished_loads;
#[cfg(any(feature = "render", target_family = "wasm"))]
pub(crate) mod wait;

use std::fs;
use std::num::NonZeroUsize;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

use bevy::platform::time::Instant;

/// It has one thread, which can't wait, and no files that anyone else could change.
pub(crate) const IS_BROWSER: bool = cfg!(target_family = "wasm");

/// Tablets count too.
#[cfg(all(feature = "render", not(target_family = "wasm")))]
pub(crate) fn is_phone() -> bool {
    modatlas::internal::IS_PHONE
}

#[cfg(target_family = "wasm")]
pub(crate) fn is_phone() -> bool {
    let Some(browser) = web_sys::window().map(|window| window.navigator()) else { return false };
    let name = browser.user_agent().unwrap_or_default();
    // An iPad calls itself a Mac.
    name.contains("Mobi") || name.contains("Android") || name.contains("Macintosh") && browser.max_touch_points() > 1
}

pub(crate) fn is_panicking() -> bool {
    thread::panicking()
}

/// Ignores poisoning: the panic behind it has been printed already.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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

/// The clock of files' times, where they have any.
pub(crate) fn wall_time() -> Option<SystemTime> {
    (!IS_BROWSER).then(SystemTime::now)
}

/// When a file was made, was written to, and on Unix was changed in any way.
pub(crate) fn times_of(file: &fs::Metadata) -> impl Iterator<Item = SystemTime> {
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        SystemTime::UNIX_EPOCH.checked_add(Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32))
    };
    #[cfg(not(unix))]
    let changed = None;
    [file.created().ok(), file.modified().ok(), changed].into_iter().flatten()
}
