//! Making an image smaller by any ratio.

use std::ops::Range;

use super::Pixmap;
use super::color::{LightTable, from_linear};
use crate::common::size::Size;
use crate::platform::simd::vectorized;

/// How many texels are passed over at once when all are hidden.
const RUN: usize = 16;

/// Linear light times alpha, then alpha from 0 to 255, each times the area that it covers. In `f32`, a long sum of
/// one colour would drift from it.
type Sum = [f64; 4];

/// The average of the area under each new texel, in linear light and weighted by alpha. Each side of `size` is from 1
/// to the image's.
pub(crate) fn averaged(image: &Pixmap, [width, height]: Size) -> Pixmap {
    assert!((1..=image.width()).contains(&width) && (1..=image.height()).contains(&height), "it can only shrink");
    let mut smaller = Pixmap::new(width, height);
    let spans: Vec<Coverage> = (0..width).map(|x| Coverage::under(x, width, image.width())).collect();
    let whole_area = f64::from(image.width()) * f64::from(image.height());
    let [mut columns, mut sums] = [image.width(), width].map(|length| vec![[0.0; 4]; length as usize]);
    vectorized(
        #[inline(always)]
        || {
            for y in 0..height {
                let visible = sum_columns(image, &Coverage::under(y, height, image.height()), height, &mut columns);
                let first = spans.partition_point(|span| span.last < visible.start);
                let end = spans.partition_point(|span| span.first < visible.end);
                // In two loops, since each is then simple enough to be done in vectors.
                for (sum, span) in sums[first..end].iter_mut().zip(&spans[first..end]) {
                    *sum = span.sum(&columns, width);
                }
                for (texel, sum) in smaller.row_mut(y)[first..end].iter_mut().zip(&sums[first..end]) {
                    *texel = as_texel(*sum, whole_area);
                }
                columns[visible].fill([0.0; 4]);
            }
        },
    );
    smaller
}

/// The old texels under a new one, along one side.
///
/// Shares are whole numbers, so that none is rounded. From 5 texels to 2, each old one counts 2 and each new one 5: the
/// first new one takes 2, 2 and 1.
struct Coverage {
    first: usize,
    last: usize,
    first_share: f64,
    last_share: f64,
}

impl Coverage {
    fn under(at: u32, new_length: u32, old_length: u32) -> Self {
        let (at, full_share, old_length) = (u64::from(at), u64::from(new_length), u64::from(old_length));
        let (start, end) = (at * old_length, (at + 1) * old_length);
        let (first, last) = (start / full_share, (end - 1) / full_share);
        Self {
            first: first as usize,
            last: last as usize,
            first_share: ((first + 1) * full_share - start) as f64,
            // A lone texel must not count twice.
            last_share: if last == first { 0.0 } else { (end - last * full_share) as f64 },
        }
    }

    #[inline(always)]
    fn sum(&self, columns: &[Sum], full_share: u32) -> Sum {
        let mut sum = [0.0; 4];
        add(&mut sum, columns[self.first], self.first_share);
        for &column in columns.get(self.first + 1..self.last).unwrap_or_default() {
            add(&mut sum, column, full_share.into());
        }
        add(&mut sum, columns[self.last], self.last_share);
        sum
    }
}

/// Adds each of the `rows` to `columns`, and returns a range outside which nothing was added.
#[inline(always)]
fn sum_columns(image: &Pixmap, rows: &Coverage, full_share: u32, columns: &mut [Sum]) -> Range<usize> {
    let table = LightTable::get();
    let (mut start, mut end) = (columns.len(), 0);
    for y in rows.first..=rows.last {
        let share = match y {
            _ if y == rows.first => rows.first_share,
            _ if y == rows.last => rows.last_share,
            _ => full_share.into(),
        };
        for (number, (run, sums)) in image.row(y as u32).chunks(RUN).zip(columns.chunks_mut(RUN)).enumerate() {
            if <&[u32; RUN]>::try_from(run).is_ok_and(|run| run.iter().fold(0, |any, texel| any | texel) >> 24 == 0) {
                continue;
            }
            (start, end) = (start.min(number * RUN), end.max(number * RUN + run.len()));
            for (texel, sum) in run.iter().zip(sums) {
                add(sum, table.opaque(*texel).map(f64::from), f64::from(texel >> 24) * share);
            }
        }
    }
    start.min(end)..end
}

