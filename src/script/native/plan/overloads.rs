//! Finds the declaration that Rhai would call, so that it can be called directly.

use super::Type;
use crate::geometry::array::Numbers;
use crate::script::api;
use crate::script::bind::{Colors, Declaration, Given, Kinded};
use crate::script::native::small::Small;
use foldhash::{HashMap, HashSet};
use rhai::{Dynamic, Engine};
use std::any::TypeId;
use std::cell::Cell;
use std::rc::Rc;

const ANY: TypeId = TypeId::of::<Dynamic>();
const NUMBERS: [TypeId; 2] = [TypeId::of::<i64>(), TypeId::of::<f64>()];

#[derive(Clone, Copy, PartialEq)]
pub enum Returns {
    Always(Type),
    /// If all its arguments are numbers.
    ForNumbers(Type),
    /// A float if all its arguments are numbers, but an integer if they are all integers.
    AsGiven,
}

impl Returns {
    pub fn of(declaration: &Declaration) -> Self {
        let mut unboxed =
            [Type::Unit, Type::Bool, Type::Int, Type::Float].into_iter().chain(Small::ALL.map(Type::Small));
        match declaration.result {
            ty if ty == TypeId::of::<Numbers>() => Self::ForNumbers(Type::Float),
            ty if ty == TypeId::of::<Colors>() => Self::ForNumbers(Type::Small(Small::Color)),
            ty if ty == TypeId::of::<Kinded>() => Self::AsGiven,
            ty => Self::Always(unboxed.find(|unboxed| unboxed.id() == Some(ty)).unwrap_or(Type::Any)),
        }
    }
}

#[derive(Clone)]
struct Overload {
    types: Vec<TypeId>,
    /// `None` for a function of Rhai's own.
    declaration: Option<&'static Declaration>,
}

impl Overload {
    /// Our maths gives what Rhai's does for a number, so either may be called.
    fn is_maths(&self) -> bool {
        self.types.iter().all(|ty| *ty == ANY)
            && self.declaration.is_some_and(|declaration| {
                matches!(Returns::of(declaration), Returns::ForNumbers(Type::Float) | Returns::AsGiven)
            })
    }
}

/// Every function of the engine, by name and number of arguments, in the order that Rhai prefers them.
pub struct Table {
    all: HashMap<(String, usize), Rc<[Overload]>>,
    host_names: HashSet<String>,
}

impl Table {
    pub fn new(engine: &Engine, host_names: HashSet<String>) -> Self {
        let mut all: HashMap<_, Vec<Overload>> = HashMap::default();
        let ours = api::declarations().flat_map(|declaration| {
            declaration.overloads().map(move |types| (declaration.engine_name(), types, Some(declaration)))
        });
        let registered = engine.collect_fn_metadata(
            None,
            |info| Some((info.metadata.name.to_string(), info.metadata.param_types.to_vec(), None)),
            true,
        );
        for (name, types, declaration) in ours.chain(registered) {
            let known = all.entry((name, types.len())).or_default();
            if known.iter().all(|other| other.types != types) {
                known.push(Overload { types, declaration });
            }
        }
        all.values_mut().for_each(|known| {
            known.sort_by_cached_key(|overload| overload.types.iter().map(|ty| *ty == ANY).collect::<Vec<_>>())
        });
        Self { all: all.into_iter().map(|(key, known)| (key, known.into())).collect(), host_names }
    }

    pub fn is_hosts(&self, name: &str) -> bool {
        self.host_names.contains(name)
    }

    pub fn find(&self, name: &str, arity: usize) -> Overloads {
        let all = self.all.get(&(name.to_owned(), arity)).cloned().unwrap_or_default();
        let deciding = (0..arity.min(32))
            .filter(|at| all.iter().any(|overload| overload.types[*at] != ANY))
            .map(|at| 1 << at)
            .sum();
        Overloads { all, deciding, ..Overloads::default() }
    }
}

