use bevy::prelude::*;
use bevy_spritesheet_animation::prelude::*;

use crate::compare::{SHEET, Scene};
use crate::rig::Rig;

/// Plays the second row once, and stays on its last frame.
fn spawn(rig: &mut Rig) {
    let world = rig.world();
    let sheet = Spritesheet::new(&world.load_asset(SHEET), 4, 2);
    let run = sheet.create_animation().add_row(1).set_duration(AnimationDuration::PerFrame(10));
    let run = world.add_asset(run.set_repetitions(AnimationRepeat::Times(1)).build());
    let sprite = sheet.with_size_hint(64, 32).sprite(&mut world.resource_mut());
    let hero = world.spawn((sprite, SpritesheetAnimation::new(run), Transform::from_scale(Vec3::splat(6.0)))).id();
    rig.until("it has played", |rig| {
        rig.world().get::<Sprite>(hero).unwrap().texture_atlas.as_ref().unwrap().index == 7
    });
}

#[test]
fn bevy_spritesheet_animation_shows_the_right_frame() {
    Scene { plugin: |app| _ = app.add_plugins(SpritesheetAnimationPlugin), files: |_| {}, spawn }.check();
}
