//! The mod menu, used as a player does and judged by its text. Nothing is laid out, so the list has eight rows.

#![cfg_attr(bevy_0_20, expect(deprecated, reason = "the menu has `Interaction`s"))]

mod choices;
#[cfg(target_os = "linux")]
mod letters;
mod players;
mod pointing;
mod screen;

use bevy::input::ButtonState;
use bevy::input::InputPlugin;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::input::mouse::{MouseButtonInput, MouseScrollUnit, MouseWheel};
use bevy::input::touch::TouchPhase;
use bevy::input_focus::InputFocus;
use bevy::prelude::KeyCode::{ArrowDown, ArrowUp, Delete, End, Enter, Escape, F10, ShiftLeft, Space, Tab};
use bevy::prelude::*;
use bevy::window::FileDragAndDrop;
use bevy_modatlas::{ModMenu, ModMenuPlugin, ModMenuStyle};

use super::harness::*;

fn with_menu(game: &GameFolder) -> App {
    let mut app = app(game.plugin());
    app.add_plugins((InputPlugin, ModMenuPlugin::default())).settle();
    app
}

fn opened(game: &GameFolder) -> App {
    let mut app = with_menu(game);
    press(&mut app, &[F10]);
    app
}

/// All in one frame. Shift is held to the end.
fn press(app: &mut App, keys: &[KeyCode]) {
    for state in [ButtonState::Pressed, ButtonState::Released] {
        for &key_code in keys {
            let (logical_key, window) = (Key::Dead(None), Entity::PLACEHOLDER);
            app.world_mut().write_message(KeyboardInput {
                key_code,
                logical_key,
                state,
                text: None,
                repeat: false,
                window,
            });
        }
    }
    app.update();
}

fn texts(app: &App) -> Vec<(Entity, String)> {
    let mut texts = app.world().try_query::<(Entity, &Text)>();
    texts.iter_mut().flat_map(|texts| texts.iter(app.world())).map(|(entity, text)| (entity, text.0.clone())).collect()
}

fn says(app: &App, words: &str) -> bool {
    texts(app).iter().any(|(_, text)| text.contains(words))
}

#[cfg(not(bevy_0_20))]
fn is_button(entity: EntityRef) -> bool {
    entity.contains::<Button>()
}

/// The menu's root has an `Interaction` too.
#[cfg(bevy_0_20)]
fn is_button(entity: EntityRef) -> bool {
    entity.contains::<Interaction>() && entity.contains::<ChildOf>()
}

/// Clicks the button around a label, as Bevy would tell of it.
#[track_caller]
fn click(app: &mut App, label: &str) {
    let button_around = |text| {
        let mut ancestors = std::iter::successors(Some(text), |child| app.world().get(*child).map(ChildOf::parent));
        ancestors.find(|entity| is_button(app.world().entity(*entity)))
    };
    let button = texts(app).into_iter().filter(|(_, text)| text == label).find_map(|(text, _)| button_around(text));
    let button = button.expect("there is such a button");
    for (state, interaction) in
        [(ButtonState::Pressed, Interaction::Pressed), (ButtonState::Released, Interaction::Hovered)]
    {
        app.world_mut().write_message(MouseButtonInput {
            button: MouseButton::Left,
            state,
            window: Entity::PLACEHOLDER,
        });
        *app.world_mut().get_mut(button).unwrap() = interaction;
        app.update();
    }
}

fn drop_file(app: &mut App, game: &GameFolder, name: &str, bytes: &[u8]) {
    let path_buf = game.write(name, bytes).path(name);
    app.world_mut().write_message(FileDragAndDrop::DroppedFile { window: Entity::PLACEHOLDER, path_buf });
    app.settle();
}

