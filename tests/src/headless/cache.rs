//! The plugin's use of the cache.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::harness::*;

fn cached(game: &GameFolder) -> ModAtlasPlugin {
    game.plugin().with_cache_in(game.path("cache"))
}

fn is_from_cache(app: &App) -> bool {
    app.atlas().summary().unwrap().from_cache
}

#[test]
fn the_cache_is_written_after_ready_and_gives_a_second_app_the_same_atlas() {
    let game = GameFolder::with_winter();
    game.write("mods/winter/images/broken.png", "no image");
    let mut cold = app(cached(&game));
    cold.until(|app| {
        assert!(app.status().is_ready() || !game.path("cache").exists());
        app.status().is_ready()
    });
    let (was_warm, problems) = (is_from_cache(&cold), cold.atlas().problems().to_vec());
    // Quitting waits for the write.
    drop(cold);

    let warm = loaded(cached(&game));
    assert!(!was_warm && is_from_cache(&warm));
    assert_eq!((warm.atlas().problems(), problems.len()), (&problems[..], 1));
    assert_eq!(["grass", "knight", "snow"].map(|name| warm.color(name)), [GREEN, BLUE, WHITE].map(Some));
}

#[test]
fn an_atlas_from_the_cache_can_be_hot_reloaded_and_the_next_run_sees_the_change() {
    let game = GameFolder::new();
    drop(loaded(cached(&game)));
    let mut warm = loaded(cached(&game).with_hot_reload());
    assert!(is_from_cache(&warm));
    game.write("assets/images/knight.png", png(BLUE));
    warm.until_color("knight", BLUE);
    assert_eq!(warm.heard().ready.last().unwrap().changed, ["knight".into()]);
    drop(warm);
    assert_eq!(loaded(cached(&game)).color("knight"), Some(BLUE));
}

#[test]
fn a_cache_that_cannot_be_written_costs_nothing_else() {
    let game = GameFolder::new();
    game.write("cache", "a file in the folder's place");
    drop(loaded(cached(&game)));
    let app = loaded(cached(&game));
    assert_eq!((is_from_cache(&app), app.color("knight")), (false, Some(RED)));
}
