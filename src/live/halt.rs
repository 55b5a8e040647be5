//! Halts a sketch whose frame was stopped on the GPU, after its script had finished.

use super::carry::Start;
use super::{Session, State};
use crate::canvas::Frame;
use crate::script::Diagnostic;
use crate::script::handle::Handle;
use foldhash::HashSet;

/// What a set-up would have painted, had it not been stopped: the ids of Fbos, and [`Frame::CANVAS`].
#[derive(Default)]
pub struct LostSetUp(HashSet<u64>);

impl LostSetUp {
    pub fn among<'a>(frames: impl Iterator<Item = &'a Frame>) -> Self {
        let passes =
            frames.filter(|frame| frame.is_set_up).flat_map(|frame| &frame.passes).filter(|pass| pass.paints());
        Self(passes.map(|pass| pass.target.as_ref().map_or(Frame::CANVAS, |fbo| fbo.id)).collect())
    }

    /// Makes a starting value that holds one of the Fbos unlike any other, so that the next save replaces it.
    fn spoil(&self, start: &mut Start) {
        let is_lost = |handle| match handle {
            Handle::Picture(picture) => picture.fbo_surface().is_some_and(|fbo| self.0.contains(&fbo.id)),
            _ => false,
        };
        match start {
            Start::Map(keys) => keys.values_mut().for_each(|start| self.spoil(start)),
            Start::Other { digest, handles } => {
                digest.take_if(|_| handles.iter().filter_map(|handle| handle.upgrade()).any(is_lost));
            }
        }
    }
}

impl Session {
    /// The variables keep their values, and the next save carries on from them.
    pub fn halt(&mut self, diagnostic: Diagnostic, lost: &LostSetUp) {
        self.runtime.context().canvas.forget_recordings();
        self.status.state = State::Halted;
        self.fail(diagnostic);
        if let Some(version) = self.version.as_mut().filter(|_| !lost.0.is_empty()) {
            version.must_set_up = true;
            version.drawing.take_if(|_| lost.0.contains(&Frame::CANVAS));
            version.variables.values_mut().for_each(|variable| lost.spoil(&mut variable.start));
        }
    }
}
