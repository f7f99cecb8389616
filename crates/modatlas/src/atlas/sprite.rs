//! Where a sprite's frames lie.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::format::definition::{NineSlice, Play};

/// A named picture or animation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sprite {
    /// The highest layer that shaped it.
    pub mod_id: Arc<str>,
    /// The logical size that holds each of its frames.
    pub size: [f32; 2],
    /// Bevy's convention: y up, edges at ±0.5.
    pub anchor: [f32; 2],
    /// In logical units.
    pub nine_slice: Option<NineSlice>,
    /// What happens after the last frame, if the frames have durations.
    pub play: Play,
    /// At least one.
    pub frames: Vec<Frame>,
}

/// Where one frame lies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// Its place in [`Atlas::pages`](crate::Atlas::pages).
    pub page: u32,
    /// 0 unless the page is an array.
    pub layer: u32,
    /// x, y, width and height on the page.
    pub rect: [u32; 4],
    /// The rect's corner within the untrimmed frame, in pixels, y down.
    pub offset: [u32; 2],
    /// The untrimmed frame, in pixels.
    pub source_size: [u32; 2],
    /// The untrimmed frame, in logical units.
    pub size: [f32; 2],
    /// `None` if the sprite doesn't play.
    pub duration_ms: Option<f32>,
}
