//! Sets Rhai up for sketches.

use super::globals::Globals;
use super::monitor::Monitor;
use super::with::with_block;
use super::{LOAN, LOCATED, Loan, Lookup, MAX_CALL_DEPTH, RhaiResult, dispatch, locate_race};
use super::{Mark, Ticker, formatting, predicates, sorting, switch, whole_floats};
use crate::canvas::{Camera, DataBuffer};
use crate::geometry::array::NumArray;
use crate::geometry::{Color, Matrix};
use crate::script::api::{self, FboHandle, ImageHandle, MeshHandle, VboHandle};
use crate::script::compile::Builtins;
use crate::script::input::Mouse;
use crate::script::native::Native;
use crate::script::{Clock, Context};
use glam::{DVec2, DVec3};
use rhai::{Dynamic, Engine, EvalAltResult, EvalContext, Module, OptimizationLevel, Position};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

const MAX_EXPRESSION_DEPTH: usize = 1_000;

/// What Rhai's callbacks share with the runtime.
pub struct Shared {
    pub context: Rc<RefCell<Context>>,
    pub globals: RefCell<Globals>,
    pub monitor: RefCell<Monitor>,
    pub receiver: Cell<Dynamic>,
    pub raised: Cell<Option<Box<EvalAltResult>>>,
    pub native: Option<Native>,
    pub ticker: Ticker,
    /// Goes up each time that a tick is seen to. Each call that is under way then looks through its own variables.
    pub ticks: Cell<u64>,
    /// By call level, the tick at which the interpreter last did that.
    pub ticks_seen: RefCell<Vec<u64>>,
    pub trace: std::sync::Arc<super::Trace>,
}

impl Shared {
    /// At a mark, once the ticker is due. Returns false if the script must stop.
    #[cold]
    pub fn tick(&self) -> bool {
        self.ticker.wind();
        self.ticks.update(|ticks| ticks + 1);
        let monitor = &mut *self.monitor.borrow_mut();
        monitor.tick() && monitor.check_nesting(u64::MAX, self.globals.borrow().cells.iter())
    }

    /// Returns false if the script must stop.
    #[inline]
    fn pass(&self, mark: Mark, name: &str, script: &EvalContext) -> bool {
        let level = script.call_level();
        let may_go_on = self.monitor.borrow_mut().pass(mark, name, level);
        may_go_on
            && (!self.ticker.is_due() || self.tick())
            && (self.ticks_seen.borrow().get(level) == Some(&self.ticks.get()) || self.check_locals(script))
    }

    #[cold]
    fn check_locals(&self, script: &EvalContext) -> bool {
        let level = script.call_level();
        let seen = &mut *self.ticks_seen.borrow_mut();
        seen.resize(seen.len().max(level + 1), 0);
        seen[level] = self.ticks.get();
        let locals = script.this_ptr().into_iter().chain(script.scope().iter_raw().map(|(.., value)| value));
        self.monitor.borrow_mut().check_nesting(level as u64, locals)
    }

    #[inline]
    fn look_up(&self, lookup: Lookup, name: &str, script: &mut EvalContext) -> RhaiResult {
        match lookup {
            Lookup::Global(slot) => self.globals.borrow_mut().read(slot, name),
            Lookup::Line(line) => {
                self.trace.note(line, script.call_level());
                Ok(Dynamic::UNIT)
            }
            Lookup::Receiver => Ok(self.receiver.take()),
            Lookup::Raised => self.raised.take().map_or(Ok(Dynamic::UNIT), Err),
            Lookup::Mark(mark) if self.pass(mark, name, script) => {
                // Machine code runs the whole function, and the interpreter is told to return its result.
                match self
                    .native
                    .as_ref()
                    .filter(|_| mark.loop_depth == 0)
                    .and_then(|native| native.function(name, script, self))
                {
                    Some(result) => Err(EvalAltResult::Return(result?, Position::NONE).into()),
                    None => Ok(Dynamic::UNIT),
                }
            }
            // No `catch` can stop this error. The monitor keeps the reason and the line.
            Lookup::Mark(_) => Err(EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into()),
        }
    }
}

