//! What a sprite has beside its frames.

use std::sync::Arc;

use glam::Vec2;
use serde::Serialize;

use super::points::Points;
use crate::common::name::Name;
use crate::format::data::Data;
use crate::format::definition::facings::Layout;
use crate::format::definition::{Definition, NineSlice, Play};

#[derive(Clone, Default, Serialize)]
pub(crate) struct Properties {
    pub timing: Option<Timing>,
    pub play: Option<Play>,
    /// Bevy's convention: from the centre, y up.
    pub anchor: Option<Vec2>,
    /// Logical.
    pub nine_slice: Option<NineSlice>,
    pub trim: Option<bool>,
    pub pack: Option<bool>,
    pub facings: Option<Arc<Layout>>,
    /// Whether its frames are there for its clips, and its `facings` are theirs.
    pub is_sheet: bool,
    /// Sorted by frame.
    pub events: Option<Arc<[(usize, Name)]>>,
    pub points: Points,
    pub data: Option<Arc<Data>>,
}

impl Properties {
    /// The timing, `anchor`, `trim` and `pack` that `definition` sets, which depend on no frames.
    pub fn of(definition: &Definition) -> Self {
        let list = definition.durations_ms.as_deref().filter(|list| !list.is_empty());
        let rate = definition.fps.map(|fps| Timing::Each(1000.0 / fps)).or(definition.duration_ms.map(Timing::Cycle));
        Self {
            timing: rate.or(list.map(|list| Timing::List(list.into()))),
            play: definition.play,
            anchor: definition.anchor.map(Vec2::from),
            trim: definition.trim,
            pack: definition.pack,
            ..Self::default()
        }
    }

    /// Without timing that is written for certain frames.
    pub fn for_any_frames(self) -> Self {
        Self { timing: self.timing.filter(Timing::fits_any_frames), ..self }
    }

    /// Fills its gaps from `defaults`.
    pub fn fill(&mut self, defaults: &Self) {
        *self = std::mem::take(self).or(defaults);
    }

    pub fn or(self, defaults: &Self) -> Self {
        Self {
            timing: self.timing.or_else(|| defaults.timing.clone()),
            play: self.play.or(defaults.play),
            anchor: self.anchor.or(defaults.anchor),
            nine_slice: self.nine_slice.or(defaults.nine_slice),
            trim: self.trim.or(defaults.trim),
            pack: self.pack.or(defaults.pack),
            is_sheet: self.is_sheet || defaults.is_sheet,
            facings: self.facings.or_else(|| defaults.facings.clone()),
            events: self.events.or_else(|| defaults.events.clone()),
            points: self.points.or(&defaults.points),
            data: self.data.or_else(|| defaults.data.clone()),
        }
    }

    /// The anchor as a share of the frame, from its top left and y down.
    pub fn anchor_place(&self) -> Vec2 {
        let anchor = self.anchor.unwrap_or_default();
        Vec2::new(0.5 + anchor.x, 0.5 - anchor.y)
    }

    pub fn set_anchor_place(&mut self, place: Vec2) {
        self.anchor = Some(Vec2::new(place.x - 0.5, 0.5 - place.y).clamp(Vec2::splat(-1e9), Vec2::splat(1e9)));
    }
}

/// In milliseconds, and for one facing.
#[derive(Clone, Serialize)]
pub(crate) enum Timing {
    Each(f32),
    Cycle(f32),
    /// Repeats if a replacement has more frames.
    List(Arc<[f32]>),
}

impl Timing {
    pub fn fits_any_frames(&self) -> bool {
        !matches!(self, Self::List(_))
    }

    pub fn duration_ms(&self, frame: usize, total: usize) -> f32 {
        match self {
            Self::Each(each) => *each,
            Self::Cycle(cycle) => cycle / total as f32,
            Self::List(list) => list[frame % list.len()],
        }
    }
}
