//! Making a prepared atlas's assets, a few in each frame, and getting its pages onto the device.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use modatlas::{Compression, Output, Page};
use wgpu_types::{
    AstcBlock, AstcChannel, Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
};

use super::device::{self, RoomProbe};
use super::prepare::Prepared;
use crate::atlas::{ModAtlas, sampler};
use crate::platform::IS_BROWSER;
use crate::settings::ModAtlasSettings;
use crate::status::Halt;

/// Well under a millisecond's work.
const ASSETS_PER_FRAME: usize = if IS_BROWSER { 1024 } else { 4096 };

pub(super) struct Publishing {
    prepared: Option<Prepared>,
    pub has_freed_old_pages: bool,
    /// Until the device has let go of those.
    is_waiting_for_room: bool,
    is_known_to_fit: bool,
    /// Pages whose images are still empty.
    to_upload: Vec<(AssetId<Image>, Page)>,
    #[cfg(feature = "render")]
    uploading: Option<crate::render::upload::Uploading>,
}

impl Publishing {
    /// Pages that don't fit beside the old ones take their place first.
    pub fn new(prepared: Prepared, fits_beside_old: bool, world: &mut World) -> Self {
        let frees_first =
            !fits_beside_old || prepared.basis.is_some() && world.resource::<ModAtlasSettings>().free_before_upload;
        let old_pages: Vec<_> =
            world.resource::<ModAtlas>().pages().filter(|_| frees_first).map(|it| it.image.id()).collect();
        let mut images = world.resource_mut::<Assets<Image>>();
        crate::platform::background::discard(old_pages.iter().map(|&id| images.remove(id)).collect::<Vec<_>>());
        // Nothing else makes Bevy free a texture whose handle lives on.
        world.write_message_batch(old_pages.iter().map(|&id| AssetEvent::Unused { id }));
        Self {
            has_freed_old_pages: !old_pages.is_empty(),
            is_waiting_for_room: !old_pages.is_empty(),
            is_known_to_fit: fits_beside_old,
            prepared: Some(prepared),
            to_upload: Vec::new(),
            #[cfg(feature = "render")]
            uploading: None,
        }
    }

    /// The share of the pages that is on the device, while they are on their way.
    pub fn fraction(&self) -> f32 {
        #[cfg(feature = "render")]
        if let Some(uploading) = &self.uploading {
            return uploading.fraction();
        }
        0.0
    }

    /// The atlas, once it can be drawn.
    pub fn advance(&mut self, world: &mut World) -> Result<Option<Prepared>, Halt> {
        self.is_waiting_for_room &= device::holds_pages(world);
        if self.is_waiting_for_room {
            return Ok(None);
        }
        if !self.is_known_to_fit
            && let Some(refused) = self.prepared.take_if(|it| !it.fits(RoomProbe::new(world).as_ref()))
        {
            let bytes = refused.contents.summary.page_bytes;
            crate::platform::background::discard(refused);
            return Err(Halt::DeviceRefuses { bytes });
        }
        self.is_known_to_fit = true;
        Ok(self.insert_assets(world))
    }

    fn insert_assets(&mut self, world: &mut World) -> Option<Prepared> {
        let assets = &mut self.prepared.as_mut()?.assets;
        let keep_cpu_copy = world.resource::<ModAtlasSettings>().keep_cpu_copy;
        let (is_banded, had_pages) = (device::has_renderer(world), !assets.pages.is_empty());

        let mut layouts = world.resource_mut::<Assets<TextureAtlasLayout>>();
        for (handle, layout) in assets.layouts.drain(assets.layouts.len().saturating_sub(ASSETS_PER_FRAME)..) {
            layouts.insert(&handle, layout).expect("the handle is alive");
        }
        let mut images = world.resource_mut::<Assets<Image>>();
        for (handle, mut page) in assets.pages.drain(assets.pages.len().saturating_sub(ASSETS_PER_FRAME / 16)..) {
            let mut image = empty_image(&page);
            // A cursor needs its pixels on the CPU.
            let is_ordinary = page.output == Output::Image;
            if is_banded && !is_ordinary {
                self.to_upload.push((handle.id(), page));
            } else {
                image.data = Some(std::mem::take(&mut page.pixels));
                image
                    .asset_usage
                    .set(RenderAssetUsages::MAIN_WORLD, keep_cpu_copy && page.compression.is_none() || is_ordinary);
            }
            images.insert(&handle, image).expect("the handle is alive");
        }
        let is_done = assets.layouts.is_empty() && assets.pages.is_empty();
        #[cfg(feature = "render")]
        if is_banded && assets.pages.is_empty() {
            self.upload(world, keep_cpu_copy, is_done)?;
        }
        // An image reaches the device at the end of the frame in which it is added.
        self.prepared.take_if(|_| is_done && !(had_pages && is_banded))
    }

    /// `None` while it is waiting for the device.
    #[cfg(feature = "render")]
    fn upload(&mut self, world: &mut World, keep_cpu_copy: bool, may_finish: bool) -> Option<()> {
        /// Behind a loading screen, a few long frames beat many short ones, unless they hold up a whole web page.
        const WHILE_LOADING: usize = if IS_BROWSER { 12 << 20 } else { 64 << 20 };
        if !self.to_upload.is_empty() {
            let is_on_screen = world.resource::<crate::status::AtlasStatus>().is_ready() && !self.has_freed_old_pages;
            let least = if is_on_screen { 0 } else { WHILE_LOADING };
            let budget = world.resource::<ModAtlasSettings>().upload_bytes_per_frame.max(least);
            self.uploading = Some(
                world.resource::<crate::render::upload::Uploader>().start(std::mem::take(&mut self.to_upload), budget),
            );
        }
        let Some(uploading) = self.uploading.as_ref().filter(|_| may_finish) else { return Some(()) };
        let mut pages = uploading.finish()?;
        let mut images = world.resource_mut::<Assets<Image>>();
        for (id, page) in pages.iter_mut().filter(|(_, page)| keep_cpu_copy && page.compression.is_none()) {
            // Untracked, or Bevy would upload it again.
            images
                .get_mut_untracked(*id)
                .into_iter()
                .for_each(|image| image.data = Some(std::mem::take(&mut page.pixels)));
        }
        crate::platform::background::discard(pages);
        self.uploading = None;
        Some(())
    }
}

fn empty_image(page: &Page) -> Image {
    let size = Extent3d { width: page.width, height: page.height, depth_or_array_layers: page.layers };
    let format = match page.compression {
        Some(Compression::Bc7) => TextureFormat::Bc7RgbaUnormSrgb,
        Some(Compression::Etc2) => TextureFormat::Etc2Rgba8UnormSrgb,
        Some(Compression::Astc) => TextureFormat::Astc { block: AstcBlock::B4x4, channel: AstcChannel::UnormSrgb },
        _ => TextureFormat::Rgba8UnormSrgb,
    };
    let mut image = Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::default());
    image.texture_descriptor.mip_level_count = page.mip_levels;
    image.sampler = sampler(page.filter, page.repeat);
    if page.output == Output::Array {
        // Even with one slice.
        image.texture_view_descriptor =
            Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::D2Array), ..default() });
    }
    image
}
