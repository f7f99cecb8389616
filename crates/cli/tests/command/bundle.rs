//! `modatlas bundle`

use std::collections::BTreeSet;
use std::fs;

use crate::support::*;

fn bundled(game: &Folder, site: &str) -> BTreeSet<String> {
    let files = fs::read_dir(game.path(site).join("assets/modatlas-bundle")).unwrap();
    files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn it_writes_a_few_files_and_adds_only_those_of_a_changed_mod() {
    let game = Folder::game();
    (0..50).for_each(|number| _ = game.image(&format!("assets/images/{number}.png"), [2, 2], [number, 0, 0, 255]));
    game.image("mods/winter/images/units/knight.png", [8, 4], BLUE).file("assets/sounds/hit.ogg", "pow");
    assert_says(&game.text(&["bundle", ".", "--out", "site"]), &["base", "winter", "4 files in site/assets"]);
    assert_eq!(game.read("site/assets/sounds/hit.ogg"), "pow");

    game.file("site/assets/modatlas-bundle/notes.bin", "mine").image(
        "mods/winter/images/units/knight.png",
        [8, 4],
        GREEN,
    );
    let before = bundled(&game, "site");
    game.text(&["bundle", ".", "--out", "site"]);
    let after = bundled(&game, "site");
    assert!(before.is_subset(&after) && after.len() == before.len() + 1, "{after:?}");
}

#[test]
fn old_pieces_stay_for_five_bundles_that_change_something() {
    let game = Folder::game();
    let release = |number: u8| {
        game.image("assets/images/a.png", [2, 2], [number, 0, 0, 255]);
        (0..2).for_each(|_| _ = game.text(&["bundle", "--out", "site"]));
        bundled(&game, "site")
    };
    let first = release(0);
    game.file("site/assets/modatlas-bundle/notes.bin", "mine");
    assert!((1..=5).all(|number| first.is_subset(&release(number))));
    let (sixth, seventh) = (release(6), release(7));
    assert_eq!((first.difference(&sixth).count(), sixth.len()), (1, seventh.len()));
    assert!(seventh.contains("notes.bin"));
}

#[test]
fn a_loose_file_that_changes_or_goes_stays_as_a_piece_and_no_other_is_deleted() {
    let game = Folder::game();
    ["changed", "gone", "edited"]
        .iter()
        .for_each(|name| _ = game.file(&format!("assets/{name}.ogg"), &format!("\0{name}")));
    game.file("site/assets/mine.ogg", "mine").text(&["bundle", "--out", "site"]);
    ["gone", "edited"].iter().for_each(|name| fs::remove_file(game.path(&format!("assets/{name}.ogg"))).unwrap());
    game.file("assets/changed.ogg", "\0new")
        .file("site/assets/edited.ogg", "by hand")
        .text(&["bundle", "--out", "site"]);

    assert!(!game.path("site/assets/gone.ogg").exists());
    let left = ["changed", "edited", "mine"].map(|name| game.read(&format!("site/assets/{name}.ogg")));
    assert_eq!(left, ["\0new", "by hand", "mine"]);
    for old in ["\0changed", "\0gone"] {
        let (path, piece) = modatlas::internal::as_piece(old.as_bytes());
        assert_eq!(fs::read(game.path("site/assets").join(path)).unwrap(), piece);
    }
}

#[test]
fn a_mod_that_was_installed_for_a_test_is_left_out_and_named() {
    let game = Folder::game();
    let list = r#"(mods: [(current: (folder: 1, name: "stranger.zip"))])"#;
    game.file("mods/.installed/1.ron", list).file("mods/.installed/1/stranger.zip", "no zip");
    let outcome = game.file("assets/modatlas-id.txt", "tanks").run(&["bundle", "--out", "site"]);
    assert_says(&outcome.stdout, &["Left out", "stranger.zip", "2 files"]);
    assert_eq!(outcome.stderr, "");
}

#[test]
fn the_game_can_be_its_own_site_but_its_layers_cannot_hold_one() {
    let game = Folder::game();
    game.file("assets/sounds/hit.ogg", "pow").text(&["bundle", "--out", "."]);
    let first = bundled(&game, ".");
    game.text(&["bundle", "--out", "."]);
    assert_eq!((bundled(&game, "."), game.read("assets/sounds/hit.ogg")), (first, "pow".to_owned()));
    assert_eq!(game.json(&["check"])["problems"].as_array().unwrap().len(), 0);

    let refused = game.run(&["bundle", "--out", "assets/new/site"]);
    assert_says(&refused.stderr, &["lies in the game's `assets`"]);
    assert!(refused.code == Some(2) && !game.path("assets/new").exists());
}

#[test]
fn a_broken_mod_is_told_of_and_only_the_games_own_errors_fail_it() {
    let game = Folder::game();
    let outcome = game.file("mods/broken.zip", "no zip").run(&["bundle", "--out", "site"]);
    assert_says(&outcome.stderr, &["broken.zip", "is not bundled"]);
    assert_eq!((outcome.code, bundled(&game, "site").len()), (Some(0), 2));
    for file in ["mods/load_order.ron", "assets/atlas.ron"] {
        assert_eq!(game.file(file, "(((").run(&["bundle", "--out", "site"]).code, Some(1));
        game.file(file, "()");
    }
}

#[test]
fn a_loose_glob_must_match_a_file() {
    let game = Folder::game();
    game.file("assets/Music/theme.ogg", "la").text(&["bundle", "--out", "site", "--loose", "music/**"]);
    let outcome = game.run(&["bundle", "--out", "site", "--loose", "assets/music/**"]);
    assert_says(&outcome.stderr, &["matches no file"]);
    assert_eq!(outcome.code, Some(2));
}

#[test]
fn it_gives_each_game_an_id_of_its_own_once_but_not_on_a_ci_server() {
    const ID: &str = "assets/modatlas-id.txt";
    let id_after_bundling = |game: &Folder| {
        game.text(&["bundle", "--out", "site"]);
        game.read(ID)
    };
    let [game, other] = [Folder::game(), Folder::game()];
    let mut on_ci = std::process::Command::new(env!("CARGO_BIN_EXE_modatlas"));
    let told = on_ci.args(["bundle", "--out", "site"]).current_dir(game.path("")).env("CI", "true").output().unwrap();
    assert_says(&String::from_utf8(told.stderr).unwrap(), &["warning", ID]);
    assert!(!game.path(ID).exists());

    let id = id_after_bundling(&game);
    assert_eq!(id_after_bundling(&game), id);
    assert_ne!(id_after_bundling(&other), id);
}

#[test]
fn it_refuses_to_write_over_another_game() {
    let game = Folder::game();
    game.file("assets/rules.txt", "ours").file("other/assets/rules.txt", "theirs");
    let outcome = game.file("other/assets/modatlas-id.txt", "farm").run(&["bundle", "--out", "other"]);
    assert_says(&outcome.stderr, &["another game"]);
    assert_eq!((outcome.code, &*game.read("other/assets/rules.txt")), (Some(2), "theirs"));
}

#[test]
fn a_file_may_become_a_folder_and_a_file_again() {
    let game = Folder::game();
    for path in ["assets/music", "assets/music/calm/a.ogg", "assets/music"] {
        _ = fs::remove_file(game.path("assets/music")).or_else(|_| fs::remove_dir_all(game.path("assets/music")));
        game.file(path, "la").text(&["bundle", "--out", "site"]);
        assert_eq!(game.read(&format!("site/{path}")), "la");
    }
}
