// What the world's shader and the UI's share. `shader.rs` adds `effects.wgsl`, the bindings, and the functions that read a
// slot. In all of them a condition covers one statement or declaration, so that it can become WESL's `@if`.

// After the view's, if there is one.
#ifdef VIEW
const GROUP = 1;
#else
const GROUP = 0;
#endif

const NO_SLOT = 0xffffffffu;

fn read_heap(address: u32) -> vec4u {
    return textureLoad(heap, vec2(address % HEAP_WIDTH, address / HEAP_WIDTH), 0);
}

fn read_floats(address: u32) -> vec4f {
    return bitcast<vec4f>(read_heap(address));
}

fn slot_of(image: u32) -> u32 {
    for (var first = 0u; first < MOST_TEXTURES; first += 4u) {
        let is_here = slots[first / 4u] == vec4(image);
        if any(is_here) {
            return first + u32(is_here.y) + 2u * u32(is_here.z) + 3u * u32(is_here.w);
        }
    }
    return NO_SLOT;
}

struct Shaded {
    color: vec4f,
    features: u32,
}

// The keys are its texture's slot, its mask's, and the address of its effects or 0. `across` and `down` lead to the next pixel.
fn shade(keys: vec3u, uv: vec2f, across: vec2f, down: vec2f, tint: vec4f) -> Shaded {
    var texel: vec4f;
    // With one texture the device can find the gradients itself, which is faster.
    if slots[0].y == NO_SLOT {
        texel = textureSample(slot_0_texture, slot_0_sampler, uv);
    } else {
        texel = sample_slot(keys.x, uv, across, down);
    }
#ifdef EFFECTS
    if keys.z != 0u {
        let head = read_floats(keys.z);
        let spot = Spot(keys.z, u32(head.z), keys.x, keys.y, head.w % 2.0 > 0.5, head.w > 1.5, uv * head.xy, across * head.xy, down * head.xy);
        return Shaded(with_effects(spot, texel, tint), spot.features);
    }
#endif
    return Shaded(tint * texel, 0u);
}

// As the pipeline's blending takes it.
fn blended(straight: vec4f, features: u32) -> vec4f {
    var color = straight;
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
