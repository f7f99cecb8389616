//! Each edit's pixels.

use modatlas::{Edit, Pixmap, Request, Rgba};

use crate::support::*;

/// `image` after `edits`, which can name `mask` as `"mask"`.
#[track_caller]
fn masked(image: &RgbaImage, mask: &RgbaImage, edits: &str) -> RgbaImage {
    clean([base().image("a", image).image("mask", mask).define(&format!(r#""a": (edits: [{edits}])"#))]).image("a")
}

#[track_caller]
fn edited(image: &RgbaImage, edits: &str) -> RgbaImage {
    masked(image, image, edits)
}

#[test]
fn flips_and_turns_agree_with_the_image_crate() {
    let image = art(5, 3);
    assert_eq!(edited(&image, "FlipX"), imageops::flip_horizontal(&image));
    assert_eq!(edited(&image, "FlipY"), imageops::flip_vertical(&image));
    assert_eq!(edited(&image, "Turn(1)"), imageops::rotate90(&image));
    assert_eq!(edited(&image, "Turn(-2)"), imageops::rotate180(&image));
    assert_eq!(edited(&image, "Turn(-1)"), imageops::rotate270(&image));
    assert_eq!(edited(&image, "Turn(4)"), image);
}

#[test]
fn edits_apply_in_order_and_to_each_frame() {
    let built = clean([base()
        .image("a", &art(8, 4))
        .define(r#""a": (strip: Horizontal, edits: [Crop(at: (1, 0), size: (3, 2)), Turn(1)])"#)]);
    assert_eq!(built.frames("a"), [1, 5].map(|x| imageops::rotate90(&part(&art(8, 4), x, 0, 3, 2))));
    assert_eq!(built.size("a"), [2.0, 3.0]);
}

#[test]
fn a_linear_resize_averages_light_and_ignores_hidden_color() {
    assert_eq!(edited(&row(&[BLACK, WHITE]), "Resize(size: (1, 1))"), row(&[[188, 188, 188, 255]]));
    assert_eq!(edited(&row(&[RED, [0, 255, 0, 0]]), "Resize(size: (1, 1))"), row(&[[255, 0, 0, 128]]));
}

#[test]
fn a_resize_uses_the_groups_filter_unless_told_otherwise() {
    let image = row(&[BLACK, WHITE]);
    assert_eq!(edited(&image, "Resize(size: (6, 3), filter: Nearest)"), enlarged(&image, 3));
    let settings = r#"(groups: [(name: "pixels", sprites: ["px/*"], filter: Nearest)])"#;
    let built = clean([base().image("a", &image).file("atlas.ron", settings).define(
        r#""px/a": (from: "a", edits: [Resize(size: (6, 3))]),
           "px/b": (from: "a", edits: [Resize(size: (6, 3), filter: Linear)]),
           "b": (from: "a", edits: [Resize(size: (6, 3))])"#,
    )]);
    assert_eq!(built.image("px/a"), enlarged(&image, 3));
    assert_eq!(built.image("px/b"), built.image("b"));
    assert_ne!(built.image("px/a"), built.image("b"));
}

#[test]
fn tint_opacity_and_grayscale_work_in_linear_light() {
    let gray = [188, 188, 188, 255];
    assert_eq!(edited(&row(&[WHITE, gray]), r##"Tint("#ffbc0080")"##), row(&[[255, 188, 0, 128], [188, 138, 0, 128]]));
    assert_eq!(edited(&row(&[RED, [9, 9, 9, 100]]), "Opacity(0.25)"), row(&[[255, 0, 0, 64], [9, 9, 9, 25]]));
    assert_eq!(edited(&row(&[RED, GREEN, BLUE]), "Grayscale"), row(&[127, 220, 76].map(|v| [v, v, v, 255])));
}

#[test]
fn remap_swaps_exact_colors_at_any_alpha() {
    let image = row(&[RED, BLUE, [255, 0, 0, 100], [254, 0, 0, 255]]);
    let swapped = row(&[BLUE, RED, [0, 0, 255, 100], [254, 0, 0, 255]]);
    assert_eq!(edited(&image, r##"Remap({"#ff0000": "#0000FF", "#0000ff": "#ff0000"})"##), swapped);
}

#[test]
fn a_team_color_goes_through_a_mask_or_replaces_a_ramp() {
    let mask = row(&[WHITE, BLACK, CLEAR, [255, 255, 255, 127]]);
    let tinted = masked(&row(&[WHITE; 4]), &mask, r##"TeamColor(color: "#ff0000", mask: "mask")"##);
    assert_eq!(tinted, row(&[RED, WHITE, WHITE, [255, 188, 188, 255]]));
    let image = row(&[[255, 0, 255, 255], [128, 0, 128, 255], GREEN]);
    let shaded = edited(&image, r##"TeamColor(color: "#0000ff", ramp: ["#800080", "#ff00ff"])"##);
    assert_eq!(shaded, row(&[BLUE, [0, 0, 128, 255], GREEN]));
}

#[test]
fn an_outline_grows_the_frame_and_has_round_corners() {
    let built = clean([base().image("a", &row(&[RED])).define(r##""a": (edits: [Outline(color: "#0000ff")])"##)]);
    let corner = [0, 0, 255, 149];
    assert_eq!(built.image("a"), painted(3, 3, |x, y| [corner, BLUE, RED][(x % 2 + y % 2) as usize]));
    assert_eq!(built.size("a"), [3.0, 3.0]);
    let wide = edited(&row(&[RED]), r##"Outline(color: "#0000ff", width: 4)"##);
    assert_eq!((wide.dimensions(), wide[(0, 4)].0, wide[(0, 0)].0), ((9, 9), BLUE, CLEAR));
}

#[test]
fn masks_multiply_alpha() {
    let mask = row(&[BLACK, [0, 0, 0, 51], CLEAR]);
    assert_eq!(masked(&row(&[RED; 3]), &mask, r#"Mask("mask")"#), row(&[RED, [255, 0, 0, 51], CLEAR]));
    assert_eq!(masked(&solid(4, 4, RED), &row(&[[0, 0, 0, 51]]), r#"Mask("mask")"#), solid(4, 4, [255, 0, 0, 51]));
    let disc = edited(&solid(16, 16, RED), "MaskCircle");
    assert_eq!([(0, 0), (8, 8), (8, 1)].map(|at| disc[at].0), [CLEAR, RED, RED]);
}

#[test]
fn slices_follow_the_pixels_that_they_mark() {
    let built = clean([base().image("a", &art(8, 8)).define(
        r#""a": (nine_slice: (left: 1, right: 2, top: 3, bottom: 4)),
           "flipped": (from: "a", edits: [FlipX]),
           "turned": (from: "a", edits: [Turn(1)]),
           "resized": (from: "a", edits: [Resize(size: (16, 8))])"#,
    )]);
    assert_eq!(built.slices("flipped"), [2.0, 1.0, 3.0, 4.0]);
    assert_eq!(built.slices("turned"), [4.0, 3.0, 1.0, 2.0]);
    assert_eq!(built.slices("resized"), [2.0, 4.0, 3.0, 4.0]);
}

#[test]
fn a_mutation_applies_an_edit_as_a_definition_does_even_to_hd_art() {
    let edit = Edit::outline(Rgba(BLUE), 1.0);
    let low = base().image("a", &art(3, 3)).define(r##""defined": (from: "a", edits: [Outline(color: "#0000ff")])"##);
    let built = build_game(&game([low, layer("hd").image("a", &art(6, 6))]), |reservations| {
        let edit = edit.clone();
        reservations.add("mutated", Request::new("a").mutate(move |frame, at| edit.apply(frame, at.scale).unwrap()));
    })
    .clean();
    assert_eq!(built.image("mutated"), built.image("defined"));
    assert_eq!((built.image("mutated").width(), built.size("mutated")), (10, [5.0, 5.0]));
}

#[test]
fn an_edit_that_cannot_apply_is_an_error_and_leaves_the_frame() {
    let mut frame = Pixmap::new(2, 2);
    for edit in [
        Edit::crop([1.0, 1.0], [2.0, 2.0]),
        Edit::resize([1e6, 1e6], None),
        Edit::Opacity(f32::NAN),
        Edit::Mask("a".into()),
    ] {
        assert!(edit.apply(&mut frame, 1.0).is_err(), "{edit:?}");
    }
    assert_eq!(frame.size(), [2, 2]);
    assert!(Edit::MaskCircle.apply(&mut Pixmap::new(0, 3), 1.0).is_err());
}

#[test]
fn frames_chooses_from_a_mask_that_is_in_step_with_the_source() {
    let built = clean([base()
        .image("a", &row(&[RED; 3]))
        .image("mask", &row(&[CLEAR, CLEAR, [0, 0, 0, 51]]))
        .define(r#""mask": (strip: Horizontal), "a": (strip: Horizontal, frames: [2], edits: [Mask("mask")])"#)]);
    assert_eq!(built.image("a"), row(&[[255, 0, 0, 51]]));
}

#[test]
fn hue_turns_colours_and_colorize_keeps_their_brightness() {
    let colors = [RED, [200, 150, 100, 128], [90, 90, 90, 255], BLACK, WHITE];
    let all = r##""third": (from: "a", edits: [Hue(120)]), "back": (from: "a", edits: [Hue(-60)]), "gray": (from: "a", edits: [Grayscale]),
        "blue": (from: "a", edits: [Colorize("#2040ff")]), "both": (from: "blue", edits: [Grayscale]), "none": (from: "a", edits: [Colorize("#2040ff00")])"##;
    let built = clean([base().image("a", &row(&colors)).define(all)]);
    assert_eq!(built.image("third"), row(&[GREEN, [100, 200, 150, 128], colors[2], BLACK, WHITE]));
    assert_eq!((built.image("back")[(0, 0)].0, built.image("none")), ([255, 0, 255, 255], row(&colors)));
    assert!(built.image("both").iter().zip(&*built.image("gray")).all(|(one, other)| one.abs_diff(*other) <= 1));
    assert!(built.image("blue").pixels().take(3).all(|pixel| pixel[0] < pixel[1] && pixel[1] < pixel[2]));
}
