//! Blocks, conditions, and the ways out of them.
//!
//! A function here gives `None` where control never goes on, and has then ended the block.

use super::values::{Merge, Val, View};
use super::variables::Storage;
use super::{Emitter, WORD};
use crate::script::native::layout::kind;
use crate::script::native::plan::{Action, Node, Operator, Place, Root, Switch, Test, Try, Type, With, Zone};
use crate::script::native::support;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, types};

pub enum Exit<'a> {
    /// Where `continue` goes, and `break`.
    Loop(Block, Merge),
    /// With where an error went outside it.
    With(&'a With, Block),
}

impl<'a> Emitter<'a> {
    pub fn node(&mut self, node: &'a Node) -> Option<Val> {
        self.evaluate(node, true)
    }

    /// If the value is not wanted, any may be given.
    pub fn evaluate(&mut self, node: &'a Node, is_wanted: bool) -> Option<Val> {
        let merge = |this: &mut Self| this.merge(if is_wanted { node.ty(&this.types) } else { Type::Unit });
        match node {
            Node::Constant(value) => Some(match (value.as_int(), value.as_float(), value.as_bool()) {
                (Ok(number), ..) => Val::Int(self.int(number)),
                (_, Ok(number), _) => Val::Float(self.b.ins().f64const(number)),
                (.., Ok(truth)) => Val::Bool(self.b.ins().iconst(types::I8, i64::from(truth))),
                _ if value.is_unit() => Val::Unit,
                _ => {
                    let address = self.address(&**value);
                    Val::Any(self.view_at(address))
                }
            }),
            Node::Read(variable) => Some(self.read(variable).0),
            Node::Cell(local) => self.local_location(*local).map(|location| Val::Any(self.view_at(location.outer))),
            Node::Share(local) => {
                self.share(*local);
                Some(Val::Unit)
            }
            Node::Let(..) => self.block(std::slice::from_ref(node), is_wanted),
            Node::Block(nodes) => self.block(nodes, is_wanted),
            Node::If(test, branches) => {
                let (mut merge, blocks) = (merge(self), [(); 2].map(|()| self.new_block()));
                self.branch(test, blocks)?;
                for (block, branch) in blocks.into_iter().zip(&**branches) {
                    self.resume(block);
                    self.evaluate(branch, is_wanted).into_iter().for_each(|value| self.arrive_owned(&mut merge, value));
                }
                self.merged(merge)
            }
            Node::Logic(is_and, tests) => {
                let (mut merge, blocks) = (self.merge(Type::Bool), [(); 2].map(|()| self.new_block()));
                self.logic(*is_and, tests, blocks)?;
                for (block, truth) in blocks.into_iter().zip([1, 0]) {
                    self.resume(block);
                    let truth = Val::Bool(self.b.ins().iconst(types::I8, truth));
                    self.arrive(&mut merge, &truth);
                }
                self.merged(merge)
            }
            Node::Coalesce(nodes) => {
                let merge = merge(self);
                self.coalesce(nodes, merge)
            }
            Node::Switch(switch) => {
                let merge = merge(self);
                self.switch(switch, merge, is_wanted)
            }
            Node::While(each) => {
                let merge = merge(self);
                self.conditional_loop(each, merge)
            }
            Node::For(each) => {
                let merge = merge(self);
                self.for_loop(each, merge)
            }
            Node::Try(attempt) => {
                let merge = merge(self);
                self.attempt(attempt, merge, is_wanted)
            }
            Node::With(with) => self.with(with, is_wanted),
            Node::Break(value) => {
                let value = self.node(value)?;
                self.leave_loop(Some(value))
            }
            Node::Line(line) => Some(self.note_line(*line)),
            Node::Continue => self.leave_loop(None),
            Node::Return(value) => {
                let value = self.node(value)?;
                self.finish(value);
                None
            }
            Node::Op(op) => {
                let value = self.hoisted(op).or_else(|| self.operation(op));
                if !op.site.is_pure() {
                    self.commit();
                }
                // The hopeful copy may know more of the type, but must not know less.
                value.map(|value| match self.hope.as_ref().map(|_| node.ty(&self.types)) {
                    Some(ty) if ty != Type::Any && ty != value.ty() => {
                        let view = self.view(&value);
                        self.narrow(view, ty)
                    }
                    _ => value,
                })
            }
        }
    }

