//! Operations: the common case in line, and the rest by way of `support::operate`.

use super::values::{Val, View};
use super::variables::Location;
use super::{Emitter, TRUSTED, WORD};
use crate::script::native::layout::kind;
use crate::script::native::plan::{Action, Node, Op, Operator, Place, Quick, Root, Site, Type};
use crate::script::native::support::{self, Arg};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use std::mem::offset_of;

impl<'a> Emitter<'a> {
    /// Each is copied if what comes after it might change it. Coordinates are given one by one, and not as a list.
    pub fn operands(&mut self, op: &'a Op) -> Option<Vec<Val>> {
        let mut values = Vec::new();
        for (at, operand) in op.operands.iter().enumerate() {
            let parts =
                self.as_operand(op, at, |this| match op.coordinates().filter(|_| at + 1 == op.operands.len()) {
                    Some(list) => this.operands(list),
                    None => this.node(operand).map(|value| vec![value]),
                });
            for value in parts? {
                let is_at_risk = |source: &Place| {
                    self.units.effects(self.plan, op.operands[at + 1..].iter().chain(&op.subject)).disturb(source)
                        || (op.site.may_run_script() && self.units.effects_of_op(self.plan, op).disturb(source))
                };
                values.push(if value.source().is_some_and(is_at_risk) { self.own(value, None) } else { value });
            }
        }
        Some(values)
    }

    /// The subject if there is one, then the operands, and where the subject is if it is a variable in memory.
    fn inputs(&mut self, op: &'a Op) -> Option<(Vec<Val>, Option<Location>)> {
        let mut values = self.operands(op)?;
        let Some(subject) = &op.subject else { return Some((values, None)) };
        let (mut value, mut location) =
            if let Node::Read(variable) = subject { self.read(variable) } else { (self.node(subject)?, None) };
        let is_copy =
            op.site.root.is_none() || op.site.call().is_some_and(|call| !call.is_method && !call.changes_subject);
        let is_at_risk =
            |source: &Place| op.site.may_run_script() && self.units.effects_of_op(self.plan, op).disturb(source);
        if is_copy && (self.units.changes_subject(op) || value.source().is_some_and(is_at_risk)) {
            (value, location) = (self.own(value, None), None);
        }
        values.insert(0, value);
        Some((values, location))
    }

    /// Has `support` do the whole of an operation.
    pub fn ask_support(&mut self, site: &Site, values: &[Val], location: Option<Location>, ty: Type) -> Val {
        let slot = self.new_slot();
        self.ask_support_into(site, values, location, ty, slot)
    }

    fn ask_support_into(
        &mut self,
        site: &Site,
        values: &[Val],
        location: Option<Location>,
        ty: Type,
        slot: usize,
    ) -> Val {
        let arguments = self.arguments(values);
        if let Some(location) = location {
            self.b.ins().store(TRUSTED, location.content, arguments, offset_of!(Arg, home) as i32);
        }
        let (site, outer, out) =
            (self.address(site), location.map_or_else(|| self.int(0), |location| location.outer), self.slot(slot));
        let result = self.call(support::operate as _, &[self.machine, site, arguments, outer, out], Some(WORD));
        self.result_at(result, slot, ty)
    }

    fn result_at(&mut self, result: Value, slot: usize, ty: Type) -> Val {
        self.require(result, self.on_error);
        let view = self.view_at(result);
        self.narrow(View { owner: Some(slot), ..view }, ty)
    }

