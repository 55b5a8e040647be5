//! Issues the draws of one render pass.

use super::bindings::Bound;
use super::blending::{Equation, Opacity};
use super::buffers::{Buffers, Stream};
use super::fade::Faded;
use super::pieces::Part;
use super::pipelines::{PipelineKey, Pipelines};
use super::programs::{Program, Wash};
use super::target::Target;
use crate::canvas::Blend;
use crate::canvas::frame::{Draw, MeshDraw, Topology};
use crate::canvas::staging::{Effect, Layer};
use crate::shader::GROUP;
use std::ops::Range;

/// How one draw is to be made.
pub struct Prepared<'a> {
    pub draw: &'a Draw,
    pub program: Program,
    pub effect: Option<&'a Effect>,
    /// The groups for the scene and for the user's shader.
    pub staged: [Option<Bound>; 2],
    /// Its texture, or for strokes its mirrors.
    pub group: Option<wgpu::BindGroup>,
    pub straight_texture: bool,
}

pub struct Drawing<'a> {
    pub pass: wgpu::RenderPass<'a>,
    pub target: &'a Target,
    pub pipelines: &'a mut Pipelines,
    pub buffers: &'a Buffers,
    pub shapes: &'a Stream,
    pub placements: &'a Stream,
    pub wires: bool,
    pub has_depth: bool,
    /// The pipeline that is set, with the id of any user's program in it.
    pub current: Option<(PipelineKey, Option<u64>)>,
    /// Whether [`Equation::AddPaper`] is in force.
    pub is_on_paper: bool,
}

