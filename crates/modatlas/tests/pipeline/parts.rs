//! Folders of a mod that load beside other mods, or by the player's choice.

use modatlas::{LoadOrder, ProblemCode};

use crate::support::*;

const MANIFEST: &str = r#"(parts: [
    (folder: "Compat/Winter", with: ["winter"]),
    (folder: "dark", option: "Dark panels", default: false),
])"#;

fn files() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("mod.ron", MANIFEST.into()),
        ("images/panel.png", dot(RED)),
        ("images/tree.png", dot(RED)),
        ("rules.ron", "own".into()),
        ("dark/images/panel.png", dot(BLUE)),
        ("dark/Rules.ron", "dark".into()),
        ("Compat/Winter/images/snow.png", dot(GREEN)),
    ]
}

/// As a folder, and as a wrapped zip.
fn games() -> [Fixture; 2] {
    let [loose, zipped] = [Fixture::new(), Fixture::new()];
    files().iter().for_each(|(path, bytes)| _ = loose.write(&format!("mods/m/{path}"), bytes));
    let wrapped: Vec<_> = files().into_iter().map(|(path, bytes)| (format!("m-main/{path}"), bytes)).collect();
    zipped.write("mods/m.zip", zip(&wrapped.iter().map(|(path, bytes)| (&**path, bytes.clone())).collect::<Vec<_>>()));
    [loose, zipped]
}

