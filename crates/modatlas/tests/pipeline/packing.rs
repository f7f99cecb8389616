//! The packer, and the properties of whole builds.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use fastrand::Rng;
use modatlas::internal::{Item, Packing, pack};
use modatlas::{Pixmap, Request};

use crate::support::*;

fn random_items(rng: &mut Rng, largest: u32) -> Vec<Item> {
    let (mut sprite, mut folder) = (0, 0);
    let item = |_| {
        sprite += u32::from(rng.bool());
        folder += u32::from(rng.u8(..) < 16);
        let limit = rng.u32(1..=largest);
        Item::new([rng.u32(1..=limit), rng.u32(1..=limit)], sprite, folder)
    };
    (0..150).map(item).collect()
}

/// Each rect is a page's number with x, y, width and height.
#[track_caller]
fn assert_in_bounds_and_apart(pages: &[[u32; 2]], rects: &[(usize, [u32; 4])]) {
    for (at, (page, a)) in rects.iter().enumerate() {
        assert!([0, 1].iter().all(|&axis| a[axis] + a[axis + 2] <= pages[*page][axis]), "{a:?} sticks out");
        for (_, b) in rects[..at].iter().filter(|(other, _)| other == page) {
            let is_apart = |axis: usize| a[axis] + a[axis + 2] <= b[axis] || b[axis] + b[axis + 2] <= a[axis];
            assert!(is_apart(0) || is_apart(1), "{a:?} overlaps {b:?}");
        }
    }
}

fn rects(items: &[Item], packing: &Packing) -> Vec<(usize, [u32; 4])> {
    let rect = |(item, &(page, [x, y])): (&Item, &(usize, [u32; 2]))| (page, [x, y, item.size[0], item.size[1]]);
    items.iter().zip(&packing.places).map(rect).collect()
}

#[test]
fn packed_items_are_in_bounds_and_apart_on_cropped_pages() {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let (largest, side) = (rng.u32(1..100), rng.u32(1..400));
        let items = &random_items(&mut rng, largest)[rng.usize(..=150)..];
        let packing = pack(items, side);
        let rects = rects(items, &packing);
        assert_eq!(rects.len(), items.len());
        assert_in_bounds_and_apart(&packing.pages, &rects);
        for (number, size) in packing.pages.iter().enumerate() {
            let held: Vec<_> = rects.iter().filter(|(page, _)| *page == number).map(|(_, rect)| rect).collect();
            let extent = [0, 1].map(|axis| held.iter().map(|rect| rect[axis] + rect[axis + 2]).max().unwrap());
            assert_eq!(extent, *size, "seed {seed}");
            assert!(size[0].max(size[1]) <= side || held.len() == 1, "seed {seed}");
        }
    }
}

