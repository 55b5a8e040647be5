//! Finds an inner loop of plain arithmetic that can be worked out for several turns of a `for` at once.
//!
//! Every number in it is held as a float. An integer is exact as one for as long as it stays small.

use super::{Action, For, LocalId, Node, Op, Operator, Plan, Quick, Root, Type};

/// Integers up to twice this add, multiply and compare as floats just as they do as integers.
pub const LARGEST_INTEGER: i64 = 1 << 50;
/// A loop that has not ended by then is left to ordinary code, which can be interrupted.
pub const MOST_TURNS: i64 = 1 << 16;
const MOST_NODES: usize = 1 << 8;
/// By the two limits above, steps of this size cannot take an integer to twice the largest.
const SMALL_STEP: i64 = 1 << 16;
const SIGN: u64 = 1 << 63;

/// A bool is all ones or all zeros.
pub enum Term {
    Bits(u64),
    Read(usize),
    /// Arithmetic, or an operator on bits.
    Operate(Operator, Box<[Term; 2]>),
    /// The result of arithmetic on integers, which must not be too large.
    Integer(Box<Term>),
    /// Of two whole numbers if the flag is set, and otherwise as Rhai compares floats.
    Compare(Operator, bool, Box<[Term; 2]>),
    Extreme(Quick, Box<[Term; 2]>),
    Sqrt(Box<Term>),
}

pub enum Act {
    Let(usize, Term),
    Set(usize, Term),
    If(Term, [Vec<Act>; 2]),
    BreakUnless(Term),
    Line(u16),
}

/// What a value of unknown type must turn out to be.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Number,
    Whole,
    Float,
}

pub struct Register<'a> {
    /// `Any` is a number of either kind that never changes.
    pub ty: Type,
    /// What it holds at the start, if not zero.
    pub input: Option<(&'a Node, Need)>,
    /// The variable that gets it at the end.
    pub output: Option<LocalId>,
    pub is_steady: bool,
    root: Option<Root>,
}

pub struct Kernel<'a> {
    /// The statements of the `for` that come before it. They are pure.
    pub lead: &'a [Node],
    pub node: &'a Node,
    pub registers: Vec<Register<'a>>,
    pub turn: Vec<Act>,
}

struct Builder<'a, 't> {
    plan: &'a Plan,
    types: &'t [Type],
    /// The locals that the loop makes, and those that it sets.
    made: Vec<LocalId>,
    set: Vec<LocalId>,
    registers: Vec<Register<'a>>,
}

impl<'a> Kernel<'a> {
    pub fn within(each: &'a For, plan: &'a Plan, types: &[Type]) -> Option<Self> {
        let Node::Block(statements) = &each.body else { return None };
        let (lead, [node, rest @ ..]) = statements.split_at(statements.iter().position(|node| !node.is_pure())?) else {
            return None;
        };
        // Turns that never come would be worked out in vain.
        let may_leave = rest.iter().any(|node| node.any(|node| matches!(node, Node::Break(_) | Node::Return(_))));
        if may_leave || !each.counts(types) || node.size() > MOST_NODES {
            return None;
        }
        let set = Vec::from_iter(node.nodes().into_iter().filter_map(|node| match node {
            Node::Op(op) if let (Action::Set(_), Some((Root::Local(local), _))) = (&op.site.action, &op.site.root) => {
                Some(*local)
            }
            _ => None,
        }));
        let mut builder = Builder { plan, types, made: node.declarations(), set, registers: Vec::new() };
        let turn = builder.turn(node)?;
        let fresh = each.body.declarations();
        for register in &mut builder.registers {
            let reads = |node: &Node| matches!(node, Node::Read(variable) if Some(variable.root) == register.root);
            let is_wanted = |local: &LocalId| !fresh.contains(local) || rest.iter().any(|node| node.any(reads));
            register.output.take_if(|local| !is_wanted(local));
        }
        Some(Self { lead, node, registers: builder.registers, turn })
    }
}

fn number(value: f64) -> Term {
    Term::Bits(value.to_bits())
}

fn operate(operator: Operator, left: Term, right: Term) -> Term {
    Term::Operate(operator, [left, right].into())
}

