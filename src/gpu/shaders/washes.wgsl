// Draws that cover the whole target: the paper under a multiply, and the two steps of a fade.

struct Fade {
    // Premultiplied.
    added: vec4f,
    kept: f32,
    // Nonzero if `precise_copy` holds what the last fade left.
    resumes: f32,
}

// For bytes it holds 256 steps to a level. For half floats it holds the bits of whole ones.
@group(1) @binding(0) var precise_copy: texture_2d<u32>;
@group(2) @binding(0) var<uniform> fade: Fade;
@group(2) @binding(1) var stored: texture_2d<f32>;

const WHITE_STEPS = 65280.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn paper() -> @location(0) vec4f {
    return vec4f(1.0);
}

fn steps_at(pixel: vec4f) -> vec4u {
    let words = textureLoad(precise_copy, vec2u(pixel.xy), 0).xy;
    return vec4u(words & vec2u(0xffffu), words >> vec2u(16u));
}

fn level_of(steps: vec4u) -> vec4u {
    return (steps + 128u) >> vec4u(8u);
}

// A channel that no longer matches its precise copy has been painted over, and starts from what it now holds.
@fragment
fn fade_bytes(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    let level = vec4u(textureLoad(stored, vec2u(pixel.xy), 0) * 255.0 + 0.5);
    let last = steps_at(pixel);
    let before = vec4f(select(level * 256u, last, (level_of(last) == level) & vec4(fade.resumes != 0.0)));
    let change = fade.added * WHITE_STEPS - before * (1.0 - fade.kept);
    // Rounding alone would stop the faintest fade half a level short.
    let least = sign(change) * step(vec4f(0.25), abs(change));
    let after = vec4u(clamp(before + select(round(change), least, abs(change) < vec4f(1.0)), vec4f(0.0), vec4f(WHITE_STEPS)));
    return vec4u(after.xy | (after.zw << vec2u(16u)), 0u, 0u);
}

@fragment
fn show_bytes(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(level_of(steps_at(pixel))) / 255.0;
}

@fragment
fn fade_floats(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    let rounded = textureLoad(stored, vec2u(pixel.xy), 0);
    let last = bitcast<vec4f>(textureLoad(precise_copy, vec2u(pixel.xy), 0));
    let matches = abs(last - rounded) <= abs(rounded) / 1024.0 + 1e-7;
    return bitcast<vec4u>(select(rounded, last, matches & vec4(fade.resumes != 0.0)) * fade.kept + fade.added);
}

@fragment
fn show_floats(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return bitcast<vec4f>(textureLoad(precise_copy, vec2u(pixel.xy), 0));
}
