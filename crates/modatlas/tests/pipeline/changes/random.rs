//! Any sequence of changes ends with what a fresh build gives, on pages that are hardly larger.

use std::collections::BTreeMap;

use fastrand::Rng;
use modatlas::{Cache, Compression, Page, Reservations};

use super::running::{Running, start};
use crate::seeds::{asked_seeds, map_on_all_cores};
use crate::support::*;

const GROUPS: &str = r#"(groups: [
    (name: "far", sprites: ["far/*"], mip_levels: 3),
    (name: "tiles", sprites: ["tiles/*"], output: Array, mip_levels: 2),
    (name: "own", sprites: ["own/*"], output: Image),
    (name: "small", sprites: ["small/*"], page_size: 32, border: 2),
    (name: "bare", sprites: ["bare/*"], border: 1, compress: true),
])"#;
/// Sprites move from one subgroup to another as the images of their maps come and go.
const MAPS: &str = r#"{
    "units/{name}": (maps: {"normal": (from: "own/{name}", kind: Normal), "glow": (from: "small/{name}")}),
    "far/{name}": (maps: {"height": (from: "own/{name}", kind: Data)}),
    "bare/{name}": (maps: {"normal": (from: "own/{name}", kind: Normal), "glow": (from: "small/{name}")}),
}"#;
const FOLDERS: [&str; 9] = ["units", "units", "units", "strips", "far", "tiles", "own", "small", "bare"];
const LAYERS: [&str; 3] = ["assets", "mods/a", "mods/b"];

fn add_image(random: &mut Rng, fixture: &Fixture) -> String {
    let folder = FOLDERS[random.usize(..FOLDERS.len())];
    let path = format!("{}/images/{folder}/{}.png", LAYERS[random.usize(..3)], random.u8(..5));
    let (side, seed) = (random.u32(1..40), random.u32(..6));
    let image = match folder {
        "strips" => noise(seed, side.min(12) * random.u32(1..5), side.min(12)),
        "tiles" => noise(seed, 8, 8),
        // Some are alike, and share a cell.
        _ if random.u8(..4) == 0 => noise(0, 9, 9),
        _ => with_margin(&noise(seed, side, random.u32(1..40)), random.u32(..3)),
    };
    fixture.image(&path, &image);
    path
}

/// With its images' paths.
fn random_game(seed: u64, random: &mut Rng) -> (Fixture, Vec<String>) {
    let mut fixture = Fixture::new();
    let definitions = r#"{"strips/{name}": (strip: Horizontal), "first/{name}": (from: "strips/{name}", frames: [0])}"#;
    if seed % 3 == 1 {
        fixture.write("assets/sprites/maps.ron", MAPS);
    }
    fixture.write("assets/atlas.ron", GROUPS).write("assets/sprites/all.ron", definitions);
    let images = (0..random.usize(1..40)).map(|_| add_image(random, &fixture)).collect();
    fixture.options.alpha_mask = random.bool().then_some(10);
    fixture.options.compression = random.bool().then_some(Compression::Etc2);
    fixture.options.texture_budget = (seed % 4 == 3).then(|| random.u64(60_000..160_000));
    (fixture, images)
}

