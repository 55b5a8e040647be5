//! Plays frames on the painting, a piece at a time.

use super::backups::Backups;
use super::encoder::Encoder;
use super::load::Ground;
use super::pace::Pace;
use super::painter::Painter;
use super::painting::Painting;
use super::pieces::{Cursor, Cutter, Piece};
use super::presentation::{Presentation, Source, Wireframe};
use super::timer::Timer;
use super::{Gpu, GpuError, readback};
use crate::canvas::frame::{Bookmark, Draw, Pass, Probe, Surface, View};
use crate::canvas::{Frame, Readback, Traffic};
use crate::geometry::pixels::Pixels;
use foldhash::HashMap;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// What the GPU was given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub draw_calls: u64,
    /// Four for each shape, and each mesh's for every time that it is drawn.
    pub vertices: u64,
    /// Mesh data, and the frame's shapes and transforms.
    pub sent: Traffic,
}

/// What it took to send some frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub work: Work,
    pub encoding: Duration,
}

/// How far the first of the queued frames has got.
struct Progress {
    cursor: Cursor,
    is_timed: bool,
    /// Whether the Fbos that it paints are copied first.
    keeps_fbos: bool,
}

pub struct Renderer {
    painter: Painter,
    painting: Painting,
    /// The part of the painting that is in sight.
    view: View,
    presentation: Presentation,
    queue: VecDeque<Frame>,
    /// Whether the queued frames are a probe's.
    is_probing: bool,
    progress: Option<Progress>,
    backups: Backups,
    bookmarked: HashMap<u64, Backups>,
    effort: Effort,
    pace: Pace,
    timer: Option<Timer>,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let painter = Painter::new(gpu);
        let view = View { size: glam::Vec2::ONE, scale: 0.0, multisampled: false };
        let mut encoder = Encoder::new(gpu);
        let painting = Painting::new(&painter, view, &mut encoder);
        encoder.submit();
        Self {
            painter,
            painting,
            view,
            presentation: Presentation::default(),
            queue: VecDeque::new(),
            is_probing: false,
            progress: None,
            backups: Backups::default(),
            bookmarked: HashMap::default(),
            effort: Effort::default(),
            pace: Pace::new(gpu),
            timer: Timer::new(gpu),
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.painter.gpu
    }

    /// The GPU's time for the latest frame that it has finished, if it can tell.
    pub fn gpu_time(&self) -> Option<Duration> {
        self.timer.as_ref()?.latest
    }

    /// A user's shader that the device would not run, if there has been one since the last call.
    pub fn take_refused(&mut self) -> Option<std::sync::Arc<crate::shader::Program>> {
        self.painter.pipelines.refused.take()
    }

    /// Since frames were last queued.
    pub fn effort(&self) -> Effort {
        self.effort
    }

    /// Whether the frame will go in one piece, with no wait.
    pub fn is_light(&mut self, frame: &Frame) -> bool {
        self.pace.forget_shaders();
        self.cutter(frame, self.painting.view_for(frame, self.gpu())).whole().is_some()
    }

    /// For [`Renderer::advance`] to play. Whatever was queued before must have been finished or abandoned.
    pub fn queue(&mut self, frames: Vec<Frame>) {
        self.end_probing();
        self.is_probing = false;
        self.effort = Effort::default();
        self.queue.extend(frames);
    }

    /// Sends the frames in full, with no way to stop.
    pub fn play(&mut self, frames: Vec<Frame>) -> Result<(), GpuError> {
        self.queue(frames);
        self.advance(None).map(drop)
    }

    /// As [`Renderer::queue`], but played on copies, which the next frame throws away. Returns the surface to read.
    pub fn queue_probe(&mut self, Probe { continues, frames, surface }: Probe) -> Surface {
        if !continues {
            self.end_probing();
        }
        self.painter.buffers.originals.get_or_insert_default();
        self.painter.surfaces.originals.get_or_insert_default();
        self.is_probing = true;
        self.queue.extend(frames);
        surface
    }

    fn end_probing(&mut self) {
        self.painter.buffers.restore();
        self.painter.surfaces.restore();
    }

