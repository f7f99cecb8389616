//! The 4×4 texels of one block, and the bits that stand for them.

/// RGBA texels, row by row.
pub(super) type Tile = [[u8; 4]; 16];

pub(super) type Block = [u8; 16];

/// A tile's sum of squared errors below which nothing more is tried: about 45 dB.
pub(super) const GOOD: f32 = 100.0;

/// The alpha that a hidden texel's colour counts as, since filtering mixes it in.
pub(super) const HIDDEN: f32 = 0.125;

/// A bit for each texel that passes the `test`.
pub(super) fn texels_where(tile: &Tile, test: impl Fn([u8; 4]) -> bool) -> u16 {
    (0..16).fold(0, |bits, at| bits | u16::from(test(tile[at])) << at)
}

#[inline(always)]
pub(super) fn is_opaque(tile: &Tile) -> bool {
    tile.iter().all(|texel| texel[3] == 255)
}

/// Runs one of `texture2ddecoder`'s functions, which write BGRA.
pub(super) fn decoded_by(decode: impl FnOnce(&mut [u32])) -> Tile {
    let mut texels = [0; 16];
    decode(&mut texels);
    bytemuck::cast(texels.map(|bgra| bgra.swap_bytes().rotate_right(8)))
}

/// Fills a block from its lowest bit.
#[derive(Default)]
pub(super) struct Bits {
    pub value: u128,
    pub length: u32,
}

impl Bits {
    /// Steps of which the first is stored without its top bit.
    #[inline(always)]
    pub fn push_steps(&mut self, steps: [u8; 16], length: u32) {
        let later = steps[1..].iter().rev().fold(0, |bits, &step| bits << length | u64::from(step));
        self.value |= u128::from(later << (length - 1) | u64::from(steps[0])) << self.length;
        self.length += 16 * length - 1;
    }

    pub fn push(&mut self, value: u8, length: u32) {
        self.value |= u128::from(value) << self.length;
        self.length += length;
    }
}
