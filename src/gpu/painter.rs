//! Encodes a frame's passes.

use super::Gpu;
use super::buffers::{Buffers, Stream};
use super::pipelines::{Pipelines, Program, bind};
use super::surfaces::Surfaces;
use super::target::Target;
use crate::canvas::frame::{Draw, MeshDraw, Pass, Topology, Traits};
use crate::canvas::{Blend, Frame, Traffic};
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
    pub surfaces: Surfaces,
    shapes: Stream,
    placements: Stream,
}

/// How one draw is to be made.
struct Prepared {
    program: Program,
    /// Its texture, or for strokes its mirrors.
    group: Option<wgpu::BindGroup>,
    straight_texture: bool,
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
            surfaces: Surfaces::new(gpu),
            shapes: Stream::default(),
            placements: Stream::default(),
        }
    }

    /// Sends the shapes and placements that the frame's draws refer to.
    pub fn load(&mut self, frame: &Frame) -> Traffic {
        let mut sent = Traffic::default();
        let streams: [(_, &[u8]); 2] = [
            (&mut self.shapes, bytemuck::cast_slice(&frame.shapes)),
            (&mut self.placements, bytemuck::cast_slice(&frame.placements)),
        ];
        for (stream, bytes) in streams.into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
            stream.fill(&self.gpu, bytes);
            sent += Traffic::of(bytes);
        }
        sent
    }

    /// The pass's uploads are used up.
    pub fn play(
        &mut self,
        pass: &mut Pass,
        canvas: &Target,
        timestamps: Option<wgpu::RenderPassTimestampWrites>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Traffic {
        self.buffers.write(&pass.uploads, encoder);
        self.surfaces.write(&pass.pixel_uploads, &mut self.pipelines, encoder);
        let mut sent = Traffic::default();
        pass.uploads.drain(..).for_each(|upload| sent += Traffic::of(&upload.words));
        pass.pixel_uploads.drain(..).for_each(|upload| sent += Traffic::of(&upload.bytes));
        if pass.paints() {
            let fbo = pass
                .target
                .as_ref()
                .map(|fbo| self.surfaces.open(fbo, pass.straight, pass.clear.is_none(), &mut self.pipelines, encoder));
            self.paint(
                encoder,
                fbo.as_ref().unwrap_or(canvas),
                pass.clear,
                pass.draws.iter().map(|draw| (draw, Look::Painted)),
                timestamps,
            );
        }
        sent
    }

    /// Brings up to date the copies that a draw reads, which cannot be done inside a pass.
    fn prepare(&mut self, draw: &Draw, look: Look, encoder: &mut wgpu::CommandEncoder) -> Prepared {
        let texture = draw.texture.as_ref().filter(|_| look == Look::Painted);
        let (mut group, straight_texture) =
            texture.map(|texture| self.surfaces.bind(texture, &mut self.pipelines, encoder)).unzip();
        let program = match &draw.mesh {
            None if look == Look::Wires => {
                Program::Shapes((draw.traits | Traits::STROKED) - Traits::TEXTURED - Traits::GLYPH)
            }
            None => Program::Shapes(draw.traits),
            Some(mesh) if look == Look::Painted && mesh.topology.is_filled() => Program::Fills {
                colored: mesh.colors.is_some(),
                mapped: mesh.tex_coords.is_some(),
                textured: texture.is_some(),
                strip: mesh.topology == Topology::TriangleStrip,
            },
            Some(mesh) => {
                // The shader never reads an array that the mesh lacks, so any texture can stand in.
                let views = [&None, &mesh.colors, &mesh.indices]
                    .map(|buffer| self.buffers.mirror(buffer.as_ref().unwrap_or(&mesh.vertices), encoder));
                group = Some(bind(
                    &self.gpu.device,
                    &self.pipelines.mirrors_layout,
                    &views.each_ref().map(wgpu::BindingResource::TextureView),
                ));
                Program::Strokes
            }
        };
        Prepared { program, group, straight_texture: straight_texture.unwrap_or(false) }
    }

    pub fn paint<'a>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        clear: Option<Rgba>,
        draws: impl Iterator<Item = (&'a Draw, Look)>,
        timestamps: Option<wgpu::RenderPassTimestampWrites>,
    ) {
        let draws: Vec<_> = draws.map(|(draw, look)| (draw, look, self.prepare(draw, look, encoder))).collect();
        let mut pass = target.begin(encoder, clear, timestamps);
        let mut current = None;
        for (draw, look, Prepared { program, group, straight_texture }) in draws {
            let (blend, uniforms) = match look {
                Look::Painted => (draw.blend, &target.for_painting),
                Look::Wires => (Blend::Alpha, &target.for_wires),
            };
            let key = target.pipeline_key(program, blend, straight_texture);
            if current.replace((key, look)) != Some((key, look)) {
                pass.set_pipeline(self.pipelines.get(key));
                pass.set_bind_group(0, uniforms, &[]);
                pass.set_vertex_buffer(0, if draw.mesh.is_some() { &self.placements } else { &self.shapes }.slice());
            }
            if let Some(group) = &group {
                pass.set_bind_group(1, group, &[]);
            }
            let items = draw.items.clone();
            match &draw.mesh {
                None => pass.draw(0..4, items),
                Some(mesh) if program == Program::Strokes => pass.draw(0..6 * segments(mesh), items),
                Some(mesh) => {
                    for (slot, buffer) in
                        (1..).zip([&mesh.vertices].into_iter().chain(&mesh.colors).chain(&mesh.tex_coords))
                    {
                        pass.set_vertex_buffer(slot, self.buffers.slice(buffer));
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
