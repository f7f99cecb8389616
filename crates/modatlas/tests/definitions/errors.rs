//! An error costs one definition.

use modatlas::Problem;

use crate::support::*;

/// The one problem of a definition on the third line of a mod's file, between two good ones.
#[track_caller]
fn refused(definition: &str, code: ProblemCode) -> Problem {
    let entries =
        format!("\n\"before\": (from: \"knight\"),\n\"knight\": {definition},\n\"after\": (from: \"knight\")");
    let built = build([base().image("knight", &art(8, 4)).image("archer", &art(2, 2)), layer("m").define(&entries)]);
    let problem = built.fault(code);
    let place = (problem.mod_id.as_deref(), problem.file.as_deref(), problem.line, problem.sprite.as_deref());
    assert_eq!(place, (Some("m"), Some("sprites/all.ron"), Some(3), Some("knight")), "{definition}");
    assert!(["before", "knight", "after"].iter().all(|name| built.image(name) == art(8, 4)), "{definition}");
    problem.clone()
}

#[test]
fn a_cut_that_does_not_fit_gives_both_sizes() {
    for (definition, size) in [
        ("(grid: (frame: (3, 4)))", "3×4"),
        ("(grid: (frame: (9, 9)))", "9×9"),
        ("(grid: (frame: (4, 4), count: 3))", "4×4"),
        ("(strip: Vertical)", "8×8"),
        ("(edits: [Crop(at: (7, 0), size: (2, 2))])", "2×2"),
        ("(nine_slice: (left: 5, right: 5))", "10×0"),
    ] {
        let message = refused(definition, ProblemCode::GridMismatch).message;
        assert!(message.contains(size) && message.contains("8×4"), "{message}");
    }
}

#[test]
fn a_frame_out_of_range_gives_the_last_one() {
    let problem = refused("(strip: Horizontal, frames: [0, 2])", ProblemCode::FrameOutOfRange);
    assert_eq!(problem.message, "there is no frame 2: the last is 1");
}

#[test]
fn an_unknown_source_suggests_the_nearest() {
    for definition in [
        r#"(from: "arhcer")"#,
        r#"(from: "archer.png")"#,
        r#"(sequence: ["archer", "arche"])"#,
        r#"(layers: [(), (from: "units/archer")])"#,
        r#"(edits: [Mask("arhcer")])"#,
    ] {
        assert_eq!(refused(definition, ProblemCode::UnknownSource).hint, "did you mean `archer`?");
    }
    assert_eq!(refused(r#"(from: "bsae:archer")"#, ProblemCode::UnknownSource).hint, "did you mean `base`?");
    refused(r#"(from: "m:archer")"#, ProblemCode::UnknownSource);
    refused(r#"(pattern: "fx/*")"#, ProblemCode::UnknownSource);
}

#[test]
fn a_template_over_many_units_of_a_mod_uses_up_no_suggestions() {
    let many = (0..300).fold(layer("many"), |layer, number| layer.image(&format!("u/{number}"), &row(&[RED])));
    let low = base().image("archer", &row(&[RED])).define(r#""u/{name}": (trim: false), "z": (from: "arhcer")"#);
    assert_eq!(build([low, many]).fault(ProblemCode::UnknownSource).hint, "did you mean `archer`?");
}

#[test]
fn a_wrong_value_names_its_cause() {
    for (definition, cause) in [
        (r##"(edits: [Tint("#ff00")])"##, "\"#ff00\" is not a colour"),
        (r#"(edits: [Tint("red")])"#, "\"red\" is not a colour"),
        ("(edits: [Blur(3)])", "Blur"),
        ("(play: Bounce)", "Bounce"),
        ("(fps: 0)", "`fps` is 0"),
        ("(fps: inf)", "finite"),
        ("(anchor: (NaN, 0))", "finite"),
        ("(size: (1e39, 1))", "finite"),
        ("(frames: [-1])", "a frame's number"),
        ("(frames: [])", "at least one"),
        (r#"(fps: "12")"#, "float"),
        ("(fps: 1, duration_ms: 1)", "only one of `fps`"),
        (r#"(from: "archer", pattern: "*")"#, "only one of `from`"),
        ("(strip: Horizontal, durations_ms: [10, 20, 30])", "3 entries, but there are 2 frames"),
        (r#"(layers: [(sequence: ["archer", "archer"])], strip: Vertical)"#, "has 2 frames"),
        (r##"(edits: [TeamColor(color: "#ffffff")])"##, "one of `mask` and `ramp`"),
        ("(shape: Circle)", "needs a `size`"),
        ("(at: (1, 1))", "`layers`"),
        (r#"(from: "{name}")"#, "the key doesn't"),
        (r#"(pattern: "[a")"#, "[a"),
        ("12", "Expected"),
    ] {
        let message = refused(definition, ProblemCode::DefinitionInvalid).message;
        assert!(message.contains(cause), "{definition}: {message}");
    }
    assert_eq!(refused("(edits: [Greyscale])", ProblemCode::DefinitionInvalid).hint, "did you mean `Grayscale`?");
}

#[test]
fn a_cycle_is_printed_whole_and_reported_once() {
    let entries =
        "\"a\": (from: \"b\"),\n\"b\": (layers: [(from: \"c\")]),\n\"c\": (sequence: [\"a\"]),\n\"d\": (from: \"x\")";
    let built = build([base().image("x", &art(2, 2)).define(entries)]);
    let problem = built.fault(ProblemCode::DefinitionCycle);
    assert!(problem.message.ends_with("c → a → b → c"), "{problem}");
    assert_eq!((problem.line, built.names()), (Some(3), vec!["d", "x"]));
}

#[test]
fn a_layers_own_image_lets_two_sprites_swap() {
    let low = base().image("a", &row(&[RED])).image("b", &row(&[BLUE]));
    build([low.clone(), layer("m").define(r#""a": (from: "b"), "b": (from: "a")"#)])
        .fault(ProblemCode::DefinitionCycle);
    let built = clean([low, layer("m").define(r#""a": (from: "base:b"), "b": (from: "base:a")"#)]);
    assert_eq!((built.image("a"), built.image("b")), (row(&[BLUE]), row(&[RED])));
}

#[test]
fn what_is_made_from_a_broken_image_shows_the_placeholder_and_adds_no_error() {
    let built =
        build([base().file("images/a.png", "torn").define(r#""a": (fps: 1), "b": (from: "a", edits: [FlipX])"#)]);
    built.fault(ProblemCode::ImageUnreadable);
    assert_eq!(built.sprite("b").frames, built.0.placeholder.frames);
}
