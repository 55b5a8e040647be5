//! Says when an error may come of the state that a save kept, and not of the new code.

use super::carry::{Start, Variable};
use crate::script::{Cause, Diagnostic, Failure, Interruption, Program, Slot};
use foldhash::{HashMap, HashSet};

const MOST_NAMED: usize = 4;
const RESTART: &str = "If so, Restart runs the new version with fresh state.";

/// For the first frame of `program`, which ran on `variables` and used some of them.
pub fn after_trial(
    failure: Failure,
    program: &Program,
    variables: &HashMap<Slot, Variable>,
    used: &HashSet<Slot>,
) -> Diagnostic {
    let was_stopped = matches!(failure.interruption, Some(Interruption::Stopped | Interruption::Saved));
    if was_stopped || failure.cause == Cause::UnknownName || quotes_its_line(&failure.diagnostic) {
        return failure.diagnostic;
    }
    let has_changed =
        |variable: &Variable| !Start::of(&mut variable.cell.clone(), &HashMap::default()).is_like(&variable.start);
    let suspects = program.variables.iter().filter(|(slot, _)| used.contains(slot));
    let suspects = suspects.filter(|(slot, _)| variables.get(slot).is_some_and(has_changed));
    let names: Vec<_> = suspects.take(MOST_NAMED).map(|(_, name)| format!("`{name}`")).collect();
    if names.is_empty() {
        return failure.diagnostic;
    }
    with_note(failure.diagnostic, &format!("The cause may be the state kept in {}. {RESTART}", names.join(", ")))
}

/// For any later frame. Only a missing key is a clear enough sign of values that an older version made.
pub fn after_frame(failure: Failure) -> Diagnostic {
    match failure.cause {
        Cause::MissingKey => {
            with_note(failure.diagnostic, &format!("The cause may be state kept from before a save. {RESTART}"))
        }
        _ => failure.diagnostic,
    }
}

/// `freed` names the variables that the error has cost their values.
pub fn after_overflow(failure: Failure, freed: &[String]) -> Diagnostic {
    with_note(failure.diagnostic, &format!("To make room, the next save starts {} afresh.", freed.join(", ")))
}

/// Whether it is about text that is written out where it arose, as in `fill("glod")`.
fn quotes_its_line(diagnostic: &Diagnostic) -> bool {
    let Some((location, quoted)) = diagnostic.location.as_ref().zip(diagnostic.message.split('"').nth(1)) else {
        return false;
    };
    location.text.contains(&format!("\"{quoted}\""))
}

fn with_note(mut diagnostic: Diagnostic, note: &str) -> Diagnostic {
    diagnostic.cure = Some(diagnostic.cure.map_or(note.to_owned(), |cure| format!("{cure}\n{note}")));
    diagnostic
}
