//! Code that can have no effect: a value that is thrown away, or a test for a key that does not exist.

use super::{Finding, Survey, name_of};
use crate::script::NamedKey;
use crate::script::compile::tree::{Node, body};
use crate::script::compile::unit::{Code, Names};
use crate::suggest::nearest;
use rhai::{Expr, FnCallExpr, Position, Stmt};
use strum::VariantNames;

const SOLIDS: [&str; 6] = ["cube", "sphere", "cylinder", "cone", "torus", "tetrahedron"];

fn call_in(stmt: &Stmt) -> Option<(&FnCallExpr, Position)> {
    match stmt {
        Stmt::FnCall(call, at) => Some((call, *at)),
        Stmt::Expr(expr) if let Expr::FnCall(call, at) = &**expr => Some((call, *at)),
        _ => None,
    }
}

/// The last statement of a block may be its value, so it is not among these.
fn thrown_away(statements: &[Stmt], names: &Names) -> Vec<Finding> {
    let finding = |(call, at): (&FnCallExpr, Position)| {
        let (name, variable) =
            (call.name.as_str(), call.args.first().and_then(name_of).filter(|_| call.args.len() == 2));
        let text = match (name, variable) {
            ("+" | "-" | "*" | "/", Some(variable)) => format!(
                "this works out a value, and then drops it\nTo change `{variable}`, write `{variable} {name}= ...`."
            ),
            ("==", Some(variable)) => {
                format!("`==` only compares, and the answer is dropped\nTo set it, write `{variable} = ...`.")
            }
            _ if SOLIDS.contains(&name) && call.namespace.is_empty() && !names.functions.contains_key(name) => {
                format!(
                    "`{name}` makes a Mesh, and does not draw it\nKeep it, as in `let shape = {name}(...);`, and call `shape.draw()` in `with camera {{ }}`."
                )
            }
            _ => return None,
        };
        Some((text, at))
    };
    statements.iter().filter_map(call_in).filter_map(finding).collect()
}

fn unknown_key(written: &str) -> Option<String> {
    let lower = written.to_lowercase();
    let meant = match lower.as_str() {
        " " => "space",
        _ if lower.chars().count() == 1 => &lower,
        _ => {
            let bare = lower.trim_start_matches("arrow").trim_end_matches("_arrow");
            NamedKey::VARIANTS
                .iter()
                .copied()
                .find(|name| *name == bare)
                .or_else(|| nearest(written, NamedKey::VARIANTS.iter().copied()))?
        }
    };
    (meant != written).then(|| format!("no key is called {written:?}, so this is never true\nWrite {meant:?}."))
}

pub(super) fn check(code: &mut Code, names: &Names) -> Vec<Finding> {
    let mut findings = thrown_away(&code.statements, names);
    code.walk(&mut |node| {
        if let Node::Block(block) = node {
            findings.extend(
                block.statements().split_last().map(|(_, before)| thrown_away(before, names)).unwrap_or_default(),
            );
        }
    });
    findings
}

pub(super) fn check_keys(sketch: &mut Code, survey: &Survey) -> Vec<Finding> {
    let mut findings = Vec::new();
    for function in
        sketch.functions.iter_mut().filter(|function| matches!(function.name.as_str(), "key_pressed" | "key_released"))
    {
        let Some(key) = function
            .params
            .first()
            .cloned()
            .filter(|key| !survey.assigned.contains(key) && !survey.mentioned.contains(&function.name))
        else {
            continue;
        };
        let (mut found, mut is_hidden) = (Vec::new(), false);
        Node::Block(body(function)).walk(&mut |node| match node {
            Node::Stmt(Stmt::Var(parts, ..)) => is_hidden |= parts.0.name == key,
            Node::Expr(Expr::Dot(pair, ..)) => is_hidden |= name_of(&pair.lhs) == Some(&key),
            Node::Expr(Expr::FnCall(call, _))
                if let ("==", [variable, Expr::StringConstant(written, at)]) =
                    (call.name.as_str(), call.args.as_slice()) =>
            {
                found.extend(unknown_key(written).filter(|_| name_of(variable) == Some(&key)).map(|text| (text, *at)));
            }
            _ => {}
        });
        findings.extend(found.into_iter().filter(|_| !is_hidden));
    }
    findings
}
