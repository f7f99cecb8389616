//! ASTC. A block that shows a hidden texel gives way to one in which alpha has a line of its own.

use std::array::from_fn;
use std::sync::LazyLock;

use super::line::{Line, Spread};
use super::tile::{Bits, Block, Tile, decoded_by, leaks};
use crate::platform::encoders;

/// For each value, the nearest of the 48 codes that there is room for. A code is a digit of base 3 above four bits.
static CODES: LazyLock<[u8; 256]> = LazyLock::new(|| {
    from_fn(|value| (0..48).min_by_key(|&code| widen(code).abs_diff(value as u8)).expect("there are codes"))
});

pub(super) fn encode(tile: &Tile) -> Block {
    let block = encoders::astc(tile);
    if tile.iter().any(|texel| texel[3] == 0) && leaks(tile, &decode(&block)) {
        with_separate_alpha(tile)
    } else {
        block
    }
}

pub(super) fn decode(block: &Block) -> Tile {
    decoded_by(|texels| texture2ddecoder::decode_astc_block(block, 4, 4, texels))
}

fn with_separate_alpha(tile: &Tile) -> Block {
    let spread = Spread::new(tile);
    let snap = |value| widen(CODES[usize::from(value)]);
    let color = spread.color_line(2, snap);
    // With the brighter end first, the decoder would apply "blue contraction".
    let [first, second] = color.ends.map(|end| end.into_iter().map(u32::from).sum::<u32>());
    pack(if first > second { color.reversed() } else { color }, spread.alpha_line(2, snap))
}

fn pack(color: Line<3>, alpha: Line<1>) -> Block {
    let mut bits = Bits::default();
    // The mode is two planes of 4×4 steps of two bits. There is one partition, whose ends are plain RGBA.
    for (field, length) in [(0x42, 8), (0b100, 3), (0, 2), (12, 4)] {
        bits.push(field, length);
    }
    let ends = [0, 1].map(|end| [color.ends[end][0], color.ends[end][1], color.ends[end][2], alpha.ends[end][0]]);
    let codes: [u8; 8] = from_fn(|at| CODES[usize::from(ends[at % 2][at / 2])]);
    for group in codes.chunks(5) {
        // Five digits share a byte, which is spread between their codes' bits.
        let mut digits = join_digits(from_fn(|at| group.get(at).map_or(0, |code| code >> 4)));
        for (code, length) in group.iter().zip([2, 2, 1, 2, 1]) {
            bits.push(code & 0xf, 4);
            bits.push(digits & ((1 << length) - 1), length);
            digits >>= length;
        }
    }
    // The second plane is alpha's.
    bits.push(3, 2);

    let mut steps = Bits::default();
    color.steps.into_iter().zip(alpha.steps).for_each(|(color, alpha)| steps.push(alpha << 2 | color, 4));
    (bits.value | steps.value.reverse_bits()).to_le_bytes()
}

/// The specification's "color unquantization", for 48 levels.
fn widen(code: u8) -> u8 {
    let (digit, bits) = (u16::from(code >> 4), u16::from(code >> 1 & 7));
    let value = ((digit * 22 + (bits << 6 | bits)) >> 2) as u8;
    if code & 1 == 0 { value } else { !value }
}

/// The inverse of the specification's decoding of five "trits".
fn join_digits([a, b, c, d, e]: [u8; 5]) -> u8 {
    let low = match (b, c) {
        (2, 2) => 0b1100 | a,
        (_, 2) => b << 4 | a << 2 | 0b11,
        _ => c << 4 | b << 2 | a,
    };
    match (d, e) {
        (2, 2) => (low >> 2) << 5 | 0b11100 | low & 0b11,
        (_, 2) => d << 7 | 0b11 << 5 | low,
        _ => e << 7 | d << 5 | low,
    }
}
