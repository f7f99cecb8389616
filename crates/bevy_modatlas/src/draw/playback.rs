//! Which frame an animation shows.

use std::time::Duration;

use bevy::prelude::*;
use modatlas::Play;

use super::clock::Passed;
use super::events::Outbox;
use super::facing::Facing;
use crate::atlas::handles::SpriteHandles;

/// How long [`Playback::once`] shows a sprite that has no timing.
const STILL_SECONDS: f32 = 0.5;

/// About how many events an entity triggers in one update, however many cycles pass.
const MOST_EVENTS: usize = 32;
/// The longest that a queued clip waits for one cycle.
const QUEUE_SECONDS: f32 = 10.0;

/// Where an [`AtlasSprite`](crate::AtlasSprite)'s or `AtlasNode`'s animation is. It keeps its place when the
/// atlas is replaced or the entity turns, and starts afresh when the name changes.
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
    /// Runs on `Time<Real>` and not on `Time<Virtual>`, as a menu in a paused game must.
    #[reflect(default)]
    pub real_time: bool,
    #[reflect(default)]
    facing: u16,
    /// The seconds of the cycle before the step.
    #[reflect(default)]
    step_start: f32,
    /// Whether the first frame's events are still to come.
    #[reflect(default)]
    is_starting: bool,
    /// Whether a clip is queued, so that this cycle is the last.
    #[reflect(default)]
    pub(super) is_awaited: bool,
}

/// Marks what has an animation to play, so that stills cost nothing.
#[derive(Component)]
pub(crate) struct Playing;

impl Default for Playback {
    fn default() -> Self {
        Self {
            speed: 1.0,
            paused: false,
            frame: 0,
            step: 0,
            elapsed: 0.0,
            due: 0.0,
            has_ended: false,
            once_within: 0,
            real_time: false,
            facing: 0,
            step_start: 0.0,
            is_starting: true,
            is_awaited: false,
        }
    }
}

impl Playback {
    /// Plays the frames once and then triggers [`AnimationEnded`](crate::AnimationEnded), whatever a mod has made of the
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

    /// Sets [`real_time`](Self::real_time).
    pub fn in_real_time(self) -> Self {
        Self { real_time: true, ..self }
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
        (self.step_start, self.is_starting) = (0.0, time.is_zero());
    }

    /// How far into its cycle it is, as [`seek`](Self::seek) counts.
    pub fn time(&self) -> Duration {
        Duration::try_from_secs_f32(self.seconds()).unwrap_or_default()
    }

    /// The frame that was last drawn, among those of all facings.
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

    /// For an entity whose frame the game chooses by its handles.
    pub(super) fn hold(&mut self, frame: usize) {
        self.frame = frame as u32;
    }

    fn seconds(&self) -> f32 {
        self.step_start + if self.has_ended { self.due } else { self.elapsed }
    }

    /// From 0 to just under 1.
    pub(super) fn phase(&self, sprite: &SpriteHandles) -> f32 {
        (self.seconds() / self.cycle(sprite)).clamp(0.0, 0.9999)
    }

    pub(super) fn seek_phase(&mut self, phase: f32, sprite: &SpriteHandles) {
        self.seek(Duration::try_from_secs_f32(phase * self.cycle(sprite)).unwrap_or_default());
    }

    /// Finds its frame in `sprite`, which may have other frames than the one before.
    pub(super) fn settle(&mut self, sprite: &SpriteHandles, facing: Facing, chosen: Option<usize>) {
        self.has_ended &= self.play(sprite) == Play::Once;
        let steps = self.steps(sprite);
        let is_at_end = self.has_ended || self.step >= steps && (self.is_awaited || self.play(sprite) == Play::Once);
        self.step = if is_at_end { steps - 1 } else { self.step % steps };
        self.facing = facing.nearest_in(sprite);
        let has_sought = self.due == 0.0;
        self.enter_step(sprite);
        if !has_sought && !sprite.events().is_empty() {
            // The step has become shorter, and what comes after it must not be passed in silence.
            self.elapsed = self.elapsed.min(self.due);
        } else if self.elapsed >= self.due {
            self.catch_up(sprite, None);
        }
        // A mod may have fewer frames than the game counts on.
        if let Some(chosen) = chosen {
            self.show(sprite, (chosen % sprite.length as usize) as u32);
        }
    }

