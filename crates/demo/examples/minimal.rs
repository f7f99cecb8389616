//! The least that draws a moddable sprite: `cargo run --example minimal`.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

fn main() {
    App::new()
        // The examples borrow the demo's `assets/`. The plugin finds `mods/` beside it.
        .add_plugins(DefaultPlugins.set(AssetPlugin { file_path: "../../assets".into(), ..default() }))
        .add_plugins(ModAtlasPlugin::default())
        .add_systems(Startup, spawn)
        .run();
}

/// A sprite can be spawned at once. It appears when the atlas is ready.
fn spawn(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn((AtlasSprite::new("props/mill"), Transform::from_scale(Vec3::splat(3.0))));
}
