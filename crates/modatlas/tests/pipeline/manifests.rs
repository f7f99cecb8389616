//! Ids, versions, copies, requirements, conflicts and the order.

use modatlas::{ModState, ProblemCode};

use crate::support::*;

/// A game whose mods have these folders and manifests.
fn with_mods(mods: &[(&str, &str)]) -> Fixture {
    let fixture = Fixture::new();
    mods.iter().for_each(|(folder, text)| _ = fixture.manifest(folder, text));
    fixture
}

fn release(color: Color) -> Vec<u8> {
    zip(&[("images/snow.png", dot(color))])
}

#[test]
fn an_empty_manifest_is_valid() {
    let fixture = with_mods(&[("a", ""), ("b", "()"), ("c", " // later\n"), ("d", "\u{feff}")]);
    assert_eq!(fixture.build_clean().mods, ["a", "b", "c", "d"]);
}

#[test]
fn the_default_id_and_version_come_from_the_files_name() {
    for (file, id, version) in [
        ("Winter.ZIP", "winter", "0.0.0"),
        ("winter (1).zip", "winter", "0.0.0"),
        ("winter-main.zip", "winter", "0.0.0"),
        ("winter-master (2).zip", "winter", "0.0.0"),
        ("hd_units-1.2.zip", "hd_units", "1.2.0"),
        ("winter-1.10 (1).zip", "winter", "1.10.0"),
        ("Deep Winter v2.0.1.zip", "deep winter", "2.0.1"),
        ("winter_1.2-beta.zip", "winter", "1.2.0-beta"),
        ("winter - 1.2.zip", "winter", "1.2.0"),
        ("area-51.zip", "area-51", "0.0.0"),
        ("st.olaf.zip", "st.olaf", "0.0.0"),
    ] {
        let stack = Fixture::new().write(&format!("mods/{file}"), release(RED)).stack();
        assert_eq!((&*stack.mods()[0].id, &*stack.mods()[0].version.to_string()), (id, version), "{file}");
    }
}

#[test]
fn versions_are_read_as_people_type_them() {
    let cases = [("1", "1.0.0"), ("1.2", "1.2.0"), ("v1.2", "1.2.0"), (" V1.02 ", "1.2.0"), ("1.2rc1", "1.2.0-rc1")];
    for (typed, meant) in cases {
        let stack = with_mods(&[("a-9.9", &format!("(version: {typed:?})"))]).stack();
        assert_eq!(stack.mods()[0].version.to_string(), meant);
    }
}

