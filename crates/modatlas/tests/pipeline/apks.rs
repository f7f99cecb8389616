//! Reading a game from an Android app's APK.

use modatlas::{Cache, Game, Installer, LoadOrder, ModState, ProblemCode, Source, Stack};

use crate::support::*;

/// As Gradle packs `assets`, with `mods` in it.
fn apk_of(fixture: &Fixture) -> Game {
    let mut entries = vec![("AndroidManifest.xml".to_owned(), vec![3, 0, 8, 0]), ("res/icon.png".to_owned(), dot(RED))];
    for (folder, within) in [("assets", "assets"), ("mods", "assets/mods")] {
        let files = walkdir::WalkDir::new(fixture.path(folder)).into_iter().flatten().filter(|it| it.path().is_file());
        for file in files {
            let path = file.path().strip_prefix(fixture.path(folder)).unwrap().to_str().unwrap().replace('\\', "/");
            entries.push((format!("{within}/{path}"), std::fs::read(file.path()).unwrap()));
        }
    }
    let entries: Vec<_> = entries.iter().map(|(path, bytes)| (&**path, bytes.clone())).collect();
    fixture.write("base.apk", zip(&entries));
    Game::in_apk(fixture.path("base.apk")).with_home(fixture.path("files/mods"))
}

#[test]
fn an_apk_gives_what_its_folders_do() {
    let fixture = varied_game();
    let (game, on_disk) = (apk_of(&fixture), fixture.stack());
    assert_same(&build_of(&game), &fixture.build());
    let stack = Stack::open(&game).unwrap();
    assert_eq!((listing(&stack), stack.list("")), (listing(&on_disk), on_disk.list("")));
    assert_eq!(stack.file("rules/game.txt").unwrap().read_text().unwrap(), "parted");
    assert!(stack.mods().iter().all(|info| info.source.path().is_none()), "none can be taken for a file to delete");
}

#[test]
fn choices_and_installed_mods_go_to_the_home_and_start_from_the_apks() {
    let fixture = varied_game();
    let game = apk_of(&fixture);
    let mut order = LoadOrder::in_force(&game, &mut Vec::new()).unwrap();
    order.disable("careless");
    order.write(&game).unwrap();
    assert_eq!(LoadOrder::read(fixture.path("files/mods/load_order.ron")).unwrap().disabled(), ["off", "careless"]);

    let installer = Installer::new(&game);
    installer.install(Source::zip("winter-1.2.zip", zip(&[("images/a.png", dot(GREEN))]))).unwrap();
    let atlas = build_of(&game);
    assert_eq!((color(&atlas, "a"), atlas.mods.join(" ")), (GREEN, "parted winter".to_owned()));
    installer.roll_back("winter").unwrap();
    assert_eq!(color(&build_of(&game), "a"), BLUE);
    assert!(installer.remove("winter").unwrap().after.unwrap().rolled_back_from.is_none());
    assert_says(&installer.remove("winter").unwrap_err().to_string(), &["comes with the game"]);
}

#[test]
fn the_cache_follows_an_update_of_the_app() {
    let mut fixture = varied_game();
    fixture.options.cache = Some(Cache::new(fixture.path("cache")));
    fixture.game = apk_of(&fixture);
    assert_eq!([keep(fixture.build()).from_cache, fixture.build().from_cache], [false, true]);
    fixture.dot("mods/parted/dark/images/b.png", BLUE);
    fixture.game = apk_of(&fixture);
    assert_eq!(color(&fixture.build(), "b"), BLUE);
}

#[test]
fn a_broken_zip_in_it_costs_only_itself_and_a_missing_apk_is_named() {
    let fixture = varied_game();
    fixture.write("mods/winter-1.2.zip", "PK\x03\x04 and no more");
    let stack = Stack::open(&apk_of(&fixture)).unwrap();
    assert_eq!(verdict(&stack, "winter").code, ProblemCode::ModUnreadable);
    assert_eq!(stack.mods().iter().filter(|info| info.state == ModState::Loaded).count(), 2);
    assert_says(&Stack::open(&Game::in_apk(fixture.path("none.apk"))).unwrap_err().to_string(), &["none.apk"]);
}

#[test]
fn asset_packs_are_read_as_part_of_the_app() {
    let fixture = Fixture::new();
    let winter = zip(&[("images/b.png", dot(BLUE))]);
    fixture.write("base.apk", zip(&[("assets/images/a.png", dot(RED)), ("assets/mods/moss/images/c.png", dot(RED))]));
    fixture.write("split_config.apk", zip(&[("lib/arm64-v8a/libgame.so", vec![0])]));
    let pack = [
        ("assets/images/b.png", dot(RED)),
        ("assets/mods/moss/images/d.png", dot(GREEN)),
        ("assets/mods/winter.zip", winter),
    ];
    fixture.write("split_art.apk", zip(&pack));
    let game = Game::in_apks(["base.apk", "split_config.apk", "split_art.apk"].map(|name| fixture.path(name)));
    let atlas = build_of(&game);
    assert_eq!(["a", "b", "c", "d"].map(|name| color(&atlas, name)), [RED, BLUE, RED, GREEN]);
    assert_eq!(atlas.problems, []);

    fixture.write("split_art.apk", "no zip");
    let game = Game::in_apks(["base.apk", "split_art.apk"].map(|name| fixture.path(name)));
    assert_says(&Stack::open(&game).unwrap_err().to_string(), &["split_art.apk"]);
}
