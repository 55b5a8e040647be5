//! Backgrounds and simple shapes.

use super::frame::{Shape, Traits};
use super::{Blend, Canvas, CanvasError};
use crate::geometry::Rgba;
use glam::{DVec2, Vec2};

type Drawn = Result<(), CanvasError>;

impl Canvas {
    pub fn clear(&mut self, color: Rgba) {
        self.recorder.clear(color);
    }

    pub fn background(&mut self, color: Rgba) -> Drawn {
        if color[3] == u8::MAX {
            self.clear(color);
            return Ok(());
        }
        let veil = Shape { fill: color, traits: Traits::VEIL, ..bytemuck::Zeroable::zeroed() };
        self.recorder.shape(veil, Blend::Alpha)
    }

    pub fn ellipse(&mut self, center: DVec2, radii: DVec2) -> Drawn {
        self.centered(Traits::ELLIPSE, center, radii)
    }

    pub fn rect(&mut self, corner: DVec2, size: DVec2) -> Drawn {
        self.centered(Traits::RECT, corner + size / 2.0, size / 2.0)
    }

    pub fn triangle(&mut self, corners: [DVec2; 3]) -> Drawn {
        let style = self.settings.style;
        let corners = corners.map(|corner| self.transform.transform_point2(corner));
        self.shape(Traits::TRIANGLE, corners, style.fill, style.stroke)
    }

    pub fn line(&mut self, from: DVec2, to: DVec2) -> Drawn {
        let style = self.settings.style;
        let [from, to] = [from, to].map(|end| self.transform.transform_point2(end));
        let along = (to - from) / 2.0;
        let across = along.normalize_or_zero().perp() * f64::from(style.stroke_width) / 2.0;
        self.shape(Traits::RECT, [from + along, along, across], style.stroke.or(style.fill), None)
    }

    fn centered(&mut self, kind: Traits, center: DVec2, half: DVec2) -> Drawn {
        let (style, axes) = (self.settings.style, self.transform.matrix2);
        let points = [self.transform.transform_point2(center), axes.x_axis * half.x, axes.y_axis * half.y];
        let is_round = || points[1].perp() == points[2] || points[1].perp() == -points[2];
        let kind = if kind == Traits::ELLIPSE && is_round() { Traits::CIRCLE } else { kind };
        self.shape(kind, points, style.fill, style.stroke)
    }

    fn shape(&mut self, kind: Traits, points: [DVec2; 3], fill: Option<Rgba>, stroke: Option<Rgba>) -> Drawn {
        let style = self.settings.style;
        let points: [Vec2; 3] = points.map(|point| point.as_vec2());
        if fill.or(stroke).is_none() || !points.iter().all(|point| point.is_finite()) {
            return Ok(());
        }
        // Replacing with opaque colours is painting with them, and painting has smooth edges.
        let opaque = || fill.iter().chain(&stroke).all(|color| color[3] == u8::MAX);
        let blend = if style.blend == Blend::Replace && opaque() { Blend::Alpha } else { style.blend };
        let mut traits = kind;
        traits.set(Traits::STROKED, stroke.is_some());
        traits.set(Traits::UNFILLED, fill.is_none());
        let shape = Shape {
            points,
            fill: fill.unwrap_or_default(),
            stroke: stroke.unwrap_or_default(),
            stroke_width: stroke.map_or(0.0, |_| style.stroke_width),
            traits,
        };
        self.recorder.shape(shape, blend)
    }
}
