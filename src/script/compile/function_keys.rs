//! Works out the keys under which a map may hold a function, since `map.key()` then runs that function.

use super::chain::{ITERATING, split};
use super::tree::{Node, closure_name};
use super::unit::{Code, Names};
use crate::script::api;
use foldhash::HashSet;
use rhai::{Expr, ImmutableString, Stmt};

/// After this many passes over the code, no variable is trusted to be a number.
const MOST_PASSES: usize = 8;

/// Covers the earlier versions of the sketch too, because their maps may have been kept.
#[derive(Clone, Default)]
pub enum FunctionKeys {
    /// No function is ever stored.
    #[default]
    None,
    Named(HashSet<ImmutableString>),
    /// A function may be stored under a key that is worked out as the sketch runs.
    Any,
}

impl FunctionKeys {
    pub fn contains(&self, key: &str) -> bool {
        match self {
            Self::None => false,
            Self::Named(keys) => keys.contains(key),
            Self::Any => true,
        }
    }

    /// Adds what this code, which has not been lowered yet, can store.
    pub(super) fn widened_by(&self, code: &mut [Code], names: &[Names], map_keys: &HashSet<ImmutableString>) -> Self {
        let mut survey = Survey {
            functions: names.iter().flat_map(|names| names.functions.keys().cloned()).collect(),
            maybe_not_numbers: HashSet::default(),
        };
        let mut keys = match self {
            Self::None if !survey.lets_a_function_escape(code) => return Self::None,
            Self::None => HashSet::default(),
            Self::Named(keys) => keys.clone(),
            Self::Any => return Self::Any,
        };
        if !survey.find_numbers(code) || survey.stores_under_computed_key(code) {
            return Self::Any;
        }
        keys.extend(map_keys.iter().cloned());
        // `set`, or a host's function, can make a key of any text.
        walk(code, &mut |node| {
            if let Node::Expr(Expr::StringConstant(text, _)) = node {
                keys.insert(text.clone());
            }
        });
        Self::Named(keys)
    }
}

fn walk(code: &mut [Code], visit: &mut impl FnMut(&mut Node)) {
    code.iter_mut().for_each(|code| code.walk(visit));
}

/// Goes by names alone, so all variables of one name count as one.
struct Survey {
    functions: HashSet<ImmutableString>,
    maybe_not_numbers: HashSet<ImmutableString>,
}

impl Survey {
    fn names_a_function(&self, expr: &Expr) -> bool {
        match expr {
            Expr::DynamicConstant(value, _) => closure_name(value).is_some(),
            Expr::Variable(parts, ..) => self.functions.contains(&parts.1),
            _ => false,
        }
    }

    /// Whether some function is made for any other use than as the callback of `map` or a relative.
    fn lets_a_function_escape(&self, code: &mut [Code]) -> bool {
        let mut made = 0;
        let mut used_up = 0;
        walk(code, &mut |node| {
            made += usize::from(matches!(node, Node::Expr(expr) if self.names_a_function(expr)));
            let Some(call) = node.call() else { return };
            made += usize::from(call.name == "Fn");
            let is_capturing =
                |arg: &Expr| matches!(arg, Expr::Stmt(block) if matches!(block.statements(), [Stmt::Share(_), _]));
            used_up += usize::from(
                ITERATING.contains(&call.name.as_str())
                    && !self.functions.contains(&call.name)
                    && call.args.iter().any(|arg| self.names_a_function(arg) || is_capturing(arg)),
            );
        });
        made > used_up
    }

    /// Returns false if it gives up.
    fn find_numbers(&mut self, code: &mut [Code]) -> bool {
        let functions = code.iter().flat_map(|code| code.functions.iter().chain(code.closures.values()));
        // A closure's parameters start with its captures, which are variables that are seen where they are made.
        let mut captures = HashSet::default();
        let parameters: Vec<_> = functions.map(|function| (function.name.clone(), function.params.to_vec())).collect();
        walk(code, &mut |node| {
            if let Some(call) = node.call().filter(|call| call.name == "curry")
                && let Some(Expr::DynamicConstant(pointer, _)) = call.args.first()
                && let Some(closure) = closure_name(pointer)
            {
                captures.extend((0..call.args.len() - 1).map(|at| (ImmutableString::from(&closure), at)));
            }
        });
        for (function, names) in parameters {
            let own = names.into_iter().enumerate().filter(|(at, _)| !captures.contains(&(function.clone(), *at)));
            self.maybe_not_numbers.extend(own.map(|(_, name)| name));
        }
        self.maybe_not_numbers.extend(self.functions.iter().cloned());
        (0..MOST_PASSES).any(|_| {
            let before = self.maybe_not_numbers.len();
            walk(code, &mut |node| {
                if let Node::Stmt(stmt) = node {
                    self.maybe_not_numbers.extend(self.bound_to_other_than_number(stmt));
                }
            });
            self.maybe_not_numbers.len() == before
        })
    }

