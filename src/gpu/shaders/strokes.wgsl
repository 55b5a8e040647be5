// Lines, dots and wireframes of a mesh: six vertices make a quad round each segment.
//
// A segment needs its neighbours' vertices, so the arrays are read from textures, which
// even GPUs without storage buffers can do. Nothing is built or uploaded per draw.

const TRIANGLES = 0u;
const TRIANGLE_STRIP = 1u;
const LINES = 2u;
const LINE_STRIP = 3u;
const LINE_LOOP = 4u;
const POINTS = 5u;

// A corner whose tip would reach further than this many half widths is cut off flat.
const MITRE_LIMIT = 4.0;
// How many repeats of a point are stepped over to find where the line goes next.
const MOST_REPEATS = 4;

@group(1) @binding(0) var vertices: texture_2d<u32>;
@group(1) @binding(1) var colors: texture_2d<u32>;
@group(1) @binding(2) var indices: texture_2d<u32>;

fn word(words: texture_2d<u32>, at: u32) -> u32 {
    let width = textureDimensions(words).x;
    return textureLoad(words, vec2u(at % width, at / width), 0).x;
}

fn vertex_of(placement: Placement, element: u32) -> u32 {
    let at = placement.elements.x + element;
    if (placement.elements.z & INDEXED) != 0u {
        return word(indices, at);
    }
    return at;
}

fn point_of(placement: Placement, element: u32) -> vec3f {
    let at = vertex_of(placement, element) * 3u;
    return bitcast<vec3f>(vec3u(word(vertices, at), word(vertices, at + 1u), word(vertices, at + 2u)));
}

// The pixel and depth of `end` or, if that is behind the camera, of where the way to it from `other` leaves the view.
fn seen_end(end: vec4f, other: vec4f) -> vec3f {
    let seen = select(end, mix(end, other, end.z / (end.z - other.z)), end.z < 0.0);
    return vec3f(seen.xy, max(seen.z, 0.0)) / seen.w;
}

fn color_of(placement: Placement, element: u32) -> vec4f {
    if screen.wires != 0u {
        return WIRE_COLOR;
    }
    if (placement.elements.z & COLORED) == 0u {
        return placement.tint;
    }
    let bytes = vec4u(word(colors, vertex_of(placement, element))) >> vec4u(0u, 8u, 16u, 24u);
    return placement.tint * vec4f(bytes & vec4u(255u)) / 255.0;
}

// The two elements that a segment runs between.
fn ends_of(segment: u32, topology: u32, count: u32) -> vec2u {
    switch topology {
        case TRIANGLES: { return vec2u(segment, segment - segment % 3u + (segment + 1u) % 3u); }
        case TRIANGLE_STRIP: { return segment / 2u + vec2u(0u, 1u + segment % 2u); }
        case LINES: { return segment * 2u + vec2u(0u, 1u); }
        case POINTS: { return vec2u(segment); }
        default: { return vec2u(segment, (segment + 1u) % count); }
    }
}

// The way from `element` to the next different point in direction `step`, or zero at an open end.
fn onward(placement: Placement, element: u32, here: vec4f, step: i32) -> vec2f {
    let count = i32(placement.elements.y);
    for (var tried = 1; tried <= MOST_REPEATS; tried++) {
        let next = i32(element) + step * tried;
        if (placement.elements.z & 255u) == LINE_STRIP && (next < 0 || next >= count) {
            break;
        }
        let there = to_pixels(placement, point_of(placement, u32(next + count * MOST_REPEATS) % u32(count)));
        let way = select(seen_end(there, here).xy - here.xy / here.w, vec2f(0.0), here.z < 0.0);
        if dot(way, way) > 1e-8 {
            return way;
        }
    }
    return vec2f(0.0);
}

const BUTT = 0.0;
const JOINED = 1.0;
// The segments are too short to meet on the inside of the corner, so they overlap there.
const CRAMPED = 2.0;
const ROUND = 3.0;

struct End {
    // xy: the normal of the line that divides this segment from its neighbour.
    // z: how far the corner reaches along that line, signed. w: BUTT, JOINED, CRAMPED or ROUND.
    join: vec4f,
    // How far the quad must go past the end.
    overhang: f32,
}

// Both segments at a corner must get the same result, so it is worked out from `arriving` and `leaving`.
fn end_between(arriving: vec2f, leaving: vec2f, half_width: f32) -> End {
    let shortest = min(length(arriving), length(leaving));
    let sum = normalize(arriving) + normalize(leaving);
    // The cosine of half the turn.
    let cosine = length(sum) * 0.5;
    if shortest == 0.0 || !(cosine > 1e-3) {
        return End(vec4f(0.0, 0.0, 0.0, BUTT), 0.5);
    }
    let sine = sqrt(saturate(1.0 - cosine * cosine));
    let mitred = cosine * MITRE_LIMIT >= 1.0;
    let reach = select(half_width * cosine, (half_width + 1.0) / cosine, mitred);
    let outward = select(1.0, -1.0, dot(perpendicular(arriving), leaving) > 0.0);
    let kind = select(JOINED, CRAMPED, half_width * sine > 0.5 * shortest * cosine);
    let overhang = (half_width + 0.5) * select(1.0, sine / cosine, mitred) + 0.5;
    return End(vec4f(normalize(sum), reach * outward, kind), overhang);
}

