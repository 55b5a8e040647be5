//! What a sketch puts out besides its picture: printed lines and saved files.

use super::PrintLog;
use super::bind::{Fault, Outcome};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

pub enum Output {
    Line(String),
    File(PathBuf, Vec<u8>),
}

pub struct Outputs {
    /// The sketch's.
    pub folder: PathBuf,
    /// Set while running code whose output may have to be thrown away.
    pub held: Option<Vec<Output>>,
    log: PrintLog,
    sink: Box<dyn FnMut(&str) + Send>,
}

impl Outputs {
    pub fn new(sketch: &Path, log: PrintLog, sink: Box<dyn FnMut(&str) + Send>) -> Self {
        Self { folder: sketch.with_file_name(""), held: None, log, sink }
    }

    pub fn print(&mut self, text: &str) {
        match &mut self.held {
            Some(held) => held.push(Output::Line(text.to_owned())),
            None => {
                self.log.push(text);
                (self.sink)(text);
            }
        }
    }

    /// Where a file of this name goes. Other people's sketches must be safe to run, so that is
    /// never outside the sketch's folder, by way of `..` or of a link.
    pub fn destination(&self, name: &Path) -> Outcome<PathBuf> {
        let path = self.folder.join(name);
        let resolved = |path: &Path| Path::new(".").join(path).canonicalize().ok();
        let nearest_folder =
            path.ancestors().skip(1).find(|folder| Path::new(".").join(folder).symlink_metadata().is_ok());
        let stays_inside = name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
            && nearest_folder
                .and_then(resolved)
                .zip(resolved(&self.folder))
                .is_some_and(|(inner, outer)| inner.starts_with(outer));
        if !stays_inside {
            return Err(Fault(format!(
                "{} is outside the sketch's folder\nA sketch can save only in its own folder, or below it.",
                name.display()
            )));
        }
        Ok(path)
    }

    /// A write that fails leaves an earlier file as it was. A link is replaced, not followed.
    pub fn write(&mut self, path: PathBuf, bytes: Vec<u8>) -> Outcome<()> {
        if let Some(held) = &mut self.held {
            held.push(Output::File(path, bytes));
            return Ok(());
        }
        let attempt = || -> io::Result<()> {
            std::fs::create_dir_all(path.with_file_name(""))?;
            let mut file = atomic_write_file::AtomicWriteFile::open(&path)?;
            file.write_all(&bytes)?;
            file.commit()
        };
        attempt().map_err(|error| {
            Fault(format!(
                "cannot save {}: {error}\nCheck that the folder can be written to, and has room.",
                path.display()
            ))
        })
    }

    /// What a held save would put in this file.
    pub fn unwritten(&self, path: &Path) -> Option<&[u8]> {
        self.held.iter().flatten().rev().find_map(|output| match output {
            Output::File(other, bytes) if other == path => Some(bytes.as_slice()),
            _ => None,
        })
    }
}
