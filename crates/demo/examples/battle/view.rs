//! The two cameras, and what the player does with them.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{ScalingMode, Viewport};
use bevy::diagnostic::DiagnosticsStore;
use bevy::input::mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll};
use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy_modatlas::prelude::*;

use crate::army::{MINIMAP, PLATE, Selected, Tank};
use crate::field::{FIELD, depth};

const MARGIN: f32 = 12.0;

/// Its `Transform`'s scale is the world units in a logical pixel.
#[derive(Component)]
struct MainCamera;

/// What the main camera sees, on the minimap.
#[derive(Component)]
struct Seen;

#[derive(Component)]
struct Figures;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, (select, (steer, lay_out).chain(), write_figures));
}

fn spawn(mut commands: Commands) {
    let tinted = |size, color| (AtlasSprite::white(size), Sprite { color, ..default() });
    let (plate, dark) = tinted(vec2(600.0, 30.0), PLATE.with_alpha(1.0));
    let text = (Text2d::default(), TextFont::from_font_size(15.0), Transform::from_xyz(300.0, -15.0, 0.1));
    let figures = (Figures, plate.with_anchor(Anchor::TOP_LEFT), dark, children![text]);
    commands.spawn((
        MainCamera,
        Camera2d,
        Msaa::Off,
        Transform::from_xyz(240.0, 0.0, 0.0).with_scale(vec3(0.75, 0.75, 1.0)),
        Visibility::default(),
        children![figures],
    ));

    let whole = FIELD.inflate(60.0).size();
    let scaling_mode = ScalingMode::Fixed { width: whole.x, height: whole.y };
    let projection = Projection::from(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() });
    commands.spawn((
        Camera2d,
        Camera { order: 1, clear_color: ClearColorConfig::None, ..default() },
        projection,
        Msaa::Off,
        MINIMAP,
    ));
    commands.spawn((tinted(whole, PLATE.with_alpha(1.0)), Transform::from_xyz(0.0, 0.0, depth::GROUND), MINIMAP));
    commands.spawn((Seen, tinted(Vec2::ONE, Color::srgb(0.42, 0.42, 0.48)), MINIMAP));
}

fn steer(
    (buttons, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
    (motion, scroll): (Res<AccumulatedMouseMotion>, Res<AccumulatedMouseScroll>),
    time: Res<Time<Real>>,
    mut camera: Single<&mut Transform, With<MainCamera>>,
) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let keyed = vec2(axis(KeyCode::ArrowLeft, KeyCode::ArrowRight), axis(KeyCode::ArrowDown, KeyCode::ArrowUp));
    let dragged = motion.delta * vec2(-1.0, 1.0) * f32::from(buttons.get_pressed().len() > 0);
    let scale = (camera.scale.x * 0.87_f32.powf(scroll.delta.y.clamp(-3.0, 3.0))).clamp(0.4, 5.0);
    let center = camera.translation.xy() + (keyed * 700.0 * time.delta_secs() + dragged) * scale;
    camera.translation = center.clamp(FIELD.min, FIELD.max).extend(0.0);
    camera.scale = vec3(scale, scale, 1.0);
}

fn lay_out(
    main: Single<(&Camera, &Transform), With<MainCamera>>,
    mut minimap: Single<&mut Camera, (With<RenderLayers>, Without<MainCamera>)>,
    mut seen: Single<&mut Transform, (With<Seen>, Without<MainCamera>)>,
    mut figures: Single<&mut Transform, (With<Figures>, Without<Seen>, Without<MainCamera>)>,
) {
    let (camera, transform) = *main;
    let Some((logical, physical)) = camera.logical_target_size().zip(camera.physical_target_size()) else { return };
    let size = FIELD.size() * (physical.as_vec2() / FIELD.size()).min_element() * 0.24;
    let corner = physical.as_vec2() - size - MARGIN;
    minimap.viewport = Some(Viewport {
        physical_position: corner.as_uvec2(),
        physical_size: size.as_uvec2().max(UVec2::ONE),
        ..default()
    });
    seen.translation = transform.translation.with_z(depth::GROUND + 1.0);
    seen.scale = transform.scale * logical.extend(1.0);
    figures.translation = ((logical / 2.0 - MARGIN) * vec2(-1.0, 1.0)).extend(depth::SCREEN);
}

fn select(
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform), With<MainCamera>>,
    tanks: Query<(&Tank, &Transform)>,
    mut selected: ResMut<Selected>,
) {
    let click = window.cursor_position().filter(|_| buttons.just_pressed(MouseButton::Left));
    let Some(place) = click.and_then(|at| camera.0.viewport_to_world_2d(camera.1, at).ok()) else { return };
    let near = tanks.iter().find(|(_, transform)| transform.translation.xy().distance(place) < 40.0);
    selected.0 = near.map(|(tank, _)| tank.squad).or(selected.0);
}

fn write_figures(
    diagnostics: Res<DiagnosticsStore>,
    tanks: Query<(), With<Tank>>,
    plate: Single<&Children, With<Figures>>,
    mut texts: Query<&mut Text2d>,
) -> Result {
    let [pages, draws] = [ModAtlasDiagnosticsPlugin::PAGES, ModAtlasDiagnosticsPlugin::DRAW_CALLS]
        .map(|path| diagnostics.get_measurement(&path).map_or(0.0, |measured| measured.value));
    let figures = format!("{} tanks | {pages} pages of 2048 | {draws} draw calls for 2 cameras", tanks.count());
    texts.get_mut(plate[0])?.map_unchanged(|text| &mut text.0).set_if_neq(figures);
    Ok(())
}
