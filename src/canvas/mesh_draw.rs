//! Turns a mode and a range into a draw that a GPU can do.

use super::camera::Lens;
use super::contents::Contents;
use super::frame::{Buffer, Draw, Form, MeshDraw, Placement, Topology};
use super::paths::Bounds;
use super::planes::{CROWD_LIFT, Lift};
use super::staging::Layer;
use super::{Blend, Canvas, CanvasError, Cargo, Drawable, Texture};
use crate::geometry::{Attribute, Mode, Rgba, topology};
use foldhash::HashMap;
use glam::{DAffine3, DMat4};
use std::ops::Range;
use std::sync::Arc;

type Drawn = Result<(), CanvasError>;

/// A line is brought forward enough to stay out of a surface under it that is this steep.
const STEEPEST_UNDER_STROKE: f64 = 2.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DrawOptions {
    pub mode: Option<Mode>,
    pub first: usize,
    /// `None` draws to the end.
    pub count: Option<usize>,
    /// `None` goes by the instance attributes.
    pub instances: Option<usize>,
    pub wireframe: bool,
}

/// What a mesh is drawn with, besides the style.
pub(super) struct Paint {
    pub transform: DAffine3,
    pub tint: Rgba,
    pub texture: Option<Texture>,
    /// Whether it is a shape, a text or a picture, which covers what came before it in its plane.
    pub is_figure: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Recipe {
    mode: Mode,
    range: Range<usize>,
    lines: bool,
}

/// Index lists made for fans, quads and wireframes, kept until what they were made from changes.
#[derive(Clone, Debug, Default)]
pub(super) struct DerivedIndices {
    buffers: HashMap<Recipe, Option<Buffer>>,
    /// Whether any of them depends on where the vertices are.
    welded: bool,
}

impl DerivedIndices {
    /// A range that changes with every frame must not pile up buffers.
    const MOST: usize = 16;

    #[inline]
    pub fn invalidate(&mut self, changed: Attribute) {
        let stale = changed == Attribute::Indices || (changed == Attribute::Vertices && self.welded);
        if stale && !self.buffers.is_empty() {
            *self = Self::default();
        }
    }
}

impl Canvas {
    pub fn draw_mesh(&mut self, drawable: &Drawable, options: DrawOptions) -> Drawn {
        let (contents, transform, tint) =
            (&mut *drawable.0.borrow_mut(), self.transform.matrix, self.settings.style.tint);
        let is_plain =
            self.shader.is_none() && self.lens.is_none() && self.bound.is_none() && options == DrawOptions::default();
        if is_plain && contents.drawn_plainly == Some(contents.mesh.mode) && self.draw_again(contents)? {
            return Ok(());
        }
        let draws = contents.account.counts.get().draws;
        self.paint_mesh(contents, options, Paint { transform, tint, texture: self.bound.clone(), is_figure: false })?;
        contents.drawn_plainly =
            Some(contents.mesh.mode).filter(|_| is_plain && contents.account.counts.get().draws > draws);
        Ok(())
    }

    /// A small mesh is often drawn thousands of times running. Returns false if the last draw was of anything else.
    #[inline]
    fn draw_again(&mut self, contents: &Contents) -> Result<bool, CanvasError> {
        self.flush_fills()?;
        let (transform, style) = (self.transform.matrix.as_affine3(), &self.settings.style);
        let place = |mesh: &MeshDraw| mesh.placement(transform, style.tint, style.stroke_width);
        let is_drawn = contents.mesh.named.is_empty()
            && transform.is_finite()
            && self.recorder.repeat(contents.account.id, style.blend, place);
        contents.account.update(|counts| counts.draws += u32::from(is_drawn));
        Ok(is_drawn)
    }

