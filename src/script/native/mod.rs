//! Compiles hot functions to machine code with Cranelift.
//!
//! Values stay Rhai's own, and Rhai stays the judge of what a script means. Machine code takes the
//! common cases of each operation, and hands any other to Rhai with its operands worked out.

#[cfg(test)]
mod agreement;
mod compiled;
mod emit;
mod layout;
mod plan;
mod small;
mod support;
mod units;

use super::Program;
use super::compile::Statement;
use super::run::{RhaiResult, Shared, Ticker};
use compiled::Compiled;
use emit::Backend;
use foldhash::HashSet;
use layout::Layout;
use plan::{Callees, Table};
use rhai::{Dynamic, Engine, EvalAltResult, EvalContext, Position};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::time::Duration;
use support::Machine;
use units::{UnitId, Units};

/// Before any frame has run, and at most.
const BUSY: [Duration; 2] = [Duration::from_millis(5), Duration::from_millis(30)];

pub struct Native {
    layout: Layout,
    table: OnceCell<Rc<Table>>,
    host_names: HashSet<String>,
    /// The installed program's comes last. A reload goes back and forth between two.
    programs: RefCell<Vec<Rc<Compiled>>>,
    /// While Rhai does an operation for machine code, the functions that the plan allows it to run.
    allowed: Cell<Option<Rc<Callees>>>,
    /// How long recent frames have run for.
    busy: Cell<Duration>,
    is_eager: bool,
}

impl Native {
    /// `None` where there can be no machine code.
    pub fn new(is_eager: bool) -> Option<Self> {
        let (table, host_names, programs, allowed) = Default::default();
        Some(Self { layout: Layout::probe()?, table, host_names, programs, allowed, busy: BUSY[0].into(), is_eager })
    }

    pub fn with_host_functions(self, host_names: HashSet<String>) -> Self {
        Self { host_names, ..self }
    }

    /// Before a set-up or a frame.
    pub fn start(&self, program: &Rc<Program>, engine: &Engine, ticker: &Ticker) {
        let programs = &mut *self.programs.borrow_mut();
        programs.retain(|compiled| compiled.units.program.strong_count() > 0);
        let known = programs.iter().position(|compiled| compiled.units.program.as_ptr() == Rc::as_ptr(program));
        let compiled = known.map(|at| programs.remove(at)).or_else(|| {
            let units = Units::new(
                program,
                self.table.get_or_init(|| Table::new(engine, self.host_names.clone()).into()).clone(),
            );
            let backend = Backend::new(self.layout, ticker.flag.clone())?;
            Some(Compiled::new(units, backend, self.busy.get(), self.is_eager).into())
        });
        programs.extend(compiled.inspect(|compiled| compiled.start_frame(self.busy.get())));
        self.allowed.set(None);
    }

    /// After a set-up or a frame.
    pub fn finish(&self) {
        if let Some(latest) = self.current().and_then(|compiled| compiled.finish_frame()) {
            self.busy.update(|before| (before * 3 / 4).max(latest).min(BUSY[1]));
        }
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
        compiled.code(Units::statement(index), 1)?;
        Machine::enter(self, &compiled, Units::statement(index), script, shared)
    }

    /// Runs the function that the interpreter has just entered, unless it is left to that.
    pub fn function(&self, key: &str, script: &mut EvalContext, shared: &Shared) -> Option<RhaiResult<Dynamic>> {
        let compiled = self.current()?;
        let id = compiled.units.with_key(key)?;
        let allowed = self.allowed.take();
        let is_counted = allowed.as_ref().is_none_or(|allowed| compiled.units.is_counted(allowed, id));
        self.allowed.set(allowed);
        if !is_counted {
            return Some(Err(uncounted_call(Position::NONE)));
        }
        compiled.code(id, 1)?;
        Machine::enter(self, &compiled, id, script, shared)
    }
}

/// Machine code may hold views of the values that such a function would change, so it is not run.
fn uncounted_call(position: Position) -> Box<EvalAltResult> {
    let text = "this runs a closure that was put in its map by a way that machine code cannot follow\n\
        Write its key out where you store it, as in `button.click = || ...`.";
    EvalAltResult::ErrorRuntime(text.into(), position).into()
}
