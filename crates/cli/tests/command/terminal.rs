//! What every subcommand does with its streams and its exit code.

use std::io;

use crate::support::*;

const SUBCOMMANDS: [&[&str]; 6] =
    [&["pack"], &["check"], &["why", "units/knight"], &["list"], &["mods"], &["report", "--out", "out"]];

#[test]
fn no_game_is_exit_code_2() {
    for arguments in SUBCOMMANDS {
        let outcome = Folder::empty().run(&[arguments, &["nowhere"]].concat());
        assert_eq!((outcome.code, &*outcome.stdout), (Some(2), ""));
        assert_says(&outcome.stderr, &["no base game at", "nowhere"]);
    }
}

#[test]
fn wrong_usage_is_exit_code_2() {
    let game = Folder::game();
    let wrong: [&[&str]; 6] = [
        &[],
        &["why"],
        &["report"],
        &["pack", "--threads", "0"],
        &["pack", "--page-size", "0"],
        &["new", "a", "--json"],
    ];
    for arguments in wrong {
        assert_eq!(game.run(arguments).code, Some(2), "{arguments:?}");
    }
}

#[test]
fn no_control_character_from_a_mod_is_printed() {
    const TEXT: &str = "x\u{1b}]0;title\u{7}\u{9b}\u{7f}\u{202e}\r";
    let game = Folder::game();
    game.file("mods/a/mod.ron", &format!(r#"(id: "{TEXT}", name: "{TEXT}", nmae: "{TEXT}")"#));
    game.file("mods/b/mod.ron", &format!(r#"(requires: {{"{}": "1"}})"#, TEXT.replace('x', "y")));
    let name = TEXT.replace(':', "");
    let definitions = format!(r#"{{"{name}": (from: "{name}?"), "units/knight": (edits: [Mask("{name}")])}}"#);
    // A name with a line's end in it is refused, and so is never listed.
    let listed = format!(r#"{{"{}": (from: "units/knight")}}"#, name.trim_end());
    game.file("mods/a/sprites/listed.ron", &listed);
    game.file("mods/a/sprites/\u{9b}\u{202e}.ron", &definitions);
    for arguments in SUBCOMMANDS {
        for json in [&[][..], &["--json"]] {
            // With colors forced, nothing strips escapes on the way.
            let mut command = game.command(&[arguments, json].concat());
            let outcome = Outcome::of(command.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR"));
            assert!(matches!(outcome.code, Some(0 | 1)), "{outcome:?}");
            let printed = (outcome.stdout + &outcome.stderr).replace("\u{1b}[", "").replace('\n', "");
            assert!(!printed.contains(|c: char| c.is_control() || c == '\u{202e}'), "{printed:?}");
            assert!(printed.contains("title") || arguments[0] == "report", "{printed:?}");
        }
    }
    let is_verbatim = |it: &&serde_json::Value| it["name"] == TEXT.replace('\r', "\n");
    assert_eq!(game.json(&["mods"])["mods"].as_array().unwrap().iter().filter(is_verbatim).count(), 1);
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let game = Folder::game();
    game.file("mods/winter/images/a.png", "");
    for arguments in SUBCOMMANDS.into_iter().chain([&["pack", "--json"][..], &["new", "a"], &["why", "nothing"]]) {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let status = game.command(arguments).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        let fails = matches!(arguments, ["check"] | ["why", "nothing"]);
        assert_eq!(status.code(), Some(fails.into()), "{arguments:?}");
    }
}
