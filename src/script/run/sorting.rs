//! Sorts lists by value. Rhai's own `sort` ignores a float from its closure, and refuses `[1, 0.5]`.

use super::RhaiResult;
use crate::checkpoint;
use crate::script::bind::{Fault, describe, number};
use rhai::{Array, Dynamic, FnPtr, FuncRegistration, ImmutableString, Module, NativeCallContext};
use std::cmp::Ordering;

/// One can take a millisecond, between long texts.
const COMPARISONS_PER_CHECK: usize = 256;

pub fn register(module: &mut Module) {
    type Sorter = fn(&mut Array) -> RhaiResult<()>;
    let ascending: Sorter = |list| sort_naturally(list, |order| order);
    let descending: Sorter = |list| sort_naturally(list, Ordering::reverse);
    let in_place = |name: &str| FuncRegistration::new(name).with_purity(false);
    for (sort, order, sorter) in [("sort", "order", ascending), ("sort_desc", "order_desc", descending)] {
        in_place(sort).set_into_module(module, sorter);
        FuncRegistration::new(order).set_into_module(module, move |mut list: Array| sorter(&mut list).map(|()| list));
    }
    for (sort, order) in [("sort", "order"), ("sort_by", "order_by")] {
        in_place(sort).set_into_module(module, |call: NativeCallContext, list: &mut Array, comparer: FnPtr| {
            sort_by_closure(&call, list, &comparer)
        });
        FuncRegistration::new(order).set_into_module(
            module,
            |call: NativeCallContext, mut list: Array, comparer: FnPtr| {
                sort_by_closure(&call, &mut list, &comparer).map(|()| list)
            },
        );
    }
    in_place("sort").set_into_module(module, |call: NativeCallContext, list: &mut Array, name: ImmutableString| {
        sort_by_closure(&call, list, &FnPtr::new(name)?)
    });
}

/// For two numbers, two texts or characters, two bools or two `()`. NaN comes after every other number.
fn natural_order(a: &Dynamic, b: &Dynamic) -> Option<Ordering> {
    if let (Ok(a), Ok(b)) = (a.as_int(), b.as_int()) {
        return Some(a.cmp(&b));
    }
    if let (Some(a), Some(b)) = (number(a), number(b)) {
        return Some(a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan())));
    }
    if let (Ok(a), Ok(b)) = (a.as_immutable_string_ref(), b.as_immutable_string_ref()) {
        return Some(a.cmp(&b));
    }
    if let (Ok(a), Ok(b)) = (a.as_char(), b.as_char()) {
        return Some(a.cmp(&b));
    }
    if let (Ok(a), Ok(b)) = (a.as_bool(), b.as_bool()) {
        return Some(a.cmp(&b));
    }
    let is_text = |value: &Dynamic| value.is_string() || value.is_char();
    if is_text(a) && is_text(b) {
        return Some(a.to_string().cmp(&b.to_string()));
    }
    (a.is_unit() && b.is_unit()).then_some(Ordering::Equal)
}

fn sort_naturally(list: &mut Array, direction: fn(Ordering) -> Ordering) -> RhaiResult<()> {
    merge_sort(list, |earlier, later| match natural_order(earlier, later) {
        Some(order) => Ok(direction(order).is_gt()),
        None => Err(format!(
            "there is no telling whether {} comes before {}\nSay what to sort by, as in `list.sort(|a, b| a.x - b.x)`.",
            describe(earlier),
            describe(later)
        )
        .into()),
    })
}

fn sort_by_closure(call: &NativeCallContext, list: &mut Array, comparer: &FnPtr) -> RhaiResult<()> {
    merge_sort(list, |earlier, later| {
        // Asked this way round, both `a - b` and `a < b` leave equal items in their order.
        let answer = comparer.call_raw(call, None, [later.flatten_clone(), earlier.flatten_clone()])?;
        number(&answer).map(|difference| difference < 0.0).or(answer.as_bool().ok()).ok_or_else(|| {
            let text = format!(
                "the closure that sorts must give a number, but gave {}\n\
                 Make it negative if its first item comes first, as in `|a, b| a - b`.",
                describe(&answer)
            );
            Fault(text).into()
        })
    })
}

/// Is stable, and leaves the list as it was on an error. The standard sorts can neither stop early, nor take answers
/// that contradict each other, as those of a closure that shuffles do.
fn merge_sort(list: &mut Array, mut must_swap: impl FnMut(&Dynamic, &Dynamic) -> RhaiResult<bool>) -> RhaiResult<()> {
    let mut order: Vec<usize> = (0..list.len()).collect();
    let mut merged = Vec::with_capacity(list.len());
    let mut run = 1;
    let mut comparisons = 0;
    while run < list.len() {
        for pair in order.chunks(2 * run) {
            let (mut left, mut right) = pair.split_at(run.min(pair.len()));
            while let ([earlier, ..], [later, ..]) = (left, right) {
                checkpoint::every(COMPARISONS_PER_CHECK, comparisons).map_err(Fault::from)?;
                comparisons += 1;
                let side = if must_swap(&list[*earlier], &list[*later])? { &mut right } else { &mut left };
                merged.extend(side.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        std::mem::swap(&mut order, &mut merged);
        merged.clear();
        run *= 2;
    }
    let sorted = order.into_iter().map(|index| list[index].take()).collect();
    *list = sorted;
    Ok(())
}
