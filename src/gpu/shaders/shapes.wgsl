// One quad per shape. Each pixel works out how much of it the fill and the stroke cover.

const CIRCLE = 1u;
const ELLIPSE = 2u;
const RECT = 4u;
const TRIANGLE = 8u;
const STROKED = 32u;
const UNFILLED = 64u;
const TEXTURED = 128u;
const GLYPH = 256u;
const ON_GRID = 512u;
const SNAPS = vec2u(1024u, 2048u);
const MAY_VANISH = 4096u;
const WHOLE_TEXTURE = 32768.0;
const WHOLE_TEXT = 8192.0;

fn has(traits: u32, wanted: u32) -> bool {
    return (batch_traits & wanted) != 0u && (traits & wanted) != 0u;
}

struct Shape {
    @location(0) a: vec2f,
    @location(1) b: vec2f,
    @location(2) c: vec2f,
    @location(3) fill: vec4f,
    @location(4) stroke: vec4f,
    @location(5) stroke_width: f32,
    @location(6) traits: u32,
    @location(7) region: vec4u,
    // For a glyph, over the same bytes as the stroke: the corners of its part of the whole text.
    @location(8) share: vec4i,
}

struct Quad {
    @builtin(position) position: vec4f,
    // In pixels, along the shape's own two axes.
    @location(0) local: vec2f,
    // Ellipse: radii. Rect: half extents. Triangle: base length and apex. Then half the stroke.
    @location(1) @interpolate(flat) measures: vec4f,
    @location(2) @interpolate(flat) fill: vec4f,
    @location(3) @interpolate(flat) stroke: vec4f,
    @location(4) @interpolate(flat) traits: u32,
    // In the texture, then across the shape for a material.
    @location(5) uv: vec4f,
}

fn unit_or(v: vec2f, otherwise: vec2f) -> vec2f {
    return select(otherwise, normalize(v), dot(v, v) > 1e-12);
}

