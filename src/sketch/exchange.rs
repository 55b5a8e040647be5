//! Asks the session for frames, and plays those that it has finished.

use super::driver::Crashed;
use super::{Error, Sketch, Stats};
use crate::gpu::Work;
use crate::live::{Request, State, Update};
use crate::script::Diagnostic;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Most saves take over within this, and waiting spares the host showing one more old frame first.
const WAIT_FOR_SAVE: Duration = Duration::from_millis(10);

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
        // The script is set going before the finished frame is encoded, so that the two overlap.
        let saves = self.status.reload_count;
        let finished = self.take_update(Duration::ZERO)?;
        let saved = self.control.saved.load(Relaxed)
            || self.pending.reload
            || self.pending.restart
            || self.pending.preview.is_some();
        let asks = !self.driver.is_busy() && (saved || (due && self.wants_frame()));
        if asks {
            if saved || self.status.state == State::Starting {
                self.read_params_again();
            }
            self.has_question = false;
            let pending = std::mem::take(&mut self.pending);
            self.driver.ask(Request {
                viewport: self.viewport,
                time_step: self.time_step,
                inspect: self.inspect,
                run: pending.run || !self.paused,
                ..pending
            });
        }
        let mut news = finished.map(|update| self.play(update)).is_some() | std::mem::take(&mut self.has_news);
        // The host must get to see each version that has run.
        if asks
            && self.status.reload_count == saves
            && let Some(answer) = self.take_update(if saved { WAIT_FOR_SAVE } else { Duration::ZERO })?
        {
            self.play(answer);
            news = true;
        }
        self.renderer.borrow_mut().keep_pace()?;
        Ok(news)
    }

    pub(super) fn finish_frame(&mut self, patience: Duration) {
        if self.driver.is_busy()
            && let Ok(Some(update)) = self.take_update(patience)
        {
            self.play(update);
            self.has_news = true;
        }
    }

    fn take_update(&mut self, patience: Duration) -> Result<Option<Update>, Error> {
        let mut update = self.driver.take(patience).map_err(|Crashed| Error::ScriptThread)?;
        if let Some(update) = &mut update {
            self.status = std::mem::take(&mut update.status);
            self.review_params();
        }
        Ok(update)
    }

    fn play(&mut self, Update { frames, script_time, .. }: Update) {
        let (began, mut work) = (Instant::now(), Work::default());
        for frame in frames {
            self.renderer.borrow_mut().play(frame, &mut work);
        }
        self.stats.total_sent += work.sent;
        // The script learns of it at its next draw, but a still or a short render has none.
        if let Some(program) = self.renderer.borrow_mut().take_refused().filter(|_| self.status.error.is_none()) {
            let location = crate::script::shaders::locate(&program.place, &Default::default(), rhai::Position::NONE);
            self.status.error = program.refusal.get().map(|why| Diagnostic::new(why, location));
        }
        // A still's figures are those of its picture, not of the empty frames that input runs.
        let news = self.status.state != State::Still || work.draw_calls > 0 || self.stats.serial == 0;
        if let Some(script) = script_time.filter(|_| news) {
            let (serial, encode, gpu) = (self.stats.serial + 1, began.elapsed(), self.renderer.borrow_mut().gpu_time());
            self.stats = Stats { serial, script, encode, gpu, work, ..self.stats };
        }
    }

    /// Whether [`Sketch::frame`] has anything to run. While it has not, a host can sleep.
    pub fn wants_frame(&self) -> bool {
        let moving = self.status.state == State::Running && !self.paused;
        let asked = self.pending.run || self.pending.viewport.is_some() || !self.pending.events.is_empty();
        moving || asked || self.has_question || self.status.state == State::Starting
    }

    /// Whether a spawned sketch is in the middle of a frame.
    pub fn is_busy(&self) -> bool {
        self.driver.is_busy()
    }
}
