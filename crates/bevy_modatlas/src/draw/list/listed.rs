//! One sprite of a list.

use bevy::prelude::*;

/// Where and how a [`SpriteList`](crate::SpriteList) draws one of its sprites. It has its logical size and its
/// definition's anchor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ListedSprite {
    /// Of its anchor, in the entity's own space. `z` is its depth.
    pub translation: Vec3,
    /// In radians, counterclockwise around its anchor.
    pub rotation: f32,
    /// Multiplies its colours.
    pub color: LinearRgba,
    /// The seconds by which it is ahead of `Time<Virtual>`. Sprites of one name and phase move in step, in all lists.
    /// To start an animation now, use minus the clock's `elapsed_secs_f64`. One that plays once starts again after four days.
    pub phase: f64,
    /// Shows this frame instead of playing. Past the last, it counts round again.
    pub frame: Option<u16>,
    /// As a `Sprite`'s.
    pub flip_x: bool,
    /// As a `Sprite`'s.
    pub flip_y: bool,
    /// A hidden sprite keeps its index.
    pub is_visible: bool,
}

impl Default for ListedSprite {
    fn default() -> Self {
        Self::at(Vec3::ZERO)
    }
}

impl ListedSprite {
    /// At this [`translation`](Self::translation), and as its art is.
    pub fn at(translation: Vec3) -> Self {
        Self {
            translation,
            rotation: 0.0,
            color: LinearRgba::WHITE,
            phase: 0.0,
            frame: None,
            flip_x: false,
            flip_y: false,
            is_visible: true,
        }
    }

    /// Sets [`rotation`](Self::rotation).
    pub fn with_rotation(self, rotation: f32) -> Self {
        Self { rotation, ..self }
    }

    /// Sets [`color`](Self::color).
    pub fn with_color(self, color: impl Into<LinearRgba>) -> Self {
        Self { color: color.into(), ..self }
    }

    /// Sets [`phase`](Self::phase).
    pub fn with_phase(self, phase: impl Into<f64>) -> Self {
        Self { phase: phase.into(), ..self }
    }

    /// Sets [`frame`](Self::frame).
    pub fn with_frame(self, frame: u16) -> Self {
        Self { frame: Some(frame), ..self }
    }

    /// Sets [`flip_x`](Self::flip_x) and [`flip_y`](Self::flip_y).
    pub fn with_flip(self, flip_x: bool, flip_y: bool) -> Self {
        Self { flip_x, flip_y, ..self }
    }

    #[inline]
    pub(crate) fn is_drawn(&self) -> bool {
        self.is_visible && self.translation.is_finite()
    }
}
