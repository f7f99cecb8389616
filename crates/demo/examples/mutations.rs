//! Sprites that code makes, while loading and after it: `cargo run --example mutations`.

use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy_modatlas::prelude::*;

const KNIGHT: &str = "walk/knight";

fn main() {
    App::new()
        .add_plugins(DefaultPlugins.set(AssetPlugin { file_path: "../../assets".into(), ..default() }))
        .add_plugins(ModAtlasPlugin::default())
        .add_systems(Reserve, reserve_ghost)
        .add_systems(Startup, (spawn, choose_outline))
        .add_systems(Update, choose_outline.run_if(input_just_pressed(KeyCode::Space)))
        .run();
}

/// It runs for every build, so the ghost is made of whichever knight the mods leave.
fn reserve_ghost(mut reservations: ResMut<Reservations>) {
    let ghost = Request::new(KNIGHT).edit(Edit::Grayscale).mutate(|frame, place| {
        let opacity = 0.3 + 0.5 * place.index as f32 / place.total as f32;
        frame.pixels_mut().iter_mut().for_each(|[.., alpha]| *alpha = (f32::from(*alpha) * opacity) as u8);
    });
    reservations.add("ghost", ghost);
}

/// A late sprite can be added or replaced at any time, and lasts through later builds.
fn choose_outline(mut late: ResMut<LateSprites>) {
    let color = Color::hsl(fastrand::f32() * 360.0, 0.9, 0.6);
    late.add("champion", Request::new(KNIGHT).edit(Edit::outline(color, 2.0)));
}

fn spawn(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn(Text::new("Press Space for another outline."));
    for (name, x) in [(KNIGHT, -250.0), ("ghost", 0.0), ("champion", 250.0)] {
        commands.spawn((AtlasSprite::new(name), Transform::from_xyz(x, -60.0, 0.0).with_scale(Vec3::splat(3.0))));
    }
}
