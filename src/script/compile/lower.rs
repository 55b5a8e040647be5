//! Rewrites one file's tree so that each name points at what it means.

use super::chain::keep_apart;
use super::fingerprint::{Detail, fingerprint};
use super::switch::match_by_value;
use super::tree::{Node, block, body, closure_name, native_call, variable};
use super::unit::Names;
use super::{Builtins, CLOSURE_PREFIX, Definition, FunctionKeys, Slot};
use crate::digest::digest;
use crate::script::run::{Lookup, Mark};
use crate::suggest::did_you_mean;
use foldhash::{HashMap, HashSet};
use rhai::{Expr, ImmutableString, Namespace, Position, ScriptFuncDef, Stmt, StmtBlock};
use std::mem::{replace, take};
use std::rc::Rc;

#[derive(Default)]
pub struct Lowered {
    pub definitions: Vec<Definition>,
    pub function_fingerprints: HashMap<ImmutableString, u64>,
    pub assigned_to: HashMap<Position, ImmutableString>,
    pub variable_names: HashSet<ImmutableString>,
    /// The first fault found.
    pub error: Option<(String, Position)>,
}

pub struct Lowerer<'a> {
    pub(super) all_names: &'a [Names],
    pub(super) builtins: &'a Builtins,
    pub(super) map_keys: &'a HashSet<ImmutableString>,
    pub(super) function_keys: &'a FunctionKeys,
    closure_ids: &'a HashMap<String, u64>,
    /// The name of every variable that a closure captures.
    pub captured: HashSet<ImmutableString>,
    /// By the parser's name for them.
    pub closures: HashMap<String, ScriptFuncDef>,
    /// The top-level variables whose `let` has been passed.
    pub defined: HashSet<Slot>,
    pub out: Lowered,
    pub(super) file: usize,
    pub(super) locals: Vec<ImmutableString>,
    loop_depth: usize,
    /// Whether the function or the top-level statement has a loop, so far.
    has_loop: bool,
    in_function: bool,
    /// Whether the sketch has a method or a closure, to which part of a variable can be lent.
    may_lend: bool,
}

impl<'a> Lowerer<'a> {
    pub fn new(
        all_names: &'a [Names],
        builtins: &'a Builtins,
        map_keys: &'a HashSet<ImmutableString>,
        function_keys: &'a FunctionKeys,
        closure_ids: &'a HashMap<String, u64>,
    ) -> Self {
        let (closures, defined, out, locals) = Default::default();
        let mut functions = all_names.iter().flat_map(|names| names.functions.values().flatten());
        Self {
            all_names,
            builtins,
            map_keys,
            function_keys,
            closure_ids,
            captured: HashSet::default(),
            closures,
            defined,
            out,
            file: 0,
            locals,
            loop_depth: 0,
            has_loop: false,
            in_function: false,
            may_lend: !closure_ids.is_empty() || functions.any(|(_, function)| function.uses_this),
        }
    }

