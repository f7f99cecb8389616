//! Installing, updating, rolling back and removing. `interruptions.rs` does it with kills and a full disk.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use modatlas::internal::{Task, block_on};
use modatlas::{Catalog, InstallError, Installer, LoadOrder, Origin, ProblemCode, Reservations, Source};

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
    assert!(!installer.roll_back("Winter").unwrap().after.unwrap().can_roll_back);
    assert!(matches!(installer.roll_back("winter"), Err(InstallError::NoEarlierCopy(_))));
    assert_eq!((shown(&fixture), zips(&fixture).concat()), (Some(GREEN), "winter-1.1.zipwinter-1.2.zip".into()));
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
            (problem.code, blamed(&problem), shown(&fixture), zips(&fixture).len()),
            (code, ("m", "m.zip"), Some(RED), 1)
        );
        assert!(!["folder", "permission"].iter().any(|word| problem.to_string().contains(word)), "{problem}");
    }
    assert!(matches!(installer.install(fixture.path("assets")), Err(InstallError::Refused(_))));
    let absent = installer.install(fixture.path("absent.zip"));
    assert!(matches!(absent, Err(InstallError::Io { path, .. }) if path.ends_with("absent.zip")));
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
    installer.install(release("m-1.0.zip", RED)).unwrap();
    let old = Catalog::open(&fixture.game).unwrap();
    for (name, color) in [("m-1.1.zip", GREEN), ("m-1.2.zip", BLUE)] {
        installer.install(release(name, color)).unwrap();
    }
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
    assert_eq!((shown(&fixture), by_hand.origin), (Some(RED), Origin::Unknown));

    assert_eq!(installer.remove("m").unwrap().after.unwrap().origin, Origin::Unknown);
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

/// The names in the store, but for its lock.
fn stored(fixture: &Fixture) -> Vec<String> {
    let entries = fs::read_dir(fixture.path("mods/.installed")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).filter(|name| name != "lock").collect()
}

fn lists(fixture: &Fixture) -> Vec<String> {
    let lists = stored(fixture).into_iter().filter(|name| name.ends_with(".ron"));
    lists.map(|name| format!("mods/.installed/{name}")).collect()
}

#[test]
fn a_lost_or_damaged_list_loses_no_mod() {
    for (is_damaged, is_older_held) in [(false, false), (false, true), (true, false), (true, true)] {
        let fixture = Fixture::new();
        let installer = Installer::new(&fixture.game);
        installer.install(release("m-1.0.zip", RED)).unwrap();
        let held = is_older_held.then(|| fixture.stack());
        installer.install(release("m-1.1.zip", GREEN)).unwrap();
        installer.install(Source::zip("n.zip", zip(&[("images/n.png", dot(RED))]))).unwrap();
        let newest = lists(&fixture).into_iter().max().unwrap();
        if is_damaged {
            assert!(codes(&fixture.write(&newest, "(mods: [").build()).contains(&ProblemCode::FileUnreadable));
        } else {
            fixture.remove(&newest);
        }
        assert_eq!((fixture.build().mods.join(" "), shown(&fixture)), ("m n".into(), Some(GREEN)));

        drop(held);
        installer.tidy().unwrap();
        assert!(!codes(&fixture.build()).contains(&ProblemCode::FileUnreadable));
        installer.roll_back("m").unwrap();
        assert_eq!(shown(&fixture), Some(RED));
        ["m", "n"].iter().for_each(|id| _ = installer.remove(id).unwrap());
        assert_eq!((stored(&fixture).len(), lists(&fixture).len()), (1, 1));
    }
}

#[test]
fn a_lost_zip_gives_way_to_the_copy_before_it_and_leaves_nothing_behind() {
    let fixture = Fixture::new();
    let installer = Installer::new(&fixture.game);
    let [first, second] = [("m-1.0", RED), ("m-1.1", GREEN)]
        .map(|(name, color)| installer.install(release(name, color)).unwrap().after.unwrap());
    fs::remove_file(second.source.path().unwrap()).unwrap();
    assert_eq!(color(&fixture.build_clean(), "a"), RED);
    installer.tidy().unwrap();
    fs::remove_file(first.source.path().unwrap()).unwrap();
    assert!(fixture.build_clean().mods.is_empty());
    installer.tidy().unwrap();
    assert_eq!((stored(&fixture).len(), lists(&fixture).len()), (1, 1));
}

