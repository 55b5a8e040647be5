//! An upper bound on the work in one run of a shader, so that a heavy draw can be cut up before it reaches the GPU.

use foldhash::HashMap;
use naga::{BinaryOperator as Operator, Block, Expression, Handle, Literal, MathFunction, Statement};

/// As in `user.wgsl`, which ends all of a run's loops after this many turns.
const MOST_TURNS: f64 = 60_000.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// An addition is one step.
    pub steps: f64,
    /// Of all its loops together.
    pub turns: f64,
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.steps += other.steps;
        self.turns += other.turns;
    }
}

impl Cost {
    /// Of the module's dearest function, which is the one that calls the others.
    pub(super) fn of(module: &naga::Module) -> Self {
        // A function comes after all that it calls.
        let mut costs: Vec<Self> = Vec::new();
        for (_, function) in module.functions.iter() {
            let cost = Walk { module, function, callees: &costs, known: HashMap::default() }.block(&function.body);
            costs.push(cost.limited());
        }
        costs.into_iter().max_by(|a, b| a.steps.total_cmp(&b.steps)).unwrap_or_default()
    }

    fn limited(self) -> Self {
        if self.turns > MOST_TURNS {
            Self { steps: self.steps * MOST_TURNS / self.turns, turns: MOST_TURNS }
        } else {
            self
        }
    }
}

fn steps_in(expression: &Expression) -> f64 {
    use MathFunction::*;
    match expression {
        Expression::ImageSample { .. } | Expression::ImageLoad { .. } => 30.0,
        Expression::Math { fun: Sin | Cos | Exp | Exp2 | Log | Log2, .. } => 10.0,
        Expression::Math { fun: Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Pow | Inverse, .. } => 20.0,
        Expression::Math { .. } | Expression::Access { .. } => 3.0,
        Expression::Binary { .. } | Expression::Select { .. } => 1.0,
        _ => 0.0,
    }
}

type Local = Handle<naga::LocalVariable>;

struct Walk<'a> {
    module: &'a naga::Module,
    function: &'a naga::Function,
    callees: &'a [Cost],
    /// What each local was last set to, or `None` if that is not a plain number.
    known: HashMap<Local, Option<f64>>,
}

