//! Rhai's methods that call a closure for each item of a list. It finds the function anew for
//! each, which costs many times what most of them do.

use super::machine::{can_take, with_position};
use super::paths::Walk;
use super::values::Arg;
use super::{Done, Machine, This};
use crate::script::native::UnitId;
use crate::script::native::plan::{Place, Root, Site, Sweep, Zone};
use crate::script::run::verdict;
use rhai::{Array, Dynamic, EvalAltResult, FnPtr, Position};
use smallvec::SmallVec;

impl Machine<'_> {
    /// Whether the function can neither move the list nor see it half changed.
    fn keeps_clear(&self, site: &Site, id: UnitId, changes_items: bool) -> bool {
        let effects = self.compiled.units.summary(id);
        match site.root.as_ref().map(|(root, _)| *root) {
            Some(Root::Global(slot)) => {
                !(effects.disturb(&Place(Zone::Global(slot), None)) || (changes_items && effects.reads.contains(&slot)))
            }
            Some(Root::This) => {
                !effects.disturb(&Place(Zone::Captured, None)) && (!changes_items || effects.reads.is_empty())
            }
            _ => !site.subject_is_captured.get(),
        }
    }

    /// `None`, having changed nothing, leaves it to Rhai.
    pub fn sweep(&mut self, site: &Site, sweep: Sweep, walk: &mut Walk, out: &mut Dynamic) -> Option<Done> {
        let pointer =
            walk.operands.first()?.view.read_lock::<FnPtr>().filter(|pointer| pointer.is_anonymous())?.clone();
        let units = &self.compiled.units;
        let id = units.function_named(pointer.fn_name())??;
        // After its captures it gets any total, then the item unless that is `this`, and then perhaps its number.
        let (captures, totals) = (pointer.curry().len(), usize::from(sweep == Sweep::Reduce));
        let wanted = units[id].arity().checked_sub(captures + totals)?;
        let as_this = sweep == Sweep::ForEach || wanted == 0;
        let mut list = walk.value().write_lock::<Array>()?;
        let code = self.compiled.code(id, list.len())?;
        let mut args: SmallVec<[_; 6]> = pointer.curry().iter().map(Arg::of).collect();
        if wanted + usize::from(as_this) > 2
            || (code.uses_this && !as_this)
            || !self.keeps_clear(site, id, as_this && units.changes_this(id))
            || walk.value().is_read_only()
            || list.iter().any(Dynamic::is_shared)
            || !can_take(units[id].captures, &mut args)
        {
            return None;
        }
        args.resize_with(units[id].arity(), || Arg::of(&Dynamic::UNIT));

        let mut total = walk.operands.get_mut(1).map_or(Dynamic::UNIT, Arg::take);
        let (mut results, mut verdicts, mut result) = (Array::new(), Vec::new(), Dynamic::UNIT);
        let (takes_items, mut has_failed) = (site.call()?.uses_up_list, false);
        // Rhai counts the method and the closure, and one more for choosing between a built-in and the script's own.
        let levels = 2 + u64::from(site.call()?.is_either);
        let name: &str = sweep.into();
        for (number, item) in (0_i64..).zip(list.iter_mut()) {
            let given = [Arg { home: &raw mut total, ..Arg::of(&total) }, Arg::of(item), Arg::of(&number.into())];
            let given = given.into_iter().zip([totals == 1, !as_this, true]).filter(|(_, is_passed)| *is_passed);
            args[captures..].iter_mut().zip(given).for_each(|(place, (arg, _))| *place = arg);
            let this = if as_this { This::plain(item) } else { This::NONE };
            has_failed = !self.call((id, code), &mut args, &this, &mut result, levels, site.position);
            let answer = match sweep {
                _ if has_failed => {
                    let within =
                        |error| EvalAltResult::ErrorInFunctionCall(name.into(), String::new(), error, Position::NONE);
                    Err(within(self.error.take()?).into())
                }
                Sweep::ForEach | Sweep::Map | Sweep::Reduce => Ok(false),
                _ => verdict(name, &result),
            };
            has_failed = answer.is_err();
            let holds = answer.map_err(|error| self.error = Some(with_position(error, site.position))).unwrap_or(false);
            match sweep {
                _ if has_failed => break,
                Sweep::ForEach => {}
                Sweep::Map => results.push(result.take()),
                Sweep::Reduce => std::mem::swap(&mut total, &mut result),
                Sweep::Filter if !takes_items => results.extend(holds.then(|| item.clone())),
                Sweep::Filter | Sweep::Retain => verdicts.push(holds),
                Sweep::Some | Sweep::Find | Sweep::All if holds == (sweep == Sweep::All) => {}
                Sweep::Some | Sweep::Find | Sweep::All => {
                    results.push(if sweep == Sweep::Find { item.clone() } else { Dynamic::UNIT });
                    break;
                }
            }
        }
        if sweep == Sweep::Retain || (takes_items && !has_failed) {
            let (mut verdicts, taken) = (verdicts.into_iter(), sweep == Sweep::Filter);
            results.extend(list.extract_if(.., |_| verdicts.next() == Some(taken)));
        }
        self.allocated();
        if has_failed {
            return Some(std::ptr::null());
        }
        *out = match sweep {
            Sweep::Map | Sweep::Filter | Sweep::Retain => results.into(),
            Sweep::Reduce => total,
            Sweep::ForEach | Sweep::Find => results.pop().unwrap_or_default(),
            Sweep::Some | Sweep::All => (results.is_empty() == (sweep == Sweep::All)).into(),
        };
        Some(out)
    }
}
