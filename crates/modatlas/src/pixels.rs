//! Images in memory, and what is done to their pixels. Nothing here knows of mods or names.

pub(crate) mod blocks;
pub(crate) mod color;
pub(crate) mod decode;
pub(crate) mod edit;
pub(crate) mod encode;
pub(crate) mod mipmap;
pub(crate) mod shrink;
pub(crate) mod trim;

use serde::{Deserialize, Serialize};

use crate::common::size::{Size, area};
use crate::platform::mapping::zeroed;

/// An image of sRGB pixels with straight alpha, in rows from the top.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Pixmap {
    width: u32,
    height: u32,
    /// Alpha is the top byte, so the greater of two texels is the more opaque.
    pub(crate) texels: Vec<u32>,
}

impl Pixmap {
    /// A transparent image.
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height, texels: vec![0; area([width, height]) as usize] }
    }

    /// An image whose pixel at `x`, `y` is `pixel(x, y)`.
    pub fn from_fn(width: u32, height: u32, mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let mut texels = Vec::with_capacity(area([width, height]) as usize);
        for y in 0..height {
            texels.extend((0..width).map(|x| u32::from_le_bytes(pixel(x, y))));
        }
        Self { width, height, texels }
    }

    /// A copy of RGBA `bytes`, if there are four for each pixel.
    pub fn from_rgba(width: u32, height: u32, bytes: &[u8]) -> Option<Self> {
        let fits = area([width, height]).checked_mul(4) == Some(bytes.len() as u64);
        fits.then(|| Self { width, height, texels: bytemuck::pod_collect_to_vec(bytes) })
    }

    /// In pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// The RGBA pixel at `x`, `y`; transparent outside the image.
    pub fn get(&self, x: u32, y: u32) -> [u8; 4] {
        if x < self.width && y < self.height { self.row(y)[x as usize].to_le_bytes() } else { [0; 4] }
    }

    /// Every RGBA pixel.
    pub fn pixels(&self) -> &[[u8; 4]] {
        bytemuck::cast_slice(&self.texels)
    }

    /// Every RGBA pixel.
    pub fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        bytemuck::cast_slice_mut(&mut self.texels)
    }

    /// Four bytes for each pixel.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.texels)
    }

    /// Converts from colours that were multiplied by alpha in linear light, as a GPU's are after
    /// drawing onto a transparent target.
    #[doc(hidden)]
    pub fn from_premultiplied(width: u32, height: u32, mut linear: impl FnMut(u32, u32) -> [f32; 4]) -> Self {
        Self::from_fn(width, height, |x, y| color::from_premultiplied(linear(x, y)))
    }

    pub(crate) fn from_texels([width, height]: Size, texels: Vec<u32>) -> Self {
        debug_assert_eq!(texels.len() as u64, area([width, height]));
        Self { width, height, texels }
    }

    pub(crate) fn row(&self, y: u32) -> &[u32] {
        &self.texels[y as usize * self.width as usize..][..self.width as usize]
    }

    pub(crate) fn row_mut(&mut self, y: u32) -> &mut [u32] {
        &mut self.texels[y as usize * self.width as usize..][..self.width as usize]
    }

    /// Gives back memory beyond `allowed` texels, if most of it is unused.
    pub(crate) fn release_excess(&mut self, allowed: usize) {
        if self.texels.capacity() > allowed.max(4 * self.texels.len()) {
            self.texels.shrink_to(allowed);
        }
    }

    /// As [`reshape`](Self::reshape), with room for `spare` more texels. Fresh memory is untouched, and nothing is moved to it.
    pub(crate) async fn make_room(&mut self, size: Size, spare: usize) {
        let length = area(size) as usize + spare;
        if self.texels.capacity() < length {
            self.texels = Vec::new();
            self.texels = zeroed(length).await;
        }
        self.reshape(size);
    }

    /// Takes another size in the same memory. The texels are then arbitrary.
    pub(crate) fn reshape(&mut self, [width, height]: Size) {
        (self.width, self.height) = (width, height);
        self.texels.resize(area([width, height]) as usize, 0);
    }
}

impl std::fmt::Debug for Pixmap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pixmap({}×{})", self.width, self.height)
    }
}

/// What a picture's numbers stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TexelKind {
    /// sRGB, with straight alpha.
    #[default]
    Color,
    /// Four numbers, as of noise or a lookup table. A shader reads them as they are, also where the last is 0.
    Data,
    /// Data that is a direction: red is right, green is up, and blue is towards the viewer. In a map, it turns with the
    /// sprite.
    Normal,
}

/// How texels are sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Filter {
    /// Smooth.
    #[default]
    Linear,
    /// Blocky, for pixel art.
    Nearest,
}
