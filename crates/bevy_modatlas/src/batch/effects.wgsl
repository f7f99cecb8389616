// Effects, from the records that `effects.rs` makes. Places are in texels of a page.

const HAS_SHADE = 1u;
const HAS_MASK = 2u;
const HAS_RAMP = 4u;
const HAS_OUTLINE = 8u;
const IS_ADDITIVE = 16u;
const HAS_MATERIAL = 32u;
const IS_ONLY_OUTLINE = 64u;

// The texels of a record, after its head.
const FLASH = 1u;
const NUMBERS = 2u;
const OUTLINE_COLOR = 3u;
const OUTLINED = 4u;
const TEAM_COLOR = 5u;
const TEAM_SOURCES = 6u;
const FRAME_RECT = 7u;
const TO_MASK = 8u;
const MASK_RECT = 9u;

// A pixel of a quad that has effects.
struct Spot {
    record: u32,
    features: u32,
    slot: u32,
    mask_slot: u32,
    is_linear: bool,
    has_levels: bool,
    at: vec2f,
    // To the next pixel.
    across: vec2f,
    down: vec2f,
}

fn field(spot: Spot, number: u32) -> vec4f {
    return read_floats(spot.record + number);
}

fn has(spot: Spot, feature: u32) -> bool {
    return (spot.features & feature) != 0u;
}

fn luminance(color: vec4f) -> f32 {
    return dot(color.rgb, vec3(0.2126, 0.7152, 0.0722));
}

fn is_within(at: vec2f, rect: vec4f) -> bool {
    return all(at >= rect.xy) && all(at < rect.zw);
}

fn place_in_mask(spot: Spot, at: vec2f) -> vec2f {
    let frame = field(spot, FRAME_RECT);
    let to_mask = field(spot, TO_MASK);
    return clamp(at, frame.xy + 0.5, frame.zw - 0.5) * to_mask.xy + to_mask.zw;
}

// The colour that the team's is multiplied by, for a colour of the ramp.
fn shade_of(spot: Spot, color: vec4f) -> f32 {
    let brightest = field(spot, NUMBERS).w;
    return select(1.0, luminance(color) / brightest, brightest > 0.0);
}

fn share_of(mask: vec4f, color: vec4f) -> f32 {
    return saturate(mask.a / max(color.a, 0.001));
}

// A ramp's mask holds what the ramp's colours have added to `color`.
fn with_share_of_ramp(spot: Spot, color: vec4f, mask: vec4f, team: vec4f) -> vec4f {
    let share = share_of(mask, color);
    let changed = color.rgb + share * (team.rgb * shade_of(spot, mask) - mask.rgb);
    return vec4(max(changed, vec3(0.0)), color.a * mix(1.0, team.a, share));
}

fn recolored(spot: Spot, center: vec2f, team: vec4f) -> vec4f {
    let texel = load_slot(spot.slot, vec2i(center));
    // A ramp has a mask too wherever its colours may not be exact.
    if has(spot, HAS_RAMP) && !has(spot, HAS_MASK) {
        let wanted = vec4(dot(round(linear_to_srgb(texel.rgb) * 255.0), vec3(65536.0, 256.0, 1.0)));
        let ramp = vec2u(field(spot, TEAM_SOURCES).zw);
        for (var place = ramp.x; place < ramp.y; place++) {
            if any(field(spot, place) == wanted) {
                return vec4(team.rgb * shade_of(spot, texel), team.a * texel.a);
            }
        }
        return texel;
    }
    let in_mask = place_in_mask(spot, center);
    if is_within(in_mask, field(spot, MASK_RECT)) {
        let mask = load_slot(spot.mask_slot, vec2i(in_mask));
        if has(spot, HAS_RAMP) {
            return with_share_of_ramp(spot, texel, mask, team);
        }
        return texel * mix(vec4(1.0), team, luminance(mask) * mask.a);
    }
    return texel;
}

// One texel, as the edit `TeamColor` would leave it on a page. Filtering mixes in the colour of a hidden
// one, which is that of its most opaque neighbour; blue, green and then red settle a tie.
fn team_texel(spot: Spot, center: vec2f, team: vec4f) -> vec4f {
    let frame = field(spot, FRAME_RECT);
    var best = vec4(0.0);
    for (var tried = 0u; tried < 9u; tried++) {
        let offset = vec2f((vec2(tried, tried / 3u) + 1u) % 3u) - 1.0;
        let other = recolored(spot, clamp(center + offset, frame.xy + 0.5, frame.zw - 0.5), team);
        if tried == 0u && other.a > 0.0 {
            return other;
        }
        best = select(best, other, other.a > 0.0 && rank(other) > rank(best));
    }
    return vec4(best.rgb, 0.0);
}

fn rank(color: vec4f) -> u32 {
    // WebGL2 has no `pack4x8unorm`.
    let bytes = vec4u(0.5 + 255.0 * saturate(vec4(linear_to_srgb(color.rgb), color.a)));
    return bytes.r | (bytes.g << 8u) | (bytes.b << 16u) | (bytes.a << 24u);
}

