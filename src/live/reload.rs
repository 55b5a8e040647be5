//! Lets a saved version take over from the running one, or leaves all as it was.

use super::carry::{Carrier, Variable};
use super::session::Session;
use super::status::{Reload, ReloadKind, State};
use super::suspects;
use super::trails::Trails;
use super::version::{Version, cells_of};
use crate::canvas::{Frame, Settings};
use crate::script::handle::SavedHandle;
use crate::script::{Diagnostic, Failure, Program, Random, Slot, Stamp};
use foldhash::HashMap;
use std::mem::{replace, take};
use std::rc::Rc;

/// Why the sketch is being set up again.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Save,
    Control,
}

/// A new version that has got through its first frame.
struct Successor {
    version: Version,
    report: Reload,
    first_frame: Frame,
}

impl Session {
    pub(super) fn reload(&mut self) {
        self.take_over(Occasion::Save);
    }

    /// Runs the same program as if it had been saved, because a control has changed.
    pub(super) fn retune(&mut self) {
        let (errors, saves, last_save) = (self.status.error_count, self.status.reload_count, self.status.reload.take());
        let unmended =
            self.status.error.clone().filter(|_| self.status.state != State::Halted && self.untunable != Some(errors));
        self.take_over(Occasion::Control);
        (self.status.reload_count, self.status.reload) = (saves, last_save);
        if self.status.error_count == errors {
            self.status.error = unmended;
        } else {
            self.untunable = Some(self.status.error_count);
        }
    }

    fn take_over(&mut self, occasion: Occasion) {
        let Some(mut old) = self.version.take() else { return };
        self.runtime.context().outputs.held = Some(Vec::new());
        self.runtime.context().forget_warnings();
        let program = match occasion {
            Occasion::Save => {
                self.shelf.forget_displaced();
                self.compile(&old.program)
            }
            Occasion::Control => Ok(old.program.clone()),
        };
        match program.and_then(|program| self.succeed(&mut old, &program)) {
            Ok(successor) => self.hand_over(old, successor, occasion),
            Err(diagnostic) => {
                {
                    let context = &mut *self.runtime.context();
                    context.outputs.held = None;
                    context.canvas.finished.clear();
                    context.canvas.forget_recordings();
                }
                let state = self.status.state;
                self.adopt(old);
                self.status.state = state;
                self.fail(diagnostic);
            }
        }
    }

    /// If the set-up runs, what it records is left among the canvas's finished frames.
    fn succeed(&mut self, old: &mut Version, program: &Rc<Program>) -> Result<Successor, Diagnostic> {
        let untouched = !program.is_still()
            && !old.must_set_up
            && program.sets_up_as(&old.program, &old.entered)
            && !old.program.params.borrow().bear_on_set_up()
            && old.files.iter().all(|(path, stamp)| Stamp::of(path) == *stamp);
        if untouched {
            let made_by_set_up = old.program.params.borrow().of_set_up();
            program.params.replace(made_by_set_up);
            let first_frame = self.try_frame(program, &old.variables, old.settings, None)?;
            return Ok(swapped(old, program, first_frame));
        }
        let viewport = self.runtime.context().canvas.viewport;
        if old.viewport.is_some_and(|then| then != viewport) {
            // If the old set-up fails at this size, its old starting values are the best there are.
            self.rebase(old).ok();
        }

        let (mut version, set_up) =
            Version::set_up(&mut self.runtime, program, &self.origin).map_err(|failure| failure.diagnostic)?;
        self.runtime.context().canvas.finished.push(set_up);
        let reseeded = Some(&version.random).filter(|random| random.seed() != old.random.seed());
        let (variables, Carrier { report, reconnected, .. }) = self.carry(old, &version);
        let undo = |_: &Diagnostic| reconnected.into_iter().rev().for_each(SavedHandle::restore);
        let first_frame = self.try_frame(program, &variables, version.settings, reseeded).inspect_err(undo)?;
        version.variables = variables;
        Ok(Successor { version, report, first_frame })
    }

