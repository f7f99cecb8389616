//! Taps, clicks and swipes, and what stays in reach of them.

use bevy::input::ButtonState::{Pressed, Released};
use bevy::input::touch::TouchPhase::{self, Canceled, Ended, Moved, Started};
use bevy::prelude::*;

use super::screen::*;
use crate::headless::harness::*;

const DESKTOP: (u32, u32) = (1000, 700);

/// One finger, with so many frames after each of its steps. A step is how far it is below `start`.
fn touch(app: &mut App, start: Vec2, steps: &[(TouchPhase, f32)], frames: usize) {
    for &(phase, below) in steps {
        finger(app, 0, phase, start + Vec2::Y * below);
        app.step(frames);
    }
    app.step(3);
}

fn with_winter_selected(game: &GameFolder) -> App {
    let mut app = on_screen(game, DESKTOP);
    let row = place(&app, "winter");
    touch(&mut app, row, &[(Started, 0.0), (Ended, 0.0)], 1);
    app
}

fn is_on(app: &App) -> bool {
    app.listed_as_loaded() == ["winter"]
}

#[test]
fn a_tap_acts_when_the_finger_lifts_wherever_the_mouse_lies() {
    let game = GameFolder::with_winter();
    let mut app = with_winter_selected(&game);
    let (button, close) = (place(&app, "Disable"), place(&app, "Close"));
    point_at(&mut app, close);
    touch(&mut app, button, &[(Started, 0.0), (Moved, 3.0)], 1);
    assert!(is_on(&app));
    touch(&mut app, button, &[(Ended, 3.0)], 1);
    assert!(!is_on(&app));
    // All in one frame.
    touch(&mut app, button, &[(Started, 0.0), (Ended, 0.0)], 0);
    assert!(is_on(&app));
}

#[test]
fn a_swipe_a_cancelled_touch_and_a_pinch_change_nothing() {
    let game = GameFolder::with_winter();
    let mut app = with_winter_selected(&game);
    let button = place(&app, "Disable");
    let gestures: [&[_]; 4] = [
        &[(Started, 0.0), (Moved, 60.0), (Ended, 60.0)],
        &[(Started, 0.0), (Moved, 60.0), (Moved, 0.0), (Ended, 0.0)],
        &[(Started, -60.0), (Moved, 0.0), (Ended, 0.0)],
        &[(Started, 0.0), (Canceled, 0.0)],
    ];
    for (steps, frames) in gestures.into_iter().flat_map(|steps| [(steps, 0), (steps, 2)]) {
        touch(&mut app, button, steps, frames);
        assert!(is_on(&app), "{steps:?}, {frames}");
    }
    for (id, phase) in [(0, Started), (1, Started), (1, Ended), (0, Ended)] {
        finger(&mut app, id, phase, button);
        app.update();
    }
    assert!(is_on(&app) && !game.path("mods/load_order.ron").exists());
}

#[test]
fn a_click_acts_if_it_ends_on_the_control_on_which_it_began() {
    let game = GameFolder::with_winter();
    let mut app = with_winter_selected(&game);
    let (button, other) = (place(&app, "Disable"), place(&app, "Up"));
    for (from, to, acts) in [(button, other, false), (other, button, false), (button, button + Vec2::X * 20.0, true)] {
        for (at, state) in [(from, Pressed), (to, Released)] {
            assert!(is_on(&app));
            point_at(&mut app, at);
            mouse(&mut app, state);
            app.step(2);
        }
        assert_eq!(is_on(&app), !acts);
    }
}

#[test]
fn a_tap_counts_though_its_control_is_spawned_again_meanwhile() {
    let game = GameFolder::with_winter();
    let mut app = on_screen(&game, DESKTOP);
    let (label, row) = (text(&app, "winter"), place(&app, "winter"));
    touch(&mut app, row, &[(Started, 0.0)], 1);
    app.mods().disable("winter").unwrap();
    app.step(2);
    assert!(text(&app, "winter") != label && !super::says(&app, "Enable"));
    touch(&mut app, row, &[(Ended, 0.0)], 1);
    assert!(super::says(&app, "Enable"));
}

#[test]
fn long_refusals_leave_the_list_in_view_and_can_be_scrolled_to_their_end() {
    for size in [(390, 700), (700, 340)] {
        let game = GameFolder::with_winter();
        let mut app = on_screen(&game, size);
        let close = place(&app, "Close");
        for name in (0..7).map(|number| format!("{number} {}.zip", "holiday ".repeat(15))) {
            app.mods().install(game.write(&name, "no zip").path(&name));
        }
        app.settle();
        app.step(3);
        let last = text(&app, "and 4 more");
        let footer = area(&app, app.component::<ChildOf>(last).parent());
        assert!(place(&app, "winter").y < footer.min.y && place(&app, "Close") == close);
        assert!(footer.max.y < size.1 as f32 && !footer.contains(area(&app, last).center()));
        for _ in 0..30 {
            touch(&mut app, footer.center(), &[(Started, 20.0), (Moved, -20.0), (Ended, -20.0)], 1);
        }
        assert!(footer.contains(area(&app, last).center()));
    }
}
