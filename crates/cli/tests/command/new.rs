use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn in_a_game_the_new_mod_is_installed_and_has_no_problem() {
    let game = Folder::game();
    game.text(&["new", "Dragons"]);
    let passes_with = |sprite_count: u32| {
        let summary = game.json(&["check"]);
        assert_eq!(json!([summary["mods"], summary["problems"]]), json!([["dragons"], []]));
        assert_eq!(summary["sprite_count"], sprite_count);
    };
    passes_with(3);

    // The examples in its comments work too.
    game.image("assets/images/units/knight.png", [64, 48], RED);
    let definitions = game.read("mods/dragons/sprites/main.ron");
    let uncommented = definitions.replace("  // ", "  ");
    assert_ne!(definitions, uncommented);
    game.file("mods/dragons/sprites/main.ron", &uncommented);
    passes_with(3);
}

#[test]
fn elsewhere_it_goes_into_the_current_folder_or_the_one_given() {
    let folder = Folder::empty();
    folder.image("game/assets/images/a.png", [1, 1], RED);
    assert_says(&folder.text(&["new", "drachen"]), &["modatlas check GAME --mod drachen"]);
    folder.text(&["new", "竜", "--in", "my/work"]);
    let summary = folder.json(&["check", "game", "--mod", "drachen", "--mod", "my/work/竜"]);
    assert_eq!(json!([summary["mods"], summary["problems"]]), json!([["drachen", "竜"], []]));
}

#[test]
fn it_never_overwrites() {
    let game = Folder::game();
    game.file("mods/dragons/mod.ron", "// mine");
    let outcome = game.run(&["new", "dragons"]);
    assert_eq!(outcome.code, Some(2));
    assert_says(&outcome.stderr, &["mods/dragons exists already"]);
    assert_eq!(game.read("mods/dragons/mod.ron"), "// mine");
    assert!(!game.path("mods/dragons/images").exists());
}

#[test]
fn an_id_that_is_no_plain_folder_name_makes_nothing() {
    let folder = Folder::empty();
    let (absolute, long) = (folder.path("absolute"), "a".repeat(300));
    let paths = ["../up", "..", ".", "a/b", r"a\b", "c:d", absolute.to_str().unwrap()];
    for id in paths.into_iter().chain(["", "Base", "nul", "COM1", "a\"b", "_", &long]) {
        let outcome = folder.run(&["new", id, "--in", "inner"]);
        assert_eq!(outcome.code, Some(2), "{id}");
        assert_says(&outcome.stderr, &["can't be a mod's id"]);
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 0);
}

/// Checks that both sprites of the mod `dragons` are on the pages, with no problem, and returns the image's name.
#[track_caller]
fn name_of_loaded_gem(game: &Folder, root: &str) -> String {
    assert_eq!(game.json(&["check", root])["problems"], json!([]));
    let names = &game.json(&["list", root, "**dragons_{gem,badge}"])["names"];
    assert_eq!(column(names, "kind"), json!(["sprite", "sprite"]), "{names}");
    let mut names = names.as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap());
    names.find(|name| name.ends_with("gem")).unwrap().to_owned()
}

#[test]
fn it_follows_the_games_folders() {
    let cases = [
        (r#"image_folders: {"Art/HD": ""}"#, "Art/HD", "dragons_gem"),
        (r#"image_folders: {"art": "gfx/new"}"#, "art", "gfx/new/dragons_gem"),
        (r#"image_folders: {"art": "gfx", "plain": ""}"#, "plain", "dragons_gem"),
        (r#"image_folders: {"gui*": "ui"}"#, "gui_main", "ui/dragons_gem"),
        (r#"image_folders: {"packs/*/{hd,sd}/[xy]?": ""}"#, "packs/dragons/hd/xa", "dragons_gem"),
        (r#"image_folders: {"**/textures": ""}"#, "dragons/textures", "dragons_gem"),
        (r#"image_folders: {".": ""}"#, "", "dragons_gem"),
        (r#"image_folders: {"a": "drafts", "b": "final"}, exclude: ["drafts/**"]"#, "b", "final/dragons_gem"),
        (r#"image_folders: {"../../out": ""}"#, "images", "dragons_gem"),
    ];
    for (settings, folder, name) in cases {
        let game = Folder::empty();
        game.file("assets/atlas.ron", &format!(r#"({settings}, definition_folder: "data/sprites/")"#));
        game.file("assets/gui_main/notes.txt", "").file("assets/data/sprites/a.ron", "{}");
        game.text(&["new", "dragons"]);
        assert!(game.path("mods/dragons").join(folder).join("dragons_gem.png").is_file(), "{settings}");

        // The example in the comment names the image as this game does.
        let definitions = game.read("mods/dragons/data/sprites/main.ron");
        assert!(definitions.contains(&format!("// (from: \"{name}\"")), "{definitions}");
        game.file("mods/dragons/data/sprites/main.ron", &definitions.replace("// (from", "(from"));
        assert_eq!(name_of_loaded_gem(&game, "."), name, "{settings}");
    }
}

#[test]
fn it_avoids_a_folder_whose_template_would_not_fit_the_image() {
    let game = Folder::empty();
    game.file("assets/atlas.ron", r#"(image_folders: {"a": "units", "b": "icons"})"#).image(
        "assets/a/x.png",
        [48, 48],
        RED,
    );
    game.file("assets/sprites/a.ron", r#"{"units/{name}": (grid: (frame: (48, 48)))}"#);
    game.text(&["new", "dragons"]);
    assert_eq!(name_of_loaded_gem(&game, "."), "icons/dragons_gem");
}

#[test]
fn it_finds_the_game_that_it_goes_into() {
    let ways: [(&str, &[&str]); 4] =
        [("", &["--in", "game/mods"]), ("", &["game"]), ("game/mods", &[]), ("game/assets", &["--in", "../mods/"])];
    for (inside, arguments) in ways {
        let folder = Folder::empty();
        folder.file("game/assets/atlas.ron", r#"(image_folders: {"art": "gfx"}, definition_folder: "defs")"#);
        folder.image("game/assets/art/a.png", [1, 1], RED);
        fs::create_dir_all(folder.path(inside)).unwrap();
        let outcome =
            Outcome::of(folder.command(&[&["new", "dragons"], arguments].concat()).current_dir(folder.path(inside)));
        assert!(outcome.code == Some(0) && !outcome.stdout.contains("--mod"), "{outcome:?}");
        assert_eq!(name_of_loaded_gem(&folder, "game"), "gfx/dragons_gem");
    }
}

#[test]
fn a_game_that_no_mod_can_follow_makes_nothing() {
    let folder = Folder::empty();
    folder.file("game/assets/atlas.ron", r#"(definition_folder: "../../out")"#);
    for (game, cause) in [("game", "can't be inside a mod"), ("nowhere", "no base game")] {
        let outcome = folder.run(&["new", "dragons", game]);
        assert_eq!(outcome.code, Some(2));
        assert_says(&outcome.stderr, &[cause]);
        assert!(!folder.path(game).join("mods").exists());
    }
}

#[test]
fn the_id_of_an_installed_mod_is_refused() {
    let game = Folder::game();
    let outcome = game.file("mods/winter-1.0/mod.ron", "").run(&["new", "winter"]);
    assert_says(&outcome.stderr, &["winter-1.0", "already"]);
    assert!(outcome.code == Some(2) && !game.path("mods/winter").exists());
}
