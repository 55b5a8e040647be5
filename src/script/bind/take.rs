use super::{Arg, Fault, Outcome};
use rhai::Dynamic;
use std::any::TypeId;

/// An [`Arg`], or a [`Mut`].
pub trait Take<'a>: Sized {
    const KIND: &'static str;
    const COUNT: (usize, usize);
    const TYPES: &'static [TypeId];
    const CHANGES: bool;

    fn take(values: &'a mut [&mut Dynamic]) -> Outcome<Self>;
}

impl<'a, T: Arg> Take<'a> for T {
    const KIND: &'static str = <T as Arg>::KIND;
    const COUNT: (usize, usize) = <T as Arg>::COUNT;
    const TYPES: &'static [TypeId] = <T as Arg>::TYPES;
    const CHANGES: bool = false;

    #[inline]
    fn take(values: &'a mut [&mut Dynamic]) -> Outcome<Self> {
        T::read_all(values)
    }
}

/// A first parameter that is the caller's own value, to be changed where it lies.
pub type Mut<'a, T> = rhai::DynamicWriteLock<'a, T>;

impl<'a, T: Arg + Clone + 'static> Take<'a> for Mut<'a, T> {
    const KIND: &'static str = <T as Arg>::KIND;
    const COUNT: (usize, usize) = (1, 1);
    const TYPES: &'static [TypeId] = &[TypeId::of::<T>()];
    const CHANGES: bool = true;

    fn take(values: &'a mut [&mut Dynamic]) -> Outcome<Self> {
        values[0].write_lock().ok_or_else(|| Fault("it is in use\nCopy it into a new variable first.".into()))
    }
}
