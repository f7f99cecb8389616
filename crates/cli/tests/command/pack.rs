use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn index(game: &Folder, flags: &[&str]) -> Value {
    game.text(&[&["pack", "--out", "out"], flags].concat());
    parse(&game.read("out/atlas.json"))
}

/// The texel in the middle of a frame's rect.
fn middle(game: &Folder, index: &Value, name: &str, number: usize) -> [u8; 4] {
    let frame = &index["sprites"][name]["frames"][number];
    let page = &index["pages"][frame["page"].as_u64().unwrap() as usize];
    let [x, y, width, height] = numbers(&frame["rect"]);
    let layer_top = (frame["layer"].as_u64().unwrap() * page["height"].as_u64().unwrap()) as u32;
    let image = game.read_image(&format!("out/{}", page["file"].as_str().unwrap()));
    image.get_pixel(x + width / 2, layer_top + y + height / 2).0
}

#[test]
fn the_summary_has_its_keys_and_nothing_is_written_unasked() {
    let game = Folder::game();
    game.image("mods/winter/images/snow.png", [4, 4], BLUE);
    let mut summary = game.json(&["pack"]);
    assert!(summary["page_bytes"].take().as_u64().unwrap() >= (32 + 16) * 4);
    let expected = json!({
        "mods": ["winter"], "sprite_count": 2, "page_count": 1, "page_bytes": null, "from_cache": false, "problems": []
    });
    assert_eq!(summary, expected);
    assert_says(&game.text(&["pack"]), &["2 sprites from the base and 1 mod on 1 page", "KiB"]);
    assert_eq!(fs::read_dir(game.path("")).unwrap().count(), 2);
}

#[test]
fn the_index_leads_to_the_winners_pixels() {
    let game = Folder::game();
    game.image("mods/winter/images/units/knight.png", [8, 4], BLUE).image("assets/images/tree.png", [3, 3], GREEN);
    let index = index(&game, &[]);
    assert_eq!(index["sprites"].as_object().unwrap().len(), 2);
    assert_eq!(index["sprites"]["units/knight"]["mod"], "winter");
    assert_eq!([middle(&game, &index, "units/knight", 0), middle(&game, &index, "tree", 0)], [BLUE, GREEN]);
    let (page, (width, height)) = (&index["pages"][0], game.read_image("out/page-0.png").dimensions());
    assert_eq!(json!([page["width"], page["height"], page["group"]]), json!([width, height, "default"]));
    assert_eq!(index["page_bytes"], width * height * 4);
}

#[test]
fn only_numbers_with_a_fraction_are_printed_with_one() {
    let game = Folder::game();
    let definitions =
        r#"{"walk": (from: "units/knight", strip: Horizontal, fps: 10), "fast": (from: "walk", fps: 16)}"#;
    game.file("assets/sprites/a.ron", definitions);
    let sprites = &index(&game, &[])["sprites"];
    assert_eq!(sprites["walk"]["size"].to_string(), "[4,4]");
    let durations = |name: &str| column(&sprites[name]["frames"], "duration_ms").to_string();
    assert_eq!(["walk", "fast", "units/knight"].map(durations), ["[100,100]", "[62.5,62.5]", "[null]"]);
}

#[test]
fn no_trim_keeps_transparent_edges() {
    let game = Folder::game();
    game.drawing("assets/images/dot.png", [10, 12], |x, y| if (x, y) == (4, 6) { RED } else { [0; 4] });
    let cut = |flags| {
        let frame = index(&game, flags)["sprites"]["dot"]["frames"][0].take();
        json!([frame["offset"], frame["rect"][2], frame["rect"][3], frame["source_size"]])
    };
    assert_eq!(cut(&[]), json!([[3, 5], 3, 3, [10, 12]]));
    assert_eq!(cut(&["--no-trim"]), json!([[0, 0], 10, 12, [10, 12]]));
}

#[test]
fn pages_keep_to_the_page_size_and_are_the_same_on_any_thread_count() {
    let game = Folder::game();
    for number in 0..12 {
        game.image(&format!("assets/images/{number}.png"), [20, 20], [number * 20, 0, 9, 255]);
    }
    let pack = |threads| {
        let index = index(&game, &["--page-size", "48", "--threads", threads]);
        let files = column(&index["pages"], "file");
        let read = |file: &Value| game.read_image(&format!("out/{}", file.as_str().unwrap()));
        (index, files.as_array().unwrap().iter().map(read).collect::<Vec<_>>())
    };
    let (index, pages) = pack("1");
    assert!(pages.len() >= 3 && pages.iter().all(|page| page.width().max(page.height()) <= 48));
    assert_eq!(middle(&game, &index, "11", 0), [220, 0, 9, 255]);
    assert!(pack("4") == (index, pages));
}

