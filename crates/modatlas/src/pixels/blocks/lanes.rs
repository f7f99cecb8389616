//! Arithmetic on all of a tile's texels at once. It is all inlined, for `vectorized`.

use std::array::from_fn;

use super::tile::{HIDDEN, Tile};

/// A sum with this has no fraction, and its low bits hold the other number. That is faster than rounding, and than a cast.
const WHOLE: f32 = (1 << 23) as f32;

/// A number for each texel.
pub(super) type Lanes = [f32; 16];

#[inline(always)]
pub(super) fn channels(tile: &Tile) -> [Lanes; 4] {
    let mut channels = [[0.0; 16]; 4];
    for (channel, values) in channels.iter_mut().enumerate() {
        *values = lanes(|at| (u32::from_le_bytes(tile[at]) >> (8 * channel) & 0xff) as f32);
    }
    channels
}

/// How much an error in each texel's colour counts.
#[inline(always)]
pub(super) fn weights(alphas: &Lanes) -> Lanes {
    lanes(|at| max(alphas[at] * (1.0 / 255.0), HIDDEN).powi(2))
}

/// Where each texel lies on the axis of most variance. Those with any weight lie from 0 to 1.
#[inline(always)]
pub(super) fn places<const N: usize>(channels: &[Lanes; N], weights: &Lanes) -> Lanes {
    let total = dot(weights, &[1.0; 16]);
    let (mut offsets, mut weighted, mut variances) = (*channels, *channels, [0.0; N]);
    for channel in 0..N {
        let mean = dot(&channels[channel], weights) / total;
        offsets[channel] = lanes(|at| channels[channel][at] - mean);
        weighted[channel] = lanes(|at| offsets[channel][at] * weights[at]);
        variances[channel] = dot(&weighted[channel], &offsets[channel]);
    }
    // Power iteration, from the channel that varies most.
    let mut along = offsets[(0..N).fold(0, |most, next| if variances[next] > variances[most] { next } else { most })];
    let scale = 1.0 / variances.iter().sum::<f32>().max(1e-3);
    for _ in 0..2 {
        let mut axis = [0.0; N];
        for channel in 0..N {
            axis[channel] = dot(&weighted[channel], &along) * scale;
        }
        along = project(&offsets, [0.0; N], axis);
    }
    let [least, most] = range(&lanes(|at| if weights[at] > 0.0 { along[at] } else { 0.0 }));
    let scale = 1.0 / max(most - least, 1e-3);
    lanes(|at| (along[at] - least) * scale)
}

/// The values at steps 0 and `last` that fit best, by least squares.
#[inline(always)]
pub(super) fn regress<const N: usize>(
    channels: &[Lanes; N],
    weights: &Lanes,
    steps: &Lanes,
    last: f32,
) -> [[f32; N]; 2] {
    let total = dot(weights, &[1.0; 16]);
    let middle = dot(steps, weights) / total;
    let weighted = lanes(|at| (steps[at] - middle) * weights[at]);
    // The floor keeps the line level when all take one step.
    let variance = dot(&weighted, steps).max(0.01);
    let mut ends = [[0.0; N]; 2];
    for (channel, values) in channels.iter().enumerate() {
        let (mean, slope) = (dot(values, weights) / total, dot(&weighted, values) / variance);
        (ends[0][channel], ends[1][channel]) = (mean - slope * middle, mean + slope * (last - middle));
    }
    ends
}

#[inline(always)]
pub(super) fn lanes(value: impl Fn(usize) -> f32) -> Lanes {
    let mut lanes = [0.0; 16];
    for (at, lane) in lanes.iter_mut().enumerate() {
        *lane = value(at);
    }
    lanes
}

#[inline(always)]
pub(super) fn project<const N: usize>(channels: &[Lanes; N], origin: [f32; N], direction: [f32; N]) -> Lanes {
    let mut sums = [0.0; 16];
    for channel in 0..N {
        sums = lanes(|at| sums[at] + (channels[channel][at] - origin[channel]) * direction[channel]);
    }
    sums
}

#[inline(always)]
pub(super) fn round(step: f32, last: f32) -> f32 {
    min(max(step, 0.0), last) + WHOLE - WHOLE
}

/// What [`round`] has given.
#[inline(always)]
pub(super) fn as_bytes(steps: &Lanes) -> [u8; 16] {
    let mut bytes = [0; 16];
    for (byte, step) in bytes.iter_mut().zip(steps) {
        *byte = (step + WHOLE).to_bits() as u8;
    }
    bytes
}

#[inline(always)]
pub(super) fn dot(a: &Lanes, b: &Lanes) -> f32 {
    reduce(&lanes(|at| a[at] * b[at]), |a, b| a + b)
}

#[inline(always)]
pub(super) fn range(values: &Lanes) -> [f32; 2] {
    [reduce(values, min), reduce(values, max)]
}

/// Unlike the standard ones, these ignore NaN, and so are one instruction.
#[inline(always)]
pub(super) fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// By halves, since the compiler may not reorder floats to use vectors.
#[inline(always)]
fn reduce(values: &Lanes, join: impl Fn(f32, f32) -> f32) -> f32 {
    let half: [f32; 8] = from_fn(|at| join(values[at], values[at + 8]));
    let quarter: [f32; 4] = from_fn(|at| join(half[at], half[at + 4]));
    join(join(quarter[0], quarter[2]), join(quarter[1], quarter[3]))
}
