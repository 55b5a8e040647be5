//! A function that is meant as a callback, and will never be called.

use super::{Finding, Survey};
use crate::script::compile::unit::Code;
use crate::script::explain::foreign;
use crate::suggest::nearest;
use rhai::ScriptFuncDef;

/// Each with the argument that it may take.
const CALLBACKS: [(&str, &str); 11] = [
    ("setup", ""),
    ("update", ""),
    ("draw", ""),
    ("resized", ""),
    ("key_pressed", "key"),
    ("key_released", "key"),
    ("mouse_pressed", "button"),
    ("mouse_released", "button"),
    ("mouse_scrolled", "notches"),
    ("mouse_moved", ""),
    ("mouse_dragged", ""),
];

pub(super) fn check(sketch: &Code, survey: &Survey) -> Vec<Finding> {
    let finding = |function: &ScriptFuncDef| {
        let name = function.name.as_str();
        let names = CALLBACKS.map(|(name, _)| name);
        let meant = names
            .into_iter()
            .find(|other| *other == name)
            .or(foreign::callback(name))
            .or_else(|| nearest(name, names))?;
        let (_, argument) = CALLBACKS.into_iter().find(|(other, _)| *other == meant)?;
        let fits =
            |other: &ScriptFuncDef| other.name == meant && other.params.len() <= usize::from(!argument.is_empty());
        let why = if meant == name { "with these parameters" } else { "by this name" };
        let text = format!("`{name}` is never called {why}\nWrite `fn {meant}({argument})`.");
        (!sketch.functions.iter().any(fits)).then(|| (text, function.body.start_position()))
    };
    sketch.functions.iter().filter(|function| !survey.mentioned.contains(&function.name)).filter_map(finding).collect()
}
