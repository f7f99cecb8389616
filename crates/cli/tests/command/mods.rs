use serde_json::json;

use crate::support::*;

#[test]
fn each_mod_has_its_place_its_state_and_the_reason() {
    let game = Folder::game();
    game.file("mods/load_order.ron", r#"(order: ["winter"], disabled: ["night"])"#);
    game.file("mods/winter-1.9/mod.ron", "").file("mods/winter-1.10/mod.ron", "").file("mods/night/mod.ron", "");
    game.file("mods/stars/mod.ron", r#"(requires: {"night": "0"})"#).file("mods/torn/mod.ron", "(name: ");
    let mods = &game.json(&["mods"])["mods"];
    assert_eq!(column(mods, "id"), json!(["winter", "night", "stars", "torn", "winter"]));
    assert_eq!(column(mods, "state"), json!(["loaded", "disabled", "left-out", "left-out", "superseded"]));
    assert_eq!(mods[2]["problem"]["code"], "requirement-unmet");
    let said = [
        "winter 1.10.0 loaded",
        "night 0.0.0 disabled load_order.ron",
        "which is disabled (enable `night`)",
        "torn 0.0.0 left-out mod.ron:1:",
        "winter 1.9.0 superseded ./mods/winter-1.10 is used instead",
    ];
    assert_says(&game.text(&["mods"]), &said);
}

#[test]
fn each_layer_has_its_sprites_overrides_and_memory() {
    let game = Folder::game();
    game.image("assets/images/tree.png", [2, 2], GREEN).image("assets/images/rock.png", [1, 1], GREEN);
    game.file("assets/sprites/a.ron", r#"{"units/{name}": (anchor: (0.0, -0.5))}"#);
    game.image("mods/winter/images/units/knight.png", [8, 4], BLUE).image(
        "mods/winter/images/units/yeti.png",
        [3, 3],
        RED,
    );
    game.file("mods/night/sprites/a.ron", r#"{"tree": (edits: [Grayscale])}"#);
    let roster = game.json(&["mods"]);
    assert_eq!(roster["base"], json!({"sprite_count": 1, "overrides": [], "texture_bytes": 4}));
    assert_eq!(column(&roster["mods"], "overrides"), json!([["tree"], ["units/knight"]]));
    assert_eq!(column(&roster["mods"], "texture_bytes"), json!([4 * 4, (32 + 9) * 4]));
    assert_says(&game.text(&["mods"]), &["winter 0.0.0 loaded 2 1 164 B"]);
}

#[test]
fn an_override_is_of_whatever_had_pixels_below() {
    let game = Folder::game();
    let definitions = r#"{"dot": (layers: [(shape: Circle)], canvas: (4, 4)), "units/{name}": (edits: [Mask("dot")])}"#;
    game.file("assets/sprites/a.ron", definitions).file("assets/atlas.ron", r#"(exclude: ["drafts/*"])"#);
    game.image("assets/images/drafts/road.png", [4, 4], RED).image("assets/images/ui.png", [4, 4], RED);
    game.file("assets/images/ui.atlas", "ui.png\nsize: 4, 4\nbutton\nbounds: 0, 0, 4, 4\n");
    for name in ["dot", "drafts/road", "ui", "units/yeti"] {
        game.image(&format!("mods/winter/images/{name}.png"), [4, 4], BLUE);
    }
    assert_eq!(game.json(&["mods"])["mods"][0]["overrides"], json!(["button", "dot", "drafts/road", "ui"]));
}
