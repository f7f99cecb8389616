//! Switching mods in a running game.

use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::harness::*;

#[test]
fn the_old_atlas_draws_until_everything_follows_in_one_frame() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    let entities = [app.spawn(AtlasSprite::new("knight")), app.spawn(AtlasNode::new("knight"))];
    let snow = app.spawn(AtlasSprite::new("snow"));
    app.mods().disable("winter").unwrap();
    app.until(|app| {
        let has_swapped = app.heard().ready.len() == 2;
        assert!(app.status().is_ready());
        assert_eq!(entities.map(|entity| app.drawn(entity)), [if has_swapped { RED } else { BLUE }; 2]);
        assert_eq!(app.shows_placeholder(snow), has_swapped);
        has_swapped
    });
}

#[test]
fn holders_of_raw_handles_are_told_what_changed_and_old_pages_go_when_they_let_go() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    let held = app.atlas().get("knight").unwrap().frames()[0].clone();
    app.mods().disable("winter").unwrap();
    app.settle();
    let ready = &app.heard().ready[1];
    assert_eq!((&ready.changed[..], &ready.removed[..]), (&["knight".into()][..], &["snow".into()][..]));
    assert_eq!(app.texels(&held.image, &held.texture_atlas)[0], BLUE);
    app.tidy();
    assert_eq!(app.texels(&held.image, &held.texture_atlas)[0], BLUE);
    drop(held);
    app.until(|app| app.asset_counts().0 == app.atlas().pages().len());
}

#[test]
fn a_newer_request_cancels_an_older_one() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    let (entered, gate) = (Arc::new(OnceLock::new()), Arc::new(OnceLock::new()));
    let (has_entered, waiting) = (entered.clone(), gate.clone());
    let stuck = Request::new("grass").mutate(move |_, _| {
        _ = has_entered.set(());
        let () = waiting.wait();
    });
    app.add_systems(Reserve, move |mods: Res<Mods>, mut reservations: ResMut<Reservations>| {
        if mods.file("images/snow.png").is_none() {
            reservations.add("stuck", stuck.clone());
        }
    });
    app.mods().disable("winter").unwrap();
    app.until(|_| entered.get().is_some());
    app.mods().enable("winter").unwrap();
    app.settle();
    gate.set(()).unwrap();
    app.step(5);
    assert_eq!((app.heard().ready.len(), app.heard().failed.len()), (2, 0));
    assert_eq!((app.color("knight"), app.color("stuck")), (Some(BLUE), None));
}
