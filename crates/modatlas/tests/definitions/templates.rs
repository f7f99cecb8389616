//! Keys that hold `{name}`.

use crate::support::*;

#[test]
fn one_line_anchors_every_unit_in_any_folder_and_from_any_layer() {
    let dot = row(&[RED]);
    let low = base().image("units/a", &dot).image("units/deep/b", &dot).image("tiles/c", &dot);
    let built = clean([
        low.define(r#""units/{name}": (anchor: (0.0, -0.5))"#),
        layer("more").image("units/drawn", &dot).define(r#""units/derived": (from: "tiles/c")"#),
    ]);
    for name in ["units/a", "units/deep/b", "units/drawn", "units/derived"] {
        assert_eq!(built.sprite(name).anchor, [0.0, -0.5], "{name}");
    }
    assert_eq!(built.sprite("tiles/c").anchor, [0.0, 0.0]);
}

#[test]
fn one_line_makes_a_variant_of_every_unit_from_any_layer() {
    let built = clean([
        base().image("units/a", &row(&[WHITE, GREEN])).define(
            r##""units/a": (strip: Horizontal, fps: 5),
                "red/{name}": (from: "units/{name}", edits: [Remap({"#ffffff": "#ff0000"})])"##,
        ),
        layer("more").image("units/big/b", &row(&[BLUE, WHITE])),
    ]);
    assert_eq!(built.names(), ["red/a", "red/big/b", "units/a", "units/big/b"]);
    assert_eq!((built.frames("red/a"), built.durations("red/a")), (vec![row(&[RED]), row(&[GREEN])], vec![200.0; 2]));
    assert_eq!(built.image("red/big/b"), row(&[BLUE, RED]));
}

#[test]
fn a_template_applies_before_its_layers_exact_keys_and_after_lower_ones() {
    let low = base().image("a", &art(3, 2)).define(r#""a": (edits: [Turn(1)]), "{name}": (edits: [FlipX])"#);
    let expected = imageops::rotate90(&imageops::flip_horizontal(&art(3, 2)));
    assert_eq!(clean([low.clone()]).image("a"), expected);
    let built = clean([low, layer("top").define(r#""{name}": (edits: [Crop(size: (1, 2))])"#)]);
    assert_eq!(built.image("a"), part(&expected, 0, 0, 1, 2));
}

#[test]
fn a_templates_properties_survive_a_fresh_start_and_its_edits_do_not() {
    let built = clean([base().image("u/a", &art(4, 2)).image("u/b", &art(4, 2)).define(
        r#""u/{name}": (anchor: (0.5, 0.5), fps: 4, edits: [FlipY]),
           "u/a": (strip: Horizontal),
           "u/b": (strip: Horizontal, fps: 10)"#,
    )]);
    assert_eq!(built.frames("u/a"), columns(&art(4, 2), 2));
    assert_eq!((built.sprite("u/a").anchor, built.durations("u/a")), ([0.5, 0.5], vec![250.0; 2]));
    assert_eq!(built.durations("u/b"), [100.0; 2]);
}

#[test]
fn a_templates_properties_outlive_a_cancelled_definition() {
    let built = clean([
        base().image("x", &art(2, 2)).define(r#""u/{name}": (anchor: (0.5, 0.5)), "u/a": (from: "x")"#),
        layer("drawn").image("u/a", &art(2, 2)),
        layer("again").define(r#""u/a": (from: "x")"#),
    ]);
    assert_eq!(built.sprite("u/a").anchor, [0.5, 0.5]);
}

#[test]
fn an_exact_grid_excuses_a_sheet_from_a_templates_grid() {
    let images = base().image("u/a", &art(8, 4)).image("u/odd", &art(6, 3));
    let built = clean([images.define(r#""u/{name}": (grid: (frame: (4, 4))), "u/odd": (grid: (frame: (3, 3)))"#)]);
    assert_eq!((built.frames("u/a"), built.frames("u/odd")), (columns(&art(8, 4), 2), columns(&art(6, 3), 2)));
}

#[test]
fn what_a_template_makes_is_no_source_for_templates() {
    let entries = r#""x/{name}": (from: "{name}"), "y/{name}": (from: "x/{name}"), "z": (from: "x/a")"#;
    let built = clean([base().image("a", &art(2, 2)).define(entries)]);
    assert_eq!(built.names(), ["a", "x/a", "x/z", "z"]);
    assert_eq!(built.image("z"), art(2, 2));
}

#[test]
fn a_template_skips_names_that_lack_one_of_its_inputs() {
    let white = row(&[WHITE, WHITE]);
    let low = base().image("u/a", &white).image("u/b", &white).image("masks/a", &row(&[WHITE, CLEAR])).define(
        r##""red/{name}": (from: "u/{name}", edits: [TeamColor(color: "#ff0000", mask: "masks/{name}")]),
            "old/{name}": (from: "base:u/{name}")"##,
    );
    let built = clean([low, layer("more").image("u/c", &white)]);
    assert_eq!(built.names(), ["masks/a", "old/a", "old/b", "red/a", "u/a", "u/b", "u/c"]);
    assert_eq!(built.image("red/a"), row(&[RED, WHITE]));
}

#[test]
fn a_template_with_a_pattern_animates_each_set_of_files() {
    let images = base().image("fx/big_fire_1", &row(&[RED])).image("fx/big_fire_2", &row(&[GREEN]));
    let built = clean([images.image("fx/ice_1", &row(&[BLUE])).define(r#""anim/{name}": (pattern: "fx/{name}_*")"#)]);
    assert_eq!(built.frames("anim/big_fire"), [row(&[RED]), row(&[GREEN])]);
    assert_eq!(built.image("anim/ice"), row(&[BLUE]));
}

#[test]
fn an_image_replaces_what_a_template_makes() {
    let low = base().image("u/a", &row(&[WHITE])).define(r#""red/{name}": (from: "u/{name}", edits: [Opacity(0.5)])"#);
    assert_eq!(clean([low, layer("drawn").image("red/a", &row(&[RED]))]).image("red/a"), row(&[RED]));
}

#[test]
fn an_optional_layer_is_left_out_where_it_is_missing() {
    let template = r#""t/{name}": (layers: [(from: "hats/{name}", optional: true), (from: "u/{name}", at: (0, 0))])"#;
    let images = base().image("u/a", &row(&[RED])).image("u/b", &row(&[RED])).image("hats/a", &row(&[BLUE, BLUE]));
    let built = clean([images.define(template)]);
    assert_eq!((built.image("t/a"), built.image("t/b"), built.0.problems.len()), (row(&[RED, BLUE]), row(&[RED]), 0));
}

#[test]
fn a_template_says_what_it_skips_and_when_it_matches_nothing() {
    let images = ["a", "b", "c", "d", "e"].iter().fold(base(), |all, name| all.image(&format!("u/{name}"), &art(2, 2)));
    let templates = r#""t/{name}": (from: "u/{name}", edits: [Mask("m/{name}")]), "unit/{name}": (fps: 1)"#;
    let built = clean([images.image("m/b", &art(2, 2)).define(templates)]);
    let skipped = "the template `t/{name}` skips `t/a` for want of `m/a`, `t/c` for want of `m/c`, `t/d` for want of `m/d`, and 1 more";
    assert_eq!(built.messages(ProblemCode::TemplateSkipped), [skipped]);
    assert_eq!(
        built.messages(ProblemCode::TemplateUnused),
        ["the template `unit/{name}` does nothing, since no name matches `unit/{name}`"]
    );
}
