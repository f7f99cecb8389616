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
    let definitions =
        r#"{"terrain/lava": (pattern: "fx/lava_*", fps: 2), "terrain/ice": (from: "step"), "step": (from: "raw")}"#;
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
