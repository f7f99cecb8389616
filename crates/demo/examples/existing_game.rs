//! Adopting the plugin in a game that keeps its folders, its plain `Sprite`s and its own animation
//! code: `cargo run --example existing_game`.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

#[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Loading,
    Playing,
}

#[derive(Component)]
struct FrameCount(usize);

fn main() {
    let atlas = ModAtlasPlugin::during(Screen::Loading).then(Screen::Playing).configure_game(|game| {
        // The art stays where it is. `atlas.ron` can say the same.
        game.configure(|settings| settings.image_folders = [("images/props".into(), "props".into())].into());
        // This game has no definitions, and no mods yet.
        game.configure(|settings| settings.definition_folder = "definitions".into());
        game.mod_directories.clear();
    });
    App::new()
        .add_plugins(DefaultPlugins.set(AssetPlugin { file_path: "../../assets".into(), ..default() }))
        .init_state::<Screen>()
        .add_plugins(atlas)
        .add_systems(Reserve, cut_sheets)
        .add_systems(OnEnter(Screen::Playing), spawn)
        .add_systems(Update, animate)
        .run();
}

/// In place of `TextureAtlasLayout::from_grid`.
fn cut_sheets(mut reservations: ResMut<Reservations>) {
    reservations.define("props/mill", Definition::default().with_strip(Strip::Horizontal));
}

fn spawn(atlas: Res<ModAtlas>, mut commands: Commands) {
    commands.spawn(Camera2d);
    // In place of `asset_server.load("images/props/village.png")`.
    if let Some(village) = atlas.get("props/village") {
        commands.spawn((village.frames()[0].sprite(), Transform::from_xyz(-70.0, 0.0, 0.0)));
    }
    if let Some(mill) = atlas.get("props/mill") {
        let frame = &mill.frames()[0];
        let sprite = Sprite::from_atlas_image(frame.image.clone(), frame.texture_atlas.clone());
        commands.spawn((sprite, FrameCount(mill.frames().len()), Transform::from_xyz(70.0, 0.0, 0.0)));
    }
}

fn animate(time: Res<Time>, mut sprites: Query<(&mut Sprite, &FrameCount)>) {
    for (mut sprite, count) in &mut sprites {
        if let Some(atlas) = &mut sprite.texture_atlas {
            atlas.index = (time.elapsed_secs() * 10.0) as usize % count.0;
        }
    }
}
