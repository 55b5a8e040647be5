//! Encodes a list of draws as one render pass.

use super::Gpu;
use super::buffers::{Buffers, Stream};
use super::pipelines::{Pipelines, Program, bind};
use super::target::Target;
use crate::canvas::Blend;
use crate::canvas::frame::{Draw, MeshDraw, Topology, Traits};
use crate::geometry::Rgba;

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Painted,
    Wires,
}

pub struct Painter {
    pub gpu: Gpu,
    pub pipelines: Pipelines,
    pub buffers: Buffers,
    pub shapes: Stream,
    pub placements: Stream,
}

/// The mesh of a draw that goes through the stroke shader.
fn stroked(draw: &Draw, look: Look) -> Option<&MeshDraw> {
    draw.mesh.as_ref().filter(|mesh| look == Look::Wires || !mesh.topology.is_filled())
}

fn segments(mesh: &MeshDraw) -> u32 {
    let count = mesh.elements.len() as u32;
    match mesh.topology {
        Topology::Triangles | Topology::LineLoop | Topology::Points => count,
        Topology::TriangleStrip => 2 * count - 3,
        Topology::Lines => count / 2,
        Topology::LineStrip => count - 1,
    }
}

impl Painter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(&gpu.device),
            buffers: Buffers::new(gpu),
            shapes: Stream::default(),
            placements: Stream::default(),
        }
    }

    fn mirrors(&mut self, mesh: &MeshDraw, encoder: &mut wgpu::CommandEncoder) -> wgpu::BindGroup {
        // The shader never reads an array that the mesh lacks, so any texture can stand in.
        let views = mesh.buffers().map(|buffer| self.buffers.mirror(buffer.unwrap_or(&mesh.vertices), encoder));
        bind(
            &self.gpu.device,
            &self.pipelines.mirrors_layout,
            &views.each_ref().map(wgpu::BindingResource::TextureView),
        )
    }

    pub fn paint<'a>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        clear: Option<Rgba>,
        draws: impl Iterator<Item = (&'a Draw, Look)>,
        timestamps: Option<wgpu::RenderPassTimestampWrites>,
    ) {
        // Copies cannot be recorded inside a pass, so the mirrors are brought up to date first.
        let draws: Vec<_> = draws
            .map(|(draw, look)| (draw, look, stroked(draw, look).map(|mesh| self.mirrors(mesh, encoder))))
            .collect();
        let mut pass = target.begin(encoder, clear, timestamps);
        let mut current = None;
        for (draw, look, mirrors) in draws {
            let (program, stream) = match &draw.mesh {
                None if look == Look::Wires => (Program::Shapes(draw.traits | Traits::STROKED), &self.shapes),
                None => (Program::Shapes(draw.traits), &self.shapes),
                Some(_) if mirrors.is_some() => (Program::Strokes, &self.placements),
                Some(mesh) => {
                    let (colored, strip) = (mesh.colors.is_some(), mesh.topology == Topology::TriangleStrip);
                    (Program::Surfaces { colored, strip }, &self.placements)
                }
            };
            let (blend, uniforms) = match look {
                Look::Painted => (draw.blend, &target.for_painting),
                Look::Wires => (Blend::Alpha, &target.for_wires),
            };
            if current.replace((program, blend, look)) != Some((program, blend, look)) {
                pass.set_pipeline(self.pipelines.get(program, blend, target.samples()));
                pass.set_bind_group(0, uniforms, &[]);
                pass.set_vertex_buffer(0, stream.slice());
            }
            let items = draw.items.clone();
            match (&draw.mesh, mirrors) {
                (None, _) => pass.draw(0..4, items),
                (Some(mesh), Some(mirrors)) => {
                    pass.set_bind_group(1, &mirrors, &[]);
                    pass.draw(0..6 * segments(mesh), items);
                }
                (Some(mesh), None) => {
                    pass.set_vertex_buffer(1, self.buffers.slice(&mesh.vertices));
                    if let Some(colors) = &mesh.colors {
                        pass.set_vertex_buffer(2, self.buffers.slice(colors));
                    }
                    match &mesh.indices {
                        None => pass.draw(mesh.elements.clone(), items),
                        Some(indices) => {
                            pass.set_index_buffer(self.buffers.slice(indices), wgpu::IndexFormat::Uint32);
                            pass.draw_indexed(mesh.elements.clone(), 0, items);
                        }
                    }
                }
            }
        }
    }
}
