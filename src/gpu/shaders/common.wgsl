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

fn straightened(texel: vec4f) -> vec4f {
    return select(texel, vec4f(texel.rgb / texel.a, texel.a), !straight_texture && texel.a > 0.0);
}

fn texel_for_target(texel: vec4f) -> vec4f {
    if straight_texture || straight_target {
        return for_target(straightened(texel));
    }
    return texel;
}

override float_target: bool = false;

// Keeps a colour that has been worked out within what blending expects, as OpenGL does.
fn limited(color: vec4f) -> vec4f {
    if straight_target {
        return color;
    }
    return select(saturate(color), vec4f(color.rgb, saturate(color.a)), float_target);
}

const FLAT = 0u;
const CUTOUT = 2u;
const OPAQUE_PARTS = 3u;
const GLASS = 4u;
override layer: u32 = FLAT;

// Discards a pixel that belongs to another layer.
fn in_layer(color: vec4f) -> vec4f {
    let is_opaque = color.a > 0.998;
    if (layer == CUTOUT && color.a <= 0.0) || (layer == OPAQUE_PARTS && !is_opaque) || (layer == GLASS && is_opaque) {
        discard;
    }
    return color;
}

// What the built-in shaders tell a material. Its colours have straight alpha.
struct Pixel {
    position: vec4f,
    // With the texture, and without.
    color: vec4f,
    tint: vec4f,
    uv: vec2f,
    normal: vec3f,
}

// Whether a user's code defines `recolor`.
override has_material: bool = false;
// Code for a trait that no shape in the batch has is compiled away.
override batch_traits: u32 = 0u;
// Where a mesh lacks an array, another stands in for it.
override has_colors: bool = false;
override has_tex_coords: bool = false;
override has_normals: bool = false;
override is_lit: bool = false;
override sprites: bool = false;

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

const COLORED = 256u;
const INDEXED = 512u;
const FEATHERED = 1024u;
const FRONT_ONLY = 2048u;
const BACK_ONLY = 4096u;
const LIES_FLAT = 8192u;
const WHOLE_LIFT = 524288.0;

struct Placement {
    @location(0) x_axis: vec3f,
    @location(1) y_axis: vec3f,
    @location(2) z_axis: vec3f,
    @location(3) origin: vec3f,
    @location(4) tint: vec4f,
    @location(5) stroke_width: f32,
    @location(6) plane: vec2f,
    // First element, element count, and flags with the lift above them.
    @location(7) elements: vec3u,
    @location(8) uv_axes: vec4f,
    @location(9) uv_origin: vec2f,
}

fn place(placement: Placement, point: vec3f) -> vec3f {
    return mat3x3f(placement.x_axis, placement.y_axis, placement.z_axis) * point + placement.origin;
}

fn lift_of(placement: Placement) -> f32 {
    return f32(placement.elements.z >> 16u) / WHOLE_LIFT;
}

fn uv_of(placement: Placement, point: vec3f) -> vec2f {
    return placement.uv_axes.xy * point.x + placement.uv_axes.zw * point.y + placement.uv_origin;
}

fn unfaded(placement: Placement, point: vec3f) -> f32 {
    return select(1.0, 1.0 - point.z, (placement.elements.z & FEATHERED) != 0u);
}
