//! Drawing a crowd of animated sprites, beside the two ways in which a game without the plugin would.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_modatlas::prelude::*;

use crate::measure::{median, table};
use crate::offscreen::{FRAME, FrameTimes, Offscreen, VIEW};
use crate::{Result, made_up};

const UNITS: u32 = 16;
const FRAMES: u32 = 8;
const SIDE: u32 = 32;
const FRAME_TIME: Duration = Duration::from_millis(100);
/// Tiny sprites keep a software device's share of a frame short.
const ON_SCREEN: Vec2 = Vec2::splat(2.0);
const SETTLING: usize = 6;
/// In these, each sprite changes its frame once.
const TIMED: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Contender {
    Loose,
    OneAtlas,
    Ours,
}

#[derive(Component)]
struct Walking {
    timer: Timer,
    unit: u32,
    frame: u32,
}

/// Each unit's frames in turn.
#[derive(Resource)]
struct LooseFrames(Vec<Handle<Image>>);

/// A row for each unit. Each frame is trimmed differently.
fn sheet(x: u32, y: u32) -> [u8; 4] {
    if x % SIDE > 4 + x / SIDE && y % SIDE > 6 { [x as u8, (y / 2) as u8, 200, 255] } else { [0; 4] }
}

fn part_of_sheet(first: UVec2, cells: UVec2) -> Image {
    made_up::image(cells.x * SIDE, cells.y * SIDE, |x, y| sheet(first.x * SIDE + x, first.y * SIDE + y))
}

fn reserve(mut reservations: ResMut<Reservations>) -> bevy::prelude::Result {
    for unit in 0..UNITS {
        reservations.add_image(&format!("strips/{unit}"), &part_of_sheet(uvec2(0, unit), uvec2(FRAMES, 1)), 1.0)?;
        let walk = Definition::from_sprite(format!("strips/{unit}")).with_strip(Strip::Horizontal);
        reservations.define(&format!("units/{unit}"), walk.with_fps(1.0 / FRAME_TIME.as_secs_f32()));
    }
    Ok(())
}

fn animate_by_hand(time: Res<Time>, loose: Res<LooseFrames>, mut sprites: Query<(&mut Walking, &mut Sprite)>) {
    for (mut walking, mut sprite) in &mut sprites {
        if walking.timer.tick(time.delta()).just_finished() {
            walking.frame = (walking.frame + 1) % FRAMES;
            let index = (walking.unit * FRAMES + walking.frame) as usize;
            match &mut sprite.texture_atlas {
                Some(atlas) => atlas.index = index,
                None => sprite.image = loose.0[index].clone(),
            }
        }
    }
}

fn scene(contender: Contender, count: usize) -> Result<Offscreen> {
    let mut app = if contender == Contender::Ours {
        let game = Game::new(Source::files("assets", [("atlas.ron", *b"()")]));
        let mut app = Offscreen::new(|plugin| plugin.with_game(game));
        app.0.add_systems(Reserve, reserve);
        app.load()?;
        app
    } else {
        let mut app = Offscreen::stock();
        app.0.add_systems(Update, animate_by_hand);
        app
    };
    let world = app.0.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME)).world_mut();
    let cells = (0..UNITS * FRAMES).map(|index| part_of_sheet(uvec2(index % FRAMES, index / FRAMES), UVec2::ONE));
    let loose: Vec<_> = cells.map(|cell| world.add_asset(cell)).collect();
    let whole = world.add_asset(part_of_sheet(UVec2::ZERO, uvec2(FRAMES, UNITS)));
    let layout = world.add_asset(TextureAtlasLayout::from_grid(UVec2::splat(SIDE), FRAMES, UNITS, None, None));

    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..count {
        let place = (vec2(random.f32(), random.f32()) - 0.5) * (VIEW.as_vec2() - ON_SCREEN);
        let mut entity = world.spawn(Transform::from_translation(place.extend(900.0 * random.f32())));
        let (unit, frame, elapsed) = (random.u32(..UNITS), random.u32(..FRAMES), FRAME_TIME.mul_f32(random.f32()));
        let index = (unit * FRAMES + frame) as usize;
        let sprite = match contender {
            Contender::Loose => Sprite::from_image(loose[index].clone()),
            Contender::OneAtlas => {
                Sprite::from_atlas_image(whole.clone(), TextureAtlas { layout: layout.clone(), index })
            }
            Contender::Ours => {
                let playback = Playback::default().starting_at(FRAME_TIME * frame + elapsed);
                entity.insert((AtlasSprite::new(format!("units/{unit}")).with_size(ON_SCREEN), playback));
                continue;
            }
        };
        let mut timer = Timer::new(FRAME_TIME, TimerMode::Repeating);
        timer.set_elapsed(elapsed);
        entity.insert((Sprite { custom_size: Some(ON_SCREEN), ..sprite }, Walking { timer, unit, frame }));
    }
    world.insert_resource(LooseFrames(loose));
    // The shaders arrive after an unknown number of frames.
    while app.draws() == 0 {}
    app.frames(SETTLING)?;
    Ok(app)
}

pub fn beside_stock(runs: usize) -> Result {
    let names = ["Bevy, loose", "Bevy, one `TextureAtlas`", "modatlas"];
    table("Animated sprites", &["sprites", "", "draw calls", "CPU ms", "÷ the better of Bevy's", "whole ms"]);
    // One sprite shows what a frame costs whatever is in it.
    for count in [1, 10_000, 100_000] {
        let [loose, atlas, ours] = [Contender::Loose, Contender::OneAtlas, Contender::Ours].map(|it| scene(it, count));
        let mut apps = [loose?, atlas?, ours?];
        let round = |_| apps.iter_mut().map(|app| app.frame_times(TIMED)).collect();
        let rounds = (0..runs).map(round).collect::<Result<Vec<Vec<FrameTimes>>>>()?;
        for (at, (name, app)) in names.into_iter().zip(&mut apps).enumerate() {
            let cpu = median(rounds.iter().map(|round| round[at].cpu));
            let ratio = median(rounds.iter().map(|round| round[at].cpu / round[0].cpu.min(round[1].cpu)));
            let whole = median(rounds.iter().map(|round| round[at].whole));
            println!("| {count} | {name} | {} | {cpu:.1} | {ratio:.2} | {whole:.0} |", app.draws());
        }
    }
    Ok(())
}
