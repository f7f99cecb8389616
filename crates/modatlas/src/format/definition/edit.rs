//! Changes to a frame: as written, and as worked out for one frame's pixels.

pub(crate) mod show;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::common::limits::Limits;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::Size;
use crate::format::range::Range;
use crate::pixels::color::Rgba;
use crate::pixels::edit::{PixelEdit, recolor};
use crate::pixels::{Filter, Pixmap};

/// A change to each frame of a sprite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Edit {
    /// Mirrors left and right.
    FlipX,
    /// Mirrors top and bottom.
    FlipY,
    /// Quarter turns clockwise.
    Turn(i32),
    /// Keeps a rectangle, which must lie within the frame.
    #[non_exhaustive]
    Crop {
        /// Its top left corner, y down.
        #[serde(default)]
        at: [f32; 2],
        /// Its size.
        size: [f32; 2],
    },
    /// Resamples.
    #[non_exhaustive]
    Resize {
        /// The new size.
        size: [f32; 2],
        /// Default: the group's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        filter: Option<Filter>,
    },
    /// Multiplies by a colour, as a sprite's own colour does.
    Tint(Rgba),
    /// Multiplies alpha.
    Opacity(f32),
    /// Keeps only the brightness.
    Grayscale,
    /// Replaces exact colours, at any alpha.
    Remap(BTreeMap<Rgba, Rgba>),
    /// Colours an area of the frame, given by one of `mask` and `ramp`.
    #[non_exhaustive]
    TeamColor {
        /// The team's colour.
        color: Rgba,
        /// A sprite that is white and opaque where the frame is to be tinted.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mask: Option<String>,
        /// Colours to replace. The brightest becomes `color`, and the others its shades.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        ramp: Vec<Rgba>,
    },
    /// Draws a rim around what is at least half opaque. The frame grows by `width` on each side.
    #[non_exhaustive]
    Outline {
        /// The rim's colour.
        color: Rgba,
        /// The rim's width. Default: 1.
        #[serde(default = "one")]
        width: f32,
    },
    /// Multiplies alpha by that of another sprite, stretched over the frame.
    Mask(String),
    /// Keeps the circle or ellipse that fills the frame.
    MaskCircle,
    /// Gives each pixel this colour at its own brightness, as far as the colour is opaque.
    Colorize(Rgba),
    /// Turns each pixel's hue by so many degrees, from red towards green.
    Hue(f32),
}

fn one() -> f32 {
    1.0
}

/// Why an [`Edit`] can't be applied to a frame.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct EditError(String);

impl Edit {
    /// A [`Crop`](Self::Crop).
    pub fn crop(at: impl Into<[f32; 2]>, size: impl Into<[f32; 2]>) -> Self {
        Self::Crop { at: at.into(), size: size.into() }
    }

    /// A [`Resize`](Self::Resize).
    pub fn resize(size: impl Into<[f32; 2]>, filter: Option<Filter>) -> Self {
        Self::Resize { size: size.into(), filter }
    }

    /// A [`Tint`](Self::Tint).
    pub fn tint(color: impl Into<Rgba>) -> Self {
        Self::Tint(color.into())
    }

    /// A [`Colorize`](Self::Colorize).
    pub fn colorize(color: impl Into<Rgba>) -> Self {
        Self::Colorize(color.into())
    }

    /// A [`Remap`](Self::Remap) of the first colour of each pair to the second.
    pub fn remap<C: Into<Rgba>>(pairs: impl IntoIterator<Item = (C, C)>) -> Self {
        Self::Remap(pairs.into_iter().map(|(from, to)| (from.into(), to.into())).collect())
    }

    /// A [`TeamColor`](Self::TeamColor) of the area that a mask gives.
    pub fn team_color_by_mask(color: impl Into<Rgba>, mask: impl Into<String>) -> Self {
        Self::TeamColor { color: color.into(), mask: Some(mask.into()), ramp: Vec::new() }
    }

    /// A [`TeamColor`](Self::TeamColor) of the area that has the ramp's colours.
    pub fn team_color_by_ramp(color: impl Into<Rgba>, ramp: impl IntoIterator<Item = impl Into<Rgba>>) -> Self {
        Self::TeamColor { color: color.into(), mask: None, ramp: ramp.into_iter().map(Into::into).collect() }
    }

    /// An [`Outline`](Self::Outline).
    pub fn outline(color: impl Into<Rgba>, width: f32) -> Self {
        Self::Outline { color: color.into(), width }
    }

