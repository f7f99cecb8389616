//! The heap's texture, and the two ways to update it.

use std::ops::Range;

use bevy::asset::uuid_handle;
use bevy::prelude::*;
use bevy::render::render_resource::binding_types::{storage_buffer_read_only_sized, texture_storage_2d};
use bevy::render::render_resource::{
    BindGroupEntries, BindGroupLayoutDescriptor, BindGroupLayoutEntries, BufferDescriptor, BufferUsages,
    CachedComputePipelineId, ComputePipeline, ComputePipelineDescriptor, Extent3d, Origin3d, PipelineCache,
    ShaderStages, StorageTextureAccess, TexelCopyBufferLayout, TexelCopyTextureInfo, Texture, TextureDescriptor,
    TextureDimension, TextureFormat, TextureUsages, TextureView,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};

pub(crate) type Texel = [u32; 4];
/// Every device allows it.
pub(crate) const WIDTH: usize = 2048;
pub(crate) const SCATTER: Handle<Shader> = uuid_handle!("b1d7a6c4-52e9-4f0b-8a3d-7c90e15f24b8");

const FORMAT: TextureFormat = TextureFormat::Rgba32Uint;
/// As in `scatter.wgsl`.
const WORKGROUP: usize = 64;

pub(crate) struct HeapTexture {
    texture: Texture,
    pub view: TextureView,
    /// `None` where there are no compute shaders, as on WebGL2.
    scatter: Option<CachedComputePipelineId>,
}

fn scatter_layout() -> BindGroupLayoutDescriptor {
    let entries =
        (storage_buffer_read_only_sized(false, None), texture_storage_2d(FORMAT, StorageTextureAccess::WriteOnly));
    let entries = BindGroupLayoutEntries::sequential(ShaderStages::COMPUTE, entries);
    BindGroupLayoutDescriptor::new("modatlas scatter", &entries)
}

fn create(rows: usize, can_scatter: bool, device: &RenderDevice) -> (Texture, TextureView) {
    let mut usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    usage.set(TextureUsages::STORAGE_BINDING, can_scatter);
    let height = (rows as u32).min(device.limits().max_texture_dimension_2d);
    let texture = device.create_texture(&TextureDescriptor {
        label: Some("modatlas heap"),
        size: Extent3d { width: WIDTH as u32, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
    });
    let view = texture.create_view(&default());
    (texture, view)
}

impl HeapTexture {
    pub fn new(device: &RenderDevice, pipelines: &PipelineCache) -> Self {
        let limits = device.limits();
        let can_scatter = limits.max_compute_workgroup_size_x as usize >= WORKGROUP
            && limits.max_storage_textures_per_shader_stage > 0
            && limits.max_storage_buffers_per_shader_stage > 0;
        let scatter = can_scatter.then(|| {
            let (label, layout) = (Some("modatlas scatter".into()), vec![scatter_layout()]);
            pipelines.queue_compute_pipeline(ComputePipelineDescriptor { label, layout, shader: SCATTER, ..default() })
        });
        let (texture, view) = create(2, can_scatter, device);
        Self { texture, view, scatter }
    }

    pub fn update(
        &mut self,
        texels: &[Texel],
        written: &[Range<u32>],
        device: &RenderDevice,
        queue: &RenderQueue,
        pipelines: &PipelineCache,
    ) {
        let (rows, height) = (texels.len().div_ceil(WIDTH), self.texture.height() as usize);
        if rows > height || rows + 16 < height / 2 {
            (self.texture, self.view) = create(rows + rows / 8 + 1, self.scatter.is_some(), device);
            return self.write_rows(texels, 0..rows, queue);
        }
        let mut is_written = vec![false; rows];
        for range in written.iter().filter(|range| !range.is_empty()) {
            is_written[range.start as usize / WIDTH..(range.end as usize).div_ceil(WIDTH)].fill(true);
        }
        let in_rows = WIDTH * is_written.iter().filter(|&&is_written| is_written).count();
        let count: usize = written.iter().map(Range::len).sum();
        // A pass costs about as much as copying 16 rows, and each texel in it as much as copying 4.
        let is_sparse = 16 * WIDTH + 4 * count < in_rows && count <= WORKGROUP * usize::from(u16::MAX);
        if let Some(scatter) = self.scatter.filter(|_| is_sparse).and_then(|id| pipelines.get_compute_pipeline(id)) {
            return self.scatter(texels, written, scatter, device, queue, pipelines);
        }
        let mut row = 0;
        for run in is_written.chunk_by(|one, next| one == next) {
            if run[0] {
                self.write_rows(texels, row..row + run.len(), queue);
            }
            row += run.len();
        }
    }

    fn write_rows(&self, texels: &[Texel], rows: Range<usize>, queue: &RenderQueue) {
        let texels = &texels[rows.start * WIDTH..texels.len().min(rows.end * WIDTH)];
        let (whole, last) = texels.split_at(texels.len() / WIDTH * WIDTH);
        for (part, row) in [(whole, rows.start), (last, rows.end - 1)].into_iter().filter(|(part, _)| !part.is_empty())
        {
            let (width, height) = (part.len().min(WIDTH) as u32, part.len().div_ceil(WIDTH) as u32);
            queue.write_texture(
                TexelCopyTextureInfo { origin: Origin3d { x: 0, y: row as u32, z: 0 }, ..self.texture.as_image_copy() },
                bytemuck::cast_slice(part),
                TexelCopyBufferLayout { bytes_per_row: Some(width * size_of::<Texel>() as u32), ..default() },
                Extent3d { width, height, depth_or_array_layers: 1 },
            );
        }
    }

    /// Sends each texel with its address, for a shader to put in place.
    fn scatter(
        &self,
        texels: &[Texel],
        written: &[Range<u32>],
        pipeline: &ComputePipeline,
        device: &RenderDevice,
        queue: &RenderQueue,
        pipelines: &PipelineCache,
    ) {
        let mut changes = Vec::with_capacity(written.iter().map(Range::len).sum());
        for range in written {
            let own = range.clone().zip(&texels[range.start as usize..range.end as usize]);
            changes.extend(own.map(|(address, &[x, y, z, w])| [address, x, y, z, w]));
        }
        let bytes: &[u8] = bytemuck::cast_slice(&changes);
        let (label, usage) = (Some("modatlas scatter"), BufferUsages::STORAGE | BufferUsages::COPY_DST);
        let buffer = device.create_buffer(&BufferDescriptor {
            label,
            size: bytes.len() as u64,
            usage,
            mapped_at_creation: false,
        });
        queue.write_buffer(&buffer, 0, bytes);
        let entries = BindGroupEntries::sequential((buffer.as_entire_binding(), &self.view));
        let group = device.create_bind_group(label, &pipelines.get_bind_group_layout(&scatter_layout()), &entries);
        let mut encoder = device.create_command_encoder(&default());
        let mut pass = encoder.begin_compute_pass(&default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.dispatch_workgroups(changes.len().div_ceil(WORKGROUP) as u32, 1, 1);
        drop(pass);
        queue.submit([encoder.finish()]);
    }
}
