//! Shapes, outlines, and laying one image over another.

use serde::{Deserialize, Serialize};

use super::{geometry, recolor};
use crate::common::size::Size;
use crate::pixels::Pixmap;
use crate::pixels::color::{Rgba, from_premultiplied, to_premultiplied};

/// How a composite's overlay combines with those below it, in linear light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Blend {
    /// Covers them, as one sprite covers another.
    #[default]
    Normal,
    /// Adds its light to theirs.
    Add,
    /// Darkens them.
    Multiply,
}

/// An anti-aliased shape that fills its overlay's size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A disc, or an ellipse where the size is not square.
    Circle,
    /// The rim of a circle.
    #[non_exhaustive]
    Ring {
        /// From the outer edge inwards.
        width: f32,
    },
    /// A rectangle.
    #[non_exhaustive]
    Rect {
        /// Of its corners.
        #[serde(default)]
        radius: f32,
    },
}

impl Shape {
    /// A [`Ring`](Self::Ring).
    pub fn ring(width: f32) -> Self {
        Self::Ring { width }
    }

    /// A [`Rect`](Self::Rect).
    pub fn rect(radius: f32) -> Self {
        Self::Rect { radius }
    }

    pub(crate) fn scaled(self, scale: f32) -> Self {
        match self {
            Self::Circle => self,
            Self::Ring { width } => Self::Ring { width: width * scale },
            Self::Rect { radius } => Self::Rect { radius: radius * scale },
        }
    }

    /// How much of the pixel at `x`, `y` it covers, from the centre's distance to its edge.
    pub(crate) fn coverage(self, size: Size, x: u32, y: u32) -> f32 {
        let half = size.map(|side| side as f32 / 2.0);
        let point = [(x as f32 + 0.5 - half[0]).abs(), (y as f32 + 0.5 - half[1]).abs()];
        let cover = |distance: f32| (0.5 - distance).clamp(0.0, 1.0);
        match self {
            Self::Circle => cover(distance_to_ellipse(point, half)),
            Self::Ring { width } => {
                let distance = distance_to_ellipse(point, half);
                cover(distance) - cover(distance + width)
            }
            Self::Rect { radius } => {
                let radius = radius.min(half[0]).min(half[1]);
                let [x, y] = [0, 1].map(|axis| point[axis] - half[axis] + radius);
                cover(x.max(0.0).hypot(y.max(0.0)) + x.max(y).min(0.0) - radius)
            }
        }
    }

    pub(crate) fn draw(self, size: Size, color: Rgba) -> Pixmap {
        let mut image = Pixmap::from_fn(size[0], size[1], |_, _| color.0);
        recolor::fade(&mut image, |x, y| self.coverage(size, x, y));
        image
    }
}

/// Negative inside. Exact for a circle, and close to it near an ellipse's edge.
fn distance_to_ellipse([x, y]: [f32; 2], [a, b]: [f32; 2]) -> f32 {
    let (level, slope) = ((x / a).hypot(y / b), (x / (a * a)).hypot(y / (b * b)));
    if slope > 0.0 { level * (level - 1.0) / slope } else { -a.min(b) }
}

pub(crate) struct Placed<'a> {
    pub image: &'a Pixmap,
    pub at: [i64; 2],
    pub blend: Blend,
}

/// Stacks `overlays`, lowest first, with no rounding between them.
pub(crate) fn composite([width, height]: Size, overlays: &[Placed]) -> Pixmap {
    let mut result = Pixmap::new(width, height);
    let mut light = vec![[0.0; 4]; width as usize];
    for y in 0..height {
        light.fill([0.0; 4]);
        for Placed { image, at: [left, top], blend } in overlays {
            let Some(row) = u32::try_from(i64::from(y) - top).ok().filter(|&row| row < image.height()) else {
                continue;
            };
            let above = image.row(row).iter().skip((-left).max(0) as usize);
            for (below, above) in light.iter_mut().skip((*left).max(0) as usize).zip(above) {
                *below = blend.apply(*below, to_premultiplied(above.to_le_bytes()));
            }
        }
        for (texel, light) in result.row_mut(y).iter_mut().zip(&light) {
            *texel = u32::from_le_bytes(from_premultiplied(*light));
        }
    }
    result
}

impl Blend {
    /// On premultiplied colours.
    fn apply(self, below: [f32; 4], above: [f32; 4]) -> [f32; 4] {
        let alpha = above[3] + below[3] * (1.0 - above[3]);
        let mix = |channel: usize| {
            let (under, over) = (below[channel], above[channel]);
            match self {
                Self::Normal => over + under * (1.0 - above[3]),
                Self::Add => (over + under).min(alpha),
                Self::Multiply => over * under + over * (1.0 - below[3]) + under * (1.0 - above[3]),
            }
        };
        [mix(0), mix(1), mix(2), alpha]
    }
}

/// `image` on a rim of `color` that is `width` pixels wide, and larger by `margin` on each side.
pub(crate) fn outlined(image: &Pixmap, color: Rgba, width: f32, margin: u32) -> Pixmap {
    let size = image.size().map(|side| side + 2 * margin);
    let grown = geometry::window(image, [-i64::from(margin); 2], size);
    let nearest = offsets_to_solid(&grown);
    let mut rim = Pixmap::from_fn(size[0], size[1], |_, _| color.0);
    recolor::fade(&mut rim, |x, y| {
        let [across, down] = nearest[y as usize * size[0] as usize + x as usize];
        (width + 1.0 - (across as f32).hypot(down as f32)).clamp(0.0, 1.0)
    });
    composite(size, &[&rim, &grown].map(|image| Placed { image, at: [0, 0], blend: Blend::Normal }))
}

/// For each pixel, the way to the nearest one that is at least half opaque. Two sweeps pass the
/// offsets from neighbour to neighbour, so a wide outline costs no more than a thin one.
fn offsets_to_solid(image: &Pixmap) -> Vec<[i32; 2]> {
    const FAR: [i32; 2] = [1 << 24; 2];
    let [width, height] = image.size().map(|side| side as i32);
    let mut offsets: Vec<_> = image.pixels().iter().map(|pixel| if pixel[3] >= 128 { [0, 0] } else { FAR }).collect();
    let length = |[x, y]: [i32; 2]| i64::from(x).pow(2) + i64::from(y).pow(2);
    let index = |x: i32, y: i32| y as usize * width as usize + x as usize;
    let mut adopt = |x: i32, y: i32, [dx, dy]: [i32; 2]| {
        if (0..width).contains(&(x + dx)) && (0..height).contains(&(y + dy)) {
            let [across, down] = offsets[index(x + dx, y + dy)];
            if length([across + dx, down + dy]) < length(offsets[index(x, y)]) {
                offsets[index(x, y)] = [across + dx, down + dy];
            }
        }
    };
    for (y, dy) in (0..height).map(|y| (y, -1)).chain((0..height).rev().map(|y| (y, 1))) {
        for x in 0..width {
            [[-1, 0], [-1, dy], [0, dy], [1, dy]].into_iter().for_each(|step| adopt(x, y, step));
        }
        (0..width).rev().for_each(|x| adopt(x, y, [1, 0]));
    }
    offsets
}
