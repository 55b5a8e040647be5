//! Notices a sketch that loads or makes, on every frame, what it need make only once.

use super::handle::WeakHandle;
use foldhash::HashMap;
use rhai::Position;

const FRAMES_RUNNING: i64 = 3;
const MOST_WATCHED: usize = 1_000;

struct Streak {
    first_frame: i64,
    last_frame: i64,
    /// A sketch that keeps each one, such as a Vbo for each stroke of a pen, needs them all.
    first: Option<WeakHandle>,
}

/// By where it is made and, for a file, its name.
#[derive(Default)]
pub struct Remakes(HashMap<(Position, String), Streak>);

impl Remakes {
    /// Returns true on the frame that shows it to be a habit.
    pub fn note(&mut self, at: Position, name: &str, frame: i64, made: Option<WeakHandle>) -> bool {
        if self.0.len() > MOST_WATCHED {
            self.0.clear();
        }
        let new = Streak { first_frame: frame, last_frame: frame, first: made };
        let streak = self.0.entry((at, name.to_owned())).or_insert(Streak { first: new.first.clone(), ..new });
        match frame - streak.last_frame {
            0 => return false,
            1 => streak.last_frame = frame,
            _ => *streak = new,
        }
        frame - streak.first_frame == FRAMES_RUNNING - 1
            && streak.first.as_ref().is_none_or(|first| first.upgrade().is_none())
    }
}
