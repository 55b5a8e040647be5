//! Making, indexing and rearranging number arrays.

use crate::checkpoint::{self, Interrupted};
use crate::geometry::array::{NumArray, Numbers, Reduction};
use crate::script::bind::{Declaration, Fault, Mut, Parts, PerAxis, Picks, Signed, Whole, declare};
use rhai::{Array, Dynamic};

const FEW_NUMBERS: usize = 256;

pub fn shape_list(shape: &[usize]) -> Array {
    shape.iter().map(|side| Dynamic::from_int(*side as i64)).collect()
}

fn nested_list(shape: &[usize], values: &[f64]) -> Result<Array, Interrupted> {
    match shape {
        [rows, inner @ ..] if !inner.is_empty() => {
            let row: usize = inner.iter().product();
            if values.len() >= FEW_NUMBERS {
                checkpoint::check()?;
            }
            let item = |index| {
                checkpoint::at_step(index)?;
                Ok(nested_list(inner, &values[index * row..][..row])?.into())
            };
            (0..*rows).map(item).collect()
        }
        _ => Ok(values.iter().map(|value| Dynamic::from_float(*value)).collect()),
    }
}

fn to_list(array: &NumArray) -> Result<Array, Interrupted> {
    let mut bytes = 0;
    let mut lists = 1;
    for side in array.shape() {
        bytes += lists * (size_of::<Array>() + side * size_of::<Dynamic>());
        lists *= side;
    }
    checkpoint::reserve(bytes)?;
    nested_list(array.shape(), array.values())
}

fn axis_or(axis: Option<Signed>, otherwise: i64) -> i64 {
    axis.map_or(otherwise, |axis| axis.0)
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Makes an array from a list of numbers, of lists, of vectors or of colours.
    #[example = "let corners = array([[0, 0], [1, 0], [0, 1]]);"]
    Function array(_, list: Numbers) -> NumArray { list.into_array() }

    /// An array of zeros.
    #[example = "let points = zeros([100, 2]);"]
    Function zeros(_, shape: PerAxis<Whole>) -> NumArray { NumArray::from_fn(&shape.sizes(), |_| 0.0)? }

    /// An array of ones.
    #[example = "let weights = ones(10);"]
    Function ones(_, shape: PerAxis<Whole>) -> NumArray { NumArray::from_fn(&shape.sizes(), |_| 1.0)? }

    /// An array with `value` stretched over it.
    #[example = "let reds = full([10, 3], [255, 0, 0]);"]
    Function full(_, shape: Numbers, value: Numbers) -> NumArray {
        let shape = shape.values().iter().map(|side| Ok(<Whole as crate::script::bind::Arg>::read(&(*side).into())?.0 as usize));
        let shape = shape.collect::<Result<Vec<_>, Fault>>()?;
        Numbers::from(NumArray::new(&shape, value.stretched(&shape)?.into_owned())).into_array()
    }

    /// An array of random numbers from 0 to 1.
    #[example = "let stars = random_array([200, 2]) * [width, height];"]
    Function random_array(cx, shape: PerAxis<Whole>) -> NumArray { NumArray::from_fn(&shape.sizes(), |_| cx.random.uniform())? }

    /// The numbers 0, 1, 2 and so on, short of `end`.
    #[example = "print(arange(5));"]
    Function arange(_, end: f64) -> NumArray { NumArray::arange(0.0, end, 1.0)? }

    /// The numbers from `start`, in steps of `step` or 1, short of `end`.
    #[example = "print(arange(0, 1, 0.25));"]
    Function arange(_, start: f64, end: f64, step: Option<f64>) -> NumArray {
        if step == Some(0.0) {
            return Err(Fault("a step of 0 never reaches the end\nUse another step.".into()));
        }
        NumArray::arange(start, end, step.unwrap_or(1.0))?
    }

    /// `count` evenly spaced numbers, with both ends.
    #[example = "let angles = linspace(0, TAU, 100);"]
    Function linspace(_, start: f64, end: f64, count: Whole) -> NumArray { NumArray::linspace(start, end, count.0 as usize)? }

    /// A list of two arrays: the x and the y of each point of a grid, with a row for each `y`.
    #[example = "let points = stack(meshgrid(arange(4), arange(3)), -1);"]
    Function meshgrid(_, x: Numbers, y: Numbers) -> Array { NumArray::meshgrid(&x.into_array(), &y.into_array())?.map(Dynamic::from).into() }

    /// Joins arrays along a new axis, or a new first axis. They are stretched to one shape.
    #[example = "let x = arange(9); let points = stack([x, x * x], 1);"]
    Function stack(_, parts: Parts, axis: Option<Signed>) -> NumArray { NumArray::stack(&parts.0, axis_or(axis, 0))? }

    /// Joins arrays along an axis that they have, or the first. One with an axis fewer is a single item.
    #[example = "let fan = concat([[0, 0], ones([6, 2])]);"]
    Function concat(_, parts: Parts, axis: Option<Signed>) -> NumArray { NumArray::concat(&parts.0, axis_or(axis, 0))? }

    /// Reads part of it, as a copy.
    #[example = "let a = arange(12).reshape([3, 4]); print(a[[0..-1, 2]]);"]
    IndexGetter index(_, array: NumArray, index: Picks) -> Dynamic { array.get(&index.0)?.into() }

    /// Assigns to part of it. The value is stretched to fit.
    #[example = "let a = zeros([6, 2]); a[range(0, 6, 2)] = [1, 2];"]
    IndexSetter index(_, array: Mut<NumArray>, index: Picks, value: Numbers) { array.set(&index.0, &value)? }

    /// The length of each axis, as a list.
    #[example = "print(zeros([3, 2]).shape);"]
    Getter shape(_, array: NumArray) -> Array { shape_list(array.shape()) }

    /// The length of the first axis.
    #[example = "print(zeros([3, 2]).len());"]
    Method len(_, array: NumArray) -> i64 { array.shape()[0] as i64 }

    /// The same numbers in another shape. One side may be -1, to have it worked out.
    #[example = "print(arange(6).reshape([-1, 2]));"]
    Method reshape(_, array: NumArray, shape: PerAxis<Signed>) -> NumArray {
        array.reshape(&shape.0.iter().map(|side| side.0).collect::<Vec<_>>())?
    }

    /// The same numbers on one axis.
    #[example = "print(ones([2, 2]).ravel());"]
    Method ravel(_, array: NumArray) -> NumArray { array.reshape(&[-1])? }

    /// With its axes reversed, or in the order given.
    #[example = "print(zeros([3, 2]).transpose().shape);"]
    Method transpose(_, array: NumArray, order: Option<PerAxis<Signed>>) -> NumArray {
        array.transpose(order.map(|order| order.0.iter().map(|axis| axis.0).collect::<Vec<_>>()).as_deref())?
    }

    /// As an ordinary list, of lists if it has several axes.
    #[example = "print(arange(3).to_list());"]
    Method to_list(_, array: NumArray) -> Array { to_list(&array)? }

    /// Each item along an axis, several times over. With no axis, each number.
    #[example = "print(arange(3).repeat(2));"]
    Method repeat(_, array: NumArray, times: Whole, axis: Option<Signed>) -> NumArray {
        let source = if axis.is_some() { array } else { array.reshape(&[-1])? };
        source.repeat(times.0 as usize, axis_or(axis, 0))?
    }

    /// The whole array several times over, along its last axes.
    #[example = "print(arange(3).tile(2));"]
    Method tile(_, array: NumArray, times: PerAxis<Whole>) -> NumArray { array.tile(&times.sizes())? }

    /// The matrix product, or for two vectors the dot product.
    #[example = "let turned = ones([5, 2]).dot([[0, 1], [-1, 0]]);"]
    Method dot(_, array: NumArray, other: Numbers) -> Dynamic { array.dot(&other.into_array())?.into() }

    /// The cross product of the three-number vectors along the last axis.
    #[example = "print(ones([2, 3]).cross([0, 0, 1]));"]
    Method cross(_, array: NumArray, other: Numbers) -> NumArray { NumArray::cross(&Numbers::Many(array), &other)? }

    /// Each vector along an axis, or the last, scaled to length 1.
    #[example = "print(array([[3, 4], [0, 2]]).normalize());"]
    Method normalize(_, array: NumArray, axis: Option<Signed>) -> NumArray { array.normalize(axis_or(axis, -1))? }

    /// The slope at each position along an axis. With several axes and none given, a list with one for each.
    #[example = "print((arange(5) ** 2).gradient());"]
    Method gradient(_, array: NumArray, axis: Option<Signed>) -> Dynamic {
        match (axis, array.shape().len() as i64) {
            (None, axes @ 2..) => (0..axes).map(|axis| array.gradient(axis).map(Dynamic::from)).collect::<Result<Array, _>>()?.into(),
            _ => Dynamic::from(array.gradient(axis_or(axis, 0))?),
        }
    }

    /// The running total along an axis. With no axis, over every number.
    #[example = "print(ones(4).cumsum());"]
    Method cumsum(_, array: NumArray, axis: Option<Signed>) -> NumArray {
        let source = if axis.is_some() { array } else { array.reshape(&[-1])? };
        source.cumsum(axis_or(axis, 0))?
    }

    /// The positions that would put it in order along an axis, or the last.
    #[example = "let depth = array([3, 1, 2]); print(depth[depth.argsort()]);"]
    Method argsort(_, array: NumArray, axis: Option<Signed>) -> NumArray { array.argsort(axis_or(axis, -1))? }
};