/// Returns how many changes kept the pages, and how many steps of tidying there were.
fn play(seed: u64) -> (usize, usize) {
    let mut random = Rng::with_seed(seed);
    let (mut fixture, mut images) = random_game(seed, &mut random);
    let cache = random.bool().then(|| Cache::new(fixture.path("cache")));
    fixture.options.cache.clone_from(&cache);
    let (mut running, mut late, mut counts) = (Running::new(&fixture), Vec::new(), (0, 0));
    let mut layers = BTreeMap::new();
    for _ in 0..12 {
        let mut paths = Some(Vec::new());
        match random.u8(..6) {
            0 => late.push((format!("late/{}", random.u8(..4)), noise(random.u32(..), random.u32(1..30), 12))),
            1 => _ = late.pop(),
            2 => {
                let disabled = ["", r#""a""#, r#""b""#, r#""a", "b""#][random.usize(..4)];
                fixture.write("mods/load_order.ron", format!("(disabled: [{disabled}])"));
                paths = None;
            }
            3 => {
                images.sort();
                images.dedup();
                let gone: Vec<_> = images.extract_if(.., |_| random.u8(..3) == 0).collect();
                gone.iter().for_each(|path| fixture.remove(path));
                paths = Some(gone);
            }
            _ => {
                let new: Vec<_> = (0..random.usize(1..8)).map(|_| add_image(&mut random, &fixture)).collect();
                images.extend(new.clone());
                paths = random.bool().then_some(new);
            }
        }
        let reserve = |reservations: &mut Reservations| {
            late.iter().for_each(|(name, image)| _ = reservations.add_pixmap(name, image.clone(), 1.0));
        };
        let paths: Option<Vec<_>> = paths.as_ref().map(|paths| paths.iter().map(String::as_str).collect());
        running.change(&fixture, running.earlier(&fixture, paths.as_deref()), reserve);
        counts.0 += usize::from(!running.was_fresh);
        fixture.options.cache = None;
        let fresh = fixture.build_with(reserve);
        fixture.options.cache.clone_from(&cache);
        running.assert_shows(&fresh);
        for (name, tile) in running.inventory.sprites().iter().filter(|(name, _)| name.starts_with("tiles/")) {
            assert_eq!(*layers.entry(name.clone()).or_insert(tile.frames[0].layer), tile.frames[0].layer, "`{name}`");
        }
        if random.bool() {
            counts.1 += running.tidy(fixture.options.texture_budget);
            running.assert_shows(&fresh);
            // Tidying needs room for the pages that it copies to.
            let has_room = fixture.options.texture_budget.is_none_or(|it| running.bytes() + fresh.page_bytes() <= it);
            // A tile that has gone keeps its slice, of 8×8 and 4×4 texels.
            let slices: u32 = running.inventory.pages().filter(|it| it.1.group == "tiles").map(|it| it.1.layers).sum();
            let tiles = fresh.sprites.keys().filter(|name| name.starts_with("tiles/")).count() as u64;
            let bytes = running.bytes() - (u64::from(slices) - tiles) * 4 * 80;
            assert!(bytes * 4 <= fresh.page_bytes() * 5 || !has_room, "{bytes} bytes");
        }
    }
    counts
}

#[test]
fn random_changes_end_with_the_pixels_of_a_fresh_build_in_a_quarter_more_room() {
    let seeds: Vec<_> = asked_seeds().unwrap_or(0..24).collect();
    let counts = map_on_all_cores(&seeds, |&seed| {
        std::panic::catch_unwind(|| play(seed)).unwrap_or_else(|_| panic!("seed {seed} fails"))
    });
    let (kept, tidied) = counts.iter().fold((0, 0), |all, one| (all.0 + one.0, all.1 + one.1));
    assert!(kept > 8 * seeds.len() && tidied > seeds.len(), "{kept} changes kept the pages, and {tidied} tidied them");
}

#[test]
fn pages_that_are_composed_late_have_the_same_bytes_and_masks() {
    for seed in asked_seeds().unwrap_or(0..24) {
        let (fixture, _) = random_game(seed, &mut Rng::with_seed(seed));
        if seed % 8 == 0 {
            // It is cut into strips, and its page into several bands.
            fixture.image("assets/images/far/large.png", &with_margin(&noise(1, 600, 900), 3));
        }
        let mut build = start(&fixture, None, |_| {});
        build.compose_late();
        let (running, fresh) = (Running::of(build), fixture.build());
        assert_eq!(running.uploaded, 0, "seed {seed} has drawn a page early");
        let bytes = |page: &Page| Vec::from_iter(page.planes().map(|plane| plane.pixels.clone()));
        assert!(running.pages().map(bytes).eq(fresh.pages.iter().map(bytes)), "seed {seed}");
        let masks = running.inventory.pages().map(|(.., mask)| mask.map(|mask| &**mask));
        assert!(masks.eq(fresh.pages.iter().map(|page| page.alpha_mask.as_ref())), "seed {seed}");
    }
}
