//! How Aseprite draws one layer over another: on sRGB bytes, and rounded as it rounds, so that a sprite
//! is the same whether it was saved or exported.

use serde::{Deserialize, Serialize};

use crate::pixels::Pixmap;

type Color = [f64; 3];

/// A layer's mode, spelled as in an export.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LayerBlend {
    #[default]
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    HslHue,
    HslSaturation,
    HslColor,
    HslLuminosity,
    Addition,
    Subtract,
    Divide,
}

impl LayerBlend {
    /// `above` has the size of `below`.
    pub fn draw(self, below: &mut Pixmap, above: &Pixmap, opacity: u8) {
        for (below, above) in below.pixels_mut().iter_mut().zip(above.pixels()) {
            *below = self.mix(*below, *above, opacity);
        }
    }

    pub fn mix(self, below: [u8; 4], above: [u8; 4], opacity: u8) -> [u8; 4] {
        let (under, over) = (i32::from(below[3]), product(above[3].into(), opacity.into()));
        if over == 0 {
            return below;
        }
        let alpha = under + over - product(under, over);
        let [back, front] = [below, above].map(|[red, green, blue, _]| [red, green, blue].map(i32::from));
        let laid_over = |top: [i32; 3]| [0, 1, 2].map(|at| back[at] + (top[at] - back[at]) * over / alpha);
        let mut color = laid_over(front);
        // The mode counts as far as there is something below.
        if self != Self::Normal && under > 0 {
            let blended = laid_over(self.blend(back, front));
            for share in [under, product(under, over)] {
                color = [0, 1, 2].map(|at| color[at] + product(blended[at] - color[at], share));
            }
        }
        [color[0], color[1], color[2], alpha].map(|channel| channel as u8)
    }

    /// The result for two opaque colours.
    fn blend(self, back: [i32; 3], front: [i32; 3]) -> [i32; 3] {
        let each = |blend: fn(i32, i32) -> i32| [0, 1, 2].map(|at| blend(back[at], front[at]));
        let whole = |blend: fn(Color, Color) -> Color| {
            let [back, front] = [back, front].map(|color| color.map(|channel| f64::from(channel) / 255.0));
            blend(back, front).map(|channel| ((channel * 255.0) as i32).clamp(0, 255))
        };
        match self {
            Self::Normal => front,
            Self::Multiply => each(product),
            Self::Screen => each(screen),
            Self::Overlay => each(|back, front| hard_light(front, back)),
            Self::Darken => each(i32::min),
            Self::Lighten => each(i32::max),
            Self::ColorDodge => each(|back, front| quotient(back, 255 - front)),
            Self::ColorBurn => each(|back, front| 255 - quotient(255 - back, front)),
            Self::HardLight => each(hard_light),
            Self::SoftLight => each(soft_light),
            Self::Difference => each(|back, front| (back - front).abs()),
            Self::Exclusion => each(|back, front| back + front - 2 * product(back, front)),
            Self::HslHue => whole(|back, front| as_light_as(as_saturated_as(front, back), back)),
            Self::HslSaturation => whole(|back, front| as_light_as(as_saturated_as(back, front), back)),
            Self::HslColor => whole(|back, front| as_light_as(front, back)),
            Self::HslLuminosity => whole(as_light_as),
            Self::Addition => each(|back, front| (back + front).min(255)),
            Self::Subtract => each(|back, front| (back - front).max(0)),
            Self::Divide => each(quotient),
        }
    }
}

/// Of two fractions of 255.
pub(crate) fn product(a: i32, b: i32) -> i32 {
    let rounded = a * b + 128;
    (rounded + (rounded >> 8)) >> 8
}

fn quotient(a: i32, b: i32) -> i32 {
    match a {
        0 => 0,
        _ if a >= b => 255,
        _ => (a * 255 + b / 2) / b,
    }
}

fn screen(a: i32, b: i32) -> i32 {
    a + b - product(a, b)
}

fn hard_light(back: i32, front: i32) -> i32 {
    if front < 128 { product(back, 2 * front) } else { screen(back, 2 * front - 255) }
}

fn soft_light(back: i32, front: i32) -> i32 {
    let [back, front] = [back, front].map(|channel| f64::from(channel) / 255.0);
    let lightest = if back <= 0.25 { ((16.0 * back - 12.0) * back + 4.0) * back } else { back.sqrt() };
    let room = if front <= 0.5 { back * (1.0 - back) } else { lightest - back };
    ((back + (2.0 * front - 1.0) * room) * 255.0).round() as i32
}

fn lightness([red, green, blue]: Color) -> f64 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn extremes([red, green, blue]: Color) -> (f64, f64) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

fn as_saturated_as(color: Color, model: Color) -> Color {
    let ((least, most), (model_least, model_most)) = (extremes(color), extremes(model));
    color
        .map(|channel| if most > least { (channel - least) * (model_most - model_least) / (most - least) } else { 0.0 })
}

/// What would leave the range of colours loses saturation instead.
fn as_light_as(color: Color, model: Color) -> Color {
    let shift = lightness(model) - lightness(color);
    let mut color = color.map(|channel| channel + shift);
    let (gray, (least, most)) = (lightness(color), extremes(color));
    if least < 0.0 {
        color = color.map(|channel| gray + (channel - gray) * gray / (gray - least));
    }
    if most > 1.0 {
        color = color.map(|channel| gray + (channel - gray) * (1.0 - gray) / (most - gray));
    }
    color
}
