//! The `battle` example's art. A tank's sheet has a row for each facing from north to south: the hull at rest
//! and in three steps of moving, then the turret at rest and in three steps of firing.

use std::f32::consts::{PI, TAU};

use image::{RgbaImage, imageops};

use crate::canvas::*;

const SIDE: u32 = 56;
const SCALE: u32 = 2;
const FACINGS: u32 = 32;
const IRON: Paint = flat(0x555b6e);
const TREAD: Paint = flat(0x3a3c4a);

/// In logical units.
pub struct Model {
    /// Half the hull's.
    width: f32,
    length: f32,
    turret: f32,
    /// Each gun's distance from the middle.
    guns: &'static [f32],
    reach: f32,
}

pub const SCOUT: Model = Model { width: 9.5, length: 13.0, turret: 5.0, guns: &[0.0], reach: 16.0 };
pub const MEDIUM: Model = Model { width: 11.5, length: 16.0, turret: 6.8, guns: &[0.0], reach: 22.0 };
pub const HEAVY: Model = Model { width: 14.0, length: 18.0, turret: 8.8, guns: &[-3.0, 3.0], reach: 22.5 };

/// Draws solids that are seen from above and a little from the south. Their outlines have x to the right
/// and y ahead.
struct Bench<'a> {
    canvas: &'a mut Canvas,
    turn: f32,
}

impl Bench<'_> {
    fn place(&self, (x, y): Point, height: f32) -> Point {
        let (sin, cos) = self.turn.sin_cos();
        (x * cos + y * sin, x * sin - y * cos - height)
    }

    fn face(&self, outline: &[Point], height: f32) -> Shape {
        polygon(&outline.iter().map(|&point| self.place(point, height)).collect::<Vec<_>>())
    }

    fn solid(&mut self, outline: &[Point], [bottom, top]: [f32; 2], paint: Paint) {
        let steps = ((top - bottom) * 3.0).ceil() as u32;
        let heights = (0..=steps).map(|step| bottom + (top - bottom) * step as f32 / steps as f32);
        heights.clone().for_each(|height| self.canvas.fill(self.face(outline, height).grown(1.1), INK));
        heights.for_each(|height| self.canvas.fill(self.face(outline, height).grown(0.3), paint.lit(0.55)));
        self.canvas.fill(self.face(outline, top).grown(0.3), paint);
    }

    fn mark(&mut self, outline: &[Point], height: f32, paint: Paint) {
        self.canvas.fill(self.face(outline, height), paint);
    }
}

fn slab(x: f32, width: f32, back: f32, front: f32) -> [Point; 4] {
    [(x - width, back), (x + width, back), (x + width, front), (x - width, front)]
}

fn disc((x, y): Point, radius: f32, corners: u32) -> Vec<Point> {
    let corner = |number| ((number as f32 + 0.5) * TAU / corners as f32).sin_cos();
    (0..corners).map(corner).map(|(sin, cos)| (x + sin * radius, y + cos * radius * 1.12)).collect()
}

fn hull(bench: &mut Bench, &Model { width, length, .. }: &Model, step: u32) {
    for x in [2.6 - width, width - 2.6] {
        bench.solid(&slab(x, 2.6, -length, length), [-3.0, 0.0], TREAD);
        let links = (0..).map(|link| -length + 0.4 + link as f32 * 3.6 + step as f32 * 1.2);
        for y in links.take_while(|y| *y < length - 1.0) {
            bench.mark(&slab(x, 2.3, y, y + 1.2), 0.0, flat(0x7b8094));
        }
    }
    let (side, nose) = (width - 4.0, length - 1.0);
    let deck = [
        (-side, 1.5 - length),
        (side, 1.5 - length),
        (side, nose - 4.0),
        (side - 2.5, nose),
        (2.5 - side, nose),
        (-side, nose - 4.0),
    ];
    bench.solid(&deck, [0.5, 3.0], TEAM.lit(0.78));
    bench.mark(&deck[2..], 3.0, TEAM.lit(0.9));
    for y in [3.0, 5.0] {
        bench.mark(&slab(0.0, side - 2.0, y - length, y + 1.0 - length), 3.0, INK.at(0.8));
    }
    for x in [3.0 - side, side - 3.0] {
        bench.mark(&disc((x, nose - 1.8), 1.1, 8), 3.0, flat(0xfff2b8));
    }
}

