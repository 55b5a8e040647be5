//! What code may change, and so which values can be read where they lie instead of copied.

use super::{Action, LocalId, Node, Op, Plan, Root, Site};
use crate::script::Slot;
use crate::script::native::{UnitId, Units};
use foldhash::HashSet;
use rhai::ImmutableString;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Zone {
    Local(LocalId),
    Global(Slot),
    /// It may lie within any global.
    This,
    /// Every captured variable, since any two may be one.
    Captured,
}

/// A variable, or one key of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place(pub Zone, pub Option<ImmutableString>);

impl Place {
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self.0, other.0) {
            (Zone::Captured, Zone::Captured) => true,
            (ours, theirs) if ours == theirs => self.1.is_none() || other.1.is_none() || self.1 == other.1,
            (Zone::Local(_), _) | (_, Zone::Local(_)) | (Zone::Global(_), Zone::Global(_)) => false,
            _ => true,
        }
    }
}

#[derive(Clone, Default)]
pub struct Effects {
    /// Whether it runs unknown code, which may read or change all but the locals.
    pub is_open: bool,
    pub changes: HashSet<Place>,
    pub reads: HashSet<Slot>,
}

impl Effects {
    pub fn disturb(&self, place: &Place) -> bool {
        (self.is_open && !matches!(place.0, Zone::Local(_)))
            || self.changes.iter().any(|changed| changed.overlaps(place))
    }

    fn add(&mut self, other: &Self) {
        self.is_open |= other.is_open;
        self.changes.extend(other.changes.iter().cloned());
        self.reads.extend(&other.reads);
    }
}

impl Plan {
    pub fn zone(&self, root: Root) -> Zone {
        match root {
            Root::Local(local) if self.locals[local].captured => Zone::Captured,
            Root::Local(local) => Zone::Local(local),
            Root::Global(slot) => Zone::Global(slot),
            Root::This => Zone::This,
        }
    }

    /// Where an operation's path starts, if that is a variable.
    pub fn place(&self, op: &Op) -> Option<Place> {
        Some(Place(self.zone(op.site.root.as_ref()?.0), op.site.steps.first().and_then(|step| step.key.clone())))
    }
}

/// The functions that an operation may run itself.
#[derive(Default)]
pub struct Callees {
    units: Vec<UnitId>,
    /// Whether it may run others too.
    is_open: bool,
}

impl Callees {
    pub(super) fn of(site: &Site, operands: &[Node]) -> Self {
        let Some(call) = site.call() else { return Self::default() };
        let mut callees = Self { units: Vec::from_iter(call.script), is_open: call.is_open };
        for argument in operands.iter().filter(|_| call.calls_back) {
            let last = if let Node::Block(nodes) = argument { nodes.last().unwrap_or(argument) } else { argument };
            match last {
                Node::Op(op) if let Action::Closure(Some(unit)) = op.site.action => callees.units.push(unit),
                Node::Constant(value) if !value.is_string() => {}
                _ => callees.is_open = true,
            }
        }
        callees
    }
}

/// What a call of a function may do, other than to its `this`.
pub struct Summary {
    effects: Effects,
    /// The function itself, and all that it leads to.
    runs: HashSet<UnitId>,
}

impl Units {
    pub fn changes_subject(&self, op: &Op) -> bool {
        match &op.site.action {
            Action::Set(_) => true,
            Action::Call(call) => {
                call.changes_subject || (call.is_method && call.script.is_some_and(|unit| self.changes_this(unit)))
            }
            _ => false,
        }
    }

    pub fn changes_this(&self, unit: UnitId) -> bool {
        let known = &self[unit].changes_this;
        if known.get().is_none() {
            // Until the answer is in, a function that leads back here must fear the worst.
            known.set(Some(true));
            let changes = |node: &Node| matches!(node, Node::Op(op) if matches!(op.site.root, Some((Root::This, _))) && self.changes_subject(op));
            known.set(Some(self.plan(unit).is_none_or(|plan| plan.body.any(changes))));
        }
        known.get() == Some(true)
    }

    /// Whether the effects of running `unit` are among those that were counted for an operation with these callees.
    pub fn is_counted(&self, callees: &Callees, unit: UnitId) -> bool {
        let mut summaries = callees.units.iter().map(|callee| self.summarise(*callee));
        callees.is_open || summaries.any(|summary| summary.effects.is_open || summary.runs.contains(&unit))
    }

    pub fn summary(&self, unit: UnitId) -> &Effects {
        &self.summarise(unit).effects
    }

    fn summarise(&self, unit: UnitId) -> &Summary {
        let gather = || {
            let (mut effects, mut pending, mut seen) = (Effects::default(), vec![unit], HashSet::from_iter([unit]));
            while let Some(next) = pending.pop() {
                let Some(plan) = self.plan(next) else {
                    effects.is_open = true;
                    break;
                };
                plan.body.walk(&mut |node| {
                    pending
                        .extend(self.note(plan, node, &mut effects).into_iter().filter(|callee| seen.insert(*callee)))
                });
            }
            effects.changes.retain(|place| matches!(place.0, Zone::Global(_) | Zone::Captured));
            Summary { effects, runs: seen }
        };
        self[unit].summary.get_or_init(gather)
    }

    /// Adds what the node itself does, and returns the functions that it runs.
    fn note(&self, plan: &Plan, node: &Node, effects: &mut Effects) -> Vec<UnitId> {
        match node {
            Node::Read(variable) if let Root::Global(slot) = variable.root => _ = effects.reads.insert(slot),
            Node::Op(op) => return self.note_op(plan, op, effects),
            _ => {}
        }
        Vec::new()
    }

    fn note_op(&self, plan: &Plan, op: &Op, effects: &mut Effects) -> Vec<UnitId> {
        effects.changes.extend(plan.place(op).filter(|_| self.changes_subject(op)));
        effects.is_open |= op.site.callees.is_open;
        op.site.callees.units.clone()
    }

    /// Of the operation itself, without its operands.
    pub fn effects_of_op(&self, plan: &Plan, op: &Op) -> Effects {
        let mut effects = Effects::default();
        self.note_op(plan, op, &mut effects).into_iter().for_each(|unit| effects.add(self.summary(unit)));
        effects
    }

    pub fn effects<'a>(&self, plan: &Plan, nodes: impl IntoIterator<Item = &'a Node>) -> Effects {
        let (mut effects, mut units) = (Effects::default(), HashSet::default());
        nodes.into_iter().for_each(|node| node.walk(&mut |node| units.extend(self.note(plan, node, &mut effects))));
        units.into_iter().for_each(|unit| effects.add(self.summary(unit)));
        effects
    }
}
