//! Work beside the game's, on threads.

use std::thread::{self, JoinHandle};
use std::time::Duration;

use bevy::tasks::futures_lite::future::block_on;

/// Work on a thread of our own, since each of Bevy's pools has a job that a build would hold up.
/// Dropping it lets the thread run on, and drop its result there.
#[derive(Debug)]
pub(crate) struct Background<T>(JoinHandle<T>);

/// The panic has been printed already.
pub(crate) struct Panicked;

impl<T: Send + 'static> Background<T> {
    pub fn start(work: impl AsyncFnOnce() -> T + Send + 'static) -> Self {
        let started = thread::Builder::new().name("modatlas".to_owned()).spawn(|| block_on(work()));
        Self(started.expect("the system should be able to start a thread"))
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    /// Waits for the result.
    pub fn join(self) -> Result<T, Panicked> {
        self.0.join().map_err(|_| Panicked)
    }
}

/// Threads need no turn.
pub(crate) fn give_a_turn(_: Duration) {}

/// Frees something large without spending the frame on it.
pub(crate) fn discard(garbage: impl Send + 'static) {
    Background::start(async move || drop(garbage));
}
