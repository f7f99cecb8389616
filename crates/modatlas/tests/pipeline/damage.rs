//! Damage costs only its own mod or sprite, and nothing outside a mod is read through it.

use std::fs;

use image::ImageFormat;
use modatlas::{BuildError, Catalog, Game, ProblemCode, Request, Reservations};

use crate::support::*;

/// A red `a` in the base, and a sound mod with a green `b`.
fn sound_game() -> Fixture {
    let fixture = Fixture::new();
    fixture.dot("assets/images/a.png", RED).dot("mods/sound/images/b.png", GREEN);
    fixture
}

#[test]
fn a_missing_base_is_fatal_and_says_where_it_was_sought() {
    let fixture = Fixture::new();
    let error = modatlas::build(&Game::at(fixture.path("nowhere")), &fixture.options, |_, _| {}).unwrap_err();
    assert!(matches!(error, BuildError::MissingBase(_)));
    assert_says(&error.to_string(), &["nowhere"]);
}

#[test]
fn what_is_wrong_with_an_image_is_said_in_plain_words() {
    let whole = |format| encode(&noise(1, 16, 16), format);
    let half = |format| whole(format)[..whole(format).len() / 2].to_vec();
    let (mut bad_checksum, mut from_xcode) = (whole(ImageFormat::Png), whole(ImageFormat::Png));
    bad_checksum[29] ^= 1;
    from_xcode.splice(8..8, *b"\0\0\0\x04CgBI\x50\0\x20\x06\x2c\xb8\x77\x66");
    for (extension, bytes, ending) in [
        ("png", bad_checksum, "while decoding IHDR chunk."),
        ("png", from_xcode, "CgBI chunk appeared before IHDR chunk"),
        ("png", half(ImageFormat::Png), "the file is cut short"),
        ("bmp", half(ImageFormat::Bmp), "the file is cut short"),
        ("tga", half(ImageFormat::Tga), "the file is cut short"),
    ] {
        let atlas = sound_game().write(&format!("mods/bad/images/a.{extension}"), bytes).build();
        let message = &only_problem(&atlas, ProblemCode::ImageUnreadable).message;
        assert!(message.ends_with(ending), "{message}");
    }
}

#[test]
fn a_truncated_zip_costs_only_its_mod() {
    let whole = zip(&[("images/a.png", dot(BLUE))]);
    for length in [0, 3, whole.len() / 2, whole.len() - 10] {
        let atlas = sound_game().write("mods/cut.zip", &whole[..length]).build();
        assert_eq!(blamed(only_problem(&atlas, ProblemCode::ModUnreadable)), ("cut", "cut.zip"));
        assert_eq!((atlas.mods.concat(), color(&atlas, "a")), ("sound".into(), RED));
    }
}

#[test]
fn no_damaged_byte_of_a_zip_gives_wrong_pixels_or_costs_another_mod() {
    let whole = zip(&[("images/a.png", dot(BLUE))]);
    let mut fixture = sound_game();
    fixture.game.threads = std::num::NonZeroUsize::new(1);
    for at in 0..whole.len() {
        let mut bytes = whole.clone();
        bytes[at] ^= 0xa5;
        let atlas = fixture.write("mods/hit.zip", bytes).build();
        assert!([RED, BLUE].iter().any(|&it| frame(&atlas, "a", 0) == solid(4, 4, it)), "byte {at}");
        assert_eq!(color(&atlas, "b"), GREEN);
    }
}

#[test]
fn a_manifest_that_does_not_parse_costs_only_its_mod_and_gives_line_and_column() {
    let fixture = sound_game();
    let atlas = fixture.manifest("bad", "(\n  name: \"é\", scale: big,\n)").dot("mods/bad/images/a.png", BLUE).build();
    let problem = only_problem(&atlas, ProblemCode::ManifestInvalid);
    assert_eq!((blamed(problem), problem.line, problem.column), (("bad", "mod.ron"), Some(2), Some(21)));
    assert_eq!((atlas.mods.concat(), color(&atlas, "a")), ("sound".into(), RED));
}

#[test]
fn a_manifest_nested_without_end_is_only_invalid() {
    let text = format!("(future: {})", "[(a: ".repeat(100_000));
    assert_eq!(verdict(&sound_game().manifest("deep", &text).stack(), "deep").code, ProblemCode::ManifestInvalid);
}

#[test]
fn settings_that_cannot_be_used_give_way_to_defaults() {
    for text in ["(exclude: 3)", r#"(exclude: ["[a"])"#, r#"(groups: [(name: "g", sprites: ["*"], mip_levels: 0)])"#] {
        let atlas = sound_game().write("assets/atlas.ron", text).build();
        assert_eq!(blamed(only_problem(&atlas, ProblemCode::SettingsInvalid)), ("base", "atlas.ron"));
        assert_eq!(names(&atlas), ["a", "b"]);
    }
}

