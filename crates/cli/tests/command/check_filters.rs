//! How `check` keeps its output short: groups and filters.

use serde_json::json;

use crate::support::*;

fn add_hd_pack(game: &Folder, id: &str, count: usize) {
    for number in 0..count {
        game.image(&format!("assets/images/{id}{number}.png"), [2, 2], RED);
        game.image(&format!("mods/{id}/images/{id}{number}.png"), [4, 4], RED);
    }
}

/// `mine` has a warning and a note, and `other` an error.
fn troubled_game() -> Folder {
    let game = Folder::game();
    add_hd_pack(&game, "mine", 1);
    game.file("mods/mine/mod.ron", r#"(name: "My Fine Mod", colour: 1)"#).file("mods/other/images/a.png", "");
    game
}

#[test]
fn like_notes_are_one_group_with_their_true_count() {
    let game = Folder::game();
    add_hd_pack(&game, "s", 230);
    let text = game.text(&["check"]);
    assert!(text.lines().count() <= 10, "{text}");
    assert_says(&text, &["mods/s/images/s0.png", "230 notes like this, starting with `s0`, `s1`", "; 230 notes"]);

    let all = game.text(&["check", "--all"]);
    assert_eq!(all.matches("note[size-changed]").count(), 101);
    assert_says(&all, &["130 more like these", "; 230 notes"]);
    assert_eq!(game.json(&["check"])["problems"].as_array().unwrap().len(), 101);
}

#[test]
fn each_mod_has_its_own_group_and_a_few_notes_stay_apart() {
    let game = Folder::game();
    for (id, count) in [("a", 4), ("b", 5), ("c", 3)] {
        add_hd_pack(&game, id, count);
    }
    let text = game.text(&["check"]);
    assert_eq!(text.matches("note[size-changed]").count(), 1 + 1 + 3);
    assert_says(&text, &["4 notes like this, starting with `a0`", "5 notes like this, starting with `b0`", "12 notes"]);
}

#[test]
fn errors_and_warnings_keep_their_own_lines() {
    let game = Folder::game();
    let definitions: String = (0..6).map(|number| format!("\"s{number}\": (from: \"nobody\", odd: 1),\n")).collect();
    game.file("mods/winter/sprites/a.ron", &format!("{{{definitions}}}"));
    let text = game.run(&["check"]).stdout;
    for line in 1..=6 {
        assert_eq!(text.matches(&format!("a.ron:{line}:")).count(), 2, "{text}");
    }
}

#[test]
fn only_the_chosen_mods_are_shown_and_can_fail() {
    let game = troubled_game();
    let text = game.text(&["check", "--only", "Mine"]);
    assert_says(&text, &["warning[unknown-field]", "not counted: 1 error", "; 1 warning; 1 note"]);
    assert!(!text.contains("image-unreadable"));
    assert_eq!(column(&game.json(&["check", "--only", "mine"])["problems"], "mod"), json!(["mine", "mine"]));
    assert_says(&game.text(&["check", "--only", "base"]), &["no problems"]);
    assert_eq!(game.run(&["check", "--only", "mine", "--only", "other"]).code, Some(1));
}

#[test]
fn a_mod_that_is_left_out_fails_its_own_check() {
    let game = Folder::game();
    game.file("mods/mine/mod.ron", r#"(requires: {"gone": "1"})"#);
    assert_eq!(game.run(&["check", "--only", "mine"]).code, Some(1));
}

#[test]
fn severity_hides_but_changes_no_verdict() {
    let game = troubled_game();
    let codes = |level| column(&parse(&game.run(&["check", "--severity", level, "--json"]).stdout)["problems"], "code");
    assert_eq!(codes("error"), json!(["image-unreadable"]));
    assert_eq!(codes("warning"), json!(["image-unreadable", "unknown-field"]));
    let outcome = game.run(&["check", "--only", "mine", "--severity", "error", "--deny-warnings"]);
    assert_eq!(outcome.code, Some(1));
    assert!(outcome.stdout.contains("; 1 warning") && !outcome.stdout.contains("unknown-field"), "{outcome:?}");
}

#[test]
fn denying_warnings_spares_notes() {
    let game = Folder::game();
    add_hd_pack(&game, "mine", 1);
    assert_says(&game.text(&["check", "--deny-warnings"]), &["1 note"]);
    game.file("mods/mine/mod.ron", "(colour: 1)");
    assert_eq!([game.run(&["check"]).code, game.run(&["check", "--deny-warnings"]).code], [Some(0), Some(1)]);
}

#[test]
fn a_filter_for_a_mod_that_is_not_checked_is_wrong_usage() {
    let game = troubled_game();
    game.file("mods/load_order.ron", r#"(disabled: ["other"])"#);
    let cases = [
        ("mien", "did you mean `mine`?"),
        ("My Fine Mod", "did you mean `mine`?"),
        ("mods/mine/", "did you mean `mine`?"),
        ("unheard_of", "`modatlas mods` lists them"),
        ("other", "is disabled, and so is not checked: add `--mod ./mods/other`"),
    ];
    for (id, hint) in cases {
        let outcome = game.run(&["check", "--only", id]);
        assert_eq!((outcome.code, &*outcome.stdout), (Some(2), ""));
        assert_says(&outcome.stderr, &[hint]);
    }
    assert_eq!(game.run(&["check", "--only", "other", "--mod", "mods/other"]).code, Some(1));
}
