//! A sprite whose sizes are known, and whose pixels are still recipes.

use std::sync::Arc;

use serde::Serialize;

use super::recipes::NodeId;
use crate::build::reserve::Mutation;
use crate::common::size::{over, times};
use crate::format::definition::{Definition, NineSlice, Play};

#[derive(Clone, Copy)]
pub(crate) struct PlannedFrame {
    pub node: NodeId,
    /// Logical.
    pub size: [f32; 2],
}

#[derive(Clone)]
pub(crate) struct Planned {
    /// At least one.
    pub frames: Vec<PlannedFrame>,
    pub properties: Properties,
    /// The highest layer that shaped it.
    pub layer: usize,
    /// How many definitions lie between it and an image.
    pub depth: usize,
    /// The scale of each layer's own image of it, in which that layer's numbers are.
    pub shipped: Vec<(usize, [f32; 2])>,
    /// The game's, still to be applied.
    pub mutation: Option<Mutation>,
    /// Its pixels come after loading.
    pub is_promised: bool,
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct Properties {
    pub timing: Option<Timing>,
    pub play: Option<Play>,
    pub anchor: Option<[f32; 2]>,
    /// Logical.
    pub nine_slice: Option<NineSlice>,
    pub trim: Option<bool>,
    pub pack: Option<bool>,
}

/// In milliseconds.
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

impl Properties {
    /// What `definition` sets, but for what depends on units.
    pub fn of(definition: &Definition) -> Self {
        let mut properties = Self::default();
        properties.adopt(definition);
        properties
    }

    /// Takes over what `definition` sets, but for what depends on units.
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
        }
    }
}

impl Planned {
    pub(crate) fn new(frames: Vec<PlannedFrame>, layer: usize) -> Self {
        Self {
            frames,
            properties: Properties::default(),
            layer,
            depth: 0,
            shipped: Vec::new(),
            mutation: None,
            is_promised: false,
        }
    }

    /// The logical size that holds each of its frames.
    pub fn size(&self) -> [f32; 2] {
        [0, 1].map(|axis| self.frames.iter().map(|frame| frame.size[axis]).fold(0.0, f32::max))
    }

    pub fn is_drawn_by_code(&self) -> bool {
        self.is_promised || self.mutation.is_some()
    }

    /// How many of `layer`'s units make a logical one.
    pub(crate) fn unit(&self, layer: usize) -> [f32; 2] {
        self.shipped.iter().find(|(shipper, _)| *shipper == layer).map_or([1.0; 2], |(_, scale)| *scale)
    }

    /// Changes its size on screen, and none of its pixels.
    pub(crate) fn rescale(&mut self, factor: [f32; 2]) {
        // Bounded, so that no chain of definitions reaches zero or infinity.
        self.frames
            .iter_mut()
            .for_each(|frame| frame.size = times(frame.size, factor).map(|side| side.clamp(1e-4, 1e9)));
        self.shipped.iter_mut().for_each(|(_, scale)| *scale = over(*scale, factor));
        self.properties.nine_slice = self.properties.nine_slice.map(|slice| slice.scaled(factor));
    }

    /// Gives it a size on screen, if there is one.
    pub(crate) fn resize(&mut self, size: Option<[f32; 2]>) {
        if let Some(size) = size {
            self.rescale(over(size, self.size()));
        }
    }

    /// Takes on the history of a sprite that it is partly made of.
    pub(crate) fn absorb(&mut self, source: &Self) {
        self.layer = self.layer.max(source.layer);
        self.depth = self.depth.max(source.depth);
    }
}
