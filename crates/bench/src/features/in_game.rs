//! The features of a running game.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::asset::AssetMetaCheck;
use bevy::image::{CompressedImageFormats, ImageLoader};
use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use tempfile::TempDir;

use super::Row;
use super::modded::Modded;
use crate::measure::milliseconds;
use crate::offscreen::Offscreen;
use crate::{Result, corpus};

pub fn rows(game: &Modded) -> Result<Vec<Row>> {
    let [cache, home] = [TempDir::new()?, TempDir::new()?];
    let plugin =
        |plugin: ModAtlasPlugin| plugin.with_root(game.root()).with_cache_in(cache.path()).with_home(home.path());
    let mut app = Offscreen::beside(plugin, ModMenuPlugin::default());
    let world = app.0.world_mut();
    let camera = world.query_filtered::<Entity, With<Camera>>().single(world)?;
    world.entity_mut(camera).insert(IsDefaultUiCamera);
    app.frames(30)?;
    let mut rows = vec![("a first load, with its upload", timed(|| app.load())?)];
    app.frames(60)?;
    let mut until_shown = |change: &dyn Fn(&mut World) -> Result| {
        let time = timed(|| change(app.0.world_mut()).and_then(|()| app.frames_until_swap().map(drop)));
        app.frames(10).and(time)
    };
    let late = |world: &mut World| {
        world.resource_mut::<LateSprites>().add("late", Request::new(&game.sharpened[1]).edit(Edit::Grayscale));
        Ok(())
    };
    let install = |world: &mut World| {
        world.resource_mut::<Mods>().install(game.zip.clone());
        Ok(())
    };
    rows.extend([
        ("a late sprite", until_shown(&late)?),
        ("switching a small mod off", until_shown(&|world| Ok(world.resource_mut::<Mods>().disable("m1")?))?),
        ("switching the HD pack off", until_shown(&|world| Ok(world.resource_mut::<Mods>().disable("hd")?))?),
        ("installing it as a zip", until_shown(&install)?),
    ]);
    let stack = app.0.world().resource::<Mods>().stack().ok_or("nothing is loaded")?.clone();
    let record = || ModRecord::new(&stack, ["rules/**"]).map(|record| _ = record.compare(&stack));
    rows.push(("making a `ModRecord` and comparing it", timed(|| Ok(record()?))?));

    while app.0.world().resource::<AtlasStatus>().is_building() {
        app.frame()?;
    }
    rows.push(("opening the menu: CPU beyond idle frames", cost_of_key(&mut app, KeyCode::F10)?));
    rows.push(("going to its last mod: the same", cost_of_key(&mut app, KeyCode::End)?));
    drop(app);
    rows.extend(by_path(game)?);
    Ok(rows)
}

fn timed(work: impl FnOnce() -> Result) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| milliseconds(start.elapsed()))
}

fn cost_of_key(app: &mut Offscreen, key_code: KeyCode) -> Result<f64> {
    const FRAMES: usize = 8;
    app.frames(30)?;
    let idle = app.frame_times(FRAMES)?.cpu;
    for state in [ButtonState::Pressed, ButtonState::Released] {
        let (logical_key, window) = (Key::Dead(None), Entity::PLACEHOLDER);
        app.0.world_mut().write_message(KeyboardInput {
            key_code,
            logical_key,
            state,
            text: None,
            repeat: false,
            window,
        });
    }
    let busy = app.frame_times(FRAMES)?.cpu;
    let is_open = app.0.world().resource::<ModMenu>().is_open;
    is_open.then_some((busy - idle).max(0.0) * FRAMES as f64).ok_or("the menu isn't open".into())
}

/// Loads the HD pack's images through the `AssetServer`, in a game that has no names.
fn by_path(game: &Modded) -> Result<[Row; 2]> {
    let copy = TempDir::new()?;
    let [assets, pack] = ["assets", "mods/hd"].map(|layer| copy.path().join(layer));
    corpus::copy_folder(&game.root().join("assets/images"), &assets.join("textures"))?;
    corpus::copy_folder(&game.root().join("mods/hd/images"), &pack.join("textures"))?;
    let load = |folder: &Path, is_modded: bool| {
        let (mut app, file_path) = (App::new(), folder.to_string_lossy().into_owned());
        if is_modded {
            app.add_plugins(ModSourcePlugin::behind_default_source(&file_path, ["textures/**"]));
        }
        let assets = AssetPlugin { file_path, meta_check: AssetMetaCheck::Never, ..default() };
        app.add_plugins((MinimalPlugins, assets, ImagePlugin::default()));
        if is_modded {
            app.add_plugins(ModAtlasPlugin::default().with_root(copy.path()).without_cache());
        }
        app.register_asset_loader(ImageLoader::new(CompressedImageFormats::NONE));
        let server = app.world().resource::<AssetServer>().clone();
        let images: Vec<Handle<Image>> =
            game.sharpened.iter().map(|it| server.load(format!("textures/{it}.png"))).collect();
        while images.iter().any(|image| server.load_state(image).is_loading()) {
            app.update();
            std::thread::sleep(Duration::from_millis(1));
        }
        images.iter().all(|image| server.is_loaded(image)).then_some(()).ok_or("an image has not loaded".into())
    };
    Ok([
        ("loading the HD pack's images by path", timed(|| load(&assets, true))?),
        ("stock Bevy loading those files", timed(|| load(&pack, false))?),
    ])
}
