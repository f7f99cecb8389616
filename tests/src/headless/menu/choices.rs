//! An option that is one choice among several.

use bevy::input::gamepad::{GamepadConnection, GamepadConnectionEvent, RawGamepadButtonChangedEvent, RawGamepadEvent};
use bevy::prelude::KeyCode::{ArrowDown, Enter, Tab};
use bevy::prelude::*;

use super::{click, opened, press, says};
use crate::headless::harness::*;

/// A switch stands between the choices, and comes after them in the menu.
fn game() -> GameFolder {
    let game = GameFolder::with_winter();
    let parts = r#"(parts: [
        (folder: "plain", option: "Armour", choice: "Steel"),
        (folder: "extra", option: "Extra"),
        (folder: "green", option: "Armour", choice: "Moss"),
        (folder: "white", option: "Armour", choice: "Frost"),
    ])"#;
    game.write("mods/winter/mod.ron", parts).write("mods/winter/extra/notes.txt", "");
    game.write("mods/winter/green/images/knight.png", png(GREEN));
    game.write("mods/winter/white/images/knight.png", png(WHITE));
    game
}

#[test]
fn a_click_makes_a_choice_which_stays_on_and_is_saved() {
    let game = game();
    let mut app = opened(&game);
    press(&mut app, &[ArrowDown]);
    assert!(says(&app, "Armour"));
    for (label, knight) in [("Moss", GREEN), ("Steel", BLUE), ("Frost", WHITE), ("Frost", WHITE)] {
        click(&mut app, label);
        app.settle();
        assert_eq!(app.color("knight"), Some(knight));
    }
    drop(app);
    assert_eq!(game.load().color("knight"), Some(WHITE));
}

#[test]
fn the_keyboard_and_a_gamepad_go_through_the_choices_as_they_are_shown() {
    let game = game();
    let mut app = opened(&game);
    press(&mut app, &[ArrowDown, Tab, Tab, Tab, Tab, Tab, Enter]);
    app.until_color("knight", GREEN);

    let pad = app.world_mut().spawn_empty().id();
    let connection = GamepadConnection::Connected { name: "pad".into(), vendor_id: None, product_id: None };
    app.world_mut().write_message(GamepadConnectionEvent::new(pad, connection));
    app.update();
    for button in [GamepadButton::DPadRight, GamepadButton::South] {
        for value in [1.0, 0.0] {
            let event = RawGamepadButtonChangedEvent::new(pad, button, value);
            app.world_mut().write_message(RawGamepadEvent::Button(event));
            app.update();
        }
    }
    app.until_color("knight", WHITE);
}