    /// Goes from one sprite to its replacement so that no event of this cycle is lost or comes twice.
    pub(super) fn carry_over(&mut self, old: &SpriteHandles, new: &SpriteHandles) {
        if self.is_starting || self.has_ended || self.due == 0.0 || self.step >= old.length || new.events().is_empty() {
            return;
        }
        let told = &old.events()[..old.events().partition_point(|(frame, _)| *frame <= self.step)];
        let (past, coming) = new.events().split_at(told.len().min(new.events().len()));
        let earliest = past.last().map_or(0, |(frame, _)| *frame);
        let latest = coming.first().map_or(new.length, |(frame, _)| *frame).saturating_sub(1);
        self.step = self.step.min(latest).max(earliest);
        self.is_starting = past.is_empty() && coming[0].0 == 0;
    }

    /// Triggers the first frame's events, if it has only just started.
    pub(super) fn begin(&mut self, sprite: &SpriteHandles, mut outbox: Outbox) {
        if !self.paused && std::mem::take(&mut self.is_starting) {
            outbox.announce(sprite, 0);
        }
    }

    /// Says whether that changed the frame.
    #[inline]
    pub(super) fn turn(&mut self, sprite: &SpriteHandles, facing: Facing) -> bool {
        let (before, frame) = (std::mem::replace(&mut self.facing, facing.nearest_in(sprite)), self.frame);
        self.show(sprite, frame.saturating_sub(u32::from(before) * sprite.length).min(sprite.length - 1));
        self.frame != frame
    }

    /// Goes to its leader's place, and says whether that changed the frame.
    pub(super) fn follow(&mut self, sprite: &SpriteHandles, facing: Facing, lead: Lead) -> bool {
        let before = self.frame;
        self.facing = facing.nearest_in(sprite);
        if lead.length == sprite.length {
            self.show(sprite, lead.frame);
        } else if sprite.seconds.is_finite() {
            self.seek_phase(lead.phase, sprite);
            self.settle(sprite, facing, None);
        } else {
            self.show(sprite, 0);
        }
        self.frame != before
    }

    pub(super) fn lead(&self, sprite: &SpriteHandles) -> Lead {
        let frame = self.frame % sprite.length;
        let is_chosen = frame != frame_at(self.step, sprite) || !sprite.seconds.is_finite();
        let phase = if is_chosen { (frame as f32 + 0.5) / sprite.length as f32 } else { self.phase(sprite) };
        Lead { frame, length: sprite.length, phase }
    }

    /// The seconds of its cycle that are left, if those pass in this update.
    pub(super) fn ends_within(&self, passed: Passed, sprite: &SpriteHandles, is_playing: bool) -> Option<f32> {
        let left = if is_playing && !self.has_ended { (self.cycle(sprite) - self.seconds()).max(0.0) } else { 0.0 };
        (!self.paused && self.own_seconds(passed) >= left).then_some(left)
    }

    /// Ends the cycle, and starts afresh when the seconds that were `left` of it have passed.
    pub(super) fn hand_over(&mut self, left: f32, sprite: &SpriteHandles, outbox: Option<Outbox>) {
        if let Some(mut outbox) = outbox.filter(|_| !self.has_ended) {
            (self.step + 1..self.steps(sprite)).for_each(|step| outbox.announce(sprite, frame_at(step, sprite)));
            if self.play(sprite) == Play::Once {
                outbox.end(sprite);
            }
        }
        self.seek(Duration::ZERO);
        self.elapsed = -left;
    }

    #[inline]
    fn own_seconds(&self, Passed(passed): Passed) -> f32 {
        (passed[usize::from(self.real_time)] * self.speed).max(0.0)
    }

    /// Lets time pass, and says whether [`advance`](Self::advance) is due.
    #[inline]
    pub(super) fn tick(&mut self, passed: Passed) -> bool {
        if !self.paused && !self.has_ended {
            self.elapsed += self.own_seconds(passed);
        }
        self.elapsed >= self.due
    }

    /// Moves on to the frame that is due.
    #[inline]
    pub(super) fn advance(&mut self, sprite: &SpriteHandles, outbox: Outbox) {
        self.catch_up(sprite, Some(outbox));
    }

