//! Where layers come from, and reading their other files.

use modatlas::{BuildOptions, Edit, Game, Request, Source};

use crate::support::*;

#[test]
fn several_mod_directories_are_one_list_and_an_absent_one_is_empty() {
    let mut fixture = Fixture::new();
    fixture.game.mod_directories.extend([fixture.path("absent"), fixture.path("workshop")]);
    fixture.manifest("a", r#"(requires: {"z": ""})"#).write("workshop/2874/mod.ron", r#"(id: "z")"#);
    assert_eq!(fixture.build_clean().mods, ["z", "a"]);
}

#[test]
fn a_base_and_mods_in_memory_give_the_same_atlas_as_on_disk() {
    let fixture = Fixture::new();
    fixture.dot("assets/images/a.png", RED).dot("mods/m/images/b.png", GREEN).dot("mods/n/images/a.png", BLUE);
    let mods = |game: Game| {
        game.with_mod(Source::files("m", [("Images/b.png", dot(GREEN))]))
            .with_mod(Source::zip("n-1.0.zip", zip(&[("images/a.png", dot(BLUE))])))
    };
    let base = [("images/a.png", dot(RED))];
    for base in [Source::zip("base.zip", zip(&base)), Source::files("assets", base)] {
        let atlas = modatlas::build(&mods(Game::new(base)), &BuildOptions::default(), |_, _| {}).unwrap();
        assert_same(&atlas, &fixture.build_clean());
    }
}

#[test]
fn a_mod_that_is_handed_over_replaces_its_installed_copy() {
    let mut fixture = Fixture::new();
    fixture.game.extra_mods.push(fixture.path("work/winter").into());
    fixture.dot("mods/winter-9.0/images/a.png", RED).dot("work/winter/images/a.png", BLUE);
    assert_eq!(color(&fixture.build(), "a"), BLUE);
}

#[test]
fn the_game_reads_the_winning_file_or_every_layers() {
    let fixture = Fixture::new();
    fixture.write("assets/rules/costs.txt", "1").write("mods/a/Rules/Costs.TXT", "\u{feff}2");
    fixture.write("mods/b.zip", zip(&[("rules/costs.txt", "3".into()), ("rules/more/x", "".into())]));
    fixture.write("mods/off/rules/costs.txt", "4").write("mods/load_order.ron", r#"(disabled: ["off"])"#);
    let stack = fixture.stack();
    let all: Vec<_> = stack.every_file("rules/costs.txt").map(|it| (it.mod_id(), it.read_text().unwrap())).collect();
    assert_eq!(all, [("base", "1".into()), ("a", "2".into()), ("b", "3".into())]);
    assert_eq!(stack.file(r"RULES\costs.txt").unwrap().read().unwrap(), b"3");
    assert_eq!(stack.file_in("off", "rules/costs.txt").unwrap().read().unwrap(), b"4");
    assert_eq!(stack.list("Rules/"), ["rules/costs.txt", "rules/more/x"]);
    assert!(stack.file("rules/absent.txt").is_none());
}

#[test]
fn the_game_reserves_a_sprite_for_a_resource_that_a_mod_adds() {
    let fixture = Fixture::new();
    fixture.write("assets/resources.txt", "iron").dot("assets/images/icons/iron.png", RED);
    fixture.write("mods/elves/resources.txt", "mithril").dot("mods/elves/images/icons/mithril.png", BLUE);
    let atlas = modatlas::build(&fixture.game, &fixture.options, |catalog, reservations| {
        for file in catalog.stack().every_file("resources.txt") {
            let name = file.read_text().unwrap();
            let badge = Request::new(&format!("icons/{name}")).edit(Edit::FlipX);
            reservations.select_none().add(&format!("badges/{name}"), badge);
        }
    });
    let atlas = atlas.unwrap();
    assert_eq!((names(&atlas), color(&atlas, "badges/mithril")), (vec!["badges/iron", "badges/mithril"], BLUE));
}
