//! Puts errors in plain words: each text is the fault, a line break, and the cure.

pub mod foreign;
mod habits;
mod syntax;

pub use syntax::syntax;

use super::api::{self, type_name};
use super::bind::{Role, describe};
use super::compile::{Builtins, CLOSURE_PREFIX, FILE_TAG};
use super::source::missing_file;
use super::{Call, Cause, Diagnostic, Interruption, Location, Program};
use crate::suggest::did_you_mean;
use rhai::{EvalAltResult as Error, Position};
use std::io;
use std::path::Path;

const MOST_CALLS: usize = 12;

pub fn unreadable(path: &Path, error: &io::Error, location: Option<Location>) -> Diagnostic {
    let text = match error.kind() {
        io::ErrorKind::NotFound => {
            missing_file(path, "Check its name. An import's path starts from the file that imports it.")
        }
        _ => format!(
            "cannot read {}: {error}\nCheck that it is a text file that you are allowed to open.",
            path.display()
        ),
    };
    Diagnostic::new(&text, location)
}

fn starting_lower(text: impl ToString) -> String {
    let mut text = text.to_string();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    text
}

pub fn out_of_memory(limit: usize) -> String {
    format!(
        "the sketch needs more than {} MiB of memory\nLook for a list, text or mesh that keeps growing here.",
        limit >> 20
    )
}

pub fn interrupted(interruption: Interruption, location: Option<Location>) -> Diagnostic {
    const CHECK: &str = "Check that the loop or function that starts on this line can come to an end.";
    let text = match interruption {
        Interruption::Stopped | Interruption::Saved => format!("this was still running, and was stopped\n{CHECK}"),
        Interruption::OutOfTime(limit) => format!("this was still running after {} s\n{CHECK}", limit.as_secs_f64()),
        Interruption::OutOfMemory(limit) => out_of_memory(limit),
        Interruption::NestedTooDeep => format!(
            "a value is nested more than {} deep\nLook for a list, map or closure that is put inside a new one again and again. Keep the parts in one list.",
            super::run::MAX_NESTING
        ),
        Interruption::TooDeep => format!(
            "this function calls itself too many times over\nGive it a case in which it returns without calling itself, or use a loop. Calls can nest {} deep, and one through `map` or a relative counts three times.",
            super::run::MAX_CALL_DEPTH
        ),
    };
    Diagnostic::new(&text, location)
}

/// For an interruption in the middle of one call of a built-in function.
pub fn interrupted_call(interruption: Interruption, location: Option<Location>) -> Diagnostic {
    let mut diagnostic = interrupted(interruption, location);
    if !matches!(interruption, Interruption::OutOfMemory(_)) {
        diagnostic.cure = Some("The call on this line has a great deal to work through. Give it less.".into());
    }
    diagnostic
}

pub fn interrupted_loading(interruption: Interruption) -> Diagnostic {
    let text = match interruption {
        Interruption::OutOfMemory(limit) => out_of_memory(limit),
        _ => "a file that had changed was still loading, and was stopped\nMake it smaller or simpler.".into(),
    };
    Diagnostic::new(&text, None)
}

/// `error` is the innermost.
pub fn cause(error: &Error, program: &Program, builtins: &Builtins) -> Cause {
    match error {
        Error::ErrorVariableNotFound(..) => Cause::UnknownName,
        Error::ErrorPropertyNotFound(key, _) if program.map_keys.contains(key.as_str()) => Cause::MissingKey,
        Error::ErrorPropertyNotFound(..) => Cause::UnknownName,
        Error::ErrorFunctionNotFound(signature, _) => {
            let (name, types) = name_and_types(signature);
            let is_own = |(other, takes): (&str, usize)| other == name && (takes..=takes + 1).contains(&types.len());
            let takes_that_many = !rhai::is_valid_identifier(name)
                || builtins.functions.contains(&(name.to_owned(), types.len()))
                || program.signatures().any(is_own);
            match takes_that_many {
                _ if program.map_keys.contains(name) => Cause::MissingKey,
                true => Cause::Other,
                false => Cause::UnknownName,
            }
        }
        _ => Cause::Other,
    }
}

pub fn panicked(location: Option<Location>) -> Diagnostic {
    let text = "Rhai could not go on, in or after the block that starts here\nThis can happen when a closure changes a variable that is in use. Work on a copy of it.";
    Diagnostic::new(text, location)
}

pub fn wrong_count(name: &str, takes: usize, given: usize) -> String {
    let plural = if takes == 1 { "" } else { "s" };
    format!(
        "`{name}` takes {takes} argument{plural}, but is given {given}\nGive it one value for each name in its brackets."
    )
}

/// A function's name as the sketch wrote it.
fn written(linked: &str) -> &str {
    linked.split(FILE_TAG).next().unwrap_or(linked)
}

