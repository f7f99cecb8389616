//! Switching the season in a running game.

use bevy::prelude::*;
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

fn prepare_winter(app: &mut App) {
    app.mods().prepare_variable("season", "winter");
    app.until(|app| app.resource::<Mods>().is_prepared());
}

#[test]
fn a_prepared_value_shows_nothing_until_it_is_set_and_then_in_the_next_frame() {
    let game = seasons();
    game.write("assets/team.rgba", RED).write("assets/snow/team.rgba", GREEN);
    let mut app = app(game.plugin());
    app.add_systems(Reserve, |mods: Res<Mods>, mut reservations: ResMut<Reservations>| {
        let color = mods.file("team.rgba").unwrap().read().unwrap().try_into().unwrap();
        reservations.add_image("team", &square_image(2, color), 1.0).unwrap();
    });
    app.settle();
    let knight = app.spawn(AtlasSprite::new("knight"));
    prepare_winter(&mut app);
    app.step(5);
    assert_eq!((app.drawn(knight), app.color("team"), app.heard().ready.len()), (BLUE, Some(RED), 1));
    assert_eq!(app.mods().file("team.rgba").unwrap().read().unwrap(), RED);
    assert!(app.mods().variable("season") == Some("summer") && !app.status().is_building());

    app.mods().set_variable("season", "Winter");
    app.update();
    assert_eq!((app.drawn(knight), app.color("team"), app.status().is_building()), (WHITE, Some(GREEN), false));
    assert_eq!(app.mods().file("team.rgba").unwrap().read().unwrap(), GREEN);
}

#[test]
fn what_is_prepared_misses_no_other_change() {
    let changes: [fn(&mut App); 3] = [
        |app| app.mods().disable("winter").unwrap(),
        |app| app.late().add_image("snow", &square_image(2, GREEN), 1.0).unwrap(),
        |app| _ = app.late().add("late", Request::new("knight")),
    ];
    for (change, frames) in changes.into_iter().flat_map(|change| [0, 1, 3, 100].map(|frames| (change, frames))) {
        let colors = [true, false].map(|prepares| {
            let game = seasons();
            let mut app = game.load();
            if prepares {
                prepare_winter(&mut app);
            }
            change(&mut app);
            app.step(frames);
            app.mods().set_variable("season", "winter");
            app.update_until_atlas_ready().unwrap();
            ["knight", "grass", "snow", "late"].map(|name| app.color(name))
        });
        assert_eq!((colors[0], colors[0][0]), (colors[1], Some(WHITE)), "after {frames} frames");
    }
}
