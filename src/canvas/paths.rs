//! Polygons, polylines, arcs and curves.

use super::footprint::Footprint;
use super::frame::{Draw, MeshDraw, Placement, Topology};
use super::staging::Staging;
use super::{Blend, Canvas, CanvasError, Cargo};
use crate::checkpoint;
use crate::geometry::{Attribute, Mode, Rgba, outline, vector_words};
use glam::{Affine2, Affine3, DAffine2, DVec2, DVec3, Vec2, dvec2};
use std::f64::consts::TAU;
use std::sync::Arc;

type Drawn = Result<(), CanvasError>;

/// Far outside any canvas, and near enough for floats to stay exact to a fraction of a pixel.
const FARTHEST: f64 = 1e6;
/// Under a camera or a raw program its size on screen is not known, so a curve is made for this one.
const FIGURE_PIXELS: f64 = 300.0;

/// The box that a material's `uv` runs across, from its top left corner.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub corner: DVec2,
    pub size: DVec2,
}

impl Bounds {
    /// `down` is the sign of y that points down.
    pub fn round(points: impl IntoIterator<Item = DVec2>, down: f64) -> Self {
        let widen = |[least, most]: [DVec2; 2], point| [least.min(point), most.max(point)];
        let [least, most] = points.into_iter().filter(|point| point.is_finite()).fold([DVec2::MAX, DVec2::MIN], widen);
        Self {
            corner: dvec2(least.x, if down > 0.0 { least.y } else { most.y }),
            size: (most - least) * dvec2(1.0, down),
        }
    }

    pub fn to_uv(self) -> DAffine2 {
        let scale = self.size.map(|side| if side.is_normal() { side.recip() } else { 0.0 });
        DAffine2::from_scale(scale) * DAffine2::from_translation(-self.corner)
    }
}

fn flat(points: impl Iterator<Item = DVec2>) -> Vec<DVec3> {
    points.map(|point| point.extend(0.0)).collect()
}

impl Canvas {
    /// The contours after the first are cut out of it, whichever way round they run.
    pub fn polygon(&mut self, mut contours: Vec<Vec<DVec3>>) -> Drawn {
        let Some((rim, holes)) = contours.split_first_mut() else { return Ok(()) };
        holes
            .iter_mut()
            .filter(|hole| outline::normal(hole).dot(outline::normal(rim)) > 0.0)
            .for_each(|hole| hole.reverse());
        self.closed_shape(&contours)
    }

    pub(super) fn closed_shape(&mut self, contours: &[Vec<DVec3>]) -> Drawn {
        let (style, contours): (_, Vec<_>) = (self.settings.style, contours.iter().map(Vec::as_slice).collect());
        self.fill_contours(&contours, style.fill)?;
        contours.iter().try_for_each(|contour| self.stroke_path(contour, Mode::LineLoop, style.stroke))
    }

    pub fn polyline(&mut self, points: &[DVec3]) -> Drawn {
        let style = self.settings.style;
        self.stroke_path(points, Mode::LineStrip, style.stroke.or(style.fill))
    }

    pub fn bezier(&mut self, points: [DVec2; 4]) -> Drawn {
        let scale = self.curve_scale(Bounds::round(points, 1.0).size);
        self.polyline(&flat(outline::bezier(points, scale)))
    }

    /// The fill is a wedge from the centre, and the stroke runs along the curve alone.
    pub fn arc(&mut self, center: DVec2, radii: DVec2, start: f64, stop: f64) -> Drawn {
        let sweep = if stop < start { (stop - start).rem_euclid(TAU) } else { (stop - start).min(TAU) };
        if sweep == TAU {
            return self.ellipse(center, radii);
        }
        let (style, scale) = (self.settings.style, self.curve_scale(radii));
        let wedge = flat(outline::arc(center, radii, start, sweep, scale).chain([center]));
        self.fill_contours(&[&wedge], style.fill)?;
        self.stroke_path(&wedge[..wedge.len() - 1], Mode::LineStrip, style.stroke)
    }

    /// Pixels per unit, for a curve of about this size.
    fn curve_scale(&mut self, size: DVec2) -> f64 {
        if self.draws_figures() { FIGURE_PIXELS / size.abs().max_element() } else { self.magnification() }
    }

    /// Transformed, without the points that are not numbers.
    fn placed(&self, points: &[DVec3]) -> Vec<Vec2> {
        let placed = points.iter().map(|point| self.transform.project(*point)).filter(|point| point.is_finite());
        placed.map(|point| point.clamp(DVec2::splat(-FARTHEST), DVec2::splat(FARTHEST)).as_vec2()).collect()
    }

    /// Those of the whole text, if the contours are part of one.
    pub(super) fn bounds_for(&self, contours: &[&[DVec3]]) -> Bounds {
        let points = contours.iter().copied().flatten().map(|point| point.truncate());
        self.text_box.unwrap_or_else(|| Bounds::round(points, self.transform.down()))
    }

    /// From a transformed point to a material's `uv`.
    pub(super) fn canvas_to_uv(&self, contours: &[&[DVec3]]) -> Affine2 {
        let to_uv = || (self.bounds_for(contours).to_uv() * self.transform.flat().inverse()).as_affine2();
        self.shader.as_ref().map(|_| to_uv()).filter(Affine2::is_finite).unwrap_or(Affine2::ZERO)
    }