    pub(super) fn paint_mesh(&mut self, contents: &mut Contents, options: DrawOptions, paint: Paint) -> Drawn {
        contents.drawn_plainly = None;
        contents.mesh.check()?;
        self.flush_fills()?;
        let transform = paint.transform.as_affine3();
        let Some(mut mesh) = self.primitives(contents, options)?.filter(|_| transform.is_finite()) else {
            return Ok(());
        };
        let (style, is_filled) = (self.settings.style, mesh.topology.is_filled());
        let staging = self.staging(paint.texture.as_ref(), paint.tint)?;
        let effect = staging.as_ref().and_then(|staging| staging.effect.as_ref());
        let (mut texture, mut repeats) = (None, options.instances.unwrap_or(1));
        if let Some(effect) = effect.filter(|effect| effect.program.vertex.is_some()) {
            let Some(mut feed) = self.feed(&effect.program, contents, options.instances, mesh.elements.len())? else {
                return Ok(());
            };
            // Each point's square is an instance, so there can be no other use for those.
            let is_plain =
                mesh.indices.is_none() && feed.instances == 1 && !feed.streams.iter().any(|stream| stream.per_instance);
            feed.sprites = effect.program.sizes_points && mesh.topology == Topology::Points && is_plain;
            (mesh.feed, repeats) = (Some(Arc::new(feed)), 1);
        } else {
            texture = paint
                .texture
                .as_ref()
                .filter(|_| is_filled)
                .map(|texture| self.bind(texture, Form::AsHeld))
                .transpose()?;
            mesh.colors = contents.buffer(self, Attribute::Colors)?;
            if is_filled && (texture.is_some() || effect.is_some()) {
                mesh.tex_coords = contents.buffer(self, Attribute::TexCoords)?;
            }
            if is_filled && staging.as_ref().is_some_and(|staging| staging.lit || effect.is_some()) {
                mesh.normals = contents.buffer(self, Attribute::Normals)?;
            }
        }
        let mut placement = mesh.placement(transform, paint.tint, style.stroke_width);
        if effect.is_some() && mesh.tex_coords.is_none() {
            let corners = contents.extent().map(|corner| corner.truncate().as_dvec2());
            placement = placement.mapped_by(Bounds::round(corners, self.transform.down()).to_uv().as_affine2());
        }
        contents.account.update(|counts| counts.draws += 1);
        let draw = Draw::new(style.blend, Some(mesh), texture, staging);
        match self.lens {
            None => std::iter::repeat_n(draw, repeats).try_for_each(|draw| self.recorder.mesh(placement, draw)),
            Some(lens) => self.record_in_space(contents, &paint, &lens, placement, draw, repeats),
        }
    }

    /// Lifts the draw clear of what it lies on, and records it.
    fn record_in_space(
        &mut self,
        contents: &mut Contents,
        paint: &Paint,
        lens: &Lens,
        mut placement: Placement,
        draw: Draw,
        repeats: usize,
    ) -> Drawn {
        self.recorder.look_through(lens.id)?;
        let is_filled = draw.mesh.as_ref().is_some_and(|mesh| mesh.topology.is_filled());
        let mut lift = Lift::default();
        let mut stroke = None;
        // A raw program places its own vertices, and takes no lift.
        if draw.feed().is_none() && (paint.is_figure || !is_filled) {
            let span = contents.span().transformed(paint.transform);
            // These are angles, as seen from the camera.
            let unit = 2.0 / (lens.projection.y_axis.y * self.target_size().y);
            let pixel = unit / f64::from(self.pixel_scale());
            let half_width = (f64::from(placement.stroke_width) * unit + pixel) / 2.0;
            if is_filled {
                lift = self.planes.lift_for_fill(span, lens, pixel, &mut self.recorder);
            } else {
                lift = self.planes.lift_for_stroke(span, self.transform.matrix, lens);
                lift.share += (half_width * STEEPEST_UNDER_STROKE).min(0.1) as f32;
                stroke = Some((span, half_width));
            }
        }
        placement.set_lift(lift.share);
        if let Some(normal) = lift.crowded.filter(|_| draw.blend == Blend::Alpha && repeats == 1) {
            if paint.tint[3] == u8::MAX {
                let mut flat = placement;
                flat.lay_flat(normal, CROWD_LIFT);
                self.recorder.mesh(flat, Draw { layer: Layer::OpaqueParts, ..draw.clone() })?;
            }
            return self.recorder.mesh(placement, Draw { layer: Layer::Glow, ..draw });
        }
        let start = self.recorder.recorded_since(None);
        for draw in std::iter::repeat_n(draw, repeats) {
            self.record_in_depth(contents, paint, lens.view, placement, draw)?;
        }
        if let Some((span, half_width)) = stroke {
            self.planes.add_stroke(span, half_width, lens, self.recorder.recorded_since(Some(start)));
        }
        Ok(())
    }

