//! The plugin's part of the render world: banded uploads, and noticing a new device.

pub(crate) mod draw_calls;
mod retire;
pub(crate) mod room;
pub(crate) mod upload;

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use bevy::prelude::*;
use bevy::render::render_asset::prepare_assets;
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::texture::GpuImage;
use bevy::render::{GpuResourceAppExt, MainWorld, Render, RenderApp, RenderStartup, RenderSystems};
use bevy::sprite_render::{ImageBindGroups, SpriteMeta};

use self::retire::{HeldPages, PageTextures, extract_pages, retire_textures};
use self::upload::{Uploader, upload_bands};
use crate::mods::Mods;

pub(crate) fn plugin(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    let (devices, uploader, held) = (Devices::default(), Uploader::default(), HeldPages::default());
    render_app
        .insert_resource(devices.clone())
        .insert_resource(uploader.clone())
        .insert_resource(PageTextures::new(held.clone()))
        .add_systems(RenderStartup, |devices: Res<Devices>| _ = devices.0.fetch_add(1, Relaxed))
        // Bevy 0.19 keeps these when it replaces a lost device, and then panics at the first sprite.
        .init_gpu_resource::<SpriteMeta>()
        .init_gpu_resource::<ImageBindGroups>()
        .add_systems(Render, upload_bands.in_set(RenderSystems::PrepareAssets).after(prepare_assets::<GpuImage>))
        .add_systems(ExtractSchedule, (notice_quitting, extract_pages))
        .add_systems(Render, retire_textures.in_set(RenderSystems::Cleanup));
    app.insert_resource(devices).insert_resource(uploader).insert_resource(held);
}

/// Bevy answers an error of the device by quitting just before it extracts, so no system of the main world sees that.
fn notice_quitting(mut main_world: ResMut<MainWorld>) {
    let exits = main_world.get_resource::<Messages<AppExit>>();
    if exits.is_some_and(|exits| exits.iter_current_update_messages().any(|exit| *exit == AppExit::error())) {
        main_world.resource_mut::<Mods>().crash_guard.die();
    }
}

pub(crate) fn has_renderer(world: &World) -> bool {
    world.contains_resource::<Uploader>() && world.contains_resource::<RenderDevice>()
}

/// WebGL2 among them.
pub(crate) fn is_gl(world: &World) -> bool {
    world.get_resource::<RenderAdapterInfo>().is_some_and(|adapter| adapter.backend == wgpu_types::Backend::Gl)
}

/// Whether any page that was uploaded is still on the device.
pub(crate) fn holds_pages(world: &World) -> bool {
    world.get_resource::<HeldPages>().is_some_and(HeldPages::any)
}

/// How many devices the renderer has had. It is in both worlds.
#[derive(Resource, Clone, Default)]
struct Devices(Arc<AtomicU32>);

/// How often the device has been lost and replaced.
pub(crate) fn devices_lost(world: &World) -> u32 {
    world.get_resource::<Devices>().map_or(0, |devices| devices.0.load(Relaxed).saturating_sub(1))
}
