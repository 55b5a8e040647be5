//! Reading and setting along a path of keys and indices. Whatever is unusual goes to the block `other`.

use super::arithmetic::Sink;
use super::values::Val;
use super::{Emitter, TRUSTED};
use crate::script::native::layout::{KEY_BYTES, VALUE_BYTES, kind};
use crate::script::native::plan::{Operator, Step, Type};
use crate::script::native::small::Small;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value, types};

impl<'a> Emitter<'a> {
    pub fn reach(&mut self, subject: &Val, steps: &[Step], indices: &[Val], other: Block) -> Val {
        if steps.is_empty() {
            return subject.clone();
        }
        let address = self.follow(subject, steps, indices, other);
        Val::Any(self.view_at(address))
    }

    /// The last step may also be to a field of a vector or a colour, to the length of a list, or into a number array.
    pub fn get(&mut self, subject: &Val, steps: &[Step], indices: &[Val], other: Block, sink: Sink<'_, 'a>) {
        let Some((last @ Step { key: Some(key), .. }, path)) = steps.split_last() else {
            return self.index(subject, steps, indices, false, other, &mut |this, address, is_number| {
                let value = if is_number {
                    Val::Float(this.b.ins().load(types::F64, TRUSTED, address, 0))
                } else {
                    Val::Any(this.view_at(address))
                };
                sink(this, value);
            });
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
        let number = self.b.ins().load(types::F64, TRUSTED, floats, field as i32 * 8);
        sink(self, Val::Float(number));
    }

    /// For a path that ends in an index or in coordinates. `found` gets the address of a list's item, or of an array's number.
    fn index(
        &mut self,
        subject: &Val,
        steps: &[Step],
        indices: &[Val],
        will_change: bool,
        other: Block,
        found: &mut dyn FnMut(&mut Self, Value, bool),
    ) {
        let (last, path) = steps.split_last().expect("a path has a step");
        let owner = self.reach(subject, path, indices, other);
        let coordinates = &indices[path.iter().filter(|step| step.key.is_none()).count()..];
        if let [index] = coordinates {
            let not_in_list = self.cold_block();
            let item = self.item_of(&owner, index, true, not_in_list);
            found(self, item, false);
            self.resume(not_in_list);
        }
        let number = self.number_of(&owner, last, coordinates, will_change, other);
        found(self, number, true);
    }

    fn number_of(&mut self, array: &Val, step: &Step, coordinates: &[Val], will_change: bool, other: Block) -> Value {
        let (variant, hint, layout) = (self.boxed(array, kind::VARIANT, other), self.address(&step.hint), self.layout);
        let (signature, known) = (self.load(variant, 8), self.load(hint, 0));
        let is_other = self.b.ins().icmp(IntCC::NotEqual, signature, known);
        self.forbid(is_other, other);
        let content = self.load(variant, 0);
        let (axes, shared) = (self.load(content, layout.array_axes), self.load(content, layout.array_shared));
        let is_other = self.b.ins().icmp_imm_u(IntCC::NotEqual, axes, coordinates.len() as i64);
        self.forbid(is_other, other);
        if will_change {
            let (head, owners) = (self.view(array).head, self.load(shared, layout.shared_owners));
            let (is_constant, others) = (self.b.ins().band_imm_u(head, 0xff00), self.b.ins().iadd_imm_s(owners, -1));
            let is_unfit = self.b.ins().bor(is_constant, others);
            self.forbid(is_unfit, other);
        }
        let mut at = self.int(0);
        for (coordinate, offset) in coordinates.iter().zip((layout.array_sides..).step_by(8)) {
            let (coordinate, side) = (self.integer(coordinate, other), self.load(content, offset));
            let is_outside = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, coordinate, side);
            self.forbid(is_outside, other);
            let start = self.b.ins().imul(at, side);
            at = self.b.ins().iadd(start, coordinate);
        }
        let (numbers, offset) = (self.load(shared, layout.shared_numbers), self.b.ins().ishl_imm_u(at, 3));
        self.b.ins().iadd(numbers, offset)
    }

    /// `values` are the subject, what it is set to, and the indices. There is at least one step.
    pub fn set(
        &mut self,
        values: &[Val],
        steps: &[Step],
        operator: Option<Operator>,
        other: Block,
        sink: Sink<'_, 'a>,
    ) {
        use Operator::{Add, Divide, Multiply, Subtract};
        let (subject, value, indices) = (&values[0], &values[1], &values[2..]);
        if steps[steps.len() - 1].key.is_some() || !matches!(operator, None | Some(Add | Subtract | Multiply | Divide))
        {
            // Coordinates have no quick way with such an operator.
            if indices.len() > steps.iter().filter(|step| step.key.is_none()).count() {
                return self.goto(other);
            }
            let address = self.follow(subject, steps, indices, other);
            return self.set_at(address, operator, value, other, sink);
        }
        self.index(subject, steps, indices, true, other, &mut |this, address, is_number| {
            if !is_number {
                return this.set_at(address, operator, value, other, sink);
            }
            let (old, by) = (this.b.ins().load(types::F64, TRUSTED, address, 0), this.number(value, other));
            let store = &mut |this: &mut Self, new: Val| {
                let new = this.parts(&new, Type::Float)[0];
                this.b.ins().store(TRUSTED, new, address, 0);
                sink(this, Val::Unit);
            };
            match operator {
                Some(operator) => this.binary(operator, [&Val::Float(old), &Val::Float(by)], other, store),
                None => store(this, Val::Float(by)),
            }
        });
    }

    /// Fills the list that a slot still holds from last time. A point such as `[x, y]` is made over and over.
    pub fn refill_list(&mut self, slot: usize, items: &[Val], other: Block) -> Val {
        let address = self.slot(slot);
        let old = Val::Any(self.view_at(address));
        let list = self.boxed(&old, kind::LIST, other);
        let (len, start) = (self.load(list, self.layout.list_len), self.load(list, self.layout.list_items));
        let is_as_long = self.b.ins().icmp_imm_u(IntCC::Equal, len, items.len() as i64);
        self.require(is_as_long, other);
        for (item, offset) in items.iter().zip((0..).step_by(VALUE_BYTES)) {
            let place = self.b.ins().iadd_imm_s(start, offset);
            self.write_plain(place, item, false, other);
        }
        old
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
        let (map, layout, found_at) = (self.boxed(map, kind::MAP, other), self.layout, self.address(&step.hint));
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

    pub fn set_at(
        &mut self,
        address: Value,
        operator: Option<Operator>,
        value: &Val,
        other: Block,
        sink: Sink<'_, 'a>,
    ) {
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
}
