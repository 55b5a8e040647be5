//! Operators on number arrays.

use crate::geometry::array::{NumArray, Numbers, combine, combine_all, combine_in_place};
use crate::script::bind::{Declaration, Mut, Operand, declare};

/// Squares and square roots are common, and far quicker than the general case.
fn power(base: &mut NumArray, exponent: &Numbers) -> crate::geometry::array::Result<Numbers> {
    match exponent {
        Numbers::One(2.0) => combine_in_place(base, exponent, |x, _| x * x),
        Numbers::One(0.5) => combine_in_place(base, exponent, |x, _| x.sqrt()),
        _ => combine_in_place(base, exponent, f64::powf),
    }
}

fn mask(mut numbers: Numbers) -> Numbers {
    if let Numbers::Many(array) = &mut numbers {
        array.is_mask = true;
    }
    numbers
}

/// Rhai hands an operator a temporary copy of its left side, or the target of `+=`, so either may be overwritten.
macro_rules! operators {
    ($finish:path; $(#[doc = $doc:literal] $symbol:tt => $f:expr;)*) => {
        declare! {$(
            #[doc = $doc]
            #[example = concat!("print(arange(1, 4) ", $symbol, " 2);")]
            Operator $symbol(_, array: Mut<NumArray>, other: Operand<true>) -> Numbers { $finish(combine_in_place(&mut array, &other.0, $f)?) }

            #[doc = $doc]
            #[example = concat!("print(2 ", $symbol, " arange(1, 4));")]
            Operator $symbol(_, other: Operand<false>, array: NumArray) -> Numbers { $finish(combine(&other.0, &Numbers::Many(array), $f)?) }
        )*}
    };
}

pub const ARITHMETIC: &[Declaration] = operators! { std::convert::identity;
    /// Adds, number by number.
    "+" => |a, b| a + b;
    /// Subtracts, number by number.
    "-" => |a, b| a - b;
    /// Multiplies, number by number.
    "*" => |a, b| a * b;
    /// Divides, number by number.
    "/" => |a, b| a / b;
    /// The remainder, with the sign of the left side as for plain numbers.
    "%" => |a, b| a % b;
};

pub const COMPARISONS: &[Declaration] = operators! { mask;
    /// 1 where it is less, and 0 elsewhere.
    "<" => |a, b| f64::from(a < b);
    /// 1 where it is less or equal.
    "<=" => |a, b| f64::from(a <= b);
    /// 1 where it is greater.
    ">" => |a, b| f64::from(a > b);
    /// 1 where it is greater or equal.
    ">=" => |a, b| f64::from(a >= b);
    /// 1 where it is equal.
    "==" => |a, b| f64::from(a == b);
    /// 1 where it differs.
    "!=" => |a, b| f64::from(a != b);
    /// 1 where neither is 0.
    "&" => |a, b| f64::from(a != 0.0 && b != 0.0);
    /// 1 where either is not 0.
    "|" => |a, b| f64::from(a != 0.0 || b != 0.0);
};

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Raises each number to a power.
    #[example = "print(arange(4) ** 2);"]
    Operator "**"(_, array: Mut<NumArray>, other: Operand<true>) -> Numbers { power(&mut array, &other.0)? }

    /// Raises to each power.
    #[example = "print(2 ** arange(4));"]
    Operator "**"(_, other: Operand<false>, array: NumArray) -> Numbers { combine(&other.0, &Numbers::Many(array), f64::powf)? }

    /// Negates each number.
    #[example = "print(-arange(4));"]
    Operator "-"(_, array: NumArray) -> Numbers { Numbers::Many(array).map(|x| -x)? }

    /// 1 where it is 0, and 0 elsewhere.
    #[example = "print(!(arange(4) > 1));"]
    Operator "!"(_, array: NumArray) -> Numbers { mask(Numbers::Many(array).map(|x| f64::from(x == 0.0))?) }

    /// Each number without its sign.
    #[example = "print(abs(arange(-2, 2)));"]
    Method abs(_, array: NumArray) -> Numbers { Numbers::Many(array).map(f64::abs)? }

    /// -1, 0 or 1 for each number.
    #[example = "print(sign(arange(-2, 2)));"]
    Method sign(_, array: NumArray) -> Numbers { Numbers::Many(array).map(|x| f64::from(x > 0.0) - f64::from(x < 0.0))? }

    /// The lesser of each pair.
    #[example = "print(minimum(arange(5), 2));"]
    Function minimum(_, a: Numbers, b: Numbers) -> Numbers { combine(&a, &b, f64::min)? }

    /// The greater of each pair.
    #[example = "print(maximum(arange(5), 2));"]
    Function maximum(_, a: Numbers, b: Numbers) -> Numbers { combine(&a, &b, f64::max)? }

    /// `a` where the condition is not 0, and `b` elsewhere.
    #[example = "print(select(arange(4) % 2 == 0, 10, 20));"]
    Function select(_, condition: Numbers, a: Numbers, b: Numbers) -> Numbers {
        combine_all([&condition, &a, &b], |[condition, a, b]| if condition != 0.0 { a } else { b })?
    }
};
