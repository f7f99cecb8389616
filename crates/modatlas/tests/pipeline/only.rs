//! Taking only some sprites from a mod.

use modatlas::ProblemCode;

use crate::support::*;

fn taking(globs: &str) -> Fixture {
    let fixture = Fixture::new();
    fixture.write("mods/load_order.ron", format!(r#"(order: ["b", "a"], only: {{"A": [{globs}]}})"#));
    fixture
}

#[test]
fn terrain_comes_from_one_pack_and_units_from_another_with_their_grids() {
    let fixture = taking(r#""Terrain/**""#);
    for (layer, color, side) in [("assets", RED, 4), ("mods/a", GREEN, 8), ("mods/b", BLUE, 4)] {
        for name in ["terrain/water", "units/knight"] {
            fixture.image(&format!("{layer}/images/{name}.png"), &solid(2 * side, side, color));
        }
    }
    fixture
        .write("assets/sprites/a.ron", r#"{"{name}": (grid: (frame: (4, 4)), fps: 5)}"#)
        .dot("mods/a/images/units/new.png", RED);
    let edits = r#"{"units/knight": (edits: [Grayscale]), "{name}": (fps: 10), "units/more": (from: "units/knight")}"#;
    let atlas = fixture.write("mods/a/sprites/a.ron", edits).build();
    assert_eq!(names(&atlas), ["terrain/water", "units/knight"]);
    for (name, wanted, duration) in [("terrain/water", GREEN, 100.0), ("units/knight", BLUE, 200.0)] {
        let sprite = atlas.get(name).unwrap();
        assert_eq!((color(&atlas, name), sprite.size, sprite.frames.len()), (wanted, [4.0; 2], 2));
        assert_eq!(sprite.frames[0].duration_ms, Some(duration));
    }
    assert!(atlas.problems.iter().all(|problem| problem.sprite.as_deref() != Some("units/knight")));
}

#[test]
fn what_is_taken_brings_its_own_sources_and_its_clips() {
    let fixture = taking(r#""terrain/*""#);
    for name in ["fx/lava_1", "fx/lava_2", "fx/other", "raw", "terrain/sea", "terrain/sea/storm", "terrain/deep/cave"] {
        fixture.dot(&format!("mods/a/images/{name}.png"), GREEN);
    }
    let definitions = r#"{"terrain/lava": (pattern: "fx/lava_*", fps: 2), "terrain/ice": (from: "step"), "step": (from: "raw"),
        "terrain/sea": (clips: {"storm": ()})}"#;
    let atlas = fixture.write("mods/a/sprites/a.ron", definitions).build_clean();
    assert_eq!(
        names(&atlas).join(" "),
        "fx/lava_1 fx/lava_2 raw step terrain/ice terrain/lava terrain/sea terrain/sea/storm"
    );
}

#[test]
fn of_a_sheet_or_a_repaint_only_the_matching_regions_are_taken() {
    let sheet = "page.png\nterrain/grass\nbounds:0,0,2,4\nunits/knight\nbounds:2,0,2,4";
    for has_own_sheet in [false, true] {
        let fixture = taking(r#""terrain/**""#);
        fixture
            .dot("assets/images/page.png", RED)
            .write("assets/images/page.atlas", sheet)
            .dot("mods/a/images/page.png", GREEN);
        let atlas = fixture.write(if has_own_sheet { "mods/a/images/page.atlas" } else { "x" }, sheet).build_clean();
        assert_eq!(
            (color(&atlas, "terrain/grass"), color(&atlas, "units/knight"), atlas.sprites.len()),
            (GREEN, RED, 2)
        );
    }
}

#[test]
fn a_glob_that_is_wrong_or_takes_nothing_is_named() {
    for (globs, code, wanted) in
        [(r#""[""#, ProblemCode::LoadOrderInvalid, GREEN), (r#""terain/**""#, ProblemCode::NameDoubtful, RED)]
    {
        let atlas =
            taking(globs).dot("assets/images/terrain/a.png", RED).dot("mods/a/images/terrain/a.png", GREEN).build();
        assert_eq!((blamed(only_problem(&atlas, code)).1, color(&atlas, "terrain/a")), ("load_order.ron", wanted));
    }
}

#[test]
fn sources_bring_their_templates_and_templates_bring_their_sources() {
    let fixture = taking(r#""units/*", "red/*", "ui/hero""#);
    let of_base = r#"{"red/{name}": (from: "units/{name}", edits: [Mask("masks/{name}")])}"#;
    fixture.write("assets/sprites/a.ron", of_base).image("mods/a/images/raw/knight.png", &solid(8, 4, GREEN));
    for name in ["units/imp", "masks/imp", "masks/unused", "units/orc/idle", "units/imp/other", "faces/hero"] {
        fixture.dot(&format!("mods/a/images/{name}.png"), GREEN);
    }
    let definitions = r#"{
        "units/knight": (from: "raw/knight"), "raw/{name}": (grid: (frame: (4, 4)), fps: 4, pack: false),
        "units/orc": (clips: {"idle": ()}), "icons/{name}": (from: "faces/{name}"), "ui/hero": (from: "icons/hero"),
    }"#;
    let atlas = fixture.write("mods/a/sprites/a.ron", definitions).build();
    assert_eq!(codes(&atlas), [ProblemCode::TemplateSkipped]);
    assert_eq!(
        names(&atlas).join(" "),
        "faces/hero icons/hero masks/imp red/imp ui/hero units/imp units/knight units/orc units/orc/idle"
    );
    assert_eq!(atlas.get("units/knight").unwrap().frames.len(), 2);
}

#[test]
fn a_replaced_source_comes_along_unless_the_game_shows_it_by_itself() {
    let fixture = taking(r#""units/**""#);
    let definitions =
        r#"{"units/a": (from: "sheets/a"), "units/b": (pattern: "units/b_*"), "units/c": (from: "icons/c")}"#;
    fixture.write("assets/atlas.ron", r#"(exclude: ["sheets/**"])"#).write("assets/sprites/a.ron", definitions);
    for name in ["sheets/a", "units/b_1", "icons/c"] {
        fixture.dot(&format!("assets/images/{name}.png"), RED).dot(&format!("mods/a/images/{name}.png"), GREEN);
    }
    let atlas = fixture.build();
    assert_eq!(["units/a", "units/b", "units/c"].map(|name| color(&atlas, name)), [GREEN, GREEN, RED]);
    assert_says(&only_problem(&atlas, ProblemCode::NameDoubtful).message, &["`icons/c`", "`units/c`"]);
}

#[test]
fn one_glob_needs_no_list_and_follows_the_games_new_names() {
    let fixture = Fixture::new();
    fixture
        .write("assets/atlas.ron", r#"(renamed: {"gfx/{name}": "ui/{name}"})"#)
        .write("mods/load_order.ron", r#"(only: {"a": "gfx/**"})"#);
    assert_eq!(
        names(&fixture.dot("mods/a/images/ui/a.png", RED).dot("mods/a/images/b.png", RED).build_clean()),
        ["ui/a"]
    );
}

#[test]
fn templates_that_make_names_without_end_are_given_up() {
    let fixture = taking(r#""x/a""#);
    let sources: String = (0..20).map(|n| format!(r#""x/{n}{{name}}","#)).collect();
    fixture
        .dot("mods/a/images/x/a.png", RED)
        .write("mods/a/sprites/a.ron", format!(r#"{{"x/{{name}}": (sequence: [{sources}])}}"#));
    assert_eq!(names(&fixture.build()), ["x/a"]);
}

#[test]
fn the_template_of_a_mod_brings_its_source_for_another_mods_sprite() {
    let fixture = taking(r#""units/*""#);
    fixture
        .dot("mods/b/images/units/orc.png", RED)
        .dot("mods/a/images/glow.png", GREEN)
        .dot("mods/a/images/x.png", RED);
    let atlas = fixture.write("mods/a/sprites/a.ron", r#"{"units/{name}": (layers: [(), (from: "glow")])}"#).build();
    assert_eq!((names(&atlas), color(&atlas, "units/orc")), (vec!["glow", "units/orc"], GREEN));
}
