//! The fourth channel of a BMP that has no masks. The format leaves it unused, and editors keep alpha there.

use crate::pixels::Pixmap;

/// Gives a decoded `image` that channel as its alpha, unless all of it is 0.
pub(super) fn take_alpha(file: &[u8], image: &mut Pixmap) {
    let Some((pixels, is_top_down)) = plain_pixels(file, image.texels.len()) else { return };
    if pixels.iter().all(|[.., alpha]| *alpha == 0) {
        return;
    }
    let (width, height) = (image.width() as usize, image.height());
    for (number, stored) in (0..).zip(pixels.chunks(width)) {
        let row = image.row_mut(if is_top_down { number } else { height - 1 - number });
        for (texel, [.., alpha]) in row.iter_mut().zip(stored) {
            *texel = *texel & 0x00ff_ffff | u32::from(*alpha) << 24;
        }
    }
}

/// If they have 32 bits and no compression or masks. Also says whether the top row comes first.
fn plain_pixels(file: &[u8], count: usize) -> Option<(&[[u8; 4]], bool)> {
    const ONE_PLANE_OF_32_BITS: u32 = 1 | 32 << 16;
    let fields: &[[u8; 4]; 6] = file.get(10..)?.as_chunks().0.first_chunk()?;
    let [start, header_bytes, _width, height, depth, compression] = fields.map(u32::from_le_bytes);
    if header_bytes < 40 || depth != ONE_PLANE_OF_32_BITS || compression != 0 {
        return None;
    }
    Some((file.get(start as usize..)?.as_chunks().0.get(..count)?, height.cast_signed() < 0))
}