    fn fill_contours(&mut self, contours: &[&[DVec3]], color: Option<Rgba>) -> Drawn {
        let Some(color) = color else { return Ok(()) };
        if self.draws_figures() {
            return self.filled_figure(contours, color);
        }
        let (blend, staging, to_uv) =
            (self.blend_for(color[3] == u8::MAX), self.staging(None, color)?, self.canvas_to_uv(contours));
        let pixel = if blend == Blend::Replace { 0.0 } else { 1.0 / self.pixel_scale() };
        let placed: Vec<_> = contours.iter().map(|contour| self.placed(contour)).collect();
        let filling = outline::fill(&placed, pixel).ok_or(CanvasError::Tangled)?;
        if self.fills.blend != blend || self.fills.staging != staging || self.fills.vertices.len() > 3 << 20 {
            self.flush_fills()?;
        }
        let fills = &mut self.fills;
        let first = fills.colors.len() as u32;
        if first == 0 {
            fills.line = self.recorder.line;
        }
        if staging.is_some() {
            fills.tex_coords.extend(
                filling.points.iter().flat_map(|point| to_uv.transform_point2(*point).to_array().map(f32::to_bits)),
            );
        }
        (fills.blend, fills.staging) = (blend, staging);
        let faded =
            filling.points.iter().enumerate().map(|(index, point)| point.extend(f32::from(index >= filling.solid)));
        fills.vertices.extend(faded.flat_map(vector_words));
        fills.colors.extend(std::iter::repeat_n(u32::from_ne_bytes(color), filling.points.len()));
        fills.indices.extend(filling.triangles.as_flattened().iter().map(|index| first + index));
        Ok(())
    }

    /// Records the polygons gathered so far. Anything else that is drawn must call this first.
    #[inline]
    pub(super) fn flush_fills(&mut self) -> Drawn {
        if self.fills.colors.is_empty() { Ok(()) } else { self.record_fills() }
    }

    fn record_fills(&mut self) -> Drawn {
        let fills = std::mem::take(&mut self.fills);
        let line = std::mem::replace(&mut self.recorder.line, fills.line);
        let recorded = self.upload_fills(fills);
        self.recorder.line = line;
        recorded
    }

    fn upload_fills(&mut self, Fills { vertices, colors, tex_coords, indices, blend, staging, .. }: Fills) -> Drawn {
        self.recorder.check_upload_room()?;
        self.reserve_for_path(&[&vertices, &colors, &tex_coords, &indices])?;
        let elements = 0..indices.len() as u32;
        let footprint = Footprint::of(Mode::Triangles, &vertices, &indices);
        let [Some(vertices), colors, tex_coords, indices @ Some(_)] = [vertices, colors, tex_coords, indices]
            .map(|words| (!words.is_empty()).then(|| self.recorder.upload(Cargo::Other, words)))
        else {
            return Ok(());
        };
        let mesh = MeshDraw {
            colors,
            tex_coords,
            indices,
            footprint,
            ..MeshDraw::plain(Topology::Triangles, vertices, elements)
        };
        let mut placement = mesh.placement(Affine3::IDENTITY, [u8::MAX; 4], 0.0).flagged(Placement::FEATHERED);
        placement.transform[2].z = 0.0;
        self.recorder.mesh(placement, Draw::new(blend, Some(mesh), None, staging))
    }

    /// No allocator counts what the driver takes for a frame's paths, which is several times their own size.
    fn reserve_for_path(&mut self, arrays: &[&[u32]]) -> Drawn {
        const BYTES_PER_UPLOAD: usize = 6 << 10;
        // A staging buffer, and a buffer with room to spare.
        const COPIES: usize = 3;
        for words in arrays.iter().filter(|words| !words.is_empty()) {
            self.path_bytes += BYTES_PER_UPLOAD + COPIES * size_of_val(*words);
        }
        Ok(checkpoint::reserve(self.path_bytes)?)
    }

    fn stroke_path(&mut self, path: &[DVec3], mode: Mode, color: Option<Rgba>) -> Drawn {
        let Some(color) = color else { return Ok(()) };
        if self.draws_figures() {
            return self.path_figure(path, mode, color);
        }
        let points = self.placed(path);
        if points.len() < 2 {
            return Ok(());
        }
        self.flush_fills()?;
        self.recorder.check_upload_room()?;
        self.limits.check_words(Attribute::Vertices, points.len() * 3)?;
        let words: Vec<_> = points.iter().flat_map(|point| vector_words(point.extend(0.0))).collect();
        self.reserve_for_path(&[&words])?;
        let footprint = Footprint::of(mode, &words, &[]);
        let vertices = self.recorder.upload(Cargo::Other, words);
        let topology =
            if mode == Mode::LineLoop && points.len() > 2 { Topology::LineLoop } else { Topology::LineStrip };
        let mesh = MeshDraw { footprint, ..MeshDraw::plain(topology, vertices, 0..points.len() as u32) };
        let placement = mesh
            .placement(Affine3::IDENTITY, color, self.settings.style.stroke_width)
            .mapped_by(self.canvas_to_uv(&[path]));
        let draw = Draw::new(self.blend_for(color[3] == u8::MAX), Some(mesh), None, self.staging(None, color)?);
        self.recorder.mesh(placement, draw)
    }
}

/// Neighbouring polygons' insides, gathered to be one draw call.
#[derive(Default)]
pub(super) struct Fills {
    vertices: Vec<u32>,
    colors: Vec<u32>,
    /// Only for a material.
    tex_coords: Vec<u32>,
    indices: Vec<u32>,
    blend: Blend,
    staging: Option<Arc<Staging>>,
    /// That drew the first of them.
    line: u16,
}