#[test]
fn zips_that_no_list_names_and_unfinished_ones_are_tidied_away() {
    let (fixture, whole) = (Fixture::new(), zip(&[("images/a.png", dot(RED))]));
    fixture.write("mods/.installed/5.ron", "(mods: [])").write("mods/.installed/3/old.zip", &whole);
    fixture.write("mods/.installed/6/half.zip", &whole[..40]);
    fixture.write("mods/.installed/.tmp-7", "").write("mods/.installed/7/new.zip", &whole);
    assert!(fixture.build_clean().mods.is_empty());
    Installer::new(&fixture.game).tidy().unwrap();
    assert_eq!(stored(&fixture), ["5.ron"]);
}

#[test]
fn a_stored_list_that_has_been_rolled_back_does_not_roll_forward() {
    let fixture = Fixture::new();
    fixture.write("mods/.installed/2/m-1.0.zip", zip(&[("images/a.png", dot(RED))]));
    fixture.write("mods/.installed/3/m-1.1.zip", zip(&[("images/a.png", dot(BLUE))]));
    let entry = r#"(current: (folder: 2, name: "m-1.0.zip"), previous: Some((folder: 3, name: "m-1.1.zip")))"#;
    fixture.write("mods/.installed/4.ron", format!("(mods: [{entry}])"));
    assert!(matches!(Installer::new(&fixture.game).roll_back("m"), Err(InstallError::NoEarlierCopy(_))));
    assert_eq!((shown(&fixture), fixture.stack().mods()[0].can_roll_back), (Some(RED), false));
}

