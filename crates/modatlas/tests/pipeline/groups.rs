//! Page groups, mipmaps, other kinds of texture, and alpha masks.

use modatlas::{Atlas, Filter, Group, Output, Page, Pixmap};

use crate::support::*;

fn with_group(fields: &str) -> Fixture {
    let fixture = Fixture::new();
    fixture.write("assets/atlas.ron", format!("(groups: [(name: \"g\", sprites: [\"g/**\"], {fields})])"));
    fixture
}

fn page_of<'a>(atlas: &'a Atlas, name: &str) -> &'a Page {
    &atlas.pages[atlas.get(name).unwrap().frames[0].page as usize]
}

/// The texel of a mip level that covers a sprite's top left corner.
fn corner_at(atlas: &Atlas, name: &str, mip: u32) -> Color {
    let [x, y, ..] = atlas.get(name).unwrap().frames[0].rect;
    level(page_of(atlas, name), 0, mip).get(x >> mip, y >> mip)
}

#[test]
fn a_sprite_joins_the_first_group_that_matches_and_takes_its_rules() {
    let mut fixture = with_group("filter: Linear, trim: false, page_size: 16");
    fixture.options.filter = Filter::Nearest;
    fixture.game.configure(|settings| settings.groups.push(Group::new("late", ["g/*", "h/*"]).with_mip_levels(2)));
    for (name, color) in [("g/a", RED), ("g/b", BLUE), ("h/a", RED), ("a", RED)] {
        fixture.image(&format!("assets/images/{name}.png"), &with_margin(&solid(4, 4, color), 4));
    }
    let atlas = fixture.build_clean();
    let rules = |name| {
        let page = page_of(&atlas, name);
        (&*page.group, page.filter, page.mip_levels, atlas.get(name).unwrap().frames[0].rect[2])
    };
    assert_eq!(rules("g/a"), ("g", Filter::Linear, 1, 12));
    assert_eq!(rules("h/a"), ("late", Filter::Nearest, 2, 8));
    assert_eq!(rules("a"), ("default", Filter::Nearest, 1, 6));
    assert_eq!(atlas.pages.iter().filter(|page| page.group == "g").count(), 2);
}

#[test]
fn the_white_texel_needs_no_page_of_its_own() {
    let atlas = with_group("").dot("assets/images/g/a.png", RED).build_clean();
    assert_eq!(atlas.pages.len(), 1);
}

