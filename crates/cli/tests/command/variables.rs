use serde_json::json;

use crate::support::*;

/// In winter the knight is blue, and there is a snowman.
fn game() -> Folder {
    let game = Folder::game();
    let settings =
        r#"(variables: {"season": ["summer", "winter"]}, parts: [(folder: "snow", when: {"season": "winter"})])"#;
    game.file("assets/atlas.ron", settings).image("assets/snow/images/units/knight.png", [8, 4], BLUE);
    game.image("assets/snow/images/snowman.png", [2, 2], BLUE);
    game
}

#[test]
fn set_gives_each_subcommand_the_season() {
    let game = game();
    let in_winter = |arguments: &[&'static str]| [arguments, &["--set", "season=winter"]].concat();
    assert_eq!(column(&game.json(&["list"])["names"], "name"), json!(["units/knight"]));
    assert_eq!(column(&game.json(&in_winter(&["list"]))["names"], "mod"), json!(["base", "base"]));
    assert_says(&game.text(&in_winter(&["why", "units/knight"])), &["snow/images/units/knight.png"]);
    assert_says(&game.run(&["why", "snowman"]).stderr, &["--set"]);
    for arguments in [&["pack"][..], &["check"], &["report", "--out", "out"]] {
        assert_eq!(game.json(&in_winter(arguments))["sprite_count"], 2);
    }
}

#[test]
fn a_wrong_set_is_refused_with_the_nearest_word() {
    for (text, words) in
        [("season=wintr", "did you mean `winter`?"), ("seson=winter", "`season`?"), ("winter", "as in")]
    {
        let outcome = game().run(&["check", "--set", text]);
        assert_eq!(outcome.code, Some(2));
        assert_says(&outcome.stderr, &[words]);
    }
}

#[test]
fn check_covers_each_part_in_the_season_that_it_is_for() {
    let game = game();
    game.file("mods/m/mod.ron", r#"(parts: [(folder: "other"), (folder: "cold", when: {"season": "winter"})])"#);
    game.file("mods/m/other/notes.txt", "").file("mods/m/cold/sprites/a.ron", r#"{"yeti": (from: "snowman")}"#);
    assert_eq!(game.json(&["check"])["problems"], json!([]));

    game.file("mods/m/cold/images/torn.png", "torn").file("assets/snow/sprites/a.ron", r#"{"x": (from: "nobody")}"#);
    let outcome = game.run(&["check"]);
    assert_eq!(outcome.code, Some(1));
    assert_says(&outcome.stdout, &["assets/snow/sprites/a.ron:1", r#""x": (from"#, "mods/m/cold/images/torn.png"]);
}

#[test]
fn check_covers_each_choice_without_its_rivals() {
    let game = Folder::game();
    let parts = r#"(parts: [(folder: "a", option: "O", choice: "A"), (folder: "b", option: "O", choice: "B")])"#;
    game.file("mods/m/mod.ron", parts).image("mods/m/a/images/flag.png", [2, 2], RED);
    let outcome = game.file("mods/m/b/sprites/a.ron", r#"{"x": (from: "flag")}"#).run(&["check"]);
    assert_says(&outcome.stdout, &["unknown-source", "mods/m/b/sprites/a.ron"]);
    assert_says(&game.text(&["mods"]), &[r#"part a, the option "O", the choice "A": loaded"#]);
}

#[test]
fn mods_lists_the_variables_and_the_bases_parts() {
    let game = game();
    let said = ["part snow, when season is winter: not loaded", "season is summer (of summer, winter)"];
    assert_says(&game.text(&["mods"]), &said);
    let roster = game.json(&["mods", "--set", "Season=Winter"]);
    assert_eq!(roster["variables"], json!({"season": {"value": "winter", "values": ["summer", "winter"]}}));
    assert_eq!(column(&roster["base_parts"], "loaded"), json!([true]));
}

#[test]
fn a_parts_file_can_be_bundled_loose() {
    let game = game();
    game.text(&["bundle", "--out", "out", "--loose", "snow/images/snowman.png"]);
    assert!(game.path("out/assets/snow/images/snowman.png").exists());
    assert!(!game.path("out/assets/snow/images/units").exists());
}
