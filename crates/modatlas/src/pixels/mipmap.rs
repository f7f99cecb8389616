//! Smaller copies of one cell.

use super::Pixmap;
use super::color::{from_premultiplied, to_premultiplied};
use crate::common::size::Size;

pub(crate) fn level_size(size: Size, level: u32) -> Size {
    size.map(|side| (side >> level).max(1))
}

/// `image` at `border` from the corner of a larger one, with its edge texels repeated around it.
pub(crate) fn padded(image: &Pixmap, border: u32, [width, height]: Size) -> Pixmap {
    let inside = |at: u32, length: u32| at.saturating_sub(border).min(length - 1);
    Pixmap::from_fn(width, height, |x, y| image.get(inside(x, image.width()), inside(y, image.height())))
}

/// The next level: averages in linear light, weighted by alpha. An odd side's last texel joins
/// the last pair. To `keep_coverage`, alpha is the greatest and not the average.
pub(crate) fn halved(image: &Pixmap, keep_coverage: bool) -> Pixmap {
    let [width, height] = level_size(image.size(), 1);
    let span = |at: u32, length: u32, full: u32| at * 2..if at + 1 == length { full } else { at * 2 + 2 };
    Pixmap::from_fn(width, height, |x, y| {
        let (columns, rows) = (span(x, width, image.width()), span(y, height, image.height()));
        let weight = 1.0 / (columns.len() * rows.len()) as f32;
        let (mut sum, mut most_opaque) = ([0.0; 4], 0);
        for texel in rows.flat_map(|row| &image.row(row)[columns.start as usize..columns.end as usize]) {
            let light = to_premultiplied(texel.to_le_bytes());
            sum = std::array::from_fn(|channel| sum[channel] + light[channel]);
            most_opaque = most_opaque.max(texel.to_le_bytes()[3]);
        }
        let [red, green, blue, alpha] = from_premultiplied(sum.map(|channel| channel * weight));
        [red, green, blue, if keep_coverage && alpha > 0 { most_opaque } else { alpha }]
    })
}
