//! Maps, and the game's own shaders in the batch.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use image::{Rgba, RgbaImage};

use super::art::{BACKGROUND, BLUE, Folder, GREEN, RED, assert_same, figure, is_near, noise, plain};
use super::rig::{Rig, Setup, at};

const WHITE: [u8; 4] = [255; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];
/// Its own names are also those of the plugin's shader.
const LIGHT: &str = "
alias Uniforms = vec4f;
struct Quad { field: f32 }
fn luminance(normal: vec3f) -> Quad { return Quad(step(0.5, dot(normal, uniforms.xyz))); }
fn material(pixel: Pixel) -> vec4f {
    return vec4(pixel.color.rgb * luminance(pixel.normal).field + pixel.maps[0].rgb * pixel.maps[0].a, pixel.color.a);
}";
const LIT: &str = r#""units/{name}": (maps: {"normal": (from: "normals/{name}", kind: Normal), "glow": (from: "glow/{name}")}),
    "normals/{name}": (pack: false), "glow/{name}": (pack: false),"#;

fn light(towards: Vec3) -> AtlasMaterial {
    AtlasMaterial::new(LIGHT).with_normal_map("normal").with_map("glow").with_uniforms(&towards.extend(0.0))
}

fn add(rig: &mut Rig, material: AtlasMaterial) -> WithMaterial {
    WithMaterial::new(rig.world().add_asset(material))
}

/// A white ridge, with a margin that is trimmed away. Its left slope faces left, and its right one right.
fn ridge(folder: &Folder, name: &str) {
    let is_inside = |x: u32, y: u32| (4..28).contains(&x) && (6..26).contains(&y);
    let color = RgbaImage::from_fn(32, 32, |x, y| Rgba(if is_inside(x, y) { WHITE } else { [0; 4] }));
    let normals = RgbaImage::from_fn(32, 32, |x, _| Rgba([if x < 16 { 26 } else { 229 }, 128, 204, 255]));
    folder.image(&format!("units/{name}"), &color).image(&format!("normals/{name}"), &normals);
}

