//! The half of an ETC2 block that holds alpha.

use std::array::from_fn;
use std::sync::LazyLock;

use crate::pixels::blocks::tile::{Tile, decoded_by};

/// The format's tables of steps, as the decoder has them. An alpha is `base + scale * step`, clamped.
///
/// They are read from the last texel, since with 32-bit pointers that decoder loses the first six texels' indices.
static TABLES: LazyLock<[[i16; 8]; 16]> = LazyLock::new(|| {
    let decode = |half: u64| decoded_by(|texels| texture2ddecoder::decode_etc2_a8_block(&half.to_be_bytes(), texels));
    from_fn(|table| from_fn(|index| i16::from(decode(pack(128, 1, table as u8, [index as u8; 16]))[15][3]) - 128))
});

/// The best of the tables, each stretched over the tile's alphas. A hidden texel stays at 0.
#[inline(always)]
pub(super) fn encode(tile: &Tile) -> u64 {
    let alphas: [i16; 16] = from_fn(|at| tile[at][3].into());
    let (lowest, highest) = (alphas.into_iter().fold(255, i16::min), alphas.into_iter().fold(0, i16::max));
    if lowest == highest {
        // This table has a step of 0.
        return pack(highest as u8, 1, 13, [4; 16]);
    }
    let (mut least, mut best) = (i32::MAX, (0, 0, 0, [0; 16]));
    for (steps, table) in TABLES.iter().zip(0..) {
        let (down, up) = (-steps[3], steps[7]);
        let rounding = if lowest == 0 || highest == 255 { down + up - 1 } else { (down + up) / 2 };
        let scale = ((highest - lowest + rounding) / (down + up)).max(1);
        let base = match (lowest, highest) {
            (0, _) => highest - scale * up,
            (_, 255) => lowest + scale * down,
            _ => (lowest + highest + scale * (down - up) + 1) / 2,
        };
        let base = base.clamp(0, 255);
        // A distance, above the index that gives it.
        let mut nearest = [i16::MAX; 16];
        for (step, index) in steps.iter().zip(0..) {
            let value = (base + scale * step).clamp(0, 255);
            for (nearest, alpha) in nearest.iter_mut().zip(alphas) {
                *nearest = (*nearest).min((alpha - value).abs() << 3 | index);
            }
        }
        let error = nearest.iter().map(|found| i32::from(found >> 3).pow(2)).sum();
        if error < least {
            (least, best) = (error, (base as u8, scale as u8, table, nearest));
        }
    }
    pack(best.0, best.1, best.2, best.3.map(|found| found as u8 & 7))
}

/// Column by column, as [`encode`] takes them.
pub(super) fn decode(half: u64) -> [u8; 16] {
    let [base, scale_and_table, ..] = half.to_be_bytes();
    let (scale, steps) = (i16::from(scale_and_table >> 4), TABLES[usize::from(scale_and_table & 15)]);
    from_fn(|at| (i16::from(base) + scale * steps[(half >> (45 - 3 * at) & 7) as usize]).clamp(0, 255) as u8)
}

fn pack(base: u8, scale: u8, table: u8, indices: [u8; 16]) -> u64 {
    let head = u64::from(base) << 8 | u64::from(scale << 4 | table);
    indices.into_iter().fold(head, |bits, index| bits << 3 | u64::from(index))
}
