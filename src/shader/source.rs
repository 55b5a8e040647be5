//! Shader text, where it came from, and errors that point into it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// Written in the sketch.
    Inline,
    File(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Text {
    pub origin: Origin,
    pub code: Arc<str>,
}

/// Reads the files that `#include` names.
pub trait Includes {
    /// An error is the fault, a line break, and the cure.
    fn read(&mut self, name: &Path, from: &Origin) -> Result<Text, String>;
}

/// Lines and columns count from 1.
#[derive(Clone, Debug)]
pub struct Place {
    pub text: Text,
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug)]
pub struct ShaderError {
    /// The fault, a line break, and the cure.
    pub message: String,
    pub place: Place,
}

impl Place {
    pub fn error(&self, message: impl Into<String>) -> ShaderError {
        ShaderError { message: message.into(), place: self.clone() }
    }

    pub fn line_text(&self) -> &str {
        self.text.code.lines().nth(self.line.saturating_sub(1)).unwrap_or_default()
    }
}

/// The column at which `word` stands in `line`, other than as part of a longer one.
fn column_of(line: &str, word: &str) -> Option<usize> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let code = line.split("//").next().unwrap_or(line);
    let stands_alone = |at: &usize| {
        !word.starts_with(is_letter)
            || !(code[..*at].ends_with(is_letter) || code[at + word.len()..].starts_with(is_letter))
    };
    let at = code.match_indices(word).map(|(at, _)| at).find(stands_alone).filter(|_| !word.is_empty())?;
    Some(code[..at].chars().count() + 1)
}

/// The stage that a line such as `---VERTEX SHADER---` starts.
pub(super) fn section_marker(line: &str) -> Option<super::StageKind> {
    let title = line.trim_start().strip_prefix("---")?.trim_start_matches(['-', ' ']).to_lowercase();
    [super::StageKind::Vertex, super::StageKind::Fragment].into_iter().find(|kind| title.starts_with(&kind.to_string()))
}

impl Text {
    /// Code copied from a web page often has no-break spaces.
    pub fn new(origin: Origin, code: &str) -> Self {
        Self {
            origin,
            code: code.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{a0}', '\u{feff}'], " ").into(),
        }
    }

    fn mentions(&self, word: &str) -> bool {
        self.code.lines().any(|line| column_of(line, word).is_some())
    }

    pub(super) fn is_wgsl(&self) -> bool {
        let named = matches!(&self.origin, Origin::File(path) if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("wgsl")));
        named || (self.mentions("fn") && self.mentions("->"))
    }

    pub(super) fn has_vertex_stage(&self) -> bool {
        match self.is_wgsl() {
            true => self.mentions("@vertex"),
            false => self.code.lines().any(|line| section_marker(line) == Some(super::StageKind::Vertex)),
        }
    }

    /// At `word` if that line has it, or else where its code starts.
    pub(super) fn at(&self, line: usize, word: &str) -> Place {
        let mut place = Place { text: self.clone(), line: line.clamp(1, self.code.lines().count().max(1)), column: 1 };
        let text = place.line_text();
        place.column =
            column_of(text, word).unwrap_or_else(|| text.chars().take_while(|c| c.is_whitespace()).count() + 1);
        place
    }

    /// Where `word` first stands, or else the first line that has anything on it.
    pub(super) fn at_word(&self, word: &str) -> Place {
        let found = self.code.lines().position(|line| column_of(line, word).is_some());
        self.at(found.or_else(|| self.code.lines().position(|line| !line.trim().is_empty())).unwrap_or(0) + 1, word)
    }
}
