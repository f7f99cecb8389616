//! A named run of frames, and how it plays.

use std::ops::Range;

use crate::common::problem::Problem;
use crate::format::sheet::contents::invalid;

#[derive(Clone, Default)]
pub(super) struct Tag {
    /// Normalized.
    pub name: String,
    pub frames: Range<usize>,
    pub is_reversed: bool,
    pub is_ping_pong: bool,
    /// How often it plays, each way counting once. 0 is for ever.
    pub repeat: usize,
}

impl Tag {
    pub fn past_the_end(&self, count: usize) -> Problem {
        let Self { name, frames: Range { start, end }, .. } = self;
        invalid(format!("the tag `{name}` runs from frame {start} to {}, but there are {count}", *end as i64 - 1))
    }
}