#[test]
fn an_unreadable_image_is_one_problem_and_falls_back_to_the_layer_below() {
    for bytes in [vec![], "<html>".into(), dot(BLUE)[..20].to_vec(), half_written(32, 32)] {
        let fixture = sound_game();
        fixture.write("mods/bad/images/a.png", bytes).dot("mods/bad/images/c.png", BLUE);
        let atlas = fixture.build_with(|it| _ = it.add("copy", Request::new("a")));
        let problem = only_problem(&atlas, ProblemCode::ImageUnreadable);
        assert_eq!((blamed(problem), problem.sprite.as_deref()), (("bad", "images/a.png"), Some("a")));
        assert_eq!(["a", "copy", "c"].map(|name| color(&atlas, name)), [RED, RED, BLUE]);
        assert_eq!(&*atlas.get("a").unwrap().mod_id, "base");
    }
}

#[test]
fn an_unreadable_image_with_nothing_below_shows_the_placeholder() {
    let atlas = sound_game().write("mods/bad/images/new.png", half_written(32, 32)).build();
    only_problem(&atlas, ProblemCode::ImageUnreadable);
    assert!(is_placeholder(&atlas, "new") && !is_placeholder(&atlas, "a"));
}

#[test]
fn a_file_or_zip_that_vanishes_or_changes_after_listing_costs_only_its_sprites() {
    let other = zip(&[("images/longer_name.png", png(&noise(1, 9, 9))), ("images/a.png", dot(GREEN))]);
    for (path, replacement) in [("mods/m/images/a.png", None), ("mods/m.zip", None), ("mods/m.zip", Some(other))] {
        let fixture = sound_game();
        fixture.write(path, if path.ends_with("zip") { zip(&[("images/a.png", dot(BLUE))]) } else { dot(BLUE) });
        let catalog = Catalog::open(&fixture.game).unwrap();
        match replacement {
            Some(bytes) => _ = fixture.write(path, bytes),
            None => fixture.remove(path),
        }
        let atlas = catalog.load(Reservations::new(), &fixture.options).unwrap().resolve().unwrap();
        assert_eq!(blamed(only_problem(&atlas, ProblemCode::ImageUnreadable)), ("m", "images/a.png"));
        assert_eq!([color(&atlas, "a"), color(&atlas, "b")], [RED, GREEN]);
    }
}

#[test]
fn a_file_that_changes_size_between_its_header_and_its_pixels_costs_only_its_sprite() {
    let mut fixture = sound_game();
    fixture.game.threads = std::num::NonZeroUsize::new(1);
    // Too large to be read whole along with its header.
    fixture.image("mods/sound/images/b.png", &noise(2, 200, 200));
    let path = fixture.path("mods/sound/images/b.png");
    let swap = Request::new("a").mutate(move |_, _| fs::write(&path, png(&noise(1, 50, 50))).unwrap());
    let atlas = fixture.build_with(|it| _ = it.add("a", swap.clone()));
    assert_says(&only_problem(&atlas, ProblemCode::ImageUnreadable).message, &["changed"]);
    assert!(is_placeholder(&atlas, "b") && color(&atlas, "a") == RED);
}

#[test]
fn a_small_file_that_changes_after_its_header_was_read_loads_as_it_was() {
    let mut fixture = sound_game();
    fixture.game.threads = std::num::NonZeroUsize::new(1);
    let path = fixture.path("mods/sound/images/b.png");
    let swap = Request::new("a").mutate(move |_, _| fs::write(&path, png(&solid(9, 9, BLUE))).unwrap());
    let atlas = fixture.build_with(|it| _ = it.add("a", swap.clone()));
    assert_eq!((codes(&atlas), color(&atlas, "b")), (vec![], GREEN));
    assert_eq!(color(&fixture.build(), "b"), BLUE);
}

#[test]
fn a_mutation_that_panics_costs_only_its_sprite() {
    let atlas = sound_game().build_with(|it| _ = it.add("bad", Request::new("a").mutate(|_, _| panic!("too small"))));
    let problem = only_problem(&atlas, ProblemCode::MutationPanicked);
    assert_eq!(problem.sprite.as_deref(), Some("bad"));
    assert_says(&problem.message, &["too small"]);
    assert!(is_placeholder(&atlas, "bad") && color(&atlas, "a") == RED);
}

