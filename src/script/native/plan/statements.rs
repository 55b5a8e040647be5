//! From Rhai's lowered tree to a plan: statements and control flow.
//!
//! Each function here gives `None` for the few things that only make sense in Rhai's own scope.

use super::{Action, For, Local, LocalId, Node, Operator, Plan, Root, Site, Switch, Test, Try, Variable, While, With};
use crate::script::compile::tree::{block, call_hash, variable};
use crate::script::native::Units;
use crate::script::run::{LOAN, LOCATED, Lookup, Mark};
use rhai::{
    ASTFlags, BinaryExpr, Dynamic, Expr, FlowControl, FnCallExpr, FnCallHashes, ImmutableString, OpAssignment,
    Position, Stmt, StmtBlock,
};
use std::ops::{Range, RangeInclusive};

/// A larger function would take Cranelift longer than it could save.
const MOST_NODES: usize = 20_000;
/// A loop with no more turns than this is no reason to compile.
const FEW_TURNS: i64 = 16;
/// Taken for a loop whose length lies in the sketch's state.
const USUAL_TURNS: i64 = 300;

pub(super) struct Translator<'a> {
    pub units: &'a Units,
    pub locals: Vec<Local>,
    scope: Vec<(ImmutableString, LocalId)>,
    pub uses_this: bool,
    loops: bool,
    loop_depth: usize,
    /// A guess at how often the code at hand runs in one call, and the most of those guesses.
    turns: i64,
    most_turns: i64,
    is_function: bool,
    pub nodes: usize,
}

/// `parameters` is `None` for a top-level statement. Otherwise it has how many of them are captured.
pub fn translate(units: &Units, parameters: Option<(&[ImmutableString], usize)>, code: Expr) -> Option<Plan> {
    let (locals, scope) = Default::default();
    let mut translator = Translator {
        units,
        locals,
        scope,
        uses_this: false,
        loops: false,
        loop_depth: 0,
        turns: 1,
        most_turns: 1,
        is_function: parameters.is_some(),
        nodes: 0,
    };
    let (names, captured) = parameters.unwrap_or_default();
    for name in names {
        let local = translator.declare(name);
        translator.locals[local].captured = local < captured;
    }
    let body = translator.expr(code).filter(|_| translator.nodes <= MOST_NODES)?;
    let Translator { locals, uses_this, loops, most_turns, nodes, .. } = translator;
    Some(Plan { body, locals, uses_this, loops, most_turns, nodes })
}

/// A list or text that is written out counts as short.
fn literal_turns(over: &Expr) -> Option<i64> {
    let over = over.get_literal_value(None)?;
    let until = over.read_lock::<Range<i64>>().map(|range| range.end.saturating_sub(range.start));
    let through = over.read_lock::<RangeInclusive<i64>>().map(|range| range.end().saturating_sub(*range.start()));
    Some(until.or(through.map(|span| span.saturating_add(1))).unwrap_or(FEW_TURNS).max(0))
}

fn guessed_turns(over: &Node) -> i64 {
    let may_be_long = over.any(|node| match node {
        Node::Read(variable) => !matches!(variable.root, Root::Global(_)),
        Node::Constant(value) => value.as_int().map_or(value.is_float(), |end| end.saturating_abs() > USUAL_TURNS),
        Node::Op(op) => matches!(op.site.action, Action::Operate(Operator::Multiply)),
        _ => false,
    });
    if may_be_long { i64::MAX } else { USUAL_TURNS }
}

/// Stands for the only operand of a site.
fn operand(position: Position) -> Expr {
    variable("operand", 1, position)
}

fn flow(expr: Expr, body: impl IntoIterator<Item = Stmt>, branch: impl IntoIterator<Item = Stmt>) -> FlowControl {
    FlowControl {
        expr,
        body: StmtBlock::new(body, Position::NONE, Position::NONE),
        branch: StmtBlock::new(branch, Position::NONE, Position::NONE),
    }
}

fn mark_of(stmt: &Stmt) -> Option<Mark> {
    let Stmt::Expr(expr) = stmt else { return None };
    if let Lookup::Mark(mark) = Lookup::of(expr)? { Some(mark) } else { None }
}

