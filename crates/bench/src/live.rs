//! A running game, rendered offscreen at 60 frames a second: what it holds, and how soon it shows a saved image.

use std::path::Path;
use std::time::Instant;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use crate::measure::{MIB, median, milliseconds, table};
use crate::offscreen::{FRAME, Offscreen, VIEW};
use crate::{Result, corpus, heap};

const SPRITES: usize = 200;

/// Returns the base's names, shuffled. The first of them are shown.
pub fn spawn_sprites(app: &mut Offscreen) -> Result<Vec<String>> {
    let mut names: Vec<_> = app
        .0
        .world()
        .resource::<ModAtlas>()
        .iter()
        .filter(|sprite| sprite.mod_id() == modatlas::BASE)
        .map(|sprite| sprite.name().to_owned())
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    random.shuffle(&mut names);
    for name in names.iter().take(SPRITES) {
        let place = Transform::from_translation(
            ((vec2(random.f32(), random.f32()) - 0.5) * VIEW.as_vec2()).extend(random.f32()),
        );
        app.0.world_mut().spawn((AtlasSprite::new(name.clone()).with_size(Vec2::splat(32.0)), place));
    }
    app.frames(60)?;
    Ok(names)
}

pub fn run(game: &Path, runs: usize) -> Result {
    let game = corpus::copy_of(game)?;
    let mut app = Offscreen::new(|plugin| plugin.with_root(game.path()).with_hot_reload());
    app.frames(60)?;
    let (held, loaded) = heap::growth_during(|| app.load().and_then(|()| app.frames(30)));
    loaded?;

    let names = spawn_sprites(&mut app)?;
    let catalog = modatlas::Catalog::open(&Game::at(game.path()))?;
    let mut saves = Vec::new();
    for (run, name) in names.iter().cycle().take(runs).enumerate() {
        let path =
            game.path().join("assets").join(catalog.providers(name).next().ok_or("the sprite has no image")?.file);
        let mut art = image::open(&path)?.into_rgba8();
        art.put_pixel(0, 0, image::Rgba([255, 0, run as u8, 255]));
        art.save(&path)?;
        let saved = Instant::now();
        let last = app.frames_until_swap()?.pop().unwrap_or_default();
        saves.push(milliseconds(saved.elapsed() - FRAME.saturating_sub(last)));
        app.frames(30)?;
    }

    table("A running game", &["", ""]);
    println!("| heap that the plugin holds after the upload | {:.1} MiB |", held as f64 / MIB);
    println!("| from saving an image to the frame that shows it | {:.0} ms |", median(saves));
    Ok(())
}
