use serde_json::json;

use crate::browser::{DESKTOP, visit};
use crate::support::*;

fn game() -> Folder {
    let game = Folder::game();
    game.file("assets/rules/units.ron", r#"{"spearman": (cost: 30), "bowman": (cost: 40)}"#);
    game.file(
        "mods/cheap/a.patch.ron",
        "{\"rules/units.ron\": [\nSet(\"spearman.cost\", 20),\nRemove(\"<b>\"),\nRemove(\"monk\")]}",
    );
    game
}

#[test]
fn cat_prints_the_patched_file_and_tells_its_errors_apart() {
    let (game, expected) = (game(), "{\n  \"spearman\": (cost: 20),\n  \"bowman\": (cost: 40)\n}\n");
    let output = game.command(&["cat", "Rules/units.ron"]).output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), expected.as_bytes()));
    assert_says(&String::from_utf8_lossy(&output.stderr), &["cheap: a.patch.ron:3", "cheap: a.patch.ron:4"]);
    let output = game.command(&["cat", "rules/unit.ron"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_says(&String::from_utf8_lossy(&output.stderr), &["did you mean `rules/units.ron`?"]);
}

#[test]
fn why_shows_who_has_changed_which_field_from_what() {
    let game = game();
    assert_says(
        &game.text(&["why", "rules/units.ron"]),
        &["comes from base", "a.patch.ron:2", "spearman.cost: 30 → 20"],
    );
    let steps = &game.json(&["why", "rules/units.ron"])["steps"];
    assert_eq!(column(steps, "status"), json!(["applied", "applied", "failed"]));
    assert_eq!(steps[1]["changes"], json!([{"field": "spearman.cost", "before": "30", "after": "20"}]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_report_lists_a_patched_file_with_its_changes() {
    let steps = r##"
        await go("#files");
        one("summary").click();
        await until(() => one(".change"));
        return [texts("summary b"), texts(".change"), all(".file .problem").length];"##;
    assert_eq!(visit(&game(), DESKTOP, steps), json!([["rules/units.ron"], ["spearman.cost: 30 → 20"], 2]));
}
