//! A second copy of an innermost loop's body, which hopes that every operation is a common case.
//!
//! Where one is not, it retreats to the start of that statement in the ordinary copy. As no rare way
//! ever comes back into it, its floats stay in registers, and what never changes is read once.

use super::Emitter;
use super::values::{Val, View};
use crate::script::native::layout::kind;
use crate::script::native::plan::{Action, Effects, For, LocalId, Node, Op, Operator, Root, Type};
use cranelift_codegen::ir::{Block, InstBuilder};
use cranelift_frontend::Variable;
use foldhash::HashMap;

/// A longer body is not worth compiling twice.
const MOST_NODES: usize = 300;

/// Each statement of a body, with the block where the ordinary copy takes it over, if it ever does.
pub type Retreats = HashMap<*const Node, Option<Block>>;

pub struct Hope<'a> {
    /// The statement under way, for as long as it has changed nothing and so can be begun again.
    pub statement: Option<&'a Node>,
    /// Until the first condition, everything is done in every turn.
    pub is_certain: bool,
    /// An index is an integer, whatever its parts are.
    in_index: bool,
    /// The locals of unknown type whose type is known in this copy.
    pub known: HashMap<LocalId, Val>,
    /// The reads that are made once, before the turns, with the two words of what they gave.
    hoisted: Vec<(&'a Op, [Variable; 2])>,
    effects: Effects,
    declared: Vec<LocalId>,
}

fn add_statements(node: &Node, retreats: &mut Retreats) {
    match node {
        Node::Block(nodes) => nodes.iter().for_each(|node| {
            retreats.insert(node, None);
            add_statements(node, retreats);
        }),
        Node::If(_, branches) => branches.iter().for_each(|branch| add_statements(branch, retreats)),
        _ => {}
    }
}

impl<'a> Emitter<'a> {
    /// Whether the loop is innermost and may be long, and its body does arithmetic on what it has looked up.
    pub fn is_hopeful(&self, each: &For) -> bool {
        let gains = |node: &Node| {
            matches!(node, Node::Op(op) if matches!(op.site.action, Action::Operate(operator) if !operator.compares())
                && op.operands.iter().any(|operand| operand.ty(&self.types) == Type::Any))
        };
        !each.is_short
            && each.body.size() <= MOST_NODES
            && !each.body.any(|node| matches!(node, Node::For(_) | Node::While(_)))
            && each.body.any(Node::looks_up)
            && each.body.any(gains)
    }

    pub fn start_hoping(&mut self, each: &'a For) {
        add_statements(&each.body, &mut self.retreats);
        self.hope = Some(Hope {
            statement: None,
            is_certain: true,
            in_index: false,
            known: HashMap::default(),
            hoisted: Vec::new(),
            effects: self.units.effects(self.plan, [&each.body]),
            declared: each.body.declarations().into_iter().chain([each.item]).chain(each.counter).collect(),
        });
    }

    /// Goes on in the block `before`, with the reads that the turns have left to it.
    pub fn stop_hoping(&mut self, before: Block, ordinary: Block) {
        self.resume(before);
        let on_error = std::mem::replace(&mut self.on_error, ordinary);
        for (op, words) in self.hope.take().into_iter().flat_map(|hope| hope.hoisted) {
            let subject = op.subject.as_ref().and_then(|subject| self.node(subject)).expect("it is a variable");
            let mut merge = self.merge(Type::Any);
            self.get(&subject, &op.site.steps, &[], ordinary, &mut |this, value| this.arrive(&mut merge, &value));
            let value = self.merged(merge).expect("a map has a way to its key");
            words.into_iter().zip(self.parts(&value, Type::Any)).for_each(|(word, part)| self.b.def_var(word, part));
        }
        self.on_error = on_error;
    }