pub fn prepare(engine: &mut Engine, shared: &Rc<Shared>) -> Builtins {
    let builtins = Builtins::new(engine, &mut shared.context.borrow_mut());
    engine
        // Lowering needs the tree as it was written.
        .set_optimization_level(OptimizationLevel::None)
        .set_fail_on_invalid_map_property(true)
        // Rhai's own defaults differ between debug and release builds. The monitor stops recursion first.
        .set_max_call_levels(MAX_CALL_DEPTH + 50)
        .set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH)
        // Code made at run time would bypass lowering.
        .disable_symbol("eval");

    let mut module = Module::new();
    api::declarations().for_each(|declaration| declaration.register(&mut module, &shared.context));
    module.set_iter(std::any::TypeId::of::<NumArray>(), |array| {
        Box::new(array.cast::<NumArray>().into_items().map(Into::into))
    });
    formatting::register(&mut module);
    sorting::register(&mut module);
    predicates::register(&mut module);
    engine.register_global_module(module.into());
    for (rust_name, name) in api::types() {
        engine.register_type_with_name_raw(rust_name, name);
    }
    register_printing(engine, &shared.context);
    dispatch::register(engine, &shared.context, shared.monitor.borrow().budget);
    whole_floats::register(engine);

    // A few lines with no loop can double a value again and again, or be slow, so marks alone would not do.
    let watched = shared.clone();
    let memory = shared.monitor.borrow().budget.memory;
    engine.on_progress(move |_| {
        let is_due = watched.ticker.is_due() || memory.is_some_and(|(limit, in_use)| in_use() > limit);
        (is_due && !watched.monitor.borrow_mut().check_limits()).then_some(Dynamic::UNIT)
    });

    let [for_lookups, for_loans, for_cases, for_blocks] = [(); 4].map(|()| shared.clone());
    engine.on_var(move |name, index, mut context| match Lookup::from_index(index) {
        None => Ok(None),
        Some(lookup) => for_lookups.look_up(lookup, name, &mut context).map(Some),
    });
    engine
        .register_custom_syntax_handler(LOAN, false, move |context, inputs, plan| {
            plan.clone_cast::<Loan>().run(context, inputs, &for_loans.receiver)
        })
        .and_then(|engine| {
            engine.register_custom_syntax_handler(LOCATED, false, |context, inputs, _| {
                context.eval_expression_tree(&inputs[0]).map_err(|error| locate_race(error, inputs[0].start_position()))
            })
        })
        .and_then(|engine| {
            engine.register_custom_syntax_handler(switch::AS_WRITTEN, false, move |context, inputs, _| {
                switch::as_written(context, inputs, &for_cases.receiver)
            })
        })
        .expect("a handler alone is always accepted");
    engine
        .register_custom_syntax(["with", "$expr$", "$block$"], false, move |context, inputs| {
            with_block(context, inputs, &for_blocks.context)
        })
        .expect("`with` is reserved, so it is free for custom syntax");
    builtins
}

fn register_printing(engine: &mut Engine, context: &Rc<RefCell<Context>>) {
    fn printable<T: Clone + 'static>(engine: &mut Engine, text: fn(&mut T) -> String) {
        // Rhai's `print` and `debug` fall back on these two.
        engine.register_fn("to_string", text).register_fn("to_debug", text);
    }
    printable(engine, |Color(c): &mut Color| format!("Color({}, {}, {}, {})", c.x, c.y, c.z, c.w));
    printable(engine, |array: &mut NumArray| array.to_string());
    printable(engine, |v: &mut DVec2| format!("vec2({}, {})", v.x, v.y));
    printable(engine, |v: &mut DVec3| format!("vec3({}, {}, {})", v.x, v.y, v.z));
    printable(engine, |MeshHandle(mesh): &mut MeshHandle| mesh.to_string());
    printable(engine, |VboHandle(vbo): &mut VboHandle| vbo.to_string());
    printable(engine, |ImageHandle(image): &mut ImageHandle| format!("Image({}, {})", image.size().x, image.size().y));
    printable(engine, |FboHandle(fbo): &mut FboHandle| format!("Fbo({}, {})", fbo.size().x, fbo.size().y));
    printable(engine, |matrix: &mut Matrix| {
        matrix.rows().to_string().replacen("array", &format!("mat{}", matrix.side()), 1)
    });
    printable(engine, |buffer: &mut DataBuffer| format!("Buffer({} items)", buffer.items()));
    printable(engine, |camera: &mut Camera| format!("Camera(eye {}, target {})", camera.eye, camera.target));
    printable(engine, |clock: &mut Clock| format!("clock(frame {}, time {})", clock.frame, clock.time));
    printable(engine, |mouse: &mut Mouse| format!("mouse({}, {})", mouse.position.x, mouse.position.y));

    let (for_print, for_debug) = (context.clone(), context.clone());
    engine.on_print(move |text| for_print.borrow_mut().outputs.print(text));
    engine.on_debug(move |text, _, _| for_debug.borrow_mut().outputs.print(text));
}
