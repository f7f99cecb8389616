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

#[test]
fn art_outside_the_image_folders_is_counted_though_some_lies_within() {
    let fixture = with_knight();
    fixture.dot("mods/a/images/new.png", RED).dot("mods/a/docs/1.png", RED).dot("mods/a/preview.png", RED);
    (0..5).for_each(|number| _ = fixture.dot(&format!("mods/a/Images.Units/{number}.png"), RED));
    let atlas = fixture.build();
    assert_says(
        &only_problem(&atlas, ProblemCode::FileUnused).to_string(),
        &["4 more", "`Images.Units`", "image_folders"],
    );
}

#[test]
fn an_image_that_the_game_reads_by_itself_is_in_its_place() {
    let fixture = with_knight();
    fixture
        .dot("assets/fonts/page.png", RED)
        .dot("mods/a/fonts/other.png", RED)
        .dot("mods/a/images/new.png", RED)
        .build_clean();
}

#[test]
fn a_file_that_is_not_read_for_its_name_or_place_is_told_why() {
    let definitions = r#"{"units/knight": (edits: [FlipX])}"#;
    for (path, cause) in [
        ("m/images/units/knight.png.png", "two extensions"),
        ("m/images/units/knight.png.txt", "Windows hides"),
        ("m/images/units/knight", "no extension"),
        ("m/images/units/knight.psd", "save it as PNG"),
        ("m/images/new.dds", "save it as PNG"),
        ("m/images/new.plist", "as JSON"),
        ("m/mod.ron.txt", "call it `mod.ron`"),
        ("m/mod.txt", "call it `mod.ron`"),
        ("m/images/mod.ron", "move it to the root"),
        ("m/atlas.ron", "only the base's"),
        ("m/images/knight.ron", "below `sprites`"),
        ("m/sprite/all.ron", "below `sprites`"),
        ("m/sprites/all.txt", "`.ron` file"),
        ("m/sprites/all", "`.ron` file"),
        ("m/mod (1).ron", "call it `mod.ron`"),
        ("loadorder.ron", "`load_order.ron`"),
        ("knight.png", "belongs to no mod"),
        ("load_order.ron.txt", "Windows hides"),
    ] {
        let fixture = with_knight();
        let content = if path.ends_with(".png") { dot(BLUE) } else { definitions.into() };
        let atlas = fixture.dot("mods/m/images/other.png", RED).write(&format!("mods/{path}"), content).build();
        assert_says(
            &only_problem(&atlas, ProblemCode::FileUnused).to_string(),
            &[path.trim_start_matches("m/"), cause],
        );
    }
}

#[test]
fn one_override_in_its_place_hides_no_others() {
    let fixture = with_knight();
    for name in ["stone", "sand"] {
        fixture
            .dot(&format!("assets/images/tiles/{name}.png"), RED)
            .dot(&format!("mods/a/images/blocks/{name}.png"), BLUE);
    }
    let atlas = fixture.dot("mods/a/images/units/knight.png", BLUE).build();
    assert_says(
        &only_problem(&atlas, ProblemCode::MisplacedOverride).message,
        &["2 of the 2 in `blocks`", "`tiles/sand`"],
    );
}

#[test]
fn a_name_that_is_nearly_an_override_is_told_which() {
    use ProblemCode::{MisplacedOverride, NameDoubtful};
    for (name, code) in [
        ("red dragon", MisplacedOverride),
        ("red_dragon (1)", MisplacedOverride),
        ("red_dragon - Copy", MisplacedOverride),
        ("red_dragon@2x", MisplacedOverride),
        ("red_dargon", NameDoubtful),
        ("red_dragons", NameDoubtful),
    ] {
        let fixture = Fixture::new();
        let atlas =
            fixture.dot("assets/images/red_dragon.png", RED).dot(&format!("mods/a/images/{name}.png"), BLUE).build();
        assert_says(&only_problem(&atlas, code).message, &["meant for `red_dragon`"]);
    }
}

#[test]
fn another_number_or_direction_is_no_slip() {
    let fixture = Fixture::new();
    fixture.dot("assets/images/wall_1.png", RED).dot("assets/images/road-ne.png", RED);
    fixture.dot("mods/a/images/wall_2.png", RED).dot("mods/a/images/road-nw.png", RED).build_clean();
}

#[test]
fn a_conflicts_note_names_the_mod_whose_image_is_used() {
    let fixture = with_knight();
    fixture.dot("mods/a/images/units/knight.png", GREEN).dot("mods/b/images/units/knight.png", BLUE);
    let atlas = fixture.write("mods/c/images/units/knight.png", half_written(32, 32)).build();
    let notes = atlas.problems.iter().filter(|problem| problem.code == ProblemCode::OverrideConflict);
    let notes: Vec<_> = notes.map(|note| &*note.message).collect();
    assert!(
        notes.len() == 2 && notes.iter().all(|note| note.contains("`b` wins") || note.contains("`b` loads later")),
        "{notes:?}"
    );
}
