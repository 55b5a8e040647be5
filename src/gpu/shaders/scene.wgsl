// The camera and the lights. Flat drawing under a user's shader has a camera too.

struct Light {
    // With w = 0, the way towards a directional light.
    position: vec4f,
    color: vec3f,
    // The cosines of the angles at which a spot light is dark, and at which it is full.
    dark_at: f32,
    spot_direction: vec3f,
    full_at: f32,
    attenuation: vec3f,
}

// In view space.
struct Lighting {
    ambient: vec3f,
    count: f32,
    specular: vec3f,
    shininess: f32,
    lights: array<Light, 8>,
}

struct Scene {
    // To OpenGL's clip space.
    projection: mat4x4f,
    view: mat4x4f,
    // The frame's size in units, and its pixels per unit. The target may be larger and finer.
    size: vec2f,
    scale: f32,
    tint: vec4f,
    lighting: Lighting,
}

@group(2) @binding(0) var<uniform> scene: Scene;

// From OpenGL's clip space over the frame, to wgpu's over the target.
fn fit(clip: vec4f) -> vec4f {
    let share = scene.size * screen.scale / screen.pixels;
    return vec4f(clip.xy * share + (share - 1.0) * vec2f(clip.w, -clip.w), (clip.z + clip.w) * 0.5, clip.w);
}

fn in_view(placement: Placement, point: vec3f) -> vec3f {
    return (scene.view * vec4f(place(placement, point), 1.0)).xyz;
}

fn project(placement: Placement, seen: vec3f) -> vec4f {
    let clip = fit(scene.projection * vec4f(seen, 1.0));
    return vec4f(clip.xy, mix(clip.z, clip.z * 2.0 - clip.w, lift_of(placement) * f32(layer != FLAT)), clip.w);
}

// The pixel and its depth, each times w.
fn to_pixels(placement: Placement, point: vec3f) -> vec4f {
    let clip = project(placement, in_view(placement, point));
    return vec4f((clip.xy * vec2f(1.0, -1.0) + clip.w) * 0.5 * screen.pixels, clip.zw);
}

// The change in depth for each pixel, across the plane through `point` that a flat stroke lies in.
fn depth_slope(placement: Placement, point: vec3f) -> vec2f {
    let normal = (scene.view * vec4f(placement.plane, 1.0 - abs(placement.plane.x) - abs(placement.plane.y), 0.0)).xyz;
    let focal = vec2f(scene.projection[0].x, -scene.projection[1].y) * scene.size * screen.scale;
    return normal.xy / focal * scene.projection[3].z * (1.0 + lift_of(placement)) / dot(normal, in_view(placement, point));
}

// `lit` in lights.glsl does the same for users' shaders, and a test holds the two together.
fn lit(color: vec3f, position: vec3f, normal: vec3f) -> vec3f {
    var total = color * scene.lighting.ambient;
    for (var index = 0; index < i32(scene.lighting.count); index++) {
        let light = scene.lighting.lights[index];
        let offset = light.position.xyz - position * light.position.w;
        let away = length(offset);
        let towards = offset / away;
        let cone = smoothstep(light.dark_at, light.full_at, dot(-towards, light.spot_direction));
        let facing = max(dot(normal, towards), 0.0);
        let gleam = pow(max(dot(normal, normalize(towards - normalize(position))), 1e-6), scene.lighting.shininess);
        let reflected = color * facing + scene.lighting.specular * gleam * min(facing * 8.0, 1.0);
        total += reflected * light.color * cone / dot(light.attenuation, vec3f(1.0, away, away * away));
    }
    return total;
}
