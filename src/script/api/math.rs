//! Maths that takes an integer, a float or an array alike. Where Rhai has the function for floats, it agrees.

use crate::geometry::array::{Numbers, combine, combine_all};
use crate::script::Random;
use crate::script::bind::{Arg, Declaration, Fault, Given, Kinded, Lane, Outcome, declare};
use rhai::Dynamic;
use std::any::TypeId;
use std::ops::{Range, RangeInclusive};

impl Arg for Kinded {
    const KIND: &'static str = Numbers::KIND;
    const LANE: Lane = Lane::Kinded;

    #[inline]
    fn read(value: &Dynamic) -> Outcome<Self> {
        value.as_int().map_or_else(|_| Numbers::read(value).map(Self::Other), |integer| Ok(Self::Integer(integer)))
    }

    #[inline(always)]
    fn unboxed(given: &Given) -> Option<Self> {
        given.exactly().map(Self::Integer).or_else(|| Numbers::unboxed(given).map(Self::Other))
    }
}

fn numbers(kinded: Kinded) -> Numbers {
    match kinded {
        Kinded::Integer(integer) => Numbers::One(integer as f64),
        Kinded::Other(numbers) => numbers,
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

    /// Starts `random` on the sequence for that number, and picks the landscape of `noise`, from here on.
    #[example = "random_seed(7);"]
    Function random_seed(cx, seed: f64) { cx.random = Random::new(if seed.fract() == 0.0 { seed as i64 as u64 } else { seed.to_bits() }) }

    /// Smooth noise from 0 to 1, with bumps about one unit apart.
    #[example = "for x in 0..width { circle(x, 200 * noise(x * 0.01), 1); }"]
    Function noise(cx, x: Numbers) -> Numbers { x.map(|x| cx.random.noise_1d(x))? }

    /// Smooth noise in two dimensions.
    #[example = "print(noise(linspace(0, 1, 5), clock.time));"]
    Function noise(cx, x: Numbers, y: Numbers) -> Numbers { combine(&x, &y, |x, y| cx.random.noise_2d([x, y]))? }

    /// Smooth noise in three dimensions.
    #[example = "print(noise(0.3, 0.7, clock.time));"]
    Function noise(cx, x: Numbers, y: Numbers, z: Numbers) -> Numbers {
        combine_all([&x, &y, &z], |point| cx.random.noise_3d(point))?
    }

    /// Smooth noise in four dimensions.
    #[example = "print(noise(0.3, 0.7, cos(clock.time), sin(clock.time)));"]
    Function noise(cx, x: Numbers, y: Numbers, z: Numbers, w: Numbers) -> Numbers {
        combine_all([&x, &y, &z, &w], |point| cx.random.noise_4d(point))?
    }

    /// The number a share `t` of the way between two others.
    #[example = "print(lerp(10, 20, 0.25));"]
    Function lerp(_, from: Numbers, to: Numbers, t: Numbers) -> Numbers {
        combine_all([&from, &to, &t], |[from, to, t]| from + (to - from) * t)?
    }

    /// The nearest number to `x` within the bounds. Three integers give an integer.
    #[example = "print(clamp(300, 0, 255));"]
    Function clamp(_, x: Kinded, low: Kinded, high: Kinded) -> Kinded {
        match (x, low, high) {
            (Kinded::Integer(x), Kinded::Integer(low), Kinded::Integer(high)) => Kinded::Integer(x.max(low).min(high)),
            (x, low, high) => Kinded::Other(combine_all([x, low, high].map(numbers).each_ref(), |[x, low, high]| x.max(low).min(high))?),
        }
    }

    /// Carries `x` from one range over to another, without clamping it.
    #[example = "background(remap(mouse.x, 0, width, 0, 255));"]
    Function remap(_, x: Numbers, from_low: Numbers, from_high: Numbers, to_low: Numbers, to_high: Numbers) -> Numbers {
        let remap = |[x, a, b, c, d]: [f64; 5]| if a == b { c } else { c + (d - c) * (x - a) / (b - a) };
        combine_all([&x, &from_low, &from_high, &to_low, &to_high], remap)?
    }

    /// The distance between two points.
    #[example = "print(dist(0, 0, 3, 4));"]
    Function dist(_, x1: Numbers, y1: Numbers, x2: Numbers, y2: Numbers) -> Numbers {
        combine_all([&x1, &y1, &x2, &y2], |[x1, y1, x2, y2]| glam::dvec2(x2 - x1, y2 - y1).length())?
    }

    /// The angle of the direction (x, y). Note that `y` comes first.
    #[example = "rotate(atan2(mouse.y, mouse.x));"]
    Function atan2(_, y: Numbers, x: Numbers) -> Numbers { combine(&y, &x, f64::atan2)? }

    /// The same as `atan2`.
    #[example = "print(atan(1, 2));"]
    Function atan(_, y: Numbers, x: Numbers) -> Numbers { combine(&y, &x, f64::atan2)? }

    /// The length of the direction (x, y).
    #[example = "print(hypot(3, 4));"]
    Function hypot(_, x: Numbers, y: Numbers) -> Numbers { combine(&x, &y, f64::hypot)? }

    /// `x` to a power, as a float.
    #[example = "print(pow(2, 0.5));"]
    Function pow(_, x: Numbers, power: Numbers) -> Numbers { combine(&x, &power, f64::powf)? }

    /// The logarithm to a base, or to base 10.
    #[example = "print(log(8, 2));"]
    Function log(_, x: Numbers, base: Option<Numbers>) -> Numbers {
        base.map_or_else(|| x.map(f64::log10), |base| combine(&x, &base, f64::log))?
    }

    /// The integers from `low` up to, but not including, `high`. Either may be a float.
    #[example = "for x in 0..width { }"]
    Operator ".."(_, low: f64, high: f64) -> Range<i64> { range_end(low.ceil())?..range_end(high.ceil())? }

    /// The integers from `low` up to and including `high`.
    #[example = "for x in 0..=width { }"]
    Operator "..="(_, low: f64, high: f64) -> RangeInclusive<i64> { range_end(low.ceil())?..=range_end(high.floor())? }

    /// Whether it is not a number, as `0.0 / 0.0` is not.
    #[example = "print(is_nan(1));"]
    Function is_nan(_, x: f64) -> bool { x.is_nan() }

    /// Whether it is a number short of infinity.
    #[example = "print(is_finite(1));"]
    Function is_finite(_, x: f64) -> bool { x.is_finite() }

    /// Whether it is infinite.
    #[example = "print(is_infinite(1));"]
    Function is_infinite(_, x: f64) -> bool { x.is_infinite() }

    /// The same as `low..high`.
    #[example = "for x in range(0, width) { }"]
    Function range(_, low: f64, high: f64) -> Range<i64> { range_end(low.ceil())?..range_end(high.ceil())? }
};

/// Its overload for floats takes the place of Rhai's own.
struct AnyNumbers(Numbers);

impl Arg for AnyNumbers {
    const KIND: &'static str = Numbers::KIND;
    const TYPES: &'static [TypeId] = &[TypeId::of::<Dynamic>(), TypeId::of::<f64>()];

    fn read(value: &Dynamic) -> Outcome<Self> {
        Numbers::read(value).map(Self)
    }
}

macro_rules! of_one_number {
    ($(#[doc = $doc:literal] $name:ident => $function:expr;)*) => {
        pub const OF_ONE_NUMBER: &[Declaration] = declare! {$(
            #[doc = $doc]
            #[example = concat!("print(", stringify!($name), "(1));")]
            Function $name(_, x: AnyNumbers) -> Numbers { x.0.map($function)? }
        )*};

        /// What the function of that name does with a number, for machine code to call. Each keeps its last
        /// answer, since a rotation asks twice for one angle's sine, and a loop often asks in every turn.
        #[cfg(feature = "native")]
        pub fn of_one_number(name: &str) -> Option<extern "C" fn(f64) -> f64> {
            use std::cell::Cell;
            $(extern "C" fn $name(x: f64) -> f64 {
                thread_local!(static LAST: Cell<[f64; 2]> = const { Cell::new([f64::NAN; 2]) });
                if LAST.get()[0].to_bits() != x.to_bits() {
                    LAST.set([x, ($function)(x)]);
                }
                LAST.get()[1]
            })*
            match name {
                $(stringify!($name) => Some($name),)*
                _ => None,
            }
        }
    };
}

// `libm`'s sine and cosine are quicker than the C library's.
of_one_number! {
    /// The sine of an angle in radians.
    sin => libm::sin;
    /// The cosine of an angle in radians.
    cos => libm::cos;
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
}

macro_rules! rounding {
    ($(#[doc = $doc:literal] $name:ident => $function:expr;)*) => {
        declare! {$(
            #[doc = $doc]
            /// A float stays a float; `.to_int()` makes an integer of it.
            #[example = concat!("print(", stringify!($name), "(2.5));")]
            Function $name(_, x: Kinded) -> Kinded { if let Kinded::Other(x) = x { Kinded::Other(x.map($function)?) } else { x } }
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
