//! What `for`, `switch`, `try` and `with` need.

use super::machine::with_position;
use super::{Arg, Machine, This};
use crate::geometry::array::NumArray;
use crate::script::bind::Steps;
use crate::script::native::layout::{kind, kind_of};
use crate::script::native::plan::{Case, For, Switch, Try, With};
use crate::script::run::{Outer, RhaiResult};
use crate::script::value::{apart, get};
use rhai::packages::{Package, StandardPackage};
use rhai::{Array, Dynamic, EvalAltResult, ImmutableString};
use std::cell::{Cell, RefCell};
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

/// A shorter one is made a list of its characters, to be gone through.
const LONG_TEXT: usize = 1 << 20;

#[repr(i64)]
#[derive(Clone, Copy)]
pub enum Items {
    /// The cursor is the address of the next.
    InList,
    /// The cursor is the next.
    Integers,
    /// `next_item` gives them.
    Other,
}

#[repr(C)]
pub struct Iteration {
    pub items: Items,
    pub cursor: i64,
    pub step: i64,
    /// Unsigned.
    pub count: i64,
}

type Stream = Rc<RefCell<Box<dyn Iterator<Item = RhaiResult>>>>;

fn integers(start: i64, end: i128, step: i64) -> Iteration {
    let (span, stride) = ((end - i128::from(start)) * i128::from(step.signum()), i128::from(step).abs());
    let count = ((span.max(0) + stride - 1) / stride).min(u64::MAX.into()) as u64;
    Iteration { items: Items::Integers, cursor: start, step, count: count.cast_signed() }
}

impl Machine<'_> {
    fn iteration(&mut self, each: &For, over: &mut Arg, keeper: &mut Dynamic) -> RhaiResult<Iteration> {
        if over.view.is_shared() {
            *keeper = apart(over.view.flatten_clone());
            self.allocated();
            *over = Arg::of(keeper);
        }
        if let Some(text) = get::<ImmutableString>(&over.view).filter(|text| text.len() < LONG_TEXT) {
            *keeper = text.chars().map(Dynamic::from_char).collect::<Array>().into();
            self.allocated();
            *over = Arg::of(keeper);
        }
        if let Some(list) = over.view.read_lock::<Array>() {
            let cursor = list.as_ptr().expose_provenance() as i64;
            return Ok(Iteration {
                items: Items::InList,
                cursor,
                step: size_of::<Dynamic>() as i64,
                count: list.len() as i64,
            });
        } else if let Some(Range { start, end }) = get::<Range<i64>>(&over.view) {
            return Ok(integers(start, end.into(), 1));
        } else if let Some(range) = get::<RangeInclusive<i64>>(&over.view) {
            return Ok(integers(*range.start(), i128::from(*range.end()) + 1, 1));
        } else if let Some(Steps { start, end, step }) = get(&over.view) {
            return Ok(integers(start, end.into(), step));
        }
        // Rhai gives its iterators out only for a module that is imported.
        let standard = self.compiled.standard.get_or_init(|| {
            let mut state = self.engine.new_global_runtime_state();
            state.push_import("standard", StandardPackage::new().as_shared_module());
            state
        });
        let stream: Box<dyn Iterator<Item = _>> =
            match (get::<NumArray>(&over.view), standard.get_iter(over.view.type_id())) {
                (Some(array), _) => Box::new(array.into_items().map(|item| Ok(item.into()))),
                (_, Some(iterate)) => iterate(Dynamic::clone(&over.view)),
                _ => {
                    let mut items = Array::new().into();
                    drop(self.evaluate(&each.site, [Dynamic::clone(&over.view)].into_iter(), Some(&mut items))?);
                    Box::new(items.cast::<Array>().into_iter().map(Ok))
                }
            };
        *keeper = Dynamic::from(Stream::new(stream.into()));
        self.allocated();
        Ok(Iteration { items: Items::Other, cursor: 0, step: 0, count: -1 })
    }

    /// Keeps the error, if there is one.
    fn settle<T>(&mut self, work: impl FnOnce(&mut Self) -> RhaiResult<T>) -> Option<T> {
        self.guarded(None, |machine| work(machine).map_err(|error| machine.error = Some(error)).ok())
    }
}

/// Before a loop that changes `this`, over a global's list that may hold it. `variable` is null, or the list.
///
/// Copies the item that holds `this` into `keeper`, and returns where that item is. If there is no
/// telling which it is, the loop is given a copy of the whole list instead.
pub extern "C" fn set_aside(
    machine: &mut Machine,
    over: &mut Arg,
    variable: *mut Dynamic,
    keeper: &mut Dynamic,
) -> *const Dynamic {
    let This { content, item, .. } = machine.this;
    let items = over.view.read_lock::<Array>().filter(|_| !over.view.is_shared()).map(|list| list.as_ptr_range());
    let own = [content, item]
        .map(<*mut _>::cast_const)
        .into_iter()
        .find(|own| items.as_ref().is_some_and(|items| items.contains(own)));
    match own {
        // SAFETY: it is an item of the list.
        Some(own) => machine.store(keeper, &mut Arg::of(unsafe { &*own })),
        None if items.is_some() && !variable.is_null() && !item.is_null() && item != variable => {}
        None => {
            machine.store(keeper, over);
            *over = Arg::of(keeper);
        }
    }
    own.unwrap_or(std::ptr::null())
}

