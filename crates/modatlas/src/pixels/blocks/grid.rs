//! Cutting an image into tiles, and putting it together again.

use super::tile::{Block, Tile};
use crate::common::size::{Size, area};
use crate::pixels::Pixmap;
use crate::platform::pace::pause;

pub(super) struct Codec {
    pub encode: fn(&Tile) -> Block,
    pub decode: fn(&Block) -> Tile,
}

pub(super) async fn encode(codec: Codec, blank: [u32; 4], image: &Pixmap) -> Vec<u32> {
    let mut words = Vec::with_capacity(area(image.size()) as usize / 4);
    for [left, top] in corners(image.size()) {
        if words.len().is_multiple_of(1024) {
            pause().await;
        }
        let rows: [[u32; 4]; 4] = std::array::from_fn(|y| image.row(top + y as u32).as_chunks().0[left as usize / 4]);
        if rows == [[0; 4]; 4] {
            words.extend(blank);
            continue;
        }
        let mut tile: Tile = bytemuck::cast(rows);
        if rows.as_flattened().contains(&0) {
            recolor_unseen(&mut tile, seen(image, [left, top]));
        }
        words.extend(bytemuck::cast::<Block, [u32; 4]>((codec.encode)(&tile)));
    }
    words
}

pub(super) fn decode(codec: Codec, words: &[u32], size: Size) -> Pixmap {
    let mut image = Pixmap::new(size[0], size[1]);
    for ([left, top], block) in corners(size).zip(bytemuck::cast_slice(words)) {
        let rows: [[u32; 4]; 4] = bytemuck::cast((codec.decode)(block));
        for (y, row) in (top..).zip(rows) {
            image.row_mut(y)[left as usize..][..4].copy_from_slice(&row);
        }
    }
    image
}

fn corners([width, height]: Size) -> impl Iterator<Item = [u32; 2]> {
    assert!(width.is_multiple_of(4) && height.is_multiple_of(4), "{width}×{height} is not whole blocks");
    (0..height).step_by(4).flat_map(move |top| (0..width).step_by(4).map(move |left| [left, top]))
}

/// A bit for each texel of a tile that is visible or beside a visible one. It can't be told from the colour, since
/// bled black is 0 too.
fn seen(image: &Pixmap, [left, top]: [u32; 2]) -> u16 {
    let rows: [u16; 6] = std::array::from_fn(|y| {
        let is_visible = |x: u32| image.get((left + x).wrapping_sub(1), (top + y as u32).wrapping_sub(1))[3] > 0;
        let visible = (0..6).fold(0, |bits, x| bits | u16::from(is_visible(x)) << x);
        (visible | visible >> 1 | visible >> 2) & 0xf
    });
    (0..4).fold(0, |bits, y| bits | (rows[y] | rows[y + 1] | rows[y + 2]) << (4 * y))
}

/// Gives the blank texels that no filter mixes in the mean colour of the rest, which costs an encoder least.
fn recolor_unseen(tile: &mut Tile, seen: u16) {
    let (mut sums, mut total) = ([0; 3], 0);
    for (at, texel) in tile.iter().enumerate() {
        let weight = u32::from(texel[3]) + u32::from(seen >> at & 1);
        sums = std::array::from_fn(|channel| sums[channel] + weight * u32::from(texel[channel]));
        total += weight;
    }
    let [red, green, blue] = sums.map(|sum| (sum / total.max(1)) as u8);
    for (at, texel) in tile.iter_mut().enumerate() {
        if *texel == [0; 4] && seen >> at & 1 == 0 {
            *texel = [red, green, blue, 0];
        }
    }
}