    pub fn block(&mut self, nodes: &'a [Node], is_wanted: bool) -> Option<Val> {
        let mut value = Val::Unit;
        for (at, node) in nodes.iter().enumerate() {
            self.start_statement(node);
            let Node::Let(local, first) = node else {
                value = match self.forecast.take_if(|forecast| forecast.is_for(node)) {
                    Some(forecast) => self.follow_forecast(forecast)?,
                    None => self.evaluate(node, is_wanted && at + 1 == nodes.len())?,
                };
                continue;
            };
            let first = self.node(first)?;
            let (first, rest) = (self.unshared(first), &nodes[at + 1..]);
            self.reset_cell(*local);
            self.bind(*local, first, |this| {
                let uses = |node: &Node| {
                    node.any(|node| matches!(node, Node::Read(variable) if variable.root == Root::Local(*local)))
                };
                this.units.effects(this.plan, &rest[..rest.iter().rposition(uses).map_or(0, |last| last + 1)])
            });
            value = Val::Unit;
        }
        Some(value)
    }

    /// Leaves the function. A local that is given back is moved.
    pub fn finish(&mut self, mut value: Val) {
        if let Val::Any(View { owner: owner @ None, source: Some(Place(Zone::Local(local), _)), .. }) = &mut value
            && let Storage::Slot(slot) = self.storage[*local]
        {
            *owner = Some(slot);
        }
        self.store(self.result, &value);
        self.leave_withs(0);
        let finished = self.b.ins().iconst(types::I8, 1);
        self.b.ins().return_(&[finished]);
    }

    fn leave_withs(&mut self, from: usize) {
        for at in (from..self.exits.len()).rev() {
            if let Exit::With(with, on_error) = self.exits[at] {
                let with = self.address(with);
                let left = self.call(support::leave_with as _, &[self.machine, with], Some(types::I8));
                self.require(left, on_error);
            }
        }
    }

    /// `continue`, or with a value `break`.
    fn leave_loop(&mut self, value: Option<Val>) -> Option<Val> {
        let at = self
            .exits
            .iter()
            .rposition(|exit| matches!(exit, Exit::Loop(..)))
            .expect("Rhai parses these only in loops");
        self.leave_withs(at);
        let mut exit = self.exits.remove(at);
        match (&mut exit, value) {
            (Exit::Loop(_, merge), Some(value)) => self.arrive_owned(merge, value),
            (Exit::Loop(again, _), None) => self.goto(*again),
            (Exit::With(..), _) => unreachable!("it was found as a loop"),
        }
        self.exits.insert(at, exit);
        None
    }

    /// Goes to the first block if the test holds, and otherwise to the second. `None` if it goes to neither.
    pub fn branch(&mut self, test: &'a Test, blocks: [Block; 2]) -> Option<()> {
        let branched = self.test(test, blocks);
        self.hope.iter_mut().for_each(|hope| hope.is_certain = false);
        branched
    }

    fn test(&mut self, test: &'a Test, blocks: [Block; 2]) -> Option<()> {
        let value = match &test.node {
            Node::Logic(is_and, tests) => return self.logic(*is_and, tests, blocks),
            Node::Op(op) if matches!(op.site.action, Action::Operate(operator) if operator.compares() || operator == Operator::Not) => {
                match self.comparison(op, blocks)? {
                    Some(unusual) => unusual,
                    None => return Some(()),
                }
            }
            node => self.node(node)?,
        };
        let truth = match value {
            Val::Bool(truth) => truth,
            value => {
                let (view, other, mut merge) = (self.view(&value), self.cold_block(), self.merge(Type::Bool));
                let is_bool = self.is_kind(view.head, kind::BOOL);
                self.require(is_bool, other);
                let truth = self.narrow(view, Type::Bool);
                self.arrive(&mut merge, &truth);
                self.resume(other);
                let truth = self.ask_support(&test.site, &[value], None, Type::Bool);
                self.arrive(&mut merge, &truth);
                let merged = self.merged(merge)?;
                self.parts(&merged, Type::Bool)[0]
            }
        };
        self.b.ins().brif(truth, blocks[0], &[], blocks[1], &[]);
        Some(())
    }

    fn logic(&mut self, is_and: bool, tests: &'a [Test], [yes, no]: [Block; 2]) -> Option<()> {
        for (at, test) in tests.iter().enumerate() {
            let next = self.new_block();
            if self.branch(test, if is_and { [next, no] } else { [yes, next] }).is_none() {
                return (at > 0).then_some(());
            }
            self.resume(next);
        }
        self.goto(if is_and { yes } else { no });
        Some(())
    }

    fn coalesce(&mut self, nodes: &'a [Node], mut merge: Merge) -> Option<Val> {
        for (at, node) in nodes.iter().enumerate() {
            let Some(value) = self.node(node) else { break };
            if at + 1 == nodes.len() {
                self.arrive_owned(&mut merge, value);
                break;
            }
            let value = self.unshared(value);
            let (head, next) = (self.view(&value).head, self.new_block());
            let kind = self.b.ins().band_imm_u(head, 0xff);
            self.require(kind, next);
            self.arrive_owned(&mut merge, value);
            self.resume(next);
        }
        self.merged(merge)
    }

