//! Sets Rhai up for sketches.

use super::globals::Globals;
use super::monitor::Monitor;
use super::nesting::is_nested_too_deep;
use super::with::with_block;
use super::{Interruption, Mark};
use super::{LOAN, LOCATED, Loan, Lookup, MAX_CALL_DEPTH, RhaiResult, dispatch, locate_race};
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
const MARKS_PER_SEARCH: u16 = 4_096;

/// What Rhai's callbacks share with the runtime.
pub struct Shared {
    pub context: Rc<RefCell<Context>>,
    pub globals: RefCell<Globals>,
    pub monitor: RefCell<Monitor>,
    pub receiver: Cell<Dynamic>,
    pub raised: Cell<Option<Box<EvalAltResult>>>,
    pub native: Option<Native>,
    /// Counts on from frame to frame, since a value can grow a little in each.
    pub marks: Cell<u16>,
    pub trace: std::sync::Arc<super::Trace>,
}

impl Shared {
    /// Looks through the top-level variables and these. Returns false if the script must stop.
    #[cold]
    pub fn check_nesting<'a>(&self, mut locals: impl Iterator<Item = &'a Dynamic>) -> bool {
        let is_too_deep = locals.any(is_nested_too_deep) || self.globals.borrow().cells.iter().any(is_nested_too_deep);
        if is_too_deep {
            self.monitor.borrow_mut().interruption = Some(Interruption::NestedTooDeep);
        }
        !is_too_deep
    }

    /// Returns false if the script must stop.
    #[inline]
    fn pass(&self, mark: Mark, name: &str, script: &EvalContext) -> bool {
        self.marks.update(|marks| marks.wrapping_add(1));
        let may_go_on = self.monitor.borrow_mut().pass(mark, name, script.call_level());
        let locals = || script.scope().iter_raw().map(|(.., value)| value).chain(script.this_ptr());
        may_go_on && (!self.marks.get().is_multiple_of(MARKS_PER_SEARCH) || self.check_nesting(locals()))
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
    engine.register_global_module(module.into());
    for (rust_name, name) in api::types() {
        engine.register_type_with_name_raw(rust_name, name);
    }
    register_printing(engine, &shared.context);
    dispatch::register(engine, &shared.context, shared.monitor.borrow().budget);

    // A few lines with no loop can double a value again and again, so marks alone would not do.
    if let Some((limit, in_use)) = shared.monitor.borrow().budget.memory {
        let shared = shared.clone();
        engine.on_progress(move |_| {
            (in_use() > limit && !shared.monitor.borrow_mut().check_memory()).then_some(Dynamic::UNIT)
        });
    }

    let [for_lookups, for_loans, for_blocks] = [(); 3].map(|()| shared.clone());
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
