//! Sprites in the world are drawn as their loose images would be.

use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy_modatlas::prelude::*;

use super::art::{Folder, assert_same, assert_same_where, figure, noise};
use super::rig::{Rig, SIDE, Setup, at};

const NAMES: [&str; 3] = ["figure", "tile", "hd"];

struct Placed {
    art: usize,
    transform: Transform,
    anchor: Anchor,
    flip: BVec2,
    size: Option<Vec2>,
}

impl Placed {
    fn random(cell: usize, random: &mut fastrand::Rng) -> Self {
        let anchors = [Anchor::CENTER, Anchor::TOP_LEFT, Anchor::BOTTOM_CENTER, Anchor(vec2(0.3, -0.7))];
        let mut pair = || vec2(random.f32(), random.f32());
        let place = vec2((cell % 5) as f32, (cell / 5) as f32) * 44.0 - 88.0 + pair();
        let (size, scale) = (vec2(24.0, 20.0) * (1.0 + pair()), 1.0 + pair() / 2.0);
        let turn = if random.bool() { random.f32() * 6.0 } else { 0.0 };
        Self {
            art: cell % NAMES.len(),
            transform: at(place.x, place.y, cell as f32)
                .with_rotation(Quat::from_rotation_z(turn))
                .with_scale(scale.extend(1.0)),
            anchor: anchors[cell % anchors.len()],
            flip: BVec2::new(random.bool(), random.bool()),
            size: random.bool().then_some(size),
        }
    }

    fn logical_size(&self) -> Vec2 {
        self.size.unwrap_or(vec2(24.0, 20.0))
    }

    /// There, rounding decides which texel a nearest filter takes.
    fn is_on_texel_edge(&self, pixel: Vec2) -> bool {
        let world = (pixel - SIDE as f32 / 2.0) * vec2(1.0, -1.0);
        let local = self.transform.compute_affine().inverse().transform_point3(world.extend(0.0)).xy();
        let texels = vec2(24.0, 20.0) * if NAMES[self.art] == "hd" { 2.0 } else { 1.0 };
        let texel = (local / self.logical_size() + self.anchor.0 + 0.5) * texels;
        Rect::from_corners(Vec2::ZERO, texels).inflate(1.0).contains(texel)
            && (texel - texel.round()).abs().min_element() < 1.0 / 64.0
    }
}

