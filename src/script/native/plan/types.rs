//! Works out which variables and expressions always hold one plain type.

use super::{Action, For, Node, Op, Operator, Plan, Quick, Root, Site};
use crate::script::native::small::Small;
use std::any::TypeId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    /// Of what never gives a value, such as a `return`.
    Never,
    Unit,
    Bool,
    Int,
    Float,
    Small(Small),
    Any,
}

impl Type {
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Never, only) | (only, Self::Never) => only,
            _ if self == other => self,
            _ => Self::Any,
        }
    }

    pub fn id(self) -> Option<TypeId> {
        match self {
            Self::Never | Self::Any => None,
            Self::Unit => Some(TypeId::of::<()>()),
            Self::Bool => Some(TypeId::of::<bool>()),
            Self::Int => Some(TypeId::of::<i64>()),
            Self::Float => Some(TypeId::of::<f64>()),
            Self::Small(small) => Some(small.type_id()),
        }
    }

    pub fn is_small(self) -> bool {
        matches!(self, Self::Small(_))
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }
}

impl Operator {
    pub fn result(self, operands: &[Type]) -> Type {
        use Type::{Any, Bool, Float, Int, Never};
        match *operands {
            _ if operands.contains(&Never) => Never,
            _ if matches!(self, Self::Until | Self::Through) => Any,
            [Bool] if self == Self::Not => Bool,
            [only @ (Int | Float)] if self == Self::Subtract => only,
            [Bool, Bool] if matches!(self, Self::Equal | Self::Unequal | Self::And | Self::Or | Self::Xor) => Bool,
            [Int | Float, Int | Float] if self.compares() => Bool,
            [Int, Int] => Int,
            [Int | Float, Int | Float] if !self.is_bitwise() => Float,
            _ => Any,
        }
    }
}

impl Site {
    /// If its path is one field of a vector or a colour of that type.
    pub fn field_of(&self, subject: Type) -> Option<usize> {
        let (Type::Small(small), [step]) = (subject, &self.steps[..]) else { return None };
        small.field(step.key.as_ref()?)
    }

    /// What a function is given, once the path has been followed.
    pub fn passed(&self, arguments: &[Type]) -> Vec<Type> {
        if self.steps.is_empty() {
            arguments.to_vec()
        } else {
            [&[Type::Any], &arguments[self.indices() + 1..]].concat()
        }
    }

    /// `arguments` are the subject, if there is one, and then the operands.
    pub fn result(&self, arguments: &[Type]) -> Type {
        use Type::{Any, Float, Int};
        match &self.action {
            _ if arguments.contains(&Type::Never) => Type::Never,
            Action::Operate(_)
                if arguments.iter().any(|ty| ty.is_small()) && self.overloads.known(arguments).is_some() =>
            {
                self.overloads.result(arguments)
            }
            Action::Operate(operator) => operator.result(arguments),
            Action::Get if self.field_of(arguments[0]).is_some() => Float,
            Action::Set(_) => Type::Unit,
            Action::Call(call) if call.builtin && !self.may_run_script() => {
                let arguments = self.passed(arguments);
                match (call.quick, &arguments[..]) {
                    (Some(Quick::Len | Quick::ToInt), [_])
                    | (Some(Quick::Abs), [Int])
                    | (Some(Quick::Min | Quick::Max), [Int, Int]) => Int,
                    (Some(Quick::ToFloat), [_]) | (Some(Quick::Abs), [Float]) => Float,
                    (Some(Quick::Min | Quick::Max), [Int | Float, Int | Float]) => Float,
                    _ => self.overloads.result(&arguments),
                }
            }
            _ => Any,
        }
    }
}

impl For {
    /// The operation that makes its range, and whether that takes in its end.
    pub fn range(&self) -> Option<(&Op, bool)> {
        let Node::Op(op) = &self.over else { return None };
        let Action::Operate(operator @ (Operator::Until | Operator::Through)) = op.site.action else { return None };
        Some((op, operator == Operator::Through))
    }

