//! The cache gives what a cold build would, whatever has happened to it or to the game.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, SystemTime};

use image::ImageFormat;
use modatlas::internal::{Loaded, Stage};
use modatlas::{Atlas, BuildOptions, Cache, Edit, Filter, Game, Progress, Quality, Request, Reservations};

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
    let changes: [(&str, fn(&mut Fixture)); 23] = [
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
        ("the quality", |it| it.options.quality = Quality::Half),
        ("the budget", |it| it.options.texture_budget = Some(4000)),
        ("trimming", |it| it.options.trim = false),
        ("the filter", |it| it.options.filter = Filter::Nearest),
    ];
    for (what, change) in changes {
        let mut fixture = cached_game();
        keep(fixture.build());
        change(&mut fixture);
        let next = fixture.build();
        assert!(next.cache_write.is_some(), "{what}");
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
            let atlas = fixture.build_with(reserve);
            assert_eq!(atlas.cache_write.is_none(), is_warm);
            assert_same(&keep(atlas), &uncached(&fixture, reserve));
        }
    }
}

#[test]
fn an_unchanged_start_is_not_planned_unless_the_game_has_a_say() {
    let mut fixture = cached_game();
    let reservations: [(fn(&mut Reservations), bool); 4] = [
        (|it| _ = it.add_pixmap("x", solid(2, 2, RED), 1.0), false),
        (|it| _ = it.add("x", Request::new("walk").edit(Edit::FlipX)), false),
        (|it| _ = it.add("x", Request::new("walk").mutate(|_, _| {})), true),
        (|it| _ = it.check_data::<u8>("*"), true),
    ];
    for (reserve, is_planned) in reservations {
        keep(fixture.build_with(reserve));
        fixture.options.progress = Progress::default();
        assert!(fixture.build_with(reserve).from_cache && fixture.options.progress.fraction() == 1.0);
        assert_eq!(fixture.options.progress.time_in(Stage::Plan) > Duration::ZERO, is_planned);
    }
}

#[test]
fn an_unchanged_start_can_still_be_read_and_explained() {
    let fixture = cached_game();
    let explained = |mut loaded: Loaded| (format!("{:?}", loaded.explain().unwrap()), keep(loaded.resolve().unwrap()));
    let [cold, warm] = [0, 1].map(|_| explained(fixture.load(|_| {})));
    assert!(cold.0 == warm.0 && cold.0.contains("walk") && warm.1.from_cache);
    assert_same(&warm.1, &cold.1);

    let path = entries(&fixture).remove(0);
    let mut bytes = fs::read(&path).unwrap();
    let flat = bytes.windows(64).position(|window| window == RED.repeat(16)).unwrap();
    bytes[flat] ^= 1;
    fs::write(path, bytes).unwrap();
    let mut loaded = fixture.load(|_| {});
    assert_eq!(loaded.read(&["flat"]).unwrap()[0].as_ref().unwrap().images, [solid(4, 4, RED)]);
    assert_same(&loaded.resolve().unwrap(), &cold.1);
}

