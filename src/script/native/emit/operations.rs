//! Operations: the common case in line, and the rest by way of `support::operate`.

use super::arithmetic::Sink;
use super::values::{Val, View};
use super::variables::Location;
use super::{Emitter, TRUSTED, WORD};
use crate::script::native::layout::{KEY_BYTES, VALUE_BYTES, kind};
use crate::script::native::plan::{Action, Node, Op, Operator, Place, Quick, Root, Site, Step, Type};
use crate::script::native::small::Small;
use crate::script::native::support::{self, Arg};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use std::mem::offset_of;

impl<'a> Emitter<'a> {
    /// Each is copied if what comes after it might change it.
    pub fn operands(&mut self, op: &'a Op) -> Option<Vec<Val>> {
        let mut values = Vec::new();
        for (at, operand) in op.operands.iter().enumerate() {
            let value = self.node(operand)?;
            let is_at_risk = |source: &Place| {
                self.units.effects(self.plan, op.operands[at + 1..].iter().chain(&op.subject)).disturb(source)
                    || (op.site.may_run_script() && self.units.effects_of_op(self.plan, op).disturb(source))
            };
            values.push(if value.source().is_some_and(is_at_risk) { self.own(value, None) } else { value });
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
        let (values, location) = self.inputs(op)?;
        let (site, slot) = (&op.site, self.new_slot());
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
        let has_guesses = || !site.guesses.get_or_init(|| site.overloads.guesses(&site.passed(&types))).is_empty();
        let (mut merge, other) = (self.merge(ty), self.cold_block());
        merge.owner = Some(slot);
        let sink = &mut |this: &mut Self, value| this.arrive(&mut merge, &value);
        match (&site.action, &values[..]) {
            (Action::Operate(_), _) if types.iter().any(|ty| ty.is_small()) && has_guesses() => {
                self.try_guesses(site, &values, other, sink)
            }
            (Action::Operate(operator), [only]) => self.unary(*operator, only, other, sink),
            (Action::Operate(operator), [left, right]) => self.binary(*operator, [left, right], other, sink),
            (Action::Get, [subject, indices @ ..]) => {
                self.get(subject, &site.steps, indices, other, sink);
                merge.source = if location.is_some() { self.plan.place(op) } else { subject.source().cloned() };
            }
            (Action::Set(operator), [subject, value, indices @ ..]) => {
                site.overlaps.set(
                    value.source().zip(self.plan.place(op)).is_some_and(|(source, target)| source.overlaps(&target)),
                );
                match (location, &site.root) {
                    (None, Some((Root::Local(local), _))) => {
                        return self.set_registers(site, *local, *operator, &values);
                    }
                    (location, _) => {
                        let address = if site.steps.is_empty() {
                            location?.content
                        } else {
                            self.follow(subject, &site.steps, indices, other)
                        };
                        self.set_at(address, *operator, value, other, sink);
                    }
                }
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
            _ if builtin.is_some_and(|call| !call.changes_subject) && has_guesses() => {
                self.try_guesses(site, &values, other, sink)
            }
            _ => return Some(self.ask_support_into(site, &values, location, ty, slot)),
        }
        self.resume(other);
        let unusual = self.ask_support_into(site, &values, location, ty, slot);
        self.arrive(&mut merge, &unusual);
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
        Some(Some(self.ask_support(&op.site, &values, None, Type::Any)))
    }

    fn reach(&mut self, subject: &Val, steps: &[Step], indices: &[Val], other: Block) -> Val {
        if steps.is_empty() {
            return subject.clone();
        }
        let address = self.follow(subject, steps, indices, other);
        Val::Any(self.view_at(address))
    }

    /// The last step may also be to a field of a vector or a colour, or to the length of a list.
    fn get(&mut self, subject: &Val, steps: &[Step], indices: &[Val], other: Block, sink: Sink<'_, 'a>) {
        let Some((last @ Step { key: Some(key), .. }, path)) = steps.split_last() else {
            let value = self.reach(subject, steps, indices, other);
            return sink(self, value);
        };
        let owner = self.reach(subject, path, indices, other);
        let owner = self.view(&owner);
        let fields: Vec<_> = Small::ALL.into_iter().filter_map(|small| Some((small, small.field(key)?))).collect();
        let not_in_map = if fields.is_empty() && key != "len" { other } else { self.cold_block() };
        let address = self.key_of(&Val::Any(owner.clone()), last, not_in_map);
        let value = self.view_at(address);
        sink(self, Val::Any(value));
        if not_in_map == other {
            return;
        }
        self.resume(not_in_map);
        let Some(&(_, field)) = fields.first() else {
            let list = self.boxed(&Val::Any(owner), kind::LIST, other);
            let len = self.load(list, self.layout.list_len);
            return sink(self, Val::Int(len));
        };
        let floats = self.content(&Val::Any(owner), fields.iter().flat_map(|(small, _)| small.signatures()), other);
        let number = self.b.ins().load(cranelift_codegen::ir::types::F64, TRUSTED, floats, field as i32 * 8);
        sink(self, Val::Float(number));
    }

    /// Tries each declaration that the operands may suit. A method's subject is at the end of the site's path.
    fn try_guesses(&mut self, site: &Site, values: &[Val], other: Block, sink: Sink<'_, 'a>) {
        let (mut given, guesses) = (values.to_vec(), site.guesses.get().map_or(&[][..], Vec::as_slice));
        if !site.steps.is_empty() {
            let receiver = self.reach(&values[0], &site.steps, &values[1..], other);
            given.splice(..=site.indices(), [receiver]);
        }
        for (at, guess) in guesses.iter().enumerate() {
            let next = if at + 1 == guesses.len() { other } else { self.new_block() };
            self.call_directly(site, guess, &given, next, sink);
            if next != other {
                self.resume(next);
            }
        }
    }

    /// The address of the list or map that the value must be.
    pub fn boxed(&mut self, value: &Val, kind: u8, other: Block) -> Value {
        let view = self.view(value);
        let is_it = self.is_kind(view.head, kind);
        self.require(is_it, other);
        view.bits
    }

    /// The address that a path of one step or more leads to.
    fn follow(&mut self, subject: &Val, steps: &[Step], indices: &[Val], other: Block) -> Value {
        let (mut address, mut indices) = (None, indices.iter());
        for (at, step) in steps.iter().enumerate() {
            let container = address.map_or_else(|| subject.clone(), |address| Val::Any(self.view_at(address)));
            address = Some(match &step.key {
                Some(_) => self.key_of(&container, step, other),
                None => {
                    let is_of_map = steps.get(at + 1).is_none_or(|next| next.key.is_some());
                    self.item_of(&container, indices.next().expect("each index is an operand"), is_of_map, other)
                }
            });
        }
        address.expect("a path has a step")
    }

    fn item_of(&mut self, list: &Val, index: &Val, is_of_map: bool, other: Block) -> Value {
        let (list, index) = (self.boxed(list, kind::LIST, other), self.integer(index, other));
        let len = self.load(list, self.layout.list_len);
        let is_within = self.b.ins().icmp(IntCC::UnsignedLessThan, index, len);
        self.require(is_within, other);
        let (items, offset) =
            (self.load(list, self.layout.list_items), self.b.ins().ishl_imm_u(index, i64::from(VALUE_BYTES.ilog2())));
        let address = self.b.ins().iadd(items, offset);
        if is_of_map && self.counting.take_if(|counted| *counted == self.b.func.dfg.resolve_aliases(index)).is_some() {
            self.read_ahead(address, index, len);
        }
        address
    }

    /// Looks only where the key was found the last time, in a map that is one node.
    fn key_of(&mut self, map: &Val, step: &Step, other: Block) -> Value {
        let (map, layout, found_at) = (self.boxed(map, kind::MAP, other), self.layout, self.address(&step.found_at));
        let Some(words) = &step.words else {
            let never = self.int(0);
            self.require(never, other);
            return map;
        };
        let (at, len) = (self.load(found_at, 0), self.load(map, layout.map_len));
        let is_within = self.b.ins().icmp(IntCC::UnsignedLessThan, at, len);
        self.require(is_within, other);
        let height = self.load(map, layout.map_height);
        let is_one_node = self.b.ins().icmp_imm_u(IntCC::Equal, height, 0);
        self.require(is_one_node, other);
        let (node, offset) = (self.load(map, layout.map_node), self.b.ins().imul_imm_u(at, KEY_BYTES as i64));
        let key = self.b.ins().iadd(node, offset);
        for (offset, word) in (layout.node_keys..).step_by(8).zip(words) {
            let found = self.load(key, offset);
            let is_same = self.b.ins().icmp_imm_s(IntCC::Equal, found, *word as i64);
            self.require(is_same, other);
        }
        let offset = self.b.ins().ishl_imm_u(at, i64::from(VALUE_BYTES.ilog2()));
        let value = self.b.ins().iadd(node, offset);
        self.b.ins().iadd_imm_s(value, i64::from(layout.node_values))
    }

    fn set_at(&mut self, address: Value, operator: Option<Operator>, value: &Val, other: Block, sink: Sink<'_, 'a>) {
        let Some(operator) = operator else {
            self.write_plain(address, value, true, other);
            return sink(self, Val::Unit);
        };
        // This leaves a constant to Rhai, and a bool that is true.
        let old = self.view_at(address);
        let (head, flag) = (old.head, self.b.ins().band_imm_u(old.head, 0xff00));
        let is_variable = self.b.ins().icmp_imm_u(IntCC::Equal, flag, 0);
        self.require(is_variable, other);
        if value.ty() == Type::Bool {
            return self.goto(other);
        }
        self.binary(operator, [&Val::Any(old), value], other, &mut |this, new| {
            // A single byte would hold up the next read of the word.
            let rest = this.b.ins().band_imm_s(head, !0xff);
            let head =
                this.b.ins().bor_imm_u(rest, i64::from(if new.ty() == Type::Int { kind::INT } else { kind::FLOAT }));
            let number = this.parts(&new, new.ty())[0];
            this.b.ins().store(TRUSTED, head, address, 0);
            this.b.ins().store(TRUSTED, number, address, 8);
            sink(this, Val::Unit);
        });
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
        let slot = self.new_slot();
        let address = self.slot(slot);
        self.store(address, &values[0]);
        self.ask_support(site, values, Some(Location { outer: address, content: address }), Type::Unit);
        let view = self.view_at(address);
        let unusual = self.narrow(view, ty);
        self.arrive(&mut merge, &unusual);
        let new = self.merged(merge)?;
        self.assign(local, &new);
        Some(Val::Unit)
    }
}
