use serde_json::json;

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
