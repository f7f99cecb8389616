//! Sheets from other tools.

use modatlas::Play;

use crate::support::*;

const TEXTUREPACKER: [&str; 2] =
    [include_str!("fixtures/sheets/texturepacker_hash.json"), include_str!("fixtures/sheets/texturepacker_array.json")];
const ASEPRITE: [&str; 2] =
    [include_str!("fixtures/sheets/aseprite_hash.json"), include_str!("fixtures/sheets/aseprite_array.json")];
const LIBGDX: [&str; 2] =
    [include_str!("fixtures/sheets/libgdx_old.atlas"), include_str!("fixtures/sheets/libgdx_new.atlas")];

/// The page of every fixture. Its top holds one picture upright, turned clockwise, and turned
/// counter-clockwise.
fn page() -> RgbaImage {
    let page = pasted(art(16, 16), &imageops::rotate90(&art(3, 2)), 4, 0);
    pasted(page, &imageops::rotate270(&art(3, 2)), 8, 0)
}

fn walk_frames() -> Vec<RgbaImage> {
    columns(&part(&page(), 0, 8, 12, 4), 3)
}

fn pages() -> Layer {
    base().image("s/page", &page()).image("s/second", &solid(2, 2, [100, 50, 0, 128]))
}

#[track_caller]
fn assert_stills(built: &Built) {
    assert_eq!(built.image("s/plain"), art(3, 2));
    assert_eq!(built.image("s/turned"), pasted(solid(6, 6, CLEAR), &art(3, 2), 1, 3));
    assert_eq!(built.image("s/ui/panel"), part(&page(), 0, 4, 4, 4));
    assert_eq!(built.slices("s/ui/panel"), [1.0, 2.0, 2.0, 1.0]);
    assert!(built.0.get("s/page").is_none());
}

#[test]
fn texturepacker_turns_clockwise_and_measures_from_the_top() {
    for text in TEXTUREPACKER {
        let built = clean([pages().file("images/s/sheet.json", text)]);
        assert_stills(&built);
        assert_eq!(built.sprite("s/turned").anchor, [-0.25, -0.5]);
    }
}

#[test]
fn texturepacker_pages_each_have_their_scale() {
    let built = clean([pages().file("images/s/all.json", include_str!("fixtures/sheets/texturepacker_pages.json"))]);
    assert_eq!(built.names(), ["s/glass", "s/ui/panel"]);
    assert_eq!((built.size("s/ui/panel"), built.slices("s/ui/panel")), ([2.0, 2.0], [0.5, 1.0, 1.0, 0.5]));
    assert_eq!((built.size("s/glass"), built.image("s/glass")), ([2.0, 2.0], solid(2, 2, [100, 50, 0, 128])));
}

#[test]
fn libgdx_turns_counter_clockwise_and_measures_from_the_bottom() {
    for text in LIBGDX {
        let built = clean([pages().file("images/s/sheet.atlas", text)]);
        assert_stills(&built);
        assert_eq!((built.frames("s/walk"), built.durations("s/walk")), (walk_frames(), vec![]));
    }
    let built = clean([pages().file("images/s/sheet.atlas", LIBGDX[1])]);
    assert_eq!(built.image("s/other_way"), art(3, 2));
    assert_eq!(built.image("s/glass"), solid(2, 2, [199, 100, 0, 128]));
}

#[test]
fn aseprite_gives_the_whole_animation_and_each_tag() {
    for text in ASEPRITE {
        let built = clean([pages().file("images/s/hero.json", text)]);
        let all = [walk_frames(), vec![pasted(solid(4, 4, CLEAR), &art(3, 2), 1, 2)]].concat();
        for (name, numbers, play) in [
            ("s/hero", &[0, 1, 2, 3][..], Play::Loop),
            ("s/hero/forward", &[0, 1], Play::Loop),
            ("s/hero/back", &[2, 1], Play::Loop),
            ("s/hero/swing", &[0, 1, 2], Play::PingPong),
            ("s/hero/swing_back", &[2, 1, 0], Play::PingPong),
            ("s/hero/once", &[2, 3], Play::Once),
        ] {
            assert!(built.frames(name).iter().eq(numbers.iter().map(|&number| &all[number])), "{name}");
            assert!(built.durations(name).into_iter().eq(numbers.iter().map(|&number| 100.0 + 10.0 * number as f32)));
            assert_eq!(built.sprite(name).play, play, "{name}");
        }
    }
}

#[test]
fn a_sheet_saved_on_windows_reads_alike() {
    for (path, text) in [("images/s/Sheet.JSON", TEXTUREPACKER[0]), ("images/s/Sheet.Atlas", LIBGDX[0])] {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_stills(&clean([pages().file(path, text)]));
    }
    let text = TEXTUREPACKER[0].replace("page.png", r"C:\\Art\\Page.png");
    assert_stills(&clean([pages().file("images/s/sheet.json", text)]));
}

#[test]
fn a_missing_page_means_the_image_with_the_sheets_own_name() {
    let built = clean([base().image("hero", &page()).file("images/hero.json", ASEPRITE[0])]);
    assert_eq!(built.frames("hero")[..3], walk_frames());
    let built = build([base().file("images/hero.json", ASEPRITE[0])]);
    assert_eq!(built.fault(ProblemCode::SheetInvalid).message, "its page `page` is in no layer");
}

