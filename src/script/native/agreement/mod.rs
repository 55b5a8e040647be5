//! Holds machine code against the interpreter, on random sketches.

mod grammar;

use super::{Layout, Native};
use crate::script::{Budget, Cells, Interruption, Program, Random, Runtime, scratch};
use grammar::Grammar;
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc;

/// About one sketch in 100,000 grows without bound. The interpreter gives up on it, and it is not compared.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(1);

struct Runner {
    runtime: Runtime,
    printed: mpsc::Receiver<String>,
}

impl Runner {
    fn new(native: Option<Native>) -> Self {
        let (sender, printed) = mpsc::channel();
        let budget = Budget { time: native.is_none().then_some(PATIENCE), memory: None };
        Self {
            runtime: scratch::runtime(native, budget, Box::new(move |line| drop(sender.send(line.into())))),
            printed,
        }
    }

    /// What the set-up and two frames print, how each ends, and the state that they leave.
    fn story(&mut self, program: &Rc<Program>, is_timed: bool) -> Option<String> {
        let runtime = &mut self.runtime;
        runtime.install(program, Cells::default());
        (runtime.context().canvas, runtime.context().random) = (scratch::canvas(), Random::new(0));
        let mut story = Vec::new();
        for frame in 0..3 {
            runtime.time_lines(frame == 2 && is_timed);
            // The sketch's `resized` prints every variable.
            let outcome = if frame == 0 { runtime.set_up().map(drop) } else { runtime.frame(true, &[]) };
            story.extend(self.printed.try_iter());
            if outcome.as_ref().is_err_and(|failure| matches!(failure.interruption, Some(Interruption::OutOfTime(_)))) {
                println!("a sketch was too slow to compare");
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

/// `SEEDS=0..1000000` asks for others than the usual ones.
fn seeds() -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else { return 0..1_000 };
    let (start, end) = range.split_once("..").expect("SEEDS is a range");
    start.parse().unwrap()..end.parse().unwrap()
}

/// Where the two stories part, if they do.
fn difference(runners: &mut [Runner; 2], sketch: &str) -> Option<String> {
    let program = Rc::new(
        runners[0].runtime.compile(&mut sketch.as_bytes(), Path::new("sketch.rhai"), &Program::default()).ok()?,
    );
    // Timing by line must change nothing either. It compiles all again, so only some get it.
    let is_timed = sketch.len().is_multiple_of(4);
    let (interpreted, native) = (runners[0].story(&program, is_timed)?, runners[1].story(&program, is_timed)?);
    let alike = interpreted.chars().zip(native.chars()).take_while(|(one, other)| one == other).count();
    let [one, other] =
        [&interpreted, &native].map(|story| String::from_iter(story.chars().skip(alike.saturating_sub(100)).take(300)));
    (interpreted != native).then(|| format!("interpreted: {one:?}\n     native: {other:?}"))
}

/// Without each run of lines that the difference does not need.
fn shrunk(runners: &mut [Runner; 2], sketch: &str) -> String {
    let mut lines: Vec<_> = sketch.lines().collect();
    for run in [8, 4, 3, 2, 1, 3, 2, 1] {
        for start in (0..lines.len()).rev() {
            let fewer = [&lines[..start], lines.get(start + run..).unwrap_or_default()].concat();
            if difference(runners, &fewer.join("\n")).is_some() {
                lines = fewer;
            }
        }
    }
    lines.join("\n")
}

#[test]
fn random_sketches_do_the_same_both_ways() {
    const MOST_SHOWN: usize = 6;
    stacker::grow(64 << 20, || {
        let (grammar, mut runners) = (Grammar::new(), [None, Native::new(true)].map(Runner::new));
        let (mut compiled, mut differing) = (0, Vec::new());
        for seed in seeds() {
            let sketch = grammar.sketch(seed);
            differing.extend(difference(&mut runners, &sketch).map(|_| (sketch.len(), seed)));
            compiled += usize::from(runners[1].runtime.native_functions().iter().any(|name| name == "draw"));
        }
        println!("{compiled} sketches ran with a native `draw`, and {} differ", differing.len());
        differing.sort();
        for (_, seed) in differing.iter().take(MOST_SHOWN) {
            let sketch = shrunk(&mut runners, &grammar.sketch(*seed));
            println!("// seed {seed}\n{sketch}\n{}\n", difference(&mut runners, &sketch).unwrap_or_default());
        }
        assert!(differing.is_empty());
        assert!(compiled * 10 >= seeds().count() * 9, "too few were tried");
    });
}

#[test]
fn values_lie_in_memory_as_machine_code_expects() {
    assert!(Layout::probe().is_some());
}

#[test]
fn a_programs_code_is_freed_once_the_next_has_started() {
    let (native, engine) = (Native::new(true).unwrap(), rhai::Engine::new_raw());
    let first = Rc::default();
    native.start(&first, &engine);
    let code = Rc::downgrade(&native.current().unwrap());
    native.start(&Rc::default(), &engine);
    assert!(code.upgrade().is_some(), "a failed save goes back to it");
    drop(first);
    native.start(&Rc::default(), &engine);
    assert!(code.upgrade().is_none());
}
