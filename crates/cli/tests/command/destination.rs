//! Where `--out` may be, and what is left there of an earlier run.

use std::fs;

use crate::support::*;

#[track_caller]
fn assert_refused(game: &Folder, out: &str) {
    for subcommand in ["report", "pack", "bundle"] {
        let outcome = game.run(&[subcommand, "--out", out]);
        assert_eq!(outcome.code, Some(2), "{subcommand} --out {out}");
        assert_says(&outcome.stderr, &["lies in the game's"]);
    }
}

fn names_in(game: &Folder, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(game.path(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn nothing_is_written_where_the_game_would_load_it() {
    let game = Folder::game();
    for out in ["assets", "assets/images/report", "mods", "mods/report/images", "new/../assets/images/new"] {
        assert_refused(&game, out);
        assert_says(&game.run(&["pack", "--cache", out]).stderr, &["lies in the game's"]);
    }
    assert_eq!([names_in(&game, ""), names_in(&game, "assets/images")], [["assets"], ["units"]]);
    game.text(&["report", "--out", "assets/../assets-report"]);
}

#[test]
#[cfg(unix)]
fn nor_through_a_link_in_either_direction() {
    let game = Folder::game();
    game.file("work/winter/mod.ron", "").file("art/.keep", "").file("more/.keep", "").file("mods/a/mod.ron", "");
    for (link, target) in [
        ("shortcut", "assets/images"),
        ("mods/winter", "work/winter"),
        ("assets/images/art", "art"),
        ("art/deeper", "more"),
        ("assets/images/soon", "missing"),
        ("assets/images/circle", "assets/images"),
        // A mod's link that leads out of it isn't followed.
        ("mods/a/images", "out"),
    ] {
        std::os::unix::fs::symlink(game.path(target), game.path(link)).unwrap();
    }
    for out in ["shortcut/report", "shortcut/../images/report", "work/winter/images", "art/new", "more", "missing"] {
        assert_refused(&game, out);
    }
    game.text(&["report", "--out", "out"]);
}

#[test]
fn no_picture_of_an_earlier_run_is_left() {
    for subcommand in ["report", "pack"] {
        let game = Folder::game();
        game.file("assets/atlas.ron", r#"(groups: [(name: "maps", sprites: ["map"])])"#);
        game.image("mods/secret/images/map.png", [1100, 8], BLUE).text(&[subcommand, "--out", "again"]);
        fs::remove_dir_all(game.path("mods")).unwrap();
        game.text(&[subcommand, "--out", "fresh"]);
        for (out, name) in
            ["again", "fresh"].map(|out| ["notes.txt", "preview-old.png", "page-7.png"].map(|it| (out, it))).concat()
        {
            game.file(&format!("{out}/{name}"), "mine");
        }
        game.text(&[subcommand, "--out", "again"]);
        assert_eq!(names_in(&game, "again"), names_in(&game, "fresh"));
    }
}

#[test]
fn a_report_replaces_no_file_of_someone_else() {
    for name in ["site/index.html", "site/tile-1-2-3.png"] {
        let game = Folder::game();
        let outcome = game.file(name, "mine").run(&["report", "--out", "site"]);
        assert_says(&outcome.stderr, &[name, "would be lost"]);
        assert_eq!((outcome.code, game.read(name), names_in(&game, "site").len()), (Some(2), "mine".to_owned(), 1));
    }
}
