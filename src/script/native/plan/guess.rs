//! Which declarations a call may go to directly, and on what conditions.

use super::Type;
use super::overloads::{Overloads, Returns};
use crate::script::bind::{Declaration, Direct, Lane};
use crate::script::native::small::Small;
use std::any::TypeId;
use std::cell::Cell;

/// Each one costs its own copy of the call.
const MOST_GUESSES: usize = 3;

pub struct Guess {
    pub declaration: &'static Declaration,
    pub direct: Direct,
    /// What each operand is, or must turn out to be. `Any` is a number of either kind, or a handle.
    pub types: Vec<Type>,
    /// For each that is a handle, the types that it may have.
    pub handles: Vec<&'static [TypeId]>,
    /// And the signature that was last found to be one of those.
    pub learnt: Vec<Cell<usize>>,
    /// `Any` is a number of either kind.
    pub result: Type,
}

/// What the operands of one parameter must be, given what is known of them.
fn needs(lane: Lane, known: &[Type]) -> Option<Vec<Type>> {
    let are_numbers = |types: &[Type]| types.iter().all(|ty| ty.is_number() || *ty == Type::Any);
    let fits = match (lane, known) {
        (Lane::Int, [Type::Int | Type::Any]) => return Some(vec![Type::Int]),
        (Lane::Vec2 | Lane::Vec3, [Type::Any]) => return Some(vec![Type::Small(Small::Vec2)]),
        (Lane::Color, [Type::Any]) => return Some(vec![Type::Small(Small::Color)]),
        (_, []) | (Lane::Content, [Type::Any]) => true,
        (Lane::Vec2, [Type::Small(Small::Vec2)]) | (Lane::Vec3, [Type::Small(Small::Vec2 | Small::Vec3)]) => true,
        (Lane::Color, [Type::Small(Small::Color), alpha @ ..]) => alpha.len() < 2 && are_numbers(alpha),
        (Lane::Float | Lane::Kinded | Lane::Color, _) | (Lane::Vec3, [_, _, ..]) => are_numbers(known),
        _ => false,
    };
    fits.then(|| known.to_vec())
}

impl Overloads {
    fn guess(&self, declaration: &'static Declaration, known: &[Type]) -> Option<Guess> {
        let (mut types, mut handles) = (Vec::new(), Vec::<&[_]>::new());
        for param in declaration.params {
            let taken = &known[types.len()..known.len().min(types.len() + param.count.1)];
            let is_vec3 = param.types == [Small::Vec3.type_id()] && taken == [Type::Any];
            types.extend(if is_vec3 { vec![Type::Small(Small::Vec3)] } else { needs(param.lane, taken)? });
            handles.resize(types.len(), if param.lane == Lane::Content { param.types } else { &[] });
        }
        // Rhai must come to the same declaration, whichever kind of number or handle each turns out to be.
        let mut cases = vec![Vec::new()];
        for (at, (ty, handles)) in types.iter().zip(&handles).enumerate() {
            let mut ids = match ty.id() {
                Some(id) => vec![id],
                None if handles.is_empty() => vec![TypeId::of::<f64>(), TypeId::of::<i64>()],
                None => handles.to_vec(),
            };
            ids.truncate(if self.depends_on(at) { ids.len() } else { 1 });
            cases = cases.iter().flat_map(|case| ids.iter().map(|id| [case, &[*id][..]].concat())).collect();
        }
        let result = match Returns::of(declaration) {
            Returns::Always(Type::Any) => return None,
            Returns::Always(ty) => ty,
            // Numbers are all that can be passed to those that give either.
            Returns::ForNumbers(ty)
                if types.iter().all(|ty| !ty.is_small()) && handles.iter().all(|types| types.is_empty()) =>
            {
                ty
            }
            Returns::ForNumbers(_) => return None,
            Returns::AsGiven => Some(self.result(known)).filter(|ty| ty.is_number()).unwrap_or(Type::Any),
        };
        let is_chosen = |case: &Vec<TypeId>| self.choose(case).is_some_and(|chosen| std::ptr::eq(chosen, declaration));
        let (direct, learnt) =
            (declaration.direct.filter(|_| cases.iter().all(is_chosen))?, vec![Cell::new(0); types.len()]);
        Some(Guess { declaration, direct, types, handles, learnt, result })
    }

    pub fn guesses(&self, known: &[Type]) -> Vec<Guess> {
        let mut seen = foldhash::HashSet::default();
        let distinct = self.declarations().filter(|declaration| seen.insert(std::ptr::from_ref(*declaration)));
        distinct.filter_map(|declaration| self.guess(declaration, known)).take(MOST_GUESSES).collect()
    }
}
