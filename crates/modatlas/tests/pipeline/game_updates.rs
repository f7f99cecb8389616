//! Old mods in a newer game.

use modatlas::{Cache, ProblemCode, Request, Severity};

use crate::support::*;

#[test]
fn a_requirement_on_the_game_is_checked_against_its_version() {
    for (settings, wanted, code) in [
        (r#"(version: "1.4")"#, "1.2", None),
        ("(version: 1.10)", ">=1.9, <2", None),
        (r#"(version: "1.4")"#, ">=99", Some(ProblemCode::RequirementUnmet)),
        ("()", ">=99", Some(ProblemCode::GameUnversioned)),
        ("()", "*", None),
    ] {
        let fixture = Fixture::new();
        fixture.write("assets/atlas.ron", settings).manifest("m", &format!(r#"(requires: {{"base": "{wanted}"}})"#));
        let atlas = fixture.build();
        assert_eq!(
            (codes(&atlas), atlas.mods.is_empty()),
            (Vec::from_iter(code), code == Some(ProblemCode::RequirementUnmet))
        );
    }
}

fn renamed() -> Fixture {
    let fixture = Fixture::new();
    let rules = r#"(renamed: {
        "units/knight": "units/human/knight", "Hero": "units/knight", "gfx/{name}": "ui/{name}",
        "trees/{name}": "trees/old/{name}", "rock": "rock/grey", "a": "b", "b": "a",
    })"#;
    fixture.write("assets/atlas.ron", rules).image("assets/images/units/human/knight.png", &solid(8, 4, RED));
    for name in ["ui/panel", "ui/page", "gfx/splash", "trees/old/oak", "rock/grey"] {
        fixture.dot(&format!("assets/images/{name}.png"), RED);
    }
    let knight = r#"{"units/human/knight": (grid: (frame: (4, 4)), clips: {"walk": (start: 1)})}"#;
    fixture
        .write("assets/sprites/a.ron", knight)
        .write("assets/images/ui/page.atlas", "page.png\nicon\nbounds:0,0,2,2");
    fixture
}

#[test]
fn an_old_mods_image_acts_on_the_new_name_with_a_note() {
    for (old, new) in [
        ("units/knight", "units/human/knight"),
        ("hero", "units/human/knight"),
        ("units/knight/walk", "units/human/knight/walk"),
        ("gfx/panel", "ui/panel"),
        ("gfx/page", "ui/icon"),
        ("trees/oak", "trees/old/oak"),
        ("rock", "rock/grey"),
    ] {
        let (fixture, file) = (renamed(), format!("images/{old}.png"));
        let width = if new.ends_with("knight") { 8 } else { 4 };
        let atlas = fixture.image(&format!("mods/m/{file}"), &solid(width, 4, BLUE)).build();
        assert_eq!((color(&atlas, new), blamed(only_problem(&atlas, ProblemCode::NameRenamed))), (BLUE, ("m", &*file)));
        assert_eq!(names(&atlas), names(&renamed().build_clean()));
    }
}

#[test]
fn so_do_its_definitions_sources_and_sheets() {
    let fixture = renamed();
    let definitions = r#"{
        "units/knight": (edits: [Tint("black")]), "gfx/{name}": (size: (9, 9)),
        "mine": (from: "base:gfx/panel"), "all": (pattern: "gfx/pan*"),
    }"#;
    fixture
        .write("mods/m/sprites/a.ron", definitions.replace("black", "#000000"))
        .dot("mods/m/images/gfx/own.png", GREEN);
    let atlas = fixture.write("mods/m/images/gfx/own.atlas", "own.png\nicon\nbounds:0,0,2,2").build();
    assert!(atlas.problems.iter().all(|problem| problem.severity == Severity::Note), "{:#?}", atlas.problems);
    assert_eq!((color(&atlas, "units/human/knight/walk"), atlas.sprites["ui/panel"].size), ([0, 0, 0, 255], [9.0; 2]));
    assert_eq!(["mine", "all", "ui/icon"].map(|name| color(&atlas, name)), [RED, RED, GREEN]);
}

#[test]
fn a_name_that_the_game_still_has_stays_and_a_mods_new_name_beats_its_old_one() {
    let fixture = renamed();
    fixture.dot("mods/m/images/gfx/splash.png", BLUE).dot("mods/m/images/trees/old/elm.png", BLUE);
    let atlas = fixture.dot("mods/m/images/gfx/panel.png", GREEN).dot("mods/m/images/ui/panel.png", BLUE).build_clean();
    assert!(
        ["gfx/splash", "trees/old/elm", "ui/panel"]
            .iter()
            .all(|name| atlas.sprites.contains_key(*name) && color(&atlas, name) == BLUE)
    );
}

#[test]
fn old_lookups_work_also_from_the_cache() {
    let mut fixture = renamed();
    fixture.options.cache = Some(Cache::new(fixture.path("cache")));
    for from_cache in [false, true] {
        let mut atlas = fixture.build_with(|reservations| _ = reservations.add("copy", Request::new("gfx/panel")));
        assert_eq!((atlas.from_cache, color(&atlas, "copy")), (from_cache, RED));
        assert_eq!(atlas.get("Hero/walk").unwrap(), &atlas.sprites["units/human/knight/walk"]);
        assert!(atlas.get("a").is_none() && atlas.get("gfx/nothing").is_none());
        atlas.cache_write.take().into_iter().for_each(|entry| entry.write().unwrap());
    }
}

#[test]
fn a_wrong_rule_or_version_is_named() {
    for settings in [r#"(renamed: {"a/{name}": "b"})"#, r#"(renamed: {"a/*": "b/*"})"#, r#"(version: "new")"#] {
        let atlas = Fixture::new().write("assets/atlas.ron", settings).build();
        assert_eq!(blamed(only_problem(&atlas, ProblemCode::SettingsInvalid)), ("base", "atlas.ron"));
    }
}

#[test]
fn an_old_mods_templates_go_by_the_old_names_of_its_images() {
    for new in ["heroes/knight", "units/human/knight"] {
        let fixture = Fixture::new();
        fixture
            .write("assets/atlas.ron", format!(r#"(renamed: {{"units/knight": "{new}"}})"#))
            .dot(&format!("assets/images/{new}.png"), RED);
        fixture
            .image("mods/m/images/units/knight.png", &solid(12, 4, BLUE))
            .dot("mods/m/images/masks/knight.png", GREEN);
        let templates = r#"{"units/{name}": (grid: (frame: (4, 4)), team: (mask: "masks/{name}")), "big/{name}": (from: "units/{name}")}"#;
        let atlas = fixture.write("mods/m/sprites/a.ron", templates).build();
        assert_eq!((codes(&atlas), atlas.sprites.len()), (vec![ProblemCode::NameRenamed], 3));
        assert!(
            [new, "big/knight"]
                .iter()
                .all(|name| atlas.sprites[*name].frames.len() == 3 && atlas.sprites[*name].team.is_some())
        );
    }
}

#[test]
fn a_declared_clip_follows_its_new_name_and_a_circle_renames_nothing() {
    let fixture = Fixture::new();
    fixture
        .write("assets/atlas.ron", r#"(renamed: {"k/walk": "k/move", "a": "b", "b": "a"})"#)
        .dot("assets/images/k.png", RED);
    fixture
        .write("assets/sprites/a.ron", r#"{"k": (grid: (frame: (2, 2)), clips: {"move": (start: 0)})}"#)
        .dot("mods/m/images/a.png", RED);
    let atlas = fixture.write("mods/m/sprites/a.ron", r#"{"k": (clips: {"walk": (start: 1, length: 3)})}"#).build();
    assert_eq!((names(&atlas), atlas.sprites["k/move"].frames.len()), (vec!["a", "k", "k/move"], 3));
}

#[test]
fn an_old_name_can_be_read_before_packing() {
    let fixture = renamed();
    let catalog = modatlas::Catalog::open(&fixture.game).unwrap();
    let mut loaded = catalog.load(modatlas::Reservations::new(), &Default::default()).unwrap();
    assert_eq!(loaded.read(&["Hero"]).unwrap()[0].as_ref().map(|read| read.images.len()), Some(2));
}
