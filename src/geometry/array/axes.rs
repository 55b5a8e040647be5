//! Work along one axis.

use super::select::position;
use super::{ArrayError, MOST_AT_ONCE, NumArray, Numbers, Result, count, make_room};
use crate::checkpoint;
use ndarray::{ArrayView1, ArrayView3, ArrayViewMut1, ArrayViewMut3, Axis};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Reduction {
    Sum,
    Mean,
    Min,
    Max,
    /// The square root of the sum of squares.
    Norm,
}

/// In the same order as the numbers, with NaN last.
fn sort_key(number: f64) -> u64 {
    // Adding zero turns -0.0 into 0.0.
    let bits = if number.is_nan() { f64::NAN.abs() } else { number + 0.0 }.to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

/// Resolves a negative axis, for an array with `axes` of them.
pub(super) fn axis_of(shape: &[usize], axes: usize, axis: i64) -> Result<usize> {
    position(axis, axes).map_err(|_| ArrayError::Axis(shape.into(), axis))
}

impl NumArray {
    pub(super) fn axis(&self, axis: i64) -> Result<usize> {
        axis_of(self.shape(), self.shape().len(), axis)
    }

    /// As three axes: all before `axis`, `axis` itself, and all after it.
    fn around(&self, axis: usize) -> ArrayView3<'_, f64> {
        let shape = self.shape();
        let sides = (shape[..axis].iter().product(), shape[axis], shape[axis + 1..].iter().product());
        ArrayView3::from_shape(sides, self.values()).expect("it holds as many numbers")
    }

    /// Fills each line along `axis` of a new array from the same line of this one.
    fn map_lanes(&self, axis: i64, mut fill: impl FnMut(ArrayView1<f64>, ArrayViewMut1<f64>)) -> Result<Self> {
        let source = self.around(self.axis(axis)?);
        let mut values = vec![0.0; make_room(self.shape())?];
        let mut target = ArrayViewMut3::from_shape(source.dim(), &mut values).expect("it holds as many numbers");
        ndarray::Zip::from(source.lanes(Axis(1))).and(target.lanes_mut(Axis(1))).for_each(&mut fill);
        Ok(Self::new(self.shape(), values))
    }

    /// Over everything, if there is no axis.
    pub fn reduce(&self, reduction: Reduction, axis: Option<i64>) -> Result<Numbers> {
        let Some(axis) = axis else { return self.with_shape(&[self.values().len()]).reduce(reduction, Some(0)) };
        let axis = self.axis(axis)?;
        let view = self.around(axis);
        if self.shape()[axis] == 0 && matches!(reduction, Reduction::Min | Reduction::Max | Reduction::Mean) {
            return Err(self.unsuitable("There must be at least one number to look at."));
        }
        let reduced = view.map_axis(Axis(1), |lane| match reduction {
            Reduction::Sum => lane.sum(),
            Reduction::Mean => lane.sum() / lane.len() as f64,
            Reduction::Min => lane.fold(f64::INFINITY, |least, x| least.min(*x)),
            Reduction::Max => lane.fold(f64::NEG_INFINITY, |most, x| most.max(*x)),
            Reduction::Norm => lane.fold(0.0, |sum, x| sum + x * x).sqrt(),
        });
        let shape = [&self.shape()[..axis], &self.shape()[axis + 1..]].concat();
        Ok(Self::new(&shape, reduced.iter().copied().collect()).into())
    }

    /// Each line along `axis` scaled to length 1. A zero one stays zero.
    pub fn normalize(&self, axis: i64) -> Result<Self> {
        self.map_lanes(axis, |lane, mut out| {
            let length = lane.fold(0.0, |sum, x| sum + x * x).sqrt();
            out.zip_mut_with(&lane, |out, x| *out = if length > 0.0 { x / length } else { 0.0 });
        })
    }

    /// Central differences, and one-sided ones at the ends.
    pub fn gradient(&self, axis: i64) -> Result<Self> {
        if self.shape()[self.axis(axis)?] < 2 {
            return Err(self.unsuitable("A gradient needs at least two numbers along its axis."));
        }
        self.map_lanes(axis, |lane, mut out| {
            let last = lane.len() - 1;
            (1..last).for_each(|at| out[at] = (lane[at + 1] - lane[at - 1]) / 2.0);
            (out[0], out[last]) = (lane[1] - lane[0], lane[last] - lane[last - 1]);
        })
    }

    pub fn cumsum(&self, axis: i64) -> Result<Self> {
        self.map_lanes(axis, |lane, mut out| {
            out.assign(&lane);
            out.accumulate_axis_inplace(Axis(0), |before, here| *here += before);
        })
    }

    /// The positions that would put each line in order. Equal numbers keep their order.
    pub fn argsort(&self, axis: i64) -> Result<Self> {
        if self.values().len() <= MOST_AT_ONCE {
            return self.argsort_at_once(axis);
        }
        // The copy, the keys and the result.
        checkpoint::reserve(3 * size_of_val(self.values()))?;
        let (shape, values) = (self.shape.clone(), self.values().to_vec());
        let sort =
            move || Self::new(&shape, values).argsort_at_once(axis).map(|order| Rc::unwrap_or_clone(order.values));
        Ok(Self::new(self.shape(), checkpoint::on_worker(sort)??))
    }

    fn argsort_at_once(&self, axis: i64) -> Result<Self> {
        let mut packed = Vec::new();
        self.map_lanes(axis, |lane, mut out| {
            // Integers sort fastest, so each number's leading bits share one with its position.
            let positions = lane.len().next_power_of_two() as u64 - 1;
            packed.extend(lane.iter().zip(0..).map(|(number, position)| sort_key(*number) & !positions | position));
            packed.sort_unstable();
            for alike in packed.chunk_by_mut(|a, b| (a ^ b) & !positions == 0).filter(|alike| alike.len() > 1) {
                alike.sort_by_key(|item| sort_key(lane[(item & positions) as usize]));
            }
            out.iter_mut().zip(packed.drain(..)).for_each(|(out, item)| *out = f64::from((item & positions) as u32));
        })
    }

    /// Each item along `axis`, `times` over.
    pub fn repeat(&self, times: usize, axis: i64) -> Result<Self> {
        let axis = self.axis(axis)?;
        let (outer, len, inner) = self.around(axis).dim();
        let mut shape = self.shape().to_vec();
        shape[axis] = len.saturating_mul(times);
        count(&shape)?;
        let items = Numbers::Many(self.with_shape(&[outer * len, 1, inner]));
        Ok(Self::new(&shape, items.stretched(&[outer * len, times, inner])?.into_owned()))
    }
}