    pub fn operation(&mut self, op: &'a Op) -> Option<Val> {
        let (mut values, location) = self.inputs(op)?;
        let (site, slot, other, can_retreat) = (&op.site, self.new_slot(), self.cold_block(), self.can_retreat(op));
        if can_retreat {
            self.hope_for_kinds(op, &mut values, other);
        }
        let types: Vec<_> = values.iter().map(Val::ty).collect();
        let ty = site.result(&types);
        let builtin = site.call().filter(|call| call.builtin && !site.may_run_script());
        let of_one = builtin.filter(|_| site.steps.is_empty() && values.len() == 1);
        let quick = builtin.and_then(|call| call.quick);
        if let (Action::Get, Some(Val::Small(_, floats))) = (&site.action, values.first())
            && let Some(field) = site.field_of(types[0])
        {
            return Some(Val::Float(floats[field]));
        }
        let guesses = &site.guesses[usize::from(self.hope.is_some())];
        let guesses = || guesses.get_or_init(|| site.overloads.guesses(&site.passed(&types)));
        let (mut merge, mut ways) = (self.merge(ty), Vec::new());
        merge.owner = Some(slot);
        let sink = &mut |this: &mut Self, value| {
            if can_retreat {
                ways.push((this.new_block(), value));
                this.goto(ways[ways.len() - 1].0);
            } else {
                this.arrive(&mut merge, &value);
            }
        };
        match (&site.action, &values[..]) {
            (Action::Operate(_), _) if types.iter().any(|ty| ty.is_small()) && !guesses().is_empty() => {
                self.try_guesses(site, guesses(), &values, other, sink)
            }
            (Action::Operate(operator), [only]) => self.unary(*operator, only, other, sink),
            (Action::Operate(operator), [left, right]) => self.binary(*operator, [left, right], other, sink),
            (Action::Get, [subject, indices @ ..]) => {
                self.get(subject, &site.steps, indices, other, sink);
                merge.source = if location.is_some() { self.plan.place(op) } else { subject.source().cloned() };
            }
            (Action::Set(operator), [_, value, ..]) => {
                site.overlaps.set(
                    value.source().zip(self.plan.place(op)).is_some_and(|(source, target)| source.overlaps(&target)),
                );
                match (location, &site.root) {
                    (None, Some((Root::Local(local), _))) => {
                        return self.set_registers(site, *local, *operator, &values);
                    }
                    (location, _) if site.steps.is_empty() => {
                        self.set_at(location?.content, *operator, value, other, sink)
                    }
                    _ => self.set(&values, &site.steps, *operator, other, sink),
                }
            }
            (Action::List, [_, _] | [_, _, _]) if types.iter().all(|ty| ty.is_number()) => {
                let list = self.refill_list(slot, &values, other);
                sink(self, list);
            }
            (_, [subject, indices @ ..]) if quick == Some(Quick::Len) && indices.len() == site.indices() => {
                let list = self.reach(subject, &site.steps, indices, other);
                let list = self.boxed(&list, kind::LIST, other);
                let len = self.load(list, self.layout.list_len);
                sink(self, Val::Int(len));
            }
            (_, [subject, indices @ ..])
                if let Some(quick @ (Quick::Abs | Quick::Sqrt | Quick::Floor | Quick::ToInt | Quick::ToFloat)) =
                    quick
                    && indices.len() == site.indices() =>
            {
                let only = self.reach(subject, &site.steps, indices, other);
                self.quick(quick, &only, other, sink);
            }
            (_, [left, right])
                if let Some(quick @ (Quick::Min | Quick::Max)) = quick
                    && site.steps.is_empty() =>
            {
                self.extreme(quick, [left, right], other, sink);
            }
            (_, [only]) if let Some(function) = of_one.and_then(|call| call.of_one_number) => {
                let number = self.number(only, other);
                let result = self.call(function as _, &[number], Some(cranelift_codegen::ir::types::F64));
                sink(self, Val::Float(result));
            }
            _ if builtin.is_some_and(|call| !call.changes_subject) && !guesses().is_empty() => {
                self.try_guesses(site, guesses(), &values, other, sink)
            }
            _ => return Some(self.ask_support_into(site, &values, location, ty, slot)),
        }
        self.resume(other);
        if !ways.is_empty() {
            if !self.b.is_unreachable() {
                self.retreat();
            }
            return self.narrowest(ways, merge.owner, merge.source);
        }
        if !self.b.is_unreachable() {
            if let Some(list) = op.coordinates() {
                let items = values.split_off(values.len() - list.operands.len());
                values.push(self.ask_support(&list.site, &items, None, Type::Any));
            }
            let unusual = self.ask_support_into(site, &values, location, ty, slot);
            self.arrive(&mut merge, &unusual);
        }
        self.merged(merge)
    }

    /// Branches on a comparison of numbers. Of anything else, gives the value to go on with.
    pub fn comparison(&mut self, op: &'a Op, [yes, no]: [Block; 2]) -> Option<Option<Val>> {
        let (Action::Operate(operator), values, other) = (&op.site.action, self.operands(op)?, self.cold_block())
        else {
            return None;
        };
        let sink = &mut |this: &mut Self, truth| {
            let truth = this.parts(&truth, Type::Bool)[0];
            match this.constant_int(truth) {
                Some(known) => this.goto(if known == 0 { no } else { yes }),
                None => _ = this.b.ins().brif(truth, yes, &[], no, &[]),
            }
        };
        match &values[..] {
            [left, right] => self.binary(*operator, [left, right], other, sink),
            _ => self.unary(*operator, &values[0], other, sink),
        }
        if values.iter().all(|value| value.ty().is_number()) && values.len() == 2 {
            return Some(None);
        }
        self.resume(other);
        let is_ordering = !matches!(operator, Operator::Equal | Operator::Unequal | Operator::Not);
        if is_ordering && self.can_retreat(op) {
            self.retreat();
            return Some(None);
        }
        Some(Some(self.ask_support(&op.site, &values, None, Type::Any)))
    }

    /// For a local of one plain type.
    fn set_registers(&mut self, site: &Site, local: usize, operator: Option<Operator>, values: &[Val]) -> Option<Val> {
        let Some(operator) = operator else {
            self.assign(local, &values[1]);
            return Some(Val::Unit);
        };
        let (ty, other) = (self.types[local], self.cold_block());
        let mut merge = self.merge(ty);
        self.binary(operator, [&values[0], &values[1]], other, &mut |this, new| this.arrive(&mut merge, &new));
        // Rhai is given the variable in a slot, and it is read back from there.
        self.resume(other);
        if !self.b.is_unreachable() {
            let slot = self.new_slot();
            let address = self.slot(slot);
            self.store(address, &values[0]);
            self.ask_support(site, values, Some(Location { outer: address, content: address }), Type::Unit);
            let view = self.view_at(address);
            let unusual = self.narrow(view, ty);
            self.arrive(&mut merge, &unusual);
        }
        let new = self.merged(merge)?;
        self.assign(local, &new);
        Some(Val::Unit)
    }
}
