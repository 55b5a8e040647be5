struct Target {
    pixels: vec2f,
    // Pixels per unit of the sketch.
    scale: f32,
    // Nonzero while drawing the overlay's wireframes.
    wires: u32,
}

@group(0) @binding(0) var<uniform> screen: Target;

// Every corner of a primitive is sent here to draw nothing.
const NOWHERE = vec4f(2.0, 2.0, 2.0, 1.0);
const WIRE_COLOR = vec4f(0.45, 1.0, 0.85, 1.0);

// The `replace` blend cannot mix an edge pixel with what is under it, so it takes it or leaves it.
override hard_edges: bool = false;

fn to_clip(pixel: vec2f) -> vec4f {
    return vec4f((pixel / screen.pixels * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0);
}

// Alpha is premultiplied, except in a float Fbo that `replace` has written.
override straight_target: bool = false;
override straight_texture: bool = false;

// Takes a colour with straight alpha.
fn for_target(color: vec4f) -> vec4f {
    return select(vec4f(color.rgb * color.a, color.a), color, straight_target);
}

fn texel_for_target(texel: vec4f) -> vec4f {
    if straight_texture {
        return for_target(texel);
    }
    return select(texel, vec4f(texel.rgb / texel.a, texel.a), straight_target && texel.a > 0.0);
}

fn perpendicular(v: vec2f) -> vec2f {
    return vec2f(-v.y, v.x);
}

// The share of a pixel that lies in a band, when its centre is `offset` from the band's middle.
fn band(offset: f32, half_width: f32) -> f32 {
    let away = abs(offset);
    return saturate(half_width + 0.5 - away) - saturate(0.5 - half_width - away);
}

// The same for a disc. One that is smaller than a pixel fades with its area.
fn disc(offset: f32, radius: f32) -> f32 {
    return band(offset, radius) * saturate(radius * 1.6);
}

struct Placement {
    @location(0) x_axis: vec2f,
    @location(1) y_axis: vec2f,
    @location(2) origin: vec2f,
    @location(3) tint: vec4f,
    @location(4) stroke_width: f32,
    // First element, element count, flags.
    @location(5) elements: vec3u,
}

fn place(placement: Placement, point: vec2f) -> vec2f {
    return (placement.x_axis * point.x + placement.y_axis * point.y + placement.origin) * screen.scale;
}
