//! Watches running code: finds the loop that does not end, and stops it when asked.

use super::growth::Growth;
use super::nesting::Schedule;
use super::{MAX_CALL_DEPTH, Mark, Ticker};
use crate::script::source::Sources;
use crate::script::{Location, Program};
use foldhash::HashSet;
use rhai::{Dynamic, ImmutableString, Position};
use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

const STUCK_AFTER: Duration = Duration::from_secs(1);
/// A loop is blamed if it came round within the last period.
const PERIOD: Duration = Duration::from_millis(500);
/// A call is blamed if no mark has been passed for this long.
const LONG_CALL: Duration = Duration::from_millis(100);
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
    tick_is_due: Arc<AtomicBool>,
    pub budget: Budget,
    program: Rc<Program>,
    started: Instant,
    period_ends: Duration,
    nesting: Schedule,
    growth: Growth,
    latest: Mark,
    /// The outermost loop or function that came round in this period, by call level and loop depth.
    outermost: Option<((usize, u8), Mark)>,
    blamed: Option<Mark>,
    /// The line of the built-in function that was called last.
    call_line: Rc<Cell<u16>>,
    blames_call: bool,
    /// When a tick was last seen to, which is only ever at a mark.
    last_tick: Instant,
    /// While set, the functions that are entered are collected here.
    pub entered: Option<HashSet<ImmutableString>>,
    pub interruption: Option<Interruption>,
}

impl Monitor {
    pub fn new(control: Arc<Control>, budget: Budget, call_line: Rc<Cell<u16>>, ticker: &Ticker) -> Self {
        Self {
            control,
            tick_is_due: ticker.flag.clone(),
            budget,
            program: Rc::default(),
            started: Instant::now(),
            period_ends: PERIOD,
            nesting: Schedule::new(),
            growth: Growth::default(),
            latest: Mark::default(),
            outermost: None,
            blamed: None,
            call_line,
            blames_call: false,
            last_tick: Instant::now(),
            entered: None,
            interruption: None,
        }
    }

    pub fn start(&mut self, program: Rc<Program>) {
        self.control.sources.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&program.sources);
        self.nesting.start(program.deepening);
        self.program = program;
        self.started = Instant::now();
        self.period_ends = PERIOD;
        self.growth = Growth::default();
        self.latest = Mark::default();
        self.outermost = None;
        self.blamed = None;
        self.call_line.set(0);
        self.blames_call = false;
        self.last_tick = self.started;
        self.interruption = None;
        self.control.stop.store(false, Relaxed);
    }

    /// A top-level statement has no mark of its own.
    pub fn start_statement(&mut self, position: Position) {
        if self.interruption.is_none() {
            self.latest = Mark::new(position, 0);
            self.call_line.set(0);
        }
    }

    pub fn finish(&mut self) {
        self.nesting.advance_clock();
        if self.blamed.is_some() {
            self.control.set_stuck_at(None);
        }
    }

    /// The best guess at where the time or the memory went.
    pub fn culprit(&self) -> Mark {
        match self.interruption {
            Some(Interruption::TooDeep | Interruption::NestedTooDeep | Interruption::OutOfMemory(_)) => self.latest,
            _ if self.blames_call() => self.last_call(),
            _ => self.blamed.unwrap_or(self.latest),
        }
    }

    /// Whether the time went in one call of a built-in function, and not in a loop.
    pub fn blames_call(&self) -> bool {
        self.blames_call
    }

    fn last_call(&self) -> Mark {
        if self.call_line.get() == 0 { self.latest } else { Mark::at_line(self.call_line.get()) }
    }

    /// Only a mark of a lower call level and loop depth than this can change the blame.
    #[cfg(feature = "native")]
    pub fn outermost_rank(&self) -> Option<(usize, u8)> {
        self.outermost.map(|(rank, _)| rank)
    }

    /// Returns false if the script must stop.
    #[inline]
    pub fn pass(&mut self, mark: Mark, name: &str, call_level: usize) -> bool {
        if self.interruption.is_some() {
            return false;
        }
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
                self.interrupt(Interruption::TooDeep);
            }
        }
        if let Some((limit, in_use)) = self.budget.memory
            && self.growth.next_peak(in_use(), mark) > limit
        {
            self.interrupt(Interruption::OutOfMemory(limit));
        }
        self.interruption.is_none()
    }

    /// Looks at the clock, the memory and the host's requests. Returns false if the script must stop.
    pub fn check_limits(&mut self) -> bool {
        self.check_with_room_for(0)
    }

    /// As [`Self::check_limits`], at a mark.
    pub fn tick(&mut self) -> bool {
        self.last_tick = Instant::now();
        self.check_limits()
    }

    /// As [`Self::check_limits`], from within a built-in function that is about to allocate this much.
    pub fn check_in_call(&mut self, bytes: usize) -> bool {
        let may_go_on = self.check_with_room_for(bytes);
        self.blames_call |= !may_go_on && self.last_tick.elapsed() > LONG_CALL;
        may_go_on
    }

    fn check_with_room_for(&mut self, bytes: usize) -> bool {
        match self.budget.memory {
            _ if self.interruption.is_some() => {}
            Some((limit, in_use)) if in_use().saturating_add(bytes) > limit => {
                self.interrupt(Interruption::OutOfMemory(limit));
            }
            _ => self.check_time(),
        }
        self.interruption.is_none()
    }

    /// `owner` tells these variables from those of other calls. Returns false if the script must stop.
    pub fn check_nesting<'a>(&mut self, owner: u64, variables: impl Iterator<Item = &'a Dynamic>) -> bool {
        if self.nesting.finds_too_deep(owner, variables) {
            self.interrupt(Interruption::NestedTooDeep);
        }
        self.interruption.is_none()
    }

    /// Rhai makes an error that passes through `map` one that `try` can catch. With a tick due, the next step fails too.
    fn interrupt(&mut self, interruption: Interruption) {
        self.interruption = Some(interruption);
        self.tick_is_due.store(true, Relaxed);
    }

    fn check_time(&mut self) {
        let elapsed = self.started.elapsed();
        if elapsed >= self.period_ends {
            self.period_ends = elapsed + PERIOD;
            let outermost = self.outermost.take().map(|(_, mark)| mark);
            if elapsed >= STUCK_AFTER {
                // With no loop going round, it is the built-in functions that are slow.
                self.blamed = Some(outermost.unwrap_or(self.last_call()));
                self.control.set_stuck_at(self.program.sources.locate(self.culprit().position()));
            }
        }
        if self.control.stop.load(Relaxed) {
            self.interrupt(Interruption::Stopped);
        } else if self.blamed.is_some() && self.control.saved.load(Relaxed) {
            self.interrupt(Interruption::Saved);
        } else if let Some(limit) = self.budget.time.filter(|limit| elapsed > *limit) {
            self.interrupt(Interruption::OutOfTime(limit));
        }
    }
}
