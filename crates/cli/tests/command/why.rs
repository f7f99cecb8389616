use std::collections::BTreeSet;

use modatlas::Edit;
use serde_json::json;

use crate::support::*;

#[test]
fn it_names_the_winner_and_whom_that_beat() {
    let game = Folder::game();
    game.image("mods/winter/images/units/knight.png", [8, 4], BLUE).file("mods/zoo/images/units/knight.png", "");
    let answer = game.json(&["why", r"Units\Knight"]);
    assert_eq!(json!([answer["name"], answer["mod"], answer["size"]]), json!(["units/knight", "winter", [8, 4]]));
    let steps = &answer["chain"][0]["steps"];
    assert_eq!(column(steps, "mod"), json!(["base", "winter", "zoo"]));
    assert_eq!(column(steps, "status"), json!(["replaced", "applied", "failed"]));
    assert_eq!(column(&answer["problems"], "code")[0], "image-unreadable");
}

#[test]
fn it_shows_the_whole_chain_of_a_derived_sprite_and_nothing_else() {
    let game = Folder::game();
    game.image("assets/images/tree.png", [2, 2], GREEN).file("assets/images/unrelated.png", "");
    game.file(
        "assets/sprites/a.ron",
        "{\n\"ghost\": (from: \"left\"),\n\"left\": (from: \"units/knight\", edits: [FlipX])}",
    );
    game.file("mods/night/sprites/b.ron", r#"{"units/{name}": (edits: [Grayscale])}"#);
    let answer = game.json(&["why", "ghost"]);
    assert_eq!(column(&answer["chain"], "name"), json!(["ghost", "left", "units/knight"]));
    assert_eq!(answer["problems"], json!([]));
    let said = [
        "ghost applied base definition sprites/a.ron:2 from left",
        "left applied base definition sprites/a.ron:3 from units/knight edit FlipX",
        "units/knight applied base image images/units/knight.png applied night template sprites/b.ron:1 edit Grayscale",
    ];
    assert_says(&game.text(&["why", "ghost", "."]), &said);
}

#[test]
fn an_unknown_name_fails_with_the_nearest_one() {
    let game = Folder::game();
    game.file("mods/night/mod.ron", "").file("mods/load_order.ron", r#"(disabled: ["night"])"#);
    let outcome = game.run(&["why", "units/kinght"]);
    assert_eq!((outcome.code, &*outcome.stdout), (Some(1), ""));
    assert_says(
        &outcome.stderr,
        &["no sprite `units/kinght`: did you mean `units/knight`?", "not every mod is loaded"],
    );
}

#[test]
fn a_name_with_no_pixels_is_explained_too() {
    let game = Folder::game();
    game.file("assets/atlas.ron", r#"(from_code: ["plates/*"], exclude: ["units/*"])"#);
    game.file("assets/images/empty.png", "").file("assets/sprites/a.ron", r#"{"typo": (edits: [Flipx])}"#);
    assert_says(&game.text(&["why", "plates/ada"]), &["is made by the game's code"]);
    assert_says(&game.text(&["why", "empty"]), &["is broken", "error[image-unreadable]"]);
    assert_says(&game.text(&["why", "typo"]), &["is broken", "error[definition-invalid]"]);
    assert_says(&game.text(&["why", "units/knight"]), &["comes from base: 8×4", "`exclude` keeps it off the pages"]);
}

#[test]
fn it_shows_the_page_that_a_region_came_from() {
    let game = Folder::game();
    game.image("assets/images/ui.png", [8, 4], GREEN).image("mods/hd/images/ui.png", [16, 8], BLUE);
    game.file("assets/images/ui.atlas", "ui.png\nsize: 8, 4\nbutton\nbounds: 0, 0, 4, 4\n");
    let pages = &game.json(&["why", "button"])["chain"][0]["steps"][0]["pages"];
    assert_eq!(*pages, json!([{"mod": "hd", "file": "images/ui.png"}]));
    assert_says(&game.text(&["why", "button"]), &["page images/ui.png of hd"]);
}

#[test]
fn it_lists_clips_and_says_why_a_template_skips_a_name() {
    let game = Folder::game();
    let definitions = r#"{"ship": (strip: Horizontal, facings: 2, clips: {"sail": ()}), "wet/{name}": (from: "{name}", edits: [Mask("foam/{name}")])}"#;
    game.image("assets/images/ship.png", [8, 4], GREEN).file("assets/sprites/ship.ron", definitions);
    assert_says(&game.text(&["why", "ship"]), &["Its clips: sail"]);
    assert_eq!(game.json(&["why", "ship"])["chain"].as_array().unwrap().len(), 1);
    assert_says(&game.text(&["why", "ship/sail"]), &["2 frames in 2 facings", "from ship"]);
    assert_says(&game.text(&["why", "wet/ship"]), &["is not made", "skips `wet/ship` for want of `foam/ship`"]);
}

#[test]
fn every_kind_of_edit_is_shown_as_ron_that_reads_back() {
    let written = [
        "FlipX",
        "FlipY",
        "Turn(-2)",
        "Crop(at: (1.0, 0.5), size: (4.0, 2.0))",
        "Resize(size: (8.0, 4.0))",
        "Resize(size: (8.0, 4.0), filter: Nearest)",
        r##"Tint("#ffd0a080")"##,
        "Opacity(0.1)",
        "Grayscale",
        r##"Remap({"#0000ff": "#ffffff", "#ff0000": "#00ff00"})"##,
        r##"TeamColor(color: "#ff0000", mask: "units/knight")"##,
        r##"TeamColor(color: "#ff0000", ramp: ["#000001", "#000002"])"##,
        r##"Outline(color: "#000000", width: 1.5)"##,
        r#"Mask("odd \"é\"")"#,
        "MaskCircle",
        r##"Colorize("#102030")"##,
        "Hue(-45.0)",
    ];
    let game = Folder::game();
    let edits = written.join(", ");
    let definitions = format!(
        r#"{{"odd \"é\"": (layers: [(shape: Circle)], canvas: (4, 4)), "a": (from: "units/knight", edits: [{edits}])}}"#
    );
    game.file("assets/sprites/a.ron", &definitions);
    let answer = game.json(&["why", "a"]);
    assert_eq!(answer["problems"], json!([]));
    assert_eq!(answer["chain"][0]["steps"][0]["edits"], json!(written));
    let text = game.text(&["why", "a"]);
    assert_eq!(text.lines().filter_map(|line| line.trim().strip_prefix("edit ")).collect::<Vec<_>>(), written);

    // The parser's complaint names every kind that there is.
    let ron::Error::NoSuchEnumVariant { expected: kinds, .. } = ron::from_str::<Edit>("Unknown").unwrap_err().code
    else {
        panic!("`Unknown` should be no edit");
    };
    let tried: BTreeSet<_> = written.iter().filter_map(|edit| edit.split('(').next()).collect();
    assert_eq!(tried, kinds.iter().copied().collect());
}

#[test]
fn a_note_about_several_sprites_is_told_of_each() {
    let game = Folder::game();
    for path in ["a/images/ant.png", "a/images/bee.png", "b/images/ant.png", "b/images/bee.png"] {
        game.image(&format!("mods/{path}"), [2, 2], BLUE);
    }
    assert_says(&game.text(&["why", "bee"]), &["note[override-conflict]", "for the sprite `ant` and 1 more"]);
}
