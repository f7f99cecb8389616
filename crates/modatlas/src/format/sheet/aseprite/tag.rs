//! A named run of frames, and how it plays.

use std::ops::Range;

use crate::common::problem::Problem;
use crate::format::definition::Play;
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
    /// The order in which it shows its `frames`. A sprite has no count of repeats, so they are written out.
    pub fn unroll(&self, frames: &[usize]) -> (Vec<usize>, Play) {
        let mut pass = frames.to_vec();
        if self.is_reversed {
            pass.reverse();
        }
        let mut shown = pass.clone();
        for _ in 1..self.repeat {
            if self.is_ping_pong {
                pass.reverse();
            }
            // It turns round on a frame without showing that twice.
            shown.extend(pass.iter().skip(usize::from(self.is_ping_pong && pass.len() > 1)));
        }
        let endless = if self.is_ping_pong { Play::PingPong } else { Play::Loop };
        (shown, if self.repeat > 0 { Play::Once } else { endless })
    }

    pub fn past_the_end(&self, count: usize) -> Problem {
        let Self { name, frames: Range { start, end }, .. } = self;
        invalid(format!("the tag `{name}` runs from frame {start} to {}, but there are {count}", *end as i64 - 1))
    }
}
