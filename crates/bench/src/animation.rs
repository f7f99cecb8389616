//! What `AtlasSprite` costs in each frame, beside the animation that a game would write itself.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_modatlas::prelude::*;

use crate::measure::{median, table};
use crate::plugin::{finish_loading, headless};
use crate::{Result, made_up};

const SPRITES: u64 = 10_000;
const FRAMES: usize = 8;
const FRAME_TIME: Duration = Duration::from_millis(100);
const UPDATES: u32 = 600;

#[derive(Component)]
struct FrameTimer(Timer);

fn animate_by_hand(time: Res<Time>, mut sprites: Query<(&mut FrameTimer, &mut Sprite)>) {
    for (mut timer, mut sprite) in &mut sprites {
        if timer.0.tick(time.delta()).just_finished()
            && let Some(atlas) = &mut sprite.texture_atlas
        {
            atlas.index = (atlas.index + 1) % FRAMES;
        }
    }
}

/// Each frame is trimmed differently, so that the plugin must move the quad too.
fn reserve(mut reservations: ResMut<Reservations>) -> bevy::prelude::Result {
    let strip =
        made_up::image(32 * FRAMES as u32, 32, |x, y| if x % 32 > 4 + x / 32 && y > 6 { [255; 4] } else { [0; 4] });
    reservations.add_image("strip", &strip, 1.0)?;
    reservations.define(
        "walk",
        Definition::from_sprite("strip").with_strip(Strip::Horizontal).with_fps(1.0 / FRAME_TIME.as_secs_f32()),
    );
    Ok(())
}

fn scene(spawn: fn(EntityWorldMut, Duration, Sprite)) -> Result<App> {
    let game = Game::new(Source::files("assets", [("atlas.ron", *b"()")]));
    let mut app = headless(ModAtlasPlugin::default().with_game(game).without_cache());
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
        .add_systems(Reserve, reserve)
        .add_systems(PostUpdate, animate_by_hand);
    finish_loading(&mut app)?;
    let (mut plain, _) =
        app.world().resource::<ModAtlas>().get("walk").ok_or("the strip was not built")?.frames()[0].sprite();
    // With a layout of the game's own, the plugin does nothing for it.
    let mut layouts = app.world_mut().resource_mut::<Assets<TextureAtlasLayout>>();
    if let Some(atlas) = &mut plain.texture_atlas {
        let copy = layouts.get(&atlas.layout).ok_or("the strip has no layout")?.clone();
        atlas.layout = layouts.add(copy);
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..SPRITES {
        spawn(app.world_mut().spawn_empty(), FRAME_TIME.mul_f32(random.f32()), plain.clone());
    }
    (0..10).for_each(|_| app.update());
    Ok(app)
}

pub fn beside_hand_written(runs: usize) -> Result {
    let mut apps = [
        scene(|mut entity, _, plain| _ = entity.insert(plain))?,
        scene(|mut entity, start, plain| {
            let mut timer = Timer::new(FRAME_TIME, TimerMode::Repeating);
            timer.set_elapsed(start);
            entity.insert((plain, FrameTimer(timer)));
        })?,
        scene(|mut entity, start, _| {
            _ = entity.insert((AtlasSprite::new("walk"), Playback::default().starting_at(start)))
        })?,
        scene(|mut entity, _, _| _ = entity.insert(AtlasSprite::new("strip")))?,
    ];
    let microseconds = |app: &mut App| {
        let start = Instant::now();
        (0..UPDATES).for_each(|_| app.update());
        start.elapsed().as_secs_f64() * 1e6 / f64::from(UPDATES)
    };
    let rounds: Vec<_> = (0..runs).map(|_| apps.each_mut().map(microseconds)).collect();
    let net = |scene: usize| median(rounds.iter().map(|round| round[scene] - round[0]));

    table("10,000 sprites, beyond an update with still plain ones", &["", "µs an update", "÷ hand-written"]);
    for (scene, name) in
        [(1, "hand-written `Timer` and `TextureAtlas`"), (2, "animated `AtlasSprite`"), (3, "still `AtlasSprite`")]
    {
        println!("| {name} | {:.1} | {:.2} |", net(scene), net(scene) / net(1));
    }
    Ok(())
}