/// Left of a place in the world, right of it, above and below.
fn around(shot: &RgbaImage, x: i32, y: i32) -> [[u8; 4]; 4] {
    [(-7, 4), (7, 4), (4, 7), (4, -7)].map(|(dx, dy)| shot[((128 + x + dx) as u32, (128 - y - dy) as u32)].0)
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_mirrored_facing_a_flip_and_a_turn_are_each_lit_from_the_side_of_the_light() {
    let folder = Folder::new();
    ridge(&folder, "a");
    folder.definitions(&format!(r#"{{{LIT} "units/a": (facings: (order: [East], mirror: true))}}"#));
    for webgl2 in [false, true] {
        let mut rig = Rig::loaded_with(&folder, Setup { webgl2, ..default() });
        let lit = add(&mut rig, light(Vec3::X));
        let unit = |facing: f32| (AtlasSprite::new("units/a"), Facing::from_degrees(facing), lit.clone());
        let shot = rig.draw(|parent| {
            parent.spawn((unit(90.0), at(-100.0, 0.0, 0.0)));
            parent.spawn((unit(270.0), at(-60.0, 0.0, 0.0)));
            parent.spawn((unit(90.0), Sprite { flip_x: true, ..default() }, at(-20.0, 0.0, 0.0)));
            parent.spawn((unit(270.0), at(20.0, 0.0, 0.0).with_scale(vec3(-1.0, 1.0, 1.0))));
            parent.spawn((unit(90.0), at(60.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(std::f32::consts::PI))));
            parent.spawn((
                unit(90.0),
                at(100.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2)),
            ));
            let mut list = SpriteList::default();
            let mut flipped = ListedSprite::at(vec3(40.0, 60.0, 0.0));
            flipped.flip_x = true;
            [ListedSprite::at(vec3(0.0, 60.0, 0.0)), flipped].into_iter().for_each(|it| _ = list.push("units/a", it));
            parent.spawn((list, lit.clone()));
        });
        for (x, y) in [(-100, 0), (-60, 0), (-20, 0), (20, 0), (60, 0), (0, 60), (40, 60)] {
            assert_eq!(around(&shot, x, y)[..2], [BLACK, WHITE], "at {x}, {y}");
        }
        assert_eq!((around(&shot, 100, 0), rig.draw_calls()), ([BLACK; 4], 1.0));

        rig.world().resource_mut::<Assets<AtlasMaterial>>().get_mut(&lit.material).unwrap().set_uniforms(&Vec4::Y);
        assert_eq!(around(&rig.shot(), 100, 0)[2..], [WHITE, BLACK]);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn ten_thousand_animated_lit_sprites_on_several_pages_take_one_draw_call() {
    let folder = Folder::new();
    for number in 0..12 {
        for (kind, seed) in [("units", 0), ("normals", 100), ("glow", 200)] {
            folder.image(&format!("{kind}/{number}"), &noise(120, 30, seed + number));
        }
    }
    folder.settings(r#"(groups: [(name: "default", page_size: 128)])"#);
    folder.definitions(&format!("{{{}}}", LIT.replacen("(maps", "(strip: Horizontal, fps: 20, maps", 1)));
    for webgl2 in [false, true] {
        let mut rig = Rig::loaded_with(&folder, Setup { webgl2, ..default() });
        assert_eq!(rig.atlas().pages().filter(|page| page.map("normal").is_some()).count(), 4);
        let lit = add(&mut rig, light(Vec3::Z));
        rig.world().resource_mut::<Time<Virtual>>().pause();
        let first = rig.draw(|parent| {
            for number in 0..10_000_u16 {
                let [x, y] = [number % 100, number / 100].map(|place| f32::from(place) * 2.5 - 125.0);
                let sprite = AtlasSprite::new(format!("units/{}", number % 12)).with_size(Vec2::splat(4.0));
                parent.spawn((sprite, lit.clone().with_numbers(Vec4::splat(x)), at(x, y, f32::from(number) / 100.0)));
            }
            parent.spawn((Text2d::new("unlit"), at(0.0, 0.0, 50.0)));
        });
        assert_eq!(rig.draw_calls(), 1.0);
        rig.world().resource_mut::<Time<Virtual>>().unpause();
        let film = |rig: &mut Rig| {
            let film = rig.film_one_frame();
            rig.first_frame(film)
        };
        rig.until("they have played", |rig| film(rig) != first);
        assert_eq!(rig.draw_calls(), 1.0);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_material_that_changes_nothing_leaves_every_effect_as_it_is() {
    let folder = Folder::new();
    folder.image("a", &figure(1, 1)).image("mask", &figure(1, 2)).definitions(r#"{"a": (team: (mask: "mask"))}"#);
    let mut rig = Rig::loaded(&folder);
    let effects = SpriteEffects::team(Color::srgb(0.0, 0.3, 1.0));
    let all =
        [effects, effects.with_outline(Color::WHITE, 2.0), effects.with_flash(Color::WHITE, 0.5).with_additive(true)];
    let draw = |rig: &mut Rig, material: WithMaterial| {
        rig.draw(|parent| {
            for (x, effects) in [-80.0, 0.0, 80.0].into_iter().zip(all) {
                let tinted = Sprite { color: Color::srgba(1.0, 0.5, 1.0, 0.8), ..default() };
                parent.spawn((AtlasSprite::new("a"), tinted, effects, material.clone(), at(x, 0.0, 0.0)));
            }
            parent.spawn((Text2d::new("text"), material, at(0.0, 80.0, 0.0)));
        })
    };
    let expected = draw(&mut rig, default());
    let same = add(&mut rig, AtlasMaterial::new("fn material(pixel: Pixel) -> vec4f { return pixel.color; }"));
    assert_same("with a material", &draw(&mut rig, same), &expected);
    let again = "fn material(pixel: Pixel) -> vec4f { return color_at(pixel.uv); }";
    let again = add(&mut rig, AtlasMaterial::new(again));
    assert_same("read again", &draw(&mut rig, again), &expected);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_material_gets_untrimmed_coordinates_its_place_its_numbers_and_its_image() {
    let folder = Folder::new();
    ridge(&folder, "a");
    let mut rig = Rig::loaded(folder.image("green", &plain(2, 2, GREEN)));
    let green = rig.loose("green");
    let with = |value: &str| {
        AtlasMaterial::new(format!("fn material(pixel: Pixel) -> vec4f {{ return vec4({value}, 1.0); }}"))
    };
    let materials = [
        with("pixel.uv, 0.0"),
        with("pixel.position.xy / 100.0, 0.0"),
        with("pixel.numbers.xyz"),
        with("textureSampleLevel(image_0, sampler_0, pixel.uv, 0.0).rgb").with_image(green),
        with("pixel.normal + pixel.maps[0].rgb").with_normal_map("normal").with_map("glow"),
    ];
    let materials = materials.map(|material| add(&mut rig, material).with_numbers(vec4(1.0, 0.0, 1.0, 0.0)));
    let shot = rig.draw(|parent| {
        for (x, material) in [-80.0, 40.0, -40.0, 0.0, 80.0].into_iter().zip(materials) {
            parent.spawn((AtlasSprite::new("units/a"), material, at(x, 50.0, 0.0)));
        }
        parent.spawn((AtlasSprite::new("units/a"), at(0.0, -50.0, 0.0)));
    });
    let linear = |red: f32, green: f32| Color::linear_rgb(red, green, 0.0).to_srgba().to_u8_array();
    let expected = [linear(9.5 / 32.0, 12.5 / 32.0), linear(0.335, 0.535), [255, 0, 255, 255], GREEN, BLUE];
    for (x, expected) in [-80, 40, -40, 0, 80].into_iter().zip(expected) {
        assert!(is_near(around(&shot, x, 50)[0], expected), "at {x}: {:?}, not {expected:?}", around(&shot, x, 50)[0]);
    }
    assert_eq!((around(&shot, 0, -50)[0], rig.draw_calls()), (WHITE, 5.0));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn lit_sprites_and_bakes_follow_a_mod_that_brings_a_map_and_then_goes() {
    let folder = Folder::new();
    ridge(&folder, "a");
    folder.definitions(&format!("{{{LIT}}}"));
    let plugin = |app: &mut App| {
        app.add_systems(
            Reserve,
            |mut reservations: ResMut<Reservations>, mut materials: ResMut<Assets<AtlasMaterial>>| {
                let lit = WithMaterial::new(materials.add(light(Vec3::X)));
                reservations.bake(
                    "baked",
                    Bake::new(Vec2::splat(32.0), move |parent| {
                        parent.spawn((AtlasSprite::new("units/a"), lit.clone()));
                    }),
                );
            },
        );
    };
    let mut rig = Rig::loaded_with(&folder, Setup { plugin: Some(plugin), ..default() });
    let lit = add(&mut rig, light(Vec3::X));
    rig.draw(|parent| {
        parent.spawn((AtlasSprite::new("units/a"), lit.clone()));
        parent.spawn((AtlasSprite::new("baked"), at(60.0, 0.0, 0.0)));
        let tiled = Sprite {
            image_mode: SpriteImageMode::Tiled { tile_x: true, tile_y: false, stretch_value: 1.0 },
            ..default()
        };
        parent.spawn((AtlasSprite::new("units/a").with_size(vec2(96.0, 32.0)), tiled, lit, at(0.0, 60.0, 0.0)));
    });
    for (has_mod, dark) in [(false, BLACK), (true, RED), (false, BLACK)] {
        if has_mod {
            folder.mod_image("m", "glow/a", &plain(32, 32, RED));
        } else {
            _ = std::fs::remove_dir_all(folder.root().join("mods/m"));
        }
        rig.world().resource_mut::<Mods>().rebuild();
        rig.finish_build();
        let shot = rig.shot();
        for (x, y) in [(0, 0), (60, 0), (0, 60), (32, 60)] {
            assert_eq!(around(&shot, x, y)[..2], [dark, WHITE], "at {x}, {y}");
        }
        assert_eq!(shot[(128, 113)].0, BACKGROUND);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_material_with_an_error_or_with_too_few_uniforms_ends_no_game() {
    let folder = Folder::new();
    folder
        .image("tile", &plain(2, 2, BLUE))
        .settings(r#"(groups: [(name: "tiles", sprites: ["tile"], output: Array)])"#);
    let mut rig = Rig::loaded(folder.image("red", &plain(32, 32, RED)));
    let large =
        "alias Uniforms = array<vec4f, 64>; fn material(pixel: Pixel) -> vec4f { return uniforms[0] + uniforms[63]; }";
    let materials = [
        AtlasMaterial::new("fn material(pixel: Pixel) {"),
        AtlasMaterial::new(large).with_uniforms(&vec4(0.0, 1.0, 0.0, 1.0)),
    ];
    let [wrong, short] = materials.map(|material| add(&mut rig, material));
    let shot = rig.draw(|parent| {
        parent.spawn((AtlasSprite::new("red"), wrong));
        parent.spawn((AtlasSprite::new("red"), short, at(60.0, 0.0, 0.0)));
    });
    assert_eq!([around(&shot, 0, 0)[0], around(&shot, 60, 0)[0]], [RED, GREEN]);

    let with = |more: &str, value: &str| {
        AtlasMaterial::new(format!("{more} fn material(pixel: Pixel) -> vec4f {{ return {value}; }}"))
    };
    let array = rig.atlas().get("tile").unwrap().frames()[0].image.clone();
    for material in [
        with("@group(2) @binding(9) var<uniform> own: vec4f;", "own"),
        with("alias Uniforms = array<vec4f, 2000>;", "uniforms[1999]"),
        with("", "textureSampleLevel(image_0, sampler_0, pixel.uv, 0.0)").with_image(array),
    ] {
        let material = add(&mut rig, material);
        let bake = {
            let material = material.clone();
            Bake::new(Vec2::splat(32.0), move |parent| _ = parent.spawn((AtlasSprite::new("red"), material.clone())))
        };
        rig.world().resource_mut::<LateSprites>().bake("baked", bake);
        rig.finish_build();
        let shot = rig.draw(|parent| {
            parent.spawn((AtlasSprite::new("red"), material));
            parent.spawn((AtlasSprite::new("baked"), at(60.0, 0.0, 0.0)));
        });
        assert_eq!([around(&shot, 0, 0)[0], around(&shot, 60, 0)[0]], [RED; 2]);
    }
}
