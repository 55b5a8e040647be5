//! The shaders that a sketch has compiled, kept in step with their files.

use super::source::{Sources, Stamp, read_file};
use super::{Diagnostic, Location};
use crate::canvas::{Frame, Shader, WeakShader};
use crate::checkpoint::{self, Interrupted};
use crate::digest::digest;
use crate::shader::{self, Includes, Origin, Place, Program, ShaderError, Text};
use foldhash::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_BYTES: usize = 4 << 20;
/// A sketch can write a new shader in every frame.
const MOST_PINNED: usize = 100;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    Inline(rhai::ImmutableString),
    /// From the sketch's folder.
    File(PathBuf),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub vertex: Option<Source>,
    pub fragment: Source,
}

#[derive(Clone)]
pub enum Refusal {
    /// The fault, a line break, and the cure.
    Unreadable(String),
    Faulty(Box<ShaderError>),
}

/// Notes each file that it is asked for, found or not.
struct Reader {
    folder: PathBuf,
    files: Vec<(PathBuf, Stamp)>,
    bytes: usize,
}

impl Reader {
    fn file(&mut self, path: PathBuf) -> Result<Text, String> {
        if !self.files.iter().any(|(known, _)| *known == path) {
            self.files.push((path.clone(), Stamp::of(&path)));
        }
        let bytes = read_file(&path, MAX_BYTES as u64).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => {
                super::source::missing_file(&path, "A path starts from the folder of the file that names it.")
            }
            _ => format!(
                "cannot read {}: {error}\nCheck that it is a shader that you are allowed to open.",
                path.display()
            ),
        })?;
        self.text(Origin::File(path), &encoding_rs::UTF_8.decode(&bytes).0)
    }

    fn text(&mut self, origin: Origin, code: &str) -> Result<Text, String> {
        self.bytes += code.len();
        if self.bytes > MAX_BYTES {
            return Err(format!(
                "a shader and its includes can be at most {} MiB\nLook for a file that includes itself.",
                MAX_BYTES >> 20
            ));
        }
        Ok(Text::new(origin, code))
    }

    fn stages(&mut self, recipe: &Recipe) -> Result<(Option<Text>, Text), String> {
        let mut read = |source: &Source| match source {
            Source::Inline(code) => self.text(Origin::Inline, code),
            Source::File(name) => self.file(self.folder.join(name)),
        };
        Ok((recipe.vertex.as_ref().map(&mut read).transpose()?, read(&recipe.fragment)?))
    }
}

impl Includes for Reader {
    fn read(&mut self, name: &Path, from: &Origin) -> Result<Text, String> {
        self.file(match from {
            Origin::Inline => self.folder.join(name),
            Origin::File(path) => path.with_file_name("").join(name),
        })
    }
}

#[derive(Default)]
struct Entry {
    files: Vec<(PathBuf, Stamp)>,
    /// The last that compiled.
    program: Option<Arc<Program>>,
    /// Why the files do not compile as they are now.
    refusal: Option<Refusal>,
    holders: Vec<WeakShader>,
    /// As for other files: it stays with nothing holding it.
    pinned: bool,
    /// Whether it was a set-up that last asked for it.
    for_set_up: bool,
    used_this_frame: bool,
}

impl Entry {
    fn is_stale(&self) -> bool {
        (self.program.is_none() && self.refusal.is_none())
            || self.files.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
    }

