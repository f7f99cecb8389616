//! A `SpriteList` looks like an entity for each of its sprites.

use std::time::Duration;

use bevy::camera::visibility::{NoFrustumCulling, RenderLayers};
use bevy::prelude::*;
use bevy::reflect::serde::{ReflectDeserializer, ReflectSerializer};
use bevy::time::TimeUpdateStrategy;
use bevy_modatlas::prelude::*;
use image::RgbaImage;
use serde::de::DeserializeSeed;

use super::art::{BLUE, Folder, GREEN, RED, assert_same, count, figure, is_near, plain};
use super::dice::Dice;
use super::rig::{Rig, Setup, at};

const NAMES: [&str; 7] = ["still", "loop", "once", "pong", "variants", "own", "unknown"];

fn art() -> Folder {
    let strip = |scale: u32, seed: u64| {
        let frames = [0, 1, 2, 3].map(|frame| figure(scale, seed + frame));
        RgbaImage::from_fn(96 * scale, 20 * scale, |x, y| frames[(x / 24 / scale) as usize][(x % (24 * scale), y)])
    };
    let folder = Folder::new();
    (0..).step_by(5).zip(&NAMES[1..6]).for_each(|(seed, name)| _ = folder.image(name, &strip(1, seed)));
    folder.image("still", &figure(1, 40)).mod_image("sharp", "loop", &strip(2, 50));
    folder.settings(r#"(groups: [(name: "own", sprites: ["own"], output: Image)])"#).definitions(
        r#"{
            "loop": (grid: (frame: (24, 20)), fps: 10, anchor: (0.2, -0.4)),
            "once": (grid: (frame: (24, 20)), fps: 2, play: Once),
            "pong": (grid: (frame: (24, 20)), fps: 5, play: PingPong),
            "variants": (grid: (frame: (24, 20))),
            "own": (grid: (frame: (24, 20)), fps: 10),
        }"#,
    );
    folder
}

/// Its clock moves only when the test has it.
fn rig(folder: &Folder, setup: Setup) -> Rig {
    let mut rig = Rig::new(folder, Setup { in_step: true, ..setup });
    rig.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    rig.finish_build();
    rig
}

/// Its times lie between the frames' changes.
fn random_sprite(dice: &mut Dice) -> ListedSprite {
    let mut sprite = ListedSprite::at(dice.pair(-300.0, 300.0).round().extend(dice.0.f32() * 9.0))
        .with_color(dice.color())
        .with_flip(dice.0.bool(), dice.0.bool())
        .with_phase(f32::from(dice.0.u8(..12)) * 0.1 + 0.05)
        .with_rotation(dice.one_of([0.0, 0.0, 0.7, -2.0]));
    (sprite.frame, sprite.is_visible) = (dice.one_of([None, None, Some(1), Some(6)]), dice.0.u8(..10) > 0);
    sprite
}

fn change(list: &mut SpriteList, dice: &mut Dice) {
    let index = dice.0.usize(..list.len());
    match dice.0.u8(..5) {
        0 => _ = list.push(dice.one_of(NAMES), random_sprite(dice)),
        1 => _ = list.swap_remove(index),
        2 => list.set_name(index, dice.one_of(NAMES)),
        3 => list[index].translation += dice.pair(-40.0, 40.0).round().extend(0.0),
        _ => list[index] = random_sprite(dice),
    }
}

/// With the list on a layer that no camera sees, and entities in its place.
fn shot_of_entities(rig: &mut Rig, entity: Entity) -> RgbaImage {
    let mut listed = rig.world().entity_mut(entity);
    let (list, transform) = (listed.get::<SpriteList>().unwrap().clone(), *listed.get::<Transform>().unwrap());
    listed.insert(RenderLayers::layer(5));
    let now = rig.world().resource::<Time<Virtual>>().elapsed();
    rig.show_in((transform, Visibility::default()), |parent| {
        for (index, it) in list.sprites().iter().enumerate().filter(|(_, it)| it.is_visible) {
            let mut sprite = AtlasSprite::new(list.name(index).unwrap().to_owned());
            sprite.frame = it.frame.map(usize::from);
            parent.spawn((
                sprite,
                // Bevy culls some that are both turned and stretched while they still show.
                NoFrustumCulling,
                Playback::default().starting_at(now + Duration::from_secs_f64(it.phase)),
                Sprite { color: it.color.into(), flip_x: it.flip_x, flip_y: it.flip_y, ..default() },
                Transform::from_translation(it.translation).with_rotation(Quat::from_rotation_z(it.rotation)),
            ));
        }
    });
    let shot = rig.shot();
    rig.show_in((), |_| {});
    rig.world().entity_mut(entity).remove::<RenderLayers>();
    shot
}

