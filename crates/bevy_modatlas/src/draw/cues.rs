//! Acting on changes of clip and facing, before anything is drawn.
//!
//! A changed `Playback` has an entity's name looked up again, whatever draws it.

use bevy::prelude::*;

use super::clip::Clip;
use super::clock::Clock;
use super::enabling::look_up_again;
use super::events::{Outbox, PendingEvents};
use super::facing::Facing;
use super::follows::{Follows, Poses};
use super::playback::{Playback, Playing};
use super::resolve::{FrameChooser, Resolved};
use super::step::Step;

pub(super) fn plugin(app: &mut App) {
    app.register_type::<Clip>().register_type::<Facing>().register_type::<Follows>();
    let systems = change_clips.pipe(wake_followers).pipe(wake_turned);
    app.add_systems(PostUpdate, systems.in_set(Step::TakeCues));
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
    mut clips: Query<(Entity, &mut Clip, &mut Playback, &Resolved, Has<Playing>)>,
    mut pending: ResMut<PendingEvents>,
) {
    let passed = clock.passed();
    for (entity, mut clip, mut playback, resolved, is_playing) in &mut clips {
        if !clip.is_changed() && !clip.has_next() {
            continue;
        }
        if !clip.is_shown() || playback.is_awaited != clip.has_next() {
            playback.set_changed();
        }
        if let Some(sprite) = resolved
            .sprite
            .as_ref()
            .filter(|_| clip.is_shown() && clip.has_next() && resolved.chooser != FrameChooser::Game)
            && let Some(left) = playback.ends_within(passed, sprite, is_playing)
        {
            playback.hand_over(left, sprite, is_playing.then_some(Outbox { entity, pending: &mut pending }));
            clip.move_on();
        }
    }
}

fn wake_followers(poses: Poses, mut followers: Query<(Entity, Ref<Follows>, &Resolved, &mut Playback)>) {
    for (entity, follows, resolved, mut playback) in &mut followers {
        if follows.is_changed()
            || !resolved.is_of_clip(poses.clip(entity).map(|(name, _)| name)) && !poses.is_forsaken(entity)
        {
            playback.set_changed();
        }
    }
}

/// Sprites have a quicker way.
fn wake_turned(mut turned: Query<&mut Playback, (Changed<Facing>, Without<Sprite>)>) {
    turned.iter_mut().for_each(|mut playback| playback.set_changed());
}
