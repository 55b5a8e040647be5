//! Operators, calls and literals, in the cases that machine code does not take itself.
//!
//! A function here that gives `None` has changed nothing, and leaves the operation to Rhai.

use super::declared::{resolved, room};
use super::machine::can_take;
use super::paths::Walk;
use super::values::{Arg, put};
use super::{Code, Done, Machine, This};
use crate::script::bind::{Given, number};
use crate::script::native::layout::{NODE_KEYS, kind, kind_of};
use crate::script::native::plan::{Action, Call, Operator, Place, Quick, Root, Site, Zone};
use crate::script::native::{UnitId, uncounted_call};
use crate::script::value::get;
use rhai::{Array, Dynamic, FnPtr, Map, Position};
use smallvec::SmallVec;
use std::ptr::null;

/// Does whatever a site stands for. `outer` is its subject's variable, if that is in memory.
pub extern "C" fn operate(
    machine: &mut Machine,
    site: &Site,
    args: *mut Arg,
    outer: *mut Dynamic,
    out: &mut Dynamic,
) -> Done {
    // SAFETY: by the contract, there is an argument for the subject and for each operand.
    let args = unsafe { std::slice::from_raw_parts_mut(args, site.operands + usize::from(site.has_subject)) };
    if machine.must_check() && !machine.check(site.position) {
        return null();
    }
    machine.guarded(null(), |machine| {
        let done = match &site.action {
            Action::Call(call) => machine.call_site(site, call, args, outer, out),
            Action::Get => machine.get(site, args, out),
            Action::Set(operator) => machine.set(site, *operator, args, out),
            Action::Operate(operator) => machine.operator(site, *operator, args, out),
            Action::List => Some(machine.list(args, out)),
            Action::Map(template, places) => Some(machine.map(template, places, args, out)),
            Action::Closure(_) | Action::Other => None,
        };
        done.unwrap_or_else(|| machine.fall_back(site, args, outer, out))
    })
}

/// Most maps are small and hold no function, which is quicker to see than that one key is missing.
#[inline]
fn held_function(map: &Dynamic, name: &str) -> Option<FnPtr> {
    let map = map.read_lock::<Map>().filter(|map| map.len() > NODE_KEYS || map.values().any(Dynamic::is_fnptr))?;
    get(map.get(name)?)
}

