//! Changes to a frame's pixels.

pub(crate) mod blend;
pub(crate) mod geometry;
pub(crate) mod layer_blend;
pub(crate) mod plain;
pub(crate) mod recolor;
pub(crate) mod triangles;

use serde::Serialize;

use self::blend::Shape;
use self::layer_blend::LayerBlend;
use self::triangles::Triangle;
use super::color::Rgba;
use super::{Filter, Pixmap, TexelKind};
use crate::common::size::Size;

/// An edit whose numbers are pixels, and which can't fail.
#[derive(Clone, Serialize)]
pub(crate) enum PixelEdit {
    FlipX,
    FlipY,
    Turn(u8),
    Window([i64; 2]),
    Resize(Filter),
    /// The same for what isn't colour.
    ResizePlain(Filter, TexelKind),
    /// Turns the directions, and moves no pixel.
    TurnNormals {
        is_mirrored: bool,
        quarters: u8,
    },
    Tint(Rgba),
    Opacity(f32),
    Grayscale,
    Remap(Vec<(Rgba, Rgba)>),
    TintThroughMask(Rgba),
    Outline {
        color: Rgba,
        width: f32,
        margin: u32,
    },
    Mask,
    MaskCircle,
    Unpremultiply,
    /// Of a team's mask: hides what is black, or hidden in the frame that is the second input.
    KeepLit,
    /// Hides all other colours.
    KeepColors(Vec<Rgba>),
    Colorize(Rgba),
    Hue(f32),
    /// Draws the second input over it.
    Cover(LayerBlend),
    KeepWithin(Vec<Triangle>),
}

impl PixelEdit {
    /// `size` is the result's. A `mask` has the frame's size.
    pub fn apply(&self, frame: &Pixmap, mask: Option<&Pixmap>, size: Size) -> Pixmap {
        let changed = |change: &dyn Fn(&mut Pixmap)| {
            let mut copy = frame.clone();
            change(&mut copy);
            copy
        };
        let mask = mask.unwrap_or(frame);
        match *self {
            Self::FlipX => geometry::flipped_x(frame),
            Self::FlipY => geometry::flipped_y(frame),
            Self::Turn(quarters) => geometry::turned(frame, quarters),
            Self::Window(corner) => geometry::window(frame, corner, size),
            Self::Resize(filter) => geometry::resized(frame, size, filter),
            Self::ResizePlain(filter, kind) => plain::resized(frame, size, filter, kind),
            Self::TurnNormals { is_mirrored, quarters } => {
                changed(&|image| plain::turn_normals(image, is_mirrored, quarters))
            }
            Self::Outline { color, width, margin } => blend::outlined(frame, color, width, margin),
            Self::Tint(color) => changed(&|image| recolor::tint(image, color)),
            Self::Opacity(opacity) => changed(&|image| recolor::fade(image, |_, _| opacity)),
            Self::Grayscale => changed(&recolor::grayscale),
            Self::Remap(ref pairs) => changed(&|image| recolor::remap(image, pairs)),
            Self::TintThroughMask(color) => changed(&|image| recolor::tint_through(image, color, mask)),
            Self::Mask => changed(&|image| recolor::fade(image, |x, y| f32::from(mask.get(x, y)[3]) / 255.0)),
            Self::MaskCircle => changed(&|image| recolor::fade(image, |x, y| Shape::Circle.coverage(size, x, y))),
            Self::KeepLit => changed(&|image| recolor::keep_lit(image, mask)),
            Self::KeepColors(ref colors) => changed(&|image| recolor::keep_colors(image, colors)),
            Self::Colorize(color) => changed(&|image| recolor::colorize(image, color)),
            Self::Hue(degrees) => changed(&|image| recolor::turn_hue(image, degrees)),
            Self::Unpremultiply => changed(&recolor::unpremultiply),
            Self::Cover(blend) => changed(&|image| blend.draw(image, mask, u8::MAX)),
            Self::KeepWithin(ref mesh) => changed(&|image| triangles::keep_within(image, mesh)),
        }
    }
}
