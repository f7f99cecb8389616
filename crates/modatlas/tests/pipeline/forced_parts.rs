//! The builds with which the command checks parts that are off.

use crate::support::*;

#[test]
fn a_build_loads_only_what_is_made_of_the_forced_parts_images() {
    let mut fixture = Fixture::new();
    fixture.dot("assets/images/knight.png", RED).dot("assets/images/tree.png", GREEN);
    fixture.write("assets/sprites/a.ron", r#"{"{name}": (trim: false), "face": (from: "knight")}"#);
    fixture.manifest("m", r#"(parts: [(folder: "on"), (folder: "off", option: "Off")])"#);
    fixture.dot("mods/m/on/images/rock.png", RED).dot("mods/m/off/images/knight.png", BLUE);
    fixture.write("mods/m/off/sprites/a.ron", r#"{"tree": (edits: [FlipX])}"#);
    fixture.game.forced_part = Some(1);
    assert_eq!(names(&fixture.build_clean()), ["face", "knight"]);
}
