//! On a Bevy that draws sprites as meshes, which of them are left to it.

use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::sprite::SpriteAlphaMode;
use bevy_modatlas::prelude::*;

use super::art::{BACKGROUND, Folder, GREEN, RED, count, plain};
use super::rig::{Rig, Setup, at};

#[derive(Asset, AsBindGroup, Clone, Reflect)]
struct Unchanged {}

impl MaterialExtension2d for Unchanged {}

fn meshes(rig: &mut Rig) -> usize {
    rig.world().query::<&Mesh2d>().iter(rig.app.world()).count()
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn no_sprite_gets_a_material_or_a_mesh_even_for_one_frame() {
    let folder = Folder::new();
    let mut rig = Rig::loaded_with(folder.image("leaf", &plain(16, 16, GREEN)), Setup { in_step: true, ..default() });
    let raw = rig.atlas().get("leaf").unwrap().frames()[0].sprite();
    rig.world().spawn((raw, at(-50.0, 0.0, 0.0)));
    rig.world().spawn(AtlasSprite::new("leaf")).clone_and_spawn();
    rig.app.add_systems(Update, |mut commands: Commands| _ = commands.spawn(AtlasSprite::new("leaf")));
    for _ in 0..5 {
        rig.app.update();
        assert_eq!((rig.world().resource::<Assets<SpriteMeshMaterial>>().len(), meshes(&mut rig)), (0, 0));
    }
    assert_eq!((count(&rig.shot(), GREEN), rig.draw_calls()), (512, 1.0));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn what_only_bevy_can_draw_is_drawn_once_by_it_and_comes_back() {
    let folder = Folder::new();
    let plugin = |app: &mut App| _ = app.add_plugins(SpriteMaterialPlugin::<Unchanged>::default());
    folder.image("red", &plain(16, 16, RED)).image("glass", &plain(16, 16, [255, 0, 0, 128]));
    let mut rig = Rig::loaded_with(&folder, Setup { plugin: Some(plugin), ..default() });
    let (material, red) = (SpriteMaterial::<Unchanged>(rig.world().add_asset(Unchanged {})), rig.loose("red"));
    let earlier_shape = Mesh2d(rig.world().add_asset(Circle::new(0.2)));
    let glass = rig.world().spawn((earlier_shape, AtlasSprite::new("glass"))).id();
    let blended = rig.shot();
    assert!(![RED, BACKGROUND].contains(&blended[(128, 128)].0) && meshes(&mut rig) == 0);

    rig.world().entity_mut(glass).insert(material);
    assert_eq!((rig.shot()[(128, 128)], meshes(&mut rig), rig.draw_calls()), (blended[(128, 128)], 1, 1.0));
    rig.world().entity_mut(glass).remove::<SpriteMaterial<Unchanged>>();
    assert!(rig.shot() == blended && meshes(&mut rig) == 0);

    rig.world().get_mut::<Sprite>(glass).unwrap().alpha_mode = SpriteAlphaMode::Mask(0.25);
    assert_eq!((count(&rig.shot(), RED), meshes(&mut rig)), (256, 1));
    rig.world().get_mut::<Sprite>(glass).unwrap().alpha_mode = SpriteAlphaMode::Blend;
    assert!(rig.shot() == blended && meshes(&mut rig) == 0);

    rig.world().resource_mut::<ModAtlasSettings>().batching = false;
    assert_eq!((rig.shot()[(128, 128)], meshes(&mut rig)), (blended[(128, 128)], 1));
    rig.world().resource_mut::<ModAtlasSettings>().batching = true;

    let image_mode = SpriteImageMode::Tiled { tile_x: true, tile_y: true, stretch_value: 1.0 };
    rig.world().spawn((Sprite { image_mode, custom_size: Some(Vec2::splat(1e5)), ..red.into() }, at(0.0, 0.0, 1.0)));
    assert_eq!((count(&rig.shot(), RED), meshes(&mut rig)), (256 * 256, 1));
}
