//! Element-wise work on arrays of different shapes.

use super::{ArrayError, MOST_AT_ONCE, NumArray, Numbers, Result, count, in_stretches, kernels, make_room};
use crate::checkpoint;
use std::borrow::Cow;

const RULE: &str =
    "Counting from the last axis, each pair of lengths must be equal or have a 1. `reshape` can add an axis.";

pub fn common_shape<'a>(shapes: impl IntoIterator<Item = &'a [usize]>) -> Result<Vec<usize>> {
    let mut common: Vec<usize> = Vec::new();
    for shape in shapes {
        if shape.iter().rev().zip(common.iter().rev()).any(|(a, b)| a != b && *a != 1 && *b != 1) {
            return Err(ArrayError::Mismatch(common[..].into(), shape.into(), RULE));
        }
        common.splice(..0, std::iter::repeat_n(1, shape.len().saturating_sub(common.len())));
        for (side, other) in common.iter_mut().rev().zip(shape.iter().rev()).filter(|(side, _)| **side == 1) {
            *side = *other;
        }
    }
    count(&common)?;
    Ok(common)
}

/// Appends `values`, of shape `from`, stretched to the shape `to`, which has as many axes.
fn stretch(values: &[f64], from: &[usize], to: &[usize], out: &mut Vec<f64>) {
    let total: usize = to.iter().product();
    if from == to {
        out.extend_from_slice(values);
    } else if let [only] = values {
        out.resize(out.len() + total, *only);
    } else if from[0] == 1 {
        let start = out.len();
        stretch(values, &from[1..], &to[1..], out);
        while out.len() < start + total {
            out.extend_from_within(start..start + (out.len() - start).min(start + total - out.len()));
        }
    } else if values.len() == from[0] {
        let each = total / from[0];
        values.iter().for_each(|value| out.extend(std::iter::repeat_n(*value, each)));
    } else {
        values.chunks_exact(values.len() / from[0]).for_each(|part| stretch(part, &from[1..], &to[1..], out));
    }
}

impl Numbers {
    /// Its values, repeated to fill `shape`.
    pub fn stretched(&self, shape: &[usize]) -> Result<Cow<'_, [f64]>> {
        if self.shape() == shape {
            return Ok(self.values().into());
        }
        if common_shape([shape, self.shape()])? != shape {
            return Err(ArrayError::Mismatch(shape.into(), self.shape().into(), RULE));
        }
        let total = make_room(shape)?;
        let mut out = Vec::with_capacity(total);
        if total > 0 {
            stretch(
                self.values(),
                &[&vec![1; shape.len() - self.shape().len()], self.shape()].concat(),
                shape,
                &mut out,
            );
        }
        Ok(out.into())
    }

    #[inline]
    pub fn map(&self, f: impl Fn(f64) -> f64) -> Result<Self> {
        match self {
            Self::One(number) => Ok(Self::One(f(*number))),
            Self::Many(array) => map_array(array, f).map(Self::Many),
        }
    }
}

fn map_array(array: &NumArray, f: impl Fn(f64) -> f64) -> Result<NumArray> {
    let values = array.values();
    Ok(NumArray::new(array.shape(), in_stretches(values.len(), |stretch| kernels::map(&values[stretch], &f))?))
}

fn zip(a: &[f64], b: &[f64], f: impl Fn(f64, f64) -> f64) -> Result<Vec<f64>> {
    in_stretches(a.len(), |stretch| kernels::zip(&a[stretch.clone()], &b[stretch], &f))
}

/// Gives `change` each stretch of the values and where it starts, with a checkpoint between them.
#[inline(always)]
fn change_in_stretches(values: &mut [f64], mut change: impl FnMut(&mut [f64], usize)) -> Result<()> {
    for (number, stretch) in values.chunks_mut(MOST_AT_ONCE).enumerate() {
        if number > 0 {
            checkpoint::check()?;
        }
        change(stretch, number * MOST_AT_ONCE);
    }
    Ok(())
}

fn zip_in_place(a: &mut [f64], b: &[f64], f: impl Fn(f64, f64) -> f64) -> Result<()> {
    change_in_stretches(a, |stretch, start| kernels::zip_in_place(stretch, &b[start..], &f))
}

/// As [`combine_all`] for two, in loops that the compiler can vectorise.
#[inline(always)]
pub fn combine(a: &Numbers, b: &Numbers, f: impl Fn(f64, f64) -> f64) -> Result<Numbers> {
    match (a, b) {
        (_, &Numbers::One(b)) => a.map(|a| f(a, b)),
        (&Numbers::One(a), _) => b.map(|b| f(a, b)),
        _ if a.shape() == b.shape() => Ok(Numbers::Many(NumArray::new(a.shape(), zip(a.values(), b.values(), f)?))),
        _ => {
            let shape = common_shape([a.shape(), b.shape()])?;
            let values = match (a.stretched(&shape)?, b.stretched(&shape)?) {
                (a, Cow::Owned(mut b)) => {
                    zip_in_place(&mut b, &a, |b, a| f(a, b))?;
                    b
                }
                (a, b) => zip(&a, &b, f)?,
            };
            Ok(Numbers::Many(NumArray::new(&shape, values)))
        }
    }
}

/// As [`combine`], but if nothing else shares `a`, it is overwritten to save making another array.
#[inline]
pub fn combine_in_place(a: &mut NumArray, b: &Numbers, f: impl Fn(f64, f64) -> f64) -> Result<Numbers> {
    match b {
        Numbers::One(b) if a.is_unique() => {
            change_in_stretches(a.values_mut(), |stretch, _| kernels::map_in_place(stretch, |a| f(a, *b)))?
        }
        _ if a.is_unique()
            && let Ok(b) = b.stretched(a.shape()) =>
        {
            zip_in_place(a.values_mut(), &b, f)?;
        }
        _ => return combine(&Numbers::Many(a.clone()), b, f),
    }
    a.is_mask = false;
    Ok(Numbers::Many(a.clone()))
}

/// `f` of the inputs' elements, with the inputs stretched to one shape.
#[inline(always)]
pub fn combine_all<const N: usize>(inputs: [&Numbers; N], f: impl Fn([f64; N]) -> f64) -> Result<Numbers> {
    let mut numbers = [0.0; N];
    for (number, input) in numbers.iter_mut().zip(inputs) {
        let Numbers::One(one) = input else { return combine_arrays(inputs, f) };
        *number = *one;
    }
    Ok(Numbers::One(f(numbers)))
}

fn combine_arrays<const N: usize>(inputs: [&Numbers; N], f: impl Fn([f64; N]) -> f64) -> Result<Numbers> {
    let shape = common_shape(inputs.map(Numbers::shape))?;
    let mut stretched = inputs.map(|input| Cow::Borrowed(input.values()));
    for (values, input) in stretched.iter_mut().zip(inputs).filter(|(values, _)| values.len() != 1) {
        *values = input.stretched(&shape)?;
    }
    let slices: [&[f64]; N] = stretched.each_ref().map(|values| &**values);
    let array = NumArray::from_fn(&shape, |index| f(slices.map(|values| values[index.min(values.len() - 1)])))?;
    Ok(Numbers::Many(array))
}
