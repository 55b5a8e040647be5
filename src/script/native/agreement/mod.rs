//! Holds machine code against the interpreter, on random sketches.

mod grammar;

use super::{Layout, Native};
use crate::script::run::Ticker;
use crate::script::{Budget, Cells, Diagnostic, Interruption, Program, Random, Runtime, scratch};
use grammar::Grammar;
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc;

/// About one sketch in 100,000 grows without bound. The interpreter gives up on it, and it is not compared.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(1);
/// The usual tiering interprets a light sketch's set-up and two frames, so two more follow those.
const FRAMES: usize = 4;

struct Runner {
    name: &'static str,
    runtime: Runtime,
    printed: mpsc::Receiver<String>,
}

impl Runner {
    fn new(name: &'static str, native: Option<Native>) -> Self {
        let (sender, printed) = mpsc::channel();
        let budget = Budget { time: native.is_none().then_some(PATIENCE), memory: None };
        let runtime = scratch::runtime(native, budget, Box::new(move |line| drop(sender.send(line.into()))));
        Self { name, runtime, printed }
    }

    /// What the set-up and the frames print, how each ends, and the state that they leave. `None` if it is too slow.
    fn story(&mut self, program: &Rc<Program>, is_timed: bool) -> Option<String> {
        let runtime = &mut self.runtime;
        runtime.install(program, Cells::default());
        runtime.context().canvas = scratch::canvas();
        runtime.context().random = Random::new(0);
        let mut story = Vec::new();
        for frame in 0..=FRAMES {
            runtime.time_lines(frame == 2 && is_timed);
            // The sketch's `resized` prints every variable.
            let outcome = if frame == 0 { runtime.set_up().map(drop) } else { runtime.frame(true, &[]) };
            story.extend(self.printed.try_iter());
            if outcome.as_ref().is_err_and(|failure| matches!(failure.interruption, Some(Interruption::OutOfTime(_)))) {
                return None;
            }
            let failure = outcome.err().map(|failure| failure.diagnostic.to_string());
            let canvas = &runtime.context().canvas;
            story.push(format!(
                "{}\n{:?} {:?}",
                failure.unwrap_or_default(),
                canvas.transform,
                canvas.settings.style.fill
            ));
        }
        Some(story.join("\n"))
    }
}

enum Verdict {
    DoesNotCompile(Diagnostic),
    TooSlow,
    /// With what became machine code.
    Agree {
        draw_at_once: bool,
        anything_as_needed: bool,
    },
    /// With where the stories part.
    Differ(String),
}

struct Panel {
    interpreter: Runner,
    at_once: Runner,
    as_needed: Runner,
}

impl Panel {
    fn new() -> Self {
        Self {
            interpreter: Runner::new("interpreted", None),
            at_once: Runner::new("at once", Native::new(true)),
            as_needed: Runner::new("as needed", Native::new(false)),
        }
    }

    fn judge(&mut self, sketch: &str) -> Verdict {
        let compiled =
            self.interpreter.runtime.compile(&mut sketch.as_bytes(), Path::new("sketch.rhai"), &Program::default());
        let program = match compiled {
            Ok(program) => Rc::new(program),
            Err(diagnostic) => return Verdict::DoesNotCompile(diagnostic),
        };
        // Timing by line must change nothing either. It compiles all again, so only some get it.
        let is_timed = sketch.len().is_multiple_of(4);
        let Some(expected) = self.interpreter.story(&program, is_timed) else { return Verdict::TooSlow };
        for runner in [&mut self.at_once, &mut self.as_needed] {
            let found = runner.story(&program, is_timed).expect("only the interpreter has a time limit");
            if found != expected {
                let alike = expected.chars().zip(found.chars()).take_while(|(one, other)| one == other).count();
                let excerpt = |story: &str| String::from_iter(story.chars().skip(alike.saturating_sub(100)).take(300));
                let name = runner.name;
                return Verdict::Differ(format!(
                    "interpreted: {:?}\n{name:>11}: {:?}",
                    excerpt(&expected),
                    excerpt(&found)
                ));
            }
        }
        Verdict::Agree {
            draw_at_once: self.at_once.runtime.native_functions().iter().any(|name| name == "draw"),
            anything_as_needed: !self.as_needed.runtime.native_functions().is_empty(),
        }
    }

    /// Without each run of lines that the difference does not need.
    fn shrunk(&mut self, sketch: &str) -> String {
        let mut lines: Vec<_> = sketch.lines().collect();
        for run in [8, 4, 3, 2, 1, 3, 2, 1] {
            for start in (0..lines.len()).rev() {
                let fewer = [&lines[..start], lines.get(start + run..).unwrap_or_default()].concat();
                if matches!(self.judge(&fewer.join("\n")), Verdict::Differ(_)) {
                    lines = fewer;
                }
            }
        }
        lines.join("\n")
    }
}

/// `SEEDS=0..1000000` asks for others than the usual ones.
fn seeds() -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else { return 0..1_000 };
    let (start, end) = range.split_once("..").expect("SEEDS is a range");
    start.parse().unwrap()..end.parse().unwrap()
}

#[derive(Debug, Default)]
struct Tally {
    not_compiled: usize,
    too_slow: usize,
    draw_at_once: usize,
    anything_as_needed: usize,
    differing: usize,
}

#[test]
fn random_sketches_do_the_same_in_every_tier() {
    const MOST_SHOWN: usize = 4;
    stacker::grow(256 << 20, || {
        let grammar = Grammar::new();
        let mut panel = Panel::new();
        let mut tally = Tally::default();
        let mut differing = Vec::new();
        for seed in seeds() {
            let sketch = grammar.sketch(seed);
            match panel.judge(&sketch) {
                Verdict::DoesNotCompile(diagnostic) => {
                    println!("seed {seed} does not compile: {diagnostic}");
                    tally.not_compiled += 1;
                }
                Verdict::TooSlow => tally.too_slow += 1,
                Verdict::Agree { draw_at_once, anything_as_needed } => {
                    tally.draw_at_once += usize::from(draw_at_once);
                    tally.anything_as_needed += usize::from(anything_as_needed);
                }
                Verdict::Differ(difference) => {
                    println!("seed {seed} differs");
                    tally.differing += 1;
                    differing.push((sketch.len(), seed, difference));
                }
            }
        }
        println!("{:?}: {tally:?}", seeds());
        differing.sort();
        for (_, seed, first_seen) in differing.into_iter().take(MOST_SHOWN) {
            let sketch = panel.shrunk(&grammar.sketch(seed));
            let difference =
                if let Verdict::Differ(difference) = panel.judge(&sketch) { difference } else { first_seen };
            println!("// seed {seed}\n{sketch}\n{difference}\n");
        }
        let total = seeds().count();
        assert_eq!(tally.differing, 0);
        assert!(tally.draw_at_once * 10 >= total * 9, "too few were compiled at once: {tally:?}");
        assert!(tally.anything_as_needed * 3 >= total, "too few were compiled as needed: {tally:?}");
    });
}

#[test]
fn values_lie_in_memory_as_machine_code_expects() {
    assert!(Layout::probe().is_some());
}

#[test]
fn a_programs_code_is_freed_once_the_next_has_started() {
    let native = Native::new(true).unwrap();
    let start = |program: &Rc<Program>| native.start(program, &rhai::Engine::new_raw(), &Ticker::new());
    let first = Rc::default();
    start(&first);
    let code = Rc::downgrade(&native.current().unwrap());
    start(&Rc::default());
    assert!(code.upgrade().is_some(), "a failed save goes back to it");
    drop(first);
    start(&Rc::default());
    assert!(code.upgrade().is_none());
}
