//! Extracting the sprites that Bevy no longer does.

use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::sync_world::RenderEntity;
use bevy::sprite::Anchor;
use bevy::sprite_render::ExtractedSlices;

use super::slices::{self, Sources};
use super::takeover::Batched;
use crate::version::drawn::{Drawn, Shape, UnlistedSprites};

pub(super) fn extract(
    sprites: Extract<Query<(Entity, RenderEntity, &ViewVisibility, &Sprite, &Anchor, &GlobalTransform), With<Batched>>>,
    sources: Extract<Sources>,
    mut unlisted: ResMut<UnlistedSprites>,
    mut slices: ResMut<ExtractedSlices>,
) {
    unlisted.0.clear();
    for (entity, render_entity, _, sprite, anchor, transform) in sprites.iter().filter(|(_, _, seen, ..)| seen.get()) {
        let Some(texels) = sources.texels(sprite) else { continue };
        let shape = match sprite.custom_size {
            Some(size) if sprite.image_mode != SpriteImageMode::Auto => {
                let first = slices.slices.len();
                slices::cut(sprite, size, texels, anchor.0, &mut slices.slices);
                Shape::Slices(first..slices.slices.len())
            }
            size => Shape::Quad { anchor: anchor.0, texels: Some(texels), size, scaling: None },
        };
        unlisted.0.push(Drawn {
            entity,
            render_entity,
            transform: *transform,
            color: sprite.color.into(),
            image: sprite.image.id(),
            flip: BVec2::new(sprite.flip_x, sprite.flip_y),
            shape,
        });
    }
}
