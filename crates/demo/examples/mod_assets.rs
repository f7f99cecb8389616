//! Any asset through the mod stack, with `mods://`: `cargo run --example mod_assets`.

use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy_modatlas::prelude::*;

fn main() {
    App::new()
        // Bevy fixes its asset sources in `DefaultPlugins`, so this goes first.
        .add_plugins(ModSourcePlugin::default())
        .add_plugins(DefaultPlugins.set(AssetPlugin { file_path: "../../assets".into(), ..default() }))
        .add_plugins(ModAtlasPlugin::default())
        .add_systems(Startup, spawn)
        .add_systems(Update, switch_mods.run_if(input_just_pressed(KeyCode::Space)))
        .run();
}

fn spawn(assets: Res<AssetServer>, mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn(Text::new("Press Space to switch between your mods and none."));
    // An ordinary load of the winning layer's file. Sounds, fonts and data load in the same way.
    let image = assets.load("mods://images/props/forest.png");
    commands.spawn(Sprite { image, custom_size: Some(vec2(900.0, 300.0)), ..default() });
}

/// The handle stays, and its asset is loaded again.
fn switch_mods(mut mods: ResMut<Mods>) {
    if mods.game().chosen_mods.is_some() {
        mods.use_players_choice();
    } else {
        mods.choose(Vec::<String>::new());
    }
}
