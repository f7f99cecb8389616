//! The 4×4 texels of one block, and the bits that stand for them.

/// RGBA texels, row by row.
pub(super) type Tile = [[u8; 4]; 16];

pub(super) type Block = [u8; 16];

/// The most alpha that a hidden texel may get. A GPU may round ASTC's up by one more.
const FAINT: u8 = 1;

/// The alpha that a hidden texel's colour counts as, since filtering mixes it in.
pub(super) const HIDDEN: f32 = 0.125;

/// Whether a texel that is hidden in `tile` shows in `decoded`.
pub(super) fn leaks(tile: &Tile, decoded: &Tile) -> bool {
    tile.iter().zip(decoded).any(|(before, after)| before[3] == 0 && after[3] > FAINT)
}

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
    pub fn push(&mut self, value: u8, length: u32) {
        self.value |= u128::from(value) << self.length;
        self.length += length;
    }
}