impl Machine<'_> {
    fn operator(&mut self, site: &Site, operator: Operator, args: &mut [Arg], out: &mut Dynamic) -> Option<Done> {
        let is_range = matches!(operator, Operator::Until | Operator::Through);
        let same = match args {
            _ if args.iter().any(|arg| arg.view.is_variant() || (is_range && arg.view.is_float())) => {
                return self.call_on_copies(site, args, out);
            }
            [a, b] if kind_of(&a.view) != kind_of(&b.view) => return None,
            [a, b] if a.view.is_bool() => a.view.as_bool() == b.view.as_bool(),
            [a, b] if a.view.is_char() => a.view.as_char() == b.view.as_char(),
            [a, b] => *a.view.as_immutable_string_ref().ok()? == *b.view.as_immutable_string_ref().ok()?,
            _ => return None,
        };
        let wanted = matches!(operator, Operator::Equal | Operator::Unequal).then_some(operator == Operator::Equal)?;
        put(out, &Given::Bool(same == wanted));
        Some(out)
    }

    fn list(&mut self, items: &mut [Arg], out: &mut Dynamic) -> Done {
        if let Some(mut list) = out.write_lock::<Array>().filter(|list| list.len() == items.len()) {
            list.iter_mut().zip(items.iter_mut()).for_each(|(place, item)| self.store(place, item));
        } else {
            *out = items.iter_mut().map(Arg::take).collect::<Array>().into();
            self.allocated();
        }
        out
    }

    fn map(&mut self, template: &Map, places: &[usize], items: &mut [Arg], out: &mut Dynamic) -> Done {
        let mut map = template.clone();
        let mut values: SmallVec<[_; 8]> = map.values_mut().collect();
        places.iter().zip(items).for_each(|(place, item)| *values[*place] = item.take());
        drop(values);
        *out = map.into();
        self.allocated();
        out
    }

    #[inline]
    fn call_site(
        &mut self,
        site: &Site,
        call: &Call,
        args: &mut [Arg],
        outer: *mut Dynamic,
        out: &mut Dynamic,
    ) -> Option<Done> {
        if call.is_method {
            return self.method(site, call, args, outer, out);
        }
        if call.builtin && !call.changes_subject {
            let quickly = call
                .quick
                .zip(args.split_first_mut())
                .and_then(|(quick, (first, rest))| self.quickly(quick, &mut first.view, rest, false, out));
            return quickly.or_else(|| self.call_on_copies(site, args, out));
        }
        let id = call.script.filter(|_| !call.builtin)?;
        let code = self.compiled.code(id, 1).filter(|code| !code.uses_this && can_take(0, args))?;
        // A variable is only lent to the function.
        if site.root.is_some() {
            args[0].home = std::ptr::null_mut();
        }
        Some(if self.call((id, code), args, &This::NONE, out, 1, site.position) { out } else { null() })
    }

    fn method(
        &mut self,
        site: &Site,
        call: &Call,
        args: &mut [Arg],
        outer: *mut Dynamic,
        out: &mut Dynamic,
    ) -> Option<Done> {
        let (subject, operands) = args.split_first_mut()?;
        let mut walk = self.walk(site, subject, operands);
        let mut part = Dynamic::UNIT;
        if !walk.steps.is_empty() {
            self.follow_getters(
                Some(&mut walk).filter(|_| !call.changes_subject && !site.may_run_script())?,
                &mut part,
            )?;
            walk.at = &raw mut part;
        }
        // Rhai must find a whole global as the cell that it is, or it would make a second one inside that.
        let mut cell = match site.root {
            Some((Root::Global(slot), _)) if site.steps.is_empty() && site.may_run_script() => {
                self.shared.globals.borrow().cells.get(slot).cloned()
            }
            _ => None,
        };
        let (receiver, outer) = (walk.value(), cell.as_mut().map_or(outer, std::ptr::from_mut));
        match kind_of(receiver) {
            kind::SHARED | kind::MAP if !call.is_open && held_function(receiver, &call.name).is_some() => {
                self.error = Some(uncounted_call(site.position));
                Some(null())
            }
            kind::SHARED => None,
            kind::MAP
                if let Some(mut pointer) = call.is_open.then(|| held_function(receiver, &call.name)).flatten() =>
            {
                let callee = self.pointee(&pointer, walk.operands.len())?;
                let this = self.lend(site, &walk, outer, callee.0)?;
                self.call_pointer(callee, &mut pointer, walk.operands, &this, 1, site.position, out)
            }
            kind if let Some(id) = call.script.filter(|_| kind == kind::MAP || !call.is_either) => {
                let this = self.lend(site, &walk, outer, id)?;
                let code = self.compiled.code(id, 1).filter(|_| can_take(0, walk.operands))?;
                // Choosing between a built-in and the script's own takes Rhai two more levels.
                let levels = if call.is_either { 3 } else { 1 };
                Some(if self.call((id, code), walk.operands, &this, out, levels, site.position) { out } else { null() })
            }
            kind::LIST if let Some(sweep) = call.sweep => self.sweep(site, sweep, &mut walk, out),
            _ if call.name == "call" => {
                let mut pointer = receiver.read_lock::<FnPtr>()?.clone();
                let callee = self.pointee(&pointer, walk.operands.len()).filter(|(_, code)| !code.uses_this)?;
                self.call_pointer(callee, &mut pointer, walk.operands, &This::NONE, 1, site.position, out)
            }
            _ if !call.builtin => None,
            _ if let Some(done) =
                call.quick.and_then(|quick| self.quickly(quick, receiver, walk.operands, true, out)) =>
            {
                Some(done)
            }
            _ => {
                let (values, room) =
                    ([receiver].into_iter().chain(walk.operands.iter_mut().map(|arg| &mut *arg.view)), &mut room());
                let (declaration, given) = resolved(&site.overloads, values, room)?;
                (!declaration.changes_first()).then(|| self.call_into(declaration, given, site.position, out))
            }
        }
    }

    /// What a method may have as `this`, provided that nothing that it does can move that.
    fn lend(&self, site: &Site, walk: &Walk, outer: *mut Dynamic, id: UnitId) -> Option<This> {
        let in_variable = This { item: walk.item, ..This::plain(walk.at) };
        let stays = |zone| !self.compiled.units.summary(id).disturb(&Place(zone, None));
        match site.root.as_ref().map(|(root, _)| *root) {
            Some(Root::Global(slot)) if site.steps.is_empty() => {
                stays(Zone::Global(slot)).then_some(This { outer, ..in_variable })
            }
            Some(Root::Global(slot)) => stays(Zone::Global(slot)).then_some(in_variable),
            Some(Root::This) if site.steps.is_empty() => Some(self.this),
            Some(Root::This) => stays(Zone::Captured).then_some(This { item: self.this.item, ..in_variable }),
            // SAFETY: `outer` is null or the subject's variable.
            _ => unsafe { outer.as_ref() }.is_none_or(|outer| !outer.is_shared()).then_some(in_variable),
        }
    }

    fn pointee<'a>(&self, pointer: &FnPtr, arguments: usize) -> Option<(UnitId, &'a Code)>
    where
        Self: 'a,
    {
        let id = self.compiled.units.function(pointer.fn_name(), pointer.curry().len() + arguments)?;
        Some((id, self.compiled.code(id, 1)?))
    }

    /// `pointer` is a copy, so that the function cannot take its captures away.
    #[expect(clippy::too_many_arguments)]
    fn call_pointer(
        &mut self,
        callee: (UnitId, &Code),
        pointer: &mut FnPtr,
        rest: &mut [Arg],
        this: &This,
        levels: u64,
        position: Position,
        out: &mut Dynamic,
    ) -> Option<Done> {
        let given = rest.iter().map(|arg| Arg { home: arg.home, ..Arg::of(&arg.view) });
        let mut args: SmallVec<[_; 6]> = pointer.curry().iter().map(Arg::of).chain(given).collect();
        can_take(self.compiled.units[callee.0].captures, &mut args)
            .then(|| if self.call(callee, &mut args, this, out, levels, position) { &raw const *out } else { null() })
    }

    #[inline]
    fn quickly(
        &mut self,
        quick: Quick,
        first: &mut Dynamic,
        rest: &mut [Arg],
        may_change: bool,
        out: &mut Dynamic,
    ) -> Option<Done> {
        let is_list = kind_of(first) == kind::LIST;
        *out = match (quick, rest) {
            (Quick::Len, []) if is_list => (first.read_lock::<Array>()?.len() as i64).into(),
            (Quick::IsEmpty, []) if is_list => first.read_lock::<Array>()?.is_empty().into(),
            (Quick::Push, [item]) if is_list && may_change && !first.is_read_only() => {
                let item = item.take();
                first.write_lock::<Array>()?.push(item);
                self.allocated();
                Dynamic::UNIT
            }
            (Quick::Pop, []) if is_list && may_change && !first.is_read_only() => {
                self.frame_is_used = true;
                first.write_lock::<Array>()?.pop().unwrap_or_default().flatten()
            }
            (Quick::Min | Quick::Max, [other]) => {
                match (first.as_int(), other.view.as_int(), number(first)?, number(&other.view)?) {
                    (Ok(x), Ok(y), ..) => (if quick == Quick::Min { x.min(y) } else { x.max(y) }).into(),
                    (.., x, y) => {
                        (if (quick == Quick::Min && x <= y) || (quick == Quick::Max && x >= y) { x } else { y }).into()
                    }
                }
            }
            _ => return None,
        };
        Some(out)
    }
}
