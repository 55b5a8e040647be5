//! Spots a value that is being nested without end, as by `list = [take(list)]`.
//!
//! Rhai copies and frees by recursion, so a deep enough value would overflow any stack. This looks
//! often, and so only at the ends of each list or map: a chain is far too long to miss by its size.

use rhai::{Dynamic, FnPtr};

pub const MAX_NESTING: usize = 20_000;
const ITEMS_AT_EACH_END: usize = 3;
/// A value that is merely large is given up on after this many parts, and more for each level found.
const FIRST_LOOKS: usize = 100;
const LOOKS_PER_LEVEL: usize = 12;

#[derive(Default)]
struct Search {
    looks: usize,
    deepest: usize,
}

impl Search {
    fn among<'a>(&mut self, mut items: impl DoubleEndedIterator<Item = &'a Dynamic>, depth: usize) -> bool {
        items.by_ref().take(ITEMS_AT_EACH_END).any(|item| self.within(item, depth))
            || items.rev().take(ITEMS_AT_EACH_END).any(|item| self.within(item, depth))
    }

    fn within(&mut self, value: &Dynamic, depth: usize) -> bool {
        (self.looks, self.deepest) = (self.looks + 1, self.deepest.max(depth));
        if depth > MAX_NESTING || self.looks > FIRST_LOOKS + LOOKS_PER_LEVEL * self.deepest {
            return depth > MAX_NESTING;
        }
        if value.is_shared() {
            // A cell that is locked is in use, or is one that this search is inside: the value holds itself.
            return value.clone().write_lock::<Dynamic>().is_some_and(|content| self.within(&content, depth));
        }
        if value.is_array() {
            value.as_array_ref().is_ok_and(|list| self.among(list.iter(), depth + 1))
        } else if value.is_map() {
            value.as_map_ref().is_ok_and(|map| self.among(map.values(), depth + 1))
        } else {
            value.is_fnptr()
                && value.read_lock::<FnPtr>().is_some_and(|closure| self.among(closure.curry().iter(), depth + 1))
        }
    }
}

pub fn is_nested_too_deep(value: &Dynamic) -> bool {
    Search::default().within(value, 0)
}