#[test]
fn what_only_the_plan_reads_is_in_the_key_too() {
    let changes: [(&str, fn(&Fixture)); 5] = [
        ("only", |it| _ = it.write("mods/load_order.ron", r#"(only: {"b": "under"})"#)),
        ("an option", |it| _ = it.write("mods/load_order.ron", r#"(options: {"p": {"red": true}})"#)),
        ("image folders", |it| _ = it.manifest("b", r#"(image_folders: {"images": "b"})"#)),
        ("a definition's mod", |it| fs::rename(it.path("mods/a/sprites"), it.path("mods/b/sprites")).unwrap()),
        ("an image's name", |it| {
            fs::rename(it.path("assets/images/t/1.png"), it.path("assets/images/t/2.png")).unwrap()
        }),
    ];
    for (what, change) in changes {
        let fixture = cached_game();
        fixture.write("mods/a/sprites/a.ron", r#"{"copy": (from: "flat")}"#);
        fixture.manifest("p", r#"(parts: [(folder: "red", option: "red")])"#).dot("mods/p/red/images/shared.png", RED);
        let before = keep(fixture.build());
        change(&fixture);
        let after = fixture.build();
        assert_ne!(before.sprites, after.sprites, "{what}");
        assert_same(&after, &uncached(&fixture, |_| {}));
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
fn mutations_always_run_and_their_output_is_never_stale() {
    let fixture = cached_game();
    let runs = Arc::new(AtomicUsize::new(0));
    for (round, paint) in [RED, RED, BLUE, BLUE].into_iter().enumerate() {
        let counter = runs.clone();
        let painted = Request::new("flat").mutate(move |frame, _| {
            counter.fetch_add(1, SeqCst);
            frame.pixels_mut()[0] = paint;
        });
        let atlas = keep(fixture.build_with(|it| _ = it.add("painted", painted.clone())));
        assert_eq!((atlas.from_cache, color(&atlas, "painted"), runs.load(SeqCst)), (round > 0, paint, round + 1));
    }
}

#[test]
fn supplied_pixels_are_never_stale() {
    let fixture = cached_game();
    for (paint, is_warm) in [(RED, false), (RED, true), (BLUE, true)] {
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
    // The file's hash is known from here on, so that it is first read when it is decoded.
    keep(fixture.build());
    fixture.options.trim = false;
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
            entries(&fixture).into_iter().for_each(|mended| fs::remove_file(mended).unwrap());
            fs::write(&path, damaged).unwrap();
            let atlas = fixture.build();
            assert!(atlas.cache_write.is_some(), "byte {at}");
            assert_same(&keep(atlas), &cold);
            let next = fixture.build();
            assert!(next.from_cache && next.cache_write.is_none(), "byte {at}");
        }
    }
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
fn games_that_share_a_cache_at_once_each_get_their_own_atlas() {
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
    assert!(entries(&fixture).len() <= 6, "each writes when it finds the others' entries at most");
}

fn bytes(fixture: &Fixture) -> u64 {
    entries(fixture).iter().map(|path| path.metadata().unwrap().len()).sum()
}

/// Its one sprite takes 16 KiB. Returns whether it came from the cache.
fn build_variant(fixture: &Fixture, seed: u32) -> bool {
    keep(fixture.build_with(|it| _ = it.add_pixmap("x", noise(seed, 64, 64), 1.0))).from_cache
}

#[test]
fn the_entry_used_longest_ago_makes_room_unless_the_build_needs_it() {
    let mut fixture = cached_game();
    keep(fixture.build());
    fixture.options.cache.as_mut().unwrap().max_bytes = bytes(&fixture) + 40_000;
    for seed in [0, 1] {
        build_variant(&fixture, seed);
        for path in entries(&fixture) {
            set_modified(&path, fs::metadata(&path).unwrap().modified().unwrap() - Duration::from_secs(60));
        }
    }
    assert!(build_variant(&fixture, 0) && !build_variant(&fixture, 2));
    assert_eq!(entries(&fixture).len(), 3);
    assert!(build_variant(&fixture, 0) && !build_variant(&fixture, 1));
}

/// A base and two mods, each with 20 sprites of 16 KiB.
fn large_game() -> Fixture {
    let mut fixture = Fixture::new();
    fixture.options.cache = Some(Cache::new(fixture.path("cache")));
    for (seed, layer) in (0..60).zip(["assets", "mods/a", "mods/b"].into_iter().cycle()) {
        fixture.image(&format!("{layer}/images/{seed}.png"), &noise(seed, 64, 64));
    }
    fixture
}

#[test]
fn only_what_a_change_affects_is_written() {
    let fixture = large_game();
    let written = |sprites: u64| {
        let before = if fixture.path("cache").exists() { bytes(&fixture) } else { 0 };
        let atlas = keep(fixture.build());
        assert_same(&atlas, &uncached(&fixture, |_| {}));
        assert_eq!((bytes(&fixture) - before) / (16 << 10), sprites);
        assert_eq!([atlas.from_cache, fixture.build().from_cache], [sprites == 0, true]);
    };
    fixture.write("mods/load_order.ron", r#"(disabled: ["b"])"#);
    written(41);
    fixture.write("mods/load_order.ron", "()");
    written(20);
    fixture.image("mods/a/images/1.png", &noise(99, 64, 64));
    written(1);
    fixture.write("mods/load_order.ron", r#"(disabled: ["a"])"#);
    written(0);
    fixture.write("mods/b/sprites/a.ron", r#"{"2": (edits: [FlipX]), "copy": (from: "5")}"#);
    written(1);
}

#[test]
fn a_year_of_updates_keeps_the_cache_within_its_size_and_every_next_start_warm() {
    let mut fixture = large_game();
    keep(fixture.build());
    for room in [1 << 30, bytes(&fixture) * 11 / 10] {
        fixture.options.cache.as_mut().unwrap().max_bytes = room;
        for day in 0..30 {
            fixture.image(&format!("mods/a/images/day{day}.png"), &noise(room as u32 + day, 8, 8));
            let (changed, next) = (keep(fixture.build()), fixture.build());
            assert!(next.from_cache && next.cache_write.is_none() && bytes(&fixture) <= room, "day {day}");
            assert_same(&next, &changed);
        }
    }
}

#[test]
fn the_key_does_not_depend_on_where_the_game_lies() {
    let (mut fixture, copy) = (large_game(), large_game());
    keep(fixture.build());
    let before = bytes(&fixture);
    for root in [fixture.path("mods/../."), copy.path("")] {
        fixture.game = Game::at(root);
        assert!(keep(fixture.build()).from_cache);
    }
    assert!(bytes(&fixture) - before < 8 << 10, "only the copy's files are noted");
}

/// The files in a `folder` that `work` opens, each as often as it does.
#[cfg(target_os = "linux")]
fn opened(fixture: &Fixture, folder: &str, work: impl FnOnce()) -> Vec<String> {
    use rustix::fs::inotify;
    let watch = inotify::init(inotify::CreateFlags::NONBLOCK).unwrap();
    // With the closes between them, two openings of a file are not merged.
    let events = inotify::WatchFlags::OPEN | inotify::WatchFlags::CLOSE_NOWRITE;
    inotify::add_watch(&watch, fixture.path(folder), events).unwrap();
    work();
    let (mut buffer, mut names) = ([std::mem::MaybeUninit::uninit(); 4096], Vec::new());
    let mut reader = inotify::Reader::new(&watch, &mut buffer);
    while let Ok(event) = reader.next() {
        let name = event.file_name().filter(|_| event.events() == inotify::ReadFlags::OPEN);
        names.extend(name.map(|name| name.to_str().unwrap().to_owned()));
    }
    names.sort();
    names
}

#[test]
#[cfg(target_os = "linux")]
fn a_miss_opens_each_image_once_and_an_unchanged_start_opens_none() {
    let fixture = cached_game();
    fixture.image("assets/images/large.png", &noise(5, 200, 200)).write("assets/images/cut.png", half_written(32, 32));
    fixture.write("assets/images/text.png", "no image");
    let build = || opened(&fixture, "assets/images", || drop(keep(fixture.build())));
    // `under.bmp` is needed only once the image over it has failed to decode.
    let again = "under.bmp";
    assert_eq!(build(), ["cut.png", "flat.bmp", "large.png", "text.png", "under.bmp", again, "walk.png", "wide.png"]);
    assert_eq!(build(), [""; 0]);
    change_in_secret(&fixture, "assets/images/flat.bmp", bmp(BLUE));
    assert_eq!([build(), build()].concat(), ["flat.bmp"]);
    assert_eq!(color(&fixture.build(), "flat"), BLUE);
}

#[test]
#[cfg(target_os = "linux")]
fn an_unchanged_start_unpacks_no_image_of_a_zip_and_yet_damage_to_one_shows() {
    let mut fixture = Fixture::new();
    fixture.options.cache = Some(Cache::new(fixture.path("cache")));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let (image, mut archive) = (dot(RED), zip_with(stored, &[("images/a.png", dot(RED))]));
    keep(fixture.write("mods/z.zip", &archive).build_clean());
    let listing = opened(&fixture, "mods", || drop(modatlas::Catalog::open(&fixture.game)));
    assert_eq!(opened(&fixture, "mods", || assert!(fixture.build_clean().from_cache)), listing);

    // The zip's directory stays as it was.
    let start = archive.windows(image.len()).position(|bytes| bytes == image).unwrap();
    archive[start..][..image.len()].fill(0);
    let next = fixture.write("mods/z.zip", &archive).build();
    assert!(is_placeholder(&next, "a"));
    assert_same(&next, &uncached(&fixture, |_| {}));
}

#[test]
fn edits_in_quick_succession_are_never_missed() {
    let fixture = cached_game();
    for shade in 0..20 {
        change_in_secret(&fixture, "assets/images/flat.bmp", bmp([shade, 0, 0, 255]));
        assert_eq!(color(&keep(fixture.build()), "flat"), [shade, 0, 0, 255]);
    }
}

#[test]
fn an_entry_larger_than_the_whole_cache_is_not_written() {
    let mut fixture = cached_game();
    fixture.options.cache.as_mut().unwrap().max_bytes = 100;
    keep(fixture.build());
    assert!(!fixture.path("cache").exists());
}

#[test]
fn pixels_that_are_written_while_composing_count_only_once_the_write_is_finished() {
    let mut fixture = cached_game();
    fixture.write("assets/images/large.bmp", encode(&noise(7, 2100, 2100), ImageFormat::Bmp));
    let mut atlas = fixture.build();
    assert!(matches!(&entries(&fixture)[..], [spooled] if spooled.metadata().unwrap().len() > 16 << 20));
    assert!(!fixture.build().from_cache);
    atlas.cache_write = None;
    assert!(entries(&fixture).is_empty());

    fixture.build().cache_write.unwrap().write().unwrap();
    let later = fixture.build();
    assert!(later.from_cache && later.cache_write.is_none());
    assert!(later.pages.iter().map(|page| &page.pixels).eq(atlas.pages.iter().map(|page| &page.pixels)));

    fixture.options.cache = Some(Cache::new(fixture.path("assets/atlas.ron/no folder")));
    let unwritable = fixture.build();
    assert!(unwritable.pages[0].pixels == atlas.pages[0].pixels && unwritable.cache_write.unwrap().write().is_err());
}
