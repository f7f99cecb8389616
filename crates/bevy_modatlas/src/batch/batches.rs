//! Runs of quads that are each one draw call.

use std::ops::Range;

use bevy::prelude::*;

use super::pipeline::Variant;
use super::quads::{Instance, Item, Quads, SLOT_BITS};
use super::textures::TextureId;

/// All views' batches.
#[derive(Resource, Default)]
pub(super) struct Batches {
    /// In the order of drawing.
    pub instances: Vec<Instance>,
    pub list: Vec<Batch>,
    pub bindings: Vec<Binding>,
    /// For each texture, its slot if it is in the last binding.
    slots: Vec<u8>,
}

pub(super) struct Batch {
    pub instances: Range<u32>,
    pub binding: usize,
}

/// Textures that are bound together. Batches that only a mesh has parted share one.
pub(super) struct Binding {
    pub variant: Variant,
    pub textures: Vec<TextureId>,
}

impl Batches {
    /// Starts a batch with no textures.
    pub fn start(&mut self, variant: Variant) {
        self.bindings.push(Binding { variant, textures: Vec::with_capacity(variant.textures) });
        self.split();
    }

    /// Starts a batch with the last one's textures.
    pub fn split(&mut self) {
        let start = self.instances.len() as u32;
        self.list.push(Batch { instances: start..start, binding: self.bindings.len() - 1 });
    }

    #[inline]
    fn slot(&mut self, texture: TextureId) -> Option<u32> {
        let Binding { variant, textures } = self.bindings.last_mut()?;
        let slot = &mut self.slots[texture as usize];
        if textures.get(usize::from(*slot)) != Some(&texture) {
            *slot = Some(textures.len()).filter(|&next| next < variant.textures)? as u8;
            textures.push(texture);
        }
        Some((*slot).into())
    }

    /// Adds to the last batch, unless that has no room for the item's textures.
    #[inline]
    pub fn add(&mut self, item: &Item, quads: &Quads) -> Option<()> {
        if self.slots.len() < quads.textures.count() {
            self.slots.resize(quads.textures.count(), 0);
        }
        let slot = self.slot(item.texture)?;
        let slots = slot | if item.mask == item.texture { slot } else { self.slot(item.mask)? } << SLOT_BITS;
        let own = &quads.instances[item.instances.start as usize..item.instances.end as usize];
        self.instances.extend(own.iter().map(|instance| Instance { keys: instance.keys | slots, ..*instance }));
        self.list.last_mut()?.instances.end = self.instances.len() as u32;
        Some(())
    }
}