fn compare_with_loose_images(nearest: bool) {
    let folder = Folder::new();
    folder.image("figure", &figure(1, 0)).image("tile", &noise(24, 20, 1)).image("hd", &figure(1, 2));
    folder.mod_image("sharp", "hd", &figure(2, 3)).image("loose_hd", &figure(2, 3));
    let mut rig = Rig::new(&folder, Setup { nearest, ..default() });
    rig.finish_build();
    let trimmed = &rig.atlas().get("figure").unwrap().frames()[0];
    assert!(trimmed.rect.size().cmplt(trimmed.source_size).all());
    let images = ["figure", "tile", "loose_hd"].map(|name| rig.loose(name));

    for seed in 0..2 {
        let mut random = fastrand::Rng::with_seed(seed);
        let scene: Vec<_> = (0..25).map(|cell| Placed::random(cell, &mut random)).collect();
        let flipped = |placed: &Placed| Sprite { flip_x: placed.flip.x, flip_y: placed.flip.y, ..default() };
        let packed = rig.draw(|parent| {
            for placed in &scene {
                let mut sprite = AtlasSprite::new(NAMES[placed.art]).with_anchor(placed.anchor);
                sprite.size = placed.size;
                parent.spawn((sprite, flipped(placed), placed.transform));
            }
        });
        let loose = rig.draw(|parent| {
            for placed in &scene {
                let (image, custom_size) = (images[placed.art].clone(), Some(placed.logical_size()));
                parent.spawn((Sprite { image, custom_size, ..flipped(placed) }, placed.anchor, placed.transform));
            }
        });
        let counts = |pixel| !nearest || !scene.iter().any(|placed| placed.is_on_texel_edge(pixel));
        assert_same_where("sprites", &packed, &loose, counts);
    }

    // Sizes at which no pixel's center lies on a texel's edge.
    let nodes = || {
        (0..12).map(|index| {
            let node = Node { width: px(48 + index / 6 * 24), margin: px(1).all(), ..default() };
            (index % 2, node, ImageNode { flip_x: index % 3 == 1, flip_y: index % 4 >= 2, ..default() })
        })
    };
    let packed = rig.draw_ui(|parent| {
        nodes().for_each(|(art, node, image)| _ = parent.spawn((AtlasNode::new(NAMES[art]), node, image)))
    });
    let loose = rig.draw_ui(|parent| {
        nodes()
            .for_each(|(art, node, image)| _ = parent.spawn((ImageNode { image: images[art].clone(), ..image }, node)));
    });
    assert_same("nodes", &packed, &loose);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_scene_equals_its_loose_images_with_the_default_linear_filter() {
    compare_with_loose_images(false);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_scene_equals_its_loose_images_when_the_image_plugin_says_nearest() {
    compare_with_loose_images(true);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_composite_equals_its_stacked_sprites() {
    let folder = Folder::new();
    folder.image("back", &figure(2, 0)).image("front", &figure(1, 1)).definitions(
        r##"{"both": (canvas: (48, 40), layers: [
            (from: "back"),
            (from: "front", at: (16, 0), edits: [FlipX, Tint("#ffc080")]),
            (from: "front", at: (2, 20), edits: [Opacity(0.5)]),
        ])}"##,
    );
    let mut rig = Rig::loaded(&folder);
    let composed = rig.draw(|parent| _ = parent.spawn(AtlasSprite::new("both")));
    let stacked = rig.draw(|parent| {
        let tinted = Sprite { flip_x: true, color: Color::srgb_u8(0xff, 0xc0, 0x80), ..default() };
        let faint = Sprite { color: Color::WHITE.with_alpha(0.5), ..default() };
        parent.spawn(AtlasSprite::new("back"));
        parent.spawn((AtlasSprite::new("front"), tinted, at(4.0, 10.0, 1.0)));
        parent.spawn((AtlasSprite::new("front"), faint, at(-10.0, -10.0, 2.0)));
    });
    assert_same("a composite", &composed, &stacked);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn slices_and_tiles_equal_their_loose_images_in_the_world_and_in_ui() {
    let folder = Folder::new();
    folder.image("panel", &noise(16, 16, 0)).image("hd_panel", &noise(16, 16, 1)).image("figure", &figure(1, 0));
    folder.mod_image("sharp", "hd_panel", &noise(32, 32, 2)).image("loose_hd", &noise(32, 32, 2));
    folder.definitions(
        r#"{"panel": (nine_slice: (left: 3, right: 5, top: 4, bottom: 6)),
            "hd_panel": (nine_slice: (left: 3, right: 5, top: 4, bottom: 6))}"#,
    );
    let mut rig = Rig::loaded(&folder);
    let cases = [("panel", rig.loose("panel"), 1.0), ("hd_panel", rig.loose("loose_hd"), 2.0)];
    let slicer = |scale: f32| TextureSlicer {
        border: BorderRect { min_inset: vec2(3.0, 4.0) * scale, max_inset: vec2(5.0, 6.0) * scale },
        max_corner_scale: 1.0 / scale,
        ..default()
    };
    let size = vec2(90.0, 58.0);
    let scene = || {
        let fills = [Fill::Stretch, Fill::Tile].into_iter();
        fills.flat_map(|fill| cases.clone().map(|case| (case, fill))).zip([90.0, 30.0, -30.0, -90.0])
    };

    let packed = rig.draw(|parent| {
        for (((name, ..), fill), y) in scene() {
            let sprite = AtlasSprite::new(name).with_size(size).with_fill(fill).with_anchor(Anchor::CENTER_LEFT);
            parent.spawn((sprite, at(0.0, y, 0.0)));
        }
    });
    let loose = rig.draw(|parent| {
        for (((_, image, scale), fill), y) in scene() {
            let image_mode = match fill {
                Fill::Tile => SpriteImageMode::Tiled { tile_x: true, tile_y: true, stretch_value: 1.0 / scale },
                _ => SpriteImageMode::Sliced(slicer(scale)),
            };
            let sprite = Sprite { image, image_mode, custom_size: Some(size), ..default() };
            parent.spawn((sprite, Anchor::CENTER_LEFT, at(0.0, y, 0.0)));
        }
    });
    assert_same("in the world", &packed, &loose);

    let node = Node { width: px(size.x), height: px(size.y), margin: px(2).all(), ..default() };
    let packed = rig.draw_ui(|parent| {
        scene()
            .for_each(|(((name, ..), fill), _)| _ = parent.spawn((AtlasNode::new(name).with_fill(fill), node.clone())));
    });
    let loose = rig.draw_ui(|parent| {
        for (((_, image, scale), fill), _) in scene() {
            let mode = match fill {
                Fill::Tile => NodeImageMode::Tiled { tile_x: true, tile_y: true, stretch_value: 1.0 / scale },
                _ => NodeImageMode::Sliced(slicer(scale)),
            };
            parent.spawn((ImageNode::new(image).with_mode(mode), node.clone()));
        }
    });
    assert_same("in UI", &packed, &loose);

    // Bevy keeps an entity's slices when it stops being sliced.
    let fresh = rig.draw(|parent| _ = parent.spawn(AtlasSprite::new("figure").with_size(size)));
    let mut entity = Entity::PLACEHOLDER;
    rig.draw(|parent| entity = parent.spawn(AtlasSprite::new("panel").with_size(size)).id());
    rig.world().get_mut::<AtlasSprite>(entity).unwrap().name = "figure".into();
    assert_same("after being sliced", &rig.shot(), &fresh);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_sprite_and_a_node_show_their_name_in_the_frame_in_which_it_is_set() {
    use super::art::{GREEN, RED, count, plain};
    let folder = Folder::new();
    folder.image("red", &plain(16, 16, RED)).image("green", &plain(16, 16, GREEN));
    let mut rig = Rig::loaded_with(&folder, super::rig::Setup { in_step: true, ..default() });
    let (sprite, node) =
        (rig.world().spawn(AtlasSprite::new("red")).id(), rig.world().spawn(AtlasNode::new("red")).id());
    rig.shot();
    let film = rig.film();
    for name in ["green", "red", "green"] {
        rig.world().entity_mut(sprite).insert(AtlasSprite::new(name));
        rig.world().entity_mut(node).insert(AtlasNode::new(name));
        // The background is the clock.
        rig.world().resource_mut::<ClearColor>().0 = if name == "red" { Color::BLACK } else { Color::WHITE };
        (0..2).for_each(|_| rig.app.update());
    }
    let frames = rig.end_film(film);
    let is_dark = |frame: &image::RgbaImage| frame[(255, 255)].0 == [0, 0, 0, 255];
    assert!(frames.iter().any(is_dark));
    for frame in &frames {
        assert_eq!(count(frame, if is_dark(frame) { RED } else { GREEN }), 512);
    }
}
