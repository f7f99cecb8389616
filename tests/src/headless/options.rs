//! Taking only some of a mod, and loading what a save has recorded.

use modatlas::{LoadOrder, ModRecord};

use super::harness::*;

/// `winter` with an optional green knight and rules, and the art pack `lawn`.
fn game_with_an_option() -> GameFolder {
    let game = GameFolder::with_winter();
    game.write("mods/winter/mod.ron", r#"(parts: [(folder: "hard", option: "Hard", default: false)])"#)
        .write("mods/winter/hard/images/knight.png", png(GREEN))
        .write("mods/winter/hard/rules/cold.txt", "9")
        .write("mods/lawn/images/grass.png", png(WHITE));
    game
}

#[test]
fn an_option_is_listed_at_once_built_and_saved() {
    let game = game_with_an_option();
    let mut app = game.load();
    app.mods().set_option("winter", "hard", true).unwrap();
    assert!(app.mods().list()[1].parts[0].is_loaded);
    app.settle();
    assert_eq!(app.color("knight"), Some(GREEN));
    assert_eq!(LoadOrder::read(game.path("mods/load_order.ron")).unwrap().option("winter", "hard"), Some(true));
}

#[test]
fn only_the_chosen_sprites_are_taken_from_a_mod_and_count_for_its_memory() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    app.mods().set_only("winter", Some(vec!["snow".into()])).unwrap();
    app.settle();
    assert_eq!(
        (app.color("knight"), app.color("snow"), app.atlas().bytes_of_mod("winter")),
        (Some(RED), Some(WHITE), 64)
    );
    app.mods().set_only("winter", None).unwrap();
    app.settle();
    assert_eq!((app.color("knight"), app.atlas().bytes_of_mod("winter")), (Some(BLUE), 128));
}

#[test]
fn a_record_brings_its_mods_and_options_for_one_match_and_keeps_the_players_art() {
    let game = game_with_an_option();
    let mut app = game.load();
    app.mods().set_option("winter", "hard", true).unwrap();
    app.settle();
    let record = ModRecord::new(app.mods().stack().unwrap(), ["rules/**"]).unwrap();
    app.mods().set_option("winter", "hard", false).unwrap();
    app.mods().disable("winter").unwrap();
    app.mods().choose([""; 0]);
    app.settle();

    app.mods().choose_record(&record);
    assert_eq!(app.listed_as_loaded(), ["lawn", "winter"]);
    app.settle();
    assert_eq!((app.color("knight"), app.color("grass")), (Some(GREEN), Some(WHITE)));
    assert_eq!(record.compare(app.mods().stack().unwrap()), []);
    app.mods().choose(["winter"]);
    app.settle();
    assert_eq!(app.color("knight"), Some(BLUE));
    app.mods().use_players_choice();
    app.settle();
    assert_eq!(app.color("knight"), Some(RED));

    let mut fresh = super::harness::app(game.plugin());
    fresh.mods().choose_record(&record);
    fresh.settle();
    assert_eq!(fresh.color("knight"), Some(GREEN));
}

#[test]
fn the_build_leaves_a_mod_with_data_out_of_a_match_and_later_builds_do_too() {
    let game = GameFolder::with_winter();
    let record = ModRecord::new(game.load().mods().stack().unwrap(), ["rules/**"]).unwrap();
    game.write("mods/cheats/sprites/a.ron", r#"{"knight": (data: 99)}"#);
    for mut app in [game.load(), super::harness::app(game.plugin())] {
        app.mods().choose_record(&record);
        for _ in 0..2 {
            app.settle();
            assert_eq!(app.listed_as_loaded(), ["winter"]);
            assert!(app.atlas().get("knight").unwrap().data().is_none());
            assert_eq!(record.compare(app.mods().stack().unwrap()), []);
            app.mods().rebuild();
        }
    }
}
