//! Watches the GPU's share of a frame, as the monitor watches the script's, and stops it when asked.

use crate::canvas::frame::{Probe, Surface};
use crate::canvas::{Frame, Readback};
use crate::geometry::pixels::Pixels;
use crate::gpu::{GpuError, SharedRenderer};
use crate::live::LostSetUp;
use crate::script::shaders::locate;
use crate::script::{Control, Diagnostic, Location, Mark};
use crate::shader::{Origin, Program};
use foldhash::HashMap;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// A save or the time limit interrupts only drawing that has taken this long, so that a slow frame still shows.
const STUCK_AFTER: Duration = Duration::from_secs(1);
/// How long to wait for the GPU between looks at the clock and the controls.
const SLICE: Duration = Duration::from_millis(10);

pub enum Outcome {
    Finished,
    Unfinished,
    Stopped(Diagnostic, LostSetUp),
}

/// A line of the sketch that the GPU has been found working for.
struct Suspect {
    time: Duration,
    shader: Option<Arc<Program>>,
}

pub struct Playback {
    renderer: SharedRenderer,
    control: Arc<Control>,
    time_limit: Option<Duration>,
    /// When the script was asked for the frame.
    asked: Instant,
    /// How long the frame's drawing has taken so far, with that of any Fbos that it read.
    spent: Duration,
    /// When `spent` was last brought up to date.
    counted: Instant,
    suspects: HashMap<u16, Suspect>,
    stuck_at: Option<Location>,
    /// Why the drawing was stopped. A script may catch that error when it reads an Fbo, and must not
    /// then have its frame drawn after all.
    fault: Option<String>,
    /// Whether the host has a new version waiting, besides any that the watcher has seen.
    pub is_superseded: bool,
}

pub type SharedPlayback = Rc<RefCell<Playback>>;

impl Playback {
    pub fn new(renderer: SharedRenderer, control: Arc<Control>, time_limit: Option<Duration>) -> Self {
        Self {
            renderer,
            control,
            time_limit,
            asked: Instant::now(),
            spent: Duration::ZERO,
            counted: Instant::now(),
            suspects: HashMap::default(),
            stuck_at: None,
            fault: None,
            is_superseded: false,
        }
    }

    /// As the script is asked for a frame.
    pub fn restart_clock(&mut self) {
        self.asked = Instant::now();
        self.spent = Duration::ZERO;
        self.suspects.clear();
        self.fault = None;
        self.is_superseded = false;
    }

    pub fn stuck_at(&self) -> Option<Location> {
        self.stuck_at.clone()
    }

    pub fn queue(&mut self, frames: Vec<Frame>) {
        self.counted = Instant::now();
        self.renderer.borrow_mut().queue(frames);
    }

    pub fn queue_probe(&mut self, probe: Probe) -> Surface {
        self.counted = Instant::now();
        self.renderer.borrow_mut().queue_probe(probe)
    }

    /// Plays what is queued for about `patience`, or with `None` until it is finished or stopped.
    pub fn advance(&mut self, patience: Option<Duration>) -> Result<Outcome, GpuError> {
        let began = Instant::now();
        loop {
            let is_finished = self.renderer.borrow_mut().advance(Some(Instant::now() + SLICE))?;
            self.count_time();
            if is_finished {
                self.stuck_at = None;
                return Ok(Outcome::Finished);
            }
            if let Some(fault) = self.fault.take().or_else(|| self.reason_to_stop()) {
                let outcome = self.stop(&fault);
                self.fault = Some(fault);
                return Ok(outcome);
            }
            if self.spent >= STUCK_AFTER && self.stuck_at.is_none() {
                self.stuck_at = self.culprit().0;
            }
            if patience.is_some_and(|patience| began.elapsed() >= patience) {
                return Ok(Outcome::Unfinished);
            }
        }
    }

    /// As [`Playback::advance`], for a probe of this surface. `None` while it is unfinished.
    pub fn read(&mut self, surface: &Surface, patience: Option<Duration>) -> Option<Result<Pixels, String>> {
        let pixels = match self.advance(patience) {
            Ok(Outcome::Unfinished) => return None,
            Ok(Outcome::Finished) => self.renderer.borrow_mut().read(surface),
            Ok(Outcome::Stopped(Diagnostic { message, cure, location, .. }, _)) => {
                // The script may catch the error, and must not then carry on as if nobody had stopped it.
                self.control.stop.store(true, Relaxed);
                let place = location.map(|location| format!(" It was drawing line {}.", location.line));
                return Some(Err(format!("{message}\n{}{}", cure.unwrap_or_default(), place.unwrap_or_default())));
            }
            Err(error) => Err(error),
        };
        Some(pixels.map_err(|error| error.to_string()))
    }

    fn count_time(&mut self) {
        let time = std::mem::replace(&mut self.counted, Instant::now()).elapsed();
        self.spent += time;
        if let Some((draw, line)) = self.renderer.borrow().current_draw() {
            let effect = draw.staging.as_ref().and_then(|staging| staging.effect.as_ref());
            let shader = effect.map(|effect| effect.program.clone());
            self.suspects.entry(line).or_insert(Suspect { time: Duration::ZERO, shader }).time += time;
        }
    }

    fn reason_to_stop(&self) -> Option<String> {
        let is_stuck = self.spent >= STUCK_AFTER;
        if self.control.stop.load(Relaxed) || (is_stuck && (self.is_superseded || self.control.saved.load(Relaxed))) {
            return Some("the GPU was still drawing this, and was stopped".into());
        }
        let limit =
            self.time_limit.filter(|limit| self.asked.elapsed() > *limit && self.spent >= STUCK_AFTER.min(*limit))?;
        Some(format!("the GPU was still drawing this after {} s", limit.as_secs_f64()))
    }

    /// The line that has taken longest, and what to do about it.
    fn culprit(&self) -> (Option<Location>, &'static str) {
        const TOO_MUCH: &str =
            "Each shape or triangle costs as many pixels as it covers. Check their sizes, or draw fewer in a frame.";
        const LOOPS: &str =
            "A shader's loops run again for every pixel and vertex. Give them fewer turns, or draw less with it.";
        let Some((line, suspect)) = self.suspects.iter().max_by_key(|(_, suspect)| suspect.time) else {
            return (None, TOO_MUCH);
        };
        let sources = self.control.sources();
        let position = Mark::at_line(*line).position();
        let mut location = sources.locate(position);
        let Some(shader) = &suspect.shader else { return (location, TOO_MUCH) };
        // A shader's file that runs as a sketch is drawn by lines that its author has never seen.
        if let Origin::File(file) = &shader.place.text.origin
            && location.as_ref().is_none_or(|location| location.file.file_name() == file.file_name())
        {
            location = locate(&shader.place, &sources, position);
        }
        (location, if shader.fragment_cost.turns + shader.vertex_cost.turns > 0.0 { LOOPS } else { TOO_MUCH })
    }

    fn stop(&mut self, fault: &str) -> Outcome {
        let (location, cure) = self.culprit();
        let renderer = &mut *self.renderer.borrow_mut();
        let lost = LostSetUp::among(renderer.unfinished());
        renderer.abandon();
        self.stuck_at = None;
        Outcome::Stopped(Diagnostic::new(&format!("{fault}\n{cure}"), location), lost)
    }
}

/// For a script on the host's own thread.
impl Readback for SharedPlayback {
    fn read(&mut self, probe: Probe) -> Result<Pixels, String> {
        let playback = &mut *self.borrow_mut();
        let surface = playback.queue_probe(probe);
        playback.read(&surface, None).expect("with no end to its patience, it finishes or is stopped")
    }
}
