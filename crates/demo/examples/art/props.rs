//! What stands on the tiles.

use std::f32::consts::FRAC_PI_2;

use crate::canvas::*;
use crate::terrain::Season;

pub const MILL_FRAMES: u32 = 8;
const PLASTER: Paint = fade(0xfff6e0, 0xe6d2ae);
const MASONRY: Paint = fade(0xeceae6, 0xb5b3bd);
const DOORWAY: Paint = flat(0x54403c);

/// Fills a shape, and darkens it to the right of `x`, away from the sun.
fn lit(canvas: &mut Canvas, shape: impl Fn() -> Shape, x: f32, paint: Paint) {
    canvas.fill(shape(), paint);
    canvas.fill(shape().within(rect((x, -99.0), (99.0, 99.0))), SHADOW.at(0.18));
}

fn tree(canvas: &mut Canvas, crown: Paint) {
    canvas.fill(ellipse((3.0, 0.0), 12.0, 4.5), SHADOW);
    canvas.fill(line((0.0, -1.0), (0.0, -12.0), 4.0), WOOD);
    for (center, radius) in [((6.5, -15.0), 8.0), ((-6.5, -15.0), 8.0), ((0.0, -22.0), 10.5)] {
        canvas.fill(circle(center, radius), crown);
    }
    canvas.fill(ellipse((-3.5, -26.5), 4.0, 2.8), WHITE.at(0.25));
}

fn pine(canvas: &mut Canvas) {
    canvas.fill(ellipse((3.0, 0.0), 11.0, 4.0), SHADOW);
    canvas.fill(line((0.0, -1.0), (0.0, -8.0), 3.5), WOOD);
    for (y, width) in [(-6.0, 11.0), (-14.0, 8.5), (-22.0, 6.0)] {
        let bough = || polygon(&[(-width, y), (0.0, y - 13.0), (width, y)]).grown(1.0);
        lit(canvas, bough, 0.0, fade(0x4aa874, 0x27745a));
    }
}

pub fn forest(canvas: &mut Canvas, variant: u32, season: &Season) {
    let spots = [(2.0, -16.0), (-24.0, -6.0), (26.0, -4.0), (0.0, 6.0), (-22.0, 19.0), (19.0, 22.0)];
    for (index, (x, y)) in (variant as usize..).zip(spots) {
        canvas.origin = (if variant.is_multiple_of(2) { x } else { -x }, y);
        if index % 4 == 0 { pine(canvas) } else { tree(canvas, season.crowns[(index + variant as usize) % 3]) }
    }
}

pub fn mountain(canvas: &mut Canvas, variant: u32) {
    let side = if variant == 0 { 1.0 } else { -1.0 };
    canvas.fill(ellipse((3.0, 14.0), 41.0, 14.0), SHADOW.at(0.18));
    for (x, y, width, height) in [(21.0, 8.0, 21.0, 42.0), (-5.0, 15.0, 32.0, 68.0), (-22.0, 22.0, 16.0, 24.0)] {
        canvas.origin = (x * side, y);
        let (peak, foot) = ((0.0, -height), (width * 0.2, width * 0.25));
        let rock = || polygon(&[(-width, 0.0), (-width * 0.45, -height * 0.6), peak, (width, 0.0), foot]).grown(1.0);
        canvas.fill(rock(), fade(0xb9bdd0, 0x8a8ea6));
        if height > 30.0 {
            let line = -height * 0.62;
            let hem = [(-20.0, 3.0), (-10.0, -2.0), (-6.0, 4.0), (0.0, -3.0), (5.0, 4.0), (9.0, -2.0), (20.0, 3.0)];
            let snow: Vec<_> = hem.map(|(x, y)| (x, y + line)).into_iter().chain([(0.0, -150.0)]).collect();
            canvas.fill(rock().within(polygon(&snow)), WHITE);
        }
        let ridge =
            [(0.0, -height - 2.0), (-2.0, -height * 0.6), (4.0, -height * 0.35), foot, (60.0, 20.0), (60.0, -99.0)];
        canvas.fill(rock().within(polygon(&ridge)), flat(0x2c3060).at(0.3));
    }
}

