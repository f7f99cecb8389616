//! The ways of cutting an image into frames.

use serde::Deserialize;

/// Rows of equal frames, read left to right and then down.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Grid {
    /// One frame's width and height.
    pub frame: [f32; 2],
    /// Between the image's edge and the first frame.
    #[serde(default)]
    pub margin: f32,
    /// Between frames.
    #[serde(default)]
    pub spacing: f32,
    /// How many frames. Default: all, and the grid must then fill the image.
    #[serde(default)]
    pub count: Option<usize>,
}

impl Grid {
    /// Frames of this size that fill the image.
    pub fn new(frame: impl Into<[f32; 2]>) -> Self {
        Self { frame: frame.into(), margin: 0.0, spacing: 0.0, count: None }
    }

    /// Sets [`margin`](Self::margin) and [`spacing`](Self::spacing).
    pub fn with_gaps(self, margin: f32, spacing: f32) -> Self {
        Self { margin, spacing, ..self }
    }

    /// Sets [`count`](Self::count).
    pub fn with_count(self, count: usize) -> Self {
        Self { count: Some(count), ..self }
    }
}

/// The direction in which a strip's square frames follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Strip {
    /// Top to bottom.
    Vertical,
    /// Left to right.
    Horizontal,
}
