// Filled meshes under a camera or a material.

struct Corner {
    @location(11) point: vec3f,
    @location(12) color: vec4f,
    @location(13) uv: vec2f,
    @location(14) normal: vec3f,
}

struct Shaded {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
    // Then how much of the pixel is covered, and 1 or -1 if only the front or the back is wanted.
    @location(1) uv: vec4f,
    // These two are in view space.
    @location(2) seen: vec3f,
    @location(3) normal: vec3f,
}

@vertex
fn vertex(placement: Placement, corner: Corner) -> Shaded {
    var out: Shaded;
    out.seen = in_view(placement, corner.point);
    out.position = project(placement, out.seen);
    out.color = placement.tint * select(vec4f(1.0), corner.color, has_colors);
    let side = f32((placement.elements.z & FRONT_ONLY) != 0u) - f32((placement.elements.z & BACK_ONLY) != 0u);
    out.uv = vec4f(select(uv_of(placement, corner.point), corner.uv, has_tex_coords), unfaded(placement, corner.point), side);
    if has_normals {
        // The inverse transpose, but for its scale.
        let turn = mat3x3f(cross(placement.y_axis, placement.z_axis), cross(placement.z_axis, placement.x_axis), cross(placement.x_axis, placement.y_axis));
        let normal = (scene.view * vec4f(turn * corner.normal, 0.0)).xyz;
        out.normal = normal / max(length(normal), 1e-30);
    }
    return out;
}

// Both sides of a surface are lit, and one with no normals is flat.
fn normal_at(in: Shaded) -> vec3f {
    let face = cross(normalize(dpdy(in.seen)), normalize(dpdx(in.seen)));
    let given = select(face, in.normal, has_normals && dot(in.normal, in.normal) > 1e-12);
    return normalize(given) * select(1.0, -1.0, dot(given, face) < 0.0);
}

fn paint(in: Shaded, front: bool, texel: vec4f) -> vec4f {
    let normal = normal_at(in);
    var color = recolor(Pixel(in.position, in.color * texel, in.color, in.uv.xy, normal));
    if is_lit {
        color = vec4f(lit(color.rgb, in.seen, normal), color.a);
    }
    if layer == GLASS && in.uv.w * select(-1.0, 1.0, front) < -0.5 {
        discard;
    }
    return in_layer(for_target(limited(color)) * in.uv.z);
}

@fragment
fn fragment(in: Shaded, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return paint(in, front, vec4f(1.0));
}

@fragment
fn textured(in: Shaded, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return paint(in, front, straightened(sample_for_mesh(in.uv.xy)));
}
