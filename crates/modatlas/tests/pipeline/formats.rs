//! The formats as released, and the pages that describe them.
//!
//! Every later release must read the files in `fixtures/`. Add new ones beside them; never edit one.

use modatlas::{Filter, Group, LoadOrder, Output, ProblemCode};

use crate::support::*;

fn released() -> Fixture {
    let fixture = Fixture::new();
    fixture.write("assets/atlas.ron", include_str!("fixtures/atlas.ron"));
    fixture.write("mods/load_order.ron", include_str!("fixtures/load_order.ron"));
    fixture.manifest("download", include_str!("fixtures/mod.ron"));
    for folder in ["balance", "core-2.5", "hd_units", "night", "winter-1.1"] {
        fixture.manifest(folder, "");
    }
    for path in ["preview.png", "Images.Units/dragon.png", "portraits/red.png"] {
        fixture.dot(&format!("mods/download/{path}"), RED);
    }
    fixture.dot("assets/gui_hd/cursors/hand.png", RED).dot("assets/textures/screenshots/1.png", RED);
    fixture.write("assets/data/sprites/a.ron", r#"{"tiles/shot": (from: "screenshots/1")}"#);
    fixture
}

#[test]
fn the_released_files_load_whole_with_no_problem() {
    let atlas = released().build_clean();
    assert_eq!(atlas.mods, ["hd_units", "winter", "core", "dragons", "balance"]);
    assert_eq!(names(&atlas), ["dragon", "portraits/dragons/red", "tiles/shot", "ui/cursors/hand"]);
    assert_eq!(atlas.get("dragon").unwrap().size, [1.0, 1.0]);
}

#[test]
fn the_released_manifest_keeps_its_meaning() {
    let fixture = released();
    let stack = fixture.stack();
    let info = stack.mods().iter().find(|info| info.id == "dragons").unwrap();
    assert_eq!((&*info.name, &*info.description), ("Here Be Dragons", "Adds a dragon."));
    assert_eq!((info.version.to_string(), info.authors.concat()), ("1.2.0".into(), "Example Author".into()));
    assert_eq!(stack.file_in("dragons", info.icon.as_ref().unwrap()).unwrap().read().unwrap(), dot(RED));
    only_problem(&fixture.manifest("no_monsters", "").build(), ProblemCode::ModConflict);
}

#[test]
fn the_released_settings_keep_their_meaning() {
    let stack = released().stack();
    assert_eq!(stack.settings().from_code, ["nameplates/**"]);
    let tiles = Group::new("tiles", ["tiles/**"]).with_filter(Filter::Nearest).with_trim(false);
    let groups = [
        Group::new("portraits", ["portraits/**"]).with_filter(Filter::Linear).with_mip_levels(4),
        tiles.with_border(2).with_page_size(4096),
        Group::new("map", ["tilemap/**"]).with_output(Output::Array),
        Group::new("cursors", ["ui/cursors/*"]).with_output(Output::Image),
    ];
    assert_eq!(stack.settings().groups, groups);
}

#[test]
fn the_released_load_order_survives_being_written_again() {
    let fixture = released();
    let path = fixture.path("mods/load_order.ron");
    LoadOrder::read(&path).unwrap().write(&path).unwrap();
    let order = LoadOrder::read(&path).unwrap();
    assert_eq!(
        (order.order().join(" "), order.disabled().concat()),
        ("balance hd_units winter".into(), "night".into())
    );
}

#[test]
fn the_page_of_problems_lists_every_code_with_its_severity_and_no_other() {
    let page = include_str!("../../../../docs/problems.md");
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `"));
    let mut listed: Vec<_> = rows.map(|row| row.splitn(3, " | ").take(2).collect::<Vec<_>>().join(" ")).collect();
    let mut known: Vec<_> = ProblemCode::ALL.iter().map(|code| format!("{code}` {}", code.severity())).collect();
    listed.sort();
    known.sort();
    assert_eq!(listed, known);
}
