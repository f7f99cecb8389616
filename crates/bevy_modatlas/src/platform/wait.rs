//! Timing a wait that needs frames to end.

use std::time::Duration;

use super::now;

/// Time spent waiting. A stall, a sleep or a hidden tab must not use it all up.
pub(crate) struct Wait {
    total: Duration,
    last_frame: Duration,
}

impl Wait {
    pub fn new() -> Self {
        Self { total: Duration::ZERO, last_frame: now() }
    }

    /// To be called in each frame.
    pub fn so_far(&mut self) -> Duration {
        const LONGEST_FRAME: Duration = Duration::from_millis(100);
        let now = now();
        self.total += (now - std::mem::replace(&mut self.last_frame, now)).min(LONGEST_FRAME);
        self.total
    }
}
