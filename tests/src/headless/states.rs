//! Building during the game's own loading state.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::harness::*;

fn loading_then_playing(game: &GameFolder) -> App {
    app_with_screens(game.set_up(ModAtlasPlugin::during(Screen::Loading).then(Screen::Playing)))
}

#[derive(Resource)]
struct SoundsLoaded;

fn beside_another_loader(game: &GameFolder) -> App {
    let mut app = app_with_screens(game.set_up(ModAtlasPlugin::during(Screen::Loading)));
    let play = |mut next: ResMut<NextState<Screen>>| next.set(Screen::Playing);
    app.add_systems(
        Update,
        play.run_if(in_state(Screen::Loading)).run_if(atlas_ready).run_if(resource_exists::<SoundsLoaded>),
    );
    app
}

#[test]
fn the_next_state_is_entered_with_the_atlas_in_place() {
    let game = GameFolder::new();
    let mut app = loading_then_playing(&game);
    app.add_systems(OnEnter(Screen::Playing), |atlas: Res<ModAtlas>| assert!(atlas.get("knight").is_some()));
    app.until(|app| app.screen() == Screen::Playing);
}

#[test]
fn nothing_is_built_before_the_loading_state() {
    let game = GameFolder::new();
    let mut app = app_with_screens(game.set_up(ModAtlasPlugin::during(Screen::Menu).then(Screen::Playing)));
    app.mods().rebuild();
    app.step(5);
    assert!(!app.status().is_building() && !app.status().is_ready());
    app.go_to(Screen::Menu);
    app.until(|app| app.screen() == Screen::Playing);
    assert_eq!(app.heard().reserves, 1);
}

#[test]
fn an_atlas_that_finishes_first_waits_for_the_other_loader() {
    let game = GameFolder::new();
    let mut app = beside_another_loader(&game);
    app.until(|app| app.status().is_ready());
    app.step(5);
    assert_eq!(app.screen(), Screen::Loading);
    app.insert_resource(SoundsLoaded).until(|app| app.screen() == Screen::Playing);
}

#[test]
fn another_loader_that_finishes_first_waits_for_the_atlas() {
    let game = GameFolder::new();
    let mut app = beside_another_loader(&game);
    app.insert_resource(SoundsLoaded).insert_resource(Hold).until(|app| app.heard().reserves == 5);
    assert_eq!(app.screen(), Screen::Loading);
    app.release();
    app.until(|app| app.screen() == Screen::Playing);
    assert_eq!(app.color("knight"), Some(RED));
}

#[test]
fn leaving_early_lets_the_build_finish_and_moves_the_game_no_further() {
    let game = GameFolder::new();
    let mut app = loading_then_playing(&game);
    app.insert_resource(Hold).until(|app| app.heard().reserves > 0);
    app.go_to(Screen::Menu);
    app.release();
    app.settle();
    app.step(3);
    assert_eq!((app.screen(), app.color("knight")), (Screen::Menu, Some(RED)));
}

#[test]
fn entering_again_builds_again_and_frees_what_it_replaces() {
    let game = GameFolder::new();
    let mut app = loading_then_playing(&game);
    let knight = app.spawn(AtlasSprite::new("knight"));
    app.until(|app| app.screen() == Screen::Playing);
    let bytes = |app: &App| app.atlas().summary().unwrap().page_bytes;
    let (layouts, bytes_before) = (app.asset_counts().1, bytes(&app));

    game.write("assets/images/knight.png", png(BLUE));
    app.insert_resource(Hold).go_to(Screen::Loading);
    app.until(|app| app.heard().reserves > 3);
    assert_eq!((app.screen(), app.status().is_ready(), app.drawn(knight)), (Screen::Loading, false, RED));
    app.release();
    app.until(|app| app.screen() == Screen::Playing);
    assert_eq!(app.drawn(knight), BLUE);
    app.tidy();
    assert!(bytes(&app) * 4 <= bytes_before * 5);
    app.until(|app| app.asset_counts() == (app.atlas().pages().len(), layouts));
}

#[test]
fn a_rebuild_in_the_background_leaves_the_state_alone() {
    let game = GameFolder::new();
    let mut app = loading_then_playing(&game);
    app.until(|app| app.screen() == Screen::Playing);
    app.go_to(Screen::Menu);
    app.mods().rebuild();
    app.settle();
    app.step(3);
    assert_eq!((app.screen(), app.heard().ready.len()), (Screen::Menu, 2));
}
