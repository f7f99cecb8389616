//! A sprite's frames as a function of time. `batch/lists.wgsl` does the same sums.

use std::sync::Arc;

use bevy::prelude::*;
use modatlas::Play;

use super::listed::ListedSprite;
use crate::atlas::handles::{FrameHandles, SpriteHandles};
use crate::draw::facing::Facing;

/// Whole numbers keep their precision however long the game runs. This one counts both milliseconds and sixtieths.
const TICKS_PER_SECOND: f64 = 6000.0;
/// About a day. Sums of two stay within an `i32`.
const LONGEST: f64 = (1 << 29) as f64;

/// It wraps after eight days.
pub(crate) fn ticks_of_clock(time: &Time<Virtual>) -> i32 {
    (time.elapsed_secs_f64() * TICKS_PER_SECOND) as i64 as i32
}

/// Which frame a listed sprite shows.
#[derive(Clone, Copy)]
pub(crate) enum Moment {
    Frame(u32),
    /// The ticks by which it is ahead of the clock.
    Phase(i32),
}

impl Moment {
    #[inline]
    pub fn of(sprite: &ListedSprite) -> Self {
        match sprite.frame {
            Some(frame) => Self::Frame(frame.into()),
            None => Self::Phase((sprite.phase * TICKS_PER_SECOND) as i64 as i32),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Animation {
    pub sprite: Arc<SpriteHandles>,
    /// The tick at which each frame ends.
    pub ends: Arc<[u32]>,
    /// The ticks after which it repeats, or 0.
    pub cycle: u32,
    /// How far from its anchor it can draw, however it is turned or flipped.
    pub reach: f32,
}

impl Animation {
    pub fn of(sprite: Arc<SpriteHandles>) -> Self {
        let ticks = |seconds: f32| (f64::from(seconds) * TICKS_PER_SECOND).round().clamp(1.0, LONGEST) as u32;
        let frames = &sprite.frames[..sprite.length as usize];
        let ends: Arc<[_]> = frames.iter().map(|frame| ticks(frame.starts_at + frame.seconds)).collect();
        let cycle = match (sprite.play(), &ends[..]) {
            (Some(Play::PingPong), [first, .., before_last, last]) => last + before_last.saturating_sub(*first),
            (None | Some(Play::Once), _) => 0,
            _ => ends[ends.len() - 1],
        };
        let corner = sprite.anchor.abs() + 0.5;
        let reach = sprite.frames.iter().map(|frame| (frame.size * corner).length()).fold(0.0, f32::max);
        Self { sprite, ends, cycle, reach }
    }

    /// Those of the facing that an entity shows by default.
    pub fn frames(&self) -> &[FrameHandles] {
        let first = usize::from(Facing::default().nearest_in(&self.sprite)) * self.ends.len();
        &self.sprite.frames[first..][..self.ends.len()]
    }

    /// Where a ping-pong's way back starts.
    pub fn start_of_last(&self) -> u32 {
        self.ends.len().checked_sub(2).map_or(0, |before_last| self.ends[before_last])
    }

    pub fn frame_at(&self, moment: Moment, clock: i32) -> usize {
        let time = match moment {
            Moment::Frame(frame) => return frame as usize % self.ends.len(),
            Moment::Phase(phase) => clock.wrapping_add(phase),
        };
        let end = self.ends[self.ends.len() - 1];
        let time = match time.checked_rem_euclid(self.cycle as i32) {
            Some(time) if time as u32 >= end => self.start_of_last() - 1 - (time as u32 - end),
            Some(time) => time as u32,
            None if self.sprite.play().is_none() => 0,
            None => time.clamp(0, end as i32 - 1) as u32,
        };
        self.ends.partition_point(|&end| end <= time)
    }

    /// Where a frame's trimmed rect lies around the anchor.
    pub fn rect_of(&self, frame: &FrameHandles, flip: BVec2) -> Rect {
        let (size, anchor) = frame.quad(frame.size, self.sprite.anchor, flip);
        let min = size * (-anchor - 0.5);
        Rect { min, max: min + size }
    }
}
