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
    /// Repeats at its logical size.
    ///
    /// In the world each tile is a quad, as it is with the game's own tiled `image_mode`. One sprite draws at most
    /// 65,536, and all together at most 262,144, though each may keep 16. Past that, the sprites with the most get
    /// tiles of 2, 4, 8… times the size, and one warning for each name. A node tiles in a shader, and has no limit.
    Tile,
}

impl Fill {
    /// What it comes to with the game's `own` mode and the definition's nine-slice, in logical units.
    pub(super) fn image_mode(self, own: &SpriteImageMode, nine_slice: Option<BorderRect>) -> SpriteImageMode {
        match (own, nine_slice) {
            _ if self == Self::Tile => SpriteImageMode::Tiled { tile_x: true, tile_y: true, stretch_value: 1.0 },
            (SpriteImageMode::Tiled { .. }, _) | (_, None) => own.clone(),
            // Only the art knows where its edges are.
            (SpriteImageMode::Sliced(own), Some(border)) => SpriteImageMode::Sliced(TextureSlicer { border, ..*own }),
            (_, Some(border)) => SpriteImageMode::Sliced(TextureSlicer { border, ..default() }),
        }
    }
}