/// `near` is used where Rhai gives no position.
pub fn runtime(mut error: &Error, near: Position, program: &Program, builtins: &Builtins) -> Diagnostic {
    let mut path: Vec<(&str, Position, usize)> = Vec::new();
    while let Error::ErrorInFunctionCall(name, _, inner, position) = error {
        match path.last_mut() {
            Some((last, from, times)) if last == name && from == position => *times += 1,
            _ => path.push((name, *position, 1)),
        }
        error = inner;
    }
    let innermost_call = path.iter().rev().map(|(_, position, _)| *position);
    let position = [error.position()].into_iter().chain(innermost_call).find(|position| !position.is_none());
    let location = program.sources.locate(position.unwrap_or(near));
    let call = |&(name, position, times): &(&str, Position, usize)| Call {
        function: if name.starts_with(CLOSURE_PREFIX) { "a closure".into() } else { format!("{}()", written(name)) },
        from: program.sources.locate(position),
        times,
    };
    let calls = path.iter().rev().take(MOST_CALLS).map(call).collect();
    Diagnostic { calls, ..Diagnostic::new(&describe_error(error, program, builtins), location) }
}

fn describe_error(error: &Error, program: &Program, builtins: &Builtins) -> String {
    match error {
        Error::ErrorRuntime(value, _) if value.is_string() => value.to_string(),
        Error::ErrorRuntime(value, _) => format!("the sketch threw {}\nCatch it with `try {{ }} catch {{ }}`.", describe(value)),
        Error::ErrorVariableNotFound(name, _) => {
            let known = program.variable_names.iter().map(|name| name.as_str()).chain(builtins.variables.keys().copied());
            let declare = || {
                if api::declarations().any(|declaration| declaration.name == name && declaration.role == Role::Function) {
                    format!("To call the function, write `{name}(...)`. To make a variable, write `let {name} = ...;`.")
                } else if crate::geometry::Color::names().any(|color| color == name) {
                    format!("For the colour, put it in quotes: `\"{name}\"`.")
                } else {
                    format!("Make it with `let {name} = ...;`. At the top of the file, every function can use it.")
                }
            };
            format!("there is no variable called `{name}` here\n{}", foreign::cure(name).map(Into::into).or_else(|| did_you_mean(name, known)).unwrap_or_else(declare))
        }
        Error::ErrorPropertyNotFound(key, _) => {
            let guess = did_you_mean(key, program.map_keys.iter().map(|key| key.as_str()));
            format!("this map has no key `{key}`\n{}", guess.unwrap_or_else(|| format!("Give it one where it is made, or test with `\"{key}\" in map`.")))
        }
        Error::ErrorFunctionNotFound(signature, _) => missing_function(signature, program, builtins),
        Error::ErrorDotExpr(text, _) => missing_property(text),
        Error::ErrorArrayBounds(0, index, _) => format!("there is no item {index}: the list is empty\nAdd items with `push` first."),
        Error::ErrorArrayBounds(len, index, _) => format!("there is no item {index} in a list of {len}\nIts items are numbered from 0 to {}.", len - 1),
        Error::ErrorMismatchDataType(wanted, found, _) => {
            let (wanted, found) = (type_name(wanted), type_name(found));
            let cure = match (wanted, found) {
                ("integer", "float") => return "this must be an integer, but it is a float\nMake an integer of it with `.to_int()`, as in `list[x.to_int()]`.".into(),
                ("bool", _) => "Compare it with something, as in `x > 0`.",
                _ => "Print the value to see what it is.",
            };
            format!("this must be of type {wanted}, but it is of type {found}\n{cure}")
        }
        Error::ErrorAssignmentToConstant(..) | Error::ErrorNonPureMethodCallOnConstant(..) => {
            "this cannot be changed here\nA `const` never changes, so use `let`. Nor can a list change while `for_each` or `map` goes through it, so use a `for` loop.".into()
        }
        Error::ErrorDataRace(..) => "this variable is still in use by the call that led here\nCopy it into a new variable first, and use that.".into(),
        Error::ErrorArithmetic(text, _) => {
            format!("{}\nIntegers cannot be divided by 0 or pass 19 digits. Floats, such as `2.0`, can.", starting_lower(text))
        }
        Error::ErrorStackOverflow(_) => "this goes too deep\nLook for a function that keeps calling itself, or a list that is put inside a new one again and again.".into(),
        Error::ErrorUnboundThis(_) => "`this` has no value here\nCall the function as a method, as in `bird.steer()`.".into(),
        Error::ErrorFor(_) => "`for` cannot go through this\nGive it a list or a range. To count up to `n`, write `0..n`.".into(),
        Error::ErrorIndexingType(types, _) => {
            format!("a value of type {} has no items to pick\nUse `[...]` on a list, a map or text.", type_name(types.split(" [").next().unwrap_or(types)))
        }
        other => {
            let (text, place) = (other.to_string(), format!(" ({})", other.position()));
            starting_lower(text.strip_suffix(&place).unwrap_or(&text))
        }
    }
}

/// `signature` is Rhai's, such as `circle (i64, f64)`.
fn name_and_types(signature: &str) -> (&str, Vec<&str>) {
    let (name, types) = signature.split_once(" (").unwrap_or((signature, ")"));
    let types = types.strip_suffix(')').unwrap_or(types).split(", ").filter(|name| !name.is_empty());
    (written(name), types.map(type_name).collect())
}

