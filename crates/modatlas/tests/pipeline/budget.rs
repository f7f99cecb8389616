//! The texture budget, and the player's quality.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use modatlas::internal::Stage;
use modatlas::{Atlas, BuildError, Cache, Compression, Frame, Pixmap, ProblemCode, Progress, Quality, Request, Sprite};

use crate::aseprite::{flip_book, tags};
use crate::support::*;

const KIB: u64 = 1 << 10;

/// Opaque and smooth, so that it is quick to encode, and unlike that of any other seed.
fn art(seed: u32, side: u32) -> Pixmap {
    Pixmap::from_fn(side, side, |x, y| [seed as u8, (x * 255 / side) as u8, (y * 255 / side) as u8, 255])
}

fn fill(fixture: &Fixture, layer: &str, name: &str, count: u32, side: u32) {
    let first = name.bytes().map(u32::from).sum::<u32>();
    for number in 0..count {
        fixture.image(&format!("{layer}/images/{name}/{number}.png"), &art(first + number, side));
    }
}

#[track_caller]
fn within(fixture: &mut Fixture, budget: u64) -> Atlas {
    fixture.options.texture_budget = Some(budget);
    let atlas = fixture.build();
    assert!(atlas.page_bytes() <= budget, "{} bytes in a budget of {budget}", atlas.page_bytes());
    atlas
}

/// The lowest resolution in each folder, in percent.
fn percents<const N: usize>(atlas: &Atlas, folders: [&str; N]) -> [u32; N] {
    folders.map(|folder| {
        let sprites = atlas.sprites.iter().filter(|(name, _)| name.starts_with(folder));
        sprites.map(|(_, sprite)| (sprite.resolution * 100.0).round() as u32).min().unwrap()
    })
}

/// Without where its pixels lie.
fn on_screen(sprite: &Sprite) -> Sprite {
    let mut sprite = sprite.clone();
    let forget = |frame: &mut Frame| {
        (frame.page, frame.layer, frame.rect, frame.offset, frame.source_size) = Default::default();
    };
    sprite.frames.iter_mut().chain(sprite.team.iter_mut().flat_map(|team| &mut team.frames)).for_each(forget);
    sprite.resolution = 1.0;
    sprite
}

#[test]
fn what_fits_once_it_is_trimmed_is_left_as_it_is() {
    let mut fixture = Fixture::new();
    fixture.image("assets/images/a.png", &with_margin(&art(0, 100), 200));
    let whole = fixture.build_clean();
    assert_same(&within(&mut fixture, whole.page_bytes()), &whole);
    assert!(within(&mut fixture, whole.page_bytes() - 1).sprites["a"].resolution < 1.0);
}

#[test]
fn surplus_goes_first_then_the_largest_art_and_small_art_last() {
    let mut fixture = Fixture::new();
    fill(&fixture, "assets", "small", 40, 32);
    fill(&fixture, "assets", "medium", 6, 128);
    fill(&fixture, "assets", "large", 3, 256);
    fill(&fixture, "mods/hd", "hd", 12, 128);
    fixture.manifest("hd", "(scale: 4)");
    let folders = ["hd", "large", "medium", "small"];
    assert_eq!(percents(&within(&mut fixture, 2400 * KIB), folders), [100; 4]);
    assert!(matches!(percents(&within(&mut fixture, 1750 * KIB), folders), [25..100, 100, 100, 100]));
    assert!(matches!(percents(&within(&mut fixture, 1050 * KIB), folders), [25, 50..100, 100, 100]));
    assert!(matches!(percents(&within(&mut fixture, 520 * KIB), folders), [25, 25..50, 50..100, 100]));
    assert!(matches!(percents(&within(&mut fixture, 150 * KIB), folders), [..25, 25, 25, 25..=50]));
}

