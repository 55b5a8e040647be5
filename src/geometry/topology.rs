//! Index lists for what a GPU cannot draw as it stands: fans, quads and wireframes.

use super::{Attribute, Mesh, Mode};
use foldhash::{HashMap, HashSet};
use glam::Vec3;
use std::collections::BTreeSet;
use std::ops::Range;

pub fn vertex_numbers(mesh: &Mesh, range: Range<usize>) -> Vec<u32> {
    match mesh.elements() {
        Attribute::Indices => mesh.words(Attribute::Indices)[range].to_vec(),
        _ => range.map(|vertex| vertex as u32).collect(),
    }
}

/// Two vertex numbers for each line in a range of the mesh's elements.
pub fn segments(mesh: &Mesh, mode: Mode, range: Range<usize>) -> Vec<u32> {
    let mut run = vertex_numbers(mesh, range.start..range.start + mode.usable(range.len()));
    if mode == Mode::LineLoop && run.len() > 2 {
        run.push(run[0]);
    }
    match mode {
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

/// Triangles for faces of any size, concave or not. `corners` lists the faces one after another.
pub fn triangulate(positions: &[[f32; 3]], corners: Vec<u32>, face_sizes: &[u32]) -> Vec<u32> {
    if face_sizes.iter().all(|size| *size == 3) {
        return corners;
    }
    let (mut triangles, mut rest) = (Vec::with_capacity(corners.len() * 2), corners.as_slice());
    let (mut clipper, mut clipped) = (earcut::Earcut::new(), Vec::<u32>::new());
    for &size in face_sizes {
        let face;
        (face, rest) = rest.split_at(size as usize);
        let point = |corner: usize| {
            Vec3::from(positions[face[corner % face.len()] as usize]) - Vec3::from(positions[face[0] as usize])
        };
        let normal: Vec3 = (0..face.len()).map(|corner| point(corner).cross(point(corner + 1))).sum();
        let turns_back = |corner: usize| {
            let turn = (point(corner + 1) - point(corner)).cross(point(corner + 2) - point(corner + 1)).dot(normal);
            // A corner that is listed twice hides which way it turns. In a quad, that leaves a triangle.
            turn < 0.0 || (turn == 0.0 && face.len() > 4)
        };
        if let Some(normal) = normal.try_normalize().filter(|_| (0..face.len()).any(turns_back)) {
            let (right, up) = normal.any_orthonormal_pair();
            clipper.earcut(
                (0..face.len()).map(|corner| [right, up].map(|axis| f64::from(axis.dot(point(corner))))),
                &[],
                &mut clipped,
            );
            if clipped.len() < (face.len() - 2) * 3 {
                complete(face, &clipped, &mut triangles);
                continue;
            }
            for &[a, b, c] in clipped.as_chunks().0 {
                let [a, b, c] = [a, b, c].map(|corner| corner as usize);
                let faces_front = (point(b) - point(a)).cross(point(c) - point(a)).dot(normal) >= 0.0;
                triangles.extend(if faces_front { [a, b, c] } else { [a, c, b] }.map(|corner| face[corner]));
            }
        } else {
            triangles.extend(face.windows(2).skip(1).flat_map(|rim| [face[0], rim[0], rim[1]]));
        }
    }
    triangles
}

/// Ear clipping drops a corner that looks straight from in front, though on a bent face it has area.
/// This keeps the diagonals of `clipped`, and adds those that give every corner its triangle.
fn complete(face: &[u32], clipped: &[u32], triangles: &mut Vec<u32>) {
    let sides = clipped.as_chunks().0.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let diagonals: BTreeSet<_> = sides.map(|(one, other)| (one.min(other), one.max(other))).collect();
    let mut spans = vec![(0, face.len() as u32 - 1)];
    while let Some((first, last)) = spans.pop() {
        if last - first >= 2 {
            let longest = diagonals.range((first, first + 1)..(first, last)).next_back();
            let apex = longest.map_or(first + 1, |diagonal| diagonal.1);
            triangles.extend([first, apex, last].map(|corner| face[corner as usize]));
            spans.extend([(first, apex), (apex, last)]);
        }
    }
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
