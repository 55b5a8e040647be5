//! Encodes a frame's passes.

use super::Gpu;
use super::bindings::{Bindings, Bound, Entry};
use super::buffers::{Buffers, Stream};
use super::pipelines::{PipelineKey, Pipelines, bind};
use super::programs::Program;
use super::surfaces::Surfaces;
use super::target::Target;
use crate::canvas::frame::{Draw, MeshDraw, Pass, Topology, Traits};
use crate::canvas::staging::{Effect, Layer, Resource};
use crate::canvas::{Blend, Frame, Traffic};
use crate::digest::digest;
use crate::geometry::Rgba;
use crate::shader::{GROUP, Slot};
use std::ops::Range;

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
    bindings: Bindings,
    shapes: Stream,
    placements: Stream,
}

/// How one draw is to be made.
struct Prepared<'a> {
    program: Program,
    effect: Option<&'a Effect>,
    /// The groups for the scene and for the user's shader.
    staged: [Option<Bound>; 2],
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
            bindings: Bindings::default(),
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
                pass.clears_depth,
                pass.draws.iter().map(|draw| (draw, Look::Painted)),
                timestamps,
            );
        }
        sent
    }

    pub fn sweep(&mut self) {
        self.bindings = Bindings::default();
        self.buffers.sweep();
        self.surfaces.sweep();
        self.pipelines.sweep();
    }

    /// Brings up to date the copies that a draw reads, which cannot be done inside a pass.
    fn prepare<'a>(
        &mut self,
        draw: &'a Draw,
        look: Look,
        scale: f32,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Prepared<'a> {
        let wires = look == Look::Wires;
        let texture = draw.texture.as_ref().filter(|_| !wires);
        let (mut group, straight_texture) =
            texture.map(|texture| self.surfaces.bind(texture, &mut self.pipelines, encoder)).unzip();
        // A device that cannot outline triangles shows the wires where they would be without the program.
        let feed =
            draw.feed().filter(|_| !wires || self.gpu.device.features().contains(wgpu::Features::POLYGON_MODE_LINE));
        let program = match (&draw.mesh, feed) {
            (None, _) if wires => {
                Program::Shapes((draw.traits | Traits::STROKED) - Traits::TEXTURED - Traits::GLYPH - Traits::ON_GRID)
            }
            // Each edit to a material compiles its pipelines anew, so the cheap traits share one.
            (None, _) if draw.staging.is_some() => {
                Program::Shapes(draw.traits | Traits::CIRCLE | Traits::RECT | Traits::UNFILLED)
            }
            (None, _) if scale != 1.0 => Program::Shapes(draw.traits - Traits::ON_GRID),
            (None, _) => Program::Shapes(draw.traits),
            (Some(mesh), Some(feed)) => {
                let formats: Vec<_> = feed.streams.iter().map(|stream| (stream.format, stream.per_instance)).collect();
                Program::Raw { topology: mesh.topology, feed: digest((formats, feed.lacks, feed.sprites)), wires }
            }
            (Some(mesh), None) if !wires && mesh.topology.is_filled() => Program::Fills {
                arrays: [&mesh.colors, &mesh.tex_coords, &mesh.normals].map(Option::is_some),
                textured: texture.is_some(),
                strip: mesh.topology == Topology::TriangleStrip,
                lit: draw.staging.as_ref().is_some_and(|staging| staging.lit),
            },
            (Some(mesh), None) => {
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
        let scene = draw.staging.as_ref().map(|staging| {
            let entries = vec![Entry::block(&self.buffers, &staging.scene)];
            self.bindings.get(&self.gpu.device, &self.pipelines.scene_layout, entries)
        });
        let effect =
            draw.staging.as_ref().and_then(|staging| staging.effect.as_ref()).filter(|_| !wires || feed.is_some());
        let staged = [scene, effect.and_then(|effect| self.bind_effect(effect, encoder))];
        Prepared { program, effect, staged, group, straight_texture: straight_texture.unwrap_or(false) }
    }

    /// `None` if the device will not run it.
    fn bind_effect(&mut self, effect: &Effect, encoder: &mut wgpu::CommandEncoder) -> Option<Bound> {
        let layout = self.pipelines.user_layout(&effect.program)?;
        let entry = |(resource, (_, slot)): (&Resource, &(_, Slot))| match resource {
            Resource::Block(buffer) => Entry::block(&self.buffers, buffer),
            Resource::Words(buffer) => (Entry::Texture(self.buffers.mirror(buffer, encoder)), None),
            Resource::Picture(binding) => {
                let (view, sampler) = self.surfaces.sampled(binding, &mut self.pipelines, encoder);
                (if matches!(slot, Slot::Sampler(_)) { Entry::Sampler(sampler) } else { Entry::Texture(view) }, None)
            }
        };
        let entries = effect.resources.iter().zip(&effect.program.resources.slots).map(entry).collect();
        Some(self.bindings.get(&self.gpu.device, &layout, entries))
    }

    pub fn paint<'a>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        clear: Option<Rgba>,
        clears_depth: bool,
        draws: impl Iterator<Item = (&'a Draw, Look)>,
        timestamps: Option<wgpu::RenderPassTimestampWrites>,
    ) {
        let draws: Vec<_> =
            draws.map(|(draw, look)| (draw, look, self.prepare(draw, look, target.view.scale, encoder))).collect();
        let layer_of = |draw: &Draw, look| if look == Look::Wires { Layer::Flat } else { draw.layer };
        let has_depth = draws.iter().any(|(draw, look, _)| layer_of(draw, *look) != Layer::Flat);
        let attaches_depth = has_depth || (clears_depth && target.depths.get().is_some());
        let is_new = target.depths.get().is_none();
        let depth = attaches_depth.then(|| target.depth_attachment(&self.gpu.device, clears_depth || is_new));
        let mut pass = target.begin(encoder, clear, depth, timestamps);
        let mut current = None;
        for (draw, look, Prepared { program, effect, staged, group, straight_texture }) in draws {
            let (blend, uniforms) = match look {
                Look::Painted => (draw.blend, &target.for_painting),
                Look::Wires => (Blend::Alpha, &target.for_wires),
            };
            let depth = attaches_depth.then(|| layer_of(draw, look));
            let key = PipelineKey {
                staged: draw.staging.is_some(),
                depth,
                ..target.pipeline_key(program, blend, straight_texture)
            };
            let identity = Some((key, look, effect.map(|effect| effect.program.id)));
            if current != identity {
                let pipeline = match effect {
                    None => Some(self.pipelines.get(key)),
                    Some(effect) => self.pipelines.get_with(key, &effect.program, draw.feed()),
                };
                let Some(pipeline) = pipeline else { continue };
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, uniforms, &[]);
                if !matches!(program, Program::Raw { .. }) {
                    pass.set_vertex_buffer(
                        0,
                        if draw.mesh.is_some() { &self.placements } else { &self.shapes }.slice(),
                    );
                }
                current = identity;
            }
            if let Some(group) = &group {
                pass.set_bind_group(1, group, &[]);
            }
            for (index, bound) in [2, GROUP].into_iter().zip(staged).filter_map(|(index, bound)| Some((index, bound?)))
            {
                pass.set_bind_group(index, &bound.group, &bound.offsets);
            }
            self.draw(&mut pass, draw, program);
        }
    }

    fn draw(&self, pass: &mut wgpu::RenderPass, draw: &Draw, program: Program) {
        let items = draw.items.clone();
        let Some(mesh) = &draw.mesh else { return pass.draw(0..4, items) };
        match (program, &mesh.feed) {
            (Program::Strokes, _) => pass.draw(0..6 * segments(mesh), items),
            (_, Some(feed)) => {
                (0..)
                    .zip(&feed.streams)
                    .for_each(|(slot, stream)| pass.set_vertex_buffer(slot, self.buffers.slice(&stream.buffer)));
                if feed.sprites {
                    pass.draw(0..4, mesh.elements.clone())
                } else {
                    self.draw_elements(pass, mesh, 0..feed.instances)
                }
            }
            (_, None) => {
                let arrays = [&None, &mesh.colors, &mesh.tex_coords, &mesh.normals];
                for (slot, buffer) in (1..).zip(&arrays[..if draw.staging.is_some() { 4 } else { 3 }]) {
                    pass.set_vertex_buffer(slot, self.buffers.slice(buffer.as_ref().unwrap_or(&mesh.vertices)));
                }
                self.draw_elements(pass, mesh, items);
            }
        }
    }

    fn draw_elements(&self, pass: &mut wgpu::RenderPass, mesh: &MeshDraw, instances: Range<u32>) {
        match &mesh.indices {
            None => pass.draw(mesh.elements.clone(), instances),
            Some(indices) => {
                pass.set_index_buffer(self.buffers.slice(indices), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(mesh.elements.clone(), 0, instances);
            }
        }
    }
}
