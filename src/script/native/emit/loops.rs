//! `for`, `while`, `loop` and `do`.

use super::control::Exit;
use super::lanes::LANES;
use super::values::{Merge, Val, View};
use super::{Emitter, TRUSTED, WORD};
use crate::script::native::layout::kind;
use crate::script::native::plan::kernel::Kernel;
use crate::script::native::plan::{Effects, For, Node, Place, Root, Type, While, Zone};
use crate::script::native::support::{self, Items, Iteration, Machine};
use crate::script::run::{Mark, Trace};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value, types};
use cranelift_frontend::Variable;
use std::mem::offset_of;

/// After the first few, a hopeful copy that keeps retreating is tried only once in so many turns.
const TURNS_PER_TRY: i64 = 8;
const FIRST_TRIES: i64 = 2;
/// A longer function's loops are compiled once each, which bounds its time to compile and its stack.
const MOST_NODES_TO_COPY: usize = 5_000;

/// A `for` that has begun. The first fields are those of an `Iteration`.
struct Begun {
    items: Value,
    cursor: Variable,
    step: Value,
    count: Value,
    /// Of the turn.
    number: Variable,
    keeper: usize,
    /// Where its list lies, unless that is a copy.
    source: Option<Place>,
    /// If the body changes `this`: the address of the item that holds that, whose copy is in the keeper.
    own_item: Option<Value>,
}

