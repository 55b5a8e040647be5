//! Comparing floats. Rhai forgives a rounding error, by way of a division that can nearly always be spared.

use super::Emitter;
use super::arithmetic::Sink;
use super::values::Val;
use crate::script::native::plan::{Operator, Quick};
use crate::script::native::support;
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};

/// Floats that are further apart than this, for their size, compare as usual.
const NEAR: f64 = 8.0 * f64::EPSILON;

impl Operator {
    /// The comparison that forgives nothing.
    pub(super) fn on_floats(self) -> FloatCC {
        match self {
            Self::Equal => FloatCC::Equal,
            Self::Less => FloatCC::LessThan,
            Self::AtMost => FloatCC::LessThanOrEqual,
            Self::Greater => FloatCC::GreaterThan,
            Self::AtLeast => FloatCC::GreaterThanOrEqual,
            _ => FloatCC::NotEqual,
        }
    }
}

impl Quick {
    /// For `min` or `max`: when it gives the first of two floats.
    pub(super) fn order(self) -> FloatCC {
        if self == Self::Min { FloatCC::LessThanOrEqual } else { FloatCC::GreaterThanOrEqual }
    }
}

/// The one plain comparison that answers as Rhai does for `x < y` and the like, whatever `x` is.
pub fn threshold(operator: Operator, y: f64) -> Option<(FloatCC, f64)> {
    let least = match operator {
        Operator::Greater => f64::EPSILON,
        Operator::AtLeast => -f64::EPSILON,
        Operator::Less => return threshold(Operator::Greater, -y).map(|(_, bound)| (FloatCC::LessThan, -bound)),
        Operator::AtMost => return threshold(Operator::AtLeast, -y).map(|(_, bound)| (FloatCC::LessThan, -bound)),
        _ => return None,
    };
    // Zero is compared by another rule, which for a tiny `y` splits the answers into more than two runs.
    if !(1e-9..1e300).contains(&y.abs()) {
        return (y == 0.0).then_some((FloatCC::GreaterThan, least));
    }
    let mut downward = std::iter::successors(Some(y + y.abs() * NEAR), |x| Some(x.next_down()));
    downward.find(|x| support::relative_difference(*x, y) <= least).map(|bound| (FloatCC::GreaterThan, bound))
}

impl<'a> Emitter<'a> {
    /// As a vector, it is loaded in one step and not built in two.
    fn bound(&mut self, number: f64) -> Value {
        let vector = self.vector_of(types::F64X2, number.to_bits());
        self.b.ins().extractlane(vector, 0)
    }

    /// `known` is the second, if that is a constant.
    pub fn compare_floats(&mut self, operator: Operator, [x, y]: [Value; 2], known: Option<f64>, sink: Sink<'_, 'a>) {
        if let Some((side, bound)) = known.and_then(|known| threshold(operator, known)) {
            let bound = self.bound(bound);
            let truth = self.b.ins().fcmp(side, x, bound);
            return sink(self, Val::Bool(truth));
        }
        let [below, above] = match known {
            Some(y) => [-NEAR, NEAR].map(|near| self.bound(y + (y.abs() + 1.0) * near)),
            None => {
                let (size, [one, near]) =
                    (self.b.ins().fabs(y), [1.0, NEAR].map(|number| self.b.ins().f64const(number)));
                let size = self.b.ins().fadd(size, one);
                let reach = self.b.ins().fmul(size, near);
                [self.b.ins().fsub(y, reach), self.b.ins().fadd(y, reach)]
            }
        };
        // The side on which it holds comes last, so that the code for that can follow with no jump.
        let mut sides = [(FloatCC::GreaterThan, above), (FloatCC::LessThan, below)];
        sides.rotate_left(matches!(operator, Operator::Greater | Operator::AtLeast).into());
        let truths = [operator == Operator::Unequal, operator != Operator::Equal];
        for (((side, bound), holds), next) in sides.into_iter().zip(truths).zip([self.new_block(), self.cold_block()]) {
            let is_clear = self.b.ins().fcmp(side, x, bound);
            self.require(is_clear, next);
            let truth = self.b.ins().iconst(types::I8, i64::from(holds));
            sink(self, Val::Bool(truth));
            self.resume(next);
        }
        let order = if matches!(operator, Operator::Less | Operator::AtMost) { [y, x] } else { [x, y] };
        let mut relative = self.call(support::relative_difference as _, &order, Some(types::F64));
        let (condition, bound) = match operator {
            Operator::Equal => (FloatCC::LessThanOrEqual, f64::EPSILON),
            Operator::Unequal => (FloatCC::UnorderedOrGreaterThan, f64::EPSILON),
            Operator::Less | Operator::Greater => (FloatCC::GreaterThan, f64::EPSILON),
            _ => (FloatCC::GreaterThan, -f64::EPSILON),
        };
        if matches!(operator, Operator::Equal | Operator::Unequal) {
            relative = self.b.ins().fabs(relative);
        }
        let bound = self.b.ins().f64const(bound);
        let exactly = self.b.ins().fcmp(condition, relative, bound);
        sink(self, Val::Bool(exactly));
    }
}
