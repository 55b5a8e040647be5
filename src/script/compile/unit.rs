//! Parses a sketch and the files that it imports, and notes what each defines.

use super::tree::{Node, body};
use super::{Compiler, Slot};
use crate::digest::digest;
use crate::script::source::{Files, Sources, real_path};
use crate::script::{Diagnostic, explain};
use foldhash::{HashMap, HashSet};
use rhai::{Expr, ImmutableString, Position, ScriptFuncDef, Stmt};
use std::path::{Path, PathBuf};

/// Parts an imported function's own name from the tag that keeps it apart from other files'.
pub const FILE_TAG: &str = "__in_";
const MAX_FILES: usize = 500;

#[derive(Clone)]
pub struct Function {
    /// Its name in the program, where all files' functions stand together.
    pub linked: ImmutableString,
    pub uses_this: bool,
    pub public: bool,
}

/// The names that one file defines and imports.
#[derive(Clone, Default)]
pub struct Names {
    /// The file's path from the sketch's folder; empty for the sketch itself.
    pub key: String,
    pub functions: HashMap<ImmutableString, Vec<(usize, Function)>>,
    pub globals: HashMap<ImmutableString, Slot>,
    pub exports: HashMap<ImmutableString, Slot>,
    pub imports: Vec<Import>,
}

#[derive(Clone)]
pub struct Import {
    pub alias: ImmutableString,
    pub unit: usize,
    pub position: Position,
}

impl Names {
    pub fn function(&self, name: &str, arity: usize) -> Option<&Function> {
        self.functions.get(name)?.iter().find(|(params, _)| *params == arity).map(|(_, function)| function)
    }

    pub fn link(&self, name: &ImmutableString) -> ImmutableString {
        if self.key.is_empty() { name.clone() } else { format!("{name}{FILE_TAG}{:x}", digest(&self.key)).into() }
    }
}

/// One file's code.
#[derive(Default)]
pub struct Code {
    pub statements: Vec<Stmt>,
    pub functions: Vec<ScriptFuncDef>,
    /// By the parser's name for them.
    pub closures: HashMap<String, ScriptFuncDef>,
    /// Whether its statements have been given their place in the program.
    pub ordered: bool,
}

impl Code {
    pub fn walk(&mut self, f: &mut impl FnMut(&mut Node)) {
        self.statements.iter_mut().for_each(|stmt| Node::Stmt(stmt).walk(f));
        self.functions
            .iter_mut()
            .chain(self.closures.values_mut())
            .for_each(|function| Node::Block(body(function)).walk(f));
    }
}

/// Every file of a sketch, the sketch itself first.
#[derive(Default)]
pub struct Units {
    pub sources: Sources,
    pub names: Vec<Names>,
    pub code: Vec<Code>,
    /// Every key that a map might hold a closure under.
    pub map_keys: HashSet<ImmutableString>,
    /// The name of every variable that a closure captures.
    pub captured: HashSet<ImmutableString>,
    /// Resolved, so that one file is loaded once however it is reached.
    paths: Vec<PathBuf>,
}

/// The sketch that shows a shader file over the whole canvas, if `path` names one.
fn viewer_of(path: &Path) -> Option<String> {
    let ending = path.extension()?.to_str()?.to_lowercase();
    let name = path.file_name().filter(|_| ["frag", "glsl", "fs", "fsh", "wgsl"].contains(&ending.as_str()))?;
    let escaped: String = name.to_string_lossy().chars().map(|c| format!("\\U{:08x}", u32::from(c))).collect();
    Some(format!(
        "fn draw() {{ background(0); with shader {{ rect(0, 0, width, height); }} }}\nlet shader = Shader(\"./{escaped}\");"
    ))
}

