//! Nothing but a sprite's own colors shows at its edges.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use image::{Rgba, RgbaImage};

use super::art::{Folder, plain};
use super::rig::{Rig, SIDE, at};

/// Each group's name, filter and mip levels.
const GROUPS: [(&str, &str, u32); 4] =
    [("a", "Linear", 1), ("b", "Nearest", 1), ("c", "Linear", 3), ("d", "Nearest", 3)];
/// Odd, so that it fills no mip level's texels evenly.
const TILE: UVec2 = uvec2(45, 43);

/// For each group, the pixels that aren't pure green in a field of green tiles, which lie
/// among red ones on their page and are drawn over blue.
fn foreign_pixels(border: u32) -> [usize; 4] {
    let folder = Folder::new();
    let mut groups = String::new();
    for (name, filter, levels) in GROUPS {
        groups += &format!(
            r#"(name: "{name}", sprites: ["{name}/*"], filter: {filter}, mip_levels: {levels}, border: {border}),"#
        );
        for index in 0..12 {
            let color = if index % 4 == 1 { [0, 150 + 8 * index, 0, 255] } else { [255 - index, 0, 0, 255] };
            folder.image(&format!("{name}/{index:02}"), &plain(TILE.x, TILE.y, color));
        }
    }
    let mut rig = Rig::loaded(folder.settings(&format!("(groups: [{groups}])")));
    rig.world().insert_resource(ClearColor(Color::srgb(0.0, 0.0, 1.0)));
    rig.set_camera(Msaa::Sample4);

    GROUPS.map(|(name, _, levels)| {
        let least = 0.75 / (1 << (levels - 1)) as f32;
        let reach = (SIDE as f32 / least / TILE.y as f32 / 2.0) as i32 + 1;
        rig.show_in((Transform::default(), Visibility::default()), |parent| {
            for (x, y) in (-reach..=reach).flat_map(|x| (-reach..=reach).map(move |y| (x, y))) {
                let place = (ivec2(x, y) * TILE.as_ivec2()).as_vec2();
                let name = format!("{name}/{:02}", 1 + 4 * (x + y).rem_euclid(3));
                parent.spawn((AtlasSprite::new(name), at(place.x, place.y, 0.0)));
            }
        });
        let views = [(least, 0.37, -0.81), (least * 1.21, 1.9, 0.13), (1.0, 0.25, 0.6), (2.7, -0.43, 0.29)];
        let foreign = views.map(|(zoom, x, y)| {
            let projection = OrthographicProjection { scale: 1.0 / zoom, ..OrthographicProjection::default_2d() };
            rig.set_camera((Projection::Orthographic(projection), at(x, y, 0.0)));
            rig.shot().pixels().filter(|&&Rgba([red, green, blue, _])| red > 0 || blue > 0 || green < 150).count()
        });
        foreign.iter().sum()
    })
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn opaque_tiles_show_no_foreign_color_down_to_the_documented_zoom() {
    assert_eq!(foreign_pixels(1), [0; 4]);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn the_same_tiles_show_foreign_color_with_no_border() {
    let foreign = foreign_pixels(0);
    assert!(foreign.iter().all(|&pixels| pixels > 0), "{foreign:?}");
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_dark_sprite_whose_hidden_texels_were_white_has_no_halo() {
    const DARK: u8 = 40;
    let is_inside = |x: u32, y: u32| uvec2(x, y).as_vec2().distance(Vec2::splat(20.0)) < 13.0;
    let disc = RgbaImage::from_fn(41, 41, |x, y| {
        Rgba(if is_inside(x, y) { [DARK, DARK, DARK, 255] } else { [255, 255, 255, 0] })
    });
    let folder = Folder::new();
    folder.image("disc", &disc).image("far", &disc).image("snow", &plain(9, 9, [255; 4]));
    folder.settings(r#"(groups: [(name: "mipped", sprites: ["far", "snow"], mip_levels: 4)])"#);
    let mut rig = Rig::loaded(&folder);
    rig.world().insert_resource(ClearColor(Color::BLACK));
    rig.set_camera(Msaa::Sample4);
    let place =
        |x: f32, zoom: f32| at(x, 0.3, 0.0).with_scale(Vec3::splat(zoom)).with_rotation(Quat::from_rotation_z(0.4));
    let brightest = |shot: RgbaImage| shot.pixels().map(|pixel| pixel[0]).max().unwrap();

    let packed = rig.draw(|parent| {
        parent.spawn((AtlasSprite::new("disc"), place(-60.0, 3.3)));
        for (x, zoom) in [(30.0, 1.7), (70.4, 0.45), (90.7, 0.2), (110.2, 0.1)] {
            parent.spawn((AtlasSprite::new("far"), place(x, zoom)));
        }
    });
    assert!(brightest(packed).abs_diff(DARK) <= 1);
    let image = rig.loose("disc");
    let loose = rig.draw(|parent| _ = parent.spawn((Sprite::from_image(image), place(0.0, 3.3))));
    assert!(brightest(loose) > 2 * DARK, "the loose image has the halo");
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn hex_tiles_that_keep_their_coverage_leave_no_seam_from_afar() {
    let is_inside = |x: u32, y: u32| {
        let from_center = (uvec2(x, y).as_vec2() + 0.5 - 36.0).abs();
        from_center.x + from_center.y / 2.0 < 36.0
    };
    let hex = RgbaImage::from_fn(72, 72, |x, y| Rgba([0, 255, 0, if is_inside(x, y) { 255 } else { 0 }]));
    let folder = Folder::new();
    folder.image("kept", &hex).image("faded", &hex).settings(
        r#"(groups: [
            (name: "kept", sprites: ["kept"], filter: Linear, mip_levels: 5, keep_coverage: true),
            (name: "faded", sprites: ["faded"], filter: Linear, mip_levels: 5),
        ])"#,
    );
    let mut rig = Rig::loaded(&folder);
    rig.world().insert_resource(ClearColor(Color::srgb(1.0, 0.0, 0.0)));
    let projection = OrthographicProjection { scale: 6.7, ..OrthographicProjection::default_2d() };
    rig.set_camera(Projection::Orthographic(projection));
    let [kept, faded] = ["kept", "faded"].map(|name| {
        let shot = rig.draw(|parent| {
            for (column, row) in (-18..=18).flat_map(|column| (-14..=14).map(move |row| (column, row))) {
                let place = ivec2(column * 54, row * 72 + (column & 1) * 36).as_vec2();
                parent.spawn((AtlasSprite::new(name), at(place.x, place.y, 0.0)));
            }
        });
        shot.pixels().filter(|pixel| pixel[0] > 48).count() as f32 / (SIDE * SIDE) as f32
    });
    assert!(kept < 0.005 && faded > 0.1, "the background shows in {kept} and {faded} of the pixels");
}
