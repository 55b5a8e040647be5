//! Ready-made meshes, centred on the origin with y up. Their triangles run anticlockwise seen from outside.

use super::compose::vector_words;
use super::{Attribute, Mesh, MeshError, topology};
use crate::checkpoint::{self, Interrupted};
use glam::{DAffine3, DVec2, DVec3, Vec3, dvec2, dvec3};
use std::f64::consts::{PI, TAU};

type Solid = Result<Mesh, Interrupted>;

/// Eight words for a vertex, a copy of its position, and six indices.
const BYTES_PER_CELL: usize = 17 * 4;

/// A sheet of `columns` by `rows` cells. `surface` takes texture coordinates, and gives a point and its normal.
fn sheet(columns: u32, rows: u32, surface: impl Fn(DVec2) -> (DVec3, DVec3)) -> Solid {
    let mut mesh = Mesh::default();
    checkpoint::reserve(columns as usize * rows as usize * BYTES_PER_CELL)?;
    for (step, (row, column)) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))).enumerate() {
        checkpoint::at_step(step)?;
        let uv = dvec2(f64::from(column) / f64::from(columns), f64::from(row) / f64::from(rows));
        let (point, normal) = surface(uv);
        mesh.extend(Attribute::Vertices, &vector_words(point.as_vec3()));
        mesh.extend(Attribute::Normals, &vector_words(normal.normalize_or_zero().as_vec3()));
        mesh.extend(Attribute::TexCoords, &uv.as_vec2().to_array().map(f32::to_bits));
    }
    let points: Vec<_> = mesh.vectors(Attribute::Vertices).collect();
    let corners = (0..rows).flat_map(|row| (0..columns).map(move |column| row * (columns + 1) + column));
    let triangles = corners.flat_map(|at| [[at, at + columns + 1, at + columns + 2], [at, at + columns + 2, at + 1]]);
    // At a pole, one triangle of each cell has no area.
    let has_area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| points[corner as usize]);
        a != b && b != c && c != a
    };
    mesh.set(Attribute::Indices, triangles.filter(has_area).flatten().collect());
    Ok(mesh)
}

/// Turns a profile about the y axis. It takes a share from top to bottom, and gives radius and height, then the normal.
fn lathe(detail: u32, rows: u32, profile: impl Fn(f64) -> (DVec2, DVec2)) -> Solid {
    sheet(detail, rows, |uv| {
        // The seam is at the back, and both its sides are in exactly the same place.
        let (sin, cos) = (TAU * (uv.x.fract() - 0.5)).sin_cos();
        let turned = |flat: DVec2| dvec3(flat.x * sin, flat.y, flat.x * cos);
        let (point, normal) = profile(uv.y);
        (turned(point), turned(normal))
    })
}

fn joined(parts: impl IntoIterator<Item = Solid>) -> Solid {
    let mut whole = Mesh::default();
    for part in parts {
        whole.append(&part?, DAffine3::IDENTITY).expect("all the parts are triangles");
    }
    Ok(whole)
}

/// Of side 1 in the xy plane, facing +z.
pub fn grid(columns: u32, rows: u32) -> Solid {
    sheet(columns, rows, |uv| (dvec3(uv.x - 0.5, 0.5 - uv.y, 0.0), DVec3::Z))
}

pub fn cuboid(size: DVec3) -> Solid {
    let (x, y, z) = (DVec3::X, DVec3::Y, DVec3::Z);
    let face = |(out, up): (DVec3, DVec3)| {
        sheet(1, 1, |uv| ((out * 0.5 + up.cross(out) * (uv.x - 0.5) + up * (0.5 - uv.y)) * size, out))
    };
    joined([(z, y), (x, y), (-z, y), (-x, y), (y, -z), (-y, z)].map(face))
}

pub fn sphere(radius: f64, detail: u32) -> Solid {
    lathe(detail, detail.div_ceil(2), |down| {
        let normal = dvec2((PI * down.fract()).sin(), (PI * down).cos());
        (normal * radius, normal)
    })
}

pub fn torus(radius: f64, tube: f64, detail: u32) -> Solid {
    lathe(detail, detail.div_ceil(2).max(3), |round| {
        let normal = DVec2::from_angle(PI - TAU * round.fract());
        (dvec2(radius, 0.0) + normal * tube, normal)
    })
}

/// A cylinder, or with no radius at the top a cone. Its ends are closed.
pub fn frustum(top_radius: f64, radius: f64, height: f64, detail: u32) -> Solid {
    let half = height / 2.0;
    let corners = [dvec2(0.0, half), dvec2(top_radius, half), dvec2(radius, -half), dvec2(0.0, -half)];
    let band = |ends: &[DVec2]| {
        lathe(detail, 1, |down| (if down == 0.0 { ends[0] } else { ends[1] }, (ends[1] - ends[0]).perp()))
    };
    joined(corners.windows(2).filter(|ends| ends[0] != ends[1]).map(band))
}

pub fn tetrahedron(edge: f64) -> Mesh {
    let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
    let corners = corners.map(|corner| Vec3::from(corner) * (edge / 8.0_f64.sqrt()) as f32);
    polyhedron(&corners, &[vec![0, 1, 2], vec![0, 3, 1], vec![0, 2, 3], vec![1, 3, 2]])
        .expect("the faces use those corners")
}

/// Each face gets vertices of its own, and so a flat normal.
pub fn polyhedron(points: &[Vec3], faces: &[Vec<u32>]) -> Result<Mesh, MeshError> {
    let mut mesh = Mesh::default();
    let (mut positions, mut sizes) = (Vec::new(), Vec::new());
    for (number, face) in faces.iter().enumerate() {
        let point = |&index: &u32| {
            points.get(index as usize).copied().ok_or(MeshError::Index { index, vertices: points.len() })
        };
        let corners = face.iter().map(point).collect::<Result<Vec<_>, _>>()?;
        if corners.len() < 3 {
            return Err(MeshError::Face(number));
        }
        let normal: Vec3 = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum();
        mesh.extend(Attribute::Normals, &vector_words(normal.normalize_or_zero()).repeat(corners.len()));
        positions.extend(corners.iter().map(Vec3::to_array));
        sizes.push(corners.len() as u32);
    }
    mesh.set(Attribute::Indices, topology::triangulate(&positions, (0..positions.len() as u32).collect(), &sizes));
    mesh.set(Attribute::Vertices, bytemuck::cast_vec(positions.into_flattened()));
    Ok(mesh)
}
