//! Turns a mode and a range into a draw that a GPU can do.

use super::drawable::Contents;
use super::frame::{Buffer, MeshDraw, Topology};
use super::{Canvas, CanvasError, Drawable};
use crate::geometry::{Attribute, Mode, topology};
use foldhash::HashMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug, Default)]
pub struct DrawOptions {
    pub mode: Option<Mode>,
    pub first: usize,
    /// `None` draws to the end.
    pub count: Option<usize>,
    pub wireframe: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Recipe {
    mode: Mode,
    range: Range<usize>,
    edges: bool,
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

    pub fn invalidate(&mut self, changed: Attribute) {
        let stale = changed == Attribute::Indices || (changed == Attribute::Vertices && self.welded);
        if stale && !self.buffers.is_empty() {
            *self = Self::default();
        }
    }
}

impl Canvas {
    pub fn draw_mesh(&mut self, drawable: &Drawable, options: DrawOptions) -> Result<(), CanvasError> {
        let contents = &mut *drawable.0.borrow_mut();
        contents.mesh.check()?;
        self.flush_fills()?;
        let (mode, first) = (options.mode.unwrap_or(contents.mesh.mode), options.first);
        let len = contents.mesh.len(contents.mesh.elements());
        let count = options.count.unwrap_or(len.saturating_sub(first));
        contents.mesh.check_range(contents.mesh.elements(), first, count)?;
        let count = mode.usable(count);

        let transform = self.transform.matrix.as_affine2();
        let Some(vertices) = contents.buffer(self, Attribute::Vertices)? else {
            return Ok(());
        };
        if count == 0 || !transform.is_finite() {
            return Ok(());
        }
        let (topology, indices, elements) = match mode {
            _ if options.wireframe && mode.is_filled() => {
                let Some(edges) = self.derive(contents, Recipe { mode, range: first..first + count, edges: true })?
                else {
                    return Ok(());
                };
                let all = 0..edges.bytes as usize / 4;
                (Topology::Lines, Some(edges), all)
            }
            // These two are derived to the end, so that drawing more or less of them sends nothing.
            Mode::TriangleFan => {
                let fan = self.derive(contents, Recipe { mode, range: first..len, edges: false })?;
                (Topology::Triangles, fan, 0..(count - 2) * 3)
            }
            Mode::Quads => {
                let quads = self.derive(contents, Recipe { mode, range: first % 4..len, edges: false })?;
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
        let texture =
            self.bound.clone().filter(|_| topology.is_filled()).map(|texture| self.bind(&texture)).transpose()?;
        let draw = MeshDraw {
            source: Some(contents.account.id),
            colors: contents.buffer(self, Attribute::Colors)?,
            indices,
            tex_coords: if texture.is_some() { contents.buffer(self, Attribute::TexCoords)? } else { None },
            ..MeshDraw::plain(topology, vertices, elements.start as u32..elements.end as u32)
        };
        let style = self.settings.style;
        let placement = draw.placement(transform, style.tint, style.stroke_width);
        contents.account.update(|counts| counts.draws += 1);
        self.recorder.mesh(draw, placement, style.blend, texture)
    }

    fn derive(&mut self, contents: &mut Contents, recipe: Recipe) -> Result<Option<Buffer>, CanvasError> {
        let Contents { mesh, derived, .. } = contents;
        if let Some(buffer) = derived.buffers.get(&recipe) {
            return Ok(buffer.clone());
        }
        if derived.buffers.len() >= DerivedIndices::MOST {
            *derived = DerivedIndices::default();
        }
        let make = if recipe.edges { topology::edges } else { topology::triangles };
        let indices = make(mesh, recipe.mode, recipe.range.clone());
        self.limits.check_words(Attribute::Indices, indices.len())?;
        self.recorder.check_upload_room()?;
        let buffer = (!indices.is_empty()).then(|| self.recorder.upload(indices));
        derived.welded |= recipe.edges && mesh.elements() == Attribute::Vertices;
        derived.buffers.insert(recipe, buffer.clone());
        Ok(buffer)
    }
}
