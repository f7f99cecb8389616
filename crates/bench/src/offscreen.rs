//! A game with no window, which renders within its update.

use std::time::{Duration, Instant};

use bevy::app::Plugins;
use bevy::camera::RenderTarget;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::RenderDevice;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_modatlas::prelude::*;

use crate::Result;
use crate::measure::{median, milliseconds};
use crate::wgpu_log::draws_during;

pub const FRAME: Duration = Duration::from_micros(16_667);
pub const VIEW: UVec2 = uvec2(640, 360);

#[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Menu,
    Loading,
}

/// In milliseconds a frame.
pub struct FrameTimes {
    pub cpu: f64,
    pub whole: f64,
}

pub struct Offscreen(pub App);

impl Offscreen {
    pub fn new(configure: impl FnOnce(ModAtlasPlugin) -> ModAtlasPlugin) -> Self {
        Self::beside(configure, ())
    }

    pub fn beside<Marker>(
        configure: impl FnOnce(ModAtlasPlugin) -> ModAtlasPlugin,
        others: impl Plugins<Marker>,
    ) -> Self {
        let plugin = configure(ModAtlasPlugin::during(Screen::Loading).without_cache());
        Self::with((plugin, ModAtlasDiagnosticsPlugin::default(), others))
    }

    /// Bevy alone.
    pub fn stock() -> Self {
        Self::with(())
    }

    fn with<Marker>(plugins: impl Plugins<Marker>) -> Self {
        let window = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
        let mut app = App::new();
        app.add_plugins(
            DefaultPlugins
                .set(window)
                .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
                .disable::<WinitPlugin>()
                .disable::<PipelinedRenderingPlugin>()
                .disable::<LogPlugin>(),
        )
        .init_state::<Screen>()
        .add_plugins(plugins);
        app.finish();
        app.cleanup();
        let target = app.world_mut().resource_mut::<Assets<Image>>().add(Image::new_target_texture(
            VIEW.x,
            VIEW.y,
            TextureFormat::Rgba8UnormSrgb,
            None,
        ));
        app.world_mut().spawn((Camera2d, Msaa::Off, RenderTarget::Image(target.into())));
        Self(app)
    }

    pub fn enter_loading_state(world: &mut World) {
        world.resource_mut::<NextState<Screen>>().set(Screen::Loading);
    }

    pub fn load(&mut self) -> Result {
        Self::enter_loading_state(self.0.world_mut());
        self.frames_until_swap().map(drop)
    }

    /// Draws a frame to its end, and waits for its turn as a display would have it. Returns how
    /// long the drawing took.
    pub fn frame(&mut self) -> Result<Duration> {
        let start = Instant::now();
        self.0.update();
        self.0.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
        let drawing = start.elapsed();
        std::thread::sleep(FRAME.saturating_sub(drawing));
        Ok(drawing)
    }

    pub fn frames(&mut self, count: usize) -> Result<Vec<Duration>> {
        (0..count).map(|_| self.frame()).collect()
    }

    pub fn frame_times(&mut self, count: usize) -> Result<FrameTimes> {
        let before = bevys_nanoseconds()?;
        let whole = median(self.frames(count)?.into_iter().map(milliseconds));
        Ok(FrameTimes { cpu: (bevys_nanoseconds()? - before) as f64 / 1e6 / count as f64, whole })
    }

    /// Those of one more frame, by wgpu's log.
    pub fn draws(&mut self) -> u32 {
        // One more copies the camera's picture to its target.
        draws_during(|| self.0.update()).saturating_sub(1)
    }

    /// The frames up to the first that shows another atlas.
    pub fn frames_until_swap(&mut self) -> Result<Vec<Duration>> {
        let swapped_at = |app: &App| app.world().resource_ref::<ModAtlas>().last_changed();
        let (before, mut frames) = (swapped_at(&self.0), Vec::new());
        while swapped_at(&self.0) == before {
            frames.push(self.frame()?);
            if let Some(failure) = self.0.world().resource::<AtlasStatus>().failure() {
                return Err(failure.reason.clone().into());
            }
        }
        Ok(frames)
    }
}

/// How long the main thread and Bevy's pools have run. A software device draws on other threads.
fn bevys_nanoseconds() -> Result<u64> {
    nanoseconds_of(|name, is_main| is_main || is_of_bevy(name))
}

fn is_of_bevy(thread: &str) -> bool {
    thread.contains("Task") || thread.contains("Compute")
}

/// How long all threads have run, those that have ended too, but for a software device's.
#[cfg(target_os = "linux")]
pub fn cpu_milliseconds() -> Result<f64> {
    let all = Duration::try_from(rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime))?;
    let device = nanoseconds_of(|name, is_main| !is_main && !is_of_bevy(name) && !name.starts_with("modatlas"))?;
    Ok(milliseconds(all) - device as f64 / 1e6)
}

#[cfg(not(target_os = "linux"))]
pub fn cpu_milliseconds() -> Result<f64> {
    Err("the benchmark reads the threads' times only on Linux".into())
}

/// `counts` is given a thread's name, and whether it is the main one.
fn nanoseconds_of(counts: impl Fn(&str, bool) -> bool) -> Result<u64> {
    let mut sum = 0;
    for thread in std::fs::read_dir("/proc/self/task")? {
        let thread = thread?.path();
        // One of a build's may have just ended.
        let read = |file| std::fs::read_to_string(thread.join(file));
        if let (Ok(name), Ok(times)) = (read("comm"), read("schedstat"))
            && counts(&name, thread.ends_with(std::process::id().to_string()))
        {
            sum += times.split(' ').next().unwrap_or_default().parse::<u64>()?;
        }
    }
    Ok(sum)
}
