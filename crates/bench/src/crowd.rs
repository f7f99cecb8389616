//! The art and the apps that the benchmarks of frames share.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_modatlas::prelude::*;

use crate::offscreen::{FRAME, Offscreen, VIEW};
use crate::{Result, made_up};

pub const UNITS: u32 = 16;
pub const FRAMES: u32 = 8;
pub const FRAME_TIME: Duration = Duration::from_millis(100);
const SIDE: u32 = 32;
/// Tiny sprites keep a software device's share of a frame short.
pub const ON_SCREEN: Vec2 = Vec2::splat(2.0);
/// A map of 512 × 512 such tiles has 1% of them in view.
pub const TILE: f32 = 9.4;
/// In these, each sprite changes its frame once.
pub const TIMED: usize = 6;

/// A row for each unit. Each frame is trimmed differently.
fn texel(x: u32, y: u32) -> [u8; 4] {
    if x % SIDE > 4 + x / SIDE && y % SIDE > 6 { [x as u8, (y / 2) as u8, 200, 255] } else { [0; 4] }
}

fn reserve(mut reservations: ResMut<Reservations>) -> bevy::prelude::Result {
    for unit in 0..UNITS {
        let strip = made_up::image(FRAMES * SIDE, SIDE, |x, y| texel(x, unit * SIDE + y));
        reservations.add_image(&format!("strips/{unit}"), &strip, SIDE as f32 / ON_SCREEN.x)?;
        let walk = Definition::from_sprite(format!("strips/{unit}")).with_strip(Strip::Horizontal);
        reservations.define(&name(unit), walk.with_fps(1.0 / FRAME_TIME.as_secs_f32()));
    }
    Ok(())
}

pub fn name(unit: u32) -> String {
    format!("units/{unit}")
}

/// With the units loaded.
pub fn our_app() -> Result<Offscreen> {
    let game = Game::new(Source::files("assets", [("atlas.ron", *b"()")]));
    let mut app = Offscreen::new(|plugin| plugin.with_game(game));
    app.0.add_systems(Reserve, reserve).insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    app.load()?;
    Ok(app)
}

/// With a sprite that has all units in one `TextureAtlas`.
pub fn stock_app() -> (Offscreen, Sprite) {
    let mut app = Offscreen::stock();
    let world = app.0.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME)).world_mut();
    let image = world.add_asset(made_up::image(FRAMES * SIDE, UNITS * SIDE, texel));
    let layout = world.add_asset(TextureAtlasLayout::from_grid(UVec2::splat(SIDE), FRAMES, UNITS, None, None));
    (app, Sprite::from_atlas_image(image, layout.into()))
}

/// In view, at any depth.
pub fn random_place(random: &mut fastrand::Rng) -> Vec3 {
    let place = (vec2(random.f32(), random.f32()) - 0.5) * (VIEW.as_vec2() - 4.0 * ON_SCREEN);
    place.extend(900.0 * random.f32())
}

/// On a square map around the camera.
pub fn tile_place(index: usize, count: usize) -> Vec3 {
    let side = count.isqrt();
    ((vec2((index % side) as f32, (index / side) as f32) - side as f32 / 2.0) * TILE).extend(0.0)
}

/// It crosses half a tile in each frame.
pub fn circle_camera(time: Res<Time>, mut camera: Single<&mut Transform, With<Camera2d>>) {
    camera.translation = (Vec2::from_angle(0.3 * time.elapsed_secs()) * 1000.0).extend(0.0);
}

/// The shaders arrive after an unknown number of frames.
pub fn settle(app: &mut Offscreen) -> Result {
    while app.draws() == 0 {}
    app.frames(TIMED).map(drop)
}
