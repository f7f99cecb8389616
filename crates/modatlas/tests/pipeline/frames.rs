//! What becomes of one frame on its page.

use modatlas::{Pixmap, ProblemCode};

use crate::support::*;

#[test]
fn a_trimmed_frame_keeps_one_hidden_texel_on_each_trimmed_side() {
    let fixture = Fixture::new();
    // Touches the left edge, so that side has nothing to trim.
    let image = Pixmap::from_fn(20, 30, |x, y| if x < 5 && (10..14).contains(&y) { RED } else { CLEAR });
    let atlas = fixture.image("assets/images/a.png", &image).build_clean();
    let sprite = atlas.get("a").unwrap();
    let placed = sprite.frames[0];
    assert_eq!((&placed.rect[2..], placed.offset, placed.source_size), (&[6, 6][..], [0, 9], [20, 30]));
    assert_eq!((sprite.size, frame(&atlas, "a", 0)), ([20.0, 30.0], image));
}

#[test]
fn the_faintest_texel_is_not_trimmed() {
    let image = Pixmap::from_fn(9, 9, |x, y| if (x, y) == (7, 2) { [9, 9, 9, 1] } else { CLEAR });
    assert_eq!(frame(&Fixture::new().image("assets/images/a.png", &image).build(), "a", 0), image);
}

#[test]
fn trimming_can_be_switched_off() {
    let mut fixture = Fixture::new();
    fixture.options.trim = false;
    let atlas = fixture.image("assets/images/a.png", &with_margin(&solid(2, 2, RED), 5)).build();
    assert_eq!(atlas.get("a").unwrap().frames[0].rect[2..], [12, 12]);
}

#[test]
fn hidden_texels_take_their_visible_neighbors_color() {
    let image = Pixmap::from_fn(9, 9, |x, y| if (x, y) == (4, 4) { [10, 20, 30, 255] } else { [255, 255, 255, 0] });
    let atlas = Fixture::new().image("assets/images/a.png", &image).build();
    let drawn = atlas.frame_image(&atlas.get("a").unwrap().frames[0]);
    for (x, y) in [(3, 3), (4, 3), (5, 3), (3, 4), (5, 4), (3, 5), (4, 5), (5, 5)] {
        assert_eq!(drawn.get(x, y), [10, 20, 30, 0]);
    }
}

