//! The CPU's time for a frame of many entities, beside stock Bevy with one `TextureAtlas`.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use crate::Result;
use crate::crowd::{self, FRAME_TIME, FRAMES, ON_SCREEN, TILE, TIMED, UNITS};
use crate::measure::{median, table};
use crate::offscreen::Offscreen;

#[derive(Clone, Copy, PartialEq)]
enum Scene {
    Still,
    /// Stock Bevy has none.
    WithEffects,
    Moving,
    Resorted,
    Animated,
    Map,
}

const SCENES: [(&str, Scene, usize); 7] = [
    ("1 sprite", Scene::Still, 1),
    ("100,000 still", Scene::Still, 100_000),
    ("the same, each with a flash", Scene::WithEffects, 100_000),
    ("100,000 moving", Scene::Moving, 100_000),
    ("the same, and depths change in every frame", Scene::Resorted, 100_000),
    ("100,000 animated in place", Scene::Animated, 100_000),
    ("a map of 262,144, with 1% in view and the camera moving", Scene::Map, 512 * 512),
];

/// It steps there and back.
#[derive(Component)]
struct Step(Vec3);

#[derive(Component)]
struct FrameTimer(Timer);

fn step(mut sprites: Query<(&mut Transform, &mut Step)>) {
    for (mut transform, mut step) in &mut sprites {
        transform.translation += step.0;
        step.0 = -step.0;
    }
}

fn animate_by_hand(time: Res<Time>, mut sprites: Query<(&mut FrameTimer, &mut Sprite)>) {
    for (mut timer, mut sprite) in &mut sprites {
        if timer.0.tick(time.delta()).just_finished()
            && let Some(TextureAtlas { index, .. }) = &mut sprite.texture_atlas
        {
            let frames = FRAMES as usize;
            *index = *index / frames * frames + (*index + 1) % frames;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Contender {
    Stock,
    Ours,
    /// Stock Bevy with one sprite, and only the transforms of the others. No renderer can cost less.
    Floor,
}

fn app_with(contender: Contender, scene: Scene, count: usize) -> Result<Offscreen> {
    let (mut app, stock) = match contender {
        Contender::Ours => (crowd::our_app()?, None),
        _ => {
            let (app, sprite) = crowd::stock_app();
            (app, Some(sprite))
        }
    };
    if contender == Contender::Floor {
        app.0.world_mut().spawn(Sprite::sized(Vec2::splat(4000.0)));
    }
    app.0.add_systems(Update, (step, animate_by_hand, crowd::circle_camera.run_if(move || scene == Scene::Map)));
    let (world, mut random) = (app.0.world_mut(), fastrand::Rng::with_seed(1));
    for index in 0..count {
        let (place, size) = match scene {
            Scene::Map => (crowd::tile_place(index, count), Vec2::splat(TILE)),
            _ => (crowd::random_place(&mut random), ON_SCREEN),
        };
        let mut entity = world.spawn(Transform::from_translation(place));
        let (unit, frame, elapsed) = (random.u32(..UNITS), random.u32(..FRAMES), FRAME_TIME.mul_f32(random.f32()));
        match scene {
            Scene::Moving => _ = entity.insert(Step(vec3(random.f32(), 0.5, 0.0))),
            Scene::Resorted => _ = entity.insert(Step(vec3(random.f32(), 0.5, 90.0 * random.f32()))),
            _ => {}
        }
        if contender == Contender::Floor {
            continue;
        }
        if let Some(stock) = &stock {
            let texture_atlas = stock.texture_atlas.clone().map(|it| it.with_index((unit * FRAMES + frame) as usize));
            entity.insert(Sprite { custom_size: Some(size), texture_atlas, ..stock.clone() });
            if scene == Scene::Animated {
                let mut timer = Timer::new(FRAME_TIME, TimerMode::Repeating);
                timer.set_elapsed(elapsed);
                entity.insert(FrameTimer(timer));
            }
            continue;
        }
        let sprite = AtlasSprite::new(crowd::name(unit)).with_size(size);
        let flash = SpriteEffects::default().with_flash(Color::hsl(frame as f32 * 45.0, 1.0, 0.5), 0.5);
        match scene {
            Scene::Animated => entity.insert((sprite, Playback::default().starting_at(FRAME_TIME * frame + elapsed))),
            Scene::WithEffects => entity.insert((sprite.with_frame(frame as usize), flash)),
            _ => entity.insert(sprite.with_frame(frame as usize)),
        };
    }
    crowd::settle(&mut app)?;
    Ok(app)
}

pub fn beside_stock(runs: usize) -> Result {
    let columns = ["scene", "Bevy", "modatlas", "÷ Bevy", "floor ÷ Bevy", "Bevy's draw calls", "ours"];
    table("CPU milliseconds a frame", &columns);
    for (name, scene, count) in SCENES {
        let [stock, ours, floor] =
            [Contender::Stock, Contender::Ours, Contender::Floor].map(|it| app_with(it, scene, count));
        let mut apps = [stock?, ours?, floor?];
        let round = |_| apps.iter_mut().map(|app| Ok(app.frame_times(TIMED)?.cpu)).collect();
        let rounds = (0..runs).map(round).collect::<Result<Vec<Vec<_>>>>()?;
        let [stock, ours] = [0, 1].map(|at| median(rounds.iter().map(|round| round[at])));
        let [ratio, floor] = [1, 2].map(|at| median(rounds.iter().map(|round| round[at] / round[0])));
        let [stock_draws, draws] = [0, 1].map(|at| apps[at].draws());
        println!("| {name} | {stock:.1} | {ours:.1} | {ratio:.3} | {floor:.3} | {stock_draws} | {draws} |");
    }
    Ok(())
}
