//! What is to be drawn in a frame, whichever Bevy has extracted it.

use std::ops::Range;

use bevy::prelude::*;
use bevy::sprite_render::ExtractedSprite;

/// A sprite, or a piece of text.
#[derive(Clone)]
pub(crate) struct Drawn {
    pub entity: Entity,
    pub render_entity: Entity,
    pub transform: GlobalTransform,
    pub color: LinearRgba,
    pub image: AssetId<Image>,
    pub flip: BVec2,
    pub shape: Shape,
}

impl Drawn {
    /// From an entry of Bevy's list, given the parts that each Bevy keeps in its own way.
    #[inline]
    pub(super) fn listed(listed: &ExtractedSprite, flip_x: bool, shape: Shape) -> Self {
        Self {
            entity: listed.main_entity,
            render_entity: listed.render_entity,
            transform: listed.transform,
            color: listed.color,
            image: listed.image_handle_id,
            flip: BVec2::new(flip_x, listed.flip_y),
            shape,
        }
    }
}

#[derive(Clone)]
pub(crate) enum Shape {
    /// By default all of the image, at its own size.
    Quad { anchor: Vec2, texels: Option<Rect>, size: Option<Vec2>, scaling: Option<SpriteScalingMode> },
    /// Of Bevy's `ExtractedSlices`.
    Slices(Range<usize>),
}

/// The sprites that aren't in Bevy's `ExtractedSprites`, and that Bevy doesn't draw either.
#[derive(Resource, Default)]
pub(crate) struct UnlistedSprites(pub Vec<Drawn>);
