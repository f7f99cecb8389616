//! Finding, ordering and reading mods, without Bevy.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use modatlas::{
    BASE, Catalog, Filter, Game, Group, LayerFile, Limits, LoadOrder, LoadOrderError, MissingBase, ModInfo, ModState,
    Output, Problem, Provider, Settings, Source, Stack, Version, normalize,
};

use super::{assert_understood, build, game_folder};

#[test]
fn the_stack_lists_mods_and_serves_their_files() {
    let folder = game_folder();
    let opened: Result<Stack, MissingBase> = Stack::open(&Game::at(folder.path()));
    let stack = opened.unwrap();

    let mods: &[ModInfo] = stack.mods();
    let find = |id: &str| mods.iter().find(|info| info.id == id).unwrap();
    let dragons = find("dragons");
    is!(String, dragons.id, "dragons");
    is!(String, dragons.name, "Here Be Dragons");
    is!(Version, dragons.version, Version::new(1, 2, 0));
    is!(Vec<String>, dragons.authors, ["Example Author"]);
    is!(String, dragons.description, "Adds a dragon.");
    is!(Option<String>, dragons.icon, Some("preview.png".into()));
    is!(ModState, dragons.state, ModState::Loaded);
    is!(Source, dragons.source);
    is!(Option<&Path>, dragons.source.path(), Some(&*folder.path().join("mods/download.zip")));
    assert_eq!((&find("night").state, &find("balance").version), (&ModState::Disabled, &Version::new(2, 0, 0)));
    let _: fn(Box<Problem>) -> ModState = ModState::LeftOut;

    let copies: Vec<LayerFile<'_>> = stack.every_file("Rules/Units.txt").rev().collect();
    is!(Vec<&str>, copies.iter().map(LayerFile::mod_id).collect(), ["dragons", "winter", BASE]);
    let winner: LayerFile<'_> = stack.file("rules/units.txt").unwrap();
    is!(&str, winner.path(), "rules/units.txt");
    is!(Result<Vec<u8>, Box<Problem>>, winner.read(), Ok(b"dragon\n".to_vec()));
    is!(Result<String, Box<Problem>>, winner.read_text(), Ok("dragon\n".into()));
    is!(Option<PathBuf>, winner.disk_path(), folder.path().join("mods/download.zip").canonicalize().ok());
    let loose: Option<LayerFile<'_>> = stack.file_in("winter", "rules/units.txt");
    assert!(loose.unwrap().disk_path().unwrap().is_file());
    is!(Vec<&str>, stack.list("rules"), ["rules/prices.txt", "rules/units.txt"]);
}

