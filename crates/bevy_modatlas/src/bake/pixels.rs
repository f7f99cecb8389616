//! What a pass has drawn.

use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::renderer::RenderDevice;
use modatlas::Pixmap;

/// Half floats keep the colour of faint pixels through the division by alpha.
pub(super) const FORMAT: TextureFormat = TextureFormat::Rgba16Float;
const TEXEL_BYTES: usize = 8;

/// What was read back: premultiplied linear light, in padded rows.
pub(super) struct ReadPixels {
    pub bytes: Vec<u8>,
    pub size: UVec2,
    /// Each bake's name, corner and size.
    pub bakes: Vec<(String, UVec2, UVec2)>,
}

impl ReadPixels {
    pub fn cut(self) -> impl Iterator<Item = (String, Pixmap)> {
        let row_bytes = RenderDevice::align_copy_bytes_per_row(self.size.x as usize * TEXEL_BYTES);
        self.bakes.into_iter().map(move |(name, corner, size)| {
            let texel = |x: u32, y: u32| {
                let halves = self.bytes[(corner.y + y) as usize * row_bytes + (corner.x + x) as usize * TEXEL_BYTES..]
                    .as_chunks()
                    .0;
                std::array::from_fn(|channel| half::f16::from_le_bytes(halves[channel]).to_f32())
            };
            (name, Pixmap::from_premultiplied(size.x, size.y, texel))
        })
    }
}
