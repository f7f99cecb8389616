use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_enoki::prelude::*;

use crate::compare::{SHEET, Scene};
use crate::rig::Rig;

fn plugin(app: &mut App) {
    app.add_plugins(EnokiPlugin).insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
}

/// One particle, which stops in the middle of its life.
fn spawn(rig: &mut Rig, path: &'static str) {
    let world = rig.world();
    let (lifetime, scale) = (Rval::new(1.0, 0.0), Some(Rval::new(64.0, 0.0)));
    let effect =
        Particle2dEffect { spawn_rate: 0.01, lifetime, scale, linear_speed: None, direction: None, ..default() };
    let material = SpriteParticle2dMaterial::new(world.load_asset(path), 4, 2);
    let spawner = (ParticleSpawner(world.add_asset(material)), ParticleEffectHandle(world.add_asset(effect)));
    let spawner = world.spawn((spawner, OneShot::Deactivate, NoAutoAabb)).id();
    rig.until("there is a particle", |rig| !rig.world().get::<ParticleStore>(spawner).unwrap().is_empty());
    (0..4).for_each(|_| rig.app.update());
    rig.world().resource_mut::<Time<Virtual>>().pause();
}

#[test]
fn bevy_enoki_shows_the_right_frame() {
    Scene { plugin, files: |_| {}, spawn: |rig| spawn(rig, SHEET) }.check();
}
