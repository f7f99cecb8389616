//! Cutting a tiled or nine-sliced sprite with Bevy's own slicers. Bevy keeps their result to itself.

use bevy::prelude::*;
use bevy::sprite::TextureSlice;
use bevy::sprite_render::ExtractedSlice;

use crate::version::drawn::Sources;

/// Appends a sprite's quads. `None` if Bevy would draw it whole.
pub(super) fn cut(sprite: &Sprite, anchor: Vec2, sources: &Sources, slices: &mut Vec<ExtractedSlice>) -> Option<()> {
    let (whole, texels) = if let Some(atlas) = &sprite.texture_atlas {
        (sources.layouts.get(&atlas.layout)?.size.as_vec2(), atlas.texture_rect(&sources.layouts)?.as_rect())
    } else {
        let whole = sources.images.get(&sprite.image)?.size_f32();
        (whole, sprite.rect.unwrap_or(Rect { min: Vec2::ZERO, max: whole }))
    };
    let parts = match sprite.image_mode {
        SpriteImageMode::Sliced(ref slicer) => slicer.compute_slices(texels, sprite.custom_size),
        SpriteImageMode::Tiled { tile_x, tile_y, stretch_value } => {
            TextureSlice { texture_rect: texels, draw_size: sprite.custom_size.unwrap_or(whole), offset: Vec2::ZERO }
                .tiled(stretch_value, (tile_x, tile_y))
        }
        SpriteImageMode::Auto | SpriteImageMode::Scale(_) => return None,
    };
    let direction = Vec2::select(BVec2::new(sprite.flip_x, sprite.flip_y), Vec2::NEG_ONE, Vec2::ONE);
    let shift = anchor * sprite.custom_size.or(sprite.rect.map(|rect| rect.size())).unwrap_or_default();
    slices.extend(parts.into_iter().map(|part| ExtractedSlice {
        offset: part.offset * direction - shift,
        rect: part.texture_rect,
        size: part.draw_size,
    }));
    Some(())
}