impl Drawing<'_> {
    pub fn show(&mut self, faded: &Faded) {
        self.pass.set_bind_group(1, &faded.group, &[]);
        self.wash(faded.wash, Equation::Of(Blend::Replace));
    }

    pub fn draw(&mut self, prepared: &Prepared, part: &Part) {
        let blend = if self.wires { Blend::Alpha } else { prepared.draw.blend };
        let opacity = self.target.opacity.get();
        self.target.opacity.set(opacity.after(blend));
        let needs_third_term = blend == Blend::Multiply && opacity != Opacity::Opaque;
        let suits_paper = opacity != Opacity::Glowing || self.target.format() != super::FORMAT;
        self.set_paper((needs_third_term && suits_paper) || (self.is_on_paper && blend == Blend::Alpha));
        if needs_third_term && !suits_paper {
            for instance in part.instances.clone() {
                self.draw_with(Equation::MultiplyPaint, prepared, part, instance..instance + 1);
                self.draw_with(Equation::MultiplyClear, prepared, part, instance..instance + 1);
            }
        } else {
            self.draw_with(Equation::Of(blend), prepared, part, part.instances.clone());
        }
    }

    pub fn finish(mut self) {
        self.set_paper(false);
    }

    fn set_paper(&mut self, is_wanted: bool) {
        if std::mem::replace(&mut self.is_on_paper, is_wanted) != is_wanted {
            self.wash(Wash::Paper, if is_wanted { Equation::AddPaper } else { Equation::RemovePaper });
        }
    }

    fn wash(&mut self, wash: Wash, equation: Equation) {
        let key = self.target.pipeline_key(Program::Wash(wash), equation, false);
        self.pass.set_pipeline(self.pipelines.get(PipelineKey { depth: self.has_depth.then_some(Layer::Flat), ..key }));
        self.pass.set_bind_group(0, &self.target.for_painting, &[]);
        self.pass.draw(0..4, 0..1);
        self.current = None;
    }

    fn draw_with(&mut self, equation: Equation, prepared: &Prepared, part: &Part, instances: Range<u32>) {
        if !self.set_pipeline(equation, prepared) {
            return;
        }
        if let Some(group) = &prepared.group {
            self.pass.set_bind_group(1, group, &[]);
        }
        for (index, bound) in [2, GROUP].into_iter().zip(&prepared.staged) {
            if let Some(bound) = bound {
                self.pass.set_bind_group(index, &bound.group, &bound.offsets);
            }
        }
        if let Some(mesh) = prepared.draw.mesh.as_ref().filter(|_| prepared.program != Program::Strokes) {
            self.set_arrays(mesh, prepared.draw.staging.is_some());
        }
        let Some(patch) = part.patch else { return self.call(prepared, &part.primitives, instances) };
        let whole = self.target.view.pixels();
        for (corner, size) in patch.rectangles(whole) {
            self.pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
            self.call(prepared, &part.primitives, instances.clone());
        }
        self.pass.set_scissor_rect(0, 0, whole.x, whole.y);
    }

    /// Returns false if the device will not run it.
    fn set_pipeline(&mut self, equation: Equation, prepared: &Prepared) -> bool {
        let Prepared { draw, program, effect, straight_texture, .. } = *prepared;
        let key = PipelineKey {
            staged: draw.staging.is_some(),
            depth: self.has_depth.then_some(if self.wires { Layer::Flat } else { draw.layer }),
            ..self.target.pipeline_key(program, equation, straight_texture)
        };
        let identity = Some((key, effect.map(|effect| effect.program.id)));
        if self.current == identity {
            return true;
        }
        let pipeline = match effect {
            None => Some(self.pipelines.get(key)),
            Some(effect) => self.pipelines.get_with(key, &effect.program, draw.feed()),
        };
        let Some(pipeline) = pipeline else { return false };
        self.pass.set_pipeline(pipeline);
        self.pass.set_bind_group(0, if self.wires { &self.target.for_wires } else { &self.target.for_painting }, &[]);
        if !matches!(program, Program::Raw { .. }) {
            self.pass.set_vertex_buffer(0, if draw.mesh.is_some() { self.placements } else { self.shapes }.slice());
        }
        self.current = identity;
        true
    }

    fn set_arrays(&mut self, mesh: &MeshDraw, is_staged: bool) {
        if let Some(feed) = &mesh.feed {
            for (slot, stream) in (0..).zip(&feed.streams) {
                self.pass.set_vertex_buffer(slot, self.buffers.slice(&stream.buffer));
            }
        } else {
            let arrays = [&None, &mesh.colors, &mesh.tex_coords, &mesh.normals];
            for (slot, buffer) in (1..).zip(&arrays[..if is_staged { 4 } else { 3 }]) {
                self.pass.set_vertex_buffer(slot, self.buffers.slice(buffer.as_ref().unwrap_or(&mesh.vertices)));
            }
        }
        if let Some(indices) = &mesh.indices {
            self.pass.set_index_buffer(self.buffers.slice(indices), wgpu::IndexFormat::Uint32);
        }
    }

    fn call(&mut self, prepared: &Prepared, primitives: &Range<u32>, instances: Range<u32>) {
        let is_quad = |mesh: &&MeshDraw| mesh.feed.as_ref().is_some_and(|feed| feed.sprites);
        let Some(mesh) = prepared.draw.mesh.as_ref().filter(|mesh| !is_quad(mesh)) else {
            return self.pass.draw(0..4, instances);
        };
        if prepared.program == Program::Strokes {
            return self.pass.draw(6 * primitives.start..6 * primitives.end, instances);
        }
        // How far apart the primitives start, and how many more elements the last one needs.
        let (step, overlap) = match mesh.topology {
            Topology::Triangles => (3, 0),
            Topology::TriangleStrip => (1, 2),
            Topology::Lines => (2, 0),
            Topology::LineStrip | Topology::LineLoop => (1, 1),
            Topology::Points => (1, 0),
        };
        let first = mesh.elements.start;
        let elements = first + step * primitives.start..first + step * primitives.end + overlap;
        match mesh.indices {
            None => self.pass.draw(elements, instances),
            Some(_) => self.pass.draw_indexed(elements, 0, instances),
        }
    }
}
