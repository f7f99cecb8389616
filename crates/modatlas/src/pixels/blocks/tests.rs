use fastrand::Rng;

use super::*;
use crate::pixels::trim::bleed;
use crate::platform::pace::block_on;

const FORMATS: [Compression; 3] = [Compression::Bc7, Compression::Etc2, Compression::Astc];

fn round_trip(format: Compression, image: &Pixmap) -> Pixmap {
    decode(format, &block_on(encode(format, image)), image.size())
}

/// Noise, a few colours, a gradient or one colour, with alphas that `alpha` picks.
fn random_tile(random: &mut Rng, alpha: impl Fn(&mut Rng, u32) -> u8) -> Pixmap {
    let palette: [u32; 3] = std::array::from_fn(|_| random.u32(..));
    let kind = random.u8(..4);
    Pixmap::from_fn(4, 4, |x, y| {
        let [red, green, blue, _] = match kind {
            0 => random.u32(..).to_le_bytes(),
            1 => palette[random.usize(..3)].to_le_bytes(),
            2 => palette[0].to_le_bytes().map(|channel| channel.saturating_add((x * 9 + y * 4) as u8)),
            _ => palette[0].to_le_bytes(),
        };
        [red, green, blue, alpha(random, x + y)]
    })
}

/// A shaded ball with a soft edge, bled as a cell is.
fn ball() -> Pixmap {
    let mut image = Pixmap::from_fn(64, 48, |x, y| {
        let alpha = ((21.0 - (x as f32 - 30.0).hypot(y as f32 - 23.0)) * 90.0) as u8;
        if alpha == 0 { [0; 4] } else { [(250 - x - y) as u8, (40 + 2 * y) as u8, (20 + x) as u8, alpha] }
    });
    block_on(bleed(&mut image, &mut Vec::new()));
    image
}

#[test]
fn hidden_texels_stay_hidden_and_opaque_ones_opaque() {
    let mut random = Rng::with_seed(1);
    for _ in 0..4000 {
        let (kind, level, hidden) = (random.u8(..7), random.u8(1..), random.f32());
        let mut tile = random_tile(&mut random, |random, diagonal| match kind {
            0 => (diagonal.saturating_sub(2) * u32::from(level) / 4) as u8,
            5 => 255 - (diagonal.saturating_sub(2) * u32::from(level) / 4) as u8,
            6 if random.bool() => 255,
            _ if random.f32() < hidden => 0,
            1 => 255,
            2 => level,
            3 => random.u8(..8),
            _ => random.u8(..),
        });
        if random.bool() {
            tile.pixels_mut().iter_mut().filter(|texel| texel[3] == 0).for_each(|texel| *texel = [0; 4]);
        }
        for format in FORMATS {
            for (before, after) in tile.pixels().iter().zip(round_trip(format, &tile).pixels()) {
                assert!(
                    (1..255).contains(&before[3]) || after[3] == before[3],
                    "{format:?} has {after:?} in {:?}",
                    tile.pixels()
                );
            }
        }
    }
}

#[test]
fn opaque_blocks_stay_opaque() {
    let mut random = Rng::with_seed(2);
    for _ in 0..2000 {
        let tile = random_tile(&mut random, |_, _| 255);
        for format in FORMATS {
            let decoded = round_trip(format, &tile);
            assert!(decoded.pixels().iter().all(|texel| texel[3] == 255), "{format:?} of {:?}", tile.pixels());
        }
    }
}

#[test]
fn a_blank_block_is_transparent_black_even_beside_art() {
    let image = Pixmap::from_fn(8, 4, |x, _| if x < 4 { [0, 0, 0, 255] } else { [0; 4] });
    for format in FORMATS {
        assert_eq!(block_on(encode(format, &image))[4..], blank(format));
        assert_eq!(decode(format, &blank(format), [4, 4]).texels, [0; 16], "{format:?}");
    }
}

