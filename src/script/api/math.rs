//! Maths that takes an integer or a float alike. Where Rhai has the function for floats, it agrees.

use crate::script::Random;
use crate::script::bind::{Arg, Declaration, Fault, Outcome, declare};
use rhai::Dynamic;
use std::ops::{Range, RangeInclusive};

/// A number that remembers which kind it is, for functions that leave an integer an integer.
#[derive(Clone, Copy)]
enum Number {
    Integer(i64),
    Float(f64),
}

impl Number {
    fn float(self) -> f64 {
        match self {
            Self::Integer(whole) => whole as f64,
            Self::Float(float) => float,
        }
    }
}

impl Arg for Number {
    const KIND: &'static str = f64::KIND;

    fn read(value: &Dynamic) -> Outcome<Self> {
        value.as_int().map(Self::Integer).or_else(|_| f64::read(value).map(Self::Float))
    }
}

/// Unlike `as`, refuses NaN and infinity: a loop up to either is never what was meant.
fn range_end(end: f64) -> Outcome<i64> {
    if !end.is_finite() {
        return Err(Fault(format!("a range cannot start or end at {end}\nLook for a division by zero.")));
    }
    Ok(end as i64)
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Half a turn, in radians.
    #[example = "rotate(PI / 4);"]
    Constant PI(_) -> f64 { std::f64::consts::PI }

    /// A whole turn, in radians.
    #[example = "rotate(TAU / 6);"]
    Constant TAU(_) -> f64 { std::f64::consts::TAU }

    /// A float that is at least 0 and less than `high`, or than 1.
    #[example = "circle(random(width), random(height), 5);"]
    Function random(cx, high: Option<f64>) -> f64 { cx.random.uniform() * high.unwrap_or(1.0) }

    /// A float that is at least `low` and less than `high`.
    #[example = "fill(random(100, 255));"]
    Function random(cx, low: f64, high: f64) -> f64 { low + cx.random.uniform() * (high - low) }

    /// Picks the sequence that `random` follows, and the landscape of `noise`, from here on.
    #[example = "random_seed(7);"]
    Function random_seed(cx, seed: f64) { cx.random = Random::new(if seed.fract() == 0.0 { seed as i64 as u64 } else { seed.to_bits() }) }

    /// Smooth noise from 0 to 1, with bumps about one unit apart.
    #[example = "for x in 0..width { circle(x, 200 * noise(x * 0.01), 1); }"]
    Function noise(cx, x: f64, y: Option<f64>) -> f64 { cx.random.noise(&[x, y.unwrap_or(0.0)]) }

    /// Smooth noise in three dimensions.
    #[example = "print(noise(0.3, 0.7, clock.time));"]
    Function noise(cx, x: f64, y: f64, z: f64) -> f64 { cx.random.noise(&[x, y, z]) }

    /// Smooth noise in four dimensions.
    #[example = "print(noise(0.3, 0.7, cos(clock.time), sin(clock.time)));"]
    Function noise(cx, x: f64, y: f64, z: f64, w: f64) -> f64 { cx.random.noise(&[x, y, z, w]) }

    /// The number a share `t` of the way between two others.
    #[example = "print(lerp(10, 20, 0.25));"]
    Function lerp(_, from: f64, to: f64, t: f64) -> f64 { from + (to - from) * t }

    /// The nearest number to `x` within the bounds. Three integers give an integer.
    #[example = "print(clamp(300, 0, 255));"]
    Function clamp(_, x: Number, low: Number, high: Number) -> Dynamic {
        match (x, low, high) {
            (Number::Integer(x), Number::Integer(low), Number::Integer(high)) => x.max(low).min(high).into(),
            _ => x.float().max(low.float()).min(high.float()).into(),
        }
    }

    /// Carries `x` from one range over to another, without clamping it.
    #[example = "background(remap(mouse.x, 0, width, 0, 255));"]
    Function remap(_, x: f64, from_low: f64, from_high: f64, to_low: f64, to_high: f64) -> f64 {
        if from_low == from_high { to_low } else { to_low + (to_high - to_low) * (x - from_low) / (from_high - from_low) }
    }

    /// The distance between two points.
    #[example = "print(dist(0, 0, 3, 4));"]
    Function dist(_, x1: f64, y1: f64, x2: f64, y2: f64) -> f64 { (x2 - x1).hypot(y2 - y1) }

    /// The angle of the direction (x, y). Note that `y` comes first.
    #[example = "rotate(atan2(mouse.y, mouse.x));"]
    Function atan2(_, y: f64, x: f64) -> f64 { y.atan2(x) }

    /// The same as `atan2`.
    #[example = "print(atan(1, 2));"]
    Function atan(_, y: f64, x: f64) -> f64 { y.atan2(x) }

    /// The length of the direction (x, y).
    #[example = "print(hypot(3, 4));"]
    Function hypot(_, x: f64, y: f64) -> f64 { x.hypot(y) }

    /// `x` to a power, as a float.
    #[example = "print(pow(2, 0.5));"]
    Function pow(_, x: f64, power: f64) -> f64 { x.powf(power) }

    /// The logarithm to a base, or to base 10.
    #[example = "print(log(8, 2));"]
    Function log(_, x: f64, base: Option<f64>) -> f64 { base.map_or_else(|| x.log10(), |base| x.log(base)) }

    /// The integers from `low` up to, but not including, `high`. Either may be a float.
    #[example = "for x in 0..width { }"]
    Operator ".."(_, low: f64, high: f64) -> Range<i64> { range_end(low.ceil())?..range_end(high.ceil())? }

    /// The integers from `low` up to and including `high`.
    #[example = "for x in 0..=width { }"]
    Operator "..="(_, low: f64, high: f64) -> RangeInclusive<i64> { range_end(low.ceil())?..=range_end(high.floor())? }

    /// The same as `low..high`.
    #[example = "for x in range(0, width) { }"]
    Function range(_, low: f64, high: f64) -> Range<i64> { range_end(low.ceil())?..range_end(high.ceil())? }
};

