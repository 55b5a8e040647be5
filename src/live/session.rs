//! A running sketch, apart from its GPU: takes requests and gives recorded frames.

use super::clock::Timekeeper;
use super::preview::{Parked, StandIn};
use super::shelf::Shelf;
use super::trails::Trails;
use super::version::{Origin, Version, cells_of};
use super::watch::{SketchFiles, Wake};
use super::{Inspect, State, Status, suspects};
use crate::canvas::frame::View;
use crate::canvas::{Canvas, Frame, Limits, Readback, Settings, Viewport};
use crate::script::{
    Budget, Choices, Context, Control, Diagnostic, Event, Extension, Failure, Input, Native, Outputs, Program, Runtime,
};
use rhai::Dynamic;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Rhai parses and runs by recursion. Only the pages that get used take up memory.
pub const STACK_BYTES: usize = 256 << 20;

/// All that is needed to make a [`Session`], which cannot itself cross threads.
pub struct Setup {
    pub path: PathBuf,
    /// For a sketch that has no file.
    pub source: Option<Arc<str>>,
    pub extension: Option<Extension>,
    pub limits: Limits,
    pub seed: u64,
    pub fps: Option<f64>,
    pub scale: f32,
    pub budget: Budget,
    pub interpret: bool,
    pub outputs: Outputs,
    pub control: Arc<Control>,
    /// `None` does not watch the files.
    pub on_save: Option<Wake>,
}

#[derive(Debug, Default)]
pub struct Request {
    pub viewport: Option<Viewport>,
    pub time_step: Option<f64>,
    pub time: Option<f64>,
    pub events: Vec<Event>,
    /// False during a pause: saves and resizes are still seen to, but no frame runs.
    pub run: bool,
    pub reload: bool,
    pub restart: bool,
    pub preview: Option<StandIn>,
    pub choices: Option<Choices>,
    pub inspect: Inspect,
}

pub struct Update {
    pub frames: Vec<Frame>,
    pub status: Status,
    /// `None` if no frame ran.
    pub script_time: Option<Duration>,
}

pub struct Session {
    pub(super) runtime: Runtime,
    pub(super) origin: Origin,
    /// `None` until a set-up has worked.
    pub(super) version: Option<Version>,
    pub(super) shelf: Shelf,
    pub(super) trails: Trails,
    /// Set while a preview runs.
    pub(super) parked: Option<Parked>,
    pub(super) status: Status,
    /// The number of the last error that came of moving a control, and so may go with the next move.
    pub(super) untunable: Option<u64>,
    pub(super) path: PathBuf,
    has_file: bool,
    pub(super) files: SketchFiles,
    pub(super) inspect: Inspect,
    pub(super) time: Timekeeper,
    pub(super) script_time: Option<Duration>,
    pub(super) view: Option<View>,
    /// The size as of the last frame that ran, or the set-up.
    known_size: glam::Vec2,
}

impl Session {
    pub fn new(setup: Setup, readback: Box<dyn Readback>) -> Self {
        let mut context = Context::new(Canvas::new(setup.limits, readback), setup.outputs, setup.seed);
        context.canvas.own_scale = if setup.scale > 0.0 { setup.scale } else { 1.0 };
        let time = Timekeeper::new(setup.fps);
        let mut files = SketchFiles::new(setup.control.clone(), setup.on_save);
        files.stand_in = setup.source.map(|text| (setup.path.clone(), text.into()));
        Self {
            has_file: files.stand_in.is_none(),
            files,
            runtime: Runtime::new(
                context,
                setup.control,
                setup.budget,
                Native::new(false).filter(|_| !setup.interpret),
                setup.extension,
            ),
            origin: Origin { seed: setup.seed, clock: time.first(), input: Input::default() },
            version: None,
            shelf: Shelf::default(),
            trails: Trails::default(),
            parked: None,
            status: Status::default(),
            untunable: None,
            path: setup.path,
            inspect: Inspect::default(),
            time,
            script_time: None,
            view: None,
            known_size: glam::Vec2::ZERO,
        }
    }

