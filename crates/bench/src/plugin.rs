//! The plugin's load from the inside: its stages, and what it asks of the main thread.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use modatlas::internal::Stage;

use crate::Result;
use crate::measure::{median, milliseconds, table};

/// An app with no renderer, whose systems run on the calling thread.
pub fn headless(plugin: ModAtlasPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), plugin));
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app
}

pub fn finish_loading(app: &mut App) -> Result {
    loop {
        app.update();
        let status = app.world().resource::<AtlasStatus>();
        match status.failure() {
            Some(failure) => return Err(failure.reason.clone().into()),
            None if status.is_ready() => return Ok(()),
            None => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}

#[derive(Resource, Default)]
struct Stopwatch {
    started: Option<Instant>,
    this_update: Duration,
    longest: Duration,
}

fn start(mut watch: ResMut<Stopwatch>) {
    watch.started = Some(Instant::now());
}

fn stop(mut watch: ResMut<Stopwatch>) {
    let elapsed = watch.started.map_or(Duration::ZERO, |started| started.elapsed());
    watch.this_update += elapsed;
}

fn end_update(mut watch: ResMut<Stopwatch>) {
    let spent = std::mem::take(&mut watch.this_update);
    watch.longest = watch.longest.max(spent);
}

pub fn stages(game: &Path, runs: usize) -> Result {
    const STAGES: [(&str, Stage); 5] = [
        ("headers", Stage::Survey),
        ("plan", Stage::Plan),
        ("decode, trim, store", Stage::Load),
        ("pack", Stage::Pack),
        ("compose", Stage::Compose),
    ];
    let mut rows = Vec::new();
    for _ in 0..runs {
        let mut app = headless(ModAtlasPlugin::default().with_root(game).without_cache());
        app.init_resource::<Stopwatch>()
            .add_systems(PreUpdate, (start.before(ModAtlasSystems::Build), stop.after(ModAtlasSystems::Build)))
            .add_systems(PostUpdate, (start.before(ModAtlasSystems::Draw), stop.after(ModAtlasSystems::Draw)))
            .add_systems(Last, end_update);
        let began = Instant::now();
        finish_loading(&mut app)?;
        let whole = began.elapsed();
        let stages = STAGES.map(|(_, stage)| app.world().resource::<AtlasStatus>().time_in(stage));
        let rest = whole.saturating_sub(stages.iter().sum());
        rows.push([&stages[..], &[rest, app.world().resource::<Stopwatch>().longest]].concat());
    }
    table("The plugin's load, without a cache", &["", "ms"]);
    let names = STAGES
        .iter()
        .map(|(name, _)| *name)
        .chain(["listing, catalog and handles", "its own systems in the longest update"]);
    for (column, name) in names.enumerate() {
        println!("| {name} | {:.1} |", median(rows.iter().map(|row| milliseconds(row[column]))));
    }
    Ok(())
}
