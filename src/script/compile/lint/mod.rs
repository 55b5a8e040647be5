//! Finds code that runs without an error, but cannot be doing what was meant.
//!
//! A wrong guess is worse than none, so each check gives up at the first doubt.

mod callbacks;
mod copies;
mod division;
mod idle;

use super::Builtins;
use super::chain::{Link, split};
use super::tree::{Node, body, closure_name};
use super::unit::{Code, Names};
use foldhash::HashSet;
use rhai::{Expr, ImmutableString, Position, Stmt};

/// The fault, a line break and the cure, and where it is.
pub type Finding = (String, Position);

/// What the checks need to know of the whole sketch.
#[derive(Default)]
struct Survey {
    /// Every name that is called, read or quoted.
    mentioned: HashSet<ImmutableString>,
    /// Every variable that an assignment starts from, anywhere.
    assigned: HashSet<ImmutableString>,
    /// Those of them that have an item set.
    indexed: HashSet<ImmutableString>,
    /// The methods that assign to part of `this`.
    changers: HashSet<ImmutableString>,
}

fn name_of(expr: &Expr) -> Option<&ImmutableString> {
    if let Expr::Variable(parts, ..) = expr { Some(&parts.1) } else { None }
}

fn property_of(link: &Link) -> Option<&ImmutableString> {
    if let (Expr::Property(property, _), false) = (&link.operand, link.indexes) { Some(&property.2) } else { None }
}

impl Survey {
    fn add(&mut self, node: &mut Node) {
        match node {
            Node::Stmt(Stmt::Assignment(parts)) => {
                let (root, links) = split(parts.1.lhs.clone());
                self.assigned.extend(name_of(&root).cloned());
                self.indexed.extend(name_of(&root).filter(|_| !links.is_empty()).cloned());
            }
            Node::Stmt(Stmt::FnCall(call, _)) | Node::Expr(Expr::FnCall(call, _) | Expr::MethodCall(call, _)) => {
                self.mentioned.insert(call.name.clone());
            }
            Node::Expr(Expr::StringConstant(name, _)) => _ = self.mentioned.insert(name.clone()),
            Node::Expr(Expr::DynamicConstant(value, _)) if closure_name(value).is_none() => {
                self.mentioned.extend(value.read_lock::<rhai::FnPtr>().map(|pointer| pointer.fn_name().into()));
            }
            Node::Expr(expr) => self.mentioned.extend(name_of(expr).cloned()),
            _ => {}
        }
    }
}

pub fn lint(files: &mut [Code], names: &[Names], builtins: &Builtins) -> Vec<Finding> {
    let mut survey = Survey::default();
    files.iter_mut().for_each(|code| code.walk(&mut |node| survey.add(node)));
    for function in files.iter_mut().flat_map(|code| &mut code.functions) {
        let name = function.name.clone();
        if !builtins.methods.iter().any(|(other, _)| *other == name) && copies::changes_this(body(function)) {
            survey.changers.insert(name);
        }
    }
    let mut findings = callbacks::check(&files[0], &survey);
    findings.extend(idle::check_keys(&mut files[0], &survey));
    for (code, names) in files.iter_mut().zip(names) {
        findings.extend(copies::check(code, names, &survey));
        findings.extend(idle::check(code, names));
        findings.extend(division::check(code, &survey));
    }
    findings.sort_by_key(|(_, position)| *position);
    findings.dedup();
    findings
}
