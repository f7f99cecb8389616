//! Finished art for a game that loads by path.

use image::ImageFormat;
use modatlas::internal::{Demand, ServedImage, ServedImages, Wanted};
use modatlas::{Pixmap, ProblemCode};

use crate::support::*;

const PATH: &str = "textures/hero.png";

/// Four frames of 8×8 in a row.
fn game() -> Fixture {
    let mut fixture = Fixture::new();
    fixture.game.by_path = Some(vec!["**".into()]);
    fixture.image("assets/textures/hero.png", &noise(1, 32, 8));
    fixture
}

fn make(fixture: &Fixture, path: &str) -> ServedImage {
    ServedImages::new(&fixture.stack()).make(&Wanted::Path(path.into()))
}

fn decoded(bytes: &[u8], format: ImageFormat) -> Pixmap {
    let image = image::load_from_memory_with_format(bytes, format).unwrap().into_rgba8();
    Pixmap::from_rgba(image.width(), image.height(), &image).unwrap()
}

#[track_caller]
fn served(fixture: &Fixture) -> Pixmap {
    decoded(&make(fixture, PATH).bytes.expect("a mod has a say"), ImageFormat::Png)
}

fn enlarged(image: &Pixmap, times: u32) -> Pixmap {
    Pixmap::from_fn(image.width() * times, image.height() * times, |x, y| image.get(x / times, y / times))
}

fn only_red(image: &Pixmap) -> Pixmap {
    Pixmap::from_fn(image.width(), image.height(), |x, y| [image.get(x, y)[0], 0, 0, image.get(x, y)[3]])
}

const RED_TINT: &str = r##"{"textures/hero": (edits: [Tint("#ff0000")])}"##;

#[test]
fn without_mods_the_file_stays_as_it_is_and_takes_no_room_on_a_page() {
    let mut fixture = game();
    let ServedImage { bytes, is_sharper, problems } = make(&fixture, PATH);
    assert_eq!((bytes, is_sharper, problems), (None, false, vec![]));
    fixture.options.demand = Demand::Groups(Default::default());
    let atlas = fixture.build_clean();
    assert_eq!(atlas.get("textures/hero").unwrap().size, [32.0, 8.0]);
    assert!(atlas.pages.iter().all(|page| page.width < 32));
}

#[test]
fn an_hd_image_in_another_format_and_an_edit_come_at_the_games_size() {
    let (fixture, art) = (game(), noise(2, 32, 8));
    let pack = zip(&[("HD Pack 1.0/Textures/Hero.qoi", encode(&enlarged(&art, 3), ImageFormat::Qoi))]);
    fixture.write("mods/hd.zip", pack);
    assert_eq!(served(&fixture), art);
    assert!(make(&fixture, PATH).is_sharper);
    fixture.write("mods/tint/sprites/a.ron", RED_TINT);
    assert_eq!(served(&fixture), only_red(&art));
    let atlas = fixture.build_with(|reservations| _ = reservations.include_path(PATH, modatlas::Filter::Nearest));
    assert_eq!(frame(&atlas, ":textures/hero.png", 0), enlarged(&only_red(&art), 3));
}

