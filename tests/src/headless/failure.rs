//! Builds that fail, and damage that fails none.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use modatlas::ProblemCode;

use super::harness::*;

fn with_failure_state(game: &GameFolder) -> ModAtlasPlugin {
    game.set_up(ModAtlasPlugin::during(Screen::Loading).then(Screen::Playing).on_failure(Screen::Failed))
}

#[test]
fn a_missing_base_leads_to_the_failure_state_and_can_be_tried_again() {
    let game = GameFolder::new();
    game.rename("assets", "elsewhere");
    let mut app = app_with_screens(with_failure_state(&game));
    app.until(|app| app.screen() == Screen::Failed);
    assert!(matches!(&app.heard().failed[..], [failure] if failure.reason.contains("no base game")));
    assert!(!app.status().is_ready() && !app.status().is_building());

    game.rename("elsewhere", "assets");
    app.go_to(Screen::Loading);
    app.until(|app| app.screen() == Screen::Playing);
    assert!(app.status().failure().is_none());
}

#[test]
fn a_broken_image_is_a_problem_and_falls_back_a_layer() {
    let game = GameFolder::with_winter();
    game.write("mods/winter/images/knight.png", "no image");
    let mut app = app_with_screens(with_failure_state(&game));
    app.until(|app| app.screen() == Screen::Playing);
    assert!(app.has_problem(ProblemCode::ImageUnreadable));
    assert_eq!((app.color("knight"), app.color("snow")), (Some(RED), Some(WHITE)));
}

#[test]
fn any_error_can_fail_the_load_and_the_player_can_then_switch_the_mod_off() {
    let game = GameFolder::with_winter();
    game.write("mods/winter/images/knight.png", "no image");
    let mut app = app_with_screens(with_failure_state(&game).fail_on_error());
    app.until(|app| app.screen() == Screen::Failed);
    let culprit = app.status().failure().unwrap().problems[0].mod_id.clone().unwrap();
    assert_eq!(app.mods().list()[0].id, culprit);
    assert_eq!(app.asset_counts(), (0, 0));

    app.mods().disable(&culprit).unwrap();
    app.go_to(Screen::Loading);
    app.until(|app| app.screen() == Screen::Playing);
    assert_eq!(app.color("snow"), None);
}

#[test]
fn a_rebuild_that_fails_leaves_the_old_atlas_in_use() {
    let game = GameFolder::with_winter();
    let mut app = loaded(game.plugin().fail_on_error());
    let knight = app.spawn(AtlasSprite::new("knight"));
    game.write("mods/zombies/images/knight.png", "no image");
    app.mods().rebuild();
    app.settle();
    assert_eq!((app.heard().ready.len(), app.heard().failed.len()), (1, 1));
    assert!(app.status().is_ready() && app.status().failure().is_some());
    assert_eq!((app.drawn(knight), app.mods().list().len()), (BLUE, 1));
}

#[test]
fn reserve_runs_again_without_the_largest_mod_when_the_build_is_past_its_limit() {
    let game = GameFolder::with_winter();
    game.write("mods/huge/images/map.png", png_of(256, 256, |_, _| RED));
    let mut app = app(game.plugin().configure_game(|game| game.limits.build_bytes = 100_000));
    app.add_systems(Reserve, |mods: Res<Mods>, mut reservations: ResMut<Reservations>| {
        reservations.add(if mods.file("images/map.png").is_some() { "with" } else { "without" }, Request::new("grass"));
    });
    app.settle();
    assert_eq!(app.heard().reserves, 2);
    assert_eq!(app.loaded_mods(), ["winter"]);
    assert!(app.has_problem(ProblemCode::LimitExceeded));
    assert_eq!((app.color("with"), app.color("without")), (None, Some(GREEN)));
}