#[test]
fn a_heavy_mod_pays_alone_whatever_the_size_of_its_art() {
    for (count, side) in [(2, 512), (32, 128), (128, 64)] {
        let mut fixture = Fixture::new();
        fill(&fixture, "assets", "base", 1, 256);
        fill(&fixture, "mods/light", "light", 1, 200);
        fill(&fixture, "mods/heavy", "heavy", count, side);
        let atlas = within(&mut fixture, 900 * KIB);
        assert!(matches!(percents(&atlas, ["base", "light", "heavy"]), [100, 100, 30..60]), "{side}");
        let reduced = atlas.summary().reduced;
        assert_eq!((reduced.len(), &*reduced[0].mod_id, reduced[0].sprite_count), (1, "heavy", count as usize));
        assert_says(&atlas.summary().to_string(), &[&format!("{count} sprites reduced, of `heavy`")]);
    }
}

#[test]
fn two_heavy_mods_share_the_loss_and_thin_frames_count_for_the_page_that_they_span() {
    let mut fixture = Fixture::new();
    fill(&fixture, "assets", "base", 1, 200);
    fill(&fixture, "mods/one", "one", 5, 256);
    fill(&fixture, "mods/two", "two", 4, 256);
    assert!(matches!(percents(&within(&mut fixture, 800 * KIB), ["base", "one", "two"]), [100, 40..60, 40..60]));

    let mut fixture = Fixture::new();
    fill(&fixture, "assets", "base", 1, 200);
    fixture.image("mods/m/images/thin/a.png", &noise(0, 3000, 2)).image("mods/m/images/thin/b.png", &noise(0, 2, 3000));
    assert!(matches!(percents(&within(&mut fixture, 2048 * KIB), ["base", "thin"]), [100, ..30]));
}

#[test]
fn a_group_can_forbid_it_and_what_then_can_not_fit_is_named() {
    let mut fixture = Fixture::new();
    fixture.write("assets/atlas.ron", r#"(groups: [(name: "ui", sprites: ["ui/*"], reduce: false)])"#);
    fill(&fixture, "assets", "ui", 1, 256);
    fill(&fixture, "assets", "map", 4, 128);
    assert!(matches!(percents(&within(&mut fixture, 400 * KIB), ["ui", "map"]), [100, ..100]));

    fixture.image("mods/hog/images/ui/banner.png", &art(0, 400));
    let atlas = within(&mut fixture, 600 * KIB);
    assert_eq!((blamed(only_problem(&atlas, ProblemCode::LimitExceeded)).0, percents(&atlas, ["map"])), ("hog", [100]));

    fixture.options.texture_budget = Some(200 * KIB);
    let error = modatlas::build(&fixture.game, &fixture.options, |_, _| {}).unwrap_err();
    assert!(matches!(error, BuildError::BudgetTooSmall { needed, .. } if needed >= 256 * KIB), "{error}");
}

/// Every kind of sprite and page.
fn varied_game(seed: u32) -> Fixture {
    let fixture = Fixture::new();
    let groups = r#"(groups: [
        (name: "t", sprites: ["tiles/*"], output: Array, mip_levels: 2), (name: "i", sprites: ["own/*"], output: Image),
        (name: "far", sprites: ["far/*"], mip_levels: 3, filter: Nearest, page_size: 256),
    ])"#;
    let definitions = r##"{
        "panel": (nine_slice: (left: 20, right: 30, top: 10, bottom: 10), anchor: (0.25, -0.5)),
        "walk": (strip: Horizontal, fps: 5, points: {"hand": (30, 40)}, clips: {"start": (frames: [0, 1])}),
        "flag": (team: (ramp: ["#ff0000", "#0000ff"])),
    }"##;
    fixture.write("assets/atlas.ron", groups).write("assets/sprites/a.ron", definitions);
    fixture.image("assets/images/flag.png", &Pixmap::from_fn(99, 99, |x, y| [RED, BLUE][(x + y) as usize % 2]));
    fixture.image("assets/images/panel.png", &art(1, 150)).image("mods/a/images/walk.png", &noise(2, 270, 90));
    let mut random = fastrand::Rng::with_seed(seed.into());
    for number in 0..12 {
        let folder = ["assets/images/tiles", "mods/a/images/own", "mods/b/images/far", "mods/b/images"][number % 4];
        let image = with_margin(&noise(random.u32(..), random.u32(1..120), random.u32(1..120)), random.u32(0..20));
        fixture.image(&format!("{folder}/{number}.png"), &image);
    }
    fixture
}

