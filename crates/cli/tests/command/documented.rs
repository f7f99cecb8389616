//! The documented flags, exit codes and JSON keys, which scripts rely on, on the game in `tests/released`.

use serde_json::{Value, json};

use crate::support::{Folder, parse};

const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/released/game");

/// Runs the command in `folder`, with the stored game for the word `GAME`.
#[track_caller]
fn run(folder: &Folder, line: &str, exit_code: i32) -> String {
    let words: Vec<_> = line.split(' ').map(|word| if word == "GAME" { GAME } else { word }).collect();
    let outcome = folder.run(&words);
    assert_eq!(outcome.code, Some(exit_code), "{line}: {}", outcome.stderr);
    outcome.stdout
}

#[track_caller]
fn ask(folder: &Folder, line: &str) -> Value {
    parse(&run(folder, &format!("{line} --json"), 0))
}

/// Objects may have more keys than are expected. `"#"` stands for any number, `"…"` for any text,
/// `"[]"` for any list, and `"*"` for anything.
fn has(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => {
            expected.iter().all(|(key, value)| found.get(key).is_some_and(|found| has(found, value)))
        }
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(found, value)| has(found, value))
        }
        (Value::Number(_), any) if any == "#" => true,
        (Value::String(_), any) if any == "…" => true,
        (Value::Array(_), any) if any == "[]" => true,
        _ => expected == "*" || found == expected,
    }
}

#[track_caller]
fn assert_has(found: &Value, expected: Value) {
    assert!(has(found, &expected), "{found}\nlacks some of\n{expected}");
}

#[track_caller]
fn assert_lists(list: &Value, expected: Value) {
    assert!(list.as_array().unwrap().iter().any(|found| has(found, &expected)), "{list}\nlacks\n{expected}");
}

fn summary(from_cache: bool) -> Value {
    json!({
        "mods": ["winter", "dragons", "balance"], "sprite_count": 12, "page_count": "#", "page_bytes": "#",
        "from_cache": from_cache, "problems": "[]",
    })
}

#[test]
fn pack_keeps_its_flags_and_keys() {
    let folder = Folder::empty();
    let line = "pack GAME --out out --page-size 256 --no-trim --threads 1 --cache cache";
    assert_has(&ask(&folder, line), summary(false));
    let index = parse(&folder.read("out/atlas.json"));
    assert_has(&ask(&folder, line), summary(true));

    assert_has(&index, summary(false));
    assert_eq!(index["pages"][0]["file"], "page-0.png");
    assert!(folder.path("out/page-0.png").is_file());
    let map = json!({
        "file": "…", "width": 4, "height": 4, "group": "map", "output": "Array", "filter": "Linear",
        "layers": 2, "mip_levels": 1,
    });
    assert_lists(&index["pages"], map);
    let frame = |side: u32, duration: Option<u32>| {
        json!({
            "page": "#", "layer": 0, "rect": ["#", "#", side, side], "offset": [0, 0],
            "source_size": [side, side], "size": [side, side], "duration_ms": duration,
        })
    };
    let sprites = json!({
        "units/falling": {
            "mod": "base", "size": [4, 4], "anchor": [0, -0.5], "nine_slice": null, "play": "Once",
            "frames": [frame(4, Some(125)), frame(4, Some(250))],
        },
        "units/archer": {"mod": "winter", "frames": [frame(8, None)]},
        "ui/panel": {"nine_slice": {"left": 1, "right": 2, "top": 3, "bottom": 4}},
    });
    assert_has(&index["sprites"], sprites);
}

#[test]
fn check_and_new_keep_their_flags_and_keys() {
    let folder = Folder::empty();
    assert_has(&ask(&folder, "check GAME"), summary(false));
    run(&folder, "new first", 0);
    run(&folder, "new second --in work", 0);
    let line = "check GAME --mod first --mod work/second";
    assert_has(&ask(&folder, line), json!({"mods": ["winter", "dragons", "balance", "first", "second"]}));

    folder.file("first/mod.ron", "(no_release_has_this: 1)");
    let problem = json!({
        "severity": "warning", "code": "unknown-field", "message": "…", "hint": "…",
        "mod": "first", "file": "mod.ron", "line": 1, "column": "*", "sprite": null,
    });
    assert_lists(&ask(&folder, line)["problems"], problem);
    folder.file("first/mod.ron", "(");
    run(&folder, line, 1);
}

#[test]
fn why_keeps_its_keys() {
    let folder = Folder::empty();
    let answer = ask(&folder, "why units/falling GAME");
    let keys = json!({
        "name": "units/falling", "mod": "base", "size": [4, 4], "frame_count": 2,
        "from_code": false, "excluded": false, "problems": "[]",
    });
    assert_has(&answer, keys);
    let step = json!({
        "mod": "base", "file": "data/sprites/game.ron", "line": 3, "kind": "definition", "status": "applied",
        "sources": ["units/knight"], "edits": [],
    });
    assert_has(&answer["chain"], json!([{"name": "units/falling", "steps": [step]}, {"name": "units/knight"}]));
    assert_has(&ask(&folder, "why drafts/road GAME"), json!({"excluded": true}));
    assert_has(&ask(&folder, "why plates/knight GAME"), json!({"from_code": true, "mod": null, "size": null}));
    run(&folder, "why nothing GAME", 1);
}

#[test]
fn mods_keeps_its_keys() {
    let folder = Folder::empty();
    let answer = ask(&folder, "mods GAME");
    assert_has(&answer["base"], json!({"sprite_count": "#", "overrides": [], "texture_bytes": "#"}));
    let dragons = json!({
        "id": "dragons", "name": "Here Be Dragons", "version": "1.2.0", "authors": ["Example Author"],
        "description": "Adds a dragon.", "path": "…", "state": "loaded", "reason": null, "problem": null,
        "sprite_count": "#", "overrides": "[]", "texture_bytes": "#",
    });
    assert_lists(&answer["mods"], dragons);
    assert_lists(&answer["mods"], json!({"id": "winter", "overrides": ["tiles/grass", "units/archer"]}));
    assert_lists(&answer["mods"], json!({"id": "night", "state": "disabled", "reason": "…"}));
}

#[test]
fn report_keeps_its_flag_and_keys() {
    let folder = Folder::empty();
    assert_has(&ask(&folder, "report GAME --out site"), summary(false));
    assert!(folder.path("site/index.html").is_file());
}

#[test]
fn wrong_usage_exits_with_2() {
    let folder = Folder::empty();
    for (line, exit_code) in [("--version", 0), ("--help", 0), ("pack --no-such-flag", 2), ("pack nowhere", 2)] {
        run(&folder, line, exit_code);
    }
}
