//! Runs other text on the sketch's state for a while, and then puts everything back.

use super::clock::Timekeeper;
use super::session::Session;
use super::shelf::Shelf;
use super::status::{Reload, State};
use super::version::{Origin, Version};
use crate::canvas::frame::Bookmark;
use crate::script::handle::Handle;
use crate::script::value::visit;
use crate::script::{Random, Snapshot, SuspendedSaving};
use std::path::PathBuf;
use std::sync::Arc;

/// Those for cleared pictures count from 1.
const BOOKMARK: u64 = 0;

/// Text that runs in place of the sketch's file.
#[derive(Clone, Debug)]
pub enum StandIn {
    /// It acts as a save.
    Edit(Arc<str>),
    /// All that it does to the state is undone when it ends.
    Preview(Arc<str>),
}

/// The sketch as it was when a preview began.
pub struct Parked {
    previewed: Arc<str>,
    version: Option<Version>,
    values: Snapshot,
    shelf: Shelf,
    origin: Origin,
    time: Timekeeper,
    random: Random,
    saving: SuspendedSaving,
    state: State,
    last_save: Option<Reload>,
    stand_in: Option<(PathBuf, Arc<[u8]>)>,
}

impl Session {
    pub(super) fn take_stand_in(&mut self, stand_in: StandIn) {
        if let StandIn::Preview(text) = &stand_in {
            self.park(text.clone());
        }
        let (StandIn::Edit(text) | StandIn::Preview(text)) = stand_in;
        self.files.stand_in = Some((self.path.clone(), text.into()));
    }

    fn park(&mut self, previewed: Arc<str>) {
        let mut values = Snapshot::default();
        let running = self.version.iter().flat_map(|version| version.variables.values());
        let mut handles = Vec::new();
        for variable in running.chain(self.shelf.variables()) {
            values.add(&variable.cell);
            visit(&mut variable.cell.clone(), &mut |part| handles.extend(Handle::all_of(part)));
        }
        handles.iter().for_each(Handle::detach);
        let fbo = |handle| if let Handle::Picture(picture) = handle { picture.fbo_surface() } else { None };
        self.runtime
            .context()
            .canvas
            .bookmarks
            .push(Bookmark::Keep(BOOKMARK, handles.into_iter().filter_map(fbo).collect()));
        let saving = self.runtime.context().outputs.suspend_saving();
        self.parked = Some(Parked {
            saving,
            previewed,
            version: self.version.clone(),
            values,
            shelf: self.shelf.clone(),
            origin: self.origin.clone(),
            time: self.time.clone(),
            random: self.runtime.context().random.clone(),
            state: self.status.state,
            last_save: self.status.reload.clone(),
            stand_in: self.files.stand_in.clone(),
        });
    }

    /// Ends the preview, if one is running, and returns it.
    pub(super) fn unpark(&mut self) -> Option<StandIn> {
        let parked = self.parked.take()?;
        parked.values.restore();
        self.runtime.context().canvas.bookmarks.push(Bookmark::Restore(BOOKMARK));
        self.runtime.context().canvas.forget_recordings();
        self.version = None;
        if let Some(version) = parked.version {
            version.program.params.borrow_mut().choose(&self.runtime.context().choices);
            self.adopt(version);
        }
        self.shelf = parked.shelf;
        self.origin = parked.origin;
        self.time.go_back_to(&parked.time);
        self.runtime.context().random = parked.random;
        self.runtime.context().outputs.resume_saving(parked.saving);
        self.status.state = parked.state;
        self.status.reload = parked.last_save;
        self.files.stand_in = parked.stand_in;
        Some(StandIn::Preview(parked.previewed))
    }
}
