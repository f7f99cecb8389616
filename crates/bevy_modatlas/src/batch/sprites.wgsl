// Quads from several textures. `shader.rs` adds `effects.wgsl`, and the functions that read a slot.
// In both files a condition covers one statement or declaration, so that it can become WESL's `@if`.

#ifdef TONEMAP_IN_SHADER
#import bevy_core_pipeline::tonemapping::tone_mapping
#endif
#import bevy_render::color_operations::{linear_rgb_to_oklab, linear_to_srgb}

// After the view's, if there is one.
#ifdef VIEW
const GROUP = 1;
#else
const GROUP = 0;
#endif

struct Instance {
    @location(0) across: vec3f,
    @location(1) up: vec3f,
    @location(2) corner: vec3f,
    @location(3) color: vec4f,
    @location(4) uv: vec4f,
    @location(5) keys: u32,
}

struct Point {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) keys: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, quad: Instance) -> Point {
    let share = vec2f(vec2(index & 1u, index >> 1u));
    var transform = mat4x4(vec4(quad.across, 0.0), vec4(quad.up, 0.0), vec4(0.0), vec4(quad.corner, 1.0));
#ifdef VIEW
    // The matrices are multiplied first, as in Bevy, so that edges round to the same pixels.
    transform = view.clip_from_world * transform;
#endif
    return Point(transform * vec4(share, 0.0, 1.0), share * quad.uv.zw + quad.uv.xy, quad.color, quad.keys);
}

@fragment
fn fragment(point: Point) -> @location(0) vec4f {
    let slot = point.keys % (1u << SLOT_BITS);
    let across = dpdx(point.uv);
    let down = dpdy(point.uv);
#ifdef SLOT_1
    let texel = sample_slot(slot, point.uv, across, down);
#else
    let texel = textureSample(slot_0_texture, slot_0_sampler, point.uv);
#endif
    var color = point.color * texel;

    let record = point.keys >> (2u * SLOT_BITS);
    var features = 0u;
#ifdef EFFECTS
    if record != 0u {
        let mask_slot = (point.keys >> SLOT_BITS) % (1u << SLOT_BITS);
        let head = read_table(record);
        features = u32(head.z);
        let spot = Spot(record, features, slot, mask_slot, head.w % 2.0 > 0.5, head.w > 1.5, point.uv * head.xy, across * head.xy, down * head.xy);
        color = with_effects(spot, texel, point.color);
    }
#endif

#ifdef TONEMAP_IN_SHADER
    color = tone_mapping(color, view.color_grading);
#endif
#ifdef SRGB_OUTPUT
    color = vec4(linear_to_srgb(color.rgb), color.a);
#endif
#ifdef OKLAB_OUTPUT
    color = vec4(linear_rgb_to_oklab(color.rgb), color.a);
#endif

#ifdef ADDITIVE
    {
#ifdef CLAMPED
        // The device would clamp before it multiplied by alpha.
        color = saturate(color);
#endif
        color = vec4(color.rgb * color.a, select(color.a, 0.0, (features & IS_ADDITIVE) != 0u));
    }
#endif
    return color;
}
