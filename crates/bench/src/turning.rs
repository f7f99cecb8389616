//! What it costs to turn a crowd in every update, beside animating it.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_modatlas::prelude::*;
use modatlas::Facings;

use crate::measure::{median, table};
use crate::plugin::{finish_loading, headless};
use crate::{Result, made_up};

const UNITS: usize = 3000;
const UPDATES: usize = 1200;

/// Each frame is trimmed differently, so that the plugin must move the quad too.
fn reserve(mut reservations: ResMut<Reservations>) -> bevy::prelude::Result {
    let strip = made_up::image(32 * 32, 32, |x, y| if x % 32 > x / 64 && y > 6 { [255; 4] } else { [0; 4] });
    let unit = Definition::from_sprite("strip").with_strip(Strip::Horizontal).with_facings(Facings::new(8));
    let unit = unit.with_clip("idle", Definition::clip(0, 1)).with_clip("move", Definition::clip(0, 4).with_fps(10.0));
    reservations.define("unit", unit).add_image("strip", &strip, 1.0)?;
    Ok(())
}

/// To the next of the 8, so that each unit shows another frame.
fn turn(mut facings: Query<&mut Facing>) {
    for mut facing in &mut facings {
        *facing = Facing::from_degrees(if facing.degrees() < 300.0 { facing.degrees() + 45.0 } else { 0.0 });
    }
}

fn scene(units: usize, clip: &'static str, turns: bool) -> Result<App> {
    let game = Game::new(Source::files("assets", [("atlas.ron", *b"()")]));
    let mut app = headless(ModAtlasPlugin::default().with_game(game).without_cache());
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
        .add_systems(Reserve, reserve)
        .add_systems(PostUpdate, turn.run_if(move || turns).before(bevy_modatlas::ModAtlasSystems::Draw));
    finish_loading(&mut app)?;
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..units {
        let playback = Playback::default().starting_at(Duration::from_secs_f32(random.f32()));
        app.world_mut().spawn((AtlasSprite::new("unit"), Clip::new(clip), Facing::new(random.usize(..8), 8), playback));
    }
    (0..10).for_each(|_| app.update());
    Ok(app)
}

pub fn beside_animating(runs: usize) -> Result {
    let mut apps = [
        scene(0, "idle", false)?,
        scene(UNITS, "move", false)?,
        scene(UNITS, "idle", true)?,
        scene(UNITS, "move", true)?,
    ];
    let microseconds = |app: &mut App| {
        let start = Instant::now();
        (0..UPDATES).for_each(|_| app.update());
        start.elapsed().as_secs_f64() * 1e6 / UPDATES as f64
    };
    let rounds: Vec<_> = (0..runs).map(|_| apps.each_mut().map(microseconds)).collect();
    let net = |scene: usize| median(rounds.iter().map(|round| round[scene] - round[0]));

    table("3,000 units, beyond an update with none", &["", "µs an update", "÷ animating"]);
    for (scene, name) in [(1, "animating"), (2, "turning in every update"), (3, "both")] {
        println!("| {name} | {:.1} | {:.2} |", net(scene), net(scene) / net(1));
    }
    Ok(())
}
