use serde_json::json;

use crate::support::*;

#[test]
fn it_lists_every_name_with_its_kind_and_providers() {
    let game = Folder::game();
    game.file("assets/atlas.ron", r#"(exclude: ["units/*", "drafts/*"], from_code: ["plates/*"])"#);
    let definitions = r#"{"hero": (from: "units/knight", clips: {"idle": (start: 0)}), "typo": (from: "nobody"),
        "dot": (layers: [(shape: Circle)], canvas: (4, 4), pack: false)}"#;
    game.file("assets/sprites/a.ron", definitions).image("assets/images/drafts/unused.png", [1, 1], RED);
    game.image("assets/images/ui.png", [4, 4], RED);
    game.file("assets/images/ui.atlas", "ui.png\nsize: 4, 4\nbutton\nbounds: 0, 0, 4, 4\n");
    game.image("mods/winter/images/units/knight.png", [8, 4], BLUE);
    let listing = json!({"from_code": ["plates/*"], "names": [
        {"name": "button", "kind": "sprite", "mod": "base", "providers": ["base"]},
        {"name": "dot", "kind": "source", "mod": "base", "providers": ["base"]},
        {"name": "drafts/unused", "kind": "source", "mod": "base", "providers": ["base"]},
        {"name": "hero", "kind": "sprite", "mod": "winter", "providers": ["base"]},
        {"name": "hero/idle", "kind": "clip", "mod": "winter", "providers": ["base"]},
        {"name": "typo", "kind": "broken", "mod": "base", "providers": []},
        {"name": "ui", "kind": "source", "mod": "base", "providers": ["base"]},
        {"name": "units/knight", "kind": "source", "mod": "winter", "providers": ["base", "winter"]},
    ]});
    assert_eq!(game.json(&["list"]), listing);
    let said = ["hero sprite base (a source is from winter)", "units/knight source base, winter", "plates/* code base"];
    assert_says(&game.text(&["list"]), &said);
    assert_eq!(game.json(&["list", "plates/ada"]), json!({"names": [], "from_code": ["plates/*"]}));
}

#[test]
fn the_glob_and_the_game_come_alone_or_in_any_order() {
    let folder = Folder::empty();
    for name in ["tree", "units/a", "units/elves/b"] {
        folder.image(&format!("game/assets/images/{name}.png"), [1, 1], RED);
    }
    let names = |inside: &str, arguments: &[&str]| {
        let mut command = folder.command(&[&["list", "--json"], arguments].concat());
        column(&parse(&Outcome::of(command.current_dir(folder.path(inside))).stdout)["names"], "name")
    };
    assert_eq!(names("", &["game"]), json!(["tree", "units/a", "units/elves/b"]));
    assert_eq!(names("", &["game", "units/*"]), json!(["units/a"]));
    assert_eq!(names("", &["Units/**", "game"]), json!(["units/a", "units/elves/b"]));
    assert_eq!(names("", &["tree", "game"]), json!(["tree"]));
    assert_eq!(names("game", &["units/*"]), json!(["units/a"]));
    assert_eq!(names("game", &["tree"]), json!(["tree"]));
    for arguments in [["list", "gaem", "units/*"], ["list", "units/*", "gaem"]] {
        assert_says(&folder.run(&arguments).stderr, &["no base game at", "gaem"]);
    }
}

#[test]
fn a_glob_that_matches_nothing_fails_with_one_that_would() {
    let game = Folder::game();
    for (glob, meant) in [("units", "units/**"), ("*knight*", "**knight**"), ("units/kinght", "units/knight")] {
        let outcome = game.run(&["list", glob]);
        assert_eq!((outcome.code, &*outcome.stdout), (Some(1), ""));
        assert_says(&outcome.stderr, &[&format!("did you mean `{meant}`?")]);
    }
    assert_eq!(game.run(&["list", "units/[a"]).code, Some(2));
}

#[test]
fn a_definition_of_what_the_games_code_makes_is_not_broken() {
    let game = Folder::game();
    game.file("assets/atlas.ron", r#"(from_code: ["plate"])"#).file("mods/a/sprites/a.ron", r#"{"plate": (data: 1)}"#);
    assert_eq!(game.json(&["list", "plate"]), json!({"names": [], "from_code": ["plate"]}));
}
