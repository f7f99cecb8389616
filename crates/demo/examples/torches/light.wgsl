struct Light {
    // Its z is its height over the art.
    place: vec3f,
    reach: f32,
    color: vec4f,
}

alias Uniforms = array<Light, 12>;

const MOONLIGHT = vec3(0.035, 0.045, 0.09);

fn material(pixel: Pixel) -> vec4f {
    var lit = pixel.color.rgb * MOONLIGHT * (0.8 + 0.5 * pixel.normal.y);
    for (var number = 0; number < 12; number++) {
        let light = uniforms[number];
        let way = light.place - vec3(pixel.position.xy, 0.0);
        let fade = saturate(1.0 - length(way.xy) / max(light.reach, 1.0));
        let facing = max(dot(pixel.normal, normalize(way)), 0.0);
        let gloss = pow(max(dot(pixel.normal, normalize(normalize(way) + vec3(0.0, 0.0, 1.0))), 0.0), 40.0);
        lit += light.color.rgb * fade * fade * pixel.color.rgb * (facing + 0.5 * gloss);
    }
    let glow = pixel.maps[0];
    return vec4(mix(lit, glow.rgb, glow.a), pixel.color.a);
}