    /// Opaque pixels go first and hide what is behind them. Translucent ones wait for all of those.
    fn record_in_depth(
        &mut self,
        contents: &mut Contents,
        paint: &Paint,
        view: DMat4,
        placement: Placement,
        draw: Draw,
    ) -> Drawn {
        let (is_raw, has_shader) = (draw.feed().is_some(), self.shader.is_some());
        let is_filled = draw.mesh.as_ref().is_some_and(|mesh| mesh.topology.is_filled());
        let is_faded = paint.tint[3] != u8::MAX;
        let may_show_through = is_faded
            || contents.has_translucent_colors()
            || (!is_filled && !is_raw)
            || paint.texture.as_ref().is_some_and(|texture| is_filled && !texture.is_opaque());
        if draw.blend == Blend::Replace || (draw.blend == Blend::Alpha && !may_show_through) {
            let layer = if has_shader && draw.blend == Blend::Alpha { Layer::Cutout } else { Layer::Solid };
            return self.recorder.mesh(placement, Draw { layer, ..draw });
        }
        let [least, most] =
            contents.extent().map(|corner| (view * DMat4::from(paint.transform)).transform_point3(corner.as_dvec3()));
        let (distance, radius) = (-least.midpoint(most).z, least.distance(most) / 2.0);
        if draw.blend != Blend::Alpha {
            return self.recorder.glass(distance, placement, Draw { layer: Layer::Glow, ..draw });
        }
        if !is_faded || has_shader {
            self.recorder.mesh(placement, Draw { layer: Layer::OpaqueParts, ..draw.clone() })?;
        }
        let draw = Draw { layer: Layer::Glass, ..draw };
        let is_flat = contents.extent()[0].cmpeq(contents.extent()[1]).any();
        if is_raw || !is_filled || is_flat {
            return self.recorder.glass(distance * f64::from(1.0 - placement.lift()), placement, draw);
        }
        // The far side of a shell goes before whatever is inside it, and the near side after.
        let mut sides = [Placement::BACK_ONLY, Placement::FRONT_ONLY];
        if paint.transform.matrix3.determinant() < 0.0 {
            sides.reverse();
        }
        self.recorder.glass(distance + radius, placement.flagged(sides[0]), draw.clone())?;
        self.recorder.glass(distance - radius, placement.flagged(sides[1]), draw)
    }

    /// `None` if there is nothing to draw.
    fn primitives(&mut self, contents: &mut Contents, options: DrawOptions) -> Result<Option<MeshDraw>, CanvasError> {
        let (mode, first) = (options.mode.unwrap_or(contents.mesh.mode), options.first);
        let len = contents.mesh.len(contents.mesh.elements());
        let count = options.count.unwrap_or(len.saturating_sub(first));
        contents.mesh.check_range(contents.mesh.elements(), first, count)?;
        let count = mode.usable(count);
        let Some(vertices) = contents.buffer(self, Attribute::Vertices)?.filter(|_| count > 0) else { return Ok(None) };
        let (topology, indices, elements) = match mode {
            // Only our own shader can close a loop.
            _ if (options.wireframe && mode.is_filled()) || (mode == Mode::LineLoop && self.has_raw_program()) => {
                let Some(lines) = self.derive(contents, Recipe { mode, range: first..first + count, lines: true })?
                else {
                    return Ok(None);
                };
                let all = 0..lines.bytes as usize / 4;
                (Topology::Lines, Some(lines), all)
            }
            // These two are derived to the end, so that drawing more or less of them sends nothing.
            Mode::TriangleFan => {
                let fan = self.derive(contents, Recipe { mode, range: first..len, lines: false })?;
                (Topology::Triangles, fan, 0..(count - 2) * 3)
            }
            Mode::Quads => {
                let quads = self.derive(contents, Recipe { mode, range: first % 4..len, lines: false })?;
                (Topology::Triangles, quads, first / 4 * 6..(first + count) / 4 * 6)
            }
            _ => {
                let topology = match mode {
                    Mode::TriangleStrip => Topology::TriangleStrip,
                    Mode::Lines => Topology::Lines,
                    Mode::LineLoop if count > 2 => Topology::LineLoop,
                    Mode::LineStrip | Mode::LineLoop => Topology::LineStrip,
                    Mode::Points => Topology::Points,
                    Mode::Triangles | Mode::TriangleFan | Mode::Quads => Topology::Triangles,
                };
                (topology, contents.buffer(self, Attribute::Indices)?, first..first + count)
            }
        };
        let plain = MeshDraw::plain(topology, vertices, elements.start as u32..elements.end as u32);
        Ok(Some(MeshDraw { source: Some(contents.account.id), indices, footprint: contents.footprint(mode), ..plain }))
    }

    fn derive(&mut self, contents: &mut Contents, recipe: Recipe) -> Result<Option<Buffer>, CanvasError> {
        let Contents { mesh, derived, .. } = contents;
        if let Some(buffer) = derived.buffers.get(&recipe) {
            return Ok(buffer.clone());
        }
        if derived.buffers.len() >= DerivedIndices::MOST {
            *derived = DerivedIndices::default();
        }
        let make = match (recipe.lines, recipe.mode.is_filled()) {
            (false, _) => topology::triangles,
            (true, true) => topology::edges,
            (true, false) => topology::segments,
        };
        let indices = make(mesh, recipe.mode, recipe.range.clone());
        self.limits.check_words(Attribute::Indices, indices.len())?;
        self.recorder.check_upload_room()?;
        let buffer = (!indices.is_empty()).then(|| self.recorder.upload(Cargo::Other, indices));
        derived.welded |= recipe.lines && mesh.elements() == Attribute::Vertices;
        derived.buffers.insert(recipe, buffer.clone());
        Ok(buffer)
    }
}
