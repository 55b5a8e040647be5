//! Writes a mesh as it is drawn: filled modes as triangles, lines as edges, and points alone.

use crate::geometry::{Attribute, Mesh, Rgba, topology};
use std::fmt::Write;

struct Parts<'a> {
    positions: &'a [[f32; 3]],
    normals: &'a [[f32; 3]],
    tex_coords: &'a [[f32; 2]],
    colors: &'a [Rgba],
    triangles: Vec<u32>,
    segments: Vec<u32>,
}

fn parts(mesh: &Mesh) -> Parts<'_> {
    let all = 0..mesh.len(mesh.elements());
    Parts {
        positions: bytemuck::cast_slice(mesh.words(Attribute::Vertices)),
        normals: bytemuck::cast_slice(mesh.words(Attribute::Normals)),
        tex_coords: bytemuck::cast_slice(mesh.words(Attribute::TexCoords)),
        colors: bytemuck::cast_slice(mesh.words(Attribute::Colors)),
        triangles: topology::triangles(mesh, mesh.mode, all),
        segments: topology::segments(mesh, mesh.mode, 0..mesh.len(mesh.elements())),
    }
}

pub fn obj(mesh: &Mesh) -> Vec<u8> {
    let mut text = String::new();
    obj_text(&parts(mesh), &mut text).expect("writing to a string cannot fail");
    text.into_bytes()
}

fn obj_text(parts: &Parts, text: &mut String) -> std::fmt::Result {
    // Few programs read a fourth channel, so it is written only where it says something.
    let channels = if parts.colors.iter().all(|color| color[3] == u8::MAX) { 3 } else { 4 };
    for (vertex, [x, y, z]) in parts.positions.iter().enumerate() {
        write!(text, "v {x} {y} {z}")?;
        for level in parts.colors.get(vertex).into_iter().flat_map(|color| &color[..channels]) {
            write!(text, " {:.4}", f32::from(*level) / 255.0)?;
        }
        text.push('\n');
    }
    parts.tex_coords.iter().try_for_each(|[u, v]| writeln!(text, "vt {u} {}", 1.0 - f64::from(*v)))?;
    parts.normals.iter().try_for_each(|[x, y, z]| writeln!(text, "vn {x} {y} {z}"))?;
    for triangle in parts.triangles.chunks(3) {
        text.push('f');
        for n in triangle.iter().map(|index| index + 1) {
            match (parts.tex_coords.is_empty(), parts.normals.is_empty()) {
                (true, true) => write!(text, " {n}"),
                (false, true) => write!(text, " {n}/{n}"),
                (true, false) => write!(text, " {n}//{n}"),
                (false, false) => write!(text, " {n}/{n}/{n}"),
            }?;
        }
        text.push('\n');
    }
    parts.segments.chunks(2).try_for_each(|ends| writeln!(text, "l {} {}", ends[0] + 1, ends[1] + 1))
}

pub fn ply(mesh: &Mesh) -> Vec<u8> {
    let Parts { positions, normals, tex_coords, colors, triangles, segments } = parts(mesh);
    let mut header = format!("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", positions.len());
    let columns = [
        (1, "float", "x y z"),
        (normals.len(), "float", "nx ny nz"),
        (tex_coords.len(), "float", "s t"),
        (colors.len(), "uchar", "red green blue alpha"),
    ];
    for (_, scalar, names) in columns.into_iter().filter(|(count, ..)| *count > 0) {
        header.extend(names.split(' ').map(|name| format!("property {scalar} {name}\n")));
    }
    if !triangles.is_empty() {
        header.push_str(&format!("element face {}\nproperty list uchar int vertex_indices\n", triangles.len() / 3));
    }
    if !segments.is_empty() {
        header.push_str(&format!("element edge {}\nproperty int vertex1\nproperty int vertex2\n", segments.len() / 2));
    }
    let mut bytes = (header + "end_header\n").into_bytes();
    for (vertex, position) in positions.iter().enumerate() {
        let flipped = tex_coords.get(vertex).map(|[u, v]| [*u, 1.0 - v]);
        let floats = position.iter().chain(normals.get(vertex).into_iter().flatten()).chain(flipped.iter().flatten());
        bytes.extend(floats.flat_map(|float| float.to_le_bytes()));
        bytes.extend(colors.get(vertex).into_iter().flatten());
    }
    for triangle in triangles.chunks(3) {
        bytes.push(3);
        bytes.extend(triangle.iter().flat_map(|index| index.to_le_bytes()));
    }
    bytes.extend(segments.iter().flat_map(|index| index.to_le_bytes()));
    bytes
}
