//! Pixels whose numbers are not colours: plain data, and normals.

use fast_image_resize::FilterType;
use fast_image_resize::pixels::U8x4;

use super::blend::{Blend, Placed};
use super::geometry;
use crate::common::size::Size;
use crate::pixels::{Filter, Pixmap, TexelKind};

/// The normal that faces the viewer.
const FLAT: [u8; 4] = [128, 128, 255, 255];

/// What an editor has left under alpha 0 is no normal, but a map may keep another number in its alpha.
fn is_normal([x, y, z, alpha]: [u8; 4]) -> bool {
    let squared_length = || [x, y, z].map(|part| (i32::from(part) - 128).pow(2)).into_iter().sum::<i32>();
    alpha > 0 || z >= 128 && (112 * 112..144 * 144).contains(&squared_length())
}

fn or_flat(texel: [u8; 4], kind: TexelKind) -> [u8; 4] {
    if kind != TexelKind::Normal || is_normal(texel) { texel } else { FLAT }
}

/// Makes it flat wherever it has no normal.
pub(crate) fn fill_normals(image: &mut Pixmap) {
    image.pixels_mut().iter_mut().filter(|texel| !is_normal(**texel)).for_each(|texel| *texel = FLAT);
}

/// Mirrors each normal left to right if asked, and then turns it clockwise. Green is up.
pub(crate) fn turn_normals(image: &mut Pixmap, is_mirrored: bool, quarters: u8) {
    for texel in image.pixels_mut().iter_mut().filter(|texel| is_normal(**texel)) {
        let [x, y, z, alpha] = *texel;
        let [x, y] = (0..quarters).fold([if is_mirrored { !x } else { x }, y], |[x, y], _| [y, !x]);
        *texel = [x, y, z, alpha];
    }
}

/// Each channel is resampled by itself.
pub(crate) fn resized(image: &Pixmap, size: Size, filter: Filter, kind: TexelKind) -> Pixmap {
    if filter == Filter::Nearest || image.size() == size {
        return geometry::resized(image, size, Filter::Nearest);
    }
    if let Some(between) = geometry::size_on_the_way(image.size(), size) {
        return resized(&resized(image, between, filter, kind), size, filter, kind);
    }
    let shrinks = size[0] <= image.width() && size[1] <= image.height();
    let kernel = if shrinks { FilterType::Box } else { FilterType::Bilinear };
    let target = geometry::convolved(image, |&texel| U8x4::new(or_flat(texel, kind)), size, kernel);
    Pixmap::from_texels(size, target.pixels().iter().map(|texel| u32::from_le_bytes(texel.0)).collect())
}

/// The map of a composite, from each overlay's colour and map. A map counts as far as its colour covers what is below.
/// An overlay that only adds light, or takes some away, counts where nothing is below.
pub(crate) fn composite([width, height]: Size, overlays: &[(Placed, &Pixmap)], kind: TexelKind) -> Pixmap {
    let mut result = Pixmap::new(width, height);
    let mut sums = vec![([0.0_f32; 4], 0.0_f32); width as usize];
    for y in 0..height {
        sums.fill(([0.0; 4], 0.0));
        for (Placed { image, at: [left, top], blend }, map) in overlays {
            let Some(row) = u32::try_from(i64::from(y) - top).ok().filter(|&row| row < image.height()) else {
                continue;
            };
            let above = (0..).zip(image.row(row)).skip((-left).max(0) as usize);
            for ((sum, covered), (x, color)) in sums.iter_mut().skip((*left).max(0) as usize).zip(above) {
                let texel = or_flat(if map.size() == image.size() { map.get(x, row) } else { [0; 4] }, kind);
                let alpha = (color >> 24) as f32 / 255.0;
                let (kept, added) =
                    if *blend == Blend::Normal { (1.0 - alpha, alpha) } else { (1.0, alpha * (1.0 - *covered)) };
                *sum = std::array::from_fn(|channel| sum[channel] * kept + f32::from(texel[channel]) * added);
                *covered = *covered * kept + added;
            }
        }
        for (texel, (sum, covered)) in
            result.row_mut(y).iter_mut().zip(&sums).filter(|(_, (_, covered))| *covered > 0.0)
        {
            *texel = u32::from_le_bytes(sum.map(|channel| (channel / covered + 0.5) as u8));
        }
    }
    result
}
