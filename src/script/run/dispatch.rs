//! Functions that stand in front of Rhai's own, to choose between them or to check their arguments.

use super::{Budget, RhaiResult};
use crate::script::Context;
use crate::script::bind::{Fault, number};
use rhai::{Dynamic, Engine, EvalAltResult, NativeCallContext};
use std::any::TypeId;
use std::cell::RefCell;
use std::rc::Rc;

/// Lowering points a call here, by its hash alone, when both a built-in type and the script have
/// a method of that name. The call keeps its name.
pub const EITHER_METHOD: &str = "$either";
/// The same, for calls that allocate as much as they are told to.
pub const SIZE_CHECKED: &str = "$sized";

const MOST_ARGUMENTS: usize = 8;
const MAX_ITEMS: f64 = 50_000_000.0;

pub fn register(engine: &mut Engine, context: &Rc<RefCell<Context>>, budget: Budget) {
    let any = |count| vec![TypeId::of::<Dynamic>(); count];
    for count in 0..=MOST_ARGUMENTS {
        let context = context.clone();
        engine.register_raw_fn(EITHER_METHOD, any(count), move |call, args| either_method(&call, args, &context));
        engine.register_raw_fn(SIZE_CHECKED, any(count), move |call, args| size_checked(&call, args, budget));
    }
    engine.register_raw_fn("range", any(3), |call, args| stepped_range(&call, args));
    for seconds in [TypeId::of::<i64>(), TypeId::of::<f64>()] {
        engine.register_raw_fn("sleep", [seconds], |_, _| -> RhaiResult {
            Err("`sleep` would freeze the picture\nTo wait, compare `clock.time` with the time that you are waiting for.".into())
        });
    }
}

/// Maps are the script's own objects, so for them the script's method comes first.
fn either_method(call: &NativeCallContext, args: &mut [&mut Dynamic], context: &RefCell<Context>) -> RhaiResult {
    let name = call.fn_name();
    if !args[0].is_map() {
        match call.call_native_fn_raw(name, true, args) {
            Err(error) if matches!(*error, EvalAltResult::ErrorFunctionNotFound(..)) => {}
            result => return result,
        }
    }
    let linked = context.borrow().program.method_at(call.call_position(), name, args.len() - 1);
    call.call_fn_raw(linked.as_deref().unwrap_or(name), true, true, args)
}

/// `list.pad(size, item)`, `text.pad(size, item)` and `blob(size)`.
fn size_checked(call: &NativeCallContext, args: &mut [&mut Dynamic], budget: Budget) -> RhaiResult {
    let name = call.fn_name();
    let at = usize::from(name == "pad");
    if let Some(size) = args.get(at).and_then(|size| number(size)) {
        if size > MAX_ITEMS {
            return Err(format!("`{name}` can make at most {MAX_ITEMS} items\nAsk for fewer.").into());
        }
        if size.fract() == 0.0 {
            *args[at] = (size as i64).into();
        }
        // A list of lists can be far larger than its length says, so it is grown under watch.
        if let ([list, _, item], Some((limit, in_use))) = (&mut *args, budget.memory)
            && !list.is_read_only()
            && let Ok(mut list) = list.as_array_mut()
        {
            let before = list.len();
            while (list.len() as f64) + 1.0 <= size {
                if in_use() > limit {
                    list.truncate(before);
                    return Err(crate::script::explain::out_of_memory(limit).into());
                }
                list.push(item.clone());
            }
        }
    }
    call.call_native_fn_raw(name, at == 1, args)
}

/// Rhai's `range(from, to, step)` wants three integers or three floats.
fn stepped_range(call: &NativeCallContext, args: &mut [&mut Dynamic]) -> RhaiResult {
    let read =
        |index: usize| number(args[index]).ok_or_else(|| Fault::expected("a number", args[index]).within("`range`"));
    let (from, to, step) = (read(0)?, read(1)?, read(2)?);
    if args[0].is_int() && args[2].is_int() {
        let end = if step > 0.0 { to.ceil() } else { to.floor() };
        return call.call_native_fn("range", (from as i64, end as i64, step as i64));
    }
    call.call_native_fn("range", (from, to, step))
}
