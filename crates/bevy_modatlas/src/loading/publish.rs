//! Making a prepared atlas's assets, a few in each frame, and getting its pixels onto the device.

use bevy::asset::RenderAssetUsages;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use modatlas::internal::{Transfer, TransferSource};
use modatlas::{Compression, Output, Page};
use wgpu_types::{
    AstcBlock, AstcChannel, Extent3d, TextureDimension, TextureFormat, TextureUsages, TextureViewDescriptor,
    TextureViewDimension,
};

use super::device::{self, RoomProbe};
use super::prepare::Prepared;
use crate::atlas::{AtlasPage, ModAtlas, format_of, sampler};
use crate::platform::IS_BROWSER;
use crate::platform::background::discard;
use crate::settings::ModAtlasSettings;
use crate::status::Halt;

/// Well under a millisecond's work.
const ASSETS_PER_FRAME: usize = if IS_BROWSER { 1024 } else { 4096 };

/// When the pages that a change leaves are freed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Freeing {
    /// Once nothing draws from them.
    Afterwards,
    /// In the frame that gets the new ones whole, since the budget can't hold both.
    AtOnce,
    /// Before the new ones are made. Sprites vanish meanwhile.
    First,
}

pub(super) struct Publishing {
    pub prepared: Box<Prepared>,
    pub freeing: Freeing,
    pub has_freed_old_pages: bool,
    is_known_to_fit: bool,
    /// Whether an image was added in this frame. It reaches the device at the frame's end.
    has_new_image: bool,
    #[cfg(feature = "render")]
    uploading: Option<crate::render::upload::Uploading>,
}

impl Publishing {
    pub fn new(prepared: Box<Prepared>, fits_beside_old: bool, budget: Option<u64>, world: &World) -> Self {
        let old_bytes = world.resource::<ModAtlas>().summary().map_or(0, |summary| summary.page_bytes);
        let new_bytes: u64 = prepared.new_pages.iter().map(|(_, page)| page.bytes()).sum();
        let is_past_budget = budget.is_some_and(|budget| old_bytes + new_bytes > budget);
        let prefers_first = world.resource::<ModAtlasSettings>().free_before_upload;
        let freeing = if prepared.is_fresh && (!fits_beside_old || prefers_first) {
            Freeing::First
        } else if is_past_budget && old_bytes > 0 {
            Freeing::AtOnce
        } else {
            Freeing::Afterwards
        };
        Self {
            prepared,
            freeing,
            has_freed_old_pages: false,
            is_known_to_fit: fits_beside_old,
            has_new_image: false,
            #[cfg(feature = "render")]
            uploading: None,
        }
    }

    /// The share of the pixels that is on the device, while they are on their way.
    pub fn fraction(&self) -> f32 {
        #[cfg(feature = "render")]
        if let Some(uploading) = &self.uploading {
            return uploading.fraction();
        }
        0.0
    }

    /// Nothing more is written to any page.
    pub fn stop(&mut self) {
        #[cfg(feature = "render")]
        self.uploading.iter().for_each(crate::render::upload::Uploading::stop);
    }

    /// Says whether the atlas can be drawn. If so, it must go into use in this frame.
    pub fn advance(&mut self, world: &mut World) -> Result<bool, Halt> {
        if self.freeing == Freeing::First {
            self.free_old_pages(world);
            if self.has_freed_old_pages && device::holds_pages(world) {
                return Ok(false);
            }
            self.freeing = Freeing::Afterwards;
        }
        if !self.is_known_to_fit && !self.prepared.fits(RoomProbe::new(world).as_ref()) {
            return Err(Halt::DeviceRefuses { bytes: self.prepared.atlas.contents.summary.page_bytes });
        }
        (self.is_known_to_fit, self.has_new_image) = (true, false);
        let has_layouts = self.insert_layouts(world);
        if self.freeing == Freeing::AtOnce {
            let is_ready = self.transfer(world) && has_layouts;
            if is_ready {
                self.free_old_pages(world);
                self.insert_pages(usize::MAX, false, world);
            }
            return Ok(is_ready);
        }
        self.insert_pages(ASSETS_PER_FRAME / 16, device::has_renderer(world), world);
        let is_waiting = self.has_new_image && device::has_renderer(world);
        Ok(self.prepared.new_pages.is_empty() && self.transfer(world) && has_layouts && !is_waiting)
    }

    fn free_old_pages(&mut self, world: &mut World) {
        if self.has_freed_old_pages {
            return;
        }
        let staying: HashSet<_> =
            self.prepared.atlas.contents.pages.iter().flat_map(AtlasPage::images).map(Handle::id).collect();
        let old_pages = world.resource::<ModAtlas>().pages().flat_map(AtlasPage::images).map(Handle::id);
        let leaving: Vec<_> = old_pages.filter(|id| !staying.contains(id)).collect();
        let mut images = world.resource_mut::<Assets<Image>>();
        discard(leaving.iter().map(|&id| images.remove(id)).collect::<Vec<_>>());
        // Nothing else makes Bevy free a texture whose handle lives on.
        world.write_message_batch(leaving.iter().map(|&id| AssetEvent::Unused { id }));
        self.has_freed_old_pages = !leaving.is_empty();
    }

    /// Says whether all are in.
    fn insert_layouts(&mut self, world: &mut World) -> bool {
        // Behind a loading screen, each frame that this takes only makes the wait longer.
        let is_first = !IS_BROWSER && world.resource::<ModAtlas>().summary().is_none();
        let most = if is_first { 8 * ASSETS_PER_FRAME } else { ASSETS_PER_FRAME };
        let (new, mut layouts) = (&mut self.prepared.layouts, world.resource_mut::<Assets<TextureAtlasLayout>>());
        for (handle, layout) in new.drain(new.len().saturating_sub(most)..) {
            layouts.insert(&handle, layout).expect("the handle is alive");
        }
        new.is_empty()
    }

