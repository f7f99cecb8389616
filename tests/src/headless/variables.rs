//! Switching the season in a running game.

use bevy_modatlas::prelude::*;
use modatlas::ProblemCode;

use super::asset_source::{load, serving, until_it_is};
use super::harness::*;

/// The knight is white in winter, and blue from a mod otherwise.
fn seasons() -> GameFolder {
    let game = GameFolder::with_winter();
    let settings =
        r#"(variables: {"season": ["summer", "winter"]}, parts: [(folder: "snow", when: {"season": "winter"})])"#;
    game.write("assets/atlas.ron", settings).write("assets/snow/images/knight.png", png(WHITE));
    game
}

#[test]
fn a_variable_builds_again_and_saves_nothing() {
    let game = seasons();
    game.write("mods/winter/mod.ron", r#"(parts: [(folder: "cold", when: {"season": "winter"})])"#);
    let mut app = game.write("mods/winter/cold/rules.txt", "cold").load();
    assert_eq!(app.mods().variable("tide"), None);
    for (season, knight) in [("winter", WHITE), ("summer", BLUE)] {
        app.mods().set_variable("season", season);
        assert_eq!(app.mods().variable("season"), Some(season));
        assert_eq!(app.mods().list()[0].parts[0].is_loaded, season == "winter");
        app.settle();
        assert_eq!(app.color("knight"), Some(knight));
        assert_eq!(app.mods().file("rules.txt").is_some(), season == "winter");
    }
    assert!(!game.path("mods/load_order.ron").exists());
}

#[test]
fn the_value_that_it_has_already_starts_no_build() {
    let game = seasons();
    let mut app = game.load();
    for (season, builds) in [("summer", 1), ("winter", 2), ("Winter", 2), ("summer", 3)] {
        app.mods().set_variable("season", season);
        app.settle();
        assert_eq!(app.heard().reserves, builds);
    }
}

#[test]
fn a_variable_can_be_set_before_the_first_build_and_outlasts_a_match() {
    let game = seasons();
    let mut app = app(game.plugin());
    app.mods().set_variable("season", "winter");
    assert_eq!(app.mods().variable("season"), Some("winter"));
    app.settle();
    assert_eq!((app.color("knight"), app.heard().reserves), (Some(WHITE), 1));
    app.mods().choose([""; 0]);
    app.settle();
    assert_eq!(app.color("knight"), Some(WHITE));
}

#[test]
fn an_unknown_value_is_a_warning_until_it_is_corrected() {
    let game = seasons();
    let mut app = game.load();
    for (season, codes) in [("wintr", vec![ProblemCode::ValueDoubtful]), ("summer", vec![])] {
        app.mods().set_variable("season", season);
        app.settle();
        assert_eq!(app.mods().variable("season"), Some("summer"));
        assert_eq!(Vec::from_iter(app.atlas().problems().iter().map(|problem| problem.code)), codes);
    }
}

#[test]
fn a_seasons_file_is_hot_reloaded() {
    let game = seasons();
    let mut app = game.watch();
    app.mods().set_variable("season", "winter");
    app.until_color("knight", WHITE);
    game.write("assets/snow/images/knight.png", png(GREEN));
    app.until_color("knight", GREEN);
}

#[test]
fn other_assets_follow_the_season_from_either_source() {
    let game = seasons();
    game.write("assets/sounds/step.ogg", "grass").write("assets/snow/sounds/step.ogg", "crunch");
    let mut app = serving(ModSourcePlugin::behind_default_source("assets", ["sounds/**"]), game.plugin());
    let sounds = ["mods://sounds/step.ogg", "sounds/step.ogg"].map(|path| load(&app, path));
    app.settle();
    for (season, text) in [("summer", "grass"), ("winter", "crunch"), ("summer", "grass")] {
        app.mods().set_variable("season", season);
        sounds.iter().for_each(|sound| until_it_is(&mut app, sound, text));
    }
}
