//! The time.

use std::time::{Duration, Instant, SystemTime};

/// Measures the time since it was started.
#[derive(Clone, Copy)]
pub(crate) struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn elapsed(&self) -> Duration {
        self.0.elapsed()
    }
}

/// The time of day, as files' times are given.
pub(crate) fn now() -> SystemTime {
    SystemTime::now()
}
