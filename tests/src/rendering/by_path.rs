//! A game that loads its images by path, and draws them with Bevy's own components.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::texture::GpuImage;
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy_modatlas::prelude::*;
use image::RgbaImage;

use super::art::{BLUE, Folder, RED, assert_same, count, figure, noise, plain};
use super::rig::{Rig, Setup, at};

fn by_path(nearest: bool) -> Setup {
    Setup { by_path: &["textures/**"], nearest, ..default() }
}

/// The same scene for a sheet of 2 × 2 cells at any `scale`, which the game then has to allow for by hand.
fn draw_sheet(rig: &mut Rig, scale: u32) -> [RgbaImage; 2] {
    let image: Handle<Image> = rig.world().load_asset("textures/sheet.png");
    let layout = rig.world().add_asset(TextureAtlasLayout::from_grid(UVec2::splat(16 * scale), 2, 2, None, None));
    let (cell, scale) = (|index| Some(TextureAtlas { layout: layout.clone(), index }), scale as f32);
    let rect = Some(Rect::new(4.0 * scale, 2.0 * scale, 20.0 * scale, 12.0 * scale));
    let slicer = TextureSlicer { border: BorderRect::all(4.0 * scale), max_corner_scale: 1.0 / scale, ..default() };
    let sprite =
        |width, height| Sprite { custom_size: (scale > 1.0).then_some(vec2(width, height)), ..image.clone().into() };
    rig.settle(std::slice::from_ref(&image));
    rig.draw(|parent| {
        let sliced = Sprite { image_mode: SpriteImageMode::Sliced(slicer.clone()), ..sprite(0.0, 0.0) };
        let tiled = SpriteImageMode::Tiled { tile_x: true, tile_y: true, stretch_value: 1.0 / scale };
        for (sprite, x, y) in [
            (sprite(32.0, 32.0), -80.0, 80.0),
            (Sprite { texture_atlas: cell(3), flip_x: true, ..sprite(16.0, 16.0) }, 0.0, 80.0),
            (Sprite { rect, flip_y: true, ..sprite(16.0, 10.0) }, 80.0, 80.0),
            (Sprite { texture_atlas: cell(1), custom_size: Some(vec2(32.0, 24.0)), ..sliced }, -70.0, -40.0),
            (Sprite { image_mode: tiled, custom_size: Some(vec2(48.0, 40.0)), ..sprite(0.0, 0.0) }, 60.0, -40.0),
        ] {
            parent.spawn((sprite, at(x, y, 0.0).with_scale(Vec3::splat(2.0))));
        }
    });
    rig.settle(&[]);
    let world = rig.shot();
    let ui = rig.draw_ui(|parent| {
        let node = |width, height| Node { width: px(width), height: px(height), ..default() };
        let whole = ImageNode::new(image.clone());
        parent.spawn((whole.clone(), node(64, 64)));
        parent.spawn((ImageNode { texture_atlas: cell(2), flip_x: true, ..whole.clone() }, node(32, 32)));
        parent.spawn((ImageNode { rect, ..whole.clone() }, node(32, 20)));
        let slicer = TextureSlicer { max_corner_scale: 2.0 / scale, ..slicer };
        parent.spawn((
            ImageNode { texture_atlas: cell(1), ..whole.with_mode(NodeImageMode::Sliced(slicer)) },
            node(64, 48),
        ));
    });
    [world, ui]
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn an_hd_packs_detail_shows_with_the_games_own_layouts_rects_and_slices() {
    let (modded, by_hand, sharp) = (Folder::new(), Folder::new(), noise(64, 64, 2));
    modded.image_at("assets/textures/sheet.png", &noise(32, 32, 1)).image_at("mods/hd/textures/sheet.png", &sharp);
    by_hand.image_at("assets/textures/sheet.png", &sharp);
    let expected = draw_sheet(&mut Rig::new(&by_hand, Setup { is_stock: true, ..by_path(true) }), 2);
    let mut rig = Rig::new(&modded, by_path(true));
    let [world, ui] = draw_sheet(&mut rig, 1);
    assert_same("sprites", &world, &expected[0]);
    assert_same("nodes", &ui, &expected[1]);
    assert_eq!(rig.atlas().iter().map(|sprite| sprite.name()).collect::<Vec<_>>(), ["textures/sheet"]);
}

fn crowd(rig: &mut Rig, count: usize) -> RgbaImage {
    let images: Vec<Handle<Image>> =
        (0..count).map(|it| rig.world().load_asset(format!("textures/{it}.png"))).collect();
    rig.draw(|parent| {
        for (number, image) in images.iter().enumerate() {
            let place = at((number % 20) as f32 * 12.0 - 114.0, (number / 20) as f32 * 12.0 - 114.0, number as f32);
            parent.spawn((Sprite::from_image(image.clone()), place.with_scale(Vec3::splat(1.5))));
        }
    });
    rig.settle(&images);
    rig.shot()
}

#[derive(Resource, Clone, Default)]
struct Textures(Arc<AtomicUsize>);

fn count_textures(app: &mut App) {
    let Textures(count) = app.world_mut().get_resource_or_init::<Textures>().clone();
    let note = move |images: Res<RenderAssets<GpuImage>>| count.store(images.iter().count(), Relaxed);
    app.sub_app_mut(RenderApp).add_systems(Render, note.in_set(RenderSystems::Cleanup));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn hundreds_look_as_without_us_in_one_draw_call_and_lie_on_the_device_once() {
    let folder = Folder::new();
    (0..300).for_each(|number| _ = folder.image_at(&format!("assets/textures/{number}.png"), &figure(1, number)));
    let expected = crowd(&mut Rig::new(&folder, Setup { is_stock: true, ..by_path(false) }), 300);
    let mut rig = Rig::new(&folder, Setup { plugin: Some(count_textures), ..by_path(false) });
    assert_same("from a page", &crowd(&mut rig, 300), &expected);
    assert_eq!(rig.draw_calls(), 1.0);
    let textures = |rig: &mut Rig| rig.world().resource::<Textures>().0.load(Relaxed);
    rig.until("the images' own textures are freed", |rig| textures(rig) < 20);

    let (few, kept) = (textures(&mut rig), rig.world().load_asset::<Image>("textures/7.png"));
    rig.until("one that others may draw is back", |rig| textures(rig) == few + 1);
    drop(kept);
    assert_same("by Bevy", &rig.stock_shot(), &expected);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_switch_and_the_games_own_painting_both_show() {
    let folder = Folder::new();
    folder.image_at("assets/textures/flag.png", &plain(16, 16, RED));
    let stripes = RgbaImage::from_fn(32, 32, |x, _| image::Rgba(if x % 2 == 0 { RED } else { BLUE }));
    folder.image_at("mods/hd/textures/flag.png", &stripes);
    let mut rig = Rig::new(&folder, by_path(true));
    let flag: Handle<Image> = rig.world().load_asset("textures/flag.png");
    rig.world().spawn((Sprite::from_image(flag.clone()), Transform::from_scale(Vec3::splat(2.0))));
    for (mods, red) in [(&["hd"][..], 512), (&[], 1024), (&["hd"], 512)] {
        rig.world().resource_mut::<Mods>().choose(mods.iter().copied());
        rig.until("the mods' art shows", |rig| count(&rig.shot(), RED) == red);
    }
    let is_mixed =
        |rig: &mut Rig| rig.world().resource::<Assets<Image>>().get(&flag).unwrap().data.as_ref().unwrap()[2] > 0;
    rig.until("the image has been reloaded", is_mixed);
    rig.world().resource_mut::<Assets<Image>>().get_mut(&flag).unwrap().clear(&BLUE);
    assert_eq!(count(&rig.shot(), BLUE), 1024);
}