#[test]
fn an_id_is_not_empty_is_not_base_and_holds_no_colon() {
    for (folder, text) in [("Base", ""), ("a", r#"(id: "BASE")"#), ("a", r#"(id: "a:b")"#), ("a", r#"(id: " ")"#)] {
        let atlas = with_mods(&[(folder, text)]).build();
        only_problem(&atlas, ProblemCode::IdInvalid);
        assert!(atlas.mods.is_empty());
    }
}

#[test]
fn an_unknown_field_is_a_warning_that_suggests_the_nearest() {
    let atlas =
        with_mods(&[("a", "(\n  name: \"A\",\n  require: {\"b\": \"1\"},\n  future: Some([1, (a: B)]),\n)")]).build();
    assert_eq!((codes(&atlas), &atlas.mods[..]), (vec![ProblemCode::UnknownField; 2], &["a".to_owned()][..]));
    assert_eq!((blamed(&atlas.problems[0]), atlas.problems[0].line), (("a", "mod.ron"), Some(3)));
    assert_says(&atlas.problems[0].hint, &["`requires`"]);
}

#[test]
fn a_scale_is_finite_and_above_zero() {
    for scale in ["0", "-1", "inf", "NaN"] {
        only_problem(&with_mods(&[("a", &format!("(scale: {scale})"))]).build(), ProblemCode::ManifestInvalid);
    }
}

#[test]
fn installing_updating_and_removing_a_zip_does_what_a_player_expects() {
    let fixture = Fixture::new();
    fixture.dot("assets/images/snow.png", RED).manifest("autumn", "");
    fixture.write("mods/load_order.ron", r#"(order: ["winter", "autumn"])"#);
    assert_eq!(color(&fixture.write("mods/winter-1.9.zip", release(GREEN)).build_clean(), "snow"), GREEN);

    let atlas = fixture.write("mods/winter-1.10.zip", release(BLUE)).build();
    assert_eq!((color(&atlas, "snow"), atlas.mods.join(" ")), (BLUE, "winter autumn".into()));
    assert_eq!(blamed(only_problem(&atlas, ProblemCode::ModSuperseded)), ("winter", "winter-1.9.zip"));
    assert_eq!(fixture.stack().mods()[2].state, ModState::Superseded);

    fixture.remove("mods/winter-1.9.zip");
    fixture.remove("mods/winter-1.10.zip");
    assert_eq!(color(&fixture.build_clean(), "snow"), RED);
}

#[test]
fn of_two_copies_the_higher_version_loads_then_the_later_directory_then_the_folder() {
    let mut fixture = Fixture::new();
    fixture.game.mod_directories.push(fixture.path("workshop"));
    fixture.dot("mods/winter/images/snow.png", RED).write("mods/winter.zip", release(GREEN));
    assert_eq!(color(&fixture.build(), "snow"), RED);
    assert_eq!(color(&fixture.write("workshop/winter.zip", release(BLUE)).build(), "snow"), BLUE);
    assert_eq!(color(&fixture.manifest("winter", r#"(version: "0.1")"#).build(), "snow"), RED);
}

#[test]
fn a_broken_update_leaves_the_working_copy_loaded() {
    let fixture = Fixture::new();
    let atlas = fixture.write("mods/winter-1.0.zip", release(RED)).write("mods/winter-2.0.zip", "PK").build();
    assert_eq!(blamed(only_problem(&atlas, ProblemCode::ModUnreadable)), ("winter", "winter-2.0.zip"));
    assert_eq!(color(&atlas, "snow"), RED);
}

#[test]
fn the_players_list_comes_first_then_the_other_mods_by_id() {
    let fixture = with_mods(&[("a", r#"(id: "z")"#), ("b", ""), ("c", ""), ("d", "")]);
    fixture.write("mods/load_order.ron", r#"(order: ["D", "absent", "c", "d"])"#);
    assert_eq!(fixture.build_clean().mods, ["d", "c", "b", "z"]);
}

#[test]
fn predecessors_are_placed_just_before_a_mod_in_the_same_order() {
    let top = r#"(requires: {"a": "", "base": ""}, after: ["C", "absent"])"#;
    let fixture = with_mods(&[("a", ""), ("b", r#"(before: ["top"])"#), ("c", ""), ("d", ""), ("top", top)]);
    fixture.write("mods/load_order.ron", r#"(order: ["top", "d", "c"])"#);
    assert_eq!(fixture.build_clean().mods, ["c", "a", "b", "top", "d"]);
}

#[test]
fn a_bare_version_means_at_least_and_a_range_means_itself() {
    for (wanted, loads) in [
        ("1.1", true),
        ("v1.10", true),
        ("0.3", true),
        ("*", true),
        (">=v1, <2", true),
        ("1.11", false),
        ("<1.9", false),
    ] {
        let fixture = with_mods(&[("a", &format!("(requires: {{\"b\": {wanted:?}}})")), ("b-1.10", "")]);
        assert_eq!(fixture.build().mods.len() == 2, loads, "{wanted}");
    }
}

#[test]
fn an_unmet_requirement_leaves_a_mod_out_with_its_dependents_and_says_what_to_do() {
    let fixture = with_mods(&[
        ("a", r#"(requires: {"b": ""})"#),
        ("b", r#"(requires: {"absent": "1"})"#),
        ("c", r#"(requires: {"off": ""})"#),
        ("d", r#"(requires: {"old": "2"})"#),
        ("e", r#"(after: ["b", "off"])"#),
        ("off", ""),
        ("old-1.0", ""),
    ]);
    let atlas = fixture.write("mods/load_order.ron", r#"(disabled: ["off"])"#).build();
    assert_eq!((atlas.mods.join(" "), codes(&atlas)), ("e old".into(), vec![ProblemCode::RequirementUnmet; 4]));
    for (id, why, remedy) in [
        ("a", "is left out", "`b`"),
        ("b", "is not installed", "install `absent`"),
        ("c", "is disabled", "enable `off`"),
        ("d", "installed as 1.0.0", "install `old` 2.0.0 or later"),
    ] {
        let problem = verdict(&fixture.stack(), id);
        assert_says(&problem.message, &[why]);
        assert_says(&problem.hint, &[remedy]);
    }
}

#[test]
fn every_mod_in_a_cycle_of_requires_is_left_out_and_the_cycle_is_printed_whole() {
    let fixture = with_mods(&[
        ("a", r#"(requires: {"b": ""})"#),
        ("b", r#"(requires: {"c": ""})"#),
        ("c", r#"(requires: {"a": ""})"#),
        ("follower", r#"(after: ["a"])"#),
        ("needy", r#"(requires: {"c": ""})"#),
    ]);
    assert_eq!(fixture.build().mods, ["follower"]);
    let stack = fixture.stack();
    for (id, cycle) in [("a", "a → b → c → a"), ("b", "b → c → a → b"), ("c", "c → a → b → c")] {
        assert_eq!(verdict(&stack, id).code, ProblemCode::OrderCycle);
        assert_says(&verdict(&stack, id).message, &[cycle]);
    }
    assert_eq!(verdict(&stack, "needy").code, ProblemCode::RequirementUnmet);
}

#[test]
fn any_other_cycle_is_broken_at_its_weakest_link_with_a_warning() {
    for (manifests, order, warned) in [
        ([r#"(after: ["b"])"#, r#"(after: ["a"])"#, ""], ["b", "a", "c"], "b"),
        ([r#"(requires: {"b": ""}, before: ["c"])"#, r#"(after: ["c"])"#, ""], ["c", "b", "a"], "a"),
        ([r#"(requires: {"c": ""}, before: ["c"])"#, r#"(requires: {"c": ""})"#, ""], ["c", "a", "b"], "a"),
    ] {
        let atlas = with_mods(&[("a", manifests[0]), ("b", manifests[1]), ("c", manifests[2])]).build();
        assert_eq!(atlas.mods, order);
        assert_eq!(blamed(only_problem(&atlas, ProblemCode::OrderIgnored)), (warned, "mod.ron"));
    }
}

#[test]
fn the_later_of_two_that_conflict_is_left_out_whichever_says_so() {
    let fixture = with_mods(&[("a", r#"(conflicts: ["b"])"#), ("b", ""), ("c", r#"(requires: {"b": ""})"#)]);
    assert_eq!(fixture.build().mods, ["a"]);
    assert_eq!(verdict(&fixture.stack(), "b").code, ProblemCode::ModConflict);
    assert_eq!(verdict(&fixture.stack(), "c").code, ProblemCode::RequirementUnmet);

    let atlas = fixture.write("mods/load_order.ron", r#"(order: ["b"])"#).build();
    assert_eq!(atlas.mods, ["b", "c"]);
    assert_says(&only_problem(&atlas, ProblemCode::ModConflict).hint, &["disable `b` or `a`"]);
}

#[test]
fn a_mod_that_is_left_out_conflicts_with_nothing() {
    let fixture = with_mods(&[("a", r#"(conflicts: ["b"], requires: {"absent": ""})"#), ("b", "")]);
    assert_eq!(fixture.build().mods, ["b"]);
}
