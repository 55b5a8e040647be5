//! Calls a method on part of a top-level variable while leaving the variable free to be used.
//!
//! For `birds[i].steer()`, the bird is made a shared value where it lies, and `steer` gets that as
//! `this`. So `this` and `birds[i]` are one and the same, and nothing is copied or locked.

use super::{Lookup, RhaiResult};
use crate::script::value::content_digest;
use rhai::{
    BinaryExpr, Dynamic, EvalAltResult, EvalContext, Expr, Expression, OpAssignment, Position, Stmt, StmtBlock,
};
use std::cell::Cell;

/// The key of the custom syntax, which only lowering can write.
pub const LOAN: &str = "$loan";

/// The same, round a call on a local. Rhai gives no line when a closure finds that variable locked.
pub const LOCATED: &str = "$located";

pub fn locate_race(mut error: Box<EvalAltResult>, position: Position) -> Box<EvalAltResult> {
    if matches!(*error, EvalAltResult::ErrorDataRace(_, at) if at.is_none()) {
        error.set_position(position);
    }
    error
}

#[derive(Clone, Copy)]
pub struct Loan {
    /// The last is the method call.
    pub links: usize,
    /// Whether it is one of Rhai's methods that call a function for each item.
    pub iterates: bool,
}

struct Lender<'a> {
    receiver: &'a Cell<Dynamic>,
    iterates: bool,
}

impl Loan {
    pub fn run(self, context: &mut EvalContext, inputs: &[Expression], receiver: &Cell<Dynamic>) -> RhaiResult {
        let (links, operands) = inputs[1..].split_at(self.links);
        let values = operands.iter().map(|operand| Ok(context.eval_expression_tree(operand)?.flatten()));
        let values = values.collect::<RhaiResult<Vec<_>>>()?;
        let lender = Lender {
            receiver,
            iterates: self.iterates && values.iter().any(|value| value.is_fnptr() || value.is_string()),
        };

        let root = &inputs[0];
        let is_newly_shared = own_variable(context, root).is_some_and(share);
        let mut cell = context.eval_expression_tree(root)?;
        if !cell.is_shared() {
            // Only a local constant cannot be shared where it lies.
            cell = cell.into_read_only().into_shared();
        }
        let scope_len = context.scope().len();
        for value in values {
            context.scope_mut().push_dynamic(LOAN, value);
        }
        let result = match called_pointer(context, &cell, links)? {
            Some(pointer) => lender.apply(context, &pointer.into_shared(), &links[links.len() - 1]),
            None => lender.follow(context, cell.take(), links),
        };
        drop(cell);
        context.scope_mut().rewind(scope_len);
        if let Some(variable) = own_variable(context, root).filter(|_| is_newly_shared) {
            *variable = variable.take().flatten();
        }
        result
    }
}

/// `this` or a local variable. `None` for a top-level one, which is always shared, and for a constant.
fn own_variable<'a>(context: &'a mut EvalContext, root: &Expr) -> Option<&'a mut Dynamic> {
    match root {
        Expr::ThisPtr(_) => context.this_ptr_mut(),
        Expr::Variable(parts, ..) if Lookup::of(root).is_none() => context.scope_mut().get_mut(&parts.1),
        _ => None,
    }
}

/// What a link picks from a list or a map. `None` for the call.
fn key_of(context: &mut EvalContext, link: &Expr) -> RhaiResult<Option<Dynamic>> {
    Ok(match link {
        Expr::Index(pair, ..) => Some(context.eval_expression_tree(&(&pair.rhs).into())?),
        Expr::Dot(pair, ..) if let Expr::Property(property, _) = &pair.rhs => Some(property.2.clone().into()),
        _ => None,
    })
}

/// A copy of the function that the links lead to, if it is one. Calling that needs nothing to be lent.
fn called_pointer(context: &mut EvalContext, cell: &Dynamic, links: &[Expression]) -> RhaiResult<Option<Dynamic>> {
    fn pick(value: &mut Dynamic, keys: &[Dynamic]) -> Option<Dynamic> {
        match keys.split_first() {
            Some((key, rest)) => with_item(value, key, |item| pick(item, rest))?,
            None => value.is_fnptr().then(|| value.flatten_clone()),
        }
    }
    let Some((last, path)) = links.split_last() else { return Ok(None) };
    if !matches!(&**last, Expr::Dot(pair, ..) if matches!(&pair.rhs, Expr::MethodCall(call, _) if call.name == "call"))
    {
        return Ok(None);
    }
    let keys = path.iter().filter_map(|link| key_of(context, link).transpose()).collect::<RhaiResult<Vec<_>>>()?;
    Ok(pick(&mut cell.clone(), &keys))
}

/// Returns whether it was not shared already.
fn share(value: &mut Dynamic) -> bool {
    let plain = !value.is_shared();
    *value = value.take().into_shared();
    plain
}

