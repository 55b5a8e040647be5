//! What a declaration is given and what it gives, with numbers, vectors and colours out of their boxes.

use super::{Arg, Outcome, Values};
use crate::geometry::Color;
use crate::geometry::array::{NumArray, Numbers};
use crate::script::Clock;
use crate::script::input::Mouse;
use glam::{DVec2, DVec3};
use rhai::{Dynamic, Variant};
use std::any::{Any, TypeId};

/// Machine code writes and reads these: a word for the variant, and then its fields.
#[repr(C, u64)]
pub enum Given<'a> {
    Nothing,
    Bool(bool),
    Int(i64),
    Float(f64),
    Vec2(DVec2),
    Vec3(DVec3),
    Color(Color),
    /// Anything at all, the above included. As a result, it starts as the place for one.
    Boxed(&'a mut Dynamic),
}

/// For functions that leave an integer an integer.
#[derive(Clone)]
pub enum Kinded {
    Integer(i64),
    Other(Numbers),
}

#[derive(Clone)]
pub enum Colors {
    One(Color),
    Many(NumArray),
}

/// Those whose boxes may be used again, since they hold nothing else.
#[inline]
pub fn is_small_type(ty: TypeId) -> bool {
    [TypeId::of::<DVec2>(), TypeId::of::<DVec3>(), TypeId::of::<Color>(), TypeId::of::<Clock>(), TypeId::of::<Mouse>()]
        .contains(&ty)
}

/// The test of the type is settled when this is compiled.
#[inline(always)]
fn taken<U: 'static>(value: &mut dyn Any) -> Option<U> {
    value.downcast_mut::<Option<U>>()?.take()
}

impl Given<'_> {
    #[inline(always)]
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Float(number) => Some(number),
            Self::Int(number) => Some(number as f64),
            _ => None,
        }
    }

    /// If it is out of its box, and of just that type.
    #[inline(always)]
    pub fn exactly<T: 'static>(&self) -> Option<T> {
        match *self {
            Self::Int(number) => taken(&mut Some(number)),
            Self::Vec2(vector) => taken(&mut Some(vector)),
            Self::Vec3(vector) => taken(&mut Some(vector)),
            Self::Color(color) => taken(&mut Some(color)),
            _ => None,
        }
    }

    /// Not inlined, so that every vector's box has the same table of methods, by which it can be known.
    #[inline(never)]
    pub fn to_dynamic(&self) -> Dynamic {
        match *self {
            Self::Nothing => Dynamic::UNIT,
            Self::Bool(truth) => truth.into(),
            Self::Int(number) => number.into(),
            Self::Float(number) => number.into(),
            Self::Vec2(vector) => Dynamic::from(vector),
            Self::Vec3(vector) => Dynamic::from(vector),
            Self::Color(color) => Dynamic::from(color),
            Self::Boxed(ref value) => Dynamic::clone(value),
        }
    }

    #[inline(always)]
    pub fn give<T: Variant + Clone>(&mut self, value: T) {
        // These are read where they lie. Moving one would wait on the separate writes that made it.
        let any: &dyn Any = &value;
        match (any.downcast_ref(), any.downcast_ref(), any.downcast_ref()) {
            (Some(&Numbers::One(number)), ..) | (_, Some(&Kinded::Other(Numbers::One(number))), _) => {
                return *self = Self::Float(number);
            }
            (_, Some(&Kinded::Integer(integer)), _) => return *self = Self::Int(integer),
            (.., Some(&Colors::One(color))) => return *self = Self::Color(color),
            _ => {}
        }
        let value = &mut Some(value);
        *self = match (taken(value), taken(value), taken(value)) {
            (Some(Numbers::Many(array)), ..)
            | (_, Some(Kinded::Other(Numbers::Many(array))), _)
            | (.., Some(Colors::Many(array))) => return self.put_in_box(array),
            _ if let Some(()) = taken(value) => Self::Nothing,
            _ if let Some(truth) = taken(value) => Self::Bool(truth),
            _ if let Some(number) = taken(value) => Self::Int(number),
            _ if let Some(number) = taken(value) => Self::Float(number),
            _ if let Some(vector) = taken(value) => Self::Vec2(vector),
            _ if let Some(vector) = taken(value) => Self::Vec3(vector),
            _ if let Some(color) = taken(value) => Self::Color(color),
            _ => return value.take().into_iter().for_each(|value| self.put_in_box(value)),
        };
    }

    fn put_in_box<T: Variant + Clone>(&mut self, value: T) {
        let Self::Boxed(out) = self else { return };
        if is_small_type(TypeId::of::<T>())
            && out.is_variant()
            && let Some(mut old) = out.write_lock::<T>()
        {
            return *old = value;
        }
        **out = Dynamic::from(value);
    }
}

impl Values for Given<'_> {
    #[inline(always)]
    fn read<T: Arg>(&self) -> Outcome<T> {
        #[cold]
        fn by_way_of_a_box<T: Arg>(given: &Given) -> Outcome<T> {
            T::read(&given.to_dynamic())
        }
        match (T::unboxed(self), self) {
            (Some(value), _) => Ok(value),
            (None, Self::Boxed(value)) => T::read(value),
            (None, _) => by_way_of_a_box(self),
        }
    }
}
