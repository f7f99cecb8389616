//! What animations tell the game.
//!
//! Events wait until every frame and point of the update is in place, so that observers see those.

use std::sync::Arc;

use bevy::prelude::*;

use crate::atlas::handles::SpriteHandles;

/// Triggered on an entity whose animation plays once, and has shown its last frame in full.
///
/// A mod can change a definition's `play: Once`. A game that counts on this uses [`Playback::once`].
///
/// [`Playback::once`]: crate::Playback::once
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct AnimationEnded {
    /// Whose animation it was.
    pub entity: Entity,
    /// What it played, such as `units/tank/fire`.
    pub sprite: Arc<str>,
}

/// Triggered on an entity when its animation comes to a frame that has an event, even if a long update skips
/// that frame, and across a mod switch. Past about 32 in one update, whole cycles are dropped. A seek triggers none,
/// and nor does an entity that [follows](crate::Follows) another's frame.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct FrameEvent {
    /// Whose animation it is.
    pub entity: Entity,
    /// As the definition's `events` has it.
    pub name: Arc<str>,
    /// Within the facing, from 0.
    pub frame: usize,
}

enum Pending {
    Frame(FrameEvent),
    End(AnimationEnded),
}

/// This update's, in order.
#[derive(Resource, Default)]
pub(super) struct PendingEvents(Vec<Pending>);

/// Where one entity's events go.
pub(super) struct Outbox<'a> {
    pub entity: Entity,
    pub pending: &'a mut PendingEvents,
}

impl Outbox<'_> {
    #[inline(never)]
    pub fn announce(&mut self, sprite: &SpriteHandles, frame: u32) {
        let events = &sprite.events()[sprite.events().partition_point(|(other, _)| *other < frame)..];
        for (_, name) in events.iter().take_while(|(other, _)| *other == frame) {
            self.pending.0.push(Pending::Frame(FrameEvent {
                entity: self.entity,
                name: name.clone(),
                frame: frame as usize,
            }));
        }
    }

    #[inline(never)]
    pub fn end(&mut self, sprite: &SpriteHandles) {
        self.pending.0.push(Pending::End(AnimationEnded { entity: self.entity, sprite: sprite.name.clone() }));
    }
}

pub(super) fn trigger(pending: Res<PendingEvents>, mut commands: Commands) {
    if !pending.0.is_empty() {
        commands.queue(trigger_all);
    }
}

/// An entity that an observer has despawned gets no more.
fn trigger_all(world: &mut World) {
    let mut pending = std::mem::take(&mut world.resource_mut::<PendingEvents>().0);
    for event in pending.drain(..) {
        match event {
            Pending::Frame(event) if world.get_entity(event.entity).is_ok() => world.trigger(event),
            Pending::End(event) if world.get_entity(event.entity).is_ok() => world.trigger(event),
            _ => {}
        }
        world.flush();
    }
    world.resource_mut::<PendingEvents>().0 = pending;
}
