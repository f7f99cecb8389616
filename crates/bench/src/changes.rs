//! What a change to the atlas costs a running game, with the default settings.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use tempfile::TempDir;

use crate::measure::{MIB, median, milliseconds, table};
use crate::offscreen::{FRAME, Offscreen, cpu_milliseconds};
use crate::{Result, corpus, live};

const SEASON_SPRITES: usize = 1000;
const SETTINGS: &str =
    r#"(variables: {"season": ["summer", "winter"]}, parts: [(folder: "snow", when: {"season": "winter"})])"#;
/// Long enough for old pages and handles to be freed.
const FRAMES_AFTER: usize = 6;

/// Times are in milliseconds.
struct Cost {
    uploaded: f64,
    /// Beyond that of as many steady frames, and without a software device's.
    cpu: f64,
    longest_frame: f64,
    until_shown: f64,
    frames: usize,
}

fn cost_of(app: &mut Offscreen, steady_cpu: f64, change: impl FnOnce(&mut World) -> Result) -> Result<Cost> {
    let uploaded = |app: &Offscreen| app.0.world().resource::<AtlasStatus>().uploaded_bytes() as f64;
    let (bytes, cpu, start) = (uploaded(app), cpu_milliseconds()?, Instant::now());
    change(app.0.world_mut())?;
    let mut frames = app.frames_until_swap()?;
    let until_shown = start.elapsed() - FRAME.saturating_sub(frames[frames.len() - 1]);
    let count = frames.len();
    frames.extend(app.frames(FRAMES_AFTER)?);
    Ok(Cost {
        uploaded: uploaded(app) - bytes,
        cpu: cpu_milliseconds()? - cpu - steady_cpu * frames.len() as f64,
        longest_frame: milliseconds(frames.into_iter().fold(FRAME, Duration::max)),
        until_shown: milliseconds(until_shown),
        frames: count,
    })
}

/// Gives some of the terrain a lighter copy in a part.
fn add_winter(game: &Path) -> Result {
    let terrain = game.join("assets/images/terrain");
    let mut files: Vec<_> = corpus::files_in(&terrain).filter(|it| it.extension() == Some("png".as_ref())).collect();
    files.sort();
    fastrand::Rng::with_seed(1).shuffle(&mut files);
    for file in files.iter().take(SEASON_SPRITES) {
        let mut art = image::open(terrain.join(file))?.into_rgba8();
        art.pixels_mut().for_each(|pixel| pixel.0[..3].iter_mut().for_each(|channel| *channel = 128 + *channel / 2));
        let path = game.join("assets/snow/images/terrain").join(file);
        fs::create_dir_all(path.with_file_name(""))?;
        art.save(path)?;
    }
    Ok(fs::write(game.join("assets/atlas.ron"), SETTINGS)?)
}

fn set_season(season: &'static str) -> impl FnOnce(&mut World) -> Result {
    move |world| {
        world.resource_mut::<Mods>().set_variable("season", season);
        Ok(())
    }
}

/// A recoloured copy of a unit.
fn add_late_sprite(number: usize, source: &str) -> impl FnOnce(&mut World) -> Result {
    move |world| {
        let tinted = Request::new(source).edit(Edit::tint(Color::hsl(number as f32 % 360.0, 0.8, 0.7)));
        world.resource_mut::<LateSprites>().add(&format!("late/{number}"), tinted);
        Ok(())
    }
}

fn print_row(name: &str, costs: &[Cost], first_load: &Cost) {
    let of = |part: fn(&Cost) -> f64| median(costs.iter().map(part));
    let worst = costs.iter().map(|cost| cost.longest_frame).fold(0.0, f64::max);
    println!(
        "| {name} | {:.2} | {:.0} | {:.3} | {:.0} | {} | {:.1} | {worst:.1} |",
        of(|cost| cost.uploaded) / MIB,
        of(|cost| cost.cpu),
        of(|cost| cost.cpu) / first_load.cpu,
        of(|cost| cost.until_shown),
        of(|cost| cost.frames as f64),
        of(|cost| cost.longest_frame),
    );
}