fn with_team(spot: Spot, filtered: vec4f) -> vec4f {
    let team = field(spot, TEAM_COLOR);
    // In a smaller mip level colours have mixed, and the mask's level says how much of that is the team's.
    if has(spot, HAS_MASK) && spot.has_levels && max(length(spot.across), length(spot.down)) > 1.01 {
        let in_mask = place_in_mask(spot, spot.at);
        if !is_within(in_mask, field(spot, MASK_RECT)) {
            return filtered;
        }
        let size = field(spot, TEAM_SOURCES).xy;
        let to_uv = field(spot, TO_MASK).xy / size;
        let mask = sample_slot(spot.mask_slot, in_mask / size, spot.across * to_uv, spot.down * to_uv);
        if has(spot, HAS_RAMP) {
            return with_share_of_ramp(spot, filtered, mask, team);
        }
        return filtered * mix(vec4(1.0), team, luminance(mask) * share_of(mask, filtered));
    }
    // Filtering would mix a ramp's colours into others, so it is done here, after the team's colour.
    let start = select(floor(spot.at), spot.at - 0.5, spot.is_linear);
    var sum = vec4(0.0);
    for (var corner = 0u; corner < select(1u, 4u, spot.is_linear); corner++) {
        let offset = vec2f(vec2(corner & 1u, corner >> 1u));
        let weight = mix(1.0 - fract(start), fract(start), offset);
        sum += weight.x * weight.y * team_texel(spot, floor(start) + offset + 0.5, team);
    }
    return sum;
}

// How much of the pixel the rim covers. It reads only the quad's own texels.
fn rim(spot: Spot, rect: vec4f) -> f32 {
    // A wider rim reads texels further apart, so that its cost has a bound.
    const MOST_STEPS = 8.0;
    let radius = field(spot, NUMBERS).xy;
    let least = min(radius.x, radius.y);
    // A rim that is thinner than a texel, as around a plain colour, is measured from the texel's edge.
    let is_thin = least < 0.9;
    let half_texel = select(0.0, 0.5, is_thin);
    // Distances are in radii, and the rim fades over a texel or a pixel.
    let pixel = max(length(spot.across / radius), length(spot.down / radius));
    let fade = select(1.0 / least, pixel, is_thin);
    let solid = 1.0 - half_texel * fade;

    let center = floor(spot.at) + 0.5;
    let at = select(center, spot.at, spot.is_linear || is_thin);
    let reach = ceil(radius) + f32(spot.is_linear && !is_thin);
    let stride = ceil(reach / MOST_STEPS);
    let steps = vec2i(min(ceil(reach / stride), vec2(MOST_STEPS)));
    var nearest = solid + fade;
    for (var y = -steps.y; y <= steps.y && nearest > max(solid, 0.0); y++) {
        for (var x = -steps.x; x <= steps.x; x++) {
            let other = clamp(center + vec2f(vec2(x, y)) * stride, floor(rect.xy + 0.01) + 0.5, ceil(rect.zw - 0.01) - 0.5);
            let gap = length(max(abs(at - other) - half_texel, vec2(0.0)) / radius);
            if gap < nearest && load_slot(spot.slot, vec2i(other)).a >= 0.5 {
                nearest = gap;
            }
        }
    }
    return saturate(1.0 - (nearest - solid) / fade);
}

struct Outlined {
    color: vec4f,
    // The outline, as far as it shows.
    behind: vec4f,
}

// With its team's colour and its tint, but for that one's alpha.
fn outlined(spot: Spot, filtered: vec4f, tint: vec4f) -> Outlined {
    var color = filtered;
#ifdef VIEW
    let matters = color.a > 0.0;
#else
    // A copy is filtered later.
    let matters = true;
#endif
    if has(spot, HAS_MASK | HAS_RAMP) && matters {
        color = with_team(spot, color);
    }
    color *= vec4(tint.rgb, 1.0);
    var behind = vec4(0.0);
#ifdef VIEW
    if has(spot, HAS_OUTLINE) {
        let rect = field(spot, OUTLINED);
        color *= f32(is_within(spot.at, rect));
        if color.a < 1.0 {
            behind = field(spot, OUTLINE_COLOR);
            behind.a *= rim(spot, rect) * select(1.0 - color.a, 1.0, has(spot, IS_ONLY_OUTLINE));
        }
        color.a *= f32(!has(spot, IS_ONLY_OUTLINE));
    }
#endif
    return Outlined(color, behind);
}

fn with_effects(spot: Spot, filtered: vec4f, tint: vec4f) -> vec4f {
    let both = outlined(spot, filtered, tint);
    let behind = both.behind;
    var color = both.color;
    let covered = color.a + behind.a;
    var alpha = covered * tint.a;
    // Another material's quad is here only while that one's shader isn't ready.
#ifdef MATERIAL
    if has(spot, HAS_MATERIAL) && read_heap(spot.record + MATERIAL_ID).x == slots[MOST_TEXTURES / 4u].x {
        let made = with_material(spot, vec4(color.rgb, alpha), tint);
        color = vec4(made.rgb, color.a);
        alpha = made.a;
    }
#endif
    if has(spot, HAS_SHADE) {
        let flash = field(spot, FLASH);
        let grayed = mix(color.rgb, vec3(luminance(color)), field(spot, NUMBERS).z);
        color = vec4(mix(grayed, flash.rgb, flash.a), color.a);
    }
    if behind.a > 0.0 {
        return vec4((color.rgb * color.a + behind.rgb * behind.a) / covered, alpha);
    }
    // A material may draw where the sprite is clear, but not a second time for its outline.
    return vec4(color.rgb, alpha * f32(!has(spot, IS_ONLY_OUTLINE)));
}
