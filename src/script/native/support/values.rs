//! Moving and copying values, reusing the boxes that are there already.

use super::Machine;
use crate::script::bind::{Given, is_small_type};
use crate::script::native::layout::{address_of, bits_of, is_plain, is_untouched, kind, kind_of, write_plain};
use crate::script::native::small::Small;
use crate::script::run::LEAST_STEP;
use crate::script::value::apart;
use rhai::{Array, Dynamic, Map};
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::Relaxed;

/// A list or map of up to this many small values is worth keeping for its box.
const FEW: usize = 16;

/// An operand: the two words of a value that lives elsewhere.
#[repr(C)]
pub struct Arg {
    pub view: ManuallyDrop<Dynamic>,
    /// Null, or a slot that may hold the value itself. For a variable that is the subject, it always does.
    pub home: *mut Dynamic,
}

impl Arg {
    pub fn of(value: &Dynamic) -> Self {
        // SAFETY: the copy is never dropped, and callers keep the value in place for as long as they use it.
        Self { view: ManuallyDrop::new(unsafe { std::ptr::read(value) }), home: std::ptr::null_mut() }
    }

    /// The slot that holds it, if it is a temporary that nothing else will use.
    #[inline]
    pub fn owner(&mut self) -> Option<&mut Dynamic> {
        // SAFETY: `home` is null or a slot of the running frame.
        unsafe { self.home.as_mut() }.filter(|home| !is_plain(&self.view) && address_of(home) == address_of(&self.view))
    }

    /// Where it may be changed. Replacing a temporary through its view would leave its slot with a freed box.
    #[inline]
    pub fn place(&mut self) -> &mut Dynamic {
        if self.owner().is_none() {
            return &mut self.view;
        }
        self.owner().expect("it was just found")
    }

    #[inline]
    pub fn take(&mut self) -> Dynamic {
        match self.owner() {
            Some(owner) => owner.take(),
            None => apart(self.view.flatten_clone()),
        }
    }
}

fn is_small(value: &Dynamic) -> bool {
    match kind_of(value) {
        kind::VARIANT => Small::within(value).is_some() || is_small_type(value.type_id()),
        _ => is_plain(value),
    }
}

/// Whether a slot may go on holding it once nothing uses it.
pub fn is_light(value: &Dynamic) -> bool {
    match kind_of(value) {
        kind::LIST => {
            value.read_lock::<Array>().is_some_and(|list| list.capacity() <= FEW && list.iter().all(is_small))
        }
        kind::MAP => value.read_lock::<Map>().is_some_and(|map| map.len() <= FEW && map.values().all(is_small)),
        _ => is_small(value),
    }
}

#[inline(always)]
pub fn put(target: &mut Dynamic, value: &Given) {
    match *value {
        Given::Nothing => write_plain(target, kind::UNIT.into(), 0),
        Given::Bool(truth) => write_plain(target, u16::from_le_bytes([kind::BOOL, truth.into()]), 0),
        Given::Int(number) => write_plain(target, kind::INT.into(), number.cast_unsigned()),
        Given::Float(number) => write_plain(target, kind::FLOAT.into(), number.to_bits()),
        _ if Small::overwrite(target, value) => {}
        _ => *target = value.to_dynamic(),
    }
}

/// Makes `target` a copy of `source`, which must lie apart from it. Returns whether that allocated.
pub fn copy_into(target: &mut Dynamic, source: &Dynamic) -> bool {
    if is_plain(source) {
        *target = source.clone();
        return false;
    }
    let mut allocated = false;
    let reused = kind_of(target) == kind_of(source)
        && !target.is_read_only()
        && match kind_of(source) {
            kind::VARIANT => Small::unboxed(source).is_some_and(|small| Small::overwrite(target, &small)),
            kind::LIST
                if let Some((mut ours, theirs)) = target.write_lock::<Array>().zip(source.read_lock::<Array>()) =>
            {
                ours.len() == theirs.len()
                    && ours.iter_mut().zip(theirs.iter()).all(|(ours, theirs)| {
                        allocated |= copy_part(ours, theirs);
                        true
                    })
            }
            kind::MAP if let Some((mut ours, theirs)) = target.write_lock::<Map>().zip(source.read_lock::<Map>()) => {
                ours.len() == theirs.len()
                    && ours.iter_mut().zip(theirs.iter()).all(|((our_key, ours), (their_key, theirs))| {
                        allocated |= copy_part(ours, theirs);
                        our_key == their_key
                    })
            }
            _ => false,
        };
    if reused {
        target.set_tag(source.tag());
    } else {
        *target = apart(source.flatten_clone());
    }
    allocated || !reused
}

#[inline(always)]
fn copy_part(target: &mut Dynamic, source: &Dynamic) -> bool {
    if matches!(kind_of(source), kind::INT | kind::FLOAT) && is_plain(target) && is_untouched(source) {
        write_plain(target, kind_of(source).into(), bits_of(source));
        return false;
    }
    copy_into(target, source)
}

impl Machine<'_> {
    /// Notes that a slot may now hold something large, and that memory may have run out.
    #[inline]
    pub fn allocated(&mut self) {
        self.frame_is_used = true;
        let Some((limit, in_use)) = self.memory.map(|(limit, in_use)| (limit, in_use())) else { return };
        self.may_be_full |= in_use > limit;
        // The monitor must see each turn of a loop whose memory multiplies.
        if in_use.saturating_sub(std::mem::replace(&mut self.in_use, in_use)) >= LEAST_STEP || self.may_be_full {
            self.shared.ticker.flag.store(true, Relaxed);
        }
    }

    /// The value must lie apart from `target`, unless it is a temporary.
    #[inline]
    pub fn store(&mut self, target: &mut Dynamic, value: &mut Arg) {
        if is_plain(&value.view) {
            copy_part(target, &value.view);
            return;
        }
        if Small::unboxed(&value.view).is_some_and(|small| value.view.tag() == 0 && Small::overwrite(target, &small)) {
            return;
        }
        match value.owner() {
            Some(owner) if std::ptr::eq(owner, target) => {}
            Some(owner) => {
                std::mem::swap(target, owner);
                if !is_untouched(owner) || !is_light(owner) {
                    drop(owner.take());
                }
                self.frame_is_used = true;
            }
            None => {
                if copy_into(target, &value.view) {
                    self.allocated();
                }
            }
        }
    }
}

pub extern "C" fn keep(machine: &mut Machine, target: *mut Dynamic, value: &mut Arg) {
    // SAFETY: by the contract, `target` is a slot or the place for the function's result.
    machine.store(unsafe { &mut *target }, value);
}

pub extern "C" fn box_small(target: &mut Dynamic, small: Small, x: f64, y: f64, z: f64, w: f64) {
    put(target, &small.given([x, y, z, w]));
}

pub extern "C" fn make_constant(slot: &mut Dynamic) {
    *slot = slot.take().into_read_only();
}

/// Makes a variable a cell, and returns its content.
pub extern "C" fn share(machine: &mut Machine, slot: &mut Dynamic) -> *mut Dynamic {
    machine.frame_is_used = true;
    *slot = slot.take().into_shared();
    super::open_cell(slot)
}
