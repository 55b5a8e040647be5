//! Number arrays that behave as numpy's do, but are values.

mod axes;
mod broadcast;
mod build;
mod kernels;
mod linear;
mod select;

pub use axes::Reduction;
pub use broadcast::{combine, combine_all, combine_in_place, common_shape};
pub use select::{Pick, Selection};

use crate::checkpoint::{self, Interrupted, STEPS_PER_CHECK};
use ndarray::ArrayViewD;
use smallvec::SmallVec;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

/// Half a gigabyte: every channel of a 16-megapixel picture.
const MAX_ELEMENTS: usize = 1 << 26;
const MAX_AXES: usize = 16;
/// The slowest function, noise in four dimensions, takes a fraction of a second for this many.
const MOST_AT_ONCE: usize = 1 << 21;

/// A shape as scripts write it.
#[derive(Debug)]
pub struct Shape(pub Vec<usize>);

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}

impl From<&[usize]> for Shape {
    fn from(shape: &[usize]) -> Self {
        Self(shape.to_vec())
    }
}

/// Each message is the fault, a line break, and the cure.
#[derive(Debug, thiserror::Error)]
pub enum ArrayError {
    #[error("the shapes {0} and {1} do not fit together\n{2}")]
    Mismatch(Shape, Shape, &'static str),
    #[error("an array of shape {0} will not do here\n{1}")]
    Unsuitable(Shape, &'static str),
    #[error("an array of shape {0} is too large\nAn array can hold {MAX_ELEMENTS} numbers, on {MAX_AXES} axes.")]
    TooLarge(Shape),
    #[error("an array of shape {0} has no axis {1}\nAxes count from 0, and -1 is the last.")]
    Axis(Shape, i64),
    #[error("there is no position {0} on an axis of length {1}\nPositions count from 0, and -1 is the last.")]
    Position(i64, usize),
    #[error("{0} is not a whole number, so it cannot be an index\nRound it with `floor(...)`.")]
    Fraction(f64),
    #[error(
        "an array of shape {0} cannot be given the shape {1:?}\nBoth must hold as many numbers. One side may be -1, to have it worked out."
    )]
    Reshape(Shape, Vec<i64>),
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

pub type Result<T> = std::result::Result<T, ArrayError>;

/// Always in row-major order. A clone shares the numbers until one of the two is changed.
#[derive(Clone, Debug)]
pub struct NumArray {
    // Work goes through ndarray's views. Its own shared array would double the cost of a small sum.
    values: Rc<Vec<f64>>,
    shape: Sides,
    /// Made by a comparison. As an index, it picks where it is 1, rather than items 0 and 1.
    pub is_mask: bool,
}

pub(crate) type Sides = SmallVec<[usize; 3]>;

/// A lone number is kept apart, so that plain arithmetic allocates nothing.
#[derive(Clone, Debug)]
pub enum Numbers {
    One(f64),
    Many(NumArray),
}

/// How many numbers a shape holds, if an array may have it.
pub fn count(shape: &[usize]) -> Result<usize> {
    // Empty axes count as 1 here, since the others must still be of a sane length.
    let bound = shape.iter().try_fold(1_usize, |product, side| product.checked_mul(*side.max(&1)));
    match bound {
        Some(..=MAX_ELEMENTS) if shape.len() <= MAX_AXES => Ok(shape.iter().product()),
        _ => Err(ArrayError::TooLarge(shape.into())),
    }
}

/// As [`count`], for an array that is about to be made, which must fit in the memory that is left.
#[inline]
pub fn make_room(shape: &[usize]) -> Result<usize> {
    let len = count(shape)?;
    if len >= STEPS_PER_CHECK {
        checkpoint::reserve(len * size_of::<f64>())?;
    }
    Ok(len)
}

/// Makes `len` numbers, a stretch at a time if they are many, with a checkpoint before each.
#[inline(always)]
fn in_stretches(len: usize, mut make: impl FnMut(Range<usize>) -> Vec<f64>) -> Result<Vec<f64>> {
    if len < STEPS_PER_CHECK {
        return Ok(make(0..len));
    }
    make_room(&[len])?;
    if len <= MOST_AT_ONCE {
        return Ok(make(0..len));
    }
    let mut values = Vec::with_capacity(len);
    for start in (0..len).step_by(STEPS_PER_CHECK) {
        checkpoint::check()?;
        values.extend(make(start..len.min(start + STEPS_PER_CHECK)));
    }
    Ok(values)
}

/// Arithmetic can leave a whole number a hair off, so that much is forgiven.
pub fn whole(number: f64) -> Result<i64> {
    let nearest = (number + 0.5_f64.copysign(number)) as i64;
    if (number - nearest as f64).abs() < 1e-6 { Ok(nearest) } else { Err(ArrayError::Fraction(number)) }
}

impl NumArray {
    /// Of its values and its shape, for machine code that reads them.
    #[cfg(feature = "native")]
    pub(crate) const OFFSETS: [usize; 2] = [std::mem::offset_of!(Self, values), std::mem::offset_of!(Self, shape)];

