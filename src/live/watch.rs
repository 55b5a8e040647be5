//! Notices saves, and waits for each to be finished.
//!
//! Change events only say when to look. What counts is what reading the files gives, so every way
//! of saving looks alike, and looking on a timer as well covers drives that send no events.

use crate::script::{Control, Files, Stamp, read_source, real_path};
use foldhash::{HashMap, HashSet};
use notify::{RecursiveMode, Watcher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(200);
/// How long files must stay the same to count as saved.
const QUIET: Duration = Duration::from_millis(6);
/// The same, for files that a program may take a while to encode.
const QUIET_FOR_ASSETS: Duration = Duration::from_millis(60);
/// The same, when one is missing or looks cut short.
const PATIENT: Duration = Duration::from_millis(600);

/// Called from another thread when there is something for the host to do.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

type Content = Result<Arc<[u8]>, (io::ErrorKind, String)>;

#[derive(Clone, PartialEq)]
struct Reading {
    /// So that saving the same text again counts, as it must to resume after an error.
    stamp: Stamp,
    /// `None` for what a sketch loads, which can be too large to read five times a second.
    content: Option<Content>,
    /// Whether an editor saves it, all at once.
    is_text: bool,
}

impl Reading {
    fn of(path: &Path, is_source: bool, is_text: bool) -> Self {
        Self {
            is_text,
            stamp: Stamp::of(path),
            content: is_source.then(|| read_source(path).map_err(|error| (error.kind(), error.to_string()))),
        }
    }

    /// How long it must stay as it is to count as saved.
    fn patience(&self, before: &Self) -> Duration {
        // A half-written sketch can compile, and would reset variables. It has lost unindented
        // lines, which an edit inside a function never does.
        let outer_lines = |bytes: &[u8]| {
            bytes.split(|byte| *byte == b'\n').filter(|line| line.first().is_some_and(u8::is_ascii_graphic)).count()
        };
        match (&self.content, &before.content) {
            _ if self == before => QUIET,
            _ if self.stamp.is_blank() => PATIENT,
            (Some(Ok(now)), Some(Ok(before))) if outer_lines(now) < outer_lines(before) => PATIENT,
            _ if !self.is_text => QUIET_FOR_ASSETS,
            _ => QUIET,
        }
    }
}

type Readings = HashMap<PathBuf, Reading>;

#[derive(Clone, Default)]
struct Settled {
    readings: Arc<Mutex<Readings>>,
    sources_changed: Arc<AtomicBool>,
}

impl Settled {
    fn lock(&self) -> MutexGuard<'_, Readings> {
        self.readings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

enum Nudge {
    Changed(Vec<PathBuf>),
    NewFiles,
    Quit,
}

/// A sketch's files as they were last saved.
pub struct SketchFiles {
    settled: Settled,
    control: Arc<Control>,
    /// By the compile that is under way.
    read: HashSet<PathBuf>,
    lookout: Option<Sender<Nudge>>,
    /// Text that is taken for what a file holds.
    pub stand_in: Option<(PathBuf, Arc<[u8]>)>,
}

impl SketchFiles {
    pub fn new(control: Arc<Control>, on_save: Option<Wake>) -> Self {
        let settled = Settled::default();
        let lookout = on_save.map(|wake| {
            let (nudge, nudges) = channel();
            let lookout = Lookout { settled: settled.clone(), control: control.clone(), wake };
            let from_events = nudge.clone();
            std::thread::spawn(move || lookout.run(from_events, &nudges));
            nudge
        });
        Self { settled, control, read: HashSet::default(), lookout, stand_in: None }
    }

    /// Whether any file has been saved since the last call, and whether any of those holds code.
    pub fn take_saved(&self) -> (bool, bool) {
        (self.control.saved.swap(false, SeqCst), self.settled.sources_changed.swap(false, SeqCst))
    }

    /// Watches just these pictures, models, fonts and shaders, for a change from the stamps given.
    pub fn watch_assets<'a>(
        &self,
        assets: impl Iterator<Item = (&'a Path, Stamp)>,
        shaders: impl Iterator<Item = (&'a Path, Stamp)>,
    ) {
        let mut readings = self.settled.lock();
        readings.retain(|_, reading| reading.content.is_some());
        for ((path, stamp), is_text) in assets.map(|asset| (asset, false)).chain(shaders.map(|shader| (shader, true))) {
            readings.entry(path.to_owned()).or_insert(Reading { stamp, content: None, is_text });
        }
        self.nudge(Nudge::NewFiles);
    }

    /// The next compile reads from disk.
    pub fn forget(&self) {
        self.settled.lock().retain(|_, reading| reading.content.is_none());
    }

    /// A compile that failed may not have reached all the files that matter, so those stay watched.
    pub fn end_compile(&mut self, complete: bool) {
        let read = std::mem::take(&mut self.read);
        self.settled.lock().retain(|path, reading| {
            reading.content.is_none() || (self.lookout.is_some() && (!complete || read.contains(path)))
        });
        self.nudge(Nudge::NewFiles);
    }

    fn nudge(&self, nudge: Nudge) {
        if let Some(lookout) = &self.lookout {
            lookout.send(nudge).ok();
        }
    }
}

impl Files for SketchFiles {
    fn read(&mut self, path: &Path) -> io::Result<Arc<[u8]>> {
        self.read.insert(path.to_owned());
        let content =
            self.settled.lock().entry(path.to_owned()).or_insert_with(|| Reading::of(path, true, true)).content.clone();
        if let Some((_, text)) = self.stand_in.as_ref().filter(|(of, _)| of == path) {
            return Ok(text.clone());
        }
        content.map_or_else(|| read_source(path), |content| content.map_err(|(kind, text)| io::Error::new(kind, text)))
    }
}

impl Drop for SketchFiles {
    fn drop(&mut self) {
        self.nudge(Nudge::Quit);
    }
}

struct Lookout {
    settled: Settled,
    control: Arc<Control>,
    wake: Wake,
}

impl Lookout {
    fn run(&self, from_events: Sender<Nudge>, nudges: &Receiver<Nudge>) {
        // Without a watcher, as when the system has run out of them, the timer does it all.
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
                from_events.send(Nudge::Changed(event.paths)).ok();
            }
        });
        let (mut folders, mut names) = (HashSet::<PathBuf>::default(), HashSet::default());
        let mut looked = Instant::now();
        loop {
            match nudges.recv_timeout(POLL.saturating_sub(looked.elapsed())) {
                Ok(Nudge::Quit) => return,
                Ok(Nudge::Changed(paths))
                    if looked.elapsed() < POLL
                        && !paths.iter().any(|path| names.contains(&path.file_name().map(ToOwned::to_owned))) =>
                {
                    continue;
                }
                Ok(Nudge::NewFiles) => {
                    // Folders are watched, since many editors replace the file; for a link, its target's too.
                    let paths: Vec<_> = self
                        .settled
                        .lock()
                        .keys()
                        .map(|path| real_path(path).unwrap_or_else(|_| path.clone()))
                        .collect();
                    let places =
                        || paths.iter().flat_map(|path| [std::path::absolute(path), path.canonicalize()]).flatten();
                    names = places().map(|path| path.file_name().map(ToOwned::to_owned)).collect();
                    let wanted: HashSet<_> = places().filter_map(|path| path.parent()?.canonicalize().ok()).collect();
                    if let Ok(watcher) = &mut watcher {
                        folders.difference(&wanted).for_each(|folder| drop(watcher.unwatch(folder)));
                        wanted
                            .difference(&folders)
                            .for_each(|folder| drop(watcher.watch(folder, RecursiveMode::NonRecursive)));
                    }
                    folders = wanted;
                }
                Ok(Nudge::Changed(_)) | Err(_) => {}
            }
            self.look();
            looked = Instant::now();
        }
    }

    fn look(&self) {
        let before = self.settled.lock().clone();
        let read_all = || -> Readings {
            before
                .iter()
                .map(|(path, old)| (path.clone(), Reading::of(path, old.content.is_some(), old.is_text)))
                .collect()
        };
        let (mut now, mut since) = (read_all(), Instant::now());
        while now != before {
            if now.iter().all(|(path, reading)| since.elapsed() >= reading.patience(&before[path])) {
                // A reload that was asked for may have read them meanwhile.
                let mut settled = self.settled.lock();
                now.retain(|path, reading| {
                    *reading != before[path] && settled.get(path).is_some_and(|known| known != reading)
                });
                if now.is_empty() {
                    return;
                }
                let sources_changed = now.values().any(|reading| reading.content.is_some());
                settled.extend(now);
                drop(settled);
                self.settled.sources_changed.fetch_or(sources_changed, SeqCst);
                self.control.saved.store(true, SeqCst);
                return (self.wake)();
            }
            std::thread::sleep(QUIET / 3);
            let again = read_all();
            if again != now {
                (now, since) = (again, Instant::now());
            }
        }
    }
}
