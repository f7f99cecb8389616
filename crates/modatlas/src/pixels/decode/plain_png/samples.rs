//! From a row of a PNG's samples to texels.

use super::chunks::Chunks;
use crate::platform::simd::vectorized;

const OPAQUE: u32 = 0xff << 24;

/// How a file stores its pixels. A `key` is the one colour that is hidden, as an opaque texel.
pub(super) enum Samples {
    /// A palette, or grays of under 8 bits.
    Indexed {
        depth: u8,
        colors: Vec<u32>,
    },
    Gray {
        key: Option<u32>,
    },
    GrayAlpha,
    Rgb {
        key: Option<u32>,
    },
    Rgba,
}

impl Samples {
    /// `None` unless the chunks agree with each other.
    pub fn of(chunks: &Chunks) -> Option<Self> {
        let depth = chunks.depth;
        Some(match (chunks.color_type, depth, chunks.palette, chunks.transparency) {
            (0, 1 | 2 | 4, None, None) => Self::grays(depth, None),
            (0, 1 | 2 | 4, None, Some(&[0, key])) if key >> depth == 0 => Self::grays(depth, Some(key)),
            (0, 8, None, None) => Self::Gray { key: None },
            (0, 8, None, Some(&[0, key])) => Self::Gray { key: Some(opaque([key; 3])) },
            (2, 8, None, None) => Self::Rgb { key: None },
            (2, 8, None, Some(&[0, red, 0, green, 0, blue])) => Self::Rgb { key: Some(opaque([red, green, blue])) },
            (3, 1 | 2 | 4 | 8, Some(palette), None) => Self::palette(depth, palette, &[])?,
            (3, 1 | 2 | 4 | 8, Some(palette), Some(alphas @ [_, ..])) => Self::palette(depth, palette, alphas)?,
            (4, 8, None, None) => Self::GrayAlpha,
            (6, 8, None, None) => Self::Rgba,
            _ => return None,
        })
    }

    fn grays(depth: u8, key: Option<u8>) -> Self {
        let white = (1 << depth) - 1;
        let key = key.map(|key| opaque([key * (255 / white); 3]));
        Self::Indexed { depth, colors: (0..=white).map(|gray| keyed([gray * (255 / white); 3], key)).collect() }
    }

    fn palette(depth: u8, palette: &[u8], alphas: &[u8]) -> Option<Self> {
        let (entries, []) = palette.as_chunks() else { return None };
        if entries.len() > 256 || alphas.len() > entries.len() {
            return None;
        }
        let mut colors: Vec<u32> = entries.iter().copied().map(opaque).collect();
        colors.iter_mut().zip(alphas).for_each(|(color, &alpha)| *color = *color & !OPAQUE | u32::from(alpha) << 24);
        Some(Self::Indexed { depth, colors })
    }

    /// For each pixel.
    pub fn bits(&self) -> u64 {
        match self {
            Self::Indexed { depth, .. } => u64::from(*depth),
            Self::Gray { .. } => 8,
            Self::GrayAlpha => 16,
            Self::Rgb { .. } => 24,
            Self::Rgba => 32,
        }
    }

    /// `None` if an index is past the palette's end.
    pub fn expand(&self, row: &[u8], texels: &mut [u32]) -> Option<()> {
        vectorized(
            #[inline(always)]
            || {
                match *self {
                    Self::Indexed { depth: 1, ref colors } => look_up::<8>(row, colors, texels)?,
                    Self::Indexed { depth: 2, ref colors } => look_up::<4>(row, colors, texels)?,
                    Self::Indexed { depth: 4, ref colors } => look_up::<2>(row, colors, texels)?,
                    Self::Indexed { ref colors, .. } => look_up::<1>(row, colors, texels)?,
                    Self::Gray { key } => convert(row, texels, |[gray]| keyed([gray; 3], key)),
                    Self::GrayAlpha => {
                        convert(row, texels, |[gray, alpha]| u32::from_le_bytes([gray, gray, gray, alpha]))
                    }
                    Self::Rgb { key } => convert(row, texels, |color| keyed(color, key)),
                    Self::Rgba => convert(row, texels, u32::from_le_bytes),
                }
                Some(())
            },
        )
    }
}

#[inline(always)]
fn opaque([red, green, blue]: [u8; 3]) -> u32 {
    u32::from(red) | u32::from(green) << 8 | u32::from(blue) << 16 | OPAQUE
}

#[inline(always)]
fn keyed(color: [u8; 3], key: Option<u32>) -> u32 {
    let texel = opaque(color);
    // No opaque texel is 0.
    if texel == key.unwrap_or(0) { texel & !OPAQUE } else { texel }
}

#[inline(always)]
fn convert<const BYTES: usize>(row: &[u8], texels: &mut [u32], as_texel: impl Fn([u8; BYTES]) -> u32) {
    for (texel, &pixel) in texels.iter_mut().zip(row.as_chunks().0) {
        *texel = as_texel(pixel);
    }
}

#[inline(always)]
fn look_up<const PER_BYTE: usize>(row: &[u8], colors: &[u32], texels: &mut [u32]) -> Option<()> {
    let depth = 8 / PER_BYTE;
    let unpack = |byte: u8, texels: &mut [u32]| {
        for (at, texel) in texels.iter_mut().enumerate() {
            *texel = *colors.get(usize::from(byte << (at * depth) >> (8 - depth)))?;
        }
        Some(())
    };
    let (groups, rest) = texels.as_chunks_mut::<PER_BYTE>();
    for (group, &byte) in groups.iter_mut().zip(row) {
        unpack(byte, group)?;
    }
    // The last byte's spare bits may hold anything.
    unpack(*row.last()?, rest)
}
