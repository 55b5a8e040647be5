//! Decides which function each call means.

use super::chain::only_look_at;
use super::lower::Lowerer;
use super::tree::{Node, block, call_hash, native_call};
use super::unit::{Function, Names};
use crate::script::run::{ALLOCATORS, CLEAR_CANVAS, EITHER_METHOD, Lookup, SIZE_CHECKED, WITHIN, WITHIN_INCLUSIVE};
use crate::suggest::did_you_mean;
use rhai::{ASTFlags, BinaryExpr, Expr, FnCallExpr, FnCallHashes, Position, Stmt};

/// Rhai's evaluator knows these by name.
const KEYWORDS: [&str; 9] =
    ["call", "curry", "Fn", "is_def_var", "is_def_fn", "is_shared", "type_of", "print", "debug"];

/// A file's own method, or else one from a file that it imports, or else any function of its own.
pub fn find_method<'a>(names: &'a [Names], file: usize, name: &str, arity: usize) -> Option<&'a Function> {
    let own = names[file].function(name, arity);
    let imported = names[file].imports.iter().filter_map(|import| names[import.unit].function(name, arity));
    own.into_iter().chain(imported.filter(|function| function.public)).find(|function| function.uses_this).or(own)
}

pub fn is_global(expr: &Expr) -> bool {
    matches!(Lookup::of(expr), Some(Lookup::Global(_)))
}

fn native_hashes(call: &FnCallExpr, arity: usize) -> FnCallHashes {
    let checked = ALLOCATORS.contains(&call.name.as_str());
    FnCallHashes::from_native_only(if checked { call_hash(SIZE_CHECKED, arity) } else { call.hashes.native() })
}

fn point_at(call: &mut FnCallExpr, function: &Function) {
    if call.name != function.linked {
        call.hashes = FnCallHashes::from_hash(call_hash(&function.linked, call.args.len()));
        call.name = function.linked.clone();
        call.namespace = Default::default();
    }
}

/// `x in range`, if the range is written out.
pub(super) fn range_test(range: &mut Expr, x: &mut Expr, position: Position) -> Option<Expr> {
    let Expr::FnCall(range, _) = range else { return None };
    let (name, low, high) = match (range.name.as_str(), range.args.as_mut_slice()) {
        ("..", [low, high]) => (WITHIN, low, high),
        ("..=", [low, high]) => (WITHIN_INCLUSIVE, low, high),
        _ => return None,
    };
    // An end that is left out, as in `..5`, is Rhai's to fill in.
    let is_open = matches!(low, Expr::Unit(_)) || matches!(high, Expr::Unit(_));
    (!is_open).then(|| native_call(name, [low.take(), high.take(), x.take()], position))
}

impl Lowerer<'_> {
    pub(super) fn function_call(&mut self, expr: &mut Expr) {
        self.children(Node::Expr(expr));
        let Expr::FnCall(call, position) = expr else { return };
        let (position, arity) = (*position, call.args.len());
        if let ("contains", [range, x]) = (call.name.as_str(), call.args.as_mut_slice())
            && self.names().function("contains", 2).is_none()
            && let Some(test) = range_test(range, x, position)
        {
            *expr = test;
            return;
        }
        if call.is_operator_call() {
            // Only `+` can give a list or a map.
            if call.name != "+" {
                call.args.iter_mut().for_each(only_look_at);
            }
            return;
        }
        if call.is_qualified() {
            return self.imported_call(call, position);
        }
        let is_builtin = || self.builtins.functions.contains(&(call.name.to_string(), arity));
        if let Some(function) =
            self.names().function(&call.name, arity).filter(|function| !(function.uses_this && is_builtin()))
        {
            return point_at(call, function);
        }
        match (call.name.as_str(), call.args.as_mut_slice()) {
            ("Fn", [Expr::StringConstant(name, _)]) if !self.names().key.is_empty() => {
                if let Some(pointer) = self.function_pointer(name, position) {
                    *expr = pointer;
                }
            }
            // These two would pass a global's cell itself, where any other call passes a copy.
            ("call" | "curry", args) => {
                for arg in args.iter_mut().filter(|arg| is_global(arg)) {
                    *arg = block([Stmt::Expr(Box::new(arg.take()))], position);
                }
            }
            (name, _) if KEYWORDS.contains(&name) => {}
            _ => {
                call.hashes = match (call.name.as_str(), arity) {
                    ("clear", 1) => FnCallHashes::from_native_only(call_hash(CLEAR_CANVAS, 1)),
                    _ => native_hashes(call, arity),
                };
                let is_method = self.builtins.methods.contains(&(call.name.to_string(), arity));
                call.args.iter_mut().take(if is_method { 1 } else { arity }).for_each(only_look_at);
                // `push(list, 1)` must change a global as it would a local, and `len(list)` must not copy it.
                if is_method && call.args.first().is_some_and(is_global) {
                    let lhs = call.args.remove(0);
                    let rhs = Expr::MethodCall(call.clone(), position);
                    *expr = Expr::Dot(Box::new(BinaryExpr { lhs, rhs }), ASTFlags::empty(), position);
                    self.unlock(expr);
                }
            }
        }
    }

    fn imported_call(&mut self, call: &mut FnCallExpr, position: Position) {
        let Some(names) = self.imported(&call.namespace) else { return };
        let (namespace, name, given) = (&call.namespace, &call.name, call.args.len());
        let fault = match (names.function(name, given), names.functions.get(name)) {
            (Some(function), _) if function.public => {
                point_at(call, function);
                call.namespace = Default::default();
                return;
            }
            (Some(_), _) => format!("`{namespace}::{name}` is private\nIn that file, remove the word `private`."),
            (None, Some(overloads)) => crate::script::explain::wrong_count(name, overloads[0].0, given),
            (None, None) => {
                let guess = did_you_mean(name, names.functions.keys().map(|name| name.as_str()));
                format!(
                    "`{namespace}` has no function called `{name}`\n{}",
                    guess.as_deref().unwrap_or("Check the name in that file.")
                )
            }
        };
        self.fail(fault, position);
    }

    /// A built-in type's method wins over a script function of the same name.
    pub(super) fn method_call(&self, call: &mut FnCallExpr) {
        if KEYWORDS.contains(&call.name.as_str()) {
            return;
        }
        let arity = call.args.len();
        let is_builtin = self.builtins.methods.contains(&(call.name.to_string(), arity + 1));
        call.hashes = match find_method(self.all_names, self.file, &call.name, arity) {
            Some(function) if !is_builtin => {
                FnCallHashes::from_script_and_native(call_hash(&function.linked, arity), call.hashes.native())
            }
            Some(function) if function.uses_this => FnCallHashes::from_native_only(call_hash(EITHER_METHOD, arity + 1)),
            _ => native_hashes(call, arity + 1),
        };
    }

    /// Whether calling this method can run a script function, other than one passed to it.
    pub(super) fn may_be_scripted(&self, call: &FnCallExpr) -> bool {
        let uses_this = || {
            find_method(self.all_names, self.file, &call.name, call.args.len())
                .is_some_and(|function| function.uses_this)
        };
        let is_in_a_map = self.map_keys.contains(&call.name) || self.function_keys.contains(&call.name);
        !call.hashes.is_native_only() || uses_this() || call.name == "call" || is_in_a_map
    }
}
