//! Which frame an animation shows.

use std::time::Duration;

use bevy::prelude::*;
use modatlas::Play;

use crate::atlas::handles::SpriteHandles;

/// How long [`Playback::once`] shows a sprite that has no timing.
const STILL_SECONDS: f32 = 0.5;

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
    /// The most that playing once may take, in tenths of a second, or 0 to play as the sprite says.
    /// It is small since each frame reads every `Playback`.
    #[reflect(default)]
    once_within: u16,
}

/// Marks what has an animation to play, so that stills cost nothing.
#[derive(Component)]
pub(crate) struct Playing;

/// Triggered on an entity whose animation plays once, and has shown its last frame in full.
///
/// A mod can change a definition's `play: Once`. A game that counts on this uses [`Playback::once`].
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct AnimationEnded {
    /// Whose animation it was.
    pub entity: Entity,
}

impl Default for Playback {
    fn default() -> Self {
        Self { speed: 1.0, paused: false, frame: 0, step: 0, elapsed: 0.0, due: 0.0, has_ended: false, once_within: 0 }
    }
}

impl Playback {
    /// Plays the frames once and then triggers [`AnimationEnded`], whatever a mod has made of the
    /// sprite. A still or the placeholder is shown for half a second, and an animation of over ten
    /// seconds is sped up to take ten.
    ///
    /// Nothing ends while the game pauses it, or chooses its `frame`.
    pub fn once() -> Self {
        Self::once_within(Duration::from_secs(10))
    }

    /// As [`once`](Self::once), with another limit than ten seconds at [`speed`](Self::speed) 1.
    /// It counts in whole tenths of a second, from one tenth up to 109 minutes.
    pub fn once_within(longest: Duration) -> Self {
        Self { once_within: u16::try_from(longest.as_millis() / 100).unwrap_or(u16::MAX).max(1), ..default() }
    }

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

    /// Whether an animation that plays once is over.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Whether the game has asked for it to play once.
    #[inline]
    pub(super) fn is_once(&self) -> bool {
        self.once_within != 0
    }

    /// Back to the start, unless the game has just asked for another place.
    pub(super) fn rewind(&mut self) {
        if self.due > 0.0 {
            self.seek(Duration::ZERO);
        }
    }

    /// Finds its frame in `sprite`, which may have other frames than the one before.
    pub(super) fn settle(&mut self, sprite: &SpriteHandles, chosen: Option<usize>) {
        self.has_ended &= self.play(sprite) == Play::Once;
        let steps = self.steps(sprite);
        let is_at_end = self.has_ended || self.is_once() && self.step >= steps;
        self.step = if is_at_end { steps - 1 } else { self.step % steps };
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
        let (steps, play) = (self.steps(sprite), self.play(sprite));
        // The second round is only for a jump past a whole cycle.
        for _ in 0..2 {
            let mut cycle = 0.0;
            for _ in 0..steps {
                if self.elapsed < self.due {
                    return;
                }
                if play == Play::Once && self.step + 1 == steps {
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
        if self.is_once() {
            self.fit_step(sprite);
        }
    }

    /// Shortens the step so that all of them end in time.
    #[inline(never)]
    fn fit_step(&mut self, sprite: &SpriteHandles) {
        let longest = f32::from(self.once_within) / 10.0;
        self.due = if sprite.seconds.is_finite() {
            // A step of no time would end again in every update.
            (self.due * (longest / sprite.seconds).min(1.0)).max(f32::MIN_POSITIVE)
        } else {
            STILL_SECONDS.min(longest)
        };
    }

    #[inline]
    fn play(&self, sprite: &SpriteHandles) -> Play {
        if self.is_once() { Play::Once } else { sprite.play }
    }

    #[inline]
    fn steps(&self, sprite: &SpriteHandles) -> u32 {
        let frames = sprite.frames.len() as u32;
        match self.play(sprite) {
            Play::PingPong => (2 * frames - 2).max(1),
            // Frames with no timing are variants, of which the first is shown.
            Play::Once if self.is_once() && !sprite.seconds.is_finite() => 1,
            _ => frames,
        }
    }
}