#[test]
fn an_arrays_layers_lie_one_below_the_other_without_their_mip_levels() {
    let game = Folder::game();
    game.file("assets/atlas.ron", r#"(groups: [(name: "map", sprites: ["tiles/*"], output: Array, mip_levels: 3)])"#);
    game.image("assets/images/tiles/a.png", [8, 8], GREEN).image("assets/images/tiles/b.png", [8, 8], BLUE);
    let index = index(&game, &[]);
    let page = &index["pages"][0];
    assert_eq!(json!([page["output"], page["layers"], page["mip_levels"], page["height"]]), json!(["Array", 2, 3, 8]));
    assert_eq!(game.read_image("out/page-0.png").dimensions(), (8, 16));
    assert_eq!([middle(&game, &index, "tiles/a", 0), middle(&game, &index, "tiles/b", 0)], [GREEN, BLUE]);
}

#[test]
fn the_cache_is_used_until_a_file_changes() {
    let game = Folder::game();
    let pack = || {
        let index = index(&game, &["--cache", "cache"]);
        (index["from_cache"] == true, middle(&game, &index, "units/knight", 0))
    };
    assert_eq!([pack(), pack()], [(false, RED), (true, RED)]);
    game.image("assets/images/units/knight.png", [8, 4], BLUE);
    assert_eq!([pack(), pack()], [(false, BLUE), (true, BLUE)]);
}

#[test]
fn a_cache_that_cannot_be_written_is_a_warning_and_such_an_output_an_error() {
    let game = Folder::game();
    game.file("taken", "");
    for (flag, code, message) in
        [("--cache", 0, "warning: can't write the cache in taken"), ("--out", 2, "error: can't write taken")]
    {
        let outcome = game.run(&["pack", flag, "taken"]);
        assert_eq!(outcome.code, Some(code));
        assert_says(&outcome.stderr, &[message]);
    }
}

/// Past its limit on a file's size a process is killed, or told that there is no room if it ignores that.
#[cfg(unix)]
#[test]
fn a_kill_or_a_full_disk_in_the_middle_of_writing_the_cache_ends_in_a_correct_load() {
    for (setup, code, files_left) in [(":", None, 1), ("trap '' XFSZ", Some(0), 0)] {
        let game = Folder::game();
        game.drawing("assets/images/large.png", [256, 256], |x, y| [x as u8, y as u8, 0, 255]);
        let script = format!(r#"{setup}; ulimit -c 0; ulimit -f 16; exec "$0" pack --cache cache"#);
        let mut shell = std::process::Command::new("sh");
        let outcome =
            Outcome::of(shell.args(["-c", &script, env!("CARGO_BIN_EXE_modatlas")]).current_dir(game.path("")));
        assert_eq!((outcome.code, fs::read_dir(game.path("cache")).unwrap().count()), (code, files_left));
        for is_warm in [false, true] {
            let index = index(&game, &["--cache", "cache"]);
            assert_eq!((index["from_cache"] == true, middle(&game, &index, "large", 0)), (is_warm, [128, 128, 0, 255]));
        }
    }
}

#[test]
fn a_broken_mod_is_named_and_packing_still_succeeds() {
    let game = Folder::game();
    game.file("mods/winter/images/a.png", "half a download");
    let outcome = game.run(&["pack"]);
    assert_eq!(outcome.code, Some(0));
    assert_says(&outcome.stderr, &["error[image-unreadable]: winter: images/a.png"]);
    let problem = &game.json(&["pack"])["problems"][0];
    let keys = ["severity", "code", "mod", "file", "line", "sprite"].map(|key| problem.get(key).unwrap());
    assert_eq!(json!(keys), json!(["error", "image-unreadable", "winter", "images/a.png", null, "a"]));
}

#[test]
fn a_clip_is_a_sprite_with_facings_events_and_points() {
    let game = Folder::game();
    let ship = r#"(strip: Horizontal, facings: 2, data: [1], clips: {"sail": (events: {0: "splash"}, points: {"mast": (2, 1)})})"#;
    game.image("assets/images/ship.png", [8, 4], GREEN)
        .file("assets/sprites/ship.ron", &format!(r#"{{"ship": {ship}}}"#));
    let index = index(&game, &[]);
    let (ship, sail) = (&index["sprites"]["ship"], &index["sprites"]["ship/sail"]);
    assert_eq!(json!([ship["facings"], ship["clips"], ship["data"]]), json!([1, ["sail"], "[1]"]));
    assert_eq!(
        json!([sail["facings"], sail["events"], sail["points"]]),
        json!([2, [{"frame": 0, "name": "splash"}], {"mast": [[2, 1]]}])
    );
    assert_eq!(sail["frames"], ship["frames"]);
}

#[test]
fn a_budget_holds_and_each_command_says_what_was_reduced() {
    let game = Folder::game();
    game.image("mods/heavy/images/map.png", [1024, 1024], BLUE);
    let index = index(&game, &["--budget", "1.1"]);
    assert!(index["page_bytes"].as_f64().unwrap() <= 1.1 * 1_048_576.0);
    let reduced = json!({"mod": "heavy", "sprite_count": 1, "lowest_resolution": 0.5});
    assert_eq!((&index["reduced"], &index["sprites"]["map"]["size"]), (&json!([reduced]), &json!([1024, 1024])));
    assert_eq!(game.json(&["mods", "--budget", "1.1"])["mods"][0]["reduced"], reduced);
    assert_says(&game.text(&["mods", "--quality", "quarter"]), &["1 sprite reduced, down to 25%"]);
    assert_says(&game.text(&["report", "--out", "report", "--budget", "1"]), &["1 sprite reduced, of `heavy`"]);
    assert_says(&game.read("report/data.js"), &["lowest_resolution"]);
    for (budget, cause) in [("0", "above 0"), ("lots", "above 0"), ("0.0001", "the base needs at least")] {
        let outcome = game.run(&["pack", "--budget", budget]);
        assert_eq!(outcome.code, Some(2));
        assert_says(&outcome.stderr, &[cause]);
    }
}

#[test]
#[cfg(feature = "compress")]
fn compressed_pages_are_written_as_they_decode() {
    let game = Folder::game();
    game.image("assets/images/tree.png", [30, 30], GREEN);
    for format in ["bc7", "etc2", "astc"] {
        let index = index(&game, &["--compress", format]);
        let (width, height) = game.read_image("out/page-0.png").dimensions();
        assert_eq!((&index["page_bytes"], &index["pages"][0]["compression"]), (&json!(width * height), &json!(format)));
        assert!(middle(&game, &index, "tree", 0).iter().zip(GREEN).all(|(found, drawn)| found.abs_diff(drawn) <= 8));
    }
}

#[test]
fn the_cache_is_not_written_where_it_would_load_as_a_mod() {
    let game = Folder::game();
    assert_eq!(game.run(&["pack", "--cache", "mods/cache"]).code, Some(2));
    assert!(!game.path("mods/cache").exists());
}

#[test]
fn the_index_leads_to_a_frames_map_on_a_twin_which_goes_when_the_map_does() {
    let (game, normal) = (Folder::game(), [200, 128, 230, 255]);
    game.image("assets/images/normals.png", [8, 4], normal).file(
        "assets/sprites/lit.ron",
        r#"{
            "units/knight": (maps: {"normal": (from: "normals", kind: Normal)}, points: {"hand": (at: (1, 1), behind: [North])}),
            "normals": (pack: false),
        }"#,
    );
    let lit = index(&game, &[]);
    let knight = &lit["sprites"]["units/knight"];
    assert_eq!(knight["behind"], json!({"hand": [0]}));
    let (number, [x, y, ..]) =
        (knight["frames"][0]["page"].as_u64().unwrap(), numbers::<4>(&knight["frames"][0]["rect"]));
    let (page, twin) = (&lit["pages"][number as usize], format!("page-{number}.normal.png"));
    assert_eq!([&page["maps"], &page["map_kinds"]], [&json!({"normal": twin}), &json!({"normal": "Normal"})]);
    let twin = format!("out/{twin}");
    assert_eq!(game.read_image(&twin).get_pixel(x, y).0, normal);

    game.file("assets/sprites/lit.ron", "{}");
    assert!(index(&game, &[])["pages"].as_array().unwrap().iter().all(|page| page.get("maps").is_none()));
    assert!(!game.path(&twin).exists());
}
