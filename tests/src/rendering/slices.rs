//! The game's own slices, tiles and cuts look as Bevy draws loose art at its logical size, whatever is on the page.

use std::fs::File;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::log::{Level, tracing, tracing_subscriber};
use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy_modatlas::prelude::*;
use image::imageops::{FilterType, resize};
use image::{Rgba, RgbaImage};

use super::art::{Folder, GREEN, RED, assert_same, count, figure, noise, plain};
use super::rig::{Rig, Setup, at};

const EDGES: BorderRect = BorderRect { min_inset: vec2(16.0, 24.0), max_inset: vec2(32.0, 16.0) };
const TILES: SliceScaleMode = SliceScaleMode::Tile { stretch_value: 0.5 };
const SIZE: Vec2 = vec2(240.0, 200.0);

fn enlarged(image: &RgbaImage, times: u32) -> RgbaImage {
    resize(image, image.width() * times, image.height() * times, FilterType::Nearest)
}

/// 96 × 80 in blocks of 8, so that it has the same picture at each resolution. A `margin` is clear.
fn blocks(margin: bool) -> RgbaImage {
    let (colors, inside) = (noise(12, 10, 0), URect::new(1, 2, 9, 8));
    let block = |x, y| if margin && !inside.contains(uvec2(x, y)) { Rgba([0; 4]) } else { colors[(x, y)] };
    enlarged(&RgbaImage::from_fn(12, 10, block), 8)
}

fn slicer(tiles: bool, max_corner_scale: f32) -> TextureSlicer {
    let mode = if tiles { TILES } else { SliceScaleMode::Stretch };
    TextureSlicer { border: EDGES, center_scale_mode: mode, sides_scale_mode: mode, max_corner_scale }
}

/// Each stretches by a whole number, so that no pixel's centre lies on the edge of a block.
fn cases() -> Vec<(SpriteImageMode, Option<Rect>, Vec2)> {
    let tiled = |tile_y, stretch_value| SpriteImageMode::Tiled { tile_x: true, tile_y, stretch_value };
    let window = Some(Rect::new(0.0, 8.0, 48.0, 48.0));
    vec![
        (SpriteImageMode::Sliced(slicer(false, 1.0)), None, SIZE),
        (SpriteImageMode::Sliced(slicer(true, 2.0)), None, SIZE),
        (tiled(true, 1.0), None, SIZE),
        (tiled(false, 0.5), None, vec2(240.0, 160.0)),
        (tiled(true, 1.0), window, SIZE),
        (SpriteImageMode::Auto, window, SIZE),
        (SpriteImageMode::Scale(SpriteScalingMode::FitCenter), None, vec2(192.0, 240.0)),
    ]
}

fn node_of(mode: &SpriteImageMode, rect: Option<Rect>, size: Vec2) -> Option<(ImageNode, Node)> {
    let image_mode = match mode.clone() {
        SpriteImageMode::Auto => NodeImageMode::Stretch,
        SpriteImageMode::Sliced(slicer) => NodeImageMode::Sliced(slicer),
        SpriteImageMode::Tiled { tile_x, tile_y, stretch_value } => {
            NodeImageMode::Tiled { tile_x, tile_y, stretch_value }
        }
        SpriteImageMode::Scale(_) => return None,
    };
    Some((ImageNode { image_mode, rect, ..default() }, Node { width: px(size.x), height: px(size.y), ..default() }))
}

/// Each case in the world, and then in the UI: from the atlas, or by Bevy from a `loose` image.
fn draw_cases(rig: &mut Rig, name: &'static str, loose: Option<&Handle<Image>>) -> Vec<RgbaImage> {
    let mut shots = Vec::new();
    for (index, (image_mode, rect, size)) in cases().into_iter().enumerate() {
        let node = node_of(&image_mode, rect, size);
        let sprite = Sprite { image_mode, rect, flip_x: index % 2 == 0, ..default() };
        shots.push(rig.draw(|parent| match loose {
            Some(image) => _ = parent.spawn(Sprite { image: image.clone(), custom_size: Some(size), ..sprite }),
            None => _ = parent.spawn((AtlasSprite::new(name).with_size(size), sprite)),
        }));
        let Some((own, node)) = node else { continue };
        shots.push(rig.draw_ui(|parent| match loose {
            Some(image) => _ = parent.spawn((ImageNode { image: image.clone(), ..own }, node)),
            None => _ = parent.spawn((AtlasNode::new(name).with_fill(Fill::Stretch), own, node)),
        }));
    }
    shots
}

fn set(rig: &mut Rig, change: impl FnOnce(&mut ModAtlasSettings)) {
    change(&mut rig.world().resource_mut());
    rig.finish_build();
}

