//! What shares a draw call, by our count and by wgpu's.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use bevy::prelude::*;
use bevy::sprite_render::AlphaMode2d;
use bevy::tasks::{AsyncComputeTaskPool, block_on};
use bevy_modatlas::prelude::*;

use super::art::{Folder, RED, assert_within, count, noise};
use super::rig::{Rig, Setup, at};
use super::wgpu_log::draws_during;

/// The sprites `0`, `1` and so on, each on a page of its own, nearest and linear in turn.
fn pages(count: u64) -> Folder {
    let (folder, mut groups) = (Folder::new(), String::new());
    for page in 0..count {
        folder.image(&page.to_string(), &noise(8, 8, page));
        let filter = if page % 2 == 0 { "Nearest" } else { "Linear" };
        groups += &format!(r#"(name: "{page}", sprites: ["{page}"], filter: {filter}),"#);
    }
    folder.settings(&format!("(groups: [{groups}])"));
    folder
}

fn place(index: u64) -> Transform {
    at((index % 12) as f32 * 19.0 - 105.0, (index / 12) as f32 * 19.0 - 105.0, index as f32)
        .with_scale(Vec3::splat(3.0))
}

#[track_caller]
fn draws(rig: &mut Rig) -> u32 {
    rig.shot();
    // One more copies the camera's picture to its target.
    let logged = draws_during(|| rig.app.update()) - 1;
    assert_eq!(rig.draw_calls(), f64::from(logged));
    logged
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn pages_loose_images_text_colors_and_effects_share_one_draw() {
    let folder = pages(9);
    let mut rig = Rig::loaded_with(&folder, Setup { in_step: true, webgl2: true, ..default() });
    let (loose, raw) = (rig.loose("0"), rig.atlas().get("1").unwrap().frames()[0].sprite());
    let effects = SpriteEffects::default().with_grayscale(0.5).with_outline(Color::WHITE, 1.0).with_additive(true);
    rig.draw(|parent| {
        for index in 0..120 {
            let mut entity = parent.spawn(place(index));
            match index % 14 {
                9 => entity.insert(Sprite::from_image(loose.clone())),
                10 => entity.insert(raw.clone()),
                11 => entity.insert(Sprite::from_color(Color::WHITE, Vec2::splat(3.0))),
                12 => entity.insert((Text2d::new("Ab"), TextFont::from_font_size(8.0))),
                13 => entity.insert((AtlasSprite::new("2"), effects)),
                page => entity.insert(AtlasSprite::new(page.to_string())),
            };
        }
    });
    assert_eq!(draws(&mut rig), 1);
    rig.world().resource_mut::<ModAtlasSettings>().batching = false;
    assert_eq!(draws(&mut rig), 120);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn past_the_15_textures_of_webgl2_another_batch_starts() {
    let folder = pages(20);
    let mut rig = Rig::loaded_with(&folder, Setup { in_step: true, webgl2: true, ..default() });
    for (pages, expected) in [(1, 1), (2, 1), (15, 1), (16, 8), (20, 8), (3, 1)] {
        let ours = rig.draw(|parent| {
            (0..120).for_each(|index| _ = parent.spawn((AtlasSprite::new((index % pages).to_string()), place(index))));
        });
        assert_eq!(draws(&mut rig), expected, "on {pages} pages");
        assert_within(1, &format!("{pages} pages"), &ours, &rig.stock_shot(), |_| true);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn every_kind_of_mesh_is_counted_and_only_a_blended_one_parts_the_sprites() {
    let folder = pages(2);
    let mut rig = Rig::loaded_with(&folder, Setup { in_step: true, ..default() });
    rig.draw(|parent| {
        (0..9).for_each(|index| _ = parent.spawn((AtlasSprite::new((index % 2).to_string()), place(index))));
    });
    let mesh = rig.world().add_asset::<Mesh>(Circle::new(9.0));
    for (alpha_mode, expected) in [(AlphaMode2d::Opaque, 2), (AlphaMode2d::Mask(0.5), 3), (AlphaMode2d::Blend, 5)] {
        let material = rig.world().add_asset::<ColorMaterial>(ColorMaterial { alpha_mode, ..default() });
        for x in [0.0, 30.0] {
            rig.world().spawn((Mesh2d(mesh.clone()), MeshMaterial2d(material.clone()), at(x, 0.0, 4.5)));
        }
        assert_eq!(draws(&mut rig), expected, "with {alpha_mode:?}");
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn the_first_flash_and_more_textures_show_while_the_games_tasks_fill_the_pool() {
    let folder = pages(1);
    let mut rig = Rig::loaded_with(&folder, Setup { in_step: true, ..default() });
    rig.draw(|parent| _ = parent.spawn((AtlasSprite::new("0"), place(0))));
    // No shader can be compiled until the gate opens.
    let (pool, gate) = (AsyncComputeTaskPool::get(), Arc::new((Mutex::new(false), Condvar::new())));
    let wait = |_| {
        let gate = gate.clone();
        pool.spawn(async move {
            let is_open = gate.0.lock().unwrap();
            gate.1.wait_timeout_while(is_open, Duration::from_secs(60), |is_open| !*is_open).unwrap().1.timed_out()
        })
    };
    let tasks: Vec<_> = (0..pool.thread_num()).map(wait).collect();
    for index in 1..12 {
        let image = rig.world().add_asset(Image::default());
        let sprite = Sprite { image, custom_size: Some(Vec2::splat(2.0)), ..default() };
        rig.world().spawn((sprite, SpriteEffects::default().with_flash(LinearRgba::RED, 1.0), place(index)));
    }
    let film = rig.film_one_frame();
    let shot = rig.first_frame(film);
    *gate.0.lock().unwrap() = true;
    gate.1.notify_all();
    assert!(!tasks.into_iter().any(block_on), "a frame has waited for the pool");
    assert_eq!(count(&shot, RED), 11 * 36);
    assert_eq!(draws(&mut rig), 1);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn three_hundred_cards_take_one_draw_on_one_page_or_several_and_with_nine_slices() {
    let folder = pages(6);
    folder.definitions(r#"{"5": (nine_slice: (left: 2, right: 2, top: 2, bottom: 2))}"#);
    let mut rig = Rig::loaded_with(&folder, Setup { in_step: true, webgl2: true, ..default() });
    for (pages, has_panel, stock) in [(1, false, 600), (5, false, 600), (5, true, 900)] {
        rig.draw_ui(|parent| {
            for number in 0..300 {
                let label = (Text::new("A"), TextFont::from_font_size(8.0));
                let mut card =
                    parent.spawn((Node::default(), children![AtlasNode::new((number % pages).to_string()), label]));
                _ = if has_panel {
                    card.insert(AtlasNode::new("5"))
                } else {
                    card.insert(BackgroundColor(Color::BLACK))
                };
            }
        });
        assert_eq!(draws(&mut rig), 1);
        let apart = [ModAtlasDiagnosticsPlugin::WORLD_DRAW_CALLS, ModAtlasDiagnosticsPlugin::UI_DRAW_CALLS];
        assert_eq!(apart.map(|path| rig.diagnostic(&path)), [0.0, 1.0]);
        rig.world().resource_mut::<ModAtlasSettings>().batching = false;
        assert_eq!(draws(&mut rig), stock);
        rig.world().resource_mut::<ModAtlasSettings>().batching = true;
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_ui_material_is_left_to_bevy_and_only_splits_the_batch() {
    /// Bevy's own shader for it draws white.
    #[derive(Asset, TypePath, bevy::render::render_resource::AsBindGroup, Clone)]
    struct White {}
    impl UiMaterial for White {}
    let folder = pages(2);
    let plugin = |app: &mut App| _ = app.add_plugins(UiMaterialPlugin::<White>::default());
    let mut rig = Rig::loaded_with(&folder, Setup { in_step: true, plugin: Some(plugin), ..default() });
    let material = MaterialNode::<White>(rig.world().add_asset(White {}));
    let square = |step: u8| {
        let corner = px(10 * u32::from(step));
        Node {
            position_type: PositionType::Absolute,
            left: corner,
            top: corner,
            width: px(40),
            height: px(40),
            ..default()
        }
    };
    let shot = rig.draw_ui(|parent| {
        parent.spawn((square(0), AtlasNode::new("0")));
        parent.spawn((square(1), AtlasNode::new("1")));
        parent.spawn((square(2), material));
        parent.spawn((square(3), AtlasNode::new("0")));
        parent.spawn((square(4), AtlasNode::new("1")));
    });
    assert_eq!((shot[(25, 25)].0, draws(&mut rig)), ([255; 4], 3));
    assert!(shot[(35, 35)].0 != [255; 4] && shot == rig.stock_shot());
}
