//! Reading and setting along a path, in the cases that machine code does not take itself.
//!
//! Each function here gives `None`, having changed nothing, to leave the operation to Rhai.

use super::Machine;
use super::declared::{resolved, room};
use super::values::{Arg, copy_into, put};
use crate::geometry::array::NumArray;
use crate::script::bind::{Given, number};
use crate::script::native::layout::{Layout, NODE_KEYS, bits_of, kind, kind_of, signature};
use crate::script::native::plan::{Operator, Overloads, Site, Step};
use rhai::{Array, Dynamic, Map};

/// How far a path has been followed through lists and maps.
pub struct Walk<'a> {
    pub at: *mut Dynamic,
    /// Where the first step led.
    pub item: *mut Dynamic,
    pub steps: &'a [Step],
    /// For the steps that are left, and then the arguments of a call.
    pub operands: &'a mut [Arg],
}

#[inline]
fn step_into(layout: &Layout, container: &mut Dynamic, step: &Step, index: Option<&Arg>) -> Option<*mut Dynamic> {
    match (kind_of(container), &step.key) {
        (kind::LIST, None) => {
            let (index, mut list) = (index?.view.as_int().ok()?, container.write_lock::<Array>()?);
            let index = if index < 0 { index + list.len() as i64 } else { index };
            Some(list.get_mut(usize::try_from(index).ok()?)?)
        }
        (kind::MAP, None) => {
            Some(container.write_lock::<Map>()?.get_mut(index?.view.as_immutable_string_ref().ok()?.as_str())?)
        }
        (kind::MAP, _)
            if let Some(found) =
                step.words.as_ref().and_then(|key| layout.value_at(container, step.hint.get(), key)) =>
        {
            Some(found)
        }
        (kind::MAP, Some(key)) => {
            let mut map = container.write_lock::<Map>()?;
            if map.len() > NODE_KEYS {
                return Some(map.get_mut(key.as_str())?);
            }
            let (found_at, (_, value)) = map.iter_mut().enumerate().find(|(_, (other, _))| *other == key.as_str())?;
            step.hint.set(found_at);
            Some(value)
        }
        _ => None,
    }
}

impl Machine<'_> {
    /// A subject that is a variable in memory is followed from there, so that it can be changed.
    #[inline]
    pub fn walk<'a>(&self, site: &'a Site, subject: &mut Arg, operands: &'a mut [Arg]) -> Walk<'a> {
        let at: *mut Dynamic =
            if site.root.is_some() && !subject.home.is_null() { subject.home } else { subject.place() };
        let mut walk = Walk { at, item: at, steps: &site.steps, operands };
        while let Some((step, rest)) = walk.steps.split_first()
            && let Some(next) = step_into(&self.native.layout, walk.value(), step, walk.operands.first())
        {
            walk.item = if walk.steps.len() == site.steps.len() { next } else { walk.item };
            (walk.at, walk.steps) = (next, rest);
            walk.operands = &mut std::mem::take(&mut walk.operands)[usize::from(step.key.is_none())..];
        }
        walk
    }
}

impl Walk<'_> {
    #[inline]
    pub fn value<'b>(&self) -> &'b mut Dynamic {
        // SAFETY: it is within the subject, which stays in place, and nothing that runs meanwhile reaches it.
        unsafe { &mut *self.at }
    }
}

/// The place in a number array of a plain index, or of a list with one for each axis.
#[inline]
fn element(array: &NumArray, index: &Dynamic) -> Option<usize> {
    let within = |index: &Dynamic, side: usize| {
        (kind_of(index) == kind::INT).then(|| bits_of(index) as usize).filter(|index| *index < side)
    };
    match (array.shape(), kind_of(index)) {
        ([side], kind::INT) => within(index, *side),
        (shape, kind::LIST) => {
            let indices = index.read_lock::<Array>().filter(|indices| indices.len() == shape.len())?;
            indices.iter().zip(shape).try_fold(0, |at, (index, side)| Some(at * side + within(index, *side)?))
        }
        _ => None,
    }
}

