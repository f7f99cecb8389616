// The UI's quads, as `ui/quads.rs` writes them. `shader.rs` imports Bevy's functions for a box, and fills in the radii
// that those take.

#import bevy_render::color_operations::linear_to_srgb
#import bevy_render::view::View

@group(0) @binding(0) var<uniform> view: View;

const IS_TEXTURED = 1u;
const IS_BORDER = 0xf00u;
// It is drawn as a box of no size.
const IS_BLANK = 0x20000000u;
const IS_BOX = 0x40000000u;
const IS_SLICED = 0x80000000u;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    // From a box's centre.
    @location(1) offset: vec2f,
    @location(2) @interpolate(flat) color: vec4f,
    // Its texture's slot, its mask's, its record, and its flags.
    @location(3) @interpolate(flat) keys: vec4u,
    @location(4) @interpolate(flat) shape_a: vec4f,
    @location(5) @interpolate(flat) shape_b: vec4f,
    @location(6) @interpolate(flat) shape_c: vec4f,
    @location(7) @interpolate(flat) shape_d: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) number: u32, @location(0) address: u32) -> Point {
    let head = read_heap(address);
    var point: Point;
    point.keys = vec4(slot_of(head.y), 0u, select(address - head.w, 0u, head.w == 0u), head.x);
#ifdef EFFECTS
    point.keys.y = slot_of(head.z);
#endif
    let corner = read_floats(address + 2u + number);
    point.position = view.clip_from_world * vec4(corner.xy, 0.0, 1.0);
    point.uv = corner.zw;
    point.color = read_floats(address + 1u);
    if head.x >= IS_BOX {
        point.shape_a = read_floats(address + 6u);
        point.shape_b = read_floats(address + 7u);
        point.shape_c = read_floats(address + 8u);
        point.shape_d = read_floats(address + 9u);
    }
    if (head.x & IS_BOX) != 0u {
        let pair = read_floats(address + 10u + number / 2u);
        point.offset = select(pair.xy, pair.zw, number % 2u == 1u);
    }
    return point;
}

// From a share of the node to a place on its texture. The edges stretch, and the centre repeats.
fn sliced(at: vec2f, point: Point) -> vec2f {
    let in_image = point.shape_a;
    let in_node = point.shape_b;
    let repeats = point.shape_c;
    let is_before = at < in_node.xy;
    let is_after = at > in_node.zw;
    let times = select(repeats.zw, repeats.xy, any(is_before) || any(is_after));
    let before = at / in_node.xy * in_image.xy;
    let within = in_image.xy + fract(times * (at - in_node.xy) / (in_node.zw - in_node.xy)) * (in_image.zw - in_image.xy);
    let after = in_image.zw + (at - in_node.zw) / (1.0 - in_node.zw) * (1.0 - in_image.zw);
    let share = select(select(within, after, is_after), before, is_before);
    return point.shape_d.xy + share * (point.shape_d.zw - point.shape_d.xy);
}

// The same for a neighbouring pixel, which may lie beyond an edge of no width.
fn sliced_nearby(at: vec2f, point: Point) -> vec2f {
    let from_start = select(max(at, vec2(0.0)), at, point.shape_b.xy > vec2(0.0));
    return sliced(select(min(from_start, vec2(1.0)), from_start, point.shape_b.zw < vec2(1.0)), point);
}

// What is drawn beyond a box's round corners becomes its outline. The box's shape has that one's width.
fn rounded_with_outline(color: vec4f, point: Point, flags: u32) -> vec4f {
    let width = point.shape_a.z;
    var radius_x = point.shape_c;
    var radius_y = point.shape_d;
    let inside = draw_uinode_background(vec4(1.0), point.offset, point.shape_a.xy, RADII, point.shape_b, flags).a;
    var outline = point.color;
#ifdef EFFECTS
    outline *= read_floats(point.keys.z + OUTLINE_COLOR);
#endif
    let mixed = mix(vec4(outline.rgb, min(outline.a, color.a)), color, inside);
    radius_x += width;
    radius_y += width;
    return draw_uinode_background(mixed, point.offset, point.shape_a.xy + 2.0 * width, RADII, point.shape_b, flags);
}

@fragment
fn fragment(point: Point) -> @location(0) vec4f {
    let flags = point.keys.w;
    var uv = point.uv;
    var across = dpdx(uv);
    var down = dpdy(uv);
    if (flags & IS_SLICED) != 0u {
        // A device chooses one mip level for each 2 × 2 pixels, which shows where two slices meet.
        let steps = floor(point.position.xy) % 2.0;
        let first = uv - steps.x * across - steps.y * down;
        let origin = sliced_nearby(first, point);
        across = sliced_nearby(first + across, point) - origin;
        down = sliced_nearby(first + down, point) - origin;
        uv = sliced(uv, point);
    }
    // A node's own colour comes after its effects.
    let shaded = shade(point.keys.xyz, uv, across, down, vec4(1.0));
    var color = select(point.color, point.color * shaded.color, (flags & (IS_TEXTURED | IS_SLICED)) != 0u);

    let radius_x = point.shape_c;
    let radius_y = point.shape_d;
    if (flags & IS_BORDER) != 0u {
        color = draw_uinode_border(color, point.offset, point.shape_a.xy, RADII, point.shape_b, flags);
    } else if (flags & IS_BOX) != 0u && point.shape_a.z > 0.0 {
        color = rounded_with_outline(color, point, flags);
    } else if (flags & (IS_BOX | IS_BLANK)) != 0u {
        color = draw_uinode_background(color, point.offset, point.shape_a.xy, RADII, point.shape_b, flags);
    } else if (flags & IS_SLICED) == 0u {
        color.a = saturate(color.a);
    }
    return blended(color, shaded.features);
}
