// Draws one canvas into the top left of another, each at its own scale.

@group(1) @binding(0) var<uniform> source_screen: Target;
@group(2) @binding(0) var source: texture_2d<f32>;
@group(2) @binding(1) var smoothing: sampler;

struct Copied {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Copied {
    let uv = vec2f(vec2u(index & 1u, index >> 1u));
    return Copied(to_clip(uv * source_screen.pixels / source_screen.scale * screen.scale), uv);
}

@fragment
fn fragment(in: Copied) -> @location(0) vec4f {
    return textureSample(source, smoothing, in.uv);
}
