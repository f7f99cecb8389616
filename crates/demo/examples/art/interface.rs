//! Resource icons, markers and panels.

use crate::canvas::*;
use crate::terrain::hexagon;

pub const ICON_SIDE: u32 = 32;

pub fn wheat(canvas: &mut Canvas) {
    canvas.ink(line((0.0, 13.0), (0.0, -6.0), 1.6), GOLD);
    canvas.ink(ellipse((0.0, -9.5), 2.4, 4.2), GOLD);
    for y in [-3.0, 2.5, 8.0] {
        for side in [-1.0, 1.0] {
            canvas.ink(line((side * 2.6, y), (side * 6.0, y - 3.2), 3.8), GOLD);
        }
    }
}

pub fn wood(canvas: &mut Canvas) {
    for (x, y) in [(2.0, 7.0), (-8.0, 7.0), (-3.0, -1.5)] {
        canvas.ink(line((x, y), (x + 7.0, y - 6.0), 9.0), WOOD);
    }
    for center in [(2.0, 7.0), (-8.0, 7.0), (-3.0, -1.5)] {
        canvas.ink(circle(center, 4.2), flat(0xf5d6a0));
        canvas.fill(circle(center, 1.9).rim(0.8), WOOD);
    }
}

pub fn iron(canvas: &mut Canvas) {
    canvas.ink(
        polygon(&[(-13.0, 6.0), (-10.0, -1.0), (5.0, -9.0), (11.0, -6.0), (13.0, 1.0), (-4.0, 10.0)]),
        flat(0x8393ac),
    );
    canvas.fill(polygon(&[(-13.0, 6.0), (-10.0, -1.0), (-4.0, 2.0), (-4.0, 10.0)]), flat(0xb4c1d4));
    canvas.fill(polygon(&[(-10.0, -1.0), (5.0, -9.0), (11.0, -6.0), (-4.0, 2.0)]), flat(0xeef4fb));
}

pub fn amber(canvas: &mut Canvas) {
    let gem = [(-11.0, -3.0), (-6.0, -9.0), (6.0, -9.0), (11.0, -3.0), (0.0, 11.0)];
    canvas.ink(polygon(&gem), fade(0xffc850, 0xe8681f));
    canvas.fill(polygon(&gem[..4]), WHITE.at(0.35));
    canvas.fill(polygon(&[(-4.5, -3.0), (0.0, -9.0), (4.5, -3.0), (0.0, 11.0)]), WHITE.at(0.25));
}

/// The rim of a portrait, 48 units across.
pub fn rim(canvas: &mut Canvas) {
    canvas.ink(circle((0.0, 0.0), 20.5).rim(3.0), STEEL);
}

pub fn panel(canvas: &mut Canvas) {
    let shape = || rect((-13.0, -13.0), (13.0, 13.0)).grown(9.0);
    canvas.fill(shape(), flat(0x172033));
    canvas.fill(shape().rim(1.5), flat(0x8794ad));
}

pub fn reach(canvas: &mut Canvas) {
    canvas.fill(hexagon(0.0, 4.0), WHITE.at(0.16));
    canvas.fill(hexagon(0.0, 4.0).rim(2.0), WHITE.at(0.85));
}

pub fn cursor(canvas: &mut Canvas) {
    canvas.fill(hexagon(0.0, 2.0).rim(3.0), WHITE);
}

pub fn selection(canvas: &mut Canvas, frame: u32) {
    let width = 25.0 + frame as f32;
    canvas.fill(ellipse((0.0, 0.0), width, width * 0.48), flat(0xfff3b0).at(0.45));
    canvas.ink(ellipse((0.0, 0.0), width, width * 0.48).rim(2.6), GOLD);
}
