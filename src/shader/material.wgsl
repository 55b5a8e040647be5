struct Material {
    color: vec4f,
    uv: vec2f,
    position: vec2f,
    time: f32,
    resolution: vec2f,
    mouse: vec2f,
}

struct KilnMoment {
    kiln_size: vec2f,
    kiln_pointer: vec2f,
    kiln_time: f32,
}

@group(3) @binding(400) var<uniform> kiln_moment: KilnMoment;

@fragment
fn kiln_main(@location(0) kiln_color: vec4f, @location(1) kiln_uv: vec2f, @location(2) kiln_position: vec2f) -> @location(0) vec4f {
    return shade(Material(kiln_color, kiln_uv, kiln_position, kiln_moment.kiln_time, kiln_moment.kiln_size, kiln_moment.kiln_pointer));
}
