//! How large a mesh's primitives are, from which the GPU's work for a draw is estimated.

use crate::geometry::Mode;
use glam::Vec3;

/// From a sample of the primitives, in the mesh's own units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Footprint {
    /// Of the box round them.
    pub center: Vec3,
    pub diameter: f32,
    /// The mean area of a triangle, and the mean length of an edge or a line.
    pub area: f32,
    pub length: f32,
}

/// A number below `count` that looks random, so that a sample does not fall in step with a pattern.
#[inline]
pub fn scattered(seed: u32, count: u32) -> u32 {
    ((u64::from(seed.wrapping_mul(0x9e37_79b9)) * u64::from(count)) >> 32) as u32
}

impl Footprint {
    /// With no `indices`, the vertices are taken in order.
    pub fn of(mode: Mode, vertices: &[u32], indices: &[u32]) -> Self {
        let vertices: &[Vec3] = bytemuck::cast_slice(vertices);
        let elements = if indices.is_empty() { vertices.len() } else { indices.len() };
        let point = |element: usize| {
            let vertex = if indices.is_empty() { element } else { indices[element] as usize };
            vertices.get(vertex).copied().filter(|point| point.is_finite()).unwrap_or_default()
        };
        let (corners, step) = match mode {
            Mode::Triangles => (3, 3),
            Mode::Quads => (3, 4),
            Mode::TriangleStrip | Mode::TriangleFan => (3, 1),
            Mode::Lines => (2, 2),
            Mode::LineStrip | Mode::LineLoop => (2, 1),
            Mode::Points => (1, 1),
        };
        let Some(last) = elements.checked_sub(corners) else { return Self::default() };
        let primitives = last / step + 1;
        let samples = (primitives / 128).clamp(32, 1024).min(primitives);
        let stride = primitives / samples;

        let mut least = Vec3::MAX;
        let mut most = Vec3::MIN;
        let mut area = 0.0;
        let mut length = 0.0;
        for sample in 0..samples {
            let first = (sample * primitives / samples + scattered(sample as u32, stride as u32) as usize) * step;
            let a = point(if mode == Mode::TriangleFan { 0 } else { first });
            let b = point(first + 1.min(corners - 1));
            let c = point(first + corners - 1);
            least = least.min(a).min(b).min(c);
            most = most.max(a).max(b).max(c);
            area += (b - a).cross(c - a).length() / 2.0;
            length += (a.distance(b) + a.distance(c)) / 2.0;
        }
        // `min` also turns a NaN into a number, which a batch needs to compare equal.
        let finite = |measure: f32| measure.min(1e30);
        Self {
            center: least / 2.0 + most / 2.0,
            diameter: finite(least.distance(most)),
            area: finite(area / samples as f32),
            length: finite(length / samples as f32),
        }
    }
}