impl Machine<'_> {
    fn access<const N: usize>(
        &mut self,
        overloads: &Overloads,
        values: [&mut Dynamic; N],
        out: &mut Dynamic,
    ) -> Option<()> {
        let room = &mut room();
        let first: *mut Dynamic = values[0];
        let (declaration, given) = resolved(overloads, values, room)?;
        if declaration.changes_first() {
            // SAFETY: this takes the place of the only other borrow of it.
            given[0] = Given::Boxed(unsafe { &mut *first });
        }
        self.declared_into(declaration, given, out).ok()
    }

    /// One step into something that is not a list or a map. A getter has no effects, so Rhai can try again.
    pub fn get_part(
        &mut self,
        owner: &mut Dynamic,
        step: &Step,
        index: Option<&mut Arg>,
        out: &mut Dynamic,
    ) -> Option<()> {
        match (kind_of(owner), &step.key) {
            (kind::LIST, Some(key)) if key == "len" => *out = (owner.read_lock::<Array>()?.len() as i64).into(),
            (kind::VARIANT, Some(_)) => self.access(&step.getters, [owner], out)?,
            (kind::VARIANT, None) => {
                let index = &mut *index?.view;
                match owner.read_lock::<NumArray>().and_then(|array| Some(array.values()[element(&array, index)?])) {
                    Some(number) => {
                        step.hint.set(signature(owner));
                        put(out, &Given::Float(number));
                    }
                    None => self.access(&step.getters, [owner, index], out)?,
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn set_part(
        &mut self,
        owner: &mut Dynamic,
        step: &Step,
        index: Option<&mut Arg>,
        value: &mut Dynamic,
    ) -> Option<()> {
        let nothing = &mut Dynamic::UNIT.clone();
        let Some(index) = index.filter(|_| step.key.is_none()) else {
            return self.access(&step.setters, [owner, value], nothing);
        };
        let signature = signature(owner);
        if let Some((number, mut array)) = number(value).zip(owner.write_lock::<NumArray>())
            && let Some(at) = element(&array, &index.view)
        {
            array.values_mut()[at] = number;
            step.hint.set(signature);
            return Some(());
        }
        self.access(&step.setters, [owner, &mut index.view, value], nothing)
    }

    /// Follows the steps that are left with getters, into `out`.
    pub fn follow_getters(&mut self, walk: &mut Walk, out: &mut Dynamic) -> Option<()> {
        let mut held: Option<Dynamic> = None;
        for (number, step) in walk.steps.iter().enumerate() {
            self.get_part(held.as_mut().unwrap_or(walk.value()), step, walk.operands.first_mut(), out)?;
            walk.operands = &mut std::mem::take(&mut walk.operands)[usize::from(step.key.is_none())..];
            held = (number + 1 < walk.steps.len()).then(|| out.take());
        }
        Some(())
    }

    #[inline]
    pub fn get(&mut self, site: &Site, args: &mut [Arg], out: &mut Dynamic) -> Option<*const Dynamic> {
        let (subject, operands) = args.split_first_mut()?;
        let mut walk = self.walk(site, subject, operands);
        if walk.steps.is_empty() {
            return Some(walk.at);
        }
        self.follow_getters(&mut walk, out).map(|()| &raw const *out)
    }

    pub fn set(
        &mut self,
        site: &Site,
        operator: Option<Operator>,
        args: &mut [Arg],
        out: &mut Dynamic,
    ) -> Option<*const Dynamic> {
        let [subject, value, indices @ ..] = args else { return None };
        let walk = self.walk(site, subject, indices);
        let target = Some(walk.value()).filter(|target| !target.is_read_only() && !target.is_shared())?;
        match (walk.steps, operator) {
            ([], None) if site.overlaps.get() && value.owner().is_none() => {
                copy_into(out, &value.view);
                self.store(target, &mut Arg { home: out, ..Arg::of(out) });
                self.allocated();
            }
            ([], None) => self.store(target, value),
            ([], Some(_)) if target.is_variant() => {
                // A vector or a colour is taken out of its box first, so the result can go straight there.
                let room = &mut room();
                let (declaration, given) = resolved(&site.overloads, [walk.value(), &mut value.view], room)?;
                let is_small = !matches!(given[0], Given::Boxed(_)) && !declaration.changes_first();
                if let Err(fault) = self.declared_into(declaration, given, if is_small { walk.value() } else { out }) {
                    return Some(self.fail(fault, site.position));
                }
                if !is_small {
                    self.store(target, &mut Arg { home: out, ..Arg::of(out) });
                }
            }
            ([], Some(Operator::Add)) if target.is_string() && (value.view.is_char() || value.view.is_string()) => {
                let added = Dynamic::clone(&value.view);
                let text = &mut *target.as_immutable_string_mut().ok()?;
                if added.is_char() {
                    *text += added.as_char().ok()?
                } else {
                    *text += &*added.as_immutable_string_ref().ok()?
                }
                self.allocated();
            }
            // A missing key is added.
            ([Step { key: Some(key), .. }], None) if target.is_map() => {
                let value = value.take();
                target.write_lock::<Map>()?.insert(key.as_str().into(), value);
                self.allocated();
            }
            ([step], _) if target.is_variant() => {
                self.update_part(target, step, operator, walk.operands.first_mut(), value)?
            }
            ([place, step], _) if place.reaches_in => {
                self.get_part(target, place, None, out)?;
                self.update_part(out, step, operator, walk.operands.first_mut(), value)?;
            }
            _ => return None,
        }
        Some(out)
    }

    fn update_part(
        &mut self,
        owner: &mut Dynamic,
        step: &Step,
        operator: Option<Operator>,
        mut index: Option<&mut Arg>,
        value: &mut Arg,
    ) -> Option<()> {
        let Some(operator) = operator else { return self.set_part(owner, step, index, &mut value.view) };
        let mut part = Dynamic::UNIT;
        self.get_part(owner, step, index.as_deref_mut(), &mut part)?;
        let (old, by) = (part.as_float().ok()?, number(&value.view)?);
        let new = match operator {
            Operator::Add => old + by,
            Operator::Subtract => old - by,
            Operator::Multiply => old * by,
            Operator::Divide => old / by,
            _ => return None,
        };
        self.set_part(owner, step, index, &mut new.into())
    }
}
