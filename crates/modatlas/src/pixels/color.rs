//! sRGB colours, and linear light.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// An sRGB colour with straight alpha. In RON it is `"#rrggbb"` or `"#rrggbbaa"`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Rgba(pub [u8; 4]);

impl Rgba {
    /// An opaque colour.
    pub const fn rgb(red: u8, green: u8, blue: u8) -> Self {
        Self([red, green, blue, 255])
    }
}

/// Text that is not a colour.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0:?} is not a colour such as \"#ff8000\" or \"#ff800080\"")]
pub struct InvalidColor(String);

impl FromStr for Rgba {
    type Err = InvalidColor;

    fn from_str(text: &str) -> Result<Self, InvalidColor> {
        let digits =
            text.trim().strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        match digits.map(|digits| (digits.len(), u32::from_str_radix(digits, 16))) {
            Some((6, Ok(rgb))) => Ok(Self((rgb << 8 | 0xff).to_be_bytes())),
            Some((8, Ok(rgba))) => Ok(Self(rgba.to_be_bytes())),
            _ => Err(InvalidColor(text.to_owned())),
        }
    }
}

impl TryFrom<String> for Rgba {
    type Error = InvalidColor;

    fn try_from(text: String) -> Result<Self, InvalidColor> {
        text.parse()
    }
}

impl From<Rgba> for String {
    fn from(color: Rgba) -> Self {
        let rgba = u32::from_be_bytes(color.0);
        if color.0[3] == 255 { format!("#{:06x}", rgba >> 8) } else { format!("#{rgba:08x}") }
    }
}

/// Conversions for the Bevy whose `bevy_color` has this name here.
#[cfg(any(feature = "bevy_color", feature = "bevy_color_0_20"))]
macro_rules! conversions {
    ($bevy_color:ident) => {
        impl From<$bevy_color::Srgba> for Rgba {
            fn from(color: $bevy_color::Srgba) -> Self {
                Self($bevy_color::ColorToPacked::to_u8_array(color))
            }
        }

        impl From<$bevy_color::Color> for Rgba {
            fn from(color: $bevy_color::Color) -> Self {
                color.to_srgba().into()
            }
        }

        impl From<Rgba> for $bevy_color::Color {
            fn from(Rgba([red, green, blue, alpha]): Rgba) -> Self {
                Self::srgba_u8(red, green, blue, alpha)
            }
        }
    };
}

#[cfg(feature = "bevy_color")]
conversions!(bevy_color);
#[cfg(feature = "bevy_color_0_20")]
conversions!(bevy_color_0_20);

impl fmt::Debug for Rgba {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from(*self).fmt(f)
    }
}

/// Fine enough that every sRGB value survives the round trip.
const LINEAR_STEPS: usize = 16_384;

static TO_LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|value| {
        let value = value as f64 / 255.0;
        (if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }) as f32
    })
});

static TO_SRGB: LazyLock<[u8; LINEAR_STEPS]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        let light = step as f64 / (LINEAR_STEPS - 1) as f64;
        let value = if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
        (value * 255.0).round() as u8
    })
});

/// [`to_linear`] for long loops. Each channel's light is stored in its own lane of a vector, since adding three vectors
/// is faster than building one from three numbers.
#[repr(align(16))]
pub(crate) struct LightTable([[[f32; 4]; 256]; 3]);

impl LightTable {
    pub fn get() -> &'static Self {
        static TABLE: LazyLock<LightTable> = LazyLock::new(|| {
            LightTable([
                TO_LINEAR.map(|red| [red, 0.0, 0.0, 1.0]),
                TO_LINEAR.map(|green| [0.0, green, 0.0, 0.0]),
                TO_LINEAR.map(|blue| [0.0, 0.0, blue, 0.0]),
            ])
        });
        &TABLE
    }

    /// The texel's linear light, with an alpha of 1.
    #[inline(always)]
    pub fn opaque(&self, texel: u32) -> [f32; 4] {
        let ([red, green, blue, _], [reds, greens, blues]) = (texel.to_le_bytes().map(usize::from), &self.0);
        std::array::from_fn(|lane| reds[red][lane] + greens[green][lane] + blues[blue][lane])
    }
}

/// Linear light, with straight alpha.
#[inline]
pub(crate) fn to_linear([red, green, blue, alpha]: [u8; 4]) -> [f32; 4] {
    let table = &*TO_LINEAR;
    [table[red as usize], table[green as usize], table[blue as usize], f32::from(alpha) / 255.0]
}

#[inline]
pub(crate) fn from_linear([red, green, blue, alpha]: [f32; 4]) -> [u8; 4] {
    let table = &*TO_SRGB;
    // A cast to `u16` takes far fewer instructions than one to `usize`.
    let step = |light: f32| usize::from((light * (LINEAR_STEPS - 1) as f32 + 0.5) as u16);
    let encode = |light: f32| table[step(light).min(LINEAR_STEPS - 1)];
    [encode(red), encode(green), encode(blue), (alpha * 255.0 + 0.5) as u8]
}

#[inline]
pub(crate) fn to_premultiplied(pixel: [u8; 4]) -> [f32; 4] {
    let [red, green, blue, alpha] = to_linear(pixel);
    [red * alpha, green * alpha, blue * alpha, alpha]
}

#[inline]
pub(crate) fn from_premultiplied([red, green, blue, alpha]: [f32; 4]) -> [u8; 4] {
    if alpha * 255.0 >= 0.5 { from_linear([red / alpha, green / alpha, blue / alpha, alpha]) } else { [0; 4] }
}

pub(crate) fn luminance([red, green, blue, _]: [f32; 4]) -> f32 {
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_survives_linear_light() {
        for value in 0..=255 {
            assert_eq!(from_linear(to_linear([value; 4])), [value; 4]);
        }
    }
}
