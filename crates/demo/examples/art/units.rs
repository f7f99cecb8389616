//! Figures that face right: four frames of standing, then four of walking.

use std::f32::consts::FRAC_PI_2;

use crate::canvas::*;

pub const SIDE: u32 = 88;
pub const FRAMES: u32 = 8;
const SKIN: Paint = fade(0xffdcb8, 0xf2b88e);
const LEATHER: Paint = fade(0x8a5a3a, 0x5e3c2a);

/// Draws legs, body and head, and leaves the origin at the feet, bobbing with the body.
fn figure(canvas: &mut Canvas, frame: u32, hem: f32) {
    let (sin, cos) = (frame as f32 * FRAC_PI_2).sin_cos();
    let (stride, bob) = if frame < 4 { (0.0, sin * 0.9) } else { (sin * 4.5, -cos.abs() * 2.5) };
    canvas.origin = (0.0, 26.0);
    canvas.fill(ellipse((0.0, 0.0), 16.0, 5.5), SHADOW.at(0.3));
    canvas.ink(line((-4.0, -10.0), (-4.5 + stride, -2.0), 5.5), LEATHER);
    canvas.ink(line((4.0, -10.0), (4.5 - stride, -2.0), 5.5), LEATHER);
    canvas.origin.1 += bob;
    canvas.ink(polygon(&[(-5.0, -24.0), (5.0, -24.0), (hem, -9.5), (-hem, -9.5)]).grown(2.5), TEAM);
    canvas.fill(line((-8.0, -13.0), (8.0, -13.0), 2.6), LEATHER);
    canvas.fill(circle((1.5, -13.0), 2.0), GOLD);
    canvas.ink(circle((0.0, -34.0), 10.5), SKIN);
    for x in [0.5, 6.5] {
        canvas.fill(ellipse((x, -32.0), 1.3, 2.0), INK);
    }
    canvas.fill(ellipse((-3.0, -28.5), 2.2, 1.4), flat(0xf08a7a).at(0.6));
}

fn above(y: f32) -> Shape {
    rect((-40.0, -80.0), (40.0, y))
}

pub fn knight(canvas: &mut Canvas, frame: u32) {
    figure(canvas, frame, 7.0);
    canvas.ink(ellipse((-5.0, -48.5), 8.0, 4.5), TEAM);
    canvas.ink(rect((-10.5, -37.0), (-7.0, -28.0)).grown(1.0), STEEL);
    canvas.ink(circle((0.0, -35.0), 11.5).within(above(-37.0)), STEEL);
    canvas.ink(line((-11.0, -37.5), (11.0, -37.5), 2.0), GOLD);
    canvas.ink(polygon(&[(14.0, -21.0), (18.0, -42.0), (21.0, -46.0), (22.0, -41.0), (17.5, -20.0)]), STEEL);
    canvas.ink(line((11.5, -21.5), (20.0, -19.5), 2.2), GOLD);
    canvas.ink(circle((14.5, -16.5), 2.8), SKIN);
    let shield = || polygon(&[(-16.0, -22.0), (-5.0, -22.0), (-5.0, -13.0), (-10.5, -7.0), (-16.0, -13.0)]);
    canvas.ink(shield().grown(1.8), STEEL);
    canvas.fill(shield(), TEAM);
    canvas.fill(circle((-10.5, -16.0), 2.2), GOLD);
}

pub fn archer(canvas: &mut Canvas, frame: u32) {
    figure(canvas, frame, 7.0);
    canvas.ink(line((-6.0, -44.0), (-13.0, -54.0), 3.2), WHITE);
    canvas.ink(polygon(&[(-13.0, -35.0), (-7.0, -48.0), (2.0, -47.0), (15.0, -38.5)]).grown(1.0), TEAM);
    canvas.fill(line((13.0, -36.0), (13.0, -4.0), 0.9), WHITE);
    canvas.ink(ellipse((10.0, -20.0), 12.0, 17.0).rim(2.4).within(rect((12.5, -50.0), (40.0, 0.0))), WOOD);
    canvas.ink(line((4.0, -20.0), (17.0, -19.0), 3.8), TEAM);
    canvas.ink(circle((20.5, -19.0), 2.8), SKIN);
}