pub fn village(canvas: &mut Canvas) {
    for (origin, roof) in [((4.0, -8.0), 0xd9603f), ((-21.0, 12.0), 0xc74f45), ((16.0, 21.0), 0xe07f42)] {
        canvas.origin = origin;
        canvas.fill(ellipse((3.0, 0.0), 19.0, 5.5), SHADOW);
        let walls = || polygon(&[(-13.0, 0.0), (-13.0, -13.0), (-6.0, -22.0), (14.0, -13.0), (14.0, 0.0)]);
        lit(canvas, walls, 1.0, PLASTER);
        canvas.fill(rect((4.0, -28.0), (8.0, -20.0)), MASONRY);
        canvas.fill(polygon(&[(-6.0, -23.0), (9.0, -23.0), (16.0, -12.0), (1.0, -12.0)]).grown(0.8), flat(roof));
        canvas.fill(line((-6.0, -23.0), (-14.0, -12.0), 2.2), flat(roof));
        canvas.fill(line((-6.0, -6.0), (-6.0, 3.0), 5.0).within(walls()), DOORWAY);
        canvas.fill(rect((5.5, -8.5), (9.5, -4.5)), GOLD);
    }
}

pub fn mill(canvas: &mut Canvas, frame: u32) {
    canvas.fill(ellipse((4.0, 12.0), 20.0, 7.0), SHADOW);
    lit(canvas, || polygon(&[(-12.0, 12.0), (-8.0, -20.0), (8.0, -20.0), (12.0, 12.0)]).grown(1.0), 3.0, PLASTER);
    lit(canvas, || polygon(&[(-10.0, -20.0), (0.0, -33.0), (10.0, -20.0)]).grown(1.2), 2.0, flat(0xc74f45));
    canvas.fill(line((-2.0, 6.0), (-2.0, 10.5), 5.5), DOORWAY);
    for sail in 0..4 {
        let (sin, cos) = ((sail as f32 + frame as f32 / MILL_FRAMES as f32) * FRAC_PI_2).sin_cos();
        let turned = |(x, y): Point| (x * cos - y * sin, x * sin + y * cos - 19.0);
        let cloth = || polygon(&[(7.0, 0.0), (27.0, 0.0), (27.0, 8.0), (7.0, 6.0)].map(turned));
        canvas.fill(cloth().grown(0.8), WOOD);
        canvas.fill(cloth(), WHITE);
        canvas.fill(line(turned((0.0, 0.0)), turned((28.0, 0.0)), 2.0), WOOD);
    }
    canvas.fill(circle((0.0, -19.0), 2.6), DOORWAY);
}

/// Its roofs and its flag take a team's color.
pub fn castle(canvas: &mut Canvas, frame: u32) {
    canvas.fill(ellipse((3.0, 19.0), 42.0, 12.0), SHADOW);
    let tower = |canvas: &mut Canvas, x: f32, top: f32, bottom: f32, width: f32| {
        lit(canvas, || rect((x - width, top), (x + width, bottom)).grown(1.0), x + width * 0.3, MASONRY);
        let roof = || polygon(&[(x - width - 2.5, top), (x, top - width * 1.9), (x + width + 2.5, top)]).grown(1.0);
        lit(canvas, roof, x + 1.0, TEAM);
        canvas.fill(line((x - 1.0, top + 7.0), (x - 1.0, top + 11.0), 3.2), DOORWAY);
    };
    let wave = (frame as f32 * FRAC_PI_2).sin() * 1.6;
    canvas.fill(line((0.0, -40.0), (0.0, -54.0), 1.4), DOORWAY);
    let flag = [(0.7, -53.0), (7.0, -53.0 + wave), (15.0, -50.0 - wave), (7.0, -47.0 + wave), (0.7, -47.0)];
    canvas.fill(polygon(&flag), TEAM);
    tower(canvas, 0.0, -22.0, 10.0, 11.0);
    canvas.fill(rect((-26.0, 1.0), (26.0, 22.0)), fade(0xd6d4d6, 0xa3a1b0));
    for x in [-14.0, -5.0, 5.0, 14.0] {
        canvas.fill(rect((x - 2.8, -4.0), (x + 2.8, 2.0)), flat(0xe2e0de));
    }
    canvas.fill(line((0.0, 14.0), (0.0, 30.0), 13.0).within(rect((-9.0, 0.0), (9.0, 22.0))), DOORWAY);
    tower(canvas, -27.0, -8.0, 22.0, 7.5);
    tower(canvas, 27.0, -8.0, 22.0, 7.5);
}
