//! The arithmetic that is too long to write out at each place that uses it.

/// Rhai compares floats by this, so that two a rounding error apart are equal.
pub extern "C" fn relative_difference(x: f64, y: f64) -> f64 {
    if x == y {
        0.0
    } else if x == 0.0 || y == 0.0 || x.is_infinite() || y.is_infinite() {
        x - y
    } else {
        (x - y) / x.abs().max(y.abs())
    }
}

/// The C library's is slow, and most remainders are of something that has gone round at most once.
pub extern "C" fn remainder(x: f64, y: f64) -> f64 {
    match x {
        _ if x.abs() < y.abs() => x,
        // The difference of two floats within a factor of two of each other is exact.
        _ if y > 0.0 && x >= y && x < y * 2.0 => x - y,
        _ => x % y,
    }
}

pub extern "C" fn power(x: f64, y: f64) -> f64 {
    x.powf(y)
}

/// `i64::MIN` also stands for every error, and Rhai tells them apart.
pub extern "C" fn integer_power(x: i64, y: i64) -> i64 {
    u32::try_from(y).ok().and_then(|y| x.checked_pow(y)).unwrap_or(i64::MIN)
}
