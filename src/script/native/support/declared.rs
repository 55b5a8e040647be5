//! Calls of built-in functions and operators, straight to their declarations.

use super::values::{Arg, is_light, put};
use super::{Done, Machine};
use crate::canvas::Texture;
use crate::geometry::Color;
use crate::geometry::array::Numbers;
use crate::script::bind::{Declaration, Given, Mishap, Outcome, is_small_type};
use crate::script::native::layout::{self, is_plain, kind, kind_of, signature};
use crate::script::native::plan::{Guess, Overloads, Site};
use crate::script::native::small::Small;
use rhai::{Dynamic, Position};
use smallvec::SmallVec;
use std::any::TypeId;
use std::mem::MaybeUninit;

const MOST_OPERANDS: usize = 8;

/// Unboxes a value where that is quick, and gives the signature of its type. `None` for a cell.
#[inline(always)]
fn given(value: &mut Dynamic) -> Option<(Given<'_>, usize)> {
    Some(match kind_of(value) {
        kind::FLOAT => (Given::Float(f64::from_bits(layout::bits_of(value))), kind::FLOAT.into()),
        kind::INT => (Given::Int(layout::bits_of(value).cast_signed()), kind::INT.into()),
        kind::SHARED => return None,
        _ => {
            let signature = signature(value);
            (Small::unboxed(value).unwrap_or(Given::Boxed(value)), signature)
        }
    })
}

/// Whether an operand is a handle that the guess can take. If so, it is known by its signature from now on.
pub extern "C" fn learn(guess: &Guess, at: usize, operand: &Arg) -> bool {
    let fits = guess.handles[at].contains(&Dynamic::type_id(&operand.view));
    if fits {
        guess.learnt[at].set(signature(&operand.view));
    }
    fits
}

/// The usual case of `set_pixel`, which a sketch calls more often than anything else. It needs no registers saved.
pub extern "C" fn set_pixel(picture: &Texture, column: usize, row: usize, r: f64, g: f64, b: f64, a: f64) -> bool {
    picture.set_pixel_again(column, row, Color::new(r, g, b, a).to_rgba())
}

pub extern "C" fn set_packed_pixel(picture: &Texture, column: usize, row: usize, rgba: u64) -> bool {
    picture.set_pixel_again(column, row, (rgba as u32).to_le_bytes())
}

/// After a direct call has failed.
pub extern "C" fn take_mishap(machine: &mut Machine) {
    let context = &mut *machine.shared.context.borrow_mut();
    machine.guarded((), |machine| match context.mishap.take() {
        Some(Mishap::Fault(fault)) => _ = machine.fail(fault, context.call_site),
        Some(Mishap::Panic(panic)) => std::panic::resume_unwind(panic),
        None => {}
    });
}

/// The declaration for these values, and them as it takes them. `None` leaves the call to Rhai.
#[inline(always)]
pub fn resolved<'a, 'g>(
    overloads: &Overloads,
    values: impl IntoIterator<Item = &'a mut Dynamic>,
    room: &'g mut [MaybeUninit<Given<'a>>; MOST_OPERANDS],
) -> Option<(&'static Declaration, &'g mut [Given<'a>])> {
    let (mut count, mut key) = (0, 0);
    for value in values {
        let (given, signature) = given(value)?;
        room.get_mut(count)?.write(given);
        (key, count) = (overloads.mix(key, count, signature), count + 1);
    }
    // SAFETY: that many have just been written.
    let given = unsafe { room[..count].assume_init_mut() };
    Some((overloads.choice(key, given)?, given))
}

pub fn room<'a>() -> [MaybeUninit<Given<'a>>; MOST_OPERANDS] {
    [const { MaybeUninit::uninit() }; MOST_OPERANDS]
}

impl Machine<'_> {
    #[inline(always)]
    pub fn declared(
        &mut self,
        declaration: &'static Declaration,
        given: &mut [Given],
        result: &mut Given,
    ) -> Outcome<()> {
        declaration.run(&mut self.shared.context.borrow_mut(), given, result)?;
        match result {
            Given::Boxed(out) if !is_small_type(declaration.result) => self.note_size(out),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn note_size(&mut self, result: &Dynamic) -> Outcome<()> {
        if is_light(result) {
            return Ok(());
        }
        self.allocated();
        self.shared.context.borrow().check_memory()
    }

    #[inline(always)]
    pub fn declared_into(
        &mut self,
        declaration: &'static Declaration,
        given: &mut [Given],
        out: &mut Dynamic,
    ) -> Outcome<()> {
        // An array that it gave last time goes first, so that its memory can be used again.
        if !is_plain(out) && declaration.result == TypeId::of::<Numbers>() {
            drop(out.take());
        }
        let place: *mut Dynamic = out;
        // SAFETY: this borrow of `out` is used again only if it is still the result, and then the other is not.
        let mut result = Given::Boxed(unsafe { &mut *place });
        self.declared(declaration, given, &mut result)?;
        if !matches!(result, Given::Boxed(_)) {
            put(out, &result);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn call_into(
        &mut self,
        declaration: &'static Declaration,
        given: &mut [Given],
        position: Position,
        out: &mut Dynamic,
    ) -> Done {
        self.shared.context.borrow_mut().called_from(position);
        match self.declared_into(declaration, given, out) {
            Ok(()) => out,
            Err(fault) => self.fail(fault, position),
        }
    }

    /// For a first argument that is a copy, which the declaration may use up.
    #[inline(always)]
    pub fn call_on_copies(&mut self, site: &Site, args: &mut [Arg], out: &mut Dynamic) -> Option<Done> {
        let room = &mut room();
        let (declaration, given) = resolved(&site.overloads, args.iter_mut().map(|arg| &mut *arg.view), room)?;
        if !declaration.changes_first() {
            return Some(self.call_into(declaration, given, site.position, out));
        }
        self.call_using_up(declaration, site, args, out)
    }

    #[inline(never)]
    fn call_using_up(
        &mut self,
        declaration: &'static Declaration,
        site: &Site,
        args: &mut [Arg],
        out: &mut Dynamic,
    ) -> Option<Done> {
        let (first, rest) = args.split_first_mut()?;
        let mut first = if site.root.is_some() { first.view.flatten_clone() } else { first.take() };
        let values = [&mut first].into_iter().chain(rest.iter_mut().map(|arg| &mut *arg.view));
        let mut given: SmallVec<[_; 2]> = values.map(Given::Boxed).collect();
        Some(self.call_into(declaration, &mut given, site.position, out))
    }
}
