//! Where each uniform lies in its block, and writing values there.

use super::Supplied;
use crate::geometry::Color;
use crate::geometry::array::{NumArray, Numbers, whole};
use crate::suggest::did_you_mean;
use naga::{ArraySize, Handle, Module, ScalarKind, Type, TypeInner};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Float,
    Int,
    /// A `bool` in a block is one of these.
    Uint,
    Bool,
}

impl Scalar {
    /// The error is the fault, a line break, and the cure.
    #[inline]
    pub fn encode(self, number: f64) -> Result<u32, String> {
        let integer = || whole(number).ok();
        let word = match self {
            Self::Float => Some((number as f32).to_bits()),
            Self::Int => integer().and_then(|integer| i32::try_from(integer).ok()).map(i32::cast_unsigned),
            Self::Uint | Self::Bool => integer().and_then(|integer| integer.try_into().ok()),
        };
        word.ok_or_else(|| {
            let wanted = if self == Self::Int { "an int" } else { "a uint or a bool" };
            format!("the shader wants {wanted} here, which {number} is not\nRound it with `floor(...)`, or make it a float in the shader.")
        })
    }

    fn decode(self, word: u32) -> f64 {
        match self {
            Self::Float => f32::from_bits(word).into(),
            Self::Int => word.cast_signed().into(),
            Self::Uint | Self::Bool => word.into(),
        }
    }
}

/// Offsets and strides are in words.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A scalar or a vector has one column.
    Numbers {
        scalar: Scalar,
        columns: usize,
        rows: usize,
    },
    Array {
        item: Box<Shape>,
        len: usize,
        stride: usize,
    },
    Struct {
        members: Vec<(String, usize, Shape)>,
        words: usize,
    },
}

#[derive(Clone, Debug)]
pub struct Uniform {
    pub name: String,
    pub block: usize,
    pub offset: usize,
    pub shape: Shape,
    pub supplied: Option<Supplied>,
}

/// What a sketch can give a uniform. A matrix is in rows.
#[derive(Clone, Debug)]
pub enum Value {
    Numbers(Numbers),
    Color(Color),
}

impl Shape {
    /// `None` for what cannot be given numbers, such as a texture or an array of no set length.
    pub(super) fn of(module: &Module, ty: Handle<Type>) -> Option<Self> {
        let numbers = |scalar: naga::Scalar, columns, rows| {
            let scalar = match (scalar.kind, scalar.width) {
                (ScalarKind::Float, 4) => Scalar::Float,
                (ScalarKind::Sint, 4) => Scalar::Int,
                (ScalarKind::Uint, 4) => Scalar::Uint,
                (ScalarKind::Bool, _) => Scalar::Bool,
                _ => return None,
            };
            Some(Self::Numbers { scalar, columns, rows })
        };
        match module.types[ty].inner {
            TypeInner::Scalar(scalar) => numbers(scalar, 1, 1),
            TypeInner::Vector { size, scalar } => numbers(scalar, 1, size as usize),
            TypeInner::Matrix { columns, rows, scalar } => numbers(scalar, columns as usize, rows as usize),
            TypeInner::Array { base, size: ArraySize::Constant(len), stride } => Some(Self::Array {
                item: Self::of(module, base)?.into(),
                len: len.get() as usize,
                stride: stride as usize / 4,
            }),
            TypeInner::Struct { ref members, span } => {
                let member = |member: &naga::StructMember| {
                    let name = super::glsl::as_written(member.name.as_deref().unwrap_or_default());
                    Some((name, member.offset as usize / 4, Self::of(module, member.ty)?))
                };
                Some(Self::Struct {
                    members: members.iter().map(member).collect::<Option<_>>()?,
                    words: span as usize / 4,
                })
            }
            _ => None,
        }
    }

    /// Whether every backend lays it out in a uniform buffer as WGSL does.
    pub(super) fn suits_uniform_buffer(&self) -> bool {
        let aligned = |offset: usize, shape: &Self| match shape {
            Self::Numbers { .. } => true,
            Self::Array { .. } => offset.is_multiple_of(4),
            Self::Struct { words, .. } => offset.is_multiple_of(4) && words.is_multiple_of(4),
        };
        match self {
            Self::Numbers { columns, rows, .. } => *columns == 1 || *rows > 2,
            Self::Array { item, stride, .. } => stride.is_multiple_of(4) && item.suits_uniform_buffer(),
            Self::Struct { members, .. } => {
                members.iter().all(|(_, offset, shape)| aligned(*offset, shape) && shape.suits_uniform_buffer())
            }
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Numbers { columns, rows, .. } => columns * rows,
            Self::Array { item, len, .. } => len * item.count(),
            Self::Struct { members, .. } => members.iter().map(|(.., shape)| shape.count()).sum(),
        }
    }

    /// Calls `f` with the word and the type of each number in turn. Matrices go by rows or by columns.
    fn for_each_cell(&self, offset: usize, by_rows: bool, f: &mut impl FnMut(usize, Scalar)) {
        match *self {
            Self::Numbers { scalar, columns, rows } => {
                for cell in 0..columns * rows {
                    let (column, row) =
                        if by_rows { (cell % columns, cell / columns) } else { (cell / rows, cell % rows) };
                    f(offset + column * rows.next_power_of_two() + row, scalar);
                }
            }
            Self::Array { ref item, len, stride } => {
                (0..len).for_each(|index| item.for_each_cell(offset + index * stride, by_rows, f))
            }
            Self::Struct { ref members, .. } => {
                members.iter().for_each(|(_, at, shape)| shape.for_each_cell(offset + at, by_rows, f))
            }
        }
    }

