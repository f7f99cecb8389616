//! Picking follows the visible pixels, with or without a copy of them on the CPU.

use bevy::camera::NormalizedRenderTarget;
use bevy::picking::hover::HoverMap;
use bevy::picking::pointer::{Location, PointerId, PointerLocation};
use bevy::prelude::*;
use bevy::sprite::{SpritePickingMode, SpritePickingSettings};
use bevy_modatlas::prelude::*;
use image::{Rgba, RgbaImage};

use super::art::{BACKGROUND, BLUE, Folder, GREEN, RED, is_near, plain};
use super::rig::{Rig, at};

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn the_sprite_that_is_seen_under_the_pointer_is_picked() {
    let is_visible = |x, y| (1..5).contains(&x) && (3..7).contains(&y) && (x, y) != (2, 4);
    let folder = Folder::new();
    folder.image("ring", &RgbaImage::from_fn(8, 8, |x, y| Rgba(if is_visible(x, y) { RED } else { [0; 4] })));
    folder.image("floor", &plain(8, 4, GREEN)).settings(r#"(groups: [(name: "default", filter: Nearest)])"#);
    let mut rig = Rig::loaded(&folder);
    let pointer = PointerId::Touch(1);
    let pointer_entity = rig.world().spawn(pointer).id();

    for (keep_cpu_copy, compress) in [(false, false), (true, false), (false, true), (true, true)] {
        rig.world().resource_mut::<ModAtlasSettings>().compress = compress;
        rig.world().resource_mut::<ModAtlasSettings>().keep_cpu_copy = keep_cpu_copy;
        rig.world().resource_mut::<Mods>().rebuild();
        rig.finish_build();
        let mut colors = Vec::new();
        let shot = rig.draw(|parent| {
            let large = |x, y, z| (at(x, y, z).with_scale(vec3(16.0, 16.0, 1.0)), Pickable::default());
            let ring = (AtlasSprite::new("ring"), Sprite { flip_x: true, ..default() }, large(0.0, 0.0, 1.0));
            let loose = (Sprite::from_color(Color::srgb(0.0, 0.0, 1.0), Vec2::ONE), large(8.0, -40.0, 2.0));
            colors.push((parent.spawn(ring).id(), RED));
            colors.push((parent.spawn((AtlasSprite::new("floor"), large(0.0, -32.0, 0.0))).id(), GREEN));
            colors.push((parent.spawn(loose).id(), BLUE));
        });
        // Beside the ring, on it, in its hole, on the floor, and on a stock sprite before both.
        let expected =
            [((2, 3), BACKGROUND), ((6, 3), RED), ((4, 5), RED), ((5, 4), GREEN), ((1, 5), GREEN), ((4, 6), BLUE)];
        for ((column, row), color) in expected {
            let pixel = uvec2(column, row) * 16 + 72;
            assert!(is_near(shot[(pixel.x, pixel.y)].0, color), "{pixel} isn't drawn as planned");
            let target = NormalizedRenderTarget::Image(rig.target.clone().into());
            let location = PointerLocation::new(Location { target, position: pixel.as_vec2() });
            rig.world().entity_mut(pointer_entity).insert(location);
            rig.app.update();
            let hovered = &rig.world().resource::<HoverMap>()[&pointer];
            let picked: Vec<_> =
                colors.iter().filter(|(entity, _)| hovered.contains_key(entity)).map(|(_, color)| *color).collect();
            let seen = Vec::from_iter((color != BACKGROUND).then_some(color));
            assert_eq!(picked, seen, "at {pixel}, keep_cpu_copy: {keep_cpu_copy}, compress: {compress}");
        }
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_box_is_the_untrimmed_images_and_the_mode_can_change_after_the_load() {
    let alpha = |x, y| {
        if (x, y) == (3, 3) {
            100
        } else if (2..5).contains(&x) && (2..5).contains(&y) {
            255
        } else {
            0
        }
    };
    let folder = Folder::new();
    folder.image("dot", &RgbaImage::from_fn(8, 8, |x, y| Rgba([255, 0, 0, alpha(x, y)])));
    let mut rig = Rig::new(&folder, default());
    rig.world().resource_mut::<SpritePickingSettings>().picking_mode = SpritePickingMode::BoundingBox;
    rig.finish_build();
    let dot = (AtlasSprite::new("dot"), at(0.0, 0.0, 0.0).with_scale(vec3(16.0, 16.0, 1.0)), Pickable::default());
    let (dot, pointer) = (rig.world().spawn(dot).id(), PointerId::Touch(1));
    let pointer_entity = rig.world().spawn(pointer).id();
    // Beyond the image, in what was trimmed, on an opaque texel and on a faint one.
    for (mode, expected) in [
        (SpritePickingMode::BoundingBox, [false, true, true, true]),
        (SpritePickingMode::AlphaThreshold(0.1), [false, false, true, true]),
        (SpritePickingMode::AlphaThreshold(0.5), [false, false, true, false]),
    ] {
        rig.world().resource_mut::<SpritePickingSettings>().picking_mode = mode;
        rig.finish_build();
        rig.shot();
        let picked = [8.0, 7.0, 2.0, 3.0].map(|texel| {
            let target = NormalizedRenderTarget::Image(rig.target.clone().into());
            let location = PointerLocation::new(Location { target, position: Vec2::splat(texel * 16.0 + 72.0) });
            rig.world().entity_mut(pointer_entity).insert(location);
            rig.app.update();
            rig.world().resource::<HoverMap>()[&pointer].contains_key(&dot)
        });
        assert_eq!(picked, expected, "{mode:?}");
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_trimmed_sprite_that_is_sliced_is_picked_by_its_visible_pixels() {
    let folder = Folder::new();
    let is_visible = |x, y| (3..6).contains(&x) && (3..6).contains(&y) && (x, y) != (4, 4);
    folder.image("ring", &RgbaImage::from_fn(8, 8, |x, y| Rgba(if is_visible(x, y) { RED } else { [0; 4] })));
    let mut rig = Rig::loaded(&folder);
    let sliced = Sprite { image_mode: SpriteImageMode::Sliced(default()), ..default() };
    let ring = (AtlasSprite::new("ring").with_size(Vec2::splat(128.0)), sliced, Pickable::default());
    let (ring, pointer) = (rig.world().spawn(ring).id(), PointerId::Touch(1));
    let pointer_entity = rig.world().spawn(pointer).id();
    for keep_cpu_copy in [false, true] {
        rig.world().resource_mut::<ModAtlasSettings>().keep_cpu_copy = keep_cpu_copy;
        rig.world().resource_mut::<Mods>().rebuild();
        rig.finish_build();
        rig.shot();
        let picked = [0.0, 3.0, 4.0, 5.0, 7.0].map(|texel| {
            let target = NormalizedRenderTarget::Image(rig.target.clone().into());
            let location = PointerLocation::new(Location { target, position: Vec2::splat(texel * 16.0 + 72.0) });
            rig.world().entity_mut(pointer_entity).insert(location);
            rig.app.update();
            rig.world().resource::<HoverMap>()[&pointer].contains_key(&ring)
        });
        assert_eq!(picked, [false, true, false, true, false], "keep_cpu_copy: {keep_cpu_copy}");
    }
}
