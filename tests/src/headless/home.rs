//! Where installed mods and the player's choices go.

use std::fs;

use modatlas::{Game, LoadOrder};

use super::harness::*;

#[test]
fn with_a_home_the_old_choices_are_kept_and_hot_reload_follows_the_file_in_use() {
    const OLD: &str = r#"(order: ["absent"], disabled: ["winter"])"#;
    let game = GameFolder::with_winter();
    game.write("mods/load_order.ron", OLD);
    let at_home = Game::at(game.path("")).with_home(game.path("home"));
    let mut app = loaded(game.plugin().with_game(at_home).with_hot_reload());
    assert_eq!(app.color("knight"), Some(RED));
    app.mods().disable("other").unwrap();
    app.settle();
    let saved = LoadOrder::read(game.path("home/load_order.ron")).unwrap();
    assert_eq!((&*saved.order()[0], saved.disabled()), ("absent", &["winter".to_owned(), "other".to_owned()][..]));
    assert_eq!(fs::read_to_string(game.path("mods/load_order.ron")).unwrap(), OLD);

    game.write("home/load_order.ron", "()");
    app.until_color("knight", BLUE);
    game.remove("home/load_order.ron");
    app.until_color("knight", RED);
}

#[cfg(target_os = "linux")]
#[test]
fn the_default_plugin_turns_to_the_users_folder_only_where_it_must() {
    use bevy::prelude::*;
    use bevy_modatlas::prelude::*;

    let body = || {
        let data = std::path::PathBuf::from(std::env::var_os("XDG_DATA_HOME").unwrap());
        let home = data.join("tanks-1f/mods");
        let game = GameFolder::new();
        let start = |root: &str, plugin: ModAtlasPlugin| {
            game.write(&format!("{root}/assets/images/knight.png"), png(RED));
            game.write(&format!("{root}/assets/modatlas-id.txt"), "\u{feff}tanks-1f\r\n");
            let file_path = game.path(root).join("assets").to_str().unwrap().into();
            complete(App::new(), AssetPlugin { file_path, ..default() }, plugin.without_cache())
        };
        let home_of = |root: &str| start(root, default()).mods().game().home().unwrap().to_owned();
        assert_eq!(home_of("writable"), game.path("writable/mods"));
        assert_eq!(fs::read_dir(game.path("writable")).unwrap().count(), 1, "the probe was left behind");
        // Permissions would not stop root.
        game.write("blocked/mods", "a file");
        assert_eq!(home_of("blocked"), home);
        let own_path = ModAtlasPlugin::default().configure_game(|game| game.load_order_path = Some("own.ron".into()));
        assert_eq!(start("blocked", own_path).mods().game().home(), Some(&*game.path("blocked/mods")));

        let mut app = start("Game.app/Contents/MacOS", default());
        app.mods().install(download("night", "1.0", WHITE));
        app.settle();
        assert_eq!(app.color("knight"), Some(WHITE));
        assert!(home.join("load_order.ron").exists() && !game.path("Game.app/Contents/MacOS/mods").exists());
        assert_eq!(home_of("writable"), home);
    };
    let data = tempfile::tempdir().unwrap();
    alone_with(&[("XDG_DATA_HOME", data.path().to_owned())], body, |_| {});
}

#[cfg(target_os = "linux")]
#[test]
fn under_cargo_each_game_gets_an_id_of_its_own_and_keeps_what_its_executable_stored() {
    use bevy::prelude::*;
    use bevy_modatlas::prelude::*;

    let body = || {
        let data = std::path::PathBuf::from(std::env::var_os("XDG_DATA_HOME").unwrap());
        let earlier = data.join(std::env::current_exe().unwrap().file_stem().unwrap()).join("mods");
        let [tanks, farm] = [GameFolder::new(), GameFolder::new()];
        modatlas::Installer::new(&Game::at(tanks.path("")).with_home(earlier))
            .install(download("night", "1.0", WHITE))
            .unwrap();
        let start = |game: &GameFolder| {
            let file_path = game.path("assets").to_str().unwrap().into();
            let mut app =
                complete(App::new(), AssetPlugin { file_path, ..default() }, ModAtlasPlugin::default().without_cache());
            app.settle();
            app
        };
        let mut app = start(&tanks);
        assert_eq!(app.loaded_mods(), ["night"]);
        app.mods().install(download("snow", "1.0", BLUE));
        app.settle();
        drop(app);
        assert_eq!(start(&farm).loaded_mods(), ["night"]);

        let update = GameFolder::new();
        update.write("assets/modatlas-id.txt", fs::read(tanks.path("assets/modatlas-id.txt")).unwrap());
        assert_eq!(start(&update).loaded_mods(), ["night", "snow"]);
    };
    let data = tempfile::tempdir().unwrap();
    alone_with(&[("XDG_DATA_HOME", data.path().to_owned())], body, |_| {});
}
