//! A copy of a program in which each statement of a function first says what line it is on.

use super::tree::{Node, body, variable};
use super::{Definition, Program};
use crate::script::run::Lookup;
use rhai::{Module, Position, ScriptFuncDef, Stmt, StmtBlock};
use std::ops::RangeInclusive;
use std::rc::Rc;

pub struct Timed {
    pub program: Rc<Program>,
    /// The lines that each loop spans.
    pub loops: Vec<RangeInclusive<u16>>,
}

fn line_of(position: Position) -> u16 {
    position.line().unwrap_or(0) as u16
}

fn announce_lines(block: &mut StmtBlock) {
    // Lowering makes a capturing closure into such a block, and it must keep its shape.
    if matches!(block.statements(), [Stmt::Share(_), _]) {
        return;
    }
    for stmt in std::mem::take(block.statements_mut()) {
        let position = if let Stmt::Expr(expr) = &stmt { expr.start_position() } else { stmt.position() };
        let is_mark = matches!(&stmt, Stmt::Expr(expr) if matches!(Lookup::of(expr), Some(Lookup::Mark(_))));
        if !is_mark && !position.is_none() {
            let announcement = variable("", Lookup::Line(line_of(position)).index(), position);
            block.statements_mut().push(Stmt::Expr(announcement.into()));
        }
        block.statements_mut().push(stmt);
    }
}

impl Timed {
    pub fn new(program: &Program) -> Self {
        let (mut timed, mut module, mut loops) = (program.clone(), Module::new(), Vec::new());
        for Definition { function, .. } in &mut timed.definitions {
            let mut copy = ScriptFuncDef::clone(function);
            Node::Block(body(&mut copy)).walk(&mut |node| match node {
                Node::Block(block) => announce_lines(block),
                Node::Stmt(Stmt::For(parts, at)) => loops.push(line_of(*at)..=line_of(parts.2.body.end_position())),
                Node::Stmt(Stmt::While(flow, at) | Stmt::Do(flow, _, at)) => {
                    loops.push(line_of(*at)..=line_of(flow.body.end_position()));
                }
                _ => {}
            });
            *function = Rc::new(copy);
            module.set_script_fn(function.clone());
        }
        timed.functions = module.into();
        Self { program: timed.into(), loops }
    }
}