    fn switch(&mut self, switch: &'a Switch, mut merge: Merge, is_wanted: bool) -> Option<Val> {
        let subject = self.node(&switch.subject)?;
        let subject = self.own(subject, None);
        let arms: Vec<_> = switch.arms.iter().map(|_| self.new_block()).collect();
        let (site, argument) = (self.address(switch), self.arguments([&subject]));
        let found = self.call(support::find_case as _, &[self.machine, site, argument], Some(WORD));
        let no_case = self.new_block();
        for (number, case) in (0..).zip(&switch.cases) {
            let (is_it, next) = (self.b.ins().icmp_imm_s(IntCC::Equal, found, number), self.new_block());
            self.require(is_it, next);
            if case.iter().try_for_each(|arm| self.try_arm(&switch.arms[*arm].0, arms[*arm])).is_some() {
                self.goto(no_case);
            }
            self.resume(next);
        }
        self.goto(no_case);
        self.resume(no_case);
        for range in &switch.ranges {
            let (address, argument, next) = (self.address(range), self.arguments([&subject]), self.new_block());
            let is_in = self.call(support::is_in_range as _, &[address, argument], Some(types::I8));
            self.require(is_in, next);
            if self.try_arm(&switch.arms[range.index()].0, arms[range.index()]).is_some() {
                self.goto(next);
            }
            self.resume(next);
        }
        match switch.default {
            Some(arm) => self.goto(arms[arm]),
            None => self.arrive(&mut merge, &Val::Unit),
        }
        for (block, (_, arm)) in arms.into_iter().zip(&switch.arms) {
            self.resume(block);
            self.evaluate(arm, is_wanted).into_iter().for_each(|value| self.arrive_owned(&mut merge, value));
        }
        self.merged(merge)
    }

    fn try_arm(&mut self, guard: &'a Test, arm: Block) -> Option<()> {
        let next = self.new_block();
        self.branch(guard, [arm, next]).map(|()| self.resume(next))
    }

    /// Runs `inside` with its errors sent to a block of their own, which is returned.
    fn catching<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> (T, Block) {
        let own = self.cold_block();
        let outer = std::mem::replace(&mut self.on_error, own);
        let result = inside(self);
        self.on_error = outer;
        (result, own)
    }

    fn attempt(&mut self, attempt: &'a Try, mut merge: Merge, is_wanted: bool) -> Option<Val> {
        let (value, failed) = self.catching(|this| this.evaluate(&attempt.body, is_wanted));
        value.into_iter().for_each(|value| self.arrive_owned(&mut merge, value));
        self.resume(failed);
        let [keeper, caught] = [(); 2].map(|()| self.new_slot());
        let (site, keeper_at, caught_at) = (self.address(attempt), self.slot(keeper), self.slot(caught));
        let is_caught = self.call(support::catch as _, &[self.machine, site, keeper_at, caught_at], Some(types::I8));
        self.require(is_caught, self.on_error);
        if let Some(local) = attempt.caught {
            self.reset_cell(local);
            let value = Val::Any(View { owner: Some(caught), ..self.view_at(caught_at) });
            self.assign(local, &value);
        }
        let (handled, failed_again) = self.catching(|this| this.evaluate(&attempt.handler, false));
        handled.into_iter().for_each(|_| self.arrive(&mut merge, &Val::Unit));
        self.resume(failed_again);
        let keeper_at = self.slot(keeper);
        self.call(support::rethrow as _, &[self.machine, keeper_at], None);
        self.goto(self.on_error);
        self.merged(merge)
    }

    fn with(&mut self, with: &'a With, is_wanted: bool) -> Option<Val> {
        if let Some(subject) = &with.subject {
            let subject = self.node(subject)?;
            let (site, argument) = (self.address(with), self.arguments([&subject]));
            let entered = self.call(support::enter_with as _, &[self.machine, site, argument], Some(types::I8));
            self.require(entered, self.on_error);
        } else {
            self.call(support::enter_transform as _, &[self.machine], None);
        }
        self.commit();
        self.exits.push(Exit::With(with, self.on_error));
        let (value, failed) = self.catching(|this| this.evaluate(&with.body, is_wanted));
        let done = self.new_block();
        if value.is_some() {
            self.leave_withs(self.exits.len() - 1);
            self.goto(done);
        }
        self.resume(failed);
        self.leave_withs(self.exits.len() - 1);
        self.goto(self.on_error);
        self.exits.pop();
        value.inspect(|_| self.resume(done))
    }
}
