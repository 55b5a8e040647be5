//! A second way into a declaration, for machine code that has checked and unboxed the arguments itself.

use super::{Fault, Given, Outcome, Take};
use crate::geometry::Color;
use crate::script::Context;
use glam::{DVec2, DVec3};
use rhai::{Position, Variant};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// It takes the context, the words of its parameters in order, and where it is called from. Each
/// optional parameter starts with a word that is 0 if it is left out. The result is written over them, as a `Given`.
pub type Direct = unsafe extern "C" fn(&mut Context, *mut u64, &Position) -> Called;

#[repr(u8)]
pub enum Called {
    /// The context has the reason.
    Failed,
    Finished,
    /// An integer did not suit, and nothing has been changed.
    Declined,
}

pub enum Mishap {
    Fault(Fault),
    Panic(Box<dyn Any + Send>),
}

/// How a parameter is passed.
#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    /// It cannot be.
    None,
    Int,
    Float,
    /// A word that is 0 for a float, and then that float or an integer.
    Kinded,
    Vec2,
    Vec3,
    Color,
    /// The address of what a box holds.
    Content,
}

impl Lane {
    pub const fn words(self) -> usize {
        match self {
            Self::None => 0,
            Self::Int | Self::Float | Self::Content => 1,
            Self::Kinded | Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Color => 4,
        }
    }

    /// Whether a parameter of this type lets its declaration be called directly.
    pub const fn suits<'a, T: Take<'a>>() -> bool {
        !matches!(T::LANE, Self::None) || T::COUNT.0 == 0
    }
}

pub struct Words(*mut u64);

impl Words {
    #[inline(always)]
    fn word(&mut self) -> u64 {
        let word = self.0;
        self.0 = word.wrapping_add(1);
        // SAFETY: `run` was given a word for each that the parameters take. A volatile read is never
        // joined to the next, which would have to wait for two separate writes.
        unsafe { word.read_volatile() }
    }

    #[inline(always)]
    fn float(&mut self) -> f64 {
        f64::from_bits(self.word())
    }

    #[inline(always)]
    pub fn take<'a, T: Take<'a>>(&mut self) -> Option<T> {
        if T::COUNT.0 == 0 && self.word() == 0 {
            self.0 = self.0.wrapping_add(T::LANE.words());
            return T::take(&mut []).ok();
        }
        T::unboxed(&match T::LANE {
            Lane::None => return None,
            // SAFETY: the caller has checked that the box holds one of the parameter's types.
            Lane::Content => return unsafe { T::copied(std::ptr::with_exposed_provenance(self.word() as usize)) },
            Lane::Int => Given::Int(self.word().cast_signed()),
            Lane::Kinded if self.word() != 0 => Given::Int(self.word().cast_signed()),
            Lane::Float | Lane::Kinded => Given::Float(self.float()),
            Lane::Vec2 => Given::Vec2(DVec2::new(self.float(), self.float())),
            Lane::Vec3 => Given::Vec3(DVec3::new(self.float(), self.float(), self.float())),
            Lane::Color => Given::Color(Color::new(self.float(), self.float(), self.float(), self.float())),
        })
    }

    /// `body` gives `None` if it cannot take an argument.
    ///
    /// # Safety
    /// `words` must hold all that `body` takes, and have room for a `Given`.
    #[inline(always)]
    pub unsafe fn run<T: Variant + Clone>(
        context: &mut Context,
        words: *mut u64,
        position: &Position,
        body: impl FnOnce(&mut Context, &mut Self) -> Outcome<Option<T>>,
    ) -> Called {
        context.called_from(*position);
        let run = || match body(context, &mut Self(words)) {
            Ok(None) => Called::Declined,
            Ok(Some(value)) => {
                // SAFETY: there is room for it, and a `Given` has nothing to drop.
                unsafe { (*words.cast::<std::mem::MaybeUninit<Given>>()).write(Given::Nothing).give(value) };
                Called::Finished
            }
            Err(fault) => keep(context, Mishap::Fault(fault)),
        };
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| keep(context, Mishap::Panic(panic)))
    }
}

#[cold]
fn keep(context: &mut Context, mishap: Mishap) -> Called {
    context.mishap = Some(mishap);
    Called::Failed
}
