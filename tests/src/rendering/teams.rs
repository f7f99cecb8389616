//! A team's colour, given as it is drawn, looks as the edit `TeamColor` does.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use image::{Rgba, RgbaImage};

use super::art::{Folder, assert_same, assert_within, figure};
use super::rig::{Rig, Setup, at};

const TEAM: Color = Color::srgb_u8(0x30, 0x90, 0xe0);
const RAMP: [[u8; 3]; 3] = [[255, 0, 255], [160, 0, 160], [70, 0, 70]];

/// Two frames, side by side.
fn unit(scale: u32) -> RgbaImage {
    let frames = [figure(scale, 0), figure(scale, 3)];
    RgbaImage::from_fn(48 * scale, 20 * scale, |x, y| {
        let Rgba([red, green, blue, alpha]) = frames[(x / scale / 24) as usize][(x % (24 * scale), y)];
        let is_cloth = alpha == 255 && (10..14).contains(&(y / scale));
        let [red, green, blue] = if is_cloth { RAMP[(x / scale) as usize % 3] } else { [red, green, blue] };
        Rgba([red, green, blue, alpha])
    })
}

/// `masked` and `ramped`, and each with `/copy` for what the edit makes of it.
fn army(group: &str) -> Folder {
    let mask = RgbaImage::from_fn(48, 20, |x, y| match (x % 24 + x / 24, y) {
        (6..10, 8..13) => Rgba([255; 4]),
        (10..13, 9..16) => Rgba([200, 200, 200, 150]),
        _ => Rgba([0; 4]),
    });
    let folder = Folder::new();
    folder.image("unit", &unit(1)).image("mask", &mask).settings(&format!(r#"(groups: [(name: "default", {group})])"#));
    folder.definitions(
        r##"{
        "unit": (grid: (frame: (24, 20))),
        "mask": (grid: (frame: (24, 20))),
        "masked": (from: "unit", team: (mask: "mask")),
        "masked/copy": (from: "unit", trim: false, edits: [TeamColor(color: "#3090e0", mask: "mask")]),
        "ramped": (from: "unit", team: (ramp: ["#ff00ff", "#a000a0", "#460046"])),
        "ramped/copy": (from: "unit", trim: false, edits: [TeamColor(color: "#3090e0", ramp: ["#ff00ff", "#a000a0", "#460046"])]),
    }"##,
    );
    folder
}

/// Both frames of both kinds, plain and flipped, at each of `zooms`.
fn parade(rig: &mut Rig, suffix: &str, effects: SpriteEffects, zooms: &[f32]) -> RgbaImage {
    rig.draw(|parent| {
        for (row, &zoom) in (0u8..).zip(zooms) {
            for (column, name) in (0u8..).zip(["masked", "masked", "ramped", "ramped"]) {
                let place = at(f32::from(column) * 58.0 - 87.13, f32::from(row) * 48.0 - 90.21, 0.0);
                let sprite = Sprite { flip_x: row % 2 == 1, color: Color::srgb(1.0, 0.9, 0.95), ..default() };
                let named = AtlasSprite::new(format!("{name}{suffix}")).with_frame(column.into());
                parent.spawn((named, sprite, effects, place.with_scale(vec3(zoom, zoom, 1.0))));
            }
        }
    })
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_mask_and_a_ramp_equal_the_edit_with_either_filter_and_under_an_hd_pack() {
    const ZOOMS: [f32; 4] = [0.7, 1.0, 2.0, 3.3];
    for (group, has_hd_pack) in [("filter: Nearest", false), ("filter: Linear", false), ("filter: Linear", true)] {
        let folder = army(group);
        if has_hd_pack {
            folder.mod_image("sharp", "unit", &unit(2));
        }
        let mut rig = Rig::loaded_with(&folder, Setup { webgl2: true, ..default() });
        let copies = parade(&mut rig, "/copy", default(), &ZOOMS);
        let colored = parade(&mut rig, "", SpriteEffects::team(TEAM), &ZOOMS);
        assert_same(&format!("{group}, HD: {has_hd_pack}"), &colored, &copies);
        assert_eq!(rig.draw_calls(), 1.0);
        assert_ne!(parade(&mut rig, "", default(), &ZOOMS), copies);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn from_afar_the_color_is_near_the_edits() {
    const ZOOMS: [f32; 4] = [0.25, 0.4, 0.5, 0.8];
    let folder = army("filter: Linear, mip_levels: 3");
    let mut rig = Rig::loaded(&folder);
    let copies = parade(&mut rig, "/copy", default(), &ZOOMS);
    let error =
        |shot: RgbaImage| -> u32 { shot.iter().zip(copies.iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum() };
    let [colored, plain] =
        [SpriteEffects::team(TEAM), default()].map(|effects| error(parade(&mut rig, "", effects, &ZOOMS)));
    assert!(colored * 5 < plain, "{colored} against {plain} with no team");
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_node_takes_its_teams_color_and_follows_a_change() {
    let folder = army("filter: Linear");
    let mut rig = Rig::loaded(&folder);
    let mut nodes = Vec::new();
    let mut draw = |rig: &mut Rig, suffix: &str, effects: SpriteEffects| {
        rig.draw_ui(|parent| {
            let each = (0..).zip(["masked", "masked", "ramped", "ramped"]).map(|(frame, name)| {
                let named = AtlasNode::new(format!("{name}{suffix}")).with_frame(frame);
                parent.spawn((named, Node { width: px(72), ..default() }, effects)).id()
            });
            nodes = each.collect();
        })
    };
    let (plain, copies) = (draw(&mut rig, "", default()), draw(&mut rig, "/copy", default()));
    assert_ne!(draw(&mut rig, "", SpriteEffects::team(Color::BLACK)), copies);
    for (team, expected) in [(Some(TEAM), &copies), (None, &plain)] {
        nodes.iter().for_each(|&node| rig.world().get_mut::<SpriteEffects>(node).unwrap().team = team);
        assert_within(2, &format!("{team:?}"), &rig.shot(), expected, |_| true);
    }
}
