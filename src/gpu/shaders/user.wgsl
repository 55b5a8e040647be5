// What the code that is written round a user's shader calls on.

fn from_top(pixel: vec4f) -> vec4f {
    return vec4f(pixel.xy * (scene.scale / screen.scale), pixel.zw);
}

fn from_bottom(pixel: vec4f) -> vec4f {
    let in_frame = from_top(pixel);
    return vec4f(in_frame.x, floor(scene.size.y * scene.scale + 0.5) - in_frame.y, in_frame.zw);
}

// Shadertoy ignores alpha on screen, and keeps it in its buffers.
fn opaque(color: vec4f) -> vec4f {
    return vec4f(color.rgb, select(1.0, color.a, straight_target));
}

fn given_color(color: vec4f) -> vec4f {
    return select(vec4f(1.0), color, has_colors);
}

fn given_tex_coord(uv: vec4f) -> vec4f {
    return select(vec4f(0.0, 0.0, 0.0, 1.0), uv, has_tex_coords);
}

// With sprites, each of the mesh's vertices is an instance of a square.
fn vertex_and_instance(index: u32, instance: u32) -> vec2u {
    return select(vec2u(index, instance), vec2u(instance, 0u), sprites);
}

fn corner_of_point(index: u32) -> vec2f {
    return select(vec2f(0.5), vec2f(vec2u(index & 1u, index >> 1u)), sprites);
}

fn place_raw(position: vec4f, corner: vec2f, size: f32) -> vec4f {
    let offset = (corner - 0.5) * vec2f(2.0, -2.0) * max(size, 1.0) / (scene.size * scene.scale);
    return fit(position + vec4f(select(vec2f(0.0), offset * position.w, sprites), 0.0, 0.0));
}

fn finish_raw(color: vec4f) -> vec4f {
    if screen.wires != 0u {
        return WIRE_COLOR;
    }
    return in_layer(for_target(limited(color)));
}

// Over all the loops of one pixel or vertex. Mesa's software GPU gives up soon after this anyway.
const MOST_TURNS = 60000u;
var<private> turns: u32;

fn has_looped_too_long() -> bool {
    turns++;
    return turns > MOST_TURNS;
}

fn unless_endless(color: vec4f) -> vec4f {
    return select(color, vec4f(1.0, 0.0, 1.0, 1.0), turns > MOST_TURNS);
}
