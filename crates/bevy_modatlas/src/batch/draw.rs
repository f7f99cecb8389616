//! Giving the batches to the device.

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::ecs::system::SystemParamItem;
use bevy::ecs::system::lifetimeless::SRes;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_phase::{
    PhaseItemExtraIndex, RenderCommand, RenderCommandResult, SetItemPipeline, TrackedRenderPass,
};
use bevy::render::render_resource::{
    BindGroup, BindGroupEntry, BindingResource, Buffer, BufferDescriptor, BufferInitDescriptor, BufferUsages, Extent3d,
    IndexFormat, PipelineCache, SamplerId, TexelCopyBufferLayout, Texture, TextureDescriptor, TextureDimension,
    TextureFormat, TextureUsages, TextureView, TextureViewId,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;
use bevy::sprite_render::SetSpriteViewBindGroup;

use super::batches::{Batches, Binding};
use super::effects::TABLE_SIDE;
use super::quads::Quads;
use super::shader::TABLE_BINDING;

/// A quad's two triangles. Bit 0 of a corner is right, and bit 1 is up. They are in Bevy's order, so that
/// texture coordinates round alike.
const CORNERS: [u16; 6] = [2, 0, 1, 1, 3, 2];

pub(super) type DrawBatch = (SetItemPipeline, SetSpriteViewBindGroup<0>, DrawQuads);

/// Each slot's texture and sampler, and the table.
type GroupKey = (Vec<(TextureViewId, SamplerId)>, Option<TextureViewId>);

#[derive(Resource)]
pub(super) struct OnDevice {
    corners: Buffer,
    instances: Buffer,
    table: Option<(Texture, TextureView)>,
    /// One for each of the frame's bindings.
    groups: Vec<BindGroup>,
    /// Only this frame's, since a group keeps its textures alive.
    known_groups: HashMap<GroupKey, BindGroup>,
}

impl FromWorld for OnDevice {
    fn from_world(world: &mut World) -> Self {
        let device = world.resource::<RenderDevice>();
        let corners = BufferInitDescriptor {
            label: Some("modatlas corners"),
            contents: bytemuck::cast_slice(&CORNERS),
            usage: BufferUsages::INDEX,
        };
        Self {
            corners: device.create_buffer_with_data(&corners),
            instances: instance_buffer(0, device),
            table: None,
            groups: Vec::new(),
            known_groups: default(),
        }
    }
}

fn instance_buffer(size: u64, device: &RenderDevice) -> Buffer {
    let usage = BufferUsages::VERTEX | BufferUsages::COPY_DST;
    device.create_buffer(&BufferDescriptor { label: Some("modatlas quads"), size, usage, mapped_at_creation: false })
}

impl OnDevice {
    fn write_instances(&mut self, bytes: &[u8], device: &RenderDevice, queue: &RenderQueue) {
        let size = bytes.len() as u64;
        if self.instances.size() < size {
            self.instances =
                instance_buffer(size.next_power_of_two().min(device.limits().max_buffer_size).max(size), device);
        }
        queue.write_buffer(&self.instances, 0, bytes);
    }

    fn write_table(&mut self, texels: &mut Vec<[f32; 4]>, device: &RenderDevice, queue: &RenderQueue) {
        let rows = texels.len().div_ceil(TABLE_SIDE);
        texels.resize(rows * TABLE_SIDE, [0.0; 4]);
        let extent = |rows: usize| Extent3d { width: TABLE_SIDE as u32, height: rows as u32, depth_or_array_layers: 1 };
        self.table.take_if(|(table, _)| (table.height() as usize) < rows);
        let (table, _) = self.table.get_or_insert_with(|| {
            let table = device.create_texture(&TextureDescriptor {
                label: Some("modatlas effects"),
                size: extent(rows.next_power_of_two()),
                mip_level_count: 1,
                sample_count: 1,
                dimension: TextureDimension::D2,
                format: TextureFormat::Rgba32Float,
                usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
                view_formats: &[],
            });
            let view = table.create_view(&default());
            (table, view)
        });
        let layout = TexelCopyBufferLayout { bytes_per_row: Some(16 * TABLE_SIDE as u32), ..default() };
        queue.write_texture(table.as_image_copy(), bytemuck::cast_slice(texels), layout, extent(rows));
    }

    /// Draws the batch of this number, with its textures as the bind group `group`.
    pub fn draw<'w>(&'w self, batches: &Batches, number: usize, group: usize, pass: &mut TrackedRenderPass<'w>) {
        let batch = &batches.list[number];
        if !batch.instances.is_empty() {
            pass.set_bind_group(group, &self.groups[batch.binding], &[]);
            pass.set_index_buffer(self.corners.slice(..), IndexFormat::Uint16);
            pass.set_vertex_buffer(0, self.instances.slice(..));
            pass.draw_indexed(0..CORNERS.len() as u32, 0, batch.instances.clone());
        }
    }
}

pub(super) fn upload(
    batches: Res<Batches>,
    mut quads: ResMut<Quads>,
    images: Res<RenderAssets<GpuImage>>,
    pipelines: Res<PipelineCache>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    on_device: ResMut<OnDevice>,
) {
    let on_device = on_device.into_inner();
    on_device.write_instances(bytemuck::cast_slice(&batches.instances), &device, &queue);
    if batches.bindings.iter().any(|binding| binding.variant.has_table()) {
        on_device.write_table(&mut quads.table.texels, &device, &queue);
    }

    let mut earlier = std::mem::take(&mut on_device.known_groups);
    let mut layouts = HashMap::new();
    on_device.groups.clear();
    for Binding { variant, textures } in &batches.bindings {
        let bound = textures.iter().filter_map(|&texture| images.get(quads.textures[texture].image));
        // Every slot needs some texture.
        let bound: Vec<_> = bound.cycle().take(variant.textures).collect();
        let table = on_device.table.as_ref().filter(|_| variant.has_table()).map(|(_, view)| view);
        let key = (
            bound.iter().map(|image| (image.texture_view.id(), image.sampler.id())).collect(),
            table.map(TextureView::id),
        );
        let create = || {
            let pairs = bound.iter().flat_map(|image| {
                [BindingResource::TextureView(&image.texture_view), BindingResource::Sampler(&image.sampler)]
            });
            let resources =
                (0..).zip(pairs).chain(table.map(|table| (TABLE_BINDING, BindingResource::TextureView(table))));
            let entries: Vec<_> = resources.map(|(binding, resource)| BindGroupEntry { binding, resource }).collect();
            let layout = layouts.entry(*variant).or_insert_with(|| pipelines.get_bind_group_layout(&variant.layout()));
            device.create_bind_group("modatlas textures", layout, &entries)
        };
        let kept = earlier.remove(&key);
        on_device.groups.push(on_device.known_groups.entry(key).or_insert_with(|| kept.unwrap_or_else(create)).clone());
    }
}

pub(super) struct DrawQuads;

impl RenderCommand<Transparent2d> for DrawQuads {
    type Param = (SRes<OnDevice>, SRes<Batches>);
    type ViewQuery = ();
    type ItemQuery = ();

    fn render<'w>(
        item: &Transparent2d,
        _: (),
        _: Option<()>,
        (on_device, batches): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let PhaseItemExtraIndex::DynamicOffset(number) = item.extra_index else { return RenderCommandResult::Skip };
        on_device.into_inner().draw(&batches, number as usize, 1, pass);
        RenderCommandResult::Success
    }
}
