//! The hall of the `torches` example. Its light is all the shader's, so the colours here are nearly flat.

use std::f32::consts::TAU;

use crate::canvas::*;

pub const TILE: u32 = 96;
const MORTAR: Paint = flat(0x2a2630).level();
const IRON: Paint = flat(0x5a5866);

/// From 0 to 1, and always the same for the same numbers.
fn chance(numbers: [u32; 2]) -> f32 {
    fastrand::Rng::with_seed(u64::from(numbers[0]) << 32 | u64::from(numbers[1])).f32()
}

fn stone(canvas: &mut Canvas, from: Point, to: Point, color: u32, seed: [u32; 2]) {
    let corner = |number: u32, (x, y): Point, (right, down): Point| {
        let inset = |more: u32| 3.6 + 1.6 * chance([seed[0] * 16 + number * 2 + more, seed[1]]);
        (x + right * inset(0), y + down * inset(1))
    };
    let corners =
        [(from, (1.0, 1.0)), ((to.0, from.1), (-1.0, 1.0)), (to, (-1.0, -1.0)), ((from.0, to.1), (1.0, -1.0))];
    let corners: Vec<_> = (0..).zip(corners).map(|(number, (place, inward))| corner(number, place, inward)).collect();
    let paint = flat(color).lit(0.8 + 0.3 * chance(seed));
    canvas.fill(polygon(&corners).grown(3.0), paint.bevelled(4.5));
    for pit in 0..3 {
        let along = |axis: u32, from: f32, to: f32| {
            from + 8.0 + (to - from - 16.0) * chance([seed[0] * 64 + pit * 2 + axis, seed[1] + 99])
        };
        let (center, radius) =
            ((along(0, from.0, to.0), along(1, from.1, to.1)), 1.2 + 2.6 * chance([pit, seed[0] + seed[1]]));
        canvas.fill(ellipse(center, radius * 1.4, radius), paint.lit(0.94).at(0.45));
    }
}

pub fn floor(canvas: &mut Canvas, variant: u32) {
    canvas.fill(rect((-60.0, -60.0), (60.0, 60.0)), MORTAR);
    for row in 0..3 {
        let (top, cut) = (row as f32 * 32.0 - 48.0, 40.0 * chance([variant, row]) - 20.0);
        stone(canvas, (-48.0, top), (cut, top + 32.0), 0x8e8a92, [variant, row * 2]);
        stone(canvas, (cut, top), (48.0, top + 32.0), 0x8e8a92, [variant, row * 2 + 1]);
    }
}

pub fn wall(canvas: &mut Canvas, variant: u32) {
    canvas.fill(rect((-60.0, -60.0), (60.0, 60.0)), MORTAR);
    for (row, column) in (0..4).flat_map(|row| (0..3).map(move |column| (row, column))) {
        let (left, top) = (column as f32 * 48.0 - 48.0 - (row % 2 * 24) as f32, row as f32 * 24.0 - 48.0);
        // A brick at the edge goes on in any neighbour.
        let seed = if row % 2 == 1 && column != 1 { [50, row] } else { [variant + 20, row * 3 + column] };
        stone(canvas, (left, top), (left + 48.0, top + 24.0), 0xa8846c, seed);
    }
}

pub fn pillar(canvas: &mut Canvas) {
    let marble = flat(0xb8b2b0);
    canvas.fill(ellipse((0.0, 74.0), 36.0, 11.0), SHADOW.at(0.45));
    canvas.ink(rect((-24.0, 62.0), (24.0, 74.0)).grown(2.0), marble.lit(0.85));
    canvas.ink(rect((-16.0, -64.0), (16.0, 58.0)).grown(1.0), marble.bevelled(17.0));
    for y in [-64.0, 57.0] {
        canvas.ink(line((-18.0, y), (18.0, y), 8.0), marble);
    }
    canvas.ink(rect((-24.0, -80.0), (24.0, -71.0)).grown(2.0), marble.lit(0.9));
}

pub fn barrel(canvas: &mut Canvas) {
    canvas.fill(ellipse((0.0, 22.0), 22.0, 7.0), SHADOW.at(0.45));
    let body = || ellipse((0.0, 2.0), 19.0, 34.0).within(rect((-30.0, -18.0), (30.0, 24.0)));
    canvas.ink(body(), WOOD.bevelled(16.0));
    for y in [-8.0, 14.0] {
        canvas.fill(line((-30.0, y), (30.0, y), 3.5).within(body()), IRON);
    }
    canvas.ink(ellipse((0.0, -18.0), 15.0, 5.5), WOOD.lit(0.9).bevelled(2.0));
}

pub fn crystals(canvas: &mut Canvas) {
    canvas.fill(ellipse((0.0, 22.0), 24.0, 7.0), SHADOW.at(0.45));
    for (x, lean, height) in [(-11.0, -9.0, 26.0), (11.0, 8.0, 22.0), (0.0, 1.0, 42.0)] {
        let (tip, shoulder) = ((x + lean, 22.0 - height), 31.0 - height);
        let shard = [(x - 5.0, 22.0), (tip.0 - 6.5, shoulder), tip, (tip.0 + 6.5, shoulder), (x + 5.0, 22.0)];
        canvas.ink(polygon(&shard), fade(0x7fe4ff, 0x1f56b0).glowing());
    }
}

pub const FLAME_FRAMES: u32 = 8;

pub fn torch(canvas: &mut Canvas, frame: u32) {
    let (sin, cos) = (frame as f32 / FLAME_FRAMES as f32 * TAU).sin_cos();
    canvas.ink(line((0.0, 2.0), (0.0, 20.0), 3.5), WOOD);
    for (size, paint) in [(1.0, fade(0xff5a1a, 0xff9a2a)), (0.6, fade(0xffd860, 0xfff6c8))] {
        let tip = (sin * 3.0 * size, -3.0 - (16.0 + cos * 2.5) * size);
        canvas.fill(polygon(&[(-3.5 * size, -3.0), tip, (3.5 * size, -3.0)]).grown(3.2 * size), paint.glowing());
    }
    canvas.ink(polygon(&[(-5.0, 0.0), (5.0, 0.0), (3.0, 5.0), (-3.0, 5.0)]), IRON);
}
