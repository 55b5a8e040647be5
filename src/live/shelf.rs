//! Running values that no variable holds at present, kept in case the sketch goes back to them.

use super::carry::Variable;
use crate::script::Slot;

const MOST_RETIRED: usize = 1_000;
/// For each variable. A drag passes through many values, and the ones worth keeping are those that ran longest.
const MOST_DISPLACED: usize = 3;

#[derive(Clone, Default)]
pub struct Shelf {
    /// Those that a save removed, or made a constant of, oldest first.
    retired: Vec<(Slot, Variable)>,
    /// Those that a control gave another start since the last save, with how many frames each had run for.
    displaced: Vec<(Slot, Variable, u64)>,
}

impl Shelf {
    /// Newest first.
    pub fn find(&self, slot: Slot) -> impl Iterator<Item = &Variable> {
        let retired = self.retired.iter().map(|(slot, variable)| (slot, variable));
        let displaced = self.displaced.iter().map(|(slot, variable, _)| (slot, variable));
        retired.chain(displaced).rev().filter(move |(other, _)| **other == slot).map(|(_, variable)| variable)
    }

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.retired.iter().map(|(_, variable)| variable).chain(self.displaced.iter().map(|(_, variable, _)| variable))
    }

    pub fn forget_displaced(&mut self) {
        self.displaced.clear();
    }

    /// Drops what `running` has taken up again, or has made out of date.
    pub fn drop_replaced_by(&mut self, running: &foldhash::HashMap<Slot, Variable>) {
        self.retired.retain(|(slot, old)| running.get(slot).is_none_or(|new| new.is_constant() != old.is_constant()));
        self.displaced.retain(|(slot, old, _)| running.get(slot).is_none_or(|new| !new.start.is_like(&old.start)));
        self.retired.drain(..self.retired.len().saturating_sub(MOST_RETIRED));
    }

    pub fn retire(&mut self, slot: Slot, variable: Variable) {
        self.retired.push((slot, variable));
    }

    pub fn displace(&mut self, slot: Slot, variable: Variable, frames_run: u64) {
        self.displaced.push((slot, variable, frames_run));
        let rivals = self.displaced.iter().enumerate().filter(|(_, (other, ..))| *other == slot);
        if rivals.clone().count() > MOST_DISPLACED
            && let Some((briefest, _)) = rivals.rev().min_by_key(|(_, (.., frames_run))| *frames_run)
        {
            self.displaced.remove(briefest);
        }
    }
}