    fn bound_to_other_than_number(&self, stmt: &Stmt) -> Option<ImmutableString> {
        let is_range = |expr: &Expr| match expr {
            Expr::FnCall(call, _) => ["..", "..=", "range"].contains(&call.name.as_str()),
            _ => false,
        };
        match stmt {
            Stmt::Var(parts, ..) if !self.is_number(&parts.1) => Some(parts.0.name.clone()),
            Stmt::For(parts, _) if !is_range(&parts.2.expr) => Some(parts.0.name.clone()),
            Stmt::Assignment(parts) if !self.is_number(&parts.1.rhs) => variable_name(&parts.1.lhs),
            Stmt::TryCatch(flow, _) => variable_name(&flow.expr),
            _ => None,
        }
    }

    /// An array or a vector passes too: it is neither text nor a function.
    fn is_number(&self, expr: &Expr) -> bool {
        match expr {
            Expr::IntegerConstant(..) | Expr::FloatConstant(..) => true,
            Expr::Variable(parts, ..) => !self.maybe_not_numbers.contains(&parts.1),
            Expr::FnCall(call, _) | Expr::MethodCall(call, _) => match call.name.as_str() {
                "+" | "-" => call.args.iter().all(|arg| self.is_number(arg)),
                "len" | "to_int" => !self.functions.contains(&call.name),
                _ => call.is_operator_call(),
            },
            Expr::Dot(pair, ..) => {
                matches!(pair.rhs, Expr::MethodCall(..) | Expr::Dot(..)) && self.is_number(&pair.rhs)
            }
            _ => false,
        }
    }

    fn may_be_function(&self, expr: &Expr) -> bool {
        let is_ours = |name: &str| !self.functions.contains(name) && api::declarations().any(|ours| ours.name == name);
        match expr {
            Expr::Array(..) | Expr::Map(..) | Expr::InterpolatedString(..) | Expr::And(..) | Expr::Or(..) => false,
            Expr::StringConstant(..) | Expr::CharConstant(..) | Expr::BoolConstant(..) | Expr::Unit(_) => false,
            Expr::FnCall(call, _) if call.is_operator_call() => false,
            Expr::FnCall(call, _) if call.name != "get" && is_ours(&call.name) => false,
            _ => !self.is_number(expr),
        }
    }

    fn stores_under_computed_key(&self, code: &mut [Code]) -> bool {
        let mut has_computed_key = false;
        let mut is_direct = false;
        let mut note = |key: &Expr, value: &Expr| {
            if !matches!(key, Expr::StringConstant(..)) && !self.is_number(key) {
                has_computed_key = true;
                is_direct |= self.may_be_function(value);
            }
        };
        // A method can put a function in the place of whatever it is called on.
        let mut is_through_this = false;
        walk(code, &mut |node| match node {
            Node::Stmt(Stmt::Assignment(parts)) if !parts.0.is_op_assignment() => {
                let (root, links) = split(parts.1.lhs.clone());
                match links.last() {
                    Some(last) if last.indexes => note(&last.operand, &parts.1.rhs),
                    None if matches!(root, Expr::ThisPtr(_)) => is_through_this |= self.may_be_function(&parts.1.rhs),
                    _ => {}
                }
            }
            _ => {
                if let Some([.., key, value]) = node.call().filter(|call| call.name == "set").map(|call| &call.args[..])
                {
                    note(key, value);
                }
            }
        });
        is_direct || (has_computed_key && is_through_this)
    }
}

fn variable_name(expr: &Expr) -> Option<ImmutableString> {
    if let Expr::Variable(parts, ..) = expr { Some(parts.1.clone()) } else { None }
}