#[test]
fn rolling_back_refuses_a_copy_that_could_not_be_installed() {
    let mut damaged = zip(&[("images/a.png", png(&noise(0, 16, 16)))]);
    damaged[200] ^= 1;
    let with_manifest = |text: &str| zip(&[("mod.ron", text.into()), ("images/a.png", dot(RED))]);
    for older in [b"PK".to_vec(), damaged, with_manifest("("), with_manifest(r#"(requires: {"base": "2"})"#)] {
        for is_by_hand in [true, false] {
            let fixture = Fixture::new();
            let installer = Installer::new(&fixture.write("assets/atlas.ron", "(version: 1)").game);
            let first = (!is_by_hand).then(|| installer.install(release("m-1.0.zip", RED)).unwrap().after.unwrap());
            installer.install(release("m-1.1.zip", GREEN)).unwrap();
            let path = first.map_or(fixture.path("mods/m-1.0.zip"), |first| first.source.path().unwrap().to_owned());
            fs::write(path, &older).unwrap();
            assert_says(&installer.roll_back("m").unwrap_err().to_string(), &["m-1.0.zip"]);
            assert_eq!(shown(&fixture), Some(GREEN));
        }
    }
}

#[test]
fn a_zip_of_nothing_that_a_game_could_use_is_refused() {
    let fixture = Fixture::new();
    let installer = Installer::new(&fixture.dot("assets/backdrops/sky.png", RED).game);
    let zip_of = |paths: &[&str]| zip(&Vec::from_iter(paths.iter().map(|path| (*path, dot(RED)))));
    for paths in [
        &["IMG_1.JPG", "IMG_2.jpg"][..],
        &["Crete/DCIM/IMG_1.HEIC", "Crete/DCIM/IMG_2.MOV", "Crete/DCIM/notes.txt", "about.txt"],
        &["Takeout/IMG_1.jpg", "Takeout/IMG_1.jpg.json"],
        &["tax.pdf", "setup.exe"],
        &["README.md"],
        &["mod.rar"],
    ] {
        let refusal = installer.install(Source::zip("Holiday.zip", zip_of(paths))).unwrap_err();
        assert_says(&refusal.to_string(), &["Holiday.zip", "nothing that the game can use"]);
    }
    assert!(zips(&fixture).is_empty());
    for path in ["sounds/a.ogg", "rules/units.txt", "fonts/a.ttf", "backdrops/sea.jpg", "w/images/a.png", "a.lua"] {
        installer.install(Source::zip("m.zip", zip_of(&[path, "screenshot.png"]))).unwrap();
    }
}

#[test]
fn a_mods_origin_is_told_only_where_it_is_known() {
    let mut fixture = Fixture::new();
    fixture.game = fixture.game.clone().with_home(fixture.path("user"));
    fixture.manifest("a", "").write("user/b/mod.ron", "");
    let installer = Installer::new(&fixture.game);
    installer.install(release("c", RED)).unwrap();
    let origins: Vec<_> = fixture.stack().mods().iter().map(|info| info.origin).collect();
    assert_eq!(origins, [Origin::Unknown, Origin::PlacedByHand, Origin::Installed]);
    assert!(!installer.remove("a").unwrap_err().to_string().contains("hand"));
}

#[test]
fn many_changes_list_the_mods_no_more_often_than_a_few() {
    let listings_for = |count: usize| {
        let (mut fixture, listings) = (Fixture::new(), Arc::new(AtomicUsize::new(0)));
        let counter = listings.clone();
        fixture.game.configure(move |_| _ = counter.fetch_add(1, Ordering::Relaxed));
        let ids: Vec<_> = (0..count).map(|number| format!("m{number}")).collect();
        let releases = |id| [release(&format!("{id}-1.0"), RED), release(&format!("{id}-1.1"), BLUE)];
        let zips: Vec<_> = ids.iter().map(releases).collect();
        let mut tasks: Vec<_> = zips.iter().flatten().map(Task::Install).collect();
        tasks.extend(ids.iter().map(|id| Task::RollBack(id)));
        tasks.extend(ids.iter().zip(&zips).flat_map(|(id, [zip, _])| [Task::Remove(id), Task::Install(zip)]));
        tasks.extend(ids[1..].iter().map(|id| Task::Remove(id)));
        let outcomes = block_on(Installer::new(&fixture.game).run_all(&tasks));
        assert_eq!(
            (outcomes.iter().flatten().count(), fixture.build_clean().mods.concat()),
            (tasks.len(), "m0".into())
        );
        listings.load(Ordering::Relaxed)
    };
    assert_eq!(listings_for(30), listings_for(2));
}

#[test]
fn changes_that_are_made_together_come_to_what_they_do_one_by_one() {
    let zips = [release("m-1.0", RED), release("m-1.1", GREEN), Source::zip("bad", *b"no"), release("n", BLUE)];
    let downloads = [RED, GREEN, RED].map(|color| release("download.zip", color));
    let mut tasks: Vec<_> = zips.iter().chain(&downloads).map(Task::Install).collect();
    tasks.extend([Task::RollBack("m"), Task::Remove("n"), Task::Remove("n"), Task::Install(&zips[3])]);
    let [together, singly] = [tasks.len(), 1].map(|size| {
        let fixture = Fixture::new();
        let installer = Installer::new(&fixture.game);
        let outcomes = tasks.chunks(size).flat_map(|tasks| block_on(installer.run_all(tasks)));
        let words = outcomes.map(|outcome| outcome.map_or_else(|error| error.to_string(), |done| done.to_string()));
        (Vec::from_iter(words), fixture.build().mods)
    });
    assert_eq!(together, singly);
    assert_eq!(together.1, ["download", "download (2)", "m", "n"]);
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
    order.write(&fixture.game).unwrap();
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
    let update = release("moss-1.1.zip", BLUE);
    [release("moss-1.0.zip", RED), update.clone(), update]
        .into_iter()
        .for_each(|zip| _ = installer.install(zip).unwrap());
    let other = |color| Source::zip("moss.zip", zip(&[("images/other.png", dot(color))]));
    [GREEN, GREEN].into_iter().for_each(|color| assert_eq!(installer.install(other(color)).unwrap().id, "moss (2)"));
    installer.roll_back("moss").unwrap();
    assert_eq!((shown(&fixture), color(&fixture.build_clean(), "other")), (Some(RED), GREEN));
}

#[test]
fn unrelated_downloads_of_one_name_are_all_kept_and_each_keeps_its_id() {
    // Two reskins may well replace the same file.
    for (name, paths) in [("download", ["a", "b", "c", "d"]), ("download", ["a"; 4]), ("knights", ["a", "b", "c", "d"])]
    {
        let (file, numbered) =
            (format!("{name}.zip"), |numbers: &[u8]| Vec::from_iter(numbers.iter().map(|it| format!("{name} ({it})"))));
        let download = |at: usize| {
            let path = format!("images/{}.png", paths[at]);
            let art = (&*path, png(&noise(at as u32, 2, 2)));
            zip(&[("mod.ron", format!("(version: \"1.{at}\")").into()), art])
        };
        let fixture = Fixture::new();
        fixture
            .write(&format!("mods/{file}"), download(0))
            .write("mods/load_order.ron", format!("(disabled: [{name:?}])"));
        let installer = Installer::new(&fixture.game);
        for at in 1..4 {
            assert_eq!(installer.install(Source::zip(&file, download(at))).unwrap().before, None);
        }
        assert_eq!(fixture.build().mods, numbered(&[2, 3, 4]));
        assert_eq!(fixture.stack().mods()[0].id, name);

        installer.remove(&format!("{name} (2)")).unwrap();
        fixture.remove(&format!("mods/{file}"));
        assert_eq!(fixture.build().mods, numbered(&[3, 4]));
        assert!(matches!(installer.remove(name), Err(InstallError::NotInstalled(_))));
    }
}

#[test]
fn a_broken_copy_does_not_make_two_mods_one() {
    let fixture = Fixture::new();
    let installer = Installer::new(&fixture.write("mods/moss-2.0.zip", "PK").game);
    installer.install(release("moss-1.0.zip", RED)).unwrap();
    installer.install(Source::zip("moss.zip", zip(&[("images/b.png", dot(BLUE))]))).unwrap();
    assert_eq!(names(&fixture.build()), ["a", "b"]);
}

#[test]
fn a_mod_that_states_an_id_replaces_one_of_that_name_only_if_their_files_agree() {
    let fixture = Fixture::new();
    let installer = Installer::new(&fixture.game);
    installer.install(release("moss.zip", RED)).unwrap();
    let stated = zip(&[("mod.ron", r#"(id: "moss")"#.into()), ("images/b.png", dot(BLUE))]);
    installer.install(Source::zip("x.zip", stated)).unwrap();
    assert_eq!(names(&fixture.build_clean()), ["a", "b"]);

    installer.install(release("winter-1.0.zip", RED)).unwrap();
    let update = zip(&[("mod.ron", r#"(id: "winter")"#.into()), ("images/a.png", dot(BLUE))]);
    assert!(installer.install(Source::zip("download.zip", update)).unwrap().before.is_some());
}

#[test]
fn a_change_says_if_the_mod_is_left_out_and_never_goes_back_to_a_lost_copy() {
    let mut fixture = Fixture::new();
    let installer = Installer::new(&fixture.game);
    let first = installer.install(release("m-1.0", RED)).unwrap().after.unwrap();
    let update = installer.install(Source::zip(
        "m-1.1",
        zip(&[("mod.ron", r#"(requires: ["lib"])"#.into()), ("images/a.png", dot(RED))]),
    ));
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

/// A zip with this manifest, and an image that no other `seed` gives.
fn download(file: &str, manifest: &str, image: &str, seed: u32) -> Source {
    let path = format!("images/{image}.png");
    Source::zip(file, zip(&[("mod.ron", manifest.into()), (&path, png(&noise(seed, 2, 2)))]))
}

#[test]
fn a_zip_replaces_only_another_version_of_a_telling_name_that_nothing_speaks_against() {
    let (ann, bob, both) = (r#"(authors: ["Ann"])"#, r#"(authors: ["Bob"])"#, r#"(authors: ["Bob", "ann"])"#);
    let (first, second) = (r#"(version: "1.0")"#, r#"(version: "1.1")"#);
    for (old, new, image, is_update) in [
        (("winter-1.9", ""), ("winter-1.10", ""), "a", true),
        (("frost", first), ("frost", second), "a", true),
        (("knight-1.0", ann), ("knight-1.1", both), "a", true),
        (("x", r#"(id: "m")"#), ("y", r#"(id: "m")"#), "b", true),
        (("mod_v1", ""), ("mod_v2", ""), "a", false),
        (("download", first), ("download", second), "a", false),
        (("drive-download-20260301T101500Z-001", first), ("drive-download-20260402T111600Z-001", second), "a", false),
        (("skins-2026-03-01", ""), ("skins-2026-04-11", ""), "a", false),
        (("knight-1.0", ""), ("knight-1.0", ""), "a", false),
        (("knight", ""), ("knight-1.0", ""), "a", false),
        (("knight-1.0", ann), ("knight-1.1", bob), "a", false),
        (("knight-1.0", r#"(name: "Red")"#), ("knight-1.1", r#"(name: "Blue")"#), "a", false),
        (("knight-1.0", ""), ("knight-1.1", ""), "b", true),
        (("sprites_v1", ""), ("sprites_v2", ""), "b", false),
    ] {
        let fixture = Fixture::new();
        let installer = Installer::new(&fixture.game);
        let id = installer.install(download(old.0, old.1, "a", 0)).unwrap().id;
        let change = installer.install(download(new.0, new.1, image, 1)).unwrap();
        assert_eq!((change.before.is_some(), change.id == id), (is_update, is_update), "{old:?} {new:?}");
        let mods = fixture.build().mods;
        assert!(mods.contains(&id) && mods.len() == if is_update { 1 } else { 2 }, "{old:?} {new:?}: {mods:?}");
    }
}

#[test]
fn zips_that_only_their_manifests_versions_have_matched_are_all_kept() {
    let fixture = Fixture::new();
    let installer = Installer::new(&fixture.game);
    for minor in 0..4 {
        installer.install(download("frost", &format!("(version: \"1.{minor}\")"), "a", minor)).unwrap();
    }
    for minor in (0..3).rev() {
        assert_eq!(installer.roll_back("frost").unwrap().after.unwrap().version.minor, minor);
    }
    assert!(matches!(installer.roll_back("frost"), Err(InstallError::NoEarlierCopy(_))));
    assert_eq!(zips(&fixture).len(), 4);
    installer.remove("frost").unwrap();
    assert_eq!(stored(&fixture).len(), 1);
}

#[test]
fn rolling_back_deletes_nothing_and_can_be_undone() {
    for flaw in [("images/a.png", "garbage"), ("sprites/a.ron", "{ ("), ("mod.ron", r#"(requires: ["absent"])"#)] {
        for is_by_hand in [true, false] {
            let fixture = Fixture::new();
            let installer = Installer::new(&fixture.game);
            let older = zip(&[(flaw.0, flaw.1.into()), ("sounds/a.ogg", vec![1])]);
            if is_by_hand {
                fixture.write("mods/m-1.0.zip", older);
            } else {
                installer.install(Source::zip("m-1.0", older)).unwrap();
            }
            let newer = zip(&[("images/a.png", dot(GREEN)), ("sounds/a.ogg", vec![1])]);
            installer.install(Source::zip("m-1.1", newer)).unwrap();
            installer.roll_back("m").unwrap();
            assert!(matches!(installer.roll_back("m"), Err(InstallError::NoEarlierCopy(_))));
            lists(&fixture).iter().for_each(|list| fixture.remove(list));
            installer.tidy().unwrap();

            let info = fixture.stack().mods()[0].clone();
            assert_eq!((info.version.minor, fixture.stack().mods().len()), (0, 1));
            let after = installer.install(info.rolled_back_from.unwrap()).unwrap().after.unwrap();
            assert_eq!((shown(&fixture), zips(&fixture).len()), (Some(GREEN), 2));
            assert!(after.rolled_back_from.is_none());
        }
    }
}

#[test]
fn a_choice_stays_with_its_file_when_a_namesake_is_placed_beside_it() {
    for (file, is_installed) in [("skins.zip", false), ("skins_v2.zip", false), ("skins-1.0.zip", true)] {
        let (fixture, bytes) = (Fixture::new(), zip(&[("images/a.png", dot(RED))]));
        if is_installed {
            Installer::new(&fixture.game).install(Source::zip(file, bytes)).unwrap();
        } else {
            fixture.write(&format!("mods/{file}"), bytes);
        }
        let mut order = fixture.stack().load_order().clone();
        order.disable("skins");
        order.write(&fixture.game).unwrap();
        assert_eq!(names(&fixture.dot("mods/skins/images/z.png", RED).build_clean()), ["z"], "{file}");
    }
}

#[test]
fn choices_for_a_download_pass_to_no_other_after_a_removal_or_a_lost_list() {
    let fixture = Fixture::new();
    let installer = Installer::new(&fixture.game);
    ["a", "b"].into_iter().for_each(|image| _ = installer.install(download("download", "", image, 0)).unwrap());
    fixture.write("mods/load_order.ron", r#"(disabled: ["download (2)"], only: {"download": "a"})"#);
    installer.remove("download").unwrap();
    installer.install(download("download", "", "c", 0)).unwrap();
    assert_eq!(names(&fixture.build()), ["c"]);
    lists(&fixture).iter().for_each(|list| fixture.remove(list));
    assert_eq!(names(&fixture.build()), ["c"]);
}
