//! Spots memory that multiplies with each turn of a loop, as in `list = [list, list]`.
//!
//! A copy cannot be stopped once it has begun, so the turn that would pass the limit must not start.

use super::Mark;

/// Less than this in a turn is no sign of anything.
const LEAST_STEP: usize = 1 << 20;

#[derive(Default)]
pub struct Growth {
    mark: Mark,
    in_use: usize,
    /// What the last two turns added, the latest first.
    steps: [usize; 2],
}

impl Growth {
    /// The most that is likely to be in use before the next mark.
    #[inline]
    pub fn next_peak(&mut self, in_use: usize, mark: Mark) -> usize {
        let step = in_use.saturating_sub(std::mem::replace(&mut self.in_use, in_use));
        let step = if std::mem::replace(&mut self.mark, mark) == mark { step } else { 0 };
        let [last, before] = self.steps;
        self.steps = [step, last];
        let multiplies = before >= LEAST_STEP && last >= before + before / 2 && step >= last + last / 2;
        // The old value is still there while the new one is made.
        if multiplies { in_use.saturating_add(step.saturating_mul(2 * step.div_ceil(last))) } else { in_use }
    }
}
