//! Sizes in pixels, and in logical units.

use glam::{UVec2, Vec2};

/// Width and height, in pixels.
pub(crate) type Size = [u32; 2];

pub(crate) fn area([width, height]: Size) -> u64 {
    u64::from(width) * u64::from(height)
}

pub(crate) fn as_floats(size: Size) -> Vec2 {
    UVec2::from(size).as_vec2()
}

/// At least one pixel a side.
pub(crate) fn as_pixels(size: Vec2) -> Size {
    size.round().as_uvec2().max(UVec2::ONE).into()
}

/// A size, for a message.
pub(crate) fn show_size(size: Vec2) -> String {
    let Vec2 { x, y } = (size * 100.0).round() / 100.0;
    format!("{x}×{y}")
}
