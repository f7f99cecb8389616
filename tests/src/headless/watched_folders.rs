//! Hot reload when the watched folders themselves come and go.

use bevy::prelude::*;

use super::harness::*;

/// Saves twice, since a build that is under way would find the first without any watcher.
#[track_caller]
fn assert_is_watched(game: &GameFolder, app: &mut App, knight: &str) {
    for color in [[1, 2, 3, 255], [4, 5, 6, 255]] {
        app.settle();
        game.write(knight, png(color));
        app.until_color("knight", color);
    }
}

#[test]
fn a_mods_folder_can_be_absent_at_first() {
    let game = GameFolder::new();
    assert_is_watched(&game, &mut game.watch(), "mods/winter/images/knight.png");
}

#[test]
fn the_folders_above_a_mods_folder_can_be_absent_too() {
    let game = GameFolder::new();
    let workshop = game.path("user/data/workshop");
    let plugin = game.plugin().configure_game(move |game| game.mod_directories.push(workshop.clone()));
    assert_is_watched(&game, &mut loaded(plugin.with_hot_reload()), "user/data/workshop/winter/images/knight.png");
}

#[test]
fn a_mods_folder_can_be_deleted_and_made_again_slowly_or_at_once() {
    let game = GameFolder::with_winter();
    let mut app = game.watch();
    game.remove("mods");
    app.until_color("knight", RED);
    assert_is_watched(&game, &mut app, "mods/winter/images/knight.png");

    game.remove("mods").write("mods/winter/images/knight.png", png(GREEN));
    app.until_color("knight", GREEN);
    assert_is_watched(&game, &mut app, "mods/winter/images/knight.png");
}

#[test]
fn the_base_can_be_replaced_by_renaming() {
    let game = GameFolder::new();
    let mut app = game.watch();
    game.write("export/images/knight.png", png(BLUE)).rename("assets", "backup").rename("export", "assets");
    app.until_color("knight", BLUE);
    assert_is_watched(&game, &mut app, "assets/images/knight.png");
}

#[test]
fn a_missing_base_loads_when_it_appears() {
    let game = GameFolder::new();
    game.rename("assets", "elsewhere");
    let mut app = app(game.plugin().with_hot_reload());
    app.until(|app| app.status().failure().is_some());
    game.rename("elsewhere", "assets");
    app.until(|app| app.status().is_ready());
    assert_is_watched(&game, &mut app, "assets/images/knight.png");
}

#[cfg(unix)]
#[test]
fn a_mod_that_is_a_link_is_watched_where_it_leads_even_when_that_changes() {
    let game = GameFolder::with_winter();
    game.write("work/first/images/knight.png", png(GREEN)).write("work/second/images/knight.png", png(WHITE));
    std::os::unix::fs::symlink(game.path("work/first"), game.path("mods/zombies")).unwrap();
    let mut app = game.watch();
    std::os::unix::fs::symlink(game.path("work/second"), game.path("link")).unwrap();
    game.rename("link", "mods/zombies");
    app.until_color("knight", WHITE);
    assert_is_watched(&game, &mut app, "work/second/images/knight.png");
}
