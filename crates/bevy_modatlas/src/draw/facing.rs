//! Which way an entity looks.

use bevy::prelude::*;

use crate::atlas::handles::SpriteHandles;

/// Has an [`AtlasSprite`](crate::AtlasSprite), `AtlasNode` or [`AtlasQuad`](crate::AtlasQuad) show the nearest of
/// its sprite's facings. Turning keeps the animation's place. North, the default, is up.
///
/// It is a direction and no number of a facing, so a mod's sprite may have more or fewer.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::facing"]
pub struct Facing {
    /// From 0 to 360.
    degrees: f32,
}

impl Facing {
    /// One of `count` even directions, clockwise from north: east is 2 of 8.
    pub fn new(number: usize, count: usize) -> Self {
        Self::from_degrees(360.0 * number as f32 / count as f32)
    }

    /// Clockwise from north. What is not a number faces north.
    #[inline]
    pub fn from_degrees(degrees: f32) -> Self {
        let is_in_range = (0.0..360.0).contains(&degrees);
        Self { degrees: if is_in_range { degrees } else { degrees.rem_euclid(360.0).max(0.0) } }
    }

    /// Along a vector with y up, such as a velocity. Zero faces north.
    pub fn towards(direction: impl Into<Vec2>) -> Self {
        let Vec2 { x, y } = direction.into() + 0.0;
        Self::from_degrees(x.atan2(y).to_degrees())
    }

    /// Clockwise from north, from 0 to 360.
    pub fn degrees(self) -> f32 {
        self.degrees
    }

    /// A unit vector with y up.
    pub fn direction(self) -> Vec2 {
        self.degrees.to_radians().sin_cos().into()
    }

    /// The number of the sprite's facing that is nearest.
    #[inline]
    pub(crate) fn nearest_in(self, sprite: &SpriteHandles) -> u16 {
        // One round more, since before the first facing lies the last.
        let steps = (self.degrees - sprite.first_facing) * sprite.facings_per_degree + 0.5;
        let (number, count) = (u32::from((steps + sprite.facings as f32) as u16), sprite.facings);
        let number = number.min(number.wrapping_sub(count)).min(number.wrapping_sub(2 * count));
        number.min(count - 1) as u16
    }
}
