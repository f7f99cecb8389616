//! What is to be drawn, whichever Bevy has extracted it.

use std::ops::Range;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::sprite_render::ExtractedSprite;

/// A sprite, or a piece of text.
pub(crate) struct Drawn {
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
            transform: listed.transform,
            color: listed.color,
            image: listed.image_handle_id,
            flip: BVec2::new(flip_x, listed.flip_y),
            shape,
        }
    }
}

pub(crate) enum Shape {
    /// By default all of the image, at its own size.
    Quad { anchor: Vec2, texels: Option<Rect>, size: Option<Vec2>, scaling: Option<SpriteScalingMode> },
    /// Of a list of `ExtractedSlice`s.
    Slices(Range<usize>),
}

/// What a sprite's shape depends on.
#[derive(SystemParam)]
pub(crate) struct Sources<'w> {
    pub images: Res<'w, Assets<Image>>,
    pub layouts: Res<'w, Assets<TextureAtlasLayout>>,
}
