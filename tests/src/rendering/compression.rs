//! Compressed and reduced pages, as the device draws them.

use bevy::image::{CompressedImageFormatSupport, CompressedImageFormats};
use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use image::{Rgba, RgbaImage};
use modatlas::Compression;

use super::art::{BLUE, Folder, RED, assert_within, count, plain};
use super::rig::{Rig, Setup, at};

/// Smooth, with a hole, and with a stripe in a team's ramp.
fn badge(side: u32) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, y| match (x * 8 / side, y * 8 / side) {
        (0, _) | (_, 7) | (3 | 4, 3 | 4) => Rgba([0; 4]),
        (6, _) => Rgba([255, 0, 255, 255]),
        _ => Rgba([60 + (x * 100 / side) as u8, 200 - (y * 100 / side) as u8, 80, 255]),
    })
}

fn scene(rig: &mut Rig) -> RgbaImage {
    rig.draw(|parent| {
        let team = SpriteEffects::team(Color::srgb(0.2, 0.5, 0.9));
        parent.spawn((AtlasSprite::new("badge"), at(-60.0, 60.0, 0.0)));
        parent.spawn((AtlasSprite::new("far").with_size(Vec2::splat(32.0)), at(60.0, 60.0, 1.0)));
        parent.spawn((AtlasSprite::new("baked"), at(0.0, 0.0, 2.0)));
        parent.spawn((AtlasSprite::new("badge"), team, at(-60.0, -60.0, 3.0)));
        parent.spawn((AtlasSprite::new("panel").with_size(vec2(120.0, 80.0)), at(60.0, -70.0, 4.0)));
    })
}

fn rig_with_badges(folder: &Folder) -> Rig {
    folder.image("badge", &badge(64)).image("far", &badge(128)).image("panel", &badge(128));
    folder.settings(r#"(groups: [(name: "far", sprites: ["far"], mip_levels: 3)])"#).definitions(
        r##"{"badge": (team: (ramp: ["#ff00ff"])), "panel": (nine_slice: (left: 32, right: 32, top: 32, bottom: 32))}"##,
    );
    let mut rig = Rig::new(folder, Setup { settings: Some(|it| it.upload_bytes_per_frame = 2000), ..default() });
    let bake = Bake::new(Vec2::splat(64.0), |parent| _ = parent.spawn(AtlasSprite::new("badge")));
    rig.app.add_systems(Reserve, move |mut it: ResMut<Reservations>| _ = it.bake("baked", bake.clone()));
    rig.finish_build();
    rig
}

/// Each format that the adapter has is tried, and it must have BC.
#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn compressed_pages_look_as_rgba_does_in_one_draw_call() {
    let folder = Folder::new();
    let mut rig = rig_with_badges(&folder);
    let (exact, supported) = (scene(&mut rig), rig.world().resource::<CompressedImageFormatSupport>().0);
    assert!(supported.contains(CompressedImageFormats::BC));
    rig.world().resource_mut::<ModAtlasSettings>().compress = true;
    let formats = [
        (CompressedImageFormats::BC, Some(Compression::Bc7), 12),
        (CompressedImageFormats::ASTC_LDR, Some(Compression::Astc), 24),
        (CompressedImageFormats::ETC2, Some(Compression::Etc2), 40),
        (CompressedImageFormats::NONE, None, 0),
    ];
    for (feature, format, tolerance) in formats.into_iter().filter(|(feature, ..)| supported.contains(*feature)) {
        rig.world().insert_resource(CompressedImageFormatSupport(feature));
        rig.world().resource_mut::<Mods>().rebuild();
        rig.finish_build();
        assert!(rig.atlas().pages().all(|page| page.compression == format));
        assert_within(tolerance, &format!("{format:?}"), &scene(&mut rig), &exact, |_| true);
        assert_eq!(rig.draw_calls(), 1.0);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn at_half_the_quality_everything_lies_where_it_did() {
    let folder = Folder::new();
    let mut rig = rig_with_badges(&folder);
    let sharp = scene(&mut rig);
    rig.world().resource_mut::<ModAtlasSettings>().quality = Quality::Half;
    rig.finish_build();
    assert_eq!(rig.atlas().summary().unwrap().reduced[0].sprite_count, 2);
    let is_flat = |at: Vec2| {
        let pixel = |step: IVec2| {
            sharp[((at.x as i32 + step.x).clamp(0, 255) as u32, (at.y as i32 + step.y).clamp(0, 255) as u32)]
        };
        let corners = [ivec2(-2, -2), ivec2(2, -2), ivec2(-2, 2), ivec2(2, 2)].map(pixel);
        corners.iter().all(|corner| (0..3).all(|channel| corner[channel].abs_diff(corners[0][channel]) < 16))
    };
    assert_within(8, "away from edges", &scene(&mut rig), &sharp, is_flat);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn hot_reload_patches_a_compressed_atlas() {
    let folder = Folder::new();
    folder.image("a", &plain(30, 30, RED));
    let settings = |it: &mut ModAtlasSettings| (it.compress, it.hot_reload) = (true, true);
    let mut rig = Rig::loaded_with(&folder, Setup { settings: Some(settings), ..default() });
    assert_eq!(count(&rig.draw(|parent| _ = parent.spawn(AtlasSprite::new("a"))), RED), 900);
    folder.image("a", &plain(30, 30, BLUE));
    rig.until("the change shows", |rig| count(&rig.shot(), BLUE) == 900);
    assert!(rig.atlas().pages().all(|page| page.compression.is_some()));
}
