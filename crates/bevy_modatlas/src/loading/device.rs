//! What the renderer, if there is one, allows a build.

use bevy::image::{CompressedImageFormatSupport, CompressedImageFormats};
use bevy::prelude::*;
use modatlas::{BuildOptions, Compression, Filter, Quality};

#[cfg(feature = "picking")]
use crate::draw::picking::threshold as picking_threshold;
use crate::platform::IS_BROWSER;
#[cfg(feature = "render")]
pub(super) use crate::render::room::{RoomProbe, default_budget};
#[cfg(feature = "render")]
pub(super) use crate::render::{has_renderer, holds_pages, is_gl};
use crate::settings::ModAtlasSettings;

#[cfg(not(feature = "render"))]
pub(super) fn has_renderer(_: &World) -> bool {
    false
}

#[cfg(not(feature = "render"))]
pub(super) fn is_gl(_: &World) -> bool {
    false
}

#[cfg(not(feature = "render"))]
pub(super) fn holds_pages(_: &World) -> bool {
    false
}

#[cfg(not(feature = "render"))]
pub(super) fn default_budget(_: &World) -> Option<u64> {
    None
}

#[cfg(not(feature = "render"))]
pub(super) enum RoomProbe {}

#[cfg(not(feature = "render"))]
impl RoomProbe {
    pub fn new(_: &World) -> Option<Self> {
        None
    }

    pub fn has_room_for<'a>(&self, _: impl Iterator<Item = &'a modatlas::Page>) -> bool {
        match *self {}
    }
}

/// All but the budget.
pub(super) fn build_options(world: &World, default_filter: Filter) -> BuildOptions {
    let settings = world.resource::<ModAtlasSettings>();
    let mut options = BuildOptions::default();
    (options.page_size, options.trim) = (settings.page_size, settings.trim);
    options.cache = if IS_BROWSER { None } else { settings.cache() };
    options.filter = settings.filter.unwrap_or(default_filter);
    #[cfg(feature = "render")]
    if let Some(limits) = world.get_resource::<bevy::render::renderer::RenderDevice>().map(|device| device.limits()) {
        (options.max_texture_size, options.max_array_layers) =
            (Some(limits.max_texture_dimension_2d), limits.max_texture_array_layers);
        options.pad_arrays = is_gl(world);
    }
    (options.quality, options.compress) = (settings.quality, settings.compress);
    options.compression = compression(world);
    // Bevy's picking can't read blocks, even if it has them.
    options.alpha_mask = if options.compression.is_some() { picking_threshold(world) } else { alpha_threshold(world) };
    options
}

/// Without the feature `render`, Bevy takes a page's pixels away, and there is no way to add to them.
pub(super) fn can_write_pages(world: &World) -> bool {
    has_renderer(world) || !world.contains_resource::<CompressedImageFormatSupport>()
}

/// The settings that a player may change, and that start a build.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Appetite {
    budget: Option<u64>,
    quality: Quality,
    compress: bool,
}

impl Appetite {
    pub fn of(settings: &ModAtlasSettings) -> Self {
        Self { budget: settings.texture_budget, quality: settings.quality, compress: settings.compress }
    }
}

/// The best format that the device has.
fn compression(world: &World) -> Option<Compression> {
    let supported = world.get_resource::<CompressedImageFormatSupport>()?.0;
    let formats = [
        (CompressedImageFormats::BC, Compression::Bc7),
        (CompressedImageFormats::ASTC_LDR, Compression::Astc),
        (CompressedImageFormats::ETC2, Compression::Etc2),
    ];
    formats.into_iter().find_map(|(feature, format)| supported.contains(feature).then_some(format))
}

/// The alpha above which picking counts a texel, if the pages need masks for that.
pub(super) fn alpha_threshold(world: &World) -> Option<u8> {
    picking_threshold(world).filter(|_| !world.resource::<ModAtlasSettings>().keep_cpu_copy)
}

#[cfg(not(feature = "picking"))]
fn picking_threshold(_: &World) -> Option<u8> {
    None
}
