use super::FunctionKeys;
use super::identity::Identities;
use super::unit::Names;
use crate::script::params::Params;
use crate::script::run::Deepening;
use crate::script::source::Sources;
use foldhash::{HashMap, HashSet};
use rhai::{Expr, ImmutableString, Module, Position, ScriptFuncDef};
use std::cell::RefCell;
use std::rc::Rc;

/// Where a top-level variable is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub usize);

/// A top-level statement.
#[derive(Clone)]
pub struct Statement {
    /// For a `let` or `const`, the random stream of its variable.
    pub random_stream: Option<u64>,
    pub file: usize,
    pub code: Expr,
    /// For a `let` or `const`, where its value goes.
    pub defines: Option<Slot>,
    pub constant: bool,
    pub has_loop: bool,
}

#[derive(Clone, Copy)]
pub struct SizeCall {
    /// The width and the height, if both are written out.
    pub literal: Option<glam::Vec2>,
}

/// A function or a closure.
#[derive(Clone)]
pub struct Definition {
    pub function: Rc<ScriptFuncDef>,
    /// The name that its entry mark carries.
    pub key: ImmutableString,
    /// How many of its parameters are captured variables.
    pub captures: usize,
    pub has_loop: bool,
}

/// A sketch with all that it imports, ready to run.
#[derive(Clone, Default)]
pub struct Program {
    /// Filled in as it runs.
    pub params: RefCell<Params>,
    pub sources: Sources,
    /// Whether its text is not what its file holds.
    pub is_preview: bool,
    pub warnings: Vec<crate::script::Diagnostic>,
    pub statements: Vec<Statement>,
    pub functions: Rc<Module>,
    /// Each top-level variable, with the name to show for it.
    pub variables: Vec<(Slot, String)>,
    pub(super) names: Vec<Names>,
    pub(super) statements_fingerprint: u64,
    /// By the name that a function's entry mark carries.
    pub(super) function_fingerprints: HashMap<ImmutableString, u64>,
    /// Newest first, with the closures that only values kept from earlier versions can still point to.
    pub definitions: Vec<Definition>,
    /// How many slots there are, in this version and those before.
    pub slots: usize,
    pub(super) closure_identities: Identities,
    /// The local variable that the call at each position is assigned to.
    pub(super) assigned_to: HashMap<Position, ImmutableString>,
    /// Every name that the code gives to a variable, for suggestions.
    pub variable_names: HashSet<ImmutableString>,
    pub map_keys: HashSet<ImmutableString>,
    pub function_keys: FunctionKeys,
    pub deepening: Deepening,
    /// Set if its set-up is sure to call `size`.
    pub size_call: Option<SizeCall>,
}

impl Program {
    /// A function that uses `this` is a method, and never a callback.
    pub fn has_callback(&self, name: &str, arity: usize) -> bool {
        self.names.first().and_then(|sketch| sketch.function(name, arity)).is_some_and(|function| !function.uses_this)
    }

    pub fn is_still(&self) -> bool {
        !self.has_callback("update", 0) && !self.has_callback("draw", 0)
    }

    /// Whether the set-up would do as `other`'s did, given the functions that it entered there.
    pub fn sets_up_as(&self, other: &Self, entered: &HashSet<ImmutableString>) -> bool {
        self.statements_fingerprint == other.statements_fingerprint
            && self.has_callback("setup", 0) == other.has_callback("setup", 0)
            && entered.iter().all(|name| self.function_fingerprints.get(name) == other.function_fingerprints.get(name))
    }

    /// The linked name of the script method that a call at `position` means.
    pub fn method_at(&self, position: Position, name: &str, arity: usize) -> Option<ImmutableString> {
        let (file, _) = self.sources.file_and_line(position)?;
        Some(super::calls::find_method(&self.names, file, name, arity)?.linked.clone())
    }

    /// The name and number of parameters of each function that the sketch defines.
    pub fn signatures(&self) -> impl Iterator<Item = (&str, usize)> {
        let functions = self.names.iter().flat_map(|names| &names.functions);
        functions.flat_map(|(name, overloads)| overloads.iter().map(|(arity, _)| (name.as_str(), *arity)))
    }

    /// A function's name as the sketch wrote it, or where a closure is.
    pub fn label_of(&self, function: &ScriptFuncDef) -> String {
        match function.name.starts_with(super::CLOSURE_PREFIX) {
            true => self.label_at(function.body.start_position(), "closure").replace(", ", " at "),
            false => function.name.split(super::FILE_TAG).take(1).collect(),
        }
    }

    /// A name for the `thing` that is made at `position`, for as long as no top-level variable holds it.
    pub fn label_at(&self, position: Position, thing: &str) -> String {
        let name = self.assigned_to.get(&position).map_or(thing, ImmutableString::as_str);
        match self.sources.file_and_line(position) {
            Some((0, line)) => format!("{name}, line {line}"),
            Some((file, line)) => format!("{name}, {} line {line}", self.names[file].key),
            None => name.to_owned(),
        }
    }
}