#[test]
fn mipmaps_are_averaged_in_linear_light() {
    let checkers = Pixmap::from_fn(8, 8, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let atlas = with_group("mip_levels: 3").image("assets/images/g/a.png", &checkers).build_clean();
    // Half the light is 188 in sRGB, where half the number would be 128.
    assert_eq!([1, 2].map(|mip| corner_at(&atlas, "g/a", mip)), [[188, 188, 188, 255]; 2]);
}

#[test]
fn mipmaps_are_weighted_by_alpha() {
    let texels = [RED, [0, 0, 255, 85], [0, 255, 0, 0], [0, 255, 0, 0]];
    let image = Pixmap::from_fn(4, 4, |x, y| texels[(x % 2 + y % 2 * 2) as usize]);
    let atlas = with_group("mip_levels: 2").image("assets/images/g/a.png", &image).build_clean();
    // Three quarters of the light are red and one is blue. The hidden green counts for nothing.
    assert_eq!(corner_at(&atlas, "g/a", 1), [225, 0, 137, 85]);
}

#[test]
fn a_tall_ragged_sprite_is_whole_at_every_level() {
    let block = |x: u32, y: u32| if (x + y).is_multiple_of(3) { [y as u8, x as u8, 0, 255] } else { CLEAR };
    let image = Pixmap::from_fn(8, 600, |x, y| block(x / 4, y / 4));
    let atlas = with_group("mip_levels: 3, trim: false").image("assets/images/g/a.png", &image).build_clean();
    let [left, top, ..] = atlas.get("g/a").unwrap().frames[0].rect;
    for mip in 0..3 {
        let (texels, side) = (level(page_of(&atlas, "g/a"), 0, mip), 4 >> mip);
        let visible = |x, y| Some(texels.get((left >> mip) + x, (top >> mip) + y)).filter(|texel| texel[3] > 0);
        let found = Pixmap::from_fn(8 >> mip, 600 >> mip, |x, y| visible(x, y).unwrap_or(CLEAR));
        assert!(found == Pixmap::from_fn(8 >> mip, 600 >> mip, |x, y| block(x / side, y / side)), "level {mip}");
    }
}

#[test]
fn no_level_mixes_two_sprites_and_odd_sizes_lower_nobodys_levels() {
    let mut rng = fastrand::Rng::with_seed(5);
    let fixture = with_group("mip_levels: 4, page_size: 250");
    let color_of = |number: u8| [number * 6, 255 - number * 6, number % 2 * 255, 255];
    for number in 0..40 {
        let image = solid(rng.u32(1..40), rng.u32(1..40), color_of(number));
        fixture.image(&format!("assets/images/g/{number}.png"), &image);
    }
    let atlas = fixture.build_clean();
    assert!(atlas.pages.len() > 1 && atlas.pages.iter().all(|page| page.mip_levels == 4 && page.width <= 250));
    for number in 0..40 {
        let name = format!("g/{number}");
        let [left, top, width, height] = atlas.get(&name).unwrap().frames[0].rect;
        for mip in 0..4 {
            let texels = level(page_of(&atlas, &name), 0, mip);
            // All that a linear filter reaches from within the rect.
            let reach = |start: u32, length: u32, limit: u32| {
                (start >> mip).saturating_sub(1)..((start + length).div_ceil(1 << mip) + 1).min(limit)
            };
            for y in reach(top, height, texels.height()) {
                for x in reach(left, width, texels.width()) {
                    assert_eq!(texels.get(x, y), color_of(number), "`{name}`, level {mip}, at {x}, {y}");
                }
            }
        }
    }
}

#[test]
fn a_cell_with_mipmaps_costs_its_aligned_size_and_a_wider_border() {
    for (levels, step) in [(1, 32), (2, 34), (4, 48), (6, 96)] {
        let fixture = with_group(&format!("mip_levels: {levels}"));
        (0..9).for_each(|seed| _ = fixture.image(&format!("assets/images/g/{seed}.png"), &noise(seed, 30, 30)));
        let atlas = fixture.build_clean();
        let lefts: Vec<_> = atlas.sprites.values().map(|sprite| sprite.frames[0].rect[0]).collect();
        assert_eq!(lefts.windows(2).map(|pair| pair[0].abs_diff(pair[1])).filter(|&gap| gap > 0).min(), Some(step));
    }
}

#[test]
fn an_image_group_gives_each_sprite_its_own_untrimmed_texture() {
    let fixture = with_group("output: Image, mip_levels: 3");
    let cursor = with_margin(&noise(1, 5, 3), 4);
    let atlas = fixture.image("assets/images/g/a.png", &cursor).dot("assets/images/g/b.png", RED).build_clean();
    let page = page_of(&atlas, "g/a");
    assert_eq!((page.output, page.width, page.height, page.mip_levels), (Output::Image, 13, 11, 3));
    assert_eq!((atlas.get("g/a").unwrap().frames[0].rect, frame(&atlas, "g/a", 0)), ([0, 0, 13, 11], cursor));
    assert_eq!(page.pixels.len(), (13 * 11 + 6 * 5 + 3 * 2) * 4);
    assert_eq!(level(page_of(&atlas, "g/b"), 0, 2), solid(1, 1, RED));
    assert_eq!(atlas.pages[atlas.white.frames[0].page as usize].output, Output::Atlas);
}

fn tiles() -> Fixture {
    let fixture = with_group("output: Array, filter: Nearest, mip_levels: 2");
    fixture.dot("assets/images/g/a.png", RED).dot("assets/images/g/b.png", RED);
    fixture.image("assets/images/g/c.png", &noise(1, 4, 4));
    fixture
}

#[test]
fn an_array_group_gives_one_texture_with_a_layer_for_each_frame() {
    let atlas = tiles().build_clean();
    let page = page_of(&atlas, "g/a");
    assert_eq!((page.output, page.width, page.height, page.layers), (Output::Array, 4, 4, 3));
    assert_eq!(["g/a", "g/b", "g/c"].map(|name| atlas.get(name).unwrap().frames[0].layer), [0, 1, 2]);
    assert_eq!([level(page, 1, 1), level(page, 2, 0)], [solid(2, 2, RED), noise(1, 4, 4)]);
}

#[test]
fn under_an_hd_mod_every_layer_of_an_array_grows_and_no_tile_changes_its_size_on_screen() {
    let atlas = tiles().image("mods/hd/images/g/b.png", &noise(2, 16, 16)).build();
    let page = page_of(&atlas, "g/a");
    let blocky = Pixmap::from_fn(16, 16, |x, y| noise(1, 4, 4).get(x / 4, y / 4));
    assert_eq!([0, 1, 2].map(|layer| level(page, layer, 0)), [solid(16, 16, RED), noise(2, 16, 16), blocky]);
    assert!(atlas.sprites.values().all(|sprite| sprite.size == [4.0, 4.0]));
}

#[test]
fn a_tile_of_odd_proportions_squashes_no_other() {
    let atlas = tiles().image("mods/m/images/g/palette.png", &noise(2, 64, 1)).build();
    let page = page_of(&atlas, "g/c");
    assert!(page.width.min(page.height) >= 4, "{}×{}", page.width, page.height);
}

#[test]
fn an_array_past_the_devices_layers_continues_in_another() {
    let mut fixture = tiles();
    fixture.options.max_array_layers = 2;
    let atlas = fixture.build();
    assert_eq!(["g/a", "g/c"].map(|name| page_of(&atlas, name).layers), [2, 1]);
    assert_eq!(frame(&atlas, "g/c", 0), noise(1, 4, 4));
}

#[test]
fn the_alpha_mask_marks_the_texels_above_its_threshold() {
    let mut fixture = with_group("mip_levels: 2");
    let ramp = |width, height| Pixmap::from_fn(width, height, |x, y| [255, 255, 255, (x * 7 + y * 3) as u8]);
    // The larger one spans several bands.
    fixture.image("assets/images/a.png", &ramp(611, 500)).image("assets/images/g/b.png", &ramp(37, 9));
    assert!(fixture.build().pages.iter().all(|page| page.alpha_mask.is_none()));
    fixture.options.alpha_mask = Some(100);
    for page in &fixture.build().pages {
        let (mask, texels) = (page.alpha_mask.as_ref().unwrap(), level(page, 0, 0));
        for (x, y) in (0..=page.height).flat_map(|y| (0..page.width + 9).map(move |x| (x, y))) {
            assert_eq!(mask.is_visible(x, y), texels.get(x, y)[3] > 100, "at {x}, {y}");
        }
    }
}

#[test]
fn a_group_that_keeps_its_coverage_has_no_half_clear_edge_in_a_mip_level() {
    let edge = Pixmap::from_fn(2, 2, |x, _| if x == 0 { RED } else { CLEAR });
    for (keeps, alpha) in [(false, 128), (true, 255)] {
        let fixture = with_group(&format!("mip_levels: 2, trim: false, keep_coverage: {keeps}"));
        assert_eq!(
            corner_at(&fixture.image("assets/images/g/a.png", &edge).build_clean(), "g/a", 1),
            [255, 0, 0, alpha]
        );
    }
}

#[test]
fn only_a_texture_of_its_own_repeats() {
    let build = |fields| with_group(fields).dot("assets/images/g/a.png", RED).build();
    assert!(page_of(&build("output: Image, repeat: true"), "g/a").repeat);
    let shared = build("repeat: true");
    assert!(!page_of(&shared, "g/a").repeat);
    assert_says(&only_problem(&shared, modatlas::ProblemCode::SettingsInvalid).message, &["`g`", "`repeat`"]);
}

#[test]
fn arrays_for_gl_never_have_one_layer_or_a_multiple_of_six() {
    for (slices, most, expected) in
        [(1, 256, &[2][..]), (5, 256, &[5]), (6, 256, &[7]), (12, 256, &[13]), (12, 12, &[11, 2])]
    {
        let mut fixture = Fixture::new();
        fixture.write("assets/atlas.ron", r#"(groups: [(name: "map", sprites: ["map/*"], output: Array)])"#);
        (0..slices).for_each(|seed| _ = fixture.image(&format!("assets/images/map/{seed}.png"), &noise(seed, 8, 8)));
        (fixture.options.pad_arrays, fixture.options.max_array_layers) = (true, most);
        let atlas = fixture.build_clean();
        let layers: Vec<_> = atlas.pages.iter().filter(|page| page.group == "map").map(|page| page.layers).collect();
        assert_eq!(layers, expected);
        (0..slices).for_each(|seed| assert_eq!(frame(&atlas, &format!("map/{seed}"), 0), noise(seed, 8, 8)));
    }
}

#[test]
fn a_group_of_data_keeps_every_texel_and_averages_each_channel_alone() {
    let table =
        modatlas::Pixmap::from_fn(128, 128, |x, y| [(x % 2 * 255) as u8, y as u8, 7, if x == 64 { 200 } else { 0 }]);
    for output in ["Atlas", "Image", "Array"] {
        let mut fixture = Fixture::new();
        let group = format!(r#"(name: "tables", sprites: ["table"], kind: Data, mip_levels: 2, output: {output})"#);
        fixture.write("assets/atlas.ron", format!("(groups: [{group}])")).image("assets/images/table.png", &table);
        fixture.options.quality = modatlas::Quality::Half;
        (fixture.options.compress, fixture.options.compression) = (true, Some(modatlas::Compression::Bc7));
        let atlas = fixture.build_clean();
        let (frame, page) = (&atlas.get("table").unwrap().frames[0], page_of(&atlas, "table"));
        assert_eq!((page.kind, page.compression), (modatlas::TexelKind::Data, None));
        assert!(atlas.frame_image(frame) == table, "{output}");
        assert_eq!(level(page, 0, 1).get(frame.rect[0] / 2 + 32, frame.rect[1] / 2), [128, 1, 7, 100], "{output}");
    }
}
