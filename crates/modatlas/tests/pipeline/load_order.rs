//! The player's choices, and the game's.

use std::fs;

use modatlas::{LoadOrder, LoadOrderError, ModState, ProblemCode};

use crate::support::*;

const FILE: &str = "mods/load_order.ron";

fn three_mods() -> Fixture {
    let fixture = Fixture::new();
    fixture.manifest("a", "").manifest("b", "").manifest("c", "");
    fixture
}

fn change(fixture: &Fixture, edit: impl FnOnce(&mut LoadOrder)) -> String {
    let path = fixture.game.load_order_path.as_ref().unwrap();
    let mut order = LoadOrder::read(path).unwrap();
    order.include(fixture.stack().mods());
    edit(&mut order);
    order.write(path).unwrap();
    fixture.build_clean().mods.join(" ")
}

#[test]
fn mods_can_be_disabled_enabled_and_moved() {
    let fixture = three_mods();
    assert_eq!(change(&fixture, |order| order.disable("B")), "a c");
    let states: Vec<_> = fixture.stack().mods().iter().map(|info| info.state.clone()).collect();
    assert_eq!(states, [ModState::Loaded, ModState::Disabled, ModState::Loaded]);
    assert_eq!(change(&fixture, |order| order.enable("b")), "a b c");
    assert_eq!(change(&fixture, |order| order.move_before("c", "a")), "c a b");
    assert_eq!(change(&fixture, |order| order.move_after("c", "a")), "a c b");
}

#[test]
fn entries_of_absent_mods_are_kept() {
    let fixture = three_mods();
    fixture.write(FILE, r#"(order: ["gone", "c"], disabled: ["lost"])"#);
    change(&fixture, |order| order.disable("a"));
    let order = LoadOrder::read(fixture.path(FILE)).unwrap();
    assert_eq!((order.order().join(" "), order.disabled().join(" ")), ("gone c a b".into(), "lost a".into()));
}

#[test]
fn the_file_is_replaced_whole_at_a_path_that_the_game_sets() {
    let mut fixture = three_mods();
    let path = fixture.path("saves/me/order.ron");
    fixture.game.load_order_path = Some(path.clone());
    change(&fixture, |order| order.disable("a"));
    // A second name for the old file shows whether that was written into.
    let old = fixture.path("old.ron");
    fs::hard_link(&path, &old).unwrap();
    assert_eq!(change(&fixture, |order| order.disable("b")), "c");
    assert_eq!(LoadOrder::read(old).unwrap().disabled(), ["a"]);
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    assert!(!fixture.path(FILE).exists());
}

#[test]
fn a_file_that_does_not_parse_is_reported_and_never_overwritten_unasked() {
    let fixture = three_mods();
    let text = "(\n  order: [\"c\" \"a\"],\n)";
    let atlas = fixture.write(FILE, text).build();
    let problem = only_problem(&atlas, ProblemCode::LoadOrderInvalid);
    assert_eq!((problem.file.as_deref(), problem.line, atlas.mods.len()), (Some("load_order.ron"), Some(2), 3));
    assert!(matches!(LoadOrder::default().write(fixture.path(FILE)), Err(LoadOrderError::Invalid(_))));
    assert_eq!(fs::read_to_string(fixture.path(FILE)).unwrap(), text);
    LoadOrder::default().overwrite(fixture.path(FILE)).unwrap();
    fixture.build_clean();
}

#[test]
fn a_game_can_choose_the_mods_for_one_match_without_saving_that() {
    let mut fixture = three_mods();
    let text = r#"(order: ["a", "b"], disabled: ["c"])"#;
    fixture.game.chosen_mods = Some(vec!["C".into(), "gone".into(), "a".into()]);
    let atlas = fixture.write(FILE, text).build();
    assert_eq!(atlas.mods, ["c", "a"]);
    assert_eq!(blamed(only_problem(&atlas, ProblemCode::ModMissing)).0, "gone");
    assert_eq!(fs::read_to_string(fixture.path(FILE)).unwrap(), text);
}

#[test]
fn newly_found_mods_can_start_disabled() {
    let mut fixture = three_mods();
    fixture.game.enable_new_mods = false;
    assert!(fixture.build_clean().mods.is_empty());
    assert_eq!(change(&fixture, |order| order.enable("b")), "b");
    assert_eq!(fixture.manifest("new", "").build_clean().mods, ["b"]);
}

#[test]
fn the_fingerprint_follows_ids_versions_and_order_and_nothing_else() {
    let fixture = three_mods();
    let first = fixture.stack().fingerprint();
    // Saves hold this number, so its recipe must never change.
    assert_eq!(first, xxhash_rust::xxh3::xxh3_64(b"a:0.0.0\nb:0.0.0\nc:0.0.0\n"));
    fixture.dot("mods/a/images/x.png", RED).manifest("off", "").write(FILE, r#"(disabled: ["off"])"#);
    assert_eq!(fixture.stack().fingerprint(), first);
    assert_ne!(three_mods().write(FILE, r#"(order: ["b"])"#).stack().fingerprint(), first);
    assert_ne!(three_mods().manifest("c", r#"(version: "1")"#).stack().fingerprint(), first);
    assert_ne!(three_mods().manifest("c", r#"(id: "d")"#).stack().fingerprint(), first);
}
