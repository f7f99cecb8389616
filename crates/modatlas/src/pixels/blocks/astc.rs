//! ASTC, in a few of its many modes: one colour, one line, a second line for alpha, or a line for each of two subsets.

mod levels;

use std::array::from_fn;
use std::sync::LazyLock;

use self::levels::Levels;
use super::line::{Line, Spread};
use super::partition::{Partition, least};
use super::subset::Channels;
use super::tile::{Bits, Block, GOOD, Tile, decoded_by, is_opaque, texels_where};
use crate::platform::simd::vectorized;

/// A tile's sum of squared errors from which subsets, with their coarse ends, are worth their time.
const FOR_SUBSETS: f32 = 500.0;

/// The seeds of the partitions that are tried, and those partitions: the ones with the shortest border.
static PARTITIONS: LazyLock<([u16; 64], [Partition; 64])> = LazyLock::new(|| {
    let [black, white] = [0, 255].map(|end| Line { ends: [[end; 4]; 2], steps: [0; 16], step_bits: 2, error: 0.0 });
    let second = |seed| texels_where(&decode(&of_subsets(seed, 0, [black, white], 4)), |[red, ..]| red > 0);
    let border = |bits: u16| ((bits ^ bits >> 1) & 0x7777).count_ones() + ((bits ^ bits >> 4) & 0x0fff).count_ones();
    let mut all: Vec<_> = (0..1024).map(|seed| (seed, second(seed))).filter(|&(_, bits)| border(bits) > 0).collect();
    all.sort_by_key(|&(_, bits)| (border(bits), bits.min(!bits)));
    all.dedup_by_key(|&mut (_, bits)| bits.min(!bits));
    (from_fn(|number| all[number].0), from_fn(|number| [!all[number].1, all[number].1, 0]))
});

pub(super) fn encode(tile: &Tile) -> Block {
    if tile.iter().all(|texel| *texel == tile[0]) {
        // A "void extent", whose channels have 16 bits.
        return bytemuck::cast([[0xfc, 0xfd, 255, 255, 255, 255, 255, 255], from_fn(|at| tile[0][at / 2])]);
    }
    vectorized(
        #[inline(always)]
        || {
            let (block, error) = if is_opaque(tile) { opaque(tile) } else { translucent(tile) };
            if error < FOR_SUBSETS { block } else { in_subsets(tile, error).unwrap_or(block) }
        },
    )
}

pub(super) fn decode(block: &Block) -> Tile {
    decoded_by(|texels| texture2ddecoder::decode_astc_block(block, 4, 4, texels))
}

#[inline(always)]
fn opaque(tile: &Tile) -> (Block, f32) {
    let line = Spread::new(tile).color_line(4, Levels::Of192.snapper());
    (of_one_line(line), line.error)
}

#[inline(always)]
fn translucent(tile: &Tile) -> (Block, f32) {
    let (spread, snap) = (Spread::new(tile), Levels::Of48.snapper());
    let (color, alpha) = (spread.color_line(2, snap), spread.alpha_line(2, snap));
    if color.error + alpha.error > GOOD {
        let line = fit(&Channels::new(tile), u16::MAX, 3, Levels::Of192);
        if line.error < color.error + alpha.error {
            return (of_one_line(line), line.error);
        }
    }
    (of_two_planes(color, alpha), color.error + alpha.error)
}

/// A block with less error than `to_beat`.
#[inline(always)]
fn in_subsets(tile: &Tile, to_beat: f32) -> Option<Block> {
    let (channels, (seeds, partitions)) = (Channels::new(tile), &*PARTITIONS);
    let estimates = channels.moments().errors(partitions, 2);
    let number = Some(least(&estimates)).filter(|&number| estimates[number] < to_beat)?;
    let ([first, second, _], (step_bits, count)) = (partitions[number], if is_opaque(tile) { (3, 3) } else { (2, 4) });
    let lines = [fit(&channels, first, step_bits, Levels::Of16), fit(&channels, second, step_bits, Levels::Of16)];
    (lines[0].error + lines[1].error < to_beat).then(|| of_subsets(seeds[number], second, lines, count))
}

#[inline(always)]
fn fit(channels: &Channels, subset: u16, step_bits: u32, levels: Levels) -> Line<4> {
    let snap = levels.snapper();
    channels.fit(subset, step_bits, |ends| ends.map(|end| end.map(|value| snap((value + 0.5) as u8))))
}

/// With the brighter end first, the decoder would apply "blue contraction".
fn darker_first<const N: usize>(line: Line<N>) -> Line<N> {
    let [first, second] = line.ends.map(|end| end[..3].iter().copied().map(u32::from).sum::<u32>());
    if first > second { line.reversed() } else { line }
}

/// The start of a block with 4×4 steps in each of its planes.
fn head(step_bits: u32, planes: u8, subsets: u8) -> Bits {
    let mut bits = Bits::default();
    bits.push(if step_bits == 3 { 0x53 } else { 0x42 }, 8);
    bits.push((planes - 1) << 2 | u8::from(step_bits == 4) << 1, 3);
    bits.push(subsets - 1, 2);
    bits
}

/// The number for ends that are plain RGB or RGBA.
fn kind_of_ends(channels: usize) -> u8 {
    if channels == 3 { 8 } else { 12 }
}

/// Steps fill a block from its highest bit.
fn finish(bits: Bits, steps: [u8; 16], step_bits: u32) -> Block {
    let steps = steps.iter().rev().fold(0, |bits, &step| bits << step_bits | u64::from(step));
    (bits.value | u128::from(steps).reverse_bits()).to_le_bytes()
}

fn of_one_line<const N: usize>(line: Line<N>) -> Block {
    let (line, mut bits) = (darker_first(line), head(line.step_bits, 1, 1));
    bits.push(kind_of_ends(N), 4);
    let values: [[u8; 2]; N] = from_fn(|channel| line.ends.map(|end| end[channel]));
    Levels::Of192.push(values.as_flattened(), &mut bits);
    finish(bits, line.steps, line.step_bits)
}

fn of_two_planes(color: Line<3>, alpha: Line<1>) -> Block {
    let (color, mut bits) = (darker_first(color), head(2, 2, 1));
    bits.push(kind_of_ends(4), 4);
    let values: [u8; 8] = from_fn(|at| color.ends[at % 2].get(at / 2).copied().unwrap_or(alpha.ends[at % 2][0]));
    Levels::Of48.push(&values, &mut bits);
    // The second plane is alpha's.
    bits.push(3, 2);
    finish(bits, from_fn(|at| alpha.steps[at] << 2 | color.steps[at]), 4)
}

/// `second` has a bit for each texel of the second subset.
fn of_subsets(seed: u16, second: u16, lines: [Line<4>; 2], channels: usize) -> Block {
    let (lines, mut bits) = (lines.map(darker_first), head(lines[0].step_bits, 1, 2));
    bits.push(seed as u8, 8);
    bits.push((seed >> 8) as u8, 2);
    // Two zeros say that both have the same kind.
    bits.push(kind_of_ends(channels) << 2, 6);
    for line in lines {
        let values: [u8; 8] = from_fn(|at| line.ends[at % 2][at / 2]);
        Levels::Of16.push(&values[..2 * channels], &mut bits);
    }
    finish(bits, from_fn(|at| lines[usize::from(second >> at & 1)].steps[at]), lines[0].step_bits)
}
