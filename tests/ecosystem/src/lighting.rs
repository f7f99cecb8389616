//! bevy_firefly takes a twin page as a sprite's normal map.

use std::any::TypeId;

use bevy::camera::visibility::{VisibilitySystems, VisibleEntities};
use bevy::image::ImageLoaderSettings;
use bevy::prelude::*;
use bevy_firefly::prelude::*;
use bevy_modatlas::prelude::*;
use image::imageops::crop_imm;
use image::{Rgba, RgbaImage};

use crate::art::{Folder, assert_same, noise};
use crate::rig::{Rig, Setup, at};

/// As in the guide.
fn follow_pages(atlas: Res<ModAtlas>, mut sprites: Query<(&Sprite, &mut NormalMap), Changed<Sprite>>) {
    for (sprite, mut normals) in &mut sprites {
        if let Some(twin) = atlas.pages().find(|page| page.image == sprite.image).and_then(|page| page.map("normal")) {
            *normals = NormalMap::from_image(twin.clone());
        }
    }
}

/// That crate lists its lights in no order with Bevy's clearing of the list, and so may lose them, also without our plugin.
fn keep_the_light(light: Single<Entity, With<PointLight2d>>, mut seen: Single<&mut VisibleEntities>) {
    *seen.get_mut(TypeId::of::<PointLight2d>()) = vec![*light];
}

#[test]
fn a_trimmed_frame_is_lit_as_its_own_two_images_would_be() {
    let is_inside = |x: u32, y: u32| (9..50).contains(&(x % 64)) && (14..60).contains(&y);
    let color = RgbaImage::from_fn(128, 64, |x, y| Rgba(if is_inside(x, y) { [255; 4] } else { [0; 4] }));
    let mut normals = noise(128, 64, 1);
    normals.pixels_mut().for_each(|texel| texel[2] = 200);
    let folder = Folder::new();
    folder.image("a", &color).image("a_n", &normals).settings(r#"(groups: [(name: "default", filter: Nearest)])"#);
    folder.definitions(r#"{"a": (strip: Horizontal, maps: {"normal": (from: "a_n", kind: Normal)})}"#);
    folder.image("second", &crop_imm(&color, 64, 0, 64, 64).to_image());
    folder.image("second_n", &crop_imm(&normals, 64, 0, 64, 64).to_image());

    let plugin = |app: &mut App| {
        app.add_plugins(FireflyPlugin).add_systems(PostUpdate, follow_pages.after(ModAtlasSystems::Draw));
        app.add_systems(PostUpdate, keep_the_light.after(VisibilitySystems::CheckVisibility));
    };
    let mut rig = Rig::new(&folder, Setup { nearest: true, plugin: Some(plugin), ..default() });
    rig.set_camera(FireflyConfig { normal_mode: NormalMode::Simple, ..default() });
    // That crate panics in a frame with no light.
    rig.world().spawn((PointLight2d { radius: 300.0, ..default() }, at(80.0, 0.0, 30.0)));
    rig.finish_build();
    let as_data = |settings: &mut ImageLoaderSettings| settings.is_srgb = false;
    let own = rig.world().resource::<AssetServer>().load_builder().with_settings(as_data).load("images/second_n.png");
    let second = rig.loose("second");
    rig.settle(std::slice::from_ref(&own));

    let unshaped = rig.draw(|parent| _ = parent.spawn(Sprite::from_image(second.clone())));
    let expected = rig.draw(|parent| _ = parent.spawn((Sprite::from_image(second), NormalMap::from_image(own))));
    assert!(expected != unshaped);
    let named =
        rig.draw(|parent| _ = parent.spawn((AtlasSprite::new("a").with_frame(1), NormalMap::from_image(default()))));
    assert_same("from a twin page", &named, &expected);
}
