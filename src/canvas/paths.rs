//! Polygons, polylines, arcs and curves.

use super::frame::{MeshDraw, Topology};
use super::{Blend, Canvas, CanvasError};
use crate::geometry::{Attribute, Rgba, outline};
use glam::{Affine2, DVec2, Vec2};
use std::f64::consts::TAU;

type Drawn = Result<(), CanvasError>;

/// Far outside any canvas, and near enough for floats to stay exact to a fraction of a pixel.
const FARTHEST: f64 = 1e6;

fn vertex_words(point: &Vec2) -> [u32; 3] {
    [point.x.to_bits(), point.y.to_bits(), 0]
}

impl Canvas {
    /// `holes` are cut out of `rim`, whichever way round they run.
    pub fn polygon(&mut self, rim: &[DVec2], holes: &[Vec<DVec2>]) -> Drawn {
        let mut contours = vec![self.placed(rim.iter().copied())];
        let way = outline::winding(&contours[0]);
        for hole in holes {
            let mut hole = self.placed(hole.iter().copied());
            if outline::winding(&hole) * way > 0.0 {
                hole.reverse();
            }
            contours.push(hole);
        }
        self.closed_shape(&contours)
    }

    pub(super) fn closed_shape(&mut self, contours: &[Vec<Vec2>]) -> Drawn {
        let style = self.settings.style;
        self.fill_contours(contours, style.fill)?;
        contours.iter().try_for_each(|contour| self.stroke_path(contour, Topology::LineLoop, style.stroke))
    }

    pub fn polyline(&mut self, points: impl Iterator<Item = DVec2>) -> Drawn {
        let style = self.settings.style;
        self.stroke_path(&self.placed(points), Topology::LineStrip, style.stroke.or(style.fill))
    }

    pub fn bezier(&mut self, points: [DVec2; 4]) -> Drawn {
        let scale = self.magnification();
        self.polyline(outline::bezier(points, scale))
    }

    /// The fill is a wedge from the centre, and the stroke runs along the curve alone.
    pub fn arc(&mut self, center: DVec2, radii: DVec2, start: f64, stop: f64) -> Drawn {
        let sweep = if stop < start { (stop - start).rem_euclid(TAU) } else { (stop - start).min(TAU) };
        if sweep == TAU {
            return self.ellipse(center, radii);
        }
        let (style, scale) = (self.settings.style, self.magnification());
        let wedge = [self.placed(outline::arc(center, radii, start, sweep, scale).chain([center]))];
        self.fill_contours(&wedge, style.fill)?;
        self.stroke_path(&wedge[0][..wedge[0].len().saturating_sub(1)], Topology::LineStrip, style.stroke)
    }

    /// Transformed, without the points that are not numbers.
    pub(super) fn placed(&self, points: impl Iterator<Item = DVec2>) -> Vec<Vec2> {
        let placed =
            points.map(|point| self.transform.matrix.transform_point2(point)).filter(|point| point.is_finite());
        placed.map(|point| point.clamp(DVec2::splat(-FARTHEST), DVec2::splat(FARTHEST)).as_vec2()).collect()
    }

    fn fill_contours(&mut self, contours: &[Vec<Vec2>], color: Option<Rgba>) -> Drawn {
        let Some(color) = color else { return Ok(()) };
        let blend = self.blend_for(color[3] == u8::MAX);
        let pixel = if blend == Blend::Replace { 0.0 } else { 1.0 / self.pixel_scale() };
        let filling = outline::fill(contours, pixel).ok_or(CanvasError::Tangled)?;
        if self.fills.blend != blend || self.fills.vertices.len() > 3 << 20 {
            self.flush_fills()?;
        }
        let fills = &mut self.fills;
        let first = fills.colors.len() as u32;
        fills.blend = blend;
        fills.vertices.extend(filling.points.iter().flat_map(vertex_words));
        let [r, g, b, _] = color;
        fills.colors.extend(
            (0..filling.points.len())
                .map(|index| u32::from_ne_bytes(if index < filling.solid { color } else { [r, g, b, 0] })),
        );
        fills.indices.extend(filling.triangles.as_flattened().iter().map(|index| first + index));
        Ok(())
    }

    /// Records the polygons gathered so far. Anything else that is drawn must call this first.
    #[inline]
    pub(super) fn flush_fills(&mut self) -> Drawn {
        if self.fills.indices.is_empty() { Ok(()) } else { self.record_fills() }
    }

    fn record_fills(&mut self) -> Drawn {
        let Fills { vertices, colors, indices, blend } = std::mem::take(&mut self.fills);
        self.recorder.check_upload_room()?;
        let elements = 0..indices.len() as u32;
        let [vertices, colors, indices] = [vertices, colors, indices].map(|words| self.recorder.upload(words));
        let draw = MeshDraw {
            colors: Some(colors),
            indices: Some(indices),
            ..MeshDraw::plain(Topology::Triangles, vertices, elements)
        };
        let placement = draw.placement(Affine2::IDENTITY, [u8::MAX; 4], 0.0);
        self.recorder.mesh(draw, placement, blend, None)
    }

    fn stroke_path(&mut self, points: &[Vec2], topology: Topology, color: Option<Rgba>) -> Drawn {
        let Some(color) = color.filter(|_| points.len() > 1) else { return Ok(()) };
        self.flush_fills()?;
        self.recorder.check_upload_room()?;
        self.limits.check_words(Attribute::Vertices, points.len() * 3)?;
        let vertices = self.recorder.upload(points.iter().flat_map(vertex_words).collect());
        let topology = if points.len() > 2 { topology } else { Topology::LineStrip };
        let draw = MeshDraw::plain(topology, vertices, 0..points.len() as u32);
        let placement = draw.placement(Affine2::IDENTITY, color, self.settings.style.stroke_width);
        self.recorder.mesh(draw, placement, self.blend_for(color[3] == u8::MAX), None)
    }
}

/// Neighbouring polygons' insides, gathered to be one draw call.
#[derive(Default)]
pub(super) struct Fills {
    vertices: Vec<u32>,
    colors: Vec<u32>,
    indices: Vec<u32>,
    blend: Blend,
}
