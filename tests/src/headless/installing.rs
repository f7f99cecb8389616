//! Installing, updating and removing mods in a running game.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use modatlas::Source;

use super::harness::*;

fn zips_below(folder: &Path) -> usize {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.map(|path| usize::from(path.extension().is_some_and(|it| it == "zip")) + zips_below(&path)).sum()
}

#[test]
fn a_mod_is_installed_updated_rolled_back_and_removed() {
    let game = GameFolder::new();
    game.write("downloads/winter-1.0.zip", zip(&[("images/knight.png", &png(BLUE))]));
    let mut app = game.load();
    app.mods().install(game.path("downloads/winter-1.0.zip"));
    app.settle();
    assert_eq!(app.color("knight"), Some(BLUE));
    app.mods().install(download("winter", "1.1", WHITE));
    app.settle();
    assert_eq!(app.color("knight"), Some(WHITE));
    app.mods().roll_back("winter");
    app.settle();
    assert_eq!(app.color("knight"), Some(BLUE));
    app.mods().remove("winter");
    app.settle();
    assert_eq!((app.color("knight"), app.mods().list().len()), (Some(RED), 0));
    assert_eq!(app.heard().installs.iter().flatten().count(), 4);
    assert!(game.path("downloads/winter-1.0.zip").exists());
}

#[test]
fn requests_are_done_in_order_and_one_that_fails_stops_no_other() {
    let game = GameFolder::new();
    let mut app = game.load();
    app.mods().install(download("winter", "1.0", BLUE));
    app.mods().install(Source::zip("broken.zip", *b"no zip"));
    app.mods().install(download("winter", "1.1", WHITE));
    app.mods().roll_back("winter");
    assert!(app.mods().is_installing());
    app.settle();
    let outcomes: Vec<_> = app.heard().installs.iter().map(|outcome| outcome.as_deref().unwrap_or("refused")).collect();
    let [update, back] = ["winter is now 1.1.0, in place of 1.0.0", "winter is now 1.0.0, in place of 1.1.0"];
    assert_eq!(outcomes, ["winter 1.0.0 is installed", "refused", update, back]);
    assert_eq!(app.color("knight"), Some(BLUE));
}

#[test]
fn a_new_mod_is_enabled_whatever_the_default_and_an_update_keeps_its_state() {
    let game = GameFolder::with_winter();
    let mut app = loaded(game.plugin().configure_game(|game| game.enable_new_mods = false));
    app.mods().install(download("night", "1.0", WHITE));
    app.settle();
    assert_eq!(app.loaded_mods(), ["night"]);
    app.mods().disable("night").unwrap();
    app.mods().install(download("night", "1.1", GREEN));
    app.settle();
    assert_eq!((app.heard().installs.iter().flatten().count(), app.loaded_mods()), (2, &[][..]));
}

#[test]
fn an_install_that_is_under_way_when_the_game_quits_is_finished_and_enabled() {
    let game = GameFolder::new();
    let plugin = game.plugin().configure_game(|game| game.enable_new_mods = false);
    loaded(plugin.clone()).mods().install(download("night", "1.0", WHITE));
    assert_eq!(loaded(plugin).loaded_mods(), ["night"]);
}

#[test]
fn a_copy_that_was_placed_by_hand_goes_only_when_the_game_asks_for_exactly_that() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    app.mods().remove("winter");
    app.settle();
    assert!(app.heard().installs[0].as_ref().is_err_and(|error| error.contains("not installed through the game")));
    assert_eq!((app.heard().ready.len(), game.path("mods/winter").exists()), (1, true));
    let copy = app.mods().list()[0].clone();
    app.mods().delete_hand_placed(copy);
    app.settle();
    assert_eq!((app.color("knight"), game.path("mods/winter").exists()), (Some(RED), false));
}

#[test]
fn a_removed_zip_stays_readable_until_the_swap_and_is_then_freed() {
    let game = GameFolder::new();
    let mut app = game.load();
    app.mods().install(download("winter", "1.0", BLUE));
    app.settle();
    app.insert_resource(Hold);
    let old = app.mods().stack().unwrap().clone();
    app.mods().remove("winter");
    app.until(|app| app.heard().installs.len() == 2);
    assert_eq!(old.file("images/knight.png").unwrap().read().unwrap(), png(BLUE));
    drop(old);
    assert_eq!(zips_below(&game.path("mods")), 1);
    app.release();
    app.until(|_| zips_below(&game.path("mods")) == 0);
}

#[test]
fn what_a_run_could_not_free_is_freed_by_the_next() {
    let game = GameFolder::new();
    let mut app = game.load();
    app.mods().install(download("winter", "1.0", BLUE));
    app.settle();
    let held = app.mods().stack().unwrap().clone();
    app.mods().remove("winter");
    drop((app, held));
    assert_eq!(zips_below(&game.path("mods")), 1);
    game.load().until(|_| zips_below(&game.path("mods")) == 0);
}

#[test]
fn hot_reload_takes_an_install_for_no_news() {
    let game = GameFolder::with_winter();
    let mut app = game.watch();
    app.mods().install(download("night", "1.0", WHITE));
    app.settle();
    // Events come in order, so once this one has been built, so have all those of the install.
    game.write("assets/images/grass.png", png(BLUE));
    app.until_color("grass", BLUE);
    let changes: Vec<_> = app.heard().ready[1..].iter().map(|ready| ready.changed.join(" ")).collect();
    assert_eq!((changes, app.color("knight")), (vec!["knight".to_owned(), "grass".to_owned()], Some(WHITE)));
}

#[test]
fn installs_that_wait_their_turn_share_one_listing_of_the_mods() {
    let (game, gate, listings) = (GameFolder::new(), Arc::new(Mutex::new(())), Arc::new(AtomicUsize::new(0)));
    let mut app = game.load();
    let (waiting, counter) = (gate.clone(), listings.clone());
    app.mods().game_mut().configure(move |_| {
        drop(waiting.lock());
        counter.fetch_add(1, Ordering::Relaxed);
    });
    let closed = gate.lock();
    (0..40).for_each(|number| app.mods().install(download(&format!("m{number}"), "1.0", BLUE)));
    drop((closed, app));
    // Before and after each of at most two batches.
    assert!(listings.load(Ordering::Relaxed) <= 4);
    assert_eq!(game.load().loaded_mods().len(), 40);
}