macro_rules! reductions {
    ($(#[doc = $doc:literal] $name:ident => $reduction:ident;)*) => {
        declare! {$(
            #[doc = $doc]
            /// It is taken along an axis or, with none, over every number.
            #[example = concat!("print(ones([2, 3]).", stringify!($name), "(1));")]
            Method $name(_, array: NumArray, axis: Option<Signed>) -> Dynamic {
                array.reduce(Reduction::$reduction, axis.map(|axis| axis.0))?.into()
            }
        )*}
    };
}

pub const REDUCTIONS: &[Declaration] = reductions! {
    /// The total.
    sum => Sum;
    /// The average.
    mean => Mean;
    /// The least; `minimum` compares two arrays instead.
    min => Min;
    /// The greatest; `maximum` compares two arrays instead.
    max => Max;
    /// The length, as of a vector.
    norm => Norm;
};

macro_rules! columns {
    ($($name:ident => $index:literal;)*) => {
        declare! {$(
            /// That column: one position on the last axis.
            #[example = concat!("print(ones([2, 4]).", stringify!($name), ");")]
            Getter $name(_, array: NumArray) -> Dynamic { array.get(&array.column($index))?.into() }

            /// Assigns to that column.
            #[example = concat!("let a = ones([2, 4]); a.", stringify!($name), " += 5;")]
            Setter $name(_, array: Mut<NumArray>, value: Numbers) {
                let picks = array.column($index);
                array.set(&picks, &value)?
            }
        )*}
    };
}

pub const COLUMNS: &[Declaration] = columns! { x => 0; y => 1; z => 2; w => 3; };
