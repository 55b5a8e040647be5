//! Sees that no text is lost: every step that replaces one keeps it in the history first.

use super::document::{Conflict, Document};
use super::history::{History, Version};
use crate::Sketch;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A save shows first. By then its picture has had time to settle, too.
const KEEP_AFTER: Duration = Duration::from_millis(250);
const DRAFT_AFTER: Duration = Duration::from_secs(1);

pub struct Keeper {
    pub document: Document,
    pub history: History,
    /// Why the last thing that was asked for was not done.
    pub problem: Option<String>,
    /// The last saved version that was seen to run, and when it is due in the history.
    ran: Option<(Arc<str>, Option<Instant>)>,
    saves_seen: Option<u64>,
    draft: Option<String>,
    draft_due: Option<Instant>,
}

impl Keeper {
    pub fn open(path: PathBuf) -> Self {
        let (history, mut document) = (History::beside(&path), Document::open(path));
        let draft = history.draft();
        if let Some(draft) = draft.clone().filter(|draft| *draft != document.text) {
            (document.text, document.conflict) = (draft, Some(Conflict::Recovered));
        }
        Self { document, history, problem: None, ran: None, saves_seen: None, draft, draft_due: None }
    }

    /// Returns when it next has something to do.
    pub fn keep_up(&mut self, sketch: &mut Sketch) -> Option<Instant> {
        if let Some(overwritten) = self.document.follow_file() {
            self.history.keep(&overwritten).ok();
        }
        let (status, now) = (sketch.status(), Instant::now());
        let is_preview = status.is_preview;
        let is_new = !is_preview
            && status.source.is_some()
            && self.saves_seen.replace(status.reload_count) != Some(status.reload_count);
        // The text that runs for a shader file is only the sketch that shows it.
        let is_script = self.document.path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("rhai"));
        let running = match &status.source {
            Some(source) if is_script && !is_preview => Some(source.clone()),
            _ => (is_new && status.error.is_none()).then(|| self.document.text_on_disk().into()),
        };
        if let Some(text) = running.filter(|text| self.ran.as_ref().is_none_or(|(known, _)| !Arc::ptr_eq(known, text)))
        {
            self.keep_what_ran();
            self.ran = Some((text, Some(now + KEEP_AFTER)));
        }
        let version_due = self.ran.as_ref().and_then(|(_, due)| *due);
        if version_due.is_some_and(|due| now >= due)
            && let Some(version) = self.keep_what_ran().filter(|version| !is_preview && !version.has_thumbnail())
            && let Ok(picture) = sketch.pixels()
        {
            version.set_thumbnail(picture).ok();
        }
        if self.draft.as_ref() != self.unsaved() && now >= *self.draft_due.get_or_insert(now + DRAFT_AFTER) {
            self.write_draft().ok();
        }
        self.draft_due.take_if(|due| now >= *due);
        self.ran.iter().filter_map(|(_, due)| *due).chain(self.draft_due).min()
    }

    fn keep_what_ran(&mut self) -> Option<Version> {
        let (text, due) = self.ran.as_mut()?;
        due.take().and_then(|_| self.history.keep(text).ok())
    }

    fn unsaved(&self) -> Option<&String> {
        Some(&self.document.text).filter(|_| self.document.is_unsaved())
    }

    fn write_draft(&mut self) -> io::Result<()> {
        // One that another window has written is not this one's to replace.
        if let Some(other) = self.history.draft().filter(|found| Some(found) != self.draft.as_ref()) {
            self.history.keep(&other)?.sync()?;
        }
        let text = self.unsaved().cloned();
        let written = self.history.set_draft(text.as_deref());
        if written.is_ok() || text.is_none() {
            self.draft = text;
        }
        written
    }

    /// Text that cannot be saved still runs.
    pub fn save(&mut self, sketch: &mut Sketch) {
        let failure = self.document.save().err();
        match failure {
            None => sketch.reload(),
            Some(_) => sketch.set_source(&self.document.text),
        }
        self.problem =
            failure.map(|error| format!("Not saved: {error}. Your edits are still here, and the file is as it was."));
    }

    /// Keeps the texts that are about to be replaced, and says so if it cannot.
    fn set_aside(&mut self, texts: impl IntoIterator<Item = String>) -> bool {
        self.keep_what_ran();
        let kept = texts.into_iter().try_for_each(|text| self.history.keep(&text)?.sync());
        self.problem = kept.err().map(|error| {
            format!("Nothing was changed, because the text that it would replace cannot be kept: {error}.")
        });
        self.problem.is_none()
    }

    pub fn keep_mine(&mut self, sketch: &mut Sketch) {
        if self.set_aside([self.document.text_on_disk().to_owned()]) {
            self.document.conflict = None;
            self.save(sketch);
        }
    }

    pub fn use_the_file(&mut self, sketch: &mut Sketch) {
        if self.set_aside([self.document.text.clone()]) {
            (self.document.text, self.document.conflict) = (self.document.text_on_disk().to_owned(), None);
            sketch.reload();
        }
    }

    pub fn restore(&mut self, text: String, sketch: &mut Sketch) {
        if self.set_aside(std::iter::once(self.document.text_on_disk().to_owned()).chain(self.unsaved().cloned())) {
            (self.document.text, self.document.conflict) = (text, None);
            self.save(sketch);
        }
    }

    /// Returns whether all that has been typed is on disk somewhere.
    pub fn secure(&mut self) -> bool {
        self.keep_what_ran();
        self.draft.as_ref() == self.unsaved() && self.draft == self.history.draft()
            || self.write_draft().is_ok()
            || self.unsaved().is_none()
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        if !self.secure() {
            let (path, text) = (self.document.path.display(), &self.document.text);
            writeln!(io::stderr(), "The edits to {path} could not be kept in any file, so here they are:\n{text}").ok();
        }
    }
}