    /// `values` must fill the shape exactly.
    pub fn new(shape: &[usize], values: Vec<f64>) -> Self {
        debug_assert_eq!(values.len(), shape.iter().product::<usize>());
        Self { values: Rc::new(values), shape: SmallVec::from_slice(shape), is_mask: false }
    }

    pub fn from_slice(values: &[f64]) -> Self {
        Self::new(&[values.len()], values.to_vec())
    }

    pub fn from_fn(shape: &[usize], mut value: impl FnMut(usize) -> f64) -> Result<Self> {
        Ok(Self::new(shape, in_stretches(count(shape)?, |stretch| stretch.map(&mut value).collect())?))
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [f64] {
        Rc::make_mut(&mut self.values).as_mut_slice()
    }

    /// Whether the two are clones of one array, which is quicker to tell than whether they are equal.
    pub fn shares_values_with(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.values, &other.values) && self.shape == other.shape
    }

    fn row_len(&self) -> usize {
        self.shape[1..].iter().product()
    }

    /// The items at these positions on the first axis.
    pub(super) fn rows(&self, positions: &[u32]) -> Self {
        let len = self.row_len();
        let values = positions.iter().flat_map(|row| &self.values[*row as usize * len..][..len]).copied().collect();
        Self::new(&[&[positions.len()], &self.shape[1..]].concat(), values)
    }

    /// `values` must make whole items of the first axis.
    pub(super) fn push_rows(&mut self, values: &[f64]) {
        self.shape[0] += values.len() / self.row_len();
        Rc::make_mut(&mut self.values).extend_from_slice(values);
    }

    pub(super) fn pad_rows(&mut self, rows: usize) {
        self.push_rows(&vec![0.0; rows.saturating_sub(self.shape[0]) * self.row_len()]);
    }

    fn is_unique(&self) -> bool {
        Rc::strong_count(&self.values) == 1
    }

    fn view(&self) -> ArrayViewD<'_, f64> {
        ArrayViewD::from_shape(self.shape(), self.values()).expect("the values fill the shape")
    }

    /// The shape must hold as many numbers.
    fn with_shape(&self, shape: &[usize]) -> Self {
        Self { shape: SmallVec::from_slice(shape), ..self.clone() }
    }

    pub fn unsuitable(&self, cure: &'static str) -> ArrayError {
        ArrayError::Unsuitable(self.shape().into(), cure)
    }
}

impl Numbers {
    pub fn shape(&self) -> &[usize] {
        match self {
            Self::One(_) => &[],
            Self::Many(array) => array.shape(),
        }
    }

    pub fn values(&self) -> &[f64] {
        match self {
            Self::One(number) => std::slice::from_ref(number),
            Self::Many(array) => array.values(),
        }
    }

    pub fn into_array(self) -> NumArray {
        match self {
            Self::One(number) => NumArray::from_slice(&[number]),
            Self::Many(array) => array,
        }
    }
}

impl From<NumArray> for Numbers {
    fn from(array: NumArray) -> Self {
        if array.shape().is_empty() { Self::One(array.values()[0]) } else { Self::Many(array) }
    }
}

impl fmt::Display for NumArray {
    /// ndarray leaves out the middle of a large one.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "array({})", self.view().to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
