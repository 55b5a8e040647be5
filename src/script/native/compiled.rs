//! Decides when each of a program's functions is compiled, and how long a frame waits for that.

use super::emit::{Backend, Progress};
use super::support::Code;
use super::units::{UnitId, Units};
use rhai::{Caches, GlobalRuntimeState};
use std::cell::{Cell, OnceCell, RefCell};
use std::time::{Duration, Instant};

/// A function with no loop is compiled once it has been called this often.
const HOT_CALLS: usize = 50;
/// The least time that a frame may spend compiling.
const ALLOWANCE: Duration = Duration::from_millis(12);
/// After a save, a sketch this light is quicker to interpret for a few frames than to compile.
const LIGHT_FRAME: Duration = Duration::from_micros(500);
const FRAMES_OF_GRACE: u8 = 3;
/// That ends once a frame has run for this long, and does not cover a function with more turns than this.
const GRACE_TIME: Duration = Duration::from_millis(4);
const GRACE_TURNS: i64 = 5_000;

/// One program's code, which is freed with it.
pub struct Compiled {
    pub units: Units,
    backend: RefCell<Backend>,
    /// For the pieces that are handed to Rhai: one for each way in from it that is under way.
    pub caches: RefCell<Vec<Caches>>,
    pub standard: OnceCell<GlobalRuntimeState>,
    began: Cell<Instant>,
    allowance: Cell<Duration>,
    spent: Cell<Duration>,
    /// The frames of it that are left.
    grace: Cell<u8>,
    /// The tests compile all that they can.
    is_eager: bool,
}

impl Compiled {
    pub fn new(units: Units, backend: Backend, busy: Duration, is_eager: bool) -> Self {
        let (caches, standard, allowance, spent) = Default::default();
        let grace = if busy < LIGHT_FRAME && !is_eager { FRAMES_OF_GRACE } else { 0 }.into();
        let (backend, began) = (backend.into(), Instant::now().into());
        Self { units, backend, caches, standard, began, allowance, spent, grace, is_eager }
    }

    /// `busy` is how long recent frames have run for. Interpreted, they would take many times that.
    pub fn start_frame(&self, busy: Duration) {
        self.began.set(Instant::now());
        self.allowance.set(ALLOWANCE + busy * 10);
        self.spent.take();
    }

    /// How long it ran, unless it was a frame of grace, which says nothing of the machine code's speed.
    pub fn finish_frame(&self) -> Option<Duration> {
        let had_grace = self.has_grace();
        self.grace.update(|left| if had_grace { left - 1 } else { 0 });
        (!had_grace).then(|| self.time_run())
    }

    fn has_grace(&self) -> bool {
        self.grace.get() > 0 && self.time_run() < GRACE_TIME
    }

    /// Leaves out the time spent compiling.
    fn time_run(&self) -> Duration {
        self.began.get().elapsed().saturating_sub(self.spent.get())
    }

    /// Counts calls that are about to be made, and compiles the function if it has become worth it.
    #[inline]
    pub fn code(&self, id: UnitId, calls: usize) -> Option<&Code> {
        match self.units[id].code.get() {
            Some(code) => code.as_ref(),
            None => self.consider(id, calls),
        }
    }

    /// Whether a save shows sooner if this is interpreted for now: it does little, or is long even to start on.
    fn can_wait(&self, id: UnitId) -> bool {
        self.units.plan(id).is_some_and(|plan| {
            let time_to_begin = Duration::from_micros(10) * plan.nodes as u32;
            (plan.most_turns <= GRACE_TURNS && self.has_grace())
                || (self.units[id].interpreted_calls.get() == 1 && time_to_begin > self.allowance.get())
        })
    }

    fn consider(&self, id: UnitId, calls: usize) -> Option<&Code> {
        let (unit, backend) = (&self.units[id], &mut *self.backend.borrow_mut());
        unit.interpreted_calls.update(|before| before.saturating_add(calls));
        let loops = || unit.has_loop && self.units.plan(id).is_none_or(|plan| plan.loops);
        if !(self.is_eager || unit.interpreted_calls.get() >= HOT_CALLS || loops()) {
            return None;
        }
        let (began, mut patience) = (Instant::now(), Duration::ZERO);
        let job = unit.job.take().map(Some).or_else(|| {
            // A top-level statement gets no second chance to be quick.
            patience = match self.is_eager || unit.function().is_none() {
                true => Duration::MAX,
                false if self.can_wait(id) => return None,
                false => (self.allowance.get() + self.time_run() / 2).checked_sub(self.spent.get())?,
            };
            Some(backend.begin(&self.units, id))
        })?;
        let patience = patience.saturating_sub(began.elapsed());
        match job.as_ref().map_or(Progress::Done(None), |job| backend.wait(job, patience, &self.units, id)) {
            Progress::Waiting => unit.job.set(job),
            Progress::Done(code) => _ = unit.code.set(code),
        }
        self.spent.update(|spent| spent + began.elapsed());
        unit.code.get()?.as_ref()
    }
}
