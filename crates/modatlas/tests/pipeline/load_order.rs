//! The player's choices, and the game's.

use std::fs;

use modatlas::internal::{LoadOrderChanges, OrderDraft};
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
    LoadOrder::default().overwrite(&fixture.write(FILE, text).game).unwrap();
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
fn a_change_to_one_mod_touches_no_other_whose_id_starts_alike() {
    for (other, is_included) in [("tanks_v2", false), ("tanks_v2", true), ("tanks-2.0", true)] {
        let fixture = Fixture::new();
        fixture.manifest("tanks", r#"(id: "tanks")"#).manifest("other", &format!("(id: {other:?})"));
        fixture.write(FILE, format!(r#"(disabled: ["tanks", {other:?}], only: {{{other:?}: ["a"]}})"#));
        let mut order = LoadOrder::read(fixture.path(FILE)).unwrap();
        if is_included {
            order.include(fixture.stack().mods());
        }
        order.enable("tanks");
        order.set_only("tanks", None);
        order.write(fixture.path(FILE)).unwrap();
        assert_eq!(fixture.build().mods, ["tanks"]);
        assert!(fixture.stack().load_order().only(other).is_some());
    }
}

#[test]
fn a_mod_that_was_switched_off_by_its_long_id_can_be_switched_on() {
    let fixture = Fixture::new();
    fixture.manifest("tanks_v3", "").write(FILE, r#"(disabled: ["tanks_v2"])"#);
    assert!(fixture.build().mods.is_empty());
    assert_eq!(change(&fixture, |order| order.enable("tanks")), "tanks");
}

#[test]
fn a_save_keeps_what_others_have_changed_since_the_file_was_read() {
    let fixture = three_mods();
    fixture.write(FILE, r#"(disabled: ["c"])"#);
    let read = || {
        let mut order = fixture.stack().load_order().clone();
        order.include(fixture.stack().mods());
        order
    };
    let (mut one, mut other) = (read(), read());
    one.enable("c");
    one.move_before("c", "a");
    one.set_option("a", "x", true);
    other.disable("b");
    other.set_option("a", "y", false);
    one.write(&fixture.game).unwrap();
    other.write(fixture.path(FILE)).unwrap();
    let saved = LoadOrder::read(fixture.path(FILE)).unwrap();
    assert_eq!((saved.order().concat(), saved.disabled().concat()), ("cab".into(), "b".into()));
    assert_eq!([saved.option("a", "x"), saved.option("a", "y")], [Some(true), Some(false)]);

    // A change counts though it seems to change nothing, and counts only once.
    other.disable("c");
    one.enable("b");
    [&one, &other].iter().for_each(|order| order.write(&fixture.game).unwrap());
    assert_eq!(LoadOrder::read(fixture.path(FILE)).unwrap().disabled(), ["c"]);
}

#[test]
fn a_file_that_was_absent_is_known_under_another_spelling_of_its_path() {
    let fixture = Fixture::new();
    let path = fixture.dot("assets/images/a.png", RED).path("assets").join("..").join(FILE);
    let [mut one, mut other] = [(); 2].map(|()| LoadOrder::read(&path).unwrap());
    one.disable("a");
    one.write(&fixture.game).unwrap();
    std::fs::remove_file(fixture.path(FILE)).unwrap();
    one.disable("b");
    other.disable("c");
    [one, other].iter().for_each(|order| order.write(&fixture.game).unwrap());
    assert_eq!(LoadOrder::read(path).unwrap().disabled(), ["b", "c"]);
}

#[test]
fn saves_in_several_threads_lose_nothing() {
    let fixture = &Fixture::new();
    std::thread::scope(|scope| {
        for number in 0..8 {
            let mut order = LoadOrder::read(fixture.path(FILE)).unwrap();
            order.disable(&format!("m{number}"));
            scope.spawn(move || order.write(&fixture.game).unwrap());
        }
    });
    assert_eq!(LoadOrder::read(fixture.path(FILE)).unwrap().disabled().len(), 8);
}

#[test]
fn another_file_gets_all_of_the_choices() {
    let fixture = three_mods();
    fixture.write(FILE, r#"(disabled: ["a"])"#).write("profile.ron", r#"(disabled: ["b"])"#);
    LoadOrder::read(fixture.path("profile.ron")).unwrap().write(&fixture.game).unwrap();
    assert_eq!(fixture.build().mods, ["a", "c"]);
}

#[test]
fn a_save_keeps_comments_and_unknown_fields_as_they_were_typed() {
    let before = r##"#![enable(implicit_some)]
// Mine (keep)
LoadOrder(
    later: Fancy(a: [')', "\")"], b: r#"order: "]"#), /* one /* two */ */
    order: [
        // The basics.
        "a",
        "b", // Must be late.
        // "old",
    ] // No comma.
)
"##;
    let after = r##"#![enable(implicit_some)]
// Mine (keep)
LoadOrder(
    later: Fancy(a: [')', "\")"], b: r#"order: "]"#), /* one /* two */ */
    order: [
        "b", // Must be late.
        // The basics.
        "a",
        // "old",
    ], // No comma.
    disabled: [
        "c",
    ],
)
"##;
    for line_end in ["\n", "\r\n"] {
        let fixture = Fixture::new();
        let mut order = LoadOrder::read(fixture.write(FILE, before.replace('\n', line_end)).path(FILE)).unwrap();
        order.move_before("b", "a");
        order.disable("c");
        order.write(fixture.path(FILE)).unwrap();
        assert_eq!(fs::read_to_string(fixture.path(FILE)).unwrap(), after.replace('\n', line_end));
    }
    for text in ["// x", "(x: 1)", "(disabled: [/* x */])", "(disabled: [\"a\" /* y */, // x\n])", "(x: \"é\",)"] {
        let fixture = Fixture::new();
        let mut order = LoadOrder::read(fixture.write(FILE, text).path(FILE)).unwrap();
        order.disable("c");
        order.write(fixture.path(FILE)).unwrap();
        assert_eq!(LoadOrder::read(fixture.path(FILE)).unwrap(), order);
        assert!(fs::read_to_string(fixture.path(FILE)).unwrap().contains('x'), "{text}");
    }
}

#[test]
fn choices_that_are_put_back_in_a_running_game_undo_only_what_differs() {
    let fixture = three_mods();
    fixture.write(FILE, r#"(order: ["a", "b", "c", "d"])"#);
    let mut draft = OrderDraft::new(fixture.stack().load_order().clone());
    let mut before = LoadOrder::default();
    let change = draft.edit(|order| {
        before = order.clone();
        order.move_after("a", "b");
        order.disable("a");
        order.set_option("a", "x", true);
        order.set_only("a", Some(Vec::new()));
    });
    let undoing = draft.edit(|order| *order = before);
    fixture.write(FILE, r#"(order: ["a", "b", "d", "c"], disabled: ["d"])"#);
    let by_hand = LoadOrder::read(fixture.path(FILE)).unwrap();
    assert_eq!(LoadOrderChanges::save_all(&[change, undoing], &fixture.game).unwrap(), by_hand);
}

#[test]
fn a_comment_whose_entry_is_gone_names_that_entry() {
    let fixture = three_mods();
    fixture.write(FILE, "(disabled: [\n    \"b\", // crashes\n])");
    change(&fixture, |order| {
        order.enable("b");
        order.disable("a");
    });
    assert_says(&fs::read_to_string(fixture.path(FILE)).unwrap(), &["\"a\",\n", "// \"b\": crashes\n"]);
}

#[test]
fn the_entries_of_an_id_that_is_given_twice_are_joined() {
    let fixture = three_mods();
    fixture.write(FILE, r#"(options: {"a": {"x": true}, "a": {"y": false}}, only: {"b": "p", "B": ["q"], "b": "r"})"#);
    let order = LoadOrder::read(fixture.path(FILE)).unwrap();
    assert_eq!((order.option("a", "x"), order.option("a", "y")), (Some(true), Some(false)));
    assert_eq!(order.only("b").unwrap(), ["p", "q", "r"]);
}

#[test]
fn a_comment_stays_beside_an_entry_that_was_typed_in_capitals() {
    let fixture = three_mods();
    change(fixture.write(FILE, "(disabled: [\n    \"B\", // crashes\n])"), |order| order.disable("a"));
    assert_says(&fs::read_to_string(fixture.path(FILE)).unwrap(), &["\"b\", // crashes\n"]);
}
