//! [`Sketch`], which ties a live session to a renderer.

mod controls;
mod driver;
mod exchange;
mod options;
mod param_file;
mod param_text;
mod playback;
mod variables;

pub use options::Options;
pub use variables::VariableError;

use crate::canvas::{Traffic, Viewport};
use crate::gpu::{Gpu, GpuError, Renderer, SharedRenderer, Wireframe, Work};
use crate::live::{Inspect, Request, Setup, StandIn, Status, Wake};
use crate::script::{Control, Event, Location, PrintLog};
use driver::Driver;
use exchange::Playing;
use foldhash::HashMap;
use param_file::ParamFile;
use playback::{Playback, SharedPlayback};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// A failure of the host. A fault in the sketch is not one: it is in [`Status::error`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(
        "the thread that runs the script has ended\nThis is a fault in kiln-live. Please report it, with the sketch."
    )]
    ScriptThread,
}

/// The cost of the latest frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    /// Goes up with each frame, restarts included.
    pub serial: u64,
    /// Running the callbacks, and recording what they draw.
    pub script: Duration,
    /// Turning that into GPU commands, and submitting them.
    pub encode: Duration,
    /// Waiting for the GPU between the pieces of a heavy frame.
    pub wait: Duration,
    /// For the latest frame that the GPU has finished. `None` on a device without timestamps.
    pub gpu: Option<Duration>,
    pub work: Work,
    /// Everything sent since the sketch was opened.
    pub total_sent: Traffic,
}

/// A running sketch and its picture.
pub struct Sketch {
    driver: Driver,
    renderer: SharedRenderer,
    playback: SharedPlayback,
    /// A heavy frame that the GPU has not been sent all of. The script is idle meanwhile.
    playing: Option<Playing>,
    control: Arc<Control>,
    /// What has come in since the last request.
    pending: Request,
    viewport: Option<Viewport>,
    paused: bool,
    time_step: Option<f64>,
    inspect: Inspect,
    /// Whether that has changed since the last request.
    has_question: bool,
    /// Whether a frame has been played that the host has not been told of.
    has_news: bool,
    params: ParamFile,
    status: Status,
    stats: Stats,
    printed: PrintLog,
    wireframe_of_all: Wireframe,
    wireframe_by_name: HashMap<String, Wireframe>,
}

impl Sketch {
    /// The script runs inside [`Sketch::frame`], starting with the first call.
    pub fn open(path: impl Into<PathBuf>, gpu: &Gpu, options: Options) -> Self {
        Self::new(path.into(), gpu, options, Arc::new(|| {}), Driver::inline)
    }

    /// As [`Sketch::open`], for a sketch that has no file. Its folder is the working directory.
    pub fn from_source(source: impl Into<String>, gpu: &Gpu, options: Options) -> Self {
        Self::open("sketch.rhai", gpu, Options { source: Some(source.into()), ..options })
    }

    /// The script runs on a thread of its own, so that it can never hold the caller up.
    /// `wake` is called from other threads when [`Sketch::collect`] has something to do.
    pub fn spawn(
        path: impl Into<PathBuf>,
        gpu: &Gpu,
        options: Options,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let wake: Wake = Arc::new(wake);
        Self::new(path.into(), gpu, options, wake.clone(), |setup, playback| Driver::threaded(setup, playback, wake))
    }

    fn new(
        path: PathBuf,
        gpu: &Gpu,
        options: Options,
        wake: Wake,
        driver: impl FnOnce(Setup, SharedPlayback) -> Driver,
    ) -> Self {
        let (control, printed) = (Arc::<Control>::default(), PrintLog::default());
        let renderer = SharedRenderer::new(Renderer::new(gpu).into());
        let params = ParamFile::beside(Some(path.as_path()).filter(|_| options.source.is_none()));
        let playback =
            SharedPlayback::new(Playback::new(renderer.clone(), control.clone(), options.budget.time).into());
        let setup = options.into_setup(path, gpu.limits(), control.clone(), printed.clone(), wake);
        Self {
            driver: driver(setup, playback.clone()),
            renderer,
            playback,
            playing: None,
            control,
            pending: Request::default(),
            inspect: Inspect::default(),
            has_question: false,
            has_news: false,
            params,
            viewport: None,
            paused: false,
            time_step: None,
            status: Status::default(),
            stats: Stats::default(),
            printed,
            wireframe_of_all: Wireframe::Off,
            wireframe_by_name: HashMap::default(),
        }
    }

    /// The sketch sees it at the start of its next frame.
    pub fn send(&mut self, event: Event) {
        let events = &mut self.pending.events;
        events.pop_if(|last| matches!((last, event), (Event::MouseMoved { .. }, Event::MouseMoved { .. })));
        events.push(event);
    }

