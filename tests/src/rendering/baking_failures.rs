//! A bake that can't be made is a problem and a placeholder, and costs no other.

use std::time::Duration;

use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::shader::ShaderRef;
use bevy::sprite_render::{Material2d, Material2dPlugin};
use bevy_modatlas::prelude::*;
use modatlas::ProblemCode;

use super::art::{Folder, GREEN, assert_same, count, plain};
use super::rig::{Rig, Setup};

const SIZE: Vec2 = Vec2::splat(32.0);

fn of(name: &'static str) -> Bake {
    Bake::new(SIZE, move |parent| _ = parent.spawn(AtlasSprite::new(name)))
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_bake_that_cannot_be_drawn_is_a_problem_and_a_placeholder() {
    let folder = Folder::new();
    let mut rig = Rig::loaded(folder.image("leaf", &plain(32, 32, GREEN)));
    // With the shaders compiled, only the missing assets use up the short timeout.
    rig.world().resource_mut::<LateSprites>().bake("first", of("leaf"));
    rig.finish_build();
    rig.world().resource_mut::<ModAtlasSettings>().bake_timeout = Duration::from_secs(4);

    rig.app.add_systems(Reserve, |mut reservations: ResMut<Reservations>| {
        let absent = Bake::new(SIZE, |parent| {
            let image = parent.world_mut().load_asset("absent.png");
            parent.spawn(Sprite::from_image(image));
        });
        let pending = Bake::new(SIZE, |parent| {
            let image = parent.world_mut().resource::<Assets<Image>>().reserve_handle();
            parent.spawn(Sprite::from_image(image));
        });
        reservations.bake("sound", of("leaf")).bake("absent", absent).bake("pending", pending);
        reservations.bake("misspelled", of("laef")).bake("nested", of("sound"));
        reservations.bake("huge", Bake::new(vec2(5000.0, 8.0), |_| {}));
    });
    rig.world().resource_mut::<Mods>().rebuild();
    rig.finish_build();

    let problems = rig.atlas().problems().to_vec();
    let causes = [
        ("absent", "`absent.png`"),
        ("pending", "never arrived"),
        ("misspelled", "`laef`"),
        ("nested", "`sound`"),
        ("huge", "4096"),
    ];
    for (name, cause) in causes {
        let is_it = |problem: &Problem| {
            (problem.code, problem.sprite.as_deref()) == (ProblemCode::BakeFailed, Some(name))
                && problem.message.contains(cause)
        };
        assert!(problems.iter().any(is_it), "{name}: {problems:#?}");
    }
    assert_eq!(problems.len(), causes.len(), "{problems:#?}");
    let mut draw = |name: &'static str| rig.draw(|parent| _ = parent.spawn(AtlasSprite::new(name).with_size(SIZE)));
    assert_eq!(count(&draw("sound"), GREEN), 32 * 32);
    assert_same("a failed bake", &draw("pending"), &draw("unknown"));
}

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Unshaded {}

impl Material2d for Unshaded {
    fn fragment_shader() -> ShaderRef {
        "absent.wgsl".into()
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_shader_that_never_arrives_costs_only_the_bake_that_uses_it() {
    let folder = Folder::new();
    let plugin = |app: &mut App| _ = app.add_plugins(Material2dPlugin::<Unshaded>::default());
    let mut rig = Rig::new(folder.image("leaf", &plain(8, 8, GREEN)), Setup { plugin: Some(plugin), ..default() });
    rig.world().resource_mut::<LateSprites>().bake("sound", of("leaf"));
    rig.finish_build();
    rig.world().resource_mut::<ModAtlasSettings>().bake_timeout = Duration::from_secs(4);

    let unshaded = Bake::new(SIZE, |parent| {
        let mesh = parent.world_mut().add_asset::<Mesh>(Circle::new(9.0));
        let material = parent.world_mut().add_asset::<Unshaded>(Unshaded {});
        parent.spawn((Mesh2d(mesh), MeshMaterial2d(material)));
    });
    rig.world().resource_mut::<LateSprites>().bake("unshaded", unshaded);
    rig.world().resource_mut::<Mods>().rebuild();
    rig.finish_build();
    let [problem] = rig.atlas().problems() else { panic!("{:#?}", rig.atlas().problems()) };
    assert!(problem.sprite.as_deref() == Some("unshaded") && problem.message.contains("shader"), "{problem:?}");
    assert_eq!(rig.atlas().get("sound").unwrap().frames()[0].rect.size(), UVec2::splat(10), "trimmed to the leaf");
}
