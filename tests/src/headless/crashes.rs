//! A game that keeps dying while it loads.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use modatlas::ProblemCode;

use super::harness::*;

/// A game that can't cope with the file `poison`, in any mod.
fn fragile(game: &GameFolder, schedule: impl bevy::ecs::schedule::ScheduleLabel) -> App {
    let mut app = app(game.plugin().fail_on_error());
    app.add_systems(schedule, |mods: Res<Mods>| assert!(mods.file("poison").is_none(), "the game dies"));
    app
}

/// The loaded mods, or `None` if the game has died.
fn start(app: App) -> Option<Vec<String>> {
    let play = move || {
        let mut app = app;
        app.settle();
        app.step(3);
        app.loaded_mods().to_vec()
    };
    catch_unwind(AssertUnwindSafe(play)).ok()
}

fn assert_comes_up_at_the_third_start(game: &GameFolder, with: &[&str]) {
    let starts = [(); 4].map(|()| start(fragile(game, Reserve)));
    let with = Some(with.iter().map(|id| id.to_string()).collect());
    assert_eq!(starts, [None, None, with.clone(), with]);
}

#[test]
fn after_two_deaths_it_comes_up_without_the_new_mod_and_the_choices_are_as_they_were() {
    const CHOICES: &str = r#"(order: ["winter", "new", "addon"])"#;
    let game = GameFolder::with_winter();
    game.write("mods/load_order.ron", CHOICES);
    drop(game.load());
    game.write("mods/new.zip", zip(&[("poison", b""), ("images/knight.png", &png(WHITE))]));
    assert_comes_up_at_the_third_start(&game, &["winter"]);
    assert_eq!(fs::read_to_string(game.path("mods/load_order.ron")).unwrap(), CHOICES);

    let mut app = game.load();
    let problem = &app.atlas().problems()[0];
    assert_eq!((problem.code, problem.mod_id.as_deref()), (ProblemCode::ModSuspected, Some("new")));
    app.mods().enable("new").unwrap();
    app.settle();
    assert_eq!(app.color("knight"), Some(WHITE));
}

#[test]
fn a_mod_whose_file_has_changed_is_suspected_until_it_changes_again() {
    let game = GameFolder::with_winter();
    game.write("mods/other/rules.txt", "sound");
    drop(game.load());
    game.write("mods/other/rules.txt", "poisonous");
    let fragile = || {
        let mut app = app(game.plugin());
        app.add_systems(Reserve, |mods: Res<Mods>| {
            assert!(mods.file("rules.txt").is_none_or(|rules| rules.read().unwrap() != b"poisonous"));
        });
        start(app).map(|mods| mods.len())
    };
    assert_eq!([fragile(), fragile(), fragile()], [None, None, Some(1)]);
    game.write("mods/other/rules.txt", "mended");
    assert_eq!(fragile(), Some(2));
}

#[test]
fn a_death_in_the_first_frames_after_the_load_counts() {
    let game = GameFolder::with_winter();
    drop(game.load());
    game.write("mods/new/poison", "");
    let start = || {
        let mut app = app(game.plugin());
        let play = |mods: Res<Mods>| assert!(mods.file("poison").is_none());
        app.add_systems(Update, play.run_if(atlas_ready));
        start(app)
    };
    assert_eq!([start(), start(), start()], [None, None, Some(vec!["winter".to_owned()])]);
}

#[test]
fn quitting_while_it_loads_and_loading_side_by_side_are_no_deaths() {
    let game = GameFolder::with_winter();
    let held = || {
        let mut app = app(game.plugin());
        app.insert_resource(Hold).until(|app| app.heard().reserves > 0);
        app
    };
    (0..3).for_each(|_| drop(held()));
    let others = [held(), held(), held()];
    assert_eq!(game.load().loaded_mods(), ["winter"]);
    drop(others);
    assert_eq!(game.load().loaded_mods(), ["winter"]);
    assert!(!game.path("mods/.loading").exists());
}

#[test]
fn a_death_just_after_a_long_loading_state_counts() {
    let game = GameFolder::new();
    game.write("mods/new/poison", "");
    let start = || {
        let mut app = app_with_screens(game.set_up(ModAtlasPlugin::during(Screen::Loading)));
        app.add_systems(OnEnter(Screen::Playing), |mods: Res<Mods>| assert!(mods.file("poison").is_none()));
        app.settle();
        app.step(30);
        app.go_to(Screen::Playing);
        start(app)
    };
    assert_eq!([start(), start(), start()], [None, None, Some(Vec::new())]);
}

#[test]
fn if_no_mod_has_changed_it_comes_up_without_any_after_four_deaths() {
    let game = GameFolder::new();
    game.write("mods/a/poison", "");
    drop(game.load());
    let starts = [(); 5].map(|()| start(fragile(&game, Reserve)));
    assert_eq!(starts, [None, None, None, None, Some(Vec::new())]);
}

#[test]
fn a_match_without_a_mod_leaves_it_trusted() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    app.step(20);
    app.mods().choose([""; 0]);
    app.settle();
    drop(app);
    game.write("mods/new/poison", "");
    assert_comes_up_at_the_third_start(&game, &["winter"]);
}

#[test]
fn a_process_that_drops_nothing_has_died_unless_it_exits_with_its_atlas() {
    const GAME: &str = "MODATLAS_TEST_GAME";
    let exit_at = |file: &'static str, code| {
        move |mods: Res<Mods>| {
            if mods.file(file).is_some() {
                std::process::exit(code);
            }
        }
    };
    if let Some(root) = std::env::var_os(GAME) {
        // As with `panic = "abort"`.
        std::panic::set_hook(Box::new(|_| std::process::exit(4)));
        let mut app = app(ModAtlasPlugin::default().with_root(root).without_cache());
        let play = (exit_at("exits", 5), |mods: Res<Mods>| assert!(mods.file("aborts").is_none()));
        app.add_systems(Reserve, exit_at("is killed", 3)).add_systems(Update, play.run_if(atlas_ready));
        return app.settle();
    }
    for (file, codes) in [("is killed", [3, 3, 0]), ("aborts", [4, 4, 0]), ("exits", [5, 5, 5])] {
        let game = GameFolder::new();
        game.write(&format!("mods/new/{file}"), "");
        let start = || {
            let mut process = std::process::Command::new(std::env::current_exe().unwrap());
            process.arg("a_process_that_drops_nothing").env(GAME, game.path(""));
            process.output().unwrap().status.code().unwrap()
        };
        assert_eq!([start(), start(), start()], codes, "{file}");
    }
}