    fn carry(&self, old: &Version, fresh: &Version) -> (HashMap<Slot, Variable>, Carrier) {
        let mut carrier = Carrier::new();
        let carry = |(slot, name, variable): (Slot, &str, &Variable)| {
            let mut earlier = old.variables.get(&slot).into_iter().chain(self.shelf.find(slot)).peekable();
            let latest = earlier.peek().copied();
            let alike =
                earlier.find(|old| old.is_constant() == variable.is_constant() && old.start.is_like(&variable.start));
            (slot, carrier.carry(name, alike.or(latest), variable, self.time.frames()))
        };
        let mut variables: HashMap<_, _> = fresh.named_variables().map(carry).collect();
        variables.values_mut().for_each(|variable| carrier.reconnect(variable));
        (variables, carrier)
    }

    fn hand_over(&mut self, old: Version, Successor { version, report, first_frame }: Successor, occasion: Occasion) {
        let released = {
            let context = &mut *self.runtime.context();
            let starts_blank = match self.parked {
                Some(_) => Trails::clears(&old, &version),
                None => self.trails.hand_over(&old, &version, self.time.frames(), &mut context.canvas.bookmarks),
            };
            if let Some(set_up) = context.canvas.finished.last_mut() {
                if starts_blank {
                    set_up.start_from_blank();
                } else {
                    set_up.drop_canvas_drawing();
                }
                set_up.drop_unused_uploads();
            }
            context.canvas.finished.push(first_frame);
            context.release_outputs()
        };

        for (slot, variable) in old.variables {
            let is_reset = version.variables.get(&slot).is_some_and(|new| !new.start.is_like(&variable.start));
            if occasion == Occasion::Control && is_reset {
                let frames_run = self.time.frames().saturating_sub(variable.since_frame);
                self.shelf.displace(slot, variable, frames_run);
            } else {
                self.shelf.retire(slot, variable);
            }
        }
        self.shelf.drop_replaced_by(&version.variables);
        (self.status.error, self.status.reload) = (None, Some(report));
        self.status.reload_count += 1;
        self.adopt(version);
        released.unwrap_or_else(|diagnostic| self.fail(diagnostic));
    }

    /// Runs a frame. If it fails, the variables and the random numbers are put back.
    fn try_frame(
        &mut self,
        program: &Rc<Program>,
        variables: &HashMap<Slot, Variable>,
        settings: Settings,
        reseeded: Option<&Random>,
    ) -> Result<Frame, Diagnostic> {
        self.runtime.install(program, cells_of(variables));
        self.runtime.globals().trial = Some(Default::default());
        let random = {
            let running = &mut self.runtime.context().random;
            replace(running, reseeded.unwrap_or(running).clone())
        };
        let (frame, outcome) = self.record(settings, false, &[]);
        let trial = self.runtime.globals().trial.take().unwrap_or_default();
        let Err(failure) = outcome else { return Ok(frame) };
        trial.snapshot.restore();
        self.runtime.context().random = random;
        Err(suspects::after_trial(failure, program, variables, &trial.used))
    }

    /// Runs `version`'s set-up again in silence, so that a resize alone makes no starting value differ.
    pub(super) fn rebase(&mut self, version: &mut Version) -> Result<Frame, Failure> {
        let held = self.runtime.context().outputs.held.replace(Vec::new());
        let outcome = Version::set_up(&mut self.runtime, &version.program, &self.origin);
        self.runtime.context().outputs.held = held;
        let (resized, frame) = outcome?;
        version.rebase(resized);
        Ok(frame)
    }
}

/// The old version's state and set-up, with the new program's functions.
fn swapped(old: &mut Version, program: &Rc<Program>, first_frame: Frame) -> Successor {
    let report = Reload { kept: old.names(), ..Reload::new(ReloadKind::Swapped) };
    let (variables, entered, files) = (take(&mut old.variables), take(&mut old.entered), take(&mut old.files));
    Successor {
        version: Version { program: program.clone(), variables, entered, files, random: old.random.clone(), ..*old },
        report,
        first_frame,
    }
}
