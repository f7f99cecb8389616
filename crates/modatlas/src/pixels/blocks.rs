//! The formats of compressed pages, and how much they lose.

#[cfg(feature = "compress")]
mod astc;
#[cfg(feature = "compress")]
mod bc7;
#[cfg(feature = "compress")]
mod etc2;
#[cfg(feature = "compress")]
mod grid;
#[cfg(feature = "compress")]
mod lanes;
#[cfg(feature = "compress")]
mod line;
#[cfg(feature = "compress")]
mod partition;
#[cfg(feature = "compress")]
mod subset;
#[cfg(all(test, feature = "compress"))]
mod tests;
#[cfg(feature = "compress")]
mod tile;

use serde::{Deserialize, Serialize};

use super::Pixmap;
use crate::common::size::Size;

/// A format that a GPU samples without unpacking it, in a quarter of the memory. Each stores 4×4 texels of sRGB
/// with alpha in 16 bytes, and loses some detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Compression {
    /// For desktops: wgpu's `Bc7RgbaUnormSrgb`.
    Bc7,
    /// For older phones: wgpu's `Etc2Rgba8UnormSrgb`. It loses the most.
    Etc2,
    /// For phones and Apple's GPUs: wgpu's `Astc` with 4×4 blocks and `UnormSrgb`.
    Astc,
}

/// Whether [`encode`] and [`decode`] may be called.
pub(crate) const IS_AVAILABLE: bool = cfg!(feature = "compress");

/// The blocks of an image whose sides are multiples of 4, row by row, as four words each.
///
/// An alpha of 0 or 255 decodes to just that.
pub(crate) async fn encode(format: Compression, image: &Pixmap) -> Vec<u32> {
    cfg_select! {
        feature = "compress" => grid::encode(codec(format), blank(format), image).await,
        _ => unreachable!("{image:?} as {format:?} needs the `compress` feature"),
    }
}

/// What a GPU makes of the blocks from [`encode`].
pub(crate) fn decode(format: Compression, words: &[u32], size: Size) -> Pixmap {
    cfg_select! {
        feature = "compress" => grid::decode(codec(format), words, size),
        _ => unreachable!("{size:?} from {} words of {format:?} needs the `compress` feature", words.len()),
    }
}

#[cfg(feature = "compress")]
fn codec(format: Compression) -> grid::Codec {
    match format {
        Compression::Bc7 => grid::Codec { encode: bc7::encode, decode: bc7::decode },
        Compression::Etc2 => grid::Codec { encode: etc2::encode, decode: etc2::decode },
        Compression::Astc => grid::Codec { encode: astc::encode, decode: astc::decode },
    }
}

/// A block of transparent black, which [`encode`] gives for 16 texels of 0. A block of zeros is that in no format.
pub(crate) fn blank(format: Compression) -> [u32; 4] {
    match format {
        // Mode 6, with both ends at 0.
        Compression::Bc7 => [0x40, 0, 0, 0],
        // Every texel takes a negative step from 0, and is clamped.
        Compression::Etc2 => [0x1000, 0, 0, 0xffff],
        // A "void extent": one colour, which is in the last two words.
        Compression::Astc => [0xffff_fdfc, 0xffff_ffff, 0, 0],
    }
}

/// The peak signal-to-noise ratio of premultiplied colour and alpha, over the texels that are visible in `original`.
/// Infinite if those are equal, or there are none. `decoded` has it within a `border`.
pub(crate) fn decibels(original: &Pixmap, decoded: &Pixmap, border: u32) -> f32 {
    let (mut error, mut samples) = (0, 0_u64);
    let pairs =
        (0..original.height()).flat_map(|y| original.row(y).iter().zip(&decoded.row(border + y)[border as usize..]));
    for (before, after) in pairs.map(|(a, b)| (a.to_le_bytes(), b.to_le_bytes())).filter(|(before, _)| before[3] > 0) {
        error += u64::from(squared_error(before, after));
        samples += 4;
    }
    if error == 0 { f32::INFINITY } else { (10.0 * (255.0 * 255.0 * samples as f64 / error as f64).log10()) as f32 }
}

fn squared_error(before: [u8; 4], after: [u8; 4]) -> u32 {
    let premultiplied = |texel: [u8; 4]| {
        let [red, green, blue, alpha] = texel.map(u32::from);
        [red, green, blue, 255].map(|channel| (channel * alpha + 127) / 255)
    };
    premultiplied(before).into_iter().zip(premultiplied(after)).map(|(a, b)| a.abs_diff(b).pow(2)).sum()
}
