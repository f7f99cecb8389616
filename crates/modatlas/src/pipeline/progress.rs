//! Watching a build from another thread, and stopping it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;

use crate::platform::clock::Stopwatch;

/// A part of a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Reading the images' headers, and their hashes if there is a cache.
    Survey,
    /// Working out every frame's size and recipe.
    Plan,
    /// Decoding, editing, trimming and storing frames.
    Load,
    /// Choosing each frame's place.
    Pack,
    /// Drawing the pages, or reading them from the cache.
    Compose,
}

impl Stage {
    /// The part of the whole that a progress bar gives this stage.
    fn span(self) -> [f32; 2] {
        match self {
            Self::Survey => [0.0, 0.08],
            Self::Plan => [0.08, 0.1],
            Self::Load => [0.1, 0.85],
            Self::Pack => [0.85, 0.87],
            Self::Compose => [0.87, 1.0],
        }
    }
}

/// A handle on one build. Its clones see and cancel the same build.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<ProgressInner>);

#[derive(Debug, Default)]
struct ProgressInner {
    /// An `f32`'s bits, which for positive numbers sort as the numbers do.
    fraction: AtomicU32,
    cancelled: AtomicBool,
    nanoseconds: [AtomicU64; 5],
}

impl Progress {
    /// How far the build is, from 0 to 1. It never goes back.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.0.fraction.load(Relaxed))
    }

    /// Stops the build once each thread has finished its current frame.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    /// The wall-clock time that `stage` has taken.
    #[doc(hidden)]
    pub fn time_in(&self, stage: Stage) -> Duration {
        Duration::from_nanos(self.0.nanoseconds[stage as usize].load(Relaxed))
    }

    pub(crate) fn enter(&self, stage: Stage, steps: usize) -> StageProgress<'_> {
        StageProgress { progress: self, stage, steps, done: AtomicU64::new(0), start: Stopwatch::start() }
    }

    pub(crate) fn reach(&self, fraction: f32) {
        self.0.fraction.fetch_max(fraction.to_bits(), Relaxed);
    }
}

/// Counts one stage's steps, and its time until dropped.
pub(crate) struct StageProgress<'a> {
    progress: &'a Progress,
    stage: Stage,
    steps: usize,
    done: AtomicU64,
    start: Stopwatch,
}

impl StageProgress<'_> {
    pub(crate) fn step(&self) {
        let done = self.done.fetch_add(1, Relaxed) + 1;
        let [from, to] = self.stage.span();
        self.progress.reach(from + (to - from) * (done as f32 / self.steps as f32).min(1.0));
    }
}

impl Drop for StageProgress<'_> {
    fn drop(&mut self) {
        let elapsed = self.start.elapsed().as_nanos() as u64;
        self.progress.0.nanoseconds[self.stage as usize].fetch_add(elapsed, Relaxed);
    }
}
