// Filled meshes, with no camera and no user's shader.

struct Shaded {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
}

@vertex
fn vertex(placement: Placement, @location(11) point: vec3f, @location(12) color: vec4f, @location(13) uv: vec2f) -> Shaded {
    let tinted = placement.tint * select(vec4f(1.0), color, has_colors);
    return Shaded(to_clip(to_pixels(placement, point).xy), vec4f(tinted.rgb, tinted.a * unfaded(placement, point)), uv);
}

@fragment
fn fragment(in: Shaded) -> @location(0) vec4f {
    return for_target(in.color);
}

@fragment
fn textured(in: Shaded) -> @location(0) vec4f {
    return for_target(in.color) * texel_for_target(sample_for_mesh(in.uv));
}
