//! Lowers `switch`, so that a case matches any value that is equal to it.

use super::tree::{block, custom, variable};
use crate::script::run::{AS_WRITTEN, Lookup};
use rhai::{BinaryExpr, Dynamic, Expr, Position, Stmt, SwitchCasesCollection};

pub fn match_by_value(switch: &mut Stmt) {
    let Stmt::Switch(parts, position) = switch else { return };
    let (subject, table) = &mut **parts;
    let answer = |truth| BinaryExpr {
        lhs: Expr::BoolConstant(true, Position::NONE),
        rhs: Expr::BoolConstant(truth, Position::NONE),
    };
    let mut has_case = SwitchCasesCollection {
        expressions: [answer(true), answer(false)].into_iter().collect(),
        cases: table.cases.clone(),
        ranges: Default::default(),
        def_case: Some(1),
    };
    has_case.cases.values_mut().for_each(|case| case.blocks = [0][..].into());
    let candidate = variable("", Lookup::Receiver.index(), Position::NONE);
    let has_case = block([Stmt::Switch((candidate, has_case).into(), Position::NONE)], Position::NONE);
    *subject = custom(AS_WRITTEN, [subject.take(), has_case], Dynamic::UNIT, *position);
}
