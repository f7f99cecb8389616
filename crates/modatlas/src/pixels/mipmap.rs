//! Smaller copies of one cell.

use std::ops::Range;

use super::Pixmap;
use super::color::{LightTable, from_premultiplied, to_premultiplied};
use crate::common::size::Size;
use crate::platform::simd::vectorized;

pub(crate) fn level_size(size: Size, level: u32) -> Size {
    size.map(|side| (side >> level).max(1))
}

/// `image` at `border` from the corner of a larger one, with its edge texels repeated around it.
pub(crate) fn padded(image: &Pixmap, border: u32, [width, height]: Size) -> Pixmap {
    let mut larger = Pixmap::new(width, height);
    if image.texels.is_empty() {
        return larger;
    }
    for y in 0..height {
        let row = image.row(y.saturating_sub(border).min(image.height() - 1));
        let (left, rest) = larger.row_mut(y).split_at_mut(border.min(width) as usize);
        let (middle, right) = rest.split_at_mut(row.len().min(rest.len()));
        left.fill(row[0]);
        middle.copy_from_slice(&row[..middle.len()]);
        right.fill(row[row.len() - 1]);
    }
    larger
}

/// The next level: averages in linear light, weighted by alpha. An odd side's last texel joins
/// the last pair. To `keep_coverage`, alpha is the greatest and not the average.
pub(crate) fn halved(image: &Pixmap, keep_coverage: bool) -> Pixmap {
    let [width, height] = level_size(image.size(), 1);
    let mut smaller = Pixmap::new(width, height);
    for y in 0..height {
        let rows = span(y, height, image.height());
        let squares = if rows.len() == 2 { width - image.width() % 2 } else { 0 };
        if squares > 0 {
            let row = &mut smaller.row_mut(y)[..squares as usize];
            vectorized(
                #[inline(always)]
                || average_squares(image.row(y * 2), image.row(y * 2 + 1), row, keep_coverage),
            );
        }
        for x in squares..width {
            smaller.row_mut(y)[x as usize] = average(image, span(x, width, image.width()), rows.clone(), keep_coverage);
        }
    }
    smaller
}

/// The same for [data](super::TexelKind::Data), whose channels are each averaged alone.
pub(crate) fn halved_data(image: &Pixmap) -> Pixmap {
    let [width, height] = level_size(image.size(), 1);
    Pixmap::from_fn(width, height, |x, y| {
        let (columns, rows) = (span(x, width, image.width()), span(y, height, image.height()));
        let count = (columns.len() * rows.len()) as u32;
        let texels = rows.flat_map(|y| columns.clone().map(move |x| image.get(x, y)));
        let sums = texels.fold([0; 4], |sums, texel| std::array::from_fn(|at| sums[at] + u32::from(texel[at])));
        sums.map(|sum| ((sum + count / 2) / count) as u8)
    })
}

/// Along one side, the texels under one of the next level.
fn span(at: u32, length: u32, full: u32) -> Range<u32> {
    at * 2..if at + 1 == length { full } else { at * 2 + 2 }
}

fn average(image: &Pixmap, columns: Range<u32>, rows: Range<u32>, keep_coverage: bool) -> u32 {
    let weight = 1.0 / (columns.len() * rows.len()) as f32;
    let (mut sum, mut most_opaque) = ([0.0; 4], 0);
    for texel in rows.flat_map(|row| &image.row(row)[columns.start as usize..columns.end as usize]) {
        let light = to_premultiplied(texel.to_le_bytes());
        sum = std::array::from_fn(|channel| sum[channel] + light[channel]);
        most_opaque = most_opaque.max(*texel);
    }
    as_texel(sum.map(|channel| channel * weight), most_opaque, keep_coverage)
}

/// Does what [`average`] does for each 2×2 square, with the same roundings. `row` must start blank.
#[inline(always)]
fn average_squares(upper: &[u32], lower: &[u32], row: &mut [u32], keep_coverage: bool) {
    let table = LightTable::get();
    for ((&[a, b], &[c, d]), texel) in upper.as_chunks().0.iter().zip(lower.as_chunks().0).zip(row) {
        let most_opaque = a.max(b).max(c).max(d);
        if most_opaque >> 24 == 0 {
            continue;
        }
        if a & b & c & d == a | b | c | d {
            *texel = a;
            continue;
        }
        let mut sum = [0.0; 4];
        for corner in [a, b, c, d] {
            let (light, alpha) = (table.opaque(corner), (corner >> 24) as f32 / 255.0);
            sum = std::array::from_fn(|channel| sum[channel] + light[channel] * alpha);
        }
        *texel = as_texel(sum.map(|channel| channel * 0.25), most_opaque, keep_coverage);
    }
}

#[inline(always)]
fn as_texel(light: [f32; 4], most_opaque: u32, keep_coverage: bool) -> u32 {
    let [red, green, blue, alpha] = from_premultiplied(light);
    let alpha = if keep_coverage && alpha > 0 { (most_opaque >> 24) as u8 } else { alpha };
    u32::from_le_bytes([red, green, blue, alpha])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_square_is_averaged_like_any_other_block() {
        let mut random = fastrand::Rng::with_seed(3);
        for [value, alpha] in (0..=u16::MAX).map(u16::to_le_bytes) {
            let flat = Pixmap::from_fn(2, 2, |_, _| [value, !value, value / 2, alpha]);
            let mixed = Pixmap::from_fn(2, 2, |_, _| [value, random.u8(..), random.u8(..), random.u8(..=alpha)]);
            for (image, keep_coverage) in [(&flat, false), (&flat, true), (&mixed, false), (&mixed, true)] {
                let expected = average(image, 0..2, 0..2, keep_coverage);
                assert_eq!(halved(image, keep_coverage).texels, [expected], "{:?}", image.pixels());
            }
        }
    }

    #[test]
    fn padding_repeats_the_nearest_texel() {
        let image = Pixmap::from_fn(3, 2, |x, y| [x as u8, y as u8, 1, 255]);
        for (border, [width, height]) in [(0, [3, 2]), (0, [4, 4]), (2, [8, 7]), (2, [4, 3]), (2, [1, 1])] {
            let nearest = |x: u32, y: u32| image.get(x.saturating_sub(border).min(2), y.saturating_sub(border).min(1));
            assert!(padded(&image, border, [width, height]) == Pixmap::from_fn(width, height, nearest));
        }
    }
}
