//! The state of a run of machine code, the way into it, and the way back out to Rhai.

use super::values::{Arg, is_light};
use crate::script::bind::Fault;
use crate::script::native::plan::{Root, Site, Variable};
use crate::script::native::{Compiled, Native, UnitId};
use crate::script::run::{Mark, Outer, RhaiResult, Shared, Trace, locate_race};
use crate::script::value::apart;
use crate::script::{Context, Slot};
use rhai::{Caches, Dynamic, Engine, EvalAltResult, EvalContext, GlobalRuntimeState, Position, Scope};
use smallvec::SmallVec;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;

/// It takes the frame, the arguments, `this` and the place for the result, and returns false on an error.
pub type Entry = unsafe extern "C" fn(*mut Machine, *mut Dynamic, *mut Arg, *const This, *mut Dynamic) -> bool;

pub struct Code {
    pub entry: Entry,
    pub slots: usize,
    pub uses_this: bool,
    pub mark: Mark,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct This {
    pub content: *mut Dynamic,
    /// The shared cell that holds it, or else the same.
    pub outer: *mut Dynamic,
    /// The variable's item that it lies in, or else the same, or null if that is not known.
    pub item: *mut Dynamic,
}

impl This {
    pub const NONE: Self = Self::plain(null_mut());

    pub const fn plain(content: *mut Dynamic) -> Self {
        Self { content, outer: content, item: content }
    }
}

/// Machine code reads the first six fields.
#[repr(C)]
pub struct Machine<'a> {
    /// The call level, above a byte for the depth of a loop.
    pub rank: u64,
    /// A loop of a lower rank must visit the monitor at once, so that a stuck one can be named.
    pub wanted_rank: u64,
    /// By slot, the content of each global that has been found to exist and not to be locked.
    pub globals: *mut *mut Dynamic,
    /// Nothing borrows it while machine code runs, since a built-in function never runs a script.
    pub context: *mut Context,
    pub trace: &'a Trace,
    /// Whether the running frame may hold something that must be dropped when its function ends.
    pub frame_is_used: bool,
    pub may_be_full: bool,
    /// The bytes in use when it last looked.
    pub in_use: usize,
    pub this: This,
    /// The innermost of the calls that are under way, or null.
    activation: *const Activation,
    /// The tick at which their variables were last looked through.
    tick_seen: u64,
    pub error: Option<Box<EvalAltResult>>,
    panic: Option<Box<dyn Any + Send>>,
    /// Of the `with` blocks that are open.
    pub outers: Vec<Outer>,
    pub compiled: &'a Compiled,
    pub shared: &'a Shared,
    pub native: &'a Native,
    pub engine: &'a Engine,
    global: &'a mut GlobalRuntimeState,
    caches: Caches,
    scope: Scope<'static>,
    in_set_up: bool,
    /// As in the budget.
    pub memory: Option<(usize, fn() -> usize)>,
}

/// Where the values of one call lie.
struct Activation {
    slots: *const [Dynamic],
    args: *const [Arg],
    this: *const Dynamic,
    caller: *const Activation,
}

pub fn with_position(mut error: Box<EvalAltResult>, position: Position) -> Box<EvalAltResult> {
    if error.position().is_none() {
        error.set_position(position);
    }
    error
}

/// A cell's content, or null if it is locked. Only a call can change that, and it puts it back.
pub extern "C" fn open_cell(cell: &mut Dynamic) -> *mut Dynamic {
    cell.write_lock::<Dynamic>().map_or(null_mut(), |mut content| &raw mut *content)
}

