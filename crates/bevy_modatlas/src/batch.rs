//! Drawing sprites and 2D text from several textures in one call.
//!
//! `extract` turns what has been extracted into [`Quads`](quads::Quads), `queue` sorts those for each view and
//! cuts them into batches, and `draw` gives them to the device.

mod batches;
mod copies;
mod draw;
mod effects;
mod extract;
mod pipeline;
mod quad;
mod quads;
mod queue;
mod shader;
mod textures;

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::image::ImageFilterMode;
use bevy::prelude::*;
use bevy::render::render_phase::{AddRenderCommand, sort_phase_system};
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};
use bevy::sprite_render::SpriteRenderPlugin;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum BatchSystems {
    Collect,
    Queue,
    Upload,
}

pub(crate) fn plugin(app: &mut App) {
    if app.get_sub_app(RenderApp).is_none() || !app.is_plugin_added::<SpriteRenderPlugin>() {
        return;
    }
    shader::add(app.world_mut());
    let images = app.get_added_plugins::<ImagePlugin>();
    let is_linear = images.iter().all(|images| images.default_sampler.mag_filter == ImageFilterMode::Linear);
    let render_app = app.sub_app_mut(RenderApp);
    render_app
        .insert_resource(extract::IsLinearByDefault(is_linear))
        .init_resource::<quads::Quads>()
        .init_resource::<batches::Batches>()
        .init_gpu_resource::<pipeline::Pipelines>()
        .init_gpu_resource::<draw::OnDevice>()
        .add_render_command::<Transparent2d, draw::DrawBatch>()
        .configure_sets(
            Render,
            (
                BatchSystems::Collect.in_set(RenderSystems::Queue),
                // All else that the sprites must be drawn between has been queued by then.
                BatchSystems::Queue.in_set(RenderSystems::PhaseSort).before(sort_phase_system::<Transparent2d>),
                BatchSystems::Upload.in_set(RenderSystems::PrepareBindGroups),
            ),
        )
        .add_systems(Render, (queue::queue.in_set(BatchSystems::Queue), draw::upload.in_set(BatchSystems::Upload)));
    extract::add_systems(render_app, BatchSystems::Collect);
    render_app.init_gpu_resource::<copies::Copies>().add_systems(ExtractSchedule, copies::extract).add_systems(
        Render,
        (
            copies::queue.in_set(BatchSystems::Queue).after(queue::queue),
            copies::draw.in_set(BatchSystems::Upload).after(draw::upload),
        ),
    );
}
