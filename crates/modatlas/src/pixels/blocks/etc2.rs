//! ETC2. A block's first half holds only alpha, so one that shows a hidden texel has that half made again.

use std::array::from_fn;
use std::sync::LazyLock;

use super::tile::{Block, Tile, decoded_by, leaks};
use crate::platform::encoders;

/// The format's tables of steps, as the decoder has them. An alpha is `base + scale * step`, clamped.
static TABLES: LazyLock<[[i16; 8]; 16]> = LazyLock::new(|| {
    let step = |table, index| i16::from(decode_alpha(&pack(128, 1, table, [index; 16]))[0][3]) - 128;
    from_fn(|table| from_fn(|index| step(table as u8, index as u8)))
});

pub(super) fn encode(tile: &Tile) -> Block {
    let mut block = encoders::etc2(tile);
    if tile.iter().any(|texel| texel[3] == 0) && leaks(tile, &decode_alpha(&block)) {
        block[..8].copy_from_slice(&alpha_from_zero(tile));
    }
    block
}

pub(super) fn decode(block: &Block) -> Tile {
    decoded_by(|texels| texture2ddecoder::decode_etc2_rgba8_block(block, texels))
}

fn decode_alpha(half: &[u8]) -> Tile {
    decoded_by(|texels| texture2ddecoder::decode_etc2_a8_block(half, texels))
}

/// The best of the tables, each stretched from 0 or below to the tile's highest alpha.
fn alpha_from_zero(tile: &Tile) -> [u8; 8] {
    // The format counts texels by column.
    let alphas: [i16; 16] = from_fn(|at| tile[at % 4 * 4 + at / 4][3].into());
    let highest = alphas.into_iter().fold(1, i16::max);
    let fits = TABLES.iter().zip(0..).map(|(steps, table)| {
        let (down, up) = (-steps[3], steps[7]);
        let scale = (highest + down + up - 1) / (down + up);
        let base = (highest - scale * up).max(0);
        // A distance, above the index that gives it.
        let mut nearest = [i16::MAX; 16];
        for (step, index) in steps.iter().zip(0..) {
            let value = (base + scale * step).clamp(0, 255);
            nearest = from_fn(|at| nearest[at].min((alphas[at] - value).abs() << 3 | index));
        }
        let error: i32 = nearest.iter().map(|found| i32::from(found >> 3).pow(2)).sum();
        (error, base as u8, scale as u8, table, nearest)
    });
    let (_, base, scale, table, nearest) = fits.min_by_key(|fit| fit.0).expect("there are tables");
    pack(base, scale, table, nearest.map(|found| found as u8 & 7))
}

fn pack(base: u8, scale: u8, table: u8, indices: [u8; 16]) -> [u8; 8] {
    let head = u64::from(base) << 8 | u64::from(scale << 4 | table);
    indices.into_iter().fold(head, |bits, index| bits << 3 | u64::from(index)).to_be_bytes()
}