    pub fn advance(&mut self, request: Request) -> Update {
        stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, || self.serve(request))
    }

    /// Between frames.
    pub fn with_variable<R>(&mut self, name: &str, using: impl FnOnce(&mut Dynamic) -> R) -> Option<R> {
        let (slot, ..) = self.version.as_ref()?.named_variables().find(|(_, other, _)| *other == name)?;
        let mut cell = self.runtime.globals().cells.get(slot)?.clone();
        Some(using(&mut *cell.write_lock::<Dynamic>()?))
    }

    fn serve(&mut self, request: Request) -> Update {
        self.runtime.context().canvas.viewport = request.viewport;
        (self.time.step, self.inspect) = (request.time_step, request.inspect);
        self.time.given = request.time.or(self.time.given);
        let orbited = self.runtime.context().steer_cameras(&request.events);
        if request.reload {
            self.files.forget();
        }
        let (files_changed, sources_changed) = self.files.take_saved();
        let is_replaced = request.preview.is_some() || sources_changed || request.reload;
        // What a preview has done is undone first, so that the change reaches the state that will be kept.
        let previewed = (is_replaced || files_changed).then(|| self.unpark()).flatten();
        let stand_in = request.preview.or(previewed.filter(|_| !is_replaced));
        let previews = stand_in.is_some();
        if self.has_file && is_replaced {
            self.files.stand_in = None;
        }
        let tuned = request.choices.is_some_and(|choices| self.choose(choices));
        let look_again = files_changed || request.reload || request.restart;
        let (assets_changed, unreadable) = if look_again { self.runtime.refresh_assets() } else { (false, None) };
        if let Some(stand_in) = stand_in {
            self.take_stand_in(stand_in);
        }
        let saved = sources_changed || assets_changed || request.reload || previews;
        let starts =
            request.restart || self.status.state == State::Starting || ((saved || tuned) && self.version.is_none());
        if starts {
            self.start();
        } else if saved {
            self.reload();
        } else if tuned {
            self.retune();
        }
        let broken_shader = || self.runtime.context().broken_shader().filter(|_| saved);
        if let Some(diagnostic) = unreadable.or_else(broken_shader).filter(|_| self.status.error.is_none()) {
            self.fail(diagnostic);
        }
        let recorded = !self.runtime.context().canvas.finished.is_empty();
        if self.status.state == State::Still && !recorded && (orbited || self.view != Some(self.wanted_view())) {
            self.redraw_still();
        }
        let tried_a_frame = self.script_time.is_some();
        let wanted = starts || (request.run && !(tried_a_frame && request.events.is_empty()));
        if wanted && self.status.state != State::Halted {
            self.step(&request.events);
        } else {
            request.events.iter().for_each(|event| drop(self.runtime.context().input.apply(*event)));
        }
        if !request.run || self.script_time.is_none() {
            self.time.pause();
        }
        self.report(starts || saved || tuned)
    }

    /// Returns whether the next frame would not show the new values by itself.
    fn choose(&mut self, choices: Choices) -> bool {
        let context = &mut *self.runtime.context();
        let params = &mut *context.program.params.borrow_mut();
        let before = params.list();
        params.choose(&choices);
        context.choices = choices;
        params.list() != before && (params.bear_on_set_up() || self.status.state == State::Halted)
    }

    pub(super) fn compile(&mut self, previous: &Program) -> Result<Rc<Program>, Diagnostic> {
        let compiled = self.runtime.compile(&mut self.files, &self.path, previous);
        self.files.end_compile(compiled.is_ok());
        let mut program = compiled?;
        program.is_preview = self.has_file && self.files.stand_in.is_some();
        Ok(program.into())
    }

    pub(super) fn fail(&mut self, diagnostic: Diagnostic) {
        self.status.error = Some(diagnostic);
        self.status.error_count += 1;
    }

    /// Runs the set-up from nothing. If the file does not compile, that of the running version.
    fn start(&mut self) {
        let running = self.version.take().map(|version| version.program);
        (self.status.error, self.status.reload, self.status.state) = (None, None, State::Halted);
        let compiled = self.compile(&Program::default()).map_err(|diagnostic| self.fail(diagnostic));
        let Some(program) = compiled.ok().or(running) else { return };
        self.shelf = Shelf::default();
        if self.parked.is_none() {
            self.trails.restart(&mut self.runtime.context().canvas.bookmarks);
        }
        self.time.reset();
        self.runtime.context().forget_warnings();
        self.runtime.context().canvas.orbit = Default::default();
        self.origin.input = self.runtime.context().input.clone();
        match Version::set_up(&mut self.runtime, &program, &self.origin) {
            Err(failure) => self.fail(failure.diagnostic),
            Ok((version, mut frame)) => {
                frame.start_from_blank();
                self.known_size = frame.view.size;
                self.runtime.context().canvas.finished.push(frame);
                self.runtime.context().random = version.random.clone();
                self.adopt(version);
            }
        }
    }

    pub(super) fn adopt(&mut self, version: Version) {
        self.runtime.install(&version.program, cells_of(&version.variables));
        self.status.state = if version.program.is_still() { State::Still } else { State::Running };
        self.version = Some(version);
    }

    /// The set-up runs again for its drawing alone; the variables keep their running values.
    fn redraw_still(&mut self) {
        let Some(mut version) = self.version.take() else { return };
        let outcome = self.rebase(&mut version);
        self.adopt(version);
        match outcome {
            Err(failure) => self.fail(failure.diagnostic),
            Ok(mut frame) => {
                frame.start_from_blank();
                self.runtime.context().canvas.finished.push(frame);
            }
        }
    }

    fn step(&mut self, events: &[Event]) {
        let size = self.wanted_view().size;
        let resized = std::mem::replace(&mut self.known_size, size) != size;
        let (mut frame, outcome) = self.record(self.settings(), resized, events);
        if let Err(failure) = outcome {
            frame.drop_drawing();
            let freed = self.free_overflowing(failure.interruption);
            self.status.state = State::Halted;
            self.fail(match &self.status.reload {
                _ if !freed.is_empty() => suspects::after_overflow(failure, &freed),
                Some(reload) if !reload.kept.is_empty() => suspects::after_frame(failure),
                _ => failure.diagnostic,
            });
        }
        self.runtime.context().canvas.finished.push(frame);
    }

    /// Runs one frame of the installed program.
    pub(super) fn record(
        &mut self,
        settings: Settings,
        resized: bool,
        events: &[Event],
    ) -> (Frame, Result<(), Failure>) {
        let began = Instant::now();
        let clock = self.time.next(began);
        {
            let context = &mut *self.runtime.context();
            context.canvas.begin(settings);
            context.clock = clock;
            context.input.begin_frame();
        }
        self.runtime.time_lines(self.inspect.costs);
        let outcome = self.runtime.frame(resized, events);
        if outcome.is_ok() {
            self.time.finish(clock, began);
            self.script_time = Some(began.elapsed());
        }
        let frame = {
            let canvas = &mut self.runtime.context().canvas;
            if outcome.is_err() {
                canvas.forget_recordings();
            }
            canvas.finish()
        };
        self.status.costs = self.runtime.costs(began.elapsed()).map(Arc::new).or(self.status.costs.take());
        (frame, outcome)
    }

    pub(super) fn settings(&self) -> Settings {
        self.version.as_ref().map_or_else(|| self.runtime.context().canvas.settings, |version| version.settings)
    }

    pub(super) fn wanted_view(&self) -> View {
        let settings = self.settings();
        self.runtime.context().canvas.view_with(settings)
    }
}

impl Drop for Session {
    /// Values are freed by recursion, and the host's stack may be small.
    fn drop(&mut self) {
        stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, || {
            self.runtime.globals().cells = Default::default();
            self.version = None;
            self.shelf = Shelf::default();
            self.parked = None;
        });
    }
}
