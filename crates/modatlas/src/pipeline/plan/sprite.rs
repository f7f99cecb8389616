//! A sprite whose sizes are known, and whose pixels are still recipes.

pub(crate) mod points;
pub(crate) mod properties;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use serde::Serialize;

use self::properties::Properties;
use super::meter::Supplier;
use super::recipes::{RecipeId, Recipes};
use crate::common::layer_id::LayerId;
use crate::common::size::{area, as_floats};
use crate::format::definition::facings::Layout;
use crate::format::sheet::contents::Choice;
use crate::pipeline::groups::NamedMap;
use crate::pipeline::reserve::Mutation;
use crate::pixels::TexelKind;
use crate::pixels::color::Rgba;

/// A picture that goes with a frame's colour, and has as many pixels. `maps.rs` carries each through every step.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) enum Map {
    /// What takes a team's colour. It is mostly blank, and so is trimmed and packed by itself.
    Team,
    /// It goes onto a twin of the frame's page.
    Named(NamedMap),
}

impl Map {
    pub fn kind(&self) -> TexelKind {
        match self {
            Self::Team => TexelKind::Color,
            Self::Named(map) => map.kind,
        }
    }
}

#[derive(Clone)]
pub(crate) struct PlannedFrame {
    /// Of its colour.
    pub recipe: RecipeId,
    /// Logical.
    pub size: Vec2,
    pub maps: BTreeMap<Map, RecipeId>,
}

impl PlannedFrame {
    pub fn new(recipe: RecipeId, size: Vec2) -> Self {
        Self { recipe, size, maps: BTreeMap::new() }
    }

    /// Sorted.
    pub fn named_maps(&self) -> impl Iterator<Item = &NamedMap> {
        self.maps.keys().filter_map(|map| if let Map::Named(named) = map { Some(named) } else { None })
    }

    /// Pixels for each logical unit.
    pub fn scale(&self, recipes: &Recipes) -> Vec2 {
        as_floats(recipes[self.recipe].size) / self.size
    }
}

/// The colours that become a team's.
#[derive(Serialize)]
pub(crate) struct Ramp {
    pub colors: Vec<Rgba>,
    /// The luminance that becomes the team's own colour.
    pub brightest: f32,
}

#[derive(Clone)]
pub(crate) struct PlannedSprite {
    /// At least one.
    pub frames: Vec<PlannedFrame>,
    pub properties: Properties,
    pub ramp: Option<Arc<Ramp>>,
    /// The highest layer that shaped it.
    pub layer: LayerId,
    pub supplier: Supplier,
    /// Who paid for its last step.
    pub payer: LayerId,
    /// How many definitions lie between it and an image.
    pub depth: usize,
    /// The scale of each layer's own image of it. A layer's numbers are in its own image's pixels.
    pub scale_by_layer: Vec<(LayerId, Vec2)>,
    /// The game's, still to be applied.
    pub mutation: Option<Mutation>,
    /// Its pixels come after loading.
    pub is_promised: bool,
    /// Of a clip: the frames that it took from a sheet, so that masks and overlays made for that sheet can follow.
    pub place_in_sheet: Option<Arc<Choice>>,
    /// Of a clip: whether its pixels came through its sprite, and so have that one's edits.
    pub is_from_its_sprite: bool,
    /// Whether the definition being applied has cut an overlay off unasked.
    pub has_cut_off_overlay: bool,
}

impl PlannedSprite {
    pub fn new(frames: Vec<PlannedFrame>, layer: LayerId) -> Self {
        Self {
            frames,
            properties: Properties::default(),
            ramp: None,
            layer,
            supplier: LayerId::BASE.into(),
            payer: layer,
            depth: 0,
            scale_by_layer: Vec::new(),
            mutation: None,
            is_promised: false,
            place_in_sheet: None,
            is_from_its_sprite: false,
            has_cut_off_overlay: false,
        }
    }

    /// The logical size that holds each of its frames.
    pub fn size(&self) -> Vec2 {
        self.frames.iter().map(|frame| frame.size).fold(Vec2::ZERO, Vec2::max)
    }

