// In the place of scene.wgsl, for drawing with no camera and no user's shader.

fn to_pixels(placement: Placement, point: vec3f) -> vec4f {
    return vec4f(place(placement, point).xy * screen.scale, 0.0, 1.0);
}

fn depth_slope(placement: Placement, point: vec3f) -> vec2f {
    return vec2f(0.0);
}