#[test]
fn any_budget_holds_changes_nothing_on_screen_and_is_the_same_on_any_threads_and_from_the_cache() {
    for seed in 0..8 {
        let mut fixture = varied_game(seed);
        let whole = fixture.build_clean();
        let budget = whole.page_bytes() * u64::from(seed + 1).pow(2) / 70;
        let atlas = within(&mut fixture, budget);
        assert!(atlas.page_bytes() > budget / 2 && atlas.problems.is_empty(), "seed {seed}");
        assert!(atlas.sprites.values().map(on_screen).eq(whole.sprites.values().map(on_screen)), "seed {seed}");
        assert_eq!(atlas.sprites["walk/start"].frames[1].rect, atlas.sprites["walk"].frames[1].rect);
        assert!(frame(&atlas, "flag", 0).pixels().iter().all(|texel| [RED, BLUE].contains(texel)));

        (fixture.options.threads, fixture.options.cache) = (1.try_into().ok(), Some(Cache::new(fixture.path("cache"))));
        let (cold, warm) = (keep(fixture.build()), fixture.build());
        assert!(warm.from_cache && warm.cache_write.is_none(), "seed {seed}");
        [cold, warm].iter().for_each(|other| assert_same(other, &atlas));
    }
}

#[test]
fn what_the_game_draws_is_reduced_too_and_what_it_reads_is_not() {
    let mut fixture = Fixture::new();
    fixture.image("assets/images/a.png", &solid(256, 256, RED));
    (fixture.options.texture_budget, fixture.options.quality) = (Some(80 * KIB), Quality::Half);
    let mut loaded = fixture.load(|it| {
        it.promise("baked", [256.0; 2], 1.0);
        it.add("painted", Request::new("a").mutate(|frame, _| frame.pixels_mut().fill(GREEN)));
    });
    assert_eq!(loaded.read(&["a"]).unwrap()[0].as_ref().unwrap().images, [solid(256, 256, RED)]);
    loaded.supply("baked", Ok(solid(256, 256, BLUE)));
    let atlas = loaded.resolve().unwrap();
    assert!(atlas.page_bytes() <= 80 * KIB && atlas.sprites.values().all(|sprite| sprite.size == [256.0; 2]));
    assert_eq!(["a", "painted", "baked"].map(|name| color(&atlas, name)), [RED, GREEN, BLUE]);
}

