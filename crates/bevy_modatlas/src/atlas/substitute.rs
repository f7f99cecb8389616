//! The places on pages that are drawn in place of images which the game has loaded by path.

use std::sync::Arc;

use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use modatlas::Filter;

/// One image's art on a page, at the art's own resolution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Substitute {
    pub page: AssetId<Image>,
    pub uv: Rect,
    pub filter: Filter,
    /// Of the image, in the pixels that the game counts in.
    pub size: Vec2,
}

#[cfg(feature = "render")]
impl Substitute {
    /// From the image's texture coordinates to the page's.
    #[inline]
    pub fn place(&self, uv: Vec2) -> Vec2 {
        self.uv.min + uv * self.uv.size()
    }

    /// Past the image's edges, only its own texture shows what the game expects.
    #[inline]
    pub fn covers(&self, pixels: Rect) -> bool {
        pixels.min.min(pixels.max).cmpge(Vec2::splat(-0.01)).all()
            && pixels.min.max(pixels.max).cmple(self.size + 0.01).all()
    }
}

/// Those that are in use. Clones are cheap.
#[derive(Resource, Clone, Default)]
#[cfg_attr(not(feature = "render"), expect(dead_code, reason = "only a renderer draws them"))]
pub(crate) struct Substitutes {
    pub by_image: Arc<HashMap<AssetId<Image>, Substitute>>,
    /// The images whose own textures nothing needs.
    pub spare: Arc<HashSet<AssetId<Image>>>,
}
