use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn in_a_game_the_new_mod_is_installed_and_has_no_problem() {
    let game = Folder::game();
    game.text(&["new", "Dragons"]);
    let passes_with = |sprite_count: u32| {
        let summary = game.json(&["check"]);
        assert_eq!(json!([summary["mods"], summary["problems"]]), json!([["dragons"], []]));
        assert_eq!(summary["sprite_count"], sprite_count);
    };
    passes_with(3);

    // The examples in its comments work too.
    game.image("assets/images/units/knight.png", [64, 48], RED);
    let definitions = game.read("mods/dragons/sprites/main.ron");
    let uncommented = definitions.replace("  // ", "  ");
    assert_ne!(definitions, uncommented);
    game.file("mods/dragons/sprites/main.ron", &uncommented);
    passes_with(3);
}

#[test]
fn elsewhere_it_goes_into_the_current_folder_or_the_one_given() {
    let folder = Folder::empty();
    folder.image("game/assets/images/a.png", [1, 1], RED);
    assert_says(&folder.text(&["new", "drachen"]), &["modatlas check GAME --mod drachen"]);
    folder.text(&["new", "竜", "--in", "my/work"]);
    let summary = folder.json(&["check", "game", "--mod", "drachen", "--mod", "my/work/竜"]);
    assert_eq!(json!([summary["mods"], summary["problems"]]), json!([["drachen", "竜"], []]));
}

#[test]
fn it_never_overwrites() {
    let game = Folder::game();
    game.file("mods/dragons/mod.ron", "// mine");
    let outcome = game.run(&["new", "dragons"]);
    assert_eq!(outcome.code, Some(2));
    assert_says(&outcome.stderr, &["mods/dragons exists already"]);
    assert_eq!(game.read("mods/dragons/mod.ron"), "// mine");
    assert!(!game.path("mods/dragons/images").exists());
}

#[test]
fn an_id_that_is_no_plain_folder_name_makes_nothing() {
    let folder = Folder::empty();
    let (absolute, long) = (folder.path("absolute"), "a".repeat(300));
    let paths = ["../up", "..", ".", "a/b", r"a\b", "c:d", absolute.to_str().unwrap()];
    for id in paths.into_iter().chain(["", "Base", "nul", "COM1", "a\"b", "_", &long]) {
        let outcome = folder.run(&["new", id, "--in", "inner"]);
        assert_eq!(outcome.code, Some(2), "{id}");
        assert_says(&outcome.stderr, &["can't be a mod's id"]);
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 0);
}
