//! The time, as the browser tells it.

use std::time::{Duration, SystemTime};

/// Measures the time since it was started.
#[derive(Clone, Copy)]
pub(crate) struct Stopwatch(web_time::Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(web_time::Instant::now())
    }

    pub fn elapsed(&self) -> Duration {
        self.0.elapsed()
    }
}

pub(crate) fn now() -> SystemTime {
    SystemTime::UNIX_EPOCH + web_time::UNIX_EPOCH.elapsed().unwrap_or_default()
}
