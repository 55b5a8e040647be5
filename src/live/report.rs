//! What a session tells its host after each request.

use super::{Session, State, Update};
use crate::script::Context;
use std::mem::take;

const MOST_VARIABLES_SHOWN: usize = 200;

impl Session {
    pub(super) fn report(&mut self, after_save: bool) -> Update {
        let (settings, view) = (self.settings(), self.wanted_view());
        self.status.native_functions = self.runtime.native_functions();
        self.status.variables =
            if self.inspect.variables { self.runtime.variables(MOST_VARIABLES_SHOWN) } else { Vec::new() };
        self.status.costs.take_if(|_| !self.inspect.costs);
        let Context { canvas, assets, shaders, warnings, program, .. } = &mut *self.runtime.context();
        assets.end_frame();
        shaders.end_frame();
        if assets.has_news || shaders.has_news {
            self.files.watch_assets(assets.stamps(), shaders.stamps());
        }
        self.status.warnings = [program.warnings.as_slice(), warnings, &assets.warnings()].concat();
        self.status.params = program.params.borrow().list();
        self.status.source = self.version.as_ref().and_then(|version| version.program.sources.main_text());
        self.status.is_preview = program.is_preview || self.parked.is_some();
        let mut frames = take(&mut canvas.finished);
        let has_news = self.view.replace(view) != Some(view) || !canvas.bookmarks.is_empty();
        if has_news && frames.is_empty() {
            canvas.begin(settings);
            frames.push(canvas.finish());
        }
        if let Some(first) = frames.first_mut() {
            first.bookmarks = take(&mut canvas.bookmarks);
        }
        if after_save {
            canvas.ledger.forget_dead(&frames);
        }
        if let Some(version) = self.version.as_ref().filter(|_| canvas.ledger.has_newcomers()) {
            version.name_meshes();
        }
        let meshes = canvas.ledger.report();
        // The rows describe the picture that is showing.
        let paints = frames.iter().flat_map(|frame| &frame.passes).any(|pass| pass.paints());
        if paints || (self.status.state == State::Running && self.script_time.is_some()) {
            self.status.meshes = meshes;
        }
        self.status.frames = self.time.frames();
        self.status.canvas_size = view.size.to_array();
        self.status.fixed_size = settings.fixed_size.is_some();
        Update { frames, status: self.status.clone(), script_time: self.script_time.take() }
    }
}
