//! A whole Bevy app with one camera that draws to an image.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bevy::app::{PluginsState, TerminalCtrlCHandlerPlugin};
use bevy::asset::RenderAssetUsages;
use bevy::camera::{ImageRenderTarget, RenderTarget};
use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::error_handler::RenderErrorHandler;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::PipelineDescriptor::RenderPipelineDescriptor;
use bevy::render::render_resource::{Extent3d, PipelineCache, TextureDimension, TextureFormat, TextureUsages};
use bevy::render::settings::{Backends, InstanceFlags, MemoryHints, WgpuLimits, WgpuSettings, WgpuSettingsPriority};
use bevy::render::{Render, RenderApp, RenderPlugin, RenderSystems};
use bevy::winit::WinitPlugin;
use bevy_modatlas::prelude::*;
use image::RgbaImage;

use super::art::{BACKGROUND, Folder};

/// The picture's side. Its rows need no padding.
pub const SIDE: u32 = 256;
/// Bevy 0.20 draws each sprite as a mesh, with a material for each distinct one, and equal depths in no fixed order.
pub const BEVY_DRAWS_MESHES: bool = cfg!(bevy_0_20);
const PATIENCE: Duration = Duration::from_secs(300);

/// Apps share Bevy's task pools, and a software device fills every core, so they take turns.
static TURN: Mutex<()> = Mutex::new(());

#[derive(Default)]
pub struct Setup {
    pub nearest: bool,
    pub texture_limit: Option<u32>,
    /// Has only the limits and the features of WebGL2.
    pub webgl2: bool,
    /// Renders within `update`, not on a thread that is a frame behind.
    pub in_step: bool,
    /// Takes memory from the driver 4 MiB at a time, and not 128 or more.
    pub small_allocations: bool,
    /// The plain paths that mods may change.
    pub by_path: &'static [&'static str],
    /// Adds nothing of ours.
    pub is_stock: bool,
    pub settings: Option<fn(&mut ModAtlasSettings)>,
    pub plugin: Option<fn(&mut App)>,
}

pub struct Rig {
    pub app: App,
    pub camera: Entity,
    pub target: Handle<Image>,
    /// How many frames in a row were rendered with every pipeline ready.
    complete_frames: Arc<AtomicU32>,
    shots: u32,
    _turn: MutexGuard<'static, ()>,
}

/// The frames rendered since it was started.
pub struct Film(Entity, Arc<Mutex<Vec<RgbaImage>>>);

#[derive(Component)]
struct Shown;

pub fn device_settings() -> WgpuSettings {
    WgpuSettings { backends: Some(Backends::VULKAN), instance_flags: InstanceFlags::empty(), ..default() }
}

impl Rig {
    pub fn loaded(folder: &Folder) -> Self {
        Self::loaded_with(folder, Setup::default())
    }

    pub fn loaded_with(folder: &Folder, setup: Setup) -> Self {
        let mut rig = Self::new(folder, setup);
        rig.finish_build();
        rig
    }

