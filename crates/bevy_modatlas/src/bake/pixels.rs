//! What a pass has drawn.

use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::renderer::RenderDevice;
use modatlas::Pixmap;

/// How a pass's texels are stored.
#[derive(Clone, Copy)]
pub(super) enum Precision {
    /// Half floats keep the colour of faint pixels through the division by alpha.
    Halves,
    /// All that WebGL2 promises to draw to and to read back.
    Bytes,
}

impl Precision {
    pub fn of(world: &World) -> Self {
        if crate::render::is_gl(world) { Self::Bytes } else { Self::Halves }
    }

    pub fn format(self) -> TextureFormat {
        match self {
            Self::Halves => TextureFormat::Rgba16Float,
            Self::Bytes => TextureFormat::Rgba8UnormSrgb,
        }
    }

    fn texel_bytes(self) -> usize {
        match self {
            Self::Halves => 8,
            Self::Bytes => 4,
        }
    }

    fn first_texel(self, bytes: &[u8]) -> [f32; 4] {
        match self {
            Self::Halves => std::array::from_fn(|at| half::f16::from_le_bytes(bytes.as_chunks().0[at]).to_f32()),
            Self::Bytes => LinearRgba::from(Srgba::from_u8_array(bytes.as_chunks().0[0])).to_f32_array(),
        }
    }
}

/// What was read back: premultiplied in linear light, in padded rows.
pub(super) struct ReadPixels {
    pub bytes: Vec<u8>,
    pub precision: Precision,
    pub size: UVec2,
    /// Each bake's name, corner and size.
    pub bakes: Vec<(String, UVec2, UVec2)>,
}

impl ReadPixels {
    pub fn cut(self) -> impl Iterator<Item = (String, Pixmap)> {
        let texel_bytes = self.precision.texel_bytes();
        let row_bytes = RenderDevice::align_copy_bytes_per_row(self.size.x as usize * texel_bytes);
        self.bakes.into_iter().map(move |(name, corner, size)| {
            let texel = |x: u32, y: u32| {
                let start = (corner.y + y) as usize * row_bytes + (corner.x + x) as usize * texel_bytes;
                let [red, green, blue, alpha] = self.precision.first_texel(&self.bytes[start..]);
                // Additive light has no alpha, and a page can hold it only with some.
                [red, green, blue, alpha.max(red).max(green).max(blue).min(1.0)]
            };
            (name, Pixmap::from_premultiplied(size.x, size.y, texel))
        })
    }
}
