//! `vec2` and `vec3`.

use crate::script::bind::{Declaration, Mut, declare};
use glam::{DVec2, DVec3};

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Makes a vector of two numbers. One number stands for both.
    #[example = "let velocity = vec2(3, 4);"]
    Function vec2(_, x: f64, y: Option<f64>) -> DVec2 { DVec2::new(x, y.unwrap_or(x)) }

    /// Makes a vector of three numbers.
    #[example = "let up = vec3(0, 1, 0);"]
    Function vec3(_, x: f64, y: f64, z: f64) -> DVec3 { DVec3::new(x, y, z) }

    /// Makes a vector of one number three times.
    #[example = "let ones = vec3(1);"]
    Function vec3(_, all: f64) -> DVec3 { DVec3::splat(all) }

    /// Its direction in radians, clockwise from the x axis.
    #[example = "rotate(vec2(3, 4).angle());"]
    Method angle(_, vec2: DVec2) -> f64 { vec2.to_angle() }

    /// A copy that is turned clockwise.
    #[example = "print(vec2(1, 0).rotated(PI / 2));"]
    Method rotated(_, vec2: DVec2, angle: f64) -> DVec2 { DVec2::from_angle(angle).rotate(vec2) }

    /// The third part.
    #[example = "print(vec3(1, 2, 3).z);"]
    Getter z(_, vec3: DVec3) -> f64 { vec3.z }

    /// Changes the third part.
    #[example = "let v = vec3(1, 2, 3); v.z = 5;"]
    Setter z(_, vec3: Mut<DVec3>, z: f64) { vec3.z = z }

    /// The vector at right angles to both.
    #[example = "print(cross(vec3(1, 0, 0), vec3(0, 1, 0)));"]
    Method cross(_, vec3: DVec3, other: DVec3) -> DVec3 { vec3.cross(other) }
};

/// What both kinds of vector can do. `$v` names the parameter, and `$sample` makes one in examples.
macro_rules! vector {
    ($v:ident, $V:ty, $sample:literal) => {
        declare! {
            /// The first part.
            #[example = concat!("print(", $sample, ".x);")]
            Getter x(_, $v: $V) -> f64 { $v.x }

            /// Changes the first part.
            #[example = concat!("let v = ", $sample, "; v.x = 5;")]
            Setter x(_, $v: Mut<$V>, x: f64) { $v.x = x }

            /// The second part.
            #[example = concat!("print(", $sample, ".y);")]
            Getter y(_, $v: $V) -> f64 { $v.y }

            /// Changes the second part.
            #[example = concat!("let v = ", $sample, "; v.y = 5;")]
            Setter y(_, $v: Mut<$V>, y: f64) { $v.y = y }

            /// Adds part by part.
            #[example = concat!("let v = ", $sample, "; v += v;")]
            Operator "+"(_, $v: $V, other: $V) -> $V { $v + other }

            /// Subtracts part by part.
            #[example = concat!("let v = ", $sample, "; print(v - v);")]
            Operator "-"(_, $v: $V, other: $V) -> $V { $v - other }

            /// Points the other way.
            #[example = concat!("print(-", $sample, ");")]
            Operator "-"(_, $v: $V) -> $V { -$v }

            /// Multiplies part by part.
            #[example = concat!("let v = ", $sample, "; print(v * v);")]
            Operator "*"(_, $v: $V, other: $V) -> $V { $v * other }

            /// Scales.
            #[example = concat!("print(", $sample, " * 2);")]
            Operator "*"(_, $v: $V, factor: f64) -> $V { $v * factor }

            /// Scales.
            #[example = concat!("print(2 * ", $sample, ");")]
            Operator "*"(_, factor: f64, $v: $V) -> $V { $v * factor }

            /// Divides part by part.
            #[example = concat!("let v = ", $sample, "; print(v / v);")]
            Operator "/"(_, $v: $V, other: $V) -> $V { $v / other }

            /// Scales down.
            #[example = concat!("print(", $sample, " / 2);")]
            Operator "/"(_, $v: $V, divisor: f64) -> $V { $v / divisor }

            /// Whether all parts are equal.
            #[example = concat!("let v = ", $sample, "; print(v == v);")]
            Operator "=="(_, $v: $V, other: $V) -> bool { $v == other }

            /// Whether any part differs.
            #[example = concat!("let v = ", $sample, "; print(v != -v);")]
            Operator "!="(_, $v: $V, other: $V) -> bool { $v != other }

            /// How long it is.
            #[example = concat!("print(", $sample, ".length());")]
            Method length(_, $v: $V) -> f64 { $v.length() }

            /// A copy of length 1. A zero vector stays zero.
            #[example = concat!("print(", $sample, ".normalize());")]
            Method normalize(_, $v: $V) -> $V { $v.normalize_or_zero() }

            /// A copy that is no longer than `most`.
            #[example = concat!("print(", $sample, ".limit(2));")]
            Method limit(_, $v: $V, most: f64) -> $V { $v.clamp_length_max(most.max(0.0)) }

            /// The dot product.
            #[example = concat!("let v = ", $sample, "; print(dot(v, v));")]
            Method dot(_, $v: $V, other: $V) -> f64 { $v.dot(other) }

            /// The distance between two points.
            #[example = concat!("let v = ", $sample, "; print(dist(v, -v));")]
            Method dist(_, $v: $V, other: $V) -> f64 { $v.distance(other) }

            /// The point a share `t` of the way to another.
            #[example = concat!("let v = ", $sample, "; print(lerp(v, -v, 0.25));")]
            Method lerp(_, $v: $V, other: $V, t: f64) -> $V { $v.lerp(other, t) }
        }
    };
}

pub const VEC2: &[Declaration] = vector!(vec2, DVec2, "vec2(3, 4)");
pub const VEC3: &[Declaration] = vector!(vec3, DVec3, "vec3(1, 2, 2)");
