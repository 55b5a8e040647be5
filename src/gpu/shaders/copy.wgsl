// Draws one target into another: at the top left with each at its own scale, or over the whole.

@group(1) @binding(0) var<uniform> source_screen: Target;
@group(2) @binding(0) var source: texture_2d<f32>;
@group(2) @binding(1) var smoothing: sampler;

struct Copied {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn to_scale(@builtin(vertex_index) index: u32) -> Copied {
    let uv = vec2f(vec2u(index & 1u, index >> 1u));
    return Copied(to_clip(uv * source_screen.pixels / source_screen.scale * screen.scale), uv);
}

@vertex
fn stretched(@builtin(vertex_index) index: u32) -> Copied {
    let uv = vec2f(vec2u(index & 1u, index >> 1u));
    return Copied(to_clip(uv * screen.pixels), uv);
}

@fragment
fn fragment(in: Copied) -> @location(0) vec4f {
    return texel_for_target(textureSample(source, smoothing, in.uv));
}

// For targets of one size, where filtering could blur data by a rounding error.
@fragment
fn exact(in: Copied) -> @location(0) vec4f {
    return texel_for_target(textureLoad(source, vec2u(in.position.xy), 0));
}

@fragment
fn flipped(in: Copied) -> @location(0) vec4f {
    return texel_for_target(textureLoad(source, vec2u(u32(in.position.x), textureDimensions(source).y - 1u - u32(in.position.y)), 0));
}
