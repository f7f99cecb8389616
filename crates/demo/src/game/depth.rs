//! What is drawn in front of what.

use bevy::prelude::*;

/// Depths, from the back.
pub const TILES: f32 = 0.0;
pub const MARKERS: f32 = 100.0;
pub const FIGURES: f32 = 200.0;
pub const PORTRAITS: f32 = 300.0;

/// A unit stands a little in front of whatever else is on its tile.
pub const FOOTING: Vec2 = vec2(0.0, -10.0);

/// Within a layer, what is lower on the map is in front.
pub fn placed(at: Vec2, layer: f32) -> Transform {
    Transform::from_translation(at.extend(layer - at.y / 200.0))
}
