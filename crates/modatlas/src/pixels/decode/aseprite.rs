//! Aseprite's own files. Their frames decode side by side into one image, as if they had been exported.
//!
//! `aseprite-loader` parses each chunk. Its whole-file reader is not used: that draws hidden groups, knows
//! no tilemaps and no cel opacity, and recurses without a limit in data that we don't need.

mod chunks;
mod draw;
mod layers;

use aseprite_loader::binary::chunks::cel::CelChunk;
use aseprite_loader::binary::chunks::slice::SliceChunk;
use aseprite_loader::binary::chunks::tags::Tag;
use aseprite_loader::binary::chunks::tileset::TilesetChunk;
use aseprite_loader::binary::header::Header;

use self::layers::Layers;
use super::DecodeError;
use crate::common::size::Size;
use crate::pixels::Pixmap;

/// A parsed file, whose pixels are still compressed.
pub(crate) struct Document<'a> {
    header: Header,
    layers: Layers,
    /// At least one.
    pub frames: Vec<Frame<'a>>,
    tilesets: Vec<TilesetChunk<'a>>,
    pub tags: Vec<Tag<'a>>,
    pub slices: Vec<SliceChunk<'a>>,
}

pub(crate) struct Frame<'a> {
    pub duration_ms: u16,
    /// Sorted by layer.
    cels: Vec<CelChunk<'a>>,
    /// The palette's entries that change from this frame on.
    colors: Vec<(u8, [u8; 4])>,
}

/// What it takes to draw a file, which its size doesn't tell: any number of layers may lie on each other.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Drawing {
    /// The pixels that are unpacked or blended.
    pub pixels: u64,
    pub scratch_bytes: u64,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        chunks::parse(bytes)
    }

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

    pub fn draw(&self, image: &mut Pixmap) -> Result<(), DecodeError> {
        draw::draw(self, image)
    }

    /// Also returns the size of its largest picture, for the limits. Fails if a frame can't be drawn.
    pub fn measure(&self) -> Result<(Drawing, Size), DecodeError> {
        draw::measure(self)
    }
}
