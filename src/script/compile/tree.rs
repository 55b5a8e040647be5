//! Walking and building Rhai's syntax tree.

use rhai::{
    BinaryExpr, CustomExpr, Dynamic, Expr, FnAccess, FnCallExpr, FnCallHashes, FnPtr, ImmutableString, Module,
    Position, ScriptFuncDef, ScriptFuncPayload, Stmt, StmtBlock,
};
use std::num::NonZeroUsize;

pub enum Node<'a> {
    Stmt(&'a mut Stmt),
    Expr(&'a mut Expr),
    Block(&'a mut StmtBlock),
}

impl Node<'_> {
    /// Calls `f` on each direct child, in the order written. Rhai's own `walk` cannot change the
    /// tree, skips the value of a `break`, and takes a `switch` in an order that differs by run.
    pub fn for_each_child(self, f: &mut impl FnMut(Node)) {
        match self {
            Self::Block(block) => block.statements_mut().iter_mut().for_each(|stmt| f(Node::Stmt(stmt))),
            Self::Stmt(stmt) => match stmt {
                Stmt::If(flow, _) | Stmt::While(flow, _) | Stmt::Do(flow, ..) | Stmt::TryCatch(flow, _) => {
                    f(Node::Expr(&mut flow.expr));
                    f(Node::Block(&mut flow.body));
                    f(Node::Block(&mut flow.branch));
                }
                Stmt::For(parts, _) => {
                    f(Node::Expr(&mut parts.2.expr));
                    f(Node::Block(&mut parts.2.body));
                }
                Stmt::Switch(parts, _) => {
                    f(Node::Expr(&mut parts.0));
                    parts.1.expressions.iter_mut().for_each(|case| both(case, f));
                }
                Stmt::Var(parts, ..) => f(Node::Expr(&mut parts.1)),
                Stmt::Assignment(parts) => both(&mut parts.1, f),
                Stmt::FnCall(call, _) => each(&mut call.args, f),
                Stmt::Block(block) => f(Node::Block(block)),
                Stmt::Expr(expr) | Stmt::BreakLoop(Some(expr), ..) | Stmt::Return(Some(expr), ..) => {
                    f(Node::Expr(expr))
                }
                Stmt::Import(parts, _) => f(Node::Expr(&mut parts.0)),
                _ => {}
            },
            Self::Expr(expr) => match expr {
                Expr::InterpolatedString(parts, _) | Expr::Array(parts, _) => each(parts, f),
                Expr::And(parts, _) | Expr::Or(parts, _) | Expr::Coalesce(parts, _) => each(parts, f),
                Expr::Map(parts, _) => parts.0.iter_mut().for_each(|(_, value)| f(Node::Expr(value))),
                Expr::FnCall(call, _) | Expr::MethodCall(call, _) => each(&mut call.args, f),
                Expr::Dot(pair, ..) | Expr::Index(pair, ..) => both(pair, f),
                Expr::Stmt(block) => f(Node::Block(block)),
                Expr::Custom(custom, _) => each(&mut custom.inputs, f),
                _ => {}
            },
        }
    }

    /// The call that it is, if it is one.
    pub fn call(&self) -> Option<&FnCallExpr> {
        match self {
            Self::Stmt(Stmt::FnCall(call, _)) => Some(call),
            Self::Expr(Expr::FnCall(call, _) | Expr::MethodCall(call, _)) => Some(call),
            _ => None,
        }
    }

    /// Calls `f` on this node and on all below it.
    pub fn walk(mut self, f: &mut impl FnMut(&mut Node)) {
        f(&mut self);
        self.for_each_child(&mut |child| child.walk(f));
    }
}

fn each(exprs: &mut [Expr], f: &mut impl FnMut(Node)) {
    exprs.iter_mut().for_each(|expr| f(Node::Expr(expr)));
}

fn both(pair: &mut BinaryExpr, f: &mut impl FnMut(Node)) {
    f(Node::Expr(&mut pair.lhs));
    f(Node::Expr(&mut pair.rhs));
}

pub fn body(function: &mut ScriptFuncDef) -> &mut StmtBlock {
    let ScriptFuncPayload::Statements(body) = &mut function.body;
    body
}

/// `index` is an offset from the end of the scope, or a [`Lookup`](crate::script::run::Lookup).
pub fn variable(name: impl Into<ImmutableString>, index: usize, position: Position) -> Expr {
    Expr::Variable(Box::new((NonZeroUsize::new(index), name.into(), Default::default(), 0)), None, position)
}

pub fn block(statements: impl IntoIterator<Item = Stmt>, position: Position) -> Expr {
    Expr::Stmt(Box::new(StmtBlock::new(statements, position, position)))
}

/// Syntax that only lowering can write, and that the runtime handles under `key`.
pub fn custom(key: &str, inputs: impl IntoIterator<Item = Expr>, state: Dynamic, position: Position) -> Expr {
    let (inputs, tokens) = (inputs.into_iter().collect(), [key.into()].into_iter().collect());
    Expr::Custom(
        CustomExpr { inputs, tokens, state, scope_may_be_changed: false, self_terminated: false }.into(),
        position,
    )
}

/// A call to a function written in Rust.
pub fn native_call<const N: usize>(name: &str, args: [Expr; N], position: Position) -> Expr {
    let hashes = FnCallHashes::from_native_only(call_hash(name, N));
    let (namespace, args) = (Default::default(), args.into_iter().collect());
    FnCallExpr { namespace, name: name.into(), hashes, args, capture_parent_scope: false, op_token: None }
        .into_fn_call_expr(position)
}

/// The hash that Rhai finds a function by. It only gives that out when a function is added to a module.
pub fn call_hash(name: &str, arity: usize) -> u64 {
    Module::new().set_script_fn(ScriptFuncDef {
        body: ScriptFuncPayload::Statements(StmtBlock::default()),
        name: name.into(),
        access: FnAccess::Public,
        this_type: None,
        params: std::iter::repeat_n(ImmutableString::new(), arity).collect(),
    })
}

/// The parser's name for the closure that this constant points to.
pub fn closure_name(constant: &Dynamic) -> Option<String> {
    constant.read_lock::<FnPtr>().filter(|pointer| pointer.is_anonymous()).map(|pointer| pointer.fn_name().to_owned())
}