fn compare_with_entities(setup: Setup) {
    let (folder, mut dice) = (art(), Dice::new(1));
    let (mut rig, mut list) = (rig(&folder, setup), SpriteList::default());
    (0..900).for_each(|_| _ = list.push(dice.one_of(NAMES), random_sprite(&mut dice)));
    let entity = rig.world().spawn(list).id();
    for _ in 0..60 {
        let place = dice.pair(-200.0, 200.0).round();
        rig.world().spawn((AtlasSprite::new("still"), at(place.x, place.y, dice.0.f32() * 9.0)));
    }
    rig.shot();
    for round in 0..7 {
        if round == 3 {
            rig.world().resource_mut::<Mods>().disable("sharp").unwrap();
            rig.finish_build();
        }
        // Only the last frame is compared, since making the entities has the view forget the list.
        for _ in 0..5 {
            rig.app.update();
            let mut listed = rig.world().entity_mut(entity);
            let mut list = listed.get_mut::<SpriteList>().unwrap();
            (0..dice.one_of([1, 30, 300])).for_each(|_| change(&mut list, &mut dice));
            match dice.0.u8(..8) {
                0 => list.sprites_mut().iter_mut().for_each(|sprite| sprite.translation.x += 7.0),
                1 => {
                    _ = listed.insert(at(9.0, -20.0, dice.0.f32()).with_scale(vec3(dice.one_of([1.0, -2.0]), 1.0, 1.0)))
                }
                2 => list.retain(|sprite| sprite.translation.x % 20.0 != 0.0),
                3..5 => rig.set_camera(Transform::from_translation(dice.pair(-90.0, 90.0).round().extend(0.0))),
                _ => rig.world().resource_mut::<Time<Virtual>>().advance_by(Duration::from_millis(100)),
            }
        }
        let film = rig.film_one_frame();
        let listed = rig.first_frame(film);
        assert_eq!(rig.draw_calls(), 1.0);
        let expected = shot_of_entities(&mut rig, entity);
        // The device works out a turned sprite's corners itself, so a pixel on its very edge may fall otherwise.
        let wrong = listed.pixels().zip(expected.pixels()).filter(|(ours, other)| !is_near(ours.0, other.0)).count();
        assert!(wrong <= 8, "round {round}: {wrong} pixels differ");
        assert!(count(&expected, super::art::BACKGROUND) < 60_000, "too little was drawn");
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn through_random_changes_and_a_mod_switch() {
    compare_with_entities(Setup::default());
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn within_the_limits_of_webgl2() {
    compare_with_entities(Setup { webgl2: true, ..default() });
}

fn squares() -> Folder {
    let folder = Folder::new();
    folder.image("red", &plain(8, 8, RED)).image("green", &plain(8, 8, GREEN)).image("blue", &plain(8, 8, BLUE));
    folder
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_few_changes_all_over_a_large_map_show_in_the_next_frame() {
    let folder = squares();
    let (mut rig, mut map) = (rig(&folder, Setup::default()), SpriteList::default());
    // The 32 × 32 tiles that are in view lie far apart in the list.
    for index in 0..1024 * 100 {
        let tile = vec2((index / 100 % 32) as f32, (index / 3200) as f32) * 8.0 - 124.0;
        map.push("red", ListedSprite::at((tile + (index % 100) as f32 * 1000.0).extend(0.0)));
    }
    let entity = rig.world().spawn(map).id();
    assert_eq!(count(&rig.shot(), RED), 1024 * 64);
    let mut map = rig.world().get_mut::<SpriteList>(entity).unwrap();
    (0..1024).step_by(4).for_each(|tile| map.set_name(tile * 100, "green"));
    let film = rig.film_one_frame();
    let shot = rig.first_frame(film);
    assert_eq!([RED, GREEN].map(|color| count(&shot, color)), [768 * 64, 256 * 64]);

    rig.world().entity_mut(entity).insert(Visibility::Hidden);
    assert_eq!(count(&rig.shot(), RED), 0);
    rig.world().entity_mut(entity).insert(Visibility::Visible);
    rig.world().resource_mut::<ModAtlasSettings>().batching = false;
    assert_same("without batching", &rig.shot(), &shot);

    // The heap is then made anew, with what is left.
    rig.world().resource_mut::<ModAtlasSettings>().batching = true;
    rig.world().spawn((AtlasSprite::new("blue"), at(0.0, 0.0, 1.0)));
    rig.world().spawn((Text2d::new("."), at(0.0, 90.0, 1.0)));
    rig.shot();
    rig.world().despawn(entity);
    let film = rig.film();
    assert!(rig.end_film(film).iter().all(|frame| [RED, BLUE].map(|color| count(frame, color)) == [0, 64]));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn the_sprite_at_a_point_is_the_one_whose_pixel_shows_there() {
    let (folder, mut dice) = (Folder::new(), Dice::new(2));
    let colors = [RED, GREEN, BLUE];
    for (name, color) in (0..).zip(colors) {
        let shape = |x, y| image::Rgba(if x > 4 && y > x / 2 { color } else { [0; 4] });
        folder.image(&name.to_string(), &RgbaImage::from_fn(40, 30, shape));
    }
    let (mut rig, mut list) = (rig(&folder, Setup { nearest: true, ..default() }), SpriteList::default());
    for index in 0..90 {
        let place = dice.pair(-120.0, 120.0).round().extend(f32::from(dice.0.u8(..3)));
        let sprite = ListedSprite::at(place).with_flip(dice.0.bool(), dice.0.bool());
        list.push(&(index % 3).to_string(), sprite.with_rotation(dice.one_of([0.0, std::f32::consts::FRAC_PI_2])));
    }
    let entity = rig.world().spawn(list).id();
    let shot = rig.shot();
    let list = rig.app.world().get::<SpriteList>(entity).unwrap();
    for (x, y, pixel) in shot.enumerate_pixels().step_by(7) {
        let found = list.index_at(vec2(x as f32 - 127.5, 127.5 - y as f32), rig.atlas());
        assert_eq!(found.map(|index| index % 3), colors.iter().position(|&it| is_near(it, pixel.0)), "at {x}, {y}");
    }

    let (atlas, far) = (rig.atlas().clone(), vec2(9000.0, 0.0));
    let mut list = rig.world().get_mut::<SpriteList>(entity).unwrap();
    list[7] = ListedSprite::at(far.extend(0.0));
    list.set_name(7, "new to the list");
    assert_eq!(list.index_at(far, &atlas), Some(7));
    list[7].color.alpha = 0.0;
    assert_eq!(list.index_at(far, &atlas), None);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_list_shows_what_a_scene_or_a_late_system_has_put_in_it_beside_a_sprite_that_is_out_of_view() {
    let row = |names: &[&str]| {
        let mut list = SpriteList::default();
        (0..)
            .zip(names)
            .for_each(|(at, name)| _ = list.push(name, ListedSprite::at(vec3(at as f32 * 10.0 - 500.0, 0.0, 0.0))));
        list
    };
    let next_frame = |rig: &mut Rig| {
        let film = rig.film_one_frame();
        let shot = rig.first_frame(film);
        [RED, GREEN].map(|color| count(&shot, color) / 64)
    };
    let folder = squares();
    let mut rig = rig(&folder, Setup::default());
    let entity = rig.world().spawn((row(&["green"; 3]), AtlasSprite::new("blue"), at(500.0, 0.0, 0.0))).id();
    rig.shot();
    assert_eq!(next_frame(&mut rig), [0, 3]);

    let registry = rig.world().resource::<AppTypeRegistry>().clone();
    let saved = ron::to_string(&ReflectSerializer::new(&row(&["red", "green"]), &registry.read())).unwrap();
    let loaded = ReflectDeserializer::new(&registry.read())
        .deserialize(&mut ron::Deserializer::from_str(&saved).unwrap())
        .unwrap();
    rig.world().get_mut::<SpriteList>(entity).unwrap().apply(&*loaded);
    assert_eq!(next_frame(&mut rig), [1, 1]);

    rig.app.add_systems(Last, move |mut list: Single<&mut SpriteList>| **list = row(&["green", "red", "red"]));
    assert_eq!(next_frame(&mut rig), [2, 1]);
}