/// A game that has loaded, and shows some sprites.
struct Running {
    app: Offscreen,
    first_load: Cost,
    steady: f64,
    units: Vec<String>,
    _folders: [TempDir; 2],
}

fn start(game: &Path) -> Result<Running> {
    let (game, cache) = (corpus::copy_of(game)?, TempDir::new()?);
    add_winter(game.path())?;
    let mut app = Offscreen::new(|plugin| plugin.with_root(game.path()).with_cache_in(cache.path()));
    app.frames(60)?;
    let empty = app.frame_times(60)?.cpu;
    let first_load = cost_of(&mut app, empty, |world| {
        Offscreen::enter_loading_state(world);
        Ok(())
    })?;
    let names = live::spawn_sprites(&mut app)?;
    let units = names.into_iter().filter(|name| name.starts_with("units/")).collect();
    let steady = app.frame_times(120)?.cpu;
    Ok(Running { app, first_load, steady, units, _folders: [game, cache] })
}

pub fn each_kind(game: &Path, runs: usize) -> Result {
    let Running { mut app, first_load, steady, units, _folders } = start(game)?;
    let columns =
        ["", "uploaded MiB", "CPU ms", "÷ first load", "ms until shown", "frames", "longest frame", "worst run"];
    table("Changes in a running game", &columns);
    print_row("the first load", std::slice::from_ref(&first_load), &first_load);
    let late = (0..runs).map(|run| cost_of(&mut app, steady, add_late_sprite(run, &units[run % units.len()])));
    print_row("a late sprite", &late.collect::<Result<Vec<_>>>()?, &first_load);

    let atlas = app.0.world().resource::<ModAtlas>();
    let ids = atlas.summary().into_iter().flat_map(|summary| &summary.mods);
    let id = ids.min_by_key(|id| atlas.bytes_of_mod(id).abs_diff(400 << 10)).ok_or("the game has no mod")?.clone();
    let size = atlas.bytes_of_mod(&id) as f64 / MIB;
    let [mut off, mut on, mut winters, mut summers, mut prepared] = [(); 5].map(|()| Vec::new());
    for _ in 0..runs {
        off.push(cost_of(&mut app, steady, |world| Ok(world.resource_mut::<Mods>().disable(&id)?))?);
        on.push(cost_of(&mut app, steady, |world| Ok(world.resource_mut::<Mods>().enable(&id)?))?);
    }
    print_row(&format!("switching off a mod of {size:.1} MiB"), &off, &first_load);
    print_row("switching it on", &on, &first_load);

    for _ in 0..runs {
        winters.push(cost_of(&mut app, steady, set_season("winter"))?);
        summers.push(cost_of(&mut app, steady, set_season("summer"))?);
    }
    print_row("a season of 1,000 sprites, the first time", &winters[..1], &first_load);
    winters.append(&mut summers);
    print_row("the same, later", &winters[1..], &first_load);
    for season in ["winter", "summer"].into_iter().cycle().take(runs) {
        app.0.world_mut().resource_mut::<Mods>().prepare_variable("season", season);
        while !app.0.world().resource::<Mods>().is_prepared() {
            app.frame()?;
        }
        prepared.push(cost_of(&mut app, steady, set_season(season))?);
    }
    print_row("the same, once it is prepared", &prepared, &first_load);
    Ok(())
}

pub fn many_late_sprites(game: &Path) -> Result {
    let Running { mut app, steady, units, _folders, .. } = start(game)?;
    let many = (0..1000).map(|at| Ok(cost_of(&mut app, steady, add_late_sprite(at, &units[at % units.len()]))?.cpu));
    let many = many.collect::<Result<Vec<_>>>()?;
    let [hundred, thousand] = [100, 1000].map(|count| many[..count].iter().sum::<f64>());
    println!("\n1,000 late sprites, one by one, take {:.1} × the CPU time of 100.", thousand / hundred);
    Ok(())
}
