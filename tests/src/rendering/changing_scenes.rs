//! Seeded random scenes that change in every frame give the pictures and the lists of a game that never batched.

use std::any::TypeId;
use std::collections::BTreeSet;

use bevy::camera::visibility::{NoFrustumCulling, RenderLayers, VisibleEntities};
use bevy::camera::{RenderTarget, Viewport};
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::sync_world::RenderEntity;
use bevy::render::view::RenderVisibleEntities;
use bevy_modatlas::prelude::*;
use image::RgbaImage;

use super::dice::{Dice, NAMES, art, assert_alike};
use super::rig::{BEVY_DRAWS_MESHES, Film, Rig, Setup};

// The lavapipe of Mesa 22 leaks half a MiB whenever it draws one of Bevy's own sprites as a mesh.
const STEPS: usize = if BEVY_DRAWS_MESHES { 14 } else { 30 };
const AT_FIRST: usize = if BEVY_DRAWS_MESHES { 25 } else { 90 };

/// The same in both games, where an entity's id isn't.
#[derive(Component, Clone, Copy)]
struct Number(usize);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Asleep;

/// What other plugins read, as numbers.
#[derive(Debug, PartialEq)]
struct Visible {
    by_component: BTreeSet<usize>,
    /// For each active camera, in the main world and in the render world.
    by_camera: Vec<[Vec<usize>; 2]>,
}

struct Stage {
    rig: Rig,
    dice: Dice,
    loose: Handle<Image>,
    cameras: [Entity; 2],
    spawned: Vec<Entity>,
}

impl Stage {
    fn spawn(&mut self) {
        let mut entity = self.rig.app.world_mut().spawn(Number(self.spawned.len()));
        self.dice.dress(&mut entity, &self.loose);
        entity.insert(self.dice.transform_at_own_depth());
        self.spawned.push(entity.id());
    }

    fn change_an_entity(&mut self) {
        let (dice, world) = (&mut self.dice, self.rig.app.world_mut());
        let number = dice.0.usize(1..self.spawned.len());
        // An earlier one, so that there is no circle.
        let parent = Some(self.spawned[dice.0.usize(..number)]).filter(|&it| world.get_entity(it).is_ok());
        let Ok(mut entity) = world.get_entity_mut(self.spawned[number]) else { return };
        if entity.contains::<Disabled>() || entity.contains::<Asleep>() {
            entity.remove::<(Disabled, Asleep)>();
            return;
        }
        match dice.0.u8(..14) {
            0 => entity.despawn(),
            1 => _ = entity.insert(Disabled),
            2 => _ = entity.insert(Asleep),
            3 | 4 => _ = entity.insert(dice.one_of([Visibility::Hidden, Visibility::Visible, Visibility::Inherited])),
            5 => parent.into_iter().for_each(|parent| _ = entity.insert(ChildOf(parent))),
            6 => _ = entity.remove::<ChildOf>(),
            7 => _ = entity.insert(RenderLayers::from_layers(dice.one_of([&[0][..], &[1], &[0, 1], &[], &[1, 70]]))),
            8 => _ = entity.remove::<(RenderLayers, NoFrustumCulling)>(),
            9 => _ = entity.insert(NoFrustumCulling),
            10 => _ = entity.insert(dice.transform_at_own_depth()),
            11 => entity.get_mut::<Transform>().unwrap().translation += dice.pair(-90.0, 90.0).extend(0.0),
            12 => {
                let (color, flip_x) = (dice.color(), dice.0.bool());
                entity.get_mut::<Sprite>().into_iter().for_each(|mut it| (it.color, it.flip_x) = (color, flip_x));
            }
            _ => {
                let name = dice.one_of(NAMES);
                entity.get_mut::<AtlasSprite>().into_iter().for_each(|mut sprite| sprite.name = name.into());
            }
        }
    }

    fn change_a_camera(&mut self) {
        let (dice, world, [main, inset]) = (&mut self.dice, self.rig.app.world_mut(), self.cameras);
        match dice.0.u8(..8) {
            0 | 1 => _ = world.entity_mut(main).insert(Transform::from_translation(dice.pair(-90.0, 90.0).extend(0.0))),
            2 => _ = world.entity_mut(main).insert(dice.projection()),
            3 => _ = world.entity_mut(inset).insert(RenderLayers::none().with(dice.one_of([0, 1, 70]))),
            4 => world.get_mut::<Camera>(inset).unwrap().is_active ^= true,
            _ => {}
        }
    }

    fn switch_the_mod(&mut self, is_on: bool) {
        let mut mods = self.rig.world().resource_mut::<Mods>();
        if is_on { mods.enable("sharp") } else { mods.disable("sharp") }.unwrap();
        self.rig.finish_build();
    }