impl Machine<'_> {
    /// Runs a unit that has code, on the parameters and `this` that Rhai has set up. `None` leaves it to Rhai.
    pub fn enter(
        native: &Native,
        compiled: &Compiled,
        id: UnitId,
        script: &mut EvalContext,
        shared: &Shared,
    ) -> Option<RhaiResult> {
        let unit = &compiled.units[id];
        let code = unit.code.get()?.as_ref()?;
        let parameters = script.scope().iter_raw().skip(script.scope().len() - unit.arity());
        let mut args: SmallVec<[Arg; 8]> = parameters.map(|(.., value)| Arg::of(value)).collect();
        let this = script.this_ptr_mut().map_or(This::NONE, |outer| {
            let content = open_cell(outer);
            This { content, item: if outer.is_shared() { null_mut() } else { content }, outer }
        });
        if !can_take(unit.captures, &mut args) || (code.uses_this && this.content.is_null()) {
            return None;
        }
        let mut globals: SmallVec<[*mut Dynamic; 32]> = smallvec::smallvec![null_mut(); compiled.units.slots];
        let mut machine = Machine {
            rank: (script.call_level() as u64) << 8,
            wanted_rank: u64::MAX,
            globals: globals.as_mut_ptr(),
            context: shared.context.as_ptr(),
            trace: &shared.trace,
            frame_is_used: false,
            may_be_full: false,
            in_use: usize::MAX,
            this,
            activation: std::ptr::null(),
            tick_seen: shared.ticks.get(),
            error: None,
            panic: None,
            outers: Vec::new(),
            compiled,
            shared,
            native,
            engine: script.engine(),
            global: script.global_runtime_state_mut(),
            caches: compiled.caches.borrow_mut().pop().unwrap_or_default(),
            scope: Scope::new(),
            memory: shared.context.borrow().memory,
            in_set_up: shared.context.borrow().in_set_up,
        };
        let mut result = Dynamic::UNIT;
        let finished = machine.run(id, code, &mut args, &this, &mut result);
        if let Some(panic) = machine.panic {
            resume_unwind(panic);
        }
        compiled.caches.borrow_mut().push(machine.caches);
        Some(machine.error.filter(|_| !finished).map_or(Ok(result), Err))
    }

    #[inline]
    fn run(&mut self, id: UnitId, code: &Code, args: &mut [Arg], this: &This, result: &mut Dynamic) -> bool {
        let spare = &self.compiled.units[id].spare_frames;
        let mut frame = spare.borrow_mut().pop().unwrap_or_else(|| vec![Dynamic::UNIT; code.slots].into());
        let (outer_is_used, outer_this) =
            (std::mem::take(&mut self.frame_is_used), std::mem::replace(&mut self.this, *this));
        let slots = &raw mut *frame;
        let args = &raw mut *args;
        let activation = Activation { slots, args, this: this.content, caller: self.activation };
        self.activation = &activation;
        // SAFETY: the code was made for this unit, with a frame of this size and this many arguments.
        let finished = unsafe { (code.entry)(self, slots.cast(), args.cast(), this, result) };
        self.activation = activation.caller;
        if self.frame_is_used {
            frame.iter_mut().filter(|slot| !is_light(slot)).for_each(|slot| drop(slot.take()));
        }
        (self.frame_is_used, self.this) = (self.frame_is_used || outer_is_used, outer_this);
        spare.borrow_mut().push(frame);
        finished
    }

    /// Calls a function as Rhai would, `levels` deeper. Returns false on an error.
    #[inline]
    pub fn call(
        &mut self,
        (id, code): (UnitId, &Code),
        args: &mut [Arg],
        this: &This,
        result: &mut Dynamic,
        levels: u64,
        position: Position,
    ) -> bool {
        let (unit, outer_rank) = (&self.compiled.units[id], self.rank);
        self.rank = outer_rank + (levels << 8);
        // The monitor also bounds recursion, and notes what a set-up has entered.
        let must_visit =
            self.shared.ticker.is_due() || self.rank < self.wanted_rank || self.rank >= 64 << 8 || self.in_set_up;
        let finished =
            (!must_visit || self.visit_monitor(code.mark, &unit.key)) && self.run(id, code, args, this, result);
        self.rank = outer_rank;
        if !finished {
            self.leave_function(unit.function().map_or("", |function| &function.name), position);
        }
        finished
    }

    #[cold]
    pub fn leave_function(&mut self, name: &str, position: Position) {
        self.error = self.error.take().map(|mut error| {
            if error.is_system_exception() || matches!(*error, EvalAltResult::Exit(..)) {
                error.set_position(position);
                return error;
            }
            EvalAltResult::ErrorInFunctionCall(name.to_owned(), String::new(), error, position).into()
        });
    }

    fn visit_monitor(&mut self, mark: Mark, name: &str) -> bool {
        let may_go_on = self.shared.monitor.borrow_mut().pass(mark, name, (self.rank >> 8) as usize);
        let may_go_on = may_go_on && (!self.shared.ticker.is_due() || self.shared.tick()) && self.check_nesting();
        self.wanted_rank = self
            .shared
            .monitor
            .borrow()
            .outermost_rank()
            .map_or(u64::MAX, |(level, depth)| (level as u64) << 8 | u64::from(depth));
        if !may_go_on {
            self.error = Some(EvalAltResult::ErrorTerminated(Dynamic::UNIT, mark.position()).into());
        }
        may_go_on
    }

    /// Looks through the variables of every call under way, once in each tick. Returns false if the script must stop.
    fn check_nesting(&mut self) -> bool {
        if std::mem::replace(&mut self.tick_seen, self.shared.ticks.get()) == self.tick_seen {
            return true;
        }
        let monitor = &mut *self.shared.monitor.borrow_mut();
        let mut next = self.activation;
        // SAFETY: each activation lies in the stack frame of a `run` that has not returned.
        while let Some(call) = unsafe { next.as_ref() } {
            // SAFETY: a call's frame, arguments and `this` outlive it, and each holds a value between operations.
            let (slots, args, this) = unsafe { (&*call.slots, &*call.args, call.this.as_ref()) };
            // An argument with a home may have been moved out of it, and freed since.
            let args = args.iter().filter(|arg| arg.home.is_null()).map(|arg| &*arg.view);
            if !monitor.check_nesting(call.slots.addr() as u64, slots.iter().chain(this).chain(args)) {
                return false;
            }
            next = call.caller;
        }
        true
    }

    /// Whether an operation should call [`Self::check`] first.
    #[inline]
    pub fn must_check(&self) -> bool {
        self.may_be_full || self.shared.ticker.is_due() || self.tick_seen != self.shared.ticks.get()
    }

    /// Between marks. Returns false if the script must stop.
    #[cold]
    pub fn check(&mut self, position: Position) -> bool {
        let is_within_limits = self.shared.monitor.borrow_mut().check_limits();
        let may_go_on = is_within_limits && self.check_nesting();
        self.may_be_full = !may_go_on;
        if !may_go_on {
            self.error = Some(EvalAltResult::ErrorTerminated(Dynamic::UNIT, position).into());
        }
        may_go_on
    }

    /// A panic must not unwind through machine code. It is held, and goes on from where Rhai called in.
    #[inline]
    pub fn guarded<T>(&mut self, on_panic: T, work: impl FnOnce(&mut Self) -> T) -> T {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            (self.panic, self.error) =
                (Some(panic), Some(EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into()));
            on_panic
        })
    }

    #[cold]
    pub fn fail(&mut self, Fault(message): Fault, position: Position) -> *const Dynamic {
        self.error = Some(EvalAltResult::ErrorRuntime(message.into(), position).into());
        std::ptr::null()
    }

    /// Has Rhai evaluate a site's piece of the tree.
    pub fn evaluate(
        &mut self,
        site: &Site,
        operands: impl Iterator<Item = Dynamic>,
        this: Option<&mut Dynamic>,
    ) -> RhaiResult {
        self.allocated();
        operands.for_each(|operand| _ = self.scope.push_dynamic("operand", operand));
        let outer_level = std::mem::replace(&mut self.global.level, (self.rank >> 8) as usize);
        let outer_allowed = self.native.allowed.replace(Some(site.callees.clone()));
        let result = EvalContext::new(self.engine, self.global, &mut self.caches, &mut self.scope, this)
            .eval_expression_tree(&(&site.fallback).into());
        self.native.allowed.set(outer_allowed);
        self.global.level = outer_level;
        self.scope.clear();
        result
    }

    /// Hands a whole operation to Rhai. `outer` is the subject's variable, if it has one in memory.
    #[cold]
    pub fn fall_back(
        &mut self,
        site: &Site,
        args: &mut [Arg],
        outer: *mut Dynamic,
        out: &mut Dynamic,
    ) -> *const Dynamic {
        let (subject, operands) = args.split_at_mut(site.has_subject.into());
        let keeps_cells = matches!(site.action, crate::script::native::plan::Action::Closure(_));
        let operands: SmallVec<[_; 4]> =
            operands.iter_mut().map(|arg| if keeps_cells { Dynamic::clone(&arg.view) } else { arg.take() }).collect();
        // SAFETY: `outer` is null or a variable of this frame or its caller's, which nothing else is using.
        let mut this = unsafe { outer.as_mut() }.or_else(|| subject.first_mut().map(Arg::place));
        this.take_if(|_| matches!(site.root, Some((Root::Global(_), _))));
        // A function that is given a constant gets a copy.
        let mut copy = this
            .take_if(|this| {
                this.is_read_only()
                    && site.call().is_some_and(|call| !call.is_method)
                    && !matches!(site.root, Some((Root::This, _)))
            })
            .cloned();
        match self.evaluate(site, operands.into_iter(), this.or(copy.as_mut())) {
            Ok(result) => {
                *out = if matches!(site.root, Some((Root::Global(_), _))) { apart(result) } else { result.flatten() };
                out
            }
            Err(mut error) => {
                if let (EvalAltResult::ErrorAssignmentToConstant(name, _), Some((Root::Local(_), written))) =
                    (&mut *error, &site.root)
                {
                    *name = written.to_string();
                }
                let is_local =
                    matches!(site.root, Some((Root::Local(_), _))) && site.call().is_some_and(|call| call.is_method);
                self.error = Some(if is_local { locate_race(error, site.fallback.start_position()) } else { error });
                std::ptr::null()
            }
        }
    }

    fn global(&mut self, slot: Slot, name: &str) -> RhaiResult<*mut Dynamic> {
        // The cell itself lives on among the globals.
        let content = open_cell(&mut self.shared.globals.borrow_mut().read(slot, name)?);
        // SAFETY: there is an entry for each slot of the program.
        unsafe { self.globals.add(slot.0).write(content) };
        Ok(content)
    }
}

/// Whether code can be given these arguments: only a closure's captures may be cells, and they must be free.
#[inline]
pub fn can_take(captures: usize, args: &mut [Arg]) -> bool {
    args.iter_mut().enumerate().all(|(at, arg)| {
        if at < captures { arg.view.is_shared() && !arg.view.is_locked() } else { !arg.view.is_shared() }
    })
}

/// Null on an error.
pub extern "C" fn find_global(machine: &mut Machine, variable: &Variable) -> *mut Dynamic {
    let Root::Global(slot) = variable.root else { return null_mut() };
    let found = machine.global(slot, &variable.name);
    found.map_err(|error| machine.error = Some(with_position(error, variable.position))).unwrap_or(null_mut())
}

pub extern "C" fn pass_mark(machine: &mut Machine, mark: &Mark) -> bool {
    machine.visit_monitor(*mark, "")
}