impl<'a> Builder<'a, '_> {
    fn turn(&mut self, node: &'a Node) -> Option<Vec<Act>> {
        let (mut turn, body) = match node {
            Node::While(each) if each.tested_last.is_none() => {
                (vec![Act::BreakUnless(self.truth(&each.test.node)?)], &each.body)
            }
            // A processor overlaps short loops by itself.
            Node::For(each) if each.counter.is_none() && !each.is_short => (self.count(each)?, &each.body),
            _ => return None,
        };
        self.acts(body, &mut turn).map(|()| turn)
    }

    /// How each turn of a `for` starts.
    fn count(&mut self, each: &'a For) -> Option<Vec<Act>> {
        let (range, is_inclusive) = each.range()?;
        let [start, end] = &range.operands[..] else { return None };
        let ((start, Type::Int), end @ (_, Type::Int | Type::Any)) = (self.steady(start)?, self.steady(end)?) else {
            return None;
        };
        self.registers.push(Register { ty: Type::Int, input: None, output: None, is_steady: false, root: None });
        let (done, item) = (self.registers.len() - 1, self.local(each.item, None)?);
        let operator = if is_inclusive { Operator::AtMost } else { Operator::Less };
        let (goes_on, _) = self.binary(operator, (Term::Read(item), Type::Int), end)?;
        (self.registers[item].ty == Type::Int).then_some(vec![
            Act::Let(item, operate(Operator::Add, Term::Read(done), start)),
            Act::BreakUnless(goes_on),
            Act::Set(done, operate(Operator::Add, Term::Read(done), number(1.0))),
        ])
    }

    fn acts(&mut self, node: &'a Node, acts: &mut Vec<Act>) -> Option<()> {
        match node {
            Node::Block(nodes) => nodes.iter().try_for_each(|node| self.acts(node, acts))?,
            Node::Line(line) => acts.push(Act::Line(*line)),
            Node::Break(value) if matches!(**value, Node::Constant(_)) => acts.push(Act::BreakUnless(Term::Bits(0))),
            Node::Let(local, value) => {
                let (value, register) = (self.term(value)?, self.local(*local, None)?);
                acts.push(Act::Let(register, self.fitted(value, register)?));
            }
            Node::If(test, branches) => {
                let (test, mut both) = (self.truth(&test.node)?, [Vec::new(), Vec::new()]);
                branches.iter().zip(&mut both).try_for_each(|(branch, acts)| self.acts(branch, acts))?;
                acts.push(Act::If(test, both));
            }
            Node::Op(op) if let (Action::Set(operator), [value]) = (&op.site.action, &op.operands[..]) => {
                let Some((Root::Local(local), _)) = op.site.root else { return None };
                let is_plain = op.site.steps.is_empty() && !self.plan.locals[local].constant;
                let register = self.local(local, op.subject.as_ref()).filter(|_| is_plain)?;
                let mut value = self.term(value)?;
                if let Some(operator) = operator {
                    value = self.binary(*operator, (Term::Read(register), self.registers[register].ty), value)?;
                }
                acts.push(Act::Set(register, self.fitted(value, register)?));
            }
            _ => return None,
        }
        Some(())
    }

    /// The register of a local that changes. One of unknown type must be a float throughout.
    fn local(&mut self, local: LocalId, read: Option<&'a Node>) -> Option<usize> {
        let ty = match self.types[local] {
            _ if self.plan.locals[local].captured => return None,
            Type::Any => Type::Float,
            ty @ (Type::Bool | Type::Int | Type::Float) => ty,
            _ => return None,
        };
        let input = read.filter(|_| !self.made.contains(&local)).map(|read| (read, Need::Float));
        let (output, root) = (input.and(Some(local)), Some(Root::Local(local)));
        Some(self.register(Register { ty, input, output, is_steady: false, root }))
    }

    fn register(&mut self, new: Register<'a>) -> usize {
        self.registers.iter().position(|known| known.root.is_some() && known.root == new.root).unwrap_or_else(|| {
            self.registers.push(new);
            self.registers.len() - 1
        })
    }

    fn varies(&self, node: &Node) -> bool {
        let changes = |root| self.made.iter().chain(&self.set).any(|local| root == Root::Local(*local));
        !node.is_pure() || node.any(|node| matches!(node, Node::Read(variable) if changes(variable.root)))
    }

    /// What is the same in every turn is worked out beforehand.
    fn steady(&mut self, node: &'a Node) -> Option<(Term, Type)> {
        let ty = node.ty(self.types);
        let term = match (node, ty) {
            _ if self.varies(node) => return None,
            (Node::Constant(value), Type::Bool) => Term::Bits(u64::MAX * u64::from(value.as_bool().ok()?)),
            (Node::Constant(value), Type::Float) => number(value.as_float().ok()?),
            (Node::Constant(value), _) => {
                number(value.as_int().ok().filter(|value| value.unsigned_abs() <= LARGEST_INTEGER as u64)? as f64)
            }
            (_, Type::Bool | Type::Int | Type::Float | Type::Any) => {
                let root = if let Node::Read(variable) = node { Some(variable.root) } else { None };
                let input = Some((node, Need::Number));
                Term::Read(self.register(Register { ty, input, output: None, is_steady: true, root }))
            }
            _ => return None,
        };
        Some((term, ty))
    }

    fn demand(&mut self, (term, ty): &(Term, Type), need: Need) -> Option<()> {
        let (Term::Read(register), Type::Any) = (term, ty) else { return Some(()) };
        let (_, known) = self.registers[*register].input.as_mut()?;
        [Need::Number, need].contains(known).then(|| *known = need)
    }

    fn float(&mut self, value: (Term, Type)) -> Option<(Term, Type)> {
        self.demand(&value, Need::Float)?;
        Some((value.0, if value.1 == Type::Any { Type::Float } else { value.1 }))
    }

    fn fitted(&mut self, value: (Term, Type), register: usize) -> Option<Term> {
        let (term, ty) = self.float(value)?;
        (ty == self.registers[register].ty).then_some(term)
    }

    fn truth(&mut self, node: &'a Node) -> Option<Term> {
        self.term(node).filter(|(_, ty)| *ty == Type::Bool).map(|(term, _)| term)
    }

    fn term(&mut self, node: &'a Node) -> Option<(Term, Type)> {
        match node {
            _ if !self.varies(node) => self.steady(node),
            Node::Read(variable) if let Root::Local(local) = variable.root => {
                self.local(local, Some(node)).map(|register| (Term::Read(register), self.registers[register].ty))
            }
            Node::Logic(is_and, tests) => {
                let operator = if *is_and { Operator::And } else { Operator::Or };
                let terms = tests.iter().map(|test| self.truth(&test.node)).collect::<Option<Vec<_>>>()?;
                Some((terms.into_iter().reduce(|left, right| operate(operator, left, right))?, Type::Bool))
            }
            Node::Op(op) if op.site.steps.is_empty() && op.site.is_pure() => self.operation(op),
            _ => None,
        }
    }

    fn operation(&mut self, op: &'a Op) -> Option<(Term, Type)> {
        use {Operator::*, Type::*};
        let mut operands = op.subject.iter().chain(&op.operands);
        let first = self.term(operands.next()?)?;
        let second = operands.next().map_or(Some(None), |second| self.term(second).map(Some))?;
        let quick = op.site.call().and_then(|call| call.quick).filter(|_| operands.next().is_none());
        match (&op.site.action, quick, first, second) {
            (Action::Operate(operator), _, left, Some(right)) => self.binary(*operator, left, right),
            (Action::Operate(Not), _, (truth, Bool), _) => Some((operate(Xor, truth, Term::Bits(u64::MAX)), Bool)),
            (Action::Operate(Subtract), _, (only, Int), _) => Some((operate(Subtract, number(0.0), only), Int)),
            (Action::Operate(Subtract), _, (only, Float), _) => Some((operate(Xor, only, Term::Bits(SIGN)), Float)),
            (_, Some(Quick::Abs), (only, ty @ (Int | Float)), None) => {
                Some((operate(And, only, Term::Bits(!SIGN)), ty))
            }
            (_, Some(Quick::Sqrt), (only, Int | Float), None) => Some((Term::Sqrt(only.into()), Float)),
            (_, Some(quick @ (Quick::Min | Quick::Max)), left, Some(right)) => {
                self.numbers(left, right).map(|(both, ty)| (Term::Extreme(quick, both.into()), ty))
            }
            _ => None,
        }
    }

    /// And the type of their sum. Beside a float, it does not matter which kind the other is.
    fn numbers(&mut self, left: (Term, Type), right: (Term, Type)) -> Option<([Term; 2], Type)> {
        let (left, right) = match [left.1, right.1] {
            types if types.contains(&Type::Bool) => return None,
            types if types.contains(&Type::Float) => (left, right),
            _ => (self.float(left)?, self.float(right)?),
        };
        Some(([left.0, right.0], if [left.1, right.1] == [Type::Int; 2] { Type::Int } else { Type::Float }))
    }

    fn binary(&mut self, operator: Operator, left: (Term, Type), right: (Term, Type)) -> Option<(Term, Type)> {
        use Operator::{Add, Divide, Multiply, Subtract};
        if operator.compares() && left.1 != Type::Bool && right.1 != Type::Bool {
            let are_whole = left.1 != Type::Float && right.1 != Type::Float;
            [&left, &right].into_iter().filter(|_| are_whole).try_for_each(|side| self.demand(side, Need::Whole))?;
            return Some((Term::Compare(operator, are_whole, [left.0, right.0].into()), Type::Bool));
        }
        let ([left, right], ty) = self.numbers(left, right)?;
        let is_step = matches!(right, Term::Bits(bits) if f64::from_bits(bits).abs() <= SMALL_STEP as f64);
        let result = operate(operator, left, right);
        match (operator, ty) {
            (Add | Subtract | Multiply | Divide, Type::Float) => Some((result, ty)),
            (Add | Subtract, _) if is_step => Some((result, ty)),
            (Add | Subtract | Multiply, _) => Some((Term::Integer(result.into()), ty)),
            _ => None,
        }
    }
}
