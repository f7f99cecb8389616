//! Installing, updating, rolling back and removing. `interruptions.rs` does it with kills and a full disk.

use std::fs;

use modatlas::{Catalog, InstallError, Installer, LoadOrder, ProblemCode, Reservations, Source};

use crate::support::*;

fn release(name: &str, color: Color) -> Source {
    Source::zip(name, zip(&[("images/a.png", dot(color))]))
}

fn shown(fixture: &Fixture) -> Option<Color> {
    let atlas = fixture.build();
    atlas.get("a").map(|_| color(&atlas, "a"))
}

/// The names of the zips on disk.
fn zips(fixture: &Fixture) -> Vec<String> {
    let entries = walkdir::WalkDir::new(fixture.path("mods")).sort_by_file_name().into_iter();
    entries
        .map(|entry| entry.unwrap().file_name().to_str().unwrap().to_owned())
        .filter(|name| name.ends_with(".zip"))
        .collect()
}

#[test]
fn a_mod_is_installed_updated_rolled_back_and_removed() {
    let fixture = Fixture::new();
    let installer = Installer::new(&fixture.game);
    fixture.write("Winter-1.0.zip", zip(&[("images/a.png", dot(RED))]));
    assert_eq!(installer.install(fixture.path("Winter-1.0.zip")).unwrap().to_string(), "winter 1.0.0 is installed");
    assert!(matches!(installer.roll_back("winter"), Err(InstallError::NoEarlierCopy(_))));
    assert_eq!((shown(&fixture), fixture.path("Winter-1.0.zip").exists()), (Some(RED), true));

    installer.install(release("winter-1.1.zip", GREEN)).unwrap();
    let update = installer.install(release("winter-1.2.zip", BLUE)).unwrap();
    assert_eq!(
        (update.to_string(), update.after.unwrap().can_roll_back),
        ("winter is now 1.2.0, in place of 1.1.0".into(), true)
    );
    assert_eq!(
        (color(&fixture.build_clean(), "a"), zips(&fixture).join(" ")),
        (BLUE, "winter-1.1.zip winter-1.2.zip".into())
    );
    for wanted in [GREEN, BLUE] {
        installer.roll_back("Winter").unwrap();
        assert_eq!(shown(&fixture), Some(wanted));
    }
    assert_eq!(installer.remove("winter").unwrap().to_string(), "winter is removed");
    installer.tidy().unwrap();
    assert_eq!((shown(&fixture), zips(&fixture).len()), (None, 0));
    assert!(matches!(installer.remove("winter"), Err(InstallError::NotInstalled(_))));
}

