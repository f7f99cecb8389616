//! Random choices that no update of a library can change, since recorded results depend on them.

use std::cell::Cell;
use std::ops::RangeInclusive;

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub struct Dice {
    seed: u64,
    throws: Cell<u64>,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { seed, throws: Cell::new(0) }
    }

    pub fn throw(&self) -> u64 {
        xxh3_64_with_seed(&self.throws.replace(self.throws.get() + 1).to_le_bytes(), self.seed)
    }

    pub fn among(&self, range: RangeInclusive<u32>) -> u32 {
        range.start() + (self.throw() % u64::from(range.end() - range.start() + 1)) as u32
    }

    pub fn below(&self, count: u32) -> u32 {
        self.among(0..=count - 1)
    }

    pub fn one_in(&self, count: u32) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    /// The text one time in `count`, and else none.
    pub fn maybe(&self, count: u32, text: impl Into<String>) -> String {
        if self.one_in(count) { text.into() } else { String::new() }
    }
}
