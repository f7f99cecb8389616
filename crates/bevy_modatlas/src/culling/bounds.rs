//! A box in the world for each sprite, and one for each block of them.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;

use crate::roster::grown;

/// Entities that are spawned in a row have neighbouring indices, and mostly lie near each other.
pub(super) const BLOCK: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub center: Vec3A,
    pub half: Vec3A,
}

impl Extent {
    /// On the edge of every view. Its sums stay finite.
    const EVERYWHERE: Self = Self { center: Vec3A::ZERO, half: Vec3A::splat(1e30) };

    /// A little larger than it must be, so that no rounding decides otherwise than Bevy's test.
    #[inline]
    pub fn of(transform: &GlobalTransform, bounds: Option<&Aabb>) -> Self {
        let Some(Aabb { center, half_extents }) = bounds else { return Self::EVERYWHERE };
        let affine = transform.affine();
        let (center, half) = (affine.transform_point3a(*center), affine.matrix3.abs() * half_extents.abs());
        let reach = center.abs() + half;
        if reach.cmplt(Self::EVERYWHERE.half).all() {
            Self { center, half: half + reach * 1e-5 }
        } else {
            Self::EVERYWHERE
        }
    }
}

/// The first 64 render layers, or [`Layers::MANY`].
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layers(pub u64);

impl Layers {
    pub const NONE: Self = Self(0);
    /// Only the component tells.
    pub const MANY: Self = Self(u64::MAX);

    #[inline]
    pub fn of(layers: Option<&RenderLayers>) -> Self {
        match layers.map(RenderLayers::bits) {
            None => Self(1),
            Some([]) => Self::NONE,
            Some(&[first]) => Self(first),
            Some(_) => Self::MANY,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bounded {
    pub extent: Extent,
    pub entity: Entity,
    /// None, if it is hidden.
    pub layers: Layers,
}

impl Bounded {
    const NOTHING: Self = Self { extent: Extent::EVERYWHERE, entity: Entity::PLACEHOLDER, layers: Layers::NONE };
}

#[derive(Default)]
pub(super) struct Bounds {
    /// By the entity's index.
    pub sprites: Vec<Bounded>,
    /// `None` until it is asked for, so that sprites which move before a still camera don't pay for it.
    blocks: Vec<Option<Option<Extent>>>,
    /// The indices that were set in this frame.
    pub changed: Vec<u32>,
}

impl Bounds {
    #[inline]
    pub fn set(&mut self, bounded: Bounded) {
        self.set_at(bounded.entity.index_u32(), bounded);
    }

    /// Unless another entity has its index by now.
    pub fn remove(&mut self, entity: Entity) {
        if self.sprites.get(entity.index_u32() as usize).is_some_and(|bounded| bounded.entity == entity) {
            self.set_at(entity.index_u32(), Bounded::NOTHING);
        }
    }

    #[inline]
    fn set_at(&mut self, index: u32, bounded: Bounded) {
        *grown(&mut self.sprites, index as usize, Bounded::NOTHING) = bounded;
        *grown(&mut self.blocks, index as usize / BLOCK, None) = None;
        self.changed.push(index);
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// `None` if it shows nothing.
    pub fn block(&mut self, number: usize) -> Option<Extent> {
        *self.blocks[number].get_or_insert_with(|| {
            let shown = self.sprites[number * BLOCK..].iter().take(BLOCK).filter(|it| it.layers != Layers::NONE);
            let corners = shown.map(|it| (it.extent.center - it.extent.half, it.extent.center + it.extent.half));
            let (min, max) = corners.reduce(|all, next| (all.0.min(next.0), all.1.max(next.1)))?;
            Some(Extent { center: (min + max) / 2.0, half: (max - min) / 2.0 + min.abs().max(max.abs()) * 1e-6 })
        })
    }
}
