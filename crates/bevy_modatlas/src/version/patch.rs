//! A rectangle of the UI, whichever Bevy clips it.

use bevy::math::Affine2;
use bevy::prelude::*;

/// A node's background, border or image, or one glyph.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub transform: Affine2,
    /// Before the transform.
    pub center: Vec2,
    /// Its place on its texture, if that were stretched to `extent`. This is also its size before the transform.
    pub rect: Rect,
    pub extent: Vec2,
    pub flip: BVec2,
}

#[derive(Clone, Copy)]
pub(crate) struct Corner {
    /// In the view's pixels.
    pub position: Vec2,
    pub uv: Vec2,
    /// From the patch's centre, before the transform.
    pub point: Vec2,
}

impl Patch {
    /// Clockwise from the top left, each `shifted` by so many pixels.
    #[inline]
    pub fn corners(&self, shifted: impl Fn(BVec2, Vec2) -> Vec2) -> [Corner; 4] {
        [(false, false), (true, false), (true, true), (false, true)].map(|(is_right, is_low)| {
            let is_far = BVec2::new(is_right, is_low);
            let point = Vec2::select(is_far, Vec2::splat(0.5), Vec2::splat(-0.5)) * self.rect.size();
            let position = self.transform.transform_point2(self.center + point);
            let shift = shifted(is_far, position);
            let texel =
                Vec2::select(is_far ^ self.flip, self.rect.max, self.rect.min) + Vec2::select(self.flip, -shift, shift);
            Corner { position: position + shift, uv: texel / self.extent, point: point + shift }
        })
    }
}

/// Whose an extracted part of the UI is.
#[derive(Clone, Copy)]
pub(crate) struct Owner {
    /// In the render world.
    pub camera: Entity,
    /// In the main world.
    pub node: Entity,
}
