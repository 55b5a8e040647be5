use super::painter::{Look, Painter};
use super::painting::Painting;
use super::target::Target;
use super::timer::Timer;
use super::{Gpu, GpuError, readback};
use crate::canvas::frame::{Draw, Probe, View};
use crate::canvas::{Frame, Readback, Traffic};
use crate::geometry::pixels::Pixels;
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

/// How the overlay shows a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wireframe {
    #[default]
    Off,
    OnTop,
    Only,
}

/// What the GPU was given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub draw_calls: u64,
    /// Four for each shape, and each mesh's for every time that it is drawn.
    pub vertices: u64,
    /// Mesh data, and the frame's shapes and transforms.
    pub sent: Traffic,
}

pub struct Renderer {
    painter: Painter,
    painting: Painting,
    /// The part of the painting that is in sight.
    view: View,
    /// What is shown when that is not simply the painting.
    presentation: Option<Target>,
    /// The last frame that painted the canvas, kept for its wireframes.
    shown: Option<Frame>,
    /// Whether the painter still has its shapes and placements.
    shown_is_loaded: bool,
    timer: Option<Timer>,
    /// The last two submissions, oldest first.
    in_flight: [Option<wgpu::SubmissionIndex>; 2],
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let painter = Painter::new(gpu);
        let view = View { size: glam::Vec2::ONE, scale: 0.0, multisampled: false };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let painting = Painting::new(&painter, view, &mut encoder);
        gpu.queue.submit([encoder.finish()]);
        Self {
            painter,
            painting,
            view,
            presentation: None,
            shown: None,
            shown_is_loaded: false,
            timer: Timer::new(gpu),
            in_flight: [None, None],
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.painter.gpu
    }

    /// The GPU's time for the latest frame that it has finished, if it can tell.
    pub fn gpu_time(&self) -> Option<Duration> {
        self.timer.as_ref()?.latest
    }

    pub fn play(&mut self, mut frame: Frame, work: &mut Work) {
        let gpu = self.painter.gpu.clone();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.view = frame.view;
        self.painting.prepare_for(&frame, &mut self.painter, &mut encoder);
        self.end_probing();
        work.sent += self.painter.load(&frame);

        let first = frame.passes.iter().position(|pass| pass.paints());
        let last = frame.passes.iter().rposition(|pass| pass.paints());
        let timed = self.timer.as_mut().is_some_and(Timer::collect) && first.is_some();
        let timer = self.timer.as_mut().filter(|_| timed);
        for (index, pass) in frame.passes.iter_mut().enumerate() {
            let stamps = timer.as_ref().and_then(|timer| timer.stamps(first == Some(index), last == Some(index)));
            work.sent += self.painter.play(pass, &self.painting.target, stamps, &mut encoder);
            for draw in &pass.draws {
                work.draw_calls += 1;
                let instances = draw.feed().map_or(draw.items.len() as u64, |feed| feed.instances.into());
                work.vertices += draw.mesh.as_ref().map_or(4, |mesh| mesh.elements.len() as u64) * instances;
            }
        }
        if let Some(timer) = timer {
            timer.finish(&mut encoder);
        }
        self.in_flight = [self.in_flight[1].take(), Some(gpu.queue.submit([encoder.finish()]))];
        self.shown_is_loaded = frame.canvas_passes().any(|pass| pass.paints());
        if self.shown_is_loaded {
            self.shown = Some(frame);
        }
        self.painter.sweep();
    }

    /// A user's shader that the device would not run, if there has been one since the last call.
    pub fn take_refused(&mut self) -> Option<std::sync::Arc<crate::shader::Program>> {
        self.painter.pipelines.refused.take()
    }