    /// Applies it from a mutation, to a frame with `scale` pixels for each unit of its numbers.
    /// An edit that names a mask needs the catalog: give it to [`Request::edit`](crate::Request::edit).
    #[doc(hidden)]
    pub fn apply(&self, frame: &mut Pixmap, scale: f32) -> Result<(), EditError> {
        self.validate().and_then(|()| Range::Positive.check("scale", [scale])).map_err(EditError)?;
        if frame.pixels().is_empty() {
            return Err(EditError("the frame has no pixels".to_owned()));
        }
        if let Some(mask) = self.mask() {
            return Err(EditError(format!("the mask {mask:?} can only be read by `Request::edit`")));
        }
        let (edit, size) =
            self.in_pixels(frame.size(), [scale; 2], Filter::Linear).map_err(|problem| EditError(problem.message))?;
        Limits::default().check_image(size).map_err(|problem| EditError(problem.message))?;
        *frame = edit.apply(frame, None, size);
        Ok(())
    }

    pub(crate) fn mask(&self) -> Option<&str> {
        match self {
            Self::Mask(mask) | Self::TeamColor { mask: Some(mask), .. } => Some(mask),
            _ => None,
        }
    }

    pub(crate) fn mask_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Mask(mask) | Self::TeamColor { mask: Some(mask), .. } => Some(mask),
            _ => None,
        }
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        match self {
            Self::Crop { at, size } => Range::NotNegative.check("at", *at).and(Range::Positive.check("size", *size)),
            Self::Resize { size, .. } => Range::Positive.check("size", *size),
            Self::Opacity(opacity) => Range::NotNegative.check("Opacity", [*opacity]),
            Self::Hue(degrees) => Range::Any.check("Hue", [*degrees]),
            Self::Outline { width, .. } => Range::Positive.check("width", [*width]),
            Self::TeamColor { mask, ramp, .. } if mask.is_some() != ramp.is_empty() => {
                Err("`TeamColor` needs one of `mask` and `ramp`".to_owned())
            }
            _ => Ok(()),
        }
    }

    /// The work for a frame of `size` with `density` pixels for each unit, and the size after it.
    pub(crate) fn in_pixels(
        &self,
        size: Size,
        density: [f32; 2],
        filter: Filter,
    ) -> Result<(PixelEdit, Size), Box<Problem>> {
        let pixels = |units: [f32; 2]| [0, 1].map(|axis| (units[axis] * density[axis]).round() as u32);
        Ok(match *self {
            Self::FlipX => (PixelEdit::FlipX, size),
            Self::FlipY => (PixelEdit::FlipY, size),
            Self::Turn(quarters) => (
                PixelEdit::Turn(quarters.rem_euclid(4) as u8),
                if quarters % 2 == 0 { size } else { [size[1], size[0]] },
            ),
            Self::Crop { at, size: kept } => {
                let (start, end) = (pixels(at), pixels([at[0] + kept[0], at[1] + kept[1]]));
                if end[0] > size[0] || end[1] > size[1] {
                    let [width, height] = [0, 1].map(|axis| (size[axis] as f32 / density[axis]).round());
                    let message = format!(
                        "a crop of {}×{} at {}, {} doesn't fit a frame of {width}×{height}",
                        kept[0], kept[1], at[0], at[1]
                    );
                    return Err(Problem::new(ProblemCode::GridMismatch, message).into());
                }
                (PixelEdit::Window(start.map(i64::from)), [0, 1].map(|axis| (end[axis] - start[axis]).max(1)))
            }
            Self::Resize { size, filter: own } => {
                (PixelEdit::Resize(own.unwrap_or(filter)), pixels(size).map(|side| side.max(1)))
            }
            Self::Tint(color) => (PixelEdit::Tint(color), size),
            Self::Opacity(opacity) => (PixelEdit::Opacity(opacity), size),
            Self::Grayscale => (PixelEdit::Grayscale, size),
            Self::Remap(ref pairs) => (PixelEdit::Remap(pairs.iter().map(|(from, to)| (*from, *to)).collect()), size),
            Self::TeamColor { color, mask: Some(_), .. } => (PixelEdit::TintThroughMask(color), size),
            Self::TeamColor { color, ref ramp, .. } => (PixelEdit::Remap(recolor::shades(color, ramp)), size),
            Self::Outline { color, width } => {
                let width = width * (density[0] + density[1]) / 2.0;
                let margin = (width - 0.01).ceil() as u32;
                (
                    PixelEdit::Outline { color, width, margin },
                    size.map(|side| side.saturating_add(margin.saturating_mul(2))),
                )
            }
            Self::Mask(_) => (PixelEdit::Mask, size),
            Self::MaskCircle => (PixelEdit::MaskCircle, size),
            Self::Colorize(color) => (PixelEdit::Colorize(color), size),
            Self::Hue(degrees) => (PixelEdit::Hue(degrees), size),
        })
    }
}