    /// Nothing is built before the first update. It panics if there is no adapter.
    pub fn new(folder: &Folder, setup: Setup) -> Self {
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let mut device = device_settings();
        device.constrained_limits =
            setup.texture_limit.map(|limit| WgpuLimits { max_texture_dimension_2d: limit, ..default() });
        if setup.small_allocations {
            device.memory_hints = MemoryHints::Manual { suballocated_device_memory_block_size: 4 << 20..4 << 20 };
        }
        if setup.webgl2 {
            (device.priority, device.limits) = (WgpuSettingsPriority::WebGL2, WgpuLimits::downlevel_webgl2_defaults());
        }
        let assets = folder.root().join("assets").display().to_string();
        let mut plugins = DefaultPlugins
            .set(AssetPlugin { file_path: assets.clone(), ..default() })
            .set(RenderPlugin { render_creation: device.into(), ..default() })
            .set(if setup.nearest { ImagePlugin::default_nearest() } else { ImagePlugin::default() })
            .disable::<WinitPlugin>()
            .disable::<LogPlugin>()
            .disable::<TerminalCtrlCHandlerPlugin>();
        if std::env::var_os("RUST_LOG").is_some() {
            plugins = plugins.enable::<LogPlugin>();
        }
        if setup.in_step {
            plugins = plugins.disable::<PipelinedRenderingPlugin>();
        }
        let atlas = ModAtlasPlugin::default().with_root(folder.root()).without_cache().configure(|settings| {
            settings.bake_timeout = PATIENCE;
            setup.settings.iter().for_each(|change| change(settings));
        });
        let mut app = App::new();
        let source = match setup.by_path {
            [] => ModSourcePlugin::default(),
            globs => ModSourcePlugin::behind_default_source(assets, globs.iter().copied()),
        };
        if setup.is_stock {
            app.add_plugins(plugins);
        } else {
            app.add_plugins((source, plugins, atlas, ModAtlasDiagnosticsPlugin::default()));
        }
        app.insert_resource(RenderErrorHandler(|error, _, _| panic!("{error:?}")))
            .insert_resource(ClearColor(Color::srgb_u8(BACKGROUND[0], BACKGROUND[1], BACKGROUND[2])));
        // When Bevy takes a mesh out of its queue, the last item takes that place, and may so pass the rest of its text.
        let meshes_first =
            (|| {}).after(bevy::render::RenderSystems::QueueMeshes).before(bevy::sprite_render::queue_sprites);
        app.sub_app_mut(bevy::render::RenderApp).add_systems(bevy::render::Render, meshes_first);
        setup.plugin.iter().for_each(|plugin| plugin(&mut app));

        let complete_frames = Arc::new(AtomicU32::new(0));
        let frames = complete_frames.clone();
        let count = move |pipelines: Res<PipelineCache>| {
            // Within WebGL2's limits, one of Bevy's compute pipelines waits for ever.
            let mut waiting = pipelines.waiting_pipelines().filter_map(|id| pipelines.pipelines().nth(id));
            match waiting.find(|waiting| matches!(waiting.descriptor, RenderPipelineDescriptor(_))) {
                Some(_) => frames.store(0, Relaxed),
                None => _ = frames.fetch_add(1, Relaxed),
            }
        };
        app.sub_app_mut(RenderApp).add_systems(Render, count.in_set(RenderSystems::Cleanup));
        while app.plugins_state() == PluginsState::Adding {
            std::thread::yield_now();
        }
        app.finish();
        app.cleanup();

        let size = Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
        let mut target =
            Image::new_uninit(size, TextureDimension::D2, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default());
        target.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
        let target = app.world_mut().add_asset(target);
        let camera = (Camera2d, IsDefaultUiCamera, Msaa::Off, RenderTarget::Image(target.clone().into()));
        let camera = app.world_mut().spawn(camera).id();
        Self { app, camera, target, complete_frames, shots: 0, _turn: turn }
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn atlas(&self) -> &ModAtlas {
        self.app.world().resource()
    }

    pub fn set_camera(&mut self, bundle: impl Bundle) {
        self.app.world_mut().entity_mut(self.camera).insert(bundle);
    }

    /// As on a screen with `scale_factor` pixels for each logical unit.
    pub fn set_scale_factor(&mut self, scale_factor: f32) {
        let target = RenderTarget::Image(ImageRenderTarget { handle: self.target.clone(), scale_factor });
        self.set_camera((target, Projection::Orthographic(OrthographicProjection::default_2d())));
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        loop {
            self.app.update();
            if is_done(self) {
                return;
            }
            assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        }
    }

    #[track_caller]
    pub fn finish_build(&mut self) {
        self.until("the build ends", |rig| !rig.world().resource::<AtlasStatus>().is_building());
        let status = self.world().resource::<AtlasStatus>();
        assert!(status.is_ready() && status.failure().is_none(), "{:?}", status.failure());
    }

    /// Updates until these are loaded, and no build has been wanted for a while.
    pub fn settle(&mut self, images: &[Handle<Image>]) {
        let mut idle_frames = 0;
        self.until("the images are in use", |rig| {
            let is_building = rig.world().get_resource::<AtlasStatus>().is_some_and(AtlasStatus::is_building);
            let are_loaded = images.iter().all(|image| rig.world().resource::<Assets<Image>>().contains(image));
            idle_frames = if is_building || !are_loaded { 0 } else { idle_frames + 1 };
            idle_frames > 4
        });
    }

    /// An image as Bevy itself loads it, from `assets/images`.
    pub fn loose(&mut self, name: &str) -> Handle<Image> {
        let image = self.world().load_asset(format!("images/{name}.png"));
        self.until("an image is loaded", |rig| rig.world().resource::<Assets<Image>>().contains(&image));
        image
    }

    /// Replaces what was shown, below a root that is `bundle`.
    pub fn show_in(&mut self, bundle: impl Bundle, spawn: impl FnOnce(&mut ChildSpawner)) {
        let world = self.world();
        for old in world.query_filtered::<Entity, With<Shown>>().iter(world).collect::<Vec<_>>() {
            world.despawn(old);
        }
        world.spawn((Shown, bundle)).with_children(spawn);
    }

    pub fn draw(&mut self, spawn: impl FnOnce(&mut ChildSpawner)) -> RgbaImage {
        self.show_in((Transform::default(), Visibility::default()), spawn);
        self.shot()
    }

    pub fn draw_ui(&mut self, spawn: impl FnOnce(&mut ChildSpawner)) -> RgbaImage {
        let root = Node {
            width: percent(100),
            flex_wrap: FlexWrap::Wrap,
            align_items: AlignItems::Start,
            align_content: AlignContent::Start,
            ..default()
        };
        self.show_in(root, spawn);
        self.shot()
    }

    pub fn film(&mut self) -> Film {
        let frames = Arc::new(Mutex::new(Vec::new()));
        let kept = frames.clone();
        let keep = move |done: On<ReadbackComplete>| {
            kept.lock().unwrap().push(RgbaImage::from_raw(SIDE, SIDE, done.data.clone()).unwrap());
        };
        let readback = Readback::texture(self.target.clone());
        Film(self.world().spawn(readback).observe(keep).id(), frames)
    }

    /// Updates once. With `in_step`, that is the frame which it films.
    pub fn film_one_frame(&mut self) -> Film {
        let film = self.film();
        self.app.update();
        self.world().entity_mut(film.0).remove::<Readback>();
        film
    }

    pub fn first_frame(&mut self, Film(entity, frames): Film) -> RgbaImage {
        self.until("a frame has been read back", |_| !frames.lock().unwrap().is_empty());
        self.world().despawn(entity);
        frames.lock().unwrap().swap_remove(0)
    }

    /// Films on until the picture has come to rest with every pipeline ready.
    pub fn end_film(&mut self, Film(entity, frames): Film) -> Vec<RgbaImage> {
        const AT_REST: usize = 4;
        let (mut since, complete_frames) = (frames.lock().unwrap().len(), self.complete_frames.clone());
        self.until("the picture is at rest", |_| {
            let frames = frames.lock().unwrap();
            if complete_frames.load(Relaxed) == 0 {
                since = frames.len();
            }
            assert!(frames.len() - since < 1000, "the picture never comes to rest");
            frames[since..].last_chunk::<AT_REST>().is_some_and(|last| last.iter().all(|frame| *frame == last[0]))
                && complete_frames.load(Relaxed) as usize > 2 * AT_REST
        });
        self.world().despawn(entity);
        std::mem::take(&mut frames.lock().unwrap())
    }

    pub fn shot(&mut self) -> RgbaImage {
        let film = self.film();
        let shot = self.end_film(film).pop().unwrap();
        if let Some(folder) = std::env::var_os("SAVE_SHOTS_IN") {
            let test = std::thread::current().name().unwrap_or("test").replace("::", "-");
            shot.save(std::path::Path::new(&folder).join(format!("{test}-{:02}.png", self.shots))).unwrap();
        }
        self.shots += 1;
        shot
    }

    /// The same scene, as Bevy itself draws it.
    pub fn stock_shot(&mut self) -> RgbaImage {
        self.world().resource_mut::<ModAtlasSettings>().batching = false;
        let shot = self.shot();
        self.world().resource_mut::<ModAtlasSettings>().batching = true;
        shot
    }

    pub fn diagnostic(&self, path: &DiagnosticPath) -> f64 {
        self.app.world().resource::<DiagnosticsStore>().get(path).unwrap().value().unwrap()
    }

    pub fn draw_calls(&self) -> f64 {
        self.diagnostic(&ModAtlasDiagnosticsPlugin::DRAW_CALLS)
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}