impl Translator<'_> {
    pub fn declare(&mut self, name: &ImmutableString) -> LocalId {
        self.locals.push(Local::default());
        self.scope.push((name.clone(), self.locals.len() - 1));
        self.locals.len() - 1
    }

    pub fn local(&self, name: &str) -> Option<LocalId> {
        self.scope.iter().rfind(|(other, _)| other == name).map(|(_, local)| *local)
    }

    pub fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = inside(self);
        self.scope.truncate(outer);
        result
    }

    /// `None` if the expression is not a variable.
    pub fn variable(&mut self, expr: &Expr) -> Option<Variable> {
        let (root, name) = match expr {
            Expr::ThisPtr(_) => (Root::This, ImmutableString::new()),
            Expr::Variable(parts, ..) => match Lookup::of(expr) {
                Some(Lookup::Global(slot)) => (Root::Global(slot), parts.1.clone()),
                _ => (Root::Local(self.local(&parts.1)?), parts.1.clone()),
            },
            _ => return None,
        };
        self.uses_this |= root == Root::This;
        Some(Variable { root, name, position: expr.position() })
    }

    pub fn block(&mut self, mut block: StmtBlock) -> Option<Node> {
        let statements = block.statements_mut().drain(..).filter(|stmt| mark_of(stmt).is_none());
        self.scoped(|this| statements.map(|stmt| this.stmt(stmt)).collect::<Option<_>>().map(Node::Block))
    }

    fn loop_body(&mut self, body: StmtBlock, turns: i64) -> Option<(Mark, Node)> {
        let outer_turns = self.turns;
        self.loops |= turns > FEW_TURNS || self.loop_depth > 0;
        self.turns = outer_turns.saturating_mul(turns);
        self.most_turns = self.most_turns.max(self.turns);
        self.loop_depth += 1;
        let (mark, body) = (mark_of(body.statements().first()?)?, self.block(body)?);
        self.loop_depth -= 1;
        self.turns = outer_turns;
        Some((mark, body))
    }

    pub fn test(&mut self, expr: Expr) -> Option<Test> {
        let position = expr.position();
        let site = Site::other(Expr::And(Box::new([operand(position)].into_iter().collect()), position), 1);
        Some(Test { node: self.expr(expr)?, site })
    }

    fn value(&mut self, expr: Option<Box<Expr>>) -> Option<Box<Node>> {
        expr.map_or(Some(Node::unit()), |expr| self.expr(*expr)).map(Box::new)
    }

    fn stmt(&mut self, stmt: Stmt) -> Option<Node> {
        Some(match stmt {
            Stmt::Noop(_) => Node::unit(),
            Stmt::Expr(expr) => self.expr(*expr)?,
            Stmt::Block(block) => self.block(*block)?,
            Stmt::Assignment(parts) => self.assignment(parts.0, parts.1)?,
            Stmt::Var(parts, flags, _) => {
                let (value, local) = (self.expr(parts.1)?, self.declare(&parts.0.name));
                self.locals[local].constant = flags.contains(ASTFlags::CONSTANT);
                Node::Let(local, value.into())
            }
            Stmt::If(flow, _) => {
                Node::If(self.test(flow.expr)?.into(), [self.block(flow.body)?, self.block(flow.branch)?].into())
            }
            Stmt::While(flow, _) => self.conditional_loop(*flow, None)?,
            Stmt::Do(flow, flags, _) => self.conditional_loop(*flow, Some(!flags.contains(ASTFlags::NEGATED)))?,
            Stmt::For(parts, position) => self.for_loop(*parts, position)?,
            Stmt::Switch(parts, position) => self.switch(Stmt::Switch(parts, position))?,
            Stmt::TryCatch(flow, position) => self.attempt(*flow, position)?,
            Stmt::BreakLoop(value, flags, _) if flags.contains(ASTFlags::BREAK) => Node::Break(self.value(value)?),
            Stmt::BreakLoop(..) => Node::Continue,
            Stmt::Return(value, flags, _) if self.is_function && !flags.contains(ASTFlags::BREAK) => {
                Node::Return(self.value(value)?)
            }
            // Rhai makes an error of a `throw`, and of a `return` at the top level.
            Stmt::Return(value, flags, position) => {
                let site =
                    Site::other(block([Stmt::Return(Some(operand(position).into()), flags, position)], position), 1);
                Node::Op(super::Op { operands: vec![*self.value(value)?], subject: None, site }.into())
            }
            _ => return None,
        })
    }

    fn conditional_loop(&mut self, flow: FlowControl, tested_last: Option<bool>) -> Option<Node> {
        let (test, (mark, body)) = (self.test(flow.expr)?, self.loop_body(flow.body, i64::MAX)?);
        Some(Node::While(While { test, tested_last, mark, body }.into()))
    }

    fn for_loop(
        &mut self,
        (item, counter, each): (rhai::Ident, Option<rhai::Ident>, FlowControl),
        position: Position,
    ) -> Option<Node> {
        let literal_turns = literal_turns(&each.expr);
        let (namespace, args) = (
            Default::default(),
            [Expr::ThisPtr(position), variable(item.name.clone(), 1, position)].into_iter().collect(),
        );
        let hashes = FnCallHashes::from_native_only(call_hash("push", 2));
        let push =
            FnCallExpr { namespace, name: "push".into(), hashes, args, capture_parent_scope: false, op_token: None };
        let gather = flow(operand(each.expr.start_position()), [Stmt::FnCall(push.into(), position)], []);
        let site = Site::other(block([Stmt::For((item.clone(), None, gather).into(), position)], position), 1);
        let over = self.expr(each.expr)?;
        let turns = literal_turns.unwrap_or_else(|| guessed_turns(&over));
        self.scoped(|this| {
            let (counter, item) = (counter.map(|counter| this.declare(&counter.name)), this.declare(&item.name));
            let (mark, body) = this.loop_body(each.body, turns)?;
            Some(Node::For(For { item, counter, over, is_short: turns <= FEW_TURNS, site, mark, body }.into()))
        })
    }

    /// Only Rhai can hash a value to find its case. So it is left a `switch` that gives the case's number.
    fn switch(&mut self, mut stmt: Stmt) -> Option<Node> {
        let Stmt::Switch(parts, position) = &mut stmt else { return None };
        let (position, (subject, table)) = (*position, &mut **parts);
        // What lowering has put round the subject stays in Rhai's piece.
        let Expr::Custom(as_written, _) = subject else { return None };
        let subject = self.expr(std::mem::replace(&mut as_written.inputs[0], operand(position)))?;
        let arms = table
            .expressions
            .drain(..)
            .map(|arm| Some((self.test(arm.lhs)?, self.expr(arm.rhs)?)))
            .collect::<Option<_>>()?;
        let cases: Vec<_> = table
            .cases
            .values_mut()
            .enumerate()
            .map(|(number, case)| std::mem::replace(&mut case.blocks, [number][..].into()).to_vec())
            .collect();
        let answer = |number| BinaryExpr {
            lhs: Expr::BoolConstant(true, position),
            rhs: Expr::IntegerConstant(number, position),
        };
        table.expressions.extend((0..cases.len() as i64).chain([-1]).map(answer));
        let (ranges, default) = (table.ranges.drain(..).collect(), table.def_case.replace(cases.len()));
        let site = Site::other(block([stmt], position), 1);
        Some(Node::Switch(Switch { subject, site, known: Default::default(), cases, ranges, default, arms }.into()))
    }

    fn attempt(&mut self, parts: FlowControl, position: Position) -> Option<Node> {
        // `try { the error again } catch (e) { this = e; throw; }` gives both the value and the error.
        let again = Stmt::Expr(variable("error", Lookup::Raised.index(), Position::NONE).into());
        let keep = Stmt::Assignment(
            (
                OpAssignment::new_assignment(position),
                BinaryExpr { lhs: Expr::ThisPtr(position), rhs: operand(position) },
            )
                .into(),
        );
        let catch = flow(operand(position), [again], [keep, Stmt::Return(None, ASTFlags::BREAK, position)]);
        let site = Site::other(block([Stmt::TryCatch(catch.into(), position)], position), 0);
        let body = self.block(parts.body)?;
        self.scoped(|this| {
            let caught = if let Expr::Variable(name, ..) = &parts.expr { Some(this.declare(&name.1)) } else { None };
            Some(Node::Try(Try { body, caught, site, handler: this.block(parts.branch)? }.into()))
        })
    }

    pub fn expr(&mut self, expr: Expr) -> Option<Node> {
        if let Some(Lookup::Line(line)) = Lookup::of(&expr) {
            return Some(Node::Line(line));
        }
        self.nodes += 1;
        if let Some(variable) = self.variable(&expr) {
            return Some(Node::Read(variable.into()));
        }
        let may_hold_function = |value: &Dynamic| value.is_fnptr() || value.is_variant();
        if let Some(value) = expr
            .get_literal_value(None)
            .filter(|value| !may_hold_function(value) || matches!(expr, Expr::DynamicConstant(..)))
        {
            return Some(Node::Constant(value.into()));
        }
        Some(match expr {
            Expr::Stmt(block) if matches!(block.statements(), [Stmt::Share(_), _]) => self.capturing_closure(*block)?,
            Expr::Stmt(block) => self.block(*block)?,
            Expr::And(parts, _) => {
                Node::Logic(true, parts.into_iter().map(|part| self.test(part)).collect::<Option<_>>()?)
            }
            Expr::Or(parts, _) => {
                Node::Logic(false, parts.into_iter().map(|part| self.test(part)).collect::<Option<_>>()?)
            }
            Expr::Coalesce(parts, _) => {
                Node::Coalesce(parts.into_iter().map(|part| self.expr(part)).collect::<Option<_>>()?)
            }
            Expr::Custom(mut custom, _) if custom.tokens[0] == LOCATED => self.expr(custom.inputs[0].take())?,
            Expr::Custom(mut custom, _) if custom.tokens[0] != LOAN => {
                let [subject, body] = [0, 1].map(|at| custom.inputs[at].take());
                let is_transform = matches!(&subject, Expr::FnCall(call, _) if call.name == "transform" && call.args.is_empty() && call.hashes.is_native_only());
                let (position, subject) =
                    (subject.position(), if is_transform { None } else { Some(self.expr(subject)?) });
                Node::With(With { subject, position, body: self.expr(body)? }.into())
            }
            other => self.operation(other)?,
        })
    }
}
