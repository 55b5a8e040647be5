use super::engine::{self, Shared};
use super::globals::Globals;
use super::host::{Extension, HostFunctions};
use super::monitor::Monitor;
use super::summary::summary;
use super::{Budget, Cells, Control, Interruption, RhaiResult, Sampler, Ticker};
use crate::checkpoint::Watch;
use crate::script::compile::Compiler;
use crate::script::costs::{Costs, Profile};
use crate::script::{Context, Diagnostic, Event, Files, Native, Program, explain};
use foldhash::HashSet;
use rhai::{Caches, Dynamic, Engine, EvalAltResult, EvalContext, ImmutableString, Scope};
use std::cell::{RefCell, RefMut};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

/// Why a set-up or a frame did not finish.
#[derive(Debug)]
pub struct Failure {
    pub diagnostic: Diagnostic,
    pub interruption: Option<Interruption>,
    pub cause: Cause,
}

/// What an error says about the values that the code ran on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// A name that exists nowhere, or a wrong number of arguments, so it would fail on any values.
    UnknownName,
    /// A map lacks a key that the sketch gives to some map.
    MissingKey,
    Other,
}

pub struct Runtime {
    engine: Engine,
    compiler: Compiler,
    shared: Rc<Shared>,
    /// Rhai's record of which function each call resolves to. It holds for one program.
    caches: Caches,
    /// While frames are timed by line.
    profile: Option<Profile>,
}

impl Runtime {
    pub fn new(
        mut context: Context,
        control: Arc<Control>,
        budget: Budget,
        native: Option<Native>,
        extension: Option<Extension>,
    ) -> Self {
        let mut engine = Engine::new();
        let host = HostFunctions::register(extension, &mut engine);
        let native = native.filter(|_| !host.replaces_any).map(|native| native.with_host_functions(host.names));
        context.memory = budget.memory;
        let ticker = Ticker::new();
        let monitor = Monitor::new(control, budget, context.call_line.clone(), &ticker);
        let shared = Rc::new(Shared {
            context: Rc::new(RefCell::new(context)),
            globals: RefCell::default(),
            monitor: RefCell::new(monitor),
            receiver: Default::default(),
            raised: Default::default(),
            native,
            ticker,
            ticks: Default::default(),
            ticks_seen: Default::default(),
            trace: Arc::default(),
        });
        let builtins = engine::prepare(&mut engine, &shared);
        Self { engine, compiler: Compiler::new(builtins), shared, caches: Caches::new(), profile: None }
    }