impl Walk<'_> {
    /// Every branch counts, since pixels that are worked out together all wait for each other's.
    fn block(&mut self, block: &Block) -> Cost {
        let mut cost = Cost::default();
        for statement in block {
            match statement {
                Statement::Emit(range) => {
                    cost.steps += range.clone().map(|part| steps_in(&self.function.expressions[part])).sum::<f64>();
                }
                Statement::Call { function, .. } => cost += self.callees[function.index()],
                Statement::Store { pointer, value } => {
                    self.known.extend(self.local(*pointer).map(|local| (local, self.number(*value))));
                }
                Statement::Loop { body, continuing, .. } => {
                    let turns = self.turns(body, continuing).unwrap_or(MOST_TURNS);
                    let mut turn = Cost { steps: 3.0, turns: 1.0 };
                    turn += self.block(body);
                    turn += self.block(continuing);
                    cost += Cost { steps: turn.steps * turns, turns: turn.turns * turns }.limited();
                }
                _ => inner_blocks(statement).into_iter().for_each(|inner| cost += self.block(inner)),
            }
        }
        cost
    }

    fn local(&self, pointer: Handle<Expression>) -> Option<Local> {
        match self.function.expressions[pointer] {
            Expression::LocalVariable(local) => Some(local),
            _ => None,
        }
    }

    fn loaded(&self, value: Handle<Expression>) -> Option<Local> {
        match self.function.expressions[value] {
            Expression::Load { pointer } => self.local(pointer),
            _ => None,
        }
    }

    fn number(&self, value: Handle<Expression>) -> Option<f64> {
        let expression = match &self.function.expressions[value] {
            Expression::Constant(constant) => &self.module.global_expressions[self.module.constants[*constant].init],
            expression => expression,
        };
        match *expression {
            Expression::Literal(Literal::F32(number)) => Some(number.into()),
            Expression::Literal(Literal::I32(number)) => Some(number.into()),
            Expression::Literal(Literal::U32(number)) => Some(number.into()),
            _ => None,
        }
    }

    /// For a loop that counts from one plain number to another, as most `for` loops do.
    fn turns(&self, body: &Block, continuing: &Block) -> Option<f64> {
        let exit = body.iter().enumerate().find_map(|(index, statement)| match statement {
            Statement::If { condition, reject, .. } if matches!(reject[..], [Statement::Break]) => {
                Some((index, *condition))
            }
            _ => None,
        });
        let (index, condition) = exit?;
        let Expression::Binary { op, left, right } =
            self.function.expressions[self.first_term(condition, &body[..index])]
        else {
            return None;
        };
        let direction = match op {
            Operator::Less | Operator::LessEqual => 1.0,
            Operator::Greater | Operator::GreaterEqual => -1.0,
            _ => return None,
        };
        let counter = self.loaded(left).filter(|counter| !self.may_change(body, *counter))?;
        let declared = || self.function.local_variables[counter].init.map_or(Some(0.0), |init| self.number(init));
        let start = self.known.get(&counter).copied().unwrap_or_else(declared)?;
        let step = continuing.iter().find_map(|statement| self.step(statement, counter))?;
        let turns = (self.number(right)? - start) / step;
        (step * direction > 0.0).then(|| (turns.floor() + 1.0).clamp(1.0, MOST_TURNS))
    }

    /// naga works out `a && b` in a local, which an `if a` among the statements `before` sets to `b`. This gives `a`.
    fn first_term(&self, condition: Handle<Expression>, before: &[Statement]) -> Handle<Expression> {
        let Some(result) = self.loaded(condition) else { return condition };
        let earlier = before.iter().enumerate().rev().find_map(|(index, statement)| match statement {
            Statement::If { condition, accept, .. } if self.may_change(accept, result) => {
                Some(self.first_term(*condition, &before[..index]))
            }
            _ => None,
        });
        earlier.unwrap_or(condition)
    }

    /// What the statement adds to the counter.
    fn step(&self, statement: &Statement, counter: Local) -> Option<f64> {
        let Statement::Store { pointer, value } = statement else { return None };
        let Expression::Binary { op, left, right } = self.function.expressions[*value] else { return None };
        if self.local(*pointer) != Some(counter) || self.loaded(left) != Some(counter) {
            return None;
        }
        match op {
            Operator::Add => self.number(right),
            Operator::Subtract => self.number(right).map(|step| -step),
            _ => None,
        }
    }

    fn may_change(&self, block: &Block, local: Local) -> bool {
        block.iter().any(|statement| match statement {
            Statement::Store { pointer, .. } => self.local(*pointer) == Some(local),
            Statement::Call { arguments, .. } => arguments.iter().any(|argument| self.local(*argument) == Some(local)),
            _ => inner_blocks(statement).into_iter().any(|inner| self.may_change(inner, local)),
        })
    }
}

fn inner_blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use crate::shader::compile_alone;

    fn turns(body: &str) -> f64 {
        let code = format!("uniform int n; vec4 shade(Material m) {{ float x = m.uv.x; {body} return vec4(x); }}");
        compile_alone(&code).fragment_cost.turns
    }

    #[test]
    fn loops_that_count_are_bounded_and_others_run_to_the_limit() {
        assert_eq!(turns(""), 0.0);
        assert_eq!(turns("for (int i = -1; i <= 1; i++) x += sin(x);"), 3.0);
        assert_eq!(turns("for (float t = 4.; t >= 1. && x < 9.; t -= .5) x += t;"), 7.0);
        assert_eq!(turns("for (int i = 1; i <= 3; i++) for (int j = 1; j <= 4; j++) x += sin(x);"), 15.0);
        assert_eq!(turns("for (int i = 0; i < 3 || x < 9.; i++) x += sin(x);"), 60_000.0);
        assert_eq!(turns("for (int i = 0; i < 3 || sin(x) < .9; i++) x += sin(x);"), 60_000.0);
        assert_eq!(turns("for (int i = 1; i <= 3 && sin(x) < .9; i++) x += sin(x);"), 3.0);
        assert_eq!(turns("for (int i = 0; i < n; i++) x += sin(x);"), 60_000.0);
        assert_eq!(turns("for (int i = 0; i < 3; i++) { if (x < .5) i = 0; x += sin(x); }"), 60_000.0);
    }
}
