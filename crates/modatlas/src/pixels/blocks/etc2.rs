//! ETC2. A tile's colours are two halves that each vary in brightness, or else a gradient or two hues.

mod alpha;
mod escapes;
mod halves;

use std::array::from_fn;

use super::lanes::{Lanes, channels, dot, lanes, weights};
use super::tile::{Block, GOOD, Tile, decoded_by};
use crate::platform::simd::vectorized;

/// A tile's sum of squared errors from which two hues are worth their time.
const FOR_HUES: f32 = 3000.0;

type Color = [f32; 3];

/// A tile by channel, in the format's order: column by column.
struct Colors {
    channels: [Lanes; 3],
    weights: Lanes,
}

/// The half of a block that holds colour.
#[derive(Clone, Copy)]
struct Fit {
    bits: u64,
    error: f32,
}

pub(super) fn encode(tile: &Tile) -> Block {
    let tile: Tile = from_fn(|at| tile[at % 4 * 4 + at / 4]);
    vectorized(
        #[inline(always)]
        || {
            let [red, green, blue, alphas] = channels(&tile);
            let colors = Colors { channels: [red, green, blue], weights: weights(&alphas) };
            let mut best = halves::fit(&colors);
            if best.error > GOOD / 4.0 {
                best = escapes::gradient(&colors, best.error).unwrap_or(best);
            }
            if best.error > FOR_HUES {
                best = escapes::two_hues(&colors, best.error).unwrap_or(best);
            }
            (u128::from(alpha::encode(&tile)) << 64 | u128::from(best.bits)).to_be_bytes()
        },
    )
}

pub(super) fn decode(block: &Block) -> Tile {
    decoded_by(|texels| texture2ddecoder::decode_etc2_rgba8_block(block, texels))
}

impl Colors {
    /// Of the texels whose `members` are 1.
    #[inline(always)]
    fn mean(&self, members: &Lanes) -> Color {
        let weights = lanes(|at| self.weights[at] * members[at]);
        let share = 1.0 / dot(&weights, &[1.0; 16]).max(1e-6);
        let [red, green, blue] = &self.channels;
        [dot(red, &weights) * share, dot(green, &weights) * share, dot(blue, &weights) * share]
    }

    /// The error and the indices if each texel takes the nearest of its four `paints`, which are given by channel.
    #[inline(always)]
    fn nearest(&self, paints: impl Fn(usize, usize, usize) -> f32) -> Fit {
        let (mut errors, mut indices) = ([f32::MAX; 16], [0_u32; 16]);
        for index in 0..4 {
            let mut found = [0.0; 16];
            for (channel, values) in self.channels.iter().enumerate() {
                found = lanes(|at| found[at] + (paints(index, channel, at).clamp(0.0, 255.0) - values[at]).powi(2));
            }
            for at in 0..16 {
                indices[at] = if found[at] < errors[at] { index as u32 } else { indices[at] };
            }
            errors = lanes(|at| if found[at] < errors[at] { found[at] } else { errors[at] });
        }
        // All their high bits lie above all their low ones.
        let bits = (0..16).fold(0, |bits, at| bits | (indices[at] >> 1 << 16 | indices[at] & 1) << at);
        Fit { bits: bits.into(), error: dot(&errors, &self.weights) }
    }
}

/// The nearest code of so many `bits`.
#[inline(always)]
fn narrow(value: f32, bits: u32) -> u8 {
    (value.clamp(0.0, 255.0) * (((1 << bits) - 1) as f32 / 255.0) + 0.5) as u8
}

#[inline(always)]
fn widen(code: u8, bits: u32) -> f32 {
    f32::from(code << (8 - bits) | code >> (2 * bits - 8))
}
