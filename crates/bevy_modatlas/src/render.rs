//! The plugin's part of the render world: banded uploads, and noticing a new device.

mod retire;

use std::collections::VecDeque;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

use bevy::prelude::*;
use bevy::render::render_asset::{RenderAssets, prepare_assets};
use bevy::render::render_resource::{
    Extent3d, LoadOp, Operations, Origin3d, RenderPassColorAttachment, RenderPassDescriptor, StoreOp,
    TexelCopyBufferLayout, TexelCopyTextureInfo, TextureViewDescriptor, TextureViewDimension,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderStartup, RenderSystems};
use bevy::sprite_render::{ImageBindGroups, SpriteMeta};
use modatlas::Page;

use self::retire::{PageTextures, retire_textures};
use crate::platform::lock;

pub(crate) fn plugin(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    let link = RenderLink::default();
    render_app
        .insert_resource(link.clone())
        .init_resource::<PageTextures>()
        .add_systems(RenderStartup, |link: Res<RenderLink>| _ = link.0.devices.fetch_add(1, Relaxed))
        // Bevy 0.19 keeps these when it replaces a lost device, and then panics at the first sprite.
        .init_gpu_resource::<SpriteMeta>()
        .init_gpu_resource::<ImageBindGroups>()
        .add_systems(Render, upload_bands.in_set(RenderSystems::PrepareAssets).after(prepare_assets::<GpuImage>))
        .add_systems(Render, retire_textures.in_set(RenderSystems::Cleanup));
    app.insert_resource(link);
}

/// In both worlds, if there is a renderer.
#[derive(Resource, Clone, Default)]
pub(crate) struct RenderLink(Arc<Shared>);

#[derive(Default)]
struct Shared {
    devices: AtomicU32,
    /// Weak, so that dropping a build ends its upload.
    upload: Mutex<Weak<Mutex<Upload>>>,
}

pub(crate) struct Upload {
    pending: VecDeque<(AssetId<Image>, Page)>,
    /// The first pending page's next layer, level and row.
    cursor: (u32, u32, u32),
    bytes_per_frame: usize,
    bytes_done: u64,
    bytes_in_all: u64,
    finished: Vec<(AssetId<Image>, Page)>,
}

/// An upload under way.
pub(crate) struct Uploading(Arc<Mutex<Upload>>);

impl RenderLink {
    /// How often the device has been lost and replaced.
    pub fn devices_lost(&self) -> u32 {
        self.0.devices.load(Relaxed).saturating_sub(1)
    }

    pub fn upload(&self, pages: Vec<(AssetId<Image>, Page)>, bytes_per_frame: usize) -> Uploading {
        let bytes_in_all = pages.iter().map(|(_, page)| page.bytes()).sum();
        let upload = Arc::new(Mutex::new(Upload {
            pending: pages.into(),
            cursor: (0, 0, 0),
            bytes_per_frame,
            bytes_done: 0,
            bytes_in_all,
            finished: Vec::new(),
        }));
        *lock(&self.0.upload) = Arc::downgrade(&upload);
        Uploading(upload)
    }
}

impl Uploading {
    /// The pages, once all are on the device, or else the share that is. It never waits.
    pub fn finish(&self) -> Result<Vec<(AssetId<Image>, Page)>, f32> {
        let mut upload = self.0.try_lock().map_err(|_| 0.0f32)?;
        if upload.pending.is_empty() {
            Ok(std::mem::take(&mut upload.finished))
        } else {
            Err(upload.bytes_done as f32 / upload.bytes_in_all as f32)
        }
    }
}

fn upload_bands(
    link: Res<RenderLink>,
    mut textures: ResMut<PageTextures>,
    images: Res<RenderAssets<GpuImage>>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    let Some(upload) = lock(&link.0.upload).upgrade() else { return };
    let upload = &mut *lock(&upload);
    let mut budget = upload.bytes_per_frame.max(1);
    while budget > 0
        && let Some((id, page)) = upload.pending.front()
        && let Some(image) = images.get(*id)
    {
        let (layer, level, top) = upload.cursor;
        if upload.cursor == (0, 0, 0) {
            textures.hold(*id, &image.texture);
        }
        let [width, height] = page.level_size(level);
        let row_bytes = width as usize * 4;
        let rows = (budget / row_bytes).clamp(1, (height - top) as usize);
        let band = &page.level(layer, level)[top as usize * row_bytes..][..rows * row_bytes];
        if top == 0 && rows < height as usize {
            skip_clearing(image, layer, level, &device, &queue);
        }
        queue.write_texture(
            TexelCopyTextureInfo {
                mip_level: level,
                origin: Origin3d { x: 0, y: top, z: layer },
                ..image.texture.as_image_copy()
            },
            band,
            TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes as u32), rows_per_image: None },
            Extent3d { width, height: rows as u32, depth_or_array_layers: 1 },
        );
        budget = budget.saturating_sub(band.len());
        upload.bytes_done += band.len() as u64;
        upload.cursor = match top + rows as u32 {
            next if next < height => (layer, level, next),
            _ if level + 1 < page.mip_levels => (layer, level + 1, 0),
            _ if layer + 1 < page.layers => (layer + 1, 0, 0),
            _ => {
                upload.finished.extend(upload.pending.pop_front());
                (0, 0, 0)
            }
        };
    }
}

/// wgpu clears a whole level before the first write to a part of it. An empty pass over the level
/// marks it as written instead.
#[expect(unsafe_code, reason = "on a software device, clearing a large page stalls one frame for 200 ms")]
fn skip_clearing(image: &GpuImage, layer: u32, level: u32, device: &RenderDevice, queue: &RenderQueue) {
    let view = image.texture.create_view(&TextureViewDescriptor {
        dimension: Some(TextureViewDimension::D2),
        base_mip_level: level,
        mip_level_count: Some(1),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..default()
    });
    // SAFETY: the pass draws nothing, and the page's handle is given out only once the upload has
    // written every texel.
    let load = LoadOp::DontCare(unsafe { wgpu_types::LoadOpDontCare::enabled() });
    let target = RenderPassColorAttachment {
        view: &view,
        depth_slice: None,
        resolve_target: None,
        ops: Operations { load, store: StoreOp::Store },
    };
    let mut encoder = device.create_command_encoder(&default());
    encoder.begin_render_pass(&RenderPassDescriptor { color_attachments: &[Some(target)], ..default() });
    queue.submit([encoder.finish()]);
}
