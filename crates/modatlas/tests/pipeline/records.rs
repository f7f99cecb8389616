//! What a save remembers of the mods.

use std::collections::BTreeMap;

use modatlas::{BuildOptions, Catalog, Definition, Installer, ModRecord, ProblemCode, Reservations, Source, Stack};
use xxhash_rust::xxh3::xxh3_128;

use crate::support::*;

const MANIFEST: &str = r#"(version: "1.0", requires: ["lib"], parts: [
    (folder: "hard", option: "Hard"), (folder: "dark", option: "Dark"),
])"#;
const FILES: [(&str, &str); 4] =
    [("mod.ron", MANIFEST), ("Rules/Units.ron", "1"), ("hard/rules/units.ron", "2"), ("dark/sprites/a.ron", "{}")];

fn game() -> Fixture {
    let fixture = Fixture::new();
    FILES.iter().for_each(|(path, text)| _ = fixture.write(&format!("mods/war/{path}"), text));
    fixture.write("assets/rules/units.ron", "0").write("mods/zoo/rules/zoo.ron", "3").manifest("lib", "");
    fixture
}

fn record(fixture: &Fixture) -> ModRecord {
    ModRecord::new(&fixture.stack(), ["rules/**"]).unwrap()
}

fn differences(record: &ModRecord, fixture: &Fixture) -> String {
    record.compare(&fixture.stack()).iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

const STORED: &str = include_str!("fixtures/record.json");
const TANK: &str = r#"{"units/tank": (data: (speed: 3, kind: Light)), "units/scout": (from: "units/tank")}"#;

/// A base with data, and an art pack that doesn't count.
fn tanks() -> Fixture {
    let fixture = Fixture::new();
    fixture.dot("assets/images/units/tank.png", RED).dot("assets/images/units/cart.png", RED);
    fixture.write("assets/sprites/units.ron", TANK).image("mods/hd/images/units/tank.png", &solid(16, 16, BLUE));
    fixture
}

fn with_definitions(mods: &[(&str, &str)]) -> Fixture {
    let fixture = tanks();
    mods.iter().for_each(|(folder, text)| _ = fixture.write(&format!("mods/{folder}/sprites/a.ron"), text));
    fixture
}

/// Also checks that the records are equal just when nothing differs.
#[track_caller]
fn between(host: &Fixture, guest: &Fixture) -> String {
    let said = differences(&record(host), guest);
    assert_eq!(record(host) == record(guest), said.is_empty(), "{said}");
    said
}

/// Returns the mods that the guest then loads.
#[track_caller]
fn join(saved: &ModRecord, guest: &mut Fixture) -> String {
    saved.choose(&guest.stack(), &mut guest.game);
    assert_eq!(differences(saved, guest), "");
    guest.build().mods.join(" ")
}

#[test]
fn a_record_is_the_same_in_every_release() {
    let fixture = with_definitions(&[(
        "fast",
        r#"{"units/{name}": (data: {"a": [1.5, 'c']}), "units/cart": (fps: 2, events: {0: "x"})}"#,
    )]);
    let record = ModRecord::with_animations(&fixture.write("mods/fast/rules/a.txt", "1").stack(), ["rules/**"], ["**"]);
    let text = serde_json::to_string_pretty(&record.unwrap()).unwrap();
    assert_eq!(text, include_str!("fixtures/record_of_sprites.json").trim_end(), "{text}");
}

#[test]
fn a_stored_record_of_files_alone_still_compares_and_chooses() {
    let stored: ModRecord = serde_json::from_str(STORED).unwrap();
    let mut fixture = game();
    assert_eq!(stored, record(&fixture));
    fixture.dot("mods/fast/images/a.png", RED).write("mods/fast/sprites/a.ron", r#"{"a": (data: 1)}"#);
    assert_eq!(differences(&stored, &fixture), "");
    fixture.write("mods/load_order.ron", r#"(disabled: ["war"])"#);
    assert_eq!(join(&stored, &mut fixture), "fast lib war zoo");
    assert_eq!(differences(&stored, fixture.write("mods/zoo/rules/zoo.ron", "4")), "`zoo` has other files here");
}

#[test]
fn a_save_in_a_format_without_field_names_still_opens() {
    let layer = |id: &'static str| (id, "1.0.0", BTreeMap::from([("hard", true)]), "0f");
    let save = postcard::to_stdvec(&((vec!["rules/**"], layer("base"), vec![layer("war")]), 7_u32)).unwrap();
    let (record, turn): (ModRecord, u32) = postcard::from_bytes(&save).unwrap();
    assert_eq!((&*record.mods[0].id, turn), ("war", 7));
}

#[test]
fn a_stored_record_of_files_alone_fits_any_line_endings() {
    for written in ["a\nb\n", "a\r\nb\r\n", "a\r\nb\n"] {
        let hashes = [xxh3_128(b"rules/a.txt").to_le_bytes(), xxh3_128(written.as_bytes()).to_le_bytes()];
        let mut stored = ModRecord::default();
        (stored.files, stored.base.content) = (vec!["rules/**".into()], format!("{:032x}", xxh3_128(&hashes.concat())));
        assert_eq!(differences(&stored, Fixture::new().write("assets/rules/a.txt", written)), "");
        let is_mixed = written.len() == 5;
        for here in ["a\nb\n", "a\r\nb\r\n"].into_iter().filter(|_| !is_mixed) {
            assert_eq!(differences(&stored, Fixture::new().write("assets/rules/a.txt", here)), "");
        }
    }
}

#[test]
fn line_endings_count_only_in_binary_files() {
    let with = |name: &str, bytes: &[u8]| record(Fixture::new().write(&format!("assets/rules/{name}"), bytes));
    for (name, one, other, is_same) in [
        ("a.rules", &b"\xc3\xa9\n\tb\n"[..], &b"\xc3\xa9\r\n\tb\r\n"[..], true),
        ("a.rules", b"a\nb", b"a\rb", true),
        ("a.csv", b"caf\xe9\n", b"caf\xe9\r\n", true),
        ("a.txt", b"\xff\xfea\0\n\0", b"\xff\xfea\0\r\0\n\0", true),
        ("a.txt", b"a\nb", b"a\n\nb", false),
        ("a.txt", b"\0\n", b"\0\r\n", false),
        ("a.bin", b"\x01\n", b"\x01\r\n", false),
        ("a.bin", b"\xe9\n", b"\xe9\r\n", false),
    ] {
        assert_eq!(with(name, one) == with(name, other), is_same, "{one:?} in {name}");
    }
}

#[test]
fn data_counts_by_its_value() {
    let with = |data: &str| with_definitions(&[("m", &format!(r#"{{"units/tank": (data: {data})}}"#))]);
    for (one, other, is_same) in [
        ("(speed: 9, kind: A)", "( // fast\r\n kind : A, /* a /* b */ c */ speed: 9, )", true),
        ("[0x10, 1_000, 1.50, 1e1, -2]", "[16, 1000, 1.5, 10.0, -2,]", true),
        (r##"r#"a "é""#"##, r#""a \"\u{e9}\"""#, true),
        ("\"a\nb\"", "\"a\r\nb\"", true),
        ("(speed: 9)", "(speed: 99)", false),
        ("(kind: Light)", "(kind: Heavy)", false),
        ("(kind: Gun(1))", "(kind: Bow(1))", false),
        ("(a: 1, b: 2)", "(a: 2, b: 1)", false),
        ("(1, 2)", "(2, 1)", false),
        ("[[1], 2]", "[[1, 2]]", false),
        ("9", "9.0", false),
        ("18446744073709551614", "18446744073709551615", false),
        ("0.1", "0.10000000001", false),
        (r#""a b""#, r#""a  b""#, false),
        (r#""http://a""#, r#""http://b""#, false),
        (r#"('"', "// a")"#, r#"('"', "// b")"#, false),
    ] {
        let said = if is_same { "" } else { "`m` has other files here" };
        assert_eq!(between(&with(one), &with(other)), said, "{one}");
    }
}

#[test]
fn a_mod_that_changes_data_in_any_way_is_named_and_left_out_of_the_match() {
    for content in [
        r#"{"units/tank": (data: (speed: 99))}"#,
        r#"{"units/{name}": (data: (speed: 99))}"#,
        r#"{"units/cart": (clips: {"go": (start: 0, data: 1)})}"#,
        r#"{"tank": (data: (speed: 99))}"#,
        r#"{"from/code": (data: 1)}"#,
        r#"{"from/code/{name}": (data: 1)}"#,
        r#"{"units/cart": (from: "units/tank")}"#,
        r#"{"units/cart": (from: "from/code")}"#,
        r#"{"units/tank": (pack: false)}"#,
        r#"{"units/{name}": (pack: false)}"#,
        r#"{"from/code": (pack: false)}"#,
    ] {
        let (host, mut guest) = (tanks(), tanks());
        for fixture in [&host, &guest] {
            fixture.write("assets/atlas.ron", r#"(renamed: {"tank": "units/tank"})"#);
        }
        guest.write("mods/m/sprites/a.ron", content);
        assert_eq!(between(&host, &guest), "`m` is loaded only here", "{content}");
        assert_eq!(between(&guest, &host), "`m` 0.0.0 is not installed", "{content}");
        assert_eq!(join(&record(&host), &mut guest), "hd");
    }
}

#[test]
fn on_random_stacks_equal_records_give_equal_data_and_a_match_is_joined() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut differing = 0;
    for _ in 0..60 {
        let mut fixture = tanks();
        let names = ["units/tank", "units/scout", "units/cart", "units/{name}"];
        for id in ["a", "b", "c"] {
            let (key, other) = (names[random.usize(..4)], names[random.usize(..3)]);
            let definition = match random.u8(..6) {
                0 => format!("(data: {})", random.u8(..2)),
                1 => r#"(data: "unreadable")"#.to_owned(),
                2 => format!(r#"(from: "{other}")"#),
                3 => format!(r#"(from: "{other}", frames: [1], data: 7)"#),
                4 => "(grid: (frame: (4, 4)))".to_owned(),
                _ => "(edits: [FlipX])".to_owned(),
            };
            fixture.write(&format!("mods/{id}/sprites/a.ron"), format!(r#"{{"{key}": {definition}}}"#));
            if random.bool() {
                fixture.image(&format!("mods/{id}/images/{other}.png"), &solid(4 * random.u32(1..3), 4, GREEN));
            }
        }
        let data = |fixture: &Fixture| {
            let atlas = fixture.build_with(|reservations| _ = reservations.check_data::<u8>("units/cart"));
            [0, 1, 2].map(|at| atlas.get(names[at]).and_then(|it| Some(it.data.as_ref()?.text().to_owned())))
        };
        let mut shuffled = || {
            let mut ids = ["a", "b", "c"];
            random.shuffle(&mut ids);
            format!("(order: {ids:?}, disabled: {:?})", &ids[..random.usize(..3)])
        };
        let (saved, of_host) = (record(fixture.write("mods/load_order.ron", shuffled())), data(&fixture));
        let is_same = differences(&saved, fixture.write("mods/load_order.ron", shuffled())).is_empty();
        assert!(!is_same || data(&fixture) == of_host);
        differing += usize::from(data(&fixture) != of_host);
        join(&saved, &mut fixture);
        assert_eq!(data(&fixture), of_host);
    }
    assert!(differing > 5, "{differing}");
}

#[test]
fn art_alone_does_not_count() {
    let (host, guest) = (tanks(), tanks());
    for fixture in [&host, &guest] {
        fixture.write("assets/sprites/all.ron", r#"{"units/{name}": (data: 0)}"#);
        fixture.write("mods/m/sprites/a.ron", r#"{"units/cart": (data: 5)}"#);
    }
    guest
        .write("mods/m/sprites/b.ron", r#"{"units/tank": (edits: [FlipX])}"#)
        .dot("mods/m/images/units/cart.png", BLUE);
    guest.dot("mods/new/images/units/mask.png", RED).dot("mods/new/images/units/scout.png", RED);
    let reskin = r#"{"units/cart": (edits: [Grayscale], fps: 3, data: 5), "ghost": (from: "units/tank")}"#;
    std::fs::remove_dir_all(guest.write("mods/reskin/sprites/a.ron", reskin).path("mods/hd")).unwrap();
    assert_eq!(between(&host, &guest), "");
}

#[test]
fn the_games_own_data_counts() {
    let guest = tanks();
    assert_eq!(
        between(&tanks(), guest.write("assets/sprites/units.ron", TANK.replace('3', "4"))),
        "the game has other files here"
    );
    let from_cart = TANK.replace(r#"from: "units/tank""#, r#"from: "units/cart""#);
    assert_eq!(between(&tanks(), guest.write("assets/sprites/units.ron", from_cart)), "the game has other files here");
}

#[test]
fn data_below_the_last_counts_since_that_may_give_way_and_so_does_their_order() {
    let with = |below: &str| {
        let below = format!(r#"{{"units/tank": (data: {below})}}"#);
        with_definitions(&[("a", &below), ("b", r#"{"units/tank": (data: "unreadable")}"#)])
    };
    assert_eq!(between(&with("1"), &with("2")), "`a` has other files here");
    let mut guest = with("1");
    assert_eq!(
        between(&with("1"), guest.write("mods/load_order.ron", r#"(order: ["b"])"#)),
        "`a` loads in another order here"
    );
    join(&record(&with("1")), &mut guest);
}

#[test]
fn a_part_or_an_only_counts_if_it_changes_data_and_a_match_has_the_hosts() {
    let with = |choices: &str| {
        let fixture = with_definitions(&[
            ("m", r#"{"units/{name}": (data: 1)}"#),
            ("m/hard", r#"{"units/tank": (data: 2)}"#),
            ("m/dark", r#"{"units/tank": (edits: [Grayscale])}"#),
        ]);
        let parts = r#"(parts: [(folder: "hard", option: "H", default: true), (folder: "dark", option: "D")])"#;
        fixture.manifest("m", parts).write("mods/load_order.ron", choices);
        fixture
    };
    for choices in [r#"(options: {"m": {"dark": true}})"#, r#"(only: {"m": ["units/**"], "hd": []})"#] {
        assert_eq!(between(&with("()"), &with(choices)), "");
    }
    for choices in [r#"(options: {"m": {"hard": false}})"#, r#"(only: {"m": ["units/tank"]})"#] {
        for (host, mut guest) in [(with("()"), with(choices)), (with(choices), with("()"))] {
            assert_eq!(between(&host, &guest), "`m` has other options here", "{choices}");
            join(&record(&host), &mut guest);
        }
        join(&record(&with(choices)), &mut with(r#"(disabled: ["m"])"#));
    }
}

#[test]
fn events_points_and_timing_count_on_request() {
    let sheet = |milliseconds: u32| {
        let frame = |x| {
            format!(
                r#"{{"filename": "{x}", "frame": {{"x": {x}, "y": 0, "w": 4, "h": 4}}, "duration": {milliseconds}}}"#
            )
        };
        format!(r#"{{"frames": [{}, {}], "meta": {{"app": "aseprite", "image": "imp.png"}}}}"#, frame(0), frame(4))
    };
    let with = |path: &str, content: Vec<u8>| {
        let fixture = tanks();
        let gun = r#"{"units/gun": (grid: (frame: (4, 4)), fps: 5, points: {"muzzle": (1, 3)}, clips: {"fire": (length: 2, events: {1: "shot"})})}"#;
        fixture.image("assets/images/units/gun.png", &solid(8, 4, RED)).write("assets/sprites/gun.ron", gun);
        fixture
            .image("assets/images/units/imp.png", &solid(8, 4, RED))
            .write("assets/images/units/imp.json", sheet(100));
        fixture.image("mods/hd/images/units/gun.png", &solid(24, 12, BLUE)).write(&format!("mods/m/{path}"), content);
        fixture
    };
    let animated = |fixture: &Fixture| ModRecord::with_animations(&fixture.stack(), ["rules/**"], ["units/*"]).unwrap();
    let host = with("sprites/a.ron", r#"{"water": (from: "units/gun", fps: 1)}"#.into());
    std::fs::remove_dir_all(host.path("mods/hd")).unwrap();
    assert_eq!(animated(&host), animated(&with("images/units/imp.png", png(&solid(16, 8, BLUE)))));
    for (path, content) in [
        ("sprites/a.ron", r#"{"units/gun": (fps: 6)}"#.into()),
        ("sprites/a.ron", r#"{"units/gun": (points: {"muzzle": (2, 3)})}"#.into()),
        ("sprites/a.ron", r#"{"units/gun": (anchor: (0.5, 0))}"#.into()),
        ("sprites/a.ron", r#"{"units/gun/fire": (events: {0: "shot"})}"#.into()),
        ("sprites/a.ron", r#"{"units/from_code": (events: {0: "shot"})}"#.into()),
        ("images/units/imp.json", sheet(50).into_bytes()),
    ] {
        let mut guest = with(path, content);
        assert_eq!(between(&host, &guest), "");
        assert_eq!(differences(&animated(&host), &guest), "`m` is loaded only here", "{path}");
        assert_eq!(join(&animated(&host), &mut guest), "hd");
    }
    let at = |fps: u32| with("sprites/a.ron", format!(r#"{{"units/gun": (fps: {fps})}}"#).into_bytes());
    assert_eq!(differences(&animated(&at(6)), &at(7)), "`m` has other files here");
}

#[test]
fn zips_art_packs_and_options_for_art_make_no_difference() {
    let other = game();
    std::fs::remove_dir_all(other.path("mods/war")).unwrap();
    let paths = FILES.map(|(path, _)| format!("war-main\\{}", path.to_lowercase().replace('/', "\\")));
    other.write(
        "mods/war.zip",
        zip(&paths.iter().zip(FILES).map(|(path, (_, text))| (&**path, text.into())).collect::<Vec<_>>()),
    );
    other.dot("mods/art/images/a.png", RED).write("mods/load_order.ron", r#"(options: {"war": {"dark": true}})"#);
    assert_eq!(record(&other), record(&game()));
    assert_eq!(differences(&record(&game()), &other), "");
}

#[test]
fn each_difference_is_named() {
    let saved = record(&game());
    for (path, text, said) in [
        ("mods/war/Rules/Units.ron", "9", "`war` has other files here"),
        ("mods/war/hard/rules/new.ron", "", "`war` has other files here"),
        ("mods/zoo/mod.ron", "(version: 2)", "`zoo` is 2.0.0 here, and not 0.0.0"),
        ("mods/zoo/mod.ron", r#"(id: "park")"#, "`zoo` 0.0.0 is not installed; `park` is loaded only here"),
        ("mods/load_order.ron", r#"(disabled: ["lib"])"#, "`war` is installed, but not loaded"),
        ("mods/load_order.ron", r#"(options: {"war": {"hard": true}})"#, "`war` has other options here"),
        ("mods/load_order.ron", r#"(order: ["zoo"])"#, "`war` loads in another order here"),
        ("assets/rules/units.ron", "9", "the game has other files here"),
    ] {
        let fixture = game();
        assert_eq!(differences(&saved, fixture.write(path, text)), said);
    }
}

#[test]
fn a_record_is_loaded_for_a_match_and_the_player_keeps_their_art() {
    let (host, mut guest) = (game(), game());
    let saved = record(host.write("mods/load_order.ron", r#"(order: ["zoo"], options: {"war": {"hard": true}})"#));
    guest
        .dot("mods/art/images/a.png", RED)
        .write("mods/cheats/rules/x.ron", "")
        .manifest("cheats_hd", r#"(requires: ["cheats"])"#);
    let choices = r#"(disabled: ["war", "lib"], options: {"war": {"dark": true}})"#;
    let stack = guest.write("mods/load_order.ron", choices).stack();
    saved.choose(&stack, &mut guest.game);
    assert_eq!((record(&guest), guest.build_clean().mods.join(" ")), (saved.clone(), "art zoo lib war".into()));
    assert!(guest.stack().mods().iter().flat_map(|info| &info.parts).all(|part| part.is_loaded));
    assert_eq!(std::fs::read_to_string(guest.path("mods/load_order.ron")).unwrap(), choices);

    std::fs::remove_dir_all(guest.path("mods/zoo")).unwrap();
    assert_eq!(blamed(only_problem(&guest.build(), ProblemCode::ModMissing)).0, "zoo");
}

#[test]
fn an_art_pack_counts_if_a_part_with_rules_is_with_it() {
    let mut fixture = game();
    fixture
        .manifest("art", "")
        .manifest("x", r#"(parts: [(folder: "p", with: ["art"])])"#)
        .write("mods/x/p/rules/zoo.ron", "");
    let order = |fixture: &Fixture, text: &str| record(fixture.write("mods/load_order.ron", text));
    let records = [r#"(order: ["x", "art", "zoo"])"#, r#"(order: ["x", "zoo", "art"])"#, r#"(disabled: ["art"])"#];
    for (one, other) in [(0, 1), (1, 2), (2, 0)] {
        let saved = order(&fixture, records[one]);
        assert!(order(&fixture, records[other]) != saved && !differences(&saved, &fixture).is_empty());
        saved.choose(&fixture.stack(), &mut fixture.game);
        assert_eq!(record(&fixture), saved);
        fixture.game.chosen_mods = None;
    }
}

#[test]
fn art_packs_change_no_order_and_rules_that_are_switched_off_do_not_count() {
    let (host, mut guest) = (game(), game());
    let saved = record(host.write("mods/load_order.ron", r#"(order: ["zoo"])"#));
    guest.manifest("a", r#"(after: ["war"])"#).manifest("b", r#"(after: ["war"], before: ["zoo"])"#);
    guest.manifest("c", r#"(parts: [(folder: "p", option: "P")])"#).write("mods/c/p/rules/x.ron", "");
    saved.choose(&guest.stack(), &mut guest.game);
    assert_eq!(record(&guest), saved);
    assert_eq!(["a", "b", "c"].map(|id| guest.build().mods.contains(&id.into())), [true, false, true]);
}

fn loaded_stack(fixture: &Fixture) -> Stack {
    let catalog = Catalog::open(&fixture.game).unwrap();
    catalog.load(Reservations::new(), &BuildOptions::default()).unwrap();
    catalog.stack().clone()
}

#[test]
fn a_record_is_of_the_definitions_that_were_loaded_whatever_becomes_of_their_files() {
    const OF_HOST: &str = r#"{"units/tank": (data: 11)}"#;
    for folder in ["m", "m/hard"] {
        let with = |text| {
            let fixture = with_definitions(&[(folder, text)]);
            fixture.manifest("m", r#"(parts: [(folder: "hard", option: "H", default: true)])"#);
            fixture
        };
        let changes: [&dyn Fn(&Fixture); 4] = [
            &|guest| _ = guest.write(&format!("mods/{folder}/sprites/a.ron"), OF_HOST),
            &|guest| _ = guest.write(&format!("mods/{folder}/sprites/a.ron"), "{"),
            &|guest| _ = guest.write("assets/sprites/units.ron", "{}"),
            &|guest| ["mods", "assets"].iter().for_each(|it| std::fs::remove_dir_all(guest.path(it)).unwrap()),
        ];
        for change in changes {
            let guest = with(r#"{"units/tank": (data: 99)}"#);
            let (before, stack) = (record(&guest), loaded_stack(&guest));
            change(&guest);
            assert_eq!(ModRecord::new(&stack, ["rules/**"]).unwrap(), before);
            assert_eq!(record(&with(OF_HOST)).compare(&stack)[0].to_string(), "`m` has other files here");
            assert_eq!(record(&tanks()).compare(&stack)[0].to_string(), "`m` is loaded only here");
        }
    }
}

#[test]
fn an_image_or_a_sheet_that_has_changed_since_the_load_still_counts() {
    let sheet = r#"{"frames": {"pebble": {"frame": {"x": 0, "y": 0, "w": 4, "h": 4}}}, "meta": {"image": "bat.png"}}"#;
    let with = |files: &[(&str, Vec<u8>)]| {
        let fixture = Fixture::new();
        fixture.image("assets/images/bat.png", &solid(8, 4, RED));
        fixture.write("assets/sprites/a.ron", r#"{"bat": (strip: Horizontal, fps: 5)}"#);
        files.iter().for_each(|(name, bytes)| _ = fixture.write(&format!("mods/m/images/{name}"), bytes));
        fixture
    };
    let saved = ModRecord::with_animations(&with(&[]).stack(), [""; 0], ["bat"]).unwrap();
    let (longer, same) = (png(&solid(16, 4, RED)), png(&solid(8, 4, BLUE)));
    for files in [vec![("bat.png", longer)], vec![("bat.json", sheet.into()), ("bat.png", same)]] {
        let guest = with(&files);
        let stack = loaded_stack(&guest);
        guest.remove(&format!("mods/m/images/{}", files[0].0));
        assert_eq!(saved.compare(&stack)[0].to_string(), "`m` is loaded only here");
    }
}

#[test]
fn definitions_that_cannot_be_read_do_not_pass_for_none() {
    let guest = with_definitions(&[("m", r#"{"units/tank": (data: 99)}"#)]);
    let stack = guest.stack();
    guest.remove("mods/m/sprites/a.ron");
    assert_eq!(record(&tanks()).compare(&stack)[0].to_string(), "`m` is loaded only here");
}

#[test]
fn hiding_a_sprite_without_data_or_a_packs_own_input_does_not_count() {
    let inputs = r#"{"units/cart": (pack: false), "glow": (from: "units/tank", pack: false)}"#;
    assert_eq!(between(&tanks(), &with_definitions(&[("m", inputs)])), "");
}

#[test]
fn data_that_passes_through_the_games_code_counts_and_its_art_does_not() {
    let with = |path: &str, content: &[u8]| {
        let fixture = tanks();
        fixture.write(&format!("mods/m/{path}"), content).build_with(|reservations| {
            reservations.define("code/boss", Definition::from_sprite("units/tank"));
            reservations.define("code/icon", Definition::from_sprite("units/cart"));
        });
        fixture
    };
    let host = with("images/code/boss.png", &dot(BLUE));
    assert_eq!(record(&host), record(&tanks()));
    assert_eq!(between(&host, &with("sprites/a.ron", br#"{"code/boss": (edits: [FlipX])}"#)), "");
    for content in [
        r#"{"units/cart": (from: "code/boss")}"#,
        r#"{"code/boss": (from: "units/cart")}"#,
        r#"{"code/icon": (from: "units/tank")}"#,
        r#"{"code/{name}": (pack: false)}"#,
    ] {
        let mut guest = with("sprites/a.ron", content.as_bytes());
        assert_eq!(between(&host, &guest), "`m` is loaded only here", "{content}");
        assert_eq!(join(&record(&host), &mut guest), "hd");
    }
}

#[test]
fn a_mod_is_found_under_the_number_that_this_machine_has_given_it() {
    let art = ("images/units/cart.png", dot(BLUE));
    let data = |speed| ("sprites/a.ron", format!(r#"{{"units/tank": (data: {speed})}}"#).into_bytes());
    let rules = |path| (path, b"1".to_vec());
    let with = |files: &[&(&str, Vec<u8>)]| {
        let fixture = tanks();
        for &file in files {
            Installer::new(&fixture.game)
                .install(Source::zip("download.zip", zip(std::slice::from_ref(file))))
                .unwrap();
        }
        fixture
    };
    for (wanted, other) in [(rules("rules/a.txt"), rules("rules/b.txt")), (data(1), ("sprites/b.ron", data(2).1))] {
        assert_eq!(between(&with(&[&wanted]), &with(&[&art, &wanted])), "");
        assert_eq!(between(&with(&[&art, &wanted]), &with(&[&wanted])), "");
        let (saved, mut guest) = (record(&with(&[&wanted])), with(&[&other, &wanted]));
        assert_eq!(differences(&saved, &guest), "`download` is loaded only here");
        assert_eq!(join(&saved, &mut guest), "download (2) hd");
        let mut guest = with(&[&other, &wanted]);
        assert_eq!(join(&record(&with(&[&wanted, &other])), &mut guest), "download (2) download hd");
        assert_eq!(differences(&saved, &with(&[&other])), "`download` has other files here");
    }
}

#[test]
fn a_sprite_whose_image_fails_to_decode_keeps_the_data_that_the_record_has() {
    let guest = Fixture::new();
    guest.write("assets/images/units/tank.png", half_written(64, 64)).write("assets/sprites/units.ron", TANK);
    let atlas = guest.build();
    for sprite in ["units/tank", "units/scout"].map(|name| atlas.get(name).unwrap()) {
        assert_eq!(sprite.frames, atlas.placeholder.frames);
        assert_eq!(sprite.data.as_ref().unwrap().text(), "(speed: 3, kind: Light)");
    }
}

#[test]
fn timing_that_is_lost_with_an_image_that_fails_to_decode_is_noticed() {
    let with = |image: Vec<u8>| {
        let fixture = Fixture::new();
        fixture.write("assets/images/bat.png", image);
        fixture.write("assets/sprites/a.ron", r#"{"bat": (strip: Horizontal, fps: 5, data: 1)}"#);
        fixture
    };
    let (host, guest) = (with(png(&solid(128, 64, RED))), with(half_written(128, 64)));
    let catalog = Catalog::open(&guest.game).unwrap();
    catalog.load(Reservations::new(), &BuildOptions::default()).unwrap().resolve().unwrap();
    let animated = ModRecord::with_animations(&host.stack(), [""; 0], ["bat"]).unwrap();
    assert_eq!(animated.compare(catalog.stack())[0].to_string(), "the game has other files here");
    assert_eq!(record(&host).compare(catalog.stack()), []);
}

#[test]
fn a_patch_of_a_sprites_data_counts() {
    let faster = |by: u8| with_definitions(&[("fast", &format!(r#"{{"units/tank": (patch: [Add("speed", {by})])}}"#))]);
    assert_eq!(between(&faster(1), &faster(1)), "");
    assert_says(&between(&faster(1), &faster(2)), &["fast"]);
    assert_says(&between(&faster(1), &tanks()), &["fast"]);
}
