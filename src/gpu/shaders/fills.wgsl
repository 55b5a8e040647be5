// Filled meshes. There is an entry point for each set of arrays that a mesh can bring.

@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var sampling: sampler;

override has_tex_coords: bool = false;

struct Shaded {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
}

fn shade(placement: Placement, point: vec2f, color: vec4f, uv: vec2f) -> Shaded {
    return Shaded(to_clip(place(placement, point)), placement.tint * color, uv);
}

@vertex
fn plain(placement: Placement, @location(6) point: vec2f) -> Shaded {
    return shade(placement, point, vec4f(1.0), vec2f(0.0));
}

@vertex
fn colored(placement: Placement, @location(6) point: vec2f, @location(7) color: vec4f) -> Shaded {
    return shade(placement, point, color, vec2f(0.0));
}

@vertex
fn mapped(placement: Placement, @location(6) point: vec2f, @location(8) uv: vec2f) -> Shaded {
    return shade(placement, point, vec4f(1.0), uv);
}

@vertex
fn colored_and_mapped(placement: Placement, @location(6) point: vec2f, @location(7) color: vec4f, @location(8) uv: vec2f) -> Shaded {
    return shade(placement, point, color, uv);
}

@fragment
fn fragment(in: Shaded) -> @location(0) vec4f {
    return for_target(in.color);
}

@fragment
fn textured(in: Shaded) -> @location(0) vec4f {
    var uv = in.uv;
    if !has_tex_coords {
        uv = 0.5 / vec2f(textureDimensions(picture));
    }
    return for_target(in.color) * texel_for_target(textureSample(picture, sampling, uv));
}
