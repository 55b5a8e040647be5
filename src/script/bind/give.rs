//! A declaration's result.

use crate::geometry::Color;
use crate::geometry::array::Numbers;
use crate::script::Clock;
use crate::script::input::Mouse;
use glam::{DVec2, DVec3};
use rhai::{Dynamic, Variant};
use std::any::{Any, TypeId};

/// For functions that leave an integer an integer.
#[derive(Clone)]
pub enum Kinded {
    Integer(i64),
    Other(Numbers),
}

#[derive(Clone)]
pub enum Colors {
    One(Color),
    Many(crate::geometry::array::NumArray),
}

/// Those whose boxes are used again, since they hold nothing else.
#[inline]
pub fn is_small_type(ty: TypeId) -> bool {
    [TypeId::of::<DVec2>(), TypeId::of::<DVec3>(), TypeId::of::<Color>(), TypeId::of::<Clock>(), TypeId::of::<Mouse>()]
        .contains(&ty)
}

/// The tests of `T` are settled when this is compiled.
#[inline(always)]
pub fn give<T: Variant + Clone>(value: T, out: &mut Dynamic) {
    fn taken<U: 'static>(value: &mut dyn Any) -> Option<U> {
        value.downcast_mut::<Option<U>>()?.take()
    }
    fn put<T: Variant + Clone>(value: T, out: &mut Dynamic) {
        if is_small_type(TypeId::of::<T>())
            && out.is_variant()
            && let Some(mut old) = out.write_lock::<T>()
        {
            return *old = value;
        }
        *out = Dynamic::from(value);
    }
    let value = &mut Some(value);
    match (taken::<Numbers>(value), taken(value), taken(value)) {
        (Some(numbers), ..) | (_, Some(Kinded::Other(numbers)), _) => *out = numbers.into(),
        (_, Some(Kinded::Integer(integer)), _) => *out = Dynamic::from_int(integer),
        (.., Some(Colors::One(color))) => put(color, out),
        (.., Some(Colors::Many(array))) => put(array, out),
        _ => value.take().into_iter().for_each(|value| put(value, out)),
    }
}