#[test]
fn a_repainted_page_changes_its_regions_at_any_resolution() {
    let low = pages().file("images/s/sheet.json", TEXTUREPACKER[0]);
    let built = clean([low, layer("hd").image("s/page", &enlarged(&page(), 3))]);
    assert_eq!(built.image("s/turned"), enlarged(&pasted(solid(6, 6, CLEAR), &art(3, 2), 1, 3), 3));
    assert_eq!((built.size("s/turned"), &*built.sprite("s/turned").mod_id), ([6.0, 6.0], "hd"));
    assert!(built.0.get("s/page").is_none());
}

#[test]
fn regions_and_loose_images_replace_each_other_across_layers() {
    let sheet = |layer: Layer| layer.image("page", &page()).file("images/sheet.json", TEXTUREPACKER[0]);
    let built = clean([sheet(base()), layer("m").image("turned", &art(12, 12))]);
    assert_eq!((built.size("turned"), built.sprite("turned").anchor), ([6.0, 6.0], [-0.25, -0.5]));
    // The export's scale of 1 is no choice, so the size below stays.
    let built = clean([base().image("plain", &solid(6, 4, RED)), sheet(layer("m"))]);
    assert_eq!((built.image("plain"), built.size("plain")), (art(3, 2), [6.0, 4.0]));
}

#[test]
fn in_one_layer_a_loose_image_wins_then_the_higher_scale_then_the_later_path() {
    let sheet = |x: u32, scale: u32| {
        let frame = format!(r#"{{"frame": {{"x": {x}, "y": 0, "w": 1, "h": 1}}}}"#);
        format!(r#"{{"frames": {{"dot": {frame}}}, "meta": {{"image": "page.png", "scale": "{scale}"}}}}"#)
    };
    let first = base().image("page", &row(&[RED, BLUE])).file("images/a.json", sheet(0, 2));
    assert_eq!(clean([first.clone().image("dot", &row(&[GREEN]))]).image("dot"), row(&[GREEN]));
    for (scale, color, loser) in [(1, RED, "images/b.json"), (2, BLUE, "images/a.json")] {
        let built = build([first.clone().file("images/b.json", sheet(1, scale))]);
        assert_eq!(built.fault(ProblemCode::NameDuplicate).file.as_deref(), Some(loser));
        assert_eq!((built.image("dot"), built.size("dot")), (row(&[color]), [0.5, 0.5]));
    }
}

#[test]
fn an_aseprite_export_replaces_a_grid_and_keeps_its_anchor() {
    let low = base().image("hero", &art(4, 2)).define(r#""hero": (strip: Horizontal, fps: 1, anchor: (0.0, -0.5))"#);
    let built = clean([low, layer("m").image("hero", &page()).file("images/hero.json", ASEPRITE[0])]);
    assert_eq!(built.frames("hero")[..3], walk_frames());
    assert_eq!(built.durations("hero"), [100.0, 110.0, 120.0, 130.0]);
    assert_eq!((built.size("hero"), built.sprite("hero").anchor), ([2.0, 2.0], [0.0, -0.5]));
}

#[test]
fn a_region_that_holds_an_hd_sheet_inherits_the_grid() {
    let low = base().image("a", &art(4, 2)).define(r#""a": (grid: (frame: (2, 2)))"#);
    let built =
        clean([low, layer("m").image("page", &art(8, 8)).file("images/x.atlas", "page.png\na\nbounds:0,0,8,4")]);
    assert_eq!((built.frames("a"), built.size("a")), (columns(&art(8, 4), 2), [2.0, 2.0]));
}

#[test]
fn other_json_is_ignored_and_a_broken_sheet_is_named() {
    let built = clean([pages().file("images/s/map.json", r#"{"frames": 3}"#).file("images/s/notes.json", "not json")]);
    assert_eq!(built.names(), ["s/page", "s/second"]);
    for (path, text, cause) in [
        ("images/s/a.json", TEXTUREPACKER[0][..300].to_owned(), "EOF"),
        ("images/s/a.atlas", LIBGDX[1].replace("rotate:90", "rotate:45"), "`45`"),
        ("images/s/a.atlas", LIBGDX[1].replace("bounds:0,4,4,4", "bounds:0,4"), "4 numbers"),
    ] {
        let built = build([pages().file(path, text)]);
        let problem = built.fault(ProblemCode::SheetInvalid);
        assert!(problem.file.as_deref() == Some(path) && problem.message.contains(cause), "{problem}");
    }
}

#[test]
fn a_region_off_its_page_costs_only_itself() {
    let built = build([pages().file("images/s/a.atlas", LIBGDX[1].replace("bounds:0,4,4,4", "bounds:14,4,4,4"))]);
    assert_eq!(
        built.fault(ProblemCode::SheetInvalid).message,
        "a region of 4×4 at 14, 4 doesn't fit its page of 16×16"
    );
    assert_eq!(built.image("s/plain"), art(3, 2));
}

#[test]
fn an_exported_tag_repeats_within_a_longer_one() {
    let text = ASEPRITE[0].replace(r#""to": 1, "direction": "forward""#, r#""to": 1, "repeat": "2""#);
    let built = clean([pages().file("images/s/hero.json", text.replace("pingpong_reverse", "reverse"))]);
    assert_eq!(built.durations("s/hero/swing_back"), [120.0, 110.0, 100.0, 110.0, 100.0]);
}
