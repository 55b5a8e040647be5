//! Compiles hot functions to machine code with Cranelift.
//!
//! Values stay Rhai's own, and Rhai stays the judge of what a script means. Machine code takes the
//! common cases of each operation, and hands any other to Rhai with its operands worked out.

#[cfg(test)]
mod agreement;
mod emit;
mod layout;
mod plan;
mod small;
mod support;
mod ticks;
mod units;

use super::Program;
use super::compile::Statement;
use super::run::{RhaiResult, Shared};
use emit::Backend;
use layout::Layout;
use plan::Table;
use rhai::{Caches, Dynamic, Engine, EvalContext};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};
use support::Machine;
use ticks::Ticker;
use units::{UnitId, Units};

/// A function with no loop is compiled once it has been called this often.
const HOT_CALLS: u32 = 50;
/// The time that one frame may spend compiling, besides half of what it has taken so far.
const ALLOWANCE: Duration = Duration::from_millis(12);

/// One program's code, which is freed with it.
pub struct Compiled {
    units: Units,
    backend: RefCell<Backend>,
    /// For the pieces that are handed to Rhai: one for each way in from it that is under way.
    caches: RefCell<Vec<Caches>>,
    standard: OnceCell<rhai::GlobalRuntimeState>,
    began: Cell<Instant>,
    spent: Cell<Duration>,
    /// The tests compile all that they can.
    is_eager: bool,
}

impl Compiled {
    /// Counts a call, and compiles the function if it has become worth it. `must` skips that question.
    #[inline]
    fn code(&self, id: UnitId, must: bool, level: usize) -> Option<&support::Code> {
        match self.units[id].code.get() {
            Some(code) => code.as_ref(),
            None => self.consider(id, must, level),
        }
    }

    fn consider(&self, id: UnitId, must: bool, level: usize) -> Option<&support::Code> {
        let unit = &self.units[id];
        let calls = unit.interpreted_calls.replace(unit.interpreted_calls.get().saturating_add(1));
        let loops = || unit.has_loop && self.units.plan(id).is_none_or(|plan| plan.loops);
        // A callback or a top-level statement gets no second chance to be quick.
        let has_time = || {
            level <= 1 || self.spent.get() < ALLOWANCE + self.began.get().elapsed().saturating_sub(self.spent.get()) / 2
        };
        if !(must || self.is_eager || ((calls >= HOT_CALLS || loops()) && has_time())) {
            return None;
        }
        let began = Instant::now();
        let code = unit.code.get_or_init(|| self.backend.borrow_mut().compile(&self.units, id));
        self.spent.set(self.spent.get() + began.elapsed());
        code.as_ref()
    }
}

pub struct Native {
    layout: Layout,
    ticker: Ticker,
    table: OnceCell<Rc<Table>>,
    /// The installed program's comes last. A reload goes back and forth between two.
    programs: RefCell<Vec<Rc<Compiled>>>,
    /// Set while Rhai does something that is not meant to run any script.
    sealed: Cell<bool>,
    is_eager: bool,
}

impl Native {
    /// `None` where there can be no machine code.
    pub fn new(is_eager: bool) -> Option<Self> {
        let (table, programs, sealed) = Default::default();
        Some(Self { layout: Layout::probe()?, ticker: Ticker::new()?, table, programs, sealed, is_eager })
    }

    /// Before a set-up or a frame.
    pub fn start(&self, program: &Rc<Program>, engine: &Engine) {
        let programs = &mut *self.programs.borrow_mut();
        programs.retain(|compiled| compiled.units.program.strong_count() > 0);
        let known = programs.iter().position(|compiled| compiled.units.program.as_ptr() == Rc::as_ptr(program));
        let compiled = known.map(|at| programs.remove(at)).or_else(|| {
            let units = Units::new(program, self.table.get_or_init(|| Table::new(engine).into()).clone());
            let (backend, (caches, standard, spent)) =
                (Backend::new(self.layout, self.ticker.is_due.clone())?.into(), Default::default());
            Some(Rc::new(Compiled {
                units,
                backend,
                caches,
                standard,
                began: Instant::now().into(),
                spent,
                is_eager: self.is_eager,
            }))
        });
        programs.extend(compiled.inspect(|compiled| {
            compiled.began.set(Instant::now());
            compiled.spent.take();
        }));
        self.sealed.set(false);
    }

    fn current(&self) -> Option<Rc<Compiled>> {
        self.programs.borrow().last().cloned()
    }

    /// The functions of the program that last ran that are machine code, as the sketch names them.
    pub fn names(&self) -> Vec<String> {
        let Some((compiled, program)) =
            self.current().and_then(|compiled| Some((compiled.clone(), compiled.units.program.upgrade()?)))
        else {
            return Vec::new();
        };
        let native = compiled.units.iter().filter(|unit| matches!(unit.code.get(), Some(Some(_))));
        native.filter_map(|unit| Some(program.label_of(unit.function()?))).collect()
    }

    /// Runs a top-level statement, unless it is left to the interpreter.
    pub fn statement(
        &self,
        index: usize,
        statement: &Statement,
        script: &mut EvalContext,
        shared: &Shared,
    ) -> Option<RhaiResult> {
        let compiled = self.current().filter(|_| statement.has_loop || statement.defines.is_none())?;
        compiled.code(Units::statement(index), false, 0)?;
        Machine::enter(self, &compiled, Units::statement(index), script, shared)
    }

    /// Runs the function that the interpreter has just entered, unless it is left to that.
    pub fn function(&self, key: &str, script: &mut EvalContext, shared: &Shared) -> Option<RhaiResult<Dynamic>> {
        if self.sealed.get() {
            return Some(Err(rhai::EvalAltResult::ErrorDataRace(String::new(), rhai::Position::NONE).into()));
        }
        let compiled = self.current()?;
        let id = compiled.units.with_key(key)?;
        compiled.code(id, false, script.call_level())?;
        Machine::enter(self, &compiled, id, script, shared)
    }
}
