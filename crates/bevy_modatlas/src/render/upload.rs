//! Getting pages onto the device in bands, a few in each frame.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};

use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{Extent3d, Origin3d, TexelCopyBufferLayout, TexelCopyTextureInfo};
use bevy::render::renderer::RenderQueue;
use bevy::render::texture::GpuImage;
use modatlas::Page;

use super::retire::PageTextures;
use crate::platform::lock;

/// In both worlds. It is weak, so that dropping a build ends its upload.
#[derive(Resource, Clone, Default)]
pub(crate) struct Uploader(Arc<Mutex<Weak<Mutex<Upload>>>>);

impl Uploader {
    pub fn start(&self, pages: Vec<(AssetId<Image>, Page)>, bytes_per_frame: usize) -> Uploading {
        let bytes_in_all = pages.iter().map(|(_, page)| page.bytes()).sum();
        let upload = Upload {
            pending: pages.into(),
            cursor: (0, 0, 0),
            bytes_per_frame,
            bytes_done: 0,
            bytes_in_all,
            finished: Vec::new(),
        };
        let upload = Arc::new(Mutex::new(upload));
        *lock(&self.0) = Arc::downgrade(&upload);
        Uploading(upload)
    }
}

struct Upload {
    pending: VecDeque<(AssetId<Image>, Page)>,
    /// The first pending page's next slice, level and row.
    cursor: (u32, u32, u32),
    bytes_per_frame: usize,
    bytes_done: u64,
    bytes_in_all: u64,
    finished: Vec<(AssetId<Image>, Page)>,
}

/// An upload under way.
pub(crate) struct Uploading(Arc<Mutex<Upload>>);

/// Neither method waits for the render world.
impl Uploading {
    /// The share of the pages that is on the device, as far as is known.
    pub fn fraction(&self) -> f32 {
        self.0.try_lock().map_or(0.0, |upload| upload.bytes_done as f32 / upload.bytes_in_all as f32)
    }

    /// The pages, once all are on the device.
    pub fn finish(&self) -> Option<Vec<(AssetId<Image>, Page)>> {
        let mut upload = self.0.try_lock().ok().filter(|upload| upload.pending.is_empty())?;
        Some(std::mem::take(&mut upload.finished))
    }
}

pub(super) fn upload_bands(
    uploader: Res<Uploader>,
    mut textures: ResMut<PageTextures>,
    images: Res<RenderAssets<GpuImage>>,
    queue: Res<RenderQueue>,
) {
    let Some(upload) = lock(&uploader.0).upgrade() else { return };
    let upload = &mut *lock(&upload);
    let mut budget = upload.bytes_per_frame.max(1);
    while budget > 0
        && let Some((id, page)) = upload.pending.front()
        && let Some(image) = images.get(*id)
    {
        let (slice, level, top) = upload.cursor;
        if upload.cursor == (0, 0, 0) {
            textures.hold(*id, &image.texture);
        }
        let [width, height] = page.level_size(level);
        // A row of blocks has as many bytes as one of texels, and is 4 high.
        let (row_bytes, row_height) = (width as usize * 4, if page.compression.is_some() { 4 } else { 1 });
        let rows = (budget / row_bytes).clamp(1, ((height - top) / row_height) as usize);
        let band = &page.level(slice, level)[(top / row_height) as usize * row_bytes..][..rows * row_bytes];
        let band_height = rows as u32 * row_height;
        queue.write_texture(
            TexelCopyTextureInfo {
                mip_level: level,
                origin: Origin3d { x: 0, y: top, z: slice },
                ..image.texture.as_image_copy()
            },
            band,
            TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes as u32), rows_per_image: None },
            Extent3d { width, height: band_height, depth_or_array_layers: 1 },
        );
        budget = budget.saturating_sub(band.len());
        upload.bytes_done += band.len() as u64;
        upload.cursor = match top + band_height {
            next if next < height => (slice, level, next),
            _ if level + 1 < page.mip_levels => (slice, level + 1, 0),
            _ if slice + 1 < page.layers => (slice + 1, 0, 0),
            _ => {
                upload.finished.extend(upload.pending.pop_front());
                (0, 0, 0)
            }
        };
    }
}
