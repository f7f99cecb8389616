//! One loading screen for the atlas and `bevy_asset_loader`: `cargo run --example asset_loader`.

use bevy::prelude::*;
use bevy_asset_loader::prelude::*;
use bevy_modatlas::prelude::*;

#[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Loading,
    Playing,
}

#[derive(AssetCollection, Resource)]
struct Pictures {
    #[asset(path = "images/terrain/field.png")]
    field: Handle<Image>,
}

fn main() {
    let both_are_done = in_state(Screen::Loading).and_then(atlas_ready).and_then(resource_exists::<Pictures>);
    App::new()
        .add_plugins(DefaultPlugins.set(AssetPlugin { file_path: "../../assets".into(), ..default() }))
        .init_state::<Screen>()
        // Neither loader is given the next state, so neither leaves the other behind.
        .add_plugins(ModAtlasPlugin::during(Screen::Loading))
        .add_loading_state(LoadingState::new(Screen::Loading).load_collection::<Pictures>())
        .add_systems(Update, (|mut next: ResMut<NextState<Screen>>| next.set(Screen::Playing)).run_if(both_are_done))
        .add_systems(OnEnter(Screen::Playing), spawn)
        .run();
}

fn spawn(pictures: Res<Pictures>, mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn(Sprite::from_image(pictures.field.clone()));
    commands.spawn((AtlasSprite::new("props/mill"), Transform::from_xyz(0.0, 0.0, 1.0)));
}