    pub(super) fn names(&self) -> &'a Names {
        &self.all_names[self.file]
    }

    pub(super) fn fail(&mut self, message: String, position: Position) {
        self.out.error.get_or_insert((message, position));
    }

    /// Returns whether it has a loop.
    pub fn top_level(&mut self, file: usize, code: &mut Expr) -> bool {
        self.file = file;
        self.expr(code);
        take(&mut self.has_loop)
    }

    pub fn function(&mut self, file: usize, mut function: ScriptFuncDef) {
        self.file = file;
        function.name = self.names().link(&function.name);
        self.define(function, 0);
    }

    fn define(&mut self, mut function: ScriptFuncDef, captures: usize) {
        let outer = (
            replace(&mut self.locals, function.params.to_vec()),
            take(&mut self.loop_depth),
            replace(&mut self.in_function, true),
            take(&mut self.has_loop),
        );
        self.out.variable_names.extend(function.params.iter().cloned());
        let key: ImmutableString =
            format!("{}/{}/{:?}", function.name, function.params.len(), function.this_type).into();
        let params = digest(&function.params);
        let body = body(&mut function);
        self.block(body);
        self.out
            .function_fingerprints
            .insert(key.clone(), digest((params, fingerprint(Node::Block(body), Detail::Exact))));
        self.mark(body, key.clone(), body.position());
        self.out.definitions.push(Definition { function: Rc::new(function), key, captures, has_loop: self.has_loop });
        (self.locals, self.loop_depth, self.in_function, self.has_loop) = outer;
    }

    /// Starts a function's or a loop's body with a check-in, where it can be watched and stopped.
    fn mark(&self, body: &mut StmtBlock, name: ImmutableString, position: Position) {
        let lookup = Lookup::Mark(Mark::new(position, self.loop_depth));
        body.statements_mut().insert(0, Stmt::Expr(Box::new(variable(name, lookup.index(), position))));
    }

    fn declare(&mut self, name: &ImmutableString) {
        self.locals.push(name.clone());
        self.out.variable_names.insert(name.clone());
    }

    fn node(&mut self, node: Node) {
        match node {
            Node::Stmt(stmt) => self.stmt(stmt),
            Node::Expr(expr) => self.expr(expr),
            Node::Block(block) => self.block(block),
        }
    }

    pub(super) fn children(&mut self, node: Node) {
        node.for_each_child(&mut |child| self.node(child));
    }

    fn block(&mut self, block: &mut StmtBlock) {
        self.block_with(&[], block);
    }

    fn block_with(&mut self, names: &[&ImmutableString], block: &mut StmtBlock) {
        let outer = self.locals.len();
        names.iter().for_each(|name| self.declare(name));
        self.children(Node::Block(block));
        self.locals.truncate(outer);
    }

    fn loop_body(&mut self, names: &[&ImmutableString], body: &mut StmtBlock, position: Position) {
        (self.loop_depth, self.has_loop) = (self.loop_depth + 1, true);
        self.block_with(names, body);
        self.mark(body, ImmutableString::new(), position);
        self.loop_depth -= 1;
    }

    fn stmt(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Var(parts, ..) => {
                let (name, value) = (&parts.0.name.clone(), &mut parts.1);
                if let Expr::FnCall(_, position) = value {
                    self.out.assigned_to.insert(*position, name.clone());
                }
                self.expr(value);
                self.declare(name);
            }
            Stmt::For(parts, position) => {
                let (item, counter, flow) = &mut **parts;
                self.expr(&mut flow.expr);
                let names: Vec<_> = counter.iter().chain([&*item]).map(|ident| &ident.name).collect();
                self.loop_body(&names, &mut flow.body, *position);
            }
            Stmt::While(flow, position) | Stmt::Do(flow, _, position) => {
                self.expr(&mut flow.expr);
                self.loop_body(&[], &mut flow.body, *position);
            }
            Stmt::TryCatch(flow, _) => {
                self.block(&mut flow.body);
                match &flow.expr {
                    Expr::Variable(caught, ..) => self.block_with(&[&caught.1], &mut flow.branch),
                    _ => self.block(&mut flow.branch),
                }
            }
            Stmt::Assignment(parts) => {
                self.expr(&mut parts.1.rhs);
                self.place(&mut parts.1.lhs);
            }
            Stmt::FnCall(call, position) => {
                *stmt = Stmt::Expr(Box::new(Expr::FnCall(call.clone(), *position)));
                self.stmt(stmt);
            }
            Stmt::Switch(..) => {
                self.children(Node::Stmt(stmt));
                match_by_value(stmt);
            }
            Stmt::Import(_, position) | Stmt::Export(_, position) => *stmt = Stmt::Noop(*position),
            _ => self.children(Node::Stmt(stmt)),
        }
    }

    /// Lowers the variable that an assignment starts from.
    pub(super) fn assignable(&mut self, root: &mut Expr) {
        let Expr::Variable(parts, _, position) = root else { return self.passing_expr(root) };
        let (name, position) = (parts.1.clone(), *position);
        self.passing_expr(root);
        if !matches!(root, Expr::Variable(..)) {
            let cure = if name == "width" || name == "height" {
                "Use `size(w, h)`."
            } else {
                "Make a variable of your own with `let`."
            };
            self.fail(format!("`{name}` is built in and cannot be changed\n{cure}"), position);
        }
    }

    /// For a value that may be kept.
    pub(super) fn expr(&mut self, expr: &mut Expr) {
        self.passing_expr(expr);
        if self.in_function && self.may_lend {
            keep_apart(expr);
        }
    }

    /// For a value that is only looked at.
    pub(super) fn passing_expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Variable(parts, _, position) => {
                if let Some(meaning) = self.resolve(&parts.2, &parts.1, *position) {
                    *expr = meaning;
                }
            }
            Expr::FnCall(..) => self.function_call(expr),
            Expr::Dot(..) | Expr::Index(..) => self.chain(expr),
            Expr::DynamicConstant(..) => self.closure(expr, &[], 0),
            // A closure that captures is parsed as: share the variables, then curry a pointer with them.
            Expr::Stmt(inner) if matches!(inner.statements(), [Stmt::Share(_), _]) => self.capturing_closure(expr),
            _ => self.children(Node::Expr(expr)),
        }
    }

    /// `None` leaves the name to Rhai: it is a local, or an error if that line ever runs.
    fn resolve(&mut self, namespace: &Namespace, name: &ImmutableString, position: Position) -> Option<Expr> {
        let global = |slot: &Slot| variable(name.clone(), Lookup::Global(*slot).index(), position);
        if !namespace.is_empty() {
            let names = self.imported(namespace)?;
            let visible = if std::ptr::eq(names, self.names()) { &names.globals } else { &names.exports };
            if !visible.contains_key(name) {
                let guess = did_you_mean(name, visible.keys().map(ImmutableString::as_str));
                let cure = guess.unwrap_or_else(|| format!("In that file, write `export let {name} = ...`."));
                self.fail(format!("`{namespace}` has no exported variable called `{name}`\n{cure}"), position);
            }
            return visible.get(name).map(global);
        }
        if self.locals.contains(name) {
            return None;
        }
        let builtin = self.builtins.variables.get(name.as_str());
        // In `let width = width / 2`, the second one is still the built-in.
        let in_force = |slot: &&Slot| builtin.is_none() || self.in_function || self.defined.contains(slot);
        if let Some(slot) = self.names().globals.get(name).filter(in_force) {
            Some(global(slot))
        } else if let Some(value) = self.builtins.constants.get(name.as_str()) {
            Some(Expr::from_dynamic(value.clone(), position))
        } else if let Some(declaration) = builtin {
            Some(native_call(&declaration.engine_name(), [], position))
        } else {
            self.function_pointer(name, position)
        }
    }

    pub(super) fn function_pointer(&self, name: &ImmutableString, position: Position) -> Option<Expr> {
        self.names().functions.contains_key(name).then(|| variable(self.names().link(name), 0, position))
    }

    /// The file that `shapes::` or `global::` stands for.
    pub(super) fn imported(&mut self, namespace: &Namespace) -> Option<&'a Names> {
        let mut names = self.names();
        for part in &namespace.path {
            match names.imports.iter().rfind(|import| import.alias == part.name) {
                Some(import) => names = &self.all_names[import.unit],
                None if part.name == "global" => {}
                None => {
                    let name = &part.name;
                    self.fail(
                        format!("nothing is imported as `{name}`\nAdd this at the top: import \"{name}\" as {name};"),
                        part.pos,
                    );
                    return None;
                }
            }
        }
        Some(names)
    }

    /// Top-level and built-in names are not captured: a kept closure must see the current ones.
    fn capturing_closure(&mut self, expr: &mut Expr) {
        let position = expr.position();
        let Expr::Stmt(inner) = expr else { return };
        let [Stmt::Share(mut shared), Stmt::Expr(mut curry)] = [0, 1].map(|index| inner.statements_mut()[index].take())
        else {
            return;
        };
        let Expr::FnCall(call, _) = &mut *curry else { return };
        let outside: Vec<_> =
            shared.iter().map(|(ident, _)| ident.name.clone()).filter(|name| !self.locals.contains(name)).collect();
        shared.retain(|(ident, _)| !outside.contains(&ident.name));
        call.args.retain(|arg| !matches!(arg, Expr::Variable(parts, ..) if outside.contains(&parts.1)));
        self.closure(&mut call.args[0], &outside, shared.len());
        *expr = if shared.is_empty() {
            call.args[0].take()
        } else {
            block([Stmt::Share(shared), Stmt::Expr(curry)], position)
        };
    }

    /// Replaces a pointer to a closure with its lasting name, which finds the code when it is called.
    fn closure(&mut self, pointer: &mut Expr, uncaptured: &[ImmutableString], captures: usize) {
        let Expr::DynamicConstant(constant, position) = pointer else { return };
        let Some(parsed_name) = closure_name(constant) else { return };
        let (Some(closure), Some(id)) = (self.closures.get(&parsed_name), self.closure_ids.get(&parsed_name)) else {
            return;
        };
        let mut closure = closure.clone();
        // The captured names come first, and one of them can be repeated as a true parameter.
        for name in uncaptured {
            if let Some(index) = closure.params.iter().position(|param| param == name) {
                closure.params.remove(index);
            }
        }
        // A kept closure holds its captures in this order, so other parameters make it another closure.
        closure.name = format!("{CLOSURE_PREFIX}{:016x}", digest((id, &closure.params))).into();
        *pointer = variable(closure.name.clone(), 0, *position);
        self.define(closure, captures);
    }
}
