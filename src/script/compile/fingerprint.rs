//! A hash of code that ignores positions, comments and spacing.

use super::tree::{Node, closure_name};
use crate::digest::Digest;
use rhai::{Expr, FnCallExpr, Stmt};
use std::hash::{Hash, Hasher};
use std::mem::discriminant;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Exact,
    /// Also ignores the values of numbers.
    Shape,
}

pub fn fingerprint(node: Node, detail: Detail) -> u64 {
    let mut hasher = Digest::new();
    hash_tree(node, detail, &mut hasher);
    hasher.finish()
}

fn hash_tree(node: Node, detail: Detail, hasher: &mut Digest) {
    match &node {
        Node::Stmt(stmt) => hash_stmt(stmt, detail, hasher),
        Node::Expr(expr) => hash_expr(expr, detail, hasher),
        Node::Block(_) => b'{'.hash(hasher),
    }
    node.for_each_child(&mut |child| hash_tree(child, detail, hasher));
    b')'.hash(hasher);
}

fn hash_call(call: &FnCallExpr, hasher: &mut Digest) {
    (&call.name, call.hashes.is_native_only(), call.capture_parent_scope).hash(hasher);
}

fn hash_stmt(stmt: &Stmt, detail: Detail, hasher: &mut Digest) {
    (b's', discriminant(stmt), stmt.options()).hash(hasher);
    match stmt {
        Stmt::Var(parts, ..) => parts.0.name.hash(hasher),
        Stmt::For(parts, _) => (&parts.0.name, parts.1.as_ref().map(|counter| &counter.name)).hash(hasher),
        Stmt::Assignment(parts) => parts.0.get_op_assignment_info().map(|info| info.3).hash(hasher),
        Stmt::FnCall(call, _) => hash_call(call, hasher),
        // Rhai keeps only a hash of each case, which holds within one run, as an exact fingerprint must.
        Stmt::Switch(parts, _) if detail == Detail::Exact => {
            let switch = &parts.1;
            let mut cases: Vec<_> = switch.cases.iter().map(|(hash, case)| (hash, &case.blocks)).collect();
            cases.sort();
            (cases, &switch.ranges, switch.def_case).hash(hasher);
        }
        _ => {}
    }
}

fn hash_expr(expr: &Expr, detail: Detail, hasher: &mut Digest) {
    if detail == Detail::Shape && matches!(expr, Expr::IntegerConstant(..) | Expr::FloatConstant(..)) {
        return b'#'.hash(hasher);
    }
    (b'e', discriminant(expr), expr.options()).hash(hasher);
    match expr {
        Expr::BoolConstant(value, _) => value.hash(hasher),
        Expr::IntegerConstant(value, _) => value.hash(hasher),
        Expr::FloatConstant(value, _) => value.to_bits().hash(hasher),
        Expr::CharConstant(value, _) => value.hash(hasher),
        Expr::StringConstant(value, _) => value.hash(hasher),
        // The parser names a closure after its position.
        Expr::DynamicConstant(value, _) if closure_name(value).is_none() => format!("{value:?}").hash(hasher),
        // The parser puts constant values straight into a template, and only the rest are children.
        Expr::Map(parts, _) => {
            parts.0.iter().for_each(|(key, _)| key.name.hash(hasher));
            for (key, constant) in &parts.1 {
                (key, (detail == Detail::Exact).then(|| format!("{constant:?}"))).hash(hasher);
            }
        }
        Expr::Variable(parts, ..) => parts.1.hash(hasher),
        Expr::Property(parts, _) => parts.2.hash(hasher),
        Expr::FnCall(call, _) | Expr::MethodCall(call, _) => hash_call(call, hasher),
        _ => {}
    }
}
