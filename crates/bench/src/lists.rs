//! What a `SpriteList` adds to a frame, and takes on the device.

use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use bevy_modatlas::prelude::*;

use crate::Result;
use crate::crowd::{self, TIMED, UNITS};
use crate::measure::{median, table};
use crate::offscreen::Offscreen;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    InView,
    /// Under a moving camera.
    Map,
}

/// What happens in every frame.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Nothing,
    /// Of 1,000 at random: their names and places.
    Some,
    SomeDepths,
    AllPlaces,
    AllDepths,
}

const SCENES: [(&str, usize, Layout, Change); 8] = [
    ("1,000,000, all in view", 1_000_000, Layout::InView, Change::Nothing),
    ("the same, and 1,000 get another name and place", 1_000_000, Layout::InView, Change::Some),
    ("the same, and those get another depth too", 1_000_000, Layout::InView, Change::SomeDepths),
    ("a map of 1,000,000, with the camera moving", 1_000_000, Layout::Map, Change::Nothing),
    ("the same, and 1,000 get another name and place", 1_000_000, Layout::Map, Change::Some),
    ("the same, and those get another depth too", 1_000_000, Layout::Map, Change::SomeDepths),
    ("100,000 moving", 100_000, Layout::InView, Change::AllPlaces),
    ("the same, and depths change in every frame", 100_000, Layout::InView, Change::AllDepths),
];

struct Player {
    random: fastrand::Rng,
    names: Vec<String>,
    /// 1 and -1 in turn, so that the sprites stay where they are.
    direction: f32,
}

impl Player {
    fn play(&mut self, list: &mut SpriteList, change: Change) {
        self.direction = -self.direction;
        let in_depth = if matches!(change, Change::SomeDepths | Change::AllDepths) { 0.7 } else { 0.0 };
        let step = vec3(0.3, 0.5, in_depth) * self.direction;
        match change {
            Change::Nothing => {}
            Change::Some | Change::SomeDepths => {
                for _ in 0..1000 {
                    let index = self.random.usize(..list.len());
                    list.set_name(index, &self.names[index % self.names.len()]);
                    list[index].translation += step;
                }
            }
            Change::AllPlaces | Change::AllDepths => {
                for (sprite, speed) in list.sprites_mut().iter_mut().zip([1.0, -1.0, 0.4, -0.3].into_iter().cycle()) {
                    sprite.translation += step * speed;
                }
            }
        }
    }
}

/// One entity is drawn beside the list, so that a frame without the list has a draw call too.
fn scene(count: usize, layout: Layout, change: Change) -> Result<Offscreen> {
    let (mut app, mut list) = (crowd::our_app()?, SpriteList::default());
    let (names, mut random): (Vec<_>, _) = ((0..UNITS).map(crowd::name).collect(), fastrand::Rng::with_seed(1));
    for index in 0..count {
        let place =
            if layout == Layout::Map { crowd::tile_place(index, count) } else { crowd::random_place(&mut random) };
        list.push(&names[random.usize(..names.len())], ListedSprite::at(place).with_phase(random.f32()));
    }
    app.0.world_mut().spawn(list);
    app.0.world_mut().spawn(AtlasSprite::new(crowd::name(0)));
    let mut player = Player { random, names, direction: 1.0 };
    let play = move |mut list: Single<&mut SpriteList>| player.play(&mut list, change);
    app.0.add_systems(Update, (play, crowd::circle_camera.run_if(move || layout == Layout::Map)));
    crowd::settle(&mut app)?;
    Ok(app)
}

fn bytes_on_device(app: &Offscreen) -> Result<f64> {
    let report = app.0.world().resource::<RenderDevice>().wgpu_device().generate_allocator_report();
    let allocations = report.ok_or("this device doesn't report its memory")?.allocations;
    Ok(allocations.iter().filter(|it| it.name.starts_with("modatlas")).map(|it| it.size as f64).sum())
}

pub fn run(runs: usize) -> Result {
    table("A list of animated sprites, beyond a frame with an empty one", &["", "CPU ms", "bytes each on the device"]);
    let mut empty = scene(0, Layout::InView, Change::Nothing)?;
    for (name, count, layout, change) in SCENES {
        let mut app = scene(count, layout, change)?;
        let round = |_| Ok(app.frame_times(TIMED)?.cpu - empty.frame_times(TIMED)?.cpu);
        let added = median((0..runs).map(round).collect::<Result<Vec<_>>>()?);
        println!("| {name} | {added:.2} | {:.0} |", (bytes_on_device(&app)? - bytes_on_device(&empty)?) / count as f64);
    }
    Ok(())
}
