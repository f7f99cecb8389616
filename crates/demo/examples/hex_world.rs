//! A world of 1024 × 1024 hexes in two entities: `cargo run --release --example hex_world`.
//!
//! Drag or use the arrow keys to move, and scroll to zoom. Click to plant a forest, or to clear what stands there.

use bevy::diagnostic::DiagnosticsStore;
use bevy::input::mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll};
use bevy::prelude::*;
use bevy_modatlas::prelude::*;

const SIDE: usize = 1024;
const SPACING: Vec2 = vec2(96.0, -63.0);
const GROUND_DEPTH: f32 = -660.0;
const WATER: &str = "terrain/water";

/// Its indices are the hexes, row by row.
#[derive(Component)]
struct Ground;

/// What stands on the ground.
#[derive(Component)]
struct Props;

#[derive(Component)]
struct Cursor;

/// It walks to and fro around this place.
#[derive(Component)]
struct Patrol(Vec2);

fn main() {
    let window = Window { title: "modatlas: hex world".into(), fit_canvas_to_parent: true, ..default() };
    let assets = if cfg!(target_family = "wasm") { "assets" } else { "../../assets" };
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(AssetPlugin { file_path: assets.into(), ..default() });
    App::new()
        .add_plugins((plugins, ModAtlasPlugin::default(), ModAtlasDiagnosticsPlugin::default()))
        // It shows between the water's tiles.
        .insert_resource(ClearColor(Color::srgb_u8(0x4a, 0x9f, 0xad)))
        .add_systems(Startup, spawn)
        .add_systems(Update, (steer, point, patrol, write_figures))
        .run();
}

fn center_of(hex: usize) -> Vec2 {
    let (column, row) = ((hex % SIDE) as f32, hex / SIDE);
    (vec2(column + (row % 2) as f32 / 2.0, row as f32) - SIDE as f32 / 2.0) * SPACING
}

/// What is lower on the map is in front, be it a listed sprite or an entity.
fn standing_at(place: Vec2) -> Vec3 {
    place.extend(-place.y / 100.0)
}

/// Smooth hills from 0 to 1, about `width` hexes across.
fn noise(place: Vec2, width: f32) -> f32 {
    let at = place / SPACING / width;
    let height = |step: Vec2| {
        let corner = (at.floor() + step).as_i64vec2();
        fastrand::Rng::with_seed(((corner.x << 32) + (corner.y << 8) + width as i64) as u64).f32()
    };
    let share = at.fract_gl().map(|share| share * share * (3.0 - 2.0 * share));
    let [near, far] = [0.0, 1.0].map(|y| height(vec2(0.0, y)).lerp(height(vec2(1.0, y)), share.x));
    near.lerp(far, share.y)
}

/// A tile, and what stands on it.
fn terrain_at(place: Vec2, luck: u8) -> (&'static str, Option<&'static str>) {
    match (0.6 * noise(place, 11.0) + 0.4 * noise(place, 4.0), luck) {
        (..0.38, _) => (WATER, None),
        (..0.43, _) => ("terrain/sand", None),
        (0.71.., _) => ("terrain/stone", (luck < 200).then_some("props/mountain")),
        _ if noise(place, 3.0) > 0.62 => ("terrain/grass", Some("props/forest")),
        (_, ..10) => ("terrain/grass", Some("props/village")),
        (_, 10..16) => ("terrain/field", Some("props/mill")),
        (_, 16..40) => ("terrain/field", None),
        _ => ("terrain/grass", None),
    }
}

