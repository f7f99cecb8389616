//! Which way of dividing a tile into subsets suits it.

use std::array::from_fn;

use super::lanes::{Lanes, lanes};

/// A bit for each texel of each subset.
pub(super) type Partition = [u16; 3];

/// For every choice of texels in each row, the sums of the four channels, of their ten products, and of ones.
pub(super) struct Moments([[Lanes; 16]; 4]);

impl Moments {
    #[inline(always)]
    pub fn new(channels: &[Lanes; 4]) -> Self {
        let mut rows = [[[0.0; 16]; 16]; 4];
        for at in 0..16 {
            let (row, bit) = (&mut rows[at / 4], 1 << (at % 4));
            let [r, g, b, a] = from_fn(|channel| channels[channel][at]);
            let texel = [r, g, b, a, r * r, g * g, b * b, a * a, r * g, r * b, r * a, g * b, g * a, b * a, 1.0, 0.0];
            for others in 0..bit {
                row[bit | others] = lanes(|moment| row[others][moment] + texel[moment]);
            }
        }
        Self(rows)
    }

    /// An estimate of each partition's error, with a line through each of its `count` subsets.
    #[inline(always)]
    pub fn errors(&self, partitions: &[Partition; 64], count: usize) -> [f32; 64] {
        let (mut errors, mut sums) = ([0.0; 64], [[0.0; 16]; 64]);
        // As one loop, this compiles to much slower vectors.
        for subset in 0..count {
            for (sums, partition) in sums.iter_mut().zip(partitions) {
                let [a, b, c, d] = from_fn(|y| &self.0[y][usize::from(partition[subset] >> (4 * y) & 0xf)]);
                *sums = lanes(|moment| a[moment] + b[moment] + c[moment] + d[moment]);
            }
            for (error, sums) in errors.iter_mut().zip(&sums) {
                *error += off_line(sums);
            }
        }
        errors
    }
}

/// The number of the least of `errors`.
#[inline(always)]
pub(super) fn least(errors: &[f32]) -> usize {
    let ranked = errors.iter().zip(0..).map(|(&error, number)| (error as i32) << 6 | number);
    (ranked.fold(i32::MAX, i32::min) & 63) as usize
}

/// The variance that the best line through some texels leaves.
#[inline(always)]
fn off_line(&[r, g, b, a, rr, gg, bb, aa, rg, rb, ra, gb, ga, ba, count, _]: &Lanes) -> f32 {
    let share = 1.0 / count;
    let centered = |product: f32, x: f32, y: f32| product - x * y * share;
    let [rr, gg, bb, aa] = [centered(rr, r, r), centered(gg, g, g), centered(bb, b, b), centered(aa, a, a)];
    let [rg, rb, ra] = [centered(rg, r, g), centered(rb, r, b), centered(ra, r, a)];
    let [gb, ga, ba] = [centered(gb, g, b), centered(ga, g, a), centered(ba, b, a)];
    let variance = rr + gg + bb + aa;
    let mixed = rg * rg + rb * rb + ra * ra + gb * gb + ga * ga + ba * ba;
    let squares = rr * rr + gg * gg + bb * bb + aa * aa + 2.0 * mixed;
    // The covariance's greatest eigenvalue, exactly so if the texels lie in a plane.
    let along = (variance + (2.0 * squares - variance * variance).max(0.0).sqrt()) / 2.0;
    // The steps along the line miss a little too.
    variance - 0.97 * along
}