#[test]
fn a_quality_halves_all_but_small_art_and_groups_that_forbid_it() {
    let mut fixture = Fixture::new();
    fixture.write("assets/atlas.ron", r#"(groups: [(name: "ui", sprites: ["ui/*"], reduce: false)])"#);
    for (name, side) in [("small", 64), ("medium", 128), ("large", 200), ("ui", 200)] {
        fill(&fixture, "assets", name, 1, side);
    }
    for (quality, sides) in [(Quality::Half, [64, 64, 100, 200]), (Quality::Quarter, [64, 64, 50, 200])] {
        fixture.options.quality = quality;
        let atlas = fixture.build_clean();
        assert_eq!(["small/0", "medium/0", "large/0", "ui/0"].map(|name| frame(&atlas, name, 0).width()), sides);
        assert_eq!(atlas.sprites["large/0"].size, [200.0; 2]);
    }
}

#[test]
fn a_mod_that_is_too_large_for_the_memory_loads_within_a_budget() {
    let mut fixture = Fixture::new();
    fill(&fixture, "mods/heavy", "heavy", 64, 256);
    (fixture.game.limits.memory_bytes, fixture.game.threads) = (Some(16 << 20), 2.try_into().ok());
    assert!(fixture.build().mods.is_empty());
    assert_eq!(within(&mut fixture, 2 << 20).mods, ["heavy"]);
}

#[test]
fn a_mod_that_enlarges_an_array_costs_nothing_else() {
    for reduce in [true, false] {
        let mut fixture = Fixture::new();
        let groups = format!(r#"(groups: [(name: "t", sprites: ["t/*"], output: Array, reduce: {reduce})])"#);
        fixture.write("assets/atlas.ron", groups).image("mods/m/images/t/huge.png", &art(0, 256));
        fill(&fixture, "assets", "t", 30, 32);
        fill(&fixture, "assets", "map", 2, 200);
        let atlas = within(&mut fixture, 600 * KIB);
        assert_eq!((percents(&atlas, ["map", "t/0"]), atlas.mods.len()), ([100; 2], usize::from(reduce)));
        assert!(atlas.summary().reduced.iter().all(|reduction| reduction.mod_id == "m"));
    }
}

#[test]
fn a_mod_can_not_tie_the_bases_art_to_its_own() {
    let mut fixture = Fixture::new();
    fill(&fixture, "assets", "small", 2, 16);
    fixture.image("mods/m/images/huge.png", &art(0, 512));
    fixture.write("mods/m/sprites/a.ron", r#"{"all": (sequence: ["huge", "small/0", "small/1"])}"#);
    assert!(matches!(percents(&within(&mut fixture, 300 * KIB), ["small", "huge"]), [100, ..100]));
}

#[test]
fn unfiltered_art_shrinks_only_by_halves() {
    for (side, share) in [80, 96, 160, 192].into_iter().flat_map(|side| [2, 9, 30].map(|share| (side, share))) {
        let mut fixture = Fixture::new();
        fixture.options.filter = modatlas::Filter::Nearest;
        fill(&fixture, "assets", "a", 1, side);
        let resolution = within(&mut fixture, 2 * KIB + u64::from(4 * side * side / share)).sprites["a/0"].resolution;
        assert!([0.5, 0.25, 0.125, 0.0625].contains(&resolution), "{side}: {resolution}");
    }
}

#[test]
fn large_art_is_not_ruined_to_spare_small_art_a_little() {
    let mut fixture = Fixture::new();
    fill(&fixture, "assets", "small", 100, 60);
    fill(&fixture, "assets", "large", 1, 1024);
    assert!(matches!(percents(&within(&mut fixture, 1000 * KIB), ["small", "large"]), [50..100, 12..100]));
}

#[test]
fn a_reduced_sprite_is_picked_where_it_was_drawn() {
    let is_drawn = |x: u32, y: u32| x >= 64 && !(x / 64 == 2 && y / 64 == 1);
    let mut fixture = Fixture::new();
    fixture.image("assets/images/a.png", &Pixmap::from_fn(256, 256, |x, y| if is_drawn(x, y) { RED } else { [0; 4] }));
    fixture.options.alpha_mask = Some(127);
    let atlas = within(&mut fixture, 60 * KIB);
    let Frame { page, rect, offset, source_size, .. } = atlas.sprites["a"].frames[0];
    assert!(source_size[0] < 200);
    for middle in (0..16).map(|square| [square % 4, square / 4].map(|at| 64 * at + 32)) {
        let [x, y] = [0, 1].map(|axis| (middle[axis] * source_size[axis] / 256).checked_sub(offset[axis]));
        let mask = atlas.pages[page as usize].alpha_mask.as_ref().unwrap();
        let is_picked = x.zip(y).is_some_and(|(x, y)| mask.is_visible(rect[0] + x, rect[1] + y));
        assert_eq!(is_picked, is_drawn(middle[0], middle[1]), "{middle:?}");
    }
}

const KNIGHT: &str = r#"{"units/knight": (grid: (frame: (32, 32)), clips: {"idle": (start: 0), "move": (start: 1)})}"#;

/// The layers that have an error.
fn culprits(atlas: &Atlas) -> Vec<&str> {
    atlas.problems.iter().filter(|problem| problem.is_error()).map(|problem| blamed(problem).0).collect()
}

#[test]
fn a_mod_pays_for_its_clip_or_tag_and_not_the_layer_whose_sprite_that_joins() {
    for (owner, is_tag, reduce) in (0..8).map(|bits| (["assets", "mods/good"][bits % 2], bits & 2 > 0, bits & 4 > 0)) {
        let mut fixture = Fixture::new();
        let groups = format!(r#"(groups: [(name: "units", sprites: ["units/**"], reduce: {reduce})])"#);
        fixture.write("assets/atlas.ron", groups).image("mods/m/images/units/knight/idle.png", &art(0, 512));
        if is_tag {
            let book = flip_book(&[RED, BLUE], &[tags(&[("idle", 0, 0, 0, 0), ("move", 1, 1, 0, 0)])]);
            fixture.write(&format!("{owner}/images/units/knight.ase"), book);
        } else {
            fixture.image(&format!("{owner}/images/units/knight.png"), &noise(1, 64, 32));
            fixture.write(&format!("{owner}/sprites/a.ron"), KNIGHT);
        }
        fill(&fixture, "assets", "map", 1, 200);
        let atlas = within(&mut fixture, 600 * KIB);
        let case = format!("{owner}, {is_tag}, {reduce}: {:#?}", atlas.problems);
        assert_eq!(culprits(&atlas), if reduce { &[][..] } else { &["m"] }, "{case}");
        assert_eq!(
            ["units/knight", "units/knight/move", "map/0"].map(|it| atlas.sprites[it].resolution),
            [1.0; 3],
            "{case}"
        );
    }
}

#[test]
fn a_mod_that_adds_too_many_slices_to_an_array_costs_nobody_else() {
    for (owner, reduce) in [("assets", true), ("assets", false), ("mods/good", true), ("mods/good", false)] {
        let mut fixture = Fixture::new();
        let groups = format!(r#"(groups: [(name: "t", sprites: ["t/**"], output: Array, reduce: {reduce})])"#);
        fixture.write("assets/atlas.ron", groups);
        fill(&fixture, owner, "t/old", 2, 64);
        fill(&fixture, "assets", "map", 2, 160);
        fill(&fixture, "mods/m", "t/new", 40, 8);
        let atlas = within(&mut fixture, 600 * KIB);
        assert_eq!((culprits(&atlas), percents(&atlas, ["map", "t/old"])), (vec!["m"], [100; 2]), "{owner}, {reduce}");
    }
}

#[test]
fn a_pack_that_replaces_most_of_an_array_is_reduced_and_not_left_out() {
    let mut fixture = Fixture::new();
    fixture.write("assets/atlas.ron", r#"(groups: [(name: "t", sprites: ["t/*"], output: Array)])"#);
    fill(&fixture, "assets", "t", 40, 64);
    fill(&fixture, "mods/pack", "t", 36, 64);
    fill(&fixture, "assets", "map", 1, 160);
    let atlas = within(&mut fixture, 600 * KIB);
    assert_eq!((&atlas.mods[..], percents(&atlas, ["map"])), (&["pack".to_owned()][..], [100]));
}

#[test]
fn a_mod_that_brings_no_pixels_pays_for_none() {
    let mut fixture = Fixture::new();
    fixture.write("assets/atlas.ron", r#"(groups: [(name: "ui", sprites: ["ui/**"], reduce: false)])"#);
    fill(&fixture, "assets", "ui", 1, 300);
    fill(&fixture, "assets", "map", 1, 200);
    fill(&fixture, "mods/heavy", "heavy", 4, 256);
    let marks = r#"{"{name}": (anchor: (0, 0.5)), "ui/0": (clips: {"hot": (start: 0)}), "ui/alias": (from: "ui/0")}"#;
    fixture.write("mods/light/sprites/a.ron", marks);
    let atlas = within(&mut fixture, 680 * KIB);
    assert_eq!((atlas.mods.len(), culprits(&atlas)), (2, vec![]));
    assert!(matches!(percents(&atlas, ["map", "heavy"]), [100, ..50]));
}

/// A game that mutates each sprite, which shows how often its frames are made.
fn counting_frames(fixture: &Fixture, names: &[String]) -> (Atlas, usize) {
    let count = Arc::new(AtomicUsize::new(0));
    let atlas = fixture.build_with(|reservations| {
        for name in names {
            let count = count.clone();
            reservations.add(name, Request::new(name).mutate(move |_, _| _ = count.fetch_add(1, SeqCst)));
        }
    });
    (atlas, count.load(SeqCst))
}

#[test]
fn a_budget_that_all_fits_makes_no_frame_twice_and_keeps_the_caches_shortcut() {
    for (compression, margin) in [(None, 0), (None, 150), (Some(Compression::Bc7), 0)] {
        let mut fixture = Fixture::new();
        (fixture.options.compression, fixture.options.compress) = (compression, true);
        fixture.image("assets/images/a.png", &with_margin(&art(0, 64), margin));
        let (whole, _) = counting_frames(&fixture, &["a".into()]);
        fixture.options.texture_budget = Some(2 * whole.page_bytes());
        let (atlas, count) = counting_frames(&fixture, &["a".into()]);
        assert_same(&atlas, &whole);
        assert_eq!(count, 1);

        fixture.options.cache = Some(Cache::new(fixture.path("cache")));
        keep(fixture.build());
        fixture.options.progress = Progress::default();
        assert!(fixture.build().from_cache && fixture.options.progress.time_in(Stage::Plan).is_zero());
    }
}

#[test]
fn a_few_huge_images_are_decoded_to_be_measured_and_then_once_more() {
    let mut fixture = Fixture::new();
    fixture.options.max_texture_size = Some(512);
    fill(&fixture, "mods/m", "huge", 10, 500);
    let names: Vec<_> = (0..10).map(|number| format!("huge/{number}")).collect();
    for budget in [500, 1000, 2000, 4000, 6000] {
        fixture.options.texture_budget = Some(budget * KIB);
        let (atlas, count) = counting_frames(&fixture, &names);
        assert!(atlas.page_bytes() <= budget * KIB && count <= 20, "{count} in {budget} KiB");
    }
}

#[test]
fn a_heavy_mod_goes_on_shrinking_once_it_is_no_larger_than_the_base() {
    let mut fixture = Fixture::new();
    fill(&fixture, "assets", "own", 3, 256);
    fill(&fixture, "mods/heavy", "many", 40, 128);
    assert!(matches!(percents(&within(&mut fixture, 1100 * KIB), ["own", "many"]), [100, 25..50]));
}

#[test]
fn a_large_frame_in_the_bases_pattern_costs_only_its_own_mod() {
    for (may_reduce, large) in [(false, 2), (true, 2), (true, 1)] {
        let mut fixture = Fixture::new();
        fixture
            .write("assets/atlas.ron", format!(r#"(groups: [(name: "fx", sprites: ["fx"], reduce: {may_reduce})])"#));
        fixture.write("assets/sprites/a.ron", r#"{"fx": (pattern: "parts/*", fps: 3)}"#);
        fill(&fixture, "assets", "parts", 2, 100);
        fixture.image(&format!("mods/large/images/parts/{large}.png"), &art(1, 800));
        fixture.image("mods/small/images/parts/3.png", &art(2, 100));
        let atlas = within(&mut fixture, 1024 * KIB);
        assert_eq!((atlas.mods.concat(), percents(&atlas, ["fx"])), ("small".to_owned(), [100]));
    }
}
