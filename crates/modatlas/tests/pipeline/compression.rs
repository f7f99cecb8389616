//! Pages in blocks.

use modatlas::{Atlas, Cache, Compression, Pixmap, ProblemCode};

use crate::support::*;

const FORMATS: [Compression; 3] = [Compression::Bc7, Compression::Etc2, Compression::Astc];

fn compressed(format: Compression, group: &str) -> Fixture {
    let mut fixture = Fixture::new();
    (fixture.options.compression, fixture.options.alpha_mask) = (Some(format), Some(100));
    fixture.write("assets/atlas.ron", format!(r#"(groups: [(name: "default", compress: true, {group})])"#));
    fixture
}

/// A shaded disc with a soft edge.
fn disc(seed: u32, [width, height]: [u32; 2]) -> Pixmap {
    Pixmap::from_fn(width, height, |x, y| {
        let distance = (2.0 * x as f32 / width as f32 - 1.0).hypot(2.0 * y as f32 / height as f32 - 1.0);
        let shade = (distance * 80.0) as u8;
        [(seed * 20 % 120) as u8 + shade, 90 + shade, 40 + shade, ((0.9 - distance) * 1500.0) as u8]
    })
}

fn formats(atlas: &Atlas) -> Vec<Option<Compression>> {
    atlas.pages.iter().map(|page| page.compression).collect()
}

#[test]
fn frames_decode_as_they_were_drawn_and_are_picked_exactly_so() {
    for (format, group) in FORMATS.into_iter().zip(["", "mip_levels: 2", "border: 3, page_size: 100"]) {
        let fixture = compressed(format, group);
        let sizes = [[37, 53], [64, 64], [19, 21], [41, 600], [90, 33]];
        (0..)
            .zip(sizes)
            .for_each(|(seed, size)| _ = fixture.image(&format!("assets/images/{seed}.png"), &disc(seed, size)));
        let atlas = fixture.build_clean();
        assert!(
            atlas.pages.iter().all(|page| page.compression == Some(format) && page.pixels.len() as u64 == page.bytes())
        );
        for (seed, size) in (0..).zip(sizes) {
            let (place, drawn) = (atlas.sprites[&*seed.to_string()].frames[0], disc(seed, size));
            let (decoded, mask) =
                (atlas.frame_image(&place), atlas.pages[place.page as usize].alpha_mask.as_ref().unwrap());
            let mut error = 0;
            for (x, y) in (0..place.rect[3]).flat_map(|y| (0..place.rect[2]).map(move |x| (x, y))) {
                let [was, is] = [&drawn, &decoded].map(|image| image.get(place.offset[0] + x, place.offset[1] + y));
                assert!(was[3] > 0 || is[3] <= 2, "{format:?}: {is:?} at {x}, {y} of {seed}");
                assert_eq!(mask.is_visible(place.rect[0] + x, place.rect[1] + y), was[3] > 100);
                error += (0..4).map(|at| u32::from(was[at].abs_diff(is[at])) * u32::from(was[3]) / 255).sum::<u32>();
            }
            assert!(error < 16 * place.rect[2] * place.rect[3], "{format:?}: {seed} is off by {error}");
        }
    }
}

#[test]
fn no_block_of_any_level_holds_two_sprites() {
    for format in FORMATS {
        let fixture = compressed(format, "mip_levels: 3");
        let mut random = fastrand::Rng::with_seed(1);
        for shade in 0..30 {
            let (mut color, size) = ([0, 0, 0, 255], [0; 2].map(|_| random.u32(1..40)));
            color[shade % 3] = 250 - shade as u8;
            fixture.image(&format!("assets/images/{shade}.png"), &solid(size[0], size[1], color));
        }
        let atlas = fixture.build_clean();
        for level in 0..3 {
            let (page, mut owners) = (atlas.pages[0].image(0, level), std::collections::HashMap::new());
            for (name, sprite) in &atlas.sprites {
                let ([x, y, width, height], channel) = (sprite.frames[0].rect, name.parse::<usize>().unwrap() % 3);
                // With the texel around it that filtering reads.
                let span = |start: u32, length: u32| (start >> level) - 1..=(start + length).div_ceil(1 << level);
                for (x, y) in span(y, height).flat_map(|y| span(x, width).map(move |x| (x, y))) {
                    assert_eq!(*owners.entry((x / 4, y / 4)).or_insert(name), name);
                    let texel = page.get(x, y);
                    assert!(
                        texel[channel] > 200 && texel[(channel + 1) % 3] < 16 && texel[3] >= 254,
                        "{format:?}: {texel:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn only_a_group_that_asks_is_compressed_and_only_where_the_device_can() {
    let mut fixture = Fixture::new();
    let groups = r#"(groups: [
        (name: "yes", sprites: ["yes"], compress: true), (name: "no", sprites: ["no"], compress: false),
        (name: "own", sprites: ["own"], output: Image, compress: true),
    ])"#;
    fixture.write("assets/atlas.ron", groups);
    ["yes", "no", "own", "other"].iter().for_each(|name| _ = fixture.dot(&format!("assets/images/{name}.png"), RED));
    let compressed = |fixture: &Fixture| {
        let atlas = fixture.build();
        only_problem(&atlas, ProblemCode::SettingsInvalid);
        Vec::from_iter(atlas.pages.into_iter().filter(|page| page.compression.is_some()).map(|page| page.group))
    };
    assert_eq!(compressed(&fixture), [""; 0]);
    fixture.options.compression = Some(Compression::Bc7);
    assert_eq!(compressed(&fixture), ["yes"]);
    fixture.options.compress = true;
    assert_eq!(compressed(&fixture), ["yes", "default"]);
}

#[test]
fn a_sprite_below_the_floor_stays_exact() {
    let fixture = compressed(Compression::Bc7, "min_psnr: 32");
    fixture.image("assets/images/rough.png", &noise(1, 40, 40)).image("assets/images/soft.png", &disc(1, [60, 60]));
    let atlas = fixture.build_clean();
    assert_eq!(formats(&atlas), [Some(Compression::Bc7), None]);
    assert_eq!((atlas.sprites["soft"].frames[0].page, frame(&atlas, "rough", 0)), (0, noise(1, 40, 40)));
}

#[test]
fn a_border_that_compresses_well_lifts_no_sprite_over_the_floor() {
    for group in ["", "border: 16", "mip_levels: 6"] {
        let fixture = compressed(Compression::Bc7, &format!("min_psnr: 32, {group}"));
        fixture.image("assets/images/rough.png", &noise(1, 8, 8));
        assert_eq!(formats(&fixture.build_clean()), [None], "{group}");
    }
}

#[test]
fn a_frame_with_its_border_fits_the_device_and_a_tiny_device_gets_rgba() {
    let mut fixture = compressed(Compression::Bc7, "");
    fixture.image("assets/images/a.png", &solid(64, 64, RED));
    for (limit, format) in [(64, Some(Compression::Bc7)), (30, Some(Compression::Bc7)), (3, None)] {
        fixture.options.max_texture_size = Some(limit);
        let atlas = fixture.build();
        assert!(atlas.pages.iter().all(|page| page.width.max(page.height) <= limit && page.compression == format));
    }
}

#[test]
fn a_ramp_gets_a_mask_and_the_game_reads_exact_pixels() {
    let fixture = compressed(Compression::Bc7, "");
    fixture
        .image("assets/images/a.png", &noise(1, 9, 9))
        .write("assets/sprites/a.ron", r##"{"a": (team: (ramp: ["#ff0000"]))}"##);
    let mut loaded = fixture.load(|_| {});
    assert_eq!(loaded.read(&["a"]).unwrap()[0].as_ref().unwrap().images[0], noise(1, 9, 9));
    assert_eq!(loaded.resolve().unwrap().sprites["a"].team.as_ref().unwrap().frames.len(), 1);
}

#[test]
fn a_budget_and_a_floor_hold_together_and_through_the_cache() {
    for budget in [1 << 20, 90 << 10, 50 << 10, 20 << 10] {
        let mut fixture = compressed(Compression::Bc7, "min_psnr: 30, mip_levels: 2");
        for seed in 0..4 {
            fixture.image(&format!("assets/images/rough{seed}.png"), &noise(seed, 70, 70));
            fixture.image(&format!("assets/images/soft{seed}.png"), &disc(seed, [130, 90]));
        }
        fixture.options.texture_budget = Some(budget);
        let atlas = fixture.build_clean();
        assert!(atlas.page_bytes() <= budget);
        fixture.options.cache = Some(Cache::new(fixture.path("cache")));
        let (cold, warm) = (keep(fixture.build()), fixture.build());
        assert!(warm.from_cache && warm.cache_write.is_none(), "{budget}");
        [cold, warm].iter().for_each(|other| assert_same(other, &atlas));
    }
}

#[test]
fn a_damaged_cache_keeps_the_floor() {
    let mut fixture = compressed(Compression::Bc7, "min_psnr: 32");
    fixture.image("assets/images/a.png", &noise(1, 4, 4)).image("assets/images/b.png", &noise(2, 4, 4));
    fixture.options.cache = Some(Cache::new(fixture.path("cache")));
    keep(fixture.build());
    let path = std::fs::read_dir(fixture.path("cache")).unwrap().next().unwrap().unwrap().path();
    let whole = std::fs::read(&path).unwrap();
    // Another build of the same frames, so that no blueprint will do.
    fixture.options.page_size = Some(4096);
    let sound = fixture.build();
    assert_eq!(frame(&sound, "a", 0), noise(1, 4, 4));
    for at in (0..whole.len()).step_by(4) {
        let mut damaged = whole.clone();
        damaged[at] ^= 1;
        std::fs::write(&path, damaged).unwrap();
        assert_same(&fixture.build(), &sound);
    }
}
