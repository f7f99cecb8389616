//! Whatever happens to the files, a running game ends up with what a fresh load gives.

use std::time::Duration;

use bevy::prelude::*;
use bevy_modatlas::SpriteHandles;
use fastrand::Rng;

use super::harness::*;

const LAYERS: [&str; 4] = ["assets", "mods/autumn", "mods/spring", "mods/winter"];
const MODS: [&str; 4] = ["autumn", "spring", "summer", "winter"];
const NAMES: [&str; 4] = ["grass", "knight", "snow", "units/archer"];

fn sprites(app: &App) -> Vec<(String, String, Vec2, Vec<Vec<Texel>>)> {
    let describe = |sprite: &SpriteHandles| {
        let frames = sprite.frames().iter().map(|frame| app.texels(&frame.image, &frame.texture_atlas));
        (sprite.name().to_owned(), sprite.mod_id().to_owned(), sprite.size(), frames.collect())
    };
    app.atlas().iter().map(describe).collect()
}

fn change_something(rng: &mut Rng, game: &GameFolder, app: &mut App) {
    let mut pick = |options: [&'static str; 4]| options[rng.usize(..4)];
    let (layer, id, other_id, name, other_name) = (pick(LAYERS), pick(MODS), pick(MODS), pick(NAMES), pick(NAMES));
    let (image, other_image) = (format!("{layer}/images/{name}.png"), format!("{layer}/images/{other_name}.png"));
    let (color, mark) = ([rng.u8(..), rng.u8(..), rng.u8(..), 255], rng.u32(..4));
    let art = png_of(4 << rng.u32(..2), 4, |x, _| if x == mark { WHITE } else { color });
    let definitions = format!("{layer}/sprites/all.ron");
    let exists = |path: &str| game.path(path).exists();
    match rng.u32(..14) {
        0 if exists(&image) => _ = game.remove(&image),
        1 if exists(&image) && exists(&other_image) => _ = game.rename(&image, &other_image),
        2 => _ = game.write(&definitions, format!(r#"{{ "{name}": (edits: [FlipX]) }}"#)),
        3 => _ = game.write(&definitions, format!(r#"{{ "derived": (from: "{name}", strip: Horizontal) }}"#)),
        4 if layer != "assets" && exists(layer) => _ = game.remove(layer),
        5 => _ = game.write("mods/summer.zip", zip(&[(&format!("images/{name}.png"), &art)])),
        6 if layer != "assets" => _ = game.write(&format!("{layer}/mod.ron"), format!("(scale: {})", mark + 1)),
        7 => app.mods().disable(id).unwrap(),
        8 => app.mods().enable(id).unwrap(),
        9 => app.mods().move_after(id, other_id).unwrap(),
        10 => {
            game.write(&image, &art[..art.len() / 2]);
            app.step(rng.usize(..20));
            game.write(&image, art);
        }
        _ => _ = game.write(&image, art),
    }
}

fn play(seed: u64, fold_in_after: Duration) {
    let (mut rng, game) = (Rng::with_seed(seed), GameFolder::with_winter());
    let mut app = game.watch();
    // Builds start at once, so that changes land in the middle of them.
    app.settings().debounce = Duration::ZERO;
    app.settings().fold_in_after = fold_in_after;
    for round in 0..15 {
        for _ in 0..rng.usize(1..6) {
            change_something(&mut rng, &game, &mut app);
            app.step(rng.usize(..8));
        }
        let fresh = game.load();
        let expected = sprites(&fresh);
        println!("round {round} should end with {:?}", fresh.atlas().summary());
        app.until(|app| {
            !app.status().is_building() && app.loaded_mods() == fresh.loaded_mods() && sprites(app) == expected
        });
    }
}

#[test]
fn changes_alone_end_with_the_sprites_of_a_fresh_load() {
    (1..=2).for_each(|seed| play(seed, NEVER));
}

#[test]
fn changes_that_race_tidying_end_with_the_sprites_of_a_fresh_load() {
    (3..=4).for_each(|seed| play(seed, Duration::ZERO));
}