#[test]
fn a_border_repeats_the_edge_texels_except_at_the_pages_edge() {
    let fixture = Fixture::new();
    fixture.write("assets/atlas.ron", r#"(groups: [(name: "default", border: 2)])"#);
    for seed in 0..20 {
        fixture.image(&format!("assets/images/{seed}.png"), &noise(seed, 3 + seed, 25 - seed));
    }
    let atlas = fixture.build_clean();
    let page = level(&atlas.pages[0], 0, 0);
    let rects: Vec<_> =
        atlas.sprites.values().chain([&atlas.placeholder, &atlas.white]).map(|sprite| sprite.frames[0].rect).collect();
    for &[left, top, width, height] in &rects {
        for y in top.saturating_sub(2)..(top + height + 2).min(page.height()) {
            for x in left.saturating_sub(2)..(left + width + 2).min(page.width()) {
                assert_eq!(page.get(x, y), page.get(x.clamp(left, left + width - 1), y.clamp(top, top + height - 1)));
            }
        }
    }
    for axis in [0, 1] {
        assert_eq!(rects.iter().map(|rect| rect[axis]).min(), Some(0));
        assert_eq!(rects.iter().map(|rect| rect[axis] + rect[axis + 2]).max(), Some(page.size()[axis]));
    }
}

#[test]
fn a_wholly_transparent_frame_stays_a_frame() {
    let fixture = Fixture::new();
    fixture.image("assets/images/blink.png", &Pixmap::from_fn(24, 8, |x, _| [RED, CLEAR, BLUE][x as usize / 8]));
    let atlas = fixture.write("assets/sprites/a.ron", r#"{"blink": (strip: Horizontal)}"#).build_clean();
    assert_eq!([0, 1, 2].map(|index| frame(&atlas, "blink", index)), [RED, CLEAR, BLUE].map(|it| solid(8, 8, it)));
    assert_eq!(atlas.get("blink").unwrap().frames[1].rect[2..], [1, 1]);
}

#[test]
fn equal_visible_pixels_are_stored_once() {
    let fixture = Fixture::new();
    let art = noise(1, 6, 4);
    let mut dirty = with_margin(&art, 9);
    dirty.pixels_mut().iter_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = [1, 2, 3, 0]);
    fixture.image("assets/images/a.png", &with_margin(&art, 2)).image("mods/m/images/b.png", &dirty);
    let atlas = fixture.build_clean();
    let [a, b] = ["a", "b"].map(|name| atlas.get(name).unwrap().frames[0]);
    assert_eq!((a.rect, a.offset, b.offset), (b.rect, [1, 1], [8, 8]));
}

#[test]
fn equal_bytes_in_another_shape_are_another_frame() {
    let fixture = Fixture::new();
    fixture.image("assets/images/wide.png", &solid(6, 2, RED)).image("assets/images/tall.png", &solid(2, 6, RED));
    let atlas = fixture.build();
    assert_eq!([frame(&atlas, "wide", 0), frame(&atlas, "tall", 0)], [solid(6, 2, RED), solid(2, 6, RED)]);
}

#[test]
fn a_frame_larger_than_the_page_size_gets_a_page_of_its_own() {
    let mut fixture = Fixture::new();
    fixture.options.page_size = Some(64);
    let atlas = fixture.image("assets/images/big.png", &noise(1, 65, 30)).dot("assets/images/a.png", RED).build_clean();
    assert_eq!(atlas.pages.len(), 2);
    assert_eq!(level(&atlas.pages[atlas.get("big").unwrap().frames[0].page as usize], 0, 0), noise(1, 65, 30));
}

#[test]
fn a_frame_larger_than_the_device_allows_is_scaled_down_and_keeps_its_size_on_screen() {
    let mut fixture = Fixture::new();
    fixture.options.max_texture_size = Some(64);
    fixture.image("mods/sky/images/big.png", &solid(256, 128, RED)).image("assets/images/fits.png", &noise(1, 64, 64));
    let atlas = fixture.build();
    assert_eq!(blamed(only_problem(&atlas, ProblemCode::ImageDownscaled)), ("sky", "images/big.png"));
    assert_eq!((frame(&atlas, "big", 0), atlas.get("big").unwrap().size), (solid(64, 32, RED), [256.0, 128.0]));
    assert_eq!(frame(&atlas, "fits", 0), noise(1, 64, 64));
    assert!(atlas.pages.iter().all(|page| page.width.max(page.height) <= 64));
}

#[test]
fn an_empty_game_still_has_the_placeholder_and_the_white_texel() {
    let atlas = Fixture::new().build_clean();
    assert_eq!((atlas.sprites.len(), atlas.pages.len()), (0, 1));
    assert_eq!(atlas.frame_image(&atlas.white.frames[0]), solid(1, 1, [255; 4]));
    assert_eq!(atlas.frame_image(&atlas.placeholder.frames[0]).get(0, 0), [255, 0, 255, 255]);
}

/// These two have one XXH3 hash if each is seeded with its width.
#[test]
fn cells_of_different_shapes_are_never_taken_for_each_other() {
    let wide = solid(2, 1, [255; 4]);
    let tall = Pixmap::from_fn(1, 2, |_, y| if y == 0 { [252, 255, 255, 255] } else { [255, 255, 255, 252] });
    let mut fixture = Fixture::new();
    fixture.game.threads = std::num::NonZeroUsize::new(1);
    let atlas = fixture.image("assets/images/a/x.png", &wide).image("assets/images/b.png", &tall).build_clean();
    assert!(frame(&atlas, "a/x", 0) == wide && frame(&atlas, "b", 0) == tall);
}
