//! Drawing sprites, lists and 2D text from several textures in one call, and keeping them on the device. `ui` does it
//! for the UI.
//!
//! `sprites`, `lists` and `text` write what has changed into the `heap`. `queue` keeps each view's addresses in order and
//! cuts them into batches, and `draw` gives those to the device.

mod batches;
mod copies;
mod depth;
mod draw;
mod effects;
mod heap;
mod icons;
mod lists;
mod material_source;
mod materials;
mod merge;
mod near;
mod order;
mod pipeline;
mod quad;
mod quads;
mod queue;
mod shader;
mod sorted;
mod spare_images;
mod sprites;
mod text;
mod textures;
mod ties;
#[cfg(feature = "ui_render")]
mod ui;
mod view;

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::image::ImageFilterMode;
use bevy::prelude::*;
use bevy::render::render_asset::prepare_assets;
use bevy::render::render_phase::{AddRenderCommand, sort_phase_system};
use bevy::render::renderer::RenderDevice;
use bevy::render::texture::GpuImage;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};
use bevy::sprite_render::{ExtractedSprites, SpriteRenderPlugin, queue_sprites};

pub(crate) use self::copies::Copies;
pub(crate) use self::queue::NeedsEveryEffect;
use crate::draw::list::settle_before_extracting;
use crate::version::systems::add_condition;

pub(crate) fn plugin(app: &mut App) {
    if app.get_sub_app(RenderApp).is_none() || !app.is_plugin_added::<SpriteRenderPlugin>() {
        return;
    }
    shader::add(app.world_mut());
    app.add_systems(Last, materials::add_shaders);
    let images = app.get_added_plugins::<ImagePlugin>();
    let is_linear = images.iter().all(|images| images.default_sampler.mag_filter == ImageFilterMode::Linear);
    // Bevy takes longer to start a system than most of these take to run, so those that follow each other are one.
    let extract = compact
        .pipe(spare_images::extract)
        .pipe(materials::extract)
        .pipe(sprites::extract)
        .pipe(lists::extract)
        .pipe(text::extract);
    let extract = extract.pipe(copies::extract).pipe(pipeline::extract).pipe(queue::extract);
    let collect =
        (text::collect.after(prepare_assets::<GpuImage>).before(queue_sprites), text::give_back.after(queue_sprites));
    // All else that the sprites must be drawn between has been queued by then.
    let queue = draw::start_frame.pipe(queue::queue).pipe(copies::queue).before(sort_phase_system::<Transparent2d>);
    app.sub_app_mut(RenderApp)
        // It would go through all visible sprites, to queue none.
        .edit_schedule(Render, |schedule| {
            add_condition(schedule, queue_sprites, |listed: Res<ExtractedSprites>| !listed.sprites.is_empty());
        })
        .insert_resource(textures::IsLinearByDefault(is_linear))
        .init_gpu_resource::<quads::Quads>()
        .init_gpu_resource::<materials::Materials>()
        .init_gpu_resource::<sprites::Sprites>()
        .init_gpu_resource::<lists::Lists>()
        .init_gpu_resource::<text::Texts>()
        .init_gpu_resource::<queue::Views>()
        .init_gpu_resource::<Copies>()
        .init_gpu_resource::<pipeline::Pipelines>()
        .init_gpu_resource::<draw::Calls>()
        .init_gpu_resource::<draw::OnDevice>()
        .add_render_command::<Transparent2d, draw::DrawBatch>()
        .add_systems(ExtractSchedule, extract.after(settle_before_extracting))
        .add_systems(
            Render,
            (
                collect.in_set(RenderSystems::Queue),
                queue.in_set(RenderSystems::PhaseSort),
                draw::upload.pipe(copies::draw).in_set(RenderSystems::PrepareBindGroups),
            ),
        );
    spare_images::add_systems(app.sub_app_mut(RenderApp));
    icons::plugin(app);
    #[cfg(feature = "ui_render")]
    ui::plugin(app);
}

/// Once most of the heap is free, all that holds an address starts afresh, and so fills a smaller one.
fn compact(
    device: Res<RenderDevice>,
    mut quads: ResMut<quads::Quads>,
    mut sprites: ResMut<sprites::Sprites>,
    mut lists: ResMut<lists::Lists>,
    mut texts: ResMut<text::Texts>,
    mut views: ResMut<queue::Views>,
    #[cfg(feature = "ui_render")] ui: Option<ResMut<ui::Ui>>,
) {
    if quads.heap.is_mostly_free() {
        (*quads, *sprites, *lists, *texts, *views) =
            (quads::Quads::new(&device), default(), default(), default(), default());
        #[cfg(feature = "ui_render")]
        ui.into_iter().for_each(|mut ui| ui.views.clear());
    }
}
