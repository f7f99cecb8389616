//! BC7. An opaque tile gets mode 6, with its fine steps. The rest get mode 4 or 5, in which alpha has a line of its own. A
//! tile that comes out badly is then tried in subsets.

mod subsets;

pub(super) use self::subsets::decode;
use super::line::{Line, Spread};
use super::tile::{Bits, Block, GOOD, Tile, is_opaque};
use crate::platform::simd::vectorized;

/// A tile's sum of squared errors from which subsets are worth their time, if it is opaque and if it isn't.
const FOR_SUBSETS: [f32; 2] = [300.0, 1500.0];

pub(super) fn encode(tile: &Tile) -> Block {
    vectorized(
        #[inline(always)]
        || {
            let (block, error) = if is_opaque(tile) { opaque(tile) } else { with_separate_alpha(tile) };
            if error < FOR_SUBSETS[usize::from(!is_opaque(tile))] {
                block
            } else {
                subsets::better(tile, error).unwrap_or(block)
            }
        },
    )
}

#[inline(always)]
fn opaque(tile: &Tile) -> (Block, f32) {
    let spread = Spread::new(tile);
    // Alpha shares each end's lowest bit, so for 255 all values are odd.
    let line = spread.color_line(4, |value| value | 1).anchored(0);
    if line.error <= GOOD {
        // Only this has a true black.
        let coarse = spread.color_line(2, snap::<7>);
        if coarse.error < line.error {
            return (pack(coarse.anchored(0), spread.alpha_line(2, snap::<8>)), coarse.error);
        }
    }
    let mut bits = Bits::default();
    bits.push(1 << 6, 7);
    for channel in 0..3 {
        line.ends.iter().for_each(|end| bits.push(end[channel] >> 1, 7));
    }
    [255; 2].into_iter().for_each(|alpha_and_lowest_bits| bits.push(alpha_and_lowest_bits, 8));
    bits.push_steps(line.steps, 4);
    (bits.value.to_le_bytes(), line.error)
}

/// The better of two ways to share out the bits, and its error.
#[inline(always)]
fn with_separate_alpha(tile: &Tile) -> (Block, f32) {
    let spread = Spread::new(tile);
    let mut best = (spread.color_line(2, snap::<7>), spread.alpha_line(2, snap::<8>));
    let error = |(color, alpha): &(Line<3>, Line<1>)| color.error + alpha.error;
    if error(&best) > GOOD {
        // The third bit goes where the most is lost.
        let [color_bits, alpha_bits] = if best.0.error > best.1.error { [3, 2] } else { [2, 3] };
        let lines = (spread.color_line(color_bits, snap::<5>), spread.alpha_line(alpha_bits, snap::<6>));
        if error(&lines) < error(&best) {
            best = lines;
        }
    }
    (pack(best.0.anchored(0), best.1.anchored(0)), error(&best))
}

/// The nearest value of `BITS` bits, widened as the decoder does it.
#[inline(always)]
fn snap<const BITS: u32>(value: u8) -> u8 {
    let top = ((u32::from(value) * ((1 << BITS) - 1) + 127) / 255) << (8 - BITS);
    (top | top >> BITS) as u8
}

fn pack(color: Line<3>, alpha: Line<1>) -> Block {
    let mut bits = Bits::default();
    let is_color_finer = color.step_bits > alpha.step_bits;
    // The mode is a bit's position. Two zeros follow, for channels in their usual order.
    let (color_bits, alpha_bits) = if color.step_bits == alpha.step_bits {
        bits.push(1 << 5, 8);
        (7, 8)
    } else {
        bits.push(1 << 4, 7);
        bits.push(is_color_finer.into(), 1);
        (5, 6)
    };
    for channel in 0..3 {
        color.ends.iter().for_each(|end| bits.push(end[channel] >> (8 - color_bits), color_bits));
    }
    alpha.ends.iter().for_each(|[end]| bits.push(end >> (8 - alpha_bits), alpha_bits));
    let (color, alpha) = ((color.steps, color.step_bits), (alpha.steps, alpha.step_bits));
    for (steps, length) in if is_color_finer { [alpha, color] } else { [color, alpha] } {
        bits.push_steps(steps, length);
    }
    bits.value.to_le_bytes()
}
