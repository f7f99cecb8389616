//! A sprite whose sizes are known, and whose pixels are still recipes.

use std::sync::Arc;

use serde::Serialize;

use super::budget::{DefinitionId, Supplier};
use super::cost::Cost;
use super::properties::Properties;
use super::recipes::{RecipeId, Recipes};
use super::view::ViewId;
use crate::common::layer_id::LayerId;
use crate::common::size::{area, as_floats, over, times};
use crate::format::definition::Definition;
use crate::format::definition::facings::Layout;
use crate::format::sheet::contents::Choice;
use crate::pipeline::reserve::Mutation;
use crate::pixels::color::Rgba;

#[derive(Clone, Copy)]
pub(crate) struct PlannedFrame {
    pub recipe: RecipeId,
    /// Logical.
    pub size: [f32; 2],
    /// What takes a team's colour. It has as many pixels as the frame.
    pub mask: Option<RecipeId>,
}

/// The colours that become a team's.
#[derive(Serialize)]
pub(crate) struct Ramp {
    pub colors: Vec<Rgba>,
    /// The luminance that becomes the team's own colour.
    pub brightest: f32,
}

impl PlannedFrame {
    pub fn new(recipe: RecipeId, size: [f32; 2]) -> Self {
        Self { recipe, size, mask: None }
    }

    /// Pixels for each logical unit.
    pub fn scale(self, recipes: &Recipes) -> [f32; 2] {
        over(as_floats(recipes[self.recipe].size), self.size)
    }
}

#[derive(Clone)]
pub(crate) struct PlannedSprite {
    /// At least one.
    pub frames: Vec<PlannedFrame>,
    pub properties: Properties,
    pub ramp: Option<Arc<Ramp>>,
    /// The highest layer that shaped it.
    pub layer: LayerId,
    /// The mod that answers for its size.
    pub supplier: Supplier,
    /// Who paid for its last step.
    pub payer: LayerId,
    /// How many definitions lie between it and an image.
    pub depth: usize,
    /// The scale of each layer's own image of it. A layer's numbers are in its own image's pixels.
    pub scale_by_layer: Vec<(LayerId, [f32; 2])>,
    /// The game's, still to be applied.
    pub mutation: Option<Mutation>,
    /// Its pixels come after loading.
    pub is_promised: bool,
    /// Only if it has clips.
    pub history: Option<Arc<History>>,
    /// Of a clip: the frames that it took from a sheet, so that masks and parts made for that can follow.
    pub place_in_sheet: Option<Arc<Choice>>,
    /// Of a clip: whether its pixels came through its sprite, and so have that one's edits.
    pub is_from_its_sprite: bool,
    /// Whether the definition being applied has cut a part of a composite off unasked.
    pub has_lost_part: bool,
}

/// What a sprite's clips need to know of its definitions.
pub(crate) struct History {
    /// Those that shape its look, in order.
    pub applied: Vec<Applied>,
    /// Sorted.
    pub failed: Vec<DefinitionId>,
    /// The logical size at which each layer cut its frames, lowest first.
    pub cuts: Vec<(LayerId, [f32; 2])>,
    /// The template whose `team` it has kept through a fresh start.
    pub team_template: Option<Applied>,
}