/// How far a `for` has got.
pub struct Counting {
    pub cursor: Value,
    pub step: Value,
    pub number: Value,
    pub count: Value,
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
        let [cursor, number] = [cursor, self.int(0)].map(|first| self.variable(first));
        Some(Begun { items, cursor, step, count, number, keeper, source, own_item })
    }

    /// It may be on loan.
    fn listed_item(&mut self, begun: &Begun, &Counting { cursor, number, .. }: &Counting) -> View {
        self.read_ahead(cursor, number, begun.count);
        let address = begun.own_item.map_or(cursor, |own_item| {
            let (is_own, copy) = (self.b.ins().icmp(IntCC::Equal, own_item, cursor), self.slot(begun.keeper));
            self.b.ins().select(is_own, copy, cursor)
        });
        View { source: begun.source.clone(), ..self.view_at(address) }
    }

    fn item(&mut self, each: &'a For, begun: &Begun, now: &Counting, ended: Block) -> Val {
        let (mut merge, slot) = (self.merge(Type::Any), self.new_slot());
        let (not_listed, not_integers) = (self.new_block(), self.cold_block());
        self.prefer_kind(begun.items, Items::InList as u8, not_listed);
        let view = self.listed_item(begun, now);
        let stays = self.is_not_shared(view.head);
        let view = self.own_unless(stays, view, slot);
        self.arrive(&mut merge, &Val::Any(view));

        self.resume(not_listed);
        let is_integers = self.b.ins().icmp_imm_u(IntCC::Equal, begun.items, Items::Integers as i64);
        self.require(is_integers, not_integers);
        self.arrive(&mut merge, &Val::Int(now.cursor));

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

    pub fn bind_item(&mut self, each: &For, item: Val, number: Value) {
        // The list stays in place throughout, so there is nothing more to fear for its item.
        self.bind(each.item, item, |_| Effects::default());
        each.counter.into_iter().for_each(|counter| self.assign(counter, &Val::Int(number)));
    }

    fn progress(&mut self, begun: &Begun) -> Counting {
        let [cursor, number] = [begun.cursor, begun.number].map(|variable| self.b.use_var(variable));
        Counting { cursor, number, step: begun.step, count: begun.count }
    }

    fn end_if_over(&mut self, begun: &Begun, ended: Block) {
        let number = self.b.use_var(begun.number);
        let is_over = self.b.ins().icmp(IntCC::Equal, number, begun.count);
        self.forbid(is_over, ended);
    }

    /// Runs the body on an item, and steps to the next.
    fn turn(&mut self, each: &'a For, begun: &Begun, item: Val, merge: Merge) -> Merge {
        let (again, number) = (self.new_block(), self.b.use_var(begun.number));
        let counted = if let Val::Int(counted) = item { Some(counted) } else { None };
        self.bind_item(each, item, number);
        let outer_counting = std::mem::replace(&mut self.counting, counted);
        let (merge, goes_on) = self.body(&each.mark, &each.body, again, merge);
        self.counting = outer_counting;
        if goes_on {
            self.goto(again);
        }
        self.resume(again);
        let now = self.progress(begun);
        let next = [self.b.ins().iadd(now.cursor, now.step), self.b.ins().iadd_imm_s(now.number, 1)];
        [begun.cursor, begun.number].into_iter().zip(next).for_each(|(variable, next)| self.b.def_var(variable, next));
        merge
    }

    /// Takes turns in the hopeful copy for as long as it can. `retry_at` is the first turn that may try that.
    fn hopeful_turns(&mut self, each: &'a For, begun: &Begun, retry_at: Variable, ended: Block, merge: Merge) -> Merge {
        let [before, top, ordinary] = [(); 3].map(|()| self.new_block());
        let counts = each.counts(&self.types);
        if !counts {
            self.prefer_kind(begun.items, Items::InList as u8, ordinary);
        }
        let [number, allowed] = [begun.number, retry_at].map(|variable| self.b.use_var(variable));
        let (is_early, later) = (
            self.b.ins().icmp(IntCC::SignedLessThan, number, allowed),
            self.b.ins().iadd_imm_s(allowed, TURNS_PER_TRY),
        );
        self.forbid(is_early, ordinary);
        self.b.def_var(retry_at, later);
        self.goto(before);

        self.b.switch_to_block(top);
        self.start_hoping(each);
        let now = self.progress(begun);
        let item = if counts {
            Val::Int(now.cursor)
        } else {
            let view = self.listed_item(begun, &now);
            let is_lent = self.is_kind(view.head, kind::SHARED);
            self.forbid(is_lent, ordinary);
            Val::Any(view)
        };
        let merge = self.turn(each, begun, item, merge);
        self.end_if_over(begun, ended);
        self.goto(top);

        self.stop_hoping(before, ordinary);
        self.goto(top);
        self.b.seal_block(top);
        self.resume(ordinary);
        merge
    }

    pub fn for_loop(&mut self, each: &'a For, mut merge: Merge) -> Option<Val> {
        let counts = each.counts(&self.types);
        let effects = if counts { Effects::default() } else { self.units.effects(self.plan, [&each.body]) };
        let begun = self.begin(each, &effects)?;
        each.counter.into_iter().chain([each.item]).for_each(|local| self.reset_cell(local));
        let may_copy = self.plan.nodes <= MOST_NODES_TO_COPY;
        let kernel = Kernel::within(each, self.plan, &self.types).filter(|_| may_copy).map(|kernel| {
            let is_long = self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThanOrEqual, begun.count, LANES as i64);
            (kernel, self.variable(is_long))
        });
        let retry_at = (may_copy && self.is_hopeful(each))
            .then(|| self.int(-FIRST_TRIES * TURNS_PER_TRY))
            .map(|at| self.variable(at));
        let [top, ended] = [(); 2].map(|()| self.new_block());
        self.goto(top);
        self.b.switch_to_block(top);
        self.end_if_over(&begun, ended);
        if let Some(retry_at) = retry_at {
            merge = self.hopeful_turns(each, &begun, retry_at, ended, merge);
        }
        let now = self.progress(&begun);
        if let Some((kernel, is_working)) = kernel {
            self.forecast = Some(self.forecast(each, kernel, &now, is_working));
        }
        let item = if counts { Val::Int(now.cursor) } else { self.item(each, &begun, &now, ended) };
        merge = self.turn(each, &begun, item, merge);
        self.goto(top);
        self.b.seal_block(top);
        self.resume(ended);
        self.arrive(&mut merge, &Val::Unit);
        self.merged(merge)
    }
}
