//! What a sprite has beside its frames.

use std::sync::Arc;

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
    pub anchor: Option<[f32; 2]>,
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
    /// See [`adopt`](Self::adopt).
    pub fn of(definition: &Definition) -> Self {
        let mut properties = Self::default();
        properties.adopt(definition);
        properties
    }

    /// Takes over the timing, `anchor`, `trim` and `pack` that `definition` sets, which depend on no frames.
    pub fn adopt(&mut self, definition: &Definition) {
        let list =
            definition.durations_ms.as_deref().filter(|list| !list.is_empty()).map(|list| Timing::List(list.into()));
        let timing =
            definition.fps.map(|fps| Timing::Each(1000.0 / fps)).or(definition.duration_ms.map(Timing::Cycle)).or(list);
        self.timing = timing.or(self.timing.take());
        self.play = definition.play.or(self.play);
        self.anchor = definition.anchor.or(self.anchor);
        self.trim = definition.trim.or(self.trim);
        self.pack = definition.pack.or(self.pack);
    }

    /// Fills its gaps from `defaults`.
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
    pub fn duration_ms(&self, frame: usize, total: usize) -> f32 {
        match self {
            Self::Each(each) => *each,
            Self::Cycle(cycle) => cycle / total as f32,
            Self::List(list) => list[frame % list.len()],
        }
    }
}
