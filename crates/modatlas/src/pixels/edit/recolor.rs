//! Changing each pixel's colour or alpha in place.

use foldhash::{HashMap, HashSet};

use crate::pixels::Pixmap;
use crate::pixels::color::{Rgba, from_linear, luminance, to_linear};

fn in_linear_light(image: &mut Pixmap, mut change: impl FnMut(usize, [f32; 4]) -> [f32; 4]) {
    for (at, pixel) in image.pixels_mut().iter_mut().enumerate().filter(|(_, pixel)| pixel[3] > 0) {
        *pixel = from_linear(change(at, to_linear(*pixel)));
    }
}

/// Multiplies in linear light, as a sprite's colour does.
pub(crate) fn tint(image: &mut Pixmap, color: Rgba) {
    let color = to_linear(color.0);
    in_linear_light(image, |_, pixel| std::array::from_fn(|channel| pixel[channel] * color[channel]));
}

/// Tints as far as `mask`, of the same size, is white and opaque.
pub(crate) fn tint_through(image: &mut Pixmap, color: Rgba, mask: &Pixmap) {
    let color = to_linear(color.0);
    in_linear_light(image, |at, pixel| {
        let mask = to_linear(mask.pixels()[at]);
        let strength = luminance(mask) * mask[3];
        std::array::from_fn(|channel| pixel[channel] * (1.0 + (color[channel] - 1.0) * strength))
    });
}

pub(crate) fn grayscale(image: &mut Pixmap) {
    in_linear_light(image, |_, pixel| {
        let gray = luminance(pixel);
        [gray, gray, gray, pixel[3]]
    });
}

/// Takes each pixel from the scale that runs from black through `color` to white, at its own luminance.
pub(crate) fn colorize(image: &mut Pixmap, color: Rgba) {
    let color = to_linear(color.0);
    let middle = luminance(color).clamp(1e-6, 1.0 - 1e-6);
    in_linear_light(image, |_, pixel| {
        let light = luminance(pixel);
        let mixed = |channel: usize| {
            let toward_white = color[channel] + (1.0 - color[channel]) * (light - middle) / (1.0 - middle);
            let full = if light < middle { color[channel] * light / middle } else { toward_white };
            pixel[channel] + (full - pixel[channel]) * color[3]
        };
        [mixed(0), mixed(1), mixed(2), pixel[3]]
    });
}

/// On the sRGB values, with saturation and value kept, as image editors do it.
pub(crate) fn turn_hue(image: &mut Pixmap, degrees: f32) {
    let turn = degrees.rem_euclid(360.0) / 60.0;
    for [color @ .., _] in image.pixels_mut().iter_mut().filter(|pixel| pixel[..2] != pixel[1..3]) {
        let [red, green, blue] = color.map(f32::from);
        let (most, least) = (red.max(green).max(blue), red.min(green).min(blue));
        let (sixths, lean) = match most {
            _ if most == red => (6.0, green - blue),
            _ if most == green => (2.0, blue - red),
            _ => (4.0, red - green),
        };
        let hue = sixths + lean / (most - least) + turn;
        *color = [5.0, 3.0, 1.0].map(|channel: f32| {
            let place = (channel + hue) % 6.0;
            (most - (most - least) * place.min(4.0 - place).clamp(0.0, 1.0) + 0.5) as u8
        });
    }
}

/// Multiplies each pixel's alpha by `share(x, y)`.
pub(crate) fn fade(image: &mut Pixmap, share: impl Fn(u32, u32) -> f32) {
    let width = image.width() as usize;
    for (y, row) in (0..).zip(image.pixels_mut().chunks_exact_mut(width)) {
        for (x, pixel) in (0..).zip(row) {
            pixel[3] = (f32::from(pixel[3]) * share(x, y) + 0.5) as u8;
        }
    }
}

/// Replaces colours at any alpha, so that soft edges change too.
pub(crate) fn remap(image: &mut Pixmap, pairs: &[(Rgba, Rgba)]) {
    let rgb = |[red, green, blue, _]: [u8; 4]| [red, green, blue];
    let replacements: HashMap<_, _> = pairs.iter().map(|(from, to)| (rgb(from.0), to.0)).collect();
    for pixel in image.pixels_mut() {
        if let Some(&[red, green, blue, alpha]) = replacements.get(&rgb(*pixel)) {
            *pixel = [red, green, blue, ((u32::from(pixel[3]) * u32::from(alpha) + 127) / 255) as u8];
        }
    }
}

pub(crate) fn keep_lit(mask: &mut Pixmap, frame: &Pixmap) {
    for (texel, below) in mask.pixels_mut().iter_mut().zip(frame.pixels()) {
        if texel[..3] == [0; 3] || below[3] == 0 {
            *texel = [0; 4];
        }
    }
}

pub(crate) fn keep_colors(image: &mut Pixmap, colors: &[Rgba]) {
    let kept: HashSet<_> = colors.iter().map(|color| &color.0[..3]).collect();
    image.pixels_mut().iter_mut().filter(|pixel| !kept.contains(&pixel[..3])).for_each(|pixel| *pixel = [0; 4]);
}

fn brightness(shade: &Rgba) -> f32 {
    luminance(to_linear(shade.0))
}

pub(crate) fn brightest(ramp: &[Rgba]) -> f32 {
    ramp.iter().map(brightness).fold(0.0, f32::max)
}

/// Pairs each colour of `ramp` with `color`, as much darker as it is than the ramp's brightest.
pub(crate) fn shades(color: Rgba, ramp: &[Rgba]) -> Vec<(Rgba, Rgba)> {
    let brightest = brightest(ramp);
    let [red, green, blue, alpha] = to_linear(color.0);
    let pair = |shade: &Rgba| {
        let share = if brightest > 0.0 { brightness(shade) / brightest } else { 1.0 };
        (*shade, Rgba(from_linear([red * share, green * share, blue * share, alpha])))
    };
    ramp.iter().map(pair).collect()
}

/// Undoes a packer's multiplication by alpha, which is done on the sRGB values.
pub(crate) fn unpremultiply(image: &mut Pixmap) {
    for [color @ .., alpha] in image.pixels_mut().iter_mut().filter(|pixel| pixel[3] > 0) {
        let alpha = u32::from(*alpha);
        *color = color.map(|value| ((u32::from(value) * 255 + alpha / 2) / alpha).min(255) as u8);
    }
}
