//! What a sketch puts out besides its picture: printed lines and saved files.

use super::bind::{Fault, Outcome};
use super::{FileGuard, PrintLog, real_path};
use foldhash::HashMap;
use std::cell::LazyCell;
use std::io::{self, Write};
use std::mem::replace;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// Where a sketch's saves go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saving {
    ToDisk,
    /// No file changes. The sketch's loads see what it has saved.
    ToMemory,
}

pub struct SuspendedSaving {
    saving: Saving,
    in_memory: HashMap<PathBuf, Arc<[u8]>>,
}

pub enum Output {
    Line(String),
    File(HeldFile),
}

pub struct HeldFile {
    pub path: PathBuf,
    pub bytes: Arc<[u8]>,
    identity: PathBuf,
}

pub struct Outputs {
    /// The sketch's.
    pub folder: PathBuf,
    /// Set while running code whose output may have to be thrown away.
    pub held: Option<Vec<Output>>,
    pub saving: Saving,
    pub guard: FileGuard,
    /// By [`identity`].
    in_memory: HashMap<PathBuf, Arc<[u8]>>,
    log: PrintLog,
    sink: Box<dyn FnMut(&str) + Send>,
}

impl Outputs {
    pub fn new(sketch: &Path, log: PrintLog, sink: Box<dyn FnMut(&str) + Send>) -> Self {
        Self {
            folder: sketch.with_file_name(""),
            held: None,
            saving: Saving::ToDisk,
            guard: FileGuard::default(),
            in_memory: HashMap::default(),
            log,
            sink,
        }
    }

    /// From here on no file changes, until the result is given to [`Self::resume_saving`].
    pub fn suspend_saving(&mut self) -> SuspendedSaving {
        SuspendedSaving { saving: replace(&mut self.saving, Saving::ToMemory), in_memory: self.in_memory.clone() }
    }

    /// Forgets what was saved meanwhile.
    pub fn resume_saving(&mut self, suspended: SuspendedSaving) {
        self.saving = suspended.saving;
        self.in_memory = suspended.in_memory;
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
    /// never outside the sketch's folder, by way of `..` or of a link. Nor is it ever an input.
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
        if real_path(&path).is_ok_and(|file| self.guard.is_input(&file)) {
            let stem = name.file_stem().unwrap_or_default().display();
            let other = name
                .with_file_name(format!("{stem}-edited"))
                .with_added_extension(name.extension().unwrap_or_default());
            return Err(Fault(format!(
                "cannot save over {}, because the sketch has loaded it and the original would be lost\n\
                Save under another name, such as \"{}\". If you no longer want the original, delete it first.",
                name.display(),
                other.display()
            )));
        }
        Ok(path)
    }

    /// A write that fails leaves an earlier file as it was. A link is replaced, not followed.
    pub fn write(&mut self, path: PathBuf, bytes: Arc<[u8]>) -> Outcome<()> {
        if let Some(held) = &mut self.held {
            held.push(Output::File(HeldFile { identity: identity(&path), path, bytes }));
            return Ok(());
        }
        if self.saving == Saving::ToMemory {
            self.in_memory.insert(identity(&path), bytes);
            return Ok(());
        }
        let attempt = || -> io::Result<()> {
            std::fs::create_dir_all(path.with_file_name(""))?;
            let mut file = atomic_write_file::AtomicWriteFile::open(&path)?;
            file.write_all(&bytes)?;
            file.commit()
        };
        self.guard.save(&path, attempt).map_err(|error| {
            Fault(format!(
                "cannot save {}: {error}\nCheck that the folder can be written to, and has room.",
                path.display()
            ))
        })
    }

    /// What a save that has not reached the disk would put in this file.
    pub fn unwritten(&self, path: &Path) -> Option<Arc<[u8]>> {
        let wanted = LazyCell::new(|| identity(path));
        let held = self.held.iter().flatten().rev().find_map(|output| match output {
            Output::File(file) if file.identity == *wanted => Some(&file.bytes),
            _ => None,
        });
        if held.is_some() || self.in_memory.is_empty() { held.cloned() } else { self.in_memory.get(&*wanted).cloned() }
    }
}

/// The same for all the paths that would load one file, whether or not it exists yet.
fn identity(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match real_path(&resolved.join(part)).and_then(|real| real.canonicalize()) {
            Ok(existing) => resolved = existing,
            Err(_) if part == Component::ParentDir => _ = resolved.pop(),
            Err(_) => resolved.push(part.as_os_str().to_string_lossy().to_lowercase()),
        }
    }
    resolved
}