#[test]
fn frames_go_back_to_where_they_were_cut_whoever_has_cut_them() {
    let flipped = |art: &Pixmap| {
        Pixmap::from_fn(32, 8, |x, y| if x < 24 { art.get(x / 8 * 8 + 7 - x % 8, y) } else { art.get(x, y) })
    };
    let grid = "grid: (frame: (8, 8), count: 3), frames: [2, 0, 1]";
    for (in_base, in_mod) in [(grid, ""), ("", grid)] {
        let fixture = game();
        fixture.write("assets/sprites/a.ron", format!(r#"{{"textures/hero": ({in_base})}}"#));
        fixture.write("mods/flip/sprites/a.ron", format!(r#"{{"textures/hero": (edits: [FlipX], {in_mod})}}"#));
        assert_eq!(served(&fixture), flipped(&noise(1, 32, 8)));
        fixture.image("mods/hd/textures/hero.png", &enlarged(&noise(2, 32, 8), 2));
        assert_eq!(served(&fixture), flipped(&noise(2, 32, 8)));
    }
}

#[test]
fn separate_frames_that_fill_the_picture_are_laid_out_in_order() {
    let (fixture, colors) = (game(), [RED, GREEN, BLUE, CLEAR]);
    (0..)
        .zip(colors)
        .for_each(|(at, color)| _ = fixture.image(&format!("mods/a/images/f{at}.png"), &solid(8, 8, color)));
    fixture.write("mods/a/sprites/a.ron", r#"{"textures/hero": (pattern: "f*")}"#);
    assert_eq!(served(&fixture), Pixmap::from_fn(32, 8, |x, _| colors[x as usize / 8]));
}

#[test]
fn what_cannot_be_fitted_or_read_gives_way_alone_and_is_blamed() {
    use ProblemCode::{ImageUnfit, ImageUnreadable};
    let definition = |fields: &str| format!(r#"{{"textures/hero": ({fields})}}"#).into_bytes();
    for (file, bytes, code) in [
        (PATH, png(&noise(3, 33, 8)), ImageUnfit),
        (PATH, png(&noise(3, 64, 17)), ImageUnfit),
        (PATH, png(&noise(3, 40, 8)), ImageUnfit),
        (PATH, half_written(32, 8), ImageUnreadable),
        (PATH, Vec::new(), ImageUnreadable),
        ("sprites/a.ron", definition("edits: [Turn(1)]"), ImageUnfit),
        ("sprites/a.ron", definition(r##"edits: [Outline(color: "#000000")]"##), ImageUnfit),
    ] {
        let (fixture, art) = (game(), noise(2, 32, 8));
        fixture.image("mods/a/textures/hero.png", &enlarged(&art, 2));
        fixture.write(&format!("mods/b/{file}"), bytes).write("mods/c/sprites/a.ron", RED_TINT);
        assert_eq!(served(&fixture), only_red(&art), "{file}");
        let [problem] = &make(&fixture, PATH).problems[..] else { panic!("{:?}", make(&fixture, PATH).problems) };
        assert_eq!((problem.code, blamed(problem)), (code, ("b", file)));
        assert!(fixture.build().problems.contains(problem));
    }
}

#[test]
fn the_games_own_definition_that_changes_the_size_leaves_the_path_to_the_images() {
    let fixture = game();
    fixture.write("assets/sprites/a.ron", r#"{"textures/hero": (edits: [Turn(1)])}"#);
    assert_eq!(make(&fixture, PATH).bytes, None);
    fixture.image("mods/hd/textures/hero.png", &enlarged(&noise(2, 32, 8), 2));
    assert_eq!((served(&fixture), make(&fixture, PATH).problems), (noise(2, 32, 8), vec![]));
}

#[test]
fn each_path_keeps_its_format_and_its_own_art_where_names_would_clash() {
    use ImageFormat::{Bmp, Gif, Jpeg, Qoi, Tga, WebP};
    let fixture = game();
    fixture.dot("assets/images/sky.png", BLUE).dot("assets/sky.png", BLUE).dot("mods/a/sky.png", GREEN);
    let formats = [("jpg", Jpeg), ("bmp", Bmp), ("gif", Gif), ("tga", Tga), ("webp", WebP), ("qoi", Qoi)];
    for (extension, format) in formats {
        fixture.write(&format!("assets/sky.{extension}"), encode(&solid(8, 8, BLUE), format));
        // Whatever its name says.
        fixture.image(&format!("mods/a/sky.{extension}"), &solid(16, 16, RED));
    }
    for (extension, format) in formats {
        let image = decoded(&make(&fixture, &format!("sky.{extension}")).bytes.unwrap(), format);
        assert!(image.size() == [8, 8] && image.get(3, 3)[0] > 250 && image.get(3, 3)[2] < 5, "{extension}");
    }
    assert_eq!(make(&fixture, "images/sky.png").bytes, None);
    assert_eq!(decoded(&make(&fixture, "sky.png").bytes.unwrap(), ImageFormat::Png), solid(4, 4, GREEN));
    assert!(fixture.build().problems.iter().all(|problem| problem.code == ProblemCode::SizeChanged));
}

#[test]
fn a_grid_has_the_cells_that_were_asked_for_however_many_frames_a_mod_has() {
    let grid = |fixture: &Fixture| {
        let made = ServedImages::new(&fixture.stack()).make(&Wanted::Grid("Burst".into(), [2, 2]));
        decoded(&made.bytes.unwrap(), ImageFormat::Png)
    };
    let strip =
        |colors: &[Color], side| Pixmap::from_fn(side * colors.len() as u32, side, |x, _| colors[(x / side) as usize]);
    let cells = |colors: [Color; 4], side| {
        Pixmap::from_fn(2 * side, 2 * side, |x, y| colors[(x / side + y / side * 2) as usize])
    };
    let fixture = Fixture::new();
    fixture.image("assets/images/burst.png", &strip(&[RED, GREEN, BLUE, CLEAR], 4));
    fixture.write("assets/sprites/a.ron", r#"{"burst": (strip: Horizontal, fps: 10)}"#);
    assert_eq!(grid(&fixture), cells([RED, GREEN, BLUE, CLEAR], 4));
    fixture.image("mods/a/images/burst.png", &strip(&[BLUE, RED], 8));
    assert_eq!(grid(&fixture), cells([BLUE, BLUE, RED, RED], 8));
    fixture.write("mods/b/sprites/a.ron", r#"{"burst": (durations_ms: [300, 100])}"#);
    fixture.write("mods/c/images/burst.png", half_written(16, 8));
    assert_eq!(grid(&fixture), cells([BLUE, BLUE, BLUE, RED], 8));
}

#[test]
fn a_paste_shows_by_path_whatever_cuts_the_image() {
    let fixture = game();
    fixture.write("assets/sprites/a.ron", r#"{"textures/hero": (grid: (frame: (8, 8), count: 2))}"#);
    fixture.write("mods/m/sprites/a.ron", r#"{"textures/hero": (paste: [(from: "dot", at: (26, 2))])}"#);
    fixture.dot("mods/m/images/dot.png", RED);
    let is_dot = |x, y| (26..30).contains(&x) && (2..6).contains(&y);
    let sheet = noise(1, 32, 8);
    assert_eq!(served(&fixture), Pixmap::from_fn(32, 8, |x, y| if is_dot(x, y) { RED } else { sheet.get(x, y) }));
}

#[test]
fn a_paste_and_a_composite_add_up_under_an_hd_pack() {
    let (fixture, art) = (game(), noise(2, 32, 8));
    fixture.write("mods/a/sprites/a.ron", r#"{"textures/hero": (paste: [(from: "red", at: (0, 0))])}"#);
    fixture.write("mods/b/sprites/a.ron", r#"{"textures/hero": (layers: [(), (from: "blue", at: (8, 4))])}"#);
    fixture.dot("mods/a/images/red.png", RED).dot("mods/b/images/blue.png", BLUE);
    fixture.image("mods/hd/textures/hero.png", &enlarged(&art, 2));
    let expected = Pixmap::from_fn(32, 8, |x, y| match (x / 4, y / 4) {
        (0, 0) => RED,
        (2, 1) => BLUE,
        _ => art.get(x, y),
    });
    assert_eq!(served(&fixture), expected);
}
