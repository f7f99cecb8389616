//! A walk through levels whose art doesn't all fit: `cargo run --release --example levels`.
//!
//! Each level is a group that is loaded on demand. The game holds the one that the knight is in and the next, so the
//! pages stay within a budget that is a tenth of all the art. The arrow keys run, or turn back.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

const LEVELS: i32 = 30;
const LEVEL_SIZE: Vec2 = vec2(1400.0, 720.0);
/// A level's backdrop has this many pixels for each unit, which comes to 8.7 MiB.
const SHARPNESS: f32 = 1.5;
const BUDGET: u64 = 26 << 20;

#[derive(Component)]
struct Knight;

/// Each level that is held, by its number.
#[derive(Resource, Default)]
struct Levels(BTreeMap<i32, Entity>);

fn main() {
    // A real game has this in `assets/atlas.ron`, and images in place of the shapes below.
    let group = |level| format!(r#"(name: "level {level}", sprites: ["levels/{level}/**"], on_demand: true),"#);
    let settings = format!("(groups: [{}])", (0..LEVELS).map(group).collect::<String>());
    let knight = include_bytes!("../../../assets/images/units/knight.png").to_vec();
    let game = Game::new(Source::files("assets", [("atlas.ron", settings.into()), ("images/knight.png", knight)]));
    let atlas = ModAtlasPlugin::default().with_game(game).without_cache();
    App::new()
        .add_plugins((DefaultPlugins, atlas.configure(|settings| settings.texture_budget = Some(BUDGET))))
        .init_resource::<Levels>()
        .add_systems(Reserve, define_art)
        .add_systems(Startup, spawn)
        .add_systems(Update, (walk, hold_levels, write_figures).chain())
        .run();
}

fn define_art(mut reservations: ResMut<Reservations>) {
    reservations.define("walker", Definition::from_sprite("knight").with_strip(Strip::Horizontal).with_fps(8.0));
    for level in 0..LEVELS {
        let paint = move |frame: &mut Pixmap, _| *frame = paint_backdrop(level, frame.width(), frame.height());
        reservations.add(&format!("levels/{level}/backdrop"), Request::new("canvas").mutate(paint));
    }
    let canvas = Definition::shape(Shape::rect(0.0), Color::WHITE).with_size(LEVEL_SIZE * SHARPNESS);
    reservations.define("canvas", canvas.with_pack(false));
}

/// Rows of hills under a sky, which join those of the next level.
fn paint_backdrop(level: i32, width: u32, height: u32) -> Pixmap {
    let hue = (level * 47 % 360) as f32;
    let tones = [0.82, 0.62, 0.48, 0.34, 0.2].map(|lightness| Color::hsl(hue, 0.4, lightness).to_srgba().to_u8_array());
    let ridges = |x: u32| {
        let along = level as f32 + x as f32 / width as f32;
        let ridge = |row: f32| 0.22 + 0.13 * row + (4.0 - row) * 0.03 * (along * (9.0 + 4.0 * row) + row).sin();
        [1.0, 2.0, 3.0, 4.0].map(|row| (ridge(row) * height as f32) as u32)
    };
    let ridges: Vec<_> = (0..width).map(ridges).collect();
    Pixmap::from_fn(width, height, |x, y| {
        tones[ridges[x as usize].iter().rposition(|&top| y > top).map_or(0, |row| row + 1)]
    })
}

fn spawn(mut commands: Commands) {
    let knight = (AtlasSprite::new("walker"), Transform::from_xyz(0.0, -150.0, 1.0).with_scale(Vec3::splat(2.0)));
    commands.spawn((Knight, Camera2d, Msaa::Off, Transform::from_xyz(LEVEL_SIZE.x / 2.0, 0.0, 0.0), children![knight]));
    let plate = Node { margin: px(12).all(), padding: px(8).all(), ..default() };
    commands.spawn((plate, BackgroundColor(Color::BLACK.with_alpha(0.8)), children![Text::default()]));
}

fn walk(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    mut knight: Single<&mut Transform, With<Knight>>,
    levels: Query<&GroupHandle>,
) {
    let speed = match (keys.pressed(KeyCode::ArrowLeft), keys.pressed(KeyCode::ArrowRight)) {
        (true, _) => -600.0,
        (_, true) => 600.0,
        _ => 200.0,
    };
    // The knight waits rather than walk into a level that isn't there.
    if levels.iter().all(GroupHandle::is_loaded) {
        let x = knight.translation.x + speed * time.delta_secs();
        knight.translation.x = x.clamp(LEVEL_SIZE.x / 2.0, (LEVELS as f32 - 0.5) * LEVEL_SIZE.x);
    }
}

/// Despawning a level drops its handle, and that frees its art.
fn hold_levels(
    knight: Single<&Transform, With<Knight>>,
    groups: Res<SpriteGroups>,
    mut levels: ResMut<Levels>,
    mut commands: Commands,
) {
    let first = (knight.translation.x / LEVEL_SIZE.x - 0.5) as i32;
    let near = first..LEVELS.min(first + 2);
    for (_, entity) in levels.0.extract_if(.., |level, _| !near.contains(level)) {
        commands.entity(entity).despawn();
    }
    for level in near {
        levels.0.entry(level).or_insert_with(|| {
            let backdrop = AtlasSprite::new(format!("levels/{level}/backdrop")).with_size(LEVEL_SIZE);
            let place = Transform::from_xyz((level as f32 + 0.5) * LEVEL_SIZE.x, 0.0, 0.0);
            commands.spawn((groups.load(&format!("level {level}")), backdrop, place)).id()
        });
    }
}

fn write_figures(atlas: Res<ModAtlas>, levels: Res<Levels>, handles: Query<&GroupHandle>, mut text: Single<&mut Text>) {
    let state = |(level, &entity): (&i32, &Entity)| {
        format!("level {}: {:.0}% | ", level + 1, 100.0 * handles.get(entity).map_or(0.0, GroupHandle::fraction))
    };
    let in_mib = |bytes: u64| bytes as f32 / (1 << 20) as f32;
    let pages = in_mib(atlas.summary().map_or(0, |summary| summary.page_bytes));
    let all = in_mib(4 * LEVELS as u64 * (LEVEL_SIZE * SHARPNESS).element_product() as u64);
    let states: String = levels.0.iter().map(state).collect();
    text.set_if_neq(Text(format!("{states}pages: {pages:.0} of {:.0} MiB | all levels: {all:.0} MiB", in_mib(BUDGET))));
}
