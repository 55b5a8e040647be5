//! A change to a loop's variable or to a parameter, which is only a copy.

use super::{Finding, Survey, name_of, property_of};
use crate::script::api;
use crate::script::bind::Role;
use crate::script::compile::chain::{Link, split};
use crate::script::compile::tree::{Node, body};
use crate::script::compile::unit::{Code, Names};
use rhai::{Expr, ImmutableString, Position, Stmt, StmtBlock};

const LIST_CHANGERS: [&str; 4] = ["push", "insert", "reverse", "sort"];

#[derive(Clone, Copy, PartialEq)]
enum Use {
    /// Of a part of it.
    Read,
    /// Of all of it, which may be how the change is kept.
    Passed,
    /// `carries_on` if the new value builds on the old one's other parts, as moving something does.
    Changed { at: Position, carries_on: bool },
}

/// Whether the path may lead into a Mesh, a Shader or the like, which is not copied.
fn may_be_in_handle(links: &[Link], has_shaders: bool) -> bool {
    let is_handles = |name: &str| {
        let mut settable =
            api::declarations().filter(|declaration| matches!(declaration.role, Role::Setter | Role::Place));
        settable.any(|declaration| declaration.name == name && !declaration.changes_first())
    };
    links.iter().any(|link| match property_of(link) {
        Some(name) => is_handles(name),
        None => link.indexes && has_shaders && !matches!(link.operand, Expr::IntegerConstant(..)),
    })
}

pub(super) fn changes_this(body: &mut StmtBlock) -> bool {
    let mut changes = false;
    Node::Block(body).walk(&mut |node| {
        if let Node::Stmt(Stmt::Assignment(parts)) = node
            && let (Expr::ThisPtr(_), links) = split(parts.1.lhs.clone())
        {
            changes |= !may_be_in_handle(&links, true);
        }
    });
    changes
}

fn last_call(chain: &Expr) -> Option<ImmutableString> {
    split(chain.clone()).1.last_mut().and_then(Link::call).map(|call| call.name.clone())
}

/// Lists the uses of a variable in the order that they happen.
struct Tracer<'a> {
    name: &'a ImmutableString,
    survey: &'a Survey,
    uses: Vec<Use>,
}

impl Tracer<'_> {
    fn operands(&mut self, links: &mut [Link]) {
        links.iter_mut().for_each(|link| self.trace(Node::Expr(&mut link.operand)));
    }

    fn chain(&mut self, chain: &Expr, is_statement: bool) {
        let (mut root, mut links) = split(chain.clone());
        self.operands(&mut links);
        if name_of(&root) != Some(self.name) {
            return self.trace(Node::Expr(&mut root));
        }
        let called = last_call(chain).filter(|_| is_statement);
        self.uses.push(match called {
            Some(name) if self.survey.changers.contains(&name) || LIST_CHANGERS.contains(&name.as_str()) => {
                Use::Changed { at: root.position(), carries_on: self.survey.changers.contains(&name) }
            }
            _ => Use::Read,
        });
    }

    fn trace(&mut self, node: Node) {
        match node {
            Node::Stmt(Stmt::Assignment(parts)) => {
                let (before, (root, mut links)) = (self.uses.len(), split(parts.1.lhs.clone()));
                self.trace(Node::Expr(&mut parts.1.rhs));
                let carries_on =
                    parts.0.is_op_assignment() && self.uses[before..].contains(&Use::Read) && !links.is_empty();
                self.operands(&mut links);
                if name_of(&root) == Some(self.name) {
                    // What went into its own new value was not passed anywhere else.
                    self.uses.truncate(before);
                    let is_shared = may_be_in_handle(&links, self.survey.mentioned.contains("Shader"));
                    self.uses.push(if is_shared {
                        Use::Read
                    } else {
                        Use::Changed { at: root.position(), carries_on }
                    });
                }
            }
            Node::Stmt(Stmt::Expr(expr)) if matches!(**expr, Expr::Dot(..) | Expr::Index(..)) => self.chain(expr, true),
            Node::Expr(expr @ (Expr::Dot(..) | Expr::Index(..))) => self.chain(expr, false),
            Node::Expr(expr) if name_of(expr) == Some(self.name) => self.uses.push(Use::Passed),
            // Its next turn may read what this one has changed, but only to change it again if it does nothing else.
            Node::Stmt(stmt @ (Stmt::For(..) | Stmt::While(..) | Stmt::Do(..))) => {
                let before = self.uses.len();
                Node::Stmt(stmt).for_each_child(&mut |child| self.trace(child));
                let again: Vec<_> =
                    self.uses[before..].iter().copied().filter(|found| !matches!(found, Use::Changed { .. })).collect();
                self.uses.extend(again);
            }
            other => other.for_each_child(&mut |child| self.trace(child)),
        }
    }
}

/// A change that comes to nothing. `should_last` also finds one that is used, but is lost by the next frame.
fn lost_change(name: &ImmutableString, body: &mut StmtBlock, should_last: bool, survey: &Survey) -> Option<Position> {
    let mut is_doubtful = false;
    Node::Block(body).walk(&mut |node| {
        is_doubtful |= match node {
            Node::Stmt(Stmt::Var(parts, ..)) => parts.0.name == *name,
            Node::Stmt(Stmt::For(parts, _)) => parts.0.name == *name,
            Node::Stmt(Stmt::Share(captured)) => captured.iter().any(|(captured, _)| captured.name == *name),
            _ => false,
        }
    });
    let mut tracer = Tracer { name, survey, uses: Vec::new() };
    tracer.trace(Node::Block(Some(body).filter(|_| !is_doubtful)?));
    let kept = tracer.uses.iter().rposition(|found| *found == Use::Passed).map_or(0, |last| last + 1);
    let rest = &tracer.uses[kept..];
    rest.iter().enumerate().find_map(|(number, found)| match *found {
        Use::Changed { at, carries_on } if (should_last && carries_on) || !rest[number..].contains(&Use::Read) => {
            Some(at)
        }
        _ => None,
    })
}

pub(super) fn check(code: &mut Code, names: &Names, survey: &Survey) -> Vec<Finding> {
    let mut findings = Vec::new();
    for function in &mut code.functions {
        // A method's result may be all that is wanted of it.
        let gives_value = matches!(body(function).statements().last(), Some(Stmt::Expr(last)) if last_call(last).is_some_and(|name| survey.changers.contains(&name)));
        for name in function.params.clone().iter().filter(|_| !gives_value) {
            let text = format!(
                "`{name}` is a copy of what `{}` was given, so this change is lost\nReturn `{name}` and assign the result, or make the function a method that changes `this`.",
                function.name
            );
            findings.extend(lost_change(name, body(function), false, survey).map(|at| (text, at)));
        }
    }
    code.walk(&mut |node| {
        let Node::Stmt(Stmt::For(parts, _)) = node else { return };
        let (name, list) = (&parts.0.name, name_of(&parts.2.expr).cloned());
        let should_last = list.as_ref().is_some_and(|list| names.globals.contains_key(list) && !survey.indexed.contains(list) && !survey.assigned.contains(list));
        let cure = match list {
            Some(list) => format!("Write `for i in 0..{list}.len()`, and change `{list}[i]`."),
            None => "To change a list, go through its positions and change `list[i]`. To count in other steps, use `range(start, end, step)`.".into(),
        };
        let text = format!("`{name}` is a copy that the loop makes for each turn, so this change is lost\n{cure}");
        findings.extend(lost_change(name, &mut parts.2.body, should_last, survey).map(|at| (text, at)));
    });
    findings
}
