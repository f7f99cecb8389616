// The world's quads. `lists.wgsl` has those of a `SpriteList`.

#ifdef TONEMAP_IN_SHADER
#import bevy_core_pipeline::tonemapping::tone_mapping
#endif
#import bevy_render::color_operations::{linear_rgb_to_oklab, linear_to_srgb}

struct Quad {
    // Its bottom and left edges, and the corner where they meet, in the world.
    across: vec3f,
    up: vec3f,
    corner: vec3f,
    color: vec4f,
    // At that corner, and from there to the opposite one.
    uv: vec4f,
    image: u32,
    mask: u32,
    // The address of its effects, or 0.
    record: u32,
}

struct Point {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    // Its texture's slot, its mask's, and its record.
    @location(2) @interpolate(flat) keys: vec3u,
#ifdef MATERIAL
    @location(3) world_position: vec3f,
#endif
#ifdef MATERIAL
    @location(4) @interpolate(flat) axes: vec4f,
#endif
#ifdef MATERIAL
    @location(5) @interpolate(flat) map_slots: vec4u,
#endif
}

// As `quads.rs` writes it.
fn plain_quad(address: u32) -> Quad {
    let across = read_heap(address);
    let up = read_heap(address + 1u);
    let corner = read_heap(address + 2u);
    return Quad(
        bitcast<vec3f>(across.xyz),
        bitcast<vec3f>(up.xyz),
        bitcast<vec3f>(corner.xyz),
        read_floats(address + 3u),
        read_floats(address + 4u),
        across.w,
        up.w,
        corner.w,
    );
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) address: u32) -> Point {
    var quad: Quad;
    if address >= IS_LISTED {
        quad = listed_quad(address - IS_LISTED);
    } else {
        quad = plain_quad(address);
    }
    var keys = vec3(slot_of(quad.image), 0u, quad.record);
#ifdef EFFECTS
    keys.y = slot_of(quad.mask);
#endif
    // A quad whose texture hasn't arrived shrinks to its corner.
    let share = vec2f(vec2(index & 1u, index >> 1u)) * f32(keys.x != NO_SLOT);
    var transform = mat4x4(vec4(quad.across, 0.0), vec4(quad.up, 0.0), vec4(0.0), vec4(quad.corner, 1.0));
#ifdef VIEW
    // The matrices are multiplied first, as in Bevy, so that edges round to the same pixels.
    transform = view.clip_from_world * transform;
#endif
    var point: Point;
    point.position = transform * vec4(share, 0.0, 1.0);
    point.uv = share * quad.uv.zw + quad.uv.xy;
    point.color = quad.color;
    point.keys = keys;
#ifdef MATERIAL
    {
        let own = surface_of(quad, share);
        point.world_position = own.world_position;
        point.axes = own.axes;
        point.map_slots = own.map_slots;
    }
#endif
    return point;
}

@fragment
fn fragment(point: Point) -> @location(0) vec4f {
#ifdef MATERIAL
    surface = Surface(point.world_position, point.axes, point.map_slots);
#endif
    let shaded = shade(point.keys, point.uv, dpdx(point.uv), dpdy(point.uv), point.color);
    var color = shaded.color;
#ifdef TONEMAP_IN_SHADER
    color = tone_mapping(color, view.color_grading);
#endif
#ifdef SRGB_OUTPUT
    color = vec4(linear_to_srgb(color.rgb), color.a);
#endif
#ifdef OKLAB_OUTPUT
    color = vec4(linear_rgb_to_oklab(color.rgb), color.a);
#endif
    return blended(color, shaded.features);
}
