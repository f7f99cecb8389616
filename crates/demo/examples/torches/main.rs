//! A torch-lit hall with normal and glow maps, in one draw call: `cargo run --release --example torches`.
//!
//! The dragon comes from a mod, which has only pictures. Press M to switch it. The lighting is all in `light.wgsl`.

use bevy::camera::ScalingMode;
use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use bevy_modatlas::prelude::*;

const FIRE: Vec4 = vec4(4.2, 2.1, 0.75, 0.0);
const FROST: Vec4 = vec4(0.4, 1.5, 3.4, 0.0);

/// As in `light.wgsl`.
#[derive(Component, ShaderType, Clone, Copy, Default)]
struct Light {
    place: Vec3,
    reach: f32,
    color: Vec4,
}

#[derive(Resource)]
struct Lit(WithMaterial);

/// Walks to and fro around this x.
#[derive(Component)]
struct Patrol(f32);

fn main() {
    let window = Window { title: "modatlas: torches".into(), resolution: (1440, 810).into(), ..default() };
    let atlas = ModAtlasPlugin::default().with_root(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/torches"));
    App::new()
        .add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins((atlas.without_cache(), ModAtlasDiagnosticsPlugin::default()))
        .add_systems(Startup, (build_hall, man_hall).chain())
        .add_systems(Update, (patrol, shine, switch_mod, show_dragon.run_if(on_message::<AtlasReady>)))
        .run();
}

/// What stands lower on the screen is nearer.
fn standing(x: f32, y: f32, feet: f32) -> Transform {
    Transform::from_xyz(x, y, (feet - y) / 10.0)
}

fn torch(lit: &WithMaterial, reach: f32) -> impl Bundle + use<> {
    (AtlasSprite::new("torch"), lit.clone(), Light { place: vec3(0.0, 8.0, 52.0), reach, color: FIRE })
}

fn build_hall(mut materials: ResMut<Assets<AtlasMaterial>>, mut commands: Commands) {
    let material = AtlasMaterial::new(include_str!("light.wgsl")).with_normal_map("normal").with_map("glow");
    let lit = WithMaterial::new(materials.add(material.with_uniforms(&[Light::default(); 12])));
    let scaling_mode = ScalingMode::AutoMax { max_width: 864.0, max_height: 486.0 };
    commands.spawn((
        Camera2d,
        Projection::from(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() }),
    ));

    let (mut ground, mut dice) = (SpriteList::default(), fastrand::Rng::with_seed(3));
    for (column, row) in (-5..=5_i8).flat_map(|column| (-3..=2_i8).map(move |row| (column, row))) {
        let place = vec3(f32::from(column) * 96.0, f32::from(row) * 96.0 + 30.0, -100.0);
        ground.push(if row > 0 { "wall" } else { "floor" }, ListedSprite::at(place).with_frame(dice.u16(..6)));
    }
    commands.spawn((ground, lit.clone()));
    for x in [-290.0, 0.0, 290.0] {
        commands.spawn((torch(&lit, 290.0), Transform::from_xyz(x, 150.0, -90.0).with_scale(Vec3::splat(1.4))));
    }
    let pillars = [(-145.0, 125.0), (145.0, 125.0), (-410.0, 125.0), (410.0, 125.0)].map(|at| ("pillar", at, 74.0));
    let barrels = [(-352.0, 72.0), (-316.0, 58.0), (196.0, 74.0), (-250.0, -195.0)].map(|at| ("barrel", at, 22.0));
    for (name, (x, y), feet) in pillars.into_iter().chain(barrels) {
        commands.spawn((AtlasSprite::new(name), lit.clone(), standing(x, y, feet)));
    }
    for (x, y) in [(345.0, -150.0), (-375.0, -140.0)] {
        let light = Light { place: Vec3::Z * 45.0, reach: 230.0, color: FROST };
        commands.spawn((AtlasSprite::new("crystals"), lit.clone(), light, standing(x, y, 22.0)));
    }
    commands.insert_resource(Lit(lit));
}

fn unit(name: &'static str, team: Color, degrees: f32, place: Vec2, Lit(lit): &Lit) -> impl Bundle + use<> {
    let place = standing(place.x, place.y, 36.0).with_scale(vec3(1.35, 1.35, 1.0));
    (AtlasSprite::new(name), Facing::from_degrees(degrees), SpriteEffects::team(team), lit.clone(), place)
}

fn man_hall(lit: Res<Lit>, mut commands: Commands) {
    let (blue, green) = (Color::srgb(0.3, 0.5, 1.0), Color::srgb(0.35, 0.8, 0.4));
    commands.spawn(unit("units/knight", blue, 90.0, vec2(-62.0, 62.0), &lit));
    commands.spawn(unit("units/knight", blue, 270.0, vec2(66.0, 62.0), &lit));
    commands.spawn(unit("units/archer", green, 90.0, vec2(-235.0, 40.0), &lit));
    commands.spawn(unit("units/mage", blue, 270.0, vec2(-300.0, -120.0), &lit));
    let held = (torch(&lit.0, 270.0), AtPoint::new("hand"), OneWithParent);
    let walker = (unit("units/squire", green, 90.0, vec2(0.0, -110.0), &lit), Clip::new("walk"), Patrol(-20.0));
    commands.spawn((walker, children![held]));
}

fn show_dragon(atlas: Res<ModAtlas>, lit: Res<Lit>, mut shown: Local<Option<Entity>>, mut commands: Commands) {
    shown.take().into_iter().for_each(|dragon| commands.entity(dragon).despawn());
    if atlas.get("units/dragon").is_some() {
        let dragon = unit("units/dragon", Color::srgb(0.95, 0.25, 0.2), 270.0, vec2(235.0, -70.0), &lit);
        let large = AtlasSprite::new("units/dragon").with_size(Vec2::splat(150.0));
        *shown = Some(commands.spawn(dragon).insert(large).id());
    }
}

fn patrol(time: Res<Time>, mut walkers: Query<(&Patrol, &mut Transform, &mut Facing)>) {
    let (sin, cos) = (time.elapsed_secs() * 0.4).sin_cos();
    for (Patrol(middle), mut place, mut facing) in &mut walkers {
        place.translation.x = middle + 110.0 * sin;
        facing.set_if_neq(Facing::towards(Vec2::X * cos));
    }
}

fn shine(
    time: Res<Time>,
    lit: Res<Lit>,
    lights: Query<(&Light, &GlobalTransform)>,
    mut materials: ResMut<Assets<AtlasMaterial>>,
) {
    let mut all = [Light::default(); 12];
    for ((slot, (light, place)), phase) in all.iter_mut().zip(&lights).zip(0_u8..) {
        let seconds = time.elapsed_secs() + f32::from(phase);
        let flicker = 1.0 + 0.05 * (seconds * 11.0).sin() + 0.04 * (seconds * 17.3).sin();
        *slot = Light { place: place.translation().with_z(0.0) + light.place, color: light.color * flicker, ..*light };
    }
    materials.get_mut(&lit.0.material).into_iter().for_each(|mut material| material.set_uniforms(&all));
}

fn switch_mod(keys: Res<ButtonInput<KeyCode>>, atlas: Res<ModAtlas>, mut mods: ResMut<Mods>) {
    if keys.just_pressed(KeyCode::KeyM) {
        mods.choose(atlas.get("units/dragon").is_none().then_some("dragon"));
    }
}
