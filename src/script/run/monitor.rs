//! Watches running code: finds the loop that does not end, and stops it when asked.

use super::growth::Growth;
use super::{MAX_CALL_DEPTH, Mark};
use crate::script::source::Sources;
use crate::script::{Location, Program};
use foldhash::HashSet;
use rhai::ImmutableString;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

const STUCK_AFTER: Duration = Duration::from_secs(1);
/// A loop is blamed if it came round within the last period.
const PERIOD: Duration = Duration::from_millis(500);
const MARKS_PER_CHECK: u32 = 8;
/// More than one script call can need, with its expressions nested to the limit.
const STACK_RESERVE: usize = 8 << 20;

/// How another thread watches and interrupts the script.
#[derive(Debug, Default)]
pub struct Control {
    /// Interrupts whatever is running.
    pub stop: AtomicBool,
    /// A save is waiting. It interrupts only code that is stuck, so that no frame is left half done.
    pub saved: AtomicBool,
    stuck_at: Mutex<Option<Location>>,
    sources: Mutex<Sources>,
}

impl Control {
    pub fn stuck_at(&self) -> Option<Location> {
        self.stuck_at.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Of the program that ran last, for naming the line behind a draw.
    pub fn sources(&self) -> Sources {
        self.sources.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn set_stuck_at(&self, location: Option<Location>) {
        *self.stuck_at.lock().unwrap_or_else(PoisonError::into_inner) = location;
    }
}

/// What a sketch may use before it is stopped with an error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    /// For one frame, or for the set-up.
    pub time: Option<Duration>,
    /// The limit in bytes, and a cheap way to ask how many are in use, such as a counting allocator's.
    pub memory: Option<(usize, fn() -> usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interruption {
    Stopped,
    Saved,
    OutOfTime(Duration),
    OutOfMemory(usize),
    TooDeep,
    NestedTooDeep,
}

pub struct Monitor {
    control: Arc<Control>,
    pub budget: Budget,
    program: Rc<Program>,
    started: Instant,
    period_ends: Duration,
    marks: u32,
    growth: Growth,
    latest: Mark,
    /// The outermost loop or function that came round in this period, by call level and loop depth.
    outermost: Option<((usize, u8), Mark)>,
    blamed: Option<Mark>,
    /// While set, the functions that are entered are collected here.
    pub entered: Option<HashSet<ImmutableString>>,
    pub interruption: Option<Interruption>,
}

impl Monitor {
    pub fn new(control: Arc<Control>, budget: Budget) -> Self {
        let (program, marks, latest, outermost, blamed, entered, interruption) = Default::default();
        Self {
            control,
            budget,
            program,
            started: Instant::now(),
            period_ends: PERIOD,
            marks,
            growth: Growth::default(),
            latest,
            outermost,
            blamed,
            entered,
            interruption,
        }
    }

    pub fn start(&mut self, program: Rc<Program>) {
        self.control.sources.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&program.sources);
        let entered = self.entered.take();
        *self = Self { program, entered, ..Self::new(self.control.clone(), self.budget) };
        self.control.stop.store(false, Relaxed);
    }

    pub fn finish(&mut self) {
        if self.blamed.is_some() {
            self.control.set_stuck_at(None);
        }
    }

    /// The best guess at where the time or the memory went.
    pub fn culprit(&self) -> Mark {
        self.blamed
            .filter(|_| {
                !matches!(
                    self.interruption,
                    Some(Interruption::TooDeep | Interruption::NestedTooDeep | Interruption::OutOfMemory(_))
                )
            })
            .unwrap_or(self.latest)
    }

    /// Only a mark of a lower call level and loop depth than this can change the blame.
    #[cfg(feature = "native")]
    pub fn outermost_rank(&self) -> Option<(usize, u8)> {
        self.outermost.map(|(rank, _)| rank)
    }

    /// Returns false if the script must stop.
    #[inline]
    pub fn pass(&mut self, mark: Mark, name: &str, call_level: usize) -> bool {
        self.latest = mark;
        let rank = (call_level, mark.loop_depth);
        if self.outermost.is_none_or(|(outermost, _)| rank < outermost) {
            self.outermost = Some((rank, mark));
        }
        if mark.loop_depth == 0 {
            if let Some(entered) = self.entered.as_mut().filter(|entered| !entered.contains(name)) {
                entered.insert(name.into());
            }
            if call_level >= MAX_CALL_DEPTH || stacker::remaining_stack().is_some_and(|left| left < STACK_RESERVE) {
                self.interruption = Some(Interruption::TooDeep);
            }
        }
        if let Some((limit, in_use)) = self.budget.memory
            && self.growth.next_peak(in_use(), mark) > limit
        {
            self.interruption = Some(Interruption::OutOfMemory(limit));
        }
        self.marks = self.marks.wrapping_add(1);
        if self.marks.is_multiple_of(MARKS_PER_CHECK) || self.blamed.is_some() {
            self.check_time();
        }
        self.interruption.is_none()
    }

    /// Between marks. Returns false if the script must stop.
    pub fn check_memory(&mut self) -> bool {
        let passed = self.budget.memory.filter(|(limit, in_use)| in_use() > *limit);
        passed.inspect(|(limit, _)| self.interruption = Some(Interruption::OutOfMemory(*limit))).is_none()
    }

    fn check_time(&mut self) {
        let elapsed = self.started.elapsed();
        if elapsed >= self.period_ends {
            self.period_ends = elapsed + PERIOD;
            let outermost = self.outermost.take().map(|(_, mark)| mark);
            if elapsed >= STUCK_AFTER {
                self.blamed = outermost;
                self.control.set_stuck_at(self.program.sources.locate(self.culprit().position()));
            }
        }
        if self.control.stop.load(Relaxed) {
            self.interruption = Some(Interruption::Stopped);
        } else if self.blamed.is_some() && self.control.saved.load(Relaxed) {
            self.interruption = Some(Interruption::Saved);
        } else if let Some(limit) = self.budget.time.filter(|limit| elapsed > *limit) {
            self.interruption = Some(Interruption::OutOfTime(limit));
        }
    }
}
