//! Sizes are logical.

use crate::support::*;

fn replaced(old: (u32, u32), entries: &str, new: (u32, u32)) -> Built {
    clean([base().image("a", &art(old.0, old.1)).define(entries), layer("hd").image("a", &art(new.0, new.1))])
}

#[test]
fn a_4x_sheet_inherits_its_grid_gaps_slices_and_timing() {
    let entries = r#""a": (grid: (frame: (4, 6), margin: 1, spacing: 2), fps: 5, nine_slice: (left: 1, top: 2))"#;
    let built = replaced((12, 8), entries, (48, 32));
    assert_eq!(built.frames("a"), [4, 28].map(|x| part(&art(48, 32), x, 4, 16, 24)));
    assert_eq!((built.size("a"), built.slices("a")), ([4.0, 6.0], [1.0, 0.0, 2.0, 0.0]));
    assert_eq!(built.durations("a"), [200.0; 2]);
    assert_eq!(built.size_notes(), ["16×24 pixels replace 4×6, and keep the size of 4×6 on screen"]);
}

#[test]
fn a_4x_sheet_with_its_own_grid_gives_it_in_its_own_pixels() {
    let low = base().image("a", &art(8, 6)).define(r#""a": (grid: (frame: (4, 6)))"#);
    let entries = r#""a": (grid: (frame: (16, 24)), nine_slice: (left: 8), fps: 5)"#;
    let built = clean([low, layer("hd").image("a", &art(48, 24)).define(entries)]);
    assert_eq!(built.frames("a"), columns(&art(48, 24), 3));
    assert_eq!((built.size("a"), built.slices("a")), ([4.0, 6.0], [2.0, 0.0, 0.0, 0.0]));
}

#[test]
fn a_composite_gains_the_resolution_of_a_4x_layer() {
    let low = base()
        .image("icon", &art(4, 4))
        .define(r##""p": (canvas: (8, 6), layers: [(shape: Rect(), color: "#0000ff"), (from: "icon", at: (3, 1))])"##);
    let built = clean([low, layer("hd").image("icon", &art(16, 16))]);
    assert_eq!((built.image("p"), built.size("p")), (pasted(solid(32, 24, BLUE), &art(16, 16), 12, 4), [8.0, 6.0]));
}

#[test]
fn a_replacement_within_five_percent_of_the_proportions_keeps_the_size() {
    for (old, new) in [((16, 16), (14, 14)), ((596, 78), (162, 22)), ((100, 100), (105, 100))] {
        let built = replaced(old, "", new);
        assert_eq!((built.size("a"), built.image("a")), ([old.0 as f32, old.1 as f32], art(new.0, new.1)));
        assert_eq!(built.size_notes().len(), 1);
    }
}

#[test]
fn any_other_replacement_has_its_own_size_and_a_note() {
    let built = replaced((100, 100), "", (106, 100));
    assert_eq!(built.size("a"), [106.0, 100.0]);
    assert!(built.size_notes()[0].ends_with("the size on screen is now 106×100"));
    assert!(replaced((4, 4), "", (4, 4)).size_notes().is_empty());
}

#[test]
fn a_strip_can_be_replaced_by_a_longer_one_a_sharper_one_or_one_frame() {
    let entries = r#""a": (strip: Vertical, duration_ms: 2000)"#;
    for (side, count) in [(16, 16), (32, 4), (16, 1)] {
        let built = replaced((16, 128), entries, (side, side * count));
        let strip = art(side, side * count);
        assert!(built.frames("a").into_iter().eq((0..count).map(|number| part(&strip, 0, number * side, side, side))));
        assert_eq!(built.size("a"), [16.0, 16.0]);
        assert_eq!(built.durations("a"), vec![2000.0 / count as f32; if count > 1 { count as usize } else { 0 }]);
    }
}

#[test]
fn a_stated_scale_beats_the_size_below() {
    let low = base().image("a", &art(4, 4));
    let big = layer("big").image("a", &art(16, 16)).image("new", &art(8, 8));
    let built = clean([low.clone(), big.clone().file("mod.ron", "(scale: 2)")]);
    assert_eq!((built.size("a"), built.size("new")), ([8.0, 8.0], [4.0, 4.0]));
    let built = clean([low, big.file("mod.ron", "(scale: 2)").define(r#""a": (scale: 1)"#)]);
    assert_eq!(built.size("a"), [16.0, 16.0]);
}

#[test]
fn a_mods_scale_lets_an_hd_sheet_have_more_frames() {
    let low = base().image("a", &art(8, 4)).define(r#""a": (grid: (frame: (4, 4)))"#);
    let built = clean([low, layer("hd").image("a", &art(48, 16)).file("mod.ron", "(scale: 4)")]);
    assert_eq!((built.frames("a"), built.size("a")), (columns(&art(48, 16), 3), [4.0, 4.0]));
}

#[test]
fn numbers_are_in_the_pixels_that_their_layer_ships_and_otherwise_logical() {
    let hd = layer("hd").image("a", &art(16, 16));
    let built = clean([
        base().image("a", &art(4, 4)).define(r#""low": (from: "a", edits: [Crop(at: (1, 1), size: (2, 1))])"#),
        hd.define(r#""own": (from: "a", edits: [Crop(at: (4, 4), size: (8, 4))])"#),
        layer("top").define(r#""high": (from: "a", edits: [Crop(at: (1, 1), size: (2, 1))])"#),
    ]);
    for name in ["low", "own", "high"] {
        assert_eq!((built.image(name), built.size(name)), (part(&art(16, 16), 4, 4, 8, 4), [2.0, 1.0]), "{name}");
    }
}

#[test]
fn hd_packs_stack_on_each_other_and_on_a_scaled_base() {
    let low = base().image("a", &art(16, 8)).define(r#""a": (grid: (frame: (8, 8)), scale: 2)"#);
    let built = clean([low, layer("x4").image("a", &art(32, 16)), layer("x3").image("a", &art(24, 12))]);
    assert_eq!((built.frames("a"), built.size("a")), (columns(&art(24, 12), 2), [4.0, 4.0]));
}

#[test]
fn a_composed_still_replaced_at_its_proportions_is_hd_art_and_no_sheet() {
    let low = base().define(r#""a": (shape: Circle, size: (4, 4))"#);
    let built = clean([low, layer("hd").image("a", &art(16, 16))]);
    assert_eq!((built.image("a"), built.size("a")), (art(16, 16), [4.0, 4.0]));
}

#[test]
fn hd_art_for_an_image_that_replaced_an_animation_keeps_its_frame_count() {
    let low = base().image("f1", &art(4, 4)).image("f2", &art(4, 4)).define(r#""a": (pattern: "f?", fps: 5)"#);
    let built = clean([low.clone(), layer("sheet").image("a", &art(12, 4)), layer("hd").image("a", &art(48, 16))]);
    assert_eq!((built.frames("a"), built.size("a")), (columns(&art(48, 16), 3), [4.0, 4.0]));
    let built = clean([low, layer("still").image("a", &art(5, 3)), layer("hd").image("a", &art(20, 12))]);
    assert_eq!((built.image("a"), built.size("a")), (art(20, 12), [5.0, 3.0]));
}

#[test]
fn a_definition_in_error_has_no_say_in_its_images_scale() {
    let low = base().image("a", &art(8, 4)).define(r#""a": (grid: (frame: (4, 4)))"#);
    for wrong in [r#""a": (grid: (frame: (16, 7)))"#, r#""a": (scale: 2, frames: [99])"#] {
        let built = build([low.clone(), layer("hd").image("a", &art(32, 16)).define(wrong)]);
        assert_eq!((built.faults().len(), built.size_notes().len()), (1, 1));
        assert_eq!((built.frames("a"), built.size("a")), (columns(&art(32, 16), 2), [4.0, 4.0]));
    }
}

#[test]
fn a_hidden_mod_of_other_proportions_leaves_a_pack_its_size() {
    let button = |id, width, height| layer(id).image("button", &solid(width, height, RED));
    let built = clean([button("base", 160, 40), button("german", 230, 40), button("hd", 640, 160)]);
    assert_eq!((built.size("button"), built.image("button").width()), ([160.0, 40.0], 640));

    let sheet = |id, frames, side| layer(id).image("hero", &numbered(0..frames, side));
    let low = sheet("base", 4, 4).define(r#""hero": (grid: (frame: (4, 4)))"#);
    let built = clean([low, sheet("longer", 6, 4), sheet("hd", 4, 16)]);
    assert_eq!((built.size("hero"), built.numbers("hero")), ([4.0; 2], vec![0, 1, 2, 3]));
}
