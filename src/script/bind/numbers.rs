//! Arguments that are number arrays, shapes or indices.

use super::{Arg, Fault, Given, Lane, Outcome, Values, Whole, exact_arg, number};
use crate::geometry::array::{NumArray, Numbers, Pick, whole};
use crate::geometry::{Color, Matrix};
use crate::script::value::get;
use glam::{DVec2, DVec3};
use rhai::{Array, Dynamic};
use std::any::TypeId;
use std::ops::{Range, RangeInclusive};

exact_arg!(NumArray, "a number array");

impl From<Numbers> for Dynamic {
    #[inline]
    fn from(numbers: Numbers) -> Self {
        match numbers {
            Numbers::One(number) => Self::from_float(number),
            Numbers::Many(array) => Self::from(array),
        }
    }
}

impl Arg for Numbers {
    const KIND: &'static str = "a number, or an array or list of them";
    const LANE: Lane = Lane::Float;

    #[inline]
    fn read(value: &Dynamic) -> Outcome<Self> {
        read_numbers(value, 0)
    }

    #[inline(always)]
    fn unboxed(given: &Given) -> Option<Self> {
        given.number().map(Self::One)
    }
}

#[inline]
fn read_numbers(value: &Dynamic, depth: usize) -> Outcome<Numbers> {
    number(value).map_or_else(|| read_many(value, depth).map(Numbers::Many), |number| Ok(Numbers::One(number)))
}

fn read_many(value: &Dynamic, depth: usize) -> Outcome<NumArray> {
    if let Some(array) = get(value) {
        return Ok(array);
    }
    if let Some(list) = value.as_array_ref().ok().filter(|_| depth < 32) {
        if let Some(flat) = list.iter().map(number).collect::<Option<Vec<_>>>() {
            return Ok(NumArray::new(&[flat.len()], flat));
        }
        let items = list.iter().map(|item| read_numbers(item, depth + 1)).collect::<Outcome<Vec<_>>>()?;
        if let Some(odd) = items.iter().find(|item| item.shape() != items[0].shape()) {
            let (first, odd) = (items[0].shape(), odd.shape());
            return Err(Fault(format!(
                "this list has items of shape {first:?} and of shape {odd:?}\nMake them all alike."
            )));
        }
        return Ok(NumArray::stack(&items, 0)?);
    }
    let vector = || {
        get::<DVec2>(value)
            .map(|v| NumArray::from_slice(&v.to_array()))
            .or_else(|| get::<DVec3>(value).map(|v| NumArray::from_slice(&v.to_array())))
    };
    let color = || get::<Color>(value).map(|color| NumArray::from_slice(&color.0.to_array()));
    let truth = || value.as_bool().ok().map(|truth| NumArray::from_slice(&[f64::from(truth)]));
    let matrix = || get::<Matrix>(value).map(Matrix::rows);
    vector().or_else(matrix).or_else(color).or_else(truth).ok_or_else(|| Fault::expected(Numbers::KIND, value))
}

/// What can stand beside an array in arithmetic. Text cannot, since Rhai joins that on.
pub struct Operand<const MAY_BE_ARRAY: bool>(pub Numbers);

const OPERAND_TYPES: &[TypeId] = &[
    TypeId::of::<NumArray>(),
    TypeId::of::<i64>(),
    TypeId::of::<f64>(),
    TypeId::of::<Array>(),
    TypeId::of::<DVec2>(),
    TypeId::of::<DVec3>(),
    TypeId::of::<Color>(),
];

impl<const MAY_BE_ARRAY: bool> Arg for Operand<MAY_BE_ARRAY> {
    const KIND: &'static str = Numbers::KIND;
    const TYPES: &'static [TypeId] = OPERAND_TYPES.split_at(!MAY_BE_ARRAY as usize).1;

    fn read(value: &Dynamic) -> Outcome<Self> {
        Numbers::read(value).map(Self)
    }

    #[inline(always)]
    fn unboxed(given: &Given) -> Option<Self> {
        Numbers::unboxed(given).map(Self)
    }
}

