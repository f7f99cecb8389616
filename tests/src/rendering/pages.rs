//! Pages on the device: their kinds, their limits, their memory and their draw calls.

use bevy::prelude::*;
use bevy::sprite_render::{TileData, TilemapChunk, TilemapChunkTileData};
use bevy_modatlas::prelude::*;
use image::{Rgba, RgbaImage};

use super::art::{BLUE, Folder, GREEN, RED, assert_same, count, figure, is_near, noise, plain};
use super::rig::{BEVY_DRAWS_MESHES, Rig, Setup, at};

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn everything_draws_on_a_device_limited_to_2048() {
    let color = |index: u8| [40 * index, 250 - 40 * index, 200, 255];
    let folder = Folder::new();
    for index in 0..5 {
        folder.image(&format!("big{index}"), &plain(1100, 900, color(index)));
    }
    folder.image("big5", &plain(3000, 40, color(5)));
    let mut rig = Rig::new(&folder, Setup { texture_limit: Some(2048), ..default() });
    rig.finish_build();
    assert!(rig.atlas().pages().len() >= 3 && rig.atlas().pages().all(|page| page.size.max_element() <= 2048));
    let shot = rig.draw(|parent| {
        for index in 0..6 {
            let sprite = AtlasSprite::new(format!("big{index}")).with_size(Vec2::splat(32.0));
            parent.spawn((sprite, at(index as f32 * 40.0 - 100.0, 0.0, 0.0)));
        }
    });
    assert_eq!([0, 1, 2, 3, 4, 5].map(|index| count(&shot, color(index))), [32 * 32; 6]);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn diagnostics_show_that_sprites_and_the_white_texel_share_one_draw_call() {
    let folder = Folder::new();
    let mut rig = Rig::loaded(folder.image("a", &figure(1, 0)).image("b", &noise(9, 9, 1)));
    let place = |index: usize| at(index as f32 * 8.0 - 120.0, index as f32 % 3.0 * 40.0, index as f32);
    let red = Sprite::from_color(Color::srgb(1.0, 0.0, 0.0), Vec2::splat(6.0));
    let sprites = [AtlasSprite::new("a"), AtlasSprite::new("b"), AtlasSprite::white(Vec2::splat(6.0))];
    let packed = rig.draw(|parent| {
        for index in 0..30 {
            let tint = if index % 3 == 2 { red.clone() } else { default() };
            parent.spawn((sprites[index % 3].clone(), tint, place(index)));
        }
    });
    assert_eq!((count(&packed, RED), rig.draw_calls()), (10 * 36, 1.0));
    assert_eq!((count(&rig.stock_shot(), RED), rig.draw_calls() == 1.0), (10 * 36, !BEVY_DRAWS_MESHES));
    let sprites = [Sprite::from_image(rig.loose("a")), Sprite::from_image(rig.loose("b")), red];
    rig.draw(|parent| (0..30).for_each(|index| _ = parent.spawn((sprites[index % 3].clone(), place(index)))));
    assert_eq!(rig.draw_calls(), 1.0);
    rig.stock_shot();
    assert_eq!(rig.draw_calls(), 30.0);

    rig.draw_ui(|parent| (0..10).for_each(|index| _ = parent.spawn(AtlasNode::new(["a", "b"][index % 2]))));
    assert_eq!(rig.draw_calls(), 1.0);
    let bytes = rig.atlas().pages().next().unwrap().size.element_product() * 4;
    assert_eq!(rig.diagnostic(&ModAtlasDiagnosticsPlugin::PAGES), 1.0);
    assert_eq!(rig.diagnostic(&ModAtlasDiagnosticsPlugin::TEXTURE_BYTES), f64::from(bytes));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_page_keeps_its_pixels_on_the_cpu_only_on_request() {
    let folder = Folder::new();
    let mut rig = Rig::loaded(folder.image("tile", &plain(16, 16, GREEN)));
    for keep_cpu_copy in [false, true] {
        rig.world().resource_mut::<ModAtlasSettings>().keep_cpu_copy = keep_cpu_copy;
        rig.world().resource_mut::<Mods>().rebuild();
        rig.finish_build();
        assert_eq!(count(&rig.draw(|parent| _ = parent.spawn(AtlasSprite::new("tile"))), GREEN), 256);
        let frame = rig.atlas().get("tile").unwrap().frames()[0].clone();
        let page = rig.world().resource::<Assets<Image>>().get(&frame.image).unwrap();
        let texel = page.get_color_at(frame.rect.min.x, frame.rect.min.y).ok();
        assert_eq!(page.data.is_some(), keep_cpu_copy);
        assert_eq!(texel.map(|color| color.to_srgba().to_u8_array()), keep_cpu_copy.then_some(GREEN));
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_tilemap_and_a_separate_image_show_an_hd_mods_art() {
    let stripes = RgbaImage::from_fn(32, 32, |x, _| Rgba(if x % 2 == 0 { RED } else { BLUE }));
    let folder = Folder::new();
    folder.image("map/grass", &plain(8, 8, GREEN)).image("map/lava", &plain(8, 8, RED)).image("cursor", &figure(1, 0));
    folder.mod_image("sharp", "map/lava", &stripes).mod_image("sharp", "cursor", &figure(2, 1));
    folder.image("loose", &figure(2, 1)).settings(
        r#"(groups: [(name: "map", sprites: ["map/*"], output: Array), (name: "own", sprites: ["cursor"], output: Image)])"#,
    );
    let mut rig = Rig::loaded(&folder);
    let [grass, lava, cursor] =
        ["map/grass", "map/lava", "cursor"].map(|name| rig.atlas().get(name).unwrap().frames()[0].clone());
    assert_eq!(grass.image, lava.image);
    let tiles = [&grass, &lava].map(|frame| Some(TileData::from_tileset_index(frame.layer as u16)));
    let chunk = TilemapChunk {
        chunk_size: uvec2(2, 1),
        tile_display_size: UVec2::splat(32),
        tileset: grass.image,
        ..default()
    };
    let shot = rig.draw(|parent| _ = parent.spawn((chunk, TilemapChunkTileData(tiles.into()))));
    assert_eq!([GREEN, RED, BLUE].map(|color| count(&shot, color)), [1024, 512, 512]);
    assert!(
        is_near(shot[(127, 128)].0, GREEN) && is_near(shot[(128, 128)].0, RED) && is_near(shot[(129, 128)].0, BLUE)
    );

    let image = rig.loose("loose");
    let loose = rig.draw(|parent| _ = parent.spawn(Sprite::from_image(image)));
    assert_same(
        "its own image",
        &rig.draw(|parent| _ = parent.spawn(Sprite::from_image(cursor.image.clone()))),
        &loose,
    );
    assert!(rig.world().resource::<Assets<Image>>().get(&cursor.image).unwrap().data.is_some(), "a cursor needs them");

    // Binding an array texture to a sprite would end the game.
    let placeholder = rig.draw(|parent| _ = parent.spawn(AtlasSprite::new("unknown")));
    assert_same("a layer", &rig.draw(|parent| _ = parent.spawn(AtlasSprite::new("map/lava"))), &placeholder);
}
