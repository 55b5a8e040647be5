use super::assets::Assets;
use super::bind::Outcome;
use super::outputs::Output;
use super::{Diagnostic, Input, Outputs, Program, Random};
use crate::canvas::Canvas;
use rhai::Position;
use std::path::{Path, PathBuf};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    pub frame: i64,
    pub time: f64,
    pub dt: f64,
}

/// Everything outside the script that its calls can read or change.
pub struct Context {
    pub canvas: Canvas,
    pub clock: Clock,
    pub input: Input,
    pub random: Random,
    pub outputs: Outputs,
    pub assets: Assets,
    pub program: Rc<Program>,
    pub in_set_up: bool,
    /// Where the running built-in function was called from.
    pub call_site: Position,
    /// As in [`Budget`](super::Budget).
    pub memory: Option<(usize, fn() -> usize)>,
}

impl Context {
    pub fn new(canvas: Canvas, outputs: Outputs, seed: u64) -> Self {
        Self {
            canvas,
            clock: Clock::default(),
            input: Input::default(),
            random: Random::new(seed),
            outputs,
            assets: Assets::default(),
            program: Rc::default(),
            in_set_up: false,
            call_site: Position::NONE,
            memory: None,
        }
    }

    pub fn save(&mut self, name: &Path, bytes: Vec<u8>) -> Outcome<()> {
        self.write(self.outputs.destination(name)?, bytes)
    }

    fn write(&mut self, path: PathBuf, bytes: Vec<u8>) -> Outcome<()> {
        self.outputs.write(path.clone(), bytes)?;
        if self.outputs.held.is_none() {
            self.assets.note_written(&path);
        }
        Ok(())
    }

    /// Prints and saves what has been held, and holds no more.
    pub fn release_outputs(&mut self) -> Result<(), Diagnostic> {
        let mut outcome = Ok(());
        for output in self.outputs.held.take().into_iter().flatten() {
            match output {
                Output::Line(text) => self.outputs.print(&text),
                Output::File(path, bytes) => outcome = outcome.and(self.write(path, bytes)),
            }
        }
        outcome.map_err(|fault| Diagnostic::new(&fault.0, None))
    }

    /// Reads the loaded files that have changed. Returns whether there were any, and what went wrong.
    pub fn refresh_assets(&mut self) -> (bool, Option<Diagnostic>) {
        let (changed, fault) = self.assets.refresh(&mut self.canvas);
        (changed, fault.map(|fault| Diagnostic::new(&fault.0, None)))
    }
}
