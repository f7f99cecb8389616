//! A material of the game's own that follows a name through its animation: `cargo run --example material`.

use bevy::asset::uuid_handle;
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::shader::ShaderRef;
use bevy::sprite_render::{AlphaMode2d, Material2d, Material2dPlugin};
use bevy_modatlas::prelude::*;

const SHADER: Handle<Shader> = uuid_handle!("0b9a3c1e-52d4-4f7b-8a60-c3e1d7f2a945");
/// It imports nothing, since each Bevy has its own way to.
const SOURCE: &str = "
@group(2) @binding(0) var page: texture_2d<f32>;
@group(2) @binding(1) var page_sampler: sampler;

@fragment
fn fragment(@location(0) in_world: vec4f, @location(2) uv: vec2f) -> @location(0) vec4f {
    let texel = textureSample(page, page_sampler, uv);
    let lines = 0.65 + 0.35 * sin(in_world.y);
    return vec4(vec3(0.2, 0.9, 1.0) * (0.2 + texel.g), texel.a * lines);
}";

#[derive(Asset, AsBindGroup, Clone, Default, TypePath)]
struct Hologram {
    #[texture(0)]
    #[sampler(1)]
    page: Handle<Image>,
}

impl Material2d for Hologram {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode2d {
        AlphaMode2d::Blend
    }
}

fn main() {
    App::new()
        .add_plugins(DefaultPlugins.set(AssetPlugin { file_path: "../../assets".into(), ..default() }))
        .add_plugins((ModAtlasPlugin::default(), Material2dPlugin::<Hologram>::default()))
        .add_systems(Startup, spawn)
        .add_systems(PostUpdate, follow.after(ModAtlasSystems::Draw).before(bevy::asset::AssetEventSystems))
        .run();
}

fn spawn(world: &mut World) {
    world.resource_mut::<Assets<Shader>>().insert(&SHADER, Shader::from_wgsl(SOURCE, "hologram.wgsl")).unwrap();
    world.spawn(Camera2d);
    let mesh = Mesh2d(world.add_asset(ShownQuad::default().mesh()));
    let material = MeshMaterial2d::<Hologram>(world.add_asset(Hologram::default()));
    let place = Transform::from_xyz(0.0, -80.0, 0.0).with_scale(Vec3::splat(5.0));
    world.spawn((AtlasQuad::new("walk/knight"), mesh, material, place));
}

/// For a billboard, `Mesh3d` and a `StandardMaterial` take the same mesh and the same image.
fn follow(
    quads: Query<(&ShownQuad, &Mesh2d, &MeshMaterial2d<Hologram>), Changed<ShownQuad>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<Hologram>>,
) -> Result {
    for (quad, mesh, material) in &quads {
        meshes.insert(mesh, quad.mesh())?;
        materials.insert(material, Hologram { page: quad.image.clone() })?;
    }
    Ok(())
}