    /// Before each statement, in either copy.
    pub fn start_statement(&mut self, node: &'a Node) {
        match (&mut self.hope, self.retreats.get(&std::ptr::from_ref(node)).copied()) {
            (Some(hope), Some(_)) => hope.statement = Some(node),
            (None, Some(Some(retreat))) => {
                self.goto(retreat);
                self.resume(retreat);
            }
            _ => {}
        }
    }

    /// Something has been done that must not be done again.
    pub fn commit(&mut self) {
        self.hope.iter_mut().for_each(|hope| hope.statement = None);
    }

    /// Whether this operation's rare cases can be left to the ordinary copy.
    pub fn can_retreat(&self, op: &Op) -> bool {
        let is_never_a_number = |node: &Node| match node {
            Node::Constant(value) => !value.is_int() && !value.is_float() && !value.is_bool(),
            _ => node.ty(&self.types).is_small(),
        };
        let expects_numbers =
            !matches!(op.site.action, Action::Operate(_)) || !op.operands.iter().any(is_never_a_number);
        self.hope.as_ref().is_some_and(|hope| hope.statement.is_some()) && op.site.is_pure() && expects_numbers
    }

    /// Ends the block.
    pub fn retreat(&mut self) {
        let statement = self.hope.as_ref().and_then(|hope| hope.statement).expect("it can retreat");
        let known = self.retreats[&std::ptr::from_ref(statement)];
        let block = known.unwrap_or_else(|| self.b.create_block());
        self.retreats.insert(statement, Some(block));
        self.b.ins().jump(block, &[]);
    }

    /// Takes the parts of an index to be integers, and two things that are looked up and combined to be floats.
    pub fn hope_for_kinds(&mut self, op: &Op, values: &mut [Val], other: Block) {
        use Operator::{Add, Divide, Multiply, Remainder, Subtract};
        let Action::Operate(operator @ (Add | Subtract | Multiply | Divide | Remainder)) = op.site.action else {
            return;
        };
        let in_index = self.hope.as_ref().is_some_and(|hope| hope.in_index);
        let are_unknown = operator != Remainder && matches!(values, [Val::Any(_), Val::Any(_)]);
        let (kind, ty) = if in_index { (kind::INT, Type::Int) } else { (kind::FLOAT, Type::Float) };
        for (value, operand) in values.iter_mut().zip(&op.operands) {
            if let Val::Any(view) = value
                && (in_index || (are_unknown && operand.looks_up()))
            {
                self.prefer_kind(view.head, kind, other);
                *value = self.narrow(view.clone(), ty);
            }
        }
    }

    /// Works out one operand of an operation, knowing whether it is part of an index.
    pub fn as_operand<T>(&mut self, op: &Op, at: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let Some(hope) = &mut self.hope else { return work(self) };
        let outer = hope.in_index;
        hope.in_index = match op.site.action {
            Action::Operate(operator) => outer && !operator.compares(),
            Action::List => outer,
            Action::Set(_) => at > 0,
            _ => at < op.site.indices(),
        };
        let result = work(self);
        self.hope.iter_mut().for_each(|hope| hope.in_index = outer);
        result
    }

    /// The value of a path of keys that every turn reads and none changes.
    pub fn hoisted(&mut self, op: &'a Op) -> Option<Val> {
        let (hope, place) = (self.hope.as_mut()?, self.plan.place(op)?);
        let is_fresh = matches!(op.site.root, Some((Root::Local(local), _)) if hope.declared.contains(&local));
        let is_path = matches!(op.site.action, Action::Get) && op.operands.is_empty();
        if !is_path || is_fresh || !hope.is_certain || hope.effects.disturb(&place) {
            return None;
        }
        let Some(subject @ Node::Read(variable)) = &op.subject else { return None };
        let words =
            (subject.ty(&self.types) == Type::Any).then(|| [(); 2].map(|()| self.b.declare_var(super::WORD)))?;
        hope.hoisted.push((op, words));
        let [head, bits] = words.map(|word| self.b.use_var(word));
        Some(Val::Any(View { head, bits, owner: None, source: self.source_of(variable, place) }))
    }
}