#[test]
fn an_option_lies_over_its_mod_once_the_player_switches_it_on() {
    for fixture in games() {
        let atlas = fixture.build_clean();
        assert_eq!((names(&atlas), color(&atlas, "panel")), (vec!["panel", "tree"], RED));
        let before = fixture.stack();
        assert_eq!(
            (before.list(""), before.mods()[0].parts[1].is_on),
            (vec!["images/panel.png", "images/tree.png", "mod.ron", "rules.ron"], false)
        );

        let atlas = fixture.write("mods/load_order.ron", r#"(options: {"M": {"Dark": true}})"#).build_clean();
        assert_eq!(
            (color(&atlas, "panel"), &*atlas.get("panel").unwrap().mod_id, &atlas.mods[..]),
            (BLUE, "m", &["m".to_owned()][..])
        );
        let stack = fixture.stack();
        for file in [stack.file("rules.ron"), stack.file_in("m", "rules.ron")].map(Option::unwrap) {
            assert_eq!((file.mod_id(), file.path(), &*file.read_text().unwrap()), ("m", "Rules.ron", "dark"));
        }
        assert!(stack.mods()[0].parts[1].is_loaded);
    }
}

#[test]
fn a_part_loads_only_beside_its_mods_and_after_them_while_its_own_mod_keeps_its_place() {
    for fixture in games() {
        fixture.dot("mods/winter-1.0/images/snow.png", BLUE).dot("mods/winter-1.0/images/tree.png", BLUE);
        let atlas = fixture.build();
        assert_eq!(
            (color(&atlas, "snow"), color(&atlas, "tree"), atlas.mods.join(" ")),
            (GREEN, BLUE, "m winter".into())
        );
        assert_eq!(only_problem(&atlas, ProblemCode::OverrideConflict).sprite.as_deref(), Some("tree"));
        assert!(fixture.write("mods/load_order.ron", r#"(disabled: ["winter"])"#).build_clean().get("snow").is_none());
    }
}

#[test]
fn a_parts_problem_names_its_mod_and_its_whole_path() {
    let fixture = Fixture::new();
    fixture.manifest("m", r#"(scale: 2, parts: [(folder: "a"), (folder: "a/b", option: "B")])"#);
    fixture.write("mods/m/a/sprites/x.ron", r#"{"x": (from: "nobody")}"#).dot("mods/m/a/images/y.png", RED);
    let atlas = fixture.dot("mods/m/a/b/images/z.png", RED).build();
    assert_eq!(blamed(only_problem(&atlas, ProblemCode::UnknownSource)), ("m", "a/sprites/x.ron"));
    assert_eq!((names(&atlas), atlas.get("y").unwrap().size), (vec!["y"], [2.0; 2]));
}

#[test]
fn a_wrong_part_costs_only_itself() {
    for parts in [r#"(folder: "nope")"#, r#"(folder: "../other")"#, r#"(folder: ".")"#, r#"(option: "X")"#] {
        let fixture = Fixture::new();
        fixture.manifest("m", &format!("(parts: [{parts}])")).dot("mods/m/images/a.png", RED);
        let atlas = fixture
            .dot("mods/other/images/b.png", RED)
            .write("mods/load_order.ron", r#"(disabled: ["other"])"#)
            .build();
        assert_eq!(
            (blamed(only_problem(&atlas, ProblemCode::ValueDoubtful)), names(&atlas)),
            (("m", "mod.ron"), vec!["a"])
        );
    }
    let atlas = Fixture::new().manifest("m", &format!("(parts: [{}])", "(),".repeat(65))).build();
    only_problem(&atlas, ProblemCode::LimitExceeded);
}

#[test]
fn an_option_that_the_mod_lacks_gets_a_note() {
    let [fixture, _] = games();
    let atlas = fixture
        .write("mods/load_order.ron", r#"(options: {"m": {"Dark panels": true}, "absent": {"x": true}})"#)
        .build();
    assert_says(&only_problem(&atlas, ProblemCode::NameDoubtful).message, &["no option `dark panels`"]);
}

#[test]
fn options_and_only_survive_saving_and_are_left_out_of_a_file_without_them() {
    let (fixture, mut order) = (Fixture::new(), LoadOrder::default());
    let path = fixture.path("mods/load_order.ron");
    order.write(&path).unwrap();
    assert!(!std::fs::read_to_string(&path).unwrap().contains("on"));
    order.set_option("M", "./Dark", true);
    order.set_only("Pack", Some(vec!["terrain/**".into()]));
    order.write(&path).unwrap();
    let read = LoadOrder::read(&path).unwrap();
    assert_eq!((read.option("m", "dark"), read.only("pack").unwrap().concat()), (Some(true), "terrain/**".into()));
}

#[test]
fn a_mod_tells_what_it_needs_and_shows_its_icon_though_it_is_left_out() {
    let fixture = Fixture::new();
    fixture.manifest("m", r#"(requires: {"Lib": "1.2"}, conflicts: ["x"], icon: "Art/Logo.png")"#);
    fixture.image("mods/m/art/logo.png", &solid(64, 32, RED)).write("mods/n/icon.png", "torn").manifest("o", "");
    let stack = fixture.stack();
    let [m, n, o] = stack.mods() else { panic!() };
    assert_eq!((&*m.requires["lib"].to_string(), m.conflicts.concat()), ("1.2.0 or later", "x".into()));
    assert_eq!(m.read_icon(16).unwrap().unwrap(), solid(16, 8, RED));
    assert_eq!(blamed(&n.read_icon(16).unwrap().unwrap_err()), ("n", "icon.png"));
    assert!(o.read_icon(16).is_none());
}

#[test]
fn a_parts_image_is_its_mods_own_and_can_be_a_clip() {
    let fixture = Fixture::new();
    fixture
        .manifest("m", r#"(parts: [(folder: "p")])"#)
        .dot("mods/m/images/a.png", RED)
        .dot("mods/m/p/images/a.png", BLUE);
    fixture.dot("mods/m/p/images/unit/idle.png", GREEN);
    let atlas =
        fixture.write("mods/m/p/sprites/a.ron", r#"{"b": (from: "m:a"), "unit": (clips: {"idle": ()})}"#).build_clean();
    assert_eq!(["b", "unit"].map(|name| color(&atlas, name)), [BLUE, GREEN]);
}

#[test]
fn parts_share_their_mods_limit_of_work() {
    let mut fixture = Fixture::new();
    fixture.game.limits.work = 1_000_000;
    let with_parts = |count: u32| {
        let parts: String = (0..count).map(|n| format!(r#"(folder: "p{n}"),"#)).collect();
        (0..count).for_each(|n| _ = fixture.image(&format!("mods/m/p{n}/images/{n}.png"), &noise(n, 256, 256)));
        codes(&fixture.manifest("m", &format!("(parts: [{parts}])")).build())
    };
    assert_eq!([with_parts(1), with_parts(24)], [vec![], vec![ProblemCode::LimitExceeded]]);
}

#[test]
fn a_mod_and_its_parts_count_in_the_same_pixels() {
    for (image, definition) in [("", "p/"), ("p/", "")] {
        let fixture = Fixture::new();
        fixture
            .manifest("m", r#"(scale: 4, parts: [(folder: "p")])"#)
            .image(&format!("mods/m/{image}images/a.png"), &noise(0, 24, 8));
        let atlas = fixture
            .write(&format!("mods/m/{definition}sprites/a.ron"), r#"{"a": (grid: (frame: (8, 8)))}"#)
            .build_clean();
        assert_eq!((atlas.get("a").unwrap().size, atlas.get("a").unwrap().frames.len()), ([2.0; 2], 3));
    }
}

#[test]
fn a_part_that_can_not_do_what_was_meant_gets_a_warning() {
    for (fields, file, code) in [
        (r#"with: ["winter >= 1"]"#, "images/a.png", ProblemCode::ValueDoubtful),
        ("default: false", "images/a.png", ProblemCode::ValueDoubtful),
        ("", "ui/a.png", ProblemCode::NoSprites),
    ] {
        let fixture = Fixture::new();
        fixture.manifest("m", &format!(r#"(parts: [(folder: "p", {fields})])"#)).dot(&format!("mods/m/p/{file}"), RED);
        only_problem(&fixture.build(), code);
    }
}
