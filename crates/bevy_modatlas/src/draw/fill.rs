//! Filling a size.

use bevy::prelude::*;

/// How a sprite fills a size that isn't its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[type_path = "bevy_modatlas::draw"]
#[non_exhaustive]
pub enum Fill {
    /// To the whole size. A nine-slice keeps its edges.
    Stretch,
    /// As large as fits with its own proportions. A nine-slice stretches instead.
    Fit,
    /// Repeats at its logical size. It needs `trim: false` if its edges are transparent.
    ///
    /// In the world, tiles are drawn larger where a sprite would have over 65,536, or all sprites
    /// together over 262,144.
    Tile,
}