#[test]
fn art_loses_little() {
    for (format, floor) in FORMATS.into_iter().zip([38.0, 34.0, 36.0]) {
        let found = decibels(&ball(), &round_trip(format, &ball()), 0);
        assert!(found > floor, "{format:?} gives {found} dB");
    }
}

#[test]
fn one_colour_stays() {
    let mut random = Rng::with_seed(3);
    for _ in 0..2000 {
        let color = [random.u8(..), random.u8(..), random.u8(..), random.u8(1..)];
        for (format, most) in FORMATS.into_iter().zip([1, 6, 0]) {
            for found in round_trip(format, &Pixmap::from_fn(4, 4, |_, _| color)).pixels() {
                let is_near = (0..3).all(|channel| color[channel].abs_diff(found[channel]) <= most);
                assert!(is_near && found[3] == color[3], "{format:?} makes {found:?} of {color:?}");
            }
        }
    }
    let black = Pixmap::from_fn(4, 4, |_, _| [0, 0, 0, 255]);
    FORMATS.into_iter().for_each(|format| assert_eq!(round_trip(format, &black).texels, black.texels, "{format:?}"));
}

/// A block whose bits were laid out wrongly would be far off.
#[test]
fn two_hues_and_gradients_come_back_near() {
    let mut random = Rng::with_seed(4);
    for _ in 0..4000 {
        let hues = [(); 2].map(|()| [random.u8(40..200), random.u8(40..200), random.u8(40..200)]);
        let (is_gradient, edge, shades) = (random.bool(), random.u32(1..4), [random.u8(..24), random.u8(..24)]);
        let tile = Pixmap::from_fn(4, 4, |x, y| {
            let (side, share) = (usize::from(x >= edge), (x + y) as f32 / 8.0);
            let mixed = |channel: usize| {
                (f32::from(hues[0][channel]) * share + f32::from(hues[1][channel]) * (1.0 - share)) as u8
            };
            let shaded = |channel: usize| hues[side][channel] + shades[side] * (y % 2) as u8;
            let [red, green, blue] =
                [0, 1, 2].map(|channel| if is_gradient { mixed(channel) } else { shaded(channel) });
            [red, green, blue, 255]
        });
        for (format, floor) in FORMATS.into_iter().zip([33.0, 24.0, 29.0]) {
            let found = decibels(&tile, &round_trip(format, &tile), 0);
            assert!(found > floor, "{format:?} gives {found} dB for {:?}", tile.pixels());
        }
    }
}

#[test]
fn bc7_keeps_three_unrelated_ramps_apart() {
    let image = Pixmap::from_fn(4, 4, |x, y| {
        let mut texel = [0, 0, 0, 255];
        texel[y.saturating_sub(1) as usize] = 255 - 50 * x as u8;
        texel
    });
    let found = decibels(&image, &round_trip(Compression::Bc7, &image), 0);
    assert!(found > 34.0, "{found} dB");
}

#[test]
fn bled_colours_are_roughly_kept() {
    let image = ball();
    for format in FORMATS {
        for (before, after) in image.pixels().iter().zip(round_trip(format, &image).pixels()) {
            let is_near = (0..3).all(|channel| before[channel].abs_diff(after[channel]) < 24);
            assert!(is_near || *before == [0; 4], "{format:?} makes {after:?} of {before:?}");
        }
    }
}

#[test]
fn decibels_count_visible_texels_premultiplied() {
    let pair = |texels: [[u8; 4]; 2]| Pixmap::from_fn(2, 1, |x, _| texels[x as usize]);
    let original = pair([[100, 0, 0, 51], [9, 9, 9, 0]]);
    // Red goes from 20 to 30, so the mean square is 100 / 4, and 10 log (255² / 25) is 34.15.
    assert!((decibels(&original, &pair([[150, 0, 0, 51], [255; 4]]), 0) - 34.15).abs() < 0.01);
    assert_eq!(decibels(&original, &original, 0), f32::INFINITY);
    assert_eq!(decibels(&Pixmap::new(2, 1), &original, 0), f32::INFINITY);
}
