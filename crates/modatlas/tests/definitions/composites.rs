//! Layers and shapes.

use std::f64::consts::PI;

use crate::support::*;

#[test]
fn layers_are_centered_on_the_first_unless_placed_and_are_clipped() {
    let images = base().image("back", &art(6, 4)).image("dot", &solid(2, 2, RED));
    let built = clean([images.define(
        r#""centered": (layers: [(from: "back"), (from: "dot")]),
           "placed": (canvas: (8, 4), layers: [
               (from: "back", at: (0, 0)), (from: "dot", at: (-1, 3)), (from: "dot", at: (5, 0), size: (4, 1)),
           ])"#,
    )]);
    assert_eq!(built.image("centered"), pasted(art(6, 4), &solid(2, 2, RED), 2, 1));
    let placed = pasted(pasted(solid(8, 4, CLEAR), &art(6, 4), 0, 0), &row(&[RED]), 0, 3);
    assert_eq!(built.image("placed"), pasted(placed, &row(&[RED; 3]), 5, 0));
}

fn light(value: u8) -> f64 {
    let value = f64::from(value) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// One channel after a GPU has drawn `pixel` over it, on an sRGB target.
fn drawn_over(backdrop: f64, pixel: [u8; 4], channel: usize) -> f64 {
    let alpha = f64::from(pixel[3]) / 255.0;
    light(pixel[channel]) * alpha + backdrop * (1.0 - alpha)
}

#[test]
fn a_composite_looks_like_its_layers_stacked_as_sprites_on_any_backdrop() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut noise = || RgbaImage::from_fn(16, 16, |_, _| image::Rgba(random.u32(..).to_le_bytes()));
    let images = [noise(), noise(), noise()];
    let layers = base().image("a", &images[0]).image("b", &images[1]).image("c", &images[2]);
    let built = clean([layers.define(r#""all": (layers: [(from: "a"), (from: "b"), (from: "c")])"#)]);
    for (x, y, pixel) in built.image("all").enumerate_pixels() {
        for (backdrop, channel) in [0.0, 0.3, 1.0].into_iter().flat_map(|backdrop| [0, 1, 2].map(|c| (backdrop, c))) {
            let stacked = images.iter().fold(backdrop, |below, image| drawn_over(below, image[(x, y)].0, channel));
            assert!((drawn_over(backdrop, pixel.0, channel) - stacked).abs() < 0.007, "at {x}, {y}");
        }
    }
}

#[test]
fn add_and_multiply_blend_in_linear_light() {
    let built = clean([base().image("a", &row(&[[188, 137, 0, 255]])).define(
        r#""added": (layers: [(from: "a"), (from: "a", blend: Add)]),
           "multiplied": (layers: [(from: "a"), (from: "a", blend: Multiply)])"#,
    )]);
    assert_eq!(built.image("added"), row(&[[255, 188, 0, 255]]));
    assert_eq!(built.image("multiplied"), row(&[[138, 71, 0, 255]]));
}

#[test]
fn shapes_cover_their_exact_area_with_soft_edges() {
    let shapes = [
        ("Circle", [40, 40], PI * 400.0),
        ("Circle", [60, 20], PI * 300.0),
        ("Ring(width: 5)", [40, 40], PI * (400.0 - 225.0)),
        ("Rect(radius: 10)", [40, 30], 1200.0 - (4.0 - PI) * 100.0),
    ];
    for (shape, [width, height], area) in shapes {
        let entry = format!(r##""a": (canvas: ({width}, {height}), layers: [(shape: {shape}, color: "#ff0000")])"##);
        let image = clean([base().define(&entry)]).image("a");
        let covered: f64 = image.pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum();
        assert!((covered / area - 1.0).abs() < 0.005, "{shape} covers {covered}, not {area}");
        assert!(image.pixels().filter(|pixel| (1..255).contains(&pixel[3])).count() > 40, "{shape}");
        assert!(image.pixels().all(|pixel| pixel[3] == 0 || pixel.0[..3] == RED[..3]), "{shape}");
    }
    assert_eq!(clean([base().define(r#""a": (shape: Rect(), size: (3, 2))"#)]).image("a"), solid(3, 2, WHITE));
}

#[test]
fn a_portrait_of_a_ring_a_disc_an_icon_and_a_badge_is_one_frame() {
    let images = base().image("icon", &solid(4, 4, WHITE)).image("badge", &solid(6, 6, GREEN));
    let built = clean([images.define(
        r##""portrait": (canvas: (40, 40), layers: [
            (shape: Ring(width: 4), color: "#ff0000"),
            (shape: Circle, color: "#000000", size: (32, 32)),
            (from: "icon", size: (12, 12), edits: [Tint("#0000ff")]),
            (from: "badge", at: (34, 34)),
        ])"##,
    )]);
    let image = built.image("portrait");
    let places = [(0, 0), (20, 2), (20, 13), (20, 14), (39, 39)];
    assert_eq!(places.map(|at| image[at].0), [CLEAR, RED, BLACK, BLUE, GREEN]);
}

#[test]
fn a_composite_has_the_frames_and_timing_of_its_longest_layer() {
    let images = base().image("two", &row(&[WHITE, BLACK])).image("three", &row(&[RED, GREEN, BLUE]));
    let built = clean([images.define(
        r#""two": (strip: Horizontal, fps: 1), "three": (strip: Horizontal, fps: 10),
           "both": (canvas: (2, 1), layers: [(from: "two", at: (0, 0)), (from: "three", at: (1, 0))])"#,
    )]);
    assert_eq!(built.frames("both"), [row(&[WHITE, RED]), row(&[BLACK, GREEN]), row(&[WHITE, BLUE])]);
    assert_eq!(built.durations("both"), [100.0; 3]);
}

#[test]
fn a_layers_frames_of_different_sizes_align_on_its_anchor() {
    let images = base().image("big", &solid(3, 3, RED)).image("small", &row(&[BLUE]));
    let built = clean([images.define(r#""a": (layers: [(sequence: ["big", "small"], anchor: (0.0, -0.5))])"#)]);
    assert_eq!(built.frames("a")[1], pasted(solid(3, 3, CLEAR), &row(&[BLUE]), 1, 2));
}

#[test]
fn a_canvas_grows_to_its_layers_around_the_same_anchor_or_says_what_it_cuts_off() {
    let with = |more: &str| {
        let shadowed = format!(r#""a": (layers: [(from: "shadow", at: (2, -1)), ()], {more})"#);
        let low =
            base().image("a", &art(4, 4)).image("shadow", &solid(4, 4, BLACK)).define(r#""a": (anchor: (0, -0.5))"#);
        clean([low, layer("m").define(&shadowed)])
    };
    let grown = with("grow: true");
    assert_eq!(grown.image("a"), pasted(pasted(solid(6, 5, CLEAR), &solid(4, 4, BLACK), 2, 0), &art(4, 4), 0, 1));
    assert_eq!(grown.sprite("a").anchor, [2.0 / 6.0 - 0.5, -0.5]);
    let notes = ["", "grow: false", "grow: true", "canvas: (4, 4)"]
        .map(|more| with(more).messages(ProblemCode::LayerCutOff).len());
    assert_eq!(notes, [1, 0, 0, 0]);
}
