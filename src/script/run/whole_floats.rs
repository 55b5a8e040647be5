//! Lets a float such as `floor(x)` stand where a function of Rhai's library takes only an integer.

use super::RhaiResult;
use crate::geometry::array::whole;
use crate::script::bind::{Fault, number};
use foldhash::HashMap;
use rhai::{Dynamic, Engine, FuncRegistration, Module, NativeCallContext, RhaiFunc};
use std::any::TypeId;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

/// What lowering makes of `x in low..high` and `x in low..=high`, whose ends must not be rounded.
pub const WITHIN: &str = "$within";
pub const WITHIN_INCLUSIVE: &str = "$within_inclusive";

const INT: TypeId = TypeId::of::<i64>();
const FLOAT: TypeId = TypeId::of::<f64>();

type Signature = (String, Vec<TypeId>);

fn signatures(engine: &Engine, with_library: bool) -> Vec<Signature> {
    let signature = |info: rhai::FuncInfo| Some((info.metadata.name.to_string(), info.metadata.param_types.to_vec()));
    engine.collect_fn_metadata(None, signature, with_library)
}

/// Comes after every other registration, because it only fills the gaps that they leave.
pub fn register(engine: &mut Engine) {
    let mut known: HashMap<String, Vec<Vec<TypeId>>> = HashMap::default();
    for (name, types) in signatures(engine, true) {
        known.entry(name).or_default().push(types);
    }
    // The host's functions and ours keep to the types that they ask for.
    for (name, types) in signatures(engine, false) {
        let overloads = known.entry(name).or_default();
        let has_integers = types.contains(&INT);
        overloads.extend(with_floats(&types).map(|(types, _)| types).filter(|_| has_integers));
    }
    let mut module = Module::new();
    for (name, overloads) in known.iter().filter(|(name, _)| rhai::is_valid_identifier(name)) {
        for (types, floats) in overloads.iter().flat_map(|types| with_floats(types)) {
            if !overloads.iter().any(|other| takes(other, &types)) {
                FuncRegistration::new(name).set_into_module_raw(&mut module, types, forwarder(floats));
            }
        }
    }
    register_ranges(&mut module);
    engine.register_global_module(module.into());
}

fn register_ranges(module: &mut Module) {
    for (name, is_inclusive) in [(WITHIN, false), (WITHIN_INCLUSIVE, true)] {
        FuncRegistration::new(name).set_into_module(
            module,
            move |low: Dynamic, high: Dynamic, x: Dynamic| -> RhaiResult<bool> {
                if let (Ok(low), Ok(high), Ok(x)) = (low.as_int(), high.as_int(), x.as_int()) {
                    return Ok(low <= x && (x < high || (is_inclusive && x == high)));
                }
                let read = |value: &Dynamic| {
                    number(value).ok_or_else(|| Fault::expected("a number", value).within("`in` a range"))
                };
                let (low, high, x) = (read(&low)?, read(&high)?, read(&x)?);
                Ok(low <= x && (x < high || (is_inclusive && x == high)))
            },
        );
    }
    // A range that is a value has had its ends rounded, so it can answer only for a whole number.
    let integer = |x: f64| -> RhaiResult<i64> {
        Ok(whole(x).map_err(|_| {
            format!("a range that is kept in a variable holds only whole numbers, and this is {x}\nWrite it out, as in `x in low..high`.")
        })?)
    };
    FuncRegistration::new("contains")
        .set_into_module(module, move |range: &mut Range<i64>, x: f64| integer(x).map(|x| range.contains(&x)));
    FuncRegistration::new("contains")
        .set_into_module(module, move |range: &mut RangeInclusive<i64>, x: f64| integer(x).map(|x| range.contains(&x)));
}

fn takes(parameters: &[TypeId], arguments: &[TypeId]) -> bool {
    parameters.len() == arguments.len()
        && parameters.iter().zip(arguments).all(|(wanted, given)| wanted == given || *wanted == TypeId::of::<Dynamic>())
}

/// Each way to put floats in the place of some integers, with a bit for each place that has changed.
fn with_floats(types: &[TypeId]) -> impl Iterator<Item = (Vec<TypeId>, u32)> {
    const MOST_PARAMETERS: usize = 5;
    let integers: u32 =
        types.iter().take(MOST_PARAMETERS).enumerate().map(|(at, ty)| u32::from(*ty == INT) << at).sum();
    (1..=integers).filter(move |floats| floats & !integers == 0).map(move |floats| {
        let changed = types.iter().enumerate().map(|(at, ty)| if is_among(floats, at) { FLOAT } else { *ty });
        (changed.collect(), floats)
    })
}

fn is_among(places: u32, at: usize) -> bool {
    places.unbounded_shr(at as u32) & 1 == 1
}

fn forwarder(floats: u32) -> RhaiFunc {
    let func = Rc::new(move |call: Option<NativeCallContext>, args: &mut [&mut Dynamic]| -> RhaiResult {
        let call = call.expect("it is registered with a context");
        let name = call.fn_name();
        let mut integers = Vec::new();
        for (_, arg) in args.iter().enumerate().filter(|(at, _)| is_among(floats, *at)) {
            let number = arg.as_float()?;
            integers.push(Dynamic::from_int(whole(number).map_err(|_| {
                format!("`{name}` needs a whole number here, but got {number}\nRound it with `floor(...)`.")
            })?));
        }
        // The first argument may be the script's own variable, which must stay a float.
        let mut integers = integers.iter_mut();
        let passed = args.iter_mut().enumerate().filter_map(|(at, arg)| match is_among(floats, at) {
            true => integers.next(),
            false => Some(&mut **arg),
        });
        call.call_native_fn_raw(name, true, &mut passed.collect::<Vec<_>>())
    });
    RhaiFunc::Method { func, has_context: true, is_pure: true, is_volatile: true }
}
