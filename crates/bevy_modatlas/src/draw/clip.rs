//! Which of its sprite's animations an entity plays.

use std::borrow::Cow;
use std::collections::VecDeque;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// What is shown for a clip that a sprite lacks, if it has this one.
pub(crate) const IDLE: &str = "idle";

/// Whether a sprite's `idle` is shown in its place, when it lacks the entity's clip or the entity has none. With no clip
/// asked for, only a sheet that would show nothing of use gives way: an inert one, which neither plays nor turns.
pub(crate) fn gives_way_to_idle(has_clip: bool, has_frame: bool, is_inert: bool) -> bool {
    has_clip || !has_frame && is_inert
}

/// Has an [`AtlasSprite`](crate::AtlasSprite), `AtlasNode` or [`AtlasQuad`](crate::AtlasQuad) play one of its
/// sprite's clips. For one that is missing it shows `idle`, or else the sprite itself, and warns once.
///
/// A missing clip has no events and no end, but what is [queued](Self::queue) behind it still follows. An entity with
/// no `Clip` also shows `idle`, if its sprite is a sheet that neither plays nor turns.
///
/// ```
/// # use bevy_modatlas::Clip;
/// let mut clip = Clip::new("idle");
/// clip.play("fire").queue("idle");
/// assert_eq!(clip.name(), "fire");
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::clip"]
pub struct Clip {
    name: Cow<'static, str>,
    queued: Queue,
    /// The clip that the entity's `Playback` is in, once it has been drawn.
    shown: Option<Cow<'static, str>>,
    /// What the game has asked since then.
    restarts: bool,
    keeps_phase: bool,
}

/// Opaque, since applying a shorter list by reflection leaves the end of a longer one.
#[derive(Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Serialize, Deserialize)]
#[type_path = "bevy_modatlas::draw::clip"]
struct Queue(VecDeque<Cow<'static, str>>);

/// What a change of clip does to the playback.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cue {
    RunOn,
    Restart,
    KeepPhase,
}

impl Default for Clip {
    fn default() -> Self {
        Self::new(IDLE)
    }
}

impl Clip {
    /// Inserted in place of a clip of the same name, it lets that run on.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), queued: default(), shown: None, restarts: false, keeps_phase: false }
    }

    /// As [`queue`](Self::queue), for spawning.
    pub fn then(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        self.queue(name);
        self
    }

    /// The one that is playing, as the game asked for it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Those that follow it.
    pub fn queued(&self) -> impl ExactSizeIterator<Item = &str> {
        self.queued.0.iter().map(|name| &**name)
    }

    /// Plays a clip from its start, even the present one, and drops what was queued.
    pub fn play(&mut self, name: impl Into<Cow<'static, str>>) -> &mut Self {
        self.queued.0.clear();
        (self.name, self.restarts) = (name.into(), true);
        self
    }

    /// As [`play`](Self::play), but the present clip runs on. It can be called in every frame.
    pub fn set(&mut self, name: impl Into<Cow<'static, str>>) -> &mut Self {
        self.change(name.into(), false)
    }

    /// As [`set`](Self::set), but the new clip starts as far through its cycle as the present one is: for a walk
    /// that turns into a run.
    pub fn set_in_phase(&mut self, name: impl Into<Cow<'static, str>>) -> &mut Self {
        self.change(name.into(), true)
    }

    /// Plays a clip when the present one, and those queued before, have ended. A loop ends with its cycle, and a
    /// still at once. A cycle of over ten seconds is sped up to take ten. Queueing the last again does nothing.
    pub fn queue(&mut self, name: impl Into<Cow<'static, str>>) -> &mut Self {
        let name = name.into();
        if self.queued.0.back() != Some(&name) {
            self.queued.0.push_back(name);
        }
        self
    }

    fn change(&mut self, name: Cow<'static, str>, keeps_phase: bool) -> &mut Self {
        if name != self.name {
            self.queued.0.clear();
            (self.name, self.keeps_phase) = (name, keeps_phase);
        }
        self
    }

    pub(super) fn has_next(&self) -> bool {
        !self.queued.0.is_empty()
    }

    pub(super) fn move_on(&mut self) {
        if let Some(next) = self.queued.0.pop_front() {
            (self.name, self.keeps_phase) = (next, false);
        }
    }

    /// Whether nothing has been asked since it was last drawn.
    pub(super) fn is_shown(&self) -> bool {
        !self.restarts && self.shown.as_ref() == Some(&self.name)
    }

    /// Notes that it is being drawn. `is_new_name` counts only where it doesn't know what was drawn before.
    pub(super) fn take_cue(&mut self, is_new_name: bool) -> Cue {
        let has_changed = self.shown.as_ref().map_or(is_new_name, |shown| *shown != self.name);
        if has_changed || self.shown.is_none() {
            self.shown = Some(self.name.clone());
        }
        match (std::mem::take(&mut self.restarts), has_changed) {
            (false, false) => Cue::RunOn,
            (false, true) if self.keeps_phase => Cue::KeepPhase,
            _ => Cue::Restart,
        }
    }
}
