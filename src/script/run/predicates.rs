//! The methods of lists and maps whose closure answers yes or no.
//!
//! Rhai's own take any other answer for no, so that `filter(|n| n % 2)` would give an empty list in silence.

use super::RhaiResult;
use crate::script::bind::describe;
use rhai::{Array, Dynamic, FnPtr, FuncRegistration, Map, Module, NativeCallContext};

/// `()` is no, since an `if` with no `else` gives that.
pub fn verdict(method: &str, answer: &Dynamic) -> RhaiResult<bool> {
    answer.as_bool().or(answer.as_unit().map(|()| false)).map_err(|_| {
        format!(
            "the closure of `{method}` must give true or false, but gave {}\n\
             Compare it with something, as in `|n| n % 2 == 1`.",
            describe(answer)
        )
        .into()
    })
}

struct Predicate<'a> {
    call: NativeCallContext<'a>,
    method: &'static str,
    closure: FnPtr,
}

impl Predicate<'_> {
    fn on_item(&self, index: usize, item: &mut Dynamic) -> RhaiResult<bool> {
        let index = [Dynamic::from_int(index as i64)];
        let answer = self.closure.call_raw_with_extra_args(self.method, &self.call, Some(item), [], index, Some(0))?;
        verdict(self.method, &answer)
    }

    fn on_entry(&self, key: &str, value: &mut Dynamic) -> RhaiResult<bool> {
        let key = [key.into()];
        let answer = self.closure.call_raw_with_extra_args(self.method, &self.call, Some(value), key, [], Some(1))?;
        verdict(self.method, &answer)
    }

    /// Of the first item from `start` on that gets the `wanted` answer. A negative start counts from the end.
    fn position(&self, list: &mut Array, start: i64, wanted: bool) -> RhaiResult<Option<usize>> {
        let start = if start < 0 { start.saturating_add(list.len() as i64).max(0) } else { start };
        for (index, item) in list.iter_mut().enumerate().skip(start as usize) {
            if self.on_item(index, item)? == wanted {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Takes out the items that get this answer. After an error, those so far are gone.
    fn extract_items(&self, list: &mut Array, answer: bool) -> RhaiResult<Array> {
        let mut verdicts = Vec::new();
        let mut items = list.iter_mut().enumerate();
        let outcome = items.try_for_each(|(index, item)| self.on_item(index, item).map(|holds| verdicts.push(holds)));
        let mut verdicts = verdicts.into_iter();
        let taken = list.extract_if(.., |_| verdicts.next() == Some(answer)).collect();
        outcome.map(|()| taken)
    }

    fn extract_entries(&self, map: &mut Map, answer: bool) -> RhaiResult<Map> {
        let mut verdicts = Vec::new();
        let outcome =
            map.iter_mut().try_for_each(|(key, value)| self.on_entry(key, value).map(|holds| verdicts.push(holds)));
        let mut verdicts = verdicts.into_iter();
        let taken = map.extract_if(.., |_, _| verdicts.next() == Some(answer)).collect();
        outcome.map(|()| taken)
    }
}

fn filter_items(test: &Predicate, list: &mut Array) -> RhaiResult<Array> {
    let mut kept = Array::new();
    for (index, item) in list.iter_mut().enumerate() {
        if test.on_item(index, item)? {
            kept.push(item.clone());
        }
    }
    Ok(kept)
}

fn filter_entries(test: &Predicate, map: &mut Map) -> RhaiResult<Map> {
    let mut kept = Map::new();
    for (key, value) in map {
        if test.on_entry(key, value)? {
            kept.insert(key.clone(), value.clone());
        }
    }
    Ok(kept)
}

fn index_of(test: &Predicate, list: &mut Array, start: i64) -> RhaiResult {
    Ok(test.position(list, start, true)?.map_or(-1, |index| index as i64).into())
}

fn find(test: &Predicate, list: &mut Array, start: i64) -> RhaiResult {
    Ok(test.position(list, start, true)?.map_or(Dynamic::UNIT, |index| list[index].clone()))
}

/// Rhai's own also takes an error in the closure for no.
fn dedup(test: &Predicate, list: &mut Array) -> RhaiResult<()> {
    let mut outcome = Ok(());
    list.dedup_by(|later, earlier| {
        let ask = || verdict(test.method, &test.closure.call_raw(&test.call, None, [earlier.clone(), later.clone()])?);
        outcome.is_ok() && ask().map_err(|error| outcome = Err(error)).unwrap_or(false)
    });
    outcome
}

pub fn register(module: &mut Module) {
    macro_rules! methods {
        ($($method:literal, pure: $is_pure:literal, |$test:ident, $items:ident: $type:ty| $body:expr;)*) => {$(
            FuncRegistration::new($method).with_purity($is_pure).set_into_module(
                module,
                |call: NativeCallContext, $items: &mut $type, closure: FnPtr| {
                    let $test = &Predicate { call, method: $method, closure };
                    $body
                },
            );
        )*};
    }
    methods! {
        "filter", pure: true, |test, list: Array| filter_items(test, list);
        "some", pure: true, |test, list: Array| test.position(list, 0, true).map(|found| found.is_some());
        "all", pure: true, |test, list: Array| test.position(list, 0, false).map(|found| found.is_none());
        "index_of", pure: true, |test, list: Array| index_of(test, list, 0);
        "find", pure: true, |test, list: Array| find(test, list, 0);
        "drain", pure: false, |test, list: Array| test.extract_items(list, true);
        "retain", pure: false, |test, list: Array| test.extract_items(list, false);
        "dedup", pure: false, |test, list: Array| dedup(test, list);
        "filter", pure: true, |test, map: Map| filter_entries(test, map);
        "drain", pure: false, |test, map: Map| test.extract_entries(map, true);
        "retain", pure: false, |test, map: Map| test.extract_entries(map, false);
    }
    type Searcher = fn(&Predicate, &mut Array, i64) -> RhaiResult;
    for (method, search) in [("index_of", index_of as Searcher), ("find", find)] {
        FuncRegistration::new(method).set_into_module(
            module,
            move |call: NativeCallContext, list: &mut Array, closure: FnPtr, start: i64| {
                search(&Predicate { call, method, closure }, list, start)
            },
        );
    }
}
