//! Definitions that are valid, but can hardly be meant.

use crate::support::*;

fn with(entry: &str) -> Built {
    build([base().image("a", &art(4, 4)), layer("m").define(entry)])
}

#[test]
fn a_value_in_the_wrong_unit_gets_a_warning_with_the_right_one() {
    for (fields, remedy) in [
        ("edits: [Turn(90)]", "Turn(1)"),
        ("edits: [Turn(-180)]", "Turn(1)"),
        ("edits: [Opacity(50)]", "Opacity(0.5)"),
        ("edits: [Hue(0.5)]", "Hue(180)"),
        (r##"edits: [Tint("#ff000000")]"##, "#rrggbbaa"),
        ("anchor: (8, 16)", "anchor_px: (8, 16)"),
        ("grid: (frame: (2, 2)), fps: 250", "durations_ms"),
        ("grid: (frame: (2, 2)), duration_ms: 0.5", "1000 milliseconds"),
        ("scale: 200", "`size`"),
        ("layers: [(), (from: \"base:a\", edits: [Turn(90)])]", "Turn(1)"),
        ("fps: 8", "`grid`"),
    ] {
        let built = with(&format!("\"a\": ({fields})"));
        let problem = built.fault(ProblemCode::ValueDoubtful);
        assert!(problem.to_string().contains(remedy) && problem.line == Some(1), "{problem}");
    }
}

#[test]
fn ordinary_values_get_none() {
    for fields in
        ["edits: [Turn(-3), Opacity(2), Hue(0), Hue(-90)]", "anchor: (0, -1.5)", "grid: (frame: (2, 2)), fps: 60"]
    {
        with(&format!("\"a\": ({fields})")).clean();
    }
}

#[test]
fn any_placeholder_but_name_is_named() {
    for placeholder in ["{unit}", "{}", "{0}", "$name", "<name>", "%s", "*"] {
        let built = with(&format!(r#""red/{placeholder}": (from: "a")"#));
        assert!(built.fault(ProblemCode::ValueDoubtful).message.contains(placeholder));
    }
    with(r#""red/{name}": (from: "base:{name}"), "b": (pattern: "{a,z}")"#).clean();
}

#[test]
fn a_key_with_an_images_extension_is_no_override() {
    assert!(with(r#""a.png": (from: "a")"#).fault(ProblemCode::ValueDoubtful).message.contains("leaves `a`"));
}
