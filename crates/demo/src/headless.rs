//! The plugin with no window and no renderer.

use std::time::Duration;

use bevy::image::{CompressedImageFormatSupport, CompressedImageFormats};
use bevy::prelude::*;
use bevy_modatlas::modatlas::Summary;
use bevy_modatlas::prelude::*;

use crate::arguments::Arguments;
use crate::summary;

pub fn run(arguments: &Arguments) -> Result<(), String> {
    let mut app = App::new();
    // The build has threads of its own, so Bevy's pools have nothing to do.
    app.add_plugins((
        TaskPoolPlugin { task_pool_options: TaskPoolOptions::with_num_threads(1) },
        AssetPlugin::default(),
        arguments.apply_to(ModAtlasPlugin::default().without_cache()),
    ));
    if arguments.compress {
        app.insert_resource(CompressedImageFormatSupport(CompressedImageFormats::BC));
    }
    // Dropping the app, after this, waits for the cache to be written.
    summary::print(&load(&mut app)?, None, arguments.json)
}

/// Updates `app` until its first build is over.
pub fn load(app: &mut App) -> Result<Summary, String> {
    app.finish();
    app.cleanup();
    loop {
        app.update();
        if let Some(failure) = app.world().resource::<AtlasStatus>().failure() {
            return Err(failure.reason.clone());
        }
        if let Some(summary) = app.world().resource::<ModAtlas>().summary() {
            return Ok(summary.clone());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}