impl Compiler {
    /// Returns the number of the file's unit.
    pub(super) fn load(
        &mut self,
        units: &mut Units,
        engine: &rhai::Engine,
        files: &mut dyn Files,
        path: &Path,
        imported_at: Position,
    ) -> Result<usize, Diagnostic> {
        let resolved = real_path(path).and_then(|path| path.canonicalize()).unwrap_or_else(|_| path.to_owned());
        if let Some(unit) = units.paths.iter().position(|known| *known == resolved) {
            return Ok(unit);
        }
        let viewer = viewer_of(path).filter(|_| units.paths.is_empty());
        let bytes = match &viewer {
            Some(viewer) => viewer.as_bytes().into(),
            None => files
                .read(path)
                .map_err(|error| explain::unreadable(path, &error, units.sources.locate(imported_at)))?,
        };
        if units.paths.len() == MAX_FILES {
            let message = format!("a sketch can import at most {MAX_FILES} files\nJoin some of them together.");
            return Err(Diagnostic::new(&message, units.sources.locate(imported_at)));
        }
        let text = units.sources.add(path, &bytes)?;
        let ast = engine.compile(&text).map_err(|error| explain::syntax(&error, &text, &units.sources))?;

        let mut code = Code { statements: ast.statements().to_vec(), ..Code::default() };
        for function in ast.iter_fn_def().map(|function| ScriptFuncDef::clone(function)) {
            if function.name.starts_with(super::CLOSURE_PREFIX) {
                code.closures.insert(function.name.to_string(), function);
            } else {
                code.functions.push(function);
            }
        }
        code.functions.sort_by_key(|function| function.body.start_position());

        let unit = units.paths.len();
        let key = match units.paths.first() {
            None => String::new(),
            Some(sketch) => {
                let folder = sketch.parent().unwrap_or(sketch);
                resolved.strip_prefix(folder).unwrap_or(&resolved).with_extension("").to_string_lossy().into_owned()
            }
        };
        let imports = survey(&mut code, units);
        units.names.push(self.names_in(key, &mut code));
        units.code.push(code);
        units.paths.push(resolved);

        for (target, alias, position) in imports {
            let Expr::StringConstant(mut name, _) = target else {
                let message = "the file to import must be written out\nFor example: import \"shapes\" as shapes;";
                return Err(Diagnostic::new(message, units.sources.locate(position)));
            };
            if !name.to_lowercase().ends_with(".rhai") {
                name += ".rhai";
            }
            let relative: PathBuf = name.replace('\\', "/").into();
            let imported = self.load(units, engine, files, &path.with_file_name("").join(relative), position)?;
            units.names[unit].imports.push(Import { alias, unit: imported, position });
        }
        Ok(unit)
    }

    fn names_in(&mut self, key: String, code: &mut Code) -> Names {
        let mut names = Names { key, ..Names::default() };
        for function in &mut code.functions {
            let mut uses_this = false;
            Node::Block(body(function)).walk(&mut |node| uses_this |= matches!(node, Node::Expr(Expr::ThisPtr(_))));
            let found = Function { linked: names.link(&function.name), uses_this, public: function.access.is_public() };
            names.functions.entry(function.name.clone()).or_default().push((function.params.len(), found));
        }
        for stmt in &code.statements {
            match stmt {
                Stmt::Var(parts, flags, _) => {
                    let name = &parts.0.name;
                    let slot = self.slot(&names.key, name);
                    names.globals.insert(name.clone(), slot);
                    if flags.contains(rhai::ASTFlags::EXPORTED) {
                        names.exports.insert(name.clone(), slot);
                    }
                }
                Stmt::Export(parts, _) => {
                    let (name, alias) = (&parts.0.name, &parts.1.name);
                    let exported = if alias.is_empty() { name } else { alias };
                    names.exports.insert(exported.clone(), self.slot(&names.key, name));
                }
                _ => {}
            }
        }
        names
    }
}

/// Collects map keys and captured names, and returns each import's target, alias and position.
fn survey(code: &mut Code, units: &mut Units) -> Vec<(Expr, ImmutableString, Position)> {
    let Units { map_keys, captured, .. } = units;
    let mut imports = Vec::new();
    code.walk(&mut |node| match node {
        Node::Stmt(Stmt::Import(parts, position)) => imports.push((parts.0.clone(), parts.1.name.clone(), *position)),
        Node::Stmt(Stmt::Assignment(parts)) => Node::Expr(&mut parts.1.lhs).walk(&mut |part| match part {
            Node::Expr(Expr::Property(property, _)) => drop(map_keys.insert(property.2.clone())),
            Node::Expr(Expr::StringConstant(key, _)) => drop(map_keys.insert(key.clone())),
            _ => {}
        }),
        Node::Stmt(Stmt::Share(shared)) => captured.extend(shared.iter().map(|(ident, _)| ident.name.clone())),
        Node::Expr(Expr::Map(parts, _)) => map_keys.extend(parts.1.keys().map(ImmutableString::from)),
        _ => {}
    });
    imports.sort_by_key(|(.., position)| *position);
    imports
}
