//! Matrix and vector products.

use super::{ArrayError, NumArray, Numbers, Result, common_shape, make_room};
use crate::checkpoint;
use glam::DVec3;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, Axis};

/// About a tenth of a second's worth.
const MULTIPLICATIONS_PER_CHECK: usize = 1 << 30;

/// In bands of rows, with a checkpoint between them.
fn product(left: ArrayView2<f64>, right: ArrayView2<f64>) -> Result<Vec<f64>> {
    let mut product = Array2::zeros((left.nrows(), right.ncols()));
    let band = (MULTIPLICATIONS_PER_CHECK / right.len().max(1)).max(1);
    for (rows, mut out) in left.axis_chunks_iter(Axis(0), band).zip(product.axis_chunks_iter_mut(Axis(0), band)) {
        checkpoint::check()?;
        general_mat_mul(1.0, &rows, &right, 0.0, &mut out);
    }
    Ok(product.into_raw_vec_and_offset().0)
}

/// Many points times one small matrix, where a general product spends its time getting ready.
fn transformed<const IN: usize, const OUT: usize>(points: &[f64], matrix: &[f64]) -> Vec<f64> {
    let matrix: [[f64; OUT]; IN] = std::array::from_fn(|row| matrix.as_chunks().0[row]);
    let product = |point: &[f64; IN]| std::array::from_fn(|column| (0..IN).map(|k| point[k] * matrix[k][column]).sum());
    points.as_chunks().0.iter().map(product).collect::<Vec<[f64; OUT]>>().into_flattened()
}

impl NumArray {
    /// The matrix product: this array's last axis against the first of a vector or a matrix.
    pub fn dot(&self, other: &Self) -> Result<Numbers> {
        let (rows, shared) = self.shape().split_at(self.shape().len() - 1);
        let (other_shared, columns) = other.shape().split_at(1);
        if shared != other_shared || columns.len() > 1 {
            let rule =
                "The first one's last axis must be as long as the first axis of the second, which has one or two.";
            return Err(ArrayError::Mismatch(self.shape().into(), other.shape().into(), rule));
        }
        let shape = [rows, columns].concat();
        make_room(&shape)?;
        let (rows_of, matrix) = (self.values(), other.values());
        let points = match other.shape() {
            [2] => Some(transformed::<2, 1>(rows_of, matrix)),
            [3] => Some(transformed::<3, 1>(rows_of, matrix)),
            [2, 2] => Some(transformed::<2, 2>(rows_of, matrix)),
            [3, 3] => Some(transformed::<3, 3>(rows_of, matrix)),
            [4, 4] => Some(transformed::<4, 4>(rows_of, matrix)),
            _ => None,
        };
        if let Some(points) = points {
            return Ok(Self::new(&shape, points).into());
        }
        let left = ArrayView2::from_shape((rows.iter().product(), shared[0]), self.values())
            .expect("it holds as many numbers");
        let right = ArrayView2::from_shape((shared[0], columns.iter().product()), other.values())
            .expect("it holds as many numbers");
        Ok(Self::new(&shape, product(left, right)?).into())
    }

    /// Of the three-number vectors along the last axis.
    pub fn cross(a: &Numbers, b: &Numbers) -> Result<Self> {
        if !(a.shape().ends_with(&[3]) && b.shape().ends_with(&[3])) {
            return Err(ArrayError::Mismatch(
                a.shape().into(),
                b.shape().into(),
                "The last axis of each must have length 3.",
            ));
        }
        let shape = common_shape([a.shape(), b.shape()])?;
        let (a, b) = (a.stretched(&shape)?, b.stretched(&shape)?);
        let products =
            a.chunks_exact(3).zip(b.chunks_exact(3)).map(|(a, b)| DVec3::from_slice(a).cross(DVec3::from_slice(b)));
        Ok(Self::new(&shape, products.flat_map(|product| product.to_array()).collect()))
    }
}
