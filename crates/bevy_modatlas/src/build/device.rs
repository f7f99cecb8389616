//! What the renderer, if there is one, allows a build.

use bevy::prelude::*;
use modatlas::{BuildOptions, Filter};

#[cfg(feature = "render")]
pub(super) use crate::render::has_renderer;
use crate::settings::ModAtlasSettings;

#[cfg(not(feature = "render"))]
pub(super) fn has_renderer(_: &World) -> bool {
    false
}

pub(super) fn build_options(world: &World, default_filter: Filter) -> BuildOptions {
    let settings = world.resource::<ModAtlasSettings>();
    let mut options = BuildOptions::default();
    (options.page_size, options.trim, options.cache) = (settings.page_size, settings.trim, settings.cache.clone());
    options.filter = settings.filter.unwrap_or(default_filter);
    #[cfg(feature = "render")]
    if let Some(limits) = world.get_resource::<bevy::render::renderer::RenderDevice>().map(|device| device.limits()) {
        (options.max_texture_size, options.max_array_layers) =
            (Some(limits.max_texture_dimension_2d), limits.max_texture_array_layers);
    }
    options.alpha_mask = alpha_threshold(world);
    options
}

/// The alpha above which picking counts a texel, if the pages need masks for that.
#[cfg(feature = "picking")]
pub(super) fn alpha_threshold(world: &World) -> Option<u8> {
    crate::draw::picking::threshold(world).filter(|_| !world.resource::<ModAtlasSettings>().keep_cpu_copy)
}

#[cfg(not(feature = "picking"))]
pub(super) fn alpha_threshold(_: &World) -> Option<u8> {
    None
}
