//! Names, selection, requests, and watching a build.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use modatlas::{BuildError, Catalog, Edit, Pixmap, ProblemCode, Request};

use crate::support::*;

fn three_sprites() -> Fixture {
    let fixture = Fixture::new();
    fixture.dot("assets/images/units/knight.png", RED).dot("assets/images/units/elite/mage.png", GREEN);
    fixture.dot("assets/images/ui/panel.png", BLUE);
    fixture
}

/// `walk` has a red, a green and a blue frame.
fn strip() -> Fixture {
    let fixture = Fixture::new();
    fixture.image("assets/images/walk.png", &Pixmap::from_fn(12, 4, |x, _| [RED, GREEN, BLUE][x as usize / 4]));
    fixture.write("assets/sprites/walk.ron", r#"{"walk": (strip: Horizontal)}"#);
    fixture
}

#[test]
fn the_later_layer_wins_and_the_catalog_remembers_whom_it_beat() {
    let fixture = three_sprites();
    fixture.dot("mods/winter/images/Units/Knight.png", BLUE);
    let atlas = fixture.build_clean();
    assert_eq!((color(&atlas, r"UNITS\knight"), &*atlas.get("units/knight").unwrap().mod_id), (BLUE, "winter"));
    let catalog = Catalog::open(&fixture.game).unwrap();
    let providers: Vec<_> = catalog.providers("units/knight").map(|it| (it.mod_id, it.file)).collect();
    assert_eq!(providers, [("base", "images/units/knight.png"), ("winter", "images/Units/Knight.png")]);
}

#[test]
fn a_request_can_name_one_layers_own_image() {
    let fixture = three_sprites();
    fixture.dot("mods/winter/images/units/knight.png", BLUE);
    let atlas = fixture.build_with(|it| _ = it.add("original", Request::new("base:units/knight")));
    assert_eq!([color(&atlas, "original"), color(&atlas, "units/knight")], [RED, BLUE]);
}

#[test]
fn a_game_keeps_its_art_where_it_is_by_file_or_by_code() {
    let mut fixture = Fixture::new();
    fixture.dot("assets/textures/grass.png", RED).dot("assets/gui/panel.png", RED).dot("assets/gui/shots/1.png", RED);
    fixture.dot("mods/a/textures/snow.png", RED).dot("mods/a/images/ice.png", RED);
    fixture.write("assets/atlas.ron", r#"(image_folders: {"textures": "", "gui": "ui"}, exclude: ["ui/shots/**"])"#);
    let by_file = fixture.build_clean();
    assert_eq!(names(&by_file), ["grass", "ice", "snow", "ui/panel"]);

    fixture.remove("assets/atlas.ron");
    fixture.game.configure(|settings| {
        settings.image_folders = [("textures", ""), ("gui", "ui")].map(|(a, b)| (a.into(), b.into())).into();
        settings.exclude.push("ui/shots/**".into());
    });
    assert_same(&by_file, &fixture.build());
}

#[test]
fn the_whole_catalog_globs_of_it_or_only_requests_can_be_chosen() {
    let fixture = three_sprites();
    assert_eq!(names(&fixture.build()), ["ui/panel", "units/elite/mage", "units/knight"]);
    assert_eq!(names(&fixture.build_with(|it| _ = it.select(["Units/*"]))), ["units/knight"]);
    assert_eq!(names(&fixture.build_with(|it| _ = it.select(["units/**"]))), ["units/elite/mage", "units/knight"]);
    assert_eq!(names(&fixture.build_with(|it| _ = it.select_none().include("UI/Panel"))), ["ui/panel"]);
    assert_eq!(names(&fixture.build_with(|it| _ = it.select_none().add("x", Request::new("ui/panel")))), ["x"]);
}

#[test]
fn an_excluded_name_can_still_be_asked_for() {
    let fixture = three_sprites();
    fixture.write("assets/atlas.ron", r#"(exclude: ["**"])"#);
    assert_eq!(names(&fixture.build_with(|it| _ = it.include("ui/panel"))), ["ui/panel"]);
}

#[test]
fn a_request_for_an_unknown_name_suggests_the_nearest() {
    let atlas = three_sprites().build_with(|it| _ = it.include("units/kinght"));
    assert_says(&only_problem(&atlas, ProblemCode::UnknownSource).hint, &["units/knight"]);
}

#[test]
fn a_file_is_decoded_once_however_often_it_is_reserved() {
    let mut fixture = strip();
    fixture.game.threads = NonZeroUsize::new(1);
    let path = fixture.path("assets/images/walk.png");
    // Whichever runs first takes the file away, so that a second decoding would fail.
    let atlas = fixture.build_with(|reservations| {
        for index in 0..3 {
            let path = path.clone();
            let request = Request::new("walk").frames([index]).edit(Edit::Turn(index as i32));
            reservations.add(&format!("copy{index}"), request.mutate(move |_, _| _ = std::fs::remove_file(&path)));
        }
    });
    assert!(!path.exists());
    assert_eq!(atlas.problems, []);
    assert_eq!(["copy0", "copy1", "copy2"].map(|name| color(&atlas, name)), [RED, GREEN, BLUE]);
}

#[test]
fn a_file_that_is_not_reserved_or_has_lost_is_not_decoded() {
    let fixture = three_sprites();
    fixture.write("assets/images/broken.png", half_written(32, 32));
    assert_eq!(fixture.build_with(|it| _ = it.select(["units/**"])).problems, []);
    only_problem(&fixture.build(), ProblemCode::ImageUnreadable);
    fixture.image("mods/repair/images/broken.png", &solid(32, 32, RED)).build_clean();
}

#[test]
fn a_request_keeps_the_frames_that_it_names_in_that_order() {
    let atlas = strip().build_with(|it| _ = it.add("back", Request::new("walk").frames([2, 0])));
    assert_eq!(atlas.get("back").unwrap().frames.len(), 2);
    assert_eq!([0, 1].map(|index| frame(&atlas, "back", index).get(0, 0)), [BLUE, RED]);
}

#[test]
fn a_mutation_gets_each_frame_with_its_index_the_total_and_the_scale() {
    let fixture = strip();
    fixture.image("mods/hd/images/walk.png", &Pixmap::from_fn(48, 16, |x, _| [RED, GREEN, BLUE][x as usize / 16]));
    let seen = Arc::new(Mutex::new(Vec::new()));
    fixture.build_with(|reservations| {
        let seen = seen.clone();
        let request = Request::new("walk").frames(1..3).mutate(move |frame, place| {
            seen.lock().unwrap().push((place.index, place.total, place.scale, frame.size(), frame.get(0, 0)));
        });
        reservations.add("spy", request);
    });
    let mut seen = seen.lock().unwrap();
    seen.sort_by_key(|place| place.0);
    assert_eq!(*seen, [(0, 2, 4.0, [16, 16], GREEN), (1, 2, 4.0, [16, 16], BLUE)]);
}

#[test]
fn a_mutation_may_change_the_size_and_leaves_its_source_alone() {
    let fixture = three_sprites();
    fixture.image("mods/hd/images/units/knight.png", &solid(8, 8, RED));
    let wide = Request::new("units/knight").mutate(|frame, _| *frame = solid(frame.width() * 3, frame.height(), BLUE));
    let atlas = fixture.build_with(|it| _ = it.add("wide", wide.clone()));
    assert_eq!((frame(&atlas, "wide", 0), atlas.get("wide").unwrap().size), (solid(24, 8, BLUE), [12.0, 4.0]));
    assert_eq!(frame(&atlas, "units/knight", 0), solid(8, 8, RED));
}

#[test]
fn a_mutation_of_a_name_itself_applies_after_every_mod() {
    let fixture = three_sprites();
    fixture.dot("mods/a/images/ui/panel.png", GREEN);
    let faded = Request::new("ui/panel").mutate(|frame, _| frame.pixels_mut()[0][3] = 9);
    assert_eq!(color(&fixture.build_with(|it| _ = it.add("ui/panel", faded.clone())), "ui/panel"), [0, 255, 0, 9]);
}

#[test]
fn progress_rises_during_a_build_and_ends_at_one() {
    let mut fixture = three_sprites();
    fixture.game.threads = NonZeroUsize::new(1);
    let seen = Arc::new(Mutex::new(Vec::new()));
    fixture.build_with(|reservations| {
        for number in 0..10 {
            let (seen, progress) = (seen.clone(), fixture.options.progress.clone());
            let watch = Request::new("ui/panel").mutate(move |_, _| seen.lock().unwrap().push(progress.fraction()));
            reservations.add(&format!("watch{number}"), watch);
        }
    });
    let seen = seen.lock().unwrap();
    assert!(seen.is_sorted_by(|a, b| a < b) && seen[0] > 0.0 && seen[9] < 1.0, "{seen:?}");
    assert_eq!(fixture.options.progress.fraction(), 1.0);
}

#[test]
fn a_cancelled_build_stops_after_each_threads_current_frame() {
    let mut fixture = three_sprites();
    fixture.game.threads = NonZeroUsize::new(3);
    let runs = Arc::new(AtomicUsize::new(0));
    let result = modatlas::build(&fixture.game, &fixture.options, |_, reservations| {
        for number in 0..100 {
            let (runs, progress) = (runs.clone(), fixture.options.progress.clone());
            let cancel = Request::new("ui/panel").mutate(move |_, _| {
                progress.cancel();
                runs.fetch_add(1, SeqCst);
            });
            reservations.add(&format!("cancel{number}"), cancel);
        }
    });
    assert!(matches!(result, Err(BuildError::Cancelled)));
    assert!((1..=3).contains(&runs.load(SeqCst)));
}

#[test]
fn a_build_can_be_cancelled_before_loading_and_before_resolving() {
    let fixture = three_sprites();
    let loaded = fixture.load(|_| {});
    fixture.options.progress.cancel();
    assert!(matches!(loaded.resolve(), Err(BuildError::Cancelled)));
    assert!(matches!(modatlas::build(&fixture.game, &fixture.options, |_, _| {}), Err(BuildError::Cancelled)));
}

#[test]
fn exclude_holds_for_definitions_from_code_too() {
    let fixture = three_sprites();
    fixture.write("assets/atlas.ron", r#"(exclude: ["parts/**"])"#);
    let atlas = fixture.build_with(|reservations| {
        let from = modatlas::Definition::from_sprite;
        reservations.define("parts/one", from("ui/panel")).define("parts/{name}", from("units/{name}"));
        reservations.define("whole", from("parts/one")).add("parts/asked", Request::new("ui/panel"));
    });
    assert_eq!(names(&atlas), ["parts/asked", "ui/panel", "units/elite/mage", "units/knight", "whole"]);
}
