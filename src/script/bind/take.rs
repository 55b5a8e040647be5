use super::{Arg, Fault, Given, Lane, Outcome};
use std::any::TypeId;

/// An [`Arg`], or a [`Mut`].
pub trait Take<'a>: Sized {
    const KIND: &'static str;
    const COUNT: (usize, usize);
    const TYPES: &'static [TypeId];
    const CHANGES: bool;
    const LANE: Lane = Lane::None;

    fn unboxed(_: &Given) -> Option<Self> {
        None
    }

    /// # Safety
    /// As for [`Arg::copied`].
    unsafe fn copied(_content: *const ()) -> Option<Self> {
        None
    }

    fn take(values: &'a mut [Given]) -> Outcome<Self>;
}

impl<'a, T: Arg> Take<'a> for T {
    const KIND: &'static str = <T as Arg>::KIND;
    const COUNT: (usize, usize) = <T as Arg>::COUNT;
    const TYPES: &'static [TypeId] = <T as Arg>::TYPES;
    const CHANGES: bool = false;
    const LANE: Lane = <T as Arg>::LANE;

    #[inline(always)]
    fn unboxed(given: &Given) -> Option<Self> {
        <T as Arg>::unboxed(given)
    }

    #[inline(always)]
    unsafe fn copied(content: *const ()) -> Option<Self> {
        // SAFETY: the contract is the same.
        unsafe { <T as Arg>::copied(content) }
    }

    #[inline(always)]
    fn take(values: &'a mut [Given]) -> Outcome<Self> {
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

    fn take(values: &'a mut [Given]) -> Outcome<Self> {
        let own = if let Given::Boxed(value) = &mut values[0] { value.write_lock() } else { None };
        own.ok_or_else(|| Fault("it is in use\nCopy it into a new variable first.".into()))
    }
}
