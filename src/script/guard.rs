//! Keeps a run from saving over its own inputs.

use super::source::Stamp;
use foldhash::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Knows a sketch's inputs: the pictures, models and fonts that it loaded, and had not saved itself.
/// It lasts through saves and restarts. Clones share what they know, so a host can keep one.
#[derive(Clone, Debug, Default)]
pub struct FileGuard(Arc<Mutex<Record>>);

/// Its paths are canonical, so that all spellings and symbolic links count as one. Hard links need
/// nothing: a file is replaced by a rename, which leaves its other names with the old content.
#[derive(Debug, Default)]
struct Record {
    inputs: HashSet<PathBuf>,
    /// As each save left it.
    saved: HashMap<PathBuf, Stamp>,
    is_closed: bool,
}

impl FileGuard {
    fn record(&self) -> MutexGuard<'_, Record> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether writing this file would destroy an input.
    pub fn is_input(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|file| self.record().inputs.contains(&file))
    }

    /// Waits for a save that is under way, and refuses later ones. The process can then end without leaving half a file.
    pub fn close(&self) {
        self.record().is_closed = true;
    }

    /// What another program has put in place of a saved file is an input again.
    pub(super) fn note_loaded(&self, path: &Path, stamp: Stamp) {
        let Ok(file) = super::real_path(path).and_then(|path| path.canonicalize()) else { return };
        let mut record = self.record();
        if record.saved.get(&file) != Some(&stamp) {
            record.inputs.insert(file);
        }
    }

    pub(super) fn save(&self, path: &Path, write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let mut record = self.record();
        if record.is_closed {
            return Err(io::Error::other("the sketch is closing"));
        }
        write()?;
        if let Ok(file) = path.canonicalize() {
            // An input that was deleted or moved away has left its name free.
            record.inputs.remove(&file);
            record.saved.insert(file, Stamp::of(path));
        }
        Ok(())
    }
}
