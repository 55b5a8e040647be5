//! A sketch's files: finding them, reading them, and mapping positions back to them.

use super::{Diagnostic, Location};
use crate::suggest::nearest;
use rhai::Position;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

const MAX_FILE_BYTES: u64 = 16 << 20;
/// Rhai counts lines in 16 bits.
const MAX_LINES: usize = 65_000;

/// Where a compile gets its bytes, so that the watcher can hand over only finished saves.
pub trait Files {
    fn read(&mut self, path: &Path) -> io::Result<Arc<[u8]>>;
}

/// `path` itself if it exists; otherwise with each name in the letter case of the one that does.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in path.components() {
        real.push(part);
        let Component::Normal(name) = part else { continue };
        if real.symlink_metadata().is_ok() {
            continue;
        }
        real.pop();
        let folded = name.to_string_lossy().to_lowercase();
        let siblings = Path::new(".").join(&real).read_dir()?.flatten().map(|entry| entry.file_name());
        let matches: Vec<_> = siblings.filter(|other| other.to_string_lossy().to_lowercase() == folded).collect();
        match matches.as_slice() {
            [] => return Err(io::ErrorKind::NotFound.into()),
            [only] => real.push(only),
            [one, other, ..] => {
                return Err(io::Error::other(format!("{one:?} and {other:?} differ only in letter case")));
            }
        }
    }
    Ok(real)
}

/// The fault and the cure for a file that is not there. `otherwise` is the cure if none has a name like it.
pub fn missing_file(path: &Path, otherwise: &str) -> String {
    let folder = real_path(&path.with_file_name("")).and_then(|folder| Path::new(".").join(folder).read_dir());
    let names: Vec<_> =
        folder.into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    // Endings would make short names look alike, so only the stems are compared.
    let stem = |name: &'_ str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    let (typed, stems) = (
        stem(&path.file_name().unwrap_or_default().to_string_lossy()),
        Vec::from_iter(names.iter().map(|name| stem(name))),
    );
    let meant =
        if stems.contains(&typed) { Some(typed.as_str()) } else { nearest(&typed, stems.iter().map(String::as_str)) };
    let guess = names
        .iter()
        .filter(|name| Some(stem(name).as_str()) == meant)
        .min_by_key(|name| Path::new(name).extension() != path.extension());
    format!(
        "there is no file {}\n{}",
        path.display(),
        guess.map_or(otherwise.into(), |name| format!("Did you mean `{name}`?"))
    )
}

/// Changes whenever a file is written. The default is that of a file that is missing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stamp(Option<(std::time::SystemTime, u64)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let metadata = real_path(path).and_then(|path| path.metadata());
        Self(metadata.and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok())
    }

    pub fn is_blank(self) -> bool {
        self.0.is_none_or(|(_, bytes)| bytes == 0)
    }
}

pub fn read_source(path: &Path) -> io::Result<Arc<[u8]>> {
    read_file(path, MAX_FILE_BYTES).map(Into::into)
}

pub fn read_file(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let path = real_path(path)?;
    let metadata = path.metadata()?;
    // Opening a pipe or a device could block for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > most_bytes {
        return Err(io::Error::other(format!("it is larger than {} MiB", most_bytes >> 20)));
    }
    std::fs::read(path)
}

#[derive(Clone, Debug)]
struct File {
    path: PathBuf,
    text: Arc<str>,
    lines_before: usize,
}

/// The files' lines are numbered as one run, so a position alone says which file it is in.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<File>,
    lines: usize,
}

impl Sources {
    /// Returns the text for Rhai to parse, moved down to its own lines.
    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<String, Diagnostic> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines_before = self.lines;
        self.lines += text.split('\n').count();
        if self.lines > MAX_LINES {
            let message =
                format!("{} takes the sketch past {MAX_LINES} lines\nShorten it, or what it imports.", path.display());
            return Err(Diagnostic::new(&message, None));
        }
        if malformed {
            let found = (1..).zip(text.lines()).find_map(|(line, text)| {
                let column = text.chars().position(|c| c == char::REPLACEMENT_CHARACTER)? + 1;
                Some(Location { file: path.to_owned(), line, column, text: text.to_owned() })
            });
            return Err(Diagnostic::new(
                "this file is not saved as UTF-8\nIn your editor's Save As, choose the encoding UTF-8.",
                found,
            ));
        }
        let shifted = "\n".repeat(lines_before) + text.as_str();
        self.files.push(File { path: path.to_owned(), text: text.into(), lines_before });
        Ok(shifted)
    }

    /// The text of the sketch's own file.
    pub fn main_text(&self) -> Option<Arc<str>> {
        self.files.first().map(|file| file.text.clone())
    }

    /// The number of the file, in the order added, and the line within it.
    pub fn file_and_line(&self, position: Position) -> Option<(usize, usize)> {
        let line = position.line()?;
        let file = self.files.iter().rposition(|file| file.lines_before < line)?;
        Some((file, line - self.files[file].lines_before))
    }

    /// Where a line of some text stands in the string that spells it out. That string may have
    /// parts filled in, so this looks for the best match of the lines round it, and then the nearest.
    pub fn find_quoted(&self, quoted: &str, line: usize, column: usize, near: Position) -> Option<Location> {
        const REACH: usize = 8;
        let numbered = quoted.lines().map(str::trim).enumerate();
        let around: Vec<_> = numbered.skip(line.saturating_sub(REACH + 1)).take(2 * REACH).collect();
        let lines: Vec<_> = self.files.iter().flat_map(|file| file.text.split('\n')).collect();
        let score = |at: usize| -> usize {
            let weight = |&(number, text): &(usize, &str)| {
                let other = lines.get((at + number + 1).checked_sub(line)?)?;
                other.contains(text).then_some(text.len() * if number + 1 == line { 4 } else { 1 })
            };
            around.iter().filter_map(weight).sum()
        };
        let closeness = |at: usize| std::cmp::Reverse(at.abs_diff(near.line().unwrap_or(0)));
        let at = (0..lines.len()).max_by_key(|at| (score(*at), closeness(*at))).filter(|at| score(*at) > REACH)?;
        let wanted = quoted.lines().nth(line - 1).unwrap_or_default();
        let before = lines[at].find(wanted).map(|start| lines[at][..start].chars().count());
        self.locate(Position::new(at as u16 + 1, before.map_or(0, |before| (before + column).try_into().unwrap_or(0))))
    }

    /// A position with no column stands for the start of the line's code.
    pub fn locate(&self, position: Position) -> Option<Location> {
        let (file, line) = self.file_and_line(position)?;
        let file = &self.files[file];
        let text = file.text.lines().nth(line - 1).unwrap_or_default();
        let column = position.position().unwrap_or_else(|| text.chars().take_while(|c| c.is_whitespace()).count() + 1);
        Some(Location { file: file.path.clone(), line, column, text: text.to_owned() })
    }
}
