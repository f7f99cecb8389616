use serde_json::json;

use crate::browser::{DESKTOP, visit};
use crate::support::*;

#[test]
fn the_commands_know_the_paths_that_the_game_has_noted() {
    let game = Folder::empty();
    game.file("assets/modatlas-paths.txt", "\u{feff}# Noted.\r\ntextures/**\r\n");
    game.image("assets/textures/Hero.png", [8, 4], RED).image("mods/hd/textures/hero.png", [16, 8], BLUE);
    let entry = json!({"name": "textures/hero", "kind": "sprite", "mod": "hd", "providers": ["base", "hd"],
        "path": "textures/Hero.png"});
    assert_eq!(game.json(&["list", "**/*.png"])["names"], json!([entry]));
    let why = game.text(&["why", "textures/Hero.png"]);
    assert_says(&why, &["textures/hero comes from hd: 8×4", "loads it as textures/Hero.png"]);
    assert_eq!(
        game.json(&["check"])["problems"].as_array().unwrap().iter().filter(|it| it["severity"] != "note").count(),
        0
    );

    game.image("mods/wide/textures/hero.png", [12, 4], BLUE);
    assert_says(&game.text(&["check"]), &["image-unfit", "wide", "12×4", "`textures/Hero.png`, which is 8×4"]);
}

fn with_hd_hero() -> Folder {
    let game = Folder::empty();
    game.file("assets/modatlas-paths.txt", "textures/**");
    game.image("assets/textures/hero.png", [8, 4], RED).image("mods/hd/textures/hero.png", [16, 8], BLUE);
    game
}

#[test]
fn cat_prints_the_finished_image() {
    let printed = with_hd_hero().command(&["cat", "textures/hero.png"]).output().unwrap().stdout;
    let image = image::load_from_memory(&printed).unwrap().into_rgba8();
    assert_eq!((image.dimensions(), image[(0, 0)].0), ((8, 4), BLUE));
}

#[test]
#[ignore = "needs Chromium"]
fn the_report_gives_a_sprites_path() {
    let steps = r##"
        await go("#sprites?sprite=textures/hero");
        return one("dialog").textContent.includes("The game loads it as textures/hero.png");"##;
    assert_eq!(visit(&with_hd_hero(), DESKTOP, steps), json!(true));
}
