//! Definitions written at random.

use fastrand::Rng;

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
    &[
        "nine_slice: (left: 1, top: 2)",
        "anchor: (1e9, -0.5)",
        "trim: false",
        r#"team: (mask: "@")"#,
        r##"team: (ramp: ["#ff0000"])"##,
    ],
];

pub fn definition(names: &[&str], random: &mut Rng) -> String {
    let parts = PARTS.iter().filter_map(|choices| choices.get(random.usize(..choices.len() * 5 / 2)));
    let outline = parts.copied().collect::<Vec<_>>().join(", ");
    let filled = outline.chars().map(|letter| match letter {
        '@' => names[random.usize(..names.len())].to_owned(),
        '&' => definition(names, random),
        _ => letter.to_string(),
    });
    format!("({})", filled.collect::<String>())
}