/// Several arrays, given as one list.
pub struct Parts(pub Vec<Numbers>);

impl Arg for Parts {
    const KIND: &'static str = "a list of arrays";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let list = value.as_array_ref().map_err(|_| Fault::expected(Self::KIND, value))?;
        list.iter().map(Numbers::read).collect::<Outcome<_>>().map(Self)
    }
}

/// A whole number that may be negative.
#[derive(Clone, Copy)]
pub struct Signed(pub i64);

impl Arg for Signed {
    const KIND: &'static str = "a whole number";

    fn read(value: &Dynamic) -> Outcome<Self> {
        match value.as_int() {
            Ok(integer) => Ok(Self(integer)),
            Err(_) => Ok(Self(whole(value.as_float().map_err(|_| Fault::expected(Self::KIND, value))?)?)),
        }
    }
}

/// One for each axis, given as a list or as separate arguments.
pub struct PerAxis<T>(pub Vec<T>);

impl<T: Arg> Arg for PerAxis<T> {
    const KIND: &'static str = "a whole number for each axis, such as `[rows, columns]`";
    const COUNT: (usize, usize) = (1, 4);

    fn read(value: &Dynamic) -> Outcome<Self> {
        match value.as_array_ref() {
            Ok(list) if list.is_empty() => Err(Fault::expected(Self::KIND, value)),
            Ok(list) => list.iter().map(T::read).collect::<Outcome<_>>().map(Self),
            Err(_) => Ok(Self(vec![T::read(value)?])),
        }
    }

    fn read_all(values: &[impl Values]) -> Outcome<Self> {
        match values {
            [only] => only.read(),
            _ => values.iter().map(Values::read).collect::<Outcome<_>>().map(Self),
        }
    }
}

impl PerAxis<Whole> {
    pub fn sizes(&self) -> Vec<usize> {
        self.0.iter().map(|side| side.0 as usize).collect()
    }
}

/// What `range(start, end, step)` gives for integers.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Steps {
    pub start: i64,
    pub end: i64,
    /// Not zero.
    pub step: i64,
}

impl Iterator for Steps {
    type Item = i64;

    fn next(&mut self) -> Option<i64> {
        let current = self.start;
        self.start = current.saturating_add(self.step);
        (if self.step > 0 { current < self.end } else { current > self.end }).then_some(current)
    }
}

/// What goes between an array's square brackets.
pub struct Picks(pub Vec<Pick>);

fn read_pick(value: &Dynamic) -> Outcome<Pick> {
    Ok(if number(value).is_some() {
        Pick::At(Signed::read(value)?.0)
    } else if let Some(Range { start, end }) = get(value) {
        Pick::Span { start, end, step: 1 }
    } else if let Some(range) = get::<RangeInclusive<i64>>(value) {
        Pick::Span {
            start: *range.start(),
            end: if *range.end() == -1 { i64::MAX } else { range.end().saturating_add(1) },
            step: 1,
        }
    } else if let Some(Steps { start, end, step }) = get(value) {
        Pick::Span { start, end, step }
    } else {
        Pick::Listed(Numbers::read(value)?.into_array())
    })
}

impl Arg for Picks {
    const KIND: &'static str = "a position, a range or an index array, or a list with one for each axis";
    // Not text, or Rhai would come here with every property that it cannot find.
    const TYPES: &'static [TypeId] = &[
        TypeId::of::<i64>(),
        TypeId::of::<f64>(),
        TypeId::of::<Range<i64>>(),
        TypeId::of::<RangeInclusive<i64>>(),
        TypeId::of::<Steps>(),
        TypeId::of::<NumArray>(),
        TypeId::of::<Array>(),
    ];

    fn read(value: &Dynamic) -> Outcome<Self> {
        match value.as_array_ref() {
            Ok(list) => list.iter().map(read_pick).collect::<Outcome<_>>().map(Self),
            Err(_) => Ok(Self(vec![read_pick(value)?])),
        }
    }
}
