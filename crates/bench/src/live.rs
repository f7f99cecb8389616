//! A running game, rendered offscreen at 60 frames a second: what it holds, and how it takes change.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use crate::measure::{MIB, median, milliseconds, table};
use crate::offscreen::{FRAME, Offscreen, VIEW};
use crate::{Result, corpus, heap};

const SPRITES: usize = 200;

pub fn run(game: &Path, runs: usize) -> Result {
    let game = corpus::copy_of(game)?;
    let mut app = Offscreen::new(|plugin| plugin.with_root(game.path()).with_hot_reload());
    app.frames(60)?;
    let (held, loaded) = heap::growth_during(|| app.load().and_then(|()| app.frames(30)));
    loaded?;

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

    let catalog = modatlas::Catalog::open(&Game::at(game.path()))?;
    let [mut steady, mut swaps, mut whole_swaps, mut saves] = [(); 4].map(|()| Vec::new());
    let interval = |drawing: Duration| milliseconds(drawing.max(FRAME));
    for (run, name) in names.iter().cycle().take(runs).enumerate() {
        steady.push(median(app.frames(60)?.into_iter().map(interval)));
        let mut mods = app.0.world_mut().resource_mut::<Mods>();
        let id = mods.list().first().ok_or("the game has no mod")?.id.clone();
        if run % 2 == 0 { mods.disable(&id) } else { mods.enable(&id) }?;
        let until_swap = app.frames_until_swap()?.into_iter().map(interval).fold(0.0, f64::max);
        swaps.push(until_swap);
        whole_swaps.push(app.frames(30)?.into_iter().map(interval).fold(until_swap, f64::max));

        let path =
            game.path().join("assets").join(catalog.providers(name).next().ok_or("the sprite has no image")?.file);
        let mut art = image::open(&path)?.into_rgba8();
        art.put_pixel(0, 0, image::Rgba([255, 0, run as u8, 255]));
        art.save(&path)?;
        let saved = Instant::now();
        let last = app.frames_until_swap()?.pop().unwrap_or_default();
        saves.push(milliseconds(saved.elapsed() - FRAME.saturating_sub(last)));
        // The change is folded in.
        app.frames_until_swap()?;
    }

    table("A running game", &["", ""]);
    println!("| heap that the plugin holds after the upload | {:.1} MiB |", held as f64 / MIB);
    println!("| from saving an image to the frame that shows it | {:.0} ms |", median(saves));
    println!("| interval between frames, steady | {:.1} ms |", median(steady));
    let worst = whole_swaps.iter().copied().fold(0.0, f64::max);
    println!("| longest interval in a mod switch, until the old atlas is freed | {:.1} ms |", median(whole_swaps));
    println!("| the same in the worst run | {worst:.1} ms |");
    println!("| the same, until the new atlas is shown | {:.1} ms |", median(swaps));
    Ok(())
}
