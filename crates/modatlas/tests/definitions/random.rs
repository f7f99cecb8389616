//! What holds for any mix of images and definitions.

use fastrand::Rng;

use crate::support::*;

const NAMES: [&str; 3] = ["a", "b", "c"];

/// A definition takes at most one from each list. `@` stands for a name, and `&` for a layer.
const PARTS: [&[&str]; 6] = [
    &[
        r#"from: "@""#,
        r#"from: "base:@""#,
        r#"sequence: ["@", "@"]"#,
        r#"pattern: "?""#,
        "layers: [&, &]",
        "canvas: (5, 3), layers: [(), &]",
        "shape: Ring(width: 1)",
    ],
    &["grid: (frame: (4, 4))", "grid: (frame: (2, 1.5), margin: 1, count: 2)", "strip: Horizontal"],
    &["frames: [1, 0]", "fps: 3", "durations_ms: [1, 2]"],
    &[
        "edits: [Turn(1)]",
        r#"edits: [Mask("@")]"#,
        "edits: [Crop(at: (1, 1), size: (0.1, 3))]",
        "edits: [Resize(size: (40, 0.001))]",
        r##"edits: [Outline(color: "#000000", width: 0.3), MaskCircle]"##,
    ],
    &["scale: 3", "scale: 0.0001", "scale: 1e9", "size: (3, 7)", "size: (1e9, 0.0001)"],
    &["nine_slice: (left: 1, top: 2)", "anchor: (1e9, -0.5)", "trim: false"],
];

fn definition(random: &mut Rng) -> String {
    let parts = PARTS.iter().filter_map(|choices| choices.get(random.usize(..choices.len() * 5 / 2)));
    let outline = parts.copied().collect::<Vec<_>>().join(", ");
    let filled = outline.chars().map(|letter| match letter {
        '@' => NAMES[random.usize(..3)].to_owned(),
        '&' => definition(random),
        _ => letter.to_string(),
    });
    format!("({})", filled.collect::<String>())
}

fn random_layer(id: &str, random: &mut Rng) -> Layer {
    let mut files = layer(id);
    for name in NAMES {
        if id == "base" || random.u8(..3) == 0 {
            let (width, height) = [(4, 4), (8, 4), (16, 8), (7, 7), (1, 9)][random.usize(..5)];
            files = files.image(name, &art(width, height));
        }
    }
    let entries =
        ["a", "b", "c", "{name}"].map(|key| random.bool().then(|| format!("{key:?}: {},", definition(random))));
    files.define(&entries.into_iter().flatten().collect::<String>())
}

#[test]
fn a_name_with_an_image_always_has_a_sound_sprite_and_each_error_has_its_place() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let mut game = game(["base", "m", "n"].map(|id| random_layer(id, &mut random)));
        game.limits.image_side = 64;
        let built = build_game(&game, |_| {});
        for sprite in NAMES.map(|name| built.sprite(name)) {
            assert_ne!(sprite.frames, built.0.placeholder.frames, "seed {seed}");
            let mut numbers = sprite.frames.iter().flat_map(|frame| frame.size.into_iter().chain(frame.duration_ms));
            assert!(numbers.all(|number| number.is_finite() && number > 0.0), "seed {seed}: {sprite:?}");
            let mut edges =
                sprite.nine_slice.iter().flat_map(|slice| [slice.left, slice.right, slice.top, slice.bottom]);
            assert!(edges.all(f32::is_finite), "seed {seed}: {sprite:?}");
        }
        let mut errors = built.0.problems.iter().filter(|problem| problem.is_error());
        assert!(errors.all(|error| error.mod_id.is_some() && error.line.is_some()), "seed {seed}");
    }
}
