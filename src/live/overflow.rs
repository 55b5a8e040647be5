//! After a frame has filled the memory or nested a value too deep, frees the variables that are to blame.
//!
//! No save could run beside them, since its trial copies what it uses. The other variables keep their values.

use super::session::Session;
use super::version::{Version, cells_of};
use crate::script::value::rough_size;
use crate::script::{Interruption, Slot, is_nested_too_deep};

impl Session {
    /// Returns their names. The next save gives them their starting values.
    pub(super) fn free_overflowing(&mut self, interruption: Option<Interruption>) -> Vec<String> {
        let Some(version) = &mut self.version else { return Vec::new() };
        let culprits = match interruption {
            Some(Interruption::NestedTooDeep) => too_deep(version),
            Some(Interruption::OutOfMemory(limit)) => largest(version, limit),
            _ => return Vec::new(),
        };
        let names = version.named_variables().filter(|(slot, ..)| culprits.contains(slot));
        let names = names.map(|(_, name, _)| format!("`{name}`")).collect();
        version.variables.retain(|slot, _| !culprits.contains(slot));
        version.must_set_up |= !culprits.is_empty();
        self.runtime.globals().cells = cells_of(&version.variables);
        names
    }
}

fn too_deep(version: &Version) -> Vec<Slot> {
    let deep = version.variables.iter().filter(|(_, variable)| is_nested_too_deep(&variable.cell));
    deep.map(|(slot, _)| *slot).collect()
}

/// Enough of them that the rest, and a copy of it, surely fit.
fn largest(version: &Version, limit: usize) -> Vec<Slot> {
    let sizes = version.variables.iter().map(|(slot, variable)| (rough_size(&mut variable.cell.clone()), *slot));
    let mut sizes: Vec<_> = sizes.collect();
    sizes.sort_by_key(|(size, slot)| (*size, slot.0));
    let mut kept = 0;
    sizes.retain(|(size, _)| {
        kept += size;
        kept > limit / 4
    });
    sizes.into_iter().map(|(_, slot)| slot).collect()
}
