//! The names that download sites give to files.

use crate::support::*;

const OLD: &str = "Mossy Dirt-321-1-9-1700000000";
const NEW: &str = "Mossy Dirt-321-1-10-1710000000";

fn with(downloads: &[(&str, Color)]) -> Fixture {
    let fixture = Fixture::new();
    for (name, color) in downloads {
        fixture.write(&format!("mods/{name}.zip"), zip(&[("images/dirt.png", dot(*color))]));
    }
    fixture
}

#[test]
fn an_update_replaces_the_copy_before_it() {
    for (old, new, id) in [
        (OLD, NEW, "mossy dirt"),
        ("moss_v9", "moss_v10", "moss"),
        ("moss-2024-12-01", "moss-2025-02-01", "moss"),
        ("moss-20240501T120000Z-001", "moss-20240501T130000Z-001", "moss"),
        ("moss-1.9-f3a91c2", "moss-1.10-0b7e4d1", "moss"),
        ("moss_v1.9_x7k2", "moss_v1.10_a1b9", "moss"),
        ("moss", "moss (1)", "moss"),
        ("moss-1.0", "moss-1.0-hotfix", "moss"),
        ("moss-1.0-beta9", "moss-1.0-beta10", "moss"),
        ("moss-1.0-rc1", "moss-1.0", "moss"),
        ("moss-321-1-0-1700000000", "moss-321-1-0a-1710000000", "moss"),
        ("moss-31.12.2024", "moss-01.02.2025", "moss"),
        ("Moss [1.9]", "Moss (v1.10)", "moss"),
        ("Moss+Pack+1.9", "Moss+Pack+1.10", "moss+pack"),
    ] {
        let atlas = with(&[(old, RED), (new, GREEN)]).build();
        assert_eq!((color(&atlas, "dirt"), atlas.mods.join("+")), (GREEN, id.into()), "{new}");
    }
}

#[test]
fn what_belongs_to_a_name_stays() {
    let names = [
        "area-51",
        "faces-face1",
        "pack-128x128",
        "pack-16px",
        "pack-2",
        "pack-32x",
        "pack-hd2x",
        "pack-ww2",
        "top-1000",
    ];
    assert_eq!(with(&names.map(|name| (name, RED))).build().mods, names);
}

#[test]
fn two_mods_of_one_name_are_told_apart_by_the_sites_number() {
    let atlas = with(&[(OLD, RED), (NEW, RED), ("Mossy Dirt-77-3-0-1600000000", RED)]).build();
    assert_eq!(atlas.mods, ["mossy dirt-321", "mossy dirt-77"]);
}

#[test]
fn long_ids_keep_working_before_and_after_an_update() {
    for downloads in [&[(OLD, RED)][..], &[(OLD, RED), (NEW, GREEN)], &[(NEW, GREEN)]] {
        let fixture = with(downloads);
        fixture.manifest("z", "").write("mods/load_order.ron", format!(r#"(order: ["z", "{OLD}"])"#));
        assert_eq!(fixture.build().mods, ["z", "mossy dirt"]);
        fixture.manifest("z", &format!(r#"(requires: {{"{OLD}": "*"}})"#));
        assert_eq!(fixture.build().mods, ["mossy dirt", "z"]);
        fixture.manifest("z", "").write("mods/load_order.ron", format!(r#"(disabled: ["{OLD}"])"#));
        assert_eq!(fixture.build().mods, ["z"]);
    }
}

#[test]
fn a_player_who_switched_one_download_off_keeps_the_other() {
    for (on, off, wanted) in [(OLD, NEW, RED), (NEW, OLD, GREEN)] {
        let fixture = with(&[(OLD, RED), (NEW, GREEN)]);
        fixture.write("mods/load_order.ron", format!(r#"(order: ["{on}"], disabled: ["{off}"])"#));
        assert_eq!(color(&fixture.build(), "dirt"), wanted);
    }
}

#[test]
fn downloads_of_one_version_that_share_no_art_are_two_mods() {
    for names in [["tanks-m4a3e8", "tanks-t34a85"], ["winter v1.0 terrain", "winter v1.0 units"]] {
        let fixture = Fixture::new();
        names.iter().for_each(|name| _ = fixture.dot(&format!("mods/{name}/images/{name}.png"), RED));
        assert_eq!(fixture.build_clean().mods, names);
    }
}

#[test]
fn a_mod_goes_by_its_files_name_too() {
    for written in ["winter-1.9", "Winter-1.9.zip"] {
        let fixture = with(&[("winter-1.9", RED)]);
        fixture.write("mods/load_order.ron", format!(r#"(disabled: ["{written}"])"#));
        assert!(fixture.build().mods.is_empty());
        let mut order = modatlas::LoadOrder::read(fixture.path("mods/load_order.ron")).unwrap();
        order.enable("winter");
        assert!(order.disabled().is_empty());
    }
}

#[test]
fn a_choice_under_a_mods_own_id_counts_before_one_under_a_long_id() {
    let fixture = Fixture::new();
    fixture.manifest("moss_v2", r#"(parts: [(folder: "a", option: "A"), (folder: "b", option: "B")])"#);
    fixture.dot("mods/moss_v2/a/images/a.png", RED).dot("mods/moss_v2/b/images/b.png", RED);
    let options = r#"(options: {"moss": {"a": false}, "moss_v2": {"a": true, "b": true}})"#;
    assert_eq!(names(&fixture.write("mods/load_order.ron", options).build()), ["b"]);
}
