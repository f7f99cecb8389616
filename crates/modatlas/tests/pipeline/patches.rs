//! What patches make of the game's files, and who is blamed when they can't.

mod language;
mod random;

use std::collections::BTreeMap;

use modatlas::{Catalog, ModRecord, Problem, ProblemCode};
use serde::Deserialize;

use crate::support::*;

const PATH: &str = "rules/units.ron";
const UNITS: &str = r#"{"spearman": (cost: 30, strength: 4), "bowman": (cost: 40, strength: 3)}"#;

#[derive(Debug, Deserialize, PartialEq)]
struct Unit {
    cost: u8,
    strength: u8,
}

type Units = BTreeMap<String, Unit>;

fn game() -> Fixture {
    let fixture = Fixture::new();
    fixture.write("assets/rules/units.ron", UNITS);
    fixture
}

fn checked_game() -> Fixture {
    let mut fixture = game();
    fixture.game.check_file::<Units>("rules/*.ron");
    fixture
}

/// Each step is on a line of its own, from 2.
fn patch(fixture: &Fixture, folder: &str, steps: &[&str]) {
    fixture.write(&format!("mods/{folder}/a.patch.ron"), format!("{{\"{PATH}\": [\n{}\n]}}", steps.join(",\n")));
}

/// Of the spearman and the bowman.
fn costs(fixture: &Fixture) -> [Option<u8>; 2] {
    let units: Units = ron::de::from_bytes(&fixture.stack().file(PATH).unwrap().read().unwrap()).unwrap();
    ["spearman", "bowman"].map(|name| units.get(name).map(|unit| unit.cost))
}

fn problems(fixture: &Fixture) -> Vec<Problem> {
    Catalog::open(&fixture.game).unwrap().problems().to_vec()
}

/// Each problem's code, mod and line.
fn verdicts(fixture: &Fixture) -> Vec<String> {
    let show = |it: &Problem| format!("{} {} {}", it.code, blamed(it).0, it.line.unwrap_or(0));
    problems(fixture).iter().map(show).collect()
}