fn missing_function(signature: &str, program: &Program, builtins: &Builtins) -> String {
    let (name, types) = name_and_types(signature);
    let given = types.join(", ");
    if !rhai::is_valid_identifier(name) {
        let cure = match name {
            "^" => "For a power, write `**`.",
            _ if types.contains(&"clock") => "Write `clock.time`, or `clock.frame`.",
            _ if types.contains(&"mouse") => "Write `mouse.x`, or `mouse.y`.",
            _ if types.contains(&"nothing") => {
                "One of them has no value. Give each variable one to start with, as in `let x = 0;`."
            }
            _ => "Print the values to see what they are.",
        };
        return format!("`{name}` does not work on {}\n{cure}", types.join(" and "));
    }
    let is_property = api::declarations().any(|found| {
        found.name == name
            && found.role == Role::Getter
            && types.first().is_some_and(|owner| found.params[0].kind.contains(owner))
    });
    let is_variable =
        types.is_empty() && (program.variable_names.contains(name) || builtins.variables.contains_key(name));
    let is_builtin = builtins.functions.iter().any(|(other, _)| other == name);
    let is_own = program.signatures().any(|(other, _)| other == name);
    let is_function = is_builtin || is_own;
    if !is_function && ((is_property && types.len() == 1) || is_variable) {
        return format!("`{name}` is a value, not a function\nLeave out the `()`.");
    }
    let is_own_method = program.signatures().any(|(other, takes)| other == name && takes + 1 == types.len());
    if is_own_method && types.first() == Some(&"map") {
        return format!(
            "`{name}` is given one argument too many, or is called on a map that has no such method\n\
            A method uses `this`, and is called as `value.{name}(...)`."
        );
    }
    if let Some((_, takes)) = program.signatures().find(|(other, takes)| *other == name && *takes != types.len()) {
        return wrong_count(name, takes, types.len());
    }
    let wrong_name = |cure: &str| format!("there is no function called `{name}` that takes ({given})\n{cure}");
    let callable = api::declarations().filter(|declaration| matches!(declaration.role, Role::Function | Role::Method));
    let forms: Vec<_> = callable.filter(|declaration| declaration.name == name).collect();
    // Rhai's `push`, `pop` and `map` are for lists, and a sketch may mean p5.js's.
    let is_ours = !forms.is_empty() || is_builtin;
    let means_ours = match name {
        "push" | "pop" => !types.is_empty(),
        "map" => types.len() != 5,
        "append" | "length" | "size" => types.first() != Some(&"list"),
        _ => is_ours,
    };
    match foreign::cure(name).filter(|_| !is_own && !means_ours) {
        Some(cure) if is_ours => return wrong_name(cure),
        Some(cure) => return format!("there is no function called `{name}`\n{cure}"),
        None => {}
    }
    if let Some(first) = forms.first() {
        let forms: Vec<_> = forms.iter().map(|form| format!("`{}`", form.signature())).collect();
        return format!(
            "`{name}` cannot be called with ({given})\nWrite {}.\nFor example: {}",
            forms.join(" or "),
            first.example
        );
    }
    let known =
        builtins.functions.iter().map(|(name, _)| name.as_str()).chain(program.signatures().map(|(name, _)| name));
    if is_function {
        return format!("`{name}` cannot be called with ({given})\nCheck the number of arguments, and their types.");
    }
    let define = || format!("Check the spelling, or define it with `fn {name}(...) {{ }}`.");
    format!("there is no function called `{name}`\n{}", did_you_mean(name, known).unwrap_or_else(define))
}

/// Rhai's `text` has the property and then the type in single quotes.
fn missing_property(text: &str) -> String {
    let mut quoted = text.split('\'').skip(1).step_by(2);
    let (Some(name), Some(owner)) = (quoted.next(), quoted.next().map(type_name)) else { return starting_lower(text) };
    let (role, action) = if text.starts_with("Unknown") { (Role::Getter, "read") } else { (Role::Setter, "set") };
    let properties = api::declarations()
        .filter(|declaration| declaration.role == role && declaration.params[0].kind.contains(owner));
    let names: Vec<_> = properties.map(|declaration| declaration.name).collect();
    let has_method = |method: &str| {
        api::declarations()
            .any(|found| found.name == method && found.role == Role::Method && found.params[0].kind.contains(owner))
    };
    let cure = match did_you_mean(name, names.iter().copied())
        .or(foreign::cure(name).filter(|_| name == "length").map(Into::into))
    {
        _ if has_method(name) => format!("It is a method, so write `{name}()`."),
        _ if has_method(&format!("write_{name}")) => {
            format!("They are on the GPU. Change them with `write_{name}(data, offset)`.")
        }
        Some(guess) => guess,
        None if names.is_empty() => "Print the value to see what it is.".into(),
        None => format!("You can {action}: {}.", names.join(", ")),
    };
    format!("cannot {action} `{name}` on a value of type {owner}\n{cure}")
}
