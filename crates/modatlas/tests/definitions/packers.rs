//! What texture packers write beyond plain rectangles: trim modes, polygons, fractions and XML.

use serde_json::{Value, json};

use crate::support::*;

fn packed(page: &RgbaImage, frames: Value) -> Layer {
    let text = json!({"frames": frames, "meta": {"image": "page.png"}}).to_string();
    base().image("page", page).file("images/sheet.json", text)
}

fn sparrow(page: &RgbaImage, regions: &[&str]) -> Layer {
    let regions: String = regions.iter().map(|attributes| format!("<SubTexture {attributes}/>\n")).collect();
    let text = format!("<?xml version=\"1.0\"?>\n<TextureAtlas imagePath=\"imp.png\">\n{regions}</TextureAtlas>");
    base().image("s/imp", page).file("images/s/imp.xml", text)
}

#[test]
fn each_trim_mode_keeps_every_pixel() {
    let frame = |x: u32, y: u32, w: u32, h: u32| json!({"frame": {"x": 0, "y": 0, "w": 3, "h": 2}, "spriteSourceSize": {"x": x, "y": y}, "sourceSize": {"w": w, "h": h}});
    let modes = json!({"trim": frame(4, 1, 8, 8), "keep": frame(4, 1, 3, 2), "flush": frame(0, 0, 3, 2)});
    let built = clean([packed(&art(3, 2), modes)]);
    assert_eq!(built.image("trim"), pasted(solid(8, 8, CLEAR), &art(3, 2), 4, 1));
    assert_eq!(built.image("keep"), pasted(solid(7, 3, CLEAR), &art(3, 2), 4, 1));
    assert_eq!(built.image("flush"), art(3, 2));
}

#[test]
fn a_polygon_leaves_out_its_neighbours_also_on_an_hd_page() {
    let page = painted(16, 16, |x, y| [RED, CLEAR, BLUE][usize::from(x + y >= 13) + usize::from(x + y > 17)]);
    let corners = json!([[0, 0], [14, 0], [0, 14]]);
    let frame = json!({"frame": {"x": 0, "y": 0, "w": 13, "h": 13}, "verticesUV": corners, "triangles": [[0, 1, 2]]});
    let (low, wanted) =
        (packed(&page, json!({"a": frame})), painted(13, 13, |x, y| if x + y < 13 { RED } else { CLEAR }));
    assert_eq!(clean([low.clone()]).image("a"), wanted);
    assert_eq!(clean([low, layer("hd").image("page", &enlarged(&page, 2))]).image("a"), enlarged(&wanted, 2));
}

#[test]
fn fractions_take_the_pixels_whose_centres_they_hold() {
    let frame = |x: f32| json!({"frame": {"x": x, "y": 0.25, "w": 2.5, "h": 2.0}});
    let built = clean([packed(&art(8, 3), json!({"a": frame(0.25), "b": frame(3.75)}))]);
    assert_eq!((built.image("a"), built.image("b")), (art(3, 2), part(&art(8, 3), 4, 0, 2, 2)));
}

