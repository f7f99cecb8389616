//! Pasting onto a sheet, and patching a sprite's data.

use crate::support::*;

fn items() -> Layer {
    base().image("items", &art(8, 4)).define(r#""items": (grid: (frame: (4, 4)))"#)
}

/// Its right half is clear.
fn sword() -> RgbaImage {
    painted(2, 2, |x, _| [RED, CLEAR][x as usize])
}

fn pasting(id: &str, at: &str) -> Layer {
    layer(id).image(id, &sword()).define(&format!(r#""items": (paste: [(from: "{id}", at: {at})])"#))
}

#[test]
fn pastes_replace_pixels_before_any_cut_and_add_up_under_an_hd_pack() {
    let sheet = pasted(pasted(art(8, 4), &sword(), 1, 1), &sword(), 6, 2);
    let mods = || [items(), pasting("a", "(1, 1)"), pasting("b", "(6, 2)")];
    assert_eq!(clean(mods()).frames("items"), columns(&sheet, 2));
    let recut = layer("recut").define(r#""items": (grid: (frame: (2, 4)))"#);
    assert_eq!(clean(mods().into_iter().chain([recut])).frames("items"), columns(&sheet, 4));
    let pixel_art = || layer("base").file("atlas.ron", r#"(groups: [(name: "default", filter: Nearest)])"#);
    for place in 1..=3 {
        let mut layers = Vec::from(mods());
        layers[0].files.extend(pixel_art().files);
        layers.insert(place, layer("hd").image("items", &enlarged(&art(8, 4), 2)));
        let built = clean(layers);
        assert_eq!((built.frames("items"), built.size("items")), (columns(&enlarged(&sheet, 2), 2), [4.0; 2]));
    }
}

#[test]
fn a_paste_goes_onto_a_source_and_onto_what_another_sprite_has_made() {
    let copy = r#""items": (from: "raw", paste: [(from: "dot", at: (0, 0))])"#;
    let built =
        clean([base().image("raw", &art(8, 4)).image("dot", &solid(1, 1, BLUE)).define(copy), pasting("a", "(4, 0)")]);
    assert_eq!(built.image("items"), pasted(pasted(art(8, 4), &solid(1, 1, BLUE), 0, 0), &sword(), 4, 0));
    assert_eq!(built.image("raw"), art(8, 4));
}

#[test]
fn a_wrong_paste_costs_only_its_own_definition() {
    let with = |definition: &str| layer("m").image("m", &sword()).define(definition);
    for (careless, code) in [
        (pasting("m", "(7, 0)"), ProblemCode::GridMismatch),
        (pasting("m", "(-1, 0)"), ProblemCode::DefinitionInvalid),
        (with(r#""items": (paste: [(from: "m", at: (0, 0)), (from: "n", at: (0, 0))])"#), ProblemCode::UnknownSource),
        (with(r#""items": (paste: [(from: "m", at: (0, 0))], frames: [9])"#), ProblemCode::FrameOutOfRange),
    ] {
        let built = build([items(), careless, pasting("z", "(4, 0)")]);
        assert_eq!(built.fault(code).mod_id.as_deref(), Some("m"));
        assert_eq!(built.frames("items"), columns(&pasted(art(8, 4), &sword(), 4, 0), 2));
    }
}

#[derive(Debug, PartialEq, serde::Deserialize)]
struct Stats {
    speed: u8,
    tags: Vec<String>,
}

#[test]
fn patches_of_data_add_up_and_a_wrong_step_is_skipped() {
    let tank = r#""tank": (data: (speed: 3, tags: [])), "scout": (from: "tank", patch: [Multiply("speed", 2)])"#;
    let layers = [
        base().image("tank", &art(2, 2)).define(tank),
        layer("fast").define(r#""tank": (patch: [Add("speed", 2), Append("tags", "fast")])"#),
        layer("m").define(r#""tank": (patch: [Set("speed", "high"), Add("speed", 1)])"#),
    ];
    let built = build_game(&game(layers), |reservations| _ = reservations.check_data::<Stats>("**"));
    assert_eq!(built.fault(ProblemCode::DataMismatch).mod_id.as_deref(), Some("m"));
    let stats = |name| built.sprite(name).data.as_ref().unwrap().read::<Stats>().unwrap();
    assert_eq!([stats("tank"), stats("scout")], [6, 12].map(|speed| Stats { speed, tags: vec!["fast".into()] }));
}

#[test]
fn later_data_starts_afresh_and_two_mods_that_set_one_field_are_in_conflict() {
    let set = |id: &str, speed: u8| layer(id).define(&format!(r#""tank": (patch: [Set("speed", {speed})])"#));
    let tank = || base().image("tank", &art(2, 2));
    let built = clean([tank(), set("a", 1), set("b", 2)]);
    assert_eq!(built.sprite("tank").data.as_ref().unwrap().text(), "(speed: 2)");
    let note = "`a` also changes `speed` in the data of `tank`, but `b` loads later and wins";
    assert_eq!(built.messages(ProblemCode::OverrideConflict), [note]);
    let built = clean([tank(), set("a", 1), layer("b").define(r#""tank": (data: 7)"#)]);
    assert_eq!(built.sprite("tank").data.as_ref().unwrap().text(), "7");
}

#[test]
fn a_templates_patch_reaches_a_sprite_once() {
    let units = || base().image("u/a", &art(2, 2)).define(r#""u/a": (data: (speed: 3)), "u/b": (from: "u/a")"#);
    let template = r#"{"u/{name}": (patch: [Multiply("speed", 2)])}"#;
    let built = clean([units(), layer("m").file("sprites/a.ron", template)]);
    assert_eq!(["u/a", "u/b"].map(|name| built.sprite(name).data.as_ref().unwrap().text()), ["(speed: 6)"; 2]);
}

#[test]
fn a_paste_that_is_covered_or_dropped_is_a_conflict() {
    let note = ["`a` also sets the same pixels of `items`, but `b` loads later and wins"];
    let conflicts =
        |last: Layer| clean([items(), pasting("a", "(1, 1)"), last]).messages(ProblemCode::OverrideConflict).join("");
    assert_eq!([conflicts(pasting("b", "(2, 2)"))], note);
    assert_eq!([conflicts(layer("b").image("b", &art(8, 4)).define(r#""items": (from: "b")"#))], note);
    assert_eq!(conflicts(pasting("b", "(3, 1)")), "");
}
