//! The shader's source. WebGL2 can't index textures, so a slot is chosen by cases that are written out here.

use std::hash::BuildHasher;

use bevy::asset::uuid::Uuid;
use bevy::asset::uuid_handle;
use bevy::platform::collections::HashSet;
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;

use super::heap::WIDTH;
use super::heap::device::SCATTER;
use super::material_source::{bindings, is_gap};
use crate::draw::material::AtlasMaterial;
use crate::version::render::{SPRITE_VIEW_MODULE, shader};

pub(super) const SHADER: Handle<Shader> = uuid_handle!("6f1c9d0e-3b7a-4c52-9e84-2a5d7b1f60c3");
#[cfg(feature = "ui_render")]
pub(super) const UI_SHADER: Handle<Shader> = uuid_handle!("0c4e8b57-91d2-4a6f-b3e8-5d27f6a9c140");
pub(super) const MOST_TEXTURES: usize = 32;
pub(super) const HEAP_BINDING: u32 = 2 * MOST_TEXTURES as u32;
/// Says which texture each slot holds, and then which material is bound.
pub(super) const SLOTS_BINDING: u32 = HEAP_BINDING + 1;
pub(super) const UNIFORMS_BINDING: u32 = SLOTS_BINDING + 1;
/// Each of a material's images is followed by its sampler.
pub(super) const IMAGES_BINDING: u32 = UNIFORMS_BINDING + 1;

pub(super) fn add(world: &mut World) {
    insert(world, &SHADER, shader("sprites", &of_sprites()));
    insert(world, &SCATTER, Shader::from_wgsl(include_str!("heap/scatter.wgsl"), "bevy_modatlas/scatter.wgsl"));
}

#[cfg(feature = "ui_render")]
pub(super) fn add_for_ui(world: &mut World) {
    use crate::version::ui::{NODE_MODULE, RADII};
    let boxes = format!("#import {NODE_MODULE}::{{draw_uinode_background, draw_uinode_border}}\n");
    insert(world, &UI_SHADER, shader("ui", &whole(&[&boxes, &include_str!("ui.wgsl").replace("RADII", RADII)])));
}

fn of_sprites() -> String {
    let view = format!("#ifdef VIEW\n#import {SPRITE_VIEW_MODULE}::view\n#endif\n");
    whole(&[&view, include_str!("sprites.wgsl"), include_str!("lists.wgsl")])
}

fn whole(own: &[&str]) -> String {
    [own, &[include_str!("common.wgsl"), include_str!("effects.wgsl"), &slots()]].concat().concat()
}

/// The sprites' shader with a game's function in it. Materials that differ only in their values share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MaterialShader {
    hash: u64,
    pub images: usize,
}

impl MaterialShader {
    pub fn of(material: &AtlasMaterial) -> Self {
        let images = material.images.len();
        Self { hash: FixedHasher.hash_one((&material.source, images)), images }
    }

    pub fn handle(self) -> Handle<Shader> {
        Uuid::from_u64_pair(0x8d3a_52c1_7f04_4be9, self.hash).into()
    }

    pub fn with_source(self, material: &AtlasMaterial) -> Shader {
        let ours = of_sprites() + include_str!("material.wgsl") + &bindings(material, "GROUP", UNIFORMS_BINDING);
        shader(&format!("material_{:016x}", self.hash), &(out_of_the_way(&ours) + &material.source))
    }
}

/// Gives all that `source` declares for itself a prefix, so that a game may call its own things anything.
fn out_of_the_way(source: &str) -> String {
    const FOR_THE_GAME: [&str; 9] =
        ["vertex", "fragment", "Pixel", "color_at", "uniforms", "image_0", "sampler_0", "image_1", "sampler_1"];
    let declared = |line| {
        let words = str::split(line, is_gap).filter(|word| !["", "uniform", "private"].contains(word));
        words.skip_while(|word| !["fn", "struct", "const", "var"].contains(word)).nth(1)
    };
    let outermost = source.lines().filter(|line| !line.starts_with([' ', '/']));
    let own: HashSet<&str> = outermost.filter_map(declared).filter(|name| !FOR_THE_GAME.contains(name)).collect();
    let prefix = |word: &str| if own.contains(word.trim_end_matches(is_gap)) { "modatlas_" } else { "" };
    source.split_inclusive(is_gap).flat_map(|word| [prefix(word), word]).collect()
}

fn insert(world: &mut World, handle: &Handle<Shader>, shader: Shader) {
    world.resource_mut::<Assets<Shader>>().insert(handle, shader).expect("a UUID is always a valid id");
}

/// It is set if the variant has this slot.
pub(super) fn slot_flag(slot: usize) -> String {
    format!("SLOT_{slot}")
}

fn slots() -> String {
    let each = |first: usize, line: &dyn Fn(usize) -> String| -> String {
        (first..MOST_TEXTURES).map(|slot| format!("#ifdef {}\n{}\n#endif\n", slot_flag(slot), line(slot))).collect()
    };
    let binding = |number: usize, variable: String| format!("@group(GROUP) @binding({number}) var {variable};");
    let textures = each(0, &|slot| binding(2 * slot, format!("slot_{slot}_texture: texture_2d<f32>")));
    let samplers = each(0, &|slot| binding(2 * slot + 1, format!("slot_{slot}_sampler: sampler")));
    let by_slot = |signature: &str, read: &dyn Fn(usize) -> String| {
        let cases = each(1, &|slot| format!("case {slot}u: {{ return {}; }}", read(slot)));
        format!("fn {signature} -> vec4f {{\nswitch slot {{\n{cases}default: {{ return {}; }}\n}}\n}}\n", read(0))
    };
    let sample = by_slot("sample_slot(slot: u32, uv: vec2f, across: vec2f, down: vec2f)", &|slot| {
        format!("textureSampleGrad(slot_{slot}_texture, slot_{slot}_sampler, uv, across, down)")
    });
    let load =
        by_slot("load_slot(slot: u32, texel: vec2i)", &|slot| format!("textureLoad(slot_{slot}_texture, texel, 0)"));
    let heap = binding(HEAP_BINDING as usize, "heap: texture_2d<u32>".to_owned());
    let slots =
        format!("@group(GROUP) @binding({SLOTS_BINDING}) var<uniform> slots: array<vec4u, {}>;", MOST_TEXTURES / 4 + 1);
    let constants = format!("const MOST_TEXTURES = {MOST_TEXTURES}u;\nconst HEAP_WIDTH = {WIDTH}u;");
    format!("{constants}\n{textures}{samplers}{heap}\n{slots}\n{sample}{load}")
}
