//! What a save remembers of the mods.

use modatlas::{ModRecord, ProblemCode};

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

#[test]
fn a_record_is_the_same_in_every_release() {
    let stored = include_str!("fixtures/record.json");
    assert_eq!(serde_json::to_string_pretty(&record(&game())).unwrap(), stored.trim_end());
    assert_eq!(serde_json::from_str::<ModRecord>(stored).unwrap(), record(&game()));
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
