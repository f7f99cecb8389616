//! Changes to a frame's pixels.

pub(crate) mod blend;
pub(crate) mod geometry;
pub(crate) mod recolor;