type Remembered = Option<(u64, Option<&'static Declaration>)>;

#[derive(Default)]
pub struct Overloads {
    all: Rc<[Overload]>,
    /// A bit for each argument whose type bears on the choice.
    deciding: u32,
    /// The latest choices, by a digest of those types.
    chosen: [Cell<Remembered>; 2],
}

impl Overloads {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn declarations(&self) -> impl Iterator<Item = &'static Declaration> {
        self.all.iter().filter_map(|overload| overload.declaration)
    }

    #[inline(always)]
    pub fn depends_on(&self, argument: usize) -> bool {
        self.deciding >> argument & 1 == 1
    }

    /// Those that take this type first, if there are any.
    pub fn on(self, first: TypeId) -> Option<Self> {
        let all: Rc<[_]> = self.all.iter().filter(|overload| overload.types[0] == first).cloned().collect();
        (!all.is_empty()).then_some(Self { all, ..self })
    }

    /// Whether none of them can change its first argument, as far as can be told.
    pub fn leave_first_alone(&self) -> bool {
        self.all.iter().any(Overload::is_maths)
            || self
                .all
                .iter()
                .all(|overload| overload.declaration.is_some_and(|declaration| !declaration.changes_first()))
    }

    pub fn choose(&self, types: &[TypeId]) -> Option<&'static Declaration> {
        let mut fitting = self.all.iter().filter(|overload| {
            overload.types.iter().zip(types).all(|(wanted, given)| *wanted == ANY || wanted == given)
        });
        let agreeing =
            fitting.clone().find(|overload| overload.is_maths() && types.iter().all(|ty| NUMBERS.contains(ty)));
        fitting.next()?.declaration.or_else(|| agreeing?.declaration)
    }

    /// Adds the signature of an argument to the key for `choice`, which starts at 0.
    #[inline(always)]
    pub fn mix(&self, key: u64, at: usize, signature: usize) -> u64 {
        let mixed = (key.rotate_left(29) ^ (signature << 3 | at) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if self.depends_on(at) { mixed } else { key }
    }

    /// `None` leaves the call to Rhai.
    #[inline(always)]
    pub fn choice(&self, key: u64, values: &[Given]) -> Option<&'static Declaration> {
        match [self.chosen[0].get(), self.chosen[1].get()] {
            [Some((known, choice)), _] | [_, Some((known, choice))] if known == key => choice,
            _ => self.choose_anew(key, values),
        }
    }

    #[cold]
    fn choose_anew(&self, key: u64, values: &[Given]) -> Option<&'static Declaration> {
        let type_of = |value: &Given| {
            if let Given::Boxed(value) = value { Dynamic::type_id(value) } else { value.to_dynamic().type_id() }
        };
        let choice = self.choose(&values.iter().map(type_of).collect::<Vec<_>>());
        self.chosen[1].set(self.chosen[0].replace(Some((key, choice))));
        choice
    }

    /// The one that is called, if the type of every argument is known.
    pub fn known(&self, arguments: &[Type]) -> Option<&'static Declaration> {
        self.choose(&arguments.iter().map(|ty| ty.id()).collect::<Option<Vec<_>>>()?)
    }

    /// What a call gives, if it gives anything.
    pub fn result(&self, arguments: &[Type]) -> Type {
        let numbers = arguments.iter().all(|ty| ty.is_number());
        let of = |declaration: Option<&Declaration>| match declaration.map(Returns::of) {
            Some(Returns::Always(ty)) => ty,
            Some(Returns::AsGiven) if arguments.iter().all(|ty| *ty == Type::Int) => Type::Int,
            Some(Returns::AsGiven) if numbers => Type::Float,
            Some(Returns::ForNumbers(ty)) if numbers => ty,
            _ => Type::Any,
        };
        let may_fit = |overload: &&Overload| {
            overload
                .types
                .iter()
                .zip(arguments)
                .all(|(wanted, given)| *wanted == ANY || given.id().is_none_or(|id| id == *wanted))
        };
        let any = || self.all.iter().filter(may_fit).map(|overload| of(overload.declaration)).reduce(Type::join);
        self.known(arguments).map(|known| of(Some(known))).or_else(any).unwrap_or(Type::Any)
    }
}