#[inline(always)]
fn add(sum: &mut Sum, part: Sum, weight: f64) {
    *sum = std::array::from_fn(|channel| sum[channel] + part[channel] * weight);
}

#[inline(always)]
fn as_texel(sum: Sum, whole_area: f64) -> u32 {
    if sum[3] * 2.0 < whole_area {
        return 0;
    }
    let per_alpha = 1.0 / sum[3];
    let [red, green, blue, _] = from_linear(sum.map(|channel| (channel * per_alpha) as f32));
    u32::from_le_bytes([red, green, blue, (sum[3] / whole_area + 0.5) as u8])
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::pixels::color::to_linear;

    /// Hidden texels come in runs, and have colours.
    fn random_image(random: &mut Rng) -> Pixmap {
        let mut is_hidden = random.bool();
        Pixmap::from_fn(random.u32(1..70), random.u32(1..12), |_, _| {
            is_hidden ^= random.u8(..30) == 0;
            [random.u8(..), random.u8(..), random.u8(..), if is_hidden { 0 } else { random.u8(..) }]
        })
    }

    /// Enlarges the image until each new texel covers whole ones.
    fn naive(image: &Pixmap, [width, height]: Size) -> Pixmap {
        let [across, down] = image.size();
        Pixmap::from_fn(width, height, |x, y| {
            let (mut light, mut alpha) = ([0.0; 4], 0);
            for at in 0..across * down {
                let pixel = image.get((x * across + at % across) / width, (y * down + at / across) / height);
                light = std::array::from_fn(|it| light[it] + f64::from(to_linear(pixel)[it]) * f64::from(pixel[3]));
                alpha += u32::from(pixel[3]);
            }
            let [red, green, blue, _] = from_linear(light.map(|channel| (channel / f64::from(alpha)) as f32));
            match (2 * alpha + across * down) / (2 * across * down) {
                0 => [0; 4],
                alpha => [red, green, blue, alpha as u8],
            }
        })
    }

    #[test]
    fn any_ratio_gives_the_naive_average_whatever_the_hidden_colours() {
        let mut random = Rng::with_seed(1);
        for _ in 0..300 {
            let mut image = random_image(&mut random);
            let size = image.size().map(|side| random.u32(1..=side));
            let smaller = averaged(&image, size);
            assert!(smaller == naive(&image, size), "{image:?} to {size:?}");
            image.pixels_mut().iter_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = [0; 4]);
            assert!(smaller == averaged(&image, size), "{image:?} to {size:?}");
        }
    }

    #[test]
    fn a_flat_colour_stays_and_a_hidden_one_is_cleared() {
        let check = |pixel: [u8; 4], [width, height]: Size, size| {
            let smaller = averaged(&Pixmap::from_fn(width, height, |_, _| pixel), size);
            let expected = if pixel[3] == 0 { [0; 4] } else { pixel };
            assert!(smaller.pixels().iter().all(|&found| found == expected), "{pixel:?}");
        };
        for [value, alpha] in (0..=u16::MAX).map(u16::to_le_bytes) {
            check([value, !value, value / 2, alpha], [5, 3], [3, 2]);
        }
        check([254, 1, 130, 77], [1_000_003, 1], [2, 1]);
        check([254, 1, 130, 77], [1, 1_000_003], [1, 2]);
    }

    #[test]
    fn an_enlarged_image_comes_back() {
        let mut random = Rng::with_seed(2);
        for _ in 0..100 {
            let (mut image, across, down) = (random_image(&mut random), random.u32(1..6), random.u32(1..6));
            let larger =
                Pixmap::from_fn(image.width() * across, image.height() * down, |x, y| image.get(x / across, y / down));
            image.pixels_mut().iter_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = [0; 4]);
            assert!(averaged(&larger, image.size()) == image, "{larger:?} to {image:?}");
        }
    }
}
