//! Mods for every other asset.

use std::io;
use std::path::Path;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext, LoadedFolder};
use bevy::prelude::*;
use bevy::tasks::block_on;
use bevy::tasks::futures_lite::StreamExt;
use bevy_modatlas::prelude::*;
use modatlas::ProblemCode;

use super::harness::*;

#[derive(Asset, TypePath)]
pub(super) struct Bytes(Vec<u8>);

#[derive(TypePath)]
struct BytesLoader;

impl AssetLoader for BytesLoader {
    type Asset = Bytes;
    type Settings = ();
    type Error = io::Error;

    async fn load(&self, reader: &mut dyn Reader, (): &(), _: &mut LoadContext<'_>) -> io::Result<Bytes> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(Bytes(bytes))
    }

    fn extensions(&self) -> &[&str] {
        &["ogg"]
    }
}

fn sounds() -> GameFolder {
    let game = GameFolder::new();
    game.write("assets/sounds/hit.ogg", "base hit")
        .write("assets/sounds/step.ogg", "base step")
        .write("assets/rules.txt", "base rules")
        .write("mods/loud/sounds/hit.ogg", "loud hit")
        .write("mods/loud/rules.txt", "loud rules")
        .write("mods/zipped.zip", zip(&[("sounds/voices/hello.ogg", b"zipped hello")]));
    game
}

pub(super) fn serving(source: ModSourcePlugin, plugin: ModAtlasPlugin) -> App {
    let mut app = App::new();
    app.add_plugins(source);
    let mut app = complete(app, AssetPlugin::default(), plugin);
    app.init_asset::<Bytes>().register_asset_loader(BytesLoader).finish();
    app
}

pub(super) fn load(app: &App, path: &'static str) -> Handle<Bytes> {
    app.resource::<AssetServer>().load(path)
}

#[track_caller]
pub(super) fn until_it_is(app: &mut App, asset: &Handle<Bytes>, bytes: impl AsRef<[u8]>) {
    app.until(|app| app.resource::<Assets<Bytes>>().get(asset).is_some_and(|asset| asset.0 == bytes.as_ref()));
}

#[test]
fn the_winning_file_comes_from_a_folder_or_a_zip_even_before_the_loading_state() {
    let game = sounds();
    let mut app = serving(default(), game.set_up(ModAtlasPlugin::during(Screen::Menu)));
    for (path, text) in [
        ("mods://sounds/hit.ogg", "loud hit"),
        ("mods://sounds/step.ogg", "base step"),
        ("mods://sounds/voices/hello.ogg", "zipped hello"),
    ] {
        let asset = load(&app, path);
        until_it_is(&mut app, &asset, text);
    }
    assert_eq!(app.heard().reserves, 0);
}

#[test]
fn an_asset_reloads_when_its_file_its_zip_or_the_stack_changes() {
    let game = sounds();
    let mut app = serving(default(), game.plugin().with_hot_reload());
    app.settle();
    let hit = load(&app, "mods://sounds/hit.ogg");
    until_it_is(&mut app, &hit, "loud hit");
    game.write("mods/loud/sounds/hit.ogg", "louder hit");
    until_it_is(&mut app, &hit, "louder hit");
    app.mods().disable("loud").unwrap();
    until_it_is(&mut app, &hit, "base hit");
    for text in ["zipped hit", "another zipped hit"] {
        game.write("mods/zipped.zip", zip(&[("sounds/hit.ogg", text.as_bytes())]));
        until_it_is(&mut app, &hit, text);
    }
}

#[test]
fn an_asset_that_was_missing_loads_when_a_layer_brings_it() {
    let game = sounds();
    game.rename("assets", "elsewhere");
    let mut app = serving(default(), game.plugin());
    let hit = load(&app, "mods://sounds/hit.ogg");
    app.until(|app| app.resource::<AssetServer>().load_state(&hit).is_failed());
    game.rename("elsewhere", "assets");
    app.mods().rebuild();
    until_it_is(&mut app, &hit, "loud hit");
}

#[test]
fn without_hot_reload_a_rebuild_reloads_what_was_replaced_under_the_same_path() {
    let game = sounds();
    let mut app = serving(default(), game.plugin());
    app.settle();
    let (hello, hit) = (load(&app, "mods://sounds/voices/hello.ogg"), load(&app, "mods://sounds/hit.ogg"));
    until_it_is(&mut app, &hello, "zipped hello");
    until_it_is(&mut app, &hit, "loud hit");
    game.write("mods/zipped.zip", zip(&[("sounds/voices/hello.ogg", b"a newer hello, and longer")]))
        .write("mods/loud/sounds/hit.ogg", "a newer hit");
    app.mods().rebuild();
    until_it_is(&mut app, &hello, "a newer hello, and longer");
    until_it_is(&mut app, &hit, "a newer hit");
}

