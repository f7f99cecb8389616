//! The shape of one quad.

use bevy::prelude::*;

use crate::atlas::substitute::Substitute;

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

    /// With its texels taken from a page, if one stands in for its image.
    #[inline]
    pub fn on(self, substitute: Option<Substitute>) -> Self {
        substitute.map_or(self, |it| Self { uv: it.place(self.uv), uv_span: self.uv_span * it.uv.size(), ..self })
    }

    /// Around `anchor`, at the `size` that was asked for.
    #[inline]
    pub fn placed(self, anchor: Vec2, size: Option<Vec2>, scaling: Option<SpriteScalingMode>) -> Self {
        let mut quad = Self { size: size.unwrap_or(self.size), ..self };
        let shift = scaling.map_or(Vec2::ZERO, |mode| quad.keep_proportions(self.size, mode));
        Self { corner: (quad.size + shift) * (-anchor - 0.5), ..quad }
    }

    /// Crops or shrinks it to the proportions of its `texels`. Returns what Bevy then adds to the size that the anchor is
    /// measured in.
    fn keep_proportions(&mut self, texels: Vec2, mode: SpriteScalingMode) -> Vec2 {
        use SpriteScalingMode::{FillCenter, FillEnd, FillStart, FitCenter, FitEnd, FitStart};
        let (wanted, own) = (self.size.x / self.size.y, texels.x / texels.y);
        let toward_start = vec2(1.0, -1.0)
            * match mode {
                FillStart | FitStart => 1.0,
                FillCenter | FitCenter => 0.0,
                FillEnd | FitEnd => -1.0,
            };
        if matches!(mode, FillStart | FillCenter | FillEnd) {
            let kept = self.uv_span * if wanted > own { vec2(1.0, own / wanted) } else { vec2(wanted / own, 1.0) };
            self.uv += (self.uv_span - kept) * (0.5 - 0.5 * toward_start);
            self.uv_span = kept;
            return Vec2::ZERO;
        }
        let fitted = self.size * if own > wanted { vec2(1.0, wanted / own) } else { vec2(own / wanted, 1.0) };
        (std::mem::replace(&mut self.size, fitted) - fitted) * toward_start
    }

    /// Its texture coordinates, whichever way it is flipped.
    pub fn uv_rect(self) -> Rect {
        Rect::from_corners(self.uv, self.uv + self.uv_span)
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
