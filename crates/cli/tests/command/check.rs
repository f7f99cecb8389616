use serde_json::json;

use crate::support::*;

#[test]
fn only_errors_fail_the_check() {
    let game = Folder::game();
    assert_says(&game.text(&["check"]), &["no problems"]);
    game.file("mods/winter/mod.ron", r#"(nmae: "Winter")"#);
    assert_says(&game.text(&["check"]), &["warning[unknown-field]", "did you mean `name`?", "1 warning"]);
    game.file("mods/winter/images/a.png", "");
    assert_eq!(game.run(&["check"]).code, Some(1));
    let outcome = game.run(&["check", "--json"]);
    assert_eq!(outcome.code, Some(1));
    assert_eq!(column(&parse(&outcome.stdout)["problems"], "code"), json!(["image-unreadable", "unknown-field"]));
}

#[test]
fn a_problem_has_its_code_mod_file_source_line_and_hint() {
    let game = Folder::game();
    game.file("mods/winter/sprites/a.ron", "\u{feff}{\r\n\t\"héros\": (from: \"units/kinght\"),\r\n}");
    let said = [
        "error[unknown-source]",
        "--> mods/winter/sprites/a.ron:2",
        r#"2 | "héros": (from: "units/kinght"), | ^^^"#,
        "in the mod `winter`, for the sprite `héros`",
        "help: did you mean `units/knight`?",
    ];
    assert_says(&game.run(&["check"]).stdout, &said);
}

#[test]
fn a_line_in_a_zip_is_quoted_too() {
    let game = Folder::game();
    game.file("mods/winter.zip", "");
    let mut zip = zip::ZipWriter::new(std::fs::File::create(game.path("mods/winter.zip")).unwrap());
    zip.start_file("Winter-main/sprites/a.ron", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut zip, br#"{"hero": (from: "nobody")}"#).unwrap();
    zip.finish().unwrap();
    let said = ["--> mods/winter.zip/Winter-main/sprites/a.ron:1", r#"1 | {"hero": (from: "nobody")}"#];
    assert_says(&game.run(&["check"]).stdout, &said);
}

#[test]
fn the_word_at_a_problems_column_is_underlined() {
    let game = Folder::game();
    game.file("mods/winter/mod.ron", r#"(name: "ÄÖÜ" version: "1")"#);
    assert_says(&game.run(&["check"]).stdout, &["mods/winter/mod.ron:1:14", "| ^^^^^^^ |"]);
}

#[test]
fn a_problem_at_the_very_end_or_in_an_endless_line_is_still_placed() {
    let game = Folder::game();
    game.file("mods/a/mod.ron", "(name: \"a\",").file("mods/b/mod.ron", "(\n");
    game.file("mods/c/mod.ron", &format!("(description: \"{}\" oops)", "long ".repeat(1000)));
    let outcome = game.run(&["check"]);
    assert_eq!(outcome.code, Some(1));
    assert_says(&outcome.stdout, &["mods/a/mod.ron:1", "mods/b/mod.ron:", "mods/c/mod.ron:1", "3 errors"]);
    assert!(!outcome.stdout.contains("long long"));
}

#[test]
fn the_load_order_and_a_broken_second_copy_are_quoted_from_their_own_files() {
    let game = Folder::game();
    game.file("mods/load_order.ron", "(order: [winter])");
    game.file("mods/winter-1.0/mod.ron", r#"(name: "Works")"#).file("mods/winter-2.0/mod.ron", "(name: Broken mod)");
    let said = ["mods/load_order.ron:1", "(order: [winter])", "mods/winter-2.0/mod.ron:1", "(name: Broken mod)"];
    assert_says(&game.run(&["check"]).stdout, &said);
}

#[test]
fn names_that_the_games_code_makes_are_known() {
    let game = Folder::game();
    game.file("mods/winter/sprites/a.ron", r#"{"sign": (from: "nameplates/ada")}"#);
    assert_eq!(game.run(&["check"]).code, Some(1));
    game.file("assets/atlas.ron", r#"(from_code: ["nameplates/**"])"#);
    assert_eq!(game.run(&["check"]).code, Some(0));
}

#[test]
fn a_mod_that_is_not_installed_is_checked_even_if_its_id_is_disabled() {
    let game = Folder::game();
    for id in ["a", "b", "off", "winter"] {
        game.file(&format!("mods/{id}/mod.ron"), "");
    }
    game.file("mods/load_order.ron", r#"(order: ["gone", "b", "winter"], disabled: ["winter", "off"])"#);
    game.file("work/winter/images/a.png", "");
    assert_eq!(game.json(&["check"])["mods"], json!(["b", "a"]));
    let outcome = game.run(&["check", "--mod", "work/winter", "--json"]);
    let summary = parse(&outcome.stdout);
    assert_eq!((outcome.code, &summary["mods"]), (Some(1), &json!(["b", "winter", "a"])));
    assert_eq!(column(&summary["problems"], "code"), json!(["image-unreadable"]));
}

#[test]
fn a_mod_is_checked_from_inside_its_folder() {
    let game = Folder::game();
    game.image("work/winter/images/snow.png", [2, 2], BLUE);
    let mut command = game.command(&["check", "../..", "--mod", ".", "--json"]);
    let summary = parse(&Outcome::of(command.current_dir(game.path("work/winter"))).stdout);
    assert_eq!(json!([summary["mods"], summary["sprite_count"]]), json!([["winter"], 2]));
}

#[test]
fn a_mod_path_that_leads_nowhere_is_wrong_usage() {
    let outcome = Folder::game().run(&["check", "--mod", "nowhere"]);
    assert_eq!(outcome.code, Some(2));
    assert_says(&outcome.stderr, &["no mod at nowhere"]);
}

#[test]
fn parts_that_are_off_are_checked_too() {
    let game = Folder::game();
    game.file("mods/m/mod.ron", r#"(parts: [(folder: "dark", option: "Dark"), (folder: "snow", with: ["winter"])])"#);
    game.file("mods/m/dark/sprites/a.ron", r#"{"a": (from: "nobody")}"#).file("mods/m/snow/images/b.png", "torn");
    game.file("mods/m/snow/sprites/a.ron", r#"{"c": (from: "only_in_winter"), "also_only_there": (edits: [FlipX])}"#);
    let outcome = game.run(&["check"]);
    assert_says(&outcome.stdout, &["mods/m/dark/sprites/a.ron:1", "mods/m/snow/images/b.png", "2 errors"]);
    assert_eq!(outcome.code, Some(1));
    assert_says(&game.run(&["mods"]).stdout, &["part dark, the option \"Dark\": not loaded", "part snow, with winter"]);
}

#[test]
fn an_old_name_is_explained_as_the_new_one() {
    let game = Folder::game();
    game.file("assets/atlas.ron", r#"(renamed: {"hero": "units/knight"})"#);
    assert_says(&game.run(&["why", "hero"]).stdout, &["units/knight", "images/units/knight.png"]);
}

#[test]
fn each_option_is_checked_without_the_others() {
    let game = Folder::game();
    game.file("mods/m/mod.ron", r#"(parts: [(folder: "a", option: "A"), (folder: "b", option: "B")])"#);
    game.file("mods/m/a/sprites/a.ron", r#"{"x": (from: "units/knight")}"#)
        .file("mods/m/b/sprites/a.ron", r#"{"y": (from: "x")}"#);
    assert_says(&game.run(&["check"]).stdout, &["mods/m/b/sprites/a.ron:1", "1 error"]);
}

#[test]
fn an_option_is_blamed_for_all_that_it_breaks() {
    let game = Folder::game();
    let parts: String = (0..5).map(|number| format!(r#"(folder: "p{number}", option: "{number}"),"#)).collect();
    game.file("mods/m/mod.ron", &format!("(parts: [{parts}])"));
    game.image("assets/images/ui.png", [4, 4], RED).image("assets/images/masks/a.png", [4, 4], RED);
    game.file("assets/images/ui.atlas", "ui.png\nsize: 4, 4\nbutton\nbounds: 0, 0, 4, 4\n");
    game.file("assets/atlas.ron", r#"(exclude: ["masks/*"])"#);
    let definitions = r#"{"units/knight": (strip: Horizontal), "copy": (from: "units/knight"),
        "rest": (from: "copy", frames: [1]), "dot": (from: "masks/a")}"#;
    game.file("assets/sprites/a.ron", definitions);
    game.file("mods/z/sprites/a.ron", r#"{"units/{name}": (edits: [Crop(at: (0, 0), size: (4, 4))])}"#);
    // Too few frames for a sprite two steps away, and too small for another mod's template.
    game.image("mods/m/p0/images/units/knight.png", [4, 4], BLUE).image("mods/m/p1/images/units/imp.png", [2, 2], BLUE);
    // These have sound headers: a new sprite, a source, and a sheet's page.
    let torn = ["p2/images/new.png", "p3/images/masks/a.png", "p4/images/ui.png"];
    for path in torn.map(|file| format!("mods/m/{file}")) {
        let whole = std::fs::read(game.image(&path, [4, 4], BLUE).path(&path)).unwrap();
        std::fs::write(game.path(&path), &whole[..whole.len() - 24]).unwrap();
    }
    let problems = &parse(&game.run(&["check", "--severity", "error", "--json"]).stdout)["problems"];
    let expected = [&["p0/images/units/knight.png", "p1/images/units/imp.png"], &torn[..]].concat();
    assert_eq!(column(problems, "file"), json!(expected));
}
