//! Asks the session for frames, and plays those that it has finished.

use super::driver::{Crashed, Driver};
use super::playback::Outcome;
use super::{Error, Sketch, Stats};
use crate::gpu::Effort;
use crate::live::{LostSetUp, Request, State, Status, Update};
use crate::script::Diagnostic;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Most saves take over within this, and waiting spares the host showing one more old frame first.
const WAIT_FOR_SAVE: Duration = Duration::from_millis(10);

/// An update whose frames the GPU is working through.
pub(super) struct Playing {
    /// Held back until the picture that it describes is there.
    status: Status,
    script_time: Option<Duration>,
    began: Instant,
}

impl Sketch {
    /// Takes in any save and runs the next frame. Returns whether there is news to show.
    ///
    /// A spawned sketch shows the frame that it has finished, if any, and starts on the next.
    pub fn frame(&mut self) -> Result<bool, Error> {
        self.exchange(true)
    }

    /// As [`Sketch::frame`], but only a save or a restart runs a new frame.
    pub fn collect(&mut self) -> Result<bool, Error> {
        self.exchange(false)
    }

    fn exchange(&mut self, due: bool) -> Result<bool, Error> {
        self.renderer.borrow().gpu().check()?;
        let saves = self.status.reload_count;
        self.playback.borrow_mut().is_superseded = self.has_new_version();
        let mut finished = self.take_update(Duration::ZERO)?;
        // The script is set going before a light frame is encoded, so that the two overlap. It must not get ahead of a
        // heavy one, which may yet be stopped.
        let is_light = |update: &Update| update.frames.iter().all(|frame| self.renderer.borrow_mut().is_light(frame));
        if let Some(heavy) = finished.take_if(|update| !is_light(update)) {
            self.queue(heavy);
        }
        self.play()?;
        if let Some(light) = &mut finished {
            self.take_status(std::mem::take(&mut light.status));
        }

        let saved = self.control.saved.load(Relaxed) || self.has_new_version();
        let asks = !self.is_busy() && (saved || (due && self.wants_frame()));
        if asks {
            self.ask(saved);
        }
        if let Some(Update { frames, script_time, .. }) = finished {
            let began = Instant::now();
            self.renderer.borrow_mut().play(frames)?;
            self.account(script_time, began);
        }
        // The host must get to see each version that has run.
        if asks
            && self.status.reload_count == saves
            && let Some(answer) = self.take_update(if saved { WAIT_FOR_SAVE } else { Duration::ZERO })?
        {
            self.queue(answer);
            self.play()?;
        }

        if self.playing.is_some() {
            self.driver.wake_host();
        } else if !self.driver.is_reading() {
            self.renderer.borrow_mut().keep_pace()?;
        }
        Ok(std::mem::take(&mut self.has_news))
    }

    fn has_new_version(&self) -> bool {
        self.pending.reload || self.pending.restart || self.pending.preview.is_some()
    }

    fn ask(&mut self, is_saved: bool) {
        if is_saved || self.status.state == State::Starting {
            self.read_params_again();
        }
        self.has_question = false;
        self.playback.borrow_mut().restart_clock();
        let pending = std::mem::take(&mut self.pending);
        self.driver.ask(Request {
            viewport: self.viewport,
            time_step: self.time_step,
            inspect: self.inspect,
            run: pending.run || !self.paused,
            ..pending
        });
    }

    /// A failure is reported by the next exchange.
    pub(super) fn finish_frame(&mut self, patience: Duration) {
        if self.driver.is_busy()
            && let Ok(Some(update)) = self.take_update(patience)
        {
            self.queue(update);
            self.play().ok();
            self.driver.wake_host();
        }
    }

    fn take_update(&mut self, patience: Duration) -> Result<Option<Update>, Error> {
        self.driver.take(patience).map_err(|Crashed| Error::ScriptThread)
    }

    fn take_status(&mut self, status: Status) {
        self.status = status;
        self.review_params();
    }

    fn queue(&mut self, Update { frames, status, script_time, .. }: Update) {
        self.playing = Some(Playing { status, script_time, began: Instant::now() });
        self.playback.borrow_mut().queue(frames);
    }

    /// Sends more of the frames that are queued. A sketch with no thread of its own sends them all.
    fn play(&mut self) -> Result<(), Error> {
        if self.playing.is_none() {
            return Ok(());
        }
        let patience = matches!(self.driver, Driver::Threaded { .. }).then_some(Duration::ZERO);
        let outcome = self.playback.borrow_mut().advance(patience)?;
        let Some(playing) = self.playing.take_if(|_| !matches!(outcome, Outcome::Unfinished)) else { return Ok(()) };
        self.take_status(playing.status);
        if let Outcome::Stopped(diagnostic, lost) = outcome {
            self.halt(diagnostic, lost);
            self.account(None, playing.began);
        } else {
            self.account(playing.script_time, playing.began);
        }
        Ok(())
    }

    fn halt(&mut self, diagnostic: Diagnostic, lost: LostSetUp) {
        self.status.state = State::Halted;
        self.status.error = Some(diagnostic.clone());
        self.status.error_count += 1;
        self.driver.visit(Box::new(move |session| session.halt(diagnostic, &lost)));
    }

    /// After an update's frames have all been sent. Without `script_time`, they do not count as a frame.
    fn account(&mut self, script_time: Option<Duration>, began: Instant) {
        let Effort { work, encoding } = self.renderer.borrow().effort();
        self.stats.total_sent += work.sent;
        self.has_news = true;
        // The script learns of it at its next draw, but a still or a short render has none.
        if let Some(program) = self.renderer.borrow_mut().take_refused().filter(|_| self.status.error.is_none()) {
            let location = crate::script::shaders::locate(&program.place, &Default::default(), rhai::Position::NONE);
            self.status.error = program.refusal.get().map(|why| Diagnostic::new(why, location));
        }
        // A still's figures are those of its picture, not of the empty frames that input runs.
        let news = self.status.state != State::Still || work.draw_calls > 0 || self.stats.serial == 0;
        if let Some(script) = script_time.filter(|_| news) {
            self.stats = Stats {
                serial: self.stats.serial + 1,
                script,
                encode: encoding,
                wait: began.elapsed().saturating_sub(encoding),
                gpu: self.renderer.borrow().gpu_time(),
                work,
                ..self.stats
            };
        }
    }

    /// Whether [`Sketch::frame`] has anything to run. While it has not, a host can sleep.
    pub fn wants_frame(&self) -> bool {
        let moving = self.status.state == State::Running && !self.paused;
        let asked = self.pending.run || self.pending.viewport.is_some() || !self.pending.events.is_empty();
        moving || asked || self.has_question || self.status.state == State::Starting
    }

    /// Whether a spawned sketch is in the middle of a frame, in its script or on the GPU.
    pub fn is_busy(&self) -> bool {
        self.driver.is_busy() || self.playing.is_some()
    }
}