    /// Plays the probe on copies, which the next frame throws away, and reads its surface.
    pub fn probe(&mut self, Probe { continues, frames, surface }: Probe) -> Result<Pixels, GpuError> {
        if !continues {
            self.end_probing();
        }
        let painter = &mut self.painter;
        painter.buffers.originals.get_or_insert_default();
        painter.surfaces.originals.get_or_insert_default();
        for mut frame in frames {
            let mut encoder = painter.gpu.device.create_command_encoder(&Default::default());
            painter.load(&frame);
            frame.passes.iter_mut().for_each(|pass| _ = painter.play(pass, &self.painting.target, None, &mut encoder));
            painter.gpu.queue.submit([encoder.finish()]);
        }
        self.shown_is_loaded = false;
        let target = painter.surfaces.target(&surface, &painter.pipelines);
        readback::read(&painter.gpu, target.texture.texture(), target.straight)
    }

    fn end_probing(&mut self) {
        self.painter.buffers.restore();
        self.painter.surfaces.restore();
    }

    /// Waits for the frame before the latest, so that frames do not pile up on a GPU slower than the script.
    pub fn keep_pace(&mut self) -> Result<(), GpuError> {
        let gpu = &self.painter.gpu;
        self.in_flight[0].take().map_or_else(|| gpu.check(), |earlier| gpu.wait_for(Some(earlier)))
    }

    /// The picture, with the wireframes that `wireframe_of` asks for by mesh id (`None` for shapes).
    /// They are drawn on a copy, so they never reach the painting.
    pub fn picture(&mut self, wireframe_of: impl Fn(Option<u64>) -> Wireframe) -> wgpu::TextureView {
        let passes = self.shown.iter().flat_map(Frame::canvas_passes);
        let draws = passes.flat_map(|pass| &pass.draws);
        let wanted = |draw: &Draw| wireframe_of(draw.mesh.as_ref().and_then(|mesh| mesh.source));
        let mut wires =
            draws.clone().filter(|draw| wanted(draw) != Wireframe::Off).map(|draw| (draw, Look::Wires)).peekable();
        if wires.peek().is_none() && self.view == self.painting.target.view {
            self.presentation = None;
            return self.painting.target.texture.clone();
        }

        let painter = &mut self.painter;
        if let Some(frame) = self.shown.as_ref().filter(|_| !std::mem::replace(&mut self.shown_is_loaded, true)) {
            painter.load(frame);
        }
        self.presentation.take_if(|target| target.view != self.view);
        let target = self
            .presentation
            .get_or_insert_with(|| Target::new(&painter.gpu, &painter.pipelines, self.view, super::FORMAT));
        let mut encoder = painter.gpu.device.create_command_encoder(&Default::default());
        if draws.clone().any(|draw| wanted(draw) == Wireframe::Only) {
            let rest = draws.clone().filter(|draw| wanted(draw) != Wireframe::Only).map(|draw| (draw, Look::Painted));
            // The wires are pale, so with nothing else to show they get a dark ground.
            let backdrop = if wireframe_of(None) == Wireframe::Only { Frame::BLANK } else { self.painting.backdrop };
            painter.paint(&mut encoder, target, Some(backdrop), true, rest.chain(wires), None);
        } else {
            target.copy_from(&self.painting.target, self.painting.backdrop, &mut painter.pipelines, &mut encoder);
            painter.paint(&mut encoder, target, None, true, wires, None);
        }
        painter.gpu.queue.submit([encoder.finish()]);
        target.texture.clone()
    }

    pub fn pixels(&mut self) -> Result<image::RgbaImage, GpuError> {
        let picture = self.picture(|_| Wireframe::Off);
        readback::read(&self.painter.gpu, picture.texture(), false).map(Pixels::into_bytes)
    }
}

/// A script on the same thread reads Fbos through it.
pub type SharedRenderer = Rc<RefCell<Renderer>>;

impl Readback for SharedRenderer {
    fn read(&mut self, probe: Probe) -> Result<Pixels, String> {
        self.borrow_mut().probe(probe).map_err(|error| error.to_string())
    }
}
