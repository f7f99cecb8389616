// What the game's function `material` is given, from the texels that `effects.rs` appends to a record.

const MAP_TEXTURES = 10u;
const MATERIAL_ID = 11u;
const ENTITY_NUMBERS = 12u;
// Each is a factor, and then an offset.
const TO_FRAME = 13u;
const TO_TWIN = 14u;
const TWIN_RECT = 15u;

struct Pixel {
    color: vec4f,
    normal: vec3f,
    maps: array<vec4f, 3>,
    uv: vec2f,
    position: vec3f,
    numbers: vec4f,
    time: f32,
}

struct Surface {
    world_position: vec3f,
    // Where the art's right and its up point in the world.
    axes: vec4f,
    // The normal map's comes first.
    map_slots: vec4u,
}

var<private> surface: Surface;
var<private> shaded_spot: Spot;
var<private> shaded_tint: vec4f;

fn color_at(uv: vec2f) -> vec4f {
    var spot = shaded_spot;
    let size = field(spot, 0u).xy;
    let to_frame = field(spot, TO_FRAME);
    spot.at = (uv - to_frame.zw) / to_frame.xy * size;
    // Beside its own texels lie those of other frames.
    let is_own = is_within(spot.at, field(spot, OUTLINED));
    let texel = sample_slot(spot.slot, spot.at / size, spot.across / size, spot.down / size) * f32(is_own);
    let both = outlined(spot, texel, shaded_tint);
    return vec4(both.color.rgb, (both.color.a + both.behind.a) * shaded_tint.a);
}

fn with_material(spot: Spot, color: vec4f, tint: vec4f) -> vec4f {
    shaded_spot = spot;
    shaded_tint = tint;
    let to_frame = field(spot, TO_FRAME);
    let to_twin = field(spot, TO_TWIN);
    let rect = field(spot, TWIN_RECT);
    let per_texel = to_frame.xy / field(spot, 0u).xy;

    var pixel: Pixel;
    pixel.color = color;
    pixel.uv = spot.at * per_texel + to_frame.zw;
    pixel.position = surface.world_position;
    pixel.numbers = field(spot, ENTITY_NUMBERS);
    pixel.time = read_floats(CLOCK).y;
    pixel.normal = vec3(0.0, 0.0, 1.0);

    let uv = clamp(pixel.uv * to_twin.xy + to_twin.zw, rect.xy, rect.zw);
    let across = spot.across * per_texel * to_twin.xy;
    let down = spot.down * per_texel * to_twin.xy;
    if surface.map_slots.x != NO_SLOT {
        let own = sample_slot(surface.map_slots.x, uv, across, down).xyz * 2.0 - 1.0;
        let turned = vec3(own.x * surface.axes.xy + own.y * surface.axes.zw, own.z);
        pixel.normal = select(pixel.normal, normalize(turned), dot(turned, turned) > 1e-4);
    }
    for (var number = 0u; number < 3u; number++) {
        let slot = surface.map_slots[number + 1u];
        if slot != NO_SLOT {
            pixel.maps[number] = sample_slot(slot, uv, across, down);
        }
    }
    return material(pixel);
}

// Of a quad's vertex. `quad.uv` runs backwards along an edge that is flipped.
fn surface_of(quad: Quad, share: vec2f) -> Surface {
    var map_slots = vec4(NO_SLOT);
    if quad.record != 0u && (u32(read_floats(quad.record).z) & HAS_MATERIAL) != 0u {
        let textures = read_heap(quad.record + MAP_TEXTURES);
        for (var number = 0u; number < 4u; number++) {
            map_slots[number] = select(slot_of(textures[number]), NO_SLOT, textures[number] == NO_SLOT);
        }
    }
    let right = quad.across.xy / max(length(quad.across.xy), 1e-20) * sign(quad.uv.z);
    let up = quad.up.xy / max(length(quad.up.xy), 1e-20) * -sign(quad.uv.w);
    return Surface(quad.corner + quad.across * share.x + quad.up * share.y, vec4(right, up), map_slots);
}
