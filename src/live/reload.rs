//! Lets a saved version take over from the running one, or leaves all as it was.

use super::carry::{Carrier, Variable};
use super::session::Session;
use super::status::{Reload, ReloadKind};
use super::version::{Version, cells_of};
use crate::canvas::{Frame, Settings};
use crate::script::{Diagnostic, Failure, Interruption, Program, Random, Slot};
use foldhash::HashMap;
use std::mem::{replace, take};
use std::rc::Rc;

const MOST_RETIRED: usize = 1_000;

/// A new version that has got through its first frame.
struct Successor {
    version: Version,
    report: Reload,
    /// What the set-up recorded, if it ran.
    set_up: Option<Frame>,
    first_frame: Frame,
    printed: Vec<String>,
}

impl Session {
    pub(super) fn reload(&mut self) {
        let Some(mut old) = self.version.take() else { return };
        match self.compile(&old.program).and_then(|program| self.succeed(&mut old, &program)) {
            Ok(successor) => self.hand_over(old, successor),
            Err(diagnostic) => {
                let state = self.status.state;
                self.adopt(old);
                self.status.state = state;
                self.fail(diagnostic);
            }
        }
    }

    fn succeed(&mut self, old: &mut Version, program: &Rc<Program>) -> Result<Successor, Diagnostic> {
        let mut kept_state_error = None;
        let untouched = !program.is_still() && program.sets_up_as(&old.program, &old.entered);
        let window_size = self.runtime.context().canvas.view_with(Settings::default()).size;
        if untouched {
            match self.try_frame(program, &old.variables, old.settings, None) {
                Err(failure) => kept_state_error = Some(may_be_the_state(failure)?),
                Ok((first_frame, printed)) => {
                    let kept = old.named_variables().map(|(_, name, _)| name.to_owned()).collect();
                    let (program, variables, entered) =
                        (program.clone(), take(&mut old.variables), take(&mut old.entered));
                    let version = Version { program, variables, entered, random: old.random.clone(), ..*old };
                    return Ok(Successor {
                        version,
                        report: Reload { kept, ..Reload::new(ReloadKind::Swapped) },
                        set_up: None,
                        first_frame,
                        printed,
                    });
                }
            }
        } else if old.window_size_read.is_some_and(|size| size != window_size) {
            // If the old set-up fails at this size, its old starting values are the best there are.
            self.rebase(old).ok();
        }

        let (outcome, mut printed) =
            self.holding_prints(|session| Version::set_up(&mut session.runtime, program, &session.origin));
        let (mut version, set_up) = outcome.map_err(|failure| failure.diagnostic)?;
        let reseeded = Some(&version.random).filter(|random| random.seed() != old.random.seed());
        let mut carried = None;
        if !untouched {
            let (variables, report) = self.carry(old, &version);
            match self.try_frame(program, &variables, version.settings, reseeded) {
                Ok(trial) => carried = Some((variables, report, trial)),
                Err(failure) if report.kept.is_empty() => return Err(failure.diagnostic),
                Err(failure) => kept_state_error = Some(may_be_the_state(failure)?),
            }
        }
        let (report, (first_frame, printed_by_frame)) = match carried {
            Some((variables, report, trial)) => {
                version.variables = variables;
                (report, trial)
            }
            None => {
                let trial = self
                    .try_frame(program, &version.variables, version.settings, reseeded)
                    .map_err(|failure| failure.diagnostic)?;
                let kind = kept_state_error.map_or(ReloadKind::SetUpAgain, |error| ReloadKind::Fresh(error.into()));
                let reset = version.named_variables().map(|(_, name, _)| name.to_owned()).collect();
                (Reload { reset, ..Reload::new(kind) }, trial)
            }
        };
        printed.extend(printed_by_frame);
        Ok(Successor { version, report, set_up: Some(set_up), first_frame, printed })
    }

    fn carry(&self, old: &Version, fresh: &Version) -> (HashMap<Slot, Variable>, Reload) {
        let retired: HashMap<_, _> = self.retired.iter().map(|(slot, variable)| (slot, variable)).collect();
        let mut carrier = Carrier::new();
        let carry = |(slot, name, variable)| {
            (slot, carrier.carry(name, old.variables.get(&slot).or(retired.get(&slot).copied()), variable))
        };
        let mut variables: HashMap<_, _> = fresh.named_variables().map(carry).collect();
        variables.values_mut().for_each(|variable| carrier.reconnect(variable));
        (variables, carrier.report)
    }

    fn hand_over(&mut self, old: Version, successor: Successor) {
        let Successor { version, report, set_up, first_frame, printed } = successor;
        if let Some(mut frame) = set_up {
            if version.program.is_still() || version.drawing != old.drawing {
                frame.start_from_blank();
            } else {
                frame.drop_drawing();
            }
            frame.drop_unused_uploads();
            self.frames.push(frame);
        }
        self.frames.push(first_frame);
        printed.iter().for_each(|text| self.runtime.context().console.print(text));

        self.retired.extend(old.variables);
        self.retired.retain(|(slot, _)| !version.variables.contains_key(slot));
        self.retired.drain(..self.retired.len().saturating_sub(MOST_RETIRED));
        (self.status.error, self.status.reload) = (None, Some(report));
        self.status.reload_count += 1;
        self.adopt(version);
    }

    /// Runs a frame and returns it with what it printed. If it fails, it leaves no trace.
    fn try_frame(
        &mut self,
        program: &Rc<Program>,
        variables: &HashMap<Slot, Variable>,
        settings: Settings,
        reseeded: Option<&Random>,
    ) -> Result<(Frame, Vec<String>), Failure> {
        self.runtime.install(program, cells_of(variables));
        self.runtime.globals().take_snapshot();
        let random = {
            let running = &mut self.runtime.context().random;
            replace(running, reseeded.unwrap_or(running).clone())
        };
        let ((frame, outcome), printed) = self.holding_prints(|session| session.record(settings, false, &[]));
        if outcome.is_err() {
            self.runtime.globals().restore_snapshot();
            self.runtime.context().random = random;
        }
        self.runtime.globals().drop_snapshot();
        outcome.map(|()| (frame, printed))
    }

    /// Runs `version`'s set-up again in silence, so that a resize alone makes no starting value differ.
    pub(super) fn rebase(&mut self, version: &mut Version) -> Result<Frame, Failure> {
        let (outcome, _) =
            self.holding_prints(|session| Version::set_up(&mut session.runtime, &version.program, &session.origin));
        let (resized, frame) = outcome?;
        version.rebase(resized);
        Ok(frame)
    }

    fn holding_prints<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> (T, Vec<String>) {
        self.runtime.context().console.held = Some(Vec::new());
        let result = run(self);
        (result, self.runtime.context().console.held.take().unwrap_or_default())
    }
}

/// Code that someone had to stop is not run a second time.
fn may_be_the_state(failure: Failure) -> Result<Diagnostic, Diagnostic> {
    match failure.interruption {
        Some(Interruption::Stopped | Interruption::Saved | Interruption::OutOfTime(_)) => Err(failure.diagnostic),
        _ => Ok(failure.diagnostic),
    }
}
