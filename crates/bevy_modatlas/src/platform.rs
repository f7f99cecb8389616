//! Work on threads of our own. Each of Bevy's pools has a job that a build would hold up.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

/// Dropping it lets the thread run on, and drop its result there.
pub(crate) struct Background<T>(JoinHandle<T>);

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

    /// Waits for the result. A panic has been printed already.
    pub fn join(self) -> Result<T, String> {
        self.0.join().map_err(|_| "a loading thread panicked".to_owned())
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
