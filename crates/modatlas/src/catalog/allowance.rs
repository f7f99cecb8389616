//! The limits on what the mods' definitions and sheets take, before anything is planned.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};

use crate::common::layer_id::LayerId;
use crate::common::limits::Limits;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::show_bytes;
use crate::platform::workers::{self, lock};

/// The largest image file that may be read from a layer, in a build of so much `memory`. Each thread may hold one.
pub(super) fn largest_file(limits: &Limits, memory: u64, layer: LayerId) -> u64 {
    let share = if layer.is_mod() { memory / 4 / workers::pool_size() as u64 } else { u64::MAX };
    limits.file_bytes.min(share)
}

/// What one mod's files have come to so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// Definitions, parts, regions, sheet images and problems.
    pub entries: usize,
    pub text_bytes: u64,
    pub memory: u64,
}

/// Shared by the threads that read the mods.
pub(super) struct Allowance<'a> {
    limits: &'a Limits,
    /// Of the whole build.
    memory: u64,
    used: AtomicU64,
    large_file: Mutex<()>,
}

impl<'a> Allowance<'a> {
    pub fn new(limits: &'a Limits, memory: u64) -> Self {
        Self { limits, memory, used: AtomicU64::new(0), large_file: Mutex::new(()) }
    }

    /// Parsing can take a hundred times the memory of the text.
    pub fn largest_text(&self) -> u64 {
        self.limits.text_bytes.min(self.memory / 128)
    }

    pub fn largest_file(&self, layer: LayerId) -> u64 {
        largest_file(self.limits, self.memory, layer)
    }

    /// So large files are parsed one at a time.
    pub fn wait_to_parse(&self, text_bytes: usize) -> Option<MutexGuard<'_, ()>> {
        (text_bytes > 128 << 10).then(|| lock(&self.large_file))
    }

    fn for_all_mods(&self) -> u64 {
        self.memory / 4
    }

    /// Adds `more` to a mod's `usage`, and fails if that alone is past a limit.
    pub fn charge(&self, usage: &mut Usage, more: Usage) -> Result<(), Box<Problem>> {
        usage.entries += more.entries;
        usage.text_bytes += more.text_bytes;
        usage.memory += more.memory;
        self.used.fetch_add(more.memory, Relaxed);
        let most_text = self.limits.text_bytes.saturating_mul(2);
        let message = if usage.entries > self.limits.entries {
            format!("it holds more than the limit of {} definitions", self.limits.entries)
        } else if usage.text_bytes > most_text {
            format!("its definitions and sheets are past the limit of {} in all", show_bytes(most_text))
        } else if usage.memory > self.for_all_mods() {
            return Err(self.too_large(usage.memory).into());
        } else {
            return Ok(());
        };
        Err(Problem::new(ProblemCode::LimitExceeded, message).into())
    }

    /// Whether the mods together are past the limit. From then on they are only measured.
    pub fn is_spent(&self) -> bool {
        self.used.load(Relaxed) > self.for_all_mods()
    }

    /// The largest mods, until the rest fit.
    pub fn refuse_largest(&self, mut mods: Vec<(u64, &str)>) -> Vec<Problem> {
        mods.sort_unstable();
        let mut total = 0;
        let past = mods.into_iter().filter(|(bytes, _)| {
            total += bytes;
            total > self.for_all_mods()
        });
        past.map(|(bytes, id)| self.too_large(bytes).in_mod(id)).collect()
    }

    fn too_large(&self, bytes: u64) -> Problem {
        let (bytes, room) = (show_bytes(bytes), show_bytes(self.for_all_mods()));
        Problem::new(
            ProblemCode::LimitExceeded,
            format!("its definitions and sheets take at least {bytes} of memory, and there is {room} for all mods'"),
        )
    }
}
