//! Hashes of whole builds, so that no change to the output goes unnoticed.

use modatlas::Atlas;

use crate::support::*;

#[track_caller]
fn assert_pinned(hash: u64, pinned: u64) {
    assert!(hash == pinned, "the output changed; if that is meant, pin {hash:#x} and say why in the commit");
}

/// Of every level of every page, and of each frame's place.
fn hash_of_pages(atlas: &Atlas) -> u64 {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    atlas.pages.iter().for_each(|page| hasher.update(&page.pixels));
    for frame in atlas.sprites.values().flat_map(|sprite| &sprite.frames) {
        let numbers = [&[frame.page][..], &frame.rect, &frame.offset].concat();
        numbers.iter().for_each(|number| hasher.update(&number.to_le_bytes()));
    }
    hasher.digest()
}

/// Of the pages, and of each sprite's name, sizes, timing, anchor and slices.
fn hash_of_all(atlas: &Atlas) -> u64 {
    let mut words = hash_of_pages(atlas).to_string();
    for (name, sprite) in &atlas.sprites {
        let frames: Vec<_> =
            sprite.frames.iter().map(|it| (it.layer, it.source_size, it.size, it.duration_ms)).collect();
        let slices = sprite.nine_slice.map(|slice| [slice.left, slice.right, slice.top, slice.bottom]);
        words += &format!("{:?}", (name, &sprite.mod_id, sprite.size, sprite.anchor, sprite.play, slices, frames));
    }
    xxhash_rust::xxh3::xxh3_64(words.as_bytes())
}

/// `art` has soft edges, a transparent margin, and the colours of a ramp.
fn game_with_art(definitions: &str) -> Fixture {
    let soft = |seed, width, height| {
        let colors = noise(seed, width, height);
        modatlas::Pixmap::from_fn(width, height, |x, y| match (colors.get(x, y), (x + 2 * y) % 7) {
            (_, 0) => [255, 0, 255, 255],
            (_, 1) => [128, 0, 128, 200],
            ([red, green, blue, _], step) => [red, green, blue, (step * 42) as u8],
        })
    };
    let fixture = Fixture::new();
    fixture.image("assets/images/art.png", &with_margin(&soft(1, 20, 12), 2));
    fixture.image("assets/images/mask.png", &soft(2, 9, 9)).image("assets/images/sheet.png", &soft(3, 48, 16));
    fixture.write("assets/sprites/all.ron", definitions);
    fixture
}

#[test]
fn the_output_is_pinned() {
    let fixture = Fixture::new();
    fixture.write("assets/atlas.ron", r#"(groups: [(name: "far", sprites: ["0/*"], mip_levels: 3, page_size: 64)])"#);
    for seed in 0..40 {
        let image = with_margin(&noise(seed % 35, 1 + seed * 7 % 35, 1 + seed * 14 % 35 + seed % 5), seed % 4);
        fixture.image(&format!("assets/images/{}/{seed}.png", seed % 3), &image);
    }
    assert_pinned(hash_of_pages(&fixture.build_clean()), 0xc85b0bceab2d52f1);
}

#[test]
fn every_edit_is_pinned() {
    let fixture = game_with_art(
        r##"{
            "flipped": (from: "art", edits: [FlipX, FlipY]),
            "turned": (from: "art", nine_slice: (left: 1, top: 3), edits: [Turn(-1)]),
            "cropped": (from: "art", edits: [Crop(at: (3, 1), size: (11, 9))]),
            "smooth": (from: "art", edits: [Resize(size: (37, 9))]),
            "blocky": (from: "art", edits: [Resize(size: (13, 40), filter: Nearest)]),
            "tinted": (from: "art", edits: [Tint("#ffd0a0c0"), Opacity(0.7)]),
            "gray": (from: "art", edits: [Grayscale]),
            "remapped": (from: "art", edits: [Remap({"#ff00ff": "#d0303080"})]),
            "by_mask": (from: "art", edits: [TeamColor(color: "#2040ff", mask: "mask")]),
            "by_ramp": (from: "art", edits: [TeamColor(color: "#20c040", ramp: ["#800080", "#ff00ff"])]),
            "outlined": (from: "art", edits: [Outline(color: "#102030", width: 2.5)]),
            "masked": (from: "art", edits: [Mask("mask")]),
            "round": (from: "sheet", strip: Horizontal, frames: [2, 0], fps: 8, edits: [MaskCircle]),
        }"##,
    );
    assert_pinned(hash_of_all(&fixture.build_clean()), 0x7874beb30d01514e);
}

#[test]
fn composites_under_an_hd_pack_are_pinned() {
    let fixture = game_with_art(
        r##"{
            "sheet": (grid: (frame: (16, 16)), durations_ms: [10, 20, 30], anchor: (0, -0.5)),
            "portrait": (canvas: (30, 26), layers: [
                (shape: Rect(radius: 5), color: "#303050"),
                (shape: Circle, color: "#a08080", size: (20, 16), blend: Multiply),
                (shape: Ring(width: 2), color: "#ffffff40", blend: Add),
                (from: "sheet", at: (-3, 12)),
                (layers: [(from: "art"), (from: "mask", size: (6, 6))], edits: [FlipY]),
            ]),
            "mask": (layers: [(), (from: "base:art", size: (4, 4))]),
        }"##,
    );
    fixture.image("mods/hd/images/sheet.png", &noise(4, 96, 32));
    assert_pinned(hash_of_all(&fixture.build()), 0x56515b763163ccb9);
}

#[test]
fn mipmaps_of_every_output_are_pinned() {
    let fixture =
        game_with_art(r#"{"sheet": (strip: Horizontal), "tall": (from: "art", edits: [Resize(size: (5, 400))])}"#);
    fixture.write(
        "assets/atlas.ron",
        r#"(groups: [
            (name: "tiles", sprites: ["sheet"], output: Array, mip_levels: 5),
            (name: "alone", sprites: ["mask"], output: Image, mip_levels: 3),
            (mip_levels: 4, border: 2),
        ])"#,
    );
    assert_pinned(hash_of_all(&fixture.build_clean()), 0x298310ea88c38bc8);
}
