//! As much of a stack as patches need.

use index_vec::IndexVec;

use crate::common::layer_id::LayerId;
use crate::common::path::strip_image_extension;
use crate::stack::game::Game;
use crate::stack::installed::Installed;
use crate::stack::layer::Layer;

#[derive(Clone, Copy)]
pub(crate) struct Layers<'a> {
    pub layers: &'a IndexVec<LayerId, Layer>,
    pub game: &'a Game,
    pub installed: &'a Installed,
}

impl Layers<'_> {
    /// Whether a normalized path is neither an image's nor in one of this crate's own formats.
    pub fn may_be_patched(self, key: &str) -> bool {
        strip_image_extension(key).is_none() && !self.installed.is_in_own_format(key)
    }
}