// The centre and the half axes of an upright rectangle, in pixels, with its edges snapped as its traits ask.
fn snapped(traits: u32, center: vec2f, across: vec2f, down: vec2f) -> mat3x2f {
    // Common scales put many edges just halfway between two pixels, where rounding errors would part neighbours.
    const HALFWAY = 0.5137;
    let half = abs(across) + abs(down);
    let least = floor(center - half + HALFWAY);
    let most = floor(center + half + HALFWAY);
    // One that is thinner than a pixel stays smooth, so that it still shows.
    let shows = (most > least) | vec2((traits & MAY_VANISH) != 0u);
    let snaps = ((vec2(traits) & SNAPS) != vec2(0u)) & shows & (half > vec2(0.0));
    let stretch = select(vec2f(1.0), (most - least) * 0.5 / half, snaps);
    return mat3x2f(select(center, (least + most) * 0.5, snaps), across * stretch, down * stretch);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, shape: Shape) -> Quad {
    var out: Quad;
    out.traits = shape.traits;
    out.fill = select(for_target(shape.fill), shape.fill, has_material);
    out.stroke = select(for_target(shape.stroke), shape.stroke, has_material);
    var half_stroke = shape.stroke_width * screen.scale * 0.5;
    if has(shape.traits, GLYPH) {
        out.stroke = vec4f(0.0);
        half_stroke = 0.0;
    }
    if screen.wires != 0u {
        out.fill = vec4f(0.0);
        out.stroke = WIRE_COLOR;
        half_stroke = 0.5;
    }
    let margin = select(half_stroke + 0.5, 0.0, (batch_traits & ON_GRID) != 0u);
    let corner = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0 - 1.0;
    let a = shape.a * screen.scale;
    let b = shape.b * screen.scale;
    let c = shape.c * screen.scale;

    if has(shape.traits, CIRCLE) {
        let radius = length(b);
        out.local = corner * (radius + margin);
        out.measures = vec4f(radius, radius, 0.0, half_stroke);
        out.position = to_clip(a + out.local);
    } else if has(shape.traits, ELLIPSE) {
        // A sheared ellipse is still an ellipse: find its principal axes.
        let xx = b.x * b.x + c.x * c.x;
        let yy = b.y * b.y + c.y * c.y;
        let xy = b.x * b.y + c.x * c.y;
        let lean = (xx - yy) * 0.5;
        let spread = length(vec2f(lean, xy));
        let major = sqrt((xx + yy) * 0.5 + spread);
        let radii = vec2f(major, abs(dot(perpendicular(b), c)) / max(major, 1e-6));
        let towards = select(vec2f(xy, spread - lean), vec2f(spread + lean, xy), lean >= 0.0);
        let axis = unit_or(towards, vec2f(1.0, 0.0));
        out.local = corner * (radii + margin);
        out.measures = vec4f(radii, 0.0, half_stroke);
        out.position = to_clip(a + axis * out.local.x + perpendicular(axis) * out.local.y);
    } else if has(shape.traits, RECT) {
        let u = unit_or(b, perpendicular(unit_or(c, vec2f(0.0, 1.0))));
        let v = unit_or(c, perpendicular(u));
        let placed = snapped(shape.traits, a, b, c);
        let squareness = max(abs(dot(perpendicular(u), v)), 1e-3);
        let extents = vec2f(length(placed[1]), length(placed[2])) * squareness;
        out.local = corner * (extents + margin);
        out.measures = vec4f(extents, 0.0, half_stroke);
        out.position = to_clip(placed[0] + (u * out.local.x + v * out.local.y) / squareness);
        if has(shape.traits, TEXTURED) {
            let region = vec4f(shape.region) / WHOLE_TEXTURE;
            out.uv = mix(region.xyxy, region.zwzw, 0.5 + 0.5 * out.local.xyxy / max(extents.xyxy, vec4f(1e-6)));
        }
    } else if has(shape.traits, TRIANGLE) {
        // With the longest side as the base, the apex lies above it and the quad is tight.
        let sides = vec3f(distance(a, b), distance(b, c), distance(c, a));
        let base = max(sides.x, max(sides.y, sides.z));
        var points = mat3x2f(a, b, c);
        if base == sides.y {
            points = mat3x2f(b, c, a);
        } else if base == sides.z {
            points = mat3x2f(c, a, b);
        }
        let along = unit_or(points[1] - points[0], vec2f(1.0, 0.0));
        let apex = points[2] - points[0];
        let height = dot(apex, perpendicular(along));
        let up = perpendicular(along) * select(1.0, -1.0, height < 0.0);
        let extents = vec2f(base, abs(height)) * 0.5;
        out.local = extents + corner * (extents + margin);
        out.measures = vec4f(base, dot(apex, along), abs(height), half_stroke);
        out.position = to_clip(points[0] + along * out.local.x + up * out.local.y);
    } else {
        out.position = select(vec4f(corner, 0.0, 1.0), NOWHERE, screen.wires != 0u);
    }
    if has_material {
        let pixel = (out.position.xy * vec2f(0.5, -0.5) + 0.5) * screen.pixels;
        out.uv = vec4f(out.uv.xy, across(shape, pixel / screen.scale));
    }
    return out;
}

// From 0 to 1 along the shape's own axes. A triangle has none, and goes by the canvas's.
fn across(shape: Shape, point: vec2f) -> vec2f {
    if has(shape.traits, TRIANGLE) {
        let least = min(shape.a, min(shape.b, shape.c));
        return (point - least) / max(max(shape.a, max(shape.b, shape.c)) - least, vec2f(1e-6));
    }
    let area = dot(perpendicular(shape.b), shape.c);
    let along = vec2f(dot(perpendicular(point - shape.a), shape.c), dot(perpendicular(shape.b), point - shape.a));
    let uv = 0.5 + select(0.5 * along / area, vec2f(0.0), area == 0.0);
    let share = vec4f(shape.share) / WHOLE_TEXT;
    return select(uv, mix(share.xy, share.zw, uv), has(shape.traits, GLYPH));
}

// Negative inside. The first radius is the larger, and neither is zero.
fn ellipse_distance(point: vec2f, radii: vec2f) -> f32 {
    // Near a guess at the closest point, the ellipse is like its circle of curvature.
    // The closest point on that circle is a better guess.
    let folded = abs(point);
    let eccentricity = (radii.x * radii.x - radii.y * radii.y) * vec2f(1.0, -1.0) / radii;
    var direction = vec2f(sqrt(0.5));
    for (var refinement = 0; refinement < 3; refinement++) {
        let center = eccentricity * direction * direction * direction;
        let closest = center + unit_or(folded - center, direction) * distance(radii * direction, center);
        direction = unit_or(saturate(closest / radii), direction);
    }
    // Along a very flat ellipse that circle is too large for floats, and straight up is as good.
    let across = min(folded.x / radii.x, 1.0);
    let straight_up = radii * vec2f(across, sqrt(1.0 - across * across));
    let nearest = min(distance(folded, radii * direction), distance(folded, straight_up));
    return nearest * sign(length(folded / radii) - 1.0);
}

