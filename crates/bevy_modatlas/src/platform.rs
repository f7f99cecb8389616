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

use std::num::NonZeroUsize;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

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

/// The threads for a build that leaves a running game a core to itself. Of two, that would double the wait.
pub(crate) fn threads_beside_a_game() -> Option<NonZeroUsize> {
    let cores = thread::available_parallelism().ok()?.get();
    NonZeroUsize::new(if cores > 2 { cores - 1 } else { cores })
}

/// A moment, as the time since this was first called.
pub(crate) fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}
