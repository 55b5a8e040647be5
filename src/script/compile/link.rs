//! Joins a sketch's lowered files into one program.

use super::fingerprint::{Detail, fingerprint};
use super::identity::Likeness;
use super::lower::{Lowered, Lowerer};
use super::tree::{Node, block, body, closure_name};
use super::unit::{Code, Names, Units};
use super::{Builtins, Program, Statement};
use crate::digest::digest;
use crate::script::Diagnostic;
use crate::script::diagnostic::MOST_WARNINGS;
use foldhash::{HashMap, HashSet};
use rhai::{ASTFlags, Expr, Module, ScriptFuncDef, Stmt};
use std::mem::{discriminant, take};
use std::rc::Rc;

pub fn link(units: Units, builtins: &Builtins, previous: &Program) -> Result<Program, Diagnostic> {
    let Units { sources, names, mut code, map_keys, .. } = units;

    let findings = super::lint::lint(&mut code, &names, builtins).into_iter().take(MOST_WARNINGS);
    let warnings = findings.map(|(text, position)| Diagnostic::new(&text, sources.locate(position))).collect();

    let mut closures = Vec::new();
    for (names, code) in names.iter().zip(&mut code) {
        find_closures(names, code, &mut closures);
    }
    let (parsed_names, likenesses): (Vec<_>, Vec<_>) = closures.into_iter().unzip();
    let closure_identities = previous.closure_identities.carried_to(&likenesses);
    let closure_ids: HashMap<String, u64> = parsed_names.into_iter().zip(closure_identities.ids()).collect();

    let mut ordered = Vec::new();
    order_statements(0, &names, &mut code, &mut ordered);
    let likenesses: Vec<_> = ordered.iter_mut().map(|(file, stmt)| statement_likeness(&names[*file], stmt)).collect();
    let statement_identities = previous.statement_identities.carried_to(&likenesses);

    let mut lowerer = Lowerer::new(&names, builtins, &map_keys, &closure_ids);
    lowerer.closures = code.iter_mut().flat_map(|code| take(&mut code.closures)).collect();
    let (mut statements, mut variables, mut fingerprints) = (Vec::new(), Vec::new(), Vec::new());
    for ((file, stmt), id) in ordered.into_iter().zip(statement_identities.ids()) {
        let (position, constant) = (stmt.position(), stmt.options().contains(ASTFlags::CONSTANT));
        let (mut code, name) = match stmt {
            Stmt::Var(parts, ..) => (parts.1, Some(parts.0.name)),
            other => (block([other], position), None),
        };
        let has_loop = lowerer.top_level(file, &mut code);
        let defines = name.map(|name| {
            let (slot, key) = (names[file].globals[&name], &names[file].key);
            if lowerer.defined.insert(slot) {
                variables.push((slot, if key.is_empty() { name.to_string() } else { format!("{key}::{name}") }));
            }
            lowerer.out.variable_names.insert(name);
            slot
        });
        fingerprints.push((defines, constant, fingerprint(Node::Expr(&mut code), Detail::Exact)));
        statements.push(Statement { id, file, code, defines, constant, has_loop });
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
        statement_identities,
        closure_identities,
        assigned_to,
        variable_names,
        map_keys,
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

fn statement_likeness(names: &Names, stmt: &mut Stmt) -> Likeness {
    let exact = fingerprint(Node::Stmt(stmt), Detail::Exact);
    match stmt {
        Stmt::Var(parts, ..) => Likeness { group: digest((&names.key, &parts.0.name)), shape: 0, exact },
        _ => Likeness {
            group: digest((&names.key, discriminant(stmt))),
            shape: fingerprint(Node::Stmt(stmt), Detail::Shape),
            exact,
        },
    }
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
