use crate::script::api::type_name;
use crate::suggest::did_you_mean;
use rhai::Dynamic;

/// What is wrong with a call, then optionally a line break and the cure.
#[derive(Debug)]
pub struct Fault(pub String);

pub type Outcome<T> = Result<T, Fault>;

impl<E: std::error::Error> From<E> for Fault {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl From<Fault> for Box<rhai::EvalAltResult> {
    fn from(fault: Fault) -> Self {
        fault.0.into()
    }
}

impl Fault {
    #[cold]
    pub fn expected(kind: &str, found: &Dynamic) -> Self {
        Self(format!("expected {kind}, but got {}", describe(found)))
    }

    /// For a name that is not one of `valid`.
    #[cold]
    pub fn unknown(what: &str, name: &str, valid: &[&str]) -> Self {
        let guess = did_you_mean(name, valid.iter().copied()).map(|guess| guess + " ").unwrap_or_default();
        Self(format!("there is no {what} called {name:?}\n{guess}The choices are {}.", valid.join(", ")))
    }

    /// Says which part of the call the fault is in.
    #[cold]
    pub fn within(self, part: impl std::fmt::Display) -> Self {
        Self(format!("{part}: {}", self.0))
    }
}

/// A value in a beginner's words.
pub fn describe(value: &Dynamic) -> String {
    if value.is_unit() {
        "nothing, `()`".to_owned()
    } else if value.is_int() || value.is_float() {
        format!("the number {value}")
    } else if value.is_bool() {
        format!("`{value}`")
    } else if let Ok(text) = value.as_immutable_string_ref() {
        format!("the text {:?}", text.chars().take(40).collect::<String>())
    } else if let Ok(list) = value.as_array_ref() {
        format!("a list of {}", list.len())
    } else if let Some(array) = value.read_lock::<crate::geometry::array::NumArray>() {
        format!("an array of shape {:?}", array.shape())
    } else {
        format!("a value of type {}", type_name(value.type_name()))
    }
}
