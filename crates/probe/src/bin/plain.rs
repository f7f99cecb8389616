//! The README's program without the plugin, to weigh that.

use bevy::prelude::*;

fn main() {
    App::new()
        .add_plugins(DefaultPlugins)
        .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
            commands.spawn(Camera2d);
            commands.spawn(Sprite::from_image(assets.load("images/units/knight.png")));
        })
        .run();
}
