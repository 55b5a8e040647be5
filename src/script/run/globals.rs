//! The top-level variables, and the snapshot that can undo a frame's changes to them.

use super::RhaiResult;
use crate::script::Slot;
use crate::script::handle::{Handle, SavedHandle};
use crate::script::value::visit;
use foldhash::HashSet;
use rhai::{Dynamic, EvalAltResult, Position};

/// A shared value for each slot whose `let` has run. A clone shares the values.
#[derive(Clone, Default)]
pub struct Cells(Vec<Option<Dynamic>>);

impl Cells {
    pub fn get(&self, slot: Slot) -> Option<&Dynamic> {
        self.0.get(slot.0)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Dynamic> {
        self.0.iter().flatten()
    }

    pub fn set(&mut self, slot: Slot, value: Dynamic) {
        if self.0.len() <= slot.0 {
            self.0.resize(slot.0 + 1, None);
        }
        self.0[slot.0] = Some(value.into_shared());
    }
}

enum Saved {
    Cell { cell: Dynamic, content: Dynamic },
    Handle(SavedHandle),
}

/// Values as they were, with all that they hold.
#[derive(Default)]
pub struct Snapshot(Vec<Saved>);

impl Snapshot {
    pub fn add(&mut self, cell: &Dynamic) {
        visit(&mut cell.clone(), &mut |part| {
            if !part.is_shared() {
                self.0.extend(Handle::all_of(part).iter().map(|handle| Saved::Handle(handle.save())));
            } else if !part.is_read_only() {
                self.0.push(Saved::Cell { cell: part.clone(), content: part.flatten_clone() });
            }
        });
    }

    pub fn restore(self) {
        // Backwards, so that the earliest copy of anything that was saved twice wins.
        for saved in self.0.into_iter().rev() {
            match saved {
                Saved::Handle(handle) => handle.restore(),
                Saved::Cell { mut cell, content } => {
                    if let Some(mut current) = cell.write_lock::<Dynamic>() {
                        *current = content;
                    }
                }
            }
        }
    }
}

/// Each variable is saved when it is first used, so large ones that a frame ignores cost nothing.
#[derive(Default)]
pub struct Trial {
    pub used: HashSet<Slot>,
    pub snapshot: Snapshot,
}

#[derive(Default)]
pub struct Globals {
    pub cells: Cells,
    /// Set while a frame runs that may have to be undone.
    pub trial: Option<Trial>,
}

impl Globals {
    #[inline]
    pub fn read(&mut self, slot: Slot, name: &str) -> RhaiResult {
        let Some(cell) = self.cells.get(slot) else {
            return Err(format!(
                "`{name}` is used before its `let` has run\nMove `let {name} = ...` further up the file."
            )
            .into());
        };
        if cell.is_locked() {
            return Err(EvalAltResult::ErrorDataRace(name.to_owned(), Position::NONE).into());
        }
        if let Some(trial) = &mut self.trial
            && trial.used.insert(slot)
        {
            trial.snapshot.add(cell);
        }
        Ok(cell.clone())
    }
}