/// His hand is empty, for a torch.
pub fn squire(canvas: &mut Canvas, frame: u32) {
    figure(canvas, frame, 7.0);
    canvas.ink(circle((0.0, -35.0), 11.5).within(above(-37.5)), LEATHER);
    canvas.ink(line((4.0, -20.0), (16.0, -19.0), 3.8), TEAM);
    canvas.ink(circle((19.0, -19.0), 2.8), SKIN);
}

pub fn mage(canvas: &mut Canvas, frame: u32) {
    figure(canvas, frame, 9.5);
    canvas.ink(polygon(&[(-3.0, -26.5), (9.0, -27.0), (3.5, -16.0)]).grown(1.0), fade(0xffffff, 0xd5d9e6));
    canvas.ink(ellipse((0.0, -39.5), 15.0, 3.2), TEAM);
    canvas.ink(polygon(&[(-8.5, -41.0), (-4.0, -53.0), (-9.0, -60.0), (2.0, -55.0), (8.5, -41.0)]), TEAM);
    canvas.fill(line((-7.0, -42.5), (7.0, -42.5), 2.4), GOLD);
    canvas.ink(line((18.0, -3.0), (20.0, -38.0), 2.4), WOOD);
    canvas.fill(circle((20.0, -42.0), 8.5 + (frame as f32 * FRAC_PI_2).sin() * 1.5), flat(0xb8fbff).at(0.4));
    canvas.ink(circle((20.0, -42.0), 4.2), fade(0xffffff, 0x4fd6f0));
    canvas.ink(circle((18.0, -19.0), 2.8), SKIN);
}

pub fn dragon(canvas: &mut Canvas, frame: u32) {
    const SCALES: Paint = fade(0x6fdca4, 0x2a9478);
    const HORN: Paint = fade(0xfff6d8, 0xf0cc84);
    let (sin, cos) = (frame as f32 * FRAC_PI_2).sin_cos();
    canvas.fill(ellipse((0.0, 27.0), 20.0 - sin, 5.5), SHADOW.at(0.3));
    canvas.origin = (0.0, sin * 2.0);
    let wing = |canvas: &mut Canvas, x: f32| {
        let flap = 0.8 + cos * 0.25;
        let tips =
            [(2.0, 2.0), (-3.0, -33.0), (-30.0, -30.0), (-22.0, -21.0), (-27.0, -12.0), (-16.0, -9.0), (-13.0, 2.0)];
        canvas.ink(polygon(&tips.map(|tip| (tip.0 + x, tip.1 * flap))).grown(0.6), TEAM);
        for tip in [tips[1], tips[3]] {
            canvas.fill(line((x, 0.0), (tip.0 + x, tip.1 * flap), 1.2), SHADOW);
        }
    };
    wing(canvas, 10.0);
    canvas.ink(polygon(&[(-8.0, 2.0), (-24.0, 7.0), (-37.0, -1.0 + sin * 2.0), (-27.0, 13.0), (-8.0, 14.0)]), SCALES);
    canvas.ink(line((9.0, 4.0), (17.0, -12.0), 10.0), SCALES);
    for x in [-6.0, 8.0] {
        canvas.ink(line((x, 12.0), (x - 2.0, 20.0), 5.0), SCALES);
    }
    canvas.ink(ellipse((0.0, 6.0), 16.0, 10.5), SCALES);
    canvas.fill(ellipse((6.0, 13.0), 13.0, 7.0).within(ellipse((0.0, 6.0), 16.0, 10.5)), HORN);
    canvas.ink(polygon(&[(15.0, -20.0), (9.0, -32.0), (21.0, -23.0)]), HORN);
    canvas
        .ink(polygon(&[(17.0, -19.0), (23.0, -20.0), (33.0, -15.0), (32.0, -13.0), (18.0, -13.0)]).grown(4.0), SCALES);
    canvas.fill(circle((23.0, -18.0), 2.8), WHITE);
    canvas.fill(circle((23.8, -18.0), 1.6), INK);
    canvas.fill(circle((33.5, -15.5), 0.9), INK);
    wing(canvas, -1.0);
}