#[test]
fn a_wrong_region_costs_only_itself_in_every_format() {
    let good = json!({"frame": {"x": 0, "y": 0, "w": 3, "h": 2}});
    let mut polygon = good.clone();
    (polygon["verticesUV"], polygon["triangles"]) = (json!([[0, 0]]), json!([[0, 1, 2]]));
    let wrong = [json!({"frame": {"x": -1, "y": 0, "w": 1, "h": 1}}), json!({"frame": null}), polygon];
    let json = wrong.map(|bad| (packed(&art(3, 2), json!({"bad": bad, "good": good})), "good"));
    let atlas =
        base().image("page", &art(3, 2)).file("images/a.atlas", "page.png\nbad\nbounds:1\ngood\nbounds:0,0,3,2");
    let xml = sparrow(&art(3, 2), &[r#"name="bad" x="left""#, r#"name="good" x="0" y="0" width="3" height="2""#]);
    for (layer, good) in json.into_iter().chain([(atlas, "good"), (xml, "s/good")]) {
        let built = build([layer]);
        let problem = built.fault(ProblemCode::SheetInvalid);
        assert!(problem.message.contains("`bad`") && problem.line.is_some(), "{problem}");
        assert_eq!(built.image(good), art(3, 2));
    }
}

#[test]
fn a_repaint_of_an_older_page_replaces_nothing() {
    let low = packed(&art(16, 4), json!({"c": {"frame": {"x": 8, "y": 0, "w": 4, "h": 4}}}));
    let built = build([low, layer("m").image("page", &solid(8, 4, GREEN))]);
    assert_eq!((built.image("c"), built.faults()[0].mod_id.as_deref()), (part(&art(16, 4), 8, 0, 4, 4), Some("m")));
}

#[test]
fn sparrow_regions_are_turned_trimmed_flipped_and_pivoted() {
    let page = pasted(pasted(solid(8, 4, CLEAR), &art(3, 2), 0, 0), &imageops::rotate90(&art(3, 2)), 4, 0);
    let built = clean([sparrow(
        &page,
        &[
            r#"name="Plain &amp; simple.png" x="0" y="0" width="3" height="2""#,
            r#"name="flipped" x="0" y="0" width="3" height="2" flipX="true""#,
            r#"name="turned" x="4" y="0" width="2" height="3" rotated="true" pivotX="3" pivotY="6"
           frameX="-1" frameY="-3" frameWidth="6" frameHeight="6""#,
        ],
    )]);
    assert_eq!(built.image("s/plain & simple"), art(3, 2));
    assert_eq!(built.image("s/flipped"), imageops::flip_horizontal(&art(3, 2)));
    assert_eq!(built.image("s/turned"), pasted(solid(6, 6, CLEAR), &art(3, 2), 1, 3));
    assert_eq!(built.sprite("s/turned").anchor, [0.0, -0.5]);
}

#[test]
fn sparrow_regions_with_numbers_are_one_animation() {
    let names = ["idle0001", "idle0000", "attack20000", "attack20001", "tree_10", "tree_9"];
    let region = |(cell, name)| format!(r#"name="{name}" x="{}" y="0" width="4" height="4""#, 4 * cell);
    let regions: Vec<_> = names.iter().enumerate().map(region).collect();
    let built = clean([sparrow(&numbered(0..6, 4), &regions.iter().map(String::as_str).collect::<Vec<_>>())]);
    assert_eq!(built.names(), ["s/imp", "s/imp/attack2", "s/imp/idle", "s/imp/tree", "s/tree_10", "s/tree_9"]);
    assert_eq!(
        ["idle", "attack2", "tree"].map(|name| built.numbers(&format!("s/imp/{name}"))),
        [[1, 0], [2, 3], [5, 4]]
    );
}

#[test]
fn a_pack_is_an_atlas_and_other_files_of_these_extensions_are_passed_over() {
    let pack = base()
        .image("page", &art(3, 2))
        .file("images/a.pack", "\npage.png\nformat: RGBA8888\ndot\n  xy: 0, 0\n  size: 1, 1\n");
    let others =
        [("b.pack", "PACK\0\0\0\x02"), ("c.xml", "<font><page file=\"page.png\"/></font>"), ("d.ase", "ASEF\0\x01")];
    let layer = others.iter().fold(pack, |layer, (path, content)| layer.file(&format!("images/{path}"), content));
    assert_eq!(clean([layer]).names(), ["dot", "page"]);
}

#[test]
fn a_format_that_was_not_read_before_takes_no_name_away() {
    let regions = [r#"name="imp" x="0" y="0" width="1" height="1""#, r#"name="fx_3" x="1" y="0" width="1" height="1""#];
    let before = |layer: Layer| {
        let layer = layer.image("s/fx_1", &row(&[RED])).image("s/fx_2", &row(&[BLUE]));
        layer.define(r#""s/imp": (strip: Horizontal), "fx": (pattern: "s/fx_*")"#)
    };
    let (old, new) =
        (clean([before(base().image("s/imp", &art(4, 2)))]), clean([before(sparrow(&art(4, 2), &regions))]));
    assert!(old.names().iter().all(|name| old.frames(name) == new.frames(name)), "{:?}", new.names());

    let cut_short = r#"<TextureAtlas imagePath="imp.png"><SubTexture name="a""#;
    let built = build([
        base().image("imp", &row(&[RED])),
        layer("m").image("imp", &row(&[BLUE])).file("images/imp.xml", cut_short),
    ]);
    assert_eq!((built.image("imp"), built.fault(ProblemCode::SheetInvalid).line), (row(&[BLUE]), Some(1)));
}

#[test]
fn lone_carriage_returns_end_lines() {
    let atlas = include_str!("fixtures/sheets/libgdx_old.atlas").replace('\n', "\r");
    let layer = base().image("page", &art(16, 16)).image("second", &art(2, 2)).file("images/a.atlas", atlas);
    let built = clean([layer.file("sprites/a.ron", "// Mine\r{\r\"b\": (from: \"plain\"), // too\r}\r")]);
    assert_eq!(built.image("b"), art(3, 2));
}

#[test]
fn sparrow_names_that_differ_only_in_case_get_a_warning() {
    let regions = ["A0000", "a0000"].map(|name| format!(r#"name="{name}" x="0" y="0" width="1" height="1""#));
    build([sparrow(&art(1, 1), &[&regions[0], &regions[1]])]).fault(ProblemCode::SheetAmbiguous);
}

/// Regions of these names, on the squares of a numbered row.
fn sparrow_row(names: &[&str]) -> Layer {
    let region = |(cell, name)| format!(r#"name="{name}" x="{}" y="0" w="4" h="4""#, 4 * cell);
    let regions: Vec<_> = names.iter().enumerate().map(region).collect();
    sparrow(&numbered(0..names.len() as u32, 4), &regions.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn a_sign_stays_in_a_sparrow_name_where_it_tells_glyphs_apart() {
    let built = clean([sparrow_row(&["(0000", "-0000", "bold (0000", "bold _0000", "run_0000", "run_0001"])]);
    let numbers = ["(", "-", "bold (", "bold _", "run"].map(|name| built.numbers(&format!("s/imp/{name}")));
    assert_eq!(numbers, [&[0][..], &[1], &[2], &[3], &[4, 5]]);
}

#[test]
fn sparrow_frames_of_several_sizes_share_their_top_left_and_the_first_ones_pivot() {
    let regions = [
        r#"name="hit0000" x="0" y="0" width="3" height="2" pivotX="3" pivotY="2""#,
        r#"name="hit0001" x="0" y="0" width="3" height="2" frameX="-1" frameY="0" frameWidth="6" frameHeight="8""#,
        r#"name="hit0002" x="0" y="0" width="3" height="2" flipX="true""#,
    ];
    let built = clean([sparrow(&art(3, 2), &regions)]);
    let placed = |image: RgbaImage, x| pasted(solid(6, 8, CLEAR), &image, x, 0);
    let wanted = [placed(art(3, 2), 0), placed(art(3, 2), 1), placed(imageops::flip_horizontal(&art(3, 2)), 0)];
    assert_eq!((built.frames("s/imp/hit"), built.sprite("s/imp/hit").anchor), (wanted.to_vec(), [0.0, 0.25]));
}

#[test]
fn a_sheet_that_was_not_saved_whole_is_named() {
    let beside =
        |file: &str, text: &str| build([base().image("imp", &art(3, 2)).file(&format!("images/{file}"), text)]);
    for (file, text, cause) in [
        ("imp.json", "", "empty"),
        ("imp.json", "\0\0\0\0", "empty"),
        ("imp.json", "{\"fra", "no whole sheet"),
        ("imp.xml", "", "empty"),
        ("imp.xml", "<?xml version=\"1.0\"?>\n<Text", "no whole sheet"),
        ("imp.pack", "", "empty"),
        ("other.json", "\n", "empty"),
    ] {
        let built = beside(file, text);
        assert!(built.fault(ProblemCode::FileUnused).message.contains(cause), "{file}: {text}");
        assert_eq!(built.image("imp"), art(3, 2));
    }
    beside("other.json", "// settings\n{}").clean();
    beside("imp.json", r#"{"author": "Ann"}"#).clean();
}

#[test]
fn an_image_that_is_called_like_a_packed_frame_is_told_how_to_replace_it() {
    let atlas = "ui.png\ngem\nindex:1\nbounds:0,0,1,1\ngem\nindex:2\nbounds:1,0,1,1\nkey\nbounds:0,0,1,1";
    let low = || base().image("ui", &row(&[RED, BLUE])).file("images/ui.atlas", atlas);
    let new = || layer("m").image("gem_2", &row(&[GREEN])).image("key_2", &row(&[GREEN]));
    let advice = r#""gem": (pattern: "gem_*")"#;
    assert!(build([low(), new()]).fault(ProblemCode::MisplacedOverride).hint.contains(advice));
    let built = clean([low(), new().image("gem_1", &row(&[RED])).define(advice)]);
    assert_eq!(built.frames("gem"), [row(&[RED]), row(&[GREEN])]);
}
