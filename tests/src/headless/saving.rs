//! Changes of choice: known at once, and written in the background.

use std::fs;

use bevy_modatlas::prelude::*;
use modatlas::LoadOrder;

use super::harness::*;

#[test]
fn the_list_and_the_status_show_a_change_before_any_update() {
    let game = GameFolder::with_winter();
    game.write("mods/yeti/mod.ron", r#"(requires: {"winter": "*"})"#).write("mods/autumn/images/a.png", png(RED));
    let mut app = game.load();
    app.mods().move_after("autumn", "yeti").unwrap();
    assert_eq!((app.listed_as_loaded(), app.status().is_building()), (vec!["winter", "yeti", "autumn"], true));
    app.mods().disable("winter").unwrap();
    app.until(|app| {
        assert_eq!(app.listed_as_loaded(), ["autumn"]);
        !app.status().is_building()
    });
    app.mods().choose(["winter"]);
    assert_eq!(app.listed_as_loaded(), ["winter"]);
    app.mods().use_players_choice();
    assert_eq!(app.listed_as_loaded(), ["autumn"]);
}

#[test]
fn before_the_loading_state_a_change_starts_no_build() {
    let game = GameFolder::with_winter();
    let mut app = app(game.set_up(ModAtlasPlugin::during(Screen::Menu)));
    app.mods().disable("winter").unwrap();
    assert!(!app.status().is_building());
}

#[test]
fn no_change_of_a_burst_is_lost_when_the_game_quits_at_once() {
    let game = GameFolder::new();
    let ids: Vec<_> = (0..200).map(|number| format!("mod_{number}")).collect();
    let mut app = game.load();
    ids.iter().for_each(|id| app.mods().disable(id).unwrap());
    drop(app);
    assert_eq!(LoadOrder::read(game.path("mods/load_order.ron")).unwrap().disabled(), ids);
}

#[test]
fn each_build_has_the_change_that_asked_for_it() {
    let game = GameFolder::with_winter();
    let mut app = game.watch();
    for is_on in [false, true].repeat(10) {
        if is_on { app.mods().enable("winter") } else { app.mods().disable("winter") }.unwrap();
        app.settle();
        assert_eq!(app.color("knight"), Some(if is_on { BLUE } else { RED }));
    }
}

#[cfg(unix)]
#[test]
fn a_save_that_fails_later_is_reported_and_the_list_goes_back() {
    let game = GameFolder::with_winter();
    // Below a link that leads nowhere there is nothing to read, and nothing can be written.
    std::os::unix::fs::symlink(game.path("unplugged"), game.path("saves")).unwrap();
    let path = game.path("saves/load_order.ron");
    let mut app = loaded(game.plugin().configure_game(move |game| game.load_order_path = Some(path.clone())));
    app.mods().disable("winter").unwrap();
    app.settle();
    assert!(matches!(&app.heard().unsaved[..], [error] if error.contains("load_order.ron")));
    assert_eq!(app.listed_as_loaded(), ["winter"]);
}

#[test]
fn a_change_keeps_an_edit_by_hand_and_the_changes_of_another_running_game() {
    let game = GameFolder::new();
    ["a", "b", "c", "d"].iter().for_each(|id| _ = game.write(&format!("mods/{id}/mod.ron"), ""));
    let (mut one, mut other) = (game.load(), game.load());
    game.write("mods/load_order.ron", "// Mine\n(disabled: [\"a\"], later: 1)");
    one.mods().move_before("d", "c").unwrap();
    one.settle();
    other.mods().disable("b").unwrap();
    other.settle();
    assert_eq!(other.loaded_mods(), ["d", "c"]);
    let text = fs::read_to_string(game.path("mods/load_order.ron")).unwrap();
    assert!(text.starts_with("// Mine") && text.contains("later: 1"), "{text}");
}

#[test]
fn a_change_reads_the_file_only_in_the_background() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    game.write("mods/load_order.ron", "(order: [");
    app.mods().disable("winter").unwrap();
    app.settle();
    assert_eq!(app.heard().unsaved.len(), 1);
    assert_eq!(fs::read_to_string(game.path("mods/load_order.ron")).unwrap(), "(order: [");

    // Once it is corrected, it need not wait for a build.
    game.write("mods/load_order.ron", "()");
    app.mods().disable("winter").unwrap();
    app.settle();
    assert!(app.loaded_mods().is_empty());
}