#[test]
fn the_catalog_knows_who_provides_an_image() {
    let folder = game_folder();
    let opened: Result<Catalog, MissingBase> = Catalog::open(&Game::at(folder.path()));
    let catalog = opened.unwrap();
    assert_understood(catalog.problems());
    is!(&Stack, catalog.stack());
    assert!(catalog.image_names().any(|name: &str| name == "drafts/road"));
    let providers: Vec<(&str, &str)> =
        catalog.providers("tiles/grass").map(|found: Provider<'_>| (found.mod_id, found.file)).rev().collect();
    assert_eq!(providers, [("winter", "images/tiles/grass.png"), ("base", "art/tiles/grass.png")]);
    is!(Cow<'_, str>, normalize(r"Units\Knight"), "units/knight");
    assert!(Catalog::open(&Game::at(folder.path().join("nowhere"))).is_err());
}

#[test]
fn settings_come_from_the_file_and_then_from_code() {
    let folder = game_folder();
    let mut game = Game::at(folder.path());
    let _: &mut Game = game.configure(|settings: &mut Settings| settings.exclude.push("old/**".into()));
    let stack = Stack::open(&game).unwrap();
    let settings: &Settings = stack.settings();
    is!(BTreeMap<String, String>, settings.image_folders);
    assert_eq!(settings.image_folders["gui*"], "ui");
    is!(String, settings.definition_folder, "data/sprites");
    is!(Vec<String>, settings.exclude, ["drafts/**", "old/**"]);
    is!(Vec<String>, settings.from_code, ["plates/**"]);
    is!(Vec<Group>, settings.groups);

    let tiles: Group = Group::new("tiles", ["tiles/**"]).with_filter(Filter::Nearest).with_trim(false);
    let tiles = tiles.with_border(2_u32).with_mip_levels(1_u32).with_page_size(256_u32).with_output(Output::Atlas);
    assert_eq!(settings.groups[1], tiles);
    let Group { name, sprites, filter, trim, border, mip_levels, page_size, output, .. } = tiles;
    is!((String, Vec<String>, bool), (name, sprites, trim), ("tiles".into(), vec!["tiles/**".into()], false));
    is!((u32, u32, Option<u32>), (border, mip_levels, page_size), (2, 1, Some(256)));
    is!((Option<Filter>, Output), (filter, output), (Some(Filter::Nearest), Output::Atlas));
}

#[test]
fn a_game_is_put_together_in_code() {
    let folder = game_folder();
    let (assets, mods): (PathBuf, PathBuf) = (folder.path().join("assets"), folder.path().join("mods"));
    let zip: Vec<u8> = std::fs::read(mods.join("download.zip")).unwrap();
    let mut game: Game = Game::new(&*assets).with_mod(mods.join("winter")).with_mod(Source::zip("any", zip));
    assert_eq!(build(&game, |_| {}).mods, ["winter", "dragons"]);
    is!(Vec<Source>, game.extra_mods);
    let Source::Zip { name, bytes, .. } = game.extra_mods.pop().unwrap() else { panic!("it is a zip") };
    let _: (String, Arc<[u8]>) = (name, bytes);
    let Source::Files { name, files, .. } = Source::files("a", [("b", *b"c")]) else { panic!("they are files") };
    let _: (String, BTreeMap<String, Arc<[u8]>>) = (name, files);

    let mut game: Game = Game::new("elsewhere").with_mod_directory(&mods);
    is!(Vec<PathBuf>, game.mod_directories, [mods.as_path()]);
    game.base = Source::Path(assets);
    game.load_order_path = Some(mods.join("load_order.ron"));
    game.enable_new_mods = false;
    game.threads = NonZeroUsize::new(1);
    assert_eq!(build(&game, |_| {}).mods, ["balance", "winter"]);
    game.chosen_mods = Some(vec![String::from("night")]);
    assert_eq!(build(&game, |_| {}).mods, ["night"]);

    game.limits = Limits::default();
    let limits: &Limits = &game.limits;
    let _: (u32, [usize; 3]) = (limits.image_side, [limits.frames, limits.depth, limits.entries]);
    let _: [u64; 4] = [limits.image_pixels, limits.file_bytes, limits.zip_bytes, limits.text_bytes];
    let _: [u64; 3] = [limits.build_bytes, limits.decoding_bytes, limits.page_warning_bytes];
}

#[test]
fn the_load_order_is_edited_and_saved() -> Result<(), LoadOrderError> {
    let folder = game_folder();
    let path: PathBuf = folder.path().join("mods/load_order.ron");
    let mut order: LoadOrder = LoadOrder::read(&path)?;
    is!(&[String], order.order(), ["balance", "winter"]);
    is!(&[String], order.disabled(), ["night"]);
    order.enable("night");
    order.disable("balance");
    order.move_before("night", "winter");
    order.move_after("balance", "winter");
    is!(Result<(), LoadOrderError>, order.write(&path));
    assert_eq!(LoadOrder::read(&path)?.order(), ["night", "winter", "balance"]);

    order.include(Stack::open(&Game::at(folder.path())).unwrap().mods());
    assert!(order.order().contains(&"dragons".into()));
    LoadOrder::default().overwrite(&path)?;
    assert_eq!(LoadOrder::read(&path)?, LoadOrder::default());
    let _ = |error: LoadOrderError| match error {
        LoadOrderError::Invalid(problem) => is!(Box<Problem>, problem),
        LoadOrderError::Io { path, source, .. } => is!((PathBuf, std::io::Error), (path, source)),
        _ => {}
    };
    Ok(())
}
