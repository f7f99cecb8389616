//! BC7's modes with a line for each of two or three subsets of a tile.

use std::array::from_fn;
use std::sync::LazyLock;

use crate::pixels::blocks::lanes::round;
use crate::pixels::blocks::line::Line;
use crate::pixels::blocks::partition::{Partition, least};
use crate::pixels::blocks::subset::Channels;
use crate::pixels::blocks::tile::{Bits, Block, Tile, is_opaque, texels_where};

/// The sum of squared errors from which three subsets are worth their time: about 30 dB.
const FOR_THREE: f32 = 2000.0;

struct Mode {
    number: u32,
    subsets: usize,
    partition_bits: u32,
    channels: usize,
    end_bits: u32,
    /// For each subset, how many more bits there are, which lie below all the channels of one end or of both.
    low_bits: usize,
    step_bits: u32,
}

const OPAQUE: [Mode; 3] = [
    Mode { number: 1, subsets: 2, partition_bits: 6, channels: 3, end_bits: 6, low_bits: 1, step_bits: 3 },
    Mode { number: 0, subsets: 3, partition_bits: 4, channels: 3, end_bits: 4, low_bits: 2, step_bits: 3 },
    Mode { number: 2, subsets: 3, partition_bits: 6, channels: 3, end_bits: 5, low_bits: 0, step_bits: 2 },
];
const TRANSLUCENT: [Mode; 1] =
    [Mode { number: 7, subsets: 2, partition_bits: 6, channels: 4, end_bits: 5, low_bits: 2, step_bits: 2 }];

/// The format's 64 ways of dividing a tile into so many subsets.
struct Partitions {
    subsets: [Partition; 64],
    /// The texel of each subset whose step is stored without its top bit.
    anchors: [u16; 64],
}

/// Into two subsets, and into three.
static PARTITIONS: LazyLock<[Partitions; 2]> = LazyLock::new(|| {
    [2, 3].map(|count| {
        let tiles: [Tile; 64] = from_fn(|number| probe(count, number as u8));
        Partitions {
            subsets: tiles.map(|tile| [0, 1, 2].map(|subset| texels_where(&tile, |[red, ..]| red / 64 == subset))),
            anchors: tiles.map(|tile| texels_where(&tile, |[_, green, ..]| green < 128)),
        }
    })
});

pub(crate) fn decode(block: &Block) -> Tile {
    let mut tile = Tile::default();
    bcdec_rs::bc7(block, tile.as_flattened_mut(), 16);
    tile
}

/// Has the decoder draw a partition, to spare us the tables. Red tells the subsets apart, and green takes the highest
/// step, which is lower at an anchor.
fn probe(count: u8, number: u8) -> Tile {
    let mode = if count == 2 { 7 } else { 2 };
    let mut bits = Bits::default();
    bits.push(1 << mode, mode + 1);
    bits.push(number, 6);
    (0..2 * count).for_each(|end| bits.push(end / 2 * 8, 5));
    (0..2 * count).for_each(|end| bits.push(end % 2 * 31, 5));
    decode(&(bits.value | u128::MAX << bits.length).to_le_bytes())
}

/// A block with less error than `to_beat`, in which hidden texels have an alpha of 0.
#[inline(always)]
pub(super) fn better(tile: &Tile, mut to_beat: f32) -> Option<Block> {
    let channels = Channels::new(tile);
    let moments = channels.moments();
    let (mut best, mut estimated, mut estimates) = (None, 0, [0.0; 64]);
    for mode in if is_opaque(tile) { &OPAQUE[..] } else { &TRANSLUCENT } {
        let partitions = &PARTITIONS[mode.subsets - 2];
        if estimated != mode.subsets {
            if mode.subsets == 3 && to_beat < FOR_THREE {
                break;
            }
            (estimated, estimates) = (mode.subsets, moments.errors(&partitions.subsets, mode.subsets));
        }
        let number = least(&estimates[..1 << mode.partition_bits]);
        if estimates[number] >= to_beat {
            continue;
        }
        let mut lines = [Line { ends: [[0; 4]; 2], steps: [0; 16], step_bits: mode.step_bits, error: 0.0 }; 3];
        for (line, &subset) in lines.iter_mut().zip(&partitions.subsets[number][..mode.subsets]) {
            *line = channels.fit(
                subset,
                mode.step_bits,
                #[inline(always)]
                |ends| snap(mode, ends),
            );
        }
        let error = lines.iter().map(|line| line.error).sum();
        if error < to_beat {
            (to_beat, best) = (error, Some((mode, number, lines)));
        }
    }
    best.map(|(mode, number, lines)| pack(mode, number, lines))
}

/// The nearest ends that the mode can store, widened as the decoder does it.
#[inline(always)]
fn snap(mode: &Mode, ends: [[f32; 4]; 2]) -> [[u8; 4]; 2] {
    let extra = u32::from(mode.low_bits > 0);
    let bits = mode.end_bits + extra;
    let (scale, last) = (((1 << bits) - 1) as f32 / 255.0, ((1 << mode.end_bits) - 1) as f32);
    // By the low bit, and then by the end.
    let (mut found, mut errors) = ([[[255; 4]; 2]; 2], [[0.0; 2]; 2]);
    for low in 0..=extra as usize {
        for (end, values) in ends.iter().enumerate() {
            for (channel, value) in values[..mode.channels].iter().enumerate() {
                let high = round((value * scale - low as f32) / (1 + extra) as f32, last) as u8;
                let top = (high << extra | low as u8) << (8 - bits);
                found[low][end][channel] = top | top >> bits;
                // Only one of the low bits gives an alpha of 0, and only the other gives 255.
                let weight = if channel == 3 && !(1.0..254.0).contains(value) { 1e6 } else { 1.0 };
                errors[low][end] += weight * (f32::from(top | top >> bits) - value).powi(2);
            }
        }
    }
    from_fn(|end| match mode.low_bits {
        0 => found[0][end],
        1 => found[usize::from(errors[1][0] + errors[1][1] < errors[0][0] + errors[0][1])][end],
        _ => found[usize::from(errors[1][end] < errors[0][end])][end],
    })
}

fn pack(mode: &Mode, number: usize, mut lines: [Line<4>; 3]) -> Block {
    let (partitions, lines) = (&PARTITIONS[mode.subsets - 2], &mut lines[..mode.subsets]);
    let (subsets, anchors) = (partitions.subsets[number], partitions.anchors[number]);
    for (line, subset) in lines.iter_mut().zip(subsets) {
        *line = line.anchored((subset & anchors).trailing_zeros() as usize);
    }
    let mut bits = Bits::default();
    bits.push(1 << mode.number, mode.number + 1);
    bits.push(number as u8, mode.partition_bits);
    for channel in 0..mode.channels {
        for end in lines.iter().flat_map(|line| line.ends) {
            bits.push(end[channel] >> (8 - mode.end_bits), mode.end_bits);
        }
    }
    for end in lines.iter().flat_map(|line| &line.ends[..mode.low_bits]) {
        bits.push(end[0] >> (7 - mode.end_bits) & 1, 1);
    }
    for at in 0..16 {
        let subset = (subsets[1] >> at & 1) + 2 * (subsets[2] >> at & 1);
        bits.push(lines[usize::from(subset)].steps[at], mode.step_bits - u32::from(anchors >> at & 1));
    }
    bits.value.to_le_bytes()
}