    /// Until this is called, the canvas has [`Options::scale`] pixels per unit.
    pub fn resize(&mut self, viewport: Viewport) {
        if self.viewport.replace(viewport) != Some(viewport) {
            self.pending.viewport = Some(viewport);
        }
    }

    /// Makes each frame last this many seconds of the sketch's time, in place of the wall clock's, as for a recording.
    pub fn set_time_step(&mut self, seconds: Option<f64>) {
        self.time_step = seconds;
    }

    /// Gives the next frame this `clock.time`, and the `clock.dt` that follows from it, for a host with a clock of its own.
    pub fn set_time(&mut self, seconds: f64) {
        self.pending.time = Some(seconds).filter(|seconds| seconds.is_finite());
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Pauses, and lets one more frame run.
    pub fn step(&mut self) {
        (self.paused, self.pending.run) = (true, true);
    }

    /// Reads the files again at the next frame, as if they had been saved.
    pub fn reload(&mut self) {
        (self.pending.reload, self.pending.preview) = (true, None);
    }

    /// Runs this text as if it had been saved, and changes no file. A sketch that has a file goes back to it at
    /// the next save or reload.
    pub fn set_source(&mut self, source: &str) {
        self.pending.preview = Some(StandIn::Edit(source.into()));
        self.control.saved.store(true, Relaxed);
    }

    /// As [`Sketch::set_source`], but the next save, reload or other text finds the state, the clock and the picture
    /// as they were before.
    pub fn preview(&mut self, source: &str) {
        self.pending.preview = Some(StandIn::Preview(source.into()));
        self.control.saved.store(true, Relaxed);
    }

    pub fn inspect(&mut self, wanted: Inspect) {
        // A sketch that is at rest would not report.
        if std::mem::replace(&mut self.inspect, wanted) != wanted {
            self.has_question = true;
        }
    }

    /// Starts over at the next frame, with fresh state, a blank canvas and the clock at 0.
    pub fn restart(&mut self) {
        self.pending.restart = true;
        if self.stuck_at().is_some() {
            self.stop();
        }
    }

    /// Interrupts the code that a spawned sketch is running, or its drawing on the GPU, with an error at its line.
    pub fn stop(&self) {
        self.control.stop.store(true, Relaxed);
    }

    /// The loop or the draw that has kept a spawned sketch's frame or set-up going for more than a second.
    pub fn stuck_at(&self) -> Option<Location> {
        self.playback.borrow().stuck_at().or_else(|| self.control.stuck_at())
    }

    pub fn status(&self) -> &Status {
        &self.status
    }

    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    pub fn printed(&self) -> &PrintLog {
        &self.printed
    }

    /// The picture: `Rgba8Unorm`, with colours premultiplied by alpha. A later frame may use another texture.
    pub fn texture(&mut self) -> wgpu::TextureView {
        self.renderer.borrow_mut().picture(|_| Wireframe::Off)
    }

    /// The picture with straight alpha. This waits for the GPU, but not for a spawned sketch's unfinished frame.
    pub fn pixels(&mut self) -> Result<image::RgbaImage, Error> {
        Ok(self.renderer.borrow_mut().pixels()?)
    }

    /// For the row of [`Status::meshes`] with that name or, with `None`, for everything.
    pub fn wireframe(&mut self, name: Option<&str>) -> &mut Wireframe {
        match name {
            None => &mut self.wireframe_of_all,
            Some(name) => self.wireframe_by_name.entry(name.to_owned()).or_default(),
        }
    }

    /// As [`Sketch::texture`], with the wireframes that are switched on. Those of a heavy frame take several calls,
    /// and until they are all there [`Sketch::collect`] has news.
    pub fn texture_with_wireframes(&mut self) -> wgpu::TextureView {
        self.wireframe_by_name.retain(|_, wireframe| *wireframe != Wireframe::Off);
        let chosen = self.status.meshes.iter().filter_map(|row| Some((row, *self.wireframe_by_name.get(&*row.name)?)));
        let by_id: HashMap<_, _> =
            chosen.flat_map(|(row, wireframe)| row.ids.iter().map(move |id| (*id, wireframe))).collect();
        let renderer = &mut *self.renderer.borrow_mut();
        let picture = renderer.picture(|id| id.and_then(|id| by_id.get(&id).copied()).unwrap_or(self.wireframe_of_all));
        if renderer.has_unfinished_wireframes() {
            self.has_news = true;
            self.driver.wake_host();
        }
        picture
    }
}

impl Drop for Sketch {
    /// A save interrupts stuck code, so a script thread that is in an endless loop ends too.
    fn drop(&mut self) {
        self.control.saved.store(true, Relaxed);
    }
}
