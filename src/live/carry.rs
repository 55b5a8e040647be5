//! The rule: a variable keeps its running value unless the value that it starts with has changed.

use super::status::{Reload, ReloadKind};
use crate::script::handle::{Handle, SavedHandle, WeakHandle};
use crate::script::value::{content_digest, visit};
use foldhash::HashMap;
use rhai::{Dynamic, Identifier, Map};
use std::collections::BTreeMap;

/// What a variable held when the set-up ended.
#[derive(Clone, Debug)]
pub enum Start {
    Map(BTreeMap<Identifier, Start>),
    Other {
        /// `None` is unlike everything.
        digest: Option<u64>,
        handles: Vec<WeakHandle>,
    },
}

impl Start {
    /// `drawn` has a digest of what the set-up drew into each Fbo.
    pub fn of(value: &mut Dynamic, drawn: &HashMap<u64, u64>) -> Self {
        if let Ok(mut map) = value.as_map_mut() {
            return Self::Map(map.iter_mut().map(|(key, value)| (key.clone(), Self::of(value, drawn))).collect());
        }
        let mut handles = Vec::new();
        visit(value, &mut |part| handles.extend(Handle::all_of(part).iter().map(Handle::downgrade)));
        Self::Other { digest: content_digest(value, drawn), handles }
    }

    /// Takes on `other`'s content, while still standing for the handles that are running.
    pub fn rebase(&mut self, other: Self) {
        match (self, other) {
            (Self::Other { digest, .. }, Self::Other { digest: new, .. }) => *digest = new,
            (Self::Map(keys), Self::Map(new)) if keys.keys().eq(new.keys()) => {
                keys.values_mut().zip(new.into_values()).for_each(|(start, new)| start.rebase(new));
            }
            (this, other) => *this = other,
        }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Other { digest: a, .. }, Self::Other { digest: b, .. }) => a.is_some() && a == b,
            (Self::Map(a), Self::Map(b)) => {
                a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| a.is_like(b))
            }
            _ => false,
        }
    }

    fn for_each_handle(&mut self, f: &mut impl FnMut(&mut WeakHandle)) {
        match self {
            Self::Map(keys) => keys.values_mut().for_each(|start| start.for_each_handle(f)),
            Self::Other { handles, .. } => handles.iter_mut().for_each(f),
        }
    }

    fn handles(&self) -> Vec<Option<Handle>> {
        let mut handles = Vec::new();
        self.clone().for_each_handle(&mut |handle| handles.push(handle.upgrade()));
        handles
    }
}

#[derive(Clone)]
pub struct Variable {
    pub start: Start,
    /// Shared. The start is the content's; whether it is a constant is the cell's.
    pub cell: Dynamic,
    /// How many frames the sketch had run when it took its starting value.
    pub since_frame: u64,
}

impl Variable {
    pub fn is_constant(&self) -> bool {
        self.cell.is_read_only()
    }
}

/// Works out the state for a new version, one variable at a time.
pub struct Carrier {
    pub report: Reload,
    /// For each handle of the new set-up that a running one takes the place of, by the new one's address.
    running_handles: HashMap<usize, Handle>,
    /// The new set-up's shaders as they were, before they were given running pictures.
    pub reconnected: Vec<SavedHandle>,
}

impl Carrier {
    pub fn new() -> Self {
        Self {
            report: Reload::new(ReloadKind::SetUpAgain),
            running_handles: HashMap::default(),
            reconnected: Vec::new(),
        }
    }

    /// Neither `old` nor `fresh` is changed, since either may yet be needed.
    pub fn carry(&mut self, name: &str, old: Option<&Variable>, fresh: &Variable, frames_run: u64) -> Variable {
        let constant = fresh.is_constant();
        let value = match old {
            Some(old) if old.is_constant() == constant => {
                self.merge(name, &old.start, &old.cell, &fresh.start, &fresh.cell)
            }
            _ => {
                let list = if old.is_some() { &mut self.report.reset } else { &mut self.report.added };
                list.push(name.to_owned());
                fresh.cell.flatten_clone()
            }
        };
        let cell = if constant && !value.is_shared() { value.into_read_only() } else { value }.into_shared();
        let since_frame = old.filter(|old| old.start.is_like(&fresh.start)).map_or(frames_run, |old| old.since_frame);
        Variable { start: fresh.start.clone(), cell, since_frame }
    }

    fn merge(&mut self, name: &str, old_start: &Start, running: &Dynamic, start: &Start, fresh: &Dynamic) -> Dynamic {
        if old_start.is_like(start) {
            self.report.kept.push(name.to_owned());
            let pairs = start.handles().into_iter().zip(old_start.handles());
            self.running_handles.extend(pairs.filter_map(|(new, old)| Some((new?.address(), old?))));
            return running.clone();
        }
        let (Start::Map(old_starts), Ok(running), Start::Map(starts), Ok(fresh)) =
            (old_start, running.as_map_ref(), start, fresh.as_map_ref())
        else {
            self.report.reset.push(name.to_owned());
            return fresh.flatten_clone();
        };
        let added_while_running =
            running.iter().filter(|(key, _)| !old_starts.contains_key(*key) && !starts.contains_key(*key));
        let mut merged: Map = added_while_running.map(|(key, value)| (key.clone(), value.clone())).collect();
        for ((key, start), fresh) in starts.iter().zip(fresh.values()) {
            let name = format!("{name}.{key}");
            let value = match (old_starts.get(key), running.get(key)) {
                (Some(old_start), Some(running)) => self.merge(&name, old_start, running, start, fresh),
                // The sketch removed this key while it ran, and the edit says nothing against that.
                (Some(old_start), None) if old_start.is_like(start) => continue,
                _ => {
                    self.report.added.push(name);
                    fresh.clone()
                }
            };
            merged.insert(key.clone(), value);
        }
        merged.into()
    }

    /// In `let a = Mesh(); let all = [a, 1];`, an edit to `all` must leave it holding the running `a`.
    pub fn reconnect(&mut self, variable: &mut Variable) {
        let running = |handle: Option<Handle>| self.running_handles.get(&handle?.address());
        let mut holds_any = false;
        variable.start.for_each_handle(&mut |handle| {
            if let Some(running) = running(handle.upgrade()) {
                (*handle, holds_any) = (running.downgrade(), true);
            }
        });
        if holds_any {
            visit(&mut variable.cell, &mut |part| {
                if let Some(running) = running(Handle::of(part)) {
                    running.clone().put_in(part);
                } else if let Some(shader @ Handle::Shader(_)) = Handle::of(part) {
                    self.reconnected.push(shader.save());
                    shader.swap_within(|held| running(Some(held)).cloned());
                }
            });
        }
    }
}
