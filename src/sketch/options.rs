use crate::canvas::Limits;
use crate::live::{Setup, Wake};
use crate::script::{Budget, Control, Extension, FileGuard, Outputs, PrintLog, Saving};
use std::path::PathBuf;
use std::sync::Arc;

/// How to run a sketch.
pub struct Options {
    /// Fixes `random` and `noise`.
    pub seed: u64,
    /// With a rate, frame n is at time n / fps. Without, the sketch follows the wall clock.
    pub fps: Option<f64>,
    /// Pixels for each of the sketch's units, until [`Sketch::resize`](crate::Sketch::resize) is called.
    pub scale: f32,
    /// Whether to reload when the sketch, or a file that it imports, is saved.
    pub watch: bool,
    pub budget: Budget,
    /// Whether to leave all script code to the interpreter, and compile none of it.
    pub interpret: bool,
    /// Gets each `print`, on the thread that runs the script.
    pub on_print: Box<dyn FnMut(&str) + Send>,
    /// The sketch's text, in place of a file. The path then only names it in errors, and gives its folder.
    pub source: Option<String>,
    /// Registers the host's own functions and types with Rhai.
    pub extension: Option<Extension>,
    /// Where the sketch's `save` puts a picture or a model.
    pub saving: Saving,
    /// Keep a clone, to ask which files the sketch has loaded before you write one of your own.
    pub guard: FileGuard,
}

impl Default for Options {
    /// Follows the wall clock, watches for saves, allows 30 seconds a frame, and prints to stdout.
    fn default() -> Self {
        let budget = Budget { time: Some(std::time::Duration::from_secs(30)), memory: None };
        Self {
            seed: 0,
            fps: None,
            scale: 1.0,
            watch: true,
            budget,
            interpret: false,
            on_print: Box::new(print_line),
            source: None,
            extension: None,
            saving: Saving::ToDisk,
            guard: FileGuard::default(),
        }
    }
}

impl Options {
    pub(super) fn into_setup(
        self,
        path: PathBuf,
        limits: Limits,
        control: Arc<Control>,
        printed: PrintLog,
        wake: Wake,
    ) -> Setup {
        let mut outputs = Outputs::new(&path, printed, self.on_print);
        outputs.saving = self.saving;
        outputs.guard = self.guard;
        Setup {
            outputs,
            path,
            source: self.source.map(Into::into),
            extension: self.extension,
            limits,
            seed: self.seed,
            fps: self.fps,
            scale: self.scale,
            budget: self.budget,
            interpret: self.interpret,
            control,
            on_save: self.watch.then_some(wake),
        }
    }
}

/// Unlike `println!`, this survives a closed pipe.
fn print_line(text: &str) {
    use std::io::Write;
    writeln!(std::io::stdout(), "{text}").ok();
}
