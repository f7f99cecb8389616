//! What two unrelated mods both give one name.

use modatlas::{Atlas, ProblemCode};

use crate::support::*;

/// The base has a strip `knight` and a `dot`. The mods `a`, `b`, … each have one definition of the knight.
fn with_definitions(definitions: &[&str]) -> Fixture {
    let fixture = Fixture::new();
    fixture.image("assets/images/knight.png", &noise(0, 8, 4)).dot("assets/images/dot.png", RED);
    fixture.write("assets/sprites/a.ron", r#"{"knight": (strip: Horizontal, fps: 1, data: 0)}"#);
    for (id, definition) in ('a'..).zip(definitions) {
        fixture.write(&format!("mods/{id}/sprites/a.ron"), format!("{{\n\"knight\": ({definition})}}"));
    }
    fixture
}

fn notes(atlas: &Atlas) -> Vec<&str> {
    let notes = atlas.problems.iter().filter(|problem| problem.code == ProblemCode::OverrideConflict);
    notes.map(|note| &*note.message).collect()
}

#[test]
fn two_values_of_one_property_get_a_note_unless_the_mods_are_related() {
    for (lower, upper, words) in [
        ("data: (cost: 20)", "data: (strength: 9)", "sets the `data` of"),
        ("fps: 5", "duration_ms: 300", "sets the timing of"),
        ("play: Once", "play: PingPong", "sets the `play` of"),
        ("anchor: (0, 0.5)", "anchor_px: (1, 1)", "sets the anchor of"),
        ("size: (2, 2)", "size: (3, 3)", "sets the `size` of"),
        ("scale: 2", "scale: 4", "sets the `scale` of"),
        ("nine_slice: (left: 1)", "nine_slice: (top: 1)", "sets the `nine_slice` of"),
        ("facings: 1", "facings: 2", "sets the `facings` of"),
        (r#"events: {0: "step"}"#, r#"events: {1: "hit"}"#, "sets the `events` of"),
        (r#"points: {"hand": (1, 1)}"#, r#"points: {"hand": (2, 2)}"#, "sets the `points` of"),
        (r##"team: (ramp: ["#ff00ff"])"##, r##"team: (ramp: ["#00ff00"])"##, "sets the `team` of"),
        ("trim: false", "trim: true", "sets the `trim` of"),
        ("pack: false", "pack: true", "sets the `pack` of"),
        ("grid: (frame: (2, 2))", "grid: (frame: (2, 4))", "sets the cut of"),
        (r#"from: "dot""#, r#"from: "dot", edits: [FlipX]"#, "has"),
    ] {
        let fixture = with_definitions(&[lower, upper]);
        let atlas = fixture.build();
        let note = only_problem(&atlas, ProblemCode::OverrideConflict);
        assert_eq!(note.message, format!("`a` also {words} `knight`, but `b` loads later and wins"));
        assert_eq!((blamed(note), note.line), (("b", "sprites/a.ron"), Some(2)));
        fixture.manifest("a", r#"(before: ["b"])"#).build_clean();
    }
}

#[test]
fn where_nothing_is_lost_there_is_no_note() {
    for pair in [
        ["data: 1", "data: 1"],
        ["data: 1", "fps: 5"],
        ["edits: [FlipX]", "edits: [FlipY]"],
        [r#"points: {"hand": (1, 1)}"#, r#"points: {"foot": (2, 2)}"#],
    ] {
        with_definitions(&pair).build_clean();
    }
}

#[test]
fn the_note_names_the_mod_whose_value_is_used() {
    let fixture = with_definitions(&["data: 1", "data: 2", r#"data: "three""#, "data: 4, frames: [9]"]);
    let atlas = fixture.build_with(|reservations| _ = reservations.check_data::<u32>("knight"));
    assert_eq!(notes(&atlas), ["`a` also sets the `data` of `knight`, but `b` loads later and wins"]);
}

#[test]
fn an_image_competes_with_a_definition_that_takes_other_pixels() {
    for (definitions, painter) in [([r#"from: "dot""#, ""], "b"), (["", r#"from: "dot""#], "a")] {
        let fixture = with_definitions(&definitions);
        let atlas = fixture.dot(&format!("mods/{painter}/images/knight.png"), BLUE).build();
        assert_eq!(notes(&atlas), ["`a` also has `knight`, but `b` loads later and wins"]);
    }
}

#[test]
fn templates_and_clips_take_part_and_one_note_lists_all_its_sprites() {
    let fixture = with_definitions(&[r#"clips: {"move": (start: 0, fps: 2)}"#, r#"clips: {"move": (fps: 3)}"#]);
    fixture.write("mods/c/sprites/a.ron", r#"{"{name}": (data: 1)}"#);
    let atlas = fixture.write("mods/d/sprites/a.ron", r#"{"{name}": (data: 2)}"#).build();
    let sprites: Vec<_> = atlas.problems.iter().map(|note| Vec::from_iter(note.sprites())).collect();
    assert_eq!(sprites, [vec!["knight/move"], vec!["dot", "knight"]], "{:#?}", atlas.problems);
}
