//! `for`, `while`, `loop` and `do`.

use super::control::Exit;
use super::values::{Merge, Val, View};
use super::{Emitter, TRUSTED, WORD};
use crate::script::native::plan::{Effects, For, Node, Place, Root, Type, While, Zone};
use crate::script::native::support::{self, Items, Iteration, Machine};
use crate::script::run::{Mark, Trace};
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
    /// If the body changes `this`: the address of the item that holds that, whose copy is in the keeper.
    own_item: Option<Value>,
}

impl<'a> Emitter<'a> {
    /// Keeps the loop interruptible. Only one that holds others is ever blamed between ticks.
    fn mark(&mut self, mark: &Mark, body: &Node) {
        let is_due = self.address(self.is_due);
        let is_due = self.b.ins().atomic_load(types::I8, TRUSTED, is_due);
        let (visit, next) = (self.cold_block(), self.new_block());
        let is_not_due = self.b.ins().icmp_imm_u(IntCC::Equal, is_due, 0);
        self.require(is_not_due, visit);
        if body.any(|node| {
            matches!(node, Node::While(_) | Node::For(_)) || matches!(node, Node::Op(op) if op.site.may_run_script())
        }) {
            let (rank, wanted) = (
                self.load(self.machine, offset_of!(Machine, rank)),
                self.load(self.machine, offset_of!(Machine, wanted_rank)),
            );
            let rank = self.b.ins().iadd_imm_s(rank, i64::from(mark.loop_depth));
            let is_known = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, rank, wanted);
            self.require(is_known, visit);
        }
        self.goto(next);
        self.resume(visit);
        let mark = self.address(mark);
        let may_go_on = self.call(support::pass_mark as _, &[self.machine, mark], Some(types::I8));
        self.b.ins().brif(may_go_on, next, &[], self.on_error, &[]);
        self.resume(next);
    }

    /// As [`Trace::note`].
    pub fn note_line(&mut self, line: u16) -> Val {
        let [rank, trace] =
            [offset_of!(Machine, rank), offset_of!(Machine, trace)].map(|field| self.load(self.machine, field));
        let (level, deepest) = (self.b.ins().ushr_imm_u(rank, 8), self.int(Trace::DEEPEST as i64));
        let level = self.b.ins().umin(level, deepest);
        let offset = self.b.ins().ishl_imm_u(level, 2);
        let (entry, line, none) = (self.b.ins().iadd(trace, offset), self.int(line.into()), self.int(0));
        let lines = offset_of!(Trace, lines);
        for (value, base, field) in
            [(line, entry, lines), (none, entry, lines + 4), (level, trace, offset_of!(Trace, level))]
        {
            self.b.ins().istore32(TRUSTED, value, base, field as i32);
        }
        Val::Unit
    }

    /// In a long list of maps, most of the time goes in waiting for memory. `item` is the address of item `index`.
    pub fn read_ahead(&mut self, item: Value, index: Value, len: Value) {
        const LONG: i64 = 2_000;
        let is_short = self.b.ins().icmp_imm_u(IntCC::UnsignedLessThan, len, LONG);
        let (is_short, is_between) =
            (self.b.ins().uextend(WORD, is_short), self.b.ins().band_imm_u(index, support::READ_AHEAD as i64 - 1));
        let may_skip = self.b.ins().bor(is_short, is_between);
        self.unless(may_skip, |this| {
            let left = this.b.ins().isub(len, index);
            this.call(support::read_ahead as _, &[this.machine, item, left], None);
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
        let [top, ended] = [(); 2].map(|()| self.new_block());
        // Cranelift lays out last what it comes to first. This keeps what follows the loop out of the middle of it.
        let never = self.b.ins().iconst(types::I8, 0);
        self.b.ins().brif(never, ended, &[], top, &[]);
        self.b.switch_to_block(top);
        if each.tested_last.is_none() {
            let body = self.new_block();
            // A test that holds other kinds of test says nothing of how those turn out.
            self.in_loop_test =
                !each.test.node.any(|node| matches!(node, Node::Block(_) | Node::If(..) | Node::Logic(false, _)));
            let tested = self.branch(&each.test, [body, ended]);
            self.in_loop_test = false;
            tested?;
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

    /// `variable` is given if the body changes `this`. It is the global that is the list, or null.
    fn begin_in_support(
        &mut self,
        each: &'a For,
        over: &Val,
        keeper: usize,
        variable: Option<Value>,
    ) -> ([Value; 4], Option<Value>) {
        const AFTER_ARGUMENT: usize = 32;
        let (site, argument, keeper) = (self.address(each), self.arguments([over]), self.slot(keeper));
        let scratch = self.scratch(AFTER_ARGUMENT + size_of::<Iteration>());
        let out = self.b.ins().iadd_imm_s(scratch, AFTER_ARGUMENT as i64);
        let own_item = variable.map(|variable| {
            self.call(support::set_aside as _, &[self.machine, argument, variable, keeper], Some(WORD))
        });
        let begun = self.call(support::begin_loop as _, &[self.machine, site, argument, keeper, out], Some(types::I8));
        self.require(begun, self.on_error);
        let fields = [
            offset_of!(Iteration, items),
            offset_of!(Iteration, cursor),
            offset_of!(Iteration, step),
            offset_of!(Iteration, count),
        ];
        (fields.map(|field| self.load(out, field)), own_item)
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
        let ([_, head, _, bits], _) = self.begin_in_support(each, &range, keeper, None);
        self.arrive(&mut merge, &Val::Any(View { head, bits, owner: None, source: None }));
        let merged = self.merged(merge)?;
        let View { head: cursor, bits: count, .. } = self.view(&merged);
        Some([self.int(Items::Integers as i64), cursor, self.int(1), count])
    }

    fn begin(&mut self, each: &'a For, effects: &Effects) -> Option<Begun> {
        let (keeper, mut source) = (self.new_slot(), None);
        let ([items, cursor, step, count], own_item) = if each.range().is_some() {
            (self.begin_range(each, keeper)?, None)
        } else {
            let (mut over, location) = match &each.over {
                Node::Read(variable) if matches!(variable.root, Root::Global(_)) => self.read(variable),
                other => (self.node(other)?, None),
            };
            let (mut others, mut variable) = (effects.clone(), None);
            others.changes.retain(|place| place.0 != Zone::This);
            match over.source().filter(|source| effects.disturb(source)) {
                None => {}
                // A method that goes through the list that it is called from need copy only its own item.
                Some(list @ Place(Zone::Global(_), _)) if !others.disturb(list) => {
                    variable = Some(location.map_or_else(|| self.int(0), |location| location.content));
                }
                _ => over = self.own(over, None),
            }
            source = over.source().cloned();
            self.begin_in_support(each, &over, keeper, variable)
        };
        Some(Begun { items, cursor, step, count, keeper, source, own_item })
    }

    fn item(&mut self, each: &'a For, begun: &Begun, [cursor, number]: [Value; 2], ended: Block) -> Val {
        let (mut merge, slot) = (self.merge(Type::Any), self.new_slot());
        let (not_listed, not_integers) = (self.new_block(), self.cold_block());
        self.prefer_kind(begun.items, Items::InList as u8, not_listed);
        self.read_ahead(cursor, number, begun.count);
        let address = begun.own_item.map_or(cursor, |own_item| {
            let (is_own, copy) = (self.b.ins().icmp(IntCC::Equal, own_item, cursor), self.slot(begun.keeper));
            self.b.ins().select(is_own, copy, cursor)
        });
        let view = self.view_at(address);
        let stays = self.is_not_shared(view.head);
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
        let [top, again, ended] = [(); 3].map(|()| self.new_block());
        let [cursor, number] = [(); 2].map(|()| self.b.append_block_param(top, WORD));
        let zero = self.int(0);
        self.b.ins().jump(top, &[begun.cursor.into(), zero.into()]);
        self.b.switch_to_block(top);
        let (is_over, next) = (self.b.ins().icmp(IntCC::Equal, number, begun.count), self.new_block());
        self.b.ins().brif(is_over, ended, &[], next, &[]);
        self.resume(next);
        let item = if counts { Val::Int(cursor) } else { self.item(each, &begun, [cursor, number], ended) };
        // The list stays in place throughout, so there is nothing more to fear for its item.
        self.bind(each.item, item, |_| Effects::default());
        each.counter.into_iter().for_each(|counter| self.assign(counter, &Val::Int(number)));

        let outer_counting = std::mem::replace(&mut self.counting, counts.then_some(cursor));
        let goes_on;
        (merge, goes_on) = self.body(&each.mark, &each.body, again, merge);
        self.counting = outer_counting;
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