    /// Without an `outbox` it has no events, and doesn't end.
    #[inline]
    fn catch_up(&mut self, sprite: &SpriteHandles, mut outbox: Option<Outbox>) {
        let (steps, play, has_events) = (self.steps(sprite), self.play(sprite), !sprite.events().is_empty());
        // Any round but the first is for a jump past a whole cycle.
        let rounds = if has_events && outbox.is_some() { (MOST_EVENTS / sprite.events().len()).max(2) } else { 2 };
        for rounds_left in (0..rounds).rev() {
            let mut cycle = 0.0;
            for _ in 0..steps {
                if self.elapsed < self.due {
                    return;
                }
                if play == Play::Once && self.step + 1 == steps {
                    (self.has_ended, self.elapsed) = (outbox.is_some(), if outbox.is_some() { 0.0 } else { self.due });
                    outbox.iter_mut().for_each(|outbox| outbox.end(sprite));
                    return;
                }
                if self.is_awaited && self.step + 1 == steps && outbox.is_some() {
                    self.elapsed = self.due;
                    return;
                }
                (self.elapsed, cycle) = (self.elapsed - self.due, cycle + self.due);
                self.step = if self.step + 1 == steps { 0 } else { self.step + 1 };
                self.enter_step(sprite);
                if let Some(outbox) = outbox.as_mut().filter(|_| has_events) {
                    outbox.announce(sprite, frame_at(self.step, sprite));
                }
            }
            if rounds_left <= 1 {
                self.elapsed = (self.elapsed % cycle).max(0.0);
            }
        }
    }

    /// `frame` counts within the facing.
    #[inline]
    fn show(&mut self, sprite: &SpriteHandles, frame: u32) {
        self.frame = u32::from(self.facing) * sprite.length + frame;
    }

    #[inline]
    fn enter_step(&mut self, sprite: &SpriteHandles) {
        let number = frame_at(self.step, sprite);
        self.show(sprite, number);
        let frame = &sprite.frames[number as usize];
        (self.due, self.step_start) = (frame.seconds, frame.starts_at);
        if number != self.step {
            self.step_start =
                sprite.seconds + sprite.frames[sprite.length as usize - 1].starts_at - frame.starts_at - frame.seconds;
        }
        if self.is_once() || self.is_awaited {
            self.fit_step(sprite);
        }
    }

    /// Shortens the step so that all of them end in time.
    #[inline(never)]
    fn fit_step(&mut self, sprite: &SpriteHandles) {
        let cycle = self.cycle(sprite);
        let share = cycle / self.own_cycle(sprite);
        // A step of no time would end again in every update.
        self.due = if sprite.seconds.is_finite() { (self.due * share).max(f32::MIN_POSITIVE) } else { cycle };
        self.step_start = if share.is_finite() { self.step_start * share } else { 0.0 };
    }

    /// The seconds of all its steps. Infinite if it doesn't play.
    fn cycle(&self, sprite: &SpriteHandles) -> f32 {
        match self.own_cycle(sprite) {
            own if self.is_once() => {
                (if own.is_finite() { own } else { STILL_SECONDS }).min(f32::from(self.once_within) / 10.0)
            }
            own if self.is_awaited && own.is_finite() => own.min(QUEUE_SECONDS),
            own => own,
        }
    }

    /// The same, before any limit.
    fn own_cycle(&self, sprite: &SpriteHandles) -> f32 {
        let (first, last) = (&sprite.frames[0], &sprite.frames[sprite.length as usize - 1]);
        let runs_back = self.play(sprite) == Play::PingPong && sprite.length > 1 && sprite.seconds.is_finite();
        if runs_back { sprite.seconds + last.starts_at - first.seconds } else { sprite.seconds }
    }

    #[inline]
    fn play(&self, sprite: &SpriteHandles) -> Play {
        if self.is_once() { Play::Once } else { sprite.play }
    }

    #[inline]
    fn steps(&self, sprite: &SpriteHandles) -> u32 {
        match self.play(sprite) {
            Play::PingPong => (2 * sprite.length - 2).max(1),
            // Frames with no timing are variants, of which the first is shown.
            Play::Once if self.is_once() && !sprite.seconds.is_finite() => 1,
            _ => sprite.length,
        }
    }
}

/// What a follower needs of its leader's animation.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    /// Within the facing.
    frame: u32,
    length: u32,
    phase: f32,
}

/// Within the facing. A ping-pong's later steps run back.
#[inline]
fn frame_at(step: u32, sprite: &SpriteHandles) -> u32 {
    let last = sprite.length - 1;
    if step <= last { step } else { (2 * last).saturating_sub(step) }
}
