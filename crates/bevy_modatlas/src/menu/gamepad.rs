//! Working the menu by gamepad, whose buttons stand for keys.

use bevy::prelude::*;

use super::control::Control;
use super::input::{Key, Panes, press, scroll_pane};

const FIRST_REPEAT: f32 = 0.4;
const REPEAT: f32 = 0.12;
/// At a full tilt of the right stick, in logical pixels a second.
const SCROLLING: f32 = 700.0;

/// With whether Shift is held.
const BUTTONS: [(GamepadButton, KeyCode, bool); 8] = [
    (GamepadButton::South, KeyCode::Space, false),
    (GamepadButton::East, KeyCode::Escape, false),
    (GamepadButton::West, KeyCode::Delete, false),
    (GamepadButton::North, KeyCode::KeyT, false),
    (GamepadButton::LeftTrigger, KeyCode::ArrowUp, true),
    (GamepadButton::RightTrigger, KeyCode::ArrowDown, true),
    (GamepadButton::LeftTrigger2, KeyCode::PageUp, false),
    (GamepadButton::RightTrigger2, KeyCode::PageDown, false),
];

#[derive(Default)]
pub(super) struct Held {
    /// With the seconds until it repeats.
    direction: Option<(KeyCode, f32)>,
    was_open: bool,
}

fn direction_of(pad: &Gamepad) -> Option<KeyCode> {
    let tilt = pad.dpad() + pad.left_stick();
    (tilt.length() > 0.6).then_some(match (tilt.x.abs() > tilt.y.abs(), tilt.x > 0.0, tilt.y > 0.0) {
        (true, true, _) => KeyCode::ArrowRight,
        (true, false, _) => KeyCode::ArrowLeft,
        (false, _, true) => KeyCode::ArrowUp,
        (false, _, false) => KeyCode::ArrowDown,
    })
}

pub(super) fn listen(
    pads: Query<&Gamepad>,
    time: Res<Time<Real>>,
    mut held: Local<Held>,
    mut panes: Panes,
    mut control: Control,
) {
    let is_pressed = |button: GamepadButton| pads.iter().any(|pad| pad.just_pressed(button));
    if control.menu.toggle_button.is_some_and(is_pressed) {
        control.menu.is_open ^= true;
        control.state.has_gamepad = true;
    }
    // The press with which the game has opened the menu is not for the menu.
    if !(std::mem::replace(&mut held.was_open, control.menu.is_open) && control.menu.is_open) {
        held.direction = None;
        return;
    }
    let pressed = BUTTONS.into_iter().filter(|&(button, ..)| is_pressed(button));
    let mut keys: Vec<_> = pressed.map(|(_, code, has_shift)| Key { code, has_shift, is_repeat: false }).collect();
    held.direction = pads.iter().find_map(direction_of).map(|code| {
        let wait = held.direction.filter(|&(last, _)| last == code).map(|(_, wait)| wait - time.delta_secs());
        if wait.is_none_or(|wait| wait <= 0.0) {
            keys.push(Key { code, has_shift: false, is_repeat: wait.is_some() });
        }
        (code, wait.map_or(FIRST_REPEAT, |wait| if wait > 0.0 { wait } else { REPEAT }))
    });
    for key in keys {
        control.state.has_gamepad = true;
        press(key, &mut panes, &mut control);
    }
    if let Some(tilt) = pads.iter().map(|pad| pad.right_stick().y).find(|tilt| tilt.abs() > 0.2) {
        for (mut position, node, _) in &mut panes {
            scroll_pane(&mut position, node, -tilt * SCROLLING * time.delta_secs());
        }
    }
}
