//! Counts the draw calls of a crowd of sprites, and times its frames.

use std::time::{Duration, Instant};

use bevy::camera::RenderTarget;
use bevy::diagnostic::DiagnosticsStore;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PipelineCache, PollType, TextureFormat};
use bevy::render::renderer::RenderDevice;
use bevy::render::{RenderApp, RenderPlugin};
use bevy::sprite::Anchor;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_modatlas::prelude::*;

use crate::arguments::Arguments;
use crate::gallery::drawable_sprites;
use crate::summary::{self, Drawing};

const VIEW: UVec2 = uvec2(1280, 720);
/// Larger sprites are shrunk to this, so that a backdrop's pixels don't drown the cost of drawing.
const LONGEST_SIDE: f32 = 32.0;
const SEED: u64 = 1;
const TIMED_FRAMES: usize = 15;
const PATIENCE: Duration = Duration::from_secs(120);

pub fn run(arguments: &Arguments) -> Result<(), String> {
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .set(LogPlugin { level: Level::ERROR, ..default() })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((
        plugins,
        arguments.apply_to(ModAtlasPlugin::default().without_cache()),
        ModAtlasDiagnosticsPlugin::default(),
    ));
    let summary = crate::headless::load(&mut app)?;
    spawn_scene(app.world_mut(), arguments.sprites)?;

    // Draws are counted even while their pipeline waits for its shader, and nothing is drawn.
    let start = Instant::now();
    while draw_calls(&app) == 0 || is_compiling(&app) {
        if start.elapsed() > PATIENCE {
            return Err(format!("nothing was drawn in {} s", PATIENCE.as_secs()));
        }
        draw_frame(&mut app)?;
    }
    let mut times = (0..TIMED_FRAMES).map(|_| draw_frame(&mut app)).collect::<Result<Vec<_>, _>>()?;
    times.sort();
    let drawing = Drawing { draw_calls: draw_calls(&app), frame_ms: times[TIMED_FRAMES / 2].as_secs_f64() * 1000.0 };
    summary::print(&summary, Some(drawing), arguments.json)
}

fn spawn_scene(world: &mut World, count: u32) -> Result<(), String> {
    let atlas = world.resource::<ModAtlas>().clone();
    let sprites = drawable_sprites(&atlas);
    if sprites.is_empty() {
        return Err("the game has no sprites to draw".into());
    }
    let target = Image::new_target_texture(VIEW.x, VIEW.y, TextureFormat::Rgba8UnormSrgb, None);
    let target = world.resource_mut::<Assets<Image>>().add(target);
    world.spawn((Camera2d, RenderTarget::Image(target.into()), Msaa::Off));

    let mut random = fastrand::Rng::with_seed(SEED);
    world.spawn_batch((0..count).map(|index| {
        let sprite = sprites[random.usize(..sprites.len())];
        let size = sprite.size() * (LONGEST_SIDE / sprite.size().max_element()).min(1.0);
        let place = (vec2(random.f32(), random.f32()) - 0.5) * (VIEW.as_vec2() - LONGEST_SIDE);
        (
            AtlasSprite::new(sprite.name().to_owned()).with_frame(0).with_size(size).with_anchor(Anchor::CENTER),
            Transform::from_translation(place.extend(900.0 * index as f32 / count as f32)),
        )
    }));
    Ok(())
}

/// The time from the start of an update until the device has finished it.
fn draw_frame(app: &mut App) -> Result<Duration, String> {
    let start = Instant::now();
    app.update();
    let device = app.world().resource::<RenderDevice>();
    device.poll(PollType::wait_indefinitely()).map_err(|error| format!("the device has failed: {error}"))?;
    if app.should_exit().is_some() {
        return Err("the renderer has stopped".into());
    }
    Ok(start.elapsed())
}

fn draw_calls(app: &App) -> u64 {
    let diagnostics = app.world().resource::<DiagnosticsStore>();
    diagnostics.get_measurement(&ModAtlasDiagnosticsPlugin::DRAW_CALLS).map_or(0, |calls| calls.value as u64)
}

fn is_compiling(app: &App) -> bool {
    app.sub_app(RenderApp).world().resource::<PipelineCache>().waiting_pipelines().next().is_some()
}