fn three_mods() -> GameFolder {
    let game = GameFolder::with_winter();
    game.write("mods/winter/mod.ron", r#"(version: "1.2", parts: [(folder: "dark", option: "Dark", default: false)])"#)
        .write("mods/winter/dark/images/knight.png", png(WHITE))
        .write("mods/yeti/mod.ron", r#"(requires: {"winter": "1.0"}, conflicts: ["summer"])"#)
        .write("mods/autumn/images/leaf.png", "no image");
    game
}

#[test]
fn the_keyboard_switches_orders_and_sets_options() {
    let game = three_mods();
    let mut app = opened(&game);
    press(&mut app, &[ArrowDown, ArrowDown, ShiftLeft, ArrowUp]);
    assert_eq!(app.listed_as_loaded(), ["winter", "autumn", "yeti"]);
    press(&mut app, &[Tab, Tab, Tab, Tab, Enter]);
    app.until_color("knight", WHITE);
    press(&mut app, &[Escape, ArrowDown, Space]);
    assert_eq!(app.listed_as_loaded(), ["winter", "yeti"]);
    press(&mut app, &[Escape, Space]);
    assert_eq!((texts(&app).len(), app.listed_as_loaded().len()), (0, 2));
}

#[test]
fn the_games_widgets_have_no_focus_while_it_is_open_and_get_it_back() {
    let game = three_mods();
    let mut app = with_menu(&game);
    let [quit, other] = [(); 2].map(|()| app.world_mut().spawn_empty().id());
    let focus_after = |app: &mut App, given: Entity, key| {
        press(app.insert_resource(InputFocus::from_entity(given)), &[key]);
        app.resource::<InputFocus>().get()
    };
    assert_eq!(focus_after(&mut app, quit, F10), None);
    assert_eq!(focus_after(&mut app, other, Tab), None);
    press(&mut app, &[F10]);
    assert_eq!(app.resource::<InputFocus>().get(), Some(quit));

    press(&mut app, &[F10]);
    app.world_mut().despawn(quit);
    press(&mut app, &[F10]);
    assert_eq!(app.resource::<InputFocus>().get(), None);
}

#[test]
fn the_mouse_does_too_and_each_mod_tells_what_there_is_to_know() {
    let game = three_mods();
    let mut app = opened(&game);
    click(&mut app, "autumn");
    assert!(says(&app, "1 error") && says(&app, "images/leaf.png"));
    click(&mut app, "winter");
    assert!(says(&app, "1.2.0") && says(&app, "0.1 KiB, of"));
    click(&mut app, "Down");
    assert!(says(&app, "It stays here"));
    click(&mut app, "Dark");
    app.until_color("knight", WHITE);
    click(&mut app, "Disable");
    click(&mut app, "yeti");
    for words in ["left out", "which is disabled", "winter, 1.0.0 or later: off", "summer: not installed"] {
        assert!(says(&app, words), "{words}: {:?}", texts(&app));
    }
    click(&mut app, "Close");
    assert!(!app.resource::<ModMenu>().is_open);
}

#[test]
fn a_dropped_zip_is_installed_and_goes_only_after_a_confirmation() {
    let game = GameFolder::new();
    let mut app = with_menu(&game);
    drop_file(&mut app, &game, "notes.txt", b"not for the menu");
    assert!(!app.resource::<ModMenu>().is_open && app.heard().installs.is_empty());
    drop_file(&mut app, &game, "broken.zip", b"no zip");
    assert!(says(&app, "Not installed"));
    drop_file(&mut app, &game, "night-1.0.zip", &zip(&[("images/knight.png", &png(BLUE))]));
    drop_file(&mut app, &game, "night-1.1.zip", &zip(&[("images/knight.png", &png(WHITE))]));
    assert!(says(&app, "night is now 1.1.0") && !says(&app, "Not installed"));
    click(&mut app, "Roll back");
    click(&mut app, "Yes, roll back");
    app.until_color("knight", BLUE);
    click(&mut app, "Update again");
    app.until_color("knight", WHITE);
    press(&mut app, &[Delete, Enter]);
    assert!(!app.mods().is_installing(), "the focus starts on Cancel");
    press(&mut app, &[Delete, Tab, Enter]);
    app.until_color("knight", RED);
    assert!(says(&app, "night is removed"));
}

#[test]
fn a_mod_that_was_placed_by_hand_can_be_deleted_only_if_the_game_allows_it() {
    let game = GameFolder::with_winter();
    let mut app = opened(&game);
    press(&mut app, &[ArrowDown, Delete]);
    assert!(!says(&app, "Delete") && !says(&app, "Remove") && says(&app, "This mod lies at"));
    app.world_mut().resource_mut::<ModMenu>().deletes_hand_placed = true;
    press(&mut app, &[Delete]);
    assert!(says(&app, game.path("mods").join("winter").to_str().unwrap()));
    click(&mut app, "Yes, delete");
    app.settle();
    assert!(!game.path("mods/winter").exists());
}

#[test]
fn a_mod_outside_the_players_home_is_never_offered_for_deletion() {
    let game = GameFolder::with_winter();
    game.write("home/yours/mod.ron", "()");
    let mut app = app(game.plugin().with_home(game.path("home")));
    app.add_plugins(ModMenuPlugin::default()).settle();
    app.world_mut().resource_mut::<ModMenu>().deletes_hand_placed = true;
    press(&mut app, &[F10, ArrowDown, Delete]);
    assert!(says(&app, "This mod lies at") && !says(&app, "Delete") && !says(&app, "by hand"));
    press(&mut app, &[ArrowDown, Delete]);
    assert!(says(&app, "Yes, delete"));

    app.world_mut().resource_mut::<ModMenu>().deletes_hand_placed = false;
    press(&mut app, &[Escape, Delete]);
    assert!(says(&app, "This mod was placed by hand at"), "{:?}", texts(&app));
}

#[test]
fn a_switch_names_the_mods_that_go_and_come_with_it() {
    let game = three_mods();
    game.write("mods/zoo/mod.ron", r#"(name: "The Zoo", requires: {"yeti": "*"})"#);
    let mut app = opened(&game);
    press(&mut app, &[ArrowDown, Space]);
    assert!(!says(&app, "That leaves out"));
    press(&mut app, &[ArrowDown, Space]);
    assert!(says(&app, "That leaves out yeti, The Zoo."), "{:?}", texts(&app));
    press(&mut app, &[Space]);
    assert!(says(&app, "That brings in yeti, The Zoo.") && !says(&app, "That leaves out"));
}

#[test]
fn a_move_that_is_refused_does_not_happen_later() {
    let game = three_mods();
    let mut app = opened(&game);
    press(&mut app, &[End, ShiftLeft, ArrowUp]);
    assert!(says(&app, "It stays here"));
    app.mods().disable("winter").unwrap();
    assert_eq!(Vec::from_iter(app.mods().list().iter().map(|info| info.id.clone())), ["autumn", "winter", "yeti"]);
}

#[test]
fn what_is_wrong_with_a_mod_is_told_where_the_player_looks() {
    let game = GameFolder::with_winter();
    game.write("mods/x/mod.ron", r#"(name: " ", requires: {"winter": ">=2"})"#).write("mods/y/mod.ron", "(\nname)");
    game.write("mods/z/icon.png", "no image");
    let mut app = opened(&game);
    click(&mut app, "x");
    assert!(says(&app, ": 0.0.0 is installed"), "{:?}", texts(&app));
    click(&mut app, "y");
    assert!(says(&app, "mod.ron, line 2: "), "{:?}", texts(&app));
    click(&mut app, "z");
    app.until(|app| says(app, "icon.png: "));
}

#[test]
fn a_removal_says_what_goes_and_who_needs_it() {
    let game = GameFolder::new();
    game.write("mods/day/images/knight.png", png(WHITE));
    game.write("mods/day/mod.ron", r#"(version: "2")"#).write("mods/owl/mod.ron", r#"(requires: {"night": "*"})"#);
    let mut app = with_menu(&game);
    for (name, question) in [("night-1.0.zip", "these mods do: owl."), ("day-1.0.zip", "1.0.0, which is not used")] {
        drop_file(&mut app, &game, name, &zip(&[("images/knight.png", &png(BLUE))]));
        press(&mut app, &[Delete]);
        assert!(says(&app, question), "{:?}", texts(&app));
        click(&mut app, "Yes, remove");
        app.settle();
    }
    assert!(says(&app, "a copy of day is removed, and 2.0.0 is used"));
}

#[test]
fn no_failure_of_a_batch_goes_uncounted() {
    let game = GameFolder::new();
    let mut app = opened(&game);
    for name in (0..7).map(|number| format!("notes{number}.txt")) {
        app.mods().install(game.write(&name, "no zip").path(&name));
    }
    app.settle();
    assert!(says(&app, "notes6.txt: ") && says(&app, "and 4 more failures"), "{:?}", texts(&app));
}

#[test]
fn a_change_that_cannot_be_made_says_why() {
    let game = GameFolder::with_winter();
    game.write("mods/load_order.ron", "(order: [");
    let mut app = opened(&game);
    press(&mut app, &[ArrowDown, Space]);
    assert!(says(&app, "Not changed") && says(&app, "load_order.ron"));
    app.mods().choose(["winter"]);
    press(&mut app, &[Space]);
    assert!(says(&app, "has chosen the mods"));
}

#[test]
fn of_a_thousand_mods_only_the_rows_in_view_exist_and_only_their_icons_are_decoded() {
    let game = GameFolder::new();
    (0..1000).for_each(|number| _ = game.write(&format!("mods/mod_{number:03}/icon.png"), png(RED)));
    let mut app = opened(&game);
    let icons =
        |app: &App| app.world().try_query::<&ImageNode>().map_or(0, |mut icons| icons.iter(app.world()).count());
    app.until(|app| icons(app) == 7);
    assert_eq!(app.asset_counts().0, 7 + 1);
    let (unit, phase) = (MouseScrollUnit::Line, TouchPhase::Moved);
    app.world_mut().write_message(MouseWheel { unit, x: 0.0, y: -3.0, window: Entity::PLACEHOLDER, phase });
    app.update();
    assert!(says(&app, "mod_009") && !says(&app, "mod_001"));
    press(&mut app, &[End, Space]);
    assert!(says(&app, "mod_999") && !says(&app, "mod_009") && texts(&app).len() < 60);
    assert_eq!(app.listed_as_loaded().last(), Some(&"mod_998"));
}

#[test]
fn a_mods_text_is_bounded_and_holds_no_control_character() {
    let game = GameFolder::new();
    let (long, requires) = ("\\u{202e}\\tä".repeat(200), (0..100).map(|number| format!("\"m{number}\": \"*\",")));
    let (description, requires) = (format!("{long}\\n").repeat(30), requires.collect::<String>());
    let manifest = format!(r#"(name: "{long}", description: "{description}", requires: {{{requires}}})"#);
    game.write("mods/odd/mod.ron", manifest);
    let mut app = opened(&game);
    press(&mut app, &[ArrowDown]);
    assert!(says(&app, "ä") && says(&app, "and more") && texts(&app).len() < 60);
    for (_, text) in texts(&app) {
        assert!(text.chars().count() <= 403 && !text.contains(['\u{202e}', '\t', '\n']), "{text}");
    }
}

#[test]
fn an_open_menu_follows_its_style() {
    let mut app = opened(&three_mods());
    let mut style = app.world_mut().resource_mut::<ModMenuStyle>();
    (style.text, style.dim, style.accent, style.bad) = (Color::BLACK, Color::BLACK, Color::BLACK, Color::BLACK);
    app.update();
    assert!(says(&app, "winter"));
    assert!(texts(&app).iter().all(|(text, _)| app.component::<TextColor>(*text).0 == Color::BLACK));
}

#[test]
fn it_names_the_mods_that_were_left_out_after_deaths_and_tries_them_again() {
    let game = GameFolder::with_winter();
    for _ in 0..2 {
        let mut dying = app(game.plugin());
        dying.add_systems(bevy_modatlas::Reserve, || -> () { panic!("the game dies") });
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(move || dying.settle())).unwrap_err();
    }
    let mut app = opened(&game);
    assert!(says(&app, "so it has started without winter."));
    click(&mut app, "[T] Try again");
    app.settle();
    assert_eq!(app.color("knight"), Some(BLUE));
    assert!(!says(&app, "has started without"));
}

#[test]
fn a_patchs_error_and_a_problem_of_the_games_own_show_with_their_mod() {
    let game = GameFolder::with_winter();
    game.write("assets/rules.ron", "(cost: 1)").write("mods/winter/a.patch.ron", r#"{"rules.ron": [Add("cots", 1)]}"#);
    let mut app = opened(&game);
    let problem = modatlas::Problem::new(modatlas::ProblemCode::GameRule, "a yeti needs snow").in_mod("winter");
    app.world_mut().resource_mut::<ModMenu>().game_problems.push(problem);
    press(&mut app, &[End]);
    app.settle();
    assert!(says(&app, "has no `cots`") && says(&app, "a yeti needs snow"), "{:#?}", texts(&app));
}
