//! Two shaders of the game's own, a dissolve and a hologram: `cargo run --example material`.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

/// `numbers.x` is how much has burnt away.
const DISSOLVE: &str = "
fn material(pixel: Pixel) -> vec4f {
    let cell = floor(pixel.uv * 44.0);
    let noise = fract(sin(dot(cell, vec2(12.9898, 78.233))) * 43758.547);
    let left = mix(pixel.uv.y, noise, 0.25) - pixel.numbers.x;
    let ember = vec3(1.0, 0.45, 0.05);
    return vec4(mix(ember, pixel.color.rgb, smoothstep(0.0, 0.08, left)), pixel.color.a * step(0.0, left));
}";

const HOLOGRAM: &str = "
fn material(pixel: Pixel) -> vec4f {
    let seen = color_at(pixel.uv + vec2(0.006 * sin(pixel.uv.y * 40.0 + pixel.time * 6.0), 0.0));
    let lines = 0.65 + 0.35 * sin(pixel.position.y);
    return vec4(vec3(0.2, 0.9, 1.0) * (0.2 + seen.g), seen.a * lines);
}";

fn main() {
    App::new()
        .add_plugins(DefaultPlugins.set(AssetPlugin { file_path: "../../assets".into(), ..default() }))
        .add_plugins(ModAtlasPlugin::default())
        .add_systems(Startup, spawn)
        .add_systems(Update, burn)
        .run();
}

fn spawn(mut materials: ResMut<Assets<AtlasMaterial>>, mut commands: Commands) {
    commands.spawn(Camera2d);
    for (x, source) in [(-200.0, DISSOLVE), (200.0, HOLOGRAM)] {
        let material = WithMaterial::new(materials.add(AtlasMaterial::new(source)));
        let place = Transform::from_xyz(x, -80.0, 0.0).with_scale(Vec3::splat(5.0));
        commands.spawn((AtlasSprite::new("walk/knight"), material, place));
    }
}

fn burn(time: Res<Time>, mut sprites: Query<&mut WithMaterial>) {
    sprites.iter_mut().for_each(|mut sprite| sprite.numbers.x = 0.4 - 0.5 * time.elapsed_secs().cos());
}
