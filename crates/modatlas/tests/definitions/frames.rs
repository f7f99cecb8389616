//! Sources, cuts, timing and properties, within one layer.

use modatlas::{BuildOptions, Play};

use crate::support::*;

#[test]
fn a_grid_is_read_across_and_then_down() {
    let sheet = art(8, 6);
    let built = clean([base().image("a", &sheet).define(r#""a": (grid: (frame: (4, 3)))"#)]);
    assert_eq!(built.frames("a"), [(0, 0), (4, 0), (0, 3), (4, 3)].map(|(x, y)| part(&sheet, x, y, 4, 3)));
    assert_eq!(built.size("a"), [4.0, 3.0]);
    assert!(built.durations("a").is_empty());
}

#[test]
fn margin_and_spacing_are_separate_and_the_last_margin_is_optional() {
    for sheet in [art(13, 11), art(11, 9)] {
        let built = clean([base().image("a", &sheet).define(r#""a": (grid: (frame: (4, 3), margin: 2, spacing: 1))"#)]);
        assert_eq!(built.frames("a"), [(2, 2), (7, 2), (2, 6), (7, 6)].map(|(x, y)| part(&sheet, x, y, 4, 3)));
    }
}

#[test]
fn a_grid_must_fill_its_image_unless_it_has_a_count() {
    let sheet = base().image("a", &art(9, 8));
    build([sheet.clone().define(r#""a": (grid: (frame: (4, 4)))"#)]).fault(ProblemCode::GridMismatch);
    let built = clean([sheet.define(r#""a": (grid: (frame: (4, 4), count: 3))"#)]);
    assert_eq!(built.frames("a"), [(0, 0), (4, 0), (0, 4)].map(|(x, y)| part(&art(9, 8), x, y, 4, 4)));
}

#[test]
fn a_strip_has_as_many_squares_as_fit() {
    let images = base().image("wide", &art(15, 3)).image("tall", &art(2, 6));
    let built = clean([images.define(r#""wide": (strip: Horizontal), "tall": (strip: Vertical)"#)]);
    assert_eq!(built.frames("wide"), columns(&art(15, 3), 5));
    assert_eq!(built.frames("tall"), [0, 2, 4].map(|y| part(&art(2, 6), 0, y, 2, 2)));
}

#[test]
fn a_strip_taller_than_any_page_is_fine_once_cut() {
    let strip = art(8, 20_000);
    let game = game([base().image("a", &strip).define(r#""a": (strip: Vertical)"#)]);
    let mut options = BuildOptions::default();
    options.max_texture_size = Some(1024);
    let built = Built(modatlas::build(&game, &options, |_, _| {}).unwrap()).clean();
    assert_eq!(built.0.pages.len(), 1);
    assert!(built.frames("a").into_iter().eq((0..2500).map(|number| part(&strip, 0, number * 8, 8, 8))));
}

#[test]
fn blank_frames_keep_their_place() {
    let sheet = enlarged(&row(&[CLEAR, RED, CLEAR, BLUE, CLEAR]), 4);
    let built = clean([base().image("a", &sheet).define(r#""a": (strip: Horizontal, fps: 10)"#)]);
    assert_eq!(built.frames("a"), columns(&sheet, 5));
    assert_eq!(built.durations("a"), [100.0; 5]);
}

#[test]
fn a_frame_list_picks_and_repeats_frames_with_their_durations() {
    let built = clean([base().image("a", &row(&[RED, GREEN, BLUE])).define(
        r#""a": (strip: Horizontal, durations_ms: [10, 20, 30]),
           "b": (from: "a", frames: [2, 0, 2]),
           "still": (from: "a", frames: [1])"#,
    )]);
    assert_eq!(built.frames("b"), columns(&row(&[BLUE, RED, BLUE]), 3));
    assert_eq!(built.durations("b"), [30.0, 10.0, 30.0]);
    assert_eq!((built.image("still"), built.durations("still")), (row(&[GREEN]), vec![]));
}

#[test]
fn a_sequence_joins_sprites_of_any_size() {
    let images = base().image("a", &row(&[RED, GREEN])).image("b", &art(2, 3));
    let built = clean([images.define(r#""a": (strip: Horizontal), "all": (sequence: ["b", "a"], duration_ms: 300)"#)]);
    assert_eq!(built.frames("all"), [art(2, 3), row(&[RED]), row(&[GREEN])]);
    assert_eq!(built.size("all"), [2.0, 3.0]);
    assert_eq!(built.sprite("all").frames[1].size, [1.0, 1.0]);
    assert_eq!(built.durations("all"), [100.0; 3]);
}

#[test]
fn a_pattern_is_in_natural_order_and_takes_in_frames_from_mods() {
    let images = base().image("fx/fire_10", &row(&[BLUE])).image("fx/fire_1", &row(&[RED]));
    let images = images.image("fx/fire_big/1", &row(&[WHITE])).define(r#""fx/fire": (pattern: "fx/fire*")"#);
    let built = clean([images, layer("more").image("fx/fire_2", &row(&[GREEN]))]);
    assert_eq!(built.frames("fx/fire"), columns(&row(&[RED, GREEN, BLUE]), 3));
}

#[test]
fn an_alias_has_its_sources_timing_anchor_and_slices_and_shares_its_pixels() {
    let built = clean([base().image("a", &art(8, 4)).define(
        r#""a": (strip: Horizontal, fps: 4, play: PingPong, anchor: (0.25, -0.5), nine_slice: (left: 1, top: 2)),
           "alias": (from: "a")"#,
    )]);
    assert_eq!(built.sprite("alias"), built.sprite("a"));
    assert_eq!((built.sprite("alias").play, built.sprite("alias").anchor), (Play::PingPong, [0.25, -0.5]));
    assert_eq!((built.durations("alias"), built.slices("alias")), (vec![250.0; 2], [1.0, 0.0, 2.0, 0.0]));
}

#[test]
fn slices_and_trim_false_keep_the_clear_edges() {
    let dot = pasted(solid(10, 10, CLEAR), &solid(2, 2, RED), 4, 4);
    let built = clean([base()
        .image("dot", &dot)
        .define(r#""sliced": (from: "dot", nine_slice: (left: 2)), "whole": (from: "dot", trim: false)"#)]);
    assert_eq!(["dot", "sliced", "whole"].map(|name| built.sprite(name).frames[0].rect[2]), [4, 10, 10]);
}

#[test]
fn size_and_scale_change_the_size_on_screen_and_no_pixel() {
    let built = clean([base()
        .image("a", &art(8, 4))
        .define(r#""sized": (from: "a", size: (3, 5)), "scaled": (from: "a", scale: 4)"#)]);
    assert_eq!((built.size("sized"), built.image("sized")), ([3.0, 5.0], art(8, 4)));
    assert_eq!((built.size("scaled"), built.image("scaled")), ([2.0, 1.0], art(8, 4)));
}

#[test]
fn an_unpacked_or_excluded_sprite_is_still_an_input() {
    let images = base().image("a", &art(2, 2)).image("raw/b", &art(3, 3)).file("atlas.ron", r#"(exclude: ["raw/**"])"#);
    let built = clean([images.define(r#""a": (pack: false), "both": (sequence: ["a", "raw/b"]), "c": (from: "a")"#)]);
    assert_eq!(built.names(), ["both", "c"]);
    assert_eq!(built.frames("both"), [art(2, 2), art(3, 3)]);
}

#[test]
fn a_range_runs_up_or_down_and_holds_both_ends() {
    let with = |frames: &str| {
        build([base()
            .image("a", &numbered(0..8, 4))
            .define(&format!(r#""a": (strip: Horizontal, frames: [{frames}])"#))])
    };
    assert_eq!(with(r#"0, "2-4", "7 - 6", "1-1""#).clean().numbers("a"), [0, 2, 3, 4, 7, 6, 1]);
    for wrong in ["2..4", r#""2..4""#, r#""0-99999999""#, "-1", r#""\x30-3""#] {
        assert!(with(wrong).fault(ProblemCode::DefinitionInvalid).message.contains("\"4-7\""), "{wrong}");
    }
    with(&r#""0-65535","#.repeat(17)).fault(ProblemCode::LimitExceeded);
}

#[test]
fn a_grid_runs_on_over_several_files() {
    let all = r#""a": (pattern: "part_*", grid: (frame: (4, 4), count: 5)), "b": (sequence: ["part_2", "part_1"], strip: Horizontal)"#;
    let built = clean([base().image("part_1", &numbered(0..3, 4)).image("part_2", &numbered(3..6, 4)).define(all)]);
    assert_eq!((built.numbers("a"), built.numbers("b")), (vec![0, 1, 2, 3, 4], vec![3, 4, 5, 0, 1, 2]));
}
