//! Folding a late sprite in changes nothing but where sprites lie.

use std::time::Duration;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::harness::*;

fn add_late_sprite(app: &mut App) {
    app.late().add_image("avatar", &square_image(2, WHITE), 1.0).unwrap();
    app.settle();
}

/// Lets the fold-in run, and checks that the game has heard and seen nothing of it.
#[track_caller]
fn assert_is_given_up(app: &mut App) {
    let swaps = app.heard().ready.len();
    app.settings().fold_in_after = Duration::ZERO;
    app.settle();
    app.step(2);
    assert_eq!((app.heard().ready.len(), app.heard().failed.len()), (swaps, 0));
    assert!(!app.status().is_building() && app.status().failure().is_none());
    assert_eq!((app.color("knight"), app.color("avatar")), (Some(BLUE), Some(WHITE)));
    assert_eq!(app.mods().file("images/knight.png").unwrap().mod_id(), "winter");
}

#[test]
fn it_finds_no_new_mod_and_no_new_load_order() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    game.write("mods/zombies/images/grass.png", png(RED)).write("mods/load_order.ron", r#"(disabled: ["winter"])"#);
    add_late_sprite(&mut app);
    app.fold_in();
    assert_eq!((app.loaded_mods(), app.atlas().pages().len()), (&["winter".to_owned()][..], 1));
    assert_eq!((app.color("knight"), app.color("grass"), app.mods().list().len()), (Some(BLUE), Some(GREEN), 1));
}

#[test]
fn it_writes_no_cache_entry() {
    let game = GameFolder::new();
    let plugin = game.plugin().with_cache_in(game.path("cache"));
    let entries = || std::fs::read_dir(game.path("cache")).unwrap().count();
    drop(loaded(plugin.clone()));
    let before = entries();
    let mut app = loaded(plugin);
    add_late_sprite(&mut app);
    app.fold_in();
    drop(app);
    assert_eq!(entries(), before);
}

#[test]
fn it_is_given_up_if_a_file_has_changed_or_gone_until_the_game_rebuilds() {
    let changes: [fn(&GameFolder) -> &GameFolder; 3] = [
        |game| game.write("mods/winter/images/knight.png", png_of(8, 8, |_, _| GREEN)),
        |game| game.write("mods/winter/images/knight.png", "half"),
        |game| game.remove("mods/winter"),
    ];
    for change in changes {
        let game = GameFolder::with_winter();
        let mut app = game.load();
        change(&game);
        add_late_sprite(&mut app);
        assert_is_given_up(&mut app);

        app.mods().rebuild();
        app.settle();
        app.settings().fold_in_after = NEVER;
        add_late_sprite(&mut app);
        app.fold_in();
    }
}

#[test]
fn it_is_given_up_if_a_mod_would_be_left_out() {
    let game = GameFolder::with_winter();
    game.write("mods/winter/images/map.png", png_of(400, 400, |_, _| BLUE));
    let mut app = loaded(game.plugin().configure_game(|game| game.limits.build_bytes = 1 << 20));
    add_late_sprite(&mut app);
    app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        reservations.add_image("fog", &square_image(400, RED), 1.0).unwrap();
    });
    assert_is_given_up(&mut app);
}

#[test]
fn it_is_given_up_if_a_sprite_would_break() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    add_late_sprite(&mut app);
    app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        reservations.bake("plate", Bake::new(Vec2::ONE, |_| {}));
    });
    assert_is_given_up(&mut app);
}
