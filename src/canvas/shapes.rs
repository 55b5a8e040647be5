//! Backgrounds, simple shapes and pictures: all that is drawn as one quad.

use super::figures::Unit;
use super::frame::{Binding, Draw, Form, Shape, Traits};
use super::staging::Staging;
use super::tiles::Upright;
use super::{Blend, Canvas, CanvasError, Style, Texture};
use crate::geometry::Rgba;
use bytemuck::Zeroable;
use glam::{DVec2, DVec3, UVec2, Vec2};
use std::sync::Arc;

type Drawn = Result<(), CanvasError>;

impl Canvas {
    pub fn clear(&mut self, color: Rgba) {
        self.fills = Default::default();
        self.recorder.clear(color);
    }

    pub fn background(&mut self, color: Rgba) -> Drawn {
        if color[3] == u8::MAX {
            self.clear(color);
            return Ok(());
        }
        self.recorder.forget_depths();
        self.veil(color)
    }

    fn veil(&mut self, color: Rgba) -> Drawn {
        self.record(
            Shape { fill: color, traits: Traits::VEIL, ..Shape::zeroed() },
            [DVec2::ZERO; 3],
            Blend::Alpha,
            None,
            None,
        )
    }

    #[inline]
    pub fn ellipse(&mut self, center: DVec2, radii: DVec2) -> Drawn {
        if self.draws_figures() {
            return self.centered_figure(Unit::Disc, center, radii, None);
        }
        let (style, points) = (self.settings.style, self.centered(center, radii));
        let is_round = points[1].perp() == points[2] || points[1].perp() == -points[2];
        self.shape(if is_round { Traits::CIRCLE } else { Traits::ELLIPSE }, points, style.fill, style.stroke)
    }

    pub fn rect(&mut self, corner: DVec2, size: DVec2) -> Drawn {
        if self.draws_figures() {
            return self.centered_figure(Unit::Square, corner + size / 2.0, size / 2.0, None);
        }
        let Style { fill, stroke, blend, .. } = self.settings.style;
        let points = self.centered(corner + size / 2.0, size / 2.0);
        let is_opaque = fill.is_none_or(|color| color[3] == u8::MAX);
        let is_plain = blend == Blend::Alpha && self.shader.is_none();
        if let Some(color) = fill.filter(|_| is_plain && !is_opaque && self.covers_target(points)) {
            self.veil(color)?;
            return self.shape(Traits::RECT, points, None, stroke);
        }
        let earlier = self.recorder.shapes().len();
        self.shape(Traits::RECT, points, fill, stroke)?;
        self.snap(earlier, points, [corner, size], is_opaque && is_plain);
        Ok(())
    }

    /// Whether the rectangle with this centre and these half axes leaves none of the target out.
    #[inline]
    fn covers_target(&self, [center, across, down]: [DVec2; 3]) -> bool {
        // A size that a script has read is only as precise as an `f32`.
        const SLACK: f64 = 1.0 + 1e-6;
        let area = across.perp_dot(down).abs();
        let holds = |point: DVec2| {
            let offset = point - center;
            offset.perp_dot(across).abs().max(offset.perp_dot(down).abs()) < area * SLACK
        };
        holds(DVec2::ZERO) && {
            let size = self.recorder.target().map_or_else(|| self.view().size.as_dvec2(), |fbo| fbo.size.as_dvec2());
            [size, size * DVec2::X, size * DVec2::Y].into_iter().all(holds)
        }
    }

    /// After a rectangle that was `given` by its corner and size. Nothing was recorded if there are still `earlier` shapes.
    #[inline(always)]
    fn snap(&mut self, earlier: usize, points: [DVec2; 3], given: [DVec2; 2], is_opaque: bool) {
        let shapes = self.recorder.shapes();
        if let Some(placed) = Upright::of(points).filter(|_| shapes.len() > earlier) {
            self.tiling.add(shapes, placed, given, self.transform.flat(), is_opaque);
        }
    }

    pub fn triangle(&mut self, corners: [DVec2; 3]) -> Drawn {
        if self.draws_figures() {
            return self.closed_shape(&[corners.map(|corner| corner.extend(0.0)).into()]);
        }
        let style = self.settings.style;
        let corners = corners.map(|corner| self.transform.flat().transform_point2(corner));
        self.shape(Traits::TRIANGLE, corners, style.fill, style.stroke)
    }

    pub fn line(&mut self, from: DVec3, to: DVec3) -> Drawn {
        if self.draws_figures() {
            return self.line_figure(from, to);
        }
        let style = self.settings.style;
        let [from, to] = [from, to].map(|end| self.transform.project(end));
        let along = (to - from) / 2.0;
        let across = along.normalize_or_zero().perp() * f64::from(style.stroke_width) / 2.0;
        self.shape(Traits::RECT, [from + along, along, across], style.stroke.or(style.fill), None)
    }

