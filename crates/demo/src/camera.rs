//! The one camera: what the pointer is over, panning and zooming.

use bevy::input::InputSystems;
use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::input::touch::TouchPhase;
use bevy::prelude::*;
use bevy::ui::UiSystems;

/// How far the pointer may slip in a click, in logical pixels.
const CLICK_SLACK: f32 = 8.0;
const ZOOM_A_NOTCH: f32 = 0.87;
const KEY_SPEED: f32 = 700.0;

/// The camera that the player moves. Its `Transform`'s scale is the world units in a logical pixel.
#[derive(Component)]
pub struct MainCamera;

/// The mouse or the fingers. What begins on the interface does nothing to the world.
#[derive(Resource, Default)]
pub struct Mouse {
    pub in_world: Option<Vec2>,
    /// On the world.
    pub has_clicked: bool,
    /// The node that was pressed, and has been let go in this frame.
    pub clicked_control: Option<Entity>,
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
    /// The node that it began on.
    control: Option<Entity>,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Mouse>()
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn((MainCamera, Camera2d, Msaa::Off)))
        .add_systems(
            PreUpdate,
            (prefer_finger.after(InputSystems).before(UiSystems::Focus), read_mouse.after(UiSystems::Focus)),
        );
}

/// While the window has a mouse in it, Bevy gives a finger's press to what is under the mouse.
fn prefer_finger(touches: Res<Touches>, mut window: Single<&mut Window>) {
    if touches.any_just_pressed() {
        window.set_cursor_position(None);
    }
}

fn read_mouse(
    window: Single<&Window>,
    camera: Single<&Transform, With<MainCamera>>,
    buttons: Res<ButtonInput<MouseButton>>,
    scroll: Res<AccumulatedMouseScroll>,
    touches: Res<Touches>,
    mut touch_moves: MessageReader<TouchInput>,
    controls: Query<(Entity, &Interaction)>,
    mut mouse: ResMut<Mouse>,
) {
    let fingers: Vec<_> = touches.iter().map(|finger| finger.position()).collect();
    let lifted = touches.iter_just_released().next().map(|finger| finger.position());
    let middle = (!fingers.is_empty()).then(|| fingers.iter().sum::<Vec2>() / fingers.len() as f32);
    let pointer = middle.or(lifted).or(window.cursor_position());
    let centered = |at: Vec2| (at - window.size() / 2.0) * vec2(1.0, -1.0);
    let from_center = pointer.map(centered);
    let control = controls.iter().find(|(_, state)| **state != Interaction::None).map(|(control, _)| control);
    let free = if control.is_none() { from_center } else { None };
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
        let is_drag = has_fewer_fingers || fingers.len() > 1 || touches.iter_just_pressed().count() > 1;
        // In a slow frame, a finger has moved on since it landed.
        let landing = touches.iter_just_pressed().next().map(|finger| centered(finger.start_position()));
        let start = if is_drag { from_center } else { landing.or(from_center) };
        mouse.held = start.map(|start| Hold { start, latest: start, is_drag, control });
    }
    let touch_moves: Vec<_> = touch_moves.read().collect();
    let mut drag = Vec2::ZERO;
    if let (Some(hold), Some(at)) = (&mut mouse.held, from_center) {
        let has_slipped = |at: Vec2| at.distance(hold.start) > CLICK_SLACK;
        let is_swipe =
            |touch: &&TouchInput| touch.phase == TouchPhase::Canceled || has_slipped(centered(touch.position));
        // The mouse may wander on a control, so long as it is let go there.
        hold.is_drag |= touch_moves.iter().any(is_swipe) || (hold.control.is_none() && has_slipped(at));
        if hold.is_drag && hold.control.is_none() {
            drag = at - std::mem::replace(&mut hold.latest, at);
        }
    }
    mouse.drag = drag;
    let released = mouse.held.take_if(|_| buttons.get_pressed().len() == 0 && fingers.is_empty());
    // A finger that has lifted is over nothing.
    let ends_where_it_began =
        |hold: &Hold| lifted.is_some() || (buttons.just_released(MouseButton::Left) && hold.control == control);
    let click = released.filter(|hold| !hold.is_drag && ends_where_it_began(hold));
    mouse.has_clicked = click.as_ref().is_some_and(|click| click.control.is_none());
    mouse.clicked_control = click.and_then(|click| click.control);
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

#[cfg(test)]
mod tests {
    use bevy::input::InputPlugin;
    use bevy::input::touch::TouchPhase::{Canceled, Ended, Moved, Started};

    use super::*;

    /// The frames in which a finger clicks the world, and those in which it clicks the button, if it lands on that.
    /// Each step has how far the finger is from where it landed.
    fn clicks(frames: &[&[(TouchPhase, f32)]], is_on_button: bool) -> [Vec<usize>; 2] {
        let mut app = App::new();
        app.add_plugins((InputPlugin, plugin));
        let window = app.world_mut().spawn(Window::default()).id();
        let button = app.world_mut().spawn(Interaction::None).id();
        let (mut of_world, mut of_button) = (Vec::new(), Vec::new());
        for (frame, steps) in frames.iter().enumerate() {
            for &(phase, x) in *steps {
                app.world_mut().write_message(TouchInput { phase, position: vec2(x, 0.0), window, force: None, id: 0 });
            }
            let is_pressed = is_on_button && matches!(steps[0].0, Started | Moved);
            *app.world_mut().get_mut(button).unwrap() =
                if is_pressed { Interaction::Pressed } else { Interaction::None };
            app.update();
            let mouse = app.world().resource::<Mouse>();
            of_world.extend(mouse.has_clicked.then_some(frame));
            of_button.extend((mouse.clicked_control == Some(button)).then_some(frame));
        }
        [of_world, of_button]
    }

    #[test]
    fn a_tap_clicks_what_it_began_on_when_the_finger_lifts() {
        let tap: &[&[_]] = &[&[(Started, 0.0)], &[(Moved, 3.0)], &[(Ended, 3.0)]];
        assert_eq!(clicks(tap, false), [vec![2], vec![]]);
        assert_eq!(clicks(tap, true), [vec![], vec![2]]);
        assert_eq!(clicks(&[&[(Started, 0.0), (Ended, 0.0)]], true), [vec![], vec![0]]);
    }

    #[test]
    fn a_swipe_clicks_nothing_however_slow_the_frames_are() {
        let swipes: [&[&[_]]; 4] = [
            &[&[(Started, 0.0)], &[(Moved, 50.0)], &[(Ended, 50.0)]],
            &[&[(Started, 0.0), (Moved, 50.0), (Ended, 50.0)]],
            &[&[(Started, 0.0)], &[(Moved, 50.0), (Moved, 0.0)], &[(Ended, 0.0)]],
            &[&[(Started, 0.0)], &[(Canceled, 0.0)]],
        ];
        for (swipe, is_on_button) in swipes.into_iter().flat_map(|swipe| [(swipe, false), (swipe, true)]) {
            assert!(clicks(swipe, is_on_button).iter().all(Vec::is_empty), "{swipe:?}");
        }
    }
}
