//! One author's steps, and what they may cost.

use super::select::VISIT;
use super::step::{Patch, Step};
use super::tree::{Author, Tree};

/// Steps that stand together in one patch.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub patch: &'a Patch,
    pub steps: &'a [Step],
    /// Above 0.
    pub author: Author,
    /// For all of the author's batches together.
    pub allowance: Allowance,
}

#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub work: u64,
    pub bytes: u64,
}

impl Allowance {
    /// However small its share, an author may look over the `tree` many times, double it, and add its own text.
    pub fn at_least_for(self, tree: &Tree, own_bytes: u64) -> Self {
        let (work, bytes) = (64 * VISIT * (tree.value_count() as u64 + own_bytes), tree.text_bytes() as u64);
        Self { work: self.work.max(work), bytes: self.bytes.max(bytes) + 8 * own_bytes }
    }
}

/// A batch, and a step within it.
pub(crate) type Place = (usize, usize);
