//! Index lists for what a GPU cannot draw as it stands: fans, quads and wireframes.

use super::{Attribute, Mesh, Mode};
use foldhash::{HashMap, HashSet};
use std::ops::Range;

fn vertex_numbers(mesh: &Mesh, range: Range<usize>) -> Vec<u32> {
    match mesh.elements() {
        Attribute::Indices => mesh.words(Attribute::Indices)[range].to_vec(),
        _ => range.map(|vertex| vertex as u32).collect(),
    }
}

/// Two vertex numbers for each line that a mesh draws in its own mode.
pub fn segments(mesh: &Mesh) -> Vec<u32> {
    let mut run = vertex_numbers(mesh, 0..mesh.mode.usable(mesh.len(mesh.elements())));
    if mesh.mode == Mode::LineLoop && run.len() > 2 {
        run.push(run[0]);
    }
    match mesh.mode {
        Mode::Lines => run,
        Mode::LineStrip | Mode::LineLoop => run.windows(2).flatten().copied().collect(),
        _ => Vec::new(),
    }
}

/// Calls `face` with the vertices round each triangle or quad in a range of the mesh's elements.
fn for_each_face(mesh: &Mesh, mode: Mode, range: Range<usize>, mut face: impl FnMut(&[u32])) {
    let run = vertex_numbers(mesh, range);
    match mode {
        Mode::Triangles => run.chunks_exact(3).for_each(face),
        Mode::Quads => run.chunks_exact(4).for_each(face),
        // Every other one is turned round, so that all face the same way.
        Mode::TriangleStrip => run.windows(3).enumerate().for_each(|(n, t)| face(&[t[n % 2], t[1 - n % 2], t[2]])),
        Mode::TriangleFan => run.windows(2).skip(1).for_each(|rim| face(&[run[0], rim[0], rim[1]])),
        Mode::Lines | Mode::LineStrip | Mode::LineLoop | Mode::Points => {}
    }
}

/// Three vertex numbers per triangle.
pub fn triangles(mesh: &Mesh, mode: Mode, range: Range<usize>) -> Vec<u32> {
    let mut indices = Vec::new();
    for_each_face(mesh, mode, range, |face| {
        for pair in face[1..].windows(2) {
            indices.extend([face[0], pair[0], pair[1]]);
        }
    });
    indices
}

/// Two vertex numbers per edge, each shared edge once.
///
/// Indices say which vertices are shared. Without them, vertices in the same place are.
pub fn edges(mesh: &Mesh, mode: Mode, range: Range<usize>) -> Vec<u32> {
    let indexed = mesh.elements() == Attribute::Indices;
    let positions: &[[f32; 3]] = bytemuck::cast_slice(mesh.words(Attribute::Vertices));
    let mut first_at = HashMap::default();
    let mut identity = |vertex: u32| {
        if indexed {
            return vertex;
        }
        // Adding zero turns -0.0 into 0.0, so that both have the same bits.
        let place = positions[vertex as usize].map(|axis| (axis + 0.0).to_bits());
        *first_at.entry(place).or_insert(vertex)
    };
    let mut seen = HashSet::default();
    let mut indices = Vec::new();
    for_each_face(mesh, mode, range, |face| {
        for (corner, &from) in face.iter().enumerate() {
            let to = face[(corner + 1) % face.len()];
            let (a, b) = (identity(from), identity(to));
            if a != b && seen.insert((a.min(b), a.max(b))) {
                indices.extend([from, to]);
            }
        }
    });
    indices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_are_exactly_the_sides_of_the_triangles_once_each() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut mesh = Mesh::default();
            mesh.set(Attribute::Vertices, vec![0; 8 * 3]);
            let count = random.usize(1..40);
            mesh.set(Attribute::Indices, (0..count).map(|_| random.u32(..8)).collect());
            let mode = [Mode::Triangles, Mode::TriangleStrip, Mode::TriangleFan][random.usize(..3)];
            let range = random.usize(..count)..count;

            let sorted = |a: u32, b: u32| (a.min(b), a.max(b));
            let mut sides: Vec<_> = triangles(&mesh, mode, range.clone())
                .chunks(3)
                .flat_map(|t| [sorted(t[0], t[1]), sorted(t[1], t[2]), sorted(t[2], t[0])])
                .filter(|(a, b)| a != b)
                .collect();
            sides.sort();
            sides.dedup();
            let mut found: Vec<_> = edges(&mesh, mode, range).chunks(2).map(|e| sorted(e[0], e[1])).collect();
            found.sort();
            assert_eq!(found, sides);
        }
    }
}
