//! Catching up on what happened while an entity was disabled, which no query saw.

use bevy::ecs::entity_disabling::DefaultQueryFilters;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use super::playback::Playback;
use crate::version::Removal;

/// A game can add disabling components of its own, at any time.
pub(super) fn watch_disabling_components(world: &mut World, mut watched: Local<usize>) {
    let filters = world.get_resource::<DefaultQueryFilters>();
    let new: Vec<_> = filters.into_iter().flat_map(DefaultQueryFilters::disabling_ids).skip(*watched).collect();
    *watched += new.len();
    for component in new {
        world.spawn(Observer::new(look_up_again).with_component(component));
    }
}

pub(super) fn look_up_again(removed: On<Removal>, mut world: DeferredWorld) {
    if let Some(mut playback) = world.get_mut::<Playback>(removed.entity) {
        playback.set_changed();
    }
}