fn spawn(mut commands: Commands) {
    let (mut ground, mut props, mut random) =
        (SpriteList::default(), SpriteList::default(), fastrand::Rng::with_seed(1));
    for place in (0..SIDE * SIDE).map(center_of) {
        let (tile, prop) = terrain_at(place, random.u8(..));
        let sprite = ListedSprite::at(standing_at(place));
        // All water has one phase, and so moves as one. The other tiles' frames are variants.
        ground.push(tile, if tile == WATER { sprite } else { sprite.with_frame(random.u16(..)) });
        match prop {
            Some(mill @ "props/mill") => _ = props.push(mill, sprite.with_phase(random.f32())),
            Some(prop) => _ = props.push(prop, sprite.with_frame(random.u16(..))),
            None if tile == "terrain/grass" && place.length() < 5000.0 && random.u8(..8) == 0 => {
                let unit = ["walk/knight", "walk/archer", "walk/mage"][random.usize(..3)];
                let team = SpriteEffects::team(Color::hsl(f32::from(random.u8(..3)) * 110.0, 0.8, 0.55));
                commands.spawn((AtlasSprite::new(unit), team, Patrol(place)));
            }
            None => {}
        }
    }
    commands.spawn((Ground, ground, Transform::from_xyz(0.0, 0.0, GROUND_DEPTH)));
    commands.spawn((Props, props));
    commands.spawn((Cursor, AtlasSprite::new("ui/cursor"), Visibility::Hidden));
    commands.spawn((Camera2d, Msaa::Off, Transform::from_scale(vec3(1.5, 1.5, 1.0))));
    let plate = Node { margin: px(12).all(), padding: px(8).all(), ..default() };
    commands.spawn((
        plate,
        BackgroundColor(Color::BLACK.with_alpha(0.85)),
        children![(Text::default(), TextFont::from_font_size(15.0))],
    ));
}

fn steer(
    (buttons, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
    (motion, scroll): (Res<AccumulatedMouseMotion>, Res<AccumulatedMouseScroll>),
    time: Res<Time<Real>>,
    mut camera: Single<&mut Transform, With<Camera2d>>,
) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let keyed = vec2(axis(KeyCode::ArrowLeft, KeyCode::ArrowRight), axis(KeyCode::ArrowDown, KeyCode::ArrowUp));
    let dragged = motion.delta * vec2(-1.0, 1.0) * f32::from(buttons.get_pressed().len() > 0);
    let scale = (camera.scale.x * 0.87_f32.powf(scroll.delta.y.clamp(-3.0, 3.0))).clamp(0.5, 8.0);
    let center = camera.translation.xy() + (keyed * 700.0 * time.delta_secs() + dragged) * scale;
    let edge = center_of(0).abs();
    (camera.translation, camera.scale) = (center.clamp(-edge, edge).extend(0.0), vec3(scale, scale, 1.0));
}

fn point(
    buttons: Res<ButtonInput<MouseButton>>,
    atlas: Res<ModAtlas>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    ground: Single<&SpriteList, With<Ground>>,
    mut props: Single<&mut SpriteList, (With<Props>, Without<Ground>)>,
    mut cursor: Single<(&mut Transform, &mut Visibility), With<Cursor>>,
    mut pressed_at: Local<Option<Vec2>>,
) {
    let on_screen = window.cursor_position();
    let Some(place) = on_screen.and_then(|at| camera.0.viewport_to_world_2d(camera.1, at).ok()) else { return };
    let Some(hex) = ground.index_at(place, &atlas) else { return };
    cursor.0.translation = center_of(hex).extend(GROUND_DEPTH / 2.0);
    *cursor.1 = Visibility::Visible;

    if buttons.just_pressed(MouseButton::Left) {
        *pressed_at = on_screen;
    }
    if buttons.just_released(MouseButton::Left) && *pressed_at == on_screen {
        match props.index_at(place, &atlas) {
            Some(prop) => _ = props.swap_remove(prop),
            None if ground.name(hex) == Some(WATER) => {}
            None => _ = props.push("props/forest", ListedSprite::at(standing_at(center_of(hex)))),
        }
    }
}

fn patrol(time: Res<Time>, mut units: Query<(&Patrol, &mut Transform, &mut Sprite)>) {
    for (&Patrol(home), mut transform, mut sprite) in &mut units {
        let (sine, cosine) = (0.6 * time.elapsed_secs() + home.x + home.y).sin_cos();
        transform.translation = standing_at(home + vec2(45.0 * sine, 25.0 * cosine));
        sprite.flip_x = cosine < 0.0;
    }
}

fn write_figures(diagnostics: Res<DiagnosticsStore>, lists: Query<&SpriteList>, mut text: Single<&mut Text>) {
    let sprites: usize = lists.iter().map(SpriteList::len).sum();
    let draws = diagnostics.get_measurement(&ModAtlasDiagnosticsPlugin::DRAW_CALLS).map_or(0.0, |draws| draws.value);
    text.set_if_neq(Text(format!("{sprites} sprites in {} lists | {draws} draw calls with this label", lists.count())));
}