#[test]
fn patches_add_up_in_load_order_and_the_copies_stay_as_they_are() {
    let fixture = game();
    patch(&fixture, "a", &[r#"Set("spearman.cost", 20)"#]);
    patch(&fixture, "b", &[r#"Multiply("*.cost", 1.5)"#]);
    assert_eq!((costs(&fixture), fixture.build().problems), ([Some(30), Some(60)], vec![]));
    fixture.write("mods/load_order.ron", r#"(order: ["b", "a"])"#);
    assert_eq!(costs(&fixture), [Some(20), Some(60)]);
    assert_eq!(fixture.stack().every_file(PATH).next_back().unwrap().read_text().unwrap(), UNITS);
}

#[test]
fn a_later_whole_file_starts_afresh_and_takes_its_own_mods_patches() {
    let fixture = game();
    patch(&fixture, "a", &[r#"Set("spearman.cost", 20)"#]);
    fixture.write("mods/b/rules/units.ron", r#"{"spearman": (cost: 5, strength: 1)}"#);
    patch(&fixture, "b", &[r#"Add("spearman.cost", 1)"#]);
    patch(&fixture, "c", &[r#"Add("spearman.cost", 2)"#, r#"Add("bowman.cost", 2)"#]);
    assert_eq!(costs(&fixture), [Some(8), None]);
    assert_eq!(verdicts(&fixture), ["override-conflict b 0", "override-conflict c 3"]);
}

#[test]
fn parts_options_and_variables_govern_patches() {
    let mut fixture = game();
    fixture.write("assets/atlas.ron", r#"(variables: {"mode": ["calm", "war"]})"#);
    fixture.manifest("m", r#"(parts: [(folder: "cheap", option: "Cheap"), (folder: "war", when: {"mode": ["war"]})])"#);
    patch(&fixture, "m/cheap", &[r#"Set("spearman.cost", 1)"#]);
    patch(&fixture, "m/war", &[r#"Set("bowman.cost", 2)"#]);
    assert_eq!((costs(&fixture), problems(&fixture)), ([Some(30), Some(40)], vec![]));
    fixture.write("mods/load_order.ron", r#"(options: {"m": {"cheap": true}})"#);
    fixture.game.variables.insert("mode".into(), "war".into());
    assert_eq!(costs(&fixture), [Some(1), Some(2)]);
}

#[test]
fn a_wrong_step_costs_only_itself_and_is_named_with_its_line_and_the_nearest_name() {
    let fixture = game();
    let steps = [
        r#"Add("spearmen.cost", 1)"#,
        r#"Sett("bowman.cost", 1)"#,
        r#"Append("bowman.cost", 1)"#,
        r#"Add("bowman.cost", 1)"#,
    ];
    patch(&fixture, "m", &steps);
    fixture
        .write("mods/m/b.patch.ron", r#"{"rules/unit.ron": [], "mod.ron": [], "../x": []}"#)
        .write("mods/m/c.patch.ron", "{\n\"a\": [");
    assert_eq!(costs(&fixture), [Some(30), Some(41)]);
    let said = String::from_iter(problems(&fixture).iter().map(|problem| format!("{problem}\n")));
    for line in [
        &["[patch-unmatched]: m: a.patch.ron:2", "rules/units.ron", "did you mean `spearman`?"][..],
        &["[patch-invalid]: m: a.patch.ron:3", "did you mean `Set`?"],
        &["[patch-invalid]: m: a.patch.ron:4", "`bowman.cost` is no list"],
        &["[patch-unmatched]: m: b.patch.ron:1", "did you mean `rules/units.ron`?"],
        &["[patch-invalid]: m: b.patch.ron:1", "`mod.ron` can't be patched"],
        &["[patch-invalid]: m: b.patch.ron:1", "`../x` is no path"],
        &["[patch-unreadable]: m: c.patch.ron:2"],
    ] {
        assert!(said.lines().any(|said| line.iter().all(|words| said.contains(words))), "{line:?} in\n{said}");
    }
    assert_eq!(said.lines().count(), 7);
}

#[test]
fn what_the_game_cannot_read_gives_way_and_is_blamed() {
    let fixture = checked_game();
    patch(&fixture, "a", &[r#"Add("spearman.cost", 1)"#, r#"Set("bowman.cost", 300)"#, r#"Add("bowman.cost", 1)"#]);
    fixture.write("mods/b/rules/units.ron", "{\n\"spearman\": (cost: \"low\", strength: 1)}");
    // Only the end of a patch must be readable.
    patch(&fixture, "c", &[r#"Set("monk", (cost: 1))"#, r#"Set("monk.strength", 1)"#, r#"Add("*.cost", 1)"#]);
    assert_eq!(costs(&fixture), [Some(32), Some(42)]);
    assert_eq!(verdicts(&fixture), ["data-mismatch a 3", "data-mismatch b 2"]);
    assert_eq!(fixture.stack().file(PATH).unwrap().mod_id(), "base");
}

#[test]
fn a_step_between_two_halves_of_a_unit_costs_only_itself() {
    let fixture = checked_game();
    patch(
        &fixture,
        "m",
        &[r#"Set("spearman", (cost: 1))"#, r#"Set("bowman.cost", 300)"#, r#"Set("spearman.strength", 1)"#],
    );
    assert_eq!((costs(&fixture), verdicts(&fixture)), ([Some(1), Some(40)], vec!["data-mismatch m 3".to_owned()]));
    assert_says(&problems(&fixture)[0].message, &["in `\"bowman\": (cost: 300"]);
}

#[test]
fn a_step_that_only_a_stranger_makes_wrong_is_a_conflict_with_that_mod() {
    let fixture = checked_game();
    for (folder, step) in
        [("a", "Add(\"bowman.cost\", 1)"), ("b", "Set(\"spearman.cost\", 200)"), ("c", "Add(\"bowman.cost\", 1)")]
    {
        patch(&fixture, folder, &[step]);
    }
    patch(&fixture, "d", &[r#"Multiply("*.cost", 2)"#]);
    assert_eq!(
        (costs(&fixture), verdicts(&fixture)),
        ([Some(200), Some(42)], vec!["override-conflict d 2".to_owned()])
    );
    fixture.manifest("d", r#"(after: ["b"])"#);
    assert_eq!(verdicts(&fixture), ["data-mismatch d 2"]);
    assert_says(&problems(&fixture)[0].message, &["`b` has changed `rules/units.ron`"]);
}

#[test]
fn after_four_unreadable_steps_the_rest_of_a_patch_is_left_out_and_a_misnamed_one_is_told_of() {
    let (fixture, add) = (checked_game(), r#"Add("bowman.cost", 1)"#);
    let wrong = ["a", "b", "c", "d", "e"].map(|name| format!("Set({name:?}, 1)"));
    patch(&fixture, "a", &[add, &wrong[0], add, &wrong[1], &wrong[2], &wrong[3], &wrong[4], add]);
    patch(&fixture, "b", &[add]);
    fixture.write("mods/c/patch.ron", format!("{{\"{PATH}\": [{add}]}}"));
    assert_eq!(costs(&fixture), [Some(30), Some(43)]);
    let of_a = [3, 5, 6, 7, 8].map(|line| format!("data-mismatch a {line}"));
    assert_eq!(verdicts(&fixture), [&of_a[..], &["patch-unreadable c 0".to_owned()]].concat());
}

#[test]
fn a_new_file_that_the_game_cannot_read_is_left_out() {
    let fixture = checked_game();
    fixture.write("mods/m/rules/good.ron", "{}").write("mods/m/rules/bad.ron", "[");
    let stack = fixture.stack();
    assert_eq!((stack.list("rules"), stack.file("rules/bad.ron").is_none()), (vec!["rules/good.ron", PATH], true));
    assert_eq!(verdicts(&fixture), ["data-mismatch m 1"]);
}

#[test]
fn a_checked_file_reaches_the_game_as_it_was_checked() {
    let fixture = checked_game();
    fixture.write("mods/m/rules/units.ron", "\u{feff}{\"spearman\": (cost: 7, strength: 1)}");
    assert_eq!((costs(&fixture), problems(&fixture)), ([Some(7), None], vec![]));
}

#[test]
fn a_damaged_copy_gives_way_to_patches_and_a_file_of_another_format_stays() {
    let fixture = game();
    fixture.write("mods/a/rules/units.ron", &UNITS[..30]).write("assets/rules/a.toml", "cost = 1");
    patch(&fixture, "b", &[r#"Add("bowman.cost", 1)"#]);
    fixture.write("mods/c/a.patch.ron", r#"{"rules/a.toml": [Set("cost", 2)]}"#);
    assert_eq!(costs(&fixture), [Some(30), Some(41)]);
    assert_eq!(fixture.stack().file("rules/a.toml").unwrap().read().unwrap(), b"cost = 1");
    assert_eq!(verdicts(&fixture), ["file-unreadable a 1", "patch-invalid c 1"]);
}

#[test]
fn strangers_that_set_one_field_or_ship_one_file_are_in_conflict() {
    let fixture = game();
    patch(&fixture, "a", &[r#"Set("spearman.cost", 1)"#, r#"Set("bowman.cost", 1)"#, r#"Set("bowman.strength", 1)"#]);
    patch(&fixture, "b", &[r#"Set("bowman.cost", 1)"#, r#"Set("spearman.cost", 2)"#, r#"Add("bowman.strength", 1)"#]);
    for path in ["a/sounds/hit.ogg", "b/sounds/hit.ogg", "a/README.md", "b/README.md", "a/docs/a.txt", "b/docs/a.txt"] {
        fixture.write(&format!("mods/{path}"), "");
    }
    let messages = Vec::from_iter(problems(&fixture).into_iter().map(|problem| problem.message));
    let expected = [
        "`a` also changes `spearman.cost` in `rules/units.ron`, but `b` loads later and wins",
        "`a` also has `sounds/hit.ogg`, but `b` loads later and wins",
    ];
    assert_eq!(messages, expected);
    fixture.manifest("b", r#"(after: ["a"])"#);
    assert_eq!(problems(&fixture), []);
}

#[test]
fn a_patch_counts_however_it_was_saved_or_packed() {
    let text = format!("// Cheaper.\n{{\"{PATH}\": [\nSet(\"spearman.cost\", 1), // Less.\n]}}\n");
    let utf16 = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let forms = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        text.replace(PATH, r"Rules\\Units.RON"),
    ];
    for (bytes, path) in forms
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16])
        .zip(["M 1.0/A.Patch.RON", "sprites/a.patch.ron"].iter().cycle())
    {
        let fixture = game();
        fixture.write("mods/m.zip", zip(&[(path, bytes)]));
        assert_eq!((costs(&fixture), problems(&fixture)), ([Some(1), Some(40)], vec![]));
    }
}

#[test]
fn definitions_whose_file_is_named_like_a_patch_stay_definitions() {
    let fixture = game();
    fixture.dot("assets/images/a.png", RED).write("mods/m/sprites/grass.patch.ron", r#"{"b": (from: "a")}"#);
    assert_eq!(color(&fixture.build_clean(), "b"), RED);
}

#[test]
fn a_greedy_step_is_refused_and_the_next_mod_goes_on() {
    let mut fixture = game();
    fixture.game.limits.text_bytes = 1 << 16;
    let double = format!("Merge(\"..[?@.cost]\", (a: (cost: 1), b: (cost: 1), c: \"{}\"))", "x".repeat(99));
    patch(&fixture, "greedy", &[&*double; 40]);
    patch(&fixture, "modest", &[r#"Set("monk", (cost: 77))"#]);
    let text = fixture.stack().file(PATH).unwrap().read_text().unwrap();
    assert!(text.contains("77") && text.len() < 1 << 18, "{}", text.len());
    let problems = problems(&fixture);
    assert!(
        !problems.is_empty()
            && problems.iter().all(|it| (it.code, blamed(it).0) == (ProblemCode::LimitExceeded, "greedy")),
        "{problems:#?}"
    );
}

#[test]
fn a_record_covers_the_steps_for_the_files_that_count() {
    let fixture = game();
    fixture.write("assets/text/en.json", r#"{"hello": "Hello"}"#);
    let record = || ModRecord::new(&fixture.stack(), ["rules/**"]).unwrap();
    let write = |entries: &str| _ = fixture.write("mods/m/a.patch.ron", format!("{{{entries}}}"));
    let (plain, words) = (record(), r#""text/en.json": [Set("hello", "Hi")],"#);
    write(words);
    assert_eq!(record(), plain);
    write(r#""rules/units.ron": [Add("*.cost", 1)]"#);
    let dearer = record();
    assert_ne!(dearer, plain);
    write(&format!("{words}\r\n// Dearer.\r\n\"rules/units.ron\": [\r\n  Add(\"*.cost\",1),\r\n]"));
    assert_eq!(record(), dearer);
    write(r#""rules/units.ron": [Add("*.cost", 2)]"#);
    assert_eq!(dearer.compare(&fixture.stack()).len(), 1);
}

#[test]
fn only_the_first_slips_in_a_large_map_are_looked_up() {
    let fixture = Fixture::new();
    let texts = BTreeMap::from_iter((0..5000).map(|number| (format!("dialogue_line_{number}"), "")));
    let steps = Vec::from_iter((0..100).map(|number| format!("Remove(\"dialogue_lime_{number}\")")));
    fixture.write("assets/en.json", serde_json::to_string(&texts).unwrap());
    fixture.write("mods/m/a.patch.ron", format!("{{\"en.json\": [{}]}}", steps.join(",\n")));
    let is_helped = Vec::from_iter(problems(&fixture).iter().map(|problem| problem.hint.starts_with("did you mean")));
    assert_eq!((is_helped.len(), is_helped[0], is_helped[99]), (100, true, false));
}
