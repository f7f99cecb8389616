//! ETC2. A tile's colours are two halves that each vary in brightness, or else a gradient or two hues.

mod alpha;
mod colors;
mod escapes;
mod halves;

use std::array::from_fn;

use self::colors::Colors;
use super::lanes::{channels, weights};
use super::tile::{Block, GOOD, Tile, decoded_by};
use crate::platform::simd::vectorized;

/// A tile's sum of squared errors from which two hues are worth their time.
const FOR_HUES: f32 = 3000.0;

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
    let colors = decoded_by(|texels| texture2ddecoder::decode_etc2_rgb_block(&block[8..], texels));
    let alphas = alpha::decode((u128::from_be_bytes(*block) >> 64) as u64);
    from_fn(|at| {
        let [red, green, blue, _] = colors[at];
        [red, green, blue, alphas[at % 4 * 4 + at / 4]]
    })
}