fn address(cell: &Dynamic) -> Option<*const Dynamic> {
    cell.read_lock::<Dynamic>().filter(|_| cell.is_shared()).map(|content| std::ptr::from_ref(&*content))
}

/// Runs `f` on the item of a list or map that `key` picks, if there is one.
fn with_item<T>(container: &mut Dynamic, key: &Dynamic, f: impl FnOnce(&mut Dynamic) -> T) -> Option<T> {
    if let Ok(index) = key.as_int() {
        let mut list = container.as_array_mut().ok()?;
        let index = if index < 0 { index + list.len() as i64 } else { index };
        return list.get_mut(usize::try_from(index).ok()?).map(f);
    }
    container.as_map_mut().ok()?.get_mut(key.as_immutable_string_ref().ok()?.as_str()).map(f)
}

/// Makes the lent item plain again, wherever in its container the method has moved it to.
fn take_back(container: &mut Dynamic, key: &Dynamic, lent: Dynamic) {
    let lent_address = address(&lent);
    drop(lent);
    let settle = |item: &mut Dynamic| {
        let found = item.is_shared() && address(item) == lent_address;
        if found {
            *item = item.take().flatten();
        }
        found
    };
    if with_item(container, key, settle) == Some(true) {
        return;
    }
    if let Ok(mut list) = container.as_array_mut() {
        return list.iter_mut().for_each(|item| _ = settle(item));
    }
    if let Ok(mut map) = container.as_map_mut() {
        map.values_mut().for_each(|item| _ = settle(item));
    }
}

impl Lender<'_> {
    fn apply(&self, context: &mut EvalContext, receiver: &Dynamic, code: &Expr) -> RhaiResult {
        self.receiver.set(receiver.clone());
        context.eval_expression_tree(&code.into())
    }

    /// `cell` is shared.
    fn follow(&self, context: &mut EvalContext, mut cell: Dynamic, links: &[Expression]) -> RhaiResult {
        let (link, rest) = (&*links[0], &links[1..]);
        let Some(key) = key_of(context, link)? else { return self.call(context, cell, link) };
        let Some((newly_shared, item)) = with_item(&mut cell, &key, |item| (share(item), item.clone())) else {
            return self.follow_getter(context, &cell, link, rest);
        };
        let result = self.follow(context, item.clone(), rest);
        if newly_shared {
            take_back(&mut cell, &key, item);
        }
        result
    }

    /// A link through something that is not a list or a map gives a copy, which is assigned back
    /// if the method changed it. A missing item comes this way too, for Rhai's own error.
    fn follow_getter(&self, context: &mut EvalContext, cell: &Dynamic, link: &Expr, rest: &[Expression]) -> RhaiResult {
        let mut copy = self.apply(context, cell, link)?.flatten().into_shared();
        let before = content_digest(&mut copy, &Default::default());
        let result = self.follow(context, copy.clone(), rest)?;
        if content_digest(&mut copy, &Default::default()) != before {
            let position = link.position();
            let sides =
                BinaryExpr { lhs: link.clone(), rhs: Expr::DynamicConstant(Box::new(copy.flatten()), position) };
            let assign = Stmt::Assignment(Box::new((OpAssignment::new_assignment(position), sides)));
            drop(self.apply(context, cell, &Expr::Stmt(Box::new(StmtBlock::new([assign], position, position))))?);
        }
        Ok(result)
    }

    fn call(&self, context: &mut EvalContext, mut cell: Dynamic, call: &Expr) -> RhaiResult {
        if cell.is_fnptr() {
            return self.apply(context, &cell.flatten_clone().into_shared(), call);
        }
        let holds_closures = || cell.as_map_ref().is_ok_and(|map| map.values().any(Dynamic::is_fnptr));
        if !self.iterates || !(cell.is_array() || cell.is_map()) || holds_closures() {
            return self.apply(context, &cell, call);
        }
        // `birds.map(...)` does lock its list. It works on one that nothing else can reach, while
        // the variable shows the list as it was and refuses changes, which would be lost.
        let mut working = cell.flatten_clone().into_shared();
        if cell.is_read_only() {
            let result = self.apply(context, &working, call)?;
            if content_digest(&mut working, &Default::default()) != content_digest(&mut cell, &Default::default()) {
                let name = variable_name(call);
                return Err(EvalAltResult::ErrorAssignmentToConstant(name, call.start_position()).into());
            }
            return Ok(result);
        }
        let set = |cell: &mut Dynamic, change: &mut dyn FnMut(Dynamic) -> Dynamic| {
            if let Some(mut content) = cell.write_lock::<Dynamic>() {
                *content = change(content.take());
            }
        };
        set(&mut cell, &mut Dynamic::into_read_only);
        let result = self.apply(context, &working, call);
        set(&mut cell, &mut |_| working.take().flatten());
        result
    }
}

fn variable_name(link: &Expr) -> String {
    match link {
        Expr::Dot(pair, ..) if let Expr::Variable(parts, ..) = &pair.lhs => parts.1.to_string(),
        _ => String::new(),
    }
}
