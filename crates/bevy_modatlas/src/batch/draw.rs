//! Giving the batches to the device.

use std::ops::Range;

use bevy::ecs::system::SystemParamItem;
use bevy::ecs::system::lifetimeless::SRes;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_phase::{
    PhaseItem, PhaseItemExtraIndex, RenderCommand, RenderCommandResult, SetItemPipeline, TrackedRenderPass,
};
use bevy::render::render_resource::{
    BindGroup, BindGroupEntry, BindingResource, Buffer, BufferInitDescriptor, BufferUsages, IndexFormat, PipelineCache,
    SamplerId, TextureViewId,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;
use bevy::sprite_render::SetSpriteViewBindGroup;

use super::batches::{Batches, Binding};
use super::heap::device::HeapTexture;
use super::materials::{MaterialId, Materials};
use super::pipeline::Variant;
use super::quads::Quads;
use super::shader::{HEAP_BINDING, IMAGES_BINDING, MOST_TEXTURES, SLOTS_BINDING, UNIFORMS_BINDING};
use super::textures::TextureId;

/// A quad's two triangles, for the world and then for the UI. They are in Bevy's order, so that texture coordinates round
/// alike. In the world, bit 0 of a corner is right and bit 1 is up. In the UI they go clockwise from the top left.
const TRIANGLES: [u16; 12] = [2, 0, 1, 1, 3, 2, 0, 2, 3, 0, 1, 2];
/// Where each starts.
pub(super) const OF_WORLD: u32 = 0;
#[cfg(feature = "ui_render")]
pub(super) const OF_UI: u32 = 6;

pub(super) type DrawBatch = (SetItemPipeline, SetSpriteViewBindGroup<0>, DrawQuads<OF_WORLD>);

/// One frame's draw calls.
#[derive(Resource, Default)]
pub(super) struct Calls {
    list: Vec<Call>,
    bindings: Vec<Bound>,
}

struct Bound {
    variant: Variant,
    textures: Vec<(TextureId, AssetId<Image>)>,
    material: Option<MaterialId>,
}

struct Call {
    order: Buffer,
    quads: Range<u32>,
    binding: usize,
}

impl Calls {
    /// Returns their numbers.
    pub fn add(
        &mut self,
        variant_of: impl Fn(Option<MaterialId>) -> Variant,
        order: &Buffer,
        batches: &Batches,
        image_of: impl Fn(TextureId) -> AssetId<Image>,
    ) -> Range<u32> {
        let (first, first_binding) = (self.list.len() as u32, self.bindings.len());
        self.bindings.extend(batches.bindings.iter().map(|&Binding { ref textures, material }| Bound {
            variant: variant_of(material),
            textures: textures.iter().map(|&id| (id, image_of(id))).collect(),
            material,
        }));
        self.list.extend(batches.list.iter().map(|batch| Call {
            order: order.clone(),
            quads: batch.quads.clone(),
            binding: first_binding + batch.binding,
        }));
        first..self.list.len() as u32
    }
}

pub(super) fn start_frame(mut calls: ResMut<Calls>) {
    calls.list.clear();
    calls.bindings.clear();
}

/// With the heap's view, and what each slot holds and then each of the material's images.
type GroupKey = (Variant, Option<MaterialId>, TextureViewId, Vec<(TextureId, TextureViewId, SamplerId)>);

#[derive(Resource)]
pub(super) struct OnDevice {
    corners: Buffer,
    heap: HeapTexture,
    /// One for each of the frame's bindings, unless the device has none of its textures yet.
    groups: Vec<Option<BindGroup>>,
    /// Only this frame's, since a group keeps its textures alive.
    known_groups: HashMap<GroupKey, BindGroup>,
}

pub(super) fn buffer_of(contents: &[impl bytemuck::Pod], usage: BufferUsages, device: &RenderDevice) -> Buffer {
    let contents = bytemuck::cast_slice(contents);
    device.create_buffer_with_data(&BufferInitDescriptor { label: Some("modatlas sprites"), contents, usage })
}

impl FromWorld for OnDevice {
    fn from_world(world: &mut World) -> Self {
        Self {
            corners: buffer_of(&TRIANGLES, BufferUsages::INDEX, world.resource()),
            heap: HeapTexture::new(world.resource(), world.resource()),
            groups: Vec::new(),
            known_groups: default(),
        }
    }
}

impl OnDevice {
    /// Makes the call of this number, with its textures as the bind group `group`.
    pub fn draw<'w>(
        &'w self,
        calls: &'w Calls,
        number: u32,
        group: usize,
        corners: u32,
        pass: &mut TrackedRenderPass<'w>,
    ) {
        let call = &calls.list[number as usize];
        if let Some(textures) = &self.groups[call.binding] {
            pass.set_bind_group(group, textures, &[]);
            pass.set_index_buffer(self.corners.slice(..), IndexFormat::Uint16);
            pass.set_vertex_buffer(0, call.order.slice(..));
            pass.draw_indexed(corners..corners + 6, 0, call.quads.clone());
        }
    }
}

