//! What each line of a sketch costs a frame, and what to do about it.

use super::compile::Timed;
use super::run::Sampler;
use super::{Location, Program};
use crate::canvas::{Blame, Break, Cargo, MeshKind, Traffic};
use foldhash::{HashMap, HashSet};
use rhai::Position;
use std::cmp::Reverse;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// Figures that changed more often could not be read.
const REPORT_EVERY: Duration = Duration::from_millis(400);
const MOST_LINES: usize = 100;
/// Lines below this would come and go by chance.
const LEAST_SHARE: f64 = 0.03;
const LARGE_UPLOAD: u64 = 16_000;
const MANY_BATCHES: u64 = 20;
const SLOW_LOOP: Duration = Duration::from_millis(8);

/// One line's part in a frame.
#[derive(Clone, Debug)]
pub struct LineCost<T> {
    pub location: Location,
    pub cost: T,
    /// How to make it cheaper, where that is worth it.
    pub hint: Option<&'static str>,
}

/// The dearest lines come first.
#[derive(Clone, Debug, Default)]
pub struct Costs {
    /// Sampled over the last second or so. A loop counts all that it runs, and any other line only its own time.
    pub time: Vec<LineCost<Duration>>,
    /// In the worst of the recent frames, as for the next.
    pub uploads: Vec<LineCost<Traffic>>,
    /// How many draws could not join the batch before them.
    pub broken_batches: Vec<LineCost<u64>>,
}

fn hint_for_upload(cargo: Cargo) -> Option<&'static str> {
    match cargo {
        Cargo::WholeArray(MeshKind::Mesh) => Some(
            "A Mesh that changes is sent whole. If only a part changes, make it a Vbo and use `write_vertices` or `write_colors`.",
        ),
        Cargo::WholeArray(MeshKind::Vbo) => {
            Some("This sends a whole array. `write_vertices` and its relatives send only the part that you give them.")
        }
        Cargo::Pixels => Some("Pixels that change are sent again. A shader can work them out on the GPU instead."),
        Cargo::PartOfArray | Cargo::Other => None,
    }
}

fn hint_for_break(why: Break) -> Option<&'static str> {
    match why {
        Break::Pass => Some(
            "The Fbo has changed, or something that was drawn has been edited. Do all that is for one Fbo together, and edit before drawing.",
        ),
        Break::Blend => Some("The blend mode has changed. Draw all that has one mode together."),
        Break::Mesh => Some(
            "Each change of mesh, polygon or path starts a batch. Draw all of one kind together, or join meshes with `append`.",
        ),
        Break::Texture => {
            Some("The picture has changed. Draw all that has one picture together, or put them in one sheet.")
        }
        Break::Staging => Some("The shader, a uniform or the lighting has changed. Set it once, outside the loop."),
        Break::Other => None,
    }
}

/// Each line's total, with its largest cause.
fn by_line<C: Copy, T: Copy + std::ops::AddAssign>(
    causes: HashMap<(u16, C), T>,
    size: fn(T) -> u64,
) -> impl Iterator<Item = (u16, C, T)> {
    let (mut causes, mut totals) = (Vec::from_iter(causes), HashMap::<u16, (u16, C, T)>::default());
    causes.sort_by_key(|(_, cost)| Reverse(size(*cost)));
    for ((line, cause), cost) in causes {
        totals.entry(line).and_modify(|total| total.2 += cost).or_insert((line, cause, cost));
    }
    totals.into_values()
}

/// Gathers the costs of one program.
pub struct Profile {
    pub of: Rc<Program>,
    pub timed: Timed,
    sampler: Sampler,
    /// These four halve at each report, so that old frames fade.
    samples_by_line: HashMap<u16, f64>,
    samples: f64,
    seconds: f64,
    frames: f64,
    worst: Blame,
    reported: Option<Instant>,
}

impl Profile {
    pub fn new(of: Rc<Program>, sampler: Sampler) -> Self {
        let (samples_by_line, samples, seconds, frames, worst, reported) = Default::default();
        Self { timed: Timed::new(&of), of, sampler, samples_by_line, samples, seconds, frames, worst, reported }
    }

    /// Gives a report when one is due.
    pub fn add_frame(&mut self, time: Duration, blame: Blame) -> Option<Costs> {
        (self.seconds, self.frames) = (self.seconds + time.as_secs_f64(), self.frames + 1.0);
        for (cause, sent) in blame.uploads {
            let worst = self.worst.uploads.entry(cause).or_default();
            *worst = std::cmp::max_by_key(*worst, sent, |sent| sent.bytes);
        }
        for (cause, count) in blame.breaks {
            let worst = self.worst.breaks.entry(cause).or_default();
            *worst = count.max(*worst);
        }
        self.reported.is_none_or(|then| then.elapsed() >= REPORT_EVERY).then(|| self.report())
    }

    fn take_samples(&mut self) {
        for (stack, count) in self.sampler.take() {
            let running = self.timed.loops.iter().filter(|span| stack.iter().any(|line| span.contains(line)));
            for line in running.map(|span| *span.start()).chain(stack.last().copied()).collect::<HashSet<_>>() {
                *self.samples_by_line.entry(line).or_default() += f64::from(count);
            }
            self.samples += f64::from(count);
        }
    }

    fn report(&mut self) -> Costs {
        self.take_samples();
        let Blame { uploads, breaks } = std::mem::take(&mut self.worst);
        let is_loop = |line| self.timed.loops.iter().any(|span| *span.start() == line);
        let shown = self.samples_by_line.iter().filter(|(_, samples)| **samples >= self.samples * LEAST_SHARE);
        let time = shown.map(|(&line, samples)| {
            let time = Duration::try_from_secs_f64(samples / self.samples * self.seconds / self.frames).unwrap_or_default();
            let hint = "If this loop gives the same in each frame, move it to the set-up. Otherwise try fewer turns, or number arrays.";
            // A loop comes before a line that takes all of its time.
            ((time, is_loop(line)), line, time, (is_loop(line) && time >= SLOW_LOOP).then_some(hint))
        });
        let mut costs =
            Costs {
                time: self.ranked(time),
                uploads: self.ranked(by_line(uploads, |sent| sent.bytes).map(|(line, cargo, sent)| {
                    (sent.bytes, line, sent, hint_for_upload(cargo).filter(|_| sent.bytes >= LARGE_UPLOAD))
                })),
                broken_batches: self.ranked(by_line(breaks, |count| count).map(|(line, why, count)| {
                    (count, line, count, hint_for_break(why).filter(|_| count >= MANY_BATCHES))
                })),
            };
        costs.time.iter_mut().skip(1).for_each(|inner| inner.hint = None);
        let fading = self.samples_by_line.values_mut().chain([&mut self.samples, &mut self.seconds, &mut self.frames]);
        fading.for_each(|figure| *figure /= 2.0);
        self.reported = Some(Instant::now());
        costs
    }

    /// Each row is what to rank it by, its line, its cost and its hint.
    fn ranked<R: Ord + Copy, T>(
        &self,
        rows: impl Iterator<Item = (R, u16, T, Option<&'static str>)>,
    ) -> Vec<LineCost<T>> {
        let mut rows: Vec<_> = rows.filter(|(_, line, ..)| *line != 0).collect();
        rows.sort_by_key(|&(rank, line, ..)| (Reverse(rank), line));
        let located = |(_, line, cost, hint)| {
            Some(LineCost { location: self.of.sources.locate(Position::new(line, 0))?, cost, hint })
        };
        rows.into_iter().take(MOST_LINES).filter_map(located).collect()
    }
}
