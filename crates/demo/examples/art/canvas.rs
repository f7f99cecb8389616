//! A small vector painter, so that one drawing gives both the base art and the HD pack.

use image::RgbaImage;

pub type Point = (f32, f32);

/// An outline, as the distance to it, which is negative inside.
pub struct Shape {
    min: Point,
    max: Point,
    distance: Box<dyn Fn(f32, f32) -> f32>,
}

pub fn ellipse((x, y): Point, width: f32, height: f32) -> Shape {
    let distance = move |px: f32, py: f32| {
        let (u, v) = ((px - x) / width, (py - y) / height);
        let slope = (u / width).hypot(v / height);
        if slope == 0.0 { -width.min(height) } else { u.hypot(v) * (u.hypot(v) - 1.0) / slope }
    };
    Shape { min: (x - width, y - height), max: (x + width, y + height), distance: Box::new(distance) }
}

pub fn circle(center: Point, radius: f32) -> Shape {
    ellipse(center, radius, radius)
}

pub fn polygon(points: &[Point]) -> Shape {
    let corner = |pick: fn(f32, f32) -> f32| points.iter().fold(points[0], |a, b| (pick(a.0, b.0), pick(a.1, b.1)));
    let edges: Vec<_> = points.iter().copied().zip(points.iter().copied().cycle().skip(1)).collect();
    let distance = move |x: f32, y: f32| {
        let (mut nearest, mut sign) = (f32::MAX, 1.0);
        for &((ax, ay), (bx, by)) in &edges {
            let (dx, dy) = (bx - ax, by - ay);
            let along = (((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy).max(1e-6)).clamp(0.0, 1.0);
            nearest = nearest.min((x - ax - dx * along).hypot(y - ay - dy * along));
            if (ay > y) != (by > y) && x < ax + (y - ay) / dy * dx {
                sign = -sign;
            }
        }
        nearest * sign
    };
    Shape { min: corner(f32::min), max: corner(f32::max), distance: Box::new(distance) }
}

pub fn rect((left, top): Point, (right, bottom): Point) -> Shape {
    polygon(&[(left, top), (right, top), (right, bottom), (left, bottom)])
}

pub fn line(from: Point, to: Point, width: f32) -> Shape {
    polygon(&[from, to]).grown(width / 2.0)
}

impl Shape {
    /// Larger by `by` on every side, with round corners.
    pub fn grown(self, by: f32) -> Self {
        let Self { min, max, distance } = self;
        let distance = Box::new(move |x, y| distance(x, y) - by);
        Self { min: (min.0 - by, min.1 - by), max: (max.0 + by, max.1 + by), distance }
    }

    /// How far its surface leans right and up, if it is rounded like a cushion.
    fn slope(&self, x: f32, y: f32, bevel: f32) -> Point {
        let bevel = bevel.min((self.max.0 - self.min.0).min(self.max.1 - self.min.1) / 2.0).max(1e-3);
        let distance = &self.distance;
        let lean = 0.85 * (1.0 + distance(x, y) / bevel).clamp(0.0, 1.0) * f32::from(bevel > 1e-3);
        let (right, up) = (distance(x + 0.5, y) - distance(x - 0.5, y), distance(x, y - 0.5) - distance(x, y + 0.5));
        let length = right.hypot(up).max(1.0);
        (right / length * lean, up / length * lean)
    }

    /// Only its edge.
    pub fn rim(self, width: f32) -> Self {
        let distance = self.distance;
        Self { distance: Box::new(move |x, y| distance(x, y).abs()), ..self }.grown(width / 2.0)
    }

    /// Only what `other` covers too.
    pub fn within(self, other: Self) -> Self {
        let distance = self.distance;
        Self { distance: Box::new(move |x, y| distance(x, y).max((other.distance)(x, y))), ..self }
    }
}

/// A gradient from a shape's top to its bottom.
#[derive(Clone, Copy)]
pub struct Paint {
    top: u32,
    bottom: u32,
    opacity: f32,
    is_team: bool,
    glows: bool,
    /// How far from its edge a shape is rounded, for its normals.
    bevel: f32,
}

pub const fn fade(top: u32, bottom: u32) -> Paint {
    Paint { top, bottom, opacity: 1.0, is_team: false, glows: false, bevel: 9.0 }
}

pub const fn flat(color: u32) -> Paint {
    fade(color, color)
}

/// Pale cloth, which the mask marks for a team's color.
pub const TEAM: Paint = Paint { is_team: true, ..fade(0xffffff, 0xb4b4b4) };
pub const INK: Paint = flat(0x262238);
pub const SHADOW: Paint = flat(0x14202c).at(0.25).level();
pub const WHITE: Paint = flat(0xffffff);
pub const GOLD: Paint = fade(0xffe27a, 0xe09a2c);
pub const STEEL: Paint = fade(0xf4f8fc, 0x97a5ba);
pub const WOOD: Paint = fade(0xb57d4a, 0x7c4f2e);

impl Paint {
    pub const fn at(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }

    pub const fn glowing(self) -> Self {
        Self { glows: true, ..self }
    }

    pub const fn bevelled(self, bevel: f32) -> Self {
        Self { bevel, ..self }
    }

    /// Not rounded at all.
    pub const fn level(self) -> Self {
        self.bevelled(0.0)
    }

    /// One flat colour: its top's, times `light`.
    pub fn lit(self, light: f32) -> Self {
        let color = u32::from_be_bytes(self.top.to_be_bytes().map(|value| (f32::from(value) * light) as u8));
        Self { top: color, bottom: color, ..self }
    }
}

/// A row of square frames. Drawings are in logical units from a frame's center, y down.
pub struct Canvas {
    side: u32,
    frames: u32,
    frame: u32,
    scale: f32,
    /// Premultiplied color, alpha, and the team's share, the share that glows, and how far the normal leans right and up.
    pixels: Vec<[f32; 8]>,
    /// Moves what is drawn next.
    pub origin: Point,
}

impl Canvas {
    pub fn strip(side: u32, frames: u32, scale: u32, mut draw: impl FnMut(&mut Self, u32)) -> Self {
        let side = side * scale;
        let pixels = vec![[0.0; 8]; (side * side * frames) as usize];
        let mut canvas = Self { side, frames, frame: 0, scale: scale as f32, pixels, origin: (0.0, 0.0) };
        for frame in 0..frames {
            (canvas.frame, canvas.origin) = (frame, (0.0, 0.0));
            draw(&mut canvas, frame);
        }
        canvas
    }

    pub fn fill(&mut self, shape: Shape, paint: Paint) {
        self.cover(&shape, 0.0, paint);
    }

    /// Fills with a dark line around, which sets figures off from the land.
    pub fn ink(&mut self, shape: Shape, paint: Paint) {
        self.cover(&shape, 1.3, INK);
        self.cover(&shape, 0.0, paint);
    }

    fn cover(&mut self, shape: &Shape, margin: f32, paint: Paint) {
        let (scale, side) = (self.scale, self.side as f32);
        let span = |min: f32, max: f32, origin: f32| {
            let pixel = move |unit: f32| ((unit + origin) * scale + side / 2.0).clamp(0.0, side) as u32;
            (pixel(min - margin - 1.0)..pixel(max + margin + 2.0))
                .map(move |at| (at, (at as f32 + 0.5 - side / 2.0) / scale - origin))
        };
        for (row, y) in span(shape.min.1, shape.max.1, self.origin.1) {
            let down = ((y - shape.min.1) / (shape.max.1 - shape.min.1)).clamp(0.0, 1.0);
            let channel = |shift: u32| {
                let [top, bottom] = [paint.top, paint.bottom].map(|color| (color >> shift & 255) as f32 / 255.0);
                top + (bottom - top) * down
            };
            let (team, glow) = (f32::from(paint.is_team), f32::from(paint.glows));
            for (column, x) in span(shape.min.0, shape.max.0, self.origin.0) {
                let alpha = (0.5 - ((shape.distance)(x, y) - margin) * scale).clamp(0.0, 1.0) * paint.opacity;
                let (right, up) = shape.slope(x, y, paint.bevel);
                let color = [channel(16), channel(8), channel(0), 1.0, team, glow, right, up];
                let pixel = &mut self.pixels[((row * self.frames + self.frame) * self.side + column) as usize];
                pixel.iter_mut().zip(color).for_each(|(below, above)| *below += (above - *below) * alpha);
            }
        }
    }

    pub fn image(&self) -> RgbaImage {
        self.export(|[red, green, blue, alpha, ..]| [red / alpha, green / alpha, blue / alpha, alpha])
    }

    /// White and opaque where [`TEAM`] shows.
    pub fn team_mask(&self) -> RgbaImage {
        self.export(|[_, _, _, alpha, team, ..]| [1.0, 1.0, 1.0, team / alpha])
    }

    pub fn normals(&self) -> RgbaImage {
        self.export(|[_, _, _, alpha, _, _, right, up]| {
            let [x, y] = [right / alpha, up / alpha];
            [0.5 + x / 2.0, 0.5 + y / 2.0, 0.5 + (1.0 - x * x - y * y).max(0.0).sqrt() / 2.0, 1.0]
        })
    }

    /// `None` if nothing glows.
    pub fn glow(&self) -> Option<RgbaImage> {
        let image = self.export(|[red, green, blue, alpha, _, glow, ..]| [red, green, blue, glow].map(|it| it / alpha));
        image.pixels().any(|pixel| pixel[3] > 0).then_some(image)
    }

    /// With what is mostly [`TEAM`] in one of eight exact shades of magenta, for a ramp.
    pub fn image_with_ramp(&self) -> RgbaImage {
        self.export(|[red, green, blue, alpha, team, ..]| {
            let shade = ((green / alpha * 8.0).round().max(1.0) * 32.0 - 1.0) / 255.0;
            if team / alpha > 0.3 {
                [shade, 0.0, shade, alpha]
            } else {
                [red / alpha, green / alpha, blue / alpha, alpha]
            }
        })
    }

    fn export(&self, color: impl Fn([f32; 8]) -> [f32; 4]) -> RgbaImage {
        let width = self.side * self.frames;
        RgbaImage::from_fn(width, self.side, |x, y| {
            let pixel = self.pixels[(y * width + x) as usize];
            let color = if pixel[3] > 0.002 { color(pixel) } else { [0.0; 4] };
            color.map(|value| (value * 255.0).round() as u8).into()
        })
    }
}