    /// How many each frame has.
    pub fn pixels(&self, recipes: &Recipes) -> impl Iterator<Item = u64> {
        self.frames.iter().map(|frame| area(recipes[frame.recipe].size))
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

    pub fn has_map(&self, map: &Map) -> bool {
        self.frames.iter().any(|frame| frame.maps.contains_key(map))
    }

    pub fn named_map(&self, name: &str) -> Option<&NamedMap> {
        self.frames.iter().flat_map(PlannedFrame::named_maps).find(|map| *map.name == *name)
    }

    pub fn has_team(&self) -> bool {
        self.ramp.is_some() || self.has_map(&Map::Team)
    }

    /// One for each of its cells: its frames, and then their team's masks.
    pub fn outputs(&self) -> impl Iterator<Item = RecipeId> {
        let masks = self.frames.iter().map_while(|frame| frame.maps.get(&Map::Team));
        self.frames.iter().map(|frame| frame.recipe).chain(masks.copied())
    }

    /// How many of `layer`'s units make a logical one.
    pub fn unit(&self, layer: LayerId) -> Vec2 {
        self.scale_by_layer.iter().find(|(shipper, _)| *shipper == layer).map_or(Vec2::ONE, |(_, scale)| *scale)
    }

    /// Changes its size on screen, and none of its pixels.
    pub fn rescale(&mut self, factor: Vec2) {
        for frame in &mut self.frames {
            // Bounded, so that no chain of definitions reaches zero or infinity.
            frame.size = (frame.size * factor).clamp(Vec2::splat(1e-4), Vec2::splat(1e9));
        }
        self.scale_by_layer.iter_mut().for_each(|(_, scale)| *scale /= factor);
        self.properties.nine_slice = self.properties.nine_slice.map(|slice| slice.scaled(factor));
    }

    /// Gives it a size on screen, if there is one.
    pub fn resize(&mut self, size: Option<impl Into<Vec2>>) {
        if let Some(size) = size {
            self.rescale(size.into() / self.size());
        }
    }

    /// Notes that it is partly made of `source`.
    pub fn absorb(&mut self, source: &Self) {
        self.layer = self.layer.max(source.layer);
        self.depth = self.depth.max(source.depth);
        self.is_from_its_sprite |= source.is_from_its_sprite;
        self.has_cut_off_overlay |= source.has_cut_off_overlay;
        self.supplier = self.supplier.or_greater(source.supplier);
    }

    /// Also where a part of the base has then edited it.
    pub fn is_shaped_by_a_mod(&self) -> bool {
        self.layer.is_mod() || self.layer != LayerId::BASE && self.supplier.layer.is_mod()
    }

    /// Makes `layer` its supplier, if that is the first mod to shape it or has made it much larger. `before` is what
    /// the name had until then.
    pub fn credit(&mut self, layer: LayerId, before: Option<&Self>, recipes: &Recipes) {
        const ORDINARY_PIXELS: f32 = 1024.0 * 1024.0;
        /// That of a 4× pack.
        const ORDINARY_DENSITY: f32 = 16.0;
        const ORDINARY_FRAMES: f32 = 256.0;
        if !layer.is_mod() {
            return;
        }
        let excess_of = |(frame, pixels): (&PlannedFrame, u64)| {
            let (pixels, logical) = (pixels as f32, frame.size.element_product());
            (pixels.max(logical) / ORDINARY_PIXELS).max(pixels / logical / ORDINARY_DENSITY)
        };
        let all_pixels = |sprite: &Self| sprite.pixels(recipes).sum::<u64>() as f32;
        let growth = before.filter(|before| before.layer != layer).map(|before| all_pixels(self) / all_pixels(before));
        let of_frames = self.frames.iter().zip(self.pixels(recipes)).map(excess_of);
        let all = of_frames.chain(growth.filter(|&growth| growth > 2.0));
        let excess = all.fold(self.frames.len() as f32 / ORDINARY_FRAMES, f32::max);
        if !self.supplier.layer.is_mod() || excess > 2.0 * self.supplier.excess {
            self.supplier = Supplier { layer, excess };
        }
    }
}

/// What a name came to.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "nearly all are sprites, and a box would cost each an allocation")]
pub(crate) enum Outcome {
    Sprite(PlannedSprite),
    /// An image that it needs is broken, which has been reported. The layer is that image's.
    Unreadable(LayerId),
    Nothing,
}

impl Outcome {
    pub fn sprite(&self) -> Option<&PlannedSprite> {
        match self {
            Self::Sprite(sprite) => Some(sprite),
            _ => None,
        }
    }
}
