//! The texture budget, and the player's quality.

use modatlas::{Atlas, BuildError, Cache, Frame, Pixmap, ProblemCode, Quality, Request, Sprite};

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
