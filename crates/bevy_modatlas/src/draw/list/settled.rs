//! What the plugin has worked out of a list, for drawing it and for finding its sprites.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bevy::prelude::*;

use super::animation::Animation;
use super::listed::ListedSprite;
use crate::demand::GroupHandle;
use crate::draw::resolve::{Generation, Resolver};

/// The sprites that share a box.
pub(crate) const BLOCK: usize = 64;

/// Names one state of something. No other ever has the same, so a copy can be told from it even after a swap.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Revision(u64);

impl Revision {
    pub fn next() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Relaxed) + 1)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Settled {
    /// Each name with what it stands for. A late sprite that is still being made has nothing.
    pub names: Vec<(String, Option<Animation>)>,
    pub names_revision: Revision,
    pub(super) generation: Option<Generation>,
    /// The most of any name.
    pub reach: f32,
    /// Each holds the anchors of a block. One that was changed by index may be larger than it must be.
    pub boxes: Vec<Rect>,
    /// No sprite lies before the first, or after the second.
    pub depths: [f32; 2],
    pub revision: Revision,
    /// The revision before, and the indices that have changed since. `None` if any may have.
    pub changed: Option<(Revision, Vec<u32>)>,
    pub clock: i32,
    /// Of the names that some sprite has.
    groups: Vec<GroupHandle>,
}

impl Settled {
    pub(super) fn follow_names(
        &mut self,
        names: &[String],
        generation: Generation,
        mut find: impl FnMut(&str) -> Option<Animation>,
    ) {
        let is_current = self.generation.replace(generation) == Some(generation);
        let kept = self.names.iter().zip(names).take_while(|((known, _), name)| is_current && known == *name).count();
        if kept < self.names.len().max(names.len()) {
            self.names.truncate(kept);
            self.names.extend(names[kept..].iter().map(|name| (name.clone(), find(name))));
            self.reach = self.names.iter().flat_map(|(_, found)| found).map(|found| found.reach).fold(0.0, f32::max);
            self.names_revision = Revision::next();
        }
    }

    /// A list keeps each name that it has ever had, so it must look which are still in use.
    pub(super) fn hold_groups(&mut self, name_numbers: &[u32], resolver: &Resolver) {
        let hold = |(name, found): &(String, Option<Animation>)| resolver.hold_group_of(name, &found.as_ref()?.sprite);
        let groups: Vec<_> = self.names.iter().map(hold).collect();
        let mut is_used = vec![false; groups.len()];
        if groups.iter().any(Option::is_some) {
            name_numbers.iter().for_each(|&number| is_used[number as usize] = true);
        }
        self.groups =
            groups.into_iter().zip(is_used).filter_map(|(group, is_used)| group.filter(|_| is_used)).collect();
    }

    /// Without `changed`, any may have.
    pub(super) fn follow_sprites(&mut self, sprites: &[ListedSprite], changed: Option<&mut Vec<u32>>) {
        let changed = changed.filter(|_| self.revision != Revision::default());
        if changed.as_ref().is_some_and(|changed| changed.is_empty()) {
            return;
        }
        if changed.is_none() {
            self.boxes.clear();
            self.depths = [f32::INFINITY, f32::NEG_INFINITY];
        }
        self.boxes.resize(sprites.len().div_ceil(BLOCK), Rect::EMPTY);
        match &changed {
            Some(changed) => {
                for index in changed.iter().map(|&index| index as usize).filter(|&index| index < sprites.len()) {
                    self.include(index / BLOCK, &sprites[index..=index]);
                }
            }
            None => sprites.chunks(BLOCK).enumerate().for_each(|(block, sprites)| self.include(block, sprites)),
        }
        self.changed = changed.map(|changed| (self.revision, std::mem::take(changed)));
        self.revision = Revision::next();
    }

    #[inline]
    fn include(&mut self, block: usize, sprites: &[ListedSprite]) {
        let (rect, [first, last]) = (&mut self.boxes[block], &mut self.depths);
        let (mut min, mut max) = (Vec3A::from((rect.min, *first)), Vec3A::from((rect.max, *last)));
        for place in sprites.iter().filter(|sprite| sprite.is_drawn()).map(|sprite| Vec3A::from(sprite.translation)) {
            (min, max) = (min.min(place), max.max(place));
        }
        (*rect, *first, *last) = (Rect { min: min.xy(), max: max.xy() }, min.z, max.z);
    }
}

/// Whether they share a point. Unlike Bevy's `intersect`, it holds for a rect with no area.
#[inline]
pub(crate) fn touches(one: Rect, other: Rect) -> bool {
    (one.min.cmple(other.max) & other.min.cmple(one.max)).all()
}
