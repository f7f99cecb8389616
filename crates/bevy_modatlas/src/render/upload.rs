//! Doing a change's transfers on the device, a few rows in each frame.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{CommandEncoder, Extent3d, Origin3d, TexelCopyBufferLayout, TexelCopyTextureInfo};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;
use modatlas::Page;
use modatlas::internal::{PlaneId, Transfer, TransferSource};

use super::retire::PageTextures;
use crate::platform::{lock, now};

/// A call takes about as long as so many bytes, however few it has.
const BYTES_FOR_A_CALL: usize = 2 << 10;
/// A device clears a new page, or copies on it, about so many times as fast as it uploads.
const FASTER_ON_DEVICE: usize = 4;

/// Against the clock, a band is about what a core's cache holds.
const TIMED_BAND_BYTES: usize = 1 << 20;

/// The most that an upload may take of one frame.
#[derive(Clone, Copy)]
pub(crate) struct FrameBudget {
    pub bytes: usize,
    /// Where it holds up the game's own thread.
    pub time: Option<Duration>,
}

/// In both worlds. It is weak, so that dropping a build ends its upload.
#[derive(Resource, Clone, Default)]
pub(crate) struct Uploader(Arc<Mutex<Weak<Mutex<Upload>>>>);

impl Uploader {
    /// `pages` has the image and the shape for each id.
    pub fn start(
        &self,
        transfers: Vec<Transfer>,
        pages: HashMap<PlaneId, (AssetId<Image>, Page)>,
        budget: FrameBudget,
    ) -> Uploading {
        let bytes =
            |it: &Transfer| it.pieces.iter().map(|piece| piece.bytes(&pages[&it.target].1)).sum::<usize>() as u64;
        let upload = Upload {
            bytes_in_all: transfers.iter().map(bytes).sum(),
            pending: transfers.into(),
            cursor: (0, 0),
            pages,
            touched: HashSet::new(),
            budget: FrameBudget { bytes: budget.bytes.max(1), ..budget },
            drawn: Vec::new(),
            bytes_done: 0,
            finished: Vec::new(),
        };
        let upload = Arc::new(Mutex::new(upload));
        *lock(&self.0) = Arc::downgrade(&upload);
        Uploading(upload)
    }
}

struct Upload {
    pending: VecDeque<Transfer>,
    /// The first pending transfer's next piece, and how many of its rows are done.
    cursor: (usize, u32),
    pages: HashMap<PlaneId, (AssetId<Image>, Page)>,
    /// The pages that have been written to.
    touched: HashSet<PlaneId>,
    budget: FrameBudget,
    /// The latest band of an undrawn texture.
    drawn: Vec<u8>,
    bytes_done: u64,
    bytes_in_all: u64,
    finished: Vec<Transfer>,
}

/// An upload under way.
pub(crate) struct Uploading(Arc<Mutex<Upload>>);

impl Uploading {
    /// It waits for this frame's rows, and no more follow. The other methods don't wait for the render world.
    pub fn stop(&self) {
        lock(&self.0).budget.bytes = 0;
    }

    /// The share of the pixels that is on the device, as far as is known.
    pub fn fraction(&self) -> f32 {
        self.0.try_lock().map_or(0.0, |upload| upload.bytes_done as f32 / upload.bytes_in_all.max(1) as f32)
    }

    /// The transfers, once all are done.
    pub fn finish(&self) -> Option<Vec<Transfer>> {
        let mut upload = self.0.try_lock().ok().filter(|upload| upload.pending.is_empty())?;
        Some(std::mem::take(&mut upload.finished))
    }
}

fn corner_of(image: &GpuImage, level: u32, [x, y, z]: [u32; 3]) -> TexelCopyTextureInfo<'_> {
    TexelCopyTextureInfo { mip_level: level, origin: Origin3d { x, y, z }, ..image.texture.as_image_copy() }
}

pub(super) fn upload_bands(
    uploader: Res<Uploader>,
    images: Res<RenderAssets<GpuImage>>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    held: Res<PageTextures>,
) {
    let Some(upload) = lock(&uploader.0).upgrade() else { return };
    let Upload { pending, cursor, pages, touched, budget, drawn, bytes_done, finished, .. } = &mut *lock(&upload);
    let (mut bytes_left, mut unsubmitted, mut copies) = (budget.bytes, 0, None);
    let deadline = budget.time.map(|time| now().saturating_add(time));
    let most_in_a_band = if deadline.is_some() { TIMED_BAND_BYTES } else { usize::MAX };
    while bytes_left > 0
        && let Some(transfer) = pending.front()
        && let (id, shape) = &pages[&transfer.target]
        && let Some(image) = images.get(*id)
    {
        let piece = &transfer.pieces[cursor.0];
        let is_copy = matches!(transfer.source, TransferSource::Page(_));
        let speed = if is_copy { FASTER_ON_DEVICE } else { 1 };
        let band = piece.band(cursor.1, bytes_left.min(most_in_a_band).saturating_mul(speed), shape);
        let target = corner_of(image, band.level, band.to);
        let size = Extent3d { width: band.size[0], height: band.size[1], depth_or_array_layers: 1 };
        let write = |bytes: &[u8], width: u32| {
            let layout = TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * width), rows_per_image: None };
            queue.write_texture(target, bytes, layout, size);
        };
        match &transfer.source {
            TransferSource::Pixels(source) => write(band.bytes_in(source), source.level_size(band.level)[0]),
            TransferSource::Undrawn(source) => {
                let [_, top, slice] = band.from;
                drawn.clear();
                source.draw_rows(slice, band.level, top..top + size.height, drawn);
                write(drawn, size.width);
            }
            TransferSource::Page(source) => {
                let Some(source) = images.get(pages[source].0) else { break };
                let encoder = copies.get_or_insert_with(|| device.create_command_encoder(&default()));
                encoder.copy_texture_to_texture(corner_of(source, band.level, band.from), target, size);
            }
        }
        // The first write to a new page clears all of it.
        let is_cleared = touched.insert(transfer.target) && !held.has(*id);
        let cleared = if is_cleared { shape.bytes() as usize / FASTER_ON_DEVICE } else { 0 };
        bytes_left = bytes_left.saturating_sub((band.bytes(shape) / speed).max(BYTES_FOR_A_CALL) + cleared);
        if let Some(deadline) = deadline {
            // Most of a band's time passes only when it is submitted.
            unsubmitted += band.bytes(shape).max(BYTES_FOR_A_CALL);
            if unsubmitted >= TIMED_BAND_BYTES / 2 {
                queue.submit(copies.take().map(CommandEncoder::finish));
                unsubmitted = 0;
                bytes_left = if now() < deadline { bytes_left } else { 0 };
            }
        }
        *bytes_done += band.bytes(shape) as u64;
        cursor.1 += band.size[1];
        if cursor.1 == piece.size[1] {
            *cursor = (cursor.0 + 1, 0);
        }
        if cursor.0 == transfer.pieces.len() {
            finished.extend(pending.pop_front());
            *cursor = (0, 0);
        }
    }
    if let Some(copies) = copies {
        queue.submit([copies.finish()]);
    }
}
