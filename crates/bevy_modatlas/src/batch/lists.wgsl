// The quad of a listed sprite, from what `lists.rs` writes.

const IS_LISTED = 0x80000000u;
const FLIP_X = 0x10000000u;
const FLIP_Y = 0x20000000u;
const HAS_FRAME = 0x40000000u;
const CLOCK = 0u;

// The same sums as `Animation::frame_at`. The head is the count of frames, the cycle, the end, and the last frame's start.
fn frame_at(animation: u32, head: vec4u, phase: u32) -> u32 {
    let sum = read_heap(CLOCK).x + phase;
    let is_negative = sum >= 0x80000000u;
    var time = select(min(sum, head.z - 1u), 0u, is_negative);
    if head.y != 0u {
        time = select(sum % head.y, head.y - 1u - ~sum % head.y, is_negative);
        time = select(time, head.w - 1u - (time - head.z), time >= head.z);
    }
    var first = 0u;
    var last = head.x - 1u;
    while first < last {
        let middle = (first + last) / 2u;
        if read_heap(animation + 3u * middle + 3u).x <= time {
            first = middle + 1u;
        } else {
            last = middle;
        }
    }
    return first;
}

fn listed_quad(address: u32) -> Quad {
    let place = read_heap(address);
    let look = read_heap(address + 1u);
    let name = read_heap(place.w % FLIP_X);
    if name.x == 0u {
        return Quad(vec3(0.0), vec3(0.0), vec3(0.0), vec4(0.0), vec4(0.0), 0u, 0u, 0u);
    }
    let head = read_heap(name.x);
    var number = look.z % head.x;
    if (place.w & HAS_FRAME) == 0u {
        number = frame_at(name.x, head, look.z);
    }
    let rect = read_floats(name.x + 3u * number + 1u);
    let coordinates = read_floats(name.x + 3u * number + 2u);
    let rest = read_heap(name.x + 3u * number + 3u);

    // A flip mirrors the frame within its untrimmed bounds.
    let flip = vec2((place.w & FLIP_X) != 0u, (place.w & FLIP_Y) != 0u);
    let corner = select(rect.xy, 2.0 * bitcast<vec2f>(rest.zw) - rect.xy - rect.zw, flip);
    let uv = vec4(select(coordinates.xy, coordinates.xy + coordinates.zw, flip), select(coordinates.zw, -coordinates.zw, flip));

    let x = read_floats(name.y);
    let y = read_floats(name.y + 1u);
    let z = read_floats(name.y + 2u);
    let angle = bitcast<f32>(look.w);
    let turn = select(vec2(cos(angle), sin(angle)), vec2(1.0, 0.0), angle == 0.0);
    let right = x.xyz * turn.x + y.xyz * turn.y;
    let up = y.xyz * turn.x - x.xyz * turn.y;
    let anchor = mat3x3(x.xyz, y.xyz, z.xyz) * bitcast<vec3f>(place.xyz) + vec3(x.w, y.w, z.w);
    let color = bitcast<vec4f>(vec4(look.x << 16u, look.x & 0xffff0000u, look.y << 16u, look.y & 0xffff0000u));
    var record = 0u;
#ifdef MATERIAL
    if name.z != 0u {
        record = read_heap(name.z + number).x;
    }
#endif
    return Quad(right * rect.z, up * rect.w, anchor + right * corner.x + up * corner.y, color, uv, rest.y, rest.y, record);
}
