//! The one camera: what the pointer is over, panning and zooming.

use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use bevy::ui::UiSystems;

/// How far the pointer may slip in a click, in logical pixels.
const CLICK_SLACK: f32 = 8.0;
const ZOOM_A_NOTCH: f32 = 0.87;
const KEY_SPEED: f32 = 700.0;

/// Tells it from a bake's camera. Its `Transform`'s scale is the world units in a logical pixel.
#[derive(Component)]
pub struct MainCamera;

/// The mouse or the fingers, as far as the interface doesn't take it.
#[derive(Resource, Default)]
pub struct Mouse {
    pub in_world: Option<Vec2>,
    pub has_clicked: bool,
    /// Notches of the wheel in this frame, upward.
    pub wheel: f32,
    /// In this frame, in logical pixels, y up.
    pub drag: Vec2,
    held: Option<Hold>,
    /// The distance between two fingers, in the frame before.
    spread: Option<f32>,
}

struct Hold {
    start: Vec2,
    latest: Vec2,
    is_drag: bool,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Mouse>()
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn((MainCamera, Camera2d, Msaa::Off)))
        .add_systems(PreUpdate, read_mouse.after(UiSystems::Focus));
}

fn read_mouse(
    window: Single<&Window>,
    camera: Single<&Transform, With<MainCamera>>,
    buttons: Res<ButtonInput<MouseButton>>,
    scroll: Res<AccumulatedMouseScroll>,
    touches: Res<Touches>,
    controls: Query<&Interaction>,
    mut mouse: ResMut<Mouse>,
) {
    let fingers: Vec<_> = touches.iter().map(|finger| finger.position()).collect();
    let lifted = touches.iter_just_released().next().map(|finger| finger.position());
    let middle = (!fingers.is_empty()).then(|| fingers.iter().sum::<Vec2>() / fingers.len() as f32);
    let pointer = middle.or(lifted).or(window.cursor_position());
    let from_center = pointer.map(|at| (at - window.size() / 2.0) * vec2(1.0, -1.0));
    let free = from_center.filter(|_| controls.iter().all(|control| *control == Interaction::None));
    let notch = if scroll.unit == MouseScrollUnit::Line { 1.0 } else { 50.0 };
    mouse.in_world = free.map(|at| camera.transform_point(at.extend(0.0)).xy());
    mouse.wheel = free.map_or(0.0, |_| scroll.delta.y / notch);
    let spread = if let [one, other] = fingers[..] { Some(one.distance(other).max(1.0)) } else { None };
    if let Some((before, now)) = std::mem::replace(&mut mouse.spread, spread).zip(spread).filter(|_| free.is_some()) {
        mouse.wheel = (before / now).log(ZOOM_A_NOTCH);
    }
    // The middle jumps when one of several fingers comes or goes.
    let has_fewer_fingers = lifted.is_some() && !fingers.is_empty();
    if buttons.get_just_pressed().len() > 0 || touches.any_just_pressed() || has_fewer_fingers {
        mouse.held = free.map(|start| Hold { start, latest: start, is_drag: has_fewer_fingers || fingers.len() > 1 });
    }
    mouse.drag = Vec2::ZERO;
    if let (Some(hold), Some(at)) = (&mut mouse.held, from_center) {
        hold.is_drag |= at.distance(hold.start) > CLICK_SLACK;
        if hold.is_drag {
            mouse.drag = at - std::mem::replace(&mut hold.latest, at);
        }
    }
    let released = mouse.held.take_if(|_| buttons.get_pressed().len() == 0 && fingers.is_empty());
    let is_click = buttons.just_released(MouseButton::Left) || lifted.is_some();
    mouse.has_clicked = is_click && released.is_some_and(|hold| !hold.is_drag);
}

/// Where the camera may go.
#[derive(Resource, Clone, Copy)]
pub struct Bounds {
    pub area: Rect,
    pub farthest: f32,
}

pub fn pan_and_zoom(
    mouse: Res<Mouse>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    bounds: Res<Bounds>,
    mut camera: Single<&mut Transform, With<MainCamera>>,
) {
    use KeyCode::*;
    const NEAREST: f32 = 0.2;
    let axis = |less, more| f32::from(keys.any_pressed(more)) - f32::from(keys.any_pressed(less));
    let steering = vec2(axis([KeyA, ArrowLeft], [KeyD, ArrowRight]), axis([KeyS, ArrowDown], [KeyW, ArrowUp]));
    let (center, scale) = (camera.translation.xy(), camera.scale.x);
    let zoomed = (scale * ZOOM_A_NOTCH.powf(mouse.wheel)).min(bounds.farthest).max(NEAREST);
    // What is under the pointer stays there.
    let pivot = mouse.in_world.unwrap_or(center);
    let center =
        pivot + (center - pivot) * zoomed / scale + (steering * KEY_SPEED * time.delta_secs() - mouse.drag) * zoomed;
    **camera = looking_at(center.clamp(bounds.area.min, bounds.area.max), zoomed);
}

pub fn looking_at(center: Vec2, scale: f32) -> Transform {
    Transform::from_translation(center.extend(0.0)).with_scale(vec3(scale, scale, 1.0))
}
