//! The modes that ETC2 added. Each is told by the channel in which the first modes' difference would overflow.

use super::colors::{Color, Colors, Fit, narrow, widen};
use crate::pixels::blocks::lanes::{dot, lanes, places};

/// The format's choices of how far two paints lie from their hue.
const DISTANCES: [f32; 8] = [3.0, 6.0, 11.0, 16.0, 23.0, 32.0, 41.0, 64.0];

#[derive(Clone, Copy)]
enum Escape {
    /// One paint of the first hue, and three of the second.
    T,
    /// Two paints of each hue.
    H,
    Planar,
}

/// A plane through each channel, if that has less error than `to_beat`.
#[inline(always)]
pub(super) fn gradient(colors: &Colors, to_beat: f32) -> Option<Fit> {
    const BITS: [u32; 3] = [6, 7, 6];
    let [across, down] = [lanes(|at| (at / 4) as f32), lanes(|at| (at % 4) as f32)];
    let (mut codes, mut errors) = ([[0; 3]; 3], [0.0; 16]);
    for (channel, values) in colors.channels.iter().enumerate() {
        let slopes =
            [dot(values, &lanes(|at| across[at] - 1.5)) / 20.0, dot(values, &lanes(|at| down[at] - 1.5)) / 20.0];
        let (corner, bits) = (dot(values, &[1.0 / 16.0; 16]) - 1.5 * (slopes[0] + slopes[1]), BITS[channel]);
        codes[channel] =
            [narrow(corner, bits), narrow(corner + 4.0 * slopes[0], bits), narrow(corner + 4.0 * slopes[1], bits)];
        let [corner, right, bottom] = codes[channel];
        let [corner, right, bottom] = [widen(corner, bits), widen(right, bits), widen(bottom, bits)];
        let plane = lanes(|at| corner + (across[at] * (right - corner) + down[at] * (bottom - corner)) / 4.0);
        errors = lanes(|at| errors[at] + (plane[at] - values[at]).powi(2));
    }
    let error = Some(dot(&errors, &colors.weights)).filter(|&error| error < to_beat)?;
    let fields = (0..9).fold(0, |fields, at| fields << BITS[at % 3] | u64::from(codes[at % 3][at / 3]));
    Some(Fit { bits: Escape::Planar.pack(fields), error })
}

/// The best way to paint from two hues, if that has less error than `to_beat`.
#[inline(always)]
pub(super) fn two_hues(colors: &Colors, to_beat: f32) -> Option<Fit> {
    let [red, green, blue] = &colors.channels;
    let brightness = lanes(|at| (red[at] + green[at] + blue[at]) / 3.0);
    // The paints cover some of the differences in brightness.
    let muted = colors.channels.map(|values| lanes(|at| values[at] - 0.7 * brightness[at]));
    let places = places(&muted, &colors.weights);
    let members = [lanes(|at| f32::from(places[at] < 0.5)), lanes(|at| f32::from(places[at] >= 0.5))];
    let (mut codes, mut hues, mut spreads, mut counts) = ([0; 2], [Color::default(); 2], [0.0; 2], [0.0; 2]);
    for side in 0..2 {
        for (hue, mean) in hues[side].iter_mut().zip(colors.mean(&members[side])) {
            (codes[side], *hue) = (codes[side] << 4 | u64::from(narrow(mean, 4)), widen(narrow(mean, 4), 4));
        }
        let (middle, weights) =
            (hues[side].iter().sum::<f32>() / 3.0, lanes(|at| colors.weights[at] * members[side][at]));
        (spreads[side], counts[side]) =
            (dot(&lanes(|at| (brightness[at] - middle).abs()), &weights), dot(&weights, &[1.0; 16]));
    }
    let choice = |wanted: f32| DISTANCES.windows(2).filter(|pair| pair[0] + pair[1] < 2.0 * wanted).count();

    let wide = usize::from(spreads[1] > spreads[0]);
    let number = choice(1.4 * spreads[wide] / counts[wide].max(1e-6));
    let offsets = [0.0, DISTANCES[number], 0.0, -DISTANCES[number]];
    let t = colors.nearest(|index, channel, _| hues[wide ^ usize::from(index == 0)][channel] + offsets[index]);
    let t_head = (codes[1 - wide] << 12 | codes[wide]) << 3 | number as u64;

    // The order of the hues stands for the lowest bit of the distance's number.
    let number = choice((spreads[0] + spreads[1]) / (counts[0] + counts[1])) | usize::from(codes[0] == codes[1]);
    let first = usize::from((codes[0] >= codes[1]) != (number % 2 == 1));
    let offsets = [DISTANCES[number], -DISTANCES[number]];
    let h = colors.nearest(|index, channel, _| hues[first ^ (index / 2)][channel] + offsets[index % 2]);
    let h_head = (codes[first] << 12 | codes[1 - first]) << 2 | number as u64 >> 1;

    let (escape, head, Fit { bits, error }) =
        if h.error < t.error { (Escape::H, h_head, h) } else { (Escape::T, t_head, t) };
    (error < to_beat).then(|| Fit { bits: escape.pack(head << 32 | bits), error })
}

impl Escape {
    /// Lays `fields` around the bits that the mode leaves free, and sets those so that its own channel is the first to overflow.
    fn pack(self, fields: u64) -> u64 {
        const HAS_DIFFERENCE: u64 = 1 << 33;
        let free: u64 = [0xe4 << 56, 0x80e4 << 48, 0x80_80e4 << 40][self as usize];
        let (mut bits, mut gaps) = (fields, free | HAS_DIFFERENCE);
        while gaps != 0 {
            let below = (1 << gaps.trailing_zeros()) - 1;
            (bits, gaps) = ((bits & !below) << 1 | bits & below, gaps & (gaps - 1));
        }
        let mut bytes = (bits | HAS_DIFFERENCE).to_be_bytes();
        let overflows = |byte: u8| !(0..32).contains(&((byte >> 3) as i8 + ((byte << 5) as i8 >> 5)));
        for byte in &mut bytes[..self as usize] {
            *byte |= u8::from(overflows(*byte)) << 7;
        }
        let own = &mut bytes[self as usize];
        *own |= if overflows(*own | 0xe0) { 0xe0 } else { 0x04 };
        u64::from_be_bytes(bytes)
    }
}