    /// Follows a path such as `[2].color` to a part, and gives its offset.
    pub fn part(&self, path: &str) -> Result<(usize, &Self), String> {
        let end = path.get(1..).and_then(|rest| rest.find(['.', '['])).map_or(path.len(), |at| at + 1);
        let (step, rest) = path.split_at(end);
        let index = step.strip_prefix('[').and_then(|step| step.strip_suffix(']')?.trim().parse::<usize>().ok());
        let (offset, part) = match (self, index, step.strip_prefix('.')) {
            _ if step.is_empty() => return Ok((0, self)),
            (Self::Array { item, len, stride }, Some(index), _) if index < *len => (index * stride, &**item),
            (Self::Struct { members, .. }, _, Some(name)) => {
                let found = members.iter().find(|(other, ..)| other == name);
                found.map(|(_, offset, shape)| (*offset, shape)).ok_or_else(|| {
                    let names: Vec<_> = members.iter().map(|(name, ..)| name.as_str()).collect();
                    let cure = did_you_mean(name, names.iter().copied())
                        .unwrap_or_else(|| format!("It has {}.", names.join(", ")));
                    format!("this struct has no member `{name}`\n{cure}")
                })?
            }
            _ => return Err(format!("{self} has no part `{step}`\nCheck it against the shader's declaration.")),
        };
        part.part(rest).map(|(inner, shape)| (offset + inner, shape))
    }

    /// `words` start where the uniform does. An array may be given fewer items than it holds.
    /// Returns whether that changed anything.
    pub fn write(&self, value: &Value, words: &mut [u32]) -> Result<bool, String> {
        match (self, value) {
            (&Self::Numbers { scalar: Scalar::Float, columns: 1, rows: rows @ 3..=4 }, Value::Color(color)) => {
                self.write_numbers(&(color.0 / 255.0).to_array()[..rows], true, words)
            }
            (_, Value::Numbers(numbers)) if self.takes(numbers.shape()) => {
                self.write_numbers(numbers.values(), true, words)
            }
            _ => Err(format!("it is {self}, but is given {value}\nGive it what the shader declares.")),
        }
    }

    fn takes(&self, shape: &[usize]) -> bool {
        match (self, shape) {
            (Self::Struct { .. }, _) | (Self::Array { .. }, []) => false,
            (Self::Numbers { columns: 2.., rows, .. }, [given, _]) if given != rows => false,
            (Self::Numbers { .. }, _) => shape.iter().product::<usize>() == self.count(),
            (Self::Array { item, .. }, [flat]) => {
                flat.is_multiple_of(item.count()) && *flat <= self.count() && item.takes(&[item.count()])
            }
            (Self::Array { item, len, .. }, [items, rest @ ..]) => {
                items <= len && item.takes(rest) && rest.iter().product::<usize>() == item.count()
            }
        }
    }

    /// As [`Shape::write`], with no check that they are of the right shape.
    pub fn write_numbers(&self, numbers: &[f64], by_rows: bool, words: &mut [u32]) -> Result<bool, String> {
        let (mut numbers, mut changed, mut outcome) = (numbers.iter(), false, Ok(()));
        self.for_each_cell(0, by_rows, &mut |at, scalar| match numbers.next().map(|number| scalar.encode(*number)) {
            Some(Ok(word)) => changed |= std::mem::replace(&mut words[at], word) != word,
            Some(Err(why)) => outcome = Err(why),
            None => {}
        });
        outcome.map(|()| changed)
    }

    /// `None` where there is a struct in it.
    pub fn read(&self, words: &[u32]) -> Option<Numbers> {
        let mut numbers = Vec::new();
        self.for_each_cell(0, true, &mut |at, scalar| numbers.push(scalar.decode(words[at])));
        Some(NumArray::new(&self.axes()?, numbers).into())
    }

    fn axes(&self) -> Option<Vec<usize>> {
        match self {
            Self::Numbers { columns, rows, .. } => {
                Some([*rows, *columns].into_iter().filter(|side| *side > 1).collect())
            }
            Self::Array { item, len, .. } => Some([vec![*len], item.axes()?].concat()),
            Self::Struct { .. } => None,
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numbers { columns: 1, rows: 1, .. } => write!(f, "one number"),
            Self::Numbers { columns: 1, rows, .. } => write!(f, "a vector of {rows}"),
            Self::Numbers { columns, rows, .. } => write!(f, "a matrix of {rows} rows of {columns}"),
            Self::Array { item, len, .. } => write!(f, "an array of {len}, each {item}"),
            Self::Struct { .. } => write!(f, "a struct"),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numbers(Numbers::One(_)) => write!(f, "one number"),
            Self::Numbers(numbers) if let [count] = numbers.shape() => write!(f, "{count} numbers"),
            Self::Numbers(numbers) => write!(f, "numbers of shape {:?}", numbers.shape()),
            Self::Color(_) => write!(f, "a colour"),
        }
    }
}

impl std::hash::Hash for Value {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        match self {
            Self::Numbers(numbers) => bytemuck::cast_slice::<f64, u8>(numbers.values()).hash(state),
            Self::Color(color) => ('c', color.0.to_array().map(f64::to_bits)).hash(state),
        }
    }
}
