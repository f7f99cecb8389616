//! Where a sprite's frames lie.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::page::Page;
use crate::common::name::Name;
use crate::common::size::area;
use crate::format::data::Data;
use crate::format::definition::{NineSlice, Play};
use crate::pixels::color::Rgba;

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
    /// What takes a team's colour, if its definition has a `team`.
    #[serde(default)]
    pub team: Option<Box<TeamArea>>,
    /// How many evenly spaced directions it shows: at least 1. `frames` run facing after facing, clockwise.
    #[serde(default = "one")]
    pub facings: u32,
    /// The first facing's direction, in degrees clockwise from north. It is 0 if any faces north.
    #[serde(default)]
    pub first_facing: f32,
    /// Sorted. Each is also the sprite `<name>/<clip>`.
    #[serde(default)]
    pub clips: Vec<Arc<str>>,
    /// Each with its frame, which counts from 0 in every facing. Sorted by that.
    #[serde(default)]
    pub events: Vec<(u32, Arc<str>)>,
    /// For each, one place or else one for each frame: in logical units from the top left of `size`, y down.
    #[serde(default)]
    pub points: BTreeMap<Arc<str>, Vec<[f32; 2]>>,
    /// For each point that has a `behind`, the facings in which what is attached to it lies behind the sprite.
    #[serde(default)]
    pub behind: BTreeMap<Arc<str>, Vec<u32>>,
    /// Its definition's `data`.
    #[serde(default)]
    pub data: Option<Arc<Data>>,
    /// The share of its pixels along each side that the quality and the texture budget have left: 1 for all.
    #[serde(default = "all")]
    pub resolution: f32,
}

fn all() -> f32 {
    1.0
}

fn one() -> u32 {
    1
}

impl Sprite {
    /// Its frames, and then its team area's.
    pub(crate) fn all_frames(&self) -> impl Iterator<Item = &Frame> {
        self.frames.iter().chain(self.team.iter().flat_map(|team| &team.frames))
    }

    pub(crate) fn all_frames_mut(&mut self) -> impl Iterator<Item = &mut Frame> {
        self.frames.iter_mut().chain(self.team.iter_mut().flat_map(|team| &mut team.frames))
    }
}

/// The part of a sprite that takes a team's colour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TeamArea {
    /// The colours to replace. Empty for a mask.
    pub ramp: Vec<Rgba>,
    /// The luminance, in linear light, at which a colour of the ramp becomes the team's own.
    pub brightest: f32,
    /// For each of the sprite's frames, its mask. A ramp has none, unless its group has mip levels or
    /// compression, in which colours mix: they then hold only the texels that have its colours.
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

/// See [`Atlas::bytes_by_mod`](crate::Atlas::bytes_by_mod).
pub(crate) fn bytes_by_mod<'a>(sprites: &'a BTreeMap<Name, Sprite>, pages: &[Page]) -> BTreeMap<&'a str, u64> {
    let mut counted = HashSet::default();
    let mut bytes = BTreeMap::new();
    for sprite in sprites.values() {
        for frame in
            sprite.all_frames().filter(|frame| counted.insert((&*sprite.mod_id, frame.page, frame.layer, frame.rect)))
        {
            *bytes.entry(&*sprite.mod_id).or_default() += area([frame.rect[2], frame.rect[3]])
                * pages.get(frame.page as usize).map_or(4, |page| page.planes().map(Page::texel_bytes).sum());
        }
    }
    bytes
}