    /// Sends pieces of the queued frames, and waits for each but a frame's last. Returns whether all are sent.
    pub fn advance(&mut self, deadline: Option<Instant>) -> Result<bool, GpuError> {
        while !self.queue.is_empty() {
            if self.progress.is_some() && !self.pace.wait_until(0, deadline)? {
                return Ok(false);
            }
            self.send_piece();
            if self.progress.is_some() && deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The draw that an unfinished frame has reached, and the line of the sketch that made it.
    pub fn current_draw(&self) -> Option<(&Draw, u16)> {
        let cursor = self.progress.as_ref()?.cursor;
        let frame = self.queue.front()?;
        let draw = frame.passes.get(cursor.pass)?.draws.get(cursor.draw)?;
        Some((draw, frame.line_of(draw, cursor.item)))
    }

    /// The frames that have not been sent in full.
    pub fn unfinished(&self) -> impl Iterator<Item = &Frame> {
        self.queue.iter()
    }

    /// Undoes the drawing of the unfinished frames. Their uploads are still made, since the meshes live on.
    pub fn abandon(&mut self) {
        let mut encoder = Encoder::new(self.gpu());
        self.backups.restore(&mut self.painting, &mut self.painter, &mut encoder);
        encoder.submit();
        self.progress = None;
        self.queue.iter_mut().for_each(Frame::drop_drawing);
        while !self.queue.is_empty() {
            self.send_piece();
        }
    }

    fn cutter<'a>(&'a self, frame: &'a Frame, canvas: View) -> Cutter<'a> {
        Cutter { passes: &frame.passes, frame, canvas: Ground::of(canvas), pace: &self.pace }
    }

    fn send_piece(&mut self) {
        let Some(mut frame) = self.queue.pop_front() else { return };
        let began = Instant::now();
        let mut encoder = Encoder::new(self.gpu());
        frame.bookmarks.drain(..).for_each(|bookmark| self.follow(bookmark, &mut encoder));
        let (progress, piece) = match self.progress.take() {
            None => self.begin(&frame, &mut encoder),
            Some(mut progress) => {
                let piece = self.cutter(&frame, self.painting.target.view).cut(&mut progress.cursor);
                (progress, piece)
            }
        };
        self.encode(&mut frame, &piece, &progress, &mut encoder);
        let is_last = progress.cursor.pass == frame.passes.len();
        if let Some(timer) = self.timer.as_mut().filter(|_| is_last && progress.is_timed) {
            timer.finish(&mut encoder);
        }
        // Nothing waits for a frame's last piece, so its time would be that of whatever the host did next.
        self.pace.submit(encoder, if is_last { Default::default() } else { piece.tally });
        if is_last {
            self.finish(frame);
        } else {
            self.progress = Some(progress);
            self.queue.push_front(frame);
        }
        self.effort.encoding += began.elapsed();
    }

    fn follow(&mut self, bookmark: Bookmark, encoder: &mut Encoder) {
        match bookmark {
            Bookmark::Restore(number) if self.is_probing => {
                self.bookmarked.get(&number).iter().for_each(|kept| kept.paint_fbos_back(&mut self.painter, encoder));
            }
            _ if self.is_probing => {}
            Bookmark::Keep(number, fbos) => {
                let kept = self.bookmarked.entry(number).or_default();
                kept.keep_canvas(&self.painting, &self.painter, encoder);
                fbos.iter().for_each(|fbo| kept.keep_fbo(fbo, &mut self.painter, encoder));
            }
            Bookmark::Restore(number) => {
                self.bookmarked.remove(&number).unwrap_or_default().restore(
                    &mut self.painting,
                    &mut self.painter,
                    encoder,
                );
            }
            Bookmark::Forget(number) => drop(self.bookmarked.remove(&number)),
        }
    }

    /// Makes ready for a frame, and cuts its first piece.
    fn begin(&mut self, frame: &Frame, encoder: &mut Encoder) -> (Progress, Piece) {
        self.pace.forget_shaders();
        let cutter = self.cutter(frame, self.painting.view_for(frame, self.gpu()));
        let (piece, cursor) = cutter.whole().unwrap_or_else(|| {
            let mut cursor = Cursor::default();
            (cutter.cut(&mut cursor), cursor)
        });
        let may_be_stopped = cursor.pass < frame.passes.len() && !self.is_probing;
        if may_be_stopped {
            self.backups.keep_canvas(&self.painting, &self.painter, encoder);
        }
        if !self.is_probing {
            self.painting.prepare_for(frame, &mut self.painter, encoder);
        }
        self.presentation.unload();
        self.effort.work.sent += self.painter.load(frame);
        let is_timed = !self.is_probing
            && self.timer.as_mut().is_some_and(Timer::collect)
            && frame.passes.iter().any(Pass::paints);
        // A set-up's Fbos are new, and it runs again if it is stopped.
        (Progress { cursor, is_timed, keeps_fbos: may_be_stopped && !frame.is_set_up }, piece)
    }

    fn encode(&mut self, frame: &mut Frame, piece: &Piece, progress: &Progress, encoder: &mut Encoder) {
        let first = frame.passes.iter().position(Pass::paints);
        let last = frame.passes.iter().rposition(Pass::paints);
        let timer = self.timer.as_ref().filter(|_| progress.is_timed);
        for stretch in &piece.stretches {
            let pass = &mut frame.passes[stretch.pass];
            self.effort.work.sent += self.painter.upload(pass, encoder);
            if let Some(fbo) = pass.target.as_ref().filter(|_| progress.keeps_fbos && pass.paints()) {
                self.backups.keep_fbo(fbo, &mut self.painter, encoder);
            }
            let starts = stretch.opens && first == Some(stretch.pass);
            let ends = stretch.closes && last == Some(stretch.pass);
            let stamps = timer.map(|timer| timer.stamps(starts, ends));
            self.painter.play(pass, stretch, &frame.shapes, &self.painting.target, stamps, encoder);
        }
    }

    fn finish(&mut self, frame: Frame) {
        if self.is_probing {
            return;
        }
        for draw in frame.passes.iter().flat_map(|pass| &pass.draws) {
            let instances = draw.feed().map_or(draw.items.len() as u64, |feed| feed.instances.into());
            self.effort.work.draw_calls += 1;
            self.effort.work.vertices += draw.mesh.as_ref().map_or(4, |mesh| mesh.elements.len() as u64) * instances;
        }
        self.view = frame.view;
        self.backups.release();
        self.presentation.show(frame);
        self.painter.sweep();
    }

    /// Waits for all but the latest submission, so that frames do not pile up on a GPU slower than the script.
    pub fn keep_pace(&mut self) -> Result<(), GpuError> {
        self.pace.wait_until(1, None).map(drop)
    }

    /// The last finished frame's picture, with the wireframes that `wireframe_of` asks for by mesh id (`None` for shapes).
    pub fn picture(&mut self, wireframe_of: impl Fn(Option<u64>) -> Wireframe) -> wgpu::TextureView {
        let target = self.backups.canvas().unwrap_or(&self.painting.target);
        let source = Source { target, backdrop: self.painting.backdrop, view: self.view };
        match self.presentation.wanted(wireframe_of) {
            None => self.presentation.plain(source, &mut self.painter),
            // The painter holds the unfinished frame's shapes, so the last one cannot be replayed.
            Some(_) if !self.queue.is_empty() => self
                .presentation
                .latest_wireframes()
                .unwrap_or_else(|| self.presentation.plain(source, &mut self.painter)),
            Some(wanted) => self.presentation.with_wireframes(wanted, source, &mut self.painter, &mut self.pace),
        }
    }

    /// Whether [`Renderer::picture`] has more of its wireframes to draw.
    pub fn has_unfinished_wireframes(&self) -> bool {
        self.queue.is_empty() && self.presentation.is_unfinished()
    }

    pub fn pixels(&mut self) -> Result<image::RgbaImage, GpuError> {
        let picture = self.picture(|_| Wireframe::Off);
        readback::read(&self.painter.gpu, picture.texture(), false).map(Pixels::into_bytes)
    }

    /// Once a probe has been sent in full.
    pub fn read(&mut self, surface: &Surface) -> Result<Pixels, GpuError> {
        let target = self.painter.surfaces.target(surface, &self.painter.pipelines);
        let pixels = readback::read(&self.painter.gpu, target.texture.texture(), target.straight)?;
        self.pace.wait_until(0, None).map(|_| pixels)
    }
}

pub type SharedRenderer = Rc<RefCell<Renderer>>;

/// With no way to stop it.
impl Readback for SharedRenderer {
    fn read(&mut self, probe: Probe) -> Result<Pixels, String> {
        let renderer = &mut *self.borrow_mut();
        let surface = renderer.queue_probe(probe);
        renderer.advance(None).and_then(|_| renderer.read(&surface)).map_err(|error| error.to_string())
    }
}
