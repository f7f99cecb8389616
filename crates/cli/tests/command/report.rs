//! The report's files here, and the report in a browser in the modules.

mod address;
mod lists;
mod pages;
mod sprite;

use serde_json::{Value, json};

use crate::support::*;

const WHITE: [u8; 4] = [255; 4];

/// A red and green animation that `winter` paints blue and `zoo` then whitens.
fn game_with_conflict() -> Folder {
    let game = Folder::game();
    game.drawing("assets/images/flag.png", [8, 4], |x, _| if x < 4 { RED } else { GREEN });
    game.file("assets/sprites/a.ron", r#"{"flag": (strip: Horizontal, fps: 10)}"#);
    game.image("mods/winter/images/flag.png", [8, 4], BLUE);
    game.file("mods/zoo/sprites/a.ron", r##"{"flag": (edits: [Remap({"#0000ff": "#ffffff"})])}"##);
    game
}

fn data_of(game: &Folder) -> Value {
    game.text(&["report", "--out", "out"]);
    parse(game.read("out/data.js").strip_prefix("const REPORT = ").unwrap())
}

#[test]
fn an_override_has_a_picture_from_each_layer() {
    let game = game_with_conflict();
    let data = data_of(&game);
    let colors = |picture: &Value| {
        let color = |frame: &Value| {
            let [x, y] = numbers(&frame[1]);
            game.read_image(&format!("out/preview-{}.png", frame[0])).get_pixel(x, y).0
        };
        picture["frames"].as_array().unwrap().iter().map(color).collect::<Vec<_>>()
    };
    let flag = data["sprites"].as_array().unwrap().iter().find(|sprite| sprite["name"] == "flag").unwrap();
    assert_eq!(flag["contenders"], json!(["base", "winter", "zoo"]));
    assert_eq!(colors(&flag["earlier"][0][1]), [RED, GREEN]);
    assert_eq!(colors(&flag["earlier"][1][1]), [BLUE; 2]);
    assert_eq!(colors(&flag["picture"]), [WHITE; 2]);
}

#[test]
fn its_problems_are_those_of_check_even_if_an_unused_source_is_broken() {
    let game = Folder::game();
    game.file("assets/atlas.ron", r#"(exclude: ["drafts/*"])"#).file("assets/images/drafts/torn.png", "");
    assert_eq!(game.json(&["report", "--out", "out"]), game.json(&["check"]));
    assert_eq!(column(&data_of(&game)["sprites"], "kind"), json!(["broken", "sprite"]));
}

#[test]
fn the_tiles_add_up_to_the_page() {
    let game = Folder::game();
    game.drawing("assets/images/map.png", [1100, 1030], |x, y| [x as u8, y as u8, (x / 256 + y / 256 * 8) as u8, 255]);
    game.text(&["pack", "--out", "packed"]);
    let size = data_of(&game)["tile_size"].as_u64().unwrap() as u32;
    let page = game.read_image("packed/page-0.png");
    let mut joined = image::RgbaImage::new(page.width(), page.height());
    for (column, row) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let tile = game.read_image(&format!("out/tile-0-{column}-{row}.png"));
        image::imageops::replace(&mut joined, &tile, (column * size).into(), (row * size).into());
    }
    assert!(joined == page);
}

#[test]
fn each_of_many_mods_has_its_picture_from_a_few_builds() {
    let game = Folder::game();
    game.file("assets/sprites/a.ron", r#"{"units/knight": (strip: Horizontal), "face": (from: "units/knight")}"#);
    for number in 0..100 {
        game.image(&format!("mods/m{number:02}/images/units/knight.png"), [8, 4], [number, 9, 0, 255]);
    }
    game.image("mods/m50/images/face.png", [4, 4], BLUE);
    let data = data_of(&game);
    let reds = |sprite: &Value| {
        let red = |earlier: &Value| {
            let frame = &earlier[1]["frames"][1];
            let [x, y] = numbers(&frame[1]);
            game.read_image(&format!("out/preview-{}.png", frame[0])).get_pixel(x, y).0[0]
        };
        sprite["earlier"].as_array().unwrap().iter().map(red).collect::<Vec<_>>()
    };
    // The base's `face` is made from the base's knight.
    assert_eq!(reds(&data["sprites"][0]), [255]);
    assert_eq!(reds(&data["sprites"][1]), Vec::from_iter([255].into_iter().chain(0..99)));
    assert!(!game.path("out/preview-3.png").exists(), "each build has pages of its own");
}

#[test]
fn it_has_the_problems_of_parts_that_are_off() {
    let game = Folder::game();
    game.file("mods/m/mod.ron", r#"(parts: [(folder: "dark", option: "Dark")])"#).file("mods/m/dark/images/a.png", "");
    assert_eq!(column(&data_of(&game)["problems"], "file"), json!(["dark/images/a.png"]));
}
