//! The orders in which facings can be drawn.

use crate::support::*;

fn faced(frames: u32, fields: &str) -> Built {
    build([base().image("a", &numbered(0..frames, 4)).define(&format!(r#""a": (strip: Horizontal, {fields})"#))])
}

#[test]
fn every_order_comes_out_clockwise_from_north() {
    let orders: [(u32, &str, &[i32], f32); 9] = [
        (4, "4", &[0, 1, 2, 3], 0.0),
        (4, "(count: 4, clockwise: false)", &[0, 3, 2, 1], 0.0),
        (4, "(count: 4, first: East)", &[3, 0, 1, 2], 0.0),
        (4, "(order: [South, West, East, North])", &[3, 2, 0, 1], 0.0),
        (5, "(count: 8, mirror: true)", &[0, 1, 2, 3, 4, -103, -102, -101], 0.0),
        (3, "(order: [South, West, North], mirror: true)", &[2, -101, 0, 1], 0.0),
        (1, "(count: 2, first: East, mirror: true)", &[0, -100], 90.0),
        (6, "(count: 6, first: East)", &[5, 0, 1, 2, 3, 4], 30.0),
        (4, "(count: 2, interleaved: true)", &[0, 2, 1, 3], 0.0),
    ];
    for (frames, facings, numbers, first) in orders {
        let built = faced(frames, &format!("facings: {facings}")).clean();
        assert_eq!((&built.numbers("a")[..], built.sprite("a").first_facing), (numbers, first), "{facings}");
    }
}

#[test]
fn a_stride_leaves_room_for_other_clips() {
    let clips = r#"clips: {"idle": (), "go": (start: 1, length: 2)}"#;
    let built = faced(6, &format!("facings: (count: 2, stride: 3), {clips}")).clean();
    assert_eq!((built.numbers("a/idle"), built.numbers("a/go")), (vec![0, 3], vec![1, 2, 4, 5]));
    let built = faced(6, &format!("facings: (count: 2, stride: 3, interleaved: true), {clips}")).clean();
    assert_eq!(built.numbers("a/go"), [1, 4, 2, 5]);
}

#[test]
fn facings_that_cannot_be_are_errors() {
    for (facings, says) in [
        ("0", "from 1 to 1024"),
        ("99999999999", "from 1 to 1024"),
        ("(order: [North, East])", "evenly spaced"),
        ("(order: [North, North], count: 2)", "evenly spaced"),
        ("(count: 8, first: East, mirror: true)", "run down one side"),
        ("(order: [North, South], first: East)", "use `order`"),
        ("1.5", "a whole number of facings"),
    ] {
        let built = faced(4, &format!("facings: {facings}"));
        assert!(built.fault(ProblemCode::DefinitionInvalid).message.contains(says), "{:?}", built.faults());
    }
    assert_eq!(
        faced(4, "facings: 3").fault(ProblemCode::GridMismatch).message,
        "the 4 frames of `a` can't be shared among 3 drawn facings"
    );
    assert!(faced(4, "facings: (count: 4, miror: true)").fault(ProblemCode::UnknownField).hint.contains("`mirror`"));
}

#[test]
fn a_replacement_that_the_facings_do_not_divide_gives_way() {
    let turret = || base().image("a", &numbered(0..4, 4)).define(r#""a": (strip: Horizontal, facings: 4)"#);
    let built = build([turret(), layer("m").image("a", &numbered(10..13, 4))]);
    assert_eq!(
        (built.fault(ProblemCode::GridMismatch).mod_id.as_deref(), built.numbers("a")),
        (Some("m"), vec![0, 1, 2, 3])
    );
    let built = clean([turret(), layer("m").define(r#""a": (clips: {"x": ()})"#)]);
    assert_eq!(built.sprite("a").facings, 4);
}

#[test]
fn a_mirror_image_turns_about_the_anchor() {
    let built =
        faced(1, r#"facings: (count: 2, first: East, mirror: true), anchor_px: (1, 4), points: {"p": (4, 0)}"#).clean();
    let east = pasted(solid(6, 4, CLEAR), &numbered(0..1, 4), 2, 0);
    assert_eq!(built.frames("a"), [east.clone(), imageops::flip_horizontal(&east)]);
    assert_eq!(
        (built.sprite("a").anchor, &built.sprite("a").points["p"][..]),
        ([0.0, -0.5], &[[6.0, 0.0], [0.0, 0.0]][..])
    );
}

#[test]
fn a_composites_layers_turn_together() {
    let all = r#""hull": (strip: Horizontal, facings: 2, fps: 5), "gun": (strip: Horizontal, facings: (count: 4, clockwise: false)),
        "both": (canvas: (8, 4), layers: [(from: "hull", at: (0, 0)), (from: "gun", at: (4, 0))]), "first": (from: "hull", start: 1)"#;
    let built = clean([base().image("hull", &numbered(0..4, 4)).image("gun", &numbered(10..14, 4)).define(all)]);
    let pairs: Vec<_> = built.frames("both").iter().map(|frame| [frame[(0, 0)][0], frame[(4, 0)][0]]).collect();
    assert_eq!(pairs, [[0, 10], [1, 10], [2, 13], [3, 13], [2, 12], [3, 12], [0, 11], [1, 11]]);
    assert_eq!((built.sprite("both").facings, built.numbers("first")), (4, vec![1, 3]));
}
