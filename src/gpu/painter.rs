//! Encodes a frame's passes.

use super::Gpu;
use super::bindings::{Bindings, Bound, Entry};
use super::buffers::{Buffers, Stream};
use super::drawing::{Drawing, Prepared};
use super::encoder::Encoder;
use super::fade::Fade;
use super::pieces::{Part, Stretch};
use super::pipelines::{Pipelines, bind};
use super::programs::Program;
use super::surfaces::Surfaces;
use super::target::Target;
use super::timer::Stamps;
use crate::canvas::frame::{Draw, Pass, Shape, Topology, Traits};
use crate::canvas::staging::{Effect, Layer, Resource};
use crate::canvas::{Frame, Traffic};
use crate::digest::digest;
use crate::shader::Slot;

pub struct Painter {
    pub gpu: Gpu,
    pub pipelines: Pipelines,
    pub buffers: Buffers,
    pub surfaces: Surfaces,
    bindings: Bindings,
    shapes: Stream,
    placements: Stream,
}

/// What goes in one render pass.
struct Run<'a> {
    /// Whether the pass's clears are in it.
    opens: bool,
    /// It comes before the parts.
    fade: Option<Fade>,
    parts: &'a [Part],
}

/// A fade reads its target, so each starts a new render pass.
fn runs<'a>(pass: &Pass, stretch: &'a Stretch, shapes: &[Shape], target: &Target) -> Vec<Run<'a>> {
    let mut runs = Vec::new();
    let mut run = Run { opens: stretch.opens, fade: None, parts: &stretch.parts };
    // One fade over fresh paint has no rounding errors to gather, and plain blending is cheaper.
    let mut is_fresh = stretch.opens && pass.clear.is_some();
    let mut start = 0;
    for (index, part) in stretch.parts.iter().enumerate() {
        let is_veil = pass.draws[part.draw].traits.contains(Traits::VEIL) && !pass.wires && Fade::is_needed_in(target);
        if !is_veil || (std::mem::take(&mut is_fresh) && part.instances.len() == 1) {
            continue;
        }
        let fade = Some(Fade::of(&shapes[part.instances.start as usize..part.instances.end as usize]));
        let is_empty = start == index && run.fade.is_none() && !(run.opens && pass.clear.is_some());
        let opens = run.opens && is_empty;
        if !is_empty {
            runs.push(Run { parts: &stretch.parts[start..index], ..run });
        }
        start = index + 1;
        run = Run { opens, fade, parts: &stretch.parts[start..] };
    }
    runs.push(run);
    runs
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
    pub fn upload(&mut self, pass: &mut Pass, encoder: &mut Encoder) -> Traffic {
        self.buffers.write(&pass.uploads, encoder);
        self.surfaces.write(&pass.pixel_uploads, &mut self.pipelines, encoder);
        let mut sent = Traffic::default();
        pass.uploads.drain(..).for_each(|upload| sent += Traffic::of(&upload.words));
        pass.pixel_uploads.drain(..).for_each(|upload| sent += Traffic::of(&upload.bytes));
        sent
    }

    pub fn play(
        &mut self,
        pass: &Pass,
        stretch: &Stretch,
        shapes: &[Shape],
        canvas: &Target,
        mut stamps: Option<Stamps>,
        encoder: &mut Encoder,
    ) {
        if !pass.paints() {
            return;
        }
        let keeps_paint = pass.clear.is_none() || !stretch.opens;
        let open = |fbo| self.surfaces.open(fbo, pass.straight, keeps_paint, &mut self.pipelines, encoder);
        let fbo = pass.target.as_ref().map(open);
        let target = fbo.as_ref().unwrap_or(canvas);
        let runs = runs(pass, stretch, shapes, target);
        for (index, run) in runs.iter().enumerate() {
            self.paint(pass, run, target, &mut stamps, index + 1 == runs.len(), encoder);
        }
    }

    pub fn sweep(&mut self) {
        self.bindings = Bindings::default();
        self.buffers.sweep();
        self.surfaces.sweep();
        self.pipelines.sweep();
    }

    /// Brings up to date the copies that a draw reads, which cannot be done inside a pass.
    fn prepare<'a>(&mut self, draw: &'a Draw, wires: bool, scale: f32, encoder: &mut Encoder) -> Prepared<'a> {
        let texture = draw.texture.as_ref().filter(|_| !wires);
        let (mut group, straight_texture) =
            texture.map(|texture| self.surfaces.bind(texture, &mut self.pipelines, encoder)).unzip();
        let feed = draw.feed();
        let traits = draw.traits - Traits::SNAPPING;
        let program = match (&draw.mesh, feed) {
            (None, _) if wires => {
                Program::Shapes((traits | Traits::STROKED) - Traits::TEXTURED - Traits::GLYPH - Traits::ON_GRID)
            }
            // Each edit to a material compiles its pipelines anew, so the cheap traits share one.
            (None, _) if draw.staging.is_some() => {
                Program::Shapes(traits | Traits::CIRCLE | Traits::RECT | Traits::UNFILLED)
            }
            (None, _) if scale != 1.0 => Program::Shapes(traits - Traits::ON_GRID),
            (None, _) => Program::Shapes(traits),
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
        Prepared { draw, program, effect, staged, group, straight_texture: straight_texture.unwrap_or(false) }
    }

    /// `None` if the device will not run it.
    fn bind_effect(&mut self, effect: &Effect, encoder: &mut Encoder) -> Option<Bound> {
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

    fn paint(
        &mut self,
        pass: &Pass,
        run: &Run,
        target: &Target,
        stamps: &mut Option<Stamps>,
        is_last: bool,
        encoder: &mut Encoder,
    ) {
        let mut stamp = |is_last| stamps.as_mut().and_then(|stamps| stamps.for_pass(is_last));
        let faded = run.fade.map(|fade| fade.work_out(target, &self.gpu, &mut self.pipelines, encoder, stamp(false)));
        let prepare = |part: &Part| self.prepare(&pass.draws[part.draw], pass.wires, target.view.scale, encoder);
        let prepared: Vec<_> = run.parts.iter().map(prepare).collect();

        let clears_depth = run.opens && pass.clears_depth;
        let is_new = target.depths.get().is_none();
        let tests_depth = !pass.wires && prepared.iter().any(|prepared| prepared.draw.layer != Layer::Flat);
        let has_depth = tests_depth || (clears_depth && !is_new);
        let depth = has_depth.then(|| target.depth_attachment(&self.gpu.device, clears_depth || is_new));
        let mut drawing = Drawing {
            pass: target.begin(encoder, pass.clear.filter(|_| run.opens), depth, stamp(is_last)),
            target,
            pipelines: &mut self.pipelines,
            buffers: &self.buffers,
            shapes: &self.shapes,
            placements: &self.placements,
            wires: pass.wires,
            has_depth,
            current: None,
            is_on_paper: false,
        };
        faded.iter().for_each(|faded| drawing.show(faded));
        prepared.iter().zip(run.parts).for_each(|(prepared, part)| drawing.draw(prepared, part));
        drawing.finish();
    }
}
