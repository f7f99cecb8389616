//! A game's own material follows a name.

use bevy::prelude::*;
use bevy::sprite_render::AlphaMode2d;
use bevy_modatlas::prelude::*;

use super::art::{Folder, assert_same, figure, noise};
use super::rig::{Rig, Setup, at};

fn follow(
    quads: Query<(Entity, &ShownQuad), Changed<ShownQuad>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) {
    for (entity, quad) in &quads {
        let material = ColorMaterial { alpha_mode: AlphaMode2d::Blend, ..quad.image.clone().into() };
        commands.entity(entity).insert((Mesh2d(meshes.add(quad.mesh())), MeshMaterial2d(materials.add(material))));
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_mesh_made_of_a_quad_looks_as_the_sprite_in_each_frame_and_after_a_switch() {
    let folder = Folder::new();
    folder.image("walk_0", &figure(1, 0)).image("walk_1", &figure(1, 3)).mod_image("sharp", "walk_1", &figure(2, 2));
    folder.definitions(r#"{"walk": (pattern: "walk_*", anchor: (0.25, -0.5))}"#);
    let plugin = |app: &mut App| _ = app.add_systems(PostUpdate, follow.after(ModAtlasSystems::Draw));
    let mut rig = Rig::loaded_with(&folder, Setup { plugin: Some(plugin), ..default() });
    let place = |frame: usize| at(frame as f32 * 90.0 - 40.0, 0.0, 0.0).with_scale(Vec3::splat(2.0));
    let draw = |rig: &mut Rig, as_quads: bool| {
        let with_mod = rig.draw(|parent| {
            for frame in 0..2 {
                let mut entity = parent.spawn(place(frame));
                if as_quads {
                    entity.insert(AtlasQuad::new("walk").with_frame(frame));
                } else {
                    entity.insert(AtlasSprite::new("walk").with_frame(frame));
                }
            }
        });
        let [without, _] = [Mods::disable, Mods::enable].map(|switch| {
            switch(&mut rig.world().resource_mut::<Mods>(), "sharp").unwrap();
            rig.finish_build();
            rig.shot()
        });
        [with_mod, without]
    };
    let [sprites, quads] = [false, true].map(|as_quads| draw(&mut rig, as_quads));
    assert_ne!(sprites[0], sprites[1]);
    assert_same("with the mod", &quads[0], &sprites[0]);
    assert_same("without it", &quads[1], &sprites[1]);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_separate_image_repeats_where_its_group_says_so() {
    let folder = Folder::new();
    folder.image("water", &noise(16, 16, 0));
    folder.settings(r#"(groups: [(name: "default", output: Image, filter: Nearest, repeat: true)])"#);
    let mut rig = Rig::loaded(&folder);
    let image = rig.atlas().get("water").unwrap().frames()[0].image.clone();
    let material = ColorMaterial { uv_transform: bevy::math::Affine2::from_scale(Vec2::splat(4.0)), ..image.into() };
    let material = MeshMaterial2d::<ColorMaterial>(rig.world().add_asset(material));
    let mesh = Mesh2d(rig.world().add_asset(Rectangle::from_length(64.0)));
    let repeated = rig.draw(|parent| _ = parent.spawn((mesh, material)));
    let tiles = AtlasSprite::new("water").with_size(Vec2::splat(64.0)).with_fill(Fill::Tile);
    assert_same("four by four", &repeated, &rig.draw(|parent| _ = parent.spawn(tiles)));
}
