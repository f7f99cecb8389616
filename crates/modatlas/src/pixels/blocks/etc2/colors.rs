//! What all of ETC2's modes do with a tile's colours.

use crate::pixels::blocks::lanes::{Lanes, dot, lanes, max, min};

pub(super) type Color = [f32; 3];

/// A tile by channel, in the format's order: column by column.
pub(super) struct Colors {
    pub channels: [Lanes; 3],
    pub weights: Lanes,
}

/// The half of a block that holds colour.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub bits: u64,
    pub error: f32,
}

impl Colors {
    /// Of the texels whose `members` are 1.
    #[inline(always)]
    pub fn mean(&self, members: &Lanes) -> Color {
        let weights = lanes(|at| self.weights[at] * members[at]);
        let share = 1.0 / dot(&weights, &[1.0; 16]).max(1e-6);
        let [red, green, blue] = &self.channels;
        [dot(red, &weights) * share, dot(green, &weights) * share, dot(blue, &weights) * share]
    }

    /// The error and the indices if each texel takes the nearest of its four `paints`, which are given by channel.
    #[inline(always)]
    pub fn nearest(&self, paints: impl Fn(usize, usize, usize) -> f32) -> Fit {
        let (mut errors, mut indices) = ([f32::MAX; 16], [0_u32; 16]);
        for index in 0..4 {
            let mut found = [0.0; 16];
            for (channel, values) in self.channels.iter().enumerate() {
                found = lanes(|at| found[at] + (min(max(paints(index, channel, at), 0.0), 255.0) - values[at]).powi(2));
            }
            for at in 0..16 {
                indices[at] = if found[at] < errors[at] { index as u32 } else { indices[at] };
            }
            errors = lanes(|at| min(found[at], errors[at]));
        }
        // All their high bits lie above all their low ones.
        let bits = (0..16).fold(0, |bits, at| bits | (indices[at] >> 1 << 16 | indices[at] & 1) << at);
        Fit { bits: bits.into(), error: dot(&errors, &self.weights) }
    }
}

/// The nearest code of so many `bits`.
#[inline(always)]
pub(super) fn narrow(value: f32, bits: u32) -> u8 {
    (value.clamp(0.0, 255.0) * (((1 << bits) - 1) as f32 / 255.0) + 0.5) as u8
}

#[inline(always)]
pub(super) fn widen(code: u8, bits: u32) -> f32 {
    f32::from(code << (8 - bits) | code >> (2 * bits - 8))
}