    pub fn picture(&mut self, texture: &Texture, corner: DVec2, size: DVec2) -> Drawn {
        if self.draws_figures() {
            return self.centered_figure(Unit::Square, corner + size / 2.0, size / 2.0, Some(texture));
        }
        let points = self.centered(corner + size / 2.0, size / 2.0 * DVec2::new(1.0, self.transform.down()));
        let (Style { tint, blend, .. }, whole) = (self.settings.style, Shape::WHOLE_TEXTURE);
        let (staging, binding) = (self.staging(Some(texture), tint)?, self.bind(texture, Form::AsHeld)?);
        let mut traits = Traits::RECT | Traits::TEXTURED;
        traits.set(Traits::ON_GRID, staging.is_none() && is_large_and_on_grid(points, binding.surface.size));
        let shape = Shape { fill: tint, region: [0, 0, whole, whole], traits, ..Shape::zeroed() };
        // Looking for translucent pixels would cost a picture that changes in every frame too much.
        let is_opaque = tint[3] == u8::MAX && blend == Blend::Alpha && staging.is_none();
        let earlier = self.recorder.shapes().len();
        self.record(shape, points, blend, Some(binding), staging)?;
        self.snap(earlier, points, [corner, size], is_opaque);
        Ok(())
    }

    /// Replacing with opaque colours is painting with them, and painting has smooth edges.
    #[inline]
    pub(super) fn blend_for(&self, opaque: bool) -> Blend {
        let blend = self.settings.style.blend;
        if blend == Blend::Replace && opaque && self.shader.is_none() && !self.recorder.targets_floats() {
            Blend::Alpha
        } else {
            blend
        }
    }

    /// The centre and the two half axes, transformed.
    #[inline(always)]
    fn centered(&self, center: DVec2, half: DVec2) -> [DVec2; 3] {
        let matrix = self.transform.flat();
        [matrix.transform_point2(center), matrix.matrix2.x_axis * half.x, matrix.matrix2.y_axis * half.y]
    }

    #[inline(always)]
    fn shape(&mut self, mut traits: Traits, points: [DVec2; 3], fill: Option<Rgba>, stroke: Option<Rgba>) -> Drawn {
        if fill.or(stroke).is_none() {
            return Ok(());
        }
        traits.set(Traits::STROKED, stroke.is_some());
        traits.set(Traits::UNFILLED, fill.is_none());
        let shape = Shape {
            fill: fill.unwrap_or_default(),
            stroke: stroke.unwrap_or_default(),
            stroke_width: stroke.map_or(0.0, |_| self.settings.style.stroke_width),
            traits,
            ..Shape::zeroed()
        };
        let blend = match self.settings.style.blend {
            Blend::Replace => self.blend_for(fill.iter().chain(&stroke).all(|color| color[3] == u8::MAX)),
            blend => blend,
        };
        if self.shader.is_some() {
            let staging = self.staging(None, fill.or(stroke).unwrap_or_default())?;
            return self.record(shape, points, blend, None, staging);
        }
        let Some(points) = finite(points) else { return Ok(()) };
        self.flush_fills()?;
        self.recorder.plain_shape(Shape { points, ..shape }, blend)
    }

    pub(super) fn record(
        &mut self,
        shape: Shape,
        points: [DVec2; 3],
        blend: Blend,
        texture: Option<Binding>,
        staging: Option<Arc<Staging>>,
    ) -> Drawn {
        let Some(points) = finite(points) else { return Ok(()) };
        self.flush_fills()?;
        self.recorder.shape(Shape { points, ..shape }, Draw::new(blend, None, texture, staging))
    }
}

/// Such a picture needs no filter and no smooth edge. A small one would gain less than its own batch costs.
fn is_large_and_on_grid([center, across, down]: [DVec2; 3], texels: UVec2) -> bool {
    const LARGE: u64 = 128 * 128;
    let half = texels.as_dvec2() / 2.0;
    texels.as_u64vec2().element_product() >= LARGE
        && [across.abs(), down.abs()] == [half * DVec2::X, half * DVec2::Y]
        && (center - half).fract() == DVec2::ZERO
}

#[inline(always)]
fn finite(points: [DVec2; 3]) -> Option<[Vec2; 3]> {
    // One test does for all six, since a NaN or an infinity spoils the sum.
    let size = (points[0].abs() + points[1].abs() + points[2].abs()).element_sum();
    (size < f64::from(f32::MAX)).then(|| points.map(|point| point.as_vec2()))
}