#[test]
fn a_bad_zip_replaces_nothing_and_leaves_nothing() {
    let fixture = Fixture::new();
    let installer = Installer::new(&fixture.write("assets/atlas.ron", "(version: 1)").game);
    installer.install(release("m.zip", RED)).unwrap();
    let whole = zip(&[("sounds/a.ogg", png(&noise(0, 16, 16)))]);
    let mut flipped = whole.clone();
    flipped[200] ^= 1;
    for (bytes, code) in [
        (whole[..300].to_vec(), ProblemCode::ModUnreadable),
        (flipped, ProblemCode::ModUnreadable),
        (zip(&[]), ProblemCode::ModUnreadable),
        (zip(&[("mod.ron", "(".into())]), ProblemCode::ManifestInvalid),
        (zip(&[("mod.ron", r#"(requires: {"base": "2"})"#.into())]), ProblemCode::RequirementUnmet),
        (zip(&[("a/mod.ron", vec![]), ("b/mod.ron", vec![])]), ProblemCode::SeveralMods),
    ] {
        let Err(InstallError::Refused(problem)) = installer.install(Source::zip("m.zip", bytes)) else {
            panic!("{code}")
        };
        assert_eq!(
            (problem.code, blamed(&problem).0, shown(&fixture), zips(&fixture).len()),
            (code, "m", Some(RED), 1)
        );
    }
    assert!(matches!(installer.install(fixture.path("assets")), Err(InstallError::Refused(_))));
    assert!(matches!(installer.install(fixture.path("absent.zip")), Err(InstallError::Io { .. })));
}

#[test]
fn a_name_can_not_lead_out_of_the_mods_folder() {
    for (name, id) in [("../../x.zip", "x"), ("C:\\a\\.y", "y"), ("..", "mod"), ("a?b\0.ZIP", "a_b_")] {
        let fixture = Fixture::new();
        assert_eq!(Installer::new(&fixture.game).install(release(name, RED)).unwrap().id, id);
        assert_eq!((zips(&fixture).len(), shown(&fixture)), (1, Some(RED)));
    }
}

#[test]
fn a_build_that_reads_the_old_copy_is_not_disturbed() {
    let fixture = Fixture::new();
    let installer = Installer::new(&fixture.game);
    installer.install(release("m.zip", RED)).unwrap();
    let old = Catalog::open(&fixture.game).unwrap();
    [GREEN, BLUE].into_iter().for_each(|color| _ = installer.install(release("m.zip", color)).unwrap());
    installer.remove("m").unwrap();
    let atlas = old.load(Reservations::new(), &fixture.options).unwrap().resolve().unwrap();
    assert_eq!((color(&atlas, "a"), &atlas.problems[..]), (RED, &[][..]));
    drop(old);
    installer.tidy().unwrap();
    assert!(zips(&fixture).is_empty());
}

#[test]
fn what_the_player_placed_is_deleted_only_on_request() {
    let fixture = Fixture::new();
    let installer = Installer::new(&fixture.dot("mods/m-1.0/images/a.png", RED).game);
    assert!(matches!(installer.remove("m"), Err(InstallError::PlacedByHand(_))));
    assert!(installer.install(release("m-0.9.zip", GREEN)).unwrap().is_overshadowed);
    installer.remove("m").unwrap();
    assert!(!installer.install(release("m-1.0.zip", BLUE)).unwrap().is_overshadowed);
    assert_eq!(shown(&fixture), Some(BLUE));
    let by_hand = installer.roll_back("m").unwrap().after.unwrap();
    assert_eq!((shown(&fixture), by_hand.is_managed), (Some(RED), false));

    assert!(installer.delete_hand_placed(&by_hand).unwrap().after.is_none());
    assert_eq!(fs::read_dir(fixture.path("mods")).unwrap().count(), 1);
}

#[test]
fn two_mods_of_one_name_are_both_installed() {
    let fixture = Fixture::new();
    let installer = Installer::new(&fixture.game);
    for name in ["moss-1-1-0-1700000000", "moss-2-1-0-1700000000", "moss-1-1-1-1710000000"] {
        installer.install(release(name, RED)).unwrap();
    }
    let stack = fixture.stack();
    assert_eq!(
        stack.mods().iter().map(|info| (&*info.id, info.version.minor)).collect::<Vec<_>>(),
        [("moss-1", 1), ("moss-2", 0)]
    );
}

#[test]
fn installers_in_several_threads_lose_nothing() {
    let fixture = Fixture::new();
    let installer = &Installer::new(&fixture.game);
    std::thread::scope(|scope| {
        (0..8).for_each(|n| _ = scope.spawn(move || installer.install(release(&format!("m{n}"), RED)).unwrap()))
    });
    assert_eq!(fixture.build().mods.len(), 8);
}

#[test]
fn a_damaged_list_is_reported_and_nothing_is_deleted() {
    let fixture = Fixture::new();
    let installer = Installer::new(&fixture.game);
    installer.install(release("m.zip", RED)).unwrap();
    only_problem(&fixture.write("mods/.installed/2.ron", "(mods: [").build(), ProblemCode::FileUnreadable);
    assert!(installer.install(release("n.zip", RED)).is_err() && installer.tidy().is_err());
    fixture.remove("mods/.installed/2.ron");
    installer.install(release("n.zip", RED)).unwrap();
    assert_eq!(zips(&fixture), ["m.zip", "n.zip"]);
}

#[test]
fn a_home_takes_over_from_a_folder_that_can_not_be_written() {
    let mut fixture = Fixture::new();
    let shipped = r#"(order: ["z", "absent"], disabled: ["y"], only: {"z": ["a"]})"#;
    fixture.manifest("y", "").dot("mods/z/images/a.png", BLUE).write("mods/load_order.ron", shipped);
    fixture.game = fixture.game.clone().with_home(fixture.path("user/mods"));
    Installer::new(&fixture.game).install(release("m.zip", RED)).unwrap();
    assert_eq!((fixture.build().mods.join(" "), zips(&fixture).len()), ("z m".into(), 0));

    let mut order = fixture.stack().load_order().clone();
    order.disable("m");
    order.save(&fixture.game).unwrap();
    assert_eq!(
        (fixture.build().mods.concat(), LoadOrder::read(fixture.path("user/mods/load_order.ron")).unwrap()),
        ("z".into(), order)
    );
    assert_eq!(fs::read_to_string(fixture.path("mods/load_order.ron")).unwrap(), shipped);
}

#[test]
fn no_copy_is_pushed_out_by_the_same_download_or_by_another_mod_of_its_name() {
    let fixture = Fixture::new();
    let installer = Installer::new(&fixture.game);
    let update = release("download.zip", BLUE);
    [release("download.zip", RED), update.clone(), update]
        .into_iter()
        .for_each(|zip| _ = installer.install(zip).unwrap());
    let other = installer.install(Source::zip("download.zip", zip(&[("images/other.png", dot(RED))])));
    assert_says(&other.unwrap_err().to_string(), &["shares no art", "rename"]);
    installer.roll_back("download").unwrap();
    assert_eq!(shown(&fixture), Some(RED));
}

#[test]
fn a_change_says_if_the_mod_is_left_out_and_never_goes_back_to_a_lost_copy() {
    let mut fixture = Fixture::new();
    let installer = Installer::new(&fixture.game);
    let first = installer.install(release("m-1.0", RED)).unwrap().after.unwrap();
    let update = installer.install(Source::zip("m-1.1", zip(&[("mod.ron", r#"(requires: ["lib"])"#.into())])));
    assert_says(&update.unwrap().to_string(), &["now 1.1.0", "left out", "`lib`"]);
    fs::remove_file(first.source.path().unwrap()).unwrap();
    assert!(matches!(installer.roll_back("m"), Err(InstallError::Refused(_))));

    fixture.game = fixture.game.clone().with_home(fixture.path("user"));
    assert!(Installer::new(&fixture.game).remove("m").unwrap().after.is_none());
}

#[test]
fn a_game_that_has_only_a_home_keeps_its_load_order_there() {
    let fixture = Fixture::new();
    let game = modatlas::Game::new(fixture.path("assets")).with_home(fixture.path("user"));
    assert_eq!(game.load_order_file(), Some(fixture.path("user/load_order.ron")));
}
