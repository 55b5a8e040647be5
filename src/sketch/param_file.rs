//! The values chosen for a sketch's controls, and the file beside it that keeps them.

use crate::script::{Choices, Chosen, Diagnostic, Location, Param, ParamValue, read_source};
use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

pub struct ParamFile {
    /// `None` for a sketch that has no file of its own.
    path: Option<PathBuf>,
    pub choices: Choices,
    /// What is not in the file yet. `None` goes back to the default.
    changes: BTreeMap<String, Option<Chosen>>,
    is_due: bool,
    pub problem: Option<Diagnostic>,
}

fn read(path: &Path) -> Result<Choices, Diagnostic> {
    const CURE: &str = "It is left as it is, and nothing is stored until you mend it or delete it.";
    let bytes = match read_source(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Choices::new());
        }
        other => {
            other.map_err(|error| Diagnostic::new(&format!("cannot read {}: {error}\n{CURE}", path.display()), None))?
        }
    };
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    serde_json::from_str(&text).map_err(|error| {
        let (line, column) = (error.line().max(1), error.column().max(1));
        let location =
            Location { file: path.into(), line, column, text: text.lines().nth(line - 1).unwrap_or_default().into() };
        Diagnostic::new(&format!("the file of stored controls is damaged: {error}\n{CURE}"), Some(location))
    })
}

impl ParamFile {
    pub fn beside(sketch: Option<&Path>) -> Self {
        let (choices, changes, is_due, problem) = Default::default();
        Self { path: sketch.map(|sketch| sketch.with_extension("params.json")), choices, changes, is_due, problem }
    }

    /// A damaged file changes no value.
    pub fn read_again(&mut self) {
        let Some(path) = &self.path else { return };
        self.problem = read(path).map(|stored| self.choices = stored).err();
        for (name, change) in self.changes.clone() {
            self.apply(name, change);
        }
    }

    fn apply(&mut self, name: String, change: Option<Chosen>) {
        match change {
            Some(chosen) => self.choices.insert(name, chosen),
            None => self.choices.remove(&name),
        };
    }

    pub fn choose(&mut self, param: &Param, value: ParamValue) {
        let change = (!value.is_like(&param.default)).then(|| Chosen { value, default: param.default.clone() });
        self.changes.insert(param.name.clone(), change.clone());
        self.apply(param.name.clone(), change);
        self.is_due = true;
    }

    /// Returns whether any of them has a new default, and so has lost its value for good.
    pub fn forget_outdated(&mut self, params: &[Param]) -> bool {
        let is_outdated = |param: &&Param| {
            self.choices.get(&param.name).is_some_and(|chosen| !chosen.default.is_like(&param.default))
        };
        let outdated: Vec<_> = params.iter().filter(is_outdated).collect();
        outdated.iter().for_each(|param| self.choose(param, param.default.clone()));
        !outdated.is_empty()
    }

    /// Only the changes are written, so that what an editor has put in the file meanwhile stays. Returns whether it tried.
    pub fn store(&mut self) -> bool {
        let Some(path) = self.path.clone().filter(|_| std::mem::take(&mut self.is_due)) else { return false };
        self.read_again();
        let write = || -> std::io::Result<()> {
            let mut file = atomic_write_file::AtomicWriteFile::open(&path)?;
            writeln!(file, "{}", serde_json::to_string_pretty(&self.choices)?)?;
            file.commit()
        };
        match self.problem.is_none().then(write) {
            Some(Ok(())) => self.changes.clear(),
            Some(Err(error)) => {
                let text = format!(
                    "cannot store the controls in {}: {error}\nThey keep their values until the window closes.",
                    path.display()
                );
                self.problem = Some(Diagnostic::new(&text, None));
            }
            None => {}
        }
        true
    }
}
