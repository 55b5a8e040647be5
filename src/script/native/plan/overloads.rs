//! Finds the declaration that Rhai would call, so that it can be called directly.

use super::Type;
use crate::geometry::array::Numbers;
use crate::script::api;
use crate::script::bind::{Declaration, Kinded};
use crate::script::native::layout::{kind, signature};
use foldhash::HashMap;
use rhai::{Dynamic, Engine};
use std::any::TypeId;
use std::cell::Cell;
use std::rc::Rc;

const ANY: TypeId = TypeId::of::<Dynamic>();
const NUMBERS: [TypeId; 2] = [TypeId::of::<i64>(), TypeId::of::<f64>()];

#[derive(Clone, Copy, PartialEq)]
enum Returns {
    Nothing,
    Bool,
    Int,
    Float,
    /// A float if all its arguments are numbers.
    FloatForNumbers,
    /// As that, but an integer if they are all integers.
    AsGiven,
    Other,
}

impl Returns {
    fn of(declaration: &Declaration) -> Self {
        let ty = declaration.result;
        let known = [
            (TypeId::of::<()>(), Self::Nothing),
            (TypeId::of::<bool>(), Self::Bool),
            (TypeId::of::<i64>(), Self::Int),
            (TypeId::of::<f64>(), Self::Float),
            (TypeId::of::<Numbers>(), Self::FloatForNumbers),
            (TypeId::of::<Kinded>(), Self::AsGiven),
        ];
        known.into_iter().find(|(other, _)| *other == ty).map_or(Self::Other, |(_, returns)| returns)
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
                matches!(Returns::of(declaration), Returns::FloatForNumbers | Returns::AsGiven)
            })
    }
}

/// Every function of the engine, by name and number of arguments, in the order that Rhai prefers them.
pub struct Table(HashMap<(String, usize), Rc<[Overload]>>);

impl Table {
    pub fn new(engine: &Engine) -> Self {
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
        Self(all.into_iter().map(|(key, known)| (key, known.into())).collect())
    }

    pub fn find(&self, name: &str, arity: usize) -> Overloads {
        let all = self.0.get(&(name.to_owned(), arity)).cloned().unwrap_or_default();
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

    fn choose(&self, types: &[TypeId]) -> Option<&'static Declaration> {
        let mut fitting = self.all.iter().filter(|overload| {
            overload.types.iter().zip(types).all(|(wanted, given)| *wanted == ANY || wanted == given)
        });
        let agreeing =
            fitting.clone().find(|overload| overload.is_maths() && types.iter().all(|ty| NUMBERS.contains(ty)));
        fitting.next()?.declaration.or_else(|| agreeing?.declaration)
    }

    /// `None` leaves the call to Rhai.
    #[inline]
    pub fn resolve(&self, values: &[&mut Dynamic]) -> Option<&'static Declaration> {
        let (mut key, mut deciding) = (0_u64, self.deciding);
        while deciding != 0 {
            let signature = signature(values[deciding.trailing_zeros() as usize]);
            if signature == usize::from(kind::SHARED) {
                return None;
            }
            key = (key.rotate_left(29) ^ signature as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            deciding &= deciding - 1;
        }
        match [self.chosen[0].get(), self.chosen[1].get()] {
            [Some((known, choice)), _] | [_, Some((known, choice))] if known == key => choice,
            _ => self.resolve_anew(key, values),
        }
    }

    #[cold]
    fn resolve_anew(&self, key: u64, values: &[&mut Dynamic]) -> Option<&'static Declaration> {
        let choice = self.choose(&values.iter().map(|value| Dynamic::type_id(value)).collect::<Vec<_>>());
        self.chosen[1].set(self.chosen[0].replace(Some((key, choice))));
        choice
    }

    /// The one that is called if every argument is a number of one kind or the other.
    pub fn for_numbers(&self, count: usize) -> Option<&'static Declaration> {
        let [integers, floats] = NUMBERS.map(|ty| self.choose(&vec![ty; count]));
        integers.filter(|integers| floats.is_some_and(|floats| std::ptr::eq(floats, *integers)))
    }

    /// What a call gives, if it gives anything.
    pub fn result(&self, arguments: &[Type]) -> Type {
        let of = |declaration: Option<&Declaration>| match declaration.map(Returns::of) {
            Some(Returns::Nothing) => Type::Unit,
            Some(Returns::Bool) => Type::Bool,
            Some(Returns::Int) => Type::Int,
            Some(Returns::Float) => Type::Float,
            _ => Type::Any,
        };
        let numbers = arguments.iter().all(|ty| ty.is_number()).then(|| self.for_numbers(arguments.len())).flatten();
        match numbers.map(Returns::of) {
            Some(Returns::AsGiven) if arguments.iter().all(|ty| *ty == Type::Int) => Type::Int,
            Some(Returns::AsGiven | Returns::FloatForNumbers) => Type::Float,
            _ => self.all.iter().map(|overload| of(overload.declaration)).reduce(Type::join).unwrap_or(Type::Any),
        }
    }
}
