use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_enoki::prelude::*;
use image::RgbaImage;

use crate::art::{Folder, assert_same, noise};
use crate::compare::{SHEET, Scene};
use crate::rig::Rig;

const GRID: &str = "clips://burst/4x2.png";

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
    let spawner = (
        ParticleSpawner::<SpriteParticle2dMaterial>(world.add_asset(material)),
        ParticleEffectHandle(world.add_asset(effect)),
    );
    let spawner = world.spawn((spawner, OneShot::Deactivate, NoAutoAabb)).id();
    rig.until("there is a particle", |rig| !rig.world().get::<ParticleStore>(spawner).unwrap().is_empty());
    (0..4).for_each(|_| rig.app.update());
    rig.world().resource_mut::<Time<Virtual>>().pause();
}

#[test]
fn bevy_enoki_shows_the_right_frame() {
    Scene { plugin, files: |_| {}, spawn: |rig| spawn(rig, SHEET) }.check();
}

#[test]
fn bevy_enoki_shows_a_clips_grid_in_an_hd_packs_detail() {
    let (folder, sharp) = (Folder::new(), noise(128, 64, 2));
    let strip = RgbaImage::from_fn(256, 32, |x, y| sharp[(x % 128, x / 128 * 32 + y)]);
    folder.image("burst", &noise(128, 16, 1)).definitions(r#"{"burst": (strip: Horizontal, fps: 8)}"#);
    folder.mod_image("hd", "burst", &strip).image_at(&format!("assets/{SHEET}"), &sharp);
    let scene = Scene { plugin, files: |_| {}, spawn: |rig| spawn(rig, SHEET) };
    let expected = scene.without_us(&sharp);
    let mut rig = Scene { spawn: |rig| spawn(rig, GRID), ..scene }.start(&folder, false);
    let grid = rig.world().load_asset(GRID);
    rig.settle(&[grid]);
    assert_same("the grid", &rig.shot(), &expected);
}
