//! What the stored files mean.

use modatlas::{Atlas, BuildOptions, Filter, Game, ModState, Output, Play, ProblemCode, Source, Stack};

use super::stored_game;
use crate::headless::harness::{BLUE, GREEN, RED, Texel, WHITE, png_of};

const YELLOW: Texel = [255, 255, 0, 255];

/// A file that the pipeline's own tests keep.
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
    png_of(width, height, place)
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
    let folder = stored_game();
    // The definitions ask for `base:sheet`.
    folder.write("assets/art/sheet.png", png(8, 4));
    let game = Game::at(folder.path("")).with_mod(Source::files("samples", files));
    let atlas = modatlas::build(&game, &BuildOptions::default(), |_, _| {}).unwrap();
    // A later release may have more to say about the game, but must read and load all of it.
    for problem in &atlas.problems {
        assert!(!problem.is_error() && problem.code != ProblemCode::UnknownField, "{problem}");
    }
    atlas
}

#[test]
fn the_manifests_and_the_load_order_keep_their_meaning() {
    let folder = stored_game();
    let stack = Stack::open(&Game::at(folder.path(""))).unwrap();
    let find = |id: &str| stack.mods().iter().find(|info| info.id == id).unwrap();
    let dragons = find("dragons");
    assert_eq!([&dragons.name, &dragons.description], ["Here Be Dragons", "Adds a dragon."]);
    assert_eq!(dragons.authors, ["Example Author"]);
    assert_eq!(dragons.icon.as_deref(), Some("preview.png"));
    assert_eq!([dragons, find("balance")].map(|info| info.version.to_string()), ["1.2.0", "2.0.0"]);
    assert_eq!(find("night").state, ModState::Disabled);
    assert_eq!(stack.load_order().order(), ["balance", "winter"]);

    let owners: Vec<_> = stack.every_file("Rules/Units.txt").map(|file| file.mod_id().to_owned()).collect();
    assert_eq!(owners, ["base", "winter", "dragons"]);
    assert_eq!(stack.file("rules/units.txt").unwrap().read_text().unwrap(), "dragon\n");
    assert_eq!(stack.list("rules"), ["rules/prices.txt", "rules/units.txt"]);
}

#[test]
fn each_group_keeps_its_kind_of_page() {
    let atlas = whole_game();
    for (name, expected) in [
        ("units/knight", ("default", Output::Atlas, Filter::Linear, 1, 1)),
        ("portraits/knight", ("portraits", Output::Atlas, Filter::Linear, 1, 2)),
        ("tiles/grass", ("tiles", Output::Atlas, Filter::Nearest, 1, 1)),
        ("map/road", ("map", Output::Array, Filter::Linear, 2, 1)),
        ("ui/cursors/hand", ("cursors", Output::Image, Filter::Linear, 1, 1)),
    ] {
        let page = &atlas.pages[atlas.get(name).unwrap().frames[0].page as usize];
        assert_eq!((&*page.group, page.output, page.filter, page.layers, page.mip_levels), expected, "{name}");
    }
}

#[test]
fn each_sprite_keeps_its_mod_size_and_frames() {
    let atlas = whole_game();
    assert_eq!(atlas.mods, ["winter", "dragons", "balance", "samples"]);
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
    for (name, frame, [x, y], color) in [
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
        let image = atlas.frame_image(&atlas.get(name).expect(name).frames[frame]);
        assert_eq!(image.get(x, y), color, "{name}");
    }
}