fn turret(bench: &mut Bench, &Model { turret, guns, reach, .. }: &Model, step: u32) {
    let recoil = [0.0, 4.5, 3.0, 1.2][step as usize];
    let draw_guns = |bench: &mut Bench| {
        for &x in guns {
            bench.solid(&slab(x, 0.8, turret, reach - recoil), [1.2, 2.2], flat(0xaab2c4));
            bench.solid(&slab(x, 1.3, reach - recoil - 2.5, reach - recoil), [1.0, 2.4], IRON);
        }
    };
    let is_behind = bench.turn < PI / 2.0;
    if is_behind {
        draw_guns(bench);
    }
    bench.solid(&disc((0.0, -recoil * 0.2), turret, 8), [0.0, 3.2], TEAM);
    bench.mark(&disc((0.0, -turret * 0.3), turret * 0.42, 14), 3.2, TEAM.lit(0.5));
    bench.mark(&disc((0.0, -turret * 0.3), turret * 0.3, 14), 3.7, TEAM.lit(0.88));
    if !is_behind {
        draw_guns(bench);
    }
}

pub fn sheet(model: &Model) -> RgbaImage {
    let (side, rows) = (SIDE * SCALE, FACINGS / 2 + 1);
    let mut sheet = RgbaImage::new(8 * side, rows * side);
    for row in 0..rows {
        let frames = Canvas::strip(SIDE, 8, SCALE, |canvas, frame| {
            let bench = &mut Bench { canvas, turn: TAU * row as f32 / FACINGS as f32 };
            if frame < 4 { hull(bench, model, frame % 3) } else { turret(bench, model, frame - 4) }
        });
        imageops::replace(&mut sheet, &frames.image_with_ramp(), 0, (row * side).into());
    }
    sheet
}

pub fn ground(canvas: &mut Canvas, variant: u32) {
    let mut random = fastrand::Rng::with_seed(variant.into());
    let mut within = |reach: f32| ((random.f32() * 2.0 - 1.0) * reach, (random.f32() * 2.0 - 1.0) * reach);
    canvas.fill(rect((-99.0, -99.0), (99.0, 99.0)), flat(0xb9b283));
    for patch in 0..7 {
        let (center, (width, height)) = (within(34.0), within(7.0));
        canvas.fill(ellipse(center, 21.0 + width, 13.0 + height), flat([0xa3ab72, 0xc8bd90][patch % 2]).at(0.3));
    }
    for _ in 0..9 {
        canvas.origin = within(58.0);
        for lean in [-2.0, 0.0, 2.0] {
            canvas.fill(line((lean * 0.5, 0.0), (lean, -3.2), 0.8), flat(0x86965a));
        }
        canvas.origin = within(58.0);
        canvas.fill(ellipse((0.0, 0.0), 1.3, 0.9), flat(0x9a926e));
    }
}

pub fn crater(canvas: &mut Canvas) {
    canvas.fill(ellipse((0.0, 0.0), 22.0, 19.0), flat(0x8a7c58).at(0.25));
    canvas.fill(ellipse((0.0, 0.0), 14.0, 12.0), fade(0x6b5f48, 0xa89a70));
    canvas.fill(ellipse((0.0, 1.5), 9.5, 7.5), fade(0x5a5040, 0x7c7054));
}

/// It points north from the middle.
pub fn flash(canvas: &mut Canvas, frame: u32) {
    let size = [0.8, 1.0, 0.55][frame as usize];
    let star = [(0.0, 1.0), (-7.0, -1.5), (-3.0, -4.0), (-4.5, -11.0), (-1.5, -10.0), (0.0, -19.0)];
    let outline = |size: f32| {
        let both = star.into_iter().chain(star.into_iter().rev().map(|(x, y)| (-x, y)));
        polygon(&both.map(|(x, y)| (x * size, y * size)).collect::<Vec<_>>())
    };
    canvas.fill(circle((0.0, -6.0), 12.0 * size), flat(0xffc23c).at(0.25));
    canvas.fill(outline(size).grown(0.8), flat(0xff8a1e));
    canvas.fill(outline(size * 0.65), flat(0xfff8c8));
}

pub fn blast(canvas: &mut Canvas, frame: u32) {
    let age = (frame as f32 + 1.0) / 8.0;
    let (spread, mut random) = (age.sqrt(), fastrand::Rng::with_seed(1));
    for (paint, size, until) in [
        (fade(0x6a6470, 0x3c3844), 1.0, 1.25),
        (fade(0xffa030, 0xe2481c), 0.85, 0.85),
        (fade(0xffffe0, 0xffd040), 0.55, 0.6),
    ] {
        for puff in 0..8 {
            let ((sin, cos), reach) =
                ((puff as f32 * TAU / 7.0).sin_cos(), if puff == 7 { 0.0 } else { 12.0 + random.f32() * 8.0 });
            let radius = 15.0 * size * spread * (2.0 * (1.0 - age / until)).min(1.0);
            if radius > 0.5 {
                canvas.fill(
                    circle((sin * reach * size * spread, cos * reach * size * spread - age * 4.0), radius),
                    paint,
                );
            }
        }
    }
}
