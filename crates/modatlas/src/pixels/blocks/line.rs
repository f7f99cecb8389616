//! Fitting a tile's colours to one line and its alphas to another, as BC7 and ASTC can both store them.
//!
//! Libraries spend as much on a hidden texel's colour as on any other, and let its alpha drift. Here a colour
//! counts by its alpha, and the lowest and highest alpha are the ends of their line, so 0 and 255 stay.

use std::array::from_fn;

use super::lanes::{Lanes, as_bytes, channels, dot, lanes, places, project, range, regress, round, weights};
use super::tile::Tile;

/// Evenly spaced steps between two ends, and the step that each texel takes.
#[derive(Clone, Copy)]
pub(super) struct Line<const N: usize> {
    pub ends: [[u8; N]; 2],
    pub steps: [u8; 16],
    pub step_bits: u32,
    /// The weighted sum of squares.
    pub error: f32,
}

impl<const N: usize> Line<N> {
    /// Rounds `ends` to values that `snap` says can be stored, and gives each texel its nearest step.
    #[inline(always)]
    fn new(
        channels: &[Lanes; N],
        weights: &Lanes,
        ends: [[f32; N]; 2],
        step_bits: u32,
        snap: impl Fn(u8) -> u8,
    ) -> Self {
        let (mut stored, mut from, mut to) = ([[0; N]; 2], [0.0; N], [0.0; N]);
        for channel in 0..N {
            let [first, second] = [snap((ends[0][channel] + 0.5) as u8), snap((ends[1][channel] + 0.5) as u8)];
            (stored[0][channel], stored[1][channel], from[channel], to[channel]) =
                (first, second, first.into(), second.into());
        }
        let direction: [f32; N] = from_fn(|channel| to[channel] - from[channel]);
        let last = ((1 << step_bits) - 1) as f32;
        let scale = last / direction.iter().map(|part| part * part).sum::<f32>().max(1.0);
        let along = project(channels, from, direction);
        let steps = lanes(|at| round(along[at] * scale, last));
        let mut errors = [0.0; 16];
        for channel in 0..N {
            let stride = direction[channel] / last;
            errors = lanes(|at| errors[at] + (from[channel] + steps[at] * stride - channels[channel][at]).powi(2));
        }
        Self { ends: stored, steps: as_bytes(&steps), step_bits, error: dot(&errors, weights) }
    }

    /// Turned so that the top bit of this texel's step is 0, since BC7 doesn't store it.
    pub fn anchored(self, at: usize) -> Self {
        if self.steps[at] >> (self.step_bits - 1) == 0 { self } else { self.reversed() }
    }

    /// The same values, counted from the other end.
    pub fn reversed(self) -> Self {
        let steps = u128::from_ne_bytes(self.steps) ^ u128::from_ne_bytes([(1 << self.step_bits) - 1; 16]);
        Self { ends: [self.ends[1], self.ends[0]], steps: steps.to_ne_bytes(), ..self }
    }
}

/// A tile by channel, and the axis along which its colours vary most.
pub(super) struct Spread {
    colors: [Lanes; 3],
    alphas: Lanes,
    weights: Lanes,
    /// An error in alpha is also one in each premultiplied colour.
    alpha_weights: Lanes,
    /// Where each colour lies on the axis, from 0 to 1.
    places: Lanes,
}

impl Spread {
    #[inline(always)]
    pub fn new(tile: &Tile) -> Self {
        let [red, green, blue, alphas] = channels(tile);
        let (colors, weights) = ([red, green, blue], weights(&alphas));
        let alpha_weights =
            lanes(|at| 1.0 + (red[at].powi(2) + green[at].powi(2) + blue[at].powi(2)) * (1.0 / 65025.0));
        Self { colors, alphas, weights, alpha_weights, places: places(&colors, &weights) }
    }

    /// The ends that least squares gives, once each colour has taken a step along the axis.
    #[inline(always)]
    pub fn color_line(&self, step_bits: u32, snap: impl Fn(u8) -> u8) -> Line<3> {
        let last = ((1 << step_bits) - 1) as f32;
        let steps = lanes(|at| round(self.places[at] * last, last));
        let ends = regress(&self.colors, &self.weights, &steps, last);
        Line::new(&self.colors, &self.weights, ends, step_bits, snap)
    }

    #[inline(always)]
    pub fn alpha_line(&self, step_bits: u32, snap: impl Fn(u8) -> u8) -> Line<1> {
        let [lowest, highest] = range(&self.alphas);
        Line::new(&[self.alphas], &self.alpha_weights, [[lowest], [highest]], step_bits, snap)
    }
}
