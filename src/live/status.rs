use crate::canvas::MeshRow;
use crate::script::{Costs, Diagnostic, Param};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// The set-up has not finished yet.
    #[default]
    Starting,
    Running,
    /// It has no `update` or `draw`, so it only runs for input, a resize or a save.
    Still,
    /// An error has stopped it, until the next save or a restart.
    Halted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReloadKind {
    /// The set-up was untouched, so only the functions changed.
    Swapped,
    /// The set-up ran again, and variables that start as they did were kept.
    SetUpAgain,
}

/// What a save did. A map that was merged is listed by its keys, as in `player.speed`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reload {
    pub kind: ReloadKind,
    pub kept: Vec<String>,
    pub reset: Vec<String>,
    pub added: Vec<String>,
}

impl Reload {
    pub(super) fn new(kind: ReloadKind) -> Self {
        Self { kind, kept: Vec::new(), reset: Vec::new(), added: Vec::new() }
    }
}

/// How a sketch stood after its latest frame.
#[derive(Clone, Debug, Default)]
pub struct Status {
    pub state: State,
    /// Stays until a save or a restart works. An older version may be running meanwhile.
    pub error: Option<Diagnostic>,
    /// Goes up with each error, so that a repeat can be told from one that was already seen.
    pub error_count: u64,
    /// What looks wrong but does not stop the sketch. Each is here once, and a save starts the list anew.
    pub warnings: Vec<Diagnostic>,
    /// The last save that took over.
    pub reload: Option<Reload>,
    pub reload_count: u64,
    /// Frames finished since the start or the last restart.
    pub frames: u64,
    /// In the sketch's units.
    pub canvas_size: [f32; 2],
    /// Whether the sketch called `size`.
    pub fixed_size: bool,
    pub meshes: Vec<MeshRow>,
    /// Those that run as machine code. The others are interpreted.
    pub native_functions: Vec<String>,
    /// The text of the version that is running, with `\n` for each line ending.
    pub source: Option<Arc<str>>,
    /// Whether that came from [`Sketch::set_source`](crate::Sketch::set_source), and not from the file, or a
    /// [preview](crate::Sketch::preview) is under way.
    pub is_preview: bool,
    /// The controls, in the order that the sketch made them.
    pub params: Vec<Param>,
    /// Each top-level variable's name and its value in brief, if [`Inspect`] asks for them.
    pub variables: Vec<(String, String)>,
    /// If [`Inspect`] asks for them.
    pub costs: Option<Arc<Costs>>,
}

/// What to add to a [`Status`], at some cost to each frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inspect {
    pub variables: bool,
    pub costs: bool,
}
