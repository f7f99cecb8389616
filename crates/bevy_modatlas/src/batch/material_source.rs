//! Checking a game's WGSL by itself. Its errors then have its own line numbers, and none reaches the device, where it would
//! end the game.

use naga::front::wgsl::parse_str;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::draw::material::{AtlasMaterial, UNIFORM_BYTES};

/// What `material.wgsl` gives it, and asks of it.
const SURROUNDINGS: &str = "
struct Pixel { color: vec4f, normal: vec3f, maps: array<vec4f, 3>, uv: vec2f, position: vec3f, numbers: vec4f, time: f32 }
fn color_at(uv: vec2f) -> vec4f { return vec4(0.0); }
@fragment fn fragment() -> @location(0) vec4f {
    // The source must have `fn material(pixel: Pixel) -> vec4f`.
    let color: vec4f = material(Pixel());
    return color;
}
";

/// Whether it ends a word of WGSL.
pub(super) fn is_gap(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

/// The declarations of its uniforms and its images, from the binding `first` on.
pub(super) fn bindings(material: &AtlasMaterial, group: &str, first: u32) -> String {
    let words: Vec<_> = material.source.split(is_gap).collect();
    let has_uniforms = words.contains(&"uniforms") && words.contains(&"Uniforms");
    let of_image = |number| [format!(" image_{number}: texture_2d<f32>"), format!(" sampler_{number}: sampler")];
    let images = (first + 1..).zip((0..material.images.len()).flat_map(of_image));
    let all = has_uniforms.then(|| (first, "<uniform> uniforms: Uniforms".to_owned())).into_iter().chain(images);
    all.map(|(binding, variable)| format!("@group({group}) @binding({binding}) var{variable};\n")).collect()
}

pub(super) fn check(material: &AtlasMaterial) -> Result<(), String> {
    let ours = bindings(material, "0", 0);
    let source = format!("{}{SURROUNDINGS}{ours}", material.source);
    let module = parse_str(&source).map_err(|error| error.emit_to_string_with_path(&source, "source"))?;
    let variables = || module.global_variables.iter().map(|(_, variable)| variable);
    if variables().filter(|variable| variable.binding.is_some()).count() > ours.lines().count() {
        return Err("it has a `@binding` of its own; use `with_uniforms` and `with_image`".to_owned());
    }
    let uniforms = variables().find(|variable| variable.space == naga::AddressSpace::Uniform);
    if uniforms.is_some_and(|it| module.types[it.ty].inner.size(module.to_ctx()) as usize > UNIFORM_BYTES) {
        return Err(format!("its `Uniforms` take more than {UNIFORM_BYTES} bytes"));
    }
    let validated = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    validated.map(drop).map_err(|error| error.emit_to_string_with_path(&source, "source"))
}