    /// In bands, a page starts as an empty image, and its pixels become a transfer. Otherwise Bevy uploads it.
    fn insert_pages(&mut self, most: usize, in_bands: bool, world: &mut World) {
        let Prepared { new_pages, undrawn, transfers, images: handles, keeps_pixels, .. } = &mut *self.prepared;
        let mut images = world.resource_mut::<Assets<Image>>();
        for (id, mut page) in new_pages.drain(new_pages.len().saturating_sub(most)..) {
            let (mut image, undrawn) = (empty_image(&page), undrawn.remove(&id));
            // A cursor needs its pixels on the CPU.
            let is_ordinary = page.output == Output::Image;
            if is_ordinary || !in_bands {
                let is_kept = *keeps_pixels && page.compression.is_none() || is_ordinary;
                page.pixels = undrawn.map_or(page.pixels, |texture| texture.draw());
                page.pixels.resize(page.bytes() as usize, 0);
                image.data = Some(page.pixels);
                image.asset_usage.set(RenderAssetUsages::MAIN_WORLD, is_kept);
            } else if let Some(texture) = undrawn {
                transfers.push(Transfer::undrawn(texture));
            } else if !page.pixels.is_empty() {
                transfers.push(Transfer::whole(id, page));
            }
            images.insert(&handles[&id].0, image).expect("the handle is alive");
            self.has_new_image = true;
        }
    }

    /// Says whether all are done.
    fn transfer(&mut self, world: &mut World) -> bool {
        #[cfg(feature = "render")]
        if device::has_renderer(world) {
            return self.upload(world);
        }
        let transfers = std::mem::take(&mut self.prepared.transfers);
        self.write_in_memory(transfers, world);
        true
    }

    #[cfg(feature = "render")]
    fn upload(&mut self, world: &mut World) -> bool {
        /// Behind a loading screen, a few long frames beat many short ones.
        const WHILE_LOADING: usize = 64 << 20;
        let &ModAtlasSettings { upload_bytes_per_frame, time_per_frame, .. } = world.resource();
        let Prepared { transfers, images, keeps_pixels, .. } = &mut *self.prepared;
        if !transfers.is_empty() {
            let is_on_screen = world.resource::<crate::status::AtlasStatus>().is_ready() && !self.has_freed_old_pages;
            let bytes = upload_bytes_per_frame.max(if is_on_screen { 0 } else { WHILE_LOADING });
            let budget = crate::render::upload::FrameBudget { bytes, time: IS_BROWSER.then_some(time_per_frame) };
            let pages = images.iter().map(|(&id, (image, shape))| (id, (image.id(), shape.clone()))).collect();
            let uploader = world.resource::<crate::render::upload::Uploader>();
            self.uploading = Some(uploader.start(std::mem::take(transfers), pages, budget));
        }
        let Some(uploading) = &self.uploading else { return true };
        let Some(mut done) = uploading.finish() else { return false };
        self.uploading = None;
        let is_kept = |transfer: &mut Transfer| *keeps_pixels && images[&transfer.target].1.compression.is_none();
        let kept = done.extract_if(.., is_kept).collect();
        self.write_in_memory(kept, world);
        discard(done);
        true
    }

    /// It is untracked, or Bevy would upload each page again.
    fn write_in_memory(&self, transfers: Vec<Transfer>, world: &mut World) {
        let (pages, mut images) = (&self.prepared.images, world.resource_mut::<Assets<Image>>());
        for transfer in transfers {
            let (handle, shape) = &pages[&transfer.target];
            let (is_whole, Transfer { source, pieces, .. }) = (transfer.is_whole(shape), transfer);
            let earlier = images.get_mut_untracked(handle).and_then(|image| image.data.take());
            let written_over = |from: Option<(&Page, &[u8])>| {
                let mut data = earlier.unwrap_or_else(|| vec![0; shape.bytes() as usize]);
                from.inspect(|&from| pieces.iter().for_each(|piece| piece.copy(from, (shape, &mut data))));
                data
            };
            let data = match source {
                TransferSource::Pixels(whole) if is_whole => whole.pixels,
                TransferSource::Pixels(cell) => written_over(Some((&cell, &cell.pixels))),
                TransferSource::Undrawn(texture) => texture.draw(),
                TransferSource::Page(id) => {
                    let (source, shape) = &pages[&id];
                    written_over(images.get(source).and_then(|image| Some((shape, image.data.as_deref()?))))
                }
            };
            if let Some(image) = images.get_mut_untracked(handle) {
                image.data = Some(data);
            }
        }
    }
}

fn empty_image(page: &Page) -> Image {
    let size = Extent3d { width: page.width, height: page.height, depth_or_array_layers: page.layers };
    let format = match page.compression {
        Some(Compression::Bc7) => TextureFormat::Bc7RgbaUnormSrgb,
        Some(Compression::Etc2) => TextureFormat::Etc2Rgba8UnormSrgb,
        Some(Compression::Astc) => TextureFormat::Astc { block: AstcBlock::B4x4, channel: AstcChannel::UnormSrgb },
        _ => format_of(page.kind),
    };
    let mut image = Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::default());
    image.texture_descriptor.mip_level_count = page.mip_levels;
    if IS_BROWSER && page.compression.is_none() {
        // Otherwise wgpu clears it by uploading zeros, after WebGL has cleared it already.
        image.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
    }
    image.sampler = sampler(page.filter, page.repeat);
    if page.output == Output::Array {
        // Even with one slice.
        image.texture_view_descriptor =
            Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::D2Array), ..default() });
    }
    image
}
