//! Joins a sketch's lowered files into one program.

use super::fingerprint::{Detail, fingerprint};
use super::identity::Likeness;
use super::lower::{Lowered, Lowerer};
use super::program::SizeCall;
use super::tree::{Node, block, body, closure_name};
use super::unit::{Code, Names, Units};
use super::{Builtins, FunctionKeys, Program, Statement};
use crate::digest::digest;
use crate::script::Diagnostic;
use crate::script::bind::number;
use crate::script::diagnostic::MOST_WARNINGS;
use crate::script::run::Deepening;
use foldhash::{HashMap, HashSet};
use rhai::{ASTFlags, Expr, Module, ScriptFuncDef, Stmt};
use std::mem::take;
use std::rc::Rc;

pub fn link(units: Units, builtins: &Builtins, previous: &Program) -> Result<Program, Diagnostic> {
    let Units { sources, names, mut code, map_keys, captured, .. } = units;

    let findings = super::lint::lint(&mut code, &names, builtins).into_iter().take(MOST_WARNINGS);
    let warnings = findings.map(|(text, position)| Diagnostic::new(&text, sources.locate(position))).collect();

    let function_keys = previous.function_keys.widened_by(&mut code, &names, &map_keys);
    let deepening = deepening(&mut code, &function_keys);

    let mut closures = Vec::new();
    for (names, code) in names.iter().zip(&mut code) {
        find_closures(names, code, &mut closures);
    }
    let (parsed_names, likenesses): (Vec<_>, Vec<_>) = closures.into_iter().unzip();
    let closure_identities = previous.closure_identities.carried_to(&likenesses);
    let closure_ids: HashMap<String, u64> = parsed_names.into_iter().zip(closure_identities.ids()).collect();

    let mut ordered = Vec::new();
    order_statements(0, &names, &mut code, &mut ordered);
    let size_call = size_call(&ordered, &mut code[0], &names[0]);

    let mut lowerer = Lowerer::new(&names, builtins, &map_keys, &function_keys, &closure_ids);
    lowerer.captured = captured;
    lowerer.closures = code.iter_mut().flat_map(|code| take(&mut code.closures)).collect();
    let (mut statements, mut variables, mut fingerprints) = (Vec::new(), Vec::new(), Vec::new());
    for (file, stmt) in ordered {
        let (position, constant) = (stmt.position(), stmt.options().contains(ASTFlags::CONSTANT));
        let (mut code, name) = match stmt {
            Stmt::Var(parts, ..) => (parts.1, Some(parts.0.name)),
            other => (block([other], position), None),
        };
        let has_loop = lowerer.top_level(file, &mut code);
        // Stored pictures depend on this very digest.
        let random_stream = name.as_ref().map(|name| digest((digest((&names[file].key, name)), 0_u64, 0_u64)));
        let defines = name.map(|name| {
            let (slot, key) = (names[file].globals[&name], &names[file].key);
            if lowerer.defined.insert(slot) {
                variables.push((slot, if key.is_empty() { name.to_string() } else { format!("{key}::{name}") }));
            }
            lowerer.out.variable_names.insert(name);
            slot
        });
        fingerprints.push((defines, constant, fingerprint(Node::Expr(&mut code), Detail::Exact)));
        statements.push(Statement { random_stream, file, code, defines, constant, has_loop });
    }
    for (file, code) in code.into_iter().enumerate() {
        code.functions.into_iter().for_each(|function| lowerer.function(file, function));
    }

    let Lowered { mut definitions, function_fingerprints, assigned_to, variable_names, error } = lowerer.out;
    if let Some((message, position)) = error {
        return Err(Diagnostic::new(&message, sources.locate(position)));
    }
    let current: HashSet<_> = definitions.iter().map(|definition| definition.key.clone()).collect();
    let retired = previous
        .definitions
        .iter()
        .filter(|old| old.key.starts_with(super::CLOSURE_PREFIX) && !current.contains(&old.key));
    definitions.extend(retired.take(super::REMEMBERED).cloned());
    let mut module = Module::new();
    definitions.iter().for_each(|definition| _ = module.set_script_fn(definition.function.clone()));
    Ok(Program {
        sources,
        warnings,
        statements,
        functions: Rc::new(module),
        variables,
        names,
        statements_fingerprint: digest(fingerprints),
        function_fingerprints,
        definitions,
        slots: 0,
        is_preview: false,
        params: Default::default(),
        closure_identities,
        assigned_to,
        variable_names,
        map_keys,
        function_keys,
        deepening,
        size_call,
    })
}

