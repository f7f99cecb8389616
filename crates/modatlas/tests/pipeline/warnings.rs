//! What would otherwise silently do nothing.

use image::ImageFormat;
use modatlas::ProblemCode;

use crate::support::*;

fn with_knight() -> Fixture {
    let fixture = Fixture::new();
    fixture.dot("assets/images/units/knight.png", RED);
    fixture
}

#[test]
fn a_layer_that_gives_no_sprites_is_told_where_its_images_are() {
    let atlas = with_knight().dot("mods/a/Textures/x.png", RED).dot("mods/a/art/y.png", RED).build();
    let problem = only_problem(&atlas, ProblemCode::NoSprites);
    assert_says(&problem.to_string(), &["a: ", "`Textures`", "`art`", "image_folders"]);

    let atlas = Fixture::new().dot("assets/textures/x.png", RED).build();
    assert_eq!(blamed(only_problem(&atlas, ProblemCode::NoSprites)).0, "base");
}

#[test]
fn a_preview_at_the_root_and_an_icon_are_fine() {
    let fixture = with_knight();
    fixture.dot("mods/a/preview.png", RED).dot("mods/a/meta/logo.png", RED);
    fixture.manifest("a", r#"(icon: "./Meta/logo.png")"#).build_clean();
}

#[test]
fn a_sprites_namesake_at_the_root_is_no_preview() {
    only_problem(&with_knight().dot("mods/a/knight.png", BLUE).build(), ProblemCode::NoSprites);
}

#[test]
fn a_mod_of_definitions_may_hold_screenshots() {
    let fixture = with_knight();
    fixture.write("mods/a/sprites/a.ron", r#"{"units/knight": (edits: [Grayscale])}"#);
    fixture.dot("mods/a/screenshots/1.png", RED).build_clean();
}

#[test]
fn new_names_that_look_like_misplaced_overrides_get_a_warning() {
    for path in ["images/knight.png", "images/unit/knight.png", "images/images/units/knight.png"] {
        let atlas = with_knight().dot(&format!("mods/a/{path}"), BLUE).build();
        let problem = only_problem(&atlas, ProblemCode::MisplacedOverride);
        assert_eq!(blamed(problem), ("a", path));
        assert_says(&problem.message, &["meant for `units/knight`"]);
    }
}

#[test]
fn a_mod_of_new_art_with_one_namesake_gets_none() {
    let fixture = with_knight();
    ["knight", "archer", "druid"]
        .iter()
        .for_each(|name| _ = fixture.dot(&format!("mods/a/images/elves/{name}.png"), RED));
    fixture.build_clean();
}

#[test]
fn paths_that_differ_only_in_case_get_a_warning() {
    let bytes = zip(&[("images/tree.png", dot(BLUE)), ("images/Tree.png", dot(RED))]);
    let atlas = Fixture::new().write("mods/a.zip", bytes).build();
    assert_eq!(blamed(only_problem(&atlas, ProblemCode::NameCase)), ("a", "images/Tree.png"));
    assert_eq!(color(&atlas, "tree"), BLUE);
}

#[test]
fn of_two_files_for_a_name_png_wins_and_then_the_later_path() {
    let fixture = Fixture::new();
    fixture.write("assets/images/a.bmp", encode(&solid(4, 4, RED), ImageFormat::Bmp));
    let atlas = fixture.write("assets/images/a.qoi", encode(&solid(4, 4, GREEN), ImageFormat::Qoi)).build();
    assert_eq!(blamed(only_problem(&atlas, ProblemCode::NameDuplicate)), ("base", "images/a.bmp"));
    assert_eq!(color(&atlas, "a"), GREEN);
    assert_eq!(color(&fixture.dot("assets/images/a.png", BLUE).build(), "a"), BLUE);
}

#[test]
fn a_name_with_a_colon_gets_a_warning() {
    let atlas =
        Fixture::new().write("mods/a.zip", zip(&[("images/ab:c.png", dot(RED)), ("images/d.png", dot(RED))])).build();
    assert_eq!(blamed(only_problem(&atlas, ProblemCode::NameInvalid)), ("a", "images/ab:c.png"));
    assert_eq!(names(&atlas), ["d"]);
}

#[test]
fn an_archive_that_is_not_a_zip_gets_a_warning() {
    for file in ["winter.rar", "Winter.7Z", "winter-1.2.tar.gz", "Winter.TAR.GZ"] {
        let atlas = Fixture::new().write(&format!("mods/{file}"), "").build();
        assert_eq!(blamed(only_problem(&atlas, ProblemCode::ArchiveUnsupported)), ("winter", file));
    }
}

#[test]
fn two_mods_that_replace_one_name_get_a_note_unless_they_are_related() {
    let fixture = with_knight();
    let atlas =
        fixture.dot("mods/a/images/units/knight.png", GREEN).dot("mods/b/images/units/knight.png", BLUE).build();
    assert_says(&only_problem(&atlas, ProblemCode::OverrideConflict).message, &["`a`", "`b`", "`units/knight`"]);
    fixture.manifest("b", r#"(after: ["a"])"#).build_clean();
}
