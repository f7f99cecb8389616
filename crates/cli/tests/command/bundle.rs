//! `modatlas bundle`

use std::collections::BTreeSet;
use std::fs;

use crate::support::*;

fn bundled(game: &Folder, site: &str) -> BTreeSet<String> {
    let files = fs::read_dir(game.path(site).join("assets/modatlas-bundle")).unwrap();
    files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn it_writes_a_few_files_and_replaces_only_those_of_a_changed_mod() {
    let game = Folder::game();
    (0..50).for_each(|number| _ = game.image(&format!("assets/images/{number}.png"), [2, 2], [number, 0, 0, 255]));
    game.image("mods/winter/images/units/knight.png", [8, 4], BLUE).file("assets/sounds/hit.ogg", "pow");
    assert_says(&game.text(&["bundle", ".", "--out", "site"]), &["base", "winter", "4 files in site/assets"]);
    assert_eq!(game.read("site/assets/sounds/hit.ogg"), "pow");

    game.file("site/assets/modatlas-bundle/notes.bin", "mine").image(
        "mods/winter/images/units/knight.png",
        [8, 4],
        GREEN,
    );
    let before = bundled(&game, "site");
    game.text(&["bundle", ".", "--out", "site"]);
    let after = bundled(&game, "site");
    assert_eq!((after.len(), after.difference(&before).count()), (4, 1));
    assert!(after.contains("notes.bin") && after.contains("index.bin"));
}

#[test]
fn the_game_can_be_its_own_site_but_its_layers_cannot_hold_one() {
    let game = Folder::game();
    game.file("assets/sounds/hit.ogg", "pow").text(&["bundle", "--out", "."]);
    let first = bundled(&game, ".");
    game.text(&["bundle", "--out", "."]);
    assert_eq!((bundled(&game, "."), game.read("assets/sounds/hit.ogg")), (first, "pow".to_owned()));
    assert_eq!(game.json(&["check"])["problems"].as_array().unwrap().len(), 0);

    let refused = game.run(&["bundle", "--out", "assets/new/site"]);
    assert_says(&refused.stderr, &["lies in the game's `assets`"]);
    assert!(refused.code == Some(2) && !game.path("assets/new").exists());
}

#[test]
fn a_broken_mod_is_told_of_and_only_the_games_own_errors_fail_it() {
    let game = Folder::game();
    let outcome = game.file("mods/broken.zip", "no zip").run(&["bundle", "--out", "site"]);
    assert_says(&outcome.stderr, &["broken.zip", "is not bundled"]);
    assert_eq!((outcome.code, bundled(&game, "site").len()), (Some(0), 2));
    for file in ["mods/load_order.ron", "assets/atlas.ron"] {
        assert_eq!(game.file(file, "(((").run(&["bundle", "--out", "site"]).code, Some(1));
        game.file(file, "()");
    }
}

#[test]
fn a_loose_glob_must_match_a_file() {
    let game = Folder::game();
    game.file("assets/Music/theme.ogg", "la").text(&["bundle", "--out", "site", "--loose", "music/**"]);
    let outcome = game.run(&["bundle", "--out", "site", "--loose", "assets/music/**"]);
    assert_says(&outcome.stderr, &["matches no file"]);
    assert_eq!(outcome.code, Some(2));
}
