//! Keeps the picture that a save or a control cleared, in case the next undoes it.

use super::version::Version;
use crate::canvas::frame::Bookmark;

/// A picture that has been painted for this many frames is worth more than the one before it.
const SETTLED_FRAMES: u64 = 600;

struct Cleared {
    bookmark: u64,
    /// Of the set-up that it was painted over.
    drawing: Option<u64>,
    frames: u64,
}

#[derive(Default)]
pub struct Trails {
    cleared: Option<Cleared>,
    /// The frame at which the present picture was begun.
    since_frame: u64,
    last_bookmark: u64,
}

impl Trails {
    /// When `new` takes over at `frame`. Returns whether it starts from a blank canvas.
    pub fn hand_over(&mut self, old: &Version, new: &Version, frame: u64, bookmarks: &mut Vec<Bookmark>) -> bool {
        let clears = Self::clears(old, new);
        let was_still = old.program.is_still();
        let may_return = !new.program.is_still() && (clears || was_still);
        let returning = self.cleared.take_if(|cleared| may_return && cleared.drawing == new.drawing);
        if !clears && returning.is_none() {
            return false;
        }
        let frames = frame.saturating_sub(self.since_frame);
        if !was_still && self.cleared.as_ref().is_none_or(|cleared| frames > cleared.frames.min(SETTLED_FRAMES)) {
            self.forget(bookmarks);
            self.last_bookmark += 1;
            bookmarks.push(Bookmark::Keep(self.last_bookmark, Vec::new()));
            self.cleared = Some(Cleared { bookmark: self.last_bookmark, drawing: old.drawing, frames });
        }
        self.since_frame = frame.saturating_sub(returning.as_ref().map_or(0, |returning| returning.frames));
        bookmarks.extend(returning.as_ref().map(|returning| Bookmark::Restore(returning.bookmark)));
        returning.is_none()
    }

    /// Whether `new` has no use for the picture that `old` leaves.
    pub fn clears(old: &Version, new: &Version) -> bool {
        new.program.is_still() || new.drawing != old.drawing
    }

    pub fn restart(&mut self, bookmarks: &mut Vec<Bookmark>) {
        self.forget(bookmarks);
        self.since_frame = 0;
    }

    fn forget(&mut self, bookmarks: &mut Vec<Bookmark>) {
        bookmarks.extend(self.cleared.take().map(|cleared| Bookmark::Forget(cleared.bookmark)));
    }
}
