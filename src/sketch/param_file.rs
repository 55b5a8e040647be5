//! The values chosen for a sketch's controls, and the file beside it that keeps them.

use super::param_text::ParamText;
use crate::script::{Choices, Chosen, Diagnostic, Location, Param, ParamValue, read_source};
use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

/// A control keeps a value for this many defaults, and then forgets the one that was tuned longest ago.
const MOST_DEFAULTS: usize = 20;
const LEFT_ALONE: &str = "It is left as it is, and nothing is stored until you mend it or delete it.";

#[derive(Default)]
pub struct ParamFile {
    /// `None` for a sketch that has no file of its own.
    path: Option<PathBuf>,
    pub choices: Choices,
    /// The controls whose values are not in the file yet, oldest first.
    changes: Vec<Param>,
    is_due: bool,
    /// Where each entry stands in the file.
    places: BTreeMap<String, Location>,
    problems: Vec<Diagnostic>,
    /// The warnings that the status has been given.
    pub shown: Vec<Diagnostic>,
}

impl ParamFile {
    pub fn beside(sketch: Option<&Path>) -> Self {
        Self { path: sketch.map(|sketch| sketch.with_extension("params.json")), ..Self::default() }
    }

    /// Returns the file's text, if it is safe to write that back. Damage takes no value away.
    pub fn read_again(&mut self) -> Option<ParamText> {
        let path = self.path.clone()?;
        self.problems.clear();
        // An earlier `store` may have failed, and the cause may be gone by now.
        self.is_due |= !self.changes.is_empty();
        let text = match read_source(&path) {
            Ok(bytes) => self.take_in(&path, &bytes),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                self.take_in(&path, b"")
            }
            Err(error) => {
                let message = format!("cannot read {}: {error}\n{LEFT_ALONE}", path.display());
                self.problems.push(Diagnostic::new(&message, None));
                None
            }
        };
        for change in &self.changes {
            apply(&mut self.choices, change);
        }
        text
    }

    fn take_in(&mut self, path: &Path, bytes: &[u8]) -> Option<ParamText> {
        let (source, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let lines: Vec<_> = source.lines().collect();
        let place = |line: usize| {
            let text = lines.get(line - 1).copied().unwrap_or_default();
            let column = text.chars().take_while(|c| c.is_whitespace()).count() + 1;
            Location { file: path.into(), line, column, text: text.into() }
        };
        let text = ParamText::parse(&source);
        let garbled = lines.iter().position(|line| is_malformed && line.contains(char::REPLACEMENT_CHARACTER));
        let damage = garbled.map(|index| (index + 1, "it is not saved as UTF-8")).or(text.damage);
        match damage {
            Some((line, why)) => {
                let message = format!("the file of stored controls is damaged: {why}\n{LEFT_ALONE}");
                self.problems.push(Diagnostic::new(&message, Some(place(line))));
            }
            None => self.choices.clear(),
        }
        self.places.clear();
        for entry in &text.entries {
            match &entry.values {
                Ok(values) => {
                    self.choices.insert(entry.name.clone(), values.clone());
                    self.places.insert(entry.name.clone(), place(entry.line));
                }
                Err(why) => {
                    let cure = r#"Write it like "rings": { "value": 12, "default": 9 }, or delete it."#;
                    self.problems.push(unused_entry(&entry.name, place(entry.line), why, cure));
                }
            }
        }
        damage.is_none().then_some(text)
    }

    pub fn choose(&mut self, param: &Param, value: ParamValue) {
        let change = Param { value, ..param.clone() };
        apply(&mut self.choices, &change);
        self.changes.retain(|older| older.name != param.name || older.default != param.default);
        self.changes.push(change);
        self.is_due = true;
    }

    /// Only the changes are written, so that what an editor has put in the file meanwhile stays. Returns whether it tried.
    pub fn store(&mut self) -> bool {
        let Some(path) = self.path.clone().filter(|_| self.is_due) else { return false };
        let text = self.read_again();
        self.is_due = false;
        let Some(mut text) = text else { return true };
        for Param { name, .. } in &self.changes {
            text.set(name, self.choices.get(name).cloned().unwrap_or_default());
        }
        let write = || -> std::io::Result<()> {
            let mut file = atomic_write_file::AtomicWriteFile::open(&path)?;
            file.write_all(text.text().as_bytes())?;
            file.commit()
        };
        match write() {
            Ok(()) => {
                self.changes.clear();
                // The entries have moved to other lines, and a bad one may have been replaced.
                self.read_again();
            }
            Err(error) => {
                let message = format!(
                    "cannot store the controls in {}: {error}\nThey keep their values until the window closes.",
                    path.display()
                );
                self.problems.push(Diagnostic::new(&message, None));
            }
        }
        true
    }

    /// What is wrong with the file, and each value in it that its control cannot take.
    pub fn warnings(&self, params: &[Param]) -> Vec<Diagnostic> {
        let misfit = |param: &Param| {
            let (name, why) = param.misfit(&self.choices)?;
            let cure = format!("It takes {}. Move the control, or mend the entry.", param.kind.takes());
            Some(unused_entry(name, self.places.get(name)?.clone(), &why, &cure))
        };
        self.problems.iter().cloned().chain(params.iter().filter_map(misfit)).collect()
    }
}

/// The message names the file, because the panel shows only the number of the line.
fn unused_entry(name: &str, place: Location, why: &str, cure: &str) -> Diagnostic {
    let file = place.file.file_name().unwrap_or_default().display();
    Diagnostic::new(&format!("the entry `{name}` in {file} is not used: {why}\n{cure}"), Some(place))
}

/// The values for the control's other defaults stay.
fn apply(choices: &mut Choices, change: &Param) {
    let Param { name, value, default, .. } = change;
    // An entry in another letter case would take over from one that is removed.
    let has_twin = choices.keys().any(|other| other != name && other.to_lowercase() == name.to_lowercase());
    let values = choices.entry(name.clone()).or_default();
    values.retain(|chosen| !change.has_default(&chosen.default) && !change.has_bad_default(chosen));
    if has_twin || !value.is_like(default) {
        values.insert(0, Chosen { value: value.clone(), default: default.clone() });
        values.truncate(MOST_DEFAULTS);
    }
    if values.is_empty() {
        choices.remove(name);
    }
}