#[test]
fn a_loaded_folder_follows_a_switch() {
    for folder in ["mods://sounds", "sounds"] {
        let game = sounds();
        game.write("mods/loud/sounds/odd#", "a name that Bevy can't parse");
        let source = ModSourcePlugin::behind_default_source(game.path("assets").to_str().unwrap(), ["sounds/**"]);
        let mut app = serving(source, game.plugin());
        let folder = app.resource::<AssetServer>().load_folder(folder);
        let holds = |app: &App, texts: &[&str]| {
            let handles = app.resource::<Assets<LoadedFolder>>().get(&folder).into_iter().flat_map(|all| &all.handles);
            let assets = handles.filter_map(|handle| app.resource::<Assets<Bytes>>().get(handle.id().typed::<Bytes>()));
            let mut found: Vec<_> = assets.map(|bytes| str::from_utf8(&bytes.0).unwrap()).collect();
            found.sort_unstable();
            found == texts
        };
        app.until(|app| holds(app, &["base step", "loud hit", "zipped hello"]));
        app.mods().choose([""; 0]);
        app.until(|app| holds(app, &["base hit", "base step"]));
        app.mods().choose(["zipped"]);
        app.until(|app| holds(app, &["base hit", "base step", "zipped hello"]));
    }
}

#[test]
fn listing_merges_the_layers() {
    let game = sounds();
    let mut app = serving(default(), game.plugin());
    app.settle();
    let reader = app.resource::<AssetServer>().get_source("mods").unwrap().reader();
    let listed: Vec<_> = block_on(block_on(reader.read_directory(Path::new("sounds"))).unwrap().collect());
    assert_eq!(listed, ["sounds/hit.ogg", "sounds/step.ogg", "sounds/voices"].map(Path::new));
    assert!(block_on(reader.is_directory(Path::new("sounds/voices"))).unwrap());
    assert!(!block_on(reader.is_directory(Path::new("sounds/hit.ogg"))).unwrap());
    assert!(block_on(reader.read_directory(Path::new("music"))).is_err());
}

#[test]
fn behind_the_default_source_mods_replace_only_what_the_game_allows() {
    let game = sounds();
    let source = ModSourcePlugin::behind_default_source(game.path("assets").to_str().unwrap(), ["sounds/**"]);
    let mut app = serving(source, game.plugin());
    let (hit, rules) = (load(&app, "sounds/hit.ogg"), load(&app, "rules.txt"));
    until_it_is(&mut app, &hit, "loud hit");
    until_it_is(&mut app, &rules, "base rules");
    app.mods().disable("loud").unwrap();
    until_it_is(&mut app, &hit, "base hit");
}

#[test]
fn an_image_past_the_limits_falls_back_a_layer_and_is_a_problem_until_it_is_replaced() {
    let game = GameFolder::with_winter();
    game.write("assets/splash.png", png(RED)).write("mods/winter/splash.png", png_of(100, 1, |_, _| BLUE));
    let mut app =
        serving(default(), game.plugin().with_hot_reload().configure_game(|game| game.limits.image_side = 64));
    app.settle();
    let splash = load(&app, "mods://splash.png");
    until_it_is(&mut app, &splash, png(RED));
    app.update();
    let [problem] = app.status().asset_problems() else { panic!("{:?}", app.status()) };
    assert_eq!((problem.code, problem.mod_id.as_deref()), (ProblemCode::LimitExceeded, Some("winter")));

    game.write("mods/winter/splash.png", png(BLUE));
    until_it_is(&mut app, &splash, png(BLUE));
    assert_eq!(app.status().asset_problems(), []);
}

#[test]
#[should_panic(expected = "add it before DefaultPlugins")]
fn the_source_after_the_asset_plugin_is_an_error_that_names_the_fix() {
    App::new().add_plugins((MinimalPlugins, AssetPlugin::default(), ModSourcePlugin::default()));
}

#[test]
#[should_panic(expected = "add it after DefaultPlugins")]
fn the_plugin_before_the_asset_plugin_is_an_error_that_names_the_fix() {
    App::new().add_plugins(ModAtlasPlugin::default().without_cache());
}

#[test]
#[should_panic(expected = "add ModAtlasPlugin")]
fn the_source_without_the_plugin_is_an_error_that_names_the_fix() {
    App::new().add_plugins((ModSourcePlugin::default(), MinimalPlugins, AssetPlugin::default())).finish();
}

#[test]
fn an_asset_follows_the_options_of_a_zipped_mod() {
    let game = sounds();
    let manifest = br#"(parts: [(folder: "a", option: "A"), (folder: "b", option: "B", default: false)])"#;
    game.write(
        "mods/parts.zip",
        zip(&[("mod.ron", manifest), ("a/sounds/step.ogg", b"a"), ("b/sounds/step.ogg", b"b")]),
    );
    let mut app = serving(default(), game.plugin());
    app.mods().set_option("parts", "a", true).unwrap();
    app.settle();
    let step = load(&app, "mods://sounds/step.ogg");
    until_it_is(&mut app, &step, "a");
    app.mods().set_option("parts", "a", false).unwrap();
    app.mods().set_option("parts", "b", true).unwrap();
    until_it_is(&mut app, &step, "b");
    app.mods().set_option("parts", "b", false).unwrap();
    until_it_is(&mut app, &step, "base step");
}
