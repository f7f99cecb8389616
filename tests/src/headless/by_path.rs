//! Images that the game loads by path, and tilesets' numbers.

use bevy::image::{CompressedImageFormats, ImageLoader, ImageLoaderSettings, ImageSampler};
use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use modatlas::ProblemCode;

use super::asset_source::serving;
use super::harness::*;

fn serving_images(game: &GameFolder) -> App {
    let source = ModSourcePlugin::behind_default_source(game.path("assets").to_str().unwrap(), ["textures/**"]);
    let mut app = serving(source, game.plugin().with_hot_reload());
    app.register_asset_loader(ImageLoader::new(CompressedImageFormats::NONE));
    app
}

#[track_caller]
fn until_it_shows(app: &mut App, image: &Handle<Image>, size: [u32; 2], color: Texel) {
    let shows = |image: &Image| image.size() == size.into() && image.data.as_ref().unwrap()[..4] == color;
    app.until(|app| app.resource::<Assets<Image>>().get(image).is_some_and(shows));
}

#[test]
fn an_image_follows_art_edits_and_switches_at_its_own_size_and_with_its_own_settings() {
    let game = GameFolder::new();
    game.write("assets/textures/hero.png", png(RED)).write("mods/hd/textures/hero.png", png_of(8, 8, |_, _| WHITE));
    game.write("mods/hd/textures/hero.png.meta", "not the game's settings");
    let mut app = serving_images(&game);
    let server = app.resource::<AssetServer>().clone();
    let nearest = |settings: &mut ImageLoaderSettings| settings.sampler = ImageSampler::nearest();
    let hero = server.load_builder().with_settings(nearest).load("textures/hero.png");
    until_it_shows(&mut app, &hero, [4, 4], WHITE);

    game.write("mods/tint/sprites/a.ron", r##"{"textures/hero": (edits: [Tint("#00ff00")])}"##);
    until_it_shows(&mut app, &hero, [4, 4], GREEN);
    game.write("mods/tint/sprites/a.ron", r##"{"textures/{name}": (edits: [Tint("#0000ff")])}"##);
    until_it_shows(&mut app, &hero, [4, 4], BLUE);
    assert_eq!(app.resource::<Assets<Image>>().get(&hero).unwrap().sampler, ImageSampler::nearest());
    app.mods().choose([""; 0]);
    until_it_shows(&mut app, &hero, [4, 4], RED);
}

#[test]
fn a_broken_image_gives_way_by_path_while_the_named_source_serves_files_as_they_are() {
    let (game, large) = (GameFolder::new(), png_of(64, 64, |x, y| [x as u8, y as u8, 7, 255]));
    game.write("assets/textures/hero.png", png(RED)).write("mods/cut/textures/hero.png", &large[..large.len() / 2]);
    let mut app = serving_images(&game);
    let hero = app.resource::<AssetServer>().load("textures/hero.png");
    until_it_shows(&mut app, &hero, [4, 4], RED);
    app.settle();
    let [problem] = app.status().asset_problems() else { panic!("{:?}", app.status()) };
    assert_eq!((problem.code, problem.mod_id.as_deref()), (ProblemCode::ImageUnreadable, Some("cut")));

    game.write("mods/cut/textures/hero.png", png_of(8, 8, |_, _| BLUE));
    until_it_shows(&mut app, &hero, [4, 4], BLUE);
    assert_eq!(app.status().asset_problems(), []);
    let as_it_is = app.resource::<AssetServer>().load("mods://textures/hero.png");
    until_it_shows(&mut app, &as_it_is, [8, 8], BLUE);
}

#[test]
fn such_an_image_is_packed_once_it_is_drawn_by_name() {
    let game = GameFolder::new();
    game.write("assets/textures/hero.png", png(BLUE)).write("assets/textures/other.png", png(GREEN));
    let mut app = serving_images(&game);
    app.settle();
    let is_loaded = |app: &App, name| app.atlas().get(name).unwrap().is_loaded();
    assert!(!is_loaded(&app, "textures/hero"));
    let hero = app.spawn(AtlasSprite::new("textures/hero"));
    app.until(|app| is_loaded(app, "textures/hero"));
    assert_eq!((app.drawn(hero), is_loaded(&app, "textures/other")), (BLUE, false));
}

#[test]
fn a_clips_grid_keeps_its_handle_and_its_cells_through_a_switch() {
    let game = GameFolder::new();
    game.write("assets/images/burst.png", strip(&[RED, GREEN])).write("mods/a/images/burst.png", strip(&[BLUE; 5]));
    game.write("assets/sprites/a.ron", r#"{"burst": (strip: Horizontal)}"#);
    let mut app = serving_images(&game);
    let grid = app.resource::<AssetServer>().load("clips://burst/1x2.png");
    until_it_shows(&mut app, &grid, [4, 8], BLUE);
    app.mods().choose([""; 0]);
    until_it_shows(&mut app, &grid, [4, 8], RED);
}

#[test]
fn a_tiles_layer_shows_that_tile_whatever_mods_come_and_go() {
    let game = GameFolder::new();
    game.write("assets/atlas.ron", r#"(groups: [(name: "tiles", sprites: ["tiles/*"], output: Array)])"#);
    game.write("assets/sprites/a.ron", r#"{"tiles/{name}": (strip: Horizontal)}"#);
    game.write("assets/images/tiles/lake.png", strip(&[BLUE; 2])).write("assets/images/tiles/moor.png", png(GREEN));
    game.write("mods/ash/images/tiles/ash.png", png(WHITE)).write("mods/lava/images/tiles/lake.png", strip(&[RED; 3]));
    let mut app = loaded(game.plugin().configure_game(|game| game.enable_new_mods = false));
    let first = |app: &App, name: &str| app.atlas().get(name).unwrap().frames()[0].clone();
    let [lake, moor] = ["tiles/lake", "tiles/moor"].map(|name| first(&app, name).layer);
    let mut ash = None;
    for (mods, water) in [(&["ash"][..], BLUE), (&["lava"], RED), (&[], BLUE), (&["ash", "lava"], RED)] {
        app.mods().choose(mods.iter().copied());
        app.settle();
        let tileset = app.resource::<Assets<Image>>().get(&first(&app, "tiles/moor").image).unwrap();
        let color = |layer: u32| tileset.data.as_ref().unwrap().as_chunks::<4>().0[16 * layer as usize];
        assert_eq!([lake, lake + 1, moor].map(color), [water, water, GREEN], "{mods:?}");
        if mods.contains(&"ash") {
            assert_eq!(color(*ash.get_or_insert(first(&app, "tiles/ash").layer)), WHITE);
        }
        assert!(!app.has_problem(ProblemCode::LayersRenumbered));
    }
}

#[test]
fn nothing_that_a_mod_adds_fails_the_games_folder() {
    let (game, large) = (GameFolder::new(), png_of(64, 64, |x, y| [x as u8, y as u8, 7, 255]));
    game.write("assets/textures/hero.png", png(RED)).write("assets/modatlas-paths.txt", "textures/**");
    game.write("mods/m/textures/hero.webp", png(BLUE)).write("mods/m/textures/credits.txt", "mine");
    game.write("mods/m/textures/cut.png", &large[..large.len() / 2]).write("mods/m/textures/new/a.png", png(GREEN));
    game.write("mods/m/textures/noise.png", "no image");
    let mut app = serving_images(&game);
    let folder = app.resource::<AssetServer>().load_folder("textures");
    app.until(|app| app.resource::<Assets<bevy::asset::LoadedFolder>>().contains(&folder));
    let handles = &app.resource::<Assets<bevy::asset::LoadedFolder>>().get(&folder).unwrap().handles;
    let paths = Vec::from_iter(handles.iter().map(|handle| handle.path().unwrap().to_string()));
    assert_eq!(paths, ["textures/hero.png", "textures/new/a.png"]);
}