    pub fn counts(&self, locals: &[Type]) -> bool {
        let is_stepped = |op: &Op| {
            let mut arguments = op.subject.iter().chain(&op.operands).map(|node| node.ty(locals)).step_by(2);
            op.site
                .call()
                .is_some_and(|call| call.name == "range" && !op.site.may_run_script() && op.site.steps.is_empty())
                && arguments.all(|ty| matches!(ty, Type::Int | Type::Never))
        };
        self.range().is_some() || matches!(&self.over, Node::Op(op) if is_stepped(op))
    }
}

impl Node {
    pub fn ty(&self, locals: &[Type]) -> Type {
        let all =
            |nodes: &mut dyn Iterator<Item = &Self>| nodes.map(|node| node.ty(locals)).fold(Type::Never, Type::join);
        match self {
            Self::Constant(value) if value.is_int() => Type::Int,
            Self::Constant(value) if value.is_float() => Type::Float,
            Self::Constant(value) if value.is_bool() => Type::Bool,
            Self::Constant(value) if value.is_unit() => Type::Unit,
            Self::Read(variable) if let Root::Local(local) = variable.root => locals[local],
            Self::Constant(_) | Self::Read(_) | Self::Cell(_) => Type::Any,
            Self::Share(_) | Self::Let(..) => Type::Unit,
            Self::Block(nodes) => nodes.last().map_or(Type::Unit, |last| last.ty(locals)),
            Self::If(_, branches) => all(&mut branches.iter()),
            Self::Logic(..) => Type::Bool,
            Self::Coalesce(nodes) => all(&mut nodes.iter()),
            Self::Switch(switch) => all(&mut switch.arms.iter().map(|(_, arm)| arm))
                .join(if switch.default.is_some() { Type::Never } else { Type::Unit }),
            Self::While(_) | Self::For(_) => {
                match self.any(|node| matches!(node, Self::Break(value) if value.ty(locals) != Type::Unit)) {
                    true => Type::Any,
                    false => Type::Unit,
                }
            }
            Self::Line(_) => Type::Unit,
            Self::Break(_) | Self::Continue | Self::Return(_) => Type::Never,
            Self::Try(attempt) => attempt.body.ty(locals).join(Type::Unit),
            Self::With(with) => with.body.ty(locals),
            Self::Op(op) => {
                op.site.result(&op.subject.iter().chain(&op.operands).map(|node| node.ty(locals)).collect::<Vec<_>>())
            }
        }
    }
}

impl Plan {
    /// `changes_subject` says which operations may change their subject where it lies.
    pub fn local_types(&self, parameters: usize, changes_subject: impl Fn(&Op) -> bool) -> Vec<Type> {
        let start = |(local, facts): (usize, &super::Local)| {
            if local < parameters || facts.captured { Type::Any } else { Type::Never }
        };
        let mut types: Vec<_> = self.locals.iter().enumerate().map(start).collect();
        loop {
            let before = types.clone();
            self.body.walk(&mut |node| {
                let widened = match node {
                    Node::Let(local, value) => [Some((*local, value.ty(&types))), None],
                    Node::For(each) => [
                        Some((each.item, if each.counts(&types) { Type::Int } else { Type::Any })),
                        each.counter.map(|counter| (counter, Type::Int)),
                    ],
                    Node::Try(attempt) => [attempt.caught.map(|caught| (caught, Type::Any)), None],
                    Node::Op(op) if let Some((Root::Local(local), _)) = op.site.root => {
                        let ty = match op.site.action {
                            _ if !changes_subject(op) => Type::Never,
                            Action::Set(operator) if op.site.steps.is_empty() && !self.locals[local].constant => {
                                let value = op.operands[0].ty(&types);
                                operator.map_or(value, |operator| operator.result(&[types[local], value]))
                            }
                            _ => Type::Any,
                        };
                        [Some((local, ty)), None]
                    }
                    _ => [None; 2],
                };
                widened.into_iter().flatten().for_each(|(local, ty)| types[local] = types[local].join(ty));
            });
            if types == before {
                return types;
            }
        }
    }
}
