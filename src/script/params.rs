//! The controls that `param` makes, and the values that have been chosen for them.

use super::bind::{Fault, Outcome};
use super::source::Sources;
use crate::geometry::Color;
use rhai::{Dynamic, Position};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const MOST_PARAMS: usize = 500;

/// A colour is text too, such as `#ff8800ff`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, true, false or text in quotes")]
pub enum ParamValue {
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
}

impl ParamValue {
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(whole) => Some(whole as f64),
            Self::Float(number) => Some(number),
            Self::Text(ref text) => text.trim().parse().ok(),
            Self::Bool(_) => None,
        }
    }

    /// With straight alpha.
    pub fn color(&self) -> Option<[u8; 4]> {
        if let Self::Text(text) = self { Color::parse(text).map(Color::to_rgba) } else { None }
    }

    /// `70` and `70.0` are the same default.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self == other || self.number().is_some_and(|number| Some(number) == other.number())
    }
}

impl From<[u8; 4]> for ParamValue {
    fn from(rgba: [u8; 4]) -> Self {
        Self::Text(format!("#{:08x}", u32::from_be_bytes(rgba)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParamKind {
    /// With its two ends, if it has any. It gives integers if its default is one.
    Number(Option<[f64; 2]>),
    Toggle,
    Color,
    Choice(Vec<String>),
}

/// A control that the sketch has made with `param`.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    pub kind: ParamKind,
    pub default: ParamValue,
    pub value: ParamValue,
}

/// It holds whenever the sketch has this default.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Chosen {
    pub value: ParamValue,
    pub default: ParamValue,
}

/// By the control's name, with one for each default that it was tuned under. The latest is first.
pub type Choices = BTreeMap<String, Vec<Chosen>>;

fn same_but_for_case(one: &str, other: &str) -> bool {
    one.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}

impl ParamKind {
    /// The values that it can have, in words.
    pub(crate) fn takes(&self) -> String {
        match self {
            Self::Number(_) => "a number".into(),
            Self::Toggle => "true or false".into(),
            Self::Color => "a colour, such as \"#ff8800\"".into(),
            Self::Choice(options) => format!("one of {options:?}"),
        }
    }
}

impl Param {
    /// The nearest to `wanted` that this control can give.
    fn fitted(&self, wanted: &ParamValue) -> Option<ParamValue> {
        match (&self.kind, wanted) {
            (ParamKind::Number(ends), _) => {
                let [one, other] = ends.unwrap_or([f64::MIN, f64::MAX]);
                let number = wanted.number().filter(|number| number.is_finite())?.clamp(one.min(other), one.max(other));
                let is_whole = matches!(self.default, ParamValue::Integer(_));
                Some(if is_whole { ParamValue::Integer(number.round() as i64) } else { ParamValue::Float(number) })
            }
            (ParamKind::Toggle, ParamValue::Bool(_)) => Some(wanted.clone()),
            (ParamKind::Color, _) => wanted.color().map(Into::into),
            (ParamKind::Toggle, ParamValue::Text(text)) => {
                text.trim().to_lowercase().parse().ok().map(ParamValue::Bool)
            }
            (ParamKind::Choice(options), ParamValue::Text(text)) if options.contains(text) => Some(wanted.clone()),
            (ParamKind::Choice(options), ParamValue::Text(text)) => {
                options.iter().find(|option| same_but_for_case(option, text.trim())).cloned().map(ParamValue::Text)
            }
            _ => None,
        }
    }

    /// Whether a stored default is this control's, however it is spelled.
    pub(crate) fn has_default(&self, stored: &ParamValue) -> bool {
        // Fitting would move a number, and so make another default look like this one.
        let is_number = matches!(self.kind, ParamKind::Number(_));
        stored.is_like(&self.default) || (!is_number && self.fitted(stored).as_ref() == Some(&self.default))
    }

    /// What was chosen under this default, and the name that it is stored under.
    fn chosen<'a>(&self, choices: &'a Choices, naming: Naming) -> Option<(&'a str, &'a Chosen)> {
        let in_any_case =
            choices.iter().filter(|(name, _)| naming == Naming::AnyCase && same_but_for_case(name, &self.name));
        let mut entries = choices.get_key_value(&self.name).into_iter().chain(in_any_case);
        entries.find_map(|(name, values)| {
            Some((name.as_str(), values.iter().find(|chosen| self.has_default(&chosen.default))?))
        })
    }

    /// Whether an entry has a value for this control, under a default that no such control could have.
    /// Where neither fits, or an option is gone, the sketch has changed and may change back.
    pub(crate) fn has_bad_default(&self, chosen: &Chosen) -> bool {
        let is_old_option = matches!((&self.kind, &chosen.default), (ParamKind::Choice(_), ParamValue::Text(_)));
        self.fitted(&chosen.value).is_some() && self.fitted(&chosen.default).is_none() && !is_old_option
    }

    /// The name of an entry that is meant for this control and cannot be used, and why not.
    pub(crate) fn misfit<'a>(&self, choices: &'a Choices) -> Option<(&'a str, String)> {
        if let Some((name, chosen)) = self.chosen(choices, Naming::AnyCase) {
            let why = || format!("it cannot be {}", serde_json::json!(chosen.value));
            return self.fitted(&chosen.value).is_none().then(|| (name, why()));
        }
        choices.iter().filter(|(name, _)| same_but_for_case(name, &self.name)).find_map(|(name, values)| {
            let chosen = values.iter().find(|chosen| self.has_bad_default(chosen))?;
            Some((name.as_str(), format!("its `default` cannot be {}", serde_json::json!(chosen.default))))
        })
    }

