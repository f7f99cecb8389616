//! Definitions files as people save them.

use modatlas::{Catalog, Play};

use crate::support::*;

const TEXT: &str = "// Für später\r\n{\r\n\t\"Café\\\\B\": (from: \"A\", edits: [FlipX,],), /* ok */\r\n\t\"c\": (fps: 0),\r\n} // end";

fn with_text(text: impl AsRef<[u8]>) -> Built {
    build([base().image("a", &art(3, 2)).file("sprites/all.ron", text)])
}

#[test]
fn each_unicode_encoding_of_notepad_reads_alike() {
    let marked = format!("\u{feff}{TEXT}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in [TEXT.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let built = with_text(bytes);
        assert_eq!(built.image("café/b"), imageops::flip_horizontal(&art(3, 2)));
        assert_eq!(built.fault(ProblemCode::DefinitionInvalid).line, Some(4));
    }
}

#[test]
fn ansi_text_costs_only_the_names_that_hold_it() {
    let built = with_text(b"// F\xfcr\n{\"b\": (from: \"a\"), \"caf\xe9\": (from: \"a\")}");
    assert!(built.messages(ProblemCode::DefinitionInvalid)[0].ends_with("save the file as UTF-8"));
    assert_eq!(built.messages(ProblemCode::NotUtf8).len(), 1);
    assert_eq!(built.names(), ["a", "b"]);
}

#[test]
fn the_extension_that_notepad_adds_is_named() {
    let built = build([base().image("a", &art(3, 2)).file("sprites/all.ron.txt", "{}")]);
    assert!(built.fault(ProblemCode::DefinitionsUnreadable).message.contains("`.txt`"));
}

#[test]
fn an_empty_file_defines_nothing() {
    for text in ["", "\u{feff}", "// later\r\n", "{}", "#![enable(implicit_some)]\n{}"] {
        assert_eq!(with_text(text).clean().names(), ["a"], "{text}");
    }
}

#[test]
fn broken_syntax_costs_one_file_and_gives_its_line() {
    let files = base().image("a", &art(3, 2)).file("sprites/bad.ron", "{\n\"b\": (from: \"a\")\n\"c\": ()\n}");
    let built = build([files.define(r#""d": (from: "a")"#)]);
    let problem = built.fault(ProblemCode::DefinitionsUnreadable);
    assert_eq!((problem.file.as_deref(), problem.line), (Some("sprites/bad.ron"), Some(3)));
    assert_eq!(built.names(), ["a", "d"]);
}

#[test]
fn an_unknown_field_at_any_depth_is_a_warning_with_its_line_and_a_suggestion() {
    for (part, known) in [
        ("ancor: (0, 1)", "anchor"),
        ("grid: (frame: (3, 2), spaceing: 1)", "spacing"),
        ("edits: [Resize(size: (3, 2), filtr: Nearest)]", "filter"),
    ] {
        let built = with_text(format!("{{\n\"b\": (\nfrom: \"a\",\n{part},\n)}}"));
        let warning = built.fault(ProblemCode::UnknownField);
        assert_eq!((warning.line, &warning.hint), (Some(4), &format!("did you mean `{known}`?")));
        assert_eq!(built.image("b"), art(3, 2));
    }
}

#[test]
fn an_error_inside_a_long_definition_gives_its_own_line() {
    let built = with_text("{\n\"b\": // why\n(\nfrom: \"a\",\nedits: [\nFlipX,\nSparkle,\n])}");
    assert_eq!(built.fault(ProblemCode::DefinitionInvalid).line, Some(7));
}

#[test]
fn definitions_are_checked_with_no_image_loaded() {
    let game = game([base().file("images/a.png", "torn").define(r#""a": (fps: -1)"#)]);
    let codes: Vec<_> = Catalog::open(&game).unwrap().problems().iter().map(|problem| problem.code).collect();
    assert_eq!(codes, [ProblemCode::DefinitionInvalid]);
}

#[test]
fn the_definition_folder_is_found_in_any_spelling() {
    let files = base().image("a", &art(3, 2)).file("atlas.ron", r#"(definition_folder: "Data/Art/")"#);
    assert_eq!(clean([files.file("data/ART/b.RON", r#"{"b": (from: "a")}"#)]).image("b"), art(3, 2));
}

#[test]
fn the_file_with_every_field_loads() {
    let images = base().image("sheet", &art(8, 4)).image("tall", &art(4, 8)).image("spaced", &art(11, 6));
    let images =
        ["tile", "mask", "fx/fire_1", "fx/fire_2"].iter().fold(images, |all, name| all.image(name, &art(4, 4)));
    let units = clean([images.clone().file("sprites/all.ron", include_str!("fixtures/definitions/units.ron"))]);
    assert_eq!((units.sprite("pale/et").clips.len(), units.frames("pale/et/move").len()), (4, 6));
    let built = clean([images.file("sprites/all.ron", include_str!("fixtures/definitions/every_field.ron"))]);
    let found = built.names().into_iter().map(|name| (name, built.size(name), built.sprite(name).frames.len()));
    let expected = [
        ("colored", [4.0, 4.0], 1),
        ("fire", [2.0, 2.0], 2),
        ("fx/fire_1", [4.0, 4.0], 1),
        ("fx/fire_2", [4.0, 4.0], 1),
        ("gray/fire_1", [4.0, 4.0], 1),
        ("gray/fire_2", [4.0, 4.0], 1),
        ("listed", [8.0, 8.0], 3),
        ("moved", [5.0, 4.0], 1),
        ("panel", [4.0, 4.0], 1),
        ("portrait", [12.0, 10.0], 1),
        ("sheet", [4.0, 4.0], 2),
        ("spaced", [4.0, 4.0], 2),
        ("tall", [4.0, 4.0], 2),
        ("tile", [4.0, 4.0], 1),
        ("wide", [4.0, 4.0], 3),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
    let timing = ["sheet", "spaced", "tall"].map(|name| (built.sprite(name).play, built.durations(name)[1]));
    assert_eq!(timing, [(Play::PingPong, 100.0), (Play::Once, 20.0), (Play::Loop, 250.0)]);
}
