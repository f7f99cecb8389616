//! What a file holds, and where its frames lie in the decoded image.

use aseprite_loader::binary::chunks::cel::CelChunk;
use aseprite_loader::binary::chunks::slice::SliceChunk;
use aseprite_loader::binary::chunks::tags::Tag;
use aseprite_loader::binary::chunks::tileset::TilesetChunk;
use aseprite_loader::binary::header::Header;

use super::layers::AsepriteLayers;
use crate::common::size::Size;

/// A parsed file, whose pixels are still compressed.
pub(crate) struct Document<'a> {
    pub(super) header: Header,
    pub(super) layers: AsepriteLayers,
    /// At least one.
    pub frames: Vec<AsepriteFrame<'a>>,
    pub(super) tilesets: Vec<TilesetChunk<'a>>,
    pub tags: Vec<Tag<'a>>,
    pub slices: Vec<SliceChunk<'a>>,
}

pub(crate) struct AsepriteFrame<'a> {
    pub duration_ms: u16,
    /// Sorted by layer.
    pub(super) cels: Vec<CelChunk<'a>>,
    /// The palette's entries that change from this frame on.
    pub(super) colors: Vec<(u8, [u8; 4])>,
}

impl Document<'_> {
    pub fn frame_size(&self) -> Size {
        [self.header.width, self.header.height].map(u32::from)
    }

    /// Of the image that holds all frames. It is about square, so that no limit on a side is met early.
    pub fn size(&self) -> Size {
        let ([width, height], columns) = (self.frame_size(), self.columns());
        [width * columns, height * (self.frames.len() as u32).div_ceil(columns)]
    }

    /// Where a frame lies in that image.
    pub fn corner(&self, frame: usize) -> [u32; 2] {
        let ([width, height], columns) = (self.frame_size(), self.columns());
        [frame as u32 % columns * width, frame as u32 / columns * height]
    }

    fn columns(&self) -> u32 {
        let ([width, height], frames) = (self.frame_size(), self.frames.len() as u32);
        (frames * height / width).isqrt().clamp(1, frames)
    }
}
