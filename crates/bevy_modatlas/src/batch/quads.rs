//! One frame's quads, in the order of their extraction and for all views.

use std::ops::Range;

use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::texture::GpuImage;
use bytemuck::{Pod, Zeroable};

use super::effects::{Effects, Features, Table};
use super::quad::Quad;
use super::textures::{TextureId, Textures};

/// One quad, as the shader reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    /// Its bottom and left edges, and the corner where they meet, in the world.
    pub across: [f32; 3],
    pub up: [f32; 3],
    pub corner: [f32; 3],
    pub color: [f32; 4],
    /// At that corner, and from there to the opposite one.
    pub uv: [f32; 2],
    pub uv_span: [f32; 2],
    /// From the lowest bit: its texture's slot, its mask's, and its place in the table of effects.
    pub keys: u32,
}

pub(super) const SLOT_BITS: u32 = 5;

/// Quads that are sorted as one: a sprite, or a run of glyphs.
pub(super) struct Item {
    pub entity: Entity,
    pub render_entity: Entity,
    pub z: f32,
    pub texture: TextureId,
    /// The same as `texture` where it has none.
    pub mask: TextureId,
    pub features: Features,
    pub instances: Range<u32>,
}

/// All about an [`Item`] but its quads.
pub(super) struct Look<'a> {
    pub entity: Entity,
    pub render_entity: Entity,
    pub transform: &'a GlobalTransform,
    pub color: LinearRgba,
    pub texture: TextureId,
    pub effects: Option<&'a Effects>,
}

#[derive(Resource, Default)]
pub(super) struct Quads {
    pub items: Vec<Item>,
    pub instances: Vec<Instance>,
    pub textures: Textures,
    pub table: Table,
}

impl Quads {
    pub fn clear(&mut self) {
        self.items.clear();
        self.instances.clear();
        self.textures.clear();
        self.table.clear();
    }

    #[inline]
    pub fn add(&mut self, look: Look, quads: impl Iterator<Item = Quad> + Clone, images: &RenderAssets<GpuImage>) {
        let Look { entity, render_entity, transform, color, texture, effects } = look;
        let (start, affine) = (self.instances.len() as u32, transform.affine());
        let (mut mask, mut features, mut keys, mut growth) = (texture, Features::NONE, 0, None);
        if let Some(effects) = effects {
            let mut visible = quads.clone().filter(|quad| quad.size.element_product() != 0.0);
            let only = visible.next().filter(|_| visible.next().is_none());
            let own_mask = effects.mask().and_then(|mask| self.textures.find(mask.image.id(), images));
            let entry =
                self.table.add(effects, only, &self.textures[texture], own_mask.map(|mask| &self.textures[mask]));
            (mask, features, keys, growth) =
                (own_mask.unwrap_or(texture), entry.features, entry.place << (2 * SLOT_BITS), entry.growth);
        }
        self.instances.extend(quads.map(|quad| {
            let quad = growth.map_or(quad, |share| quad.grown(share));
            Instance {
                across: (affine.matrix3.x_axis * quad.size.x).into(),
                up: (affine.matrix3.y_axis * quad.size.y).into(),
                corner: affine.transform_point3a(quad.corner.extend(0.0).into()).into(),
                color: color.to_f32_array(),
                uv: quad.uv.into(),
                uv_span: quad.uv_span.into(),
                keys,
            }
        }));
        let instances = start..self.instances.len() as u32;
        self.items.push(Item { entity, render_entity, z: affine.translation.z, texture, mask, features, instances });
    }
}
