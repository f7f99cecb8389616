//! Sprites and text baked into one quad: `cargo run --example baking`.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

const RESOURCES: [&str; 3] = ["wheat", "wood", "iron"];

fn main() {
    App::new()
        .add_plugins(DefaultPlugins.set(AssetPlugin { file_path: "../../assets".into(), ..default() }))
        .add_plugins(ModAtlasPlugin::default())
        .add_systems(Reserve, reserve_cards)
        .add_systems(Startup, spawn)
        .run();
}

fn reserve_cards(mut reservations: ResMut<Reservations>) {
    for resource in RESOURCES {
        let size = vec2(72.0, 88.0);
        let card = Bake::new(size, move |parent| {
            parent.spawn(AtlasSprite::new("ui/panel").with_size(size));
            parent.spawn((AtlasSprite::new(format!("portraits/{resource}")), Transform::from_xyz(0.0, 10.0, 1.0)));
            parent.spawn((Text2d::new(resource), TextFont::from_font_size(13.0), Transform::from_xyz(0.0, -26.0, 1.0)));
        });
        // Three pixels for each unit, since the cards are drawn at three times their size.
        reservations.bake(&format!("cards/{resource}"), card.with_scale(3.0));
    }
}

fn spawn(mut commands: Commands) {
    commands.spawn(Camera2d);
    for (resource, x) in RESOURCES.into_iter().zip([-250.0, 0.0, 250.0]) {
        let transform = Transform::from_xyz(x, 0.0, 0.0).with_scale(Vec3::splat(3.0));
        commands.spawn((AtlasSprite::new(format!("cards/{resource}")), transform));
    }
}
