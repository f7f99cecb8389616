//! What the stored files mean.

use std::io::Cursor;

use modatlas::{Atlas, Game, Play, Source};

use super::{BLUE, GREEN, RED, WHITE, YELLOW, build, game_folder, pixel};

/// A file that the pipeline's own tests keep, and that is frozen too.
macro_rules! sample {
    ($path:literal) => {
        include_bytes!(concat!("../../../crates/modatlas/tests/definitions/fixtures/", $path)).to_vec()
    };
}

/// The pixel of `png` at this place.
fn place(x: u32, y: u32) -> [u8; 4] {
    [x as u8 * 16, y as u8 * 16, 0, 255]
}

fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = image::RgbaImage::from_fn(width, height, |x, y| image::Rgba(place(x, y)));
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// The stored game, and a mod with every field of a definition and every kind of sheet.
fn whole_game() -> Atlas {
    let mut files = vec![("data/sprites/all.ron".to_owned(), sample!("definitions/every_field.ron"))];
    let squares = ["tile", "mask", "fx/fire_1", "fx/fire_2"].map(|name| (name, 4, 4));
    for (name, width, height) in [("tall", 4, 8), ("spaced", 11, 6)].into_iter().chain(squares) {
        files.push((format!("images/{name}.png"), png(width, height)));
    }
    for (folder, file, sheet) in [
        ("aseprite_hash", "hero.json", sample!("sheets/aseprite_hash.json")),
        ("aseprite_array", "hero.json", sample!("sheets/aseprite_array.json")),
        ("packer_hash", "all.json", sample!("sheets/texturepacker_hash.json")),
        ("packer_array", "all.json", sample!("sheets/texturepacker_array.json")),
        ("packer_pages", "all.json", sample!("sheets/texturepacker_pages.json")),
        ("gdx_old", "all.atlas", sample!("sheets/libgdx_old.atlas")),
        ("gdx_new", "all.atlas", sample!("sheets/libgdx_new.atlas")),
    ] {
        let parts = [(file, sheet), ("page.png", png(16, 16)), ("second.png", png(2, 2))];
        files.extend(parts.map(|(file, bytes)| (format!("images/{folder}/{file}"), bytes)));
    }
    let folder = game_folder();
    // The definitions ask for `base:sheet`.
    std::fs::write(folder.path().join("assets/art/sheet.png"), png(8, 4)).unwrap();
    build(&Game::at(folder.path()).with_mod(Source::files("samples", files)), |_| {})
}

#[test]
fn each_sprite_keeps_its_mod_size_and_frames() {
    let atlas = whole_game();
    is!(Vec<String>, atlas.mods, ["winter", "dragons", "balance", "samples"]);
    for (name, mod_id, size, frames) in [
        ("units/knight", "base", [4.0, 4.0], 2),
        ("units/falling", "base", [4.0, 4.0], 2),
        ("units/archer", "winter", [8.0, 8.0], 1),
        ("units/dragon", "dragons", [6.0, 4.0], 1),
        ("portraits/knight", "base", [16.0, 16.0], 2),
        ("portraits/dragon", "dragons", [16.0, 16.0], 1),
        ("tiles/grass", "winter", [4.0, 4.0], 1),
        ("map/road", "base", [4.0, 4.0], 2),
        ("ui/panel", "base", [8.0, 8.0], 1),
        ("ui/cursors/hand", "base", [4.0, 6.0], 1),
        ("listed", "samples", [8.0, 8.0], 3),
        ("fire", "samples", [2.0, 2.0], 2),
        ("moved", "samples", [5.0, 4.0], 1),
        ("colored", "samples", [4.0, 4.0], 1),
        ("portrait", "samples", [12.0, 10.0], 1),
        ("gray/fire_2", "samples", [4.0, 4.0], 1),
        ("aseprite_hash/hero", "samples", [4.0, 4.0], 4),
        ("aseprite_array/hero/swing", "samples", [4.0, 4.0], 3),
        ("packer_hash/turned", "samples", [6.0, 6.0], 1),
        ("packer_array/plain", "samples", [3.0, 2.0], 1),
        ("packer_pages/ui/panel", "samples", [2.0, 2.0], 1),
        ("packer_pages/glass", "samples", [2.0, 2.0], 1),
        ("gdx_old/walk", "samples", [4.0, 4.0], 3),
        ("gdx_new/other_way", "samples", [3.0, 2.0], 1),
    ] {
        let sprite = atlas.get(name).expect(name);
        assert_eq!((&*sprite.mod_id, sprite.size, sprite.frames.len()), (mod_id, size, frames), "{name}");
    }
    for input in ["drafts/road", "mask", "gdx_old/page"] {
        assert!(atlas.get(input).is_none(), "{input}");
    }
}

#[test]
fn each_sprite_keeps_its_timing_and_anchor() {
    let atlas = whole_game();
    for (name, play, durations, anchor) in [
        ("units/knight", Play::Loop, &[125.0, 125.0][..], [0.0, -0.5]),
        ("units/falling", Play::Once, &[125.0, 250.0], [0.0, -0.5]),
        ("sheet", Play::PingPong, &[100.0, 100.0], [0.0, -0.5]),
        ("tall", Play::Loop, &[250.0, 250.0], [0.0, 0.0]),
        ("fx/fire_1", Play::Loop, &[], [0.5, 0.5]),
        ("aseprite_hash/hero/once", Play::Once, &[120.0, 130.0], [0.0, 0.0]),
        ("aseprite_array/hero/swing_back", Play::PingPong, &[120.0, 110.0, 100.0], [0.0, 0.0]),
        ("packer_array/turned", Play::Loop, &[], [-0.25, -0.5]),
    ] {
        let sprite = atlas.get(name).expect(name);
        let found: Vec<f32> = sprite.frames.iter().filter_map(|frame| frame.duration_ms).collect();
        assert_eq!((sprite.play, &*found, sprite.anchor), (play, durations, anchor), "{name}");
    }
}

#[test]
fn each_sprite_keeps_its_pixels() {
    let atlas = whole_game();
    for (name, frame, at, color) in [
        ("units/knight", 0, [0, 0], RED),
        ("units/knight", 1, [3, 3], GREEN),
        ("units/archer", 0, [3, 3], WHITE),
        ("units/dragon", 0, [23, 15], RED),
        ("portraits/knight", 1, [2, 2], YELLOW),
        ("portraits/knight", 1, [8, 8], GREEN),
        ("tiles/grass", 0, [0, 0], WHITE),
        ("map/road", 1, [0, 0], BLUE),
        ("spaced", 1, [0, 0], place(6, 1)),
        ("wide", 0, [1, 2], place(5, 2)),
        ("aseprite_hash/hero/back", 0, [0, 0], place(8, 8)),
        ("aseprite_array/hero", 3, [2, 3], place(1, 1)),
        ("packer_hash/turned", 0, [1, 3], place(5, 0)),
        ("packer_array/ui/panel", 0, [1, 1], place(1, 5)),
        ("packer_pages/glass", 0, [1, 1], place(1, 1)),
        ("gdx_old/turned", 0, [1, 3], place(8, 2)),
        ("gdx_new/walk", 2, [0, 0], place(8, 8)),
    ] {
        assert_eq!(pixel(&atlas, name, frame, at), color, "{name}");
    }
}