/// `keeper` is a slot for whatever must last as long as the loop. Returns false on an error.
pub extern "C" fn begin_loop(
    machine: &mut Machine,
    each: &For,
    over: &mut Arg,
    keeper: &mut Dynamic,
    out: &mut std::mem::MaybeUninit<Iteration>,
) -> bool {
    machine.settle(|machine| machine.iteration(each, over, keeper)).map(|iteration| out.write(iteration)).is_some()
}

pub const READ_AHEAD: usize = 8;

/// Has the processor fetch the maps that come a little after this item, of which `left` remain.
pub extern "C" fn read_ahead(machine: &Machine, item: *const Dynamic, left: usize) {
    // SAFETY: by the contract, they are the rest of a list.
    let items = unsafe { std::slice::from_raw_parts(item, left) };
    items.iter().skip(READ_AHEAD).take(READ_AHEAD).for_each(|item| machine.native.layout.fetch_map(item));
}

/// Returns 1 with the item in `out`, 0 at the end, and -1 on an error.
pub extern "C" fn next_item(machine: &mut Machine, each: &For, keeper: &Dynamic, out: &mut Dynamic) -> i64 {
    let next = |_: &mut Machine| {
        keeper
            .read_lock::<Stream>()
            .and_then(|stream| stream.borrow_mut().next())
            .transpose()
            .map_err(|error| with_position(error, each.site.position))
    };
    machine.settle(next).map_or(-1, |item| item.map(|item| *out = item.flatten()).is_some().into())
}

/// The number of the case that the value matches, or -1.
pub extern "C" fn find_case(machine: &mut Machine, switch: &Switch, value: &mut Arg) -> i64 {
    const MOST_KNOWN: usize = 256;
    let key = match kind_of(&value.view) {
        kind::INT => value.view.as_int().ok().map(Case::Int),
        kind::FLOAT => value.view.as_float().ok().map(|float| Case::Float(float.to_bits())),
        kind::CHAR => value.view.as_char().ok().map(Case::Char),
        kind::BOOL => value.view.as_bool().ok().map(Case::Bool),
        kind::TEXT => get(&value.view).filter(|text: &ImmutableString| text.len() <= 64).map(Case::Text),
        _ => None,
    };
    if let Some(known) = key.as_ref().and_then(|key| switch.known.borrow().get(key).copied()) {
        return known;
    }
    let found =
        machine.settle(|machine| machine.evaluate(&switch.site, [value.view.flatten_clone()].into_iter(), None));
    let found = found.and_then(|found| found.as_int().ok()).unwrap_or(-1);
    let known = &mut *switch.known.borrow_mut();
    known.extend(key.filter(|_| known.len() < MOST_KNOWN).map(|key| (key, found)));
    found
}

pub extern "C" fn is_in_range(range: &rhai::RangeCase, value: &Arg) -> bool {
    match (value.view.as_int(), value.view.as_float()) {
        (Ok(integer), _) => range.contains_int(integer),
        (_, float) => float.is_ok_and(|float| range.contains_float(float)),
    }
}

type Caught = Rc<Cell<Option<Box<EvalAltResult>>>>;

/// Puts the value for `catch` in `out`, and the error in `keeper`. Returns false if it cannot be caught.
pub extern "C" fn catch(machine: &mut Machine, attempt: &Try, keeper: &mut Dynamic, out: &mut Dynamic) -> bool {
    let must_stop = machine.shared.monitor.borrow().interruption.is_some();
    let Some(error) = machine.error.take_if(|error| !must_stop && error.is_catchable() && !error.is_pseudo_error())
    else {
        return false;
    };
    machine.shared.raised.set(Some(error));
    *out = Dynamic::UNIT;
    let error = machine.guarded(None, |machine| machine.evaluate(&attempt.site, std::iter::empty(), Some(out)).err());
    *keeper = Dynamic::from(Caught::new(error.into()));
    true
}

/// After an error in a `catch` block: a bare `throw` there raises what was caught.
pub extern "C" fn rethrow(machine: &mut Machine, keeper: &Dynamic) {
    if let Some(EvalAltResult::ErrorRuntime(value, position)) = machine.error.as_deref()
        && value.is_unit()
        && let Some(mut caught) = keeper.read_lock::<Caught>().and_then(|caught| caught.take())
    {
        caught.set_position(*position);
        machine.error = Some(caught);
    }
}

/// Returns false on an error.
pub extern "C" fn enter_with(machine: &mut Machine, with: &With, subject: &Arg) -> bool {
    let entered = machine.guarded(None, |machine| {
        let entered = Outer::enter(&subject.view, &mut machine.shared.context.borrow_mut());
        entered.map_err(|fault| machine.fail(fault, with.position)).ok()
    });
    entered.map(|outer| machine.outers.push(outer)).is_some()
}

pub extern "C" fn enter_transform(machine: &mut Machine) {
    machine.outers.push(Outer::Transform(machine.shared.context.borrow().canvas.transform));
}

/// Returns false on an error.
pub extern "C" fn leave_with(machine: &mut Machine, with: &With) -> bool {
    machine.guarded(false, |machine| {
        let left = machine.outers.pop().map_or(Ok(()), |outer| outer.restore(&mut machine.shared.context.borrow_mut()));
        left.map_err(|fault| machine.fail(fault, with.position)).is_ok()
    })
}
