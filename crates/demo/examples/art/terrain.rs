//! Hexagonal tiles, 96 units wide and in rows 63 apart.

use std::f32::consts::TAU;

use fastrand::Rng;

use crate::canvas::*;

pub const SIDE: u32 = 112;
pub const WAVE_FRAMES: u32 = 8;

/// The colors that a reskin changes.
pub struct Season {
    pub grass: Paint,
    pub tufts: Paint,
    pub flowers: [u32; 2],
    pub crowns: [Paint; 3],
}

pub const SUMMER: Season = Season {
    grass: fade(0x97d067, 0x7cbd58),
    tufts: flat(0x5fa548),
    flowers: [0xffffff, 0xffe27a],
    crowns: [fade(0x62b956, 0x2f7f46), fade(0x86cc58, 0x459444), fade(0x48a862, 0x256e4a)],
};

pub const AUTUMN: Season = Season {
    grass: fade(0xb9cc68, 0x9fba58),
    tufts: flat(0x84a047),
    flowers: [0xe8722e, 0xf7c948],
    crowns: [fade(0xf79a3c, 0xcf5a28), fade(0xfbd24e, 0xdd9630), fade(0xe8603f, 0xa9333a)],
};

pub const WINTER: Season = Season {
    grass: fade(0xf7fbff, 0xd8e6f3),
    tufts: flat(0xa9bfd2),
    flowers: [0xffffff, 0xc4d8ea],
    crowns: [fade(0xffffff, 0x9db8cc), fade(0xf1f8ff, 0x86a9b4), fade(0xe6f1fb, 0x6f9a9c)],
};

/// A tile's top, with its corners rounded, `inset` units smaller than its cell.
pub fn hexagon(down: f32, inset: f32) -> Shape {
    let (x, y) = (44.0 - inset, 37.6 - inset);
    let corners = [(0.0, -y), (x, -y / 2.0), (x, y / 2.0), (0.0, y), (-x, y / 2.0), (-x, -y / 2.0)];
    polygon(&corners.map(|(x, y)| (x, y + down))).grown(4.0)
}

fn slab(canvas: &mut Canvas, top: Paint, cliff: Paint) {
    canvas.fill(hexagon(13.0, 0.0), WHITE.at(0.7));
    canvas.fill(hexagon(10.0, 0.0), cliff);
    canvas.fill(hexagon(10.0, 0.0).within(rect((0.0, 0.0), (60.0, 60.0))), SHADOW);
    canvas.fill(hexagon(3.0, 0.0), top);
    canvas.fill(hexagon(3.0, 0.0), SHADOW.at(0.2));
    canvas.fill(hexagon(0.0, 0.4), top);
    canvas.fill(hexagon(0.0, 1.4).rim(1.2), WHITE.at(0.13));
}

fn scatter(seed: u32, count: usize) -> Vec<Point> {
    let mut random = Rng::with_seed(u64::from(seed) + 7);
    let turn = random.f32() * TAU;
    let point = |index| {
        let (angle, reach) = (turn + index as f32 * 2.4, ((index as f32 + random.f32()) / count as f32).sqrt());
        (angle.cos() * reach * 37.0, angle.sin() * reach * 27.0)
    };
    (0..count).map(point).collect()
}

const EARTH: Paint = fade(0xb98a5a, 0x96683f);

pub fn grass(canvas: &mut Canvas, variant: u32, season: &Season) {
    slab(canvas, season.grass, EARTH);
    canvas.fill(hexagon(0.0, 0.4), WHITE.at(0.035 * variant as f32));
    for (index, (x, y)) in scatter(variant, 9).into_iter().enumerate() {
        if index % 3 == 1 {
            canvas.fill(circle((x, y), 1.6), flat(season.flowers[index % 2]));
            canvas.fill(circle((x + 4.0, y + 2.0), 1.2), flat(season.flowers[index % 2]));
        } else {
            for lean in [-2.0, 0.0, 2.0_f32] {
                canvas.fill(line((x + lean * 0.6, y), (x + lean * 1.4, y - 4.0 + lean.abs() / 2.0), 1.2), season.tufts);
            }
        }
    }
}

pub fn sand(canvas: &mut Canvas, variant: u32) {
    slab(canvas, fade(0xf7e5ae, 0xecd08e), fade(0xd9b677, 0xc59c5e));
    for (index, (x, y)) in scatter(variant + 10, 8).into_iter().enumerate() {
        let shape = if index % 2 == 0 { line((x - 4.0, y), (x + 4.0, y), 1.3) } else { ellipse((x, y), 2.0, 1.3) };
        canvas.fill(shape, flat(0xd8b876));
    }
}

pub fn field(canvas: &mut Canvas) {
    slab(canvas, fade(0xf3d271, 0xe2b354), EARTH);
    for row in -5..=5 {
        let y = row as f32 * 9.0;
        canvas.fill(line((-48.0, y - 21.0), (48.0, y + 21.0), 3.0).within(hexagon(0.0, 6.0)), flat(0xcb9640));
        canvas.fill(line((-48.0, y - 23.5), (48.0, y + 18.5), 1.5).within(hexagon(0.0, 6.0)), flat(0xfce9a0));
    }
}

pub fn stone(canvas: &mut Canvas, variant: u32) {
    slab(canvas, fade(0xb9bba9, 0x9fa596), fade(0x8c8b8c, 0x73717a));
    for (x, y) in scatter(variant + 20, 9) {
        canvas.fill(ellipse((x, y), 3.5, 2.0), flat(0x8b9287));
    }
}

/// Shallows, which let the sea's own color through.
pub fn water(canvas: &mut Canvas, frame: u32) {
    canvas.fill(hexagon(9.0, 0.8), fade(0x74dde0, 0x5ccbda).at(0.6));
    for (index, (x, y)) in scatter(30, 4).into_iter().enumerate() {
        let phase = (frame as f32 / WAVE_FRAMES as f32 + index as f32 * 0.37) * TAU;
        let (x, y, reach) = (x * 0.85 + phase.cos() * 2.0, y + 9.0, 4.0 + phase.sin() * 2.0);
        canvas.fill(line((x - reach, y), (x + reach, y), 1.7), WHITE.at(0.4 + phase.sin() * 0.3));
    }
}
