//! `for`, `while`, `loop` and `do`.

use super::control::Exit;
use super::values::{Merge, Val, View};
use super::{Emitter, TRUSTED, WORD};
use crate::script::native::layout::kind;
use crate::script::native::plan::{Effects, For, Node, Place, Root, Type, While, Zone};
use crate::script::native::support::{self, Items, Iteration, Machine, This};
use crate::script::run::Mark;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value, types};
use std::mem::offset_of;

/// A `for` that has begun. The fields are those of an `Iteration`.
struct Begun {
    items: Value,
    cursor: Value,
    step: Value,
    count: Value,
    keeper: usize,
    /// Where its list lies, unless that is a copy.
    source: Option<Place>,
    /// Whether the body changes `this`, which may be in one of the items.
    may_meet_this: bool,
}

impl<'a> Emitter<'a> {
    /// Keeps the loop interruptible. Only one that holds others is ever blamed before its fuel runs out.
    fn mark(&mut self, mark: &Mark, body: &Node) {
        let fuel = self.load(self.machine, offset_of!(Machine, fuel));
        let fuel = self.b.ins().iadd_imm_s(fuel, -1);
        self.b.ins().store(TRUSTED, fuel, self.machine, offset_of!(Machine, fuel) as i32);
        let mut may_skip = self.b.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, fuel, 0);
        if body.any(|node| {
            matches!(node, Node::While(_) | Node::For(_)) || matches!(node, Node::Op(op) if op.site.may_run_script())
        }) {
            let (rank, wanted) = (
                self.load(self.machine, offset_of!(Machine, rank)),
                self.load(self.machine, offset_of!(Machine, wanted_rank)),
            );
            let rank = self.b.ins().iadd_imm_s(rank, i64::from(mark.loop_depth));
            let is_known = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, rank, wanted);
            may_skip = self.b.ins().band(may_skip, is_known);
        }
        self.unless(may_skip, |this| {
            let mark = this.address(mark);
            let may_go_on = this.call(support::pass_mark as _, &[this.machine, mark], Some(types::I8));
            this.require(may_go_on, this.on_error);
        });
    }

    /// Returns the merge, and whether the body reaches its end.
    fn body(&mut self, mark: &Mark, body: &'a Node, again: Block, merge: Merge) -> (Merge, bool) {
        self.mark(mark, body);
        self.exits.push(Exit::Loop(again, merge));
        let goes_on = self.evaluate(body, false).is_some();
        let Some(Exit::Loop(_, merge)) = self.exits.pop() else { unreachable!("it was just pushed") };
        (merge, goes_on)
    }

    pub fn conditional_loop(&mut self, each: &'a While, mut merge: Merge) -> Option<Val> {
        let [top, ended] = [(); 2].map(|()| self.b.create_block());
        self.goto(top);
        self.b.switch_to_block(top);
        if each.tested_last.is_none() {
            let body = self.b.create_block();
            self.branch(&each.test, [body, ended])?;
            self.resume(body);
        }
        // As in Rhai, `continue` in a `do` skips the test.
        let goes_on;
        (merge, goes_on) = self.body(&each.mark, &each.body, top, merge);
        match each.tested_last.filter(|_| goes_on) {
            Some(is_while) => _ = self.branch(&each.test, if is_while { [top, ended] } else { [ended, top] }),
            None if goes_on => self.goto(top),
            None => {}
        }
        self.b.seal_block(top);
        self.resume(ended);
        self.arrive(&mut merge, &Val::Unit);
        self.merged(merge)
    }

    fn begin_in_support(&mut self, each: &'a For, over: &Val, keeper: usize) -> [Value; 4] {
        const AFTER_ARGUMENT: usize = 32;
        let (site, argument, keeper) = (self.address(each), self.arguments([over]), self.slot(keeper));
        let scratch = self.scratch(AFTER_ARGUMENT + size_of::<Iteration>());
        let out = self.b.ins().iadd_imm_s(scratch, AFTER_ARGUMENT as i64);
        let begun = self.call(support::begin_loop as _, &[self.machine, site, argument, keeper, out], Some(types::I8));
        self.require(begun, self.on_error);
        [
            offset_of!(Iteration, items),
            offset_of!(Iteration, cursor),
            offset_of!(Iteration, step),
            offset_of!(Iteration, count),
        ]
        .map(|field| self.load(out, field))
    }

    fn begin_range(&mut self, each: &'a For, keeper: usize) -> Option<[Value; 4]> {
        let (op, is_inclusive) = each.range()?;
        let ends = self.operands(op)?;
        let (mut merge, other) = (self.merge(Type::Any), self.cold_block());
        let [start, end] = [0, 1].map(|at| self.integer(&ends[at], other));
        let is_empty = self.b.ins().icmp(
            if is_inclusive { IntCC::SignedGreaterThan } else { IntCC::SignedGreaterThanOrEqual },
            start,
            end,
        );
        let (span, most, zero) = (self.b.ins().isub(end, start), self.int(-2), self.int(0));
        let span = self.b.ins().umin(span, most);
        let count = self.b.ins().iadd_imm_s(span, i64::from(is_inclusive));
        let count = self.b.ins().select(is_empty, zero, count);
        // The two words pass through the merge as if they were a view.
        self.arrive(&mut merge, &Val::Any(View { head: start, bits: count, owner: None, source: None }));
        self.resume(other);
        let range = self.ask_support(&op.site, &ends, None, Type::Any);
        let [_, head, _, bits] = self.begin_in_support(each, &range, keeper);
        self.arrive(&mut merge, &Val::Any(View { head, bits, owner: None, source: None }));
        let merged = self.merged(merge)?;
        let View { head: cursor, bits: count, .. } = self.view(&merged);
        Some([self.int(Items::Integers as i64), cursor, self.int(1), count])
    }

    fn begin(&mut self, each: &'a For, effects: &Effects) -> Option<Begun> {
        let (keeper, mut source, mut may_meet_this) = (self.new_slot(), None, false);
        let [items, cursor, step, count] = if each.range().is_some() {
            self.begin_range(each, keeper)?
        } else {
            let (mut over, location) = match &each.over {
                Node::Read(variable) if matches!(variable.root, Root::Global(_)) => self.read(variable),
                other => (self.node(other)?, None),
            };
            let mut others = effects.clone();
            others.changes.retain(|place| place.0 != Zone::This);
            match (over.source().filter(|source| effects.disturb(source)), location, &over) {
                (None, ..) => {}
                // A method that goes through the list that it is called from need copy only its own item.
                (Some(list), Some(location), Val::Any(view)) if !others.disturb(list) => {
                    let (item, slot) = (self.load(self.this, offset_of!(This, item)), self.new_slot());
                    let is_apart = self.b.ins().icmp(IntCC::NotEqual, item, location.content);
                    (over, may_meet_this) = (
                        Val::Any(View { source: Some(list.clone()), ..self.own_unless(is_apart, view.clone(), slot) }),
                        true,
                    );
                }
                _ => over = self.own(over, None),
            }
            source = over.source().cloned();
            self.begin_in_support(each, &over, keeper)
        };
        Some(Begun { items, cursor, step, count, keeper, source, may_meet_this })
    }

    fn item(&mut self, each: &'a For, begun: &Begun, cursor: Value, ended: Block) -> Val {
        let (mut merge, slot) = (self.merge(Type::Any), self.new_slot());
        let (not_listed, not_integers) = (self.b.create_block(), self.cold_block());
        let is_listed = self.b.ins().icmp_imm_u(IntCC::Equal, begun.items, Items::InList as i64);
        self.require(is_listed, not_listed);
        let view = self.view_at(cursor);
        let mut must_copy = self.is_kind(view.head, kind::SHARED);
        if begun.may_meet_this {
            let own = self.load(self.this, offset_of!(This, item));
            let is_own = self.b.ins().icmp(IntCC::Equal, own, cursor);
            must_copy = self.b.ins().bor(must_copy, is_own);
        }
        let stays = self.b.ins().bxor_imm_u(must_copy, 1);
        let view = self.own_unless(stays, view, slot);
        self.arrive(&mut merge, &Val::Any(view));

        self.resume(not_listed);
        let is_integers = self.b.ins().icmp_imm_u(IntCC::Equal, begun.items, Items::Integers as i64);
        self.require(is_integers, not_integers);
        self.arrive(&mut merge, &Val::Int(cursor));

        self.resume(not_integers);
        let (site, keeper, out) = (self.address(each), self.slot(begun.keeper), self.slot(slot));
        let status = self.call(support::next_item as _, &[self.machine, site, keeper, out], Some(WORD));
        let is_well = self.b.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, status, 0);
        self.require(is_well, self.on_error);
        self.require(status, ended);
        let view = self.view_at(out);
        self.arrive(&mut merge, &Val::Any(view));
        (merge.owner, merge.source) = (Some(slot), begun.source.clone());
        self.merged(merge).expect("every way arrives")
    }

    pub fn for_loop(&mut self, each: &'a For, mut merge: Merge) -> Option<Val> {
        let counts = each.counts(&self.types);
        let effects = if counts { Effects::default() } else { self.units.effects(self.plan, [&each.body]) };
        let begun = self.begin(each, &effects)?;
        each.counter.into_iter().chain([each.item]).for_each(|local| self.reset_cell(local));
        let [top, again, ended] = [(); 3].map(|()| self.b.create_block());
        let [cursor, number] = [(); 2].map(|()| self.b.append_block_param(top, WORD));
        let zero = self.int(0);
        self.b.ins().jump(top, &[begun.cursor.into(), zero.into()]);
        self.b.switch_to_block(top);
        let has_more = self.b.ins().icmp(IntCC::NotEqual, number, begun.count);
        self.require(has_more, ended);
        let item = if counts { Val::Int(cursor) } else { self.item(each, &begun, cursor, ended) };
        // The list stays in place throughout, so there is nothing more to fear for its item.
        self.bind(each.item, item, |_| Effects::default());
        each.counter.into_iter().for_each(|counter| self.assign(counter, &Val::Int(number)));

        let goes_on;
        (merge, goes_on) = self.body(&each.mark, &each.body, again, merge);
        if goes_on {
            self.goto(again);
        }
        self.resume(again);
        let next = [self.b.ins().iadd(cursor, begun.step), self.b.ins().iadd_imm_s(number, 1)];
        self.b.ins().jump(top, &next.map(Into::into));
        self.b.seal_block(top);
        self.resume(ended);
        self.arrive(&mut merge, &Val::Unit);
        self.merged(merge)
    }
}
