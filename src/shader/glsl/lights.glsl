#ifndef KILN_LIGHTS
#define KILN_LIGHTS

// Laid out as `Lighting` in scene.wgsl.
uniform vec4 kiln_lighting[34];

// All in view space, where `modelViewMatrix` and `normalMatrix` lead.
struct Light {
    // With w = 0, the way towards a directional light.
    vec4 position;
    vec3 color;
    vec3 spot_direction;
    // The cosines of the angles at which a spot light is dark, and at which it is full.
    vec2 spot;
    vec3 attenuation;
};

int light_count() {
    return max(int(kiln_lighting[0].w), 0);
}

vec3 ambient_light() {
    return kiln_lighting[0].rgb;
}

Light get_light(int index) {
    int at = 2 + 4 * index;
    vec2 spot = vec2(kiln_lighting[at + 1].w, kiln_lighting[at + 2].w);
    return Light(kiln_lighting[at], kiln_lighting[at + 1].rgb, kiln_lighting[at + 2].xyz, spot, kiln_lighting[at + 3].xyz);
}

// What the built-in lighting makes of a colour.
vec3 lit(vec3 color, vec3 position, vec3 normal) {
    normal = normalize(normal);
    vec3 total = color * ambient_light();
    // A plain bound tells the renderer that the loop is short.
    for (int index = 0; index < 8; index++) {
        if (index >= light_count()) break;
        Light light = get_light(index);
        vec3 offset = light.position.xyz - position * light.position.w;
        float away = length(offset);
        vec3 towards = offset / away;
        float cone = smoothstep(light.spot.x, light.spot.y, dot(-towards, light.spot_direction));
        float facing = max(dot(normal, towards), 0.0);
        float gleam = pow(max(dot(normal, normalize(towards - normalize(position))), 1e-6), kiln_lighting[1].w);
        vec3 reflected = color * facing + kiln_lighting[1].rgb * gleam * min(facing * 8.0, 1.0);
        total += reflected * light.color * cone / dot(light.attenuation, vec3(1.0, away, away * away));
    }
    return total;
}

#endif