fn segment_distance(point: vec2f, end: vec2f) -> f32 {
    return distance(point, end * saturate(dot(point, end) / max(dot(end, end), 1e-12)));
}

fn triangle_distance(point: vec2f, base: f32, apex: vec2f) -> f32 {
    let right = vec2f(base, 0.0);
    let to_sides = min(segment_distance(point, apex), segment_distance(point - right, apex - right));
    let nearest = min(segment_distance(point, right), to_sides);
    let inside = point.y > 0.0
        && dot(perpendicular(apex), point) < 0.0
        && dot(perpendicular(apex - right), point - right) > 0.0;
    return select(nearest, -nearest, inside);
}

fn box(point: vec2f, extents: vec2f) -> f32 {
    return band(point.x, extents.x) * band(point.y, extents.y);
}

@fragment
fn fragment(in: Quad) -> @location(0) vec4f {
    return paint(in, vec4f(1.0), 1.0);
}

@fragment
fn textured(in: Quad) -> @location(0) vec4f {
    let texel = textureSample(picture, sampling, in.uv.xy);
    let is_glyph = has(in.traits, GLYPH);
    let shown = select(texel_for_target(texel), straightened(texel), has_material);
    return paint(in, select(vec4f(1.0), shown, has(in.traits, TEXTURED) && !is_glyph), select(1.0, texel.a, is_glyph));
}

// Each pixel has one whole texel.
@fragment
fn on_grid(in: Quad) -> @location(0) vec4f {
    return in.fill * texel_for_target(textureLoad(picture, vec2u(in.uv.xy * vec2f(textureDimensions(picture))), 0));
}

fn coat(in: Quad, color: vec4f, texel: vec4f) -> vec4f {
    if has_material {
        return for_target(limited(recolor(Pixel(in.position, color * texel, color, saturate(in.uv.zw), vec3f(0.0, 0.0, 1.0)))));
    }
    return color * texel;
}

// `ink` is how much of the pixel the fill would cover if the shape were all there was to it.
fn paint(in: Quad, texel: vec4f, ink: f32) -> vec4f {
    var fill = coat(in, in.fill, texel);
    var outline = vec4f(0.0);
    if (batch_traits & STROKED) != 0u {
        outline = coat(in, in.stroke, vec4f(1.0));
    }
    if has_material && has(in.traits, UNFILLED) {
        fill = vec4f(0.0);
    }
    let half_stroke = in.measures.w;
    let extents = in.measures.xy;
    var filled = 1.0;
    var stroked = 0.0;
    if has(in.traits, CIRCLE) {
        filled = disc(length(in.local), extents.x);
        stroked = band(length(in.local) - extents.x, half_stroke);
    } else if has(in.traits, ELLIPSE) {
        let radii = max(extents, vec2f(1e-3));
        let edge = ellipse_distance(in.local, radii);
        filled = band(edge + radii.y, radii.y) * saturate(extents.x * 1.6);
        stroked = band(edge, half_stroke);
    } else if has(in.traits, RECT) {
        filled = box(in.local, extents);
        stroked = box(in.local, extents + half_stroke) - box(in.local, max(extents - half_stroke, vec2f(0.0)));
    } else if has(in.traits, TRIANGLE) {
        let edge = triangle_distance(in.local, in.measures.x, in.measures.yz);
        filled = saturate(0.5 - edge) * saturate(in.measures.z);
        stroked = band(edge, half_stroke);
    }
    if (batch_traits & STROKED) == 0u {
        stroked = 0.0;
    }
    filled *= ink;
    if hard_edges {
        if stroked >= 0.5 {
            return outline;
        }
        if filled < 0.5 || has(in.traits, UNFILLED) {
            discard;
        }
        return fill;
    }
    let stroke = outline * stroked;
    return stroke + fill * filled * (1.0 - stroke.a);
}
