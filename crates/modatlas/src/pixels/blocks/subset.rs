//! Fitting one line through the colours and alphas of some of a tile's texels.

use std::array::from_fn;

use super::lanes::{Lanes, as_bytes, channels, dot, lanes, min, places, regress, round, weights};
use super::line::Line;
use super::partition::Moments;
use super::tile::{HIDDEN, Tile};

/// A tile by channel.
pub(super) struct Channels {
    straight: [Lanes; 4],
    /// Here a colour that fades out is a line too, and all hidden texels are one point.
    premultiplied: [Lanes; 4],
}

impl Channels {
    #[inline(always)]
    pub fn new(tile: &Tile) -> Self {
        let straight = channels(tile);
        let mut premultiplied = straight;
        for channel in &mut premultiplied[..3] {
            *channel = lanes(|at| channel[at] * straight[3][at] * (1.0 / 255.0));
        }
        Self { straight, premultiplied }
    }

    #[inline(always)]
    pub fn moments(&self) -> Moments {
        Moments::new(&self.premultiplied)
    }

    /// Finds ends from the texels' places on their axis, and then each texel's best step between those. `snap` gives the
    /// nearest ends that can be stored.
    #[inline(always)]
    pub fn fit(&self, subset: u16, step_bits: u32, snap: impl Fn([[f32; 4]; 2]) -> [[u8; 4]; 2]) -> Line<4> {
        let [red, green, blue, alphas] = self.straight;
        let members = lanes(|at| (u32::from(subset) >> at & 1) as f32);
        let weights = weights(&alphas);
        let weights = lanes(|at| members[at] * weights[at]);
        let last = ((1 << step_bits) - 1) as f32;
        let places = places(&self.premultiplied, &members);
        let mut steps = lanes(|at| round(places[at] * last, last));

        let colors = regress(&[red, green, blue], &weights, &steps, last);
        let mut alpha = regress(&[alphas], &members, &steps, last).map(|[end]| end);
        let lower = usize::from(alpha[1] < alpha[0]);
        for (end, extreme) in [(lower, 0.0), (1 - lower, 255.0)] {
            if dot(&members, &lanes(|at| f32::from(alphas[at] == extreme))) > 0.0 {
                alpha[end] = extreme;
            }
        }
        let ends = snap(from_fn(|end| [colors[end][0], colors[end][1], colors[end][2], alpha[end]]));

        let mut errors = [f32::MAX; 16];
        for step in 0..1 << step_bits {
            let share = round(step as f32 * (64.0 / last), 64.0) / 64.0;
            let texel =
                from_fn(|channel| f32::from(ends[0][channel]) * (1.0 - share) + f32::from(ends[1][channel]) * share);
            let found = self.distances(texel);
            steps = lanes(|at| if found[at] < errors[at] { step as f32 } else { steps[at] });
            errors = lanes(|at| min(found[at], errors[at]));
        }
        Line { ends, steps: as_bytes(&steps), step_bits, error: dot(&errors, &members) }
    }

    /// Each texel's error if it became `texel`. Showing a hidden one, or thinning an opaque one, costs more than
    /// any other block does.
    #[inline(always)]
    fn distances(&self, texel: [f32; 4]) -> Lanes {
        let Self { straight, premultiplied } = self;
        let weight = |alpha| if alpha == 255.0 { 1e12 } else { 1.0 };
        let mut visible = lanes(|at| weight(straight[3][at]) * (straight[3][at] - texel[3]).powi(2));
        let mut hidden = [texel[3] * 1e12; 16];
        for channel in 0..3 {
            visible =
                lanes(|at| visible[at] + (premultiplied[channel][at] - texel[channel] * texel[3] / 255.0).powi(2));
            hidden = lanes(|at| hidden[at] + (HIDDEN * (straight[channel][at] - texel[channel])).powi(2));
        }
        lanes(|at| if straight[3][at] == 0.0 { hidden[at] } else { visible[at] })
    }
}
