//! Curves as runs of points, and their insides as smooth-edged triangles.

use crate::checkpoint;
use foldhash::HashMap;
use glam::{DVec2, DVec3, Vec2};
use lyon_tessellation::geometry_builder::{FillGeometryBuilder, GeometryBuilder, GeometryBuilderError};
use lyon_tessellation::math::point;
use lyon_tessellation::{FillOptions, FillTessellator, FillVertex, VertexId};

/// How far a straight piece may stray from its curve, in pixels.
const TOLERANCE: f64 = 0.05;
const MOST_PIECES: f64 = 2048.0;
/// Counting those where the outline crosses itself, of which there can be very many.
pub const MAX_CORNERS: usize = 1_000_000;

fn shares(pieces: f64) -> impl Iterator<Item = f64> {
    let pieces = if pieces > 1.0 { pieces.min(MOST_PIECES).ceil() } else { 1.0 };
    (0..=pieces as u32).map(move |piece| f64::from(piece) / pieces)
}

/// `scale` is in pixels per unit.
pub fn arc(center: DVec2, radii: DVec2, start: f64, sweep: f64, scale: f64) -> impl Iterator<Item = DVec2> {
    let pieces = sweep.abs() * (radii.abs().max_element() * scale / (8.0 * TOLERANCE)).sqrt();
    shares(pieces).map(move |share| center + radii * DVec2::from_angle(start + sweep * share))
}

pub fn bezier([a, b, c, d]: [DVec2; 4], scale: f64) -> impl Iterator<Item = DVec2> {
    let bend = (a - 2.0 * b + c).length().max((b - 2.0 * c + d).length()) * scale;
    shares((0.75 * bend / TOLERANCE).sqrt())
        .map(move |t| a.lerp(b, t).lerp(b.lerp(c, t), t).lerp(b.lerp(c, t).lerp(c.lerp(d, t), t), t))
}

/// At right angles to a flat contour, on the side from which it runs anticlockwise.
pub fn normal(contour: &[DVec3]) -> DVec3 {
    let turns = contour.windows(2).map(|pair| (pair[0] - contour[0]).cross(pair[1] - contour[0]));
    turns.filter(|turn| turn.is_finite()).sum()
}

#[derive(Default)]
pub struct Filling {
    /// The first `solid` are opaque; the rest are the transparent rim.
    pub points: Vec<Vec2>,
    pub solid: usize,
    pub triangles: Vec<[u32; 3]>,
}

impl GeometryBuilder for Filling {
    fn add_triangle(&mut self, a: VertexId, b: VertexId, c: VertexId) {
        self.triangles.push([a.0, b.0, c.0]);
    }
}

impl FillGeometryBuilder for Filling {
    fn add_fill_vertex(&mut self, vertex: FillVertex) -> Result<VertexId, GeometryBuilderError> {
        // A corner takes longer the more edges lie level with it.
        let is_interrupted = checkpoint::every(64, self.points.len()).is_err();
        if self.points.len() == MAX_CORNERS || is_interrupted {
            return Err(GeometryBuilderError::TooManyVertices);
        }
        self.points.push(vertex.position().to_array().into());
        Ok(VertexId(self.points.len() as u32 - 1))
    }
}

/// The inside of the contours by the non-zero rule, with edges that fade over the width `pixel`.
/// The points must be finite. `None` if it has too many corners, or is interrupted.
pub fn fill(contours: &[Vec<Vec2>], pixel: f32) -> Option<Filling> {
    let (mut filling, mut tessellator) = (Filling::default(), FillTessellator::new());
    let options = FillOptions::non_zero().with_tolerance(0.001);
    let mut path = tessellator.builder(&options, &mut filling);
    for contour in contours.iter().filter(|contour| contour.len() > 2) {
        path.begin(point(contour[0].x, contour[0].y));
        contour[1..].iter().for_each(|to| _ = path.line_to(point(to.x, to.y)));
        path.end(true);
    }
    path.build().ok()?;
    filling.solid = filling.points.len();
    if pixel > 0.0 {
        filling.add_rim(pixel);
    }
    Some(filling)
}

impl Filling {
    /// Draws the outline in by half a pixel, and fades from there to half a pixel outside it.
    fn add_rim(&mut self, pixel: f32) {
        // lyon winds all its triangles one way, so an inner edge is met once in each direction.
        let mut unmatched: HashMap<[u32; 2], usize> = HashMap::default();
        let sides = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        for (order, [from, to]) in sides.enumerate() {
            if unmatched.remove(&[to, from]).is_none() {
                unmatched.insert([from, to], order);
            }
        }
        let mut outline: Vec<_> = unmatched.into_iter().collect();
        outline.sort_by_key(|(_, order)| *order);

        let at = |index: u32| self.points[index as usize];
        let turning: f32 = self.triangles.iter().map(|&[a, b, c]| (at(b) - at(a)).perp_dot(at(c) - at(a))).sum();
        let mut normals = vec![Vec2::ZERO; self.solid];
        for ([from, to], _) in &outline {
            let outward = (at(*from) - at(*to)).perp().normalize_or_zero() * turning.signum();
            normals[*from as usize] += outward;
            normals[*to as usize] += outward;
        }
        for (index, sum) in normals.into_iter().enumerate() {
            // Half a pixel from both edges, though no more than a pixel from a sharp corner.
            let shift = sum * pixel / sum.length_squared().max(sum.length()).max(0.25);
            self.points.push(self.points[index] + shift);
            self.points[index] -= shift;
        }
        let rim = self.solid as u32;
        self.triangles.extend(outline.iter().flat_map(|&([a, b], _)| [[a, b, b + rim], [a, b + rim, a + rim]]));
    }
}
