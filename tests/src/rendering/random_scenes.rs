//! Seeded random scenes look the same through our batches as through Bevy's.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{CompositingSpace, Hdr, RenderTarget, Viewport};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::dice::{Dice, NAMES, art, assert_alike};
use super::rig::{Rig, Setup, at};

/// Each camera draws a few scenes, since its pipelines are what takes time.
fn compare(setup: Setup, cameras: &[(&str, fn(&mut EntityWorldMut))]) {
    let folder = art();
    let mut rig = Rig::loaded_with(&folder, setup);
    let loose = rig.loose("loose");
    let scenes: u64 = std::env::var("MODATLAS_SCENES").map_or(3, |count| count.parse().unwrap());
    for (first_seed, (name, configure)) in (0..).step_by(1000).zip(cameras) {
        let (target, viewport) = (RenderTarget::Image(rig.target.clone().into()), UVec2::splat(110));
        let viewport = Some(Viewport { physical_position: uvec2(140, 6), physical_size: viewport, ..default() });
        let inset = Camera { order: 1, viewport, clear_color: ClearColorConfig::None, ..default() };
        let (earlier, world) = (rig.camera, rig.world());
        world.despawn(earlier);
        let cameras = [(Camera::default(), 0), (inset, 1)].map(|(camera, layer)| {
            let mut camera = world.spawn((Camera2d, camera, target.clone(), Msaa::Off, RenderLayers::layer(layer)));
            configure(&mut camera);
            camera.id()
        });
        rig.camera = cameras[0];
        for seed in first_seed..first_seed + scenes {
            let mut dice = Dice::new(seed);
            rig.set_camera(dice.projection());
            let ours = rig.draw(|parent| (0..70).for_each(|_| dice.dress(&mut parent.spawn_empty(), &loose)));
            let our_draws = rig.draw_calls();
            assert_alike(&format!("{name}, seed {seed}"), &ours, &rig.stock_shot());
            assert!(our_draws < rig.draw_calls(), "both were drawn the same way");
        }
        rig.world().despawn(cameras[1]);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn with_every_kind_of_camera() {
    compare(
        Setup::default(),
        &[
            ("plain", |_| {}),
            ("MSAA", |camera| _ = camera.insert(Msaa::Sample4)),
            ("HDR", |camera| _ = camera.insert((Hdr, Tonemapping::AcesFitted))),
            ("tonemapping", |camera| _ = camera.insert((Tonemapping::Reinhard, DebandDither::Enabled))),
            ("sRGB", |camera| _ = camera.insert(CompositingSpace::Srgb)),
            ("Oklab", |camera| _ = camera.insert((Hdr, CompositingSpace::Oklab))),
        ],
    );
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn within_the_limits_of_webgl2_and_with_no_render_thread() {
    compare(Setup { webgl2: true, in_step: true, nearest: true, ..default() }, &[("plain", |_| {})]);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn once_the_shader_has_every_effect() {
    let plugin = |app: &mut App| {
        let clear = SpriteEffects::default().with_grayscale(1.0).with_outline(Color::NONE, 1.0).with_additive(true);
        let sprite = Sprite::from_color(Color::NONE, Vec2::ONE);
        app.world_mut().spawn((sprite, clear, RenderLayers::from_layers(&[0, 1])));
    };
    compare(
        Setup { plugin: Some(plugin), ..default() },
        &[("plain", |_| {}), ("HDR", |camera| _ = camera.insert(Hdr))],
    );
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn in_a_bake() {
    let folder = art();
    let mut rig = Rig::loaded(&folder);
    let loose = rig.loose("loose");
    let [ours, stock] = [true, false].map(|batching| {
        rig.world().resource_mut::<ModAtlasSettings>().batching = batching;
        let loose = loose.clone();
        let bake = Bake::new(Vec2::splat(250.0), move |parent| {
            let mut dice = Dice::new(5);
            for index in 0..40 {
                let (name, transform) = (NAMES[index % 6], dice.transform());
                parent.spawn((
                    AtlasSprite::new(name),
                    transform.with_translation(transform.translation.with_z(index as f32)),
                ));
            }
            parent.spawn((Sprite::from_image(loose.clone()), at(0.0, 0.0, 20.5)));
            parent.spawn((Text2d::new("Iron 7"), at(0.0, 30.0, 30.5)));
        });
        rig.world().resource_mut::<LateSprites>().bake("baked", bake);
        rig.finish_build();
        rig.draw(|parent| _ = parent.spawn(AtlasSprite::new("baked")))
    });
    assert_alike("the bake", &ours, &stock);
}