fn compare_at_each_resolution(art: &RgbaImage) {
    let folder = Folder::new();
    folder.image("art", art).mod_image("sharp", "art", &enlarged(art, 2));
    let mut rig = Rig::loaded_with(&folder, Setup { nearest: true, ..default() });
    let loose = rig.loose("art");
    set(&mut rig, |settings| settings.batching = false);
    let expected = draw_cases(&mut rig, "art", Some(&loose));
    let compare = |rig: &mut Rig, what: &str, width: u32| {
        assert_eq!(rig.atlas().get("art").unwrap().frames()[0].source_size.x, width, "{what}");
        for (index, (actual, expected)) in draw_cases(rig, "art", None).iter().zip(&expected).enumerate() {
            assert_same(&format!("{what}, picture {index}"), actual, expected);
        }
    };
    compare(&mut rig, "an HD pack, with no batching", 192);
    set(&mut rig, |settings| settings.batching = true);
    compare(&mut rig, "an HD pack", 192);
    rig.world().resource_mut::<Mods>().disable("sharp").unwrap();
    set(&mut rig, |settings| settings.quality = Quality::Half);
    compare(&mut rig, "half quality", 48);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn opaque_art_is_sliced_and_tiled_alike_at_each_resolution() {
    compare_at_each_resolution(&blocks(false));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn trimmed_art_is_sliced_and_tiled_alike_at_each_resolution() {
    compare_at_each_resolution(&blocks(true));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn tiles_keep_their_spacing_where_a_lower_resolution_rounds_one_side() {
    let (folder, colors) = (Folder::new(), noise(1, 12, 0));
    folder.image("stripes", &RgbaImage::from_fn(67, 96, |_, y| colors[(0, y / 8)]));
    let settings = |settings: &mut ModAtlasSettings| settings.quality = Quality::Half;
    let mut rig = Rig::loaded_with(&folder, Setup { nearest: true, settings: Some(settings), ..default() });
    assert_eq!(rig.atlas().get("stripes").unwrap().frames()[0].source_size.y, 48);
    let image = rig.loose("stripes");
    let image_mode = SpriteImageMode::Tiled { tile_x: true, tile_y: true, stretch_value: 1.0 };
    let loose = rig.draw(|parent| _ = parent.spawn(Sprite { image, image_mode, custom_size: Some(SIZE), ..default() }));
    let tiled = AtlasSprite::new("stripes").with_size(SIZE).with_fill(Fill::Tile);
    assert_same("stripes", &rig.draw(|parent| _ = parent.spawn(tiled)), &loose);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_definitions_edges_take_the_games_tiling_which_stays_as_it_was_set() {
    let folder = Folder::new();
    folder.image("panel", &blocks(false)).mod_image("sharp", "panel", &enlarged(&blocks(false), 2));
    folder.definitions(r#"{"panel": (nine_slice: (left: 16, top: 24, right: 32, bottom: 16))}"#);
    let mut rig = Rig::loaded_with(&folder, Setup { nearest: true, ..default() });
    let image = rig.loose("panel");
    let whole = SpriteImageMode::Sliced(slicer(true, 1.0));
    let own = SpriteImageMode::Sliced(TextureSlicer { border: default(), ..slicer(true, 1.0) });
    let [(loose_node, node), (own_node, _)] = [&whole, &own].map(|mode| node_of(mode, None, SIZE).unwrap());
    let loose = Sprite { image: image.clone(), image_mode: whole, custom_size: Some(SIZE), ..default() };
    let in_world = rig.draw(|parent| _ = parent.spawn(loose));
    let in_ui = rig.draw_ui(|parent| _ = parent.spawn((ImageNode { image, ..loose_node }, node.clone())));

    let (asked, asked_node) = (own.clone(), own_node.image_mode.clone());
    rig.show_in((), |_| {});
    rig.app.add_systems(Update, move |sprites: Query<&Sprite>, nodes: Query<&ImageNode>| {
        assert!(sprites.iter().all(|sprite| sprite.image_mode == asked));
        assert!(nodes.iter().all(|node| node.image_mode == asked_node));
    });
    let sprite = (AtlasSprite::new("panel").with_size(SIZE), Sprite { image_mode: own, ..default() });
    assert_same("in the world", &rig.draw(|parent| _ = parent.spawn(sprite)), &in_world);
    assert_same(
        "in the UI",
        &rig.draw_ui(|parent| _ = parent.spawn((AtlasNode::new("panel"), own_node, node))),
        &in_ui,
    );
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn trimmed_tiles_are_filtered_as_loose_ones_in_each_frame_and_in_one_draw_call() {
    let folder = Folder::new();
    folder.image("hedge_0", &figure(1, 0)).image("hedge_1", &figure(1, 3));
    let mut rig = Rig::loaded(folder.definitions(r#"{"hedge": (pattern: "hedge_*")}"#));
    let images = ["hedge_0", "hedge_1"].map(|name| rig.loose(name));
    let (size, anchor) = (vec2(100.0, 50.0), Anchor::CENTER_LEFT);
    let place = |row: usize| at(-100.3, row as f32 * 110.0 - 55.2, 0.0).with_scale(Vec3::splat(2.0));
    let image_mode = SpriteImageMode::Tiled { tile_x: true, tile_y: true, stretch_value: 1.0 };
    let [straight, swapped] = [0, 1].map(|shift| {
        rig.draw(|parent| {
            for row in 0..2 {
                let (image, image_mode) = (images[(row + shift) % 2].clone(), image_mode.clone());
                parent.spawn((Sprite { image, image_mode, custom_size: Some(size), ..default() }, anchor, place(row)));
            }
        })
    });
    let mut hedges = Vec::new();
    let hedge = AtlasSprite::new("hedge").with_size(size).with_anchor(anchor).with_fill(Fill::Tile);
    let packed = rig.draw(|parent| {
        hedges.extend((0..2).map(|row| parent.spawn((hedge.clone().with_frame(row), place(row))).id()));
    });
    assert_same("at first", &packed, &straight);
    assert_eq!(rig.draw_calls(), 1.0);
    for (row, &hedge) in hedges.iter().enumerate() {
        rig.world().get_mut::<AtlasSprite>(hedge).unwrap().frame = Some(row + 1);
    }
    assert_same("a frame later", &rig.shot(), &swapped);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn trimmed_tiles_take_their_teams_color_and_give_their_copy_back() {
    let folder = Folder::new();
    let flag = RgbaImage::from_fn(20, 20, |x, y| Rgba(if x < 8 && y < 5 { [255; 4] } else { [0; 4] }));
    folder.image("flag", &flag).definitions(r#"{"flags": (from: "flag", team: (mask: "flag"))}"#);
    let mut rig = Rig::loaded_with(&folder, Setup { nearest: true, ..default() });
    let images = |rig: &mut Rig| rig.world().resource::<Assets<Image>>().len();
    let before = images(&mut rig);
    let flags = AtlasSprite::new("flags").with_size(Vec2::splat(100.0)).with_fill(Fill::Tile);
    let shot = rig.draw(|parent| _ = parent.spawn((flags, SpriteEffects::team(Color::srgb(0.0, 1.0, 0.0)))));
    assert_eq!((count(&shot, GREEN), images(&mut rig)), (25 * 8 * 5, before + 1));
    rig.draw(|_| {});
    assert_eq!(images(&mut rig), before);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn an_outline_is_as_wide_under_an_hd_pack_and_shows_while_its_sprite_is_out_of_view() {
    let folder = Folder::new();
    folder.image("box", &plain(20, 20, RED)).mod_image("sharp", "box", &plain(80, 80, RED));
    let mut rig = Rig::loaded_with(&folder, Setup { nearest: true, ..default() });
    let outlined = (AtlasSprite::new("box"), SpriteEffects::default().with_outline(Color::srgb(0.0, 1.0, 0.0), 16.0));
    let shot = rig.draw(|parent| _ = parent.spawn((outlined, at(-140.0, 0.0, 0.0))));
    let green = (0..30).filter(|&x| shot[(x, 128)].0 == GREEN).count();
    assert!((13..=15).contains(&green), "{green}");
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_sliced_sprite_that_is_spawned_before_the_atlas_logs_nothing() {
    let folder = Folder::new();
    let mut rig = Rig::new(folder.image("panel", &blocks(true)), Setup::default());
    // The subscriber below hears only this thread.
    rig.app.edit_schedule(PostUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    let image_mode = SpriteImageMode::Sliced(slicer(true, 1.0));
    let (own_node, node) = node_of(&image_mode, None, SIZE).unwrap();
    let sprite =
        rig.world().spawn((AtlasSprite::new("panel").with_size(SIZE), Sprite { image_mode, ..default() })).id();
    rig.world().spawn((AtlasNode::new("panel"), own_node, node));
    let log = folder.root().join("log");
    let subscriber = tracing_subscriber::fmt().with_max_level(Level::WARN).with_writer(File::create(&log).unwrap());
    tracing::subscriber::with_default(subscriber.finish(), || {
        rig.finish_build();
        rig.shot();
    });
    assert_eq!(rig.world().get::<Sprite>(sprite).unwrap().custom_size, Some(SIZE));
    assert_eq!(std::fs::read_to_string(log).unwrap(), "");
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn an_edge_that_ends_within_a_texel_stretches_no_band_of_mixed_color() {
    let folder = Folder::new();
    let is_edge = |at: u32, side: u32| at < 5 || at >= side - 5;
    let panel = |x, y| Rgba(if is_edge(x, 99) || is_edge(y, 75) { RED } else { GREEN });
    folder.image("panel", &RgbaImage::from_fn(99, 75, panel));
    folder.definitions(r#"{"panel": (nine_slice: (left: 5, right: 5, top: 5, bottom: 5))}"#);
    let settings = |settings: &mut ModAtlasSettings| settings.quality = Quality::Half;
    let mut rig = Rig::loaded_with(&folder, Setup { nearest: true, settings: Some(settings), ..default() });
    let shot = rig.draw(|parent| _ = parent.spawn(AtlasSprite::new("panel").with_size(SIZE)));
    assert_eq!(count(&shot, GREEN), (SIZE - 12.0).element_product() as usize);
}
