//! Telling a tap or a click from a swipe. A control acts when it is let go.

use bevy::input::touch::{TouchInput, TouchPhase};
use bevy::prelude::*;

use super::control::Control;
use super::settings::ModMenu;
use super::state::Action;

/// How far a finger may slip in a tap, in logical pixels.
const SLACK: f32 = 10.0;

/// From the first finger or button that goes down to the last that goes up.
#[derive(Default)]
pub(super) struct Gesture {
    /// Not its entity, which may be spawned again meanwhile.
    pressed: Option<Action>,
    /// Where the finger landed.
    start: Option<Vec2>,
    is_no_tap: bool,
}

impl Gesture {
    /// Messages tell of every move, however many a slow frame has.
    fn follow(&mut self, touch: &TouchInput) {
        let is_second_finger = touch.phase == TouchPhase::Started && self.start.is_some();
        let start = *self.start.get_or_insert(touch.position);
        let has_slipped = touch.position.distance(start) > SLACK;
        self.is_no_tap |= is_second_finger || has_slipped || touch.phase == TouchPhase::Canceled;
    }
}

pub(super) fn act(
    mut touches: MessageReader<TouchInput>,
    fingers: If<Res<Touches>>,
    mouse: If<Res<ButtonInput<MouseButton>>>,
    controls: Query<(Ref<Interaction>, &Action)>,
    mut gesture: Local<Gesture>,
    mut control: Control,
) {
    touches.read().for_each(|touch| gesture.follow(touch));
    for (interaction, action) in &controls {
        if interaction.is_changed() && *interaction == Interaction::Pressed {
            gesture.pressed = Some(action.clone());
        }
    }
    if mouse.pressed(MouseButton::Left) || fingers.iter().next().is_some() {
        return;
    }
    let Gesture { pressed: Some(pressed), is_no_tap: false, .. } = std::mem::take(&mut *gesture) else { return };
    // It may have gone meanwhile, with a question that was cancelled.
    let mut states = controls.iter().filter(|(_, action)| **action == pressed).map(|(interaction, _)| *interaction);
    // A finger that has lifted is over nothing, but it hasn't left its place.
    let is_tap = fingers.any_just_released();
    let is_click = |state| mouse.just_released(MouseButton::Left) && state != Interaction::None;
    if states.any(|state| is_tap || is_click(state)) {
        control.act(&pressed);
    }
}

/// While the window has a mouse in it, Bevy gives a finger's press to what is under the mouse.
pub(super) fn prefer_finger(menu: Res<ModMenu>, fingers: If<Res<Touches>>, mut windows: Query<&mut Window>) {
    if menu.is_open && fingers.any_just_pressed() {
        windows.iter_mut().for_each(|mut window| window.set_cursor_position(None));
    }
}
