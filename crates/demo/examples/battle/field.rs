//! The ground, and what is drawn over what.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

pub const FIELD: Rect = Rect { min: vec2(-3584.0, -2048.0), max: vec2(3584.0, 2048.0) };
const TILE: f32 = 128.0;

pub mod depth {
    pub const GROUND: f32 = -900.0;
    /// This and the next are from a tank's own.
    pub const SHADOW: f32 = -300.0;
    pub const BAR: f32 = 500.0;
    pub const FIRE: f32 = 200.0;
    pub const SCREEN: f32 = 900.0;

    /// The nearer hides the farther.
    pub fn of_tank(y: f32) -> f32 {
        -y / 25.0
    }
}

/// The same battle each time.
#[derive(Resource, Deref, DerefMut)]
pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn place_in(&mut self, area: Rect) -> Vec2 {
        area.min + area.size() * vec2(self.f32(), self.f32())
    }
}

pub fn plugin(app: &mut App) {
    app.insert_resource(Dice(fastrand::Rng::with_seed(3))).add_systems(Startup, lay_ground);
}

fn lay_ground(mut dice: ResMut<Dice>, mut commands: Commands) {
    let (tiles, mut ground) = ((FIELD.size() / TILE).as_uvec2(), SpriteList::default());
    for number in 0..tiles.element_product() {
        let center = FIELD.min + (uvec2(number % tiles.x, number / tiles.x).as_vec2() + 0.5) * TILE;
        ground.push("ground", ListedSprite::at(center.extend(depth::GROUND)).with_frame(dice.u16(..60)));
    }
    commands.spawn(ground);
    for _ in 0..350 {
        let place = Transform::from_translation(dice.place_in(FIELD.inflate(-30.0)).extend(depth::GROUND + 1.0));
        commands.spawn((AtlasSprite::new("crater"), place.with_scale(Vec3::splat(0.6 + dice.f32() * 0.6))));
    }
}
