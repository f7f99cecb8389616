//! The cache gives what a cold build would, whatever has happened to it or to the game.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, SystemTime};

use image::ImageFormat;
use modatlas::{Atlas, BuildOptions, Cache, Edit, Filter, Request, Reservations};

use crate::aseprite::flip_book;
use crate::support::*;

fn bmp(color: Color) -> Vec<u8> {
    encode(&solid(4, 4, color), ImageFormat::Bmp)
}

/// A game with something of everything, problems included.
fn cached_game() -> Fixture {
    let mut fixture = Fixture::new();
    (fixture.options.cache, fixture.options.alpha_mask) = (Some(Cache::new(fixture.path("cache"))), Some(0));
    let groups = r#"(groups: [(name: "t", sprites: ["t/*"], output: Array, mip_levels: 2)])"#;
    fixture.write("assets/atlas.ron", groups).write("assets/sprites/a.ron", r#"{"walk": (strip: Horizontal, fps: 4)}"#);
    fixture.image("assets/images/walk.png", &noise(1, 24, 8)).write("assets/images/flat.bmp", bmp(RED));
    fixture.image("assets/images/wide.png", &with_margin(&noise(2, 70, 9), 4));
    fixture.dot("assets/images/t/0.png", RED).dot("assets/images/t/1.png", BLUE);
    fixture.dot("mods/a/images/shared.png", GREEN).dot("mods/b/images/shared.png", BLUE);
    fixture.write("assets/images/under.bmp", bmp(RED)).write("mods/b/images/under.png", half_written(32, 32));
    fixture.write("mods/z.zip", zip(&[("images/zipped.bmp", bmp(RED))]));
    fixture.write("mods/a/images/imp.ase", flip_book(&[GREEN, RED], &[]));
    fixture
}

fn keep(mut atlas: Atlas) -> Atlas {
    if let Some(entry) = atlas.cache_write.take() {
        entry.write().unwrap();
    }
    atlas
}

fn uncached(fixture: &Fixture, reserve: impl Fn(&mut Reservations)) -> Atlas {
    let mut options: BuildOptions = fixture.options.clone();
    options.cache = None;
    modatlas::build(&fixture.game, &options, |_, reservations| reserve(reservations)).unwrap()
}

fn entries(fixture: &Fixture) -> Vec<PathBuf> {
    fs::read_dir(fixture.path("cache")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn set_modified(path: &Path, time: SystemTime) {
    File::options().append(true).open(path).unwrap().set_modified(time).unwrap();
}

/// Changes a file, and neither its size nor its time.
fn change_in_secret(fixture: &Fixture, path: &str, bytes: Vec<u8>) {
    let before = fs::metadata(fixture.path(path)).unwrap();
    assert_eq!(before.len(), bytes.len() as u64);
    fixture.write(path, bytes);
    set_modified(&fixture.path(path), before.modified().unwrap());
}

#[test]
fn a_warm_load_gives_the_same_pages_sprites_and_problems_as_a_cold_one() {
    let fixture = cached_game();
    let cold = fixture.build();
    assert!(!fixture.path("cache").exists(), "nothing is written until the caller says so");
    let (cold, warm) = (keep(cold), fixture.build());
    assert!(!cold.from_cache && warm.from_cache && warm.cache_write.is_none() && cold.problems.len() >= 2);
    assert_same(&warm, &cold);
    assert_same(&warm, &uncached(&fixture, |_| {}));
}

#[test]
fn a_problem_names_its_file_as_that_is_called_today() {
    let fixture = cached_game();
    fixture.write("mods/a/sprites/old.ron", r#"{"shared": (frames: [9])}"#);
    keep(fixture.build());
    fs::rename(fixture.path("mods/a/sprites/old.ron"), fixture.path("mods/a/sprites/new.ron")).unwrap();
    let files: Vec<_> = fixture.build().problems.into_iter().filter_map(|problem| problem.file).collect();
    assert!(files.contains(&"sprites/new.ron".into()) && !files.contains(&"sprites/old.ron".into()), "{files:?}");
}

#[test]
fn no_change_leaves_the_cache_stale() {
    let changes: [(&str, fn(&mut Fixture)); 21] = [
        ("an image", |it| change_in_secret(it, "assets/images/flat.bmp", bmp(BLUE))),
        ("an image under a broken one", |it| change_in_secret(it, "assets/images/under.bmp", bmp(BLUE))),
        ("a definition", |it| {
            change_in_secret(it, "assets/sprites/a.ron", r#"{"walk": (strip: Horizontal, fps: 8)}"#.into());
        }),
        ("an Aseprite file", |it| change_in_secret(it, "mods/a/images/imp.ase", flip_book(&[RED, GREEN], &[]))),
        ("a zip", |it| _ = it.write("mods/z.zip", zip(&[("images/zipped.bmp", bmp(BLUE))]))),
        ("a repaired image", |it| _ = it.dot("mods/b/images/under.png", BLUE)),
        ("a new image", |it| _ = it.dot("mods/a/images/new.png", RED)),
        ("a removed image", |it| it.remove("mods/b/images/shared.png")),
        ("a new, empty mod", |it| _ = it.manifest("empty", "")),
        ("a new warning", |it| _ = it.write("mods/x.rar", "")),
        ("a mod's scale", |it| _ = it.manifest("z", "(scale: 2)")),
        ("the order", |it| _ = it.write("mods/load_order.ron", r#"(order: ["b", "a"])"#)),
        ("a disabled mod", |it| _ = it.write("mods/load_order.ron", r#"(disabled: ["z"])"#)),
        ("atlas.ron", |it| _ = it.write("assets/atlas.ron", "")),
        ("settings from code", |it| _ = it.game.configure(|settings| settings.exclude.push("flat".into()))),
        ("a limit", |it| it.game.limits.page_warning_bytes = 1),
        ("the device's size", |it| it.options.max_texture_size = Some(32)),
        ("the device's layers", |it| it.options.max_array_layers = 1),
        ("the page size", |it| it.options.page_size = Some(20)),
        ("trimming", |it| it.options.trim = false),
        ("the filter", |it| it.options.filter = Filter::Nearest),
    ];
    for (what, change) in changes {
        let mut fixture = cached_game();
        keep(fixture.build());
        change(&mut fixture);
        let next = fixture.build();
        assert!(!next.from_cache, "{what}");
        assert_same(&next, &uncached(&fixture, |_| {}));
    }
}

#[test]
fn no_change_of_reservations_leaves_the_cache_stale() {
    let fixture = cached_game();
    let reservations: [fn(&mut Reservations); 7] = [
        |_| {},
        |it| _ = it.select(["t/*"]),
        |it| _ = it.add("x", Request::new("walk")),
        |it| _ = it.add("x", Request::new("walk").edit(Edit::FlipX)),
        |it| _ = it.add_pixmap("x", solid(2, 2, RED), 1.0),
        |it| _ = it.add_pixmap("x", solid(2, 2, BLUE), 1.0),
        |it| _ = it.add_pixmap("x", solid(2, 2, BLUE), 2.0),
    ];
    for is_warm in [false, true] {
        for reserve in reservations {
            let atlas = keep(fixture.build_with(reserve));
            assert_eq!(atlas.from_cache, is_warm);
            assert_same(&atlas, &uncached(&fixture, reserve));
        }
    }
}

#[test]
fn the_alpha_mask_follows_its_threshold_through_the_cache() {
    let mut fixture = cached_game();
    keep(fixture.build());
    fixture.options.alpha_mask = Some(255);
    assert_same(&fixture.build(), &uncached(&fixture, |_| {}));
}

#[test]
fn mutations_always_run_and_their_output_is_in_the_key() {
    let fixture = cached_game();
    let runs = Arc::new(AtomicUsize::new(0));
    for (round, (paint, is_warm)) in [(RED, false), (RED, true), (BLUE, false), (BLUE, true)].into_iter().enumerate() {
        let counter = runs.clone();
        let painted = Request::new("flat").mutate(move |frame, _| {
            counter.fetch_add(1, SeqCst);
            frame.pixels_mut()[0] = paint;
        });
        let atlas = keep(fixture.build_with(|it| _ = it.add("painted", painted.clone())));
        assert_eq!((atlas.from_cache, color(&atlas, "painted"), runs.load(SeqCst)), (is_warm, paint, round + 1));
    }
}

#[test]
fn supplied_pixels_are_in_the_key() {
    let fixture = cached_game();
    for (paint, is_warm) in [(RED, false), (RED, true), (BLUE, false)] {
        let mut loaded = fixture.load(|it| _ = it.promise("baked", [4.0; 2], 1.0));
        assert_eq!(loaded.read(&["flat"]).unwrap()[0].as_ref().unwrap().images, [solid(4, 4, RED)]);
        loaded.supply("baked", Ok(solid(4, 4, paint)));
        let atlas = keep(loaded.resolve().unwrap());
        assert_eq!((atlas.from_cache, color(&atlas, "baked")), (is_warm, paint));
    }
}

#[test]
fn a_file_that_changes_during_a_build_is_not_cached_under_its_old_content() {
    let mut fixture = cached_game();
    fixture.game.threads = std::num::NonZeroUsize::new(1);
    let build = |written: Color| {
        let path = fixture.path("mods/b/images/shared.png");
        let meddle = Request::new("flat").mutate(move |_, _| fs::write(&path, dot(written)).unwrap());
        fixture.dot("mods/b/images/shared.png", BLUE);
        color(&keep(fixture.build_with(|it| _ = it.add("flat", meddle.clone()))), "shared")
    };
    assert_eq!([build(RED), build(BLUE)], [RED, BLUE]);
}

#[test]
fn a_truncated_or_bit_flipped_entry_ends_in_a_correct_load_and_is_replaced() {
    let fixture = cached_game();
    let cold = keep(fixture.build());
    let path = entries(&fixture).remove(0);
    let whole = fs::read(&path).unwrap();
    for at in (0..64).step_by(7).chain((64..whole.len()).step_by(whole.len() / 20)).chain([whole.len() - 1]) {
        let mut flipped = whole.clone();
        flipped[at] ^= 1 << (at % 8);
        for damaged in [&flipped[..], &whole[..at]] {
            fs::write(&path, damaged).unwrap();
            let atlas = keep(fixture.build());
            assert!(!atlas.from_cache, "byte {at}");
            assert_same(&atlas, &cold);
        }
    }
    assert!(fixture.build().from_cache);
}

#[test]
fn an_entry_deleted_between_loading_and_resolving_ends_in_a_correct_load() {
    let fixture = cached_game();
    let cold = keep(fixture.build());
    let loaded = fixture.load(|_| {});
    fs::remove_dir_all(fixture.path("cache")).unwrap();
    assert_same(&keep(loaded.resolve().unwrap()), &cold);
}

#[test]
fn what_a_killed_writer_left_is_ignored_and_later_cleared_away() {
    let fixture = cached_game();
    let [old, fresh, foreign] = ["cache/old.modatlas-unfinished", "cache/fresh.modatlas-unfinished", "cache/notes.txt"];
    fixture.write(old, "half").write(fresh, "half").write(foreign, "mine");
    for path in [old, foreign] {
        set_modified(&fixture.path(path), SystemTime::now() - Duration::from_secs(86_400));
    }
    assert_same(&keep(fixture.build()), &uncached(&fixture, |_| {}));
    assert_eq!([old, fresh, foreign].map(|path| fixture.path(path).exists()), [false, true, true]);
}

#[test]
fn a_cache_that_cannot_be_written_costs_nothing_but_an_error_from_the_write() {
    let fixture = cached_game();
    let mut atlas = fixture.write("cache", "a file in the folder's place").build();
    assert!(atlas.cache_write.take().unwrap().write().is_err());
    assert_same(&fixture.build(), &uncached(&fixture, |_| {}));
}

#[test]
fn a_write_that_fails_at_the_last_step_leaves_nothing_behind() {
    let fixture = cached_game();
    let cold = keep(fixture.build());
    let path = entries(&fixture).remove(0);
    fs::remove_file(&path).unwrap();
    fs::create_dir(&path).unwrap();
    let mut atlas = fixture.build();
    assert!(atlas.cache_write.take().unwrap().write().is_err());
    assert_same(&atlas, &cold);
    assert_eq!(entries(&fixture), [path]);
}

#[test]
fn games_that_share_an_entry_at_once_each_get_their_own_atlas() {
    let fixture = cached_game();
    std::thread::scope(|scope| {
        for paint in [RED, GREEN, BLUE] {
            let fixture = &fixture;
            scope.spawn(move || {
                let painted = Request::new("flat").mutate(move |frame, _| frame.pixels_mut().fill(paint));
                let reserve = |it: &mut Reservations| _ = it.add("painted", painted.clone());
                let cold = uncached(fixture, reserve);
                for _ in 0..10 {
                    let mut atlas = fixture.build_with(reserve);
                    // Windows may refuse to replace an entry that another game is reading.
                    _ = atlas.cache_write.take().map(modatlas::CacheWrite::write);
                    assert_same(&atlas, &cold);
                }
            });
        }
    });
    assert_eq!(entries(&fixture).len(), 1);
}

/// A game whose cache has room for two of its atlases, and holds that of seed 0.
fn room_for_two() -> Fixture {
    let mut fixture = cached_game();
    build_variant(&fixture, 0);
    fixture.options.cache.as_mut().unwrap().max_bytes = fs::metadata(&entries(&fixture)[0]).unwrap().len() * 5 / 2;
    fixture
}

/// Returns whether it came from the cache.
fn build_variant(fixture: &Fixture, seed: u32) -> bool {
    keep(fixture.build_with(|it| _ = it.add_pixmap("x", noise(seed, 8, 8), 1.0))).from_cache
}

#[test]
fn the_entry_used_longest_ago_makes_room() {
    let fixture = room_for_two();
    set_modified(&entries(&fixture)[0], SystemTime::now() - Duration::from_secs(60));
    build_variant(&fixture, 1);
    for path in entries(&fixture) {
        set_modified(&path, fs::metadata(&path).unwrap().modified().unwrap() - Duration::from_secs(60));
    }
    assert!(build_variant(&fixture, 0) && !build_variant(&fixture, 2));
    assert_eq!(entries(&fixture).len(), 2);
    assert!(build_variant(&fixture, 0) && !build_variant(&fixture, 1));
}

#[test]
fn an_entry_larger_than_the_whole_cache_is_not_written() {
    let mut fixture = cached_game();
    fixture.options.cache.as_mut().unwrap().max_bytes = 100;
    keep(fixture.build());
    assert!(!fixture.path("cache").exists());
}
