//! BC7's modes with a line for each of two or three subsets of a tile.
//!
//! The library guesses a partition, and counts hidden colours in full. On sprites, this search gains about 1 dB.

use std::array::from_fn;

use super::partition::{Moments, PARTITIONS, Partition};
use crate::pixels::blocks::lanes::{Lanes, channels, dot, lanes, places, regress, round};
use crate::pixels::blocks::line::Line;
use crate::pixels::blocks::tile::{Bits, Block, HIDDEN, Tile, is_opaque};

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

/// A block with less error than `to_beat`, in which hidden texels have an alpha of 0.
#[inline(always)]
pub(super) fn better(tile: &Tile, mut to_beat: f32) -> Option<Block> {
    let straight = channels(tile);
    // Here a colour that fades out is a line too, and all hidden texels are one point.
    let mut premultiplied = straight;
    for channel in &mut premultiplied[..3] {
        *channel = lanes(|at| channel[at] * straight[3][at] / 255.0);
    }
    let moments = Moments::new(&premultiplied);
    let (mut best, mut estimated, mut estimates) = (None, 0, [0.0; 64]);
    for mode in if is_opaque(tile) { &OPAQUE[..] } else { &TRANSLUCENT } {
        if estimated != mode.subsets {
            (estimated, estimates) = (mode.subsets, moments.errors(mode.subsets));
        }
        let number = (0..1 << mode.partition_bits).min_by_key(|&number| estimates[number] as i32)?;
        let partition = PARTITIONS[mode.subsets - 2][number];
        let mut lines = [Line { ends: [[0; 4]; 2], steps: [0; 16], step_bits: mode.step_bits, error: 0.0 }; 3];
        for (line, &subset) in lines.iter_mut().zip(&partition.subsets[..mode.subsets]) {
            *line = fit(mode, &straight, &premultiplied, subset);
        }
        let error = lines.iter().map(|line| line.error).sum();
        if error < to_beat {
            (to_beat, best) = (error, Some((mode, number, partition, lines)));
        }
    }
    best.map(|(mode, number, partition, lines)| pack(mode, number as u8, partition, lines))
}

/// Finds ends from the texels' places on their axis, and then each texel's best step between those.
#[inline(always)]
fn fit(mode: &Mode, straight: &[Lanes; 4], premultiplied: &[Lanes; 4], subset: u16) -> Line<4> {
    let [red, green, blue, alphas] = *straight;
    let members = lanes(|at| (u32::from(subset) >> at & 1) as f32);
    let weights = lanes(|at| members[at] * (alphas[at] / 255.0).max(HIDDEN).powi(2));
    let last = ((1 << mode.step_bits) - 1) as f32;
    let places = places(premultiplied, &members);
    let mut steps = lanes(|at| round(places[at] * last, last));

    let colors = regress(&[red, green, blue], &weights, &steps, last);
    let mut alpha = regress(&[alphas], &members, &steps, last).map(|[end]| end);
    let hidden_members = dot(&members, &lanes(|at| f32::from(alphas[at] == 0.0)));
    if hidden_members > 0.0 {
        alpha[usize::from(alpha[1] < alpha[0])] = 0.0;
    }
    let ends = snap(mode, from_fn(|end| [colors[end][0], colors[end][1], colors[end][2], alpha[end]]));

    let mut errors = [f32::MAX; 16];
    for step in 0..1 << mode.step_bits {
        let share = (step as f32 / last * 64.0).round_ties_even() / 64.0;
        let texel =
            from_fn(|channel| f32::from(ends[0][channel]) * (1.0 - share) + f32::from(ends[1][channel]) * share);
        let found = distances(straight, premultiplied, texel);
        steps = lanes(|at| if found[at] < errors[at] { step as f32 } else { steps[at] });
        errors = lanes(|at| found[at].min(errors[at]));
    }
    Line { ends, steps: from_fn(|at| steps[at] as u8), step_bits: mode.step_bits, error: dot(&errors, &members) }
}

/// Each texel's error if it became `texel`. Showing a hidden one costs more than any other block does.
#[inline(always)]
fn distances(straight: &[Lanes; 4], premultiplied: &[Lanes; 4], texel: [f32; 4]) -> Lanes {
    let (mut visible, mut hidden) = (lanes(|at| (straight[3][at] - texel[3]).powi(2)), [texel[3] * 1e12; 16]);
    for channel in 0..3 {
        visible = lanes(|at| visible[at] + (premultiplied[channel][at] - texel[channel] * texel[3] / 255.0).powi(2));
        hidden = lanes(|at| hidden[at] + (HIDDEN * (straight[channel][at] - texel[channel])).powi(2));
    }
    lanes(|at| if straight[3][at] == 0.0 { hidden[at] } else { visible[at] })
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

fn pack(mode: &Mode, number: u8, partition: Partition, mut lines: [Line<4>; 3]) -> Block {
    let lines = &mut lines[..mode.subsets];
    for (line, subset) in lines.iter_mut().zip(partition.subsets) {
        *line = line.anchored((subset & partition.anchors).trailing_zeros() as usize);
    }
    let mut bits = Bits::default();
    bits.push(1 << mode.number, mode.number + 1);
    bits.push(number, mode.partition_bits);
    for channel in 0..mode.channels {
        for end in lines.iter().flat_map(|line| line.ends) {
            bits.push(end[channel] >> (8 - mode.end_bits), mode.end_bits);
        }
    }
    for end in lines.iter().flat_map(|line| &line.ends[..mode.low_bits]) {
        bits.push(end[0] >> (7 - mode.end_bits) & 1, 1);
    }
    for at in 0..16 {
        let subset = (partition.subsets[1] >> at & 1) + 2 * (partition.subsets[2] >> at & 1);
        bits.push(lines[usize::from(subset)].steps[at], mode.step_bits - u32::from(partition.anchors >> at & 1));
    }
    bits.value.to_le_bytes()
}
