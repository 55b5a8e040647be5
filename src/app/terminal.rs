//! Tells the terminal of each of a running sketch's problems, once.

use crate::report;
use kiln_live::{Diagnostic, Editor, Location, Sketch};

#[derive(Default)]
pub struct Terminal {
    errors_reported: u64,
    warnings_reported: Vec<Diagnostic>,
    stuck_reported: Option<(Location, u64, u64)>,
    history_reported: bool,
}

impl Terminal {
    pub fn report(&mut self, sketch: &Sketch, editor: Option<&Editor>) {
        if let Some(problem) = editor.and_then(Editor::history_problem).filter(|_| !self.history_reported) {
            self.history_reported = true;
            report("note", problem);
        }
        let status = sketch.status();
        status
            .warnings
            .iter()
            .filter(|warning| !self.warnings_reported.contains(warning))
            .for_each(|warning| report("warning", warning));
        self.warnings_reported.clone_from(&status.warnings);
        if std::mem::replace(&mut self.errors_reported, status.error_count) != status.error_count
            && let Some(error) = &status.error
        {
            report("error", error);
        }
        // Once for each version, since a frame that is merely slow gets stuck again and again.
        let stuck = sketch.stuck_at().map(|location| (location, status.reload_count, status.error_count));
        if let Some((location, ..)) = stuck.as_ref().filter(|_| stuck != self.stuck_reported) {
            let (line, _) = location.excerpt();
            report(
                "warning",
                format_args!(
                    "{location}: this has been running for more than a second\n  {line}\n  Save a fix, or press Stop."
                ),
            );
            self.stuck_reported = stuck;
        }
    }
}