impl History {
    /// The size of a frame as `layer` knew it, before any edit.
    pub fn frame_for(&self, layer: LayerId) -> Option<[f32; 2]> {
        Some(self.cuts.get(self.cuts.partition_point(|(cutter, _)| *cutter <= layer).saturating_sub(1))?.1)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Applied {
    /// Among its row's definitions.
    pub place: usize,
    /// The one in which its sources were looked up.
    pub view: ViewId,
    /// What its `size` and `scale` did to the size on screen.
    pub stretch: [f32; 2],
}

impl PlannedSprite {
    pub fn new(frames: Vec<PlannedFrame>, layer: LayerId) -> Self {
        Self {
            frames,
            properties: Properties::default(),
            ramp: None,
            layer,
            supplier: Supplier::ordinary(LayerId::BASE),
            payer: layer,
            depth: 0,
            scale_by_layer: Vec::new(),
            mutation: None,
            is_promised: false,
            history: None,
            place_in_sheet: None,
            is_from_its_sprite: false,
            has_lost_part: false,
        }
    }

    /// The logical size that holds each of its frames.
    pub fn size(&self) -> [f32; 2] {
        [0, 1].map(|axis| self.frames.iter().map(|frame| frame.size[axis]).fold(0.0, f32::max))
    }

    /// Its facings, if its frames are shared evenly among them.
    pub fn layout(&self) -> Option<&Layout> {
        let fits = |layout: &&Layout| !self.properties.is_sheet && self.frames.len().is_multiple_of(layout.drawn);
        self.properties.facings.as_deref().filter(fits)
    }

    /// The frames of one facing.
    pub fn length(&self) -> usize {
        self.frames.len() / self.layout().map_or(1, |layout| layout.drawn)
    }

    pub fn has_team(&self) -> bool {
        self.ramp.is_some() || self.frames.iter().any(|frame| frame.mask.is_some())
    }

    /// All that goes onto pages: its frames, and then their masks.
    pub fn outputs(&self) -> impl Iterator<Item = RecipeId> {
        self.frames.iter().map(|frame| frame.recipe).chain(self.frames.iter().filter_map(|frame| frame.mask))
    }

    pub fn is_drawn_by_code(&self) -> bool {
        self.is_promised || self.mutation.is_some()
    }

    /// How many of `layer`'s units make a logical one.
    pub fn unit(&self, layer: LayerId) -> [f32; 2] {
        self.scale_by_layer.iter().find(|(shipper, _)| *shipper == layer).map_or([1.0; 2], |(_, scale)| *scale)
    }

    /// Changes its size on screen, and none of its pixels.
    pub fn rescale(&mut self, factor: [f32; 2]) {
        // Bounded, so that no chain of definitions reaches zero or infinity.
        self.frames
            .iter_mut()
            .for_each(|frame| frame.size = times(frame.size, factor).map(|side| side.clamp(1e-4, 1e9)));
        self.scale_by_layer.iter_mut().for_each(|(_, scale)| *scale = over(*scale, factor));
        self.properties.nine_slice = self.properties.nine_slice.map(|slice| slice.scaled(factor));
    }

    /// Gives it a size on screen, if there is one.
    pub fn resize(&mut self, size: Option<[f32; 2]>) {
        if let Some(size) = size {
            self.rescale(over(size, self.size()));
        }
    }

    /// Takes on the history of a sprite that it is partly made of.
    pub fn absorb(&mut self, source: &Self) {
        self.layer = self.layer.max(source.layer);
        self.depth = self.depth.max(source.depth);
        self.is_from_its_sprite |= source.is_from_its_sprite;
        self.has_lost_part |= source.has_lost_part;
        self.supplier = self.supplier.or_greater(source.supplier);
    }

    /// The factor by which the `scale` of `definition` changes its size on screen.
    pub fn rescaling(&self, definition: &Definition, recipes: &Recipes) -> Option<[f32; 2]> {
        // A composite or a shape was drawn at its `scale` already.
        let scale = definition.scale.filter(|_| definition.layers.is_none() && definition.shape.is_none())?;
        Some(over(self.frames[0].scale(recipes), [scale; 2]))
    }

    /// Makes `layer` its supplier, if that is the first mod to shape it or has made it much larger.
    pub fn credit(&mut self, layer: LayerId, recipes: &Recipes) {
        const ORDINARY_PIXELS: f32 = 1024.0 * 1024.0;
        /// That of a 4× pack.
        const ORDINARY_DENSITY: f32 = 16.0;
        const ORDINARY_FRAMES: f32 = 256.0;
        let excess_of = |frame: &PlannedFrame| {
            let (pixels, logical) = (area(recipes[frame.recipe].size) as f32, frame.size[0] * frame.size[1]);
            (pixels.max(logical) / ORDINARY_PIXELS).max(pixels / logical / ORDINARY_DENSITY)
        };
        if layer.is_mod() {
            let excess = self.frames.iter().map(excess_of).fold(self.frames.len() as f32 / ORDINARY_FRAMES, f32::max);
            if !self.supplier.layer.is_mod() || excess > 2.0 * self.supplier.excess {
                self.supplier = Supplier { layer, excess };
            }
        }
    }

    /// Makes `layer` its supplier, if it has made another layer's sprite much larger than it was `before`.
    pub fn credit_growth(&mut self, layer: LayerId, before: &Self, recipes: &Recipes) {
        let pixels =
            |sprite: &Self| sprite.frames.iter().map(|frame| area(recipes[frame.recipe].size) as f32).sum::<f32>();
        if layer.is_mod() && before.layer != layer {
            let excess = pixels(self) / pixels(before);
            if excess > self.supplier.excess.max(2.0) {
                self.supplier = Supplier { layer, excess };
            }
        }
    }

    /// What a copy of it costs.
    pub fn copying(&self) -> Cost {
        Cost::FRAME.times(self.frames.len()) + Cost::reading(self.scale_by_layer.len() as u64)
    }
}
