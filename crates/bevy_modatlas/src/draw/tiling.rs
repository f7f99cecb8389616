//! Bounding how many tiles are drawn. Bevy makes a quad of each, and a mod sets their size.
//!
//! It counts what Bevy is about to be given, so it doesn't matter which of a mod's numbers led there.
//! A UI node repeats its image in a shader, and needs no bound.

use bevy::prelude::*;

use super::crop::shown_texels;
use super::resolve::{Resolved, Warned};

const MOST_EACH: u32 = 1 << 16;
const MOST_IN_ALL: u64 = 1 << 18;
/// What a sprite keeps however many others there are. A nine-slice needs nine.
const LEAST_EACH: u32 = 16;

/// Marks a sprite that tiles, so that others cost nothing.
#[derive(Component, Default)]
pub(super) struct Tiling {
    /// For each of the image mode's `stretch_value`s that has been raised.
    growth: [Option<Growth>; 2],
    /// Before any growth.
    quads: u32,
}

#[derive(Clone, Copy, PartialEq)]
struct Growth {
    from: f32,
    to: f32,
}

pub(super) fn is_tiled(mode: &mut SpriteImageMode) -> bool {
    stretch_values(mode).iter().any(Option::is_some)
}

/// Puts back the values that were asked for, unless the game has set others. So tiles shrink again
/// once they can.
pub(super) fn restore_tiles(mut sprites: Query<(&Tiling, &mut Sprite)>) {
    for (tiling, mut sprite) in &mut sprites {
        let values = stretch_values(&mut sprite.bypass_change_detection().image_mode);
        for (value, growth) in values.into_iter().zip(tiling.growth) {
            if let Some((value, growth)) = value.zip(growth).filter(|(value, growth)| **value == growth.to) {
                *value = growth.from;
            }
        }
    }
}

/// Enlarges the tiles of the sprites that have the most, until all are within the bounds.
pub(super) fn bound_tiles(
    mut sprites: Query<(Entity, &mut Tiling, &mut Sprite, &Resolved)>,
    layouts: Res<Assets<TextureAtlasLayout>>,
    mut warned: ResMut<Warned>,
    mut commands: Commands,
) {
    let texels = |sprite: &Sprite| Some(shown_texels(sprite, &layouts)?.size());
    for (entity, mut tiling, mut sprite, _) in &mut sprites {
        tiling.quads = texels(&sprite).map_or(0, |texels| quads(&sprite, texels));
        if !is_tiled(&mut sprite.bypass_change_detection().image_mode) {
            commands.entity(entity).try_remove::<Tiling>();
        }
    }
    let total = |most: u32| sprites.iter().map(|(_, tiling, ..)| u64::from(tiling.quads.min(most))).sum::<u64>();
    // By halves, so that tiles don't change their size whenever a sprite comes or goes.
    let mut most = MOST_EACH;
    while most > LEAST_EACH && total(most) > MOST_IN_ALL {
        most /= 2;
    }
    for (_, mut tiling, mut sprite, resolved) in &mut sprites {
        let mut growth = [None; 2];
        if tiling.quads > most
            && let Some((handles, texels)) = resolved.sprite.as_ref().zip(texels(&sprite))
        {
            growth = grow(sprite.bypass_change_detection(), texels, most);
            if growth != tiling.growth {
                warned.of_too_many_tiles(handles);
            }
        }
        if std::mem::replace(&mut tiling.growth, growth) != growth {
            sprite.set_changed();
        }
    }
}

/// Doubles the tiles' size until there are at `most` so many.
fn grow(sprite: &mut Sprite, texels: Vec2, most: u32) -> [Option<Growth>; 2] {
    let asked = stretch_values(&mut sprite.image_mode).map(|value| value.copied());
    // This many doublings take any value to infinity.
    for _ in 0..f32::MAX_EXP + 10 {
        if quads(sprite, texels) <= most {
            break;
        }
        stretch_values(&mut sprite.image_mode).into_iter().flatten().for_each(|value| *value = 2.0 * in_effect(*value));
    }
    let grown = stretch_values(&mut sprite.image_mode).map(|value| value.copied());
    [0, 1].map(|at| Some(Growth { from: asked[at]?, to: grown[at]? }))
}

fn stretch_values(mode: &mut SpriteImageMode) -> [Option<&mut f32>; 2] {
    match mode {
        SpriteImageMode::Tiled { stretch_value, .. } => [Some(stretch_value), None],
        SpriteImageMode::Sliced(slicer) => {
            [&mut slicer.center_scale_mode, &mut slicer.sides_scale_mode].map(|mode| match mode {
                SliceScaleMode::Tile { stretch_value } => Some(stretch_value),
                SliceScaleMode::Stretch => None,
            })
        }
        _ => [None, None],
    }
}

/// Bevy goes no lower.
fn in_effect(stretch_value: f32) -> f32 {
    stretch_value.max(0.001)
}

/// No fewer than Bevy makes of a rect of `texels`. An empty row counts too, since Bevy walks it.
fn quads(sprite: &Sprite, texels: Vec2) -> u32 {
    let size = sprite.custom_size.unwrap_or(texels).abs();
    let repeats = |part: Vec2, stretch_value: f32| {
        let tile = (part * in_effect(stretch_value)).max(Vec2::ONE);
        (size / tile).ceil().map(|count| count.max(1.0))
    };
    let count = match &sprite.image_mode {
        &SpriteImageMode::Tiled { tile_x, tile_y, stretch_value } => {
            Vec2::select(BVec2::new(tile_x, tile_y), repeats(texels, stretch_value), Vec2::ONE).element_product()
        }
        SpriteImageMode::Sliced(slicer) => {
            let center = texels - slicer.border.min_inset - slicer.border.max_inset;
            let repeats = |mode| match mode {
                // Bevy doesn't slice what has no centre.
                SliceScaleMode::Tile { stretch_value } if center.min_element() > 0.0 => repeats(center, stretch_value),
                _ => Vec2::ONE,
            };
            let (center, sides) = (repeats(slicer.center_scale_mode), repeats(slicer.sides_scale_mode));
            4.0 + center.element_product() + 2.0 * sides.element_sum()
        }
        _ => 1.0,
    };
    count as u32
}
