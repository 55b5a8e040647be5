//! A program's functions and top-level statements, each with its plan and its code once it has them.

use super::emit::Job;
use super::plan::{Plan, Summary, Table, translate};
use super::support::Code;
use crate::script::Program;
use crate::script::compile::FILE_TAG;
use crate::script::compile::tree::body;
use crate::script::run::Mark;
use foldhash::{HashMap, HashSet};
use rhai::{Dynamic, Expr, ImmutableString, Position, ScriptFuncDef};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UnitId(usize);

enum Source {
    Function(Rc<ScriptFuncDef>),
    Statement(usize),
}

pub struct Unit {
    source: Source,
    /// The name that its entry mark carries.
    pub key: ImmutableString,
    /// How many of its parameters are a closure's captures.
    pub captures: usize,
    pub has_loop: bool,
    plan: OnceCell<Option<Plan>>,
    pub changes_this: Cell<Option<bool>>,
    pub summary: OnceCell<Summary>,
    /// `None` inside if it cannot be compiled.
    pub code: OnceCell<Option<Code>>,
    pub interpreted_calls: Cell<usize>,
    /// While it is being compiled.
    pub job: Cell<Option<Job>>,
    /// Frames that no call is using. They keep their boxes, so the next call allocates nothing.
    pub spare_frames: RefCell<Vec<Box<[Dynamic]>>>,
}

impl Unit {
    pub fn function(&self) -> Option<&ScriptFuncDef> {
        if let Source::Function(function) = &self.source { Some(function) } else { None }
    }

    pub fn mark(&self) -> Mark {
        Mark::new(self.function().map_or(Position::NONE, |function| function.body.start_position()), 0)
    }

    pub fn arity(&self) -> usize {
        self.function().map_or(0, |function| function.params.len())
    }
}

pub struct Units {
    pub program: Weak<Program>,
    /// One more than the last slot of any global.
    pub slots: usize,
    table: Rc<Table>,
    /// The statements come first.
    all: Vec<Unit>,
    by_key: HashMap<ImmutableString, UnitId>,
    by_name: HashMap<ImmutableString, Vec<UnitId>>,
    /// The names of the methods that are for one type only, as in `fn int.double()`.
    typed_methods: HashSet<ImmutableString>,
}

impl std::ops::Index<UnitId> for Units {
    type Output = Unit;

    fn index(&self, id: UnitId) -> &Unit {
        &self.all[id.0]
    }
}

impl Units {
    pub fn new(program: &Rc<Program>, table: Rc<Table>) -> Self {
        let unit = |source, key, captures, has_loop| {
            let (plan, changes_this, summary, code, interpreted_calls, job, spare_frames) = Default::default();
            Unit {
                source,
                key,
                captures,
                has_loop,
                plan,
                changes_this,
                summary,
                code,
                interpreted_calls,
                job,
                spare_frames,
            }
        };
        let mut all: Vec<_> = (0..program.statements.len())
            .map(|index| unit(Source::Statement(index), ImmutableString::new(), 0, program.statements[index].has_loop))
            .collect();
        let (mut by_key, mut by_name) = (HashMap::default(), HashMap::<_, Vec<_>>::default());
        for definition in &program.definitions {
            by_key.insert(definition.key.clone(), UnitId(all.len()));
            by_name.entry(definition.function.name.clone()).or_default().push(UnitId(all.len()));
            all.push(unit(
                Source::Function(definition.function.clone()),
                definition.key.clone(),
                definition.captures,
                definition.has_loop,
            ));
        }
        let functions = program.definitions.iter().map(|definition| &definition.function);
        let typed = functions.filter(|function| function.this_type.is_some());
        let typed_methods = typed.map(|function| function.name.split(FILE_TAG).take(1).collect()).collect();
        Self { program: Rc::downgrade(program), slots: program.slots, table, all, by_key, by_name, typed_methods }
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn iter(&self) -> impl Iterator<Item = &Unit> {
        self.all.iter()
    }

    pub fn statement(index: usize) -> UnitId {
        UnitId(index)
    }

    pub fn with_key(&self, key: &str) -> Option<UnitId> {
        self.by_key.get(key).copied()
    }

    /// `None` also where there are methods for particular types, which Rhai must choose between.
    pub fn function(&self, name: &str, arity: usize) -> Option<UnitId> {
        let mut found = self.by_name.get(name)?.iter().filter(|id| self[**id].arity() == arity);
        let is_typed = |id: &UnitId| self[*id].function().is_some_and(|function| function.this_type.is_some());
        found.next().copied().filter(|id| !is_typed(id) && found.next().is_none())
    }

    /// `Some(None)` if there are several.
    pub fn function_named(&self, name: &str) -> Option<Option<UnitId>> {
        self.by_name.get(name).map(|ids| ids.first().copied().filter(|_| ids.len() == 1))
    }

    pub fn method(&self, position: Position, name: &str, arity: usize) -> Option<UnitId> {
        self.function(&self.program.upgrade()?.method_at(position, name, arity)?, arity)
    }

    fn tree(&self, unit: &Unit) -> Option<Expr> {
        Some(match &unit.source {
            Source::Function(function) => Expr::Stmt(std::mem::take(body(&mut ScriptFuncDef::clone(function))).into()),
            Source::Statement(index) => self.program.upgrade()?.statements[*index].code.clone(),
        })
    }

    /// Whether `value.name()` may call something that only Rhai can find, such as a closure in a map.
    pub fn may_be_unknown_method(&self, name: &str) -> bool {
        self.typed_methods.contains(name)
            || self.program.upgrade().is_none_or(|program| program.function_keys.contains(name))
    }

    /// `None` if it must be interpreted.
    pub fn plan(&self, id: UnitId) -> Option<&Plan> {
        let unit = &self[id];
        let parameters = unit.function().map(|function| (function.params.as_slice(), unit.captures));
        unit.plan.get_or_init(|| translate(self, parameters, self.tree(unit)?)).as_ref()
    }
}