struct Segment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) ends: vec4f,
    // Direction, length, half width.
    @location(1) @interpolate(flat) measures: vec4f,
    @location(2) @interpolate(flat) start_join: vec4f,
    @location(3) @interpolate(flat) end_join: vec4f,
    @location(4) @interpolate(flat) start_color: vec4f,
    @location(5) @interpolate(flat) end_color: vec4f,
    // At both ends, for a material.
    @location(6) @interpolate(flat) uvs: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, placement: Placement) -> Segment {
    var topology = placement.elements.z & 255u;
    let elements = ends_of(index / 6u, topology, placement.elements.y);
    let start_point = point_of(placement, elements.x);
    let end_point = point_of(placement, elements.y);
    let start_placed = to_pixels(placement, start_point);
    let end_placed = to_pixels(placement, end_point);
    let start_seen = seen_end(start_placed, end_placed);
    let end_seen = seen_end(end_placed, start_placed);
    let a = start_seen.xy;
    let b = end_seen.xy;
    var half_width = placement.stroke_width * screen.scale * 0.5;
    if screen.wires != 0u {
        half_width = select(0.5, 1.5, topology == POINTS);
    }

    var out: Segment;
    out.position = NOWHERE;
    if max(start_placed.z, end_placed.z) < 0.0 {
        return out;
    }
    var along = vec2f(1.0, 0.0);
    var start = End(vec4f(0.0, 0.0, 0.0, ROUND), half_width + 0.5);
    var end = start;
    if topology != POINTS {
        if !(dot(b - a, b - a) > 1e-8) {
            return out;
        }
        along = normalize(b - a);
        var before = vec2f(0.0);
        var after = vec2f(0.0);
        if topology == LINE_STRIP || topology == LINE_LOOP {
            before = -onward(placement, elements.x, start_placed, -1);
            after = onward(placement, elements.y, end_placed, 1);
        }
        start = end_between(before, b - a, half_width);
        end = end_between(b - a, after, half_width);
    }

    // Two triangles: corners 0, 1, 2 and 1, 2, 3.
    let corner = index % 3u + index / 3u % 2u;
    let middle = select(a - along * start.overhang, b + along * end.overhang, corner >= 2u);
    let side = select(-1.0, 1.0, (corner & 1u) == 1u) * (half_width + 0.5);
    let pixel = middle + perpendicular(along) * side;
    let nearest = select(start_seen, end_seen, corner >= 2u);
    out.position = to_clip(pixel);
    out.position.z = nearest.z;
    if (placement.elements.z & LIES_FLAT) != 0u {
        out.position.z += dot(depth_slope(placement, start_point), pixel - nearest.xy);
    }
    out.uvs = vec4f(uv_of(placement, start_point), uv_of(placement, end_point));
    out.ends = vec4f(a, b);
    out.measures = vec4f(along, distance(a, b), half_width);
    out.start_join = start.join;
    out.end_join = end.join;
    out.start_color = color_of(placement, elements.x);
    out.end_color = color_of(placement, elements.y);
    return out;
}

// What one end leaves of a pixel at `offset` from it and `inward` along the segment.
fn end_coverage(join: vec4f, offset: vec2f, inward: f32, is_start: bool) -> f32 {
    if join.w == BUTT {
        return saturate(inward + 0.5);
    }
    // A pixel exactly on the dividing line goes to one segment only.
    let ours = (dot(offset, join.xy) >= 0.0) == is_start;
    if !ours && !(join.w == CRAMPED && inward >= 0.0) {
        return 0.0;
    }
    let past_bevel = dot(offset, perpendicular(join.xy)) * sign(join.z) - abs(join.z);
    return select(saturate(0.5 - past_bevel), 1.0, inward > 0.5);
}

@fragment
fn fragment(in: Segment) -> @location(0) vec4f {
    let from_start = in.position.xy - in.ends.xy;
    let along = dot(from_start, in.measures.xy);
    let span = in.measures.z;
    var covered = disc(length(from_start), in.measures.w);
    if in.start_join.w != ROUND {
        let at_start = end_coverage(in.start_join, from_start, along, true);
        let at_end = end_coverage(in.end_join, in.position.xy - in.ends.zw, span - along, false);
        covered = band(dot(from_start, perpendicular(in.measures.xy)), in.measures.w) * saturate(at_start + at_end - 1.0);
    }
    if hard_edges {
        if covered < 0.5 {
            discard;
        }
        covered = 1.0;
    }
    let share = saturate(along / max(span, 1e-6));
    let color = mix(in.start_color, in.end_color, share);
    let pixel = Pixel(in.position, color, color, mix(in.uvs.xy, in.uvs.zw, share), vec3f(0.0, 0.0, 1.0));
    return in_layer(for_target(limited(recolor(pixel))) * covered);
}