#[test]
fn the_packing_is_the_same_on_any_thread_count() {
    let pools = [1, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for seed in 0..20 {
        let items = random_items(&mut Rng::with_seed(seed), 60);
        let [one, five] = pools.each_ref().map(|pool| pool.install(|| pack(&items, 80 + seed as u32 * 15)));
        assert_eq!(one, five, "seed {seed}");
    }
}

#[test]
fn what_fits_goes_on_one_well_filled_page() {
    let mut rng = Rng::with_seed(1);
    let items: Vec<_> = (0..10).flat_map(|_| random_items(&mut rng, 80)).collect();
    let packing = pack(&items, 8192);
    let used: u32 = items.iter().map(|item| item.size[0] * item.size[1]).sum();
    let [[width, height]] = packing.pages[..] else { panic!("{:?}", packing.pages) };
    assert!(used * 100 >= width * height * 96, "{used} of {width}×{height}");
}

#[test]
fn a_spill_keeps_each_folder_on_one_page() {
    let mut fixture = Fixture::new();
    fixture.options.page_size = Some(96);
    for seed in 0..48 {
        fixture.image(&format!("assets/images/{}/{seed}.png", seed % 8), &noise(seed, 20, 8 + seed / 2));
    }
    let atlas = fixture.build_clean();
    let pairs: BTreeSet<_> = atlas.sprites.iter().map(|(name, sprite)| (&name[..1], sprite.frames[0].page)).collect();
    assert!((3..=4).contains(&atlas.pages.len()), "{:?}", atlas.pages);
    assert_eq!(pairs.len(), 8);
}

#[test]
fn a_folder_larger_than_a_page_is_cut_between_sprites() {
    let items: Vec<_> = (0..50).map(|at| Item::new([10, 10], at / 5, 0)).collect();
    let packing = pack(&items, 40);
    assert_eq!(packing.pages.len(), 4);
    assert!(packing.places.chunks(5).all(|frames| frames.iter().all(|frame| frame.0 == frames[0].0)));
}

#[test]
fn mutated_frames_in_the_batch_take_fewer_pages_than_appended_ones() {
    let mut fixture = Fixture::new();
    fixture.options.page_size = Some(128);
    fixture.write("assets/atlas.ron", r#"(groups: [(name: "default", border: 0)])"#);
    // Two of the mutated frames never share a page, but a short one fits under each.
    for seed in 0..3 {
        fixture.image(&format!("assets/images/{seed}/short.png"), &noise(seed, 100, 40));
    }
    let add_tall = |reservations: &mut modatlas::Reservations| {
        for seed in 0..3 {
            let tall = Request::new("0/short").mutate(move |frame, _| *frame = noise(10 + seed, 100, 88));
            reservations.add(&format!("{seed}/tall"), tall);
        }
    };
    let plain = fixture.build_clean();
    let appended = fixture.build_with(|reservations| add_tall(reservations.select_none()));
    // The plain frames' page has no room left for any of them.
    assert!(plain.pages.iter().all(|page| page.height + 88 > 128 && page.width + 100 > 128));
    assert_eq!(plain.pages.len() + appended.pages.len(), 4);
    assert_eq!(fixture.build_with(add_tall).pages.len(), 3);
}

/// Paths and images, among which some are equal and some replace others.
fn random_files(rng: &mut Rng) -> Vec<(String, Pixmap)> {
    let file = |number: u32| {
        let layer = ["assets", "mods/a", "mods/b"][number as usize / 20];
        let name = if number.is_multiple_of(5) { number % 20 } else { number };
        let art = if rng.u8(..) < 40 { noise(0, 5, 5) } else { noise(number, rng.u32(1..40), rng.u32(1..40)) };
        (format!("{layer}/images/{}/{name}.png", name % 4), with_margin(&art, rng.u32(0..4)))
    };
    (0..60).map(file).collect()
}

#[test]
fn a_build_shows_every_image_and_is_the_same_on_any_thread_count_and_directory_order() {
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let mut files = random_files(&mut rng);
        let name = |path: &str| path.split_once("images/").unwrap().1.trim_end_matches(".png").to_owned();
        let winners: std::collections::BTreeMap<_, _> =
            files.iter().map(|(path, it)| (name(path), it.clone())).collect();
        let settings = format!("(groups: [(name: \"default\", border: {}, mip_levels: {})])", seed % 3, 1 + seed % 4);
        let page_size = rng.u32(32..300);
        let [first, second, third] = [1, 2, 7].map(|threads| {
            let mut fixture = Fixture::new();
            (fixture.game.threads, fixture.options.page_size) = (NonZeroUsize::new(threads), Some(page_size));
            rng.shuffle(&mut files);
            files.iter().for_each(|(path, image)| _ = fixture.image(path, image));
            fixture.write("assets/atlas.ron", &settings).build()
        });
        assert_same(&first, &second);
        assert_same(&first, &third);

        assert_eq!(first.sprites.len(), winners.len());
        for (name, image) in &winners {
            assert_eq!(frame(&first, name, 0), *image, "seed {seed}, `{name}`");
        }
        let sprites = first.sprites.values().chain([&first.placeholder, &first.white]);
        let rects: BTreeSet<_> = sprites.map(|it| (it.frames[0].page as usize, it.frames[0].rect)).collect();
        let pages: Vec<_> = first.pages.iter().map(|page| [page.width, page.height]).collect();
        assert_in_bounds_and_apart(&pages, &Vec::from_iter(rects));
    }
}

#[test]
fn a_build_that_keeps_no_pixels_says_the_same_of_them() {
    for texture_budget in [None, Some(100_000)] {
        let mut fixture = varied_game();
        fixture
            .image("assets/images/large.png", &noise(1, 200, 200))
            .write("mods/cut/images/a.png", half_written(9, 9));
        fixture.options.texture_budget = texture_budget;
        let whole = fixture.build();
        fixture.options.keeps_no_pixels = true;
        let shapes = fixture.build();
        assert_eq!((&shapes.sprites, shapes.summary()), (&whole.sprites, whole.summary()));
        assert!(shapes.pages.iter().all(|page| page.pixels.is_empty()) && !shapes.problems.is_empty());
    }
}

#[test]
fn an_image_past_the_device_is_averaged() {
    let mut fixture = Fixture::new();
    fixture.image("assets/images/a.png", &modatlas::Pixmap::from_fn(2, 128, |_, y| if y < 64 { RED } else { BLUE }));
    fixture.write("assets/atlas.ron", "(groups: [(border: 0)])");
    fixture.options.max_texture_size = Some(64);
    let halves = modatlas::Pixmap::from_fn(1, 64, |_, y| if y < 32 { RED } else { BLUE });
    assert_eq!(frame(&fixture.build(), "a", 0).pixels(), halves.pixels());
}
