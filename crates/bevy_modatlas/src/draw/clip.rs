//! Which of its sprite's animations an entity plays.

use std::borrow::Cow;
use std::collections::VecDeque;

use bevy::prelude::*;

/// What is shown for a clip that a sprite lacks, if it has this one.
pub(super) const IDLE: &str = "idle";

/// Has an [`AtlasSprite`](crate::AtlasSprite), `AtlasNode` or [`AtlasQuad`](crate::AtlasQuad) play one of its
/// sprite's clips. For one that is missing it shows `idle`, or else the sprite itself, and warns once.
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
    queued: VecDeque<Cow<'static, str>>,
    /// What the game has asked since it was last drawn.
    #[reflect(ignore, clone)]
    pub(super) cue: Option<Cue>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cue {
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
        Self { name: name.into(), queued: VecDeque::new(), cue: None }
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

    /// Plays a clip from its start, even the present one, and drops what was queued.
    pub fn play(&mut self, name: impl Into<Cow<'static, str>>) -> &mut Self {
        self.change(name.into(), Cue::Restart)
    }

    /// As [`play`](Self::play), but the present clip runs on. It can be called in every frame.
    pub fn set(&mut self, name: impl Into<Cow<'static, str>>) -> &mut Self {
        let name = name.into();
        if name == self.name { self } else { self.change(name, Cue::Restart) }
    }

    /// As [`set`](Self::set), but the new clip starts as far through its cycle as the present one is: for a walk
    /// that turns into a run.
    pub fn set_in_phase(&mut self, name: impl Into<Cow<'static, str>>) -> &mut Self {
        let (name, cue) = (name.into(), self.cue.unwrap_or(Cue::KeepPhase));
        if name == self.name { self } else { self.change(name, cue) }
    }

    /// Plays a clip when the present one, and those queued before, have ended. A loop ends with its cycle,
    /// and a still at once.
    pub fn queue(&mut self, name: impl Into<Cow<'static, str>>) -> &mut Self {
        self.queued.push_back(name.into());
        self
    }

    fn change(&mut self, name: Cow<'static, str>, cue: Cue) -> &mut Self {
        self.queued.clear();
        (self.name, self.cue) = (name, Some(cue));
        self
    }

    pub(super) fn has_next(&self) -> bool {
        !self.queued.is_empty()
    }

    pub(super) fn move_on(&mut self) {
        if let Some(next) = self.queued.pop_front() {
            self.name = next;
        }
    }
}
