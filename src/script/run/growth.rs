//! Spots memory that multiplies with each turn of a loop, as in `list = [list, list]`.
//!
//! A copy cannot be stopped once it has begun, so the turn that would pass the limit must not start.

use super::Mark;

/// Less than this in a turn is no sign of anything.
pub const LEAST_STEP: usize = 1 << 16;

#[derive(Default)]
pub struct Growth {
    mark: Mark,
    in_use: usize,
    /// What the last four turns added, the latest first.
    steps: [usize; 4],
}

impl Growth {
    /// The most that is likely to be in use before the next mark.
    #[inline]
    pub fn next_peak(&mut self, in_use: usize, mark: Mark) -> usize {
        let step = in_use.saturating_sub(std::mem::replace(&mut self.in_use, in_use));
        let step = if std::mem::replace(&mut self.mark, mark) == mark { step } else { 0 };
        self.steps = [step, self.steps[0], self.steps[1], self.steps[2]];
        if step < LEAST_STEP {
            return in_use;
        }
        // Files of rising sizes are no such sign, so the factor must be steady.
        let [factor, earlier @ ..] = [0, 1, 2].map(|turn| self.steps[turn] as f64 / self.steps[turn + 1] as f64);
        let multiplies = factor >= 1.5 && earlier.iter().all(|other| (0.85..1.15).contains(&(other / factor)));
        // The old value is still there while the new one is made.
        if multiplies { in_use.saturating_add((step as f64 * factor * 2.0) as usize) } else { in_use }
    }
}
