//! Reading and setting a sketch's top-level variables from Rust.

use super::Sketch;
use crate::live::Session;
use rhai::Dynamic;
use std::time::Duration;

/// A spawned sketch gets this long to finish its frame.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VariableError {
    #[error("the sketch has no top-level variable called `{0}`, or its set-up has not run yet")]
    Missing(String),
    #[error("`{name}` holds a value of type {found}")]
    WrongType { name: String, found: String },
    #[error("`{0}` is a constant")]
    Constant(String),
    #[error("the sketch is stuck in a frame, or has ended")]
    Busy,
}

impl Sketch {
    /// A copy of a top-level variable, such as an `i64`, `f64`, `bool`, `String`, `DVec2` or a type of the host's.
    /// An integer can be read as an `f64`.
    pub fn get<T: Clone + Send + 'static>(&mut self, name: &str) -> Result<T, VariableError> {
        let found = self.with_variable(name, |value| {
            let as_float = || Dynamic::from_float(value.as_int().ok()? as f64).try_cast();
            value.clone().try_cast().or_else(as_float).ok_or(value.type_name())
        })?;
        found.map_err(|found| VariableError::WrongType { name: name.into(), found: found.into() })
    }

    /// Changes a top-level `let` between frames, as an assignment in the script would.
    pub fn set<T: Clone + Send + 'static>(&mut self, name: &str, new: T) -> Result<(), VariableError> {
        let assign = |value: &mut Dynamic| (!value.is_read_only()).then(|| *value = Dynamic::from(new));
        self.with_variable(name, assign)?.ok_or_else(|| VariableError::Constant(name.into()))
    }

    /// Lends a top-level variable to a function, as for a list or a map. For a spawned sketch that runs on the
    /// script's thread, once the frame that is under way has finished.
    pub fn with_variable<R: Send + 'static>(
        &mut self,
        name: &str,
        using: impl FnOnce(&mut Dynamic) -> R + Send + 'static,
    ) -> Result<R, VariableError> {
        self.finish_frame(PATIENCE);
        let (wanted, (reply, answer)) = (name.to_owned(), std::sync::mpsc::channel());
        self.driver.visit(Box::new(move |session: &mut Session| _ = reply.send(session.with_variable(&wanted, using))));
        answer.recv().map_err(|_| VariableError::Busy)?.ok_or_else(|| VariableError::Missing(name.into()))
    }
}