/// A file's top level runs once: where it is first imported or, for an import inside a block or
/// function, before the top level of the file that imports it.
fn order_statements(file: usize, names: &[Names], code: &mut [Code], ordered: &mut Vec<(usize, Stmt)>) {
    if std::mem::replace(&mut code[file].ordered, true) {
        return;
    }
    let statements = take(&mut code[file].statements);
    let is_import_at = |stmt: &Stmt, position| matches!(stmt, Stmt::Import(_, at) if *at == position);
    for import in &names[file].imports {
        if !statements.iter().any(|stmt| is_import_at(stmt, import.position)) {
            order_statements(import.unit, names, code, ordered);
        }
    }
    for stmt in statements {
        match names[file].imports.iter().find(|import| is_import_at(&stmt, import.position)) {
            Some(import) => order_statements(import.unit, names, code, ordered),
            None => ordered.push((file, stmt)),
        }
    }
}

fn deepening(code: &mut [Code], function_keys: &FunctionKeys) -> Deepening {
    let mut moves = !matches!(function_keys, FunctionKeys::None);
    for code in code {
        code.walk(&mut |node| moves |= node.call().is_some_and(|call| Deepening::MOVERS.contains(&call.name.as_str())));
    }
    if moves { Deepening::ByMoving } else { Deepening::ByCopying }
}

/// The first `size(w, h)` that is a statement of the top level, or of `setup`.
fn size_call(top_level: &[(usize, Stmt)], sketch: &mut Code, names: &Names) -> Option<SizeCall> {
    let side = |expr: &Expr| number(&expr.get_literal_value(None)?).map(|side| side.round() as f32);
    let as_size_call = |stmt: &Stmt| {
        let Stmt::Expr(expr) = stmt else { return None };
        let Expr::FnCall(call, _) = &**expr else { return None };
        let ("size", [width, height]) = (call.name.as_str(), &call.args[..]) else { return None };
        Some(SizeCall { literal: side(width).zip(side(height)).map(Into::into) })
    };
    let setup = sketch.functions.iter_mut().find(|function| function.name == "setup" && function.params.is_empty());
    let in_setup = setup.map_or(&[][..], |setup| body(setup).statements());
    let found = top_level.iter().map(|(_, stmt)| stmt).chain(in_setup).find_map(as_size_call);
    found.filter(|_| names.function("size", 2).is_none())
}

/// Lists closures in the order written, grouped by the function that they are in.
fn find_closures(names: &Names, code: &mut Code, found: &mut Vec<(String, Likeness)>) {
    fn within(node: Node, group: u64, closures: &HashMap<String, ScriptFuncDef>, found: &mut Vec<(String, Likeness)>) {
        node.walk(&mut |node| {
            if let Node::Expr(Expr::DynamicConstant(constant, _)) = node
                && let Some(name) = closure_name(constant)
                && let Some(mut closure) = closures.get(&name).cloned()
            {
                let body = body(&mut closure);
                let [shape, exact] =
                    [Detail::Shape, Detail::Exact].map(|detail| fingerprint(Node::Block(body), detail));
                found.push((name, Likeness { group, shape, exact }));
                within(Node::Block(body), group, closures, found);
            }
        });
    }
    for stmt in &mut code.statements {
        within(Node::Stmt(stmt), digest(&names.key), &code.closures, found);
    }
    for function in &mut code.functions {
        let group = digest((&names.key, &function.name));
        within(Node::Block(body(function)), group, &code.closures, found);
    }
}
