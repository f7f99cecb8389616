//! What acts on the untrimmed image: a sprite's `rect`, a tile's box, and a node's `visual_box`.

use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy::ui::VisualBox;
use bevy_modatlas::prelude::*;
use image::imageops::crop_imm;

use super::art::{Folder, GREEN, assert_same, count, figure, noise, plain};
use super::rig::{Rig, Setup, at};

fn nearest(folder: &Folder) -> Rig {
    folder.settings(r#"(groups: [(name: "default", filter: Nearest)])"#);
    Rig::loaded_with(folder, Setup { nearest: true, ..default() })
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_sprites_rect_is_a_part_of_the_untrimmed_image_and_stays_the_games() {
    let folder = Folder::new();
    let mut rig = nearest(folder.image("figure", &figure(1, 1)));
    let image = rig.loose("figure");
    let rects = [(0, 0, 12, 20), (6, 10, 24, 14), (5, 9, 11, 15), (0, 0, 24, 4)];
    let scene = move || {
        (0u8..).zip(rects).flat_map(|(column, (left, top, right, bottom))| {
            (0u8..3).map(move |row| {
                let rect = Some(URect::new(left, top, right, bottom).as_rect());
                let place = at(f32::from(column) * 60.0 - 90.0, f32::from(row) * 70.0 - 70.0, 0.0);
                let anchor = if row == 2 { Anchor::BOTTOM_LEFT } else { Anchor::CENTER };
                (
                    Sprite { rect, flip_x: row == 1, flip_y: row == 2, ..default() },
                    anchor,
                    place.with_scale(Vec3::splat(2.0)),
                )
            })
        })
    };
    let loose = rig.draw(|parent| {
        for (sprite, anchor, place) in scene() {
            parent.spawn((Sprite { image: image.clone(), ..sprite }, anchor, place));
        }
    });
    let packed = rig.draw(|parent| {
        for (sprite, anchor, place) in scene() {
            parent.spawn((AtlasSprite::new("figure").with_anchor(anchor), sprite, place));
        }
    });
    assert_same("cropped", &packed, &loose);
    assert_same("with no batching", &rig.stock_shot(), &loose);
    rig.app.add_systems(Update, move |sprites: Query<&Sprite>| {
        assert!(sprites.iter().all(|sprite| scene().any(|(asked, ..)| asked.rect == sprite.rect)));
    });
    rig.app.update();
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_tile_that_is_larger_than_its_box_is_cut_and_not_squashed() {
    let (folder, tile) = (Folder::new(), noise(40, 40, 0));
    let mut rig = nearest(folder.image("tile", &tile));
    for size in [uvec2(100, 12), uvec2(12, 100), uvec2(20, 20)] {
        let sprite = AtlasSprite::new("tile").with_size(size.as_vec2()).with_fill(Fill::Tile);
        let shot = rig.draw(|parent| _ = parent.spawn(sprite));
        let drawn = crop_imm(&shot, 128 - size.x / 2, 128 - size.y / 2, size.x, size.y).to_image();
        assert!(drawn.enumerate_pixels().all(|(x, y, pixel)| *pixel == tile[(x % 40, y % 40)]), "in {size}");
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_node_covers_its_visual_box() {
    let folder = Folder::new();
    folder.image("panel", &plain(24, 24, GREEN)).image("figure", &figure(1, 0));
    let mut rig = nearest(folder.definitions(r#"{"panel": (nine_slice: (left: 8, right: 8, top: 8, bottom: 8))}"#));
    let image = rig.loose("figure");
    let boxes =
        [(VisualBox::BorderBox, 200 * 100), (VisualBox::PaddingBox, 192 * 92), (VisualBox::ContentBox, 152 * 52)];
    for (visual_box, covered) in boxes {
        let node = Node { width: px(200), height: px(100), padding: px(20).all(), border: px(4).all(), ..default() };
        let asked = ImageNode { visual_box, ..default() };
        let panel = rig.draw_ui(|parent| _ = parent.spawn((node.clone(), asked.clone(), AtlasNode::new("panel"))));
        assert_eq!(count(&panel, GREEN), covered, "{visual_box:?}");

        // Each box is a whole multiple of the figure's size.
        let node = Node { width: px(192), height: px(160), padding: UiRect::axes(px(12), px(10)), ..node };
        let node = Node { border: node.padding, ..node };
        let stretched = AtlasNode::new("figure").with_fill(Fill::Stretch);
        let packed = rig.draw_ui(|parent| _ = parent.spawn((node.clone(), asked.clone(), stretched)));
        let loose = ImageNode { image: image.clone(), image_mode: NodeImageMode::Stretch, ..asked };
        assert_same(&format!("{visual_box:?}"), &packed, &rig.draw_ui(|parent| _ = parent.spawn((node, loose))));
    }
}
