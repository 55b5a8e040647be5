//! Where each variable is kept, and reading and binding it.

use super::values::{Val, View, registers};
use super::{Emitter, WORD};
use crate::script::native::plan::{Effects, LocalId, Node, Place, Root, Type, Variable};
use crate::script::native::support::{self, Arg, Machine, This};
use crate::script::native::units::Unit;
use cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_frontend::Variable as Register;
use std::mem::offset_of;

#[derive(Clone)]
pub enum Storage {
    /// One plain type or, for a variable that never changes, a view of its value and where that may lie.
    Registers(Vec<Register>, Option<Place>),
    Slot(usize),
    /// The addresses of the variable, which may be a cell, and of its content.
    Captured {
        outer: Register,
        content: Register,
        slot: usize,
    },
}

/// A variable that is in memory.
#[derive(Clone, Copy)]
pub struct Location {
    pub outer: Value,
    pub content: Value,
}

impl Emitter<'_> {
    pub fn declare_locals(&mut self, unit: &Unit) {
        let plan = self.plan;
        self.types = plan.local_types(unit.arity(), |op| self.units.changes_subject(op));
        let mut changed = vec![false; plan.locals.len()];
        plan.body.walk(&mut |node| {
            if let Node::Op(op) = node
                && let Some((Root::Local(local), _)) = op.site.root
            {
                changed[local] |= self.units.changes_subject(op);
                op.site.subject_is_captured.set(plan.locals[local].captured);
            }
        });
        for (local, changed) in changed.into_iter().enumerate() {
            let storage = match self.types[local] {
                _ if plan.locals[local].captured => Storage::Captured {
                    outer: self.b.declare_var(WORD),
                    content: self.b.declare_var(WORD),
                    slot: self.new_slot(),
                },
                Type::Any if changed => Storage::Slot(self.new_slot()),
                ty => Storage::Registers(
                    registers(ty).iter().map(|register| self.b.declare_var(*register)).collect(),
                    None,
                ),
            };
            self.storage.push(storage);
        }
        for parameter in 0..unit.arity() {
            let address = self.b.ins().iadd_imm_s(self.parameters, (parameter * size_of::<Arg>()) as i64);
            match self.storage[parameter].clone() {
                Storage::Captured { outer, content, .. } if parameter < unit.captures => {
                    let opened = self.call(support::open_cell as _, &[address], Some(WORD));
                    self.b.def_var(outer, address);
                    self.b.def_var(content, opened);
                }
                // The caller keeps what it passes in place.
                Storage::Registers(..) => {
                    let view = self.view_at(address);
                    self.assign(parameter, &Val::Any(view));
                }
                Storage::Slot(slot) | Storage::Captured { slot, .. } => {
                    self.reset_cell(parameter);
                    let (slot, view, other, done) =
                        (self.slot(slot), self.view_at(address), self.cold_block(), self.new_block());
                    self.write_plain(slot, &Val::Any(view), false, other);
                    self.goto(done);
                    self.resume(other);
                    self.call(support::keep as _, &[self.machine, slot, address], None);
                    self.goto(done);
                    self.resume(done);
                }
            }
        }
    }

    /// A `let` makes a variable that no closure has captured yet.
    pub fn reset_cell(&mut self, local: LocalId) {
        if let Storage::Captured { outer, content, slot } = self.storage[local] {
            let address = self.slot(slot);
            self.b.def_var(outer, address);
            self.b.def_var(content, address);
            // It must not be written through, nor kept for its box.
            self.store(address, &Val::Unit);
        }
    }

    /// Sets a variable that already exists. What it is given must lie apart from it.
    pub fn assign(&mut self, local: LocalId, value: &Val) {
        match self.storage[local].clone() {
            Storage::Registers(registers, _) => {
                let parts = self.parts(value, self.types[local]);
                registers.iter().zip(parts).for_each(|(register, part)| self.b.def_var(*register, part));
            }
            _ => {
                let address = self.local_location(local).expect("it is in memory").content;
                self.store(address, value);
            }
        }
    }

    /// Gives a variable its first value. `meanwhile` is what happens for as long as it is used.
    pub fn bind(&mut self, local: LocalId, mut value: Val, meanwhile: impl FnOnce(&Self) -> Effects) {
        if matches!(self.storage[local], Storage::Registers(..)) {
            if value.source().is_some_and(|source| meanwhile(self).disturb(source)) {
                value = self.own(value, None);
            }
            if let Storage::Registers(_, source) = &mut self.storage[local] {
                *source = value.source().cloned();
            }
        }
        if let Some(hope) = &mut self.hope
            && matches!(self.storage[local], Storage::Registers(..))
            && self.types[local] == Type::Any
            && value.ty() != Type::Any
        {
            hope.known.insert(local, value.clone());
        }
        self.assign(local, &value);
        if let Some(location) = self.local_location(local).filter(|_| self.plan.locals[local].constant) {
            self.call(support::make_constant as _, &[location.content], None);
        }
    }

    /// A copy of an item that is on loan, which may change before it has been used.
    pub fn unshared(&mut self, value: Val) -> Val {
        let Val::Any(view) = value else { return value };
        let Some(source) = view.source.clone() else { return Val::Any(view) };
        let (is_not, slot) = (self.is_not_shared(view.head), self.new_slot());
        Val::Any(View { source: Some(source), ..self.own_unless(is_not, view, slot) })
    }

    pub fn share(&mut self, local: LocalId) {
        if let Storage::Captured { outer, content, .. } = self.storage[local] {
            let outer = self.b.use_var(outer);
            let opened = self.call(support::share as _, &[self.machine, outer], Some(WORD));
            self.b.def_var(content, opened);
        }
    }

    pub fn local_location(&mut self, local: LocalId) -> Option<Location> {
        match self.storage[local] {
            Storage::Registers(..) => None,
            Storage::Slot(slot) => Some(self.slot(slot)).map(|address| Location { outer: address, content: address }),
            Storage::Captured { outer, content, .. } => {
                Some(Location { outer: self.b.use_var(outer), content: self.b.use_var(content) })
            }
        }
    }

    /// `None` for one that is in registers.
    pub fn location(&mut self, variable: &Variable) -> Option<Location> {
        match variable.root {
            Root::Local(local) => self.local_location(local),
            Root::This => Some(Location {
                outer: self.load(self.this, offset_of!(This, outer)),
                content: self.load(self.this, offset_of!(This, content)),
            }),
            Root::Global(slot) => {
                let table = self.load(self.machine, offset_of!(Machine, globals));
                let (known, mut merge, unknown) =
                    (self.load(table, slot.0 * 8), self.merge(Type::Int), self.cold_block());
                self.require(known, unknown);
                self.arrive(&mut merge, &Val::Int(known));
                self.resume(unknown);
                let variable = self.address(variable);
                let found = self.call(support::find_global as _, &[self.machine, variable], Some(WORD));
                self.require(found, self.on_error);
                self.arrive(&mut merge, &Val::Int(found));
                let Some(Val::Int(content)) = self.merged(merge) else { unreachable!("both ways give an address") };
                Some(Location { outer: content, content })
            }
        }
    }

    /// What a part of the variable lies in. That is `place`, unless the variable is only a view.
    pub fn source_of(&self, variable: &Variable, place: Place) -> Option<Place> {
        match variable.root {
            Root::Local(local) if let Storage::Registers(_, source) = &self.storage[local] => source.clone(),
            _ => Some(place),
        }
    }

    pub fn read(&mut self, variable: &Variable) -> (Val, Option<Location>) {
        match (self.location(variable), variable.root) {
            (_, Root::Local(local)) if let Some(known) = self.hope.as_ref().and_then(|hope| hope.known.get(&local)) => {
                (known.clone(), None)
            }
            (None, Root::Local(local)) if let Storage::Registers(registers, source) = self.storage[local].clone() => {
                let parts: Vec<_> = registers.iter().map(|register| self.b.use_var(*register)).collect();
                (Val::from_parts(self.types[local], &parts, None, source), None)
            }
            (location, root) => {
                let view = self.view_at(location.expect("it is in memory").content);
                (Val::Any(View { source: Some(Place(self.plan.zone(root), None)), ..view }), location)
            }
        }
    }
}