pub(super) fn upload(
    calls: Res<Calls>,
    mut quads: ResMut<Quads>,
    (images, materials): (Res<RenderAssets<GpuImage>>, Res<Materials>),
    pipelines: Res<PipelineCache>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    on_device: ResMut<OnDevice>,
) {
    let OnDevice { heap, groups, known_groups, .. } = on_device.into_inner();
    quads.heap.flush(|texels, written| heap.update(texels, written, &device, &queue, &pipelines));

    let mut earlier = std::mem::take(known_groups);
    let mut layouts = HashMap::new();
    groups.clear();
    for Bound { variant, textures, material: id } in &calls.bindings {
        let material = id.and_then(|id| materials.usable(id, &images));
        let own_images = || material.iter().flat_map(|it| &it.images).filter_map(|&image| images.get(image));
        let mut bound: Vec<_> = textures.iter().filter_map(|&(id, image)| Some((id, images.get(image)?))).collect();
        bound.sort_unstable_by_key(|(id, _)| *id);
        let create = || {
            // The shader finds a texture's slot here, and draws nothing of one that has none.
            let mut ids = [TextureId::MAX; MOST_TEXTURES + 4];
            ids[MOST_TEXTURES] = id.unwrap_or_default();
            ids.iter_mut().zip(&bound).for_each(|(slot, (id, _))| *slot = *id);
            let ids = buffer_of(&ids, BufferUsages::UNIFORM, &device);
            // Every slot needs some texture.
            let pairs = bound.iter().cycle().take(variant.textures).flat_map(|(_, image)| with_sampler(image));
            let rest =
                [(HEAP_BINDING, BindingResource::TextureView(&heap.view)), (SLOTS_BINDING, ids.as_entire_binding())];
            let uniforms = material.map(|material| (UNIFORMS_BINDING, material.uniforms.as_entire_binding()));
            let of_material =
                uniforms.into_iter().chain((IMAGES_BINDING..).zip(own_images().flat_map(|image| with_sampler(image))));
            let entries = (0..).zip(pairs).chain(rest).chain(of_material);
            let entries: Vec<_> = entries.map(|(binding, resource)| BindGroupEntry { binding, resource }).collect();
            let layout = layouts.entry(*variant).or_insert_with(|| pipelines.get_bind_group_layout(&variant.layout()));
            device.create_bind_group("modatlas textures", layout, &entries)
        };
        let slots = bound.iter().copied().chain(own_images().map(|image| (0, image)));
        let slots = slots.map(|(id, image)| (id, image.texture_view.id(), image.sampler.id()));
        let key = (*variant, *id, heap.view.id(), slots.collect());
        let kept = earlier.remove(&key);
        let group = || known_groups.entry(key).or_insert_with(|| kept.unwrap_or_else(create)).clone();
        groups.push((!bound.is_empty() && material.is_some() == id.is_some()).then(group));
    }
}

fn with_sampler(image: &GpuImage) -> [BindingResource<'_>; 2] {
    [BindingResource::TextureView(&image.texture_view), BindingResource::Sampler(&image.sampler)]
}

pub(super) struct DrawQuads<const CORNERS: u32>;

impl<Item: PhaseItem, const CORNERS: u32> RenderCommand<Item> for DrawQuads<CORNERS> {
    type Param = (SRes<OnDevice>, SRes<Calls>);
    type ViewQuery = ();
    type ItemQuery = ();

    fn render<'w>(
        item: &Item,
        _: (),
        _: Option<()>,
        (on_device, calls): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let PhaseItemExtraIndex::DynamicOffset(number) = item.extra_index() else { return RenderCommandResult::Skip };
        on_device.into_inner().draw(calls.into_inner(), number, 1, CORNERS, pass);
        RenderCommandResult::Success
    }
}
