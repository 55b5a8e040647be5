// Filled meshes.

struct Shaded {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn plain(placement: Placement, @location(6) point: vec2f) -> Shaded {
    return Shaded(to_clip(place(placement, point)), placement.tint);
}

@vertex
fn colored(placement: Placement, @location(6) point: vec2f, @location(7) color: vec4f) -> Shaded {
    return Shaded(to_clip(place(placement, point)), placement.tint * color);
}

@fragment
fn fragment(in: Shaded) -> @location(0) vec4f {
    return premultiply(in.color);
}
