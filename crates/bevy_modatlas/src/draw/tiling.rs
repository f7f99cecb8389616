//! Bounding how many tiles are drawn. Bevy makes a quad of each, and a mod sets their size.
//!
//! It counts what Bevy is about to be given, so it doesn't matter which of a mod's numbers led there.
//! A UI node repeats its image in a shader, and needs no bound.

use bevy::prelude::*;

use super::crop::Crop;
use super::resolve::Resolved;
use super::warnings::Warned;

const MOST_EACH: u32 = 1 << 16;
const MOST_IN_ALL: u64 = 1 << 18;
/// What a sprite keeps however many others there are. A nine-slice needs nine.
const LEAST_EACH: u32 = 16;

/// Enlarges the tiles of the sprites that have the most, until all are within the bounds. It is the last to write a
/// cropped sprite, so it also marks those as changed that Bevy must slice again.
pub(super) fn bound_tiles(
    mut sprites: Query<(&mut Crop, &mut Sprite, &Resolved)>,
    layouts: Res<Assets<TextureAtlasLayout>>,
    mut warned: ResMut<Warned>,
) {
    let count = |sprite: &Sprite| {
        if !is_tiled(&sprite.image_mode) {
            return None;
        }
        Some(quads(&sprite.image_mode, sprite.custom_size?, shown_texels(sprite, &layouts)?))
    };
    let total = |most: u32| {
        sprites.iter().filter_map(|(_, sprite, _)| count(sprite)).map(|quads| u64::from(quads.min(most))).sum::<u64>()
    };
    // By halves, so that tiles don't change their size whenever a sprite comes or goes.
    let mut most = MOST_EACH;
    while most > LEAST_EACH && total(most) > MOST_IN_ALL {
        most /= 2;
    }
    for (mut crop, mut tracked, resolved) in &mut sprites {
        let sprite = tracked.bypass_change_detection();
        let has_too_many = count(sprite).is_some_and(|quads| quads > most);
        if let Some((texels, size)) = shown_texels(sprite, &layouts).zip(sprite.custom_size) {
            if has_too_many {
                let grown = grow(sprite.image_mode.clone(), size, texels, most);
                crop.image_mode.write(&mut sprite.image_mode, grown);
            }
            crop.cut_large_tile(sprite, texels);
        }
        if crop.give(sprite) {
            tracked.set_changed();
            if has_too_many && let Some(handles) = &resolved.sprite {
                warned.of_too_many_tiles(handles);
            }
        }
    }
}

/// What Bevy's slices are cut from.
fn shown_texels(sprite: &Sprite, layouts: &Assets<TextureAtlasLayout>) -> Option<Rect> {
    sprite.texture_atlas.as_ref().map_or(sprite.rect, |atlas| Some(atlas.texture_rect(layouts)?.as_rect()))
}

/// Doubles the tiles' size until there are at `most` so many.
fn grow(mut mode: SpriteImageMode, size: Vec2, texels: Rect, most: u32) -> SpriteImageMode {
    // This many doublings take any value to infinity.
    for _ in 0..f32::MAX_EXP + 10 {
        if quads(&mode, size, texels) <= most {
            break;
        }
        stretch_values(&mut mode).into_iter().flatten().for_each(|value| *value = 2.0 * in_effect(*value));
    }
    mode
}

fn is_tiled(mode: &SpriteImageMode) -> bool {
    stretch_values(&mut mode.clone()).iter().any(Option::is_some)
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
fn quads(mode: &SpriteImageMode, size: Vec2, texels: Rect) -> u32 {
    let (size, texels) = (size.abs(), texels.size());
    let repeats = |part: Vec2, stretch_value: f32| {
        let tile = (part * in_effect(stretch_value)).max(Vec2::ONE);
        (size / tile).ceil().map(|count| count.max(1.0))
    };
    let count = match mode {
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