macro_rules! of_one_number {
    ($(#[doc = $doc:literal] $name:ident => $function:expr;)*) => {
        declare! {$(
            #[doc = $doc]
            #[example = concat!("print(", stringify!($name), "(1));")]
            Function $name(_, x: f64) -> Dynamic { $function(x).into() }
        )*}
    };
}

pub const OF_ONE_NUMBER: &[Declaration] = of_one_number! {
    /// The sine of an angle in radians.
    sin => f64::sin;
    /// The cosine of an angle in radians.
    cos => f64::cos;
    /// The tangent of an angle in radians.
    tan => f64::tan;
    /// The angle that has this sine.
    asin => f64::asin;
    /// The angle that has this cosine.
    acos => f64::acos;
    /// The angle that has this tangent.
    atan => f64::atan;
    /// The hyperbolic sine.
    sinh => f64::sinh;
    /// The hyperbolic cosine.
    cosh => f64::cosh;
    /// The hyperbolic tangent.
    tanh => f64::tanh;
    /// The inverse of `sinh`.
    asinh => f64::asinh;
    /// The inverse of `cosh`.
    acosh => f64::acosh;
    /// The inverse of `tanh`.
    atanh => f64::atanh;
    /// The square root.
    sqrt => f64::sqrt;
    /// e to this power.
    exp => f64::exp;
    /// The natural logarithm.
    ln => f64::ln;
    /// Degrees as radians.
    radians => f64::to_radians;
    /// Radians as degrees.
    degrees => f64::to_degrees;
    /// Rhai's name for `radians`.
    to_radians => f64::to_radians;
    /// Rhai's name for `degrees`.
    to_degrees => f64::to_degrees;
    /// How far it is above the whole number below it, from 0 to 1.
    fract => |x: f64| x - x.floor();
    /// The part after the decimal point, with the sign of `x`.
    fraction => f64::fract;
    /// Whether it is not a number, as `0.0 / 0.0` is not.
    is_nan => f64::is_nan;
    /// Whether it is a number short of infinity.
    is_finite => f64::is_finite;
    /// Whether it is infinite.
    is_infinite => f64::is_infinite;
};

macro_rules! rounding {
    ($(#[doc = $doc:literal] $name:ident => $function:expr;)*) => {
        declare! {$(
            #[doc = $doc]
            /// A float stays a float; `.to_int()` makes an integer of it.
            #[example = concat!("print(", stringify!($name), "(2.5));")]
            Function $name(_, x: Number) -> Dynamic {
                match x {
                    Number::Integer(whole) => whole.into(),
                    Number::Float(float) => $function(float).into(),
                }
            }
        )*}
    };
}

pub const ROUNDING: &[Declaration] = rounding! {
    /// Rounds down.
    floor => f64::floor;
    /// Rounds up.
    ceil => f64::ceil;
    /// Rhai's name for `ceil`.
    ceiling => f64::ceil;
    /// Rounds to the nearest whole number.
    round => f64::round;
    /// Rounds towards zero.
    int => f64::trunc;
};
