// Fills the viewport with the sketch's picture.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var smoothing: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

// The colours are premultiplied, so dropping the alpha shows them over black.
@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    return vec4f(textureSample(picture, smoothing, in.uv).rgb, 1.0);
}
