//! Acting on changes of clip and facing, before anything is drawn.
//!
//! A changed `Playback` has an entity's name looked up again, whatever draws it.

use bevy::prelude::*;

use super::clip::{Clip, Cue};
use super::enabling::look_up_again;
use super::facing::Facing;
use super::follows::{Follows, Poses};
use super::playback::{Clock, Playback, Playing, Stage};
use super::resolve::Resolved;
use crate::settings::ModAtlasSystems;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct TakeCues;

pub(super) fn plugin(app: &mut App) {
    app.register_type::<Clip>().register_type::<Facing>().register_type::<Follows>();
    let systems = (change_clips, wake_followers, wake_turned).chain();
    app.add_systems(PostUpdate, systems.in_set(TakeCues).in_set(ModAtlasSystems::Draw));
    let world = app.world_mut();
    for component in [
        world.register_component::<Clip>(),
        world.register_component::<Facing>(),
        world.register_component::<Follows>(),
    ] {
        world.spawn(Observer::new(look_up_again).with_component(component));
    }
}

fn change_clips(
    clock: Clock,
    mut clips: Query<(Entity, &mut Clip, &mut Playback, &mut Resolved, Has<Playing>)>,
    mut commands: Commands,
) {
    let passed = clock.passed();
    for (entity, mut clip, mut playback, mut resolved, is_playing) in &mut clips {
        if !clip.is_changed() && !clip.has_next() {
            continue;
        }
        match (clip.bypass_change_detection().cue.take(), &resolved.sprite) {
            (Some(Cue::Restart), _) => playback.rewind(),
            (Some(Cue::KeepPhase), sprite) => {
                resolved.phase = sprite.as_ref().map(|sprite| playback.phase(sprite));
                playback.set_changed();
            }
            _ if !resolved.is_of_clip(Some(clip.name())) => playback.set_changed(),
            (None, Some(sprite)) if clip.has_next() => {
                let Some(left) = playback.ends_within(passed, sprite, is_playing) else { continue };
                playback.hand_over(left, sprite, is_playing.then_some(Stage { entity, commands: &mut commands }));
                clip.move_on();
            }
            _ => {}
        }
    }
}

fn wake_followers(poses: Poses, mut followers: Query<(Entity, Ref<Follows>, &Resolved, &mut Playback), With<Sprite>>) {
    for (entity, follows, resolved, mut playback) in &mut followers {
        if follows.is_changed() || !resolved.is_of_clip(poses.clip(entity).map(|(name, _)| name)) {
            playback.set_changed();
        }
    }
}

/// Sprites have a quicker way.
fn wake_turned(mut turned: Query<&mut Playback, (Changed<Facing>, Without<Sprite>)>) {
    turned.iter_mut().for_each(|mut playback| playback.set_changed());
}
