//! Turns a sketch's files into one [`Program`].
//!
//! Rhai parses each file. Its tree is then lowered: top-level variables become slots that every
//! function can reach, imports are linked away, and closures get names that survive edits.

mod calls;
pub mod chain;
mod fingerprint;
mod function_keys;
mod identity;
mod link;
mod lint;
mod lower;
mod program;
mod switch;
mod timed;
pub mod tree;
mod unit;

pub use function_keys::FunctionKeys;
use program::Definition;
pub use program::{Program, Slot, Statement};
pub use timed::Timed;
pub use unit::FILE_TAG;

use super::api;
use super::bind::{Declaration, Role};
use super::{Diagnostic, Files};
use foldhash::{HashMap, HashSet};
use rhai::{Dynamic, ImmutableString, Position};
use std::path::Path;

/// Rhai takes any function whose name starts with this for a closure.
pub const CLOSURE_PREFIX: &str = "anon$";
/// How many removed closures are kept in mind.
const REMEMBERED: usize = 10_000;

/// The names that exist before a sketch defines any.
#[derive(Default)]
pub struct Builtins {
    /// With the number of arguments, counting what a method is called on.
    pub functions: HashSet<(String, usize)>,
    /// Those of `functions` that can be written `value.name()`.
    methods: HashSet<(String, usize)>,
    pub variables: HashMap<&'static str, &'static Declaration>,
    places: HashMap<&'static str, &'static Declaration>,
    constants: HashMap<&'static str, Dynamic>,
}

impl Builtins {
    /// `engine` must have Rhai's own functions and the host's, and none of ours yet.
    pub fn new(engine: &rhai::Engine, context: &mut super::Context) -> Self {
        let signature = |info: rhai::FuncInfo| Some((info.metadata.name.to_string(), info.metadata.num_params));
        let standard: HashSet<_> = engine.collect_fn_metadata(None, signature, true).into_iter().collect();
        let mut builtins = Self { functions: standard.clone(), methods: standard, ..Self::default() };
        for declaration in api::declarations() {
            let signatures = || declaration.arities().map(|arity| (declaration.name.to_owned(), arity));
            match declaration.role {
                Role::Function => builtins.functions.extend(signatures()),
                Role::Method => {
                    builtins.functions.extend(signatures());
                    builtins.methods.extend(signatures());
                }
                Role::Variable => drop(builtins.variables.insert(declaration.name, declaration)),
                Role::Constant => {
                    builtins.variables.insert(declaration.name, declaration);
                    builtins
                        .constants
                        .extend(declaration.run_boxed(context, &mut []).map(|value| (declaration.name, value)));
                }
                Role::Place => drop(builtins.places.insert(declaration.name, declaration)),
                Role::Getter | Role::Setter | Role::IndexGetter | Role::IndexSetter | Role::Operator => {}
            }
        }
        builtins
    }
}

/// Lasts as long as the sketch, so that a variable has the same slot in every version.
pub struct Compiler {
    pub builtins: Builtins,
    slots: HashMap<(String, ImmutableString), Slot>,
}

impl Compiler {
    pub fn new(builtins: Builtins) -> Self {
        Self { builtins, slots: HashMap::default() }
    }

    fn slot(&mut self, file: &str, name: &ImmutableString) -> Slot {
        let next = Slot(self.slots.len());
        *self.slots.entry((file.to_owned(), name.clone())).or_insert(next)
    }

    /// `previous` is the version that this one may take over from.
    pub fn compile(
        &mut self,
        engine: &rhai::Engine,
        files: &mut dyn Files,
        path: &Path,
        previous: &Program,
    ) -> Result<Program, Diagnostic> {
        let mut units = unit::Units::default();
        self.load(&mut units, engine, files, path, Position::NONE)?;
        Ok(Program { slots: self.slots.len(), ..link::link(units, &self.builtins, previous)? })
    }
}