    fn visible(&mut self) -> Visible {
        let mut sprites = self.rig.world().query_filtered::<(&Number, &ViewVisibility), With<Sprite>>();
        let (world, render_world) = (self.rig.app.world(), self.rig.app.sub_app(RenderApp).world());
        let numbers = |entities: Vec<Entity>| {
            let mut numbers: Vec<_> = entities.into_iter().map(|it| world.get::<Number>(it).unwrap().0).collect();
            numbers.sort_unstable();
            numbers
        };
        let lists = |camera: EntityRef| {
            let main = camera.get::<VisibleEntities>().unwrap();
            let rendered =
                render_world.get::<RenderVisibleEntities>(camera.get::<RenderEntity>().unwrap().id()).unwrap();
            // Where Bevy draws a sprite as a mesh, it lists it as one.
            let main = [TypeId::of::<Sprite>(), TypeId::of::<Mesh2d>()].map(|class| main.get(class));
            assert!(main.iter().all(|list| list.is_sorted()));
            let rendered = [rendered.get::<Sprite>(), rendered.get::<Mesh2d>()].into_iter().flatten();
            let rendered = rendered.flat_map(|list| list.iter_visible()).map(|(_, entity)| entity.id());
            [main.concat(), rendered.collect()].map(numbers)
        };
        let active = world.entity(self.cameras).into_iter().filter(|it| it.get::<Camera>().unwrap().is_active);
        Visible {
            by_component: sprites.iter(world).filter(|(_, it)| it.get()).map(|(number, _)| number.0).collect(),
            by_camera: active.map(lists).collect(),
        }
    }
}

fn play(seed: u64, setup: Setup) -> Vec<(Visible, RgbaImage)> {
    let folder = art();
    let mut rig = Rig::loaded_with(&folder, Setup { in_step: true, ..setup });
    let viewport = Viewport { physical_position: uvec2(140, 6), physical_size: UVec2::splat(110), ..default() };
    let inset = Camera { order: 1, viewport: Some(viewport), clear_color: ClearColorConfig::None, ..default() };
    let inset = (Camera2d, inset, RenderTarget::Image(rig.target.clone().into()), Msaa::Off, RenderLayers::layer(1));
    let (cameras, loose) = ([rig.camera, rig.world().spawn(inset).id()], rig.loose("loose"));
    let mut stage = Stage { rig, dice: Dice::new(seed), loose, cameras, spawned: Vec::new() };
    (0..AT_FIRST).for_each(|_| stage.spawn());
    stage.rig.shot();

    let mut steps: Vec<(Visible, Film)> = Vec::new();
    for step in 0..STEPS {
        if step % 12 == 8 {
            stage.switch_the_mod(step > 12);
        }
        (0..stage.dice.0.u8(..4)).for_each(|_| stage.spawn());
        (0..stage.dice.one_of([0, 2, 12, 30])).for_each(|_| stage.change_an_entity());
        stage.change_a_camera();
        if BEVY_DRAWS_MESHES {
            // That Bevy sorts a mesh by the depth that it had when it last changed.
            let world = stage.rig.world();
            world.query::<&mut Mesh2d>().iter_mut(world).for_each(|mut mesh| mesh.set_changed());
            // Its own sprites get their materials a few frames late.
            (0..3).for_each(|_| stage.rig.app.update());
        }
        let film = stage.rig.film_one_frame();
        steps.push((stage.visible(), film));
    }
    steps.into_iter().map(|(visible, film)| (visible, stage.rig.first_frame(film))).collect()
}

fn compare(first_seed: u64, setup: fn() -> Setup) {
    let scenes: u64 = std::env::var("MODATLAS_SCENES").map_or(1, |count| count.parse().unwrap());
    for seed in first_seed..first_seed + scenes {
        let stock = play(seed, Setup { settings: Some(|settings| settings.batching = false), ..setup() });
        for (step, (ours, stock)) in play(seed, setup()).into_iter().zip(stock).enumerate() {
            assert_eq!(ours.0, stock.0, "seed {seed}, step {step}");
            assert_alike(&format!("seed {seed}, step {step}"), &ours.1, &stock.1);
        }
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn frame_by_frame() {
    compare(0, Setup::default);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn within_the_limits_of_webgl2() {
    compare(1000, || Setup { webgl2: true, ..default() });
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn with_a_sparse_disabling_component() {
    compare(2000, || Setup {
        plugin: Some(|app| app.world_mut().register_disabling_component::<Asleep>()),
        ..default()
    });
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_sprite_outlasts_a_camera_that_wakes_late_and_another_plugins_say_in_its_visibility() {
    let folder = art();
    let mut rig = Rig::loaded_with(&folder, Setup { in_step: true, ..default() });
    let [seen, far] =
        [0.0, 900.0].map(|x| rig.world().spawn((AtlasSprite::new("linear"), Transform::from_xyz(x, 0.0, 0.0))).id());
    let before = rig.shot();
    rig.app.add_systems(Last, |mut camera: Single<&mut Camera>| camera.is_active = true);
    rig.app.world_mut().get_mut::<Camera>(rig.camera).unwrap().is_active = false;
    assert_alike("after the camera has woken", &rig.shot(), &before);

    rig.world().entity_mut(seen).insert(ViewVisibility::HIDDEN);
    rig.world().entity_mut(far).insert(ViewVisibility::VISIBLE);
    assert_alike("after a write", &rig.shot(), &before);
    assert!(!rig.world().get::<ViewVisibility>(far).unwrap().get());
}