    pub fn context(&self) -> RefMut<'_, Context> {
        self.shared.context.borrow_mut()
    }

    pub fn globals(&self) -> RefMut<'_, Globals> {
        self.shared.globals.borrow_mut()
    }

    pub fn native_functions(&self) -> Vec<String> {
        self.shared.native.as_ref().map(Native::names).unwrap_or_default()
    }

    pub fn compile(&mut self, files: &mut dyn Files, path: &Path, previous: &Program) -> Result<Program, Diagnostic> {
        self.compiler.compile(&self.engine, files, path, previous)
    }

    pub fn install(&mut self, program: &Rc<Program>, cells: Cells) {
        self.context().program = program.clone();
        self.globals().cells = cells;
        self.caches = Caches::new();
    }

    /// Before a frame. With `is_timed`, it runs as a copy of the program that notes each line.
    pub fn time_lines(&mut self, is_timed: bool) {
        let wanted = is_timed.then(|| self.context().program.clone());
        if self.profile.as_ref().map(|profile| Rc::as_ptr(&profile.of)) != wanted.as_ref().map(Rc::as_ptr) {
            self.profile = wanted.map(|program| Profile::new(program, Sampler::start(self.shared.trace.clone())));
            self.caches = Caches::new();
        }
        *self.context().canvas.blame() = is_timed.then(Default::default);
    }

    /// After a frame that took this long. Now and then it gives the latest figures.
    pub fn costs(&mut self, time: std::time::Duration) -> Option<Costs> {
        let blame = self.context().canvas.blame().take()?;
        self.profile.as_mut()?.add_frame(time, blame)
    }

    /// Each top-level variable's name, and its value in brief.
    pub fn variables(&mut self, most: usize) -> Vec<(String, String)> {
        let (program, cells) = (self.context().program.clone(), self.globals().cells.clone());
        let (mut global, mut scope) = (self.engine.new_global_runtime_state(), Scope::new());
        let mut script = EvalContext::new(&self.engine, &mut global, &mut self.caches, &mut scope, None);
        let row = |(slot, name): &(_, String)| Some((name.clone(), summary(cells.get(*slot)?, &mut script, 0)));
        program.variables.iter().filter_map(row).take(most).collect()
    }

    /// Runs the top level and `setup`, and returns the functions that they entered.
    pub fn set_up(&mut self) -> Result<HashSet<ImmutableString>, Failure> {
        self.context().in_set_up = true;
        self.shared.monitor.borrow_mut().entered = Some(HashSet::default());
        let result = self.run(|script, shared, program| {
            let mut returned_from = Vec::new();
            for (index, statement) in program.statements.iter().enumerate() {
                if returned_from.contains(&statement.file) {
                    continue;
                }
                shared.monitor.borrow_mut().start_statement(statement.code.start_position());
                shared.context.borrow_mut().random.switch_stream(statement.random_stream);
                let compiled =
                    shared.native.as_ref().and_then(|native| native.statement(index, statement, script, shared));
                match compiled.unwrap_or_else(|| script.eval_expression_tree(&(&statement.code).into())) {
                    Ok(value) => {
                        if let Some(slot) = statement.defines {
                            let value =
                                if statement.constant { value.flatten().into_read_only() } else { value.flatten() };
                            shared.globals.borrow_mut().cells.set(slot, value);
                        }
                    }
                    Err(error) if matches!(*error, EvalAltResult::Return(..)) => returned_from.push(statement.file),
                    Err(error) => return Err(error),
                }
            }
            shared.context.borrow_mut().random.switch_stream(None);
            callback(script, program, "setup", None)
        });
        self.context().in_set_up = false;
        if self.profile.is_some() {
            // They hold the functions that the set-up called, which are not the timed ones.
            self.caches = Caches::new();
        }
        let entered = self.shared.monitor.borrow_mut().entered.take();
        result.map(|()| entered.unwrap_or_default())
    }

    /// Calls `resized` if asked to, the callbacks for `events`, then `update` and `draw`.
    pub fn frame(&mut self, resized: bool, events: &[Event]) -> Result<(), Failure> {
        let mut events = events.iter();
        let result = self.run(|script, shared, program| {
            if resized {
                callback(script, program, "resized", None)?;
            }
            for event in &mut events {
                let wanted = shared.context.borrow_mut().input.apply(*event);
                if let Some((name, argument)) = wanted {
                    callback(script, program, name, argument)?;
                }
            }
            callback(script, program, "update", None)?;
            callback(script, program, "draw", None)
        });
        // After an error, a key that was let go must still not stay down.
        events.for_each(|event| drop(self.context().input.apply(*event)));
        result
    }

    /// As [`Context::refresh_assets`], within the same limits as a frame.
    pub fn refresh_assets(&mut self) -> (bool, Option<Diagnostic>) {
        let program = self.context().program.clone();
        let _watch = self.start_watching(&program);
        let (changed, fault) = self.context().refresh_assets();
        let monitor = &mut *self.shared.monitor.borrow_mut();
        monitor.finish();
        (changed, monitor.interruption.map(explain::interrupted_loading).or(fault))
    }

    fn start_watching(&self, program: &Rc<Program>) -> Watch {
        self.shared.monitor.borrow_mut().start(program.clone());
        let shared = self.shared.clone();
        Watch::start(Rc::new(move |bytes| shared.monitor.borrow_mut().check_in_call(bytes)))
    }

    fn run(&mut self, body: impl FnOnce(&mut EvalContext, &Shared, &Program) -> RhaiResult<()>) -> Result<(), Failure> {
        let timed = self.profile.as_ref().filter(|_| !self.context().in_set_up);
        let program = timed.map_or_else(|| self.context().program.clone(), |profile| profile.timed.program.clone());
        let _watch = self.start_watching(&program);
        self.shared.native.iter().for_each(|native| native.start(&program, &self.engine, &self.shared.ticker));
        let mut global = self.engine.new_global_runtime_state();
        global.lib.push(program.functions.clone());
        let mut scope = Scope::new();
        let mut script = EvalContext::new(&self.engine, &mut global, &mut self.caches, &mut scope, None);
        // Rhai panics on some uses of a value that is locked, and no sketch may take its host down.
        let outcome = catch_unwind(AssertUnwindSafe(|| body(&mut script, &self.shared, &program)));

        self.shared.trace.clear();
        let mut monitor = self.shared.monitor.borrow_mut();
        monitor.finish();
        self.shared.native.iter().for_each(Native::finish);
        let near = monitor.culprit().position();
        let cause = match &outcome {
            Ok(Err(error)) => explain::cause(error.unwrap_inner(), &program, &self.compiler.builtins),
            _ => Cause::Other,
        };
        let diagnostic = match (outcome, monitor.interruption) {
            // Outside a loop, the step that took the memory says more than the start of its function.
            (Ok(Err(error)), Some(full @ Interruption::OutOfMemory(_))) if monitor.culprit().loop_depth == 0 => {
                let at = Some(error.unwrap_inner().position()).filter(|at| !at.is_none());
                explain::interrupted(full, program.sources.locate(at.unwrap_or(near)))
            }
            (_, Some(interruption)) if monitor.blames_call() => {
                explain::interrupted_call(interruption, program.sources.locate(near))
            }
            (_, Some(interruption)) => explain::interrupted(interruption, program.sources.locate(near)),
            (Ok(Ok(())), _) => return Ok(()),
            (Ok(Err(error)), _) if matches!(*error, EvalAltResult::Exit(..)) => return Ok(()),
            (Ok(Err(error)), _) => {
                let diagnostic = explain::runtime(&error, near, &program, &self.compiler.builtins);
                match self.shared.context.borrow_mut().fault_in_shader.take() {
                    Some(inner) if inner.message == diagnostic.message && inner.location.is_some() => inner,
                    _ => diagnostic,
                }
            }
            (Err(_), _) => {
                self.caches = Caches::new();
                explain::panicked(program.sources.locate(near))
            }
        };
        Err(Failure { diagnostic, interruption: monitor.interruption, cause })
    }
}

/// Calls the function if the sketch has it, with the argument if it takes one.
fn callback(script: &mut EvalContext, program: &Program, name: &str, argument: Option<Dynamic>) -> RhaiResult<()> {
    let mut argument = argument.filter(|_| program.has_callback(name, 1));
    if argument.is_some() || program.has_callback(name, 0) {
        drop(script.call_fn_raw(name, false, false, argument.as_mut().as_mut_slice())?);
    }
    Ok(())
}
