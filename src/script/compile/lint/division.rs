//! A division of integers that always gives 0.

use super::{Finding, Survey, name_of};
use crate::script::compile::fingerprint::{Detail, fingerprint};
use crate::script::compile::tree::Node;
use crate::script::compile::unit::Code;
use foldhash::HashMap;
use rhai::{Expr, ImmutableString, Stmt};
use std::ops::Range;

fn written(expr: &Expr) -> Option<String> {
    match expr {
        Expr::IntegerConstant(number, _) => Some(number.to_string()),
        Expr::Dot(pair, ..)
            if let Expr::MethodCall(call, _) = &pair.rhs
                && call.name == "len" =>
        {
            Some(format!("{}.len()", name_of(&pair.lhs)?))
        }
        _ => name_of(expr).map(ToString::to_string),
    }
}

fn finding(top: &Expr, bottom: &Expr) -> Option<Finding> {
    let (above, below) = (written(top)?, written(bottom)?);
    let mended =
        if matches!(bottom, Expr::IntegerConstant(..)) { format!("{below}.0") } else { format!("{below}.to_float()") };
    Some((
        format!(
            "`{above} / {below}` is always 0, because dividing integers drops the fraction\nWrite `{above} / {mended}`."
        ),
        top.start_position(),
    ))
}

fn for_each_division(node: Node, f: &mut impl FnMut(&mut Expr, &mut Expr)) {
    node.walk(&mut |node| {
        if let Node::Expr(Expr::FnCall(call, _)) | Node::Stmt(Stmt::FnCall(call, _)) = node
            && let ("/", [top, bottom]) = (call.name.as_str(), call.args.as_mut_slice())
        {
            f(top, bottom);
        }
    });
}

/// The end of a range that starts at 0 or above, and leaves its end out.
fn end_of(range: &Expr) -> Option<Expr> {
    match range {
        Expr::FnCall(call, _)
            if let ("..", [Expr::IntegerConstant(0.., _), end]) = (call.name.as_str(), call.args.as_slice()) =>
        {
            Some(end.clone())
        }
        _ => range
            .get_literal_value(None)?
            .try_cast::<Range<i64>>()
            .filter(|range| range.start >= 0)
            .map(|found| Expr::IntegerConstant(found.end, range.position())),
    }
}

pub(super) fn check(code: &mut Code, survey: &Survey) -> Vec<Finding> {
    // A name stands for an integer if it is given nothing else anywhere, and is no parameter.
    let mut is_integer: HashMap<ImmutableString, bool> = HashMap::default();
    let parameters = code.functions.iter().chain(code.closures.values()).flat_map(|function| &function.params);
    is_integer.extend(parameters.chain(&survey.assigned).map(|name| (name.clone(), false)));
    let mut redeclared = foldhash::HashSet::default();
    code.walk(&mut |node| match node {
        Node::Stmt(Stmt::Var(parts, ..)) => {
            *is_integer.entry(parts.0.name.clone()).or_insert(true) &= matches!(parts.1, Expr::IntegerConstant(..));
            redeclared.insert(parts.0.name.clone());
        }
        Node::Stmt(Stmt::For(parts, _)) => _ = is_integer.insert(parts.0.name.clone(), false),
        _ => {}
    });
    let is_whole = |expr: &Expr| name_of(expr).is_none_or(|name| is_integer.get(name) == Some(&true));

    let mut findings = Vec::new();
    code.walk(&mut |node| match node {
        Node::Expr(Expr::FnCall(call, _)) | Node::Stmt(Stmt::FnCall(call, _)) => {
            if let ("/", [top @ Expr::IntegerConstant(above, _), bottom @ Expr::IntegerConstant(below, _)]) =
                (call.name.as_str(), call.args.as_slice())
                && (1..below.unsigned_abs()).contains(&above.unsigned_abs())
            {
                findings.extend(finding(top, bottom));
            }
        }
        Node::Stmt(Stmt::For(parts, _)) if let Some(mut end) = end_of(&parts.2.expr).filter(is_whole) => {
            let counter = parts.0.name.clone();
            let mut is_steady = !survey.assigned.contains(&counter) && !redeclared.contains(&counter);
            Node::Block(&mut parts.2.body).walk(&mut |node| {
                is_steady &= !matches!(node, Node::Stmt(Stmt::For(inner, _)) if inner.0.name == counter)
            });
            for_each_division(Node::Block(&mut parts.2.body), &mut |top, bottom| {
                let is_too_large = match (&end, &*bottom) {
                    (Expr::IntegerConstant(end, _), Expr::IntegerConstant(below, _)) => end <= below && *end > 1,
                    _ => {
                        fingerprint(Node::Expr(&mut end), Detail::Exact)
                            == fingerprint(Node::Expr(bottom), Detail::Exact)
                    }
                };
                findings.extend(
                    (is_steady && is_too_large && name_of(top) == Some(&counter))
                        .then(|| finding(top, bottom))
                        .flatten(),
                );
            });
        }
        _ => {}
    });
    findings
}
