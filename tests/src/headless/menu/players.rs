//! The menu for players with a phone, a gamepad or another language.

use bevy::input::gamepad::{GamepadConnection, GamepadConnectionEvent, RawGamepadButtonChangedEvent, RawGamepadEvent};
use bevy::input::touch::TouchPhase;
use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::screen::{area, finger, on_screen, place, text};
use super::{opened, says, three_mods, with_menu};
use crate::headless::harness::*;

fn tap(app: &mut App, words: &str) {
    let at = place(app, words);
    for phase in [TouchPhase::Started, TouchPhase::Ended] {
        finger(app, 0, phase, at);
        app.step(2);
    }
    app.step(3);
}

#[test]
fn a_phone_has_large_controls_whole_names_and_a_page_for_the_details() {
    for (width, ui_scale) in [(390, 0.6), (390, 2.0), (512, 1.0)] {
        check_narrow_screen(width, ui_scale);
    }
}

fn check_narrow_screen(width: u32, ui_scale: f32) {
    const NAME: &str = "The Complete Overhaul of Every Unit, Building and Tile of the Game";
    let game = GameFolder::new();
    let description = ["A line that is long enough to be wrapped twice on a phone's screen."; 12].join("\\n");
    for number in 0..20 {
        game.write(
            &format!("mods/m{number:02}/mod.ron"),
            format!(r#"(name: "{NAME} {number}", description: "{description}")"#),
        );
    }
    let mut app = on_screen(&game, (width, 700));
    app.insert_resource(UiScale(ui_scale)).step(5);
    let screen = Rect::new(0.0, 0.0, width as f32, 700.0);
    let is_on_screen = |app: &App, words: &str| {
        let (text, area) = (text(app, words), area(app, text(app, words)));
        let laid_out = app.component::<bevy::text::TextLayoutInfo>(text);
        let mut letters = laid_out.glyphs.iter().filter(|glyph| !glyph.atlas_info.rect.is_empty());
        !area.is_empty()
            && screen.union(area) == screen
            && letters.all(|glyph| area.contains(area.min + glyph.position))
    };
    let close = text(&app, "Close");
    assert!(
        area(&app, close).height() >= 16.0 && area(&app, app.component::<ChildOf>(close).parent()).height() >= 44.0
    );
    assert!(is_on_screen(&app, &format!("{NAME} 0")));

    super::press(&mut app, &[KeyCode::End]);
    app.step(8);
    let last = format!("{NAME} 19");
    let thumbs = |app: &mut App| {
        let hovered = app.resource::<ModMenuStyle>().hovered;
        let mut nodes = app.world_mut().query::<(&BackgroundColor, &ComputedNode)>();
        nodes
            .iter(app.world())
            .filter(|(color, node)| color.0 == hovered && node.size.x < 13.0 && node.size.y > 0.0)
            .count()
    };
    assert_eq!(thumbs(&mut app), 1);
    let mut rows = app.world_mut().query::<(Entity, &Text)>();
    let row = rows.iter(app.world()).find(|(row, text)| text.0 == last && area(&app, *row).height() > 0.0).unwrap().0;
    assert!(area(&app, row).max.y < 680.0);
    for phase in [TouchPhase::Started, TouchPhase::Ended] {
        let at = area(&app, row).center();
        finger(&mut app, 0, phase, at);
        app.step(3);
    }
    assert!(is_on_screen(&app, "Disable") && area(&app, row).is_empty());
    assert_eq!(thumbs(&mut app), 1, "nothing shows that the details scroll");
    tap(&mut app, "Back");
    assert!(!area(&app, row).is_empty());
}

#[test]
fn a_gamepad_opens_selects_switches_moves_and_closes() {
    use GamepadButton::{DPadDown, DPadRight, East, RightTrigger, Select, South};
    let game = GameFolder::new();
    game.write("mods/a/mod.ron", "()").write("mods/b/mod.ron", "()");
    let mut app = with_menu(&game);
    app.world_mut().resource_mut::<ModMenu>().toggle_button = Some(Select);
    let pad = app.world_mut().spawn_empty().id();
    let connection = GamepadConnection::Connected { name: "pad".into(), vendor_id: None, product_id: None };
    app.world_mut().write_message(GamepadConnectionEvent::new(pad, connection));
    app.update();
    let press = |app: &mut App, buttons: &[GamepadButton]| {
        for (&button, value) in buttons.iter().flat_map(|button| [(button, 1.0), (button, 0.0)]) {
            app.world_mut()
                .write_message(RawGamepadEvent::Button(RawGamepadButtonChangedEvent::new(pad, button, value)));
            app.update();
        }
        app.settle();
        app.resource::<ModAtlas>().summary().unwrap().mods.clone()
    };
    assert_eq!(press(&mut app, &[South, Select, DPadDown, RightTrigger]), ["b", "a"]);
    assert!(says(&app, "A switch"));
    assert_eq!(press(&mut app, &[South]), ["b"]);
    assert_eq!(press(&mut app, &[DPadRight, South, East]), ["b", "a"]);
    assert!(app.resource::<ModMenu>().is_open);
    press(&mut app, &[East]);
    assert!(!app.resource::<ModMenu>().is_open);
}

#[test]
fn every_word_of_its_own_can_be_the_games() {
    let game = three_mods();
    let mut app = opened(&game);
    let own = [("close", "Schliessen"), ("mods-loaded", "{loaded} von {count} {unknown}"), ("the-game", "{count}")];
    app.insert_resource(own.into_iter().collect::<ModMenuWords>()).step(2);
    assert!(["Schliessen", " von 3 {unknown}", "{count}", "Texture memory"].iter().all(|words| says(&app, words)));

    app.insert_resource(ModMenuWords::new(|key, _| Some(format!("<{key}>")))).step(2);
    for _ in 0..4 {
        let english = ModMenuWords::ENGLISH.iter().flat_map(|(_, text)| text.split(['{', '}']).step_by(2));
        let shown: Vec<_> =
            super::texts(&app).into_iter().map(|(_, text)| text).filter(|text| !text.contains('<')).collect();
        assert_eq!(
            english.filter(|words| words.len() > 3).find(|words| shown.iter().any(|text| text.contains(words))),
            None
        );
        super::press(&mut app, &[KeyCode::ArrowDown, KeyCode::Space]);
        app.settle();
    }
}
