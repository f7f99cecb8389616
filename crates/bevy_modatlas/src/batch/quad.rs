//! The shape of one quad.

use bevy::prelude::*;

/// A rectangle in an entity's own space, with its texture coordinates.
#[derive(Clone, Copy)]
pub(super) struct Quad {
    pub corner: Vec2,
    pub size: Vec2,
    pub uv: Vec2,
    pub uv_span: Vec2,
}

impl Quad {
    /// Shows `texels` of a texture, at their own size.
    #[inline]
    pub fn of(texels: Rect, texture_size: Vec2) -> Self {
        let size = texels.size();
        Self {
            corner: Vec2::ZERO,
            size,
            uv: vec2(texels.min.x, texels.max.y) / texture_size,
            uv_span: vec2(size.x, -size.y) / texture_size,
        }
    }

    #[inline]
    pub fn flipped(self, flip: BVec2) -> Self {
        Self {
            uv: Vec2::select(flip, self.uv + self.uv_span, self.uv),
            uv_span: Vec2::select(flip, -self.uv_span, self.uv_span),
            ..self
        }
    }

    /// Larger by a `share` of its size on each side, with its texels where they were.
    pub fn grown(self, share: Vec2) -> Self {
        let factor = 1.0 + 2.0 * share;
        Self {
            corner: self.corner - self.size * share,
            size: self.size * factor,
            uv: self.uv - self.uv_span * share,
            uv_span: self.uv_span * factor,
        }
    }
}
