//! The sprites that each camera sees.

use bevy::camera::visibility::NoCpuCulling;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::bounds::{BLOCK, Bounded, Bounds, Layers};
use super::sight::{Overlap, Sight};
use crate::platform::prefetch::{prefetch, with_coming};

/// Marks a sprite that Bevy doesn't cull.
#[derive(Component)]
#[require(NoCpuCulling)]
pub(crate) struct Culled;

/// Marks a sprite whose `ViewVisibility` another plugin has written. That counts on Bevy's own passes.
#[derive(Component)]
pub(super) struct LeftToBevy;

#[derive(Resource, Default)]
pub(crate) struct Views {
    pub(super) by_camera: EntityHashMap<View>,
    /// Counts the checks.
    pub(super) frame: u64,
}

#[derive(Default)]
pub(super) struct View {
    sight: Option<Sight>,
    /// By index: the entity if it is seen, or else a placeholder.
    seen: Vec<Entity>,
    /// A block that was on one side, and still is, needs no look.
    blocks: Vec<Overlap>,
    /// All that are seen, in the order of Bevy's lists.
    pub sorted: Vec<Entity>,
    /// Since the last frame.
    pub added: Vec<Entity>,
    pub removed: Vec<Entity>,
    /// Whether it had no last frame.
    pub is_new: bool,
    /// The sprites and texts that Bevy has found itself.
    pub bevys_own: Vec<Entity>,
}

impl View {
    pub fn sees(&self, entity: Entity) -> bool {
        self.seen.get(entity.index_u32() as usize) == Some(&entity)
    }

    /// `sees_exactly` decides for a sprite on the edge.
    pub fn update(&mut self, sight: Sight, bounds: &mut Bounds, sees_exactly: impl Fn(&Sight, Entity) -> bool) {
        self.added.clear();
        self.removed.clear();
        self.seen.resize(bounds.sprites.len(), Entity::PLACEHOLDER);
        self.blocks.resize(bounds.block_count(), Overlap::Edge);
        let first_layers = sight.layers.bits().first().copied().unwrap_or(0);
        let is_seen = |sprite: &Bounded| match sprite.layers {
            Layers::MANY => sees_exactly(&sight, sprite.entity),
            Layers(layers) if layers & first_layers == 0 => false,
            Layers(_) => match sight.overlap(sprite.extent) {
                Overlap::Edge => sees_exactly(&sight, sprite.entity),
                overlap => overlap == Overlap::Inside,
            },
        };
        for (index, coming) in with_coming(&bounds.changed, bounds.sprites.len()) {
            coming.into_iter().for_each(|coming| prefetch(&bounds.sprites[coming as usize]));
            let sprite = &bounds.sprites[index as usize];
            self.set(index as usize, sprite.entity, is_seen(sprite));
        }

        self.is_new = self.sight.is_none();
        let last = self.sight.take().filter(|last| last.layers == sight.layers);
        if last.is_none() {
            self.blocks.fill(Overlap::Edge);
        }
        if last.is_none_or(|last| !last.has_planes_of(&sight)) {
            for block in 0..bounds.block_count() {
                let overlap = bounds.block(block).map_or(Overlap::Outside, |extent| sight.overlap(extent));
                if overlap == Overlap::Edge || overlap != self.blocks[block] {
                    for (index, sprite) in bounds.sprites.iter().enumerate().skip(block * BLOCK).take(BLOCK) {
                        self.set(index, sprite.entity, overlap != Overlap::Outside && is_seen(sprite));
                    }
                    self.blocks[block] = overlap;
                }
            }
        }
        self.sight = Some(sight);

        if !self.removed.is_empty() {
            self.sorted.retain(|entity| self.seen[entity.index_u32() as usize] == *entity);
        }
        if !self.added.is_empty() {
            self.added.sort_unstable();
            self.sorted.extend(&self.added);
            // A stable sort only merges the two runs.
            self.sorted.sort();
        }
    }

    #[inline]
    fn set(&mut self, index: usize, entity: Entity, is_seen: bool) {
        let wanted = if is_seen { entity } else { Entity::PLACEHOLDER };
        if self.seen[index] != wanted {
            let before = std::mem::replace(&mut self.seen[index], wanted);
            self.removed.extend((before != Entity::PLACEHOLDER).then_some(before));
            self.added.extend(is_seen.then_some(entity));
            self.blocks[index / BLOCK] = Overlap::Edge;
        }
    }
}
