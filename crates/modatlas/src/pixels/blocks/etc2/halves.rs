//! ETC's first modes: each half of a tile has one colour, and each texel is a little or much brighter or darker.

use super::colors::{Colors, Fit, narrow, widen};
use crate::pixels::blocks::lanes::{Lanes, lanes};

/// The format's eight choices of a little, and of much.
const STEPS: [[f32; 8]; 2] =
    [[2.0, 5.0, 9.0, 13.0, 18.0, 24.0, 33.0, 47.0], [8.0, 17.0, 29.0, 42.0, 60.0, 80.0, 106.0, 183.0]];

/// The better of left and right, and top and bottom.
#[inline(always)]
pub(super) fn fit(colors: &Colors) -> Fit {
    let (beside, above) = (split::<false>(colors), split::<true>(colors));
    if above.error < beside.error { above } else { beside }
}

#[inline(always)]
fn split<const IS_FLIPPED: bool>(colors: &Colors) -> Fit {
    let half = |at: usize| if IS_FLIPPED { at / 2 % 2 } else { at / 8 };
    let means = [colors.mean(&lanes(|at| (1 - half(at)) as f32)), colors.mean(&lanes(|at| half(at) as f32))];
    // The second colour is stored as a small difference from the first, or else both lose a bit.
    let difference = |channel: usize| narrow(means[1][channel], 5) as i8 - narrow(means[0][channel], 5) as i8;
    let is_near = (0..3).all(|channel| (-4..4).contains(&difference(channel)));
    let (mut head, mut bases, bits) = (0, [[0.0; 16]; 3], 4 + u32::from(is_near));
    for (channel, base) in bases.iter_mut().enumerate() {
        let [first, second] = [narrow(means[0][channel], bits), narrow(means[1][channel], bits)];
        let byte = if is_near { first << 3 | difference(channel) as u8 & 7 } else { first << 4 | second };
        let wide = [widen(first, bits), widen(second, bits)];
        (head, *base) = (head << 8 | u64::from(byte), lanes(|at| wide[half(at)]));
    }
    let brighter: Lanes = lanes(|at| (0..3).map(|it| colors.channels[it][at] - bases[it][at]).sum::<f32>().abs() / 3.0);
    let mut errors = [[0.0; 8]; 2];
    for (at, (brighter, weight)) in brighter.into_iter().zip(colors.weights).enumerate() {
        for (table, error) in errors[half(at)].iter_mut().enumerate() {
            let [little, much] = [(brighter - STEPS[0][table]).abs(), (brighter - STEPS[1][table]).abs()];
            *error += weight * if little < much { little } else { much }.powi(2);
        }
    }
    let least =
        |errors: &[f32; 8]| (1..8).fold(0, |best, table| if errors[table] < errors[best] { table } else { best });
    let tables = [least(&errors[0]), least(&errors[1])];
    let steps = [lanes(|at| STEPS[0][tables[half(at)]]), lanes(|at| STEPS[1][tables[half(at)]])];
    let Fit { bits, error } = colors.nearest(
        #[inline(always)]
        |index, channel, at| bases[channel][at] + if index < 2 { steps[index][at] } else { -steps[index - 2][at] },
    );
    let tail = tables[0] << 5 | tables[1] << 2 | usize::from(is_near) << 1 | usize::from(IS_FLIPPED);
    Fit { bits: (head << 8 | tail as u64) << 32 | bits, error }
}