    /// If it is interrupted, the entry stays stale.
    fn compile(&mut self, recipe: &Recipe, folder: &Path) -> Result<(), Interrupted> {
        let mut reader = Reader { folder: folder.into(), files: Vec::new(), bytes: 0 };
        let stages = reader.stages(recipe).map_err(Refusal::Unreadable);
        let (files, outcome) = checkpoint::on_worker(move || {
            let outcome = stages.and_then(|(vertex, fragment)| {
                let program = shader::compile(vertex.as_ref(), &fragment, &mut reader);
                program.map(Arc::new).map_err(|error| Refusal::Faulty(error.into()))
            });
            (reader.files, outcome)
        })?;
        self.files = files;
        self.refusal = outcome.clone().err();
        if let Ok(program) = outcome {
            self.holders.iter().filter_map(WeakShader::upgrade).for_each(|shader| shader.reload(program.clone()));
            (self.program, self.pinned) = (Some(program), self.pinned && self.for_set_up);
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Shaders {
    entries: HashMap<Recipe, Entry>,
    /// Whether `stamps` has changed since it was last called.
    pub has_news: bool,
}

impl Shaders {
    /// A frame gets the last program that compiled, since the error has been shown already.
    pub fn get(&mut self, recipe: &Recipe, folder: &Path, in_set_up: bool) -> Result<Shader, Refusal> {
        let may_pin = self.entries.len() < MOST_PINNED;
        let entry = self.entries.entry(recipe.clone()).or_default();
        if (in_set_up || entry.program.is_none()) && entry.is_stale() {
            entry.compile(recipe, folder).map_err(|stopped| Refusal::Unreadable(stopped.to_string()))?;
            self.has_news = true;
        }
        (entry.used_this_frame, entry.for_set_up) = (true, in_set_up);
        entry.pinned |= may_pin && (in_set_up || entry.refusal.is_some());
        match (&entry.program, &entry.refusal) {
            (Some(program), refusal) if refusal.is_none() || !in_set_up => {
                let shader = Shader::new(program.clone(), digest(recipe));
                entry.holders.push(shader.downgrade());
                Ok(shader)
            }
            (_, refusal) => Err(refusal.clone().expect("it has been compiled")),
        }
    }

    /// Compiles those whose files have changed, and returns whether there were any.
    pub fn refresh(&mut self, folder: &Path) -> bool {
        let stale = self.entries.iter_mut().filter(|(_, entry)| entry.is_stale());
        let changed = stale.filter_map(|(recipe, entry)| entry.compile(recipe, folder).ok()).count() > 0;
        self.has_news |= changed;
        changed
    }

    /// Why a shader that the sketch still uses is running an earlier program.
    pub fn refusal(&self) -> Option<&Refusal> {
        let mut in_use =
            self.entries.values().filter(|entry| entry.program.is_some() && (entry.pinned || !entry.for_set_up));
        in_use.find_map(|entry| entry.refusal.as_ref())
    }

    pub fn files_drawn_with(&self, frame: &Frame) -> impl Iterator<Item = (PathBuf, Stamp)> {
        let draws = frame.passes.iter().flat_map(|pass| &pass.draws);
        let ids: foldhash::HashSet<_> =
            draws.filter_map(|draw| Some(draw.staging.as_ref()?.effect.as_ref()?.program.id)).collect();
        let drawn = self
            .entries
            .values()
            .filter(move |entry| entry.program.as_ref().is_some_and(|program| ids.contains(&program.id)));
        drawn.flat_map(|entry| entry.files.clone())
    }

    pub fn begin_set_up(&mut self) {
        self.entries.values_mut().for_each(|entry| entry.pinned = false);
    }

    pub fn end_frame(&mut self) {
        let before = self.entries.len();
        self.entries.retain(|_, entry| {
            entry.holders.retain(|shader| shader.upgrade().is_some());
            std::mem::take(&mut entry.used_this_frame) || entry.pinned || !entry.holders.is_empty()
        });
        self.has_news |= self.entries.len() != before;
    }

    pub fn stamps(&mut self) -> impl Iterator<Item = (&Path, Stamp)> {
        self.has_news = false;
        self.entries.values().flat_map(|entry| &entry.files).map(|(path, stamp)| (path.as_path(), *stamp))
    }
}

/// `None` for text that the sketch does not spell out. `near` is the line that made the shader.
pub fn locate(place: &Place, sources: &Sources, near: rhai::Position) -> Option<Location> {
    match &place.text.origin {
        Origin::File(file) => Some(Location {
            file: file.clone(),
            line: place.line,
            column: place.column,
            text: place.line_text().to_owned(),
        }),
        Origin::Inline => sources.find_quoted(&place.text.code, place.line, place.column, near),
    }
}

impl Refusal {
    pub fn explain(&self, sources: &Sources, near: rhai::Position) -> Diagnostic {
        match self {
            Self::Unreadable(why) => Diagnostic::new(why, None),
            Self::Faulty(error) => match locate(&error.place, sources, near) {
                None => Diagnostic::new(&format!("line {} of the shader: {}", error.place.line, error.message), None),
                location => Diagnostic::new(&error.message, location),
            },
        }
    }
}
