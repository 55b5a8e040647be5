//! Makes `switch` match by value, as `==` does. Rhai alone tells `1` from `1.0`, and `'a'` from `"a"`.
//!
//! Rhai keeps only a hash of each case, so the subject is tried in each way that an equal literal could be written.

use super::RhaiResult;
use rhai::{Array, Dynamic, EvalContext, Expression, Map};
use std::cell::Cell;

/// The key of the custom syntax that lowering puts round the subject. Its second input says whether the receiver has a case.
pub const AS_WRITTEN: &str = "$case";

/// No literal is nested deeper.
const DEEPEST: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    IntegersAndCharacters,
    IntegersAndText,
    FloatsAndText,
}

/// The subject, or a value that is equal to it and has a case. Where both `1` and `1.0` are written, each keeps its own.
pub fn as_written(context: &mut EvalContext, inputs: &[Expression], receiver: &Cell<Dynamic>) -> RhaiResult {
    let subject = context.eval_expression_tree(&inputs[0])?.flatten();
    if subject.as_float().is_ok_and(|float| float.fract() != 0.0) {
        return Ok(subject);
    }
    let spellings = [Spelling::IntegersAndText, Spelling::FloatsAndText, Spelling::IntegersAndCharacters];
    let others = spellings.into_iter().filter_map(|spelling| respelt(&subject, spelling, 0));
    for candidate in std::iter::once(subject.clone()).chain(others) {
        receiver.set(candidate.clone());
        if context.eval_expression_tree(&inputs[1])?.as_bool() == Ok(true) {
            return Ok(candidate);
        }
    }
    Ok(subject)
}

/// `None` for what no literal can be equal to.
fn respelt(value: &Dynamic, spelling: Spelling, depth: usize) -> Option<Dynamic> {
    let wants_floats = spelling == Spelling::FloatsAndText;
    let wants_characters = spelling == Spelling::IntegersAndCharacters;
    let part = |part: &Dynamic| if depth < DEEPEST { respelt(part, spelling, depth + 1) } else { None };
    Some(if let Ok(integer) = value.as_int() {
        if wants_floats { (integer as f64).into() } else { integer.into() }
    } else if let Ok(float) = value.as_float() {
        // Adding zero turns -0.0 into 0.0.
        if wants_floats || float as i64 as f64 != float { (float + 0.0).into() } else { (float as i64).into() }
    } else if let Ok(character) = value.as_char() {
        if wants_characters { character.into() } else { character.to_string().into() }
    } else if let Ok(text) = value.as_immutable_string_ref() {
        text.parse::<char>().ok().filter(|_| wants_characters).map_or_else(|| text.clone().into(), Dynamic::from)
    } else if let Ok(list) = value.as_array_ref() {
        list.iter().map(part).collect::<Option<Array>>()?.into()
    } else if let Ok(map) = value.as_map_ref() {
        map.iter().map(|(key, value)| Some((key.clone(), part(value)?))).collect::<Option<Map>>()?.into()
    } else if value.is_bool() || value.is_unit() {
        value.clone()
    } else {
        return None;
    })
}
