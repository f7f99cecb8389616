//! Which frame an animation shows.

use std::time::Duration;

use bevy::prelude::*;
use modatlas::Play;

use crate::atlas::handles::SpriteHandles;

/// Where an [`AtlasSprite`](crate::AtlasSprite)'s or `AtlasNode`'s animation is. It runs on
/// `Time<Virtual>`, keeps its place when the atlas is replaced, and starts afresh when the name is.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::playback"]
pub struct Playback {
    /// 1 is the sprite's own speed. It doesn't run backwards.
    pub speed: f32,
    /// Holds the current frame.
    pub paused: bool,
    frame: u32,
    /// The place in the cycle, which for a ping-pong is longer than the frames.
    step: u32,
    /// Seconds into the step. After a seek, into the cycle.
    elapsed: f32,
    /// The step's seconds, kept here so that most updates read nothing else.
    due: f32,
    has_ended: bool,
}

/// Marks what has an animation to play, so that stills cost nothing.
#[derive(Component)]
pub(crate) struct Playing;

/// Triggered on an entity whose `play: Once` animation has shown its last frame in full.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct AnimationEnded {
    /// Whose animation it was.
    pub entity: Entity,
}

impl Default for Playback {
    fn default() -> Self {
        Self { speed: 1.0, paused: false, frame: 0, step: 0, elapsed: 0.0, due: 0.0, has_ended: false }
    }
}

impl Playback {
    /// Sets [`speed`](Self::speed).
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Starts `time` into the animation, so that a crowd doesn't move in step.
    pub fn starting_at(mut self, time: Duration) -> Self {
        self.seek(time);
        self
    }

    /// Jumps to `time` from the animation's start, paused or not.
    pub fn seek(&mut self, time: Duration) {
        (self.step, self.elapsed, self.has_ended) = (0, time.as_secs_f32(), false);
        // Tells it from a step that is under way.
        self.due = 0.0;
    }

    /// The frame that was last drawn.
    pub fn frame(&self) -> usize {
        self.frame as usize
    }

    /// Whether a `play: Once` animation is over.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Back to the start, unless the game has just asked for another place.
    pub(super) fn rewind(&mut self) {
        if self.due > 0.0 {
            self.seek(Duration::ZERO);
        }
    }

    /// Finds its frame in `sprite`, which may have other frames than the one before.
    pub(super) fn settle(&mut self, sprite: &SpriteHandles, chosen: Option<usize>) {
        self.has_ended &= sprite.play == Play::Once;
        self.step = if self.has_ended { steps(sprite) - 1 } else { self.step % steps(sprite) };
        self.enter_step(sprite);
        if self.elapsed >= self.due {
            self.catch_up(sprite, false);
        }
        // A mod may have fewer frames than the game counts on.
        self.frame = chosen.map_or(self.frame, |chosen| (chosen % sprite.frames.len()) as u32);
    }

    /// Lets time pass, and says whether [`advance`](Self::advance) is due.
    #[inline]
    pub(super) fn tick(&mut self, seconds: f32) -> bool {
        if !self.paused && !self.has_ended {
            self.elapsed += (seconds * self.speed).max(0.0);
        }
        self.elapsed >= self.due
    }

    /// Moves on to the frame that is due, and says whether that ended the animation.
    #[inline]
    pub(super) fn advance(&mut self, sprite: &SpriteHandles) -> bool {
        self.catch_up(sprite, true);
        self.has_ended
    }

    #[inline]
    fn catch_up(&mut self, sprite: &SpriteHandles, may_end: bool) {
        let steps = steps(sprite);
        // The second round is only for a jump past a whole cycle.
        for _ in 0..2 {
            let mut cycle = 0.0;
            for _ in 0..steps {
                if self.elapsed < self.due {
                    return;
                }
                if sprite.play == Play::Once && self.step + 1 == steps {
                    (self.has_ended, self.elapsed) = (may_end, if may_end { 0.0 } else { self.due });
                    return;
                }
                (self.elapsed, cycle) = (self.elapsed - self.due, cycle + self.due);
                self.step = if self.step + 1 == steps { 0 } else { self.step + 1 };
                self.enter_step(sprite);
            }
            self.elapsed = (self.elapsed % cycle).max(0.0);
        }
    }

    #[inline]
    fn enter_step(&mut self, sprite: &SpriteHandles) {
        let last = sprite.frames.len() as u32 - 1;
        self.frame = if self.step <= last { self.step } else { 2 * last - self.step };
        self.due = sprite.frames[self.frame as usize].seconds;
    }
}

#[inline]
fn steps(sprite: &SpriteHandles) -> u32 {
    let frames = sprite.frames.len() as u32;
    if sprite.play == Play::PingPong { (2 * frames - 2).max(1) } else { frames }
}
