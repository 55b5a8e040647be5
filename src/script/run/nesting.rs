//! Spots a value that is being nested without end, as by `list = [take(list)]`.
//!
//! Rhai copies and frees by recursion, so a deep enough value would overflow any stack. Every part of every
//! variable is looked at, on a schedule that keeps the looking to a small share of the script's time.

use crate::digest::digest;
use foldhash::{HashMap, HashSet};
use rhai::{Array, Dynamic, FnPtr, Map};
use std::time::{Duration, Instant};

pub const MAX_NESTING: usize = 20_000;
/// A small list or map is opened up, this many levels down, so that a large part cannot delay the look at another.
const FEW_ITEMS: usize = 16;
const LEVELS_OPENED: u32 = 2;
/// A value with fewer parts than this is searched at every chance.
const FEW_PARTS: u32 = 64;
const MOST_SCHEDULED: usize = 10_000;

/// How fast a sketch can deepen a value.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deepening {
    /// Each new level copies all the levels below it.
    #[default]
    ByCopying,
    /// It takes values out of others, or keeps closures, so a level costs the same at any depth.
    ByMoving,
}

impl Deepening {
    /// Rhai's functions that give a value without copying it.
    pub const MOVERS: [&str; 7] = ["take", "pop", "shift", "remove", "drain", "retain", "split"];

    /// The script's time between two searches of a value, for each part that it has.
    fn wait_per_part(self) -> Duration {
        Duration::from_nanos(if self == Self::ByMoving { 150 } else { 3_000 })
    }
}

#[derive(Default)]
struct Search {
    parts: u32,
    /// The captured variables met so far, by address. They can be shared, and can hold themselves.
    cells: HashSet<usize>,
}

impl Search {
    fn among<'a>(&mut self, mut items: impl Iterator<Item = &'a Dynamic>, depth: usize) -> bool {
        let mut search = || items.any(|item| self.within(item, depth));
        if depth.is_multiple_of(256) { stacker::maybe_grow(1 << 20, 16 << 20, search) } else { search() }
    }

    fn within(&mut self, value: &Dynamic, depth: usize) -> bool {
        self.parts = self.parts.saturating_add(1);
        if value.is_float() || value.is_int() {
            return false;
        }
        if depth > MAX_NESTING {
            return true;
        }
        if value.is_shared() {
            // A cell that is locked is in use by a call, whose own search reaches it as `this`.
            let Some(content) = value.read_lock::<Dynamic>() else { return false };
            return self.cells.insert(std::ptr::from_ref(&*content).addr()) && self.within(&content, depth);
        }
        if let Some(list) = value.read_lock::<Array>() {
            self.among(list.iter(), depth + 1)
        } else if let Some(map) = value.read_lock::<Map>() {
            self.among(map.values(), depth + 1)
        } else {
            value.read_lock::<FnPtr>().is_some_and(|closure| self.among(closure.curry().iter(), depth + 1))
        }
    }
}

pub fn is_nested_too_deep(value: &Dynamic) -> bool {
    Search::default().within(value, 0)
}

/// When each large value is next to be searched.
pub struct Schedule {
    /// By the way to the value, in the script's own running time.
    due: HashMap<u64, Duration>,
    /// What the present pass has cost, apart from the large values, which have times of their own.
    steps: u32,
    /// How long the script had run for at `resumed`.
    now: Duration,
    resumed: Instant,
    deepening: Deepening,
}

impl Schedule {
    pub fn new() -> Self {
        Self {
            due: HashMap::default(),
            steps: 0,
            now: Duration::ZERO,
            resumed: Instant::now(),
            deepening: Deepening::default(),
        }
    }

    pub fn start(&mut self, deepening: Deepening) {
        self.deepening = deepening;
        self.resumed = Instant::now();
    }

    pub fn advance_clock(&mut self) {
        let earlier = std::mem::replace(&mut self.resumed, Instant::now());
        self.now += self.resumed - earlier;
    }

    /// `owner` tells these variables from those of other calls.
    pub fn finds_too_deep<'a>(&mut self, owner: u64, variables: impl Iterator<Item = &'a Dynamic>) -> bool {
        self.advance_clock();
        if self.due.len() > MOST_SCHEDULED {
            self.due.retain(|_, due| *due > self.now);
        }
        if self.is_early(owner) {
            return false;
        }
        self.steps = 0;
        let is_too_deep = self.among(owner, variables, 0);
        self.put_off(owner, self.steps);
        // The clock stands still meanwhile, or two long searches would each make the other due.
        self.resumed = Instant::now();
        is_too_deep
    }

    fn is_early(&self, way: u64) -> bool {
        self.due.get(&way).is_some_and(|due| self.now < *due)
    }

    fn put_off(&mut self, way: u64, parts: u32) {
        if parts >= FEW_PARTS {
            self.due.insert(way, self.now + self.deepening.wait_per_part() * parts);
        }
    }

    fn among<'a>(&mut self, owner: u64, values: impl Iterator<Item = &'a Dynamic>, level: u32) -> bool {
        let mut nested = values.enumerate().filter(|(_, value)| !value.is_float() && !value.is_int());
        nested.any(|(index, value)| self.within(digest((owner, index)), value, level))
    }

    fn within(&mut self, way: u64, value: &Dynamic, level: u32) -> bool {
        self.steps += 1;
        if level < LEVELS_OPENED {
            if let Some(list) = value.read_lock::<Array>().filter(|list| list.len() <= FEW_ITEMS) {
                return self.among(way, list.iter(), level + 1);
            }
            if let Some(map) = value.read_lock::<Map>().filter(|map| map.len() <= FEW_ITEMS) {
                return self.among(way, map.values(), level + 1);
            }
        }
        if self.is_early(way) {
            return false;
        }
        let mut search = Search::default();
        let is_too_deep = search.within(value, level as usize);
        self.put_off(way, search.parts);
        self.steps += search.parts.min(FEW_PARTS);
        is_too_deep
    }
}
