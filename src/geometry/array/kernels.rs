//! The inner loops of element-wise work. Each is compiled a second time for AVX2, and the
//! processor picks. Nothing is fused or reordered, so both give the same results.

use multiversion::multiversion;

/// A plain `collect` would be compiled once, for the oldest processor.
#[inline(always)]
fn gathered(len: usize, values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut out = Vec::with_capacity(len);
    let mut written = 0;
    for (slot, value) in out.spare_capacity_mut().iter_mut().zip(values) {
        slot.write(value);
        written += 1;
    }
    // SAFETY: the first `written` slots lie within the capacity, and each has just been written.
    unsafe { out.set_len(written) };
    out
}

#[multiversion(targets("x86_64+avx2"))]
pub fn map<F: Fn(f64) -> f64>(values: &[f64], f: F) -> Vec<f64> {
    gathered(values.len(), values.iter().map(|x| f(*x)))
}

#[multiversion(targets("x86_64+avx2"))]
pub fn zip<F: Fn(f64, f64) -> f64>(a: &[f64], b: &[f64], f: F) -> Vec<f64> {
    gathered(a.len(), a.iter().zip(b).map(|(a, b)| f(*a, *b)))
}

#[multiversion(targets("x86_64+avx2"))]
pub fn map_in_place<F: Fn(f64) -> f64>(values: &mut [f64], f: F) {
    for x in values {
        *x = f(*x);
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn zip_in_place<F: Fn(f64, f64) -> f64>(a: &mut [f64], b: &[f64], f: F) {
    for (a, b) in a.iter_mut().zip(b) {
        *a = f(*a, *b);
    }
}
