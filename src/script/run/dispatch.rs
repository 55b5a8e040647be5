//! Functions that stand in front of Rhai's own, to choose between them or to check their arguments.

use super::{Budget, RhaiResult};
use crate::geometry::Color;
use crate::script::Context;
use crate::script::bind::{Arg, Fault, Steps, number};
use crate::script::value::rough_size;
use rhai::{Dynamic, Engine, EvalAltResult, NativeCallContext};
use std::any::TypeId;
use std::cell::RefCell;
use std::rc::Rc;

/// Lowering points a call here, by its hash alone, when both a built-in type and the script have
/// a method of that name. The call keeps its name.
pub const EITHER_METHOD: &str = "$either";
/// The same, for calls that can allocate far more than they are given, in one step.
pub const SIZE_CHECKED: &str = "$sized";
pub const ALLOCATORS: [&str; 7] = ["pad", "blob", "replace", "split", "split_rev", "to_chars", "to_json"];
/// The same, for `clear(x)`, where Rhai would empty the text or list that names a colour.
pub const CLEAR_CANVAS: &str = "$clear";
/// Takes the place of a setter where the change has been made already.
pub const NO_SETTER: &str = "$done";

/// Wraps a read of a top-level variable that may be kept, so that it shares nothing that is on loan.
pub const APART: &str = "$apart";

const MOST_ARGUMENTS: usize = 8;
/// Where the host has set no limit on memory.
const MOST_IN_ONE_STEP: usize = 1 << 31;
const MAX_ITEMS: f64 = 50_000_000.0;

pub fn register(engine: &mut Engine, context: &Rc<RefCell<Context>>, budget: Budget) {
    let any = |count| vec![TypeId::of::<Dynamic>(); count];
    for count in 0..=MOST_ARGUMENTS {
        let context = context.clone();
        engine
            .register_raw_fn(EITHER_METHOD, any(count), move |call, args| either_method(&call, args, &context, budget));
        engine.register_raw_fn(SIZE_CHECKED, any(count), move |call, args| size_checked(&call, args, budget));
    }
    for types in [any(3), vec![TypeId::of::<i64>(); 3]] {
        engine.register_raw_fn("range", types, |call, args| stepped_range(&call, args));
    }
    engine.register_raw_fn(CLEAR_CANVAS, any(1), |call, args| match Color::read(args[0]) {
        Ok(color) => call.call_native_fn::<Dynamic>("clear", (color,)),
        Err(fault) if args[0].is_string() => Err(fault.into()),
        Err(_) => call.call_native_fn_raw("clear", true, args),
    });
    engine.register_raw_fn(APART, any(1), |_, args| Ok(crate::script::value::apart(args[0].take())));
    engine.register_iterator::<Steps>();
    engine.register_raw_fn(NO_SETTER, any(2), |_, _| Ok(()));
    for seconds in [TypeId::of::<i64>(), TypeId::of::<f64>()] {
        engine.register_raw_fn("sleep", [seconds], |_, _| -> RhaiResult {
            Err("`sleep` would freeze the picture\nTo wait, compare `clock.time` with the time that you are waiting for.".into())
        });
    }
}

/// Maps are the script's own objects, so for them the script's method comes first.
fn either_method(
    call: &NativeCallContext,
    args: &mut [&mut Dynamic],
    context: &RefCell<Context>,
    budget: Budget,
) -> RhaiResult {
    let name = call.fn_name();
    if !args[0].is_map() {
        let built_in = match ALLOCATORS.contains(&name) {
            true => size_checked(call, args, budget),
            false => call.call_native_fn_raw(name, true, args),
        };
        match built_in {
            Err(error) if matches!(*error, EvalAltResult::ErrorFunctionNotFound(..)) => {}
            result => return result,
        }
    }
    let linked = context.borrow().program.method_at(call.call_position(), name, args.len() - 1);
    call.call_fn_raw(linked.as_deref().unwrap_or(name), true, true, args)
}

/// The bytes that `text.replace(old, new)`, `text.split(separator)` or `text.to_chars()` will take.
fn size_from_text(name: &str, args: &[&mut Dynamic]) -> Option<usize> {
    const PER_PIECE: usize = 80;
    let text = args.first()?.as_immutable_string_ref().ok()?;
    let part = |at: usize| args.get(at).filter(|part| part.is_string() || part.is_char()).map(ToString::to_string);
    Some(match (name, args.len()) {
        ("replace", 3) => text.matches(&part(1)?).count().saturating_mul(part(2)?.len()),
        ("split", 1) => text.split_whitespace().count() * PER_PIECE,
        ("split" | "split_rev", 2) => text.matches(&part(1)?).count() * PER_PIECE,
        ("split" | "split_rev", 3) => text.matches(&part(1)?).take(number(args[2])? as usize).count() * PER_PIECE,
        ("to_chars", 1) => text.chars().count() * size_of::<Dynamic>(),
        _ => return None,
    })
}

fn size_checked(call: &NativeCallContext, args: &mut [&mut Dynamic], budget: Budget) -> RhaiResult {
    let name = call.fn_name();
    if !matches!(name, "pad" | "blob") {
        let (limit, in_use) = budget.memory.map_or((MOST_IN_ONE_STEP, 0), |(limit, in_use)| (limit, in_use()));
        let size = match args {
            [map] if name == "to_json" => Some(2 * rough_size(map)),
            _ => size_from_text(name, args),
        };
        if size.is_some_and(|size| size.saturating_add(in_use) > limit) {
            return Err(crate::script::explain::out_of_memory(limit).into());
        }
        return call.call_native_fn_raw(name, !args.is_empty(), args);
    }
    let at = usize::from(name == "pad");
    if let Some(size) = args.get(at).and_then(|size| number(size)) {
        if size > MAX_ITEMS {
            return Err(format!("`{name}` can make at most {MAX_ITEMS} items\nAsk for fewer.").into());
        }
        if size.fract() == 0.0 {
            *args[at] = (size as i64).into();
        }
        if let [text, _, padding] = args
            && (padding.is_string() || padding.is_char())
            && !text.is_read_only()
            && let Ok(mut text) = text.as_immutable_string_mut()
            && size.fract() == 0.0
        {
            // Rhai adds a character at a time, which takes seconds for a long text.
            let lacking = (size as usize).saturating_sub(text.chars().count());
            *text += padding.to_string().chars().cycle().take(lacking).collect::<String>();
            return Ok(Dynamic::UNIT);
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

/// Rhai's `range(from, to, step)` wants three of a kind, and gives what an array cannot look into.
fn stepped_range(call: &NativeCallContext, args: &mut [&mut Dynamic]) -> RhaiResult {
    let read =
        |index: usize| number(args[index]).ok_or_else(|| Fault::expected("a number", args[index]).within("`range`"));
    let (from, to, step) = (read(0)?, read(1)?, read(2)?);
    if !(args[0].is_int() && args[2].is_int()) {
        return call.call_native_fn("range", (from, to, step));
    }
    let (start, step) = (args[0].as_int()?, args[2].as_int()?);
    if step == 0 {
        return Err("a step of 0 never reaches the end\nUse another step.".into());
    }
    let end = args[1].as_int().unwrap_or(if step > 0 { to.ceil() } else { to.floor() } as i64);
    Ok(Dynamic::from(Steps { start, end, step }))
}