#[test]
fn paths_that_climb_or_are_absolute_are_not_read() {
    let fixture = Fixture::new();
    let paths =
        ["../images/a.png", "images/../../b.png", "/images/c.png", r"C:\images\d.png", r"..\e.png", "images/ok.png"];
    let atlas = fixture.write("mods/m.zip", zip(&paths.map(|path| (path, dot(RED))))).build();
    assert_eq!((names(&atlas), codes(&atlas)), (vec!["ok"], vec![ProblemCode::PathUnsafe; 5]));

    fixture.dot("mods/outside/x.png", RED).write("mods/load_order.ron", r#"(disabled: ["m", "outside"])"#);
    let atlas = fixture.manifest("nosy", r#"(image_folders: {"../outside": "", "..": ""})"#).build();
    assert!(atlas.sprites.is_empty());
    for path in ["../outside/x.png", "../mods/outside/x.png", fixture.path("mods/outside/x.png").to_str().unwrap()] {
        assert!(fixture.stack().file(path).is_none() && fixture.stack().file_in("nosy", path).is_none());
    }
}

#[test]
fn no_control_character_from_a_mod_reaches_a_message() {
    let fixture = Fixture::new();
    fixture.manifest("a", r#"(id: "a\u{1b}[2J", requires: {"b\u{7}\n\u{202e}\u{9b}": ""})"#);
    fixture.manifest("b", "(name: \u{1b}[2J)").manifest("c", r#"(version: "\u{1b}]x")"#);
    let atlas = fixture.write("mods/d.zip", zip(&[("images/\u{1b}[31m\r.png", vec![])])).build();
    assert_eq!(atlas.problems.len(), 4);
    for text in atlas.problems.iter().map(ToString::to_string) {
        assert!(!text.contains(|c: char| c.is_control() || c == '\u{202e}'), "{text:?}");
    }
}

#[cfg(unix)]
mod links {
    use super::*;

    fn link(fixture: &Fixture, path: &str, target: impl AsRef<std::path::Path>) {
        std::os::unix::fs::symlink(target, fixture.path(path)).unwrap();
    }

    fn make_pipe(fixture: &Fixture, path: &str) {
        assert!(std::process::Command::new("mkfifo").arg(fixture.path(path)).status().unwrap().success());
    }

    #[test]
    fn links_that_lead_out_or_loop_and_pipes_are_not_read() {
        let fixture = sound_game();
        fixture.dot("mods/sound_private/.keep", RED).dot("private/x.png", BLUE);
        link(&fixture, "mods/sound/images/file.png", fixture.path("private/x.png"));
        link(&fixture, "mods/sound/images/folder", "../../../private");
        link(&fixture, "mods/sound/images/neighbor.png", "../../sound_private/.keep");
        link(&fixture, "mods/sound/images/up", "..");
        link(&fixture, "mods/sound/images/self.png", "self.png");
        make_pipe(&fixture, "mods/sound/images/pipe.png");
        make_pipe(&fixture, "mods/sound/mod.ron");
        let atlas = fixture.build();
        assert_eq!((names(&atlas), codes(&atlas)), (vec!["a", "b"], vec![ProblemCode::PathUnsafe; 7]));
        assert!(fixture.stack().file("images/file.png").is_none());
    }

    #[test]
    fn a_pipe_in_the_place_of_a_zip_or_of_the_load_order_does_not_hang_the_build() {
        let fixture = sound_game();
        make_pipe(&fixture, "mods/pipe.zip");
        make_pipe(&fixture, "mods/load_order.ron");
        assert_eq!(codes(&fixture.build()), [ProblemCode::ModUnreadable]);
    }

    #[test]
    fn a_link_or_pipe_that_takes_a_listed_files_place_is_not_read() {
        let fixture = sound_game();
        fixture.dot("private/x.png", BLUE).dot("mods/sound/images/c.png", GREEN);
        let catalog = Catalog::open(&fixture.game).unwrap();
        fixture.remove("mods/sound/images/b.png");
        fixture.remove("mods/sound/images/c.png");
        link(&fixture, "mods/sound/images/b.png", fixture.path("private/x.png"));
        make_pipe(&fixture, "mods/sound/images/c.png");
        let atlas = catalog.load(Reservations::new(), &fixture.options).unwrap().resolve().unwrap();
        assert!(is_placeholder(&atlas, "b") && is_placeholder(&atlas, "c"));
    }

    #[test]
    fn links_within_a_mod_and_a_mod_that_is_a_link_work() {
        let fixture = sound_game();
        fixture.dot("work/art/x.png", BLUE).dot("work/images/plain.png", RED);
        link(&fixture, "work/images/file.png", "../art/x.png");
        link(&fixture, "work/images/folder", fixture.path("work/art"));
        link(&fixture, "mods/linked", "../work");
        let atlas = fixture.build_clean();
        assert_eq!(atlas.mods, ["linked", "sound"]);
        assert_eq!(["file", "folder/x", "plain"].map(|name| color(&atlas, name)), [BLUE, BLUE, RED]);
    }

    #[test]
    fn links_that_multiply_paths_cost_only_their_mod() {
        let fixture = sound_game();
        for depth in 0..12 {
            fixture.write(&format!("mods/maze/{depth}/.keep"), "");
            for name in ["left", "right"] {
                link(&fixture, &format!("mods/maze/{depth}/{name}"), format!("../{}", depth + 1));
            }
        }
        let atlas = fixture.build();
        assert_eq!(blamed(only_problem(&atlas, ProblemCode::LimitExceeded)).0, "maze");
        assert_eq!(names(&atlas), ["a", "b"]);
    }

    #[test]
    fn the_games_own_links_may_lead_anywhere() {
        let fixture = sound_game();
        fixture.dot("art/x.png", BLUE);
        link(&fixture, "assets/images/shared", "../../art");
        assert_eq!(color(&fixture.build_clean(), "shared/x"), BLUE);
    }

    #[test]
    fn a_mod_that_is_a_broken_link_is_reported() {
        let fixture = sound_game();
        link(&fixture, "mods/moved", "../gone");
        assert_eq!(blamed(only_problem(&fixture.build(), ProblemCode::ModUnreadable)).0, "moved");
    }
}
