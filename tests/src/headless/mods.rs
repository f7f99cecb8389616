//! Listing and choosing mods, and reading their files.

use std::fs;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use modatlas::{LoadOrder, LoadOrderError, ProblemCode};

use super::harness::*;

const LOAD_ORDER: &str = "mods/load_order.ron";

fn two_mods() -> GameFolder {
    let game = GameFolder::with_winter();
    game.write("mods/autumn.zip", zip(&[("images/knight.png", &png(GREEN))]));
    game
}

#[test]
fn the_players_choices_are_built_saved_and_found_by_the_next_run() {
    let game = two_mods();
    game.write(LOAD_ORDER, r#"(order: ["absent"], disabled: ["gone"])"#);
    let mut app = game.load();
    app.mods().move_before("winter", "autumn").unwrap();
    app.settle();
    assert_eq!(app.color("knight"), Some(GREEN));
    app.mods().disable("autumn").unwrap();
    app.settle();
    assert_eq!(app.color("knight"), Some(BLUE));

    let saved = LoadOrder::read(game.path(LOAD_ORDER)).unwrap();
    assert_eq!(saved.order(), ["absent", "winter", "autumn"]);
    assert_eq!(saved.disabled(), ["gone", "autumn"]);
    let states: Vec<_> = game.load().mods().list().iter().map(|info| (info.id.clone(), info.state.clone())).collect();
    assert_eq!(states, [("winter".into(), ModState::Loaded), ("autumn".into(), ModState::Disabled)]);
}

#[test]
fn a_load_order_that_does_not_parse_is_reported_and_never_overwritten() {
    let game = two_mods();
    game.write(LOAD_ORDER, "(order: [");
    let mut app = game.load();
    assert!(app.has_problem(ProblemCode::LoadOrderInvalid));
    assert!(matches!(app.mods().disable("winter"), Err(LoadOrderError::Invalid(_))));
    assert_eq!(fs::read_to_string(game.path(LOAD_ORDER)).unwrap(), "(order: [");
}

#[test]
fn a_choice_that_has_nowhere_to_be_saved_is_refused() {
    let game = two_mods();
    let mut app = loaded(game.plugin().configure_game(|game| game.load_order_path = None));
    assert!(matches!(app.mods().disable("winter"), Err(LoadOrderError::NoPath)));
}

#[test]
fn mods_chosen_for_a_match_are_not_saved() {
    let game = two_mods();
    let mut app = game.load();
    let players = app.color("knight");
    app.mods().choose(["winter", "autumn"]);
    app.settle();
    assert_eq!(app.color("knight"), Some(GREEN));
    assert_ne!(players, Some(GREEN));
    app.mods().use_players_choice();
    app.settle();
    assert_eq!(app.color("knight"), players);
    assert!(!game.path(LOAD_ORDER).exists());
}

#[test]
fn a_mod_that_a_match_left_out_is_not_saved_as_switched_off() {
    for is_built in [false, true] {
        let game = two_mods();
        let mut app = game.load();
        app.mods().choose(["autumn"]);
        app.until(|app| app.heard().reserves == 2 && !(is_built && app.status().is_building()));
        app.mods().use_players_choice();
        app.mods().disable("autumn").unwrap();
        app.settle();
        assert_eq!(app.loaded_mods(), ["winter"]);
    }
}

#[test]
fn new_mods_can_start_disabled_and_enabling_one_enables_no_other() {
    let game = two_mods();
    let mut app = loaded(game.plugin().configure_game(|game| game.enable_new_mods = false));
    assert_eq!(app.color("knight"), Some(RED));
    app.mods().enable("autumn").unwrap();
    app.settle();
    assert_eq!(app.loaded_mods(), ["autumn"]);
}

#[test]
fn a_game_reserves_a_sprite_for_a_resource_that_a_mod_adds() {
    let game = GameFolder::new();
    game.write("assets/rules/resources.txt", "grass")
        .write("mods/mining/rules/resources.txt", "cobalt")
        .write("mods/mining/images/cobalt.png", png(BLUE));
    let mut app = app(game.plugin());
    app.add_systems(Reserve, |mods: Res<Mods>, mut reservations: ResMut<Reservations>| {
        for resource in mods.every_file("rules/resources.txt").map(|file| file.read_text().unwrap()) {
            reservations.add(&format!("portraits/{resource}"), Request::new(&resource));
        }
    });
    app.settle();
    assert_eq!((app.color("portraits/grass"), app.color("portraits/cobalt")), (Some(GREEN), Some(BLUE)));
    assert_eq!(app.mods().file("rules/resources.txt").unwrap().mod_id(), "mining");

    app.mods().disable("mining").unwrap();
    app.settle();
    assert_eq!((app.color("portraits/cobalt"), app.atlas().problems()), (None, &[][..]));
}
