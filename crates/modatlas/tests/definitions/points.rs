//! Points, anchors in pixels, and data.

use serde::Deserialize;

use crate::support::*;

fn point(built: &Built, name: &str) -> Vec<[f32; 2]> {
    built.sprite(name).points["p"].clone()
}

fn sheet(definitions: &str) -> Layer {
    base().image("a", &art(32, 4)).define(definitions)
}

#[test]
fn a_point_is_for_the_sprite_a_facing_or_a_frame() {
    let kinds: [(&str, &[[f32; 2]]); 5] = [
        ("(1, 2)", &[[1.0, 2.0]]),
        ("(facings: [(1, 0), (2, 0)])", &[[1.0, 0.0], [1.0, 0.0], [2.0, 0.0], [2.0, 0.0]]),
        ("(frames: [(1, 0), (2, 0)])", &[[1.0, 0.0], [2.0, 0.0], [1.0, 0.0], [2.0, 0.0]]),
        ("(frames: [(1, 0), (2, 0), (3, 0), (4, 0)])", &[[1.0, 0.0], [2.0, 0.0], [3.0, 0.0], [4.0, 0.0]]),
        ("(at: (4, 0), around: (4, 2))", &[[6.0, 2.0], [6.0, 2.0], [2.0, 2.0], [2.0, 2.0]]),
    ];
    for (written, places) in kinds {
        let built = clean([sheet(&format!(
            r#""a": (grid: (frame: (8, 4)), facings: (count: 2, first: East), points: {{"p": {written}}})"#
        ))]);
        assert_eq!(point(&built, "a"), places, "{written}");
    }
    for wrong in
        ["(facings: [(1, 0)])", "(frames: [(1, 0), (1, 0), (1, 0)])", "(around: (1, 1))", "(inf, 0)", "(1, 2, 3)"]
    {
        build([sheet(&format!(r#""a": (grid: (frame: (8, 4)), facings: 2, points: {{"p": {wrong}}})"#))])
            .fault(ProblemCode::DefinitionInvalid);
    }
}

#[test]
fn points_and_an_anchor_in_pixels_stay_on_their_pixel_through_edits_and_hd_packs() {
    let dot = painted(8, 4, |x, y| if (x, y) == (2, 1) { RED } else { BLUE });
    let marked = r#"points: {"p": (2.5, 1.5)}, anchor_px: (2.5, 1.5)"#;
    for edits in [
        "FlipX",
        "FlipY",
        "Turn(1), FlipX",
        "Crop(at: (1, 1), size: (4, 2))",
        r##"Outline(color: "#000000", width: 2), Turn(-1)"##,
    ] {
        let low = base().image("a", &dot).define(&format!(r#""a": ({marked}, edits: [{edits}])"#));
        let built = clean([low.clone()]);
        let ([x, y], [width, height]) = (point(&built, "a")[0], built.size("a"));
        assert_eq!(built.image("a")[(x as u32, y as u32)].0, RED, "{edits}");
        let [across, up] = built.sprite("a").anchor;
        assert!((across - (x / width - 0.5)).abs() + (up - (0.5 - y / height)).abs() < 1e-5, "{edits}");
        assert_eq!(point(&clean([low, layer("hd").image("a", &enlarged(&dot, 4))]), "a"), [[x, y]], "{edits}");
    }
}

#[test]
fn a_sprites_points_reach_its_clips_and_a_clips_own_win() {
    let all = r#""a": (grid: (frame: (4, 4)), facings: 2, points: {"p": (facings: [(1, 0), (3, 0)])}, clips: {
        "x": (start: 2), "y": (points: {"p": (0, 0)}), "big": (from: "b", strip: Horizontal)})"#;
    let built = clean([sheet(all).image("b", &art(16, 8)), layer("m").define(r#""a": (edits: [FlipX])"#)]);
    assert_eq!(point(&built, "a/x"), [[3.0, 0.0], [1.0, 0.0]]);
    assert_eq!((point(&built, "a/y"), point(&built, "a/big")), (vec![[0.0; 2]], vec![[5.0, 2.0], [3.0, 2.0]]));
}

#[test]
fn what_the_game_counts_on_outlasts_a_fresh_start() {
    let low = sheet(
        r#""{name}": (anchor_px: (2, 4)), "a": (grid: (frame: (8, 4)), fps: 1, points: {"p": (2, 1)}, events: {3: "e"}, data: 7)"#,
    );
    assert_eq!(clean([low.clone()]).sprite("a").anchor, [-0.25, -0.5]);
    let built = clean([
        low,
        layer("m").image("a", &art(32, 8)).define(r#""a": (grid: (frame: (16, 8)), points: {"q": (2, 2)})"#),
    ]);
    let sprite = built.sprite("a");
    assert_eq!((point(&built, "a"), &sprite.points["q"][..]), (vec![[2.0, 1.0]], &[[1.0; 2]][..]));
    assert_eq!((&sprite.events[..], sprite.data.as_ref().unwrap().text()), (&[(1, "e".into())][..], "7"));
}

#[derive(Debug, PartialEq, Deserialize)]
struct Stats {
    armour: u8,
    kind: Kind,
    name: Option<String>,
}

#[derive(Debug, PartialEq, Deserialize)]
enum Kind {
    Heavy,
}

#[test]
fn data_is_read_into_the_games_type_and_a_mismatch_names_its_mod_and_gives_way() {
    let low = sheet(r#""a": (data: (armour: 3, kind: Heavy, name: "Ox"))"#);
    let game = game([low, layer("m").define("\n\"a\": (data: (armour: 3, kind: Haevy), anchor: (1, 1))")]);
    let read = |built: &Built| built.sprite("a").data.as_ref().unwrap().read::<Stats>();
    let problem = read(&build_game(&game, |_| {}).clean()).unwrap_err();
    assert_eq!(
        (problem.mod_id.as_deref(), problem.file.as_deref(), problem.line),
        (Some("m"), Some("sprites/all.ron"), Some(2))
    );
    assert!(problem.message.contains("kind: Haevy"), "{problem}");
    assert_eq!(problem.hint, "did you mean `Heavy`?");

    let checked = build_game(&game, |reservations| _ = reservations.check_data::<Stats>("*"));
    assert_eq!(*checked.fault(ProblemCode::DataMismatch), *problem);
    assert_eq!(
        (read(&checked), checked.sprite("a").anchor),
        (Ok(Stats { armour: 3, kind: Kind::Heavy, name: Some("Ox".into()) }), [1.0; 2])
    );
}

#[test]
fn each_facing_keeps_its_points_on_a_replacement_of_another_length() {
    let all = r#""a": (grid: (frame: (4, 4)), facings: 2, clips: {"x": (length: 2, points: {"p": (frames: [(1, 0), (1, 1), (3, 0), (3, 1)])})})"#;
    let built = clean([sheet(all), layer("m").image("a/x", &art(24, 4))]);
    assert_eq!(point(&built, "a/x"), [[1.0, 0.0], [1.0, 1.0], [1.0, 0.0], [3.0, 0.0], [3.0, 1.0], [3.0, 0.0]]);
}

#[test]
fn a_point_lies_behind_in_the_facings_that_are_nearest_its_directions() {
    for (facings, expected) in [(4, &[0][..]), (8, &[0, 1]), (16, &[0, 1, 2, 3, 15])] {
        let points = r#"points: {"hand": (at: (1, 1), behind: [North, NorthEast]), "head": (0, 0)}"#;
        let definition = format!(r#""a": (strip: Horizontal, facings: {facings}, {points}), "b": (from: "a")"#);
        let built = clean([base().image("a", &numbered(0..facings, 4)).define(&definition)]);
        for name in ["a", "b"] {
            assert_eq!(built.sprite(name).behind, [("hand".into(), expected.to_vec())].into());
        }
    }
}