    fn for_script(&self) -> Dynamic {
        match &self.value {
            ParamValue::Bool(truth) => (*truth).into(),
            ParamValue::Integer(whole) => (*whole).into(),
            ParamValue::Float(number) => (*number).into(),
            ParamValue::Text(text) => match self.value.color().filter(|_| self.kind == ParamKind::Color) {
                Some(rgba) => Dynamic::from(Color::from(rgba)),
                None => text.into(),
            },
        }
    }
}

/// Which stored names a control answers to.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    AnyCase,
    /// The sketch has two names that differ only in case, such as `R` and `r`.
    Exact,
}

#[derive(Clone)]
struct Made {
    param: Param,
    naming: Naming,
    given: Dynamic,
    at: Position,
    /// What the set-up was given, if it asked.
    set_up_had: Option<ParamValue>,
}

/// One program's controls, in the order that it made them.
#[derive(Clone, Default)]
pub struct Params(Vec<Made>);

impl Params {
    /// A default that is worked out, such as `width / 2`, counts as it was at the first call.
    pub fn read(
        &mut self,
        name: &str,
        (kind, default): (ParamKind, ParamValue),
        at: Position,
        in_set_up: bool,
        choices: &Choices,
        sources: &Sources,
    ) -> Outcome<Dynamic> {
        let known = self.0.iter().position(|made| made.param.name == name);
        let is_new = known.is_none();
        let made = match known {
            Some(index) => &mut self.0[index],
            None if self.0.len() == MOST_PARAMS => {
                return Err(Fault(format!(
                    "a sketch can have at most {MOST_PARAMS} controls\nCheck that the name is not made anew in each frame."
                )));
            }
            None => {
                let param =
                    Param { name: name.into(), kind: kind.clone(), default: default.clone(), value: default.clone() };
                let naming = self.naming_of(name, choices, sources);
                self.0.push_mut(Made { param, naming, given: Dynamic::UNIT, at, set_up_had: None })
            }
        };
        if made.at != at && (made.param.kind != kind || made.param.default != default) {
            return Err(Fault(format!(
                "there is another control called {name:?} already\nGive this one a name of its own, or the same settings."
            )));
        }
        if is_new || made.param.kind != kind {
            made.param.kind = kind;
            made.choose(choices);
        }
        if in_set_up {
            made.set_up_had = Some(made.param.value.clone());
        }
        Ok(made.given.clone())
    }

    /// The sketch's text tells of a control that has not been made yet.
    fn naming_of(&mut self, name: &str, choices: &Choices, sources: &Sources) -> Naming {
        let is_twin = |other: &str| other != name && same_but_for_case(other, name);
        let text = sources.main_text().unwrap_or_default();
        let mut written = text.split("param(").skip(1).filter_map(|call| call.split('"').nth(1));
        let mut naming = if written.any(is_twin) { Naming::Exact } else { Naming::AnyCase };
        for twin in self.0.iter_mut().filter(|made| is_twin(&made.param.name)) {
            naming = Naming::Exact;
            twin.naming = Naming::Exact;
            twin.choose(choices);
        }
        naming
    }

    pub fn choose(&mut self, choices: &Choices) {
        self.0.iter_mut().for_each(|made| made.choose(choices));
    }

    /// Whether the set-up would now be given another value.
    pub fn bear_on_set_up(&self) -> bool {
        self.0.iter().any(|made| made.set_up_had.as_ref().is_some_and(|had| *had != made.param.value))
    }

    /// For a program that takes over without running its set-up.
    pub fn of_set_up(&self) -> Self {
        Self(self.0.iter().filter(|made| made.set_up_had.is_some()).cloned().collect())
    }

    pub fn list(&self) -> Vec<Param> {
        self.0.iter().map(|made| made.param.clone()).collect()
    }
}

impl Made {
    fn choose(&mut self, choices: &Choices) {
        let chosen = self.param.chosen(choices, self.naming).and_then(|(_, chosen)| self.param.fitted(&chosen.value));
        self.param.value = chosen.unwrap_or_else(|| self.param.default.clone());
        self.given = self.param.for_script();
    }
}
