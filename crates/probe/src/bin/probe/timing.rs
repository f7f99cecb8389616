//! How long each frame takes.

use std::sync::{Arc, Mutex};

use bevy::platform::time::Instant;
use bevy::prelude::*;
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy_modatlas::prelude::*;
use serde::Serialize;

/// In milliseconds since the game began.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    start: f64,
    /// The plugin's build systems.
    build: [f64; 2],
    /// Once it has been rendered.
    end: f64,
    fraction: f32,
    is_building: bool,
    is_downloading: bool,
}

/// In both worlds.
#[derive(Resource, Clone)]
pub struct Frames(Instant, Arc<Mutex<Vec<Frame>>>);

impl Frames {
    /// Those that have ended.
    pub fn take(&self) -> Vec<Frame> {
        self.1.lock().unwrap().extract_if(.., |frame| frame.end > 0.0).collect()
    }

    fn note(&self, write: impl FnOnce(&mut Frame, f64)) {
        write(self.1.lock().unwrap().last_mut().unwrap(), self.0.elapsed().as_secs_f64() * 1000.0);
    }
}

pub fn plugin(app: &mut App) {
    let frames = Frames(Instant::now(), default());
    let begin = |frames: Res<Frames>| {
        frames.1.lock().unwrap().push(default());
        frames.note(|frame, now| frame.start = now);
    };
    let before = |frames: Res<Frames>| frames.note(|frame, now| frame.build[0] = now);
    let after = |frames: Res<Frames>, status: Res<AtlasStatus>, mods: Res<Mods>| {
        frames.note(|frame, now| {
            (frame.build[1], frame.fraction, frame.is_building) = (now, status.fraction(), status.is_building());
            frame.is_downloading = mods.game().download_fraction().is_some();
        });
    };
    let end = |frames: Res<Frames>| frames.note(|frame, now| frame.end = now);
    app.insert_resource(frames.clone())
        .add_systems(First, begin)
        .add_systems(PreUpdate, (before.before(ModAtlasSystems::Build), after.after(ModAtlasSystems::Build)));
    app.sub_app_mut(RenderApp).insert_resource(frames).add_systems(Render, end.after(RenderSystems::PostCleanup));
}
